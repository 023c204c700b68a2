//! What was inferred, and the Rust that declares it.

use super::names::{self, is_among};

pub(super) struct Declaration {
    /// `None` for a table.
    pub(super) pattern: Option<String>,
    pub(super) example: String,
    pub(super) fields: Vec<Field>,
    /// How many records the sample seems to hold.
    pub(super) records: usize,
    pub(super) other_lines: usize,
}

pub(super) struct Field {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) optional: bool,
    /// The header of its column, in a table.
    pub(super) header: Option<String>,
    pub(super) example: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Unsigned,
    Signed,
    Float,
    /// Text that may say which thing a record is about.
    Label,
    /// Text that does not, such as a time stamp or a message.
    Text,
}

const TIME_UNITS: &str = "ns us ms s";

impl Kind {
    /// The narrowest kind for `numbers`. A time or a rate that is whole so far will not stay so.
    pub(super) fn of_numbers(name: &str, numbers: &[String]) -> Self {
        let is_measure =
            is_among("ns us ms s sec pct gbps", name.rsplit('_').next().unwrap_or(name));
        // Nanoseconds since 1970 have more digits than a float holds.
        let is_long = numbers.iter().any(|number| number.len() > 15);
        match () {
            () if is_measure && !is_long => Self::Float,
            () if numbers.iter().all(|number| number.parse::<u64>().is_ok()) => Self::Unsigned,
            () if numbers.iter().all(|number| number.parse::<i64>().is_ok()) => Self::Signed,
            () => Self::Float,
        }
    }

    pub(super) fn is_number(self) -> bool {
        !matches!(self, Self::Label | Self::Text)
    }
}

impl Field {
    fn has_word(&self, words: &str) -> bool {
        self.name.split('_').any(|word| is_among(words, word))
    }

    fn is_key(&self) -> bool {
        match self.kind {
            Kind::Label => !self.has_word("id uuid date time timestamp host"),
            Kind::Unsigned => is_among("rank device gpu engine layer", &self.name),
            _ => false,
        }
    }

    fn is_rate(&self) -> bool {
        self.name.contains("per_sec")
            || self.has_word(
                "throughput bandwidth bw gbps tflops gflops tps qps speed mfu acc accuracy",
            )
    }

    /// How well it would say whether a run got worse; the best is the least.
    fn merit(&self) -> u8 {
        let has_time_unit = self.name.rsplit_once('_').is_some_and(|it| is_among(TIME_UNITS, it.1));
        let is_time = has_time_unit || self.has_word("time duration latency elapsed took");
        match () {
            () if self.has_word("step iter iteration epoch id index") && !is_time => 6,
            () if self.has_word("start end timestamp eta remaining pct") => 5,
            () if self.is_rate() => 2,
            () if is_time => u8::from(self.has_word("min max stddev std")),
            () if self.has_word("loss memory mem bytes error errors") => 3,
            () => 4,
        }
    }
}

impl Declaration {
    pub(super) fn is_table(&self) -> bool {
        self.pattern.is_none()
    }

    pub(super) fn source(&self, name: &str) -> String {
        const MOST_KEYS: usize = 3;
        let keys: Vec<_> = self.fields.iter().filter(|it| it.is_key()).take(MOST_KEYS).collect();
        let numbers = self.fields.iter().filter(|field| field.kind.is_number());
        let compared = numbers.min_by_key(|field| (field.is_key(), field.merit()));
        let role = |field: &Field| match compared {
            Some(it) if it.name == field.name => Some(if it.is_rate() { "rate" } else { "cost" }),
            _ => keys.iter().any(|key| key.name == field.name).then_some("key"),
        };
        let fields: String = self.fields.iter().map(|it| self.field_source(it, role(it))).collect();
        let (what, shape) = match &self.pattern {
            Some(pattern) => ("line", format!("line = {pattern:?}")),
            None => ("row", "csv".into()),
        };
        let lifetime = if self.fields.iter().all(|it| it.kind.is_number()) { "" } else { "<'a>" };
        let example = &self.example;
        format!(
            "use crate::Format;\n\n/// One {what} of `{name}`.\n#[derive(Format)]\n#[format(\n    \
             name = {name:?},\n    {shape},\n    example = {example:?}\n)]\n\
             pub(super) struct Record{lifetime} {{\n{fields}}}\n"
        )
    }

    fn field_source(&self, field: &Field, role: Option<&str>) -> String {
        let own = match field.kind {
            Kind::Unsigned => "u64",
            Kind::Signed => "i64",
            Kind::Float => "f64",
            Kind::Label | Kind::Text => "&'a str",
        };
        let ty = if field.optional { format!("Option<{own}>") } else { own.into() };
        let header = field.header.as_ref().filter(|header| !binds_by_name(header, &field.name));
        // A table is told from others by its columns, so one with empty cells must still be there.
        let required = (self.is_table() && field.optional).then_some("required");
        let settings: Vec<_> = (header.map(|header| format!("{header:?}")).into_iter())
            .chain([required, role].into_iter().flatten().map(String::from))
            .collect();
        let attribute = match settings.join(", ") {
            none if none.is_empty() => none,
            settings => format!("    #[column({settings})]\n"),
        };
        let example: String =
            field.example.chars().filter(|&c| c != '`' && !c.is_control()).take(60).collect();
        format!(
            "    /// Such as `{example}`.\n{attribute}    {}: {ty},\n",
            names::in_rust(&field.name)
        )
    }
}

fn binds_by_name(header: &str, name: &str) -> bool {
    header.replace([' ', '_'], "").eq_ignore_ascii_case(&name.replace('_', ""))
}
