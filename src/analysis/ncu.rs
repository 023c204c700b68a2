//! Nsight Compute: every metric as a stream, and each kernel's time, throughput and occupancy.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;
use profsift_formats::ncu::{self, Detail, Measure, RawLaunch};
use profsift_formats::{Cells, Columns, Entry, Row, Schema, Value};
use serde::{Deserialize, Serialize};

use super::columns::{ColumnReader, Family, RowError};
use super::coverage::Tally;
use super::kernels::{Kernels, Profiler};
use super::read::Reading;
use super::times::{Times, TimesByName};
use super::{Analysis, Map, Request, State};
use crate::report::counted;
use crate::{Error, Report};

pub(super) const FAMILY: Family =
    Family { formats: ncu::FORMATS, reader: || Box::new(Reader::default()) };

/// One metric of one launch, in base units.
#[derive(Row)]
#[table("ncu.metrics")]
struct MetricRow<'a> {
    /// The launch's number in its file.
    #[column(key)]
    id: u64,
    /// The kernel.
    #[column(key, unit = Signature)]
    kernel: &'a str,
    /// The section of the details page.
    #[column(key)]
    section: Option<&'a str>,
    /// The metric.
    #[column(key)]
    metric: &'a str,
    /// The unit: times are in `ns`, sizes in `byte`, clocks in `hz` and rates per `s`.
    unit: &'a str,
    /// A number or text. Of a list of instances, the total.
    value: Value<'a>,
    /// The file.
    file: &'a str,
}

/// A kernel under Nsight Compute, with its launches' figures weighted by their time.
#[derive(Row)]
#[table("ncu.kernels")]
struct KernelRow<'a> {
    /// The kernel's full name.
    #[column(key, unit = Signature)]
    kernel: &'a str,
    /// Its profiled launches.
    calls: u64,
    /// Their time, with replay, flushed caches and locked clocks unless ncu was told otherwise.
    total_ns: Option<u128>,
    /// The throughput of the busiest unit of the SMs, out of its peak.
    compute_pct: Option<f64>,
    /// The throughput of the busiest unit of the memory system, out of its peak.
    memory_pct: Option<f64>,
    /// The warps that were active, out of the most that an SM can hold.
    occupancy_pct: Option<f64>,
}

/// The names of each figure of a launch: on the raw page, on the details page, and in older ones.
const FIGURES: [(&str, &[&str]); 4] = [
    ("ns", &["gpu__time_duration.sum", "Duration", "gpu__time_duration.avg"]),
    (
        "%",
        &[
            "sm__throughput.avg.pct_of_peak_sustained_elapsed",
            "Compute (SM) Throughput",
            "Compute (SM) [%]",
            "SM [%]",
        ],
    ),
    (
        "%",
        &[
            "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",
            "Memory Throughput",
            "Memory [%]",
        ],
    ),
    ("%", &["sm__warps_active.avg.pct_of_peak_sustained_active", "Achieved Occupancy"]),
];

#[derive(Clone, Serialize, Deserialize)]
struct Launch {
    kernel: Arc<str>,
    /// As [`FIGURES`] lists them.
    figures: [Option<f64>; 4],
}

/// The launches of one table.
#[derive(Serialize, Deserialize)]
struct Page {
    folder: String,
    is_raw: bool,
    /// By process and number.
    launches: IndexMap<(Option<u32>, u64), Launch>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Launches {
    pages: Vec<Page>,
    metrics: u64,
}

#[derive(Default)]
struct Reader {
    all: Launches,
    header_line: u64,
    names: Map<Box<str>, Arc<str>>,
}

impl ColumnReader for Reader {
    fn row(&mut self, cells: &Cells, reading: &Reading) -> Result<(), RowError> {
        let (id, pid, kernel, metrics): (_, _, _, Vec<_>) = if cells.is(Detail::FORMAT) {
            let Detail { id, pid, kernel, section, metric, unit, value } = Detail::read(cells)?;
            (
                id,
                pid,
                kernel,
                Vec::from_iter((!metric.is_empty()).then_some((section, metric, unit, value))),
            )
        } else {
            let row = RawLaunch::read(cells)?;
            (
                row.id,
                row.pid,
                row.kernel,
                row.metrics().map(|it| (None, it.header(), it.unit(), it)).collect(),
            )
        };
        let streams = reading.request.streams::<MetricRow>();
        let mut measures = Vec::new();
        let mut figures = [None; 4];
        for &(section, metric, unit, cell) in &metrics {
            let place = FIGURES
                .iter()
                .position(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(metric)));
            if place.is_none() && !streams {
                continue;
            }
            let measure = Measure::read(cell, unit)?;
            if let Some(place) = place.filter(|&place| FIGURES[place].0 == measure.unit) {
                figures[place] = figures[place].or(figure(&measure.value, &cell)?);
            }
            measures.push((section, metric, measure));
        }
        for (section, metric, Measure { unit, value }) in measures.into_iter().filter(|_| streams) {
            let file = &reading.source.name;
            reading.request.stream(&MetricRow {
                id,
                kernel,
                section,
                metric,
                unit: &unit,
                value,
                file,
            })?;
        }
        self.all.metrics += metrics.len() as u64;
        let launch = self.launch(cells, reading, (pid, id), kernel);
        launch.figures = std::array::from_fn(|place| launch.figures[place].or(figures[place]));
        Ok(())
    }

