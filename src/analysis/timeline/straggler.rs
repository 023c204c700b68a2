//! Finds the rank that the others wait for.
//!
//! A collective ends at about the same time on all ranks, so the rank whose kernel is shortest
//! came last. Comparing durations needs no common clock.

use std::collections::{BTreeMap, BTreeSet};

use super::device::Device;
use super::findings::duration;
use crate::report::{Finding, Rule, Severity, counted};

pub(super) const STRAGGLER: Rule = Rule::new(
    "timeline.straggler",
    "A warning: among ranks that ran the same collectives, one comes last for 75% of the waiting, \
     and that is 10% of the span. Only info if some ranks' traces are missing, or if one \
     collective accounts for most of the wait.",
);

#[derive(Clone, Copy, Default)]
struct Waited {
    nanos: u64,
    longest: u64,
    collectives: u64,
}

pub(super) fn findings(devices: &[&Device]) -> Vec<Finding> {
    let mut peers: BTreeMap<Vec<&str>, Vec<&Device>> = BTreeMap::new();
    for device in devices.iter().filter(|device| !device.collectives.is_empty()) {
        let kernels = device.collectives.iter().map(|(kernel, _)| &**kernel).collect();
        peers.entry(kernels).or_default().push(device);
    }
    peers.values().filter_map(|peers| straggler(peers)).collect()
}

fn straggler(peers: &[&Device]) -> Option<Finding> {
    // The same rank twice means separate recordings, whose collectives never met.
    let ranks: BTreeSet<_> = peers.iter().map(|device| device.rank).collect();
    if peers.len() < 2 || ranks.len() < peers.len() {
        return None;
    }
    let waits = waits_for_each(peers);
    let all: f64 = waits.iter().map(|waited| waited.nanos as f64).sum();
    let (device, waited) = peers.iter().zip(waits).max_by_key(|(_, waited)| waited.nanos)?;
    let span = peers.iter().map(|device| device.time.span).max()?;
    let share_pct = 100.0 * waited.nanos as f64 / span.max(1) as f64;
    if share_pct < 10.0 || (waited.nanos as f64) < 0.75 * all {
        return None;
    }
    let missing = device.world_size.filter(|&size| size as usize > peers.len());
    let doubt = match missing {
        Some(size) => Some(format!("Only {} of {size} ranks were compared.", peers.len())),
        None => (waited.longest > waited.nanos / 2)
            .then(|| "Most of that is one collective, so it may not recur.".into()),
    };
    let message = format!(
        "It comes last to {} of {}, and the other ranks wait {} for it ({share_pct:.0}% of the \
         span). Compare its compute and idle time with theirs in `ops.timeline`.{}",
        waited.collectives,
        counted(device.collectives.len(), "collective"),
        duration(waited.nanos),
        doubt.as_ref().map(|doubt| format!(" {doubt}")).unwrap_or_default(),
    );
    let severity = if doubt.is_some() { Severity::Info } else { Severity::Warning };
    Some(STRAGGLER.found(severity, format!("rank {}", device.rank), message, [&device.file]))
}

/// How long the median rank waited in the collectives to which each rank came last.
fn waits_for_each(peers: &[&Device]) -> Vec<Waited> {
    let mut waits = vec![Waited::default(); peers.len()];
    for position in 0..peers[0].collectives.len() {
        let mut durations: Vec<_> =
            peers.iter().map(|device| device.collectives[position].1).zip(0..).collect();
        durations.sort_unstable();
        let ((shortest, last), (median, _)) = (durations[0], durations[durations.len() / 2]);
        let waited: &mut Waited = &mut waits[last];
        waited.nanos = waited.nanos.saturating_add(median - shortest);
        waited.longest = waited.longest.max(median - shortest);
        waited.collectives += 1;
    }
    waits
}
