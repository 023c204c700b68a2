//! Hands the logged call sequences to the comparison, with what is doubtful about them.

use super::Job;
use crate::analysis::hang::{CallId, Group, Trail};
use crate::analysis::nccl::communicators::{Communicator, Seat};
use crate::report::{Finding, Rule, Severity, listed};

pub(super) const NOT_COMPARABLE: Rule = Rule::new(
    "nccl.not_comparable",
    "Info: calls were logged, but nothing says which ranks share a communicator, so their \
     sequences were not compared.",
);

pub(super) fn groups<'a>(job: &Job<'a>) -> Vec<Group<'a>> {
    let summary = job.summary;
    let group = |communicator: &Communicator<'a>| {
        let most_calls =
            communicator.seats.iter().map(|seat| seat.comm.sequence.ids.len()).max().unwrap_or(0);
        let nranks = communicator.nranks;
        Group {
            name: communicator.name(),
            size: nranks as usize,
            trails: communicator
                .seats
                .iter()
                .map(|&seat| Box::new(Logged { seat, most_calls }) as _)
                .collect(),
            describe: Box::new(move |id| {
                summary
                    .calls
                    .keys()
                    .find(|shape| shape.call_id() == id)
                    .map(|shape| shape.describe())
            }),
        }
    };
    job.communicators.iter().filter(|one| has_calls(one) && one.is_certain()).map(group).collect()
}

pub(super) fn not_comparable(job: &Job) -> Option<Finding> {
    let is_lost = |one: &&Communicator| {
        one.nranks > 1 && one.seats.len() > 1 && has_calls(one) && !one.is_certain()
    };
    let lost: Vec<_> = job.communicators.iter().filter(is_lost).collect();
    let sizes: std::collections::BTreeSet<_> = lost.iter().map(|one| one.nranks).collect();
    let subject = format!("communicators of {} ranks", listed(sizes.iter().rev(), 4));
    let message = "Their calls cannot be compared, since the log does not say which ranks belong together. \
                   Give one job's logs, with INIT in NCCL_DEBUG_SUBSYS, from NCCL 2.16 or later.";
    let with_calls = lost.first()?.seats.iter().find(|seat| !seat.comm.sequence.ids.is_empty())?;
    let evidence = with_calls.process.place(with_calls.comm.sequence.line(0));
    Some(NOT_COMPARABLE.found(Severity::Info, subject, message, [evidence]))
}

fn has_calls(communicator: &Communicator) -> bool {
    communicator.seats.iter().any(|seat| !seat.comm.sequence.ids.is_empty())
}

struct Logged<'a> {
    seat: Seat<'a>,
    /// The most that any rank of the communicator logged.
    most_calls: usize,
}

impl Trail for Logged<'_> {
    fn rank(&self) -> Option<u32> {
        self.seat.comm.rank()
    }

    fn who(&self) -> String {
        let process = self.seat.process;
        format!(
            "pid {} on {}",
            process.pid.unwrap_or_default(),
            process.host.as_deref().unwrap_or("?")
        )
    }

    fn calls(&self) -> (u64, &[CallId]) {
        (1, &self.seat.comm.sequence.ids)
    }

    fn place(&self, number: Option<u64>) -> String {
        let Seat { process, comm } = self.seat;
        let set_up =
            || comm.member.as_ref().and_then(|member| member.complete_line.or(member.start_line));
        let line = number
            .map(|number| comm.sequence.line(number.saturating_sub(1) as usize))
            .or_else(set_up);
        line.map_or_else(|| process.file.to_string(), |line| process.place(line).to_string())
    }

    fn doubt(&self) -> Option<&'static str> {
        // A program's first few collectives are where one rank fails to arrive.
        const START_OF_JOB: usize = 4;
        let Seat { process, comm } = self.seat;
        let counts_from_start =
            comm.sequence.first_op_count == 0 && comm.sequence.last_op_count > 0;
        if process.file_lost_records {
            Some(
                "the file has torn or missing records; NCCL_DEBUG_FILE=nccl.%h.%p.log keeps them whole",
            )
        } else if comm.member.is_none() && !counts_from_start {
            Some("without Init lines, the log is not known to start at the first call")
        } else if self.most_calls > START_OF_JOB
            && process.comms.iter().all(|comm| comm.sequence.ids.is_empty())
        {
            Some("the process logs no call at all, so it may lack COLL in NCCL_DEBUG_SUBSYS")
        } else {
            None
        }
    }

    fn has_finished(&self) -> bool {
        self.seat.comm.was_destroyed
    }
}
