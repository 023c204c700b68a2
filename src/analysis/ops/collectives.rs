//! NCCL's kernels, with the sizes that PyTorch recorded for them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use profsift_formats::Row;
use profsift_model::Collective;
use profsift_model::ops::Element;
use serde::{Deserialize, Serialize};

use crate::Report;
use crate::analysis::times::Times;

/// NCCL's kernels for the same collective and size. Their time includes waiting for other ranks.
#[derive(Row)]
#[table("ops.collectives")]
pub(super) struct CollectiveRow {
    /// The collective, in NCCL's spelling.
    #[column(key)]
    routine: Option<&'static str>,
    /// The larger of its elements in and out.
    #[column(key)]
    count: Option<u64>,
    /// Their type.
    #[column(key)]
    datatype: Option<&'static str>,
    /// The size of the process group.
    #[column(key)]
    nranks: Option<u32>,
    /// The size of one call.
    bytes: Option<u64>,
    /// The kernels.
    calls: u64,
    /// The sum of their durations.
    #[column(cost)]
    duration_ns: u128,
    /// Bytes over time: a lower bound.
    algbw_gbps: Option<f64>,
    /// The same, scaled to what crosses a link.
    busbw_gbps: Option<f64>,
    /// The sample standard deviation of a kernel's duration.
    stddev_ns: Option<f64>,
}

/// What is known about one collective call.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Message {
    pub(super) routine: Option<Collective>,
    pub(super) count: Option<u64>,
    pub(super) element: Option<Element>,
    pub(super) ranks: Option<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Collectives(BTreeMap<Message, Times>);

/// A name that is part of another comes after it.
const ROUTINES: [(&str, Collective); 11] = [
    ("AllReduce", Collective::AllReduce),
    ("AllGather", Collective::AllGather),
    ("ReduceScatter", Collective::ReduceScatter),
    ("AlltoAll", Collective::AllToAll),
    ("Broadcast", Collective::Broadcast),
    ("SendRecv", Collective::SendRecv),
    ("Reduce", Collective::Reduce),
    ("Gather", Collective::Gather),
    ("Scatter", Collective::Scatter),
    ("Send", Collective::Send),
    ("Recv", Collective::Recv),
];

/// The collective in a name such as `_allgather_base`, `nccl:all_reduce` or a kernel's.
pub(super) fn routine_in(name: &str) -> Option<Collective> {
    let name = name.replace('_', "").to_ascii_lowercase();
    ROUTINES.iter().find(|(own, _)| name.contains(&own.to_ascii_lowercase())).map(|found| found.1)
}

impl Collectives {
    pub(super) fn add(&mut self, message: Message, times: Times) {
        self.0.entry(message).and_modify(|known| known.merge(times)).or_insert(times);
    }

    pub(super) fn merge(&mut self, later: Self) {
        later.0.into_iter().for_each(|(message, times)| self.add(message, times));
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn report(&self, report: &mut Report) {
        if !self.0.is_empty() {
            let mut rows: Vec<_> =
                self.0.iter().map(|(&message, times)| row(message, times)).collect();
            rows.sort_by_key(|row| Reverse(row.duration_ns));
            report.add(rows);
        }
    }
}

fn row(Message { routine, count, element, ranks }: Message, times: &Times) -> CollectiveRow {
    let bytes = count.zip(element).and_then(|(count, element)| count.checked_mul(element.size()));
    let mean_ns = times.mean_ns().filter(|&nanos| nanos > 0.0);
    let algbw_gbps = bytes.zip(mean_ns).map(|(bytes, nanos)| bytes as f64 / nanos);
    let bus_factor = routine.zip(ranks).map(|(routine, ranks)| routine.bus_factor(ranks));
    CollectiveRow {
        routine: ROUTINES.iter().find(|(_, own)| Some(*own) == routine).map(|found| found.0),
        count,
        datatype: element.map(Element::name),
        nranks: ranks,
        bytes,
        calls: times.calls,
        duration_ns: times.total_ns,
        algbw_gbps,
        busbw_gbps: algbw_gbps.zip(bus_factor).map(|(algbw, factor)| algbw * factor),
        stddev_ns: times.stddev_ns(),
    }
}
