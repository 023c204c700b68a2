//! Summaries of numbers, and the keys that they are kept by.

use profsift_formats::Value;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Statistics {
    pub(super) values: u64,
    pub(super) not_finite: u64,
    sum: f64,
    extremes: Option<(f64, f64)>,
}

/// A cell that can be hashed, sorted and stored.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Key {
    Integer(i128),
    FloatBits(u64),
    Text(String),
    Unknown,
}

impl Statistics {
    /// Text and unknown values take no part.
    pub(super) fn add(&mut self, value: &Value) {
        match value.as_f64() {
            Some(sum) if sum.is_finite() => {
                self.merge(&Self { values: 1, not_finite: 0, sum, extremes: Some((sum, sum)) });
            }
            Some(_) => self.not_finite += 1,
            None => {}
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.values += other.values;
        self.not_finite += other.not_finite;
        self.sum += other.sum;
        let both = self.extremes.into_iter().chain(other.extremes);
        self.extremes = both.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    pub(super) fn min_mean_max(&self) -> [Option<f64>; 3] {
        let Some((min, max)) = self.extremes else { return [None; 3] };
        // Rounding in the sum must not put the mean of equal values beside them.
        let mean = self.sum.is_finite().then(|| (self.sum / self.values as f64).max(min).min(max));
        [Some(min), mean, Some(max)]
    }
}

impl Key {
    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Integer(number) => Self::Integer(*number),
            Value::Float(number) => Self::FloatBits(number.to_bits()),
            Value::Text(text) => Self::Text(text.to_string()),
            _ => Self::Unknown,
        }
    }

    pub(super) fn value(&self) -> Value<'static> {
        match self {
            Self::Integer(number) => Value::Integer(*number),
            Self::FloatBits(bits) => Value::Float(f64::from_bits(*bits)),
            Self::Text(text) => Value::Text(text.clone().into()),
            Self::Unknown => Value::Unknown,
        }
    }
}
