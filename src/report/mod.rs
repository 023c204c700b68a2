//! The one value that every analysis fills and every renderer reads.

mod condition;
mod finding;
mod query;
mod screen;
mod table;

pub(crate) use condition::{Comparison, Condition, operand};
pub(crate) use finding::{Finding, Place, Rule, Severity};
pub(crate) use query::{Query, Selection};
pub(crate) use screen::{Block, counted, listed};
pub use table::Table;
pub(crate) use table::{Record, RowSink, column_index, leaked_schema};

use profsift_formats::{Row, Schema};

/// What marks a saved JSON report, and its layout's version. Every later release must read it.
pub(crate) const JSON_FORMAT: &str = "profsift-report";
pub(crate) const JSON_VERSION: u32 = 1;

/// What was learnt from the input.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    pub(crate) tables: Vec<Table>,
    /// Tables with a row for each record, which are only made on request, and their lengths.
    pub(crate) streams: Vec<(&'static Schema, u64)>,
    pub(crate) findings: Vec<Finding>,
    /// What a person sees without `--table`.
    pub(crate) screen: Vec<Block>,
    pub(crate) warnings: Vec<String>,
    /// How many near misses and damaged files there were, which `--strict` does not allow.
    pub(crate) flaws: u64,
    /// Whether the screen says all there is, and so must not be cut or point to tables.
    pub(crate) is_complete: bool,
    /// Whether it was opened from JSON, and so cannot be narrowed.
    pub(crate) was_saved: bool,
}

impl Report {
    /// The table with this name, if the input held its kind of data.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.schema().name == name)
    }

    /// Every table that was computed.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// What was skipped, cut off or nearly matched, each with its place.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Adds a table, whose rows are in the order in which they are to be shown.
    pub(crate) fn add<R: Row>(&mut self, rows: impl IntoIterator<Item = R>) -> &Table {
        self.tables.push(Table::of(rows));
        &self.tables[self.tables.len() - 1]
    }

    /// Puts the top of a table on the screen, if it was added and has rows.
    pub(crate) fn show(&mut self, schema: &Schema, title: impl Into<String>, columns: &[&str]) {
        let table = self.table(schema.name).filter(|table| !table.rows().is_empty());
        self.screen.extend(table.map(|table| Block::top(title, table, columns)));
    }

    /// Puts labelled lines on the screen, together with any just above them.
    pub(crate) fn add_facts(&mut self, facts: impl IntoIterator<Item = (&'static str, String)>) {
        match self.screen.last_mut() {
            Some(Block::Facts(above)) => above.extend(facts),
            _ => self.screen.push(Block::Facts(facts.into_iter().collect())),
        }
    }
}
