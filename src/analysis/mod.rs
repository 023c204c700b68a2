//! From records to tables. An analysis is a fold over one file, and a merge between files.

mod catalogue;
mod columns;
mod converted;
mod coverage;
mod flight;
mod hang;
mod kernels;
mod msprof;
mod nccl;
mod nccl_tests;
mod ncu;
mod nsys;
mod ops;
mod partial;
mod plain;
mod read;
mod request;
mod rocprof;
mod runs;
mod saved;
mod schedule;
mod text;
mod timeline;
mod times;
mod watchdog;

use profsift_formats::{Row, Schema};
use serde::{Deserialize, Serialize};

pub(crate) use self::catalogue::catalogue;
pub(crate) use self::nsys::ModeRow;
use self::partial::Part;
use self::request::Request;
use crate::input::{Inputs, Progress, Task};
use crate::report::{Finding, RowSink, Rule};
use crate::{Error, Options, Report, Table};

type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

/// What is known about one family of input, from any number of files.
trait Analysis: Default {
    /// The tables that [`Analysis::report`] can add.
    const TABLES: &[&Schema];
    /// The tables with a row for each record, which go to [`Request::stream`] during the read.
    const STREAMS: &[&Schema] = &[];
    /// The rules whose findings [`Analysis::report`] can add.
    const RULES: &[Rule] = &[];

    /// Adds what was learnt from the files after this one's.
    fn merge(&mut self, later: Self);

    /// How many distinct things it holds that the input can make up without end. It must be quick.
    fn keys(&self) -> usize {
        0
    }

    /// Adds tables, findings and blocks of the screen, unless the input held nothing of this family.
    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error>;
}

/// Declares the state of all analyses. They report in this order.
macro_rules! analyses {
    ($($name:ident: $summary:ty,)+) => {
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default)]
        struct State {
            $($name: $summary,)+
            #[serde(skip)]
            saved: Option<saved::Saved>,
            /// Those that were read and are not merged yet.
            #[serde(skip)]
            parts: Vec<Part>,
        }

        const TABLES: &[&[&Schema]] = &[$(<$summary>::TABLES,)+ &[Finding::SCHEMA]];
        const STREAMS: &[&[&Schema]] = &[$(<$summary>::STREAMS,)+];
        const RULES: &[&[Rule]] = &[$(<$summary>::RULES,)+ crate::diff::RULES];

        impl State {
            fn merge(&mut self, later: Self) {
                $(self.$name.merge(later.$name);)+
                self.saved = self.saved.take().or(later.saved);
                self.parts.extend(later.parts);
            }

            fn keys(&self) -> usize {
                0 $(+ self.$name.keys())+
            }

            fn report_each(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
                $(self.$name.report(request, report)?;)+
                Ok(())
            }
        }
    };
}

analyses! {
    coverage: coverage::Coverage,
    runs: runs::Runs,
    plain: plain::Records,
    timeline: timeline::Timelines,
    ops: ops::Operators,
    ncu: ncu::Launches,
    kernels: kernels::Kernels,
    nsys: nsys::Summary,
    msprof_tasks: msprof::Tasks,
    msprof: msprof::Captures,
    rocprof: rocprof::Calls,
    nccl_tests: nccl_tests::Runs,
    nccl: nccl::Summary,
    watchdog: watchdog::Timeouts,
    flight: flight::Dumps,
}

/// Reads `inputs`. If the table that was asked for is a stream, its rows go to `sink`.
pub(crate) fn run(
    inputs: &Inputs,
    options: &Options,
    progress: &Progress,
    sink: Option<&mut dyn RowSink>,
) -> Result<Report, Error> {
    let table = options.table.as_deref().map(table_named).transpose()?;
    let request = Request::new(options, table, progress, sink);
    let mut state = schedule::read_all(inputs, &request)?;
    partial::merge_parts(&mut state, &request)?;
    state.coverage.require_something(inputs)?;
    if let Some(saved) = state.saved.take() {
        return saved.into_report(state.coverage.file_count(), &request);
    }
    let mut report = Report { warnings: inputs.warnings.clone(), ..Report::default() };
    if request.wants::<Finding>() {
        report.findings = nccl::findings(&state.nccl, &state.watchdog, &state.flight);
    }
    state.nccl_tests.predict(&state.nccl, options);
    state.nccl.arch = state.nccl_tests.only_arch();
    state.ncu.add_to(&mut state.kernels);
    state.report_each(&request, &mut report)?;
    report.findings.sort_by_key(|finding| finding.severity);
    report.add(report.findings.clone());
    Ok(report)
}

/// Reads `inputs` into a report that holds the table asked for, even if that is a stream or empty.
pub(crate) fn collect(
    inputs: &Inputs,
    options: &Options,
    progress: &Progress,
) -> Result<Report, Error> {
    let mut asked = options.table.as_deref().map(table_named).transpose()?.map(Table::empty);
    let mut report = run(inputs, options, progress, asked.as_mut().map(|table| table as _))?;
    report.tables.extend(asked.filter(|asked| report.table(asked.schema().name).is_none()));
    Ok(report)
}

/// Reads `inputs` into a state to be merged later. A task's share may well hold nothing.
pub(crate) fn part(
    inputs: &Inputs,
    options: &Options,
    progress: &Progress,
    task: Option<Task>,
) -> Result<(Part, Report), Error> {
    let request = Request::new(options, None, progress, None);
    let state = schedule::read_all(inputs, &request)?;
    if state.saved.is_some() {
        return Err(Error::Usage("a saved report holds results, and cannot become a part".into()));
    } else if task.is_none() && state.parts.is_empty() {
        state.coverage.require_something(inputs)?;
    }
    let mut read = Report::default();
    state.coverage.report(&request, &mut read)?;
    Ok((Part::new(state, inputs, task, &request)?, read))
}

/// Long names count as further keys.
const BYTES_AS_ONE_KEY: usize = 256;

/// Refuses input whose distinct names and sizes would fill the memory.
fn limit_keys(source: &str, keys: usize) -> Result<(), Error> {
    const MOST_KEYS: usize = 1_000_000;
    if keys > MOST_KEYS {
        let limit = profsift_model::units::with_commas(MOST_KEYS as i128);
        return Err(Error::unusable(
            source,
            format!("the input has more distinct keys than the limit of {limit}"),
        ));
    }
    Ok(())
}

/// Every table that `parse` can make, by name.
pub(crate) fn tables() -> Vec<&'static Schema> {
    let mut tables = [TABLES.concat(), STREAMS.concat()].concat();
    tables.extend(plain::tables());
    tables.sort_by_key(|schema| schema.name);
    tables
}

pub(crate) fn table_named(name: &str) -> Result<&'static Schema, Error> {
    let tables = tables();
    let found = tables.iter().find(|schema| schema.name.eq_ignore_ascii_case(name)).copied();
    found.ok_or_else(|| Error::unknown("table", name, tables.iter().map(|schema| schema.name)))
}

pub(crate) fn is_stream(schema: &Schema) -> bool {
    STREAMS.concat().iter().any(|stream| stream.name == schema.name) || plain::is_stream(schema)
}
