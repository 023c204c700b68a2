//! What each kernel computed: its operator, its cost and its distance from the roofline.

mod calls;
mod collectives;
mod durations;
mod findings;
mod host;
mod kernel_row;
pub(super) mod pyprof;
mod roofline;
mod screen;
mod summary;
pub(super) mod trace;

use std::collections::BTreeSet;
use std::sync::Arc;

use profsift_formats::{Row, Schema};
use serde::{Deserialize, Serialize};

use self::calls::Calls;
use self::collectives::{CollectiveRow, Collectives};
use self::host::{HostOperators, HostRow};
use self::kernel_row::KernelRow;
use self::roofline::Roofs;
use self::summary::{ClassRow, Summary, SummaryRow};
use super::{Analysis, Request};
use crate::report::Rule;
use crate::{Error, Report};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Operators {
    calls: Calls,
    collectives: Collectives,
    /// Only from traces with no GPU work.
    host: HostOperators,
    /// The traces in which no operator has shapes.
    shapeless: BTreeSet<Arc<str>>,
}

impl Analysis for Operators {
    const TABLES: &[&Schema] =
        &[SummaryRow::SCHEMA, ClassRow::SCHEMA, CollectiveRow::SCHEMA, HostRow::SCHEMA];
    const STREAMS: &[&Schema] = &[KernelRow::SCHEMA];
    const RULES: &[Rule] = &[findings::NO_TENSOR_CORES, findings::BELOW_ROOFLINE];

    fn merge(&mut self, later: Self) {
        self.calls.merge(later.calls);
        self.collectives.merge(later.collectives);
        self.host.merge(later.host);
        self.shapeless.extend(later.shapeless);
    }

    fn keys(&self) -> usize {
        self.calls.len() + self.collectives.len() + self.host.len()
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        if self.calls.len() > 0 {
            let summary = Summary::new(&self.calls, &Roofs::new(request.options));
            report.streams.push((KernelRow::SCHEMA, summary.whole().kernels));
            report.add(summary.rows(request.options.group_by));
            report.add(summary.class_rows());
            report.findings.extend(findings::findings(&summary));
            screen::show(&summary, request.options.group_by, report);
        }
        self.collectives.report(report);
        self.host.report(request.options.group_by, report);
        screen::advise_shapes(&self.shapeless, request, report);
        Ok(())
    }
}

fn direction(is_backward: bool) -> &'static str {
    if is_backward { "bprop" } else { "fprop" }
}
