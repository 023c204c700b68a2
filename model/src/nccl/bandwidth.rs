//! Bandwidth as nccl-tests states it, and how far measurements have been from NCCL's models.

use std::fmt;
use std::ops::RangeInclusive;

use super::symmetric::Kernel;
use super::{Algorithm, Protocol};
use crate::Collective;

impl Collective {
    /// The size that nccl-tests prints for a call whose own count comes to `bytes`.
    pub fn whole_buffer(self, bytes: u64, ranks: u32) -> Option<u64> {
        bytes.checked_mul(if self.counts_per_rank() { ranks.into() } else { 1 })
    }

    /// Bus bandwidth over algorithm bandwidth: how much of the whole buffer crosses each link.
    ///
    /// ```
    /// # use profsift_model::Collective;
    /// assert_eq!(Collective::AllReduce.bus_factor(8), 1.75);
    /// assert_eq!(Collective::AllGather.bus_factor(8), 0.875);
    /// assert_eq!(Collective::Broadcast.bus_factor(8), 1.0);
    /// ```
    pub fn bus_factor(self, ranks: u32) -> f64 {
        let others = f64::from(ranks.saturating_sub(1)) / f64::from(ranks.max(1));
        match self {
            Self::AllReduce => 2.0 * others,
            _ if self.counts_per_rank() => others,
            _ => 1.0,
        }
    }

    /// The bus bandwidth, in 10⁹ bytes a second, of a call on a whole buffer of `bytes`.
    pub fn bus_gbps(self, bytes: u64, ranks: u32, time_us: f64) -> f64 {
        bytes as f64 / time_us / 1e3 * self.bus_factor(ranks)
    }
}

/// How a call is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Path {
    /// By the tuner's choice.
    Classic(Algorithm, Protocol),
    /// By a kernel for symmetric memory.
    Symmetric(Kernel),
}

/// Measured time over the model's time, as published runs of nccl-tests show it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// What ran.
    pub path: Path,
    /// The sizes of the whole buffer that were measured.
    pub bytes: RangeInclusive<u64>,
    /// The lowest and the highest ratio.
    pub ratio: RangeInclusive<f64>,
    /// The GPUs that it was measured on.
    pub gpus: &'static str,
}

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const RING: Path = Path::Classic(Algorithm::Ring, Protocol::Simple);
const NVLS: Path = Path::Classic(Algorithm::Nvls, Protocol::Simple);
const ALL_GATHER: Path = Path::Symmetric(Kernel::AllGather_STMC);
const REDUCE_SCATTER: Path = Path::Symmetric(Kernel::ReduceScatter_LDMC);
const ALL_REDUCE: Path = Path::Symmetric(Kernel::AllReduce_RSxLDMC_AGxSTMC);

impl Band {
    /// Every band that belongs to one path and a range of sizes.
    pub const ALL: &[Self] = &[
        Self::new(RING, 256 * MIB..=u64::MAX, 0.98..=1.18, "H100"),
        Self::new(RING, 8 * MIB..=8192 * MIB, 1.1..=1.6, "A100"),
        Self::new(NVLS, 256 * MIB..=u64::MAX, 0.64..=0.88, "H100"),
        Self::new(ALL_GATHER, 8 * MIB..=8 * MIB, 1.2..=1.2, "H200"),
        Self::new(ALL_GATHER, 16 * MIB..=32 * MIB, 1.03..=1.08, "H200"),
        Self::new(REDUCE_SCATTER, 8 * MIB..=8 * MIB, 1.2..=1.2, "H200"),
        Self::new(REDUCE_SCATTER, 16 * MIB..=32 * MIB, 1.03..=1.08, "H200"),
        Self::new(ALL_REDUCE, 64 * KIB..=MIB, 2.0..=3.4, "H100"),
        Self::new(ALL_REDUCE, 4 * MIB..=32 * MIB, 1.5..=2.2, "H100 H200"),
        Self::new(Path::Symmetric(Kernel::ReduceScatter_LD), 4 * MIB..=4 * MIB, 1.9..=1.9, "B200"),
    ];

    const fn new(
        path: Path,
        bytes: RangeInclusive<u64>,
        ratio: RangeInclusive<f64>,
        gpus: &'static str,
    ) -> Self {
        Self { path, bytes, ratio, gpus }
    }

    /// The band for a whole buffer of `bytes`, from the GPU with this name if there is a choice.
    ///
    /// ```
    /// # use profsift_model::nccl::{Algorithm, Band, Path, Protocol};
    /// let ring = Path::Classic(Algorithm::Ring, Protocol::Simple);
    /// let band = Band::find(ring, 1 << 30, Some("NVIDIA A100 80GB PCIe")).unwrap();
    /// assert_eq!(band.to_string(), "1.1-1.6 on A100");
    /// assert_eq!(Band::find(ring, 1024, None), None);
    /// ```
    pub fn find(path: Path, bytes: u64, gpu: Option<&str>) -> Option<&'static Self> {
        let gpu = gpu.unwrap_or_default().to_uppercase();
        let fitting =
            Self::ALL.iter().filter(|band| band.path == path && band.bytes.contains(&bytes));
        fitting.min_by_key(|band| !band.gpus.split(' ').any(|name| gpu.contains(name)))
    }
}

impl fmt::Display for Band {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = (self.ratio.start(), self.ratio.end());
        let upto = if low < high { format!("-{high}") } else { String::new() };
        write!(formatter, "{low}{upto} on {}", self.gpus.replace(' ', " and "))
    }
}
