//! A verdict with its rule and its evidence.

use std::fmt::{self, Display};
use std::sync::Arc;

use profsift_formats::{Cell, Kind, Row, Value};
use serde::{Deserialize, Serialize};

use super::listed;

/// Something in the input that deserves attention, worst first.
#[derive(Row, Clone, Debug)]
#[table("findings")]
pub(crate) struct Finding {
    /// The rule that found it.
    #[column(key)]
    pub(crate) rule: &'static str,
    /// `error`, `warning` or `info`.
    pub(crate) severity: Severity,
    /// What it is about, such as a rank or a host.
    #[column(key)]
    pub(crate) subject: String,
    /// What was seen, and what to do next.
    pub(crate) message: String,
    /// Where it was seen, as file and line.
    pub(crate) evidence: String,
}

/// How bad a finding is, the worst first.
#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    /// The job failed, or its results are wrong
    Error,
    /// Probably a fault, or a large loss of time
    Warning,
    /// Worth knowing, or too uncertain to be more
    Info,
}

/// One thing that profsift looks for.
#[derive(Row, Clone, Copy, Debug)]
#[table("rules")]
pub(crate) struct Rule {
    /// The name in the `findings` table.
    pub(crate) rule: &'static str,
    /// When it fires, with its thresholds and its severity.
    pub(crate) about: &'static str,
}

/// A line of an input file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) file: Arc<str>,
    pub(crate) line: u64,
}

impl Finding {
    /// A finding from its row in a saved report.
    pub(crate) fn from_row(row: &[Value]) -> Option<Self> {
        let [rule, severity, subject, message, evidence] = row else { return None };
        Some(Self {
            rule: rule.to_string().leak(),
            severity: clap::ValueEnum::from_str(severity.as_str()?, true).ok()?,
            subject: subject.to_string(),
            message: message.to_string(),
            evidence: evidence.to_string(),
        })
    }
}

impl Rule {
    pub(crate) const fn new(rule: &'static str, about: &'static str) -> Self {
        Self { rule, about }
    }

    /// `evidence` lists places, or files where the input has no lines. The first few are kept.
    pub(crate) fn found(
        self,
        severity: Severity,
        subject: impl Into<String>,
        message: impl Into<String>,
        evidence: impl IntoIterator<Item = impl Display>,
    ) -> Finding {
        let (subject, message, evidence) = (subject.into(), message.into(), listed(evidence, 3));
        Finding { rule: self.rule, severity, subject, message, evidence }
    }
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
        }
    }
}

impl Cell for Severity {
    const KIND: Kind = Kind::Text;

    fn value(&self) -> Value<'_> {
        self.name().value()
    }
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}
