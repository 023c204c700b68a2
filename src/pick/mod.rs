//! Asks the model of NCCL's symmetric picker, and makes a report of its answers.

mod batch;
pub(crate) mod names;
mod screen;
pub(crate) mod size;
mod sweep;
mod tables;

use std::ops::RangeInclusive;

use profsift_formats::Row;
use profsift_model::gpu::Gpu;
use profsift_model::nccl::Version;
use profsift_model::nccl::symmetric::{self, Call, Communicator, Kernel, NoKernel};

pub(crate) use self::batch::batch;
use self::tables::{CandidateRow, ConditionRow, PickRow, RangeRow};
use crate::{Report, Schema};

pub(crate) const TABLES: &[&Schema] = &[
    PickRow::SCHEMA,
    RangeRow::SCHEMA,
    CandidateRow::SCHEMA,
    ConditionRow::SCHEMA,
    batch::BatchRow::SCHEMA,
];

/// One call, at one size or over a range.
pub(crate) struct Question {
    pub(crate) call: Call,
    /// Neither is 0, and the whole buffer of each fits in 64 bits.
    pub(crate) counts: RangeInclusive<u64>,
    pub(crate) comm: Communicator,
    pub(crate) gpu: Option<&'static Gpu>,
}

impl Question {
    pub(crate) fn answer(&self, explain: bool) -> Report {
        let counts = sweep::doublings(&self.counts);
        let stretches = sweep::stretches(&self.counts, |count| self.winner(count));
        let mut conditions = Vec::new();
        // A condition on the count holds from some count on, so a stretch's end has them all.
        for row in stretches.iter().flat_map(|stretch| ConditionRow::at(self, *stretch.end())) {
            if !conditions.contains(&row) {
                conditions.push(row);
            }
        }
        let mut report = Report::default();
        report.add(counts.iter().map(|&count| PickRow::at(self, count)));
        if counts.len() > 1 {
            report.add(stretches.iter().map(|stretch| RangeRow::over(self, stretch)));
        }
        report.add(counts.iter().flat_map(|&count| CandidateRow::at(self, count)));
        report.add(conditions);
        screen::add(self, explain, &mut report);
        report
    }

    fn call_of(&self, count: u64) -> Call {
        let mut call = self.call;
        call.count = count;
        call
    }

    fn bytes_of(&self, count: u64) -> u64 {
        count.saturating_mul(size::step(&self.call, self.comm.ranks))
    }

    fn winner(&self, count: u64) -> Result<Kernel, NoKernel> {
        symmetric::pick(&self.call_of(count), &self.comm).map(|best| best.kernel)
    }
}

fn approximation(version: Version) -> Option<String> {
    let read = symmetric::approximated_by(version)?;
    Some(format!(
        "approximate: NCCL {version} is newer than the model, so the rules are those of {read}"
    ))
}
