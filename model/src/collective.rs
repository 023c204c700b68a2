use profsift_macros::Keyword;
use serde::{Deserialize, Serialize};

/// An operation that the ranks of a communicator take part in.
#[derive(
    Keyword, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Collective {
    #[keyword("broadcast", "Broadcast")]
    Broadcast,
    #[keyword("reduce", "Reduce")]
    Reduce,
    #[keyword("allgather", "AllGather", "all_gather")]
    AllGather,
    #[keyword("reducescatter", "ReduceScatter", "reduce_scatter")]
    ReduceScatter,
    #[keyword("allreduce", "AllReduce", "all_reduce")]
    AllReduce,
    #[keyword("alltoall", "all_to_all")]
    AllToAll,
    Gather,
    Scatter,
    #[keyword("send", "Send")]
    Send,
    #[keyword("recv", "Recv")]
    Recv,
    #[keyword("sendrecv")]
    SendRecv,
    #[keyword("putsignal")]
    PutSignal,
    Signal,
    #[keyword("waitsignal")]
    WaitSignal,
}

impl Collective {
    /// Whether only two ranks take part, so that the ranks' calls need not agree.
    pub const fn is_point_to_point(self) -> bool {
        use Collective::*;
        matches!(self, Send | Recv | SendRecv | PutSignal | Signal | WaitSignal)
    }

    /// Whether a call's count is one rank's share of a buffer that holds every rank's.
    pub const fn counts_per_rank(self) -> bool {
        use Collective::*;
        matches!(self, AllGather | ReduceScatter | AllToAll | Gather | Scatter)
    }

    /// Whether the call's reduction operator means anything.
    pub const fn reduces(self) -> bool {
        matches!(self, Self::Reduce | Self::ReduceScatter | Self::AllReduce)
    }

    /// Whether the call's root means anything.
    pub const fn has_root(self) -> bool {
        matches!(self, Self::Broadcast | Self::Reduce | Self::Gather | Self::Scatter)
    }
}

/// How a reduction combines elements, numbered as in NCCL's `ncclRedOp_t`.
#[derive(
    Keyword, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum ReduceOp {
    #[keyword(0)]
    Sum,
    #[keyword(1)]
    Prod,
    #[keyword(2)]
    Max,
    #[keyword(3)]
    Min,
    #[keyword(4)]
    Avg,
    /// A sum with a scale factor. Each one that a program makes gets a number of its own.
    #[keyword(5.., "premulsum")]
    PreMulSum,
    /// An operator that is newer than profsift, with its number if one was printed.
    Unknown(Option<u32>),
}
