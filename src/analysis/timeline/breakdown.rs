//! Splits a GPU's time into compute, communication, copies and idleness.

use serde::{Deserialize, Serialize};

use super::activity::Launched;
use super::recording::{PerName, Span, Work, WorkKind};

/// Times during which at least one event of a kind ran, in nanoseconds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Breakdown {
    pub(super) span: u64,
    pub(super) busy: u64,
    pub(super) compute: u64,
    pub(super) communication: u64,
    /// Compute or communication.
    pub(super) kernels: u64,
}

/// The length of the union of spans that arrive by start.
struct Union {
    nanos: u64,
    until: i64,
}

impl Breakdown {
    /// `work` is by start.
    pub(super) fn of(work: &[&Launched], is_communication: &PerName<bool>) -> Self {
        let [mut busy, mut compute, mut communication, mut kernels] = [Union::EMPTY; 4];
        for Work { span, kind, name, .. } in work.iter().map(|launched| launched.work) {
            busy.add(span);
            if kind == WorkKind::Kernel {
                kernels.add(span);
                if is_communication[name] { &mut communication } else { &mut compute }.add(span);
            }
        }
        Self {
            span: work.first().map_or(0, |first| busy.until.abs_diff(first.work.span.start())),
            busy: busy.nanos,
            compute: compute.nanos,
            communication: communication.nanos,
            kernels: kernels.nanos,
        }
    }

    pub(super) fn idle(self) -> u64 {
        self.span.saturating_sub(self.busy)
    }

    pub(super) fn exposed_communication(self) -> u64 {
        self.kernels.saturating_sub(self.compute)
    }

    pub(super) fn exposed_copies(self) -> u64 {
        self.busy.saturating_sub(self.kernels)
    }

    pub(super) fn overlap_pct(self) -> Option<f64> {
        let hidden = self.communication.saturating_sub(self.exposed_communication());
        (self.communication > 0).then(|| 100.0 * hidden as f64 / self.communication as f64)
    }

    /// The share of the span that `nanos` is, from 0 to 100.
    pub(super) fn pct(self, nanos: u64) -> f64 {
        100.0 * nanos as f64 / self.span.max(1) as f64
    }
}

impl Union {
    const EMPTY: Self = Self { nanos: 0, until: i64::MIN };

    fn add(&mut self, span: Span) {
        self.nanos += span.end().max(self.until).abs_diff(span.start().max(self.until));
        self.until = self.until.max(span.end());
    }
}
