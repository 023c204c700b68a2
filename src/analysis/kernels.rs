//! The kernels that ran, whichever profiler saw them.
//!
//! A reader fills a [`TimesByName`] and hands it to [`Kernels::add`].

use std::collections::BTreeMap;

use profsift_formats::{Row, Schema, Unit};
use serde::{Deserialize, Serialize};

use super::times::TimesByName;
use super::{Analysis, Request};
use crate::report::{Block, counted, listed};
use crate::{Error, Report};

/// A kernel's time over all devices and processes, without copies and memsets.
#[derive(Row)]
#[table("kernels")]
pub(super) struct KernelRow<'a> {
    /// The kernel's full name.
    #[column(key, unit = Signature)]
    name: &'a str,
    /// How often it ran.
    calls: u64,
    /// Its time on the device. Kernels overlap, so the column can add up to more than wall time.
    #[column(cost)]
    total_ns: u128,
    /// The mean call.
    mean_ns: Option<f64>,
    /// The shortest call.
    min_ns: Option<u64>,
    /// The longest call.
    max_ns: Option<u64>,
    /// Its part of all kernels' time.
    share_pct: Option<f64>,
    /// The sample standard deviation of its calls.
    stddev_ns: Option<f64>,
}

/// Who timed a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Profiler {
    Nsys,
    Torch,
    Pyprof,
    Msprof,
    AscendTorch,
    /// The raw capture that Ascend's PyTorch profiler keeps beside its own list of the same tasks.
    MsprofUnderTorch,
    Rocprof,
    Ncu,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Kernels {
    by_profiler: BTreeMap<Profiler, TimesByName>,
}

impl Profiler {
    fn name(self) -> &'static str {
        match self {
            Self::Nsys => "Nsight Systems",
            Self::Torch => "the PyTorch profiler",
            Self::Pyprof => "PyProf",
            Self::Msprof | Self::MsprofUnderTorch => "msprof",
            Self::AscendTorch => "Ascend's PyTorch profiler",
            Self::Rocprof => "rocprof",
            Self::Ncu => "Nsight Compute",
        }
    }
}

impl Kernels {
    pub(super) fn add(&mut self, profiler: Profiler, kernels: TimesByName) {
        if !kernels.is_empty() {
            self.by_profiler.entry(profiler).or_default().merge(kernels);
        }
    }

    pub(super) fn withdraw(&mut self, profiler: Profiler) {
        self.by_profiler.remove(&profiler);
    }

    /// The kernels to report, and what the reader must know if several profilers saw some.
    fn combined(&self, warnings: &mut Vec<String>) -> TimesByName {
        let mut used: Vec<_> = self.by_profiler.iter().collect();
        if self.by_profiler.contains_key(&Profiler::AscendTorch) {
            used.retain(|(profiler, _)| **profiler != Profiler::MsprofUnderTorch);
        }
        if used.len() > 1 && used.pop_if(|(profiler, _)| **profiler == Profiler::Ncu).is_some() {
            let why = "which replays kernels at locked clocks; its times are in `ncu.kernels`";
            warnings.push(format!("`kernels` leaves out Nsight Compute, {why}"));
        }
        if used.len() > 1 {
            let names = listed(used.iter().map(|(profiler, _)| profiler.name()), used.len());
            warnings.push(format!("`kernels` adds up the captures of several profilers: {names}"));
        }
        let mut combined = TimesByName::default();
        used.into_iter().for_each(|(_, kernels)| combined.merge(kernels.clone()));
        combined
    }
}

impl Analysis for Kernels {
    const TABLES: &[&Schema] = &[KernelRow::SCHEMA];

    fn merge(&mut self, later: Self) {
        later.by_profiler.into_iter().for_each(|(profiler, kernels)| self.add(profiler, kernels));
    }

    fn keys(&self) -> usize {
        self.by_profiler.values().map(TimesByName::keys).sum()
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        if self.by_profiler.is_empty() || !request.wants::<KernelRow>() {
            return Ok(());
        }
        let kernels = self.combined(&mut report.warnings);
        let (ranked, whole_ns) = (kernels.ranked(), kernels.total_ns());
        let table = report.add(ranked.iter().map(|&(name, times)| KernelRow {
            name,
            calls: times.calls,
            total_ns: times.total_ns,
            mean_ns: times.mean_ns(),
            min_ns: times.min_ns,
            max_ns: times.max_ns,
            share_pct: times.share_pct(whole_ns),
            stddev_ns: times.stddev_ns(),
        }));
        let calls: u128 = ranked.iter().map(|(_, times)| u128::from(times.calls)).sum();
        let time = Unit::Nanos.humanize(whole_ns as f64);
        let title = format!("Kernels: {time} in {}", counted(calls, "call"));
        let top = Block::top(title, table, &["name", "calls", "total_ns", "mean_ns", "share_pct"]);
        // Nsight Compute's own block says all this and more.
        if self.by_profiler.keys().any(|&profiler| profiler != Profiler::Ncu) {
            report.screen.push(top);
        }
        Ok(())
    }
}
