//! The collectives that PyTorch's watchdog gave up on.

use std::sync::LazyLock;

use indexmap::IndexMap;
use memchr::memmem::Finder;
use profsift_formats::torch_watchdog::Timeout;
use profsift_formats::{Format, Row, Schema};
use serde::{Deserialize, Serialize};

use super::coverage::Tally;
use super::read::Reading;
use super::text::TextReader;
use super::{Analysis, Request, State};
use crate::input::Passage;
use crate::report::{Place, Rule, Severity, counted};
use crate::{Error, Report};

const WATCHDOG_TIMEOUT: Rule =
    Rule::new("nccl.watchdog_timeout", "An error: PyTorch's watchdog gave up on a collective.");

/// A rank's wait for a collective that PyTorch's watchdog ended, at its first mention.
#[derive(Row)]
#[table("nccl.timeouts")]
struct TimeoutRow<'a> {
    /// The rank within its process group.
    #[column(key)]
    rank: u32,
    /// The collective's number in that group.
    #[column(key)]
    seq: Option<u64>,
    /// The collective.
    #[column(key)]
    routine: &'a str,
    /// The elements that it takes.
    #[column(unit = Count)]
    numel_in: Option<u64>,
    /// The elements that it gives.
    #[column(unit = Count)]
    numel_out: Option<u64>,
    /// How long the rank was allowed to wait.
    timeout_ms: u64,
    /// The line in `file`.
    line: u64,
    /// The file.
    file: &'a str,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Timeouts {
    first_mentions: IndexMap<Wait, Place>,
}

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Wait {
    rank: u32,
    seq: Option<u64>,
    routine: String,
    numel_in: Option<u64>,
    numel_out: Option<u64>,
    timeout_ms: u64,
}

impl From<Timeout<'_>> for Wait {
    fn from(timeout: Timeout) -> Self {
        let Timeout { rank, seq, op_type, numel_in, numel_out, timeout_ms } = timeout;
        let routine = op_type.trim_end_matches("_BASE").replace('_', "").to_lowercase();
        Self { rank, seq, routine, numel_in, numel_out, timeout_ms }
    }
}

impl TextReader for Timeouts {
    fn read(
        &mut self,
        passage: Passage,
        reading: &Reading,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        static CAUGHT: LazyLock<Finder> = LazyLock::new(|| Finder::new("] Watchdog caught"));
        for (line, text) in passage.lines_with(&CAUGHT) {
            // Ranks time out together, so their sentences often share a line.
            for (start, _) in text.match_indices("[Rank ") {
                if let Some(timeout) = Timeout::parse(&text[start..]) {
                    tally.count(Timeout::SCHEMA.name, 1);
                    let place = || Place { file: reading.source.name.clone(), line };
                    self.first_mentions.entry(timeout.into()).or_insert_with(place);
                } else if let Some(miss) = Timeout::near_miss(&text[start..]) {
                    tally.near_miss(reading.source, line, text, &miss.shifted(start));
                }
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: &Reading, state: &mut State, _: &mut Tally) -> Result<(), Error> {
        state.watchdog = *self;
        Ok(())
    }
}

impl Analysis for Timeouts {
    const TABLES: &[&Schema] = &[TimeoutRow::SCHEMA];
    const RULES: &[Rule] = &[WATCHDOG_TIMEOUT];

    fn merge(&mut self, later: Self) {
        for (wait, place) in later.first_mentions {
            self.first_mentions.entry(wait).or_insert(place);
        }
    }

    fn report(&self, _: &Request, report: &mut Report) -> Result<(), Error> {
        if self.first_mentions.is_empty() {
            return Ok(());
        }
        report.add(self.first_mentions.iter().map(|(wait, place)| TimeoutRow {
            rank: wait.rank,
            seq: wait.seq,
            routine: &wait.routine,
            numel_in: wait.numel_in,
            numel_out: wait.numel_out,
            timeout_ms: wait.timeout_ms,
            line: place.line,
            file: &place.file,
        }));
        let ranks = counted(self.first_mentions.len(), "rank");
        let message =
            "PyTorch's watchdog ended a collective. Suspect the ranks that did not time out.";
        report.findings.push(WATCHDOG_TIMEOUT.found(
            Severity::Error,
            ranks,
            message,
            self.first_mentions.values(),
        ));
        let columns = ["rank", "seq", "routine", "numel_in", "numel_out", "timeout_ms", "line"];
        report.show(TimeoutRow::SCHEMA, "Watchdog timeouts", &columns);
        Ok(())
    }
}
