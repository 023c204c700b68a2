//! `profsift parse`

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use profsift_model::gpu::Gpu;

use super::output::{OutputFlags, finish_table};
use super::progress_bar::while_reading;
use super::tell;
use crate::input::{self, Progress};
use crate::options::{GroupBy, Window, gpu_named, peak};
use crate::report::counted;
use crate::{Error, Options, Report, analysis};

const EXAMPLES: &str = "\
Examples:
  profsift parse job.log
  profsift parse logs/ --table nccl.patterns --format csv
  profsift parse job.log.gz --table nccl.calls --where 'bytes>=1MiB' --sort bytes --limit 10";

/// Read logs, traces and reports, and say what they hold
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Parse {
    /// Files or folders, plain or compressed; `-` or nothing for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadFlags,
    #[command(flatten, next_help_heading = "Output")]
    output: OutputFlags,
}

/// The flags of every command that reads input.
#[derive(clap::Args, Clone, Debug, Default)]
pub(super) struct ReadFlags {
    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Exit with status 2 if a line nearly matches a format or a file is cut off
    #[arg(long)]
    strict: bool,
    /// The GPU that ran the job, such as h100 [default: the one that the input names]
    #[arg(long, value_name = "NAME", value_parser = gpu_named)]
    gpu: Option<&'static Gpu>,
    /// The roofline's peak in TFLOP/s, for every data type
    #[arg(long, value_name = "N", value_parser = peak, requires = "peak_gbps")]
    peak_tflops: Option<f64>,
    /// The roofline's memory bandwidth in GB/s
    #[arg(long, value_name = "N", value_parser = peak, requires = "peak_tflops")]
    peak_gbps: Option<f64>,
    /// Group the operators of ops.summary by this
    #[arg(long, value_name = "KEY", value_enum)]
    group_by: Option<GroupBy>,
    /// Keep only the GPU work that this step launched; ops.steps lists them
    #[arg(long, value_name = "N")]
    step: Option<u64>,
    /// Keep only what starts in this part of the recording, such as 20ms..1.5s
    #[arg(long, value_name = "FROM..TO", value_parser = Window::parse)]
    window: Option<Window>,
}

impl ReadFlags {
    pub(super) fn options(&self, table: Option<String>) -> Options {
        Options {
            table,
            threads: self.threads,
            gpu: self.gpu,
            peak_tflops: self.peak_tflops,
            peak_gbps: self.peak_gbps,
            group_by: self.group_by,
            step: self.step,
            window: self.window,
        }
    }

    /// Prints what went wrong while reading, and refuses it under `--strict`.
    pub(super) fn review(&self, report: &Report) -> Result<(), Error> {
        report.warnings().iter().for_each(|warning| tell("warning", warning));
        if self.strict && report.flaws > 0 {
            let flaws = counted(report.flaws, "flaw");
            return Err(Error::Usage(format!("the input has {flaws}, and --strict allows none")));
        }
        Ok(())
    }
}

impl Parse {
    pub(super) fn run(mut self) -> Result<ExitCode, Error> {
        if self.paths.is_empty() {
            if io::stdin().is_terminal() {
                return Err(Error::Usage("name a file or a folder, or pipe a log in".into()));
            }
            self.paths.push("-".into());
        }
        let options = self.reading.options(self.output.table.clone());
        let schema = options.table.as_deref().map(analysis::table_named).transpose()?;
        if schema.is_none() && self.output.needs_table() {
            let flags = "CSV, --columns, --where, --sort and --limit";
            let advice = "add --table NAME; without any flag, `parse` lists the input's tables";
            return Err(Error::Usage(format!("{flags} need one table: {advice}")));
        }
        let inputs = input::find(&self.paths)?;
        let mut output = self.output.open(&inputs)?;
        if let Some(schema) = schema {
            let mut sink = output.table(schema)?;
            let mut read =
                |progress: &Progress| analysis::run(&inputs, &options, progress, Some(&mut sink));
            // A bar would be drawn over the rows as they arrive.
            let rows_on_screen = analysis::is_stream(schema)
                && self.output.destination.output.is_none()
                && io::stdout().is_terminal();
            let report = if rows_on_screen {
                read(&Progress::default())
            } else {
                while_reading(&inputs, read)
            }?;
            self.reading.review(&report)?;
            finish_table(sink, report.table(schema.name).map_or(&[], |table| table.rows()))?;
        } else {
            let report = while_reading(&inputs, |progress| {
                analysis::run(&inputs, &options, progress, None)
            })?;
            self.reading.review(&report)?;
            output.report(&report)?;
        }
        output.commit().map(|()| ExitCode::SUCCESS)
    }
}
