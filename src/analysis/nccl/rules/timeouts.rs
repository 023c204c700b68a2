//! What the lines of PyTorch's watchdog say. The ranks that time out are the ones that wait.

use std::collections::{BTreeMap, BTreeSet};

use super::{Job, unseen_ranks};
use crate::analysis::hang::{MISMATCH, ranks};
use crate::analysis::watchdog::Wait;
use crate::report::{Finding, Place, Rule, Severity};

pub(super) const WATCHDOG_TIMEOUT: Rule = Rule::new(
    "nccl.watchdog_timeout",
    "An error: PyTorch's watchdog gave up on a collective. It names the ranks that did not report \
     one, and those that had enqueued less than the others.",
);

pub(super) fn watchdog_timeout(job: &Job) -> Option<Finding> {
    let waits = &job.timeouts.first_mentions;
    let first = waits.keys().min_by_key(|wait| (wait.seq, wait.rank))?;
    let reported: BTreeSet<_> = waits.keys().map(|wait| wait.rank).collect();
    let seq = first.seq.map(|seq| format!(" number {seq}")).unwrap_or_default();
    let limit = profsift_formats::Unit::Millis.humanize(first.timeout_ms as f64);
    let mut message = format!("The watchdog gave up on {}{seq} after {limit}.", first.routine);

    // The lines give a rank within its group, and do not say which communicator that is.
    let sizes: BTreeSet<_> =
        job.communicators.iter().map(|one| one.nranks).filter(|&size| size > 1).collect();
    let least_size = reported.last()?.saturating_add(1);
    let size = sizes.last().copied().filter(|&size| size >= least_size);
    let if_largest =
        if sizes.range(least_size..).count() > 1 { ", if the group is the largest" } else { "" };
    message += &match (unseen_ranks(size.unwrap_or(least_size), &reported), size) {
        (Some(silent), _) => {
            format!(
                " No timeout is seen in the log for {silent}{if_largest}: look there first, though a killed rank is silent too."
            )
        }
        (None, Some(_)) => {
            " Every rank waited, so suspect the network or calls that differ.".into()
        }
        (None, None) => {
            " The log does not give the group's size; look first at any rank that did not time out."
                .into()
        }
    };
    message += &laggards(job)
        .map(|laggards| format!(" Less work was enqueued by {laggards}."))
        .unwrap_or_default();
    Some(WATCHDOG_TIMEOUT.found(Severity::Error, ranks(reported), message, waits.values()))
}

/// The ranks whose "last enqueued" is the lowest of their process group, and lower than another's.
fn laggards(job: &Job) -> Option<String> {
    job.timeouts.enqueued.values().find_map(|by_rank| {
        let (least, most) = (by_rank.values().min()?, by_rank.values().max()?);
        (least < most).then(|| {
            ranks(by_rank.iter().filter(|(_, work)| *work == least).map(|(rank, _)| *rank))
        })
    })
}

/// Ranks that wait for different collectives under one number.
pub(super) fn mismatch(job: &Job) -> Option<Finding> {
    let mut by_seq = BTreeMap::<u64, Vec<(&Wait, &Place)>>::new();
    for (wait, place) in &job.timeouts.first_mentions {
        wait.seq.into_iter().for_each(|seq| by_seq.entry(seq).or_default().push((wait, place)));
    }
    by_seq.into_iter().find_map(|(seq, waits)| {
        // A rank number that repeats shows that these are several groups.
        let distinct: BTreeSet<_> = waits.iter().map(|(wait, _)| wait.rank).collect();
        let is_peer_call = |wait: &Wait| ["send", "recv", "coalesced"].iter().any(|name| wait.routine.starts_with(name));
        let mut camps = BTreeMap::<String, Vec<(u32, &Place)>>::new();
        for (wait, place) in waits.iter().filter(|(wait, _)| distinct.len() == waits.len() && !is_peer_call(wait)) {
            camps.entry(wait.signature()).or_default().push((wait.rank, place));
        }
        let mut camps: Vec<_> = camps.into_iter().collect();
        camps.sort_by_key(|(_, members)| members.len());
        let [(odd_call, odd), .., (usual_call, usual)] = camps.as_slice() else { return None };
        let name = |members: &[(u32, &Place)]| ranks(members.iter().map(|(rank, _)| *rank));
        let subject = if odd.len() < usual.len() { name(odd) } else { name(&[&odd[..], usual].concat()) };
        let message = format!(
            "Collective {seq} is {odd_call} on {}, but {usual_call} on {}. If they share a process group, find where their paths or tensors differ.",
            name(odd),
            name(usual),
        );
        Some(MISMATCH.found(Severity::Warning, subject, message, [odd[0].1, usual[0].1]))
    })
}
