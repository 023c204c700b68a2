//! The runs that `profile` made: what was run, how it ended, and how they compare.

use indexmap::IndexMap;
use profsift_formats::{Row, Schema};
use serde::{Deserialize, Serialize};

use super::read::{FileReader, Learnt, Reading};
use super::{Analysis, Request};
use crate::input::{Manifest, Stop, Stream};
use crate::report::{Block, Finding, Rule, Severity, listed};
use crate::{Error, Report};

pub(super) const FORMAT: &Schema =
    &Schema::new("profsift.run", "The `run.json` of a folder that `profile` wrote.", &[]);

pub(super) const READER: FileReader = FileReader { accepts, read };

const FAILED: Rule = Rule::new(
    "run.failed",
    "An error: the profiled program ended with a status other than 0. \
     A warning if Ctrl-C or `--timeout` stopped it.",
);

/// One run of `profile`.
#[derive(Row)]
#[table("runs")]
struct RunRow<'a> {
    /// Its folder.
    #[column(key)]
    run: &'a str,
    /// The values that `--sweep` gave it.
    setting: Option<String>,
    /// The exit status.
    status: u8,
    /// From the start until the profiler had written its files.
    #[column(cost)]
    wall_ns: u64,
    /// The summed time of all kernels.
    kernel_ns: Option<f64>,
    /// The part of that in NCCL's kernels.
    nccl_kernel_ns: Option<f64>,
    /// The algorithms and protocols that NCCL logged.
    nccl_choices: Option<&'a str>,
    /// The files that the profilers wrote.
    #[column(unit = Count)]
    captures: usize,
    /// When it started, in UTC.
    started: &'a str,
    /// The git commit of the working folder.
    commit: Option<&'a str>,
    /// The program and its arguments.
    command: String,
}

/// The runs with one setting of `--sweep` that ended well and captured something.
#[derive(Row)]
#[table("runs.settings")]
struct SettingRow {
    /// The values that `--sweep` gave them.
    #[column(key)]
    setting: Option<String>,
    /// How many there are.
    #[column(unit = Count)]
    runs: usize,
    /// `kernel` time if every such run has it, else `wall` time.
    measure: &'static str,
    /// The mean over the runs.
    mean_ns: f64,
    /// The sample standard deviation; empty for one run.
    stddev_ns: Option<f64>,
    /// How far the mean is above the lowest mean.
    over_best_pct: Option<f64>,
}

/// The version of each tool that took part in a run.
#[derive(Row, PartialEq, Eq, PartialOrd, Ord)]
#[table("runs.versions")]
struct VersionRow<'a> {
    /// The tool.
    #[column(key)]
    tool: &'a str,
    /// Its version.
    version: &'a str,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Runs {
    runs: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
struct Run {
    name: String,
    file: String,
    manifest: Manifest,
}

fn accepts(head: &[u8]) -> bool {
    let key = format!("\"{}\":", Manifest::VERSION_KEY);
    head.trim_ascii_start().starts_with(b"{")
        && memchr::memmem::find(head, key.as_bytes()).is_some()
}

fn read(reading: &Reading, _: &mut Stream) -> Result<Learnt, Error> {
    let (source, mut learnt) = (reading.source, Learnt::default());
    let file = source.path.as_deref().filter(|_| source.size.is_some());
    if let Some(manifest) = file.map(Manifest::load).transpose()?.flatten() {
        let name = source.run.as_deref().filter(|name| !name.is_empty()).unwrap_or(".").into();
        learnt.state.runs.runs.push(Run { name, file: source.name.to_string(), manifest });
        learnt.tally.count(FORMAT.name, 1);
    }
    Ok(learnt)
}

impl Analysis for Runs {
    const TABLES: &[&Schema] = &[RunRow::SCHEMA, SettingRow::SCHEMA, VersionRow::SCHEMA];
    const RULES: &[Rule] = &[FAILED];

    fn merge(&mut self, later: Self) {
        self.runs.extend(later.runs);
    }

