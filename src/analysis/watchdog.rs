//! The collectives that PyTorch's watchdog gave up on.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use memchr::memmem::Finder;
use profsift_formats::torch_watchdog::{Enqueued, Timeout};
use profsift_formats::{Format, Row, Schema};
use serde::{Deserialize, Serialize};

use super::coverage::Tally;
use super::read::Reading;
use super::text::TextReader;
use super::{Analysis, Request, State};
use crate::input::Passage;
use crate::report::{Place, counted};
use crate::{Error, Report};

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
    pub(super) first_mentions: IndexMap<Wait, Place>,
    /// The last collective that each rank of each process group had enqueued.
    pub(super) enqueued: BTreeMap<String, BTreeMap<u32, i64>>,
}

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Wait {
    pub(super) rank: u32,
    pub(super) seq: Option<u64>,
    pub(super) routine: String,
    numel_in: Option<u64>,
    numel_out: Option<u64>,
    pub(super) timeout_ms: u64,
}

impl Wait {
    /// What must be the same on every rank. An all-to-all, a gather or a scatter has its own sizes.
    pub(super) fn signature(&self) -> String {
        let same_sizes = ["allreduce", "allgather", "broadcast", "reduce", "reducescatter"];
        match self.numel_in.filter(|_| same_sizes.contains(&self.routine.as_str())) {
            Some(elements) => format!("{} of {}", self.routine, counted(elements, "element")),
            None => self.routine.clone(),
        }
    }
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
        static ENQUEUED: LazyLock<Finder> = LazyLock::new(|| Finder::new("ast enqueued "));
        for (_, text) in passage.lines_with(&ENQUEUED) {
            if let Some(Ok(Enqueued { group, rank, work })) = Enqueued::find(text) {
                tally.count(Enqueued::SCHEMA.name, 1);
                // The group's GUID is the same on all its ranks, and its ID need not be.
                let group = group.rsplit("GUID").next().unwrap_or(group).trim();
                self.enqueued.entry(group.into()).or_default().insert(rank, work);
            }
        }
        Ok(())
    }

    fn keys(&self) -> usize {
        Analysis::keys(self)
    }

    fn finish(self: Box<Self>, _: &Reading, state: &mut State, _: &mut Tally) -> Result<(), Error> {
        state.watchdog = *self;
        Ok(())
    }
}

impl Analysis for Timeouts {
    const TABLES: &[&Schema] = &[TimeoutRow::SCHEMA];

    fn merge(&mut self, later: Self) {
        for (wait, place) in later.first_mentions {
            self.first_mentions.entry(wait).or_insert(place);
        }
        for (group, ranks) in later.enqueued {
            self.enqueued.entry(group).or_default().extend(ranks);
        }
    }

    fn keys(&self) -> usize {
        self.first_mentions.len() + self.enqueued.values().map(BTreeMap::len).sum::<usize>()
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
        let columns = ["rank", "seq", "routine", "numel_in", "numel_out", "timeout_ms", "line"];
        report.show(TimeoutRow::SCHEMA, "Watchdog timeouts", &columns);
        Ok(())
    }
}
