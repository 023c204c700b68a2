//! Prints a report or a table, with one module for each format. Nothing here computes a result.

mod csv;
mod escape;
mod grid;
mod html;
mod json;
mod markdown;
mod screen;
mod signatures;

use std::io::{self, Write};

pub(crate) use escape::for_terminal;
use profsift_formats::{Column, Schema};

use crate::report::{Report, RowSink, Table};

/// The ways in which a result can be written.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    /// Aligned columns in human units
    #[default]
    Table,
    /// One table, in its columns' units, without rounding
    Csv,
    /// One versioned document with the tables and their columns
    Json,
    /// One object for each row
    Jsonl,
    /// Tables in human units, for an issue or a pull request
    Markdown,
    /// One page with findings, charts and sortable tables, which works offline
    Html,
}

/// The room on a terminal. A file or a pipe has none to run out of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub(crate) width: usize,
    pub(crate) height: usize,
}

pub(crate) type Out<'a> = &'a mut (dyn Write + Send);

/// Writes one table. Nothing is written before the first row or the finish.
pub(crate) trait TableWriter: RowSink {
    fn finish(&mut self) -> io::Result<()>;
}

impl RowSink for Box<dyn TableWriter + '_> {
    fn push(&mut self, row: &[profsift_formats::Value]) -> io::Result<()> {
        self.as_mut().push(row)
    }
}

impl Format {
    pub(crate) fn is_for_people(self) -> bool {
        matches!(self, Self::Table | Self::Markdown | Self::Html)
    }

    pub(crate) fn table_writer<'a>(
        self,
        schema: &'static Schema,
        columns: Vec<Column>,
        size: Option<Size>,
        out: Out<'a>,
    ) -> Box<dyn TableWriter + 'a> {
        match self {
            Self::Table => Box::new(grid::Pages::new(columns, size, out)),
            Self::Csv => Box::new(csv::Rows::new(columns, out)),
            Self::Json => Box::new(json::Document::new(schema, columns, out)),
            Self::Jsonl => Box::new(json::Lines::new(None, columns, out)),
            Self::Markdown => Box::new(markdown::Rows::new(columns, out)),
            Self::Html => Box::new(html::Page::new(schema, columns, out)),
        }
    }

    /// Writes a whole report. CSV holds one table, so it gets the first.
    pub(crate) fn write_report(
        self,
        report: &Report,
        size: Option<Size>,
        out: Out,
    ) -> io::Result<()> {
        match self {
            Self::Table => screen::write(report, size, out),
            Self::Csv => (report.tables.iter().take(1)).try_for_each(|table| {
                write_rows(table, csv::Rows::new(table.columns.clone(), out))
            }),
            Self::Json => json::write_report(report, out),
            Self::Jsonl => report.tables.iter().try_for_each(|table| {
                let name = Some(table.schema().name);
                write_rows(table, json::Lines::new(name, table.columns.clone(), out))
            }),
            Self::Markdown => markdown::write_report(report, out),
            Self::Html => html::write_report(report, out),
        }
    }
}

fn write_rows(table: &Table, mut writer: impl TableWriter) -> io::Result<()> {
    table.rows().iter().try_for_each(|row| writer.push(row))?;
    writer.finish()
}
