//! What is kept of NCCL's records once their file has been read.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use profsift_formats::nccl::Warning;
use profsift_formats::{Row, Schema};
use profsift_model::nccl::Version;
use profsift_model::{DataType, ReduceOp};
use serde::{Deserialize, Serialize};

use super::call::{Choice, Shape};
use super::process::Process;
use super::streams::{CallRow, WarningRow};
use super::tuners::Scenes;
use super::{screen, tables};
use crate::analysis::{Analysis, Map, Request};
use crate::report::{Place, Rule};
use crate::{Error, Report};

#[derive(Default, Serialize, Deserialize)]
pub(in crate::analysis) struct Summary {
    /// The calls of each shape. A shape's place here is its number.
    pub(super) calls: IndexMap<Shape, u64, RandomState>,
    /// Those of them that have a tuning line.
    pub(super) paired: Map<Paired, u64>,
    /// All tuning lines.
    pub(super) choices: Map<Logged, u64>,
    pub(super) scenes: Scenes,
    /// The GPUs' compute capability, which NCCL does not log and a benchmark's header can give.
    #[serde(skip)]
    pub(in crate::analysis) arch: Option<u32>,
    pub(super) processes: Vec<Process>,
    /// Where each version of NCCL or RCCL was first named.
    pub(super) banners: BTreeMap<(Version, String), Place>,
    /// Warnings by their source and their wording.
    pub(super) warnings: IndexMap<(Option<String>, String), WarningGroup, RandomState>,
}

/// A tuning line with what its replay needs.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Logged {
    pub(super) choice: Choice,
    /// Its number in [`Summary::scenes`].
    pub(super) scene: u32,
    /// The type, the reduction and the communicator's size of its call.
    pub(super) call: Option<(DataType, ReduceOp, u32)>,
}

/// A call with its tuning line.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Paired {
    pub(super) shape: Shape,
    pub(super) choice: Choice,
    /// Whether the line gave numbers for the algorithm and the protocol.
    pub(super) numbered: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct WarningGroup {
    pub(super) first_message: String,
    pub(super) first_place: Place,
    pub(super) count: u64,
    /// Places in [`Summary::processes`].
    pub(super) processes: BTreeSet<usize>,
}

impl Summary {
    /// Counts a call, and returns its shape's number.
    #[inline(always)]
    pub(super) fn count_call(&mut self, shape: &Shape) -> u32 {
        match self.calls.get_full_mut(shape) {
            Some((number, _, calls)) => {
                *calls += 1;
                number as u32
            }
            None => {
                // One training step's worth, since each of thousands of files starts from nothing.
                self.calls.reserve(if self.calls.is_empty() { 224 } else { 0 });
                self.calls.insert_full(shape.clone(), 1).0 as u32
            }
        }
    }

    #[inline]
    pub(super) fn shape(&self, number: u32) -> &Shape {
        self.calls.get_index(number as usize).expect("a number comes from `count_call`").0
    }

    pub(super) fn count_warning(&mut self, warning: &Warning, process: usize, place: Place) {
        // Ranks, addresses and counts differ between the repeats of one warning.
        let words =
            warning.message.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
        let key = (warning.source.map(Into::into), words.collect::<Vec<_>>().join(" "));
        let group = self.warnings.entry(key).or_insert_with(|| WarningGroup {
            first_message: warning.message.into(),
            first_place: place,
            count: 0,
            processes: BTreeSet::new(),
        });
        group.count += 1;
        group.processes.insert(process);
    }

    /// Every file starts with a process for the records without a prefix, and few need it.
    pub(super) fn forget_empty_anonymous_process(&mut self) {
        let is_silent = |process: &Process| {
            let lists = [&process.links, &process.networks, &process.settings, &process.hints];
            process.comms.is_empty() && lists.iter().all(|list| list.iter().next().is_none())
        };
        let has_warned = self.warnings.values().any(|group| group.processes.contains(&0));
        if self.processes.first().is_some_and(is_silent) && !has_warned {
            self.processes.remove(0);
            for group in self.warnings.values_mut() {
                group.processes = group.processes.iter().map(|process| process - 1).collect();
            }
        }
    }

    /// How many processes are among `processes`. One that wrote to two files counts once.
    pub(super) fn distinct<'a>(processes: impl IntoIterator<Item = &'a Process>) -> usize {
        let known = processes
            .into_iter()
            .filter_map(|process| Some((process.host.as_deref()?, process.pid?)));
        known.collect::<BTreeSet<_>>().len()
    }

    fn is_empty(&self) -> bool {
        self.processes.is_empty() && self.banners.is_empty() && self.choices.is_empty()
    }
}

/// The version that all of `banners` name.
pub(super) fn only_version(banners: &BTreeMap<(Version, String), Place>) -> Option<Version> {
    banners.keys().next().filter(|_| banners.len() == 1).map(|(version, _)| *version)
}

impl Analysis for Summary {
    const TABLES: &[&Schema] = tables::ALL;
    const STREAMS: &[&Schema] = &[CallRow::SCHEMA, WarningRow::SCHEMA];
    const RULES: &[Rule] = super::rules::RULES;

    fn merge(&mut self, later: Self) {
        if self.is_empty() {
            *self = later;
            return;
        }
        for (shape, calls) in later.calls {
            *self.calls.entry(shape).or_default() += calls;
        }
        for (paired, calls) in later.paired {
            *self.paired.entry(paired).or_default() += calls;
        }
        let scenes = self.scenes.merge(later.scenes);
        for (logged, lines) in later.choices {
            let scene = scenes.get(logged.scene as usize).copied().unwrap_or(u32::MAX);
            *self.choices.entry(Logged { scene, ..logged }).or_default() += lines;
        }
        for (banner, place) in later.banners {
            self.banners.entry(banner).or_insert(place);
        }
        for (key, group) in later.warnings {
            let WarningGroup { first_message, first_place, count, processes } = group;
            let empty =
                WarningGroup { first_message, first_place, count: 0, processes: BTreeSet::new() };
            let group = self.warnings.entry(key).or_insert(empty);
            group.count += count;
            group.processes.extend(processes.iter().map(|process| process + self.processes.len()));
        }
        self.processes.extend(later.processes);
    }

    /// A process takes the room of several shapes.
    fn keys(&self) -> usize {
        self.calls.len()
            + self.paired.len()
            + self.choices.len()
            + self.warnings.len()
            + self.banners.len()
            + self.processes.len() * 3
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        if self.is_empty() {
            return Ok(());
        }
        report.streams.push((CallRow::SCHEMA, self.calls.values().sum()));
        report
            .streams
            .push((WarningRow::SCHEMA, self.warnings.values().map(|group| group.count).sum()));
        tables::add(self, request, report);
        if request.options.table.is_none() {
            screen::add(self, report);
        }
        Ok(())
    }
}
