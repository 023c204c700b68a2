//! `nccl.choices`

use std::cmp::Reverse;
use std::collections::BTreeMap;

use profsift_formats::Row;
use profsift_model::nccl::{Algorithm, Protocol};

use crate::analysis::nccl::Summary;
use crate::analysis::nccl::call::{Choice, Estimate, Named, Routine};

/// Tuning lines that say the same, those that stand for the most bytes first.
#[derive(Row)]
#[table("nccl.choices")]
pub(in crate::analysis::nccl) struct ChoiceRow {
    /// The routine, from the line or else from its call.
    #[column(key)]
    routine: Option<Routine>,
    /// As printed: one call's own size from 2.24; before, the whole buffer of all merged calls.
    #[column(key)]
    bytes: u64,
    /// The algorithm.
    algo: Named<Algorithm>,
    /// The protocol.
    protocol: Option<Named<Protocol>>,
    /// The channels that run the call, from 2.24.
    channels: Option<u32>,
    /// The tuner's estimate, not a measurement; up to 2.23.
    est_time_us: Option<f64>,
    /// The number of such lines.
    calls: u64,
    /// The symmetric kernel.
    kernel: Option<std::sync::Arc<str>>,
}

impl ChoiceRow {
    pub(super) fn all(summary: &Summary) -> Vec<Self> {
        let mut lines = BTreeMap::<Choice, u64>::new();
        for (choice, calls) in &summary.choices {
            *lines.entry(Choice { works: None, ..choice.clone() }).or_default() += calls;
        }
        let row = |(choice, calls): (Choice, u64)| {
            let Choice { routine, bytes, algo, protocol, channels, estimate, kernel, .. } = choice;
            let est_time_us = estimate.map(Estimate::micros);
            Self { routine, bytes, algo, protocol, channels, est_time_us, calls, kernel }
        };
        let mut rows: Vec<_> = lines.into_iter().map(row).collect();
        rows.sort_by_key(|row| Reverse(u128::from(row.bytes) * u128::from(row.calls)));
        rows
    }
}
