//! Decimal, hexadecimal and floating-point fields. A number too large for its type does not match.

use crate::{Cursor, Field, Stop};

/// The type of a `{name:x}` field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read as hexadecimal",
    note = "an `x` field is an unsigned integer, or `HexDigits` to keep the text"
)]
pub trait FromHex<'a>: Sized {
    fn scan_hex(cursor: &mut Cursor<'a>) -> Option<Self>;
}

/// What `{_:d}` passes over: an integer of any size.
pub struct AnyInteger;

impl<'a> Field<'a> for AnyInteger {
    const EXPECTED: &'static str = "an integer";

    #[inline(always)]
    fn scan(cursor: &mut Cursor<'a>, _: &'static Stop) -> Option<Self> {
        cursor.eat("-");
        digits(cursor).map(|_| Self)
    }
}

macro_rules! unsigned {
    ($($ty:ty),+) => {$(
        impl<'a> Field<'a> for $ty {
            const EXPECTED: &'static str = concat!("an integer that fits ", stringify!($ty));

            #[inline(always)]
            fn scan(cursor: &mut Cursor<'a>, _: &'static Stop) -> Option<Self> {
                decimal(cursor)?.try_into().ok()
            }
        }

        impl<'a> FromHex<'a> for $ty {
            #[inline(always)]
            fn scan_hex(cursor: &mut Cursor<'a>) -> Option<Self> {
                hexadecimal(cursor)?.try_into().ok()
            }
        }
    )+};
}

macro_rules! signed {
    ($($ty:ty),+) => {$(
        impl<'a> Field<'a> for $ty {
            const EXPECTED: &'static str = concat!("an integer that fits ", stringify!($ty));

            #[inline(always)]
            fn scan(cursor: &mut Cursor<'a>, _: &'static Stop) -> Option<Self> {
                if cursor.eat("-") {
                    0_i64.checked_sub_unsigned(decimal(cursor)?)?.try_into().ok()
                } else {
                    decimal(cursor)?.try_into().ok()
                }
            }
        }
    )+};
}

unsigned!(u8, u16, u32, u64, usize);
signed!(i32, i64);

impl<'a> Field<'a> for f64 {
    const EXPECTED: &'static str = "a number";

    #[inline]
    fn scan(cursor: &mut Cursor<'a>, _: &'static Stop) -> Option<Self> {
        let start = cursor.position();
        let sign = |cursor: &mut Cursor| cursor.eat("-") || cursor.eat("+");
        sign(cursor);
        if digits(cursor).is_some() {
            cursor.optional(|cursor| cursor.eat(".").then(|| digits(cursor))?);
            cursor.optional(|cursor| {
                (cursor.eat("e") || cursor.eat("E")).then(|| sign(cursor))?;
                digits(cursor)
            });
        } else if !["nan", "NaN", "NAN", "inf", "INF"].iter().any(|word| cursor.eat(word)) {
            return None;
        }
        cursor.since(start).parse().ok()
    }
}

#[inline(always)]
fn digits<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    cursor.take_while(|byte| byte.is_ascii_digit())
}

#[inline(always)]
pub(crate) fn decimal(cursor: &mut Cursor) -> Option<u64> {
    let bytes = cursor.bytes();
    let (mut number, mut length) = (0_u64, 0);
    while let Some(digit @ 0..=9) = bytes.get(length).map(|byte| byte.wrapping_sub(b'0')) {
        number = number.wrapping_mul(10).wrapping_add(u64::from(digit));
        length += 1;
    }
    let start = cursor.position();
    cursor.advance(length);
    match length {
        0 => None,
        // Nineteen digits cannot overflow, which keeps the check out of the loop.
        1..=19 => Some(number),
        _ => cursor.since(start).parse().ok(),
    }
}

const NOT_HEX: u8 = 0xff;

static HEX_VALUES: [u8; 256] = {
    let mut values = [NOT_HEX; 256];
    let mut byte = 0;
    while byte < values.len() {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as u8;
        }
        byte += 1;
    }
    values
};

#[inline(always)]
fn hexadecimal(cursor: &mut Cursor) -> Option<u64> {
    cursor.eat("0x");
    let bytes = cursor.bytes();
    let (mut number, mut length) = (0_u64, 0);
    while let Some(digit @ 0..16) = bytes.get(length).map(|&byte| HEX_VALUES[usize::from(byte)]) {
        number = number << 4 | u64::from(digit);
        length += 1;
    }
    let start = cursor.position();
    cursor.advance(length);
    match length {
        0 => None,
        1..=16 => Some(number),
        _ => u64::from_str_radix(cursor.since(start), 16).ok(),
    }
}

/// Passes one hexadecimal digit or more, eight at a time: pointers are a third of a call line.
#[inline(always)]
pub(crate) fn hex_digits(cursor: &mut Cursor) -> Option<()> {
    let start = cursor.position();
    while let Some(word) = cursor.bytes().first_chunk() {
        let others = non_hex_bytes(u64::from_le_bytes(*word));
        if others != 0 {
            cursor.advance(others.trailing_zeros() as usize / 8);
            return (cursor.position() > start).then_some(());
        }
        cursor.advance(8);
    }
    cursor.take_while(|byte| HEX_VALUES[usize::from(byte)] != NOT_HEX);
    (cursor.position() > start).then_some(())
}

/// Sets the top bit of each byte of `word` that is not a hexadecimal digit.
#[inline(always)]
fn non_hex_bytes(word: u64) -> u64 {
    const ONES: u64 = u64::MAX / 0xff;
    const TOPS: u64 = ONES * 0x80;
    let within = |bytes: u64, low: u8, high: u8| {
        (bytes + ONES * u64::from(0x80 - low)) & !(bytes + ONES * u64::from(0x7f - high))
    };
    let ascii = word & !TOPS;
    let hex = within(ascii, b'0', b'9') | within(ascii | (ONES * 0x20), b'a', b'f');
    (!hex | word) & TOPS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_classed_as_the_standard_library_does_in_every_place() {
        for (byte, place) in (0..=u8::MAX).flat_map(|byte| (0..8).map(move |place| (byte, place))) {
            let mut word = *b"09afAF3c";
            word[place] = byte;
            let expected = if byte.is_ascii_hexdigit() { 0 } else { 0x80 << (8 * place) };
            assert_eq!(non_hex_bytes(u64::from_le_bytes(word)), expected, "{byte:#x} at {place}");
        }
    }
}
