//! One driver for each profiler: how to start a program under it, and what it leaves behind.

mod msprof;
mod nccl;
mod ncu;
mod nsys;
mod torch;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::launch::Launch;
use super::processes::Process;
use crate::Error;
use crate::hardware::tools::Tool;

pub(super) use self::torch::is_python;

/// Every `folder` is the driver's own, inside the run folder.
pub(super) trait Driver {
    /// The program that the command is run behind, if there is one.
    fn tool(&self) -> Option<&'static Tool> {
        None
    }

    /// Adds the variables and the flags for a capture into `folder`, which need not exist.
    fn configure(&self, launch: &mut Launch, folder: &Path, tuning: &Tuning) -> Result<(), Error>;

    /// Writes what the run needs into the new `folder`.
    fn prepare(&self, _folder: &Path) -> io::Result<()> {
        Ok(())
    }

    /// Those of `files`, the names under `folder`, that hold what was captured, in one form each.
    fn captures(&self, folder: &Path, files: Vec<String>) -> Vec<String>;

    /// What the profiler says went wrong in itself, and not in the program.
    fn complaint(&self, _folder: &Path, _status: u8) -> Option<String> {
        None
    }

    /// The usual reasons for an empty capture.
    fn advice(&self) -> &'static str;

    /// How the names of the profiler's own processes start. They are given time to write.
    fn processes(&self) -> &'static [&'static str] {
        &[]
    }

    /// The command that saves the capture of `running` processes, if a signal would lose it.
    fn rescue(&self, _running: &[Process]) -> Option<Command> {
        None
    }

    /// How long a program that is told to end may take before it is killed.
    fn grace(&self) -> Duration {
        Duration::from_secs(3)
    }
}

/// A driver, as `--with` names it.
#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum With {
    /// NCCL's debug log for each process, and PyTorch's Flight Recorder
    Nccl,
    /// Nsight Systems: CUDA and NVTX on a timeline
    Nsys,
    /// Nsight Compute: hardware counters of the first launches
    Ncu,
    /// PyTorch's profiler, in an unmodified program
    Torch,
    /// msprof op: the pipes of Ascend kernels
    Msprof,
}

/// The flags that adjust a driver.
#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct Tuning {
    /// One more argument for nsys, ncu or msprof; it replaces our flag of the same name
    #[arg(short = 'X', long = "profiler-arg", value_name = "ARG", allow_hyphen_values = true)]
    pub(super) extra: Vec<OsString>,
    /// The kernel launches to record [default: 50 with ncu, 10 with msprof]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=5000))]
    pub(super) launches: Option<u32>,
    /// With torch, the optimiser steps to record [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) steps: Option<u32>,
    /// With torch, the steps to let pass first [default: 2]
    #[arg(long, value_name = "N")]
    pub(super) skip_steps: Option<u32>,
}

impl With {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Nccl => "nccl",
            Self::Nsys => "nsys",
            Self::Ncu => "ncu",
            Self::Torch => "torch",
            Self::Msprof => "msprof",
        }
    }

    pub(super) fn driver(self) -> &'static dyn Driver {
        match self {
            Self::Nccl => &nccl::Nccl,
            Self::Nsys => &nsys::Nsys,
            Self::Ncu => &ncu::Ncu,
            Self::Torch => &torch::Torch,
            Self::Msprof => &msprof::Msprof,
        }
    }

    /// Why two different drivers cannot share a run.
    pub(super) fn conflict(self, other: Self) -> Option<&'static str> {
        match (self, other) {
            (Self::Nccl, _) | (_, Self::Nccl) => None,
            (Self::Msprof, _) | (_, Self::Msprof) => {
                Some("msprof replays Ascend kernels, which the other neither sees nor expects")
            }
            (Self::Ncu, _) | (_, Self::Ncu) => {
                Some("ncu takes the GPU's profiling interface for itself, and replays each kernel")
            }
            _ => Some("both record through CUPTI, which serves one profiler in a process"),
        }
    }
}

/// `folder/file` for a tool that expands `%h` and the like, where only `file` may hold those.
fn pattern(folder: &Path, file: &str) -> String {
    format!("{}/{file}", folder.to_string_lossy().replace('%', "%%"))
}

fn has_content(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() > 0)
}
