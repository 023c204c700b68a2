//! From paths to clean text: folders, compression, encodings and line ends stop here.

mod chunks;
mod clean;
pub(crate) mod launcher;
mod passage;
mod progress;
mod shard;
mod source;
mod stream;

pub(crate) use chunks::fold_chunks;
pub(crate) use passage::Passage;
pub(crate) use progress::Progress;
pub(crate) use shard::{Shard, Task};
pub(crate) use source::{Inputs, Source, find};
pub(crate) use stream::{Stream, read_small_text};
