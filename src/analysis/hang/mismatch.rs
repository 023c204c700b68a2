//! Ranks that make different calls at one position.

use indexmap::IndexMap;

use super::{Group, Suspicion, Trail, UNKNOWN_CALL, call_at, end, name, whereabouts};
use crate::report::{Rule, Severity};

pub(in crate::analysis) const MISMATCH: Rule = Rule::new(
    "nccl.mismatch",
    "An error: at one position, the ranks of a communicator differ in routine, count, type, \
     reduction or root. Only info if records may have been lost, and a warning if only the \
     watchdog's lines show it.",
);

pub(super) fn find(group: &Group) -> Option<Suspicion> {
    let number = first_disagreement(group)?;
    let mut camps = IndexMap::<_, Vec<&dyn Trail>>::new();
    for trail in group.trails.iter().map(AsRef::as_ref) {
        call_at(trail, number).into_iter().for_each(|id| camps.entry(id).or_default().push(trail));
    }
    camps.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
    let ((&usual, most), (&unusual, fewer)) = (camps.get_index(0)?, camps.get_index(1)?);
    // Without a majority, either side can be the wrong one.
    let odd: Vec<_> =
        camps.values().skip(usize::from(most.len() > fewer.len())).flatten().copied().collect();
    let doubt = odd.iter().find_map(|trail| trail.doubt());
    let advice = match doubt {
        Some(doubt) => format!("This may be a lost line and no real difference: {doubt}."),
        None => {
            format!("Find where the program's path or its tensors differ on {}.", whereabouts(&odd))
        }
    };
    let message = format!(
        "Call {number} of {} is {} on {}, but {} on {}. {advice}",
        group.name,
        group.call(unusual),
        name(fewer),
        group.call(usual),
        name(most),
    );
    let severity = if doubt.is_some() { Severity::Info } else { Severity::Error };
    let evidence = [fewer[0], most[0]].map(|trail| trail.place(Some(number)));
    let finding = MISMATCH.found(severity, name(&odd), message, evidence);
    Some(Suspicion { finding, suspects: odd.iter().map(|trail| trail.who()).collect() })
}

/// The earliest call at which some rank differs from the one that came furthest.
fn first_disagreement(group: &Group) -> Option<u64> {
    let trails = || group.trails.iter().map(AsRef::as_ref);
    let (leader_first, leader) =
        trails().max_by_key(|&trail| (end(trail), trail.calls().1.len()))?.calls();
    let difference = |trail: &dyn Trail| {
        let (first, ids) = trail.calls();
        let start = first.max(leader_first);
        let (own, leaders) =
            (ids.get((start - first) as usize..)?, leader.get((start - leader_first) as usize..)?);
        let differ = |(&a, &b): (&u32, &u32)| a != b && a != UNKNOWN_CALL && b != UNKNOWN_CALL;
        if leaders.starts_with(own) {
            None
        } else {
            Some(start + own.iter().zip(leaders).position(differ)? as u64)
        }
    };
    trails().filter_map(difference).min()
}
