//! About 30,000 PyProf records: the sample, or the given file, many times over.

use std::fs;

use anyhow::Result;

use super::measure::Target::AtLeast;
use super::measure::{Contender, Session};

const SAMPLE: &str = include_str!("../../../samples/pyprof.dict");
const RECORDS: usize = 28_400;
const LITERAL_EVAL: [&str; 3] =
    ["python3", "-c", "import ast, sys\nfor line in open(sys.argv[1]): ast.literal_eval(line)"];

pub(super) fn run(session: &mut Session) -> Result<()> {
    let text = session.input.as_ref().map_or(Ok(SAMPLE.into()), fs::read_to_string)?;
    let lines = text.lines().filter(|line| line.starts_with('{'));
    let records = session.write("records.dict", |out| {
        let length = lines.clone().count().max(RECORDS);
        lines.cycle().take(length).try_for_each(|line| writeln!(out, "{line}"))
    })?;
    let flags = |table| format!("--table {table} --format csv --threads 1");
    let [summary, _, python, _] = session.race([
        Some(session.parse("ops.summary, 1 thread", &records, &flags("ops.summary"))),
        Some(session.parse("ops.kernels, 1 thread", &records, &flags("ops.kernels"))),
        Contender::new("Python's ast.literal_eval", LITERAL_EVAL, &records).if_installed(),
        session.baseline(&records),
    ])?;
    session.time_ratio("times as fast for ops.summary", python, summary, AtLeast(20.0));
    Ok(())
}
