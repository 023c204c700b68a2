//! Typed rows under a schema.

use std::io;

use profsift_formats::{Column, Row, Schema, Value};

use crate::Error;

/// Rows of values under named, typed columns.
#[derive(Clone, Debug)]
pub struct Table {
    schema: &'static Schema,
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<Vec<Value<'static>>>,
}

/// A row whose cells are found by name.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    columns: &'a [Column],
    values: &'a [Value<'static>],
}

/// Takes a table's rows one at a time, so that a long one need not be held.
pub(crate) trait RowSink: Send {
    fn push(&mut self, row: &[Value]) -> io::Result<()>;
}

impl Table {
    /// The table's name and declared columns.
    pub fn schema(&self) -> &'static Schema {
        self.schema
    }

    /// The rows, each with one value for each column.
    pub fn rows(&self) -> &[Vec<Value<'static>>] {
        &self.rows
    }

    pub(crate) fn new(schema: &'static Schema, rows: Vec<Vec<Value<'static>>>) -> Self {
        Self { schema, columns: schema.columns.to_vec(), rows }
    }

    pub(crate) fn empty(schema: &'static Schema) -> Self {
        Self::new(schema, Vec::new())
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        self.rows.iter().map(|values| Record { columns: &self.columns, values })
    }

    pub(crate) fn of<R: Row>(rows: impl IntoIterator<Item = R>) -> Self {
        let owned = |row: R| row.values().into_iter().map(Value::into_owned).collect();
        Self::new(R::SCHEMA, rows.into_iter().map(owned).collect())
    }

    /// The first `most` rows of the named columns, leaving out any that is empty in all of them.
    pub(crate) fn excerpt(&self, names: &[&str], most: usize) -> Self {
        let rows = &self.rows[..most.min(self.rows.len())];
        let places: Vec<_> = (names.iter())
            .map(|name| column_index(&self.columns, name).expect("screens name their own columns"))
            .filter(|&place| rows.iter().any(|row| row[place] != Value::Unknown))
            .collect();
        Self {
            schema: self.schema,
            columns: places.iter().map(|&place| self.columns[place]).collect(),
            rows: (rows.iter())
                .map(|row| places.iter().map(|&place| row[place].clone()).collect())
                .collect(),
        }
    }
}

impl<'a> Record<'a> {
    /// Unknown if the table has no such column.
    pub(crate) fn get(&self, name: &str) -> &'a Value<'static> {
        let place = self.columns.iter().position(|column| column.name == name);
        place.map_or(&Value::Unknown, |place| &self.values[place])
    }

    pub(crate) fn number(&self, name: &str) -> Option<f64> {
        self.get(name).as_f64()
    }
}

/// A schema that is only known at run time. It lives until the end, and a command makes few.
pub(crate) fn leaked_schema(
    name: String,
    about: &'static str,
    columns: Vec<Column>,
) -> &'static Schema {
    Box::leak(Box::new(Schema::new(name.leak(), about, columns.leak())))
}

impl RowSink for Table {
    fn push(&mut self, row: &[Value]) -> io::Result<()> {
        self.rows.push(row.iter().cloned().map(Value::into_owned).collect());
        Ok(())
    }
}

/// Finds a column by name, in any letter case.
pub(crate) fn column_index(columns: &[Column], name: &str) -> Result<usize, Error> {
    let names = columns.iter().map(|column| column.name);
    let found = names.clone().position(|own| own.eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| Error::unknown("column", name, names))
}
