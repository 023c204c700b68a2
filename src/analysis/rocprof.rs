//! rocprof's statistics: kernels go to the shared table, and the rest to one of their own.

use std::collections::BTreeMap;

use profsift_formats::rocprof::{FORMATS, Stats, other_subject};
use profsift_formats::{Cells, Columns, Row, Schema};
use serde::{Deserialize, Serialize};

use super::columns::{ColumnReader, Family, RowError};
use super::coverage::Tally;
use super::kernels::Profiler;
use super::read::Reading;
use super::times::{Times, TimesByName};
use super::{Analysis, Request, State};
use crate::{Error, Report};

pub(super) const FAMILY: Family = Family { formats: FORMATS, reader: || Box::<Reader>::default() };

/// The API calls, copies and ranges in rocprof's files that are not about kernels.
#[derive(Row)]
#[table("rocprof.calls")]
struct CallRow<'a> {
    /// What the file's name says that it holds, such as `hip_api` or `memory_copy`.
    #[column(key)]
    subject: &'a str,
    /// The call, the copy or the range.
    #[column(key)]
    name: &'a str,
    /// How often it ran.
    calls: u64,
    /// Its time.
    #[column(cost)]
    total_ns: u128,
    /// The mean call.
    mean_ns: Option<f64>,
    /// The shortest call.
    min_ns: Option<u64>,
    /// The longest call.
    max_ns: Option<u64>,
    /// Its part of its subject's time.
    share_pct: Option<f64>,
    /// The sample standard deviation of its calls.
    stddev_ns: Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Calls {
    by_subject: BTreeMap<String, TimesByName>,
}

#[derive(Default)]
struct Reader(TimesByName);

impl ColumnReader for Reader {
    fn row(&mut self, cells: &Cells, _: &Reading) -> Result<(), RowError> {
        cells.refuse_total()?;
        let Stats { name, calls, total_ns, min_ns, max_ns, stddev_ns } = Stats::read(cells)?;
        self.0.add(name, Times::summary(calls, total_ns, (min_ns, max_ns), stddev_ns));
        Ok(())
    }

    fn keys(&self) -> usize {
        self.0.keys()
    }

    fn finish(
        self: Box<Self>,
        reading: &Reading,
        state: &mut State,
        _: &mut Tally,
    ) -> Result<(), Error> {
        match other_subject(&reading.source.name) {
            Some(subject) => drop(state.rocprof.by_subject.insert(subject.into(), self.0)),
            None => state.kernels.add(Profiler::Rocprof, self.0),
        }
        Ok(())
    }
}

impl Analysis for Calls {
    const TABLES: &[&Schema] = &[CallRow::SCHEMA];

    fn merge(&mut self, later: Self) {
        for (subject, times) in later.by_subject {
            self.by_subject.entry(subject).or_default().merge(times);
        }
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        if self.by_subject.is_empty() || !request.wants::<CallRow>() {
            return Ok(());
        }
        let mut rows = Vec::new();
        for (subject, all) in &self.by_subject {
            let whole_ns = all.total_ns();
            rows.extend(all.ranked().into_iter().map(|(name, times)| CallRow {
                subject,
                name,
                calls: times.calls,
                total_ns: times.total_ns,
                mean_ns: times.mean_ns(),
                min_ns: times.min_ns,
                max_ns: times.max_ns,
                share_pct: times.share_pct(whole_ns),
                stddev_ns: times.stddev_ns(),
            }));
        }
        rows.sort_by_key(|row| std::cmp::Reverse(row.total_ns));
        report.add(rows);
        let columns = ["subject", "name", "calls", "total_ns", "mean_ns"];
        report.show(CallRow::SCHEMA, "API calls and copies", &columns);
        Ok(())
    }
}
