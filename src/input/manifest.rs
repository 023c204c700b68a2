//! `run.json`: what `profile` did, and which files of the run folder to read.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::source::cannot_open;
use crate::Error;
use crate::hardware::Device;

/// The record of one run. Paths are relative to its folder, with `/` between their parts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// The version of this format. It comes first, since it also tells the file from others.
    pub(crate) profsift_run: u64,
    /// The program and its arguments.
    pub(crate) command: Vec<String>,
    /// What was started: `command`, behind the profiler if there is one.
    pub(crate) launched: Vec<String>,
    pub(crate) drivers: Vec<String>,
    /// Only what profsift set. Of a search path, only the part that it put in front.
    pub(crate) environment: BTreeMap<String, String>,
    /// The values that `--sweep` gave this run.
    pub(crate) sweep: BTreeMap<String, String>,
    pub(crate) versions: BTreeMap<String, String>,
    pub(crate) devices: Vec<Device>,
    pub(crate) git: Option<Commit>,
    pub(crate) started: String,
    pub(crate) ended: String,
    pub(crate) wall_ns: u64,
    /// As a shell has it: 128 plus the number of a signal that ended the program.
    pub(crate) exit_status: u8,
    pub(crate) stopped_by: Option<Stop>,
    pub(crate) captures: Vec<String>,
    /// The program's own output, which may or may not hold something to read.
    pub(crate) output: Vec<String>,
    /// Other files, such as a second form of a capture. They are not read.
    pub(crate) kept: Vec<String>,
    pub(crate) totals: Totals,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Commit {
    pub(crate) commit: String,
    /// Whether tracked files differed from it.
    pub(crate) modified: Option<bool>,
}

/// Why profsift ended a run early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stop {
    Interrupt,
    Timeout,
}

/// The sums by which runs are compared, taken from the captures when the run ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Totals {
    pub(crate) kernel_ns: Option<f64>,
    pub(crate) nccl_kernel_ns: Option<f64>,
    /// The algorithms and protocols that NCCL logged.
    pub(crate) nccl_choices: Option<String>,
}

impl Manifest {
    pub(crate) const FILE: &str = "run.json";
    pub(crate) const VERSION: u64 = 1;
    pub(crate) const VERSION_KEY: &str = "profsift_run";

    /// `None` if the file is some other program's.
    pub(crate) fn load(path: &Path) -> Result<Option<Self>, Error> {
        read_versioned(path, Self::VERSION_KEY, Self::VERSION)
    }

    /// The swept variables as `NAME=value`, or nothing.
    pub(crate) fn setting(&self) -> String {
        let pairs: Vec<_> = self.sweep.iter().map(|(name, to)| format!("{name}={to}")).collect();
        pairs.join(" ")
    }
}

/// Reads one of profsift's own JSON files, whose `key` holds its version. `None` if it lacks that.
pub(crate) fn read_versioned<T: DeserializeOwned>(
    path: &Path,
    key: &str,
    version: u64,
) -> Result<Option<T>, Error> {
    const MOST_BYTES: u64 = 64 << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
        .map_err(|error| cannot_open(path, &error))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if !text.contains(&format!("\"{key}\"")) {
        return Ok(None);
    }
    let damaged = |error| Error::unusable(path.display(), format!("it is damaged: {error}"));
    let fields: serde_json::Value = serde_json::from_str(&text).map_err(damaged)?;
    match fields.get(key) {
        None => Ok(None),
        Some(found) if *found == version => serde_json::from_str(&text).map_err(damaged),
        Some(found) => Err(Error::unusable(
            path.display(),
            format!("it has version {found}, and this profsift reads version {version}"),
        )),
    }
}
