//! Where each GPU's time went, for any profiler that records starts and ends.
//!
//! A reader fills a [`Recording`], makes an [`Activity`] of it, which applies `--step` and
//! `--window`, and puts [`Timelines::of`] that into its state.

mod activity;
mod breakdown;
mod device;
mod findings;
mod nest;
pub(super) mod recording;
mod stalls;
mod steps;
mod straggler;
mod tables;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use profsift_formats::{Row, Schema};
use serde::{Deserialize, Serialize};

pub(super) use self::activity::{Activity, Launched};
use self::device::Device;
use self::tables::{GapRow, StepRow, SyncRow, TimelineRow};
use super::{Analysis, Request};
use crate::input::Source;
use crate::report::{Rule, counted, listed};
use crate::{Error, Options, Report};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Timelines {
    recordings: u64,
    devices: Vec<Device>,
    /// The numbers of all steps, whether they were asked for or not.
    step_numbers: BTreeSet<u64>,
    unplaced_kernels: u64,
}

impl Timelines {
    pub(super) fn of(activity: &Activity, source: &Source) -> Self {
        Self {
            recordings: 1,
            devices: device::summarise(activity, &source.name),
            step_numbers: activity.steps.all().iter().map(|step| step.number).collect(),
            unplaced_kernels: activity.unplaced_kernels,
        }
    }

    /// Refuses `--step` and `--window` where they would narrow nothing, or leave nothing.
    fn check_narrowing(&self, options: &Options, report: &mut Report) -> Result<(), Error> {
        if self.recordings == 0 && (options.step.is_some() || options.window.is_some()) {
            let why = "--step and --window need start times: a PyTorch trace or an nsys export";
            return Err(Error::Usage(why.into()));
        }
        if let Some(step) = options.step.filter(|step| !self.step_numbers.contains(step)) {
            return Err(Error::Usage(match self.step_numbers.len() {
                0 => "the input has no steps; call the profiler's `step()`, or use --window".into(),
                _ => {
                    format!("there is no step {step}; there are {}", listed(&self.step_numbers, 20))
                }
            }));
        }
        if self.unplaced_kernels > 0 {
            let kernels = counted(self.unplaced_kernels, "kernel");
            report.warnings.push(format!("--step leaves out {kernels} with no recorded launch"));
        }
        if options.window.is_some() && self.devices.is_empty() {
            report.warnings.push("no GPU work starts in the window".into());
        }
        Ok(())
    }
}

impl Analysis for Timelines {
    const TABLES: &[&Schema] =
        &[TimelineRow::SCHEMA, StepRow::SCHEMA, GapRow::SCHEMA, SyncRow::SCHEMA];
    const RULES: &[Rule] = &[
        straggler::STRAGGLER,
        findings::EXPOSED_COMMUNICATION,
        findings::COPY_BOUND,
        findings::LAUNCH_BOUND,
        findings::IDLE,
    ];

    fn merge(&mut self, later: Self) {
        self.recordings += later.recordings;
        self.devices.extend(later.devices);
        self.step_numbers.extend(later.step_numbers);
        self.unplaced_kernels += later.unplaced_kernels;
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        self.check_narrowing(request.options, report)?;
        if self.devices.is_empty() {
            return Ok(());
        }
        let mut devices: Vec<_> = self.devices.iter().collect();
        devices.sort_by_key(|device| (device.rank, device.number));
        report.add(devices.iter().map(|device| device.timeline_row()));
        if request.wants::<StepRow>() {
            report.add(devices.iter().flat_map(|device| device.step_rows()));
        }
        if request.wants::<GapRow>() {
            let mut gaps: Vec<_> = devices.iter().flat_map(|device| device.gap_rows()).collect();
            gaps.sort_by_key(|row| Reverse(row.total_ns));
            report.add(gaps);
        }
        if request.wants::<SyncRow>() {
            let mut syncs: Vec<_> = devices.iter().flat_map(|device| device.sync_rows()).collect();
            syncs.sort_by_key(|row| Reverse(row.total_ns));
            report.add(syncs);
        }
        report.findings.extend(straggler::findings(&devices));
        report.findings.extend(findings::findings(&devices));
        let columns = [
            "rank",
            "span_ns",
            "compute_ns",
            "exposed_communication_ns",
            "exposed_copy_ns",
            "idle_ns",
            "overlap_pct",
        ];
        report.show(TimelineRow::SCHEMA, "GPU time", &columns);
        Ok(())
    }
}
