//! Ranks that are not seen to reach the call at which the others stop.

use super::{Group, Suspicion, Trail, call_at, end, name, whereabouts};
use crate::report::{Rule, Severity, counted};

pub(in crate::analysis) const RANK_BEHIND: Rule = Rule::new(
    "nccl.rank_behind",
    "A warning: at most half of a communicator's ranks are not seen to reach the call at which all \
     the others stop. An error beside a watchdog timeout. Only info if the ranks stop at scattered \
     calls, the last call is seen to finish, or records may have been lost.",
);

pub(super) fn find(group: &Group, timed_out: bool) -> Option<Suspicion> {
    let trails = || group.trails.iter().map(AsRef::as_ref);
    let furthest = trails().map(end).max()?;
    let (leaders, mut behind): (Vec<&dyn Trail>, Vec<_>) =
        trails().partition(|&trail| end(trail) == furthest);
    behind.sort_by_key(|&trail| end(trail));
    let (last, missed) = (*behind.first()?, end(behind[0]));
    let doubt = if behind.len() > leaders.len() {
        Some("the ranks stop at scattered calls, as in a job that is still running or was killed")
    } else if leaders.iter().any(|leader| leader.has_finished()) {
        Some("the others are seen to finish, so this rank's record just ends early")
    } else {
        behind.iter().find_map(|trail| trail.doubt())
    };
    let call =
        call_at(leaders[0], missed).map(|id| format!(" ({})", group.call(id))).unwrap_or_default();
    let advice = match doubt {
        Some(doubt) => format!("This need not be a hang: {doubt}."),
        None => format!(
            "Look at what {} is doing, for example with `py-spy dump`.",
            whereabouts(&behind)
        ),
    };
    let stuck: Vec<_> = behind.iter().copied().filter(|&trail| end(trail) == missed).collect();
    let message = format!(
        "Call {missed} of {}{call} is not seen in the log of {}, while {} reached call {}. {advice}",
        group.name,
        name(&stuck),
        counted(leaders.len(), "rank"),
        furthest - 1,
    );
    let severity = match (doubt, timed_out) {
        (Some(_), _) => Severity::Info,
        (None, false) => Severity::Warning,
        (None, true) => Severity::Error,
    };
    let own_last = last.calls().1.last().map(|_| missed - 1);
    let evidence = [last.place(own_last), leaders[0].place(Some(missed.max(leaders[0].calls().0)))];
    let finding = RANK_BEHIND.found(severity, name(&behind), message, evidence);
    Some(Suspicion { finding, suspects: behind.iter().map(|trail| trail.who()).collect() })
}
