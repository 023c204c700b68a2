//! Runs and times our own kernels on one GPU. A rate only counts if the kernel's result is right.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::time::Instant;

use cudarc::driver::sys::{self, CUevent_flags, CUresult};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaModule, CudaSlice, CudaStream, DriverError, LaunchConfig,
    PinnedHostSlice, PushKernelArg, result,
};
use cudarc::nvrtc::Ptx;

use super::cuda::explained;

const THREADS: u32 = 256;
/// With this many rounds every sum stays below 2^24, so float32 holds it exactly.
const ROUNDS: u32 = 16_384;
/// Several times the largest L2 cache.
const BUFFER_BYTES: usize = 512 << 20;
/// Work before the clock starts, so that the GPU has left its idle state.
const WARM_UPS: usize = 5;
const TIMINGS: usize = 11;

/// Why a device could not be measured.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{}", explained(*.0))]
    Driver(DriverError),
    #[error("{0} gave a wrong result, so its speed means nothing")]
    WrongResult(&'static str),
}

impl From<DriverError> for Fault {
    fn from(error: DriverError) -> Self {
        Self::Driver(error)
    }
}

/// A kernel that only computes, and leaves one sum for each thread.
pub(super) struct Arithmetic {
    name: &'static str,
    ptx: &'static str,
    flops_per_thread_and_round: u32,
    sum: fn(thread: u32) -> u32,
}

const BASIC: &str = include_str!("basic.ptx");

pub(super) const FP32: Arithmetic = Arithmetic {
    name: "profsift_fp32",
    ptx: BASIC,
    flops_per_thread_and_round: 8 * 16 * 2,
    sum: |thread| (0..8).map(|chain| thread + chain + 16 * ROUNDS).sum(),
};

pub(super) const FP16_TENSOR: Arithmetic = Arithmetic {
    name: "profsift_fp16_tensor",
    ptx: include_str!("tensor.ptx"),
    flops_per_thread_and_round: 4 * (2 * 16 * 16 * 16) / 32,
    sum: |_| (0..32).map(|start| start + 16 * ROUNDS).sum(),
};

/// One GPU with two buffers on it and one on the host, all of one size.
pub(super) struct Session {
    stream: Arc<CudaStream>,
    basic: Arc<CudaModule>,
    sms: u32,
    /// Holds [`pattern`] from the start.
    source: CudaSlice<u32>,
    target: CudaSlice<u32>,
    host: PinnedHostSlice<u32>,
}

fn pattern(index: usize) -> u32 {
    (index as u32).wrapping_mul(0x9E37_79B1) | 1
}

impl Session {
    pub(super) fn open(index: u32, sms: u32) -> Result<Self, Fault> {
        let context = CudaContext::new(index as usize)?;
        // SAFETY: all work of a device is on one stream, so it needs no events to order it.
        unsafe { context.disable_event_tracking() };
        let stream = context.default_stream();
        let (free, _) = context.mem_get_info()?;
        let words = (BUFFER_BYTES.min(free / 4) / 16).max(1) * 4;
        // SAFETY: it is filled before it is read. The default, write-combined, is slow to read.
        let mut host = unsafe { context.alloc_pinned_with_flags::<u32>(words, 0) }?;
        host.as_mut_slice()?.iter_mut().enumerate().for_each(|(at, word)| *word = pattern(at));
        let (mut source, target) = (allocate(&stream, words)?, allocate(&stream, words)?);
        stream.memcpy_htod(&host, &mut source)?;
        stream.synchronize()?;
        let basic = context.load_module(Ptx::from_src(BASIC))?;
        Ok(Self { stream, basic, sms, source, target, host })
    }

    /// Bytes read plus bytes written by a copy kernel, in GB/s.
    pub(super) fn memory_gbps(&mut self) -> Result<f64, Fault> {
        let Self { stream, basic, source, target, .. } = self;
        let copy = basic.load_function("profsift_copy")?;
        let vectors = (source.len() / 4) as u32;
        stream.memset_zeros(target)?;
        let seconds = median_seconds(stream, || {
            let mut launch = stream.launch_builder(&copy);
            launch.arg(&mut *target).arg(&*source).arg(&vectors);
            // SAFETY: the arguments are the kernel's, and both buffers hold `vectors` vectors.
            unsafe { launch.launch(grid(vectors.div_ceil(THREADS))) }.map(drop)
        })?;
        self.check_target("the copy kernel", self.target.len())?;
        Ok(2.0 * gbps(self.source.len(), seconds))
    }

