//! The findings about NCCL jobs. Absence is weak evidence, so they say "not seen in the log".

mod failures;
mod init;
mod sequences;
mod timeouts;
mod transports;

use std::collections::BTreeSet;

use super::Summary;
use super::communicators::{self, Communicator};
use super::process::Process;
use crate::analysis::flight::Dumps;
use crate::analysis::hang;
use crate::analysis::watchdog::Timeouts;
use crate::report::{Finding, Rule, listed};

pub(in crate::analysis) const RULES: &[Rule] = &[
    hang::MISMATCH,
    hang::RANK_BEHIND,
    sequences::NOT_COMPARABLE,
    timeouts::WATCHDOG_TIMEOUT,
    failures::DUPLICATE_GPU,
    failures::NETWORK_ERROR,
    failures::MIXED_VERSIONS,
    init::INIT_INCOMPLETE,
    transports::SOCKET_FALLBACK,
    transports::GPUDIRECT_OFF,
    transports::P2P_OFF,
];

/// What the rules judge.
struct Job<'a> {
    summary: &'a Summary,
    communicators: Vec<Communicator<'a>>,
    timeouts: &'a Timeouts,
}

/// Causes come before their symptoms, which is the order within one severity.
pub(in crate::analysis) fn findings(
    summary: &Summary,
    timeouts: &Timeouts,
    dumps: &Dumps,
) -> Vec<Finding> {
    let job = Job { summary, communicators: communicators::of(summary), timeouts };
    let mut groups = sequences::groups(&job);
    groups.extend(dumps.groups());
    let mut findings = hang::findings(groups, !timeouts.first_mentions.is_empty());
    if !findings.iter().any(|finding| finding.rule == hang::MISMATCH.rule) {
        findings.extend(timeouts::mismatch(&job));
    }
    let rules = [
        failures::duplicate_gpu,
        failures::network_error,
        failures::mixed_versions,
        init::init_incomplete,
        timeouts::watchdog_timeout,
        transports::socket_fallback,
        transports::gpudirect_off,
        transports::p2p_off,
        sequences::not_comparable,
    ];
    findings.extend(rules.iter().filter_map(|rule| rule(&job)));
    findings
}

fn hosts<'a>(processes: impl IntoIterator<Item = &'a Process>) -> String {
    let hosts: BTreeSet<_> =
        processes.into_iter().filter_map(|process| process.host.as_deref()).collect();
    if hosts.is_empty() { "an unknown host".into() } else { listed(hosts, 8) }
}

/// Names the ranks below `nranks` that are not among `seen`, if there are any.
fn unseen_ranks(nranks: u32, seen: &BTreeSet<u32>) -> Option<String> {
    // No cluster is larger, and a damaged line must not cost gigabytes.
    const MOST_RANKS: u32 = 1 << 22;
    let mut unseen = (0..nranks.min(MOST_RANKS)).filter(|rank| !seen.contains(rank)).peekable();
    unseen.peek().is_some().then(|| hang::ranks(unseen))
}
