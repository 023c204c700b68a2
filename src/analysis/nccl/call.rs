//! What a call asks for, and what the tuner chose for it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use profsift_formats::nccl::{Call, CopyEngineTuning, SymmetricTuning, Tuning};
use profsift_formats::{Cell, Kind, Printed, Value};
use profsift_model::nccl::{Algorithm, Protocol};
use profsift_model::units::with_commas;
use profsift_model::{Collective, DataType, ReduceOp};
use serde::{Deserialize, Serialize};

use crate::analysis::hang::{self, CallId};

/// A name that profsift knows, or else the log's own in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Named<T> {
    Known(T),
    Other(Arc<String>),
}

pub(super) type Routine = Named<Collective>;

/// Everything about a call that does not depend on who made it, or when.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Shape {
    pub(super) routine: Routine,
    pub(super) count: Option<u64>,
    pub(super) datatype: DataType,
    pub(super) nranks: u32,
    pub(super) reduce_op: ReduceOp,
    pub(super) root: i32,
}

/// What one tuning line says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Choice {
    pub(super) routine: Option<Routine>,
    pub(super) bytes: u64,
    pub(super) algo: Named<Algorithm>,
    pub(super) protocol: Option<Named<Protocol>>,
    pub(super) channels: Option<u32>,
    pub(super) estimate: Option<Estimate>,
    pub(super) kernel: Option<Arc<str>>,
    /// How many calls share a symmetric kernel's launch.
    pub(super) works: Option<u32>,
}

/// The tuner's prediction in microseconds, as bits so that it can be a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Estimate(u64);

impl Estimate {
    pub(super) fn new(micros: f64) -> Self {
        Self(micros.to_bits())
    }

    pub(super) fn micros(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl<T: Copy> Named<T> {
    pub(super) fn known(&self) -> Option<T> {
        match self {
            Self::Known(known) => Some(*known),
            Self::Other(_) => None,
        }
    }

    #[cold]
    fn other(name: &str) -> Self {
        Self::Other(name.to_lowercase().into())
    }

    fn printed(printed: Printed<T>, is_unknown_name: bool) -> Self {
        if is_unknown_name { Self::other(printed.text) } else { Self::Known(printed.value) }
    }
}

impl<T: Cell> Cell for Named<T> {
    const KIND: Kind = Kind::Text;

    fn value(&self) -> Value<'_> {
        match self {
            Self::Known(known) => known.value(),
            Self::Other(name) => name.as_str().value(),
        }
    }
}

/// A name in one word, with no loop for the short ones: each file hashes each of its shapes anew.
fn packed(name: &str) -> u64 {
    let bytes = name.as_bytes();
    let word = |four: &[u8; 4]| u64::from(u32::from_le_bytes(*four));
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(start), Some(end)) if bytes.len() <= 13 => {
            (word(start) << 32 | word(end)) ^ bytes.len() as u64
        }
        _ => bytes.iter().fold(0, |word, &byte| word.rotate_left(7) ^ u64::from(byte)),
    }
}

impl Routine {
    #[inline(always)]
    fn from_log(name: &str) -> Self {
        Collective::from_name(name).map_or_else(|| Self::other(name), Self::Known)
    }

    pub(super) fn is_point_to_point(&self) -> bool {
        self.known().is_some_and(Collective::is_point_to_point)
    }
}

/// Every call is looked up by its shape, so this hashes two words instead of a dozen fields.
impl Hash for Shape {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let routine = self.routine.known().map_or(u8::MAX, |known| known as u8);
        let size = self.datatype.size().unwrap_or_default();
        hasher.write_u64(self.count.unwrap_or_default() ^ size << 56);
        hasher
            .write_u64(u64::from(routine) ^ u64::from(self.nranks) << 8 ^ (self.root as u64) << 32);
    }
}

impl Shape {
    #[inline(always)]
    pub(super) fn of(call: &Call) -> Self {
        let &Call { routine, count, datatype, nranks, reduce_op, root, .. } = call;
        let routine = Routine::from_log(routine);
        // A peer is no part of a pattern, and sizes times peers would be very many shapes.
        let root = if routine.is_point_to_point() { 0 } else { root };
        Self { routine, count, datatype, nranks, reduce_op, root }
    }

