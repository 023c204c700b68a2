//! What this machine has: accelerators, profilers, and the rates that the GPUs really reach.

mod ascend;
mod cuda;
mod measure;
mod measured;
mod session;
mod tables;
pub(crate) mod tools;

use serde::{Deserialize, Serialize};

pub(crate) use self::measure::measure;
pub(crate) use self::measured::Measured;
pub(crate) use self::tables::{TABLES, report};

/// One accelerator. Run folders and saved measurements store this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Device {
    pub(crate) kind: DeviceKind,
    pub(crate) index: u32,
    pub(crate) name: String,
    pub(crate) compute_capability: Option<(u32, u32)>,
    pub(crate) sms: Option<u32>,
    pub(crate) memory_bytes: Option<u64>,
    /// The devices whose memory this one can reach directly.
    pub(crate) peers: Option<Vec<u32>>,
    pub(crate) multicast: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DeviceKind {
    #[default]
    Cuda,
    Ascend,
}

/// The accelerators of each vendor, or why there are none.
pub(crate) struct Inventory {
    pub(crate) cuda: Result<Vec<Device>, String>,
    /// The newest CUDA that the driver supports.
    pub(crate) cuda_version: Option<String>,
    pub(crate) ascend: Result<Vec<Device>, String>,
}

impl Inventory {
    pub(crate) fn take() -> Self {
        Self { cuda: cuda::devices(), cuda_version: cuda::version(), ascend: ascend::devices() }
    }

    pub(crate) fn devices(&self) -> impl Iterator<Item = &Device> {
        self.cuda.iter().chain(&self.ascend).flatten()
    }

    pub(crate) fn count(&self, kind: DeviceKind) -> usize {
        self.devices().filter(|device| device.kind == kind).count()
    }
}
