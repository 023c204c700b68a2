//! The one list of symmetric kernels. The enum, its names and every mask are generated from it.

use crate::Collective;
use crate::nccl::Version;

profsift_macros::symmetric_kernels! {
    /// Every rank sends its whole buffer to all the others, and each reduces for itself.
    AllReduce_AGxLL_R: AllReduce + ll, "2.27.0"..;
    /// The same, with one multicast store in place of a store for each peer.
    AllReduce_AGxLLMC_R: AllReduce + ll + multicast_store, "2.27.0"..;
    /// `AllReduce_RSxLD_AGxST` through the tensor memory accelerator.
    AllReduce_RSxTmaLD_AGxTmaST: AllReduce + tma, "2.30.0"..;
    /// Each rank loads and reduces its share, then stores it to every peer.
    AllReduce_RSxLD_AGxST: AllReduce, "2.27.0"..;
    /// The switch reduces each rank's share and multicasts the result.
    AllReduce_RSxLDMC_AGxSTMC: AllReduce + multicast_load + multicast_store, "2.27.0"..;
    /// A name that NCCL lists and never picks.
    AllReduce_RSxNet_ARxMC_AGxNet: AllReduce + multicast_store + network, "2.28.0".."2.29.7";

    /// Each rank sends its share with flags in the data.
    AllGather_LL: AllGather + ll, "2.27.0"..;
    /// The same, by multicast.
    AllGather_LLMC: AllGather + ll + multicast_store, "2.27.0"..;
    /// `AllGather_ST` through the tensor memory accelerator.
    AllGather_TmaST: AllGather + tma, "2.30.0"..;
    /// Each rank stores its share to every peer.
    AllGather_ST: AllGather, "2.27.0"..;
    /// `AllGather_STMC` through the tensor memory accelerator.
    AllGather_TmaSTMC: AllGather + multicast_store + tma, "2.30.0"..;
    /// Each rank multicasts its share.
    AllGather_STMC: AllGather + multicast_store, "2.27.0"..;
    /// The first name of `AllGather_RailRing_LsaSTMC`.
    AllGather_GinHier_MCRing: AllGather + multicast_store + network, "2.29.0".."2.29.7";
    /// A ring between NVLink domains, and multicast inside each.
    AllGather_RailRing_LsaSTMC: AllGather + multicast_store + network, "2.29.7"..;

    /// Each rank sends every peer its share with flags in the data.
    ReduceScatter_LL: ReduceScatter + ll, "2.27.0"..;
    /// `ReduceScatter_LD` through the tensor memory accelerator.
    ReduceScatter_TmaLD: ReduceScatter + tma, "2.30.0"..;
    /// Each rank loads its share from every peer.
    ReduceScatter_LD: ReduceScatter, "2.27.0"..;
    /// The switch reduces each rank's share.
    ReduceScatter_LDMC: ReduceScatter + multicast_load, "2.27.0"..;
    /// Loads inside an NVLink domain, and an all-to-all between domains.
    ReduceScatter_RailA2A_LsaLD: ReduceScatter + network, "2.29.7"..;
    /// The same, with the switch reducing inside a domain.
    ReduceScatter_RailA2A_LsaLDMC: ReduceScatter + multicast_load + network, "2.29.7"..;
}

impl Kernel {
    /// The kernels that a release has.
    pub fn of_release(version: Version) -> impl Iterator<Item = Self> {
        let mask = Mask::of_release(version);
        Self::ALL.iter().copied().filter(move |&kernel| mask.has(kernel))
    }

    /// Whether it sends flags with its data, which saves latency and costs bandwidth.
    pub const fn is_ll(self) -> bool {
        Mask::LL.has(self)
    }

    pub(super) const fn multicasts(self) -> bool {
        Mask::MULTICAST_STORE.has(self) || Mask::MULTICAST_LOAD.has(self)
    }
}