    /// Leaves out the reduction and the root where they mean nothing, since ranks may differ there.
    pub(super) fn call_id(&self) -> CallId {
        let Self { routine, count, datatype, reduce_op, root, .. } = self;
        let means = |test: fn(Collective) -> bool| routine.known().is_some_and(test);
        let name = match routine {
            Named::Known(known) => packed(known.name()),
            Named::Other(name) => packed(name),
        };
        let reduction = if means(Collective::reduces) { packed(reduce_op.name()) } else { 0 };
        let root = if means(Collective::has_root) { *root as u64 } else { 0 };
        hang::call_id([name, packed(datatype.name()), reduction, count.unwrap_or(u64::MAX), root])
    }

    /// `reduce of 1,024 float32, max, root 3`.
    pub(super) fn describe(&self) -> String {
        let count = self.count.map(|count| with_commas(count.into()) + " ").unwrap_or_default();
        let mut text = format!("{} of {count}{}", self.routine.value(), self.datatype);
        let routine = self.routine.known();
        if routine.is_some_and(Collective::reduces) && self.reduce_op != ReduceOp::Sum {
            text += &format!(", {}", self.reduce_op);
        }
        if routine.is_some_and(Collective::has_root) {
            text += &format!(", root {}", self.root);
        }
        text
    }

    /// The count times the size of an element.
    pub(super) fn bytes(&self) -> Option<u64> {
        self.datatype.bytes(self.count?)
    }
}

/// The size and the estimate nearly always decide the rest.
impl Hash for Choice {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.bytes);
        hasher.write_u64(self.estimate.map_or(self.channels.unwrap_or(0).into(), |time| time.0));
    }
}

impl Choice {
    pub(super) fn classic(line: &Tuning) -> Self {
        let Tuning { algo, protocol, .. } = *line;
        let channels = line.last_channel.zip(line.first_channel);
        Self {
            protocol: Some(Named::printed(protocol, protocol.value == Protocol::Unknown(None))),
            channels: channels.and_then(|(last, first)| last.checked_sub(first)?.checked_add(1)),
            estimate: line.est_time_us.map(|time| Estimate::new(time.value)),
            ..Self::new(
                line.routine,
                line.bytes,
                Named::printed(algo, algo.value == Algorithm::Unknown(None)),
            )
        }
    }

    pub(super) fn symmetric(line: &SymmetricTuning) -> Self {
        Self {
            channels: Some(line.channels),
            kernel: Some(line.kernel.into()),
            works: line.works,
            ..Self::new(Some(line.routine), line.bytes, Named::Known(Algorithm::Symmetric))
        }
    }

    pub(super) fn copy_engine(line: &CopyEngineTuning) -> Self {
        Self::new(Some(line.routine), line.bytes, Named::Known(Algorithm::CopyEngine))
    }

    fn new(routine: Option<&str>, bytes: u64, algo: Named<Algorithm>) -> Self {
        let routine = routine.map(Routine::from_log);
        Self {
            routine,
            bytes,
            algo,
            protocol: None,
            channels: None,
            estimate: None,
            kernel: None,
            works: None,
        }
    }

    /// The bytes that a line like this one prints for a call of `shape`.
    pub(super) fn bytes_for(&self, shape: &Shape) -> Option<u64> {
        // The releases that print an estimate also print the whole buffer, not one rank's share.
        let whole_buffer = self.estimate.is_some()
            && matches!(
                shape.routine,
                Named::Known(Collective::AllGather | Collective::ReduceScatter)
            );
        shape.bytes()?.checked_mul(if whole_buffer { shape.nranks.into() } else { 1 })
    }

    /// Whether one such line can stand for several calls of a group.
    pub(super) fn can_be_merged(&self) -> bool {
        self.estimate.is_some() || self.works.is_some_and(|works| works > 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_names_pack_into_different_words() {
        let mut names: Vec<_> = Collective::ALL.iter().map(Collective::name).collect();
        names.extend(DataType::ALL.iter().map(DataType::name));
        names.extend(ReduceOp::ALL.iter().map(ReduceOp::name));
        let words: std::collections::HashSet<_> = names.iter().map(|name| packed(name)).collect();
        assert_eq!(words.len(), names.len());
    }
}
