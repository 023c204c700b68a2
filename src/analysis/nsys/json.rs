//! The reports of `nsys stats -f json`: arrays of objects whose keys are the CSV header.

use std::io::{BufReader, Read};

use indexmap::IndexMap;
use serde_json::Value;

use crate::Error;
use crate::analysis::columns::Tables;
use crate::analysis::read::{FileReader, Learnt, Reading};
use crate::analysis::text::TextReader;
use crate::input::{Passage, Stream};

pub(in crate::analysis) const READER: FileReader = FileReader { accepts, read };

/// A report is held whole. One this long is a trace, which its export gives faster.
const MOST_BYTES: u64 = 128 << 20;

fn accepts(head: &[u8]) -> bool {
    let first_key = [b"[", b"{", b"\""]
        .iter()
        .try_fold(head, |rest, mark| rest.trim_ascii_start().strip_prefix(*mark));
    let starts = ["Time (%)", "Time(%)", "NVTX Range", "Total (", "Start ("];
    first_key.is_some_and(|key| starts.iter().any(|start| key.starts_with(start.as_bytes())))
}

/// Each report is written out as CSV, so that the same declarations read it.
fn read(reading: &Reading, stream: &mut Stream) -> Result<Learnt, Error> {
    let name = &reading.source.name;
    let mut limited = stream.take(MOST_BYTES);
    let reports = serde_json::Deserializer::from_reader(BufReader::new(&mut limited));
    let reports: Result<Vec<Vec<IndexMap<String, Value>>>, _> = reports.into_iter().collect();
    if limited.limit() == 0 {
        let why = format!("a JSON report is limited to {} MiB; give the export", MOST_BYTES >> 20);
        return Err(Error::unusable(name, why));
    }
    let mut text = String::new();
    for rows in reports.map_err(|error| Error::unusable(name, error))? {
        let Some(first) = rows.first() else { continue };
        write_line(first.keys().cloned(), &mut text);
        for row in &rows {
            write_line(first.keys().map(|key| cell(row.get(key))), &mut text);
        }
        text.push('\n');
    }
    let (mut tables, mut learnt) = (Box::new(Tables::new(reading)), Learnt::default());
    tables.read(Passage { text: &text, first_line: 1 }, reading, &mut learnt.tally)?;
    tables.finish(reading, &mut learnt.state, &mut learnt.tally)?;
    Ok(learnt)
}

fn cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}

fn write_line(cells: impl Iterator<Item = String>, text: &mut String) {
    let quoted: Vec<_> = cells.map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))).collect();
    text.extend([&quoted.join(","), "\n"]);
}
