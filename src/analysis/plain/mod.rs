//! What a format gets without an analysis of its own: its rows, its numbers summed up, and means.

mod reader;
mod shape;
mod statistics;

use std::collections::BTreeMap;

use profsift_formats::{Row, Schema, Value};
use serde::{Deserialize, Serialize};

pub(super) use self::reader::{FAMILY, Reader};
use self::shape::{SHAPES, Shape};
use self::statistics::{Key, Statistics};
use super::{Analysis, Map, Request};
use crate::report::{Block, counted};
use crate::{Error, Report, Table};

/// One numeric column of a format that has no analysis of its own.
#[derive(Row)]
#[table("numbers")]
struct NumberRow {
    /// The format.
    #[column(key)]
    format: &'static str,
    /// The column. The figures are in its unit.
    #[column(key)]
    column: &'static str,
    /// The rows that have a finite number in it.
    #[column(unit = Count)]
    values: u64,
    /// The least of them.
    min: Option<f64>,
    /// Their mean.
    mean: Option<f64>,
    /// The greatest of them.
    max: Option<f64>,
    /// The rows that have NaN or an infinity in it, if any has.
    #[column(unit = Count)]
    not_finite: Option<u64>,
}

/// Files are only added up in `report`, so that rounding does not depend on how they were merged.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Records {
    by_file: Vec<(String, Summary)>,
}

/// One format's records.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Summary {
    rows: u64,
    columns: Vec<Statistics>,
    /// The column that `diff` compares, by the values of the key columns.
    compared: Map<Vec<Key>, Statistics>,
}

pub(super) fn tables() -> impl Iterator<Item = &'static Schema> {
    SHAPES.iter().flat_map(|shape| [Some(shape.rows), shape.means]).flatten()
}

pub(super) fn is_stream(schema: &Schema) -> bool {
    SHAPES.iter().any(|shape| shape.rows.name == schema.name)
}

impl Summary {
    fn add(&mut self, shape: &Shape, values: &[Value], with_means: bool) {
        self.rows += 1;
        self.columns.resize_with(values.len(), Statistics::default);
        self.columns.iter_mut().zip(values).for_each(|(column, value)| column.add(value));
        if let Some(compared) = shape.compared.filter(|_| with_means) {
            let key = shape.keys.iter().map(|&place| Key::of(&values[place])).collect();
            self.compared.entry(key).or_default().add(&values[compared]);
        }
    }

    fn merge(mut self, later: &Self) -> Self {
        self.rows += later.rows;
        self.columns.resize_with(later.columns.len(), Statistics::default);
        self.columns.iter_mut().zip(&later.columns).for_each(|(own, other)| own.merge(other));
        for (key, statistics) in &later.compared {
            self.compared.entry(key.clone()).or_default().merge(statistics);
        }
        self
    }

    fn numbers(&self, shape: &'static Shape) -> impl Iterator<Item = NumberRow> {
        let columns = shape.rows.columns.iter().zip(&self.columns);
        columns.filter(|(_, seen)| seen.values + seen.not_finite > 0).map(|(column, seen)| {
            let [min, mean, max] = seen.min_mean_max();
            let not_finite = Some(seen.not_finite).filter(|&rows| rows > 0);
            let (format, column, values) = (shape.rows.name, column.name, seen.values);
            NumberRow { format, column, values, min, mean, max, not_finite }
        })
    }

    fn means(&self, schema: &'static Schema) -> Table {
        let number = |number: Option<f64>| number.map_or(Value::Unknown, Value::Float);
        let row = |(key, seen): (&Vec<Key>, &Statistics)| {
            let [min, mean, max] = seen.min_mean_max().map(number);
            let figures = [Value::Integer(seen.values.into()), mean, min, max];
            key.iter().map(Key::value).chain(figures).collect()
        };
        let sorted: BTreeMap<_, _> = self.compared.iter().collect();
        Table::new(schema, sorted.into_iter().map(row).collect())
    }
}

impl Analysis for Records {
    const TABLES: &[&Schema] = &[NumberRow::SCHEMA];

    fn merge(&mut self, later: Self) {
        self.by_file.extend(later.by_file);
    }

    fn keys(&self) -> usize {
        self.by_file.iter().map(|(_, summary)| summary.compared.len()).sum()
    }

    fn report(&self, _: &Request, report: &mut Report) -> Result<(), Error> {
        let mut numbers = Vec::new();
        for shape in SHAPES.iter() {
            let name = shape.rows.name;
            let files = self.by_file.iter().filter(|(format, _)| format == name);
            let all = files.fold(Summary::default(), |all, (_, file)| all.merge(file));
            if all.rows == 0 {
                continue;
            }
            report.streams.push((shape.rows, all.rows));
            let title = format!("{name}: {}", counted(all.rows, "row"));
            let columns = ["column", "values", "min", "mean", "max", "not_finite"];
            let own = Table::of(all.numbers(shape));
            report.screen.push(Block::top(title, &own, &columns));
            numbers.extend(all.numbers(shape));
            if let Some(schema) = shape.means {
                report.tables.push(all.means(schema));
                if all.compared.len() > 1 {
                    let columns: Vec<_> = schema.columns.iter().map(|column| column.name).collect();
                    report.show(schema, "By key", &columns);
                }
            }
        }
        if !numbers.is_empty() {
            report.add(numbers);
        }
        Ok(())
    }
}
