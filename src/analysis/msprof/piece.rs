//! What some of a launch's files say. Pieces merge to the same launch in any order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use profsift_model::ascend::{Core, Pipe};
use serde::{Deserialize, Serialize};

use crate::report::Place;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Piece {
    /// The rows of `OpBasicInfo`, of which there is one.
    pub(super) infos: Vec<Info>,
    /// The kinds of the files.
    pub(super) kinds: BTreeSet<String>,
    /// By their names in lower case.
    pub(super) metrics: BTreeMap<(Core, Box<str>), Metric>,
    /// The file that `cores` comes from.
    pub(super) sheet: Option<Sheet>,
    pub(super) cores: Vec<CoreValues>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Info {
    pub(super) place: Place,
    pub(super) op: Option<String>,
    pub(super) op_type: Option<String>,
    pub(super) duration_us: Option<f64>,
    pub(super) block_dim: Option<u32>,
    pub(super) mix_block_dim: Option<u32>,
    pub(super) device: Option<u32>,
    pub(super) current_mhz: Option<f64>,
    pub(super) rated_mhz: Option<f64>,
    /// The columns that the header lacks.
    pub(super) absent: Vec<String>,
}

/// A metric file. Where several have a column, the least of them is believed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Sheet {
    /// False only for `PipeUtilization`. `Memory` has some ratios too, but never all.
    pub(super) lacks_pipes: bool,
    pub(super) file: Arc<str>,
}

/// One column over the cores of one kind.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Metric {
    pub(super) name: Box<str>,
    pub(super) range: Range,
    pub(super) sheet: Sheet,
}

/// Some numbers, of which there is at least one.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Range {
    pub(super) samples: u64,
    pub(super) min: f64,
    pub(super) max: f64,
    sum: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct CoreValues {
    pub(super) line: u64,
    pub(super) core: Core,
    pub(super) block_id: Option<u32>,
    pub(super) sub_block_id: Option<Box<str>>,
    pub(super) time_us: Option<f64>,
    pub(super) cycles: Option<f64>,
    /// In the order of [`Pipe::ALL`].
    pub(super) ratios: [Option<f64>; Pipe::ALL.len()],
}

impl Piece {
    pub(super) const EMPTY: Self = Self {
        infos: Vec::new(),
        kinds: BTreeSet::new(),
        metrics: BTreeMap::new(),
        sheet: None,
        cores: Vec::new(),
    };

    pub(super) fn merge(&mut self, other: Self) {
        self.infos.extend(other.infos);
        self.infos.sort_by(|a, b| a.place.cmp(&b.place));
        self.kinds.extend(other.kinds);
        for (key, metric) in other.metrics {
            if self.metrics.get(&key).is_none_or(|known| metric.sheet < known.sheet) {
                self.metrics.insert(key, metric);
            }
        }
        if other.sheet.is_some() && (self.sheet.is_none() || other.sheet < self.sheet) {
            (self.sheet, self.cores) = (other.sheet, other.cores);
        }
    }

    /// `name` is in lower case.
    pub(super) fn metric(&self, core: Core, name: &str) -> Option<&Metric> {
        self.metrics.get(&(core, name.into()))
    }

    pub(super) fn has(&self, core: Core) -> bool {
        self.cores.iter().any(|own| own.core == core)
    }
}

impl Range {
    pub(super) fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        values.into_iter().fold(None, |range, value| Some(Self::with(range, value)))
    }

    pub(super) fn with(range: Option<Self>, value: f64) -> Self {
        let Self { samples, min, max, sum } =
            range.unwrap_or(Self { samples: 0, min: value, max: value, sum: 0.0 });
        Self { samples: samples + 1, min: min.min(value), max: max.max(value), sum: sum + value }
    }

    pub(super) fn mean(&self) -> f64 {
        // Rounding in the sum must not push the mean of equal values off them.
        (self.sum / self.samples as f64).clamp(self.min, self.max)
    }

    /// (max - min) / mean.
    pub(super) fn spread(&self) -> Option<f64> {
        Some((self.max - self.min) / self.mean()).filter(|spread| spread.is_finite())
    }
}

impl CoreValues {
    /// `block 3 vector1`, or the row's line on a chip that does not name its cores.
    pub(super) fn name(&self) -> String {
        match (self.block_id, &self.sub_block_id) {
            (Some(block), Some(core)) => format!("block {block} {core}"),
            (Some(block), None) => format!("block {block}"),
            (None, _) => format!("the core in line {}", self.line),
        }
    }
}
