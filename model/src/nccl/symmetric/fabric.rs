//! How the usual machines with a GPU are wired.

use crate::gpu::Gpu;

/// What a GPU's NVLink offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fabric {
    /// The most GPUs in one NVLink domain. It is 1 without NVLink.
    pub domain: u32,
    /// Whether the switch can multicast.
    pub nvls: bool,
}

impl Fabric {
    /// The largest standard system with this GPU.
    pub fn usual(gpu: &Gpu) -> Self {
        let (domain, nvls) = match (gpu.name, gpu.arch()) {
            ("v100-pcie", _) => (1, false),
            (name, _) if name.ends_with("-pcie") => (2, false),
            (name, _) if name.starts_with("gb") => (72, true),
            (_, Some(700 | 800)) => (16, false),
            (_, Some(900..1100)) => (8, true),
            _ => (1, false),
        };
        Self { domain, nvls: gpu.multicast.unwrap_or(nvls) }
    }
}
