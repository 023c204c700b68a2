//! A verdict with its evidence.

use std::fmt;
use std::sync::Arc;

use profsift_formats::Row;
use serde::{Deserialize, Serialize};

/// Something in the input that deserves attention, worst first.
#[derive(Row, Clone, Debug)]
#[table("findings")]
pub(crate) struct Finding {
    /// The rule that found it.
    #[column(key)]
    pub(crate) rule: &'static str,
    /// `error`, `warning` or `info`.
    pub(crate) severity: &'static str,
    /// What it is about, such as a rank or a host.
    #[column(key)]
    pub(crate) subject: String,
    /// What was seen, and what to do next.
    pub(crate) message: String,
    /// Where it was seen, as file and line.
    pub(crate) evidence: String,
}

/// A line of an input file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) file: Arc<str>,
    pub(crate) line: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}
