//! What must hold, outside the picker, for NCCL to run the kernel that was picked.

use super::{Call, Communicator, Kernel};
use crate::nccl::Version;
use crate::{Collective, ReduceOp};

/// A case in which NCCL does not run the winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Condition {
    /// The case.
    pub when: &'static str,
    /// What happens instead.
    pub then: &'static str,
}

const CLASSIC: &str = "a classic algorithm runs, with no message";
const COPY_ENGINE: &str = "the copy engines move the data";
const ONLY_LL: &str = "only LL kernels compete, or a classic algorithm runs";

/// The cases that apply to `winner` in the communicator's release.
pub fn conditions(winner: Kernel, call: &Call, comm: &Communicator) -> Vec<Condition> {
    let since = |minor, patch| comm.version >= Version::new(2, minor, patch);
    let is = |collective| call.collective == collective;
    let (windows_optional, ll) = (since(29, 0), winner.is_ll());
    let (early_ll, late_ll) = (ll && windows_optional && !since(29, 7), ll && since(29, 7));
    let (early_free_ll, free) = (early_ll && !comm.is_forced(), !comm.is_forced());
    let needs_window = windows_optional && !ll;
    #[rustfmt::skip]
    let cases = [
        (true, "some pair of GPUs has no peer access", CLASSIC),
        (true, "cuMem is off, or NCCL_WIN_ENABLE=0", CLASSIC),
        (!since(28, 0), "NCCL counts more than one node", CLASSIC),
        (!since(28, 0), "the call shares its group with another", CLASSIC),
        (!windows_optional, "a buffer is outside an NCCL_WIN_COLL_SYMMETRIC window", CLASSIC),
        (windows_optional, "some pair of GPUs is not directly on NVLink", CLASSIC),
        (since(28, 0) && ll, "the call is grouped with others of its collective, reduction and type",
            "they share one launch, for which LL kernels are out"),
        (since(28, 0) && !ll, "the call is grouped with others of its collective, reduction and type",
            "they share one launch, picked for the sum of their sizes"),
        (since(28, 0) && is(Collective::AllGather),
            "the CTA policy is ZERO, with driver 12.5 or later", COPY_ENGINE),
        (needs_window && is(Collective::AllReduce), "either buffer is not in a symmetric window", ONLY_LL),
        (needs_window && is(Collective::AllGather), "the receive buffer is not in a symmetric window", ONLY_LL),
        (needs_window && is(Collective::ReduceScatter), "the send buffer is not in a symmetric window", ONLY_LL),
        (windows_optional && is(Collective::AllGather) && comm.is_blackwell() && call.count > 8 << 20,
            "NCCL_SYM_CE_THRESHOLD is below the call's count, as its default of 8,388,608 elements is",
            COPY_ENGINE),
        (early_free_ll,
            "the process drives several GPUs, without NCCL_SINGLE_PROC_MEM_REG_ENABLE=1", CLASSIC),
        (early_free_ll,
            "the classic tuner's protocol for the call is not LL, even with both buffers in windows",
            CLASSIC),
        (late_ll || early_ll && !free,
            "neither buffer is in a window and the process drives several GPUs, without \
             NCCL_SINGLE_PROC_MEM_REG_ENABLE=1", CLASSIC),
        (ll && windows_optional && free,
            "neither buffer is in a window, without NCCL_SYM_NOWIN_ENABLE=1", CLASSIC),
        (late_ll && free,
            "a buffer is not in a window and the classic tuner's protocol for the call is not LL",
            CLASSIC),
        (since(30, 0), "a window holds host memory", CLASSIC),
        (since(30, 0), "the communicator spans NVLink cliques", CLASSIC),
        (is(Collective::AllReduce) && call.op == ReduceOp::Avg, "the reduction is avg, as here",
            "the picker names a kernel that NCCL's build does not generate, so do not rely on it"),
    ];
    let applying = cases.into_iter().filter(|(applies, ..)| *applies);
    applying.map(|(_, when, then)| Condition { when, then }).collect()
}
