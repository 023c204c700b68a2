//! The records of PyProf's `parse.py`: one Python dict for each kernel.

use profsift_model::ops::{Argument, Call, Element, Tensor};

use crate::Schema;
use crate::python_literal::{Literal, Mistake};

pub const RECORD: &Schema =
    &Schema::new("pyprof.record", "A kernel with its Python call, from PyProf's parse step.", &[]);
pub const OTHER_LINE: &Schema =
    &Schema::new("pyprof.other_line", "A banner or other text among PyProf's records.", &[]);

/// One kernel. Only its name and duration must be there.
pub struct Record<'a> {
    fields: Literal<'a>,
    pub duration_ns: u64,
}

impl<'a> Record<'a> {
    pub fn parse(line: &'a str) -> Result<Self, Mistake> {
        let fields = Literal::parse(line)?;
        let lacks = |expected| Mistake { offset: 0, expected };
        fields.get("kShortName").and_then(Literal::text).ok_or(lacks("a name in `kShortName`"))?;
        let duration_ns = fields.get("kDuration").and_then(Literal::integer);
        Ok(Self { duration_ns: duration_ns.ok_or(lacks("nanoseconds in `kDuration`"))?, fields })
    }

    pub fn kernel(&self) -> &str {
        self.text("kShortName").unwrap_or_default()
    }

    pub fn long_name(&self) -> &str {
        self.text("kLongName").unwrap_or(self.kernel())
    }

    pub fn is_backward(&self) -> bool {
        self.text("dir") == Some("bprop")
    }

    /// The text of `key`, or the first of its list: the outermost call's.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.items(key).first()?.text()
    }

    pub fn texts(&self, key: &str) -> impl Iterator<Item = &str> {
        self.items(key).iter().filter_map(Literal::text)
    }

    pub fn integer(&self, key: &str) -> Option<i64> {
        self.integers(key).next()
    }

    pub fn integers(&self, key: &str) -> impl Iterator<Item = i64> {
        self.items(key).iter().filter_map(Literal::integer)
    }

    fn items(&self, key: &str) -> &[Literal<'a>] {
        self.fields.get(key).map_or(&[], Literal::items)
    }
}

/// The arguments in a record's `marker`. A range of the program's own is no dict, and has none.
pub fn marked_call(marker: &str) -> Result<Option<Call>, Mistake> {
    if !marker.starts_with('{') {
        return Ok(None);
    }
    let marker = Literal::parse(marker)?;
    let Some(listed) = marker.get("args") else { return Ok(None) };
    let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
    for described in listed.items() {
        let argument = argument(described).unwrap_or(Argument::Other);
        match described.get("name").and_then(Literal::text) {
            None | Some("") => arguments.push(argument),
            Some(name) => keywords.push((name.into(), argument)),
        }
    }
    Ok(Some(Call::python(arguments, keywords)))
}

fn argument(described: &Literal) -> Option<Argument> {
    if let Some(shape) = described.get("shape") {
        // An extent that no tensor can have overflows every formula, which makes the cost unknown.
        let extents = shape.items().iter().map(|extent| extent.integer().unwrap_or(u64::MAX));
        let element = described.get("dtype").and_then(Literal::text).and_then(Element::named);
        return Some(Argument::Tensor(Tensor::new(extents.collect::<Vec<_>>(), element)));
    }
    match described.get("value")? {
        Literal::Text(text) => Some(Argument::Text(text.to_string())),
        other => other
            .items()
            .iter()
            .map(Literal::integer)
            .collect::<Option<_>>()
            .map(Argument::Integers),
    }
}
