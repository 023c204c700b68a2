//! Costs, and arithmetic that turns a missing value or an overflow into an unknown result.

use std::ops::{Add, Mul};

use serde::{Deserialize, Serialize};

use super::{Call, Element};

/// What one call asks of the hardware.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[non_exhaustive]
pub struct Cost {
    /// Floating-point operations.
    pub flops: Option<u64>,
    /// Bytes read and written.
    pub bytes: Option<u64>,
    /// Whether a causal mask spares half of `flops`.
    pub is_halved: bool,
    /// The type in which it computes.
    pub element: Option<Element>,
}

/// A call's cost, with the parameters that decide it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The cost, whose parts may be unknown.
    pub cost: Cost,
    /// Shapes and types, for a person. It is empty if none were recorded.
    pub params: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Count {
    Known(u64),
    Unrecorded,
    Overflowed,
}

impl Cost {
    /// The cost of a kernel whose call is counted on another kernel.
    #[must_use]
    pub fn counted_elsewhere(self) -> Self {
        let (flops, bytes) = (self.flops.and(Some(0)), self.bytes.and(Some(0)));
        Self { flops, bytes, ..self }
    }

    /// The cost of two kernels of one call.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        let sum = |own: Option<u64>, other: Option<u64>| own?.checked_add(other?);
        Self { flops: sum(self.flops, other.flops), bytes: sum(self.bytes, other.bytes), ..self }
    }

    /// Whether it says how much work there is. That a copy has no FLOPs does not.
    pub fn is_known(self) -> bool {
        self.flops > Some(0) || self.bytes.is_some()
    }
}

impl Estimate {
    /// The estimate for an operator with no formula.
    pub fn unknown(call: &Call) -> Self {
        Self::default().completed(call)
    }

    /// Shapes that overflow either part are not believed for the other.
    pub(super) fn new(flops: impl Into<Count>, bytes: impl Into<Count>) -> Self {
        let (flops, bytes) = (flops.into(), bytes.into());
        let is_sound = flops != Count::Overflowed && bytes != Count::Overflowed;
        let [flops, bytes] = [flops, bytes].map(|count| count.known().filter(|_| is_sound));
        Self { cost: Cost { flops, bytes, ..Cost::default() }, params: String::new() }
    }

    /// Names the sizes that matter, in place of every argument's shape.
    pub(super) fn with(mut self, sizes: String, element: Option<Element>) -> Self {
        self.params = sizes;
        self.params.extend(element.into_iter().flat_map(|element| [" ", element.name()]));
        self.cost.element = element;
        self
    }

    pub(super) fn completed(mut self, call: &Call) -> Self {
        if self.params.is_empty() {
            self.params = call.shapes();
            self.cost.element = call.all_tensors().find_map(|tensor| tensor.element);
        }
        self
    }
}

impl Count {
    pub(super) fn known(self) -> Option<u64> {
        if let Self::Known(count) = self { Some(count) } else { None }
    }

    pub(super) fn product(factors: &[u64]) -> Self {
        factors.iter().fold(Self::Known(1), |product, &factor| product * factor)
    }

    pub(super) fn size_of(element: Option<Element>) -> Self {
        element.map_or(Self::Unrecorded, |element| Self::Known(element.size()))
    }

    fn combine(self, other: Self, operation: fn(u64, u64) -> Option<u64>) -> Self {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => {
                operation(a, b).map_or(Self::Overflowed, Self::Known)
            }
            (Self::Overflowed, _) | (_, Self::Overflowed) => Self::Overflowed,
            _ => Self::Unrecorded,
        }
    }
}

impl From<u64> for Count {
    fn from(count: u64) -> Self {
        Self::Known(count)
    }
}

impl<T: Into<Self>> Add<T> for Count {
    type Output = Self;

    fn add(self, other: T) -> Self {
        self.combine(other.into(), u64::checked_add)
    }
}

impl<T: Into<Self>> Mul<T> for Count {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        self.combine(other.into(), u64::checked_mul)
    }
}

impl std::iter::Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::Known(0), Add::add)
    }
}
