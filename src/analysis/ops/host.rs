//! The operators of traces that have no GPU work.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use profsift_formats::Row;
use profsift_model::ops::{Class, Cost};
use serde::{Deserialize, Serialize};

use super::direction;
use crate::Report;
use crate::options::GroupBy;

/// An operator's calls on the host, in a trace with no GPU work. Work is costed on one level only.
#[derive(Row)]
#[table("ops.cpu")]
pub(super) struct HostRow<'a> {
    /// The operator.
    #[column(key)]
    op: Option<&'a str>,
    /// The kind of work.
    #[column(key)]
    class: Option<&'static str>,
    /// `fprop` or `bprop`.
    #[column(key)]
    direction: Option<&'static str>,
    /// Shapes and types.
    #[column(key)]
    params: Option<&'a str>,
    /// Its calls.
    calls: u64,
    /// Their time with the operators inside them, so this column counts some time twice.
    duration_ns: Option<u128>,
    /// Their time without the operators inside them.
    #[column(cost)]
    self_ns: u128,
    /// Floating-point operations by formula.
    #[column(unit = Count)]
    flops: Option<u128>,
    /// The least memory traffic by formula.
    bytes: Option<u128>,
    /// TFLOP/s, over the calls that have a cost.
    tflops: Option<f64>,
    /// The memory rate, over the same calls.
    gbps: Option<f64>,
    /// The class, module or annotation of `--group-by`.
    #[column(key)]
    group: Option<&'a str>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct HostKind {
    pub(super) op: Arc<str>,
    pub(super) class: Class,
    pub(super) is_backward: bool,
    pub(super) params: Arc<str>,
    pub(super) group: Option<Arc<str>>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct HostTotals {
    calls: u64,
    nanos: u128,
    self_ns: u128,
    costed_ns: u128,
    flops: Option<u128>,
    bytes: Option<u128>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct HostOperators(BTreeMap<HostKind, HostTotals>);

impl HostTotals {
    pub(super) fn one(nanos: u64, self_ns: u64, cost: Cost) -> Self {
        let (nanos, self_ns) = (nanos.into(), self_ns.into());
        let (flops, bytes) = (cost.flops.map(u128::from), cost.bytes.map(u128::from));
        let costed_ns = if cost.is_known() { nanos } else { 0 };
        Self { calls: 1, nanos, self_ns, costed_ns, flops, bytes }
    }

    fn merge(&mut self, other: Self) {
        let sum =
            |own: Option<u128>, other| own.into_iter().chain(other).reduce(u128::saturating_add);
        self.calls += other.calls;
        self.nanos += other.nanos;
        self.self_ns += other.self_ns;
        self.costed_ns += other.costed_ns;
        (self.flops, self.bytes) = (sum(self.flops, other.flops), sum(self.bytes, other.bytes));
    }
}

impl HostOperators {
    pub(super) fn add(&mut self, kind: HostKind, totals: HostTotals) {
        self.0.entry(kind).or_default().merge(totals);
    }

    pub(super) fn merge(&mut self, later: Self) {
        later.0.into_iter().for_each(|(kind, totals)| self.add(kind, totals));
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn report(&self, group_by: Option<GroupBy>, report: &mut Report) {
        if self.0.is_empty() {
            return;
        }
        let mut groups: BTreeMap<_, HostTotals> = BTreeMap::new();
        for (kind, &totals) in &self.0 {
            let class = kind.class.name();
            let key = match group_by {
                None => (Some(kind), Some(class), None),
                Some(GroupBy::Class) => (None, Some(class), Some(class)),
                Some(_) => (None, None, kind.group.as_deref()),
            };
            groups.entry(key).or_default().merge(totals);
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|(_, totals)| Reverse(totals.self_ns));
        report.add(groups.into_iter().map(|((kind, class, group), totals)| {
            let per_ns = |amount: Option<u128>| {
                amount
                    .filter(|_| totals.costed_ns > 0)
                    .map(|sum| sum as f64 / totals.costed_ns as f64)
            };
            HostRow {
                op: kind.map(|kind| &*kind.op),
                class,
                direction: kind.map(|kind| direction(kind.is_backward)),
                params: kind.map(|kind| &*kind.params).filter(|params| !params.is_empty()),
                calls: totals.calls,
                duration_ns: kind.map(|_| totals.nanos),
                self_ns: totals.self_ns,
                flops: totals.flops,
                bytes: totals.bytes,
                tflops: per_ns(totals.flops).map(|rate| rate / 1e3),
                gbps: per_ns(totals.bytes),
                group,
            }
        }));
        let columns = ["group", "op", "direction", "params", "calls", "self_ns", "tflops", "gbps"];
        report.show(HostRow::SCHEMA, "Operators on the host (no GPU work was recorded)", &columns);
    }
}
