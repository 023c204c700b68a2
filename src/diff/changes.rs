//! What else differs between two runs, and could explain a change in cost.

use std::collections::{BTreeMap, BTreeSet};

use profsift_formats::{Row, Value};

use super::Side;
use crate::report::{Record, listed};

/// An algorithm, a version, a setting or a clock that is not the same in both.
#[derive(Row)]
#[table("diff.changes")]
pub(super) struct Changed {
    /// The kind of thing that changed.
    what: &'static str,
    /// Which one.
    subject: Option<String>,
    /// Its value before.
    base: Option<String>,
    /// Its value after.
    new: Option<String>,
}

/// Columns whose values should stay the same from run to run.
struct Watch {
    what: &'static str,
    table: &'static str,
    subject: &'static [&'static str],
    values: &'static [&'static str],
    /// Whether a subject that only one side has is a change. Otherwise the other just did not run it.
    absence_counts: bool,
}

const fn watch(
    what: &'static str,
    table: &'static str,
    subject: &'static [&'static str],
    values: &'static [&'static str],
) -> Watch {
    Watch { what, table, subject, values, absence_counts: false }
}

const WATCHED: &[Watch] = &[
    watch("NCCL version", "nccl.ranks", &[], &["version"]),
    watch("transport", "nccl.links", &[], &["transport"]),
    Watch { absence_counts: true, ..watch("setting", "nccl.settings", &["name"], &["value"]) },
    watch("algorithm", "nccl.choices", &["routine", "bytes"], &["algo", "protocol", "kernel"]),
    watch("channels", "nccl.choices", &["routine", "bytes"], &["channels"]),
    watch("clock in MHz", "msprof.launches", &["op"], &["current_mhz"]),
    watch("blocks", "msprof.launches", &["op"], &["block_dim"]),
    watch("version", "runs.versions", &["tool"], &["version"]),
    watch("command", "runs", &[], &["command"]),
    watch("commit", "runs", &[], &["commit"]),
];

pub(super) fn between(base: &Side, new: &Side) -> Vec<Changed> {
    let mut changes = Vec::new();
    for watch in WATCHED {
        let (before, after) = (watch.values(base), watch.values(new));
        for subject in
            before.keys().chain(after.keys().filter(|subject| !before.contains_key(*subject)))
        {
            let (base, new) = (before.get(subject), after.get(subject));
            if base != new && (watch.absence_counts || (base.is_some() && new.is_some())) {
                let show =
                    |values: Option<&BTreeSet<String>>| values.map(|values| listed(values, 6));
                let subject = Some(subject.clone()).filter(|subject| !subject.is_empty());
                changes.push(Changed {
                    what: watch.what,
                    subject,
                    base: show(base),
                    new: show(new),
                });
            }
        }
    }
    changes
}

impl Watch {
    fn values(&self, side: &Side) -> BTreeMap<String, BTreeSet<String>> {
        let join = |row: &Record, columns: &[&str], separator: &str| {
            let known =
                columns.iter().map(|name| row.get(name)).filter(|value| **value != Value::Unknown);
            known.map(Value::to_string).collect::<Vec<_>>().join(separator)
        };
        let mut values = BTreeMap::<_, BTreeSet<_>>::new();
        for row in side
            .runs
            .iter()
            .filter_map(|run| run.table(self.table))
            .flat_map(|table| table.records())
        {
            let value = join(&row, self.values, "/");
            if !value.is_empty() {
                values.entry(join(&row, self.subject, " ")).or_default().insert(value);
            }
        }
        values
    }
}
