//! The bodies of the tests that the derive generates.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::near_miss::Furthest;
use crate::{Cursor, Format, Row, Value};

/// Compares an example's values with their snapshot, under `snapshots/` at the workspace's root.
#[doc(hidden)]
#[macro_export]
macro_rules! __assert_example {
    ($name:expr, $example:expr, $values:expr) => {
        ::insta::with_settings!({
            snapshot_path => $crate::__private::snapshot_folder(env!("CARGO_MANIFEST_DIR")),
            prepend_module_to_snapshot => false,
            omit_expression => true,
            description => $example,
        }, { ::insta::assert_snapshot!($name, $values) })
    };
}

/// `snapshots/` beside the nearest `Cargo.lock`.
pub fn snapshot_folder(manifest_folder: &str) -> PathBuf {
    let folder = Path::new(manifest_folder);
    let root = folder.ancestors().find(|folder| folder.join("Cargo.lock").exists());
    root.unwrap_or(folder).join("snapshots")
}

/// Parses an example, which its own spelling must match, and lists its values.
#[track_caller]
pub fn example_values<F: Format<'static> + Row>(example: &'static str, spelling: usize) -> String {
    let mut watcher = Furthest::new(example);
    let Some(record) = F::scan(&mut Cursor::new(example), &mut watcher) else {
        match watcher.near_miss() {
            Some(miss) => panic!("the example fails at byte {}: {miss}", miss.offset),
            None => panic!("the example does not start like its pattern: {example}"),
        }
    };
    assert_eq!(watcher.attempt.1, spelling, "another spelling matched the example {example:?}");
    list_values(&record)
}

/// One line for each column: its name and its value.
pub fn list_values<R: Row>(row: &R) -> String {
    let mut list = String::new();
    for (column, value) in R::SCHEMA.columns.iter().zip(row.values()) {
        let _ = match value {
            Value::Unknown => writeln!(list, "{}: -", column.name),
            Value::Text(text) => writeln!(list, "{}: {text:?}", column.name),
            number => writeln!(list, "{}: {number}", column.name),
        };
    }
    list
}

/// Fails if an earlier member of a family takes the example of a later one.
#[track_caller]
pub fn assert_examples_reach_members<F: Format<'static>>() {
    for declared in F::DECLARED {
        for example in declared.spellings.iter().flat_map(|spelling| spelling.examples) {
            let reached = F::parse(example).map(|record| F::DECLARED[record.member()].schema.name);
            assert_eq!(reached, Some(declared.schema.name), "for the example {example:?}");
        }
    }
}
