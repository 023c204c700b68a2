//! NCCL and RCCL logs: `scan` reads a chunk, `fold` follows one file, `summary` merges the files.

mod call;
mod communicators;
mod fold;
mod hosts;
mod pairing;
mod process;
mod replay;
mod rules;
mod scan;
mod screen;
mod sequence;
mod streams;
mod summary;
mod tables;
mod tuners;

use profsift_formats::Schema;

pub(super) use self::fold::Fold;
pub(super) use self::rules::findings;
pub(super) use self::scan::{Scanned, scan};
pub(super) use self::summary::Summary;

/// Stands in the coverage table for the records that no format declares.
pub(super) const UNREAD: &Schema =
    &Schema::new("nccl.other", "Any other record of NCCL's, which is counted and not read.", &[]);
