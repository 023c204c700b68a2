//! Compares two sets of runs, row by row, and says whether a change is more than noise.

mod changes;
mod comparison;
mod costs;
mod screen;

use profsift_formats::{Column, Role, Schema};

use self::comparison::Comparison;
use self::costs::Costs;
use crate::report::{Rule, listed};
use crate::{Error, Report, Table};

pub(crate) const RULES: &[Rule] = &[screen::SLOWER];

/// The tables that best say what a run cost, the most telling first. Any other comes after them.
const MAIN_TABLES: &[&str] =
    &["kernels", "msprof.launches", "nccl_tests.results", "ops.summary", "ops.cpu", "nsys.ranges"];
/// Kernels can stay the same while a step gets slower, so this table is judged as well.
const STEPS_TABLE: &str = "ops.steps";

/// One side of a comparison: a run, or its repeats.
pub(crate) struct Side {
    pub(crate) name: String,
    pub(crate) runs: Vec<Report>,
    /// The judged table of a single run, once for each step, where it could be read so.
    pub(crate) by_step: Vec<Table>,
}

impl Side {
    pub(crate) fn steps(&self) -> Vec<i128> {
        self.runs.first().map(steps_of).unwrap_or_default()
    }

    fn has(&self, table: &str) -> bool {
        self.runs.iter().any(|run| run.table(table).is_some_and(|table| !table.rows().is_empty()))
    }
}

fn steps_of(run: &Report) -> Vec<i128> {
    let cells = run.table(STEPS_TABLE).into_iter().flat_map(Table::records);
    let steps: std::collections::BTreeSet<_> =
        cells.filter_map(|row| row.number("step")).map(|step| step as i128).collect();
    steps.into_iter().collect()
}

fn cost_column(schema: &Schema) -> Option<&Column> {
    let with = |role| schema.columns.iter().find(|column| column.role == role);
    with(Role::Cost).or_else(|| with(Role::Rate))
}

/// The tables of `report` that have a cost, the most telling first.
fn comparable(report: &Report) -> Vec<&Table> {
    let has_costs = |table: &&Table| {
        cost_column(table.schema())
            .is_some_and(|cost| table.records().any(|row| row.number(cost.name).is_some()))
    };
    let mut tables: Vec<_> = report.tables().iter().filter(has_costs).collect();
    tables.sort_by_key(|table| {
        let is_time = cost_column(table.schema()).is_some_and(|cost| cost.unit.nanos().is_some());
        (
            MAIN_TABLES.iter().position(|name| *name == table.schema().name).unwrap_or(usize::MAX),
            !is_time,
        )
    });
    tables
}

pub(crate) fn main_table(report: &Report) -> Option<&Table> {
    comparable(report).first().copied()
}

/// The tables to compare, of which the first is judged.
pub(crate) fn tables(
    base: &Side,
    new: &Side,
    asked: Option<&'static Schema>,
) -> Result<Vec<&'static Schema>, Error> {
    if let Some(schema) = asked {
        let name = schema.name;
        return match (cost_column(schema), [base, new].into_iter().find(|side| !side.has(name))) {
            (None, _) => Err(Error::Usage(format!("`{name}` has no cost to compare"))),
            (_, Some(side)) => {
                Err(Error::unusable(&side.name, format!("it has no rows for `{name}`")))
            }
            _ => Ok(vec![schema]),
        };
    }
    let names = |side: &Side| {
        side.runs.iter().take(1).flat_map(comparable).map(Table::schema).collect::<Vec<_>>()
    };
    let shared: Vec<_> = names(base).into_iter().filter(|schema| new.has(schema.name)).collect();
    let is_nccl = |side: &Side| {
        side.runs
            .iter()
            .any(|run| run.tables().iter().any(|table| table.schema().name == "nccl.ranks"))
    };
    if shared.is_empty() && !(is_nccl(base) && is_nccl(new)) {
        let holds = |side: &Side| match names(side) {
            tables if tables.is_empty() => format!("{} has no table with a cost", side.name),
            tables => {
                format!("{} has {}", side.name, listed(tables.iter().map(|schema| schema.name), 3))
            }
        };
        return Err(Error::Usage(format!(
            "the inputs are not of one kind: {}, and {}",
            holds(base),
            holds(new)
        )));
    }
    Ok(shared)
}

/// The report on `tables`, and whether nothing that is judged is over `limit_pct` worse.
pub(crate) fn compare(
    base: &Side,
    new: &Side,
    tables: &[&'static Schema],
    limit_pct: Option<f64>,
) -> Result<(Report, bool), Error> {
    if tables.is_empty() && limit_pct.is_some() {
        return Err(Error::Usage("the inputs have no cost for --fail-over to judge".into()));
    }
    let both_have_steps = !base.steps().is_empty() && !new.steps().is_empty();
    let read_by_step = !base.by_step.is_empty() && !new.by_step.is_empty();
    let comparisons = tables.iter().enumerate().map(|(index, schema)| {
        let costs = |side: &Side| match index {
            0 if read_by_step => Costs::over_steps(&side.by_step),
            _ => Costs::over_runs(&side.runs, schema, both_have_steps),
        };
        Comparison::new(schema, &costs(base), &costs(new), index == 0 || schema.name == STEPS_TABLE)
    });
    let comparisons: Vec<_> = comparisons.collect();
    let mut report = Report::default();
    report.tables.extend(comparisons.iter().map(Comparison::table));
    report.add(changes::between(base, new));
    screen::add(base, new, &comparisons, limit_pct, &mut report);
    report.add(report.findings.clone());
    let passed = report.findings.is_empty();
    Ok((report, passed))
}

pub(crate) use self::costs::is_per_step;
