//! The output of nccl-tests: `reader` finds its runs, `model` predicts their times.

mod findings;
mod model;
mod reader;

use std::collections::BTreeSet;

use profsift_formats::nccl_tests::Timing;
use profsift_formats::{Row, Schema};
use serde::{Deserialize, Serialize};

use self::model::Prediction;
pub(super) use self::reader::Reader;
use super::{Analysis, Request};
use crate::report::{Block, Finding, Place, Rule, Table, counted, listed};
use crate::{Error, Report};

/// One size of one run, in one placement.
#[derive(Row)]
#[table("nccl_tests.results")]
struct ResultRow<'a> {
    /// The test without `_perf`. Output from before June 2025 does not name it.
    #[column(key)]
    routine: Option<&'a str>,
    /// The size of the whole buffer.
    #[column(key)]
    bytes: u64,
    /// The elements, as the test counts them.
    count: u64,
    /// Their type.
    #[column(key)]
    datatype: &'a str,
    /// `out` of place or `in` place.
    #[column(key)]
    placement: &'static str,
    /// The ranks that the run lists.
    #[column(key)]
    nranks: Option<u32>,
    /// The mean time of a call.
    #[column(cost)]
    time_us: f64,
    /// The size over the time.
    algbw_gbps: Option<f64>,
    /// The same, scaled to what each link carries.
    busbw_gbps: Option<f64>,
    /// The elements with a wrong value, if they were counted.
    #[column(unit = Count)]
    wrong: Option<u64>,
    /// The reduction.
    #[column(key)]
    redop: Option<&'a str>,
    /// The root rank, or -1.
    #[column(key)]
    root: Option<i32>,
    /// The algorithm and protocol, or the symmetric kernel, that the model's time is for.
    model_path: Option<&'a str>,
    /// NCCL's own estimate of the time.
    model_time_us: Option<f64>,
    /// The measured time over the estimate.
    model_ratio: Option<f64>,
    /// That ratio in published runs of this path and size.
    model_band: Option<&'a str>,
    /// The line in `file`.
    line: u64,
    /// The file.
    file: &'a str,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Runs(Vec<Run>);

#[derive(Serialize, Deserialize)]
struct Run {
    start: Place,
    routine: Option<String>,
    /// NCCL's version as a code, such as 22809.
    library: Option<u32>,
    nranks: Option<u32>,
    groups: BTreeSet<u32>,
    hosts: BTreeSet<String>,
    gpus: BTreeSet<String>,
    sizes: Vec<Size>,
    /// The footer's count of failed checks, and its line.
    verdict: Option<(u64, u64)>,
    /// The first failed call, and its line.
    failure: Option<(String, u64)>,
}

/// One printed row.
#[derive(Serialize, Deserialize)]
struct Size {
    line: u64,
    bytes: u64,
    count: u64,
    datatype: String,
    redop: Option<String>,
    root: Option<i32>,
    placements: Vec<Timing>,
    #[serde(skip)]
    prediction: Option<Prediction>,
}

impl Run {
    fn name(&self) -> String {
        let routine = self.routine.as_deref().unwrap_or("a test");
        self.nranks
            .map_or(routine.into(), |ranks| format!("{routine} on {}", counted(ranks, "rank")))
    }

    fn place(&self, line: u64) -> Place {
        Place { file: self.start.file.clone(), line }
    }

    fn rows<'a>(&'a self, size: &'a Size) -> impl Iterator<Item = ResultRow<'a>> {
        let model = size.prediction.as_ref();
        size.placements.iter().zip(["out", "in"]).map(move |(timing, placement)| ResultRow {
            routine: self.routine.as_deref(),
            bytes: size.bytes,
            count: size.count,
            datatype: &size.datatype,
            placement,
            nranks: self.nranks,
            time_us: timing.time_us,
            algbw_gbps: timing.algbw_gbps,
            busbw_gbps: timing.busbw_gbps,
            wrong: timing.wrong,
            redop: size.redop.as_deref(),
            root: size.root,
            model_path: model.map(|model| model.path.as_str()),
            model_time_us: model.map(|model| model.time_us),
            model_ratio: model.map(|model| timing.time_us / model.time_us),
            model_band: model.and_then(|model| model.band.as_deref()),
            line: size.line,
            file: &self.start.file,
        })
    }
}

impl Runs {
    /// The largest size of each run, then each run's next largest, and so on, out of place.
    fn block(&self, total_rows: usize) -> Block {
        const MOST_ROWS: usize = 20;
        let longest = self.0.iter().map(|run| run.sizes.len()).max().unwrap_or(0);
        let sizes = (0..longest).flat_map(|back| {
            self.0.iter().filter_map(move |run| run.rows(run.sizes.iter().nth_back(back)?).next())
        });
        let table = Table::of(sizes.take(MOST_ROWS));
        let columns = [
            "routine",
            "bytes",
            "time_us",
            "busbw_gbps",
            "model_time_us",
            "model_ratio",
            "model_band",
            "model_path",
        ];
        let title = "Out of place, the largest sizes first".into();
        Block::Top { title, excerpt: table.excerpt(&columns, MOST_ROWS), total_rows }
    }
}

impl Analysis for Runs {
    const TABLES: &[&Schema] = &[ResultRow::SCHEMA];
    const RULES: &[Rule] = findings::RULES;

    fn merge(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        if self.0.is_empty() {
            return Ok(());
        }
        let rows = self.0.iter().flat_map(|run| run.sizes.iter().flat_map(|size| run.rows(size)));
        let total_rows = report.add(rows).rows().len();
        report.findings.extend(findings::findings(&self.0));
        if request.wants::<ResultRow>() && !request.wants::<Finding>() {
            let failures = self.0.iter().filter_map(|run| Some((run, run.failure.as_ref()?)));
            let failures = failures
                .map(|(run, (why, line))| format!("{}: the run failed: {why}", run.place(*line)));
            report.warnings.extend(failures.take(10));
        }
        let gpus: BTreeSet<_> = self.0.iter().flat_map(|run| &run.gpus).collect();
        let mut about = listed(self.0.iter().map(Run::name), 3);
        if !gpus.is_empty() {
            about = format!("{about}; {}", listed(gpus, 2));
        }
        report.add_facts([("nccl-tests", about)]);
        report.screen.extend((total_rows > 0).then(|| self.block(total_rows)));
        let predictions =
            self.0.iter().flat_map(|run| &run.sizes).flat_map(|size| &size.prediction);
        if predictions.into_iter().any(|prediction| prediction.is_assumed) {
            let note = "The model's times are for symmetric memory (-R 2), which the output does not confirm.";
            report.screen.push(Block::Note(note.into()));
            report.warnings.extend((!request.wants::<Finding>()).then(|| note.into()));
        }
        Ok(())
    }
}
