//! Finds the tables of every column format in a text, and gives their rows to the analyses.

use std::sync::LazyLock;

use profsift_formats::{
    BadCell, COLUMN_FORMATS, Cells, ColumnFormat, Problem, ProblemKind, Scanner, Search, Sink,
};

use super::State;
use super::coverage::Tally;
use super::read::Reading;
use super::text::TextReader;
use crate::Error;
use crate::input::{Passage, launcher};

/// Folds the rows of one tool's formats, from one file.
pub(super) trait ColumnReader: Send {
    /// A row that is refused must leave no trace: it may be other text, or the next header.
    fn row(&mut self, cells: &Cells, reading: &Reading) -> Result<(), RowError>;

    /// How many distinct things it holds so far. It must be quick.
    fn keys(&self) -> usize;

    /// Puts what was learnt into `state`, which is this file's alone.
    fn finish(
        self: Box<Self>,
        reading: &Reading,
        state: &mut State,
        tally: &mut Tally,
    ) -> Result<(), Error>;
}

/// Why a row was not taken. `?` makes one of either.
pub(super) enum RowError {
    /// The row is counted as a near miss, and reading goes on.
    Cell(BadCell),
    Fatal(Error),
}

/// The formats that a reader takes, and how to make it when a file has the first of them.
pub(super) struct Family {
    pub(super) formats: &'static [&'static ColumnFormat],
    pub(super) reader: fn() -> Box<dyn ColumnReader>,
}

/// The rows of a format that is in no family are checked and counted.
const FAMILIES: &[Family] = &[
    // One line for each.
    super::msprof::CAPTURES,
    super::msprof::TASKS,
    super::plain::FAMILY,
    super::rocprof::FAMILY,
    super::nsys::stats::FAMILY,
    super::ncu::FAMILY,
];

/// Problems are held back until some row is good: a file with nothing but problems is an error.
const MOST_HELD: usize = 100;

pub(super) struct Tables {
    scanner: Scanner<'static>,
    found: Found,
}

#[derive(Default)]
struct Found {
    /// With their places in [`FAMILIES`].
    readers: Vec<(usize, Box<dyn ColumnReader>)>,
    /// The reader of the open table.
    current: Option<usize>,
    /// Each table's format and rows, since they were last added to the tally.
    counts: Vec<(&'static str, u64)>,
    has_rows: bool,
    problems: Vec<Problem>,
    error: Option<Error>,
}

struct Dispatch<'a, 'r> {
    found: &'a mut Found,
    reading: &'a Reading<'a, 'r>,
}

impl Tables {
    pub(super) fn new(reading: &Reading) -> Self {
        static SEARCH: LazyLock<Search> = LazyLock::new(|| Search::new(&COLUMN_FORMATS.concat()));
        let scanner = Scanner::new(&SEARCH, &reading.source.name).with_prefixes(launcher::split);
        Self { scanner, found: Found::default() }
    }
}

impl TextReader for Tables {
    fn read(
        &mut self,
        passage: Passage,
        reading: &Reading,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        let found = &mut self.found;
        self.scanner.read(passage.text, passage.first_line, &mut Dispatch { found, reading });
        if found.has_rows || found.problems.len() + found.counts.len() > MOST_HELD {
            found.account(reading, tally);
        }
        found.error.take().map_or(Ok(()), Err)
    }

    fn keys(&self) -> usize {
        self.found.readers.iter().map(|(_, reader)| reader.keys()).sum()
    }

    fn finish(
        self: Box<Self>,
        reading: &Reading,
        state: &mut State,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        let Self { scanner, mut found } = *self;
        scanner.finish(&mut Dispatch { found: &mut found, reading });
        if let Some(problem) =
            found.problems.first().filter(|_| !found.has_rows && tally.is_empty())
        {
            return Err(Error::unusable(place(reading, problem), problem));
        }
        found.account(reading, tally);
        found.readers.into_iter().try_for_each(|(_, reader)| reader.finish(reading, state, tally))
    }
}

impl Found {
    fn account(&mut self, reading: &Reading, tally: &mut Tally) {
        let open = self.counts.last().map(|&(format, _)| (format, 0));
        self.counts.drain(..).for_each(|(format, rows)| tally.count(format, rows));
        self.counts.extend(open);
        for problem in self.problems.drain(..) {
            let place = place(reading, &problem);
            match problem.kind {
                ProblemKind::Unended => tally.flaw(format_args!("{place}: {problem}")),
                _ => tally.bad_record(problem.format, place, &problem),
            }
        }
    }
}

fn place(reading: &Reading, problem: &Problem) -> String {
    format!("{}:{}", reading.source.name, problem.line)
}

impl Sink for Dispatch<'_, '_> {
    fn table(&mut self, format: &'static ColumnFormat) {
        let Found { readers, current, counts, .. } = &mut *self.found;
        let is_own = |own: &&ColumnFormat| own.schema.name == format.schema.name;
        *current =
            FAMILIES.iter().position(|family| family.formats.iter().any(is_own)).map(|family| {
                readers.iter().position(|(made, _)| *made == family).unwrap_or_else(|| {
                    readers.push((family, (FAMILIES[family].reader)()));
                    readers.len() - 1
                })
            });
        counts.push((format.schema.name, 0));
    }

    fn row(&mut self, cells: &Cells) -> Result<(), BadCell> {
        let found = &mut *self.found;
        let outcome = match found.current {
            _ if found.error.is_some() => return Ok(()),
            Some(reader) => found.readers[reader].1.row(cells, self.reading),
            None => cells.format().values(cells, |_| {}).map_err(RowError::Cell),
        };
        match outcome {
            Ok(()) => found.counts.last_mut().into_iter().for_each(|(_, rows)| *rows += 1),
            Err(RowError::Cell(bad)) => return Err(bad),
            Err(RowError::Fatal(error)) => found.error = Some(error),
        }
        found.has_rows = true;
        Ok(())
    }

    fn problem(&mut self, problem: Problem) {
        if problem.kind == ProblemKind::TooWide {
            self.found.error = Some(Error::unusable(place(self.reading, &problem), &problem));
        }
        self.found.problems.push(problem);
    }
}

impl From<BadCell> for RowError {
    fn from(bad: BadCell) -> Self {
        Self::Cell(bad)
    }
}

impl From<Error> for RowError {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}