    fn report(&self, _: &Request, report: &mut Report) -> Result<(), Error> {
        let Some(first) = self.runs.first() else { return Ok(()) };
        report.findings.extend(self.runs.iter().filter_map(Run::failure));
        report.add(self.runs.iter().map(Run::row));
        let versions = self.runs.iter().flat_map(|run| &run.manifest.versions);
        report.add(
            versions
                .map(|(tool, version)| VersionRow { tool, version })
                .collect::<std::collections::BTreeSet<_>>(),
        );
        let settings = report.add(self.settings()).clone();
        if self.runs.iter().all(|run| run.manifest.command == first.manifest.command) {
            let drivers = first.manifest.drivers.join(" and ");
            report.add_facts([("Ran", format!("{}, under {drivers}", first.command()))]);
        }
        if self.runs.len() == 1 {
            let mut devices: Vec<_> = first.manifest.devices.iter().map(|it| &it.name).collect();
            devices.dedup();
            report.add_facts((!devices.is_empty()).then(|| ("On", listed(devices, 3))));
            return Ok(());
        }
        let columns =
            ["run", "setting", "status", "wall_ns", "kernel_ns", "nccl_kernel_ns", "nccl_choices"];
        report.show(RunRow::SCHEMA, "Runs (other tables cover all of them together)", &columns);
        if !settings.rows().is_empty() {
            let columns: Vec<_> = SettingRow::SCHEMA.columns.iter().map(|it| it.name).collect();
            report.screen.push(Block::top("Compared", &settings, &columns));
        }
        Ok(())
    }
}

impl Runs {
    fn settings(&self) -> Vec<SettingRow> {
        let good = (self.runs.iter().map(|run| &run.manifest))
            .filter(|run| run.exit_status == 0 && run.stopped_by.is_none())
            .filter(|run| !run.captures.is_empty());
        let by_kernels = good.clone().all(|run| run.totals.kernel_ns.is_some());
        let mut times: IndexMap<String, Vec<f64>> = IndexMap::new();
        for run in good {
            let time = run.totals.kernel_ns.filter(|_| by_kernels).unwrap_or(run.wall_ns as f64);
            times.entry(run.setting()).or_default().push(time);
        }
        let mean = |times: &Vec<f64>| times.iter().sum::<f64>() / times.len() as f64;
        let best = times.values().map(mean).fold(f64::INFINITY, f64::min);
        let row = |(setting, times): (String, Vec<f64>)| {
            let (runs, mean_ns) = (times.len(), mean(&times));
            let squares: f64 = times.iter().map(|time| (time - mean_ns).powi(2)).sum();
            SettingRow {
                setting: Some(setting).filter(|setting| !setting.is_empty()),
                runs,
                measure: if by_kernels { "kernel" } else { "wall" },
                mean_ns,
                stddev_ns: (runs > 1).then(|| (squares / (runs - 1) as f64).sqrt()),
                over_best_pct: (best > 0.0).then(|| (mean_ns - best) / best * 100.0),
            }
        };
        times.into_iter().map(row).collect()
    }
}

impl Run {
    fn command(&self) -> String {
        let words = self.manifest.command.iter().map(String::as_str);
        shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default()
    }

    fn row(&self) -> RunRow<'_> {
        let manifest = &self.manifest;
        RunRow {
            run: &self.name,
            setting: Some(manifest.setting()).filter(|setting| !setting.is_empty()),
            status: manifest.exit_status,
            wall_ns: manifest.wall_ns,
            kernel_ns: manifest.totals.kernel_ns,
            nccl_kernel_ns: manifest.totals.nccl_kernel_ns,
            nccl_choices: manifest.totals.nccl_choices.as_deref(),
            captures: manifest.captures.len(),
            started: &manifest.started,
            commit: manifest.git.as_ref().map(|git| git.commit.as_str()),
            command: self.command(),
        }
    }

    fn failure(&self) -> Option<Finding> {
        let (severity, what) = match (self.manifest.stopped_by, self.manifest.exit_status) {
            (Some(Stop::Timeout), _) => (Severity::Warning, "was stopped by --timeout".into()),
            (Some(Stop::Interrupt), _) => (Severity::Warning, "was interrupted".into()),
            (None, 0) => return None,
            (None, status) => (Severity::Error, format!("ended with status {status}")),
        };
        let subject =
            if self.name == "." { "the run".into() } else { format!("run {}", self.name) };
        let message = format!("The program {what}. The captures cover what it did until then.");
        Some(FAILED.found(severity, subject, message, [&self.file]))
    }
}
