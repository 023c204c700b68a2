//! The tasks of a whole program: into `kernels` by name, and `msprof.op_types` by type.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use profsift_formats::msprof::{BareKernelDetails, KernelDetails, OpStatistic, OpSummary};
use profsift_formats::{Cells, Columns, Row, Schema};
use serde::{Deserialize, Serialize};

use super::place;
use crate::analysis::columns::{ColumnReader, Family, RowError};
use crate::analysis::coverage::Tally;
use crate::analysis::kernels::Profiler;
use crate::analysis::read::Reading;
use crate::analysis::times::{Times, TimesByName};
use crate::analysis::{Analysis, Request, State};
use crate::report::counted;
use crate::{Error, Report};

pub(in crate::analysis) const FAMILY: Family = Family {
    formats: &[
        OpSummary::FORMAT,
        KernelDetails::FORMAT,
        BareKernelDetails::FORMAT,
        OpStatistic::FORMAT,
    ],
    reader: || Box::<Reader>::default(),
};

/// The tasks of one operator type on one kind of core, communication included.
#[derive(Row)]
#[table("msprof.op_types")]
struct TypeRow<'a> {
    /// The type. The lowest profiling level does not record it.
    #[column(key)]
    op_type: Option<&'a str>,
    /// What ran the tasks, such as `AI_CORE`, or `HCCL` for communication.
    #[column(key)]
    core: Option<&'a str>,
    /// Their number.
    calls: u64,
    /// Their time on the device.
    #[column(cost)]
    total_ns: u128,
    /// The mean task.
    mean_ns: Option<f64>,
    /// The shortest.
    min_ns: Option<u64>,
    /// The longest.
    max_ns: Option<u64>,
    /// Their part of all tasks' time.
    share_pct: Option<f64>,
    /// The sample standard deviation of their times.
    stddev_ns: Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
pub(in crate::analysis) struct Tasks {
    /// By the folder of their run, and by who listed the tasks. `op_statistic` lists none.
    runs: BTreeMap<(String, Option<Profiler>), Types>,
}

/// Times by core and then by type. What is unknown has an empty name.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Types(BTreeMap<Box<str>, TimesByName>);

#[derive(Default)]
struct Reader {
    kernels: TimesByName,
    types: Types,
    statistics: Types,
    is_from_torch: bool,
    /// The first line and the number of the tasks without a duration.
    untimed: Option<(u64, u64)>,
}

impl Types {
    fn add(&mut self, core: Option<&str>, op_type: Option<&str>, times: Times) {
        let (core, op_type) = (core.unwrap_or_default(), op_type.unwrap_or_default());
        match self.0.get_mut(core) {
            Some(types) => types.add(op_type, times),
            None => self.0.entry(core.into()).or_default().add(op_type, times),
        }
    }

    fn merge(&mut self, later: Self) {
        later.0.into_iter().for_each(|(core, types)| self.0.entry(core).or_default().merge(types));
    }
}

impl ColumnReader for Reader {
    fn row(&mut self, cells: &Cells, _: &Reading) -> Result<(), RowError> {
        cells.refuse_total()?;
        let (name, op_type, core, duration_ns) = if cells.is(OpSummary::FORMAT) {
            let task = OpSummary::read(cells)?;
            (task.name, task.op_type, task.core, task.duration_ns)
        } else if cells.is(KernelDetails::FORMAT) {
            let task = KernelDetails::read(cells)?;
            self.is_from_torch = true;
            (task.name, task.op_type, task.core, task.duration_ns)
        } else if cells.is(BareKernelDetails::FORMAT) {
            let task = BareKernelDetails::read(cells)?;
            self.is_from_torch = true;
            (task.name, task.op_type, None, task.duration_ns)
        } else {
            let OpStatistic { op_type, core, calls, total_ns, min_ns, max_ns } =
                Columns::read(cells)?;
            self.statistics.add(
                core,
                op_type,
                Times::summary(calls, total_ns, (min_ns, max_ns), None),
            );
            return Ok(());
        };
        match duration_ns.map(Times::one) {
            Some(times) => {
                self.kernels.add(name, times);
                self.types.add(core, op_type, times);
            }
            None => self.untimed.get_or_insert((cells.line(), 0)).1 += 1,
        }
        Ok(())
    }