    fn keys(&self) -> usize {
        // A launch takes the room of several names.
        4 * self.all.pages.iter().map(|page| page.launches.len()).sum::<usize>() + self.names.len()
    }

    fn finish(self: Box<Self>, _: &Reading, state: &mut State, _: &mut Tally) -> Result<(), Error> {
        state.ncu = self.all;
        Ok(())
    }
}

fn figure(value: &Value, cell: &Entry) -> Result<Option<f64>, RowError> {
    match value.as_f64() {
        Some(number) if number >= 0.0 => Ok(Some(number)),
        _ if cell.is_missing() => Ok(None),
        _ => Err(cell.refuse("a number from 0 up").into()),
    }
}

impl Reader {
    fn launch(
        &mut self,
        cells: &Cells,
        reading: &Reading,
        key: (Option<u32>, u64),
        kernel: &str,
    ) -> &mut Launch {
        if std::mem::replace(&mut self.header_line, cells.header_line()) != cells.header_line() {
            let folder = reading.source.name.rsplit_once(['/', '\\']).unwrap_or_default().0.into();
            let is_raw = cells.is(RawLaunch::FORMAT);
            self.all.pages.push(Page { folder, is_raw, launches: IndexMap::new() });
        }
        let page = self.all.pages.last_mut().expect("lines count from 1, so a page was added");
        page.launches.entry(key).or_insert_with(|| {
            let kernel = self.names.entry(kernel.into()).or_insert_with(|| kernel.into()).clone();
            Launch { kernel, figures: [None; 4] }
        })
    }
}

impl Launches {
    /// Runs after the last merge, since two files can be the two pages of one capture.
    pub(super) fn add_to(&self, kernels: &mut Kernels) {
        let mut times = TimesByName::default();
        for launch in self.distinct() {
            if let Some(duration_ns) = launch.figures[0] {
                times.add(&launch.kernel, Times::one(duration_ns.round() as u64));
            }
        }
        kernels.add(Profiler::Ncu, times);
    }

    /// Every launch, but not from a details page if a raw page in its folder has it too.
    fn distinct(&self) -> impl Iterator<Item = &Launch> {
        self.pages.iter().flat_map(|page| {
            let is_twin =
                |other: &&Page| !page.is_raw && other.is_raw && other.folder == page.folder;
            let twins: Vec<_> = self.pages.iter().filter(is_twin).collect();
            page.launches.iter().filter_map(move |(key, launch)| {
                let is_same =
                    |twin: &&Page| twin.launches.get(key).is_some_and(|it| it.figures[0].is_some());
                (key.0.is_none() || !twins.iter().any(is_same)).then_some(launch)
            })
        })
    }

    fn kernel_rows(&self) -> Vec<KernelRow<'_>> {
        let mut by_kernel = IndexMap::<&str, Vec<&Launch>>::new();
        self.distinct()
            .for_each(|launch| by_kernel.entry(&launch.kernel).or_default().push(launch));
        let rows = by_kernel.into_iter().map(|(kernel, launches)| {
            let times =
                launches.iter().map(|launch| Some(u128::from(launch.figures[0]?.round() as u64)));
            let total_ns: Option<u128> = times.sum();
            let weight =
                |launch: &Launch| launch.figures[0].filter(|_| total_ns > Some(0)).unwrap_or(1.0);
            let mean = |place: usize| {
                let known = launches.iter().filter_map(|it| Some((it.figures[place]?, weight(it))));
                let whole: f64 = known.clone().map(|(_, weight)| weight).sum();
                (whole > 0.0).then(|| known.map(|(figure, weight)| figure * (weight / whole)).sum())
            };
            let calls = launches.len() as u64;
            KernelRow {
                kernel,
                calls,
                total_ns,
                compute_pct: mean(1),
                memory_pct: mean(2),
                occupancy_pct: mean(3),
            }
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| (Reverse(row.total_ns), row.kernel));
        rows
    }
}

impl Analysis for Launches {
    const TABLES: &[&Schema] = &[KernelRow::SCHEMA];
    const STREAMS: &[&Schema] = &[MetricRow::SCHEMA];

    fn merge(&mut self, later: Self) {
        self.pages.extend(later.pages);
        self.metrics += later.metrics;
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        if self.pages.is_empty() {
            return Ok(());
        }
        report.streams.push((MetricRow::SCHEMA, self.metrics));
        let untimed = self.distinct().filter(|launch| launch.figures[0].is_none()).count();
        if untimed > 0 && request.wants::<super::kernels::KernelRow>() {
            let launches = counted(untimed, "launch");
            report.warnings.push(format!(
                "`kernels` leaves out {launches} of ncu without `gpu__time_duration.sum`"
            ));
        }
        report.add(self.kernel_rows());
        let columns = ["kernel", "calls", "total_ns", "compute_pct", "memory_pct", "occupancy_pct"];
        report.show(KernelRow::SCHEMA, "Kernels, as ncu replayed them", &columns);
        Ok(())
    }
}
