//! From paths to clean text: folders, compression, encodings and line ends stop here.

pub(crate) mod captures;
mod chunks;
mod clean;
pub(crate) mod launcher;
mod manifest;
mod passage;
mod progress;
mod run_folder;
mod shard;
mod source;
mod stream;

pub(crate) use chunks::fold_chunks;
pub(crate) use manifest::{Commit, Manifest, Stop, Totals, read_versioned};
pub(crate) use passage::Passage;
pub(crate) use progress::Progress;
pub(crate) use run_folder::files_under;
pub(crate) use run_folder::split_runs;
pub(crate) use shard::{Shard, Task};
pub(crate) use source::{Inputs, Source, find};
pub(crate) use stream::{Stream, read_small_text};
