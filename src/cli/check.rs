//! `profsift check`

use std::path::PathBuf;
use std::process::ExitCode;

use profsift_formats::{Row, Schema};

use super::output::{Destination, OutputFlags};
use super::parse::ReadFlags;
use super::progress_bar::while_reading;
use super::verdict_status;
use crate::check::{self, Check, RulesFile};
use crate::input::{self, Inputs};
use crate::report::{Finding, RowSink, Severity};
use crate::{Error, analysis};

const EXAMPLES: &str = "\
Examples:
  profsift check job.log --table nccl.patterns --where routine=allreduce --expect 'sum(calls) == 40'
  profsift check job.log --table nccl.links --where 'transport~Socket' --expect 'rows == 0'
  profsift check logs/ --deny warning
  profsift check run/ --rules perf.toml";

/// Test what the input holds, and exit with status 1 if it is not as expected
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("something").required(true).multiple(true).args(["expect", "rules", "deny"]))]
pub(super) struct CheckCommand {
    /// Files or folders, as for `parse`
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The table that --expect is about
    #[arg(long, value_name = "NAME", requires = "expect")]
    table: Option<String>,
    /// Keep the rows where this holds: COL=VALUE, or != < <= > >=, or ~ and !~ for a regex
    #[arg(long = "where", value_name = "COND", requires = "expect")]
    conditions: Vec<String>,
    /// `rows`, or sum, min, max, mean or distinct of a column, against a number: 'max(bytes) <= 1GiB'
    #[arg(long, value_name = "TEST", requires = "table")]
    expect: Vec<String>,
    /// Run the named rules of this TOML file
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Fail on any finding of this severity or worse
    #[arg(long, value_enum, value_name = "SEVERITY")]
    deny: Option<Severity>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    reading: ReadFlags,
}

impl CheckCommand {
    pub(super) fn run(self) -> Result<ExitCode, Error> {
        let from_file = self.rules.as_deref().map(RulesFile::read).transpose()?;
        let RulesFile { mut checks, deny } =
            from_file.unwrap_or(RulesFile { checks: Vec::new(), deny: None });
        for (table, expect) in self.table.iter().cycle().zip(&self.expect) {
            checks.push(Check::new(None, table, &self.conditions, expect)?);
        }
        let deny = deny.max(self.deny);
        let inputs = input::find(&self.paths)?;
        let flags = OutputFlags::whole_report(self.destination.clone());
        let output = flags.open(&inputs)?;
        let findings = self.feed(&inputs, &mut checks, deny.is_some())?;
        let (report, passed) = check::verdict(&checks, deny.zip(Some(findings)));
        verdict_status(flags.print(&report, output), passed)
    }

    /// Gives each check its table's rows, and returns the findings.
    fn feed(
        &self,
        inputs: &Inputs,
        checks: &mut [Check],
        needs_findings: bool,
    ) -> Result<Vec<Finding>, Error> {
        let mut tables: Vec<&Schema> = checks.iter().map(Check::schema).collect();
        tables.extend(needs_findings.then_some(Finding::SCHEMA));
        tables.sort_by_key(|schema| schema.name);
        tables.dedup_by_key(|schema| schema.name);
        // One read makes every summary, but only one stream.
        let (streams, summaries): (Vec<&Schema>, Vec<&Schema>) =
            tables.into_iter().partition(|schema| analysis::is_stream(schema));
        let reads: Vec<_> =
            streams.chunks(1).chain([&summaries[..]]).filter(|tables| !tables.is_empty()).collect();
        if reads.len() > 1 && inputs.total_size().is_none() {
            return Err(Error::Usage(
                "these checks read the input more than once, so it cannot be a pipe".into(),
            ));
        }
        let mut findings = Vec::new();
        for (index, tables) in reads.into_iter().enumerate() {
            let only = (tables.len() == 1).then(|| tables[0].name);
            let options = self.reading.options(only.map(Into::into));
            let mut streamed: Vec<_> =
                checks.iter_mut().filter(|check| Some(check.schema().name) == only).collect();
            let report = while_reading(inputs, |progress| {
                analysis::run(inputs, &options, progress, Some(&mut streamed))
            })?;
            if index == 0 {
                self.reading.review(&report)?;
            }
            for check in checks
                .iter_mut()
                .filter(|check| tables.iter().any(|table| table.name == check.schema().name))
            {
                let rows = report.table(check.schema().name).map_or(&[][..], |table| table.rows());
                rows.iter().try_for_each(|row| check.push(row)).map_err(Error::Output)?;
            }
            findings = report.findings;
        }
        Ok(findings)
    }
}
