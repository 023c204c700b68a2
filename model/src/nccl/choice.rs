use profsift_macros::Keyword;
use serde::{Deserialize, Serialize};

use super::Version;

/// How a collective's data travels between the ranks.
#[derive(
    Keyword, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Algorithm {
    #[keyword(0)]
    Tree,
    #[keyword(1)]
    Ring,
    #[keyword(2, "collnet_direct", "CollNetDirect")]
    CollnetDirect,
    #[keyword(3, "collnet_chain", "CollNetChain")]
    CollnetChain,
    #[keyword(4)]
    Nvls,
    #[keyword(5, "nvls_tree", "NVLSTree")]
    NvlsTree,
    #[keyword(6)]
    Pat,
    /// What number 2 meant before 2.14 split it in two.
    Collnet,
    /// A kernel for buffers in symmetric memory.
    Symmetric,
    /// No kernel: the GPU's copy engines move the data.
    CopyEngine,
    /// An algorithm that is newer than profsift, with its number if one was printed.
    Unknown(Option<u32>),
}

impl Algorithm {
    /// What this algorithm's number meant in `version`.
    pub fn in_version(self, version: Version) -> Self {
        match self {
            Self::CollnetDirect if version < Version::new(2, 14, 0) => Self::Collnet,
            other => other,
        }
    }
}

/// How the ranks frame and acknowledge the data that they exchange.
#[derive(
    Keyword, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Protocol {
    #[keyword(0)]
    Ll,
    #[keyword(1)]
    Ll128,
    #[keyword(2)]
    Simple,
    /// A protocol that is newer than profsift, with its number if one was printed.
    Unknown(Option<u32>),
}