    fn keys(&self) -> usize {
        // A type holds a table of its own.
        self.kernels.keys() + 4 * (self.types.0.len() + self.statistics.0.len())
    }

    fn finish(
        self: Box<Self>,
        reading: &Reading,
        state: &mut State,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        if let Some((line, tasks)) = self.untimed {
            let (file, tasks) = (&reading.source.name, counted(tasks, "task"));
            tally.flaw(format_args!("{file}:{line}: left out {tasks} without a duration"));
        }
        let folder = place::folder(reading.source);
        let is_torch_run = |folder: &&Path| folder.to_string_lossy().ends_with("_ascend_pt");
        let torch_run = folder.ancestors().find(is_torch_run);
        let profiler = match (self.is_from_torch, torch_run) {
            (true, _) => Profiler::AscendTorch,
            (false, Some(_)) => Profiler::MsprofUnderTorch,
            (false, None) => Profiler::Msprof,
        };
        state.kernels.add(profiler, self.kernels);
        let run = torch_run.unwrap_or(&folder).to_string_lossy();
        let found = [(Some(profiler), self.types), (None, self.statistics)];
        for (lister, types) in found.into_iter().filter(|(_, types)| !types.0.is_empty()) {
            state.msprof_tasks.runs.insert((run.to_string(), lister), types);
        }
        Ok(())
    }
}

impl Tasks {
    /// Counts each task once, though a run can hold it in two lists and in the statistics.
    fn combined(&self, warnings: &mut Vec<String>) -> Types {
        let listed: BTreeSet<_> =
            self.runs.keys().filter(|key| key.1.is_some()).map(|key| &key.0).collect();
        let has_torch = self.runs.keys().any(|key| key.1 == Some(Profiler::AscendTorch));
        let (mut combined, mut has_statistics) = (Types::default(), false);
        for ((run, lister), types) in &self.runs {
            match lister {
                None if listed.contains(run) => continue,
                Some(Profiler::MsprofUnderTorch) if has_torch => continue,
                _ => has_statistics |= lister.is_none(),
            }
            combined.merge(types.clone());
        }
        if has_statistics {
            let advice = "add the run's op_summary or kernel_details to count it";
            warnings.push(format!("op_statistic leaves out communication; {advice}"));
        }
        combined
    }
}

impl Analysis for Tasks {
    const TABLES: &[&Schema] = &[TypeRow::SCHEMA];

    fn merge(&mut self, later: Self) {
        later
            .runs
            .into_iter()
            .for_each(|(key, types)| self.runs.entry(key).or_default().merge(types));
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        if self.runs.is_empty() || !request.wants::<TypeRow>() {
            return Ok(());
        }
        let Types(cores) = self.combined(&mut report.warnings);
        let whole_ns = cores.values().map(TimesByName::total_ns).fold(0, u128::saturating_add);
        let mut rows = Vec::new();
        for (core, types) in &cores {
            rows.extend(types.ranked().into_iter().map(|(op_type, times)| TypeRow {
                op_type: Some(op_type).filter(|name| !name.is_empty()),
                core: Some(&**core).filter(|name| !name.is_empty()),
                calls: times.calls,
                total_ns: times.total_ns,
                mean_ns: times.mean_ns(),
                min_ns: times.min_ns,
                max_ns: times.max_ns,
                share_pct: times.share_pct(whole_ns),
                stddev_ns: times.stddev_ns(),
            }));
        }
        rows.sort_by_key(|row| Reverse(row.total_ns));
        // With neither types nor cores, the one row would only repeat the kernels' total.
        let says_more = rows.iter().any(|row| row.op_type.or(row.core).is_some());
        report.add(rows);
        if says_more {
            let columns = ["op_type", "core", "calls", "total_ns", "mean_ns", "share_pct"];
            report.show(TypeRow::SCHEMA, "Operator types", &columns);
        }
        Ok(())
    }
}
