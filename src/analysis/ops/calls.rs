//! Calls of operators, added up where they are alike.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::Entry;
use profsift_model::ops::{Class, Cost};
use serde::{Deserialize, Serialize};

use super::durations::Durations;
use crate::report::Place;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Calls(IndexMap<Kind, Alike, RandomState>);

/// All that calls must share to be added up. A kernel with no operator is a call by itself.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Kind {
    pub(super) op: Option<Arc<str>>,
    pub(super) class: Class,
    pub(super) is_backward: bool,
    pub(super) params: Arc<str>,
    /// The module or annotation, if `--group-by` asks for it.
    pub(super) group: Option<Arc<str>>,
    /// Of one call.
    pub(super) cost: Cost,
    pub(super) tensor_core: Option<bool>,
    /// The driver's name for the GPU.
    pub(super) device: Option<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Alike {
    pub(super) durations: Durations,
    pub(super) kernels: u64,
    /// The first call's main kernel.
    pub(super) example: (Arc<str>, Place),
}

impl Calls {
    pub(super) fn add(
        &mut self,
        kind: Kind,
        kernels: usize,
        nanos: u64,
        example: impl FnOnce() -> (Arc<str>, Place),
    ) {
        let alike = self.0.entry(kind).and_modify(|alike| alike.durations.add(nanos));
        let first = || Alike { durations: Durations::one(nanos), kernels: 0, example: example() };
        alike.or_insert_with(first).kernels += kernels as u64;
    }

    pub(super) fn merge(&mut self, later: Self) {
        for (kind, alike) in later.0 {
            match self.0.entry(kind) {
                Entry::Occupied(mut known) => {
                    known.get_mut().durations.merge(&alike.durations);
                    known.get_mut().kernels += alike.kernels;
                }
                Entry::Vacant(free) => drop(free.insert(alike)),
            }
        }
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Kind, &Alike)> {
        self.0.iter()
    }
}
