//! What a profiler saw on the host and on the GPUs, in no profiler's own terms.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

/// The events of one file, in any order, on one clock.
#[derive(Default)]
pub(crate) struct Recording {
    pub(crate) names: Names,
    /// Without it, each device's number stands for its rank.
    pub(crate) rank: Option<u32>,
    pub(crate) world_size: Option<u32>,
    /// The time from which `--window` counts. Without it, the first event's.
    pub(crate) origin: Option<i64>,
    /// Whether the repeats of an outer annotation are the steps, where none is marked as one.
    pub(crate) steps_from_repeats: bool,
    pub(crate) work: Vec<Work>,
    pub(crate) calls: Vec<HostCall>,
    pub(crate) ranges: Vec<Range>,
}

/// A stretch of time in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    start: i64,
    end: i64,
}

/// A kernel, a copy or a memset on a GPU.
#[derive(Clone, Copy)]
pub(crate) struct Work {
    pub(crate) span: Span,
    pub(crate) kind: WorkKind,
    pub(crate) name: Name,
    pub(crate) device: u32,
    /// That of the host call that launched it. It must be unique across the file's processes.
    pub(crate) correlation: Option<u64>,
    pub(crate) bytes: Option<u64>,
    /// The line in the file, or 0 where it has no lines.
    pub(crate) line: u32,
    /// The reader's own, to find what else it knows about this event.
    pub(crate) detail: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WorkKind {
    Kernel,
    Copy { direction: CopyDirection, pageable: bool },
    Memset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum CopyDirection {
    HostToDevice,
    DeviceToHost,
    WithinDevice,
    BetweenDevices,
    Other,
}

/// A call of the GPU's runtime or driver, such as `cudaLaunchKernel`.
#[derive(Clone, Copy)]
pub(crate) struct HostCall {
    pub(crate) span: Span,
    pub(crate) thread: Thread,
    pub(crate) name: Name,
    pub(crate) correlation: Option<u64>,
    /// The line in the file, or 0 where it has no lines.
    pub(crate) line: u32,
}

/// A labelled stretch of a host thread.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub(crate) span: Span,
    pub(crate) thread: Thread,
    pub(crate) kind: RangeKind,
    /// Without parts that differ from call to call, such as `, op_id = 7`.
    pub(crate) name: Name,
    /// The reader's own, to find what else it knows about this range.
    pub(crate) detail: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RangeKind {
    /// One of the framework's operators.
    Operator,
    /// The program's own label. One named `ProfilerStep#N` is step N.
    Annotation,
    /// The call of an `nn.Module`.
    Module,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Thread {
    pub(crate) process: u32,
    pub(crate) id: u32,
}

/// A text's number in [`Names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name(u32);

/// Each distinct text once.
#[derive(Default)]
pub(crate) struct Names(IndexSet<Arc<str>, RandomState>);

impl Span {
    /// An end before the start gives an empty span. Times are cut to 146 years either way, so
    /// that no difference overflows.
    pub(crate) fn new(start: i64, end: i64) -> Self {
        const LIMIT: i64 = i64::MAX / 2;
        let start = start.clamp(-LIMIT, LIMIT);
        Self { start, end: end.clamp(start, LIMIT) }
    }

    pub(crate) fn start(self) -> i64 {
        self.start
    }

    pub(crate) fn end(self) -> i64 {
        self.end
    }

    pub(crate) fn middle(self) -> i64 {
        self.start.midpoint(self.end)
    }

    pub(crate) fn nanos(self) -> u64 {
        self.end.abs_diff(self.start)
    }

    pub(crate) fn holds(self, time: i64) -> bool {
        (self.start..self.end).contains(&time)
    }

    pub(crate) fn shared_nanos(self, other: Self) -> u64 {
        Self::new(self.start.max(other.start), self.end.min(other.end)).nanos()
    }
}

impl Names {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn intern(&mut self, text: &str) -> Name {
        let known = self.0.get_index_of(text);
        Name(known.unwrap_or_else(|| self.0.insert_full(text.into()).0) as u32)
    }

    /// Judges every text once, for facts that many events would ask about.
    pub(crate) fn map<T>(&self, judge: impl FnMut(&Arc<str>) -> T) -> PerName<T> {
        PerName(self.0.iter().map(judge).collect())
    }
}

impl std::ops::Index<Name> for Names {
    type Output = Arc<str>;

    fn index(&self, name: Name) -> &Arc<str> {
        &self.0[name.0 as usize]
    }
}

/// A value for each of the [`Names`].
pub(crate) struct PerName<T>(Vec<T>);

impl<T> std::ops::Index<Name> for PerName<T> {
    type Output = T;

    fn index(&self, name: Name) -> &T {
        &self.0[name.0 as usize]
    }
}

impl CopyDirection {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::HostToDevice => "host to device",
            Self::DeviceToHost => "device to host",
            Self::WithinDevice => "within the device",
            Self::BetweenDevices => "between devices",
            Self::Other => "other",
        }
    }
}
