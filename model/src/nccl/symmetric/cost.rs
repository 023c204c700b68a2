//! The time that NCCL expects of a kernel, and the blocks that it gives it.
//!
//! Many real sizes lie on a point where the answer changes, so the order of the operations and
//! each step between `f64` and `f32` are part of the model.

use super::{Communicator, Estimate, Kernel, MOST_BLOCKS};
use crate::Collective;

/// Bytes a microsecond at 2³⁰ bytes a second.
const GIBPS: f64 = (1u64 << 30) as f64 / 1e6;
/// Fewer blocks are taken if they are at most this much slower than the most.
const TOLERANCE: f64 = 1.025;
/// What each block adds to a kernel's score, since it is taken from the application.
const BLOCK_PENALTY: f32 = 0.025;

/// Time against blocks, for one kernel and one size.
struct Curve {
    bus_bytes: f64,
    latency_us: f64,
    block_rate: f64,
    /// How many blocks' worth one block moves. Partly physics, partly a bias towards multicast.
    leverage: f64,
    peak_rate: f64,
}

/// `bytes` is one rank's count in bytes, which eligibility keeps far from overflow.
pub(super) fn estimate(
    kernel: Kernel,
    collective: Collective,
    bytes: u64,
    comm: &Communicator,
) -> Estimate {
    let curve = Curve::new(kernel, collective, bytes, comm);
    let (fewest, most) = block_limits(kernel, comm);
    let fastest = curve.time_us(most) as f32;
    let (blocks, time_us) = (fewest..most)
        .map(|blocks| (blocks, curve.time_us(blocks)))
        .find(|&(_, time_us)| time_us <= TOLERANCE * f64::from(fastest))
        .map_or((most, fastest), |(blocks, time_us)| (blocks, time_us as f32));
    Estimate { kernel, blocks, time_us, score: time_us * (1.0 + BLOCK_PENALTY * blocks as f32) }
}

fn block_limits(kernel: Kernel, comm: &Communicator) -> (u32, u32) {
    if comm.sym_ctas > 0 {
        let forced = comm.sym_ctas.min(MOST_BLOCKS.into()) as u32;
        return (forced, forced);
    }
    // The switch multiplies each block's work, so a few blocks over all ranks fill it.
    let useful = match kernel.multicasts() && !kernel.is_ll() {
        true => if comm.is_blackwell() { 32_u32 } else { 16 }.div_ceil(comm.ranks),
        false => MOST_BLOCKS,
    };
    (comm.min_ctas.max(1), useful.min(comm.max_ctas.max(1)))
}

impl Curve {
    fn new(kernel: Kernel, collective: Collective, bytes: u64, comm: &Communicator) -> Self {
        let (bytes, ranks) = (u128::from(bytes), u128::from(comm.ranks));
        let is_all_reduce = collective == Collective::AllReduce;
        let (bus_bytes, leverage) = match (kernel.is_ll(), is_all_reduce, kernel.multicasts()) {
            (true, _, false) => (9 * ranks * bytes, 1.0),
            (true, _, true) => (9 * ranks * bytes, 1.1),
            (false, true, false) => (2 * bytes * (ranks - 1) / ranks, 1.0),
            (false, true, true) => (bytes + bytes / ranks, ranks as f64),
            (false, false, false) => ((ranks - 1) * bytes, 1.0),
            (false, false, true) => ((ranks - 1) * bytes, 0.55 * ranks as f64),
        };
        let latency_us = match (comm.is_blackwell(), kernel.is_ll(), collective) {
            (false, true, _) => 4.5,
            (false, false, _) => 7.8,
            (true, true, Collective::AllGather) => 8.5,
            (true, true, _) => 11.0,
            (true, false, Collective::AllReduce) => 19.5,
            (true, false, _) => 13.0,
        };
        let block_rate = match (comm.is_blackwell(), is_all_reduce) {
            (false, true) => 65.0,
            (false, false) => 44.0,
            (true, _) => 55.0,
        };
        let peak_rate = match (comm.is_blackwell(), kernel == Kernel::AllReduce_RSxLDMC_AGxSTMC) {
            (false, true) => 480.0,
            (false, false) => 320.0,
            (true, true) => 1000.0,
            (true, false) => 600.0,
        };
        Self {
            bus_bytes: bus_bytes as f64,
            latency_us,
            block_rate: block_rate * GIBPS,
            leverage,
            peak_rate: peak_rate * GIBPS,
        }
    }

    /// The rate bends smoothly into its peak, and the first microsecond hides in the latency.
    fn time_us(&self, blocks: u32) -> f64 {
        let Self { block_rate, peak_rate, .. } = *self;
        let unlimited = f64::from(blocks) * block_rate * self.leverage;
        let shortfall = ((peak_rate / block_rate).exp() - 1.0) * (-unlimited / block_rate).exp();
        let rate = peak_rate - block_rate * shortfall.ln_1p();
        let transfer = self.bus_bytes / rate - 1.0;
        self.latency_us + if transfer >= 100.0 { transfer } else { transfer.exp().ln_1p() }
    }
}
