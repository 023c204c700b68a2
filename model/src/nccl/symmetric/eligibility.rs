//! Which kernels may run a call, and why the others may not.

use super::kernels::Mask;
use super::release::FIRST;
use super::{Allowed, Call, Communicator, Kernel, NoKernel};
use crate::nccl::Version;
use crate::{Collective, DataType, ReduceOp};

/// Why one kernel does not compete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Exclusion {
    #[error("it is only for ranks that span NVLink domains")]
    Network,
    #[error("NCCL_SYM_KERNEL names another kernel")]
    NotForced,
    #[error("it needs NCCL_SYM_TMA_ENABLE=1 and compute capability 10.0")]
    Tma,
    #[error("it needs NVLS multicast")]
    NoMulticast,
    #[error("from 2.29.7, two ranks do not use multicast")]
    TwoRanks,
    #[error("a multicast load of 8-bit floats needs compute capability 10.0")]
    Float8,
    #[error("an LL kernel takes a whole buffer of less than 2 GiB")]
    TooLargeForLl,
    #[error("an LL kernel does not run grouped calls")]
    Grouped,
}

/// Whether a release has symmetric kernels for this collective, reduction and type.
pub fn is_implemented(call: &Call, version: Version) -> bool {
    use DataType::*;
    let sums =
        call.op == ReduceOp::Sum || call.op == ReduceOp::Avg && version >= Version::new(2, 30, 0);
    let is_float = matches!(call.datatype, Float32 | Float16 | Bfloat16 | Float8E4m3 | Float8E5m2);
    version >= FIRST
        && match call.collective {
            Collective::AllGather => call.datatype.size().is_some(),
            Collective::AllReduce | Collective::ReduceScatter => sums && is_float,
            _ => false,
        }
}

/// What rules out every kernel at once.
pub(super) fn of_call(call: &Call, comm: &Communicator) -> Result<(), NoKernel> {
    let rules = [
        (comm.version < FIRST, NoKernel::OldRelease),
        (comm.ranks < 2, NoKernel::OneRank),
        (!is_implemented(call, comm.version), NoKernel::NotImplemented),
        (comm.spans_domains, NoKernel::SpansDomains),
        (whole_bytes(call, comm) >= 1 << 36, NoKernel::TooLarge),
    ];
    rules.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, reason)| Err(reason))
}

pub(super) fn of_kernel(kernel: Kernel, call: &Call, comm: &Communicator) -> Result<(), Exclusion> {
    let is_pair = comm.ranks == 2 && comm.version >= Version::new(2, 29, 7);
    let is_float8 = matches!(call.datatype, DataType::Float8E4m3 | DataType::Float8E5m2);
    let is_allowed = [Allowed::Any, Allowed::Only(kernel)].contains(&comm.allowed);
    let rules = [
        (Mask::NETWORK.has(kernel), Exclusion::Network),
        (!is_allowed, Exclusion::NotForced),
        (Mask::TMA.has(kernel) && !(comm.tma && comm.is_blackwell()), Exclusion::Tma),
        (kernel.multicasts() && !comm.nvls, Exclusion::NoMulticast),
        (kernel.multicasts() && is_pair, Exclusion::TwoRanks),
        (Mask::MULTICAST_LOAD.has(kernel) && is_float8 && !comm.is_blackwell(), Exclusion::Float8),
        (kernel.is_ll() && whole_bytes(call, comm) >= 1 << 31, Exclusion::TooLargeForLl),
        (kernel.is_ll() && call.grouped, Exclusion::Grouped),
    ];
    rules.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, reason)| Err(reason))
}

fn whole_bytes(call: &Call, comm: &Communicator) -> u128 {
    let shares = if call.collective.counts_per_rank() { comm.ranks } else { 1 };
    call.padded_bytes(comm.version) * u128::from(shares)
}
