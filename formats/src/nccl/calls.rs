//! The lines that NCCL prints for each call: the call itself, and how it will be run.

use profsift_model::nccl::{Algorithm, Protocol};
use profsift_model::{DataType, ReduceOp};

use crate::{Format, Pointer, Printed};

/// One call, logged when it is enqueued, under `NCCL_DEBUG_SUBSYS=COLL`.
#[derive(Format, Debug)]
#[format(name = "nccl.call")]
#[format(
    line = "{routine}: opCount {op_count:x} sendbuff {_:p} recvbuff {_:p}{? acc {_:p}?} \
            count {count} datatype {datatype} op {reduce_op} root {root} comm {comm} \
            [nranks={nranks}]{? stream {_:p}?}{? task {_:d} globalrank {_:d}?}{..}",
    versions = "NCCL 2.4 and later; RCCL",
    example = "AllReduce: opCount 1a sendbuff 0x7f10c0000000 recvbuff 0x7f10c0000000 count 4096 \
               datatype 9 op 0 root 0 comm 0x55e1a2b3c400 [nranks=8] stream 0x55e1a0001230",
    example = "Recv: opCount 0 sendbuff (nil) recvbuff 0x7f10c0400000 acc (nil) count 16 \
               datatype 14 op 0 root 3 comm 0xa31f800 [nranks=4] stream 0x2 task 1 globalrank 6"
)]
#[format(
    line = "{routine}: opCount {op_count:x} sendbuff {_:p} sendcounts {_:p} sdispls {_:p} \
            recvbuff {_:p} recvcounts {_:p} rdispls {_:p} datatype {datatype} typesize {_:d} \
            op {reduce_op} root {root} comm {comm} [nranks={nranks}]{..}",
    versions = "RCCL of ROCm 3.10 to 4.1",
    example = "AllToAllv: opCount 2 sendbuff 0x7f00 sendcounts 0x10 sdispls 0x20 recvbuff 0x7e00 \
               recvcounts 0x30 rdispls 0x40 datatype 7 typesize 4 op 0 root 0 comm 0x9c0 [nranks=2]"
)]
pub struct Call<'a> {
    /// The routine. Any word counts, since RCCL and its plugins add their own.
    pub routine: &'a str,
    /// A count of launches, so grouped calls share it.
    #[column(unit = None)]
    pub op_count: u64,
    /// The number of elements.
    pub count: Option<u64>,
    /// The type of the elements.
    pub datatype: DataType,
    /// The reduction, printed even where there is none.
    pub reduce_op: ReduceOp,
    /// The root, or the peer of a send or a receive.
    pub root: i32,
    /// The communicator's address in its process.
    pub comm: Pointer<'a>,
    /// The communicator's size.
    pub nranks: u32,
}

/// The tuner's choice for a call, logged by rank 0 under `NCCL_DEBUG_SUBSYS=TUNING`.
#[derive(Format, Debug)]
#[format(name = "nccl.tuning")]
#[format(
    line = "{routine}: {bytes} Bytes -> Algo {algo} proto {protocol} \
            channel{{Lo..Hi}}={{{first_channel}..{last_channel}}}{..}",
    versions = "2.24 and later",
    example = "AllGather: 65536 Bytes -> Algo NVLS_TREE proto LL128 channel{Lo..Hi}={4..11}"
)]
#[format(
    line = "{?{routine}: ?}{bytes} Bytes -> Algo {algo} proto {protocol} time {est_time_us}{..}",
    versions = "2.20 to 2.23, which adds the routine",
    example = "8192 Bytes -> Algo 0 proto 0 time 11.250000",
    example = "AllReduce: 2097152 Bytes -> Algo 1 proto 2 time 41.031250"
)]
pub struct Tuning<'a> {
    /// The routine.
    pub routine: Option<&'a str>,
    /// One call's own size from 2.24; before, the whole buffer of all merged calls.
    pub bytes: u64,
    /// The algorithm.
    pub algo: Printed<'a, Algorithm>,
    /// The protocol.
    pub protocol: Printed<'a, Protocol>,
    /// The first channel that runs the call.
    pub first_channel: Option<u32>,
    /// The last channel that runs the call.
    pub last_channel: Option<u32>,
    /// The tuner's estimate, not a measurement.
    pub est_time_us: Option<Printed<'a, f64>>,
}

/// The choice of a symmetric-memory kernel for a call.
#[derive(Format, Debug)]
#[format(name = "nccl.symmetric_tuning")]
#[format(
    line = "{routine} [Symmetric]: {bytes} Bytes -> Kernel {kernel} nchannels {channels} \
            nthreads {_:d}{? nWorks {works}?}{..}",
    versions = "2.27 and later",
    example = "AllGather [Symmetric]: 4096 Bytes -> Kernel AllGather_LL nchannels 2 nthreads 512",
    example = "AllReduce [Symmetric]: 1048576 Bytes -> Kernel AllReduce_RSxLD_AGxST nchannels 9 \
               nthreads 512 nWorks 3"
)]
pub struct SymmetricTuning<'a> {
    /// The routine.
    pub routine: &'a str,
    /// The size of the call, or of all the calls that share the launch.
    pub bytes: u64,
    /// The kernel.
    pub kernel: &'a str,
    /// The number of blocks.
    pub channels: u32,
    /// The number of calls that share the launch, from 2.28.
    pub works: Option<u32>,
}

/// The choice of the copy engines for a call.
#[derive(Format, Debug)]
#[format(name = "nccl.copy_engine_tuning")]
#[format(
    line = "{routine} [Copy Engine]: {bytes} Bytes -> {..}",
    versions = "2.29 and later",
    example = "AllGather [Copy Engine]: 67108864 Bytes -> cudaMemcpy; CE synchronization with NVLS"
)]
#[format(
    line = "{routine} [Hierarchical CE]: {bytes} Bytes -> {..}",
    versions = "2.30.7 and later",
    example = "AlltoAll [Hierarchical CE]: 1048576 Bytes -> RMA proxy + CE"
)]
pub struct CopyEngineTuning<'a> {
    /// The routine.
    pub routine: &'a str,
    /// The size of the call.
    pub bytes: u64,
}
