//! The content of one cell of a table.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// Whole numbers.
    Integer,
    /// Numbers with a fraction.
    Float,
    /// Anything else.
    Text,
}

/// One cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// The input does not say. This is never the same as 0.
    Unknown,
    /// A whole number, wide enough for sums of 64-bit values.
    Integer(i128),
    /// A number with a fraction.
    Float(f64),
    /// Text.
    Text(Cow<'a, str>),
}

/// A type that can fill a column.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot fill a column",
    note = "use a number, `&str`, an enum with `#[derive(Field)]`, or an `Option` of one"
)]
pub trait Cell {
    /// What a column of this type holds.
    const KIND: Kind;

    /// This value as a cell.
    fn value(&self) -> Value<'_>;
}

impl Value<'_> {
    /// The same value, borrowing nothing.
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Unknown => Value::Unknown,
            Self::Integer(number) => Value::Integer(number),
            Self::Float(number) => Value::Float(number),
            Self::Text(text) => Value::Text(Cow::Owned(text.into_owned())),
        }
    }

    /// The number that the cell holds, if any.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The text that the cell holds, if any.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Orders numbers by size, then text, then unknown values.
    pub fn total_cmp(&self, other: &Value) -> Ordering {
        let rank = |value: &Value| (*value == Value::Unknown, value.as_str().is_some());
        match (self, other, self.as_f64().zip(other.as_f64())) {
            (Self::Integer(left), Value::Integer(right), _) => left.cmp(right),
            (Self::Text(left), Value::Text(right), _) => left.as_ref().cmp(right.as_ref()),
            (_, _, Some((left, right))) => left.total_cmp(&right),
            _ => rank(self).cmp(&rank(other)),
        }
    }
}

/// Numbers in full, and nothing for an unknown value.
impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => Ok(()),
            Self::Integer(number) => number.fmt(formatter),
            Self::Float(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unknown => serializer.serialize_none(),
            Self::Integer(number) => match i64::try_from(*number) {
                Ok(narrow) => serializer.serialize_i64(narrow),
                Err(_) => serializer.serialize_i128(*number),
            },
            Self::Float(number) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}

macro_rules! cells {
    ($kind:ident, |$cell:ident| $value:expr, $($ty:ty),+) => {$(
        impl Cell for $ty {
            const KIND: Kind = Kind::$kind;

            fn value(&self) -> Value<'_> {
                let $cell = self;
                $value
            }
        }
    )+};
}

cells!(Integer, |n| Value::Integer(*n as i128), bool, u8, u16, u32, u64, usize, i32, i64);
cells!(Integer, |n| Value::Integer(*n), i128);
cells!(Integer, |n| i128::try_from(*n).map_or(Value::Unknown, Value::Integer), u128);
cells!(Float, |n| Value::Float(*n), f64);
cells!(
    Text,
    |text| Value::Text(Cow::Borrowed(text)),
    str,
    String,
    Box<str>,
    Arc<str>,
    Cow<'_, str>
);

impl<T: Cell + ?Sized> Cell for &T {
    const KIND: Kind = T::KIND;

    fn value(&self) -> Value<'_> {
        T::value(self)
    }
}

impl<T: Cell> Cell for Option<T> {
    const KIND: Kind = T::KIND;

    fn value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Unknown, T::value)
    }
}

/// For a column that holds numbers in some rows and text in others.
impl Cell for Value<'_> {
    const KIND: Kind = Kind::Text;

    fn value(&self) -> Value<'_> {
        match self {
            Self::Text(text) => Value::Text(Cow::Borrowed(text)),
            other => other.clone(),
        }
    }
}
