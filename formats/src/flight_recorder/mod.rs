//! The dumps of PyTorch's Flight Recorder: one rank's latest collectives, as JSON or as a pickle.

mod pickle;

use std::collections::BTreeMap;

pub use pickle::from_pickle;
use serde::Deserialize;

/// One rank's dump. The rank itself is only in the file's name.
#[derive(Debug, Deserialize)]
pub struct Dump {
    /// The layout's version, which every dump has.
    pub version: String,
    /// The process groups that the rank belongs to, by name.
    #[serde(default)]
    pub pg_config: BTreeMap<String, GroupConfig>,
    /// The ring buffer, the oldest first.
    #[serde(default)]
    pub entries: Vec<Entry>,
}

/// One process group.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct GroupConfig {
    /// The program's name for it, such as `default_pg`.
    pub desc: String,
    /// Its global ranks, written as a list: `[0, 1]`.
    pub ranks: String,
}

/// One call.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// Its place among all of the rank's calls.
    pub record_id: Option<u64>,
    /// The group's name and description.
    pub process_group: Vec<String>,
    /// The group's number in this process, which is all that the first layouts have.
    pub pg_id: Option<u64>,
    /// The number of the group's latest collective.
    #[serde(alias = "seq_id")]
    pub collective_seq_id: Option<u64>,
    /// The backend and the routine: `nccl:all_reduce`.
    pub profiling_name: String,
    /// The shape of each input.
    pub input_sizes: Vec<Vec<i64>>,
    /// The shape of each output.
    pub output_sizes: Vec<Vec<i64>>,
    /// The type of each input.
    pub input_dtypes: Vec<String>,
    /// `scheduled`, `started` or `completed`.
    pub state: String,
    /// Whether it is a send or a receive.
    pub is_p2p: bool,
}

/// Whether a file that starts with `head` is a dump written as a pickle.
pub fn is_pickled(head: &[u8]) -> bool {
    let keys = ["pg_config", "profiling_name", "entries"];
    matches!(head, [0x80, 2..=5, ..])
        && holds(head, "version")
        && keys.iter().any(|key| holds(head, key))
}

/// Whether a file that starts with `head` is a dump written as JSON.
pub fn is_json(head: &[u8]) -> bool {
    let has = |key: &str| holds(head, &format!("\"{key}\""));
    head.trim_ascii_start().starts_with(b"{")
        && (has("pg_status") || (has("entries") && (has("profiling_name") || has("frames"))))
        && !has("traceEvents")
}

fn holds(head: &[u8], text: &str) -> bool {
    memchr::memmem::find(head, text.as_bytes()).is_some()
}
