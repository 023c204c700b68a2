//! What was read, what nearly matched and what was skipped, so that nothing is dropped silently.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;

use profsift_formats::{NearMiss, Row, Schema};
use serde::{Deserialize, Serialize};

use super::{Analysis, Request};
use crate::input::{Inputs, Source};
use crate::report::{counted, listed};
use crate::{Error, Report};

/// Past this many, near misses and other warnings are only counted.
const MOST_SHOWN: usize = 10;

/// How much of each file each format accounts for.
#[derive(Row)]
#[table("coverage")]
struct CoverageRow<'a> {
    /// The file.
    #[column(key)]
    source: &'a str,
    /// The format, as `profsift formats` names it.
    #[column(key)]
    format: &'a str,
    /// The records that matched.
    #[column(unit = Count)]
    records: u64,
    /// The records that started like the format and then failed.
    #[column(unit = Count)]
    near_misses: u64,
}

/// The account of one file.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tally {
    formats: Vec<FormatCount>,
    near_misses: Shown,
    warnings: Shown,
    flaws: u64,
}

#[derive(Serialize, Deserialize)]
struct FormatCount {
    format: Cow<'static, str>,
    records: u64,
    near_misses: u64,
}

/// The first few of many messages.
#[derive(Default, Serialize, Deserialize)]
struct Shown {
    first: Vec<String>,
    total: u64,
}

/// The account of all files.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Coverage {
    files: Vec<(Arc<str>, Vec<FormatCount>)>,
    near_misses: Shown,
    warnings: Shown,
    flaws: u64,
    skipped: Shown,
    /// How many parts were merged into this, each of which may hold no file.
    #[serde(skip)]
    parts: u64,
}

impl Tally {
    /// Counts records. Even with none, the file counts as being of this format.
    pub(super) fn count(&mut self, format: &'static str, records: u64) {
        self.entry(format).records += records;
    }

    /// Counts a record that started like `format` and then failed at `place`.
    pub(super) fn bad_record(
        &mut self,
        format: &'static str,
        place: impl Display,
        why: impl Display,
    ) {
        self.entry(format).near_misses += 1;
        self.flaws += 1;
        self.near_misses.push(format_args!("{place}: {why}"));
    }

    /// Counts a near miss in `text`, which is line `line` of `source`.
    pub(super) fn near_miss(&mut self, source: &Source, line: u64, text: &str, miss: &NearMiss) {
        // Counting characters takes as long as the line is, and is wasted on what is not shown.
        let shown = if self.near_misses.has_room() { text.get(..miss.offset) } else { None };
        let column = shown.map_or(0, |before| before.chars().count() + 1);
        self.bad_record(miss.format, format_args!("{}:{line}:{column}", source.name), miss);
    }

    /// Says that part of the file was lost, which `--strict` does not allow.
    pub(super) fn flaw(&mut self, message: impl Display) {
        self.flaws += 1;
        self.warnings.push(message);
    }

    /// Says something about the file that cost none of its content.
    pub(super) fn warn(&mut self, message: impl Display) {
        self.warnings.push(message);
    }

    /// Whether the file holds a format whose name starts with `family`.
    pub(super) fn has(&self, family: &str) -> bool {
        self.formats.iter().any(|count| count.format.starts_with(family))
    }

    /// Fails with the first near miss if no record matched, apart from those of `filler`.
    pub(super) fn require_a_record(&self, source: &str, filler: &str) -> Result<(), Error> {
        let has_records =
            self.formats.iter().any(|count| count.records > 0 && count.format != filler);
        match self.near_misses.first.first().filter(|_| !has_records) {
            Some(miss) => Err(Error::unusable(source, format!("no record could be read; {miss}"))),
            None => Ok(()),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.formats.is_empty()
    }

    fn entry(&mut self, format: &'static str) -> &mut FormatCount {
        let place =
            self.formats.iter().position(|count| count.format == format).unwrap_or_else(|| {
                self.formats.push(FormatCount {
                    format: format.into(),
                    records: 0,
                    near_misses: 0,
                });
                self.formats.len() - 1
            });
        &mut self.formats[place]
    }
}

impl Shown {
    fn has_room(&self) -> bool {
        self.first.len() < MOST_SHOWN
    }

    fn push(&mut self, message: impl Display) {
        self.total += 1;
        if self.has_room() {
            self.first.push(message.to_string());
        }
    }

    fn merge(&mut self, later: Self) {
        self.total += later.total;
        self.first.extend(later.first);
        self.first.truncate(MOST_SHOWN);
    }

