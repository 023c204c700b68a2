use profsift_macros::Keyword;
use serde::{Deserialize, Serialize};

/// The type of a buffer's elements, numbered as in NCCL's `ncclDataType_t`.
#[derive(
    Keyword, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum DataType {
    #[keyword(0)]
    Int8,
    #[keyword(1)]
    Uint8,
    #[keyword(2)]
    Int32,
    #[keyword(3)]
    Uint32,
    #[keyword(4)]
    Int64,
    #[keyword(5)]
    Uint64,
    #[keyword(6, "float16", "half")]
    Float16,
    #[keyword(7, "float32", "float")]
    Float32,
    #[keyword(8, "float64", "double")]
    Float64,
    #[keyword(9)]
    Bfloat16,
    #[keyword(10, "float8e4m3")]
    Float8E4m3,
    #[keyword(11, "float8e5m2")]
    Float8E5m2,
    /// A type that is newer than profsift, with its number if one was printed.
    Unknown(Option<u32>),
}

impl DataType {
    /// The size of one element in bytes.
    pub const fn size(self) -> Option<u64> {
        match self {
            Self::Int8 | Self::Uint8 | Self::Float8E4m3 | Self::Float8E5m2 => Some(1),
            Self::Float16 | Self::Bfloat16 => Some(2),
            Self::Int32 | Self::Uint32 | Self::Float32 => Some(4),
            Self::Int64 | Self::Uint64 | Self::Float64 => Some(8),
            Self::Unknown(_) => None,
        }
    }

    /// The size of `count` elements in bytes, unless the type is unknown or the size overflows.
    pub fn bytes(self, count: u64) -> Option<u64> {
        self.size()?.checked_mul(count)
    }
}
