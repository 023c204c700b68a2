//! Opens a report that `--format json` saved.

use std::io::BufReader;

use indexmap::IndexMap;
use profsift_formats::{Column, Kind, Row, Schema, Unit, Value};
use serde::Deserialize;
use serde_json::Value as Json;

use super::read::{FileReader, Learnt, Reading};
use super::{Request, is_stream, table_named};
use crate::input::Stream;
use crate::report::{Finding, JSON_FORMAT, JSON_VERSION, leaked_schema};
use crate::{Error, Report, Table};

pub(super) const FORMAT: &Schema =
    &Schema::new("profsift.report", "A report that `--format json` saved.", &[]);
pub(super) const READER: FileReader = FileReader { accepts, read };

/// The tables of a saved report. They are results, so they merge with nothing.
pub(super) struct Saved {
    name: String,
    tables: Vec<Table>,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct StoredReport {
    version: u32,
    tables: Json,
    #[serde(default)]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct StoredTable {
    columns: Vec<StoredColumn>,
    rows: Vec<serde_json::Map<String, Json>>,
}

#[derive(Deserialize)]
struct StoredColumn {
    name: String,
    kind: Kind,
    unit: Option<String>,
}

fn accepts(head: &[u8]) -> bool {
    let marker = format!("\"{JSON_FORMAT}\"");
    head.trim_ascii_start().starts_with(b"{")
        && memchr::memmem::find(&head[..head.len().min(256)], marker.as_bytes()).is_some()
}

fn read(reading: &Reading, stream: &mut Stream) -> Result<Learnt, Error> {
    let name = &reading.source.name;
    if reading.source.in_folder {
        return Err(Error::unrecognised(
            name,
            "it is a saved report, which is only read by itself",
        ));
    }
    let stored: StoredReport = serde_json::from_reader(BufReader::new(stream))
        .map_err(|error| Error::bad_json(name, &error))?;
    if stored.version > JSON_VERSION {
        return Err(Error::too_new(name, stored.version, JSON_VERSION));
    }
    let tables = IndexMap::<String, StoredTable>::deserialize(stored.tables)
        .map_err(|error| Error::unusable(name, error))?;
    let tables: Vec<_> = tables.into_iter().map(|(name, table)| restore(name, table)).collect();
    let mut learnt = Learnt::default();
    learnt.tally.count(FORMAT.name, tables.iter().map(|table| table.rows().len() as u64).sum());
    learnt.state.saved = Some(Saved { name: name.to_string(), tables, warnings: stored.warnings });
    Ok(learnt)
}

/// A known table gets today's columns, empty where they were not saved. Any other keeps its own.
fn restore(name: String, stored: StoredTable) -> Table {
    let schema = table_named(&name).unwrap_or_else(|_| {
        let column = |StoredColumn { name, kind, unit }| {
            Column::new(String::leak(name), "", kind)
                .with_unit(unit.as_deref().map_or(Unit::None, Unit::of_symbol))
        };
        leaked_schema(name, "", stored.columns.into_iter().map(column).collect())
    });
    let cell = |json: Option<Json>| match json {
        Some(Json::String(text)) => Value::Text(text.into()),
        Some(Json::Number(number)) => number
            .as_i128()
            .map(Value::Integer)
            .or(number.as_f64().map(Value::Float))
            .unwrap_or(Value::Unknown),
        _ => Value::Unknown,
    };
    let row = |mut row: serde_json::Map<_, _>| {
        schema.columns.iter().map(|column| cell(row.remove(column.name))).collect()
    };
    Table::new(schema, stored.rows.into_iter().map(row).collect())
}

impl Saved {
    pub(super) fn into_report(self, files: usize, request: &Request) -> Result<Report, Error> {
        let Self { name, tables, warnings } = self;
        if files > 1 {
            let advice = "read it by itself, or save with `--format partial` to merge later";
            return Err(Error::unusable(
                name,
                format!("a saved report merges with nothing; {advice}"),
            ));
        }
        if let Some(wanted) = request
            .table()
            .filter(|wanted| !tables.iter().any(|table| table.schema().name == wanted.name))
            && (is_stream(wanted)
                || !tables.iter().any(|table| table.schema().name == Finding::SCHEMA.name))
        {
            return Err(Error::unusable(
                name,
                format!("the report was saved without `{}`", wanted.name),
            ));
        }
        let mut report = Report { warnings, was_saved: true, ..Report::default() };
        report.add_facts([("Read", format!("{name}: a saved report"))]);
        for table in tables {
            let schema = table.schema();
            if request.is_streaming()
                && request.table().is_some_and(|wanted| wanted.name == schema.name)
            {
                table.rows().iter().try_for_each(|row| request.stream_values(row))?;
                continue;
            }
            if schema.name == Finding::SCHEMA.name {
                report.findings =
                    table.rows().iter().filter_map(|row| Finding::from_row(row)).collect();
            }
            report.tables.push(table);
        }
        let shown = crate::diff::main_table(&report).or(report.tables().first()).map(Table::schema);
        if let Some(schema) = shown {
            report.show(
                schema,
                "Saved rows",
                &schema.columns.iter().map(|column| column.name).collect::<Vec<_>>(),
            );
        }
        Ok(report)
    }
}
