//! The latencies and bandwidths that a communicator's tuner works from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Collective;
use crate::nccl::{Algorithm, Protocol};

/// The columns of each algorithm, in order.
pub(super) const PROTOCOLS: [Protocol; 3] = [Protocol::Ll, Protocol::Ll128, Protocol::Simple];

/// The tuning table, as far as it is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Table {
    costs: BTreeMap<(Collective, Algorithm), [Cost; 3]>,
    threads: BTreeMap<Algorithm, [u32; 3]>,
}

/// One cell, in the tenths to which NCCL prints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cost {
    latency: u32,
    bandwidth: u32,
}

impl Cost {
    /// A bandwidth of 0 marks a choice that is not available.
    pub fn new(latency_us: f64, gbps: f64) -> Self {
        let tenths = |value: f64| (value * 10.0).round() as u32;
        Self { latency: tenths(latency_us), bandwidth: tenths(gbps) }
    }

    pub(super) fn latency_us(self) -> f64 {
        f64::from(self.latency) / 10.0
    }

    pub(super) fn gbps(self) -> f64 {
        f64::from(self.bandwidth) / 10.0
    }
}

impl Table {
    /// Whether no cost is known.
    pub fn is_empty(&self) -> bool {
        self.costs.is_empty()
    }

    /// Sets the costs under LL, LL128 and SIMPLE.
    pub fn set_costs(&mut self, collective: Collective, algorithm: Algorithm, costs: [Cost; 3]) {
        self.costs.insert((collective, algorithm), costs);
    }

    /// Sets the most threads in a block under LL, LL128 and SIMPLE.
    pub fn set_threads(&mut self, algorithm: Algorithm, threads: [u32; 3]) {
        self.threads.insert(algorithm, threads);
    }

    pub(super) fn costs(&self, collective: Collective, algorithm: Algorithm) -> Option<[Cost; 3]> {
        self.costs.get(&(collective, algorithm)).copied()
    }

    pub(super) fn threads(&self, algorithm: Algorithm, protocol: Protocol) -> Option<u32> {
        Some(self.threads.get(&algorithm)?[column(protocol)?])
    }
}

pub(super) fn column(protocol: Protocol) -> Option<usize> {
    PROTOCOLS.iter().position(|known| *known == protocol)
}
