//! The units of profsift's columns, and how people read and write them.

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// An identifier or a plain number, shown as it is.
    None,
    /// A number of things, shown with its thousands marked.
    Count,
    /// Bytes.
    Bytes,
    /// Nanoseconds.
    Nanos,
    /// Microseconds.
    Micros,
    /// Milliseconds.
    Millis,
    /// Seconds.
    Seconds,
    /// A share from 0 to 100.
    Percent,
    /// 10⁹ bytes a second.
    Gbps,
    /// No number but a C++ signature, which is shortened on a terminal.
    Signature,
}

const KIB: f64 = 1024.0;
const BINARY_SIZES: [(&str, f64); 6] = [
    ("B", 1.0),
    ("KiB", KIB),
    ("MiB", KIB * KIB),
    ("GiB", KIB * KIB * KIB),
    ("TiB", KIB * KIB * KIB * KIB),
    ("PiB", KIB * KIB * KIB * KIB * KIB),
];
const DECIMAL_SIZES: [(&str, f64); 4] = [("kB", 1e3), ("MB", 1e6), ("GB", 1e9), ("TB", 1e12)];
const TIMES: [(&str, f64); 4] = [("ns", 1.0), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)];

impl Unit {
    /// The unit that the end of a column's name states, as in `total_ns`.
    pub const fn of_column(name: &str) -> Self {
        match name.as_bytes() {
            [.., b'b', b'y', b't', b'e', b's'] => Self::Bytes,
            [.., b'_', b'n', b's'] => Self::Nanos,
            [.., b'_', b'u', b's'] => Self::Micros,
            [.., b'_', b'm', b's'] => Self::Millis,
            [.., b'_', b's'] => Self::Seconds,
            [.., b'_', b'p', b'c', b't'] => Self::Percent,
            [.., b'g', b'b', b'p', b's'] => Self::Gbps,
            [.., b'c', b'a', b'l', b'l', b's'] | [.., b'c', b'o', b'u', b'n', b't'] => Self::Count,
            _ => Self::None,
        }
    }

    /// The unit's symbol, if it has one.
    pub const fn symbol(self) -> Option<&'static str> {
        match self {
            Self::None | Self::Count | Self::Signature => None,
            Self::Bytes => Some("B"),
            Self::Nanos => Some("ns"),
            Self::Micros => Some("us"),
            Self::Millis => Some("ms"),
            Self::Seconds => Some("s"),
            Self::Percent => Some("%"),
            Self::Gbps => Some("GB/s"),
        }
    }

    /// The unit that has this symbol, if any does.
    pub fn of_symbol(symbol: &str) -> Self {
        let units = [
            Self::Bytes,
            Self::Nanos,
            Self::Micros,
            Self::Millis,
            Self::Seconds,
            Self::Percent,
            Self::Gbps,
        ];
        units.into_iter().find(|unit| unit.symbol() == Some(symbol)).unwrap_or(Self::None)
    }

    /// The nanoseconds in one of this unit, if it is a time.
    pub const fn nanos(self) -> Option<f64> {
        match self {
            Self::Nanos => Some(1.0),
            Self::Micros => Some(1e3),
            Self::Millis => Some(1e6),
            Self::Seconds => Some(1e9),
            _ => None,
        }
    }

    /// Rounds and scales `value` for a person.
    ///
    /// ```
    /// # use profsift_model::units::Unit;
    /// assert_eq!(Unit::Bytes.humanize(1_572_864.0), "1.5 MiB");
    /// assert_eq!(Unit::Micros.humanize(120_052.0), "120 ms");
    /// ```
    pub fn humanize(self, value: f64) -> String {
        match (self, self.nanos()) {
            (_, Some(nanos)) => scaled(value * nanos, &TIMES),
            (Self::Bytes, _) => scaled(value, &BINARY_SIZES),
            (Self::Percent, _) => format!("{value:.1}%"),
            (Self::Gbps, _) => format!("{} GB/s", rounded(value)),
            (Self::Count, _) if value.fract() == 0.0 => with_commas(value as i128),
            _ => rounded(value),
        }
    }

    /// Reads a quantity such as `4MiB` or `1.5 ms`, and returns it in this unit.
    pub fn parse(self, text: &str) -> Option<f64> {
        if let Ok(bare) = text.trim().parse::<f64>() {
            return bare.is_finite().then_some(bare);
        }
        let (number, suffix) = text.split_at(text.find(|c: char| c.is_alphabetic() || c == '%')?);
        let number: f64 = number.trim().parse().ok()?;
        let suffix = suffix.trim().replace("us", "µs");
        let factor = |steps: &[(&str, f64)]| {
            steps.iter().find(|(symbol, _)| symbol.eq_ignore_ascii_case(&suffix)).map(|step| step.1)
        };
        match (self, self.nanos()) {
            (_, Some(nanos)) => Some(number * factor(&TIMES)? / nanos),
            (Self::Bytes, _) => Some(number * factor(&BINARY_SIZES).or(factor(&DECIMAL_SIZES))?),
            _ => (self.symbol()? == suffix).then_some(number),
        }
    }
}

/// Writes `number` with a comma between its thousands.
pub fn with_commas(number: i128) -> String {
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

fn scaled(value: f64, steps: &[(&str, f64)]) -> String {
    let (symbol, size) = steps.iter().rfind(|(_, size)| value.abs() >= *size).unwrap_or(&steps[0]);
    format!("{} {symbol}", rounded(value / size))
}

/// Three significant digits, or the whole number if it has more.
fn rounded(value: f64) -> String {
    if value == 0.0 || !value.is_finite() {
        return value.to_string();
    }
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_in_the_columns_unit() {
        assert_eq!(Unit::Bytes.parse("4MiB"), Some(4_194_304.0));
        assert_eq!(Unit::Bytes.parse("2 kb"), Some(2000.0));
        assert_eq!(Unit::Micros.parse("1.5ms"), Some(1500.0));
        assert_eq!(Unit::Nanos.parse("2us"), Some(2000.0));
        assert_eq!(Unit::Nanos.parse("1e3"), Some(1000.0));
        assert_eq!(Unit::Nanos.parse("4MiB"), None);
        assert_eq!(Unit::None.parse("nan"), None);
    }

    #[test]
    fn people_get_three_digits_and_marked_thousands() {
        assert_eq!(Unit::Nanos.humanize(1_234_567.0), "1.23 ms");
        assert_eq!(Unit::Bytes.humanize(0.0), "0 B");
        assert_eq!(Unit::Bytes.humanize(1000.0), "1000 B");
        assert_eq!(Unit::Count.humanize(-1_234_567.0), "-1,234,567");
        assert_eq!(Unit::None.humanize(0.001_234), "0.00123");
    }
}
