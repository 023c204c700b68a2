//! Communicators whose set-up is not seen to end.

use std::collections::HashSet;

use super::Job;
use crate::analysis::hang::ranks;
use crate::analysis::nccl::communicators::{Communicator, Seat};
use crate::report::{Finding, Rule, Severity, counted};

pub(super) const INIT_INCOMPLETE: Rule = Rule::new(
    "nccl.init_incomplete",
    "A warning: ranks log Init START, and none of their communicator logs Init COMPLETE. An error \
     if those processes also warn. Only info if some rank completes, since a killed process loses \
     its last lines.",
);

pub(super) fn init_incomplete(job: &Job) -> Option<Finding> {
    let is_stuck = |seat: &Seat| {
        let started =
            seat.comm.member.as_ref().is_some_and(|member| member.complete_line.is_none());
        started && seat.comm.sequence.ids.is_empty() && !seat.comm.was_destroyed
    };
    let affected: Vec<_> =
        job.communicators.iter().filter(|one| one.seats.iter().any(is_stuck)).collect();
    let none_completed = |one: &&&Communicator| one.seats.iter().all(is_stuck);
    let communicator = affected.iter().find(none_completed).or(affected.first())?;
    let stuck: Vec<_> = communicator.seats.iter().filter(|seat| is_stuck(seat)).collect();

    let stuck_processes: HashSet<_> =
        stuck.iter().map(|seat| std::ptr::from_ref(seat.process)).collect();
    let is_stuck_process = |&place: &usize| {
        stuck_processes.contains(&std::ptr::from_ref(&job.summary.processes[place]))
    };
    let warning =
        job.summary.warnings.values().rfind(|group| group.processes.iter().any(is_stuck_process));
    let (severity, advice) = match (none_completed(&communicator), warning) {
        (false, _) => (
            Severity::Info,
            "Other ranks completed, so these lines were probably lost when the job was killed."
                .into(),
        ),
        (true, Some(warning)) => {
            (Severity::Error, format!("Start from their warning: {}", warning.first_message))
        }
        (true, None) => (
            Severity::Warning,
            "Check that every rank starts, and that the hosts reach each other.".into(),
        ),
    };
    let mut message = format!(
        "Init START of {} is in the log, and Init COMPLETE is not seen.",
        communicator.name()
    );
    if severity != Severity::Info {
        message += &absent(communicator)
            .map(|absent| format!(" Not seen to start at all: {absent}."))
            .unwrap_or_default();
    }
    if affected.len() > 1 {
        message +=
            &format!(" The same goes for {}.", counted(affected.len() - 1, "more communicator"));
    }
    let starts = stuck
        .iter()
        .filter_map(|seat| Some(seat.process.place(seat.comm.member.as_ref()?.start_line?)));
    let subject = ranks(stuck.iter().filter_map(|seat| seat.comm.rank()));
    Some(INIT_INCOMPLETE.found(severity, subject, format!("{message} {advice}"), starts))
}

fn absent(communicator: &Communicator) -> Option<String> {
    let seen = communicator.seats.iter().filter_map(|seat| seat.comm.rank()).collect();
    super::unseen_ranks(communicator.nranks, &seen)
}
