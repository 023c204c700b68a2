//! The cores and pipes of Huawei's Ascend chips, and which pipe limits a kernel.

use profsift_macros::Keyword;
use serde::{Deserialize, Serialize};

/// A kind of core, by the prefix of its metrics.
#[derive(
    Keyword, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum Core {
    /// A cube core, for matrices. On a chip with one kind of core, that kind.
    Aic,
    /// A vector core.
    Aiv,
}

/// A unit of a core that works beside the others.
#[derive(Keyword, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pipe {
    /// Matrix arithmetic.
    Cube,
    /// Vector arithmetic.
    Vec,
    /// Control and addresses.
    Scalar,
    /// From L1 to the cube's inputs.
    Mte1,
    /// From global memory into the core.
    Mte2,
    /// From the core to global memory.
    Mte3,
    /// From the cube's result to L1 or global memory.
    Fixpipe,
}

/// What limits a kernel.
#[derive(Keyword, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bound {
    /// A pipe that computes is busy nearly all the time.
    Compute,
    /// A pipe that moves data is.
    Memory,
    /// No pipe is, so they wait for each other.
    Latency,
}

impl Core {
    /// The pipes that this kind has on a chip with both kinds.
    pub const fn pipes(self) -> &'static [Pipe] {
        use Pipe::*;
        match self {
            Self::Aic => &[Cube, Scalar, Mte1, Mte2, Mte3, Fixpipe],
            Self::Aiv => &[Vec, Scalar, Mte2, Mte3],
        }
    }
}

impl Pipe {
    /// Whether it computes. The others move data.
    pub const fn computes(self) -> bool {
        matches!(self, Self::Cube | Self::Vec | Self::Scalar)
    }

    /// What it does, in a few words.
    pub const fn work(self) -> &'static str {
        match self {
            Self::Cube => "matrix arithmetic",
            Self::Vec => "vector arithmetic",
            Self::Scalar => "control and addresses",
            Self::Mte1 => "L1 to the cube's inputs",
            Self::Mte2 => "global memory into the core",
            Self::Mte3 => "the core to global memory",
            Self::Fixpipe => "the cube's result to L1 or global memory",
        }
    }
}

impl Bound {
    /// The share of the time from which the busiest pipe is the limit.
    pub const BUSY: f64 = 0.8;

    /// Judges a kernel by its busiest pipe, and that pipe's share of the time.
    ///
    /// ```
    /// # use profsift_model::ascend::{Bound, Pipe};
    /// assert_eq!(Bound::of(Pipe::Mte2, 0.8), Bound::Memory);
    /// assert_eq!(Bound::of(Pipe::Cube, 0.79), Bound::Latency);
    /// ```
    pub fn of(busiest: Pipe, ratio: f64) -> Self {
        // The mean of cores that are all at the threshold can round to just below it.
        match (ratio >= Self::BUSY - 1e-9, busiest.computes()) {
            (false, _) => Self::Latency,
            (true, true) => Self::Compute,
            (true, false) => Self::Memory,
        }
    }
}
