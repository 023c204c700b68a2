//! The time that the tuner gives each algorithm and protocol.

use std::collections::BTreeSet;

use super::table::PROTOCOLS;
use super::{Call, Missing, Timed, Tuner};
use crate::nccl::{Algorithm, Protocol, Version};
use crate::{Collective, DataType, ReduceOp};

/// An estimate, with the least and the most that the unrounded table can have given.
pub(super) struct Cell {
    pub(super) timed: Timed,
    pub(super) shortest_us: f64,
    pub(super) longest_us: f64,
    /// Without this, the estimate is only a lower bound.
    pub(super) needs: Option<Missing>,
}

/// Tenths of a tree's bandwidth for each protocol, at 64 bytes and each doubling of that.
const TREE_TENTHS: [[u8; 24]; 3] = [
    [10, 10, 10, 10, 9, 8, 7, 7, 7, 7, 6, 5, 4, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 10],
    [10, 10, 10, 10, 10, 9, 8, 8, 8, 7, 6, 6, 6, 6, 6, 6, 8, 9, 9, 9, 9, 10, 10, 10],
    [9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 6, 5, 5, 5, 5, 6, 7, 8, 7, 7, 8, 9, 9, 9],
];
/// Half of the table's last digit.
const ROUNDING: f64 = 0.05;

/// Every choice that is open to `call`, in the order in which NCCL tries them.
pub(super) fn cells(
    tuner: &Tuner,
    call: &Call,
    missing: &mut BTreeSet<Missing>,
) -> Result<Vec<Cell>, Missing> {
    let bytes = call.whole_bytes(tuner.ranks).ok_or(Missing::Ranks)?;
    let mut cells = Vec::new();
    for &algorithm in algorithms(call.collective).iter().filter(|&&it| suits(it, call)) {
        let costs = match tuner.table.costs(call.collective, algorithm) {
            Some(costs) => costs,
            None if algorithm == Algorithm::Pat && is_before_pat(tuner) => continue,
            None => return Err(Missing::Row(algorithm)),
        };
        for (column, cost) in costs.into_iter().enumerate().filter(|(_, cost)| cost.gbps() > 0.0) {
            let protocol = PROTOCOLS[column];
            let slower = bandwidth_factor(tuner, call, algorithm, column, bytes, missing);
            let is_ring = (algorithm, protocol) == (Algorithm::Ring, Protocol::Simple);
            let later = if is_ring { plateau(tuner, call, bytes, missing) } else { Ok(1.0) };
            let (later, needs) = (later.unwrap_or(1.0), later.err());
            let time = |error: f64| {
                let transfer = bytes as f64 / (1e3 * (cost.gbps() - error) * slower);
                ((cost.latency_us() + error) * later + transfer) * penalty(tuner, call, algorithm)
            };
            cells.push(Cell {
                timed: Timed { algorithm, protocol, time_us: time(0.0) },
                shortest_us: time(-ROUNDING),
                longest_us: time(ROUNDING),
                needs,
            });
        }
    }
    Ok(cells)
}

/// The algorithms that NCCL has for a collective. The table's other cells are always 0.
fn algorithms(collective: Collective) -> &'static [Algorithm] {
    use Algorithm::*;
    match collective {
        Collective::AllReduce => &[Tree, Ring, CollnetDirect, CollnetChain, Nvls, NvlsTree],
        Collective::AllGather | Collective::ReduceScatter => &[Ring, CollnetDirect, Nvls, Pat],
        _ => &[Ring],
    }
}

fn is_before_pat(tuner: &Tuner) -> bool {
    tuner.version.is_some_and(|version| version < Version::new(2, 23, 0))
}

/// Whether an algorithm can do the call's reduction.
fn suits(algorithm: Algorithm, call: &Call) -> bool {
    use DataType::*;
    let Some((datatype, op)) = call.elements.filter(|_| call.collective.reduces()) else {
        return true;
    };
    match (algorithm, datatype) {
        (Algorithm::Nvls | Algorithm::NvlsTree, Float32 | Float64) => op == ReduceOp::Sum,
        (Algorithm::Nvls | Algorithm::NvlsTree, _) => {
            datatype.size() > Some(1) && matches!(op, ReduceOp::Sum | ReduceOp::Min | ReduceOp::Max)
        }
        (Algorithm::Pat, _) => !matches!(op, ReduceOp::Avg | ReduceOp::PreMulSum),
        _ => true,
    }
}

/// Trees fall short of their bandwidth at medium sizes.
fn bandwidth_factor(
    tuner: &Tuner,
    call: &Call,
    algorithm: Algorithm,
    column: usize,
    bytes: u64,
    missing: &mut BTreeSet<Missing>,
) -> f64 {
    let may_correct_nvls = tuner.version.is_none_or(|version| version >= Version::new(2, 29, 2));
    let corrected_sizes = match algorithm {
        Algorithm::Tree => 23,
        // NCCL also asks for an x86 host, which no line of a log states.
        Algorithm::NvlsTree if may_correct_nvls => {
            missing.extend(call.arch.is_none().then_some(Missing::Gpu));
            if call.arch >= Some(1000) { 24 } else { 0 }
        }
        _ => 0,
    };
    let step = (bytes / 64).checked_ilog2().filter(|&step| step < corrected_sizes);
    step.map_or(1.0, |step| f64::from(TREE_TENTHS[column][step as usize]) / 10.0)
}

/// A ring over several nodes takes longer to start once every channel has data for every rank.
fn plateau(
    tuner: &Tuner,
    call: &Call,
    bytes: u64,
    missing: &mut BTreeSet<Missing>,
) -> Result<f64, Missing> {
    if call.collective != Collective::AllReduce || tuner.nodes.ok_or(Missing::Nodes)? <= 1 {
        return Ok(1.0);
    }
    let channels = u128::from(tuner.channels.ok_or(Missing::Channels)?);
    if u128::from(bytes) < 64 * channels * u128::from(tuner.ranks.ok_or(Missing::Ranks)?) {
        return Ok(1.0);
    }
    // Multicast came with compute capability 9.0.
    let is_recent =
        call.arch.map(|arch| arch >= 800).or((tuner.nvls_channels > Some(0)).then_some(true));
    missing.extend(is_recent.is_none().then_some(Missing::Gpu));
    Ok(if is_recent == Some(false) { 1.9 } else { 1.4 })
}

/// A long ring loses too much precision in 8-bit floats, so it is the last resort.
fn penalty(tuner: &Tuner, call: &Call, algorithm: Algorithm) -> f64 {
    let is_float8 = matches!(call.elements, Some((DataType::Float8E4m3 | DataType::Float8E5m2, _)));
    let is_long_ring = algorithm == Algorithm::Ring && tuner.ranks > Some(8);
    if is_float8 && is_long_ring && call.collective.reduces() { 1024.0 } else { 1.0 }
}
