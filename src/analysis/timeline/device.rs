//! All that is kept about one GPU of one file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use profsift_model::ops::kernel_name::is_communication;
use serde::{Deserialize, Serialize};

use super::activity::{Activity, Launched};
use super::breakdown::Breakdown;
use super::recording::{CopyDirection, PerName, WorkKind};
use super::stalls::{Host, Stall, Total};

/// Ranks are compared over this many collectives, from the first.
const MOST_COLLECTIVES: usize = 4096;

#[derive(Serialize, Deserialize)]
pub(super) struct Device {
    pub(super) file: Arc<str>,
    pub(super) rank: u32,
    pub(super) world_size: Option<u32>,
    pub(super) number: u32,
    pub(super) time: Breakdown,
    pub(super) steps: Vec<StepTime>,
    /// Each list has its largest total first.
    pub(super) gaps: Vec<Stall>,
    pub(super) syncs: Vec<Stall>,
    pub(super) copies: Vec<Copies>,
    pub(super) communication: Total,
    /// The kernel's name and duration of each collective that was launched during the recording.
    pub(super) collectives: Vec<(Arc<str>, u64)>,
}

/// The work of one step, or work that belongs to none.
#[derive(Serialize, Deserialize)]
pub(super) struct StepTime {
    pub(super) number: Option<u64>,
    pub(super) name: Arc<str>,
    pub(super) host_ns: Option<u64>,
    pub(super) kernels: Total,
    pub(super) time: Breakdown,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Copies {
    pub(super) direction: CopyDirection,
    pub(super) pageable: bool,
    /// Unknown if any copy lacks its size.
    pub(super) bytes: Option<u64>,
    pub(super) total: Total,
}

pub(super) fn summarise(activity: &Activity, file: &Arc<str>) -> Vec<Device> {
    let is_communication = activity.names.map(|name| is_communication(name));
    let host = Host::new(activity);
    let mut syncs = host.syncs();
    let devices = grouped(activity.work.iter(), |launched| launched.work.device);
    let summarise = |(number, work): (u32, Vec<&Launched>)| {
        let collectives = work.iter().filter(|launched| is_communication[launched.work.name]);
        Device {
            file: file.clone(),
            rank: activity.rank.unwrap_or(number),
            world_size: activity.world_size,
            number,
            time: Breakdown::of(&work, &is_communication),
            steps: steps(activity, &work, &is_communication),
            gaps: host.gaps(&work),
            syncs: syncs.remove(&number).unwrap_or_default(),
            copies: copies(&work),
            communication: total(collectives.clone()),
            collectives: (collectives.filter(|launched| launched.launch_index().is_some()))
                .map(|Launched { work, .. }| (activity.names[work.name].clone(), work.span.nanos()))
                .take(MOST_COLLECTIVES)
                .collect(),
        }
    };
    devices.into_iter().map(summarise).collect()
}

fn steps(
    activity: &Activity,
    work: &[&Launched],
    is_communication: &PerName<bool>,
) -> Vec<StepTime> {
    let launches = work.iter().filter_map(|launched| activity.launch(launched));
    let processes: BTreeSet<_> = launches.map(|call| call.thread.process).collect();
    let place = |launched: &Launched| (launched.launch_index().is_some(), launched.step_index());
    let mut groups = grouped(work.iter().copied(), place);
    let time = |number, name, host_ns, work: Vec<&Launched>| StepTime {
        number,
        name,
        host_ns,
        kernels: total(work.iter().filter(|launched| launched.work.kind == WorkKind::Kernel)),
        time: Breakdown::of(&work, is_communication),
    };
    let mut times = Vec::new();
    for (index, step) in activity.steps.all().iter().enumerate() {
        let is_asked = processes.contains(&step.thread.process)
            && activity.keeps_step(Some(index))
            && activity.is_in_window(step.span.start());
        if let Some(work) = groups.remove(&(true, Some(index))).or(is_asked.then(Vec::new)) {
            let name = activity.names[step.name].clone();
            times.push(time(Some(step.number), name, Some(step.span.nanos()), work));
        }
    }
    for (launched, name) in [(true, "(outside any step)"), (false, "(no launch recorded)")] {
        let work = groups.remove(&(launched, None));
        times.extend(work.map(|work| time(None, name.into(), None, work)));
    }
    times
}

fn copies(work: &[&Launched]) -> Vec<Copies> {
    let kinds = grouped(work.iter().copied(), |launched| match launched.work.kind {
        WorkKind::Copy { direction, pageable } => Some((direction, pageable)),
        _ => None,
    });
    let summarise = |(kind, work): (Option<_>, Vec<&Launched>)| {
        let (direction, pageable) = kind?;
        let bytes = work.iter().try_fold(0, |sum, launched| launched.work.bytes?.checked_add(sum));
        Some(Copies { direction, pageable, bytes, total: total(work.iter()) })
    };
    let mut copies: Vec<_> = kinds.into_iter().filter_map(summarise).collect();
    copies.sort_by_key(|copies| Reverse(copies.total.nanos));
    copies
}

fn total<'a>(work: impl Iterator<Item = &'a &'a Launched>) -> Total {
    let mut total = Total::default();
    work.for_each(|launched| total.add(launched.work.span.nanos(), launched.work.line));
    total
}

fn grouped<'a, K: Ord>(
    work: impl Iterator<Item = &'a Launched>,
    key: impl Fn(&Launched) -> K,
) -> BTreeMap<K, Vec<&'a Launched>> {
    let mut groups: BTreeMap<K, Vec<_>> = BTreeMap::new();
    work.for_each(|launched| groups.entry(key(launched)).or_default().push(launched));
    groups
}

impl Device {
    /// The file, with `line` unless that is 0.
    pub(super) fn place(&self, line: u32) -> String {
        if line == 0 { self.file.to_string() } else { format!("{}:{line}", self.file) }
    }
}