    fn messages(&self, noun: &str) -> impl Iterator<Item = String> {
        let hidden = self.total - self.first.len() as u64;
        let rest =
            (hidden > 0).then(|| format!("and {}", counted(hidden, &format!("more {noun}"))));
        self.first.iter().cloned().chain(rest)
    }
}

impl Coverage {
    pub(super) fn add(&mut self, source: &Source, tally: Tally) {
        let Tally { mut formats, near_misses, warnings, flaws } = tally;
        formats.sort_by(|a, b| a.format.cmp(&b.format));
        let files = vec![(source.name.clone(), formats)];
        self.merge(Self { files, near_misses, warnings, flaws, ..Self::default() });
    }

    /// Notes a file in a folder that gave nothing.
    pub(super) fn skip(&mut self, source: &Source, why: &Error) {
        if source.is_program_output && matches!(why, Error::Unrecognised { .. }) {
            return;
        }
        self.skipped.push(&source.name);
        if !matches!(why, Error::Unrecognised { .. }) {
            self.flaws += 1;
            self.warnings.push(format_args!("skipped {why}"));
        }
    }

    pub(super) fn warn(&mut self, message: impl Display) {
        self.warnings.push(message);
    }

    /// Says that the input as a whole is not complete. That outranks any one file's warning.
    pub(super) fn flaw(&mut self, message: impl Display) {
        self.flaws += 1;
        self.warnings.total += 1;
        self.warnings.first.insert(0, message.to_string());
        self.warnings.first.truncate(MOST_SHOWN);
    }

    pub(super) fn count_part(&mut self) {
        self.parts += 1;
    }

    /// Fails if folders were given and nothing in them could be read.
    pub(super) fn require_something(&self, inputs: &Inputs) -> Result<(), Error> {
        if !self.files.is_empty() {
            return Ok(());
        }
        if self.parts > 0 {
            return Err(Error::unrecognised(
                counted(self.parts, "part"),
                "no task found a file that is recognised",
            ));
        }
        let reason = match (self.skipped.total, self.warnings.first.first()) {
            (0, _) => "there is no file in it".into(),
            (files, Some(why)) => {
                format!("none of its {} could be used; {why}", counted(files, "file"))
            }
            (files, None) => format!(
                "no file in it is recognised ({} skipped); `profsift formats` lists what is",
                counted(files, "file")
            ),
        };
        Err(Error::unrecognised(inputs.folders.join(", "), reason))
    }

    pub(super) fn file_count(&self) -> usize {
        self.files.len()
    }

    fn rows(&self) -> impl Iterator<Item = CoverageRow<'_>> {
        self.files.iter().flat_map(|(source, formats)| {
            formats.iter().map(move |&FormatCount { ref format, records, near_misses }| {
                CoverageRow { source, format, records, near_misses }
            })
        })
    }

    fn overview(&self) -> String {
        let mut parts = vec![counted(self.rows().map(|row| row.records).sum::<u64>(), "record")];
        parts.extend(
            (self.near_misses.total > 0).then(|| counted(self.near_misses.total, "near miss")),
        );
        let skipped = counted(self.skipped.total, "other file");
        parts.extend((self.skipped.total > 0).then(|| format!("{skipped} skipped")));
        match self.files.as_slice() {
            [(only, _)] => format!("{only}: {}", parts.join(", ")),
            files => format!("{}: {}", counted(files.len(), "file"), parts.join(", ")),
        }
    }
}

impl Analysis for Coverage {
    const TABLES: &[&Schema] = &[CoverageRow::SCHEMA];

    fn merge(&mut self, later: Self) {
        self.files.extend(later.files);
        self.near_misses.merge(later.near_misses);
        self.warnings.merge(later.warnings);
        self.flaws += later.flaws;
        self.skipped.merge(later.skipped);
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        report.flaws += self.flaws;
        report.warnings.extend(self.near_misses.messages("near miss"));
        report.warnings.extend(self.warnings.messages("warning"));
        if self.skipped.total > 0 {
            let names = self.skipped.first.iter().map(String::as_str).chain(std::iter::repeat(""));
            let names = listed(names.take(self.skipped.total as usize), 3);
            let skipped = counted(self.skipped.total, "file");
            report.warnings.push(format!("skipped {skipped} with nothing to read: {names}"));
        }
        report.add_facts([("Read", self.overview())]);
        if request.wants::<CoverageRow>() {
            report.add(self.rows());
        }
        Ok(())
    }
}
