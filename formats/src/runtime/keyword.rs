//! Enums as fields, read by name or by number.

use profsift_model::nccl::{Algorithm, Protocol};
use profsift_model::{Collective, DataType, ReduceOp};

use super::numbers::decimal;
use crate::{Cursor, Stop};

/// Makes fields of enums that derive `Keyword`.
#[doc(hidden)]
#[macro_export]
macro_rules! __keyword_field {
    ($($ty:ty),+) => {$(
        impl<'a> $crate::Field<'a> for $ty {
            const EXPECTED: &'static str = concat!("a known ", stringify!($ty));

            #[inline(always)]
            fn scan(cursor: &mut $crate::Cursor<'a>, stop: &'static $crate::Stop) -> Option<Self> {
                match $crate::__private::scan_keyword(cursor, stop)? {
                    Ok(number) => Self::from_number(number).or(Self::unknown(Some(number))),
                    Err(name) => Self::from_name(name).or(Self::unknown(None)),
                }
            }
        }

        impl $crate::Cell for $ty {
            const KIND: $crate::Kind = $crate::Kind::Text;

            fn value(&self) -> $crate::Value<'_> {
                match self.name() {
                    "unknown" => $crate::Value::Text(self.to_string().into()),
                    name => $crate::Value::Text(name.into()),
                }
            }
        }
    )+};
}

__keyword_field!(Algorithm, Collective, DataType, Protocol, ReduceOp);

/// Reads a keyword's number, or else its name.
#[inline(always)]
pub fn scan_keyword<'a>(cursor: &mut Cursor<'a>, stop: &Stop) -> Option<Result<u32, &'a str>> {
    if cursor.bytes().first()?.is_ascii_digit() {
        return decimal(cursor)?.try_into().ok().map(Ok);
    }
    let in_name = |byte: u8| (byte.is_ascii_alphanumeric() || byte == b'_') && !stop.contains(byte);
    cursor.take_while(in_name).map(Err)
}
