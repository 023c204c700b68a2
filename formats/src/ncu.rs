//! The CSV of Nsight Compute, from 2020 to 2026.

use crate::{BadCell, ColumnFormat, Columns, Entry, Format, Rest, Value};

/// Both pages.
pub const FORMATS: &[&ColumnFormat] = &[Detail::FORMAT, RawLaunch::FORMAT];

/// One metric of one launch, or a rule's advice, on the details page.
#[derive(Format, Debug)]
#[format(csv, name = "ncu.details", short_rows)]
#[format(
    example = "ID,Process ID,Kernel Name,Section Name,Metric Name,Metric Unit,Metric Value,Rule Name\n\
                    0,71,scale,Speed,Duration,us,\"1,250.5\",\n\
                    0,71,scale,Speed,,,,Bottleneck"
)]
pub struct Detail<'a> {
    /// The launch's number.
    #[column("ID")]
    pub id: u64,
    /// The process.
    #[column("Process ID")]
    pub pid: Option<u32>,
    /// The kernel.
    #[column("Kernel Name")]
    pub kernel: &'a str,
    /// The section. A metric's name can mean different things in two of them.
    #[column("Section Name")]
    pub section: Option<&'a str>,
    /// The metric, which a rule's row does not have.
    #[column("Metric Name")]
    pub metric: &'a str,
    /// The unit, scaled for this row.
    #[column("Metric Unit")]
    pub unit: &'a str,
    /// A number, text, or a total with its instances.
    #[column("Metric Value")]
    pub value: Entry<'a>,
}

/// One launch with all its metrics, on the raw page.
#[derive(Format, Debug)]
#[format(
    csv,
    name = "ncu.raw",
    units_row,
    with = "Process Name",
    with = "Host Name",
    without = "Metric Name"
)]
#[format(without = "Metric Value")]
#[format(example = "ID,Process ID,Process Name,Host Name,Kernel Name,gpu__time_duration.sum\n\
                    ,,,,,us\n\
                    0,71,demo,localhost,scale,12.5")]
pub struct RawLaunch<'a> {
    /// The launch's number.
    #[column("ID")]
    pub id: u64,
    /// The process.
    #[column("Process ID")]
    pub pid: Option<u32>,
    /// The kernel.
    #[column("Kernel Name")]
    pub kernel: &'a str,
    /// The metrics, and the columns that describe the launch.
    #[column(rest)]
    pub other: Rest<'a>,
}

/// A metric's value in its base unit.
#[derive(Debug)]
pub struct Measure<'a> {
    /// `ns`, `byte`, `hz`, and rates per `s`.
    pub unit: String,
    /// Of a list of instances, the total.
    pub value: Value<'a>,
}

impl<'a> RawLaunch<'a> {
    /// The cells that hold a metric.
    pub fn metrics(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        const DESCRIPTIONS: [&str; 4] = ["Context", "Stream", "Device", "CC"];
        self.other.iter().filter(|entry| {
            let name = entry.header();
            let describes =
                name.contains(' ') || DESCRIPTIONS.iter().any(|it| it.eq_ignore_ascii_case(name));
            !describes && !entry.text().is_empty()
        })
    }
}

impl<'a> Measure<'a> {
    /// Reads `cell`, which is in the scaled `unit`.
    pub fn read(cell: Entry<'a>, unit: &str) -> Result<Self, BadCell> {
        let (unit, exponent) = match unit.split_once('/') {
            Some((amount, per)) => match (base(amount), base(per)) {
                (("cycle", up), ("ns", down)) => ("hz".into(), up + 9 - down),
                ((amount, up), ("ns", down)) => (format!("{amount}/s"), up + 9 - down),
                ((amount, up), (per, down)) => (format!("{amount}/{per}"), up - down),
            },
            None => (base(unit).0.into(), base(unit).1),
        };
        let value = match cell.before(" (").value_times_ten_to(exponent)? {
            Value::Text(_) if cell.is_missing() => Value::Unknown,
            Value::Text(_) => Value::Text(cell.text().into()),
            number => number,
        };
        Ok(Self { unit, value })
    }
}

/// A unit without its prefix, and the power of ten that this takes.
fn base(unit: &str) -> (&str, i32) {
    let prefixed = |base: &'static str| {
        let prefix = unit.strip_suffix(base)?;
        Some((
            base,
            3 * ["", "K", "M", "G", "T", "P"].iter().position(|&known| known == prefix)? as i32,
        ))
    };
    match unit {
        "ns" | "nsecond" => ("ns", 0),
        "us" | "usecond" => ("ns", 3),
        "ms" | "msecond" => ("ns", 6),
        "s" | "second" => ("ns", 9),
        _ => prefixed("byte").or_else(|| prefixed("hz")).unwrap_or((unit, 0)),
    }
}
