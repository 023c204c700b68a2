//! Finds the odd rank out in a hang, from NCCL's call lines or from Flight Recorder dumps.
//!
//! The ranks of a communicator must make the same collectives in the same order, so their
//! sequences are compared by position.

mod behind;
mod mismatch;

use std::collections::HashSet;

pub(super) use self::behind::RANK_BEHIND;
pub(super) use self::mismatch::MISMATCH;
use crate::report::{Finding, Severity, counted, listed};

/// Stands for everything about a collective that its ranks must agree on.
pub(super) type CallId = u32;
/// A call that was made and not recorded. It agrees with any other.
pub(super) const UNKNOWN_CALL: CallId = 0;

/// One rank's collectives in one communicator.
pub(super) trait Trail {
    fn rank(&self) -> Option<u32>;
    /// The process or the file, for a reader who must go and look.
    fn who(&self) -> String;
    /// The number of the first call, and the calls from there on.
    fn calls(&self) -> (u64, &[CallId]);
    /// Where the call with this number is, or else the rank's set-up.
    fn place(&self, number: Option<u64>) -> String;
    /// Why calls could be missing from this trail although they were made.
    fn doubt(&self) -> Option<&'static str>;
    /// Whether the last call is known to have finished.
    fn has_finished(&self) -> bool;
}

/// The ranks of one communicator whose record was given. Any other is no suspect.
pub(super) struct Group<'a> {
    pub(super) name: String,
    pub(super) size: usize,
    pub(super) trails: Vec<Box<dyn Trail + 'a>>,
    pub(super) describe: Box<dyn Fn(CallId) -> Option<String> + 'a>,
}

/// A finding, with the processes that it blames.
struct Suspicion {
    finding: Finding,
    suspects: Vec<String>,
}

/// A hash, so that ids from different files agree. Partial results store it: it must not change.
pub(super) fn call_id(parts: impl IntoIterator<Item = u64>) -> CallId {
    let mix =
        |hash: u64, part: u64| (hash ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    ((mix(parts.into_iter().fold(1, mix), 0) >> 16) as CallId).max(UNKNOWN_CALL + 1)
}

/// One finding for each cause. A stuck rank is behind in each of its communicators.
pub(super) fn findings(mut groups: Vec<Group>, timed_out: bool) -> Vec<Finding> {
    const MOST_CAUSES: usize = 3;
    groups.retain(|group| group.trails.len() > 1);
    groups.sort_by_key(|group| std::cmp::Reverse(group.size));
    let judge = |group| mismatch::find(group).or_else(|| behind::find(group, timed_out));
    let mut kept: Vec<(Finding, usize)> = Vec::new();
    let mut blamed = HashSet::new();
    for Suspicion { finding, suspects } in groups.iter().filter_map(judge) {
        let kind = (finding.rule, finding.severity.name());
        let is_new = suspects.into_iter().fold(false, |new, who| blamed.insert((kind, who)) | new);
        let mut alike: Vec<_> = kept
            .iter_mut()
            .filter(|(other, _)| (other.rule, other.severity.name()) == kind)
            .collect();
        let room = if finding.severity == Severity::Info { 1 } else { MOST_CAUSES };
        match (is_new && alike.len() < room, alike.pop()) {
            (false, Some((_, repeats))) => *repeats += 1,
            _ => kept.push((finding, 0)),
        }
    }
    let with_repeats = |(mut finding, repeats): (Finding, usize)| {
        if repeats > 0 {
            finding.message +=
                &format!(" The like is seen in {}.", counted(repeats, "more communicator"));
        }
        finding
    };
    kept.into_iter().map(with_repeats).collect()
}

/// `rank 5`, `ranks 0-3, 8`.
pub(super) fn ranks(ranks: impl IntoIterator<Item = u32>) -> String {
    numbered("rank", ranks)
}

pub(super) fn numbered(noun: &str, numbers: impl IntoIterator<Item = u32>) -> String {
    let mut numbers: Vec<_> = numbers.into_iter().collect();
    numbers.sort_unstable();
    numbers.dedup();
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first}-{last}")],
        short => short.iter().map(u32::to_string).collect(),
    });
    format!("{noun}{} {}", if numbers.len() == 1 { "" } else { "s" }, listed(runs, 8))
}

impl Group<'_> {
    fn call(&self, id: CallId) -> String {
        (self.describe)(id).unwrap_or_else(|| "a collective".into())
    }
}

/// The number after a trail's last call.
fn end(trail: &dyn Trail) -> u64 {
    let (first, ids) = trail.calls();
    first + ids.len() as u64
}

fn call_at(trail: &dyn Trail, number: u64) -> Option<CallId> {
    let (first, ids) = trail.calls();
    ids.get(usize::try_from(number.checked_sub(first)?).ok()?)
        .copied()
        .filter(|&id| id != UNKNOWN_CALL)
}

/// By rank, or by process where the log does not say which rank that is.
fn name(trails: &[&dyn Trail]) -> String {
    let numbers: Option<Vec<_>> = trails.iter().map(|trail| trail.rank()).collect();
    numbers.map_or_else(|| whereabouts(trails), ranks)
}

fn whereabouts(trails: &[&dyn Trail]) -> String {
    listed(trails.iter().map(|trail| trail.who()), 2)
}