    pub(super) fn tflops(&self, kernel: &Arithmetic) -> Result<f64, Fault> {
        let module = self.stream.context().load_module(Ptx::from_src(kernel.ptx))?;
        let function = module.load_function(kernel.name)?;
        // A whole number of waves, whether an SM holds 4, 6 or 8 blocks at a time.
        let blocks = self.sms * 24;
        let mut sums = self.stream.alloc_zeros::<f32>((blocks * THREADS) as usize)?;
        let seconds = median_seconds(&self.stream, || {
            let mut launch = self.stream.launch_builder(&function);
            launch.arg(&mut sums).arg(&ROUNDS).arg(&1.0_f32);
            // SAFETY: the arguments are the kernel's, and each thread writes its own element.
            unsafe { launch.launch(grid(blocks)) }.map(drop)
        })?;
        let sums = self.stream.clone_dtoh(&sums)?;
        self.stream.synchronize()?;
        if (0..).zip(&sums).any(|(index, &sum)| sum != (kernel.sum)(index % THREADS) as f32) {
            return Err(Fault::WrongResult(kernel.name));
        }
        let per_thread = f64::from(kernel.flops_per_thread_and_round) * f64::from(ROUNDS);
        Ok(per_thread * sums.len() as f64 / seconds / 1e12)
    }

    /// Copies from and then to pinned host memory, in GB/s.
    pub(super) fn host_gbps(&mut self) -> Result<(f64, f64), Fault> {
        let Self { stream, source, target, host, .. } = self;
        host.as_mut_slice()?.fill(0);
        stream.memset_zeros(target)?;
        let to_host = median_seconds(stream, || stream.memcpy_dtoh(source, host))?;
        let from_host = median_seconds(stream, || stream.memcpy_htod(host, target))?;
        let words = self.target.len();
        self.check_target("a copy through the host", words)?;
        Ok((gbps(words, from_host), gbps(words, to_host)))
    }

    /// A copy from this device to `peer`, which it must be able to reach, in GB/s.
    pub(super) fn peer_gbps(&mut self, peer: &mut Self) -> Result<f64, Fault> {
        self.reach(peer)?;
        peer.reach(self)?;
        let words = self.source.len().min(peer.target.len());
        let Self { stream, target, .. } = peer;
        stream.memset_zeros(target)?;
        let source = self.source.slice(..words);
        let seconds = median_seconds(stream, || stream.memcpy_dtod(&source, target))?;
        peer.check_target("a copy between devices", words)?;
        Ok(gbps(words, seconds))
    }

    /// Microseconds from the launch of an empty kernel until the host has seen it end.
    pub(super) fn launch_us(&self) -> Result<f64, Fault> {
        let empty = self.basic.load_function("profsift_empty")?;
        let times = (0..201).map(|_| self.round_trip(&empty)).collect::<Result<_, _>>()?;
        Ok(median(times) * 1e6)
    }

    fn round_trip(&self, empty: &CudaFunction) -> Result<f64, DriverError> {
        let start = Instant::now();
        // SAFETY: the kernel takes no argument and touches no memory.
        unsafe { self.stream.launch_builder(empty).launch(grid(1)) }?;
        self.stream.synchronize()?;
        Ok(start.elapsed().as_secs_f64())
    }

    /// Without this, the driver would send a copy through the host.
    fn reach(&self, peer: &Self) -> Result<(), DriverError> {
        self.stream.context().bind_to_thread()?;
        // SAFETY: both contexts are alive, and the flags must be 0.
        match unsafe { sys::cuCtxEnablePeerAccess(peer.stream.context().cu_ctx(), 0) } {
            CUresult::CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED => Ok(()),
            outcome => outcome.result(),
        }
    }

    fn check_target(&mut self, writer: &'static str, words: usize) -> Result<(), Fault> {
        self.stream.memcpy_dtoh(&self.target, &mut self.host)?;
        self.stream.synchronize()?;
        let mut copied = self.host.as_slice()?[..words].iter().enumerate();
        if copied.all(|(at, &word)| word == pattern(at)) {
            Ok(())
        } else {
            Err(Fault::WrongResult(writer))
        }
    }
}

/// cudarc would allocate from a pool, and peer access does not extend to pools.
fn allocate(stream: &Arc<CudaStream>, words: usize) -> Result<CudaSlice<u32>, DriverError> {
    stream.context().bind_to_thread()?;
    // SAFETY: the slice is the only owner of that many words, and any bits are a valid `u32`.
    unsafe { Ok(stream.upgrade_device_ptr(result::malloc_sync(words * 4)?, words)) }
}

fn grid(blocks: u32) -> LaunchConfig {
    LaunchConfig { grid_dim: (blocks, 1, 1), block_dim: (THREADS, 1, 1), shared_mem_bytes: 0 }
}

/// Times `work` on the device. All of it is queued first, so the host's pace is not in the times.
fn median_seconds(
    stream: &CudaStream,
    mut work: impl FnMut() -> Result<(), DriverError>,
) -> Result<f64, DriverError> {
    let mark = || stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
    (0..WARM_UPS).try_for_each(|_| work())?;
    let mut marks = vec![mark()?];
    for _ in 0..TIMINGS {
        work()?;
        marks.push(mark()?);
    }
    let times = marks.windows(2).map(|pair| pair[0].elapsed_ms(&pair[1]).map(f64::from));
    Ok(median(times.collect::<Result<_, _>>()?) / 1e3)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn gbps(words: usize, seconds: f64) -> f64 {
    (words * 4) as f64 / seconds / 1e9
}
