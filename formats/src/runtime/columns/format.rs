//! What a declaration of columns gives its users.

use super::cells::{BadCell, Cells};
use super::scanner::{Problem, Scanner, Sink};
use super::search::Search;
use crate::{Row, Schema, Unit, Value};

/// One row of a table that a tool prints. Derive it with `#[format(csv, example = "…")]`.
///
/// ```
/// use profsift_formats::{Format, read_rows};
///
/// /// The time of one stage.
/// #[derive(Format)]
/// #[format(csv, example = "Stage,Time (ms)\nload,1.5")]
/// struct Stage {
///     /// Its name.
///     stage: String,
///     /// Its wall time, whatever unit the header states.
///     #[column("Time")]
///     time_us: u64,
/// }
///
/// let (stages, problems) = read_rows::<Stage>("Times of run 7\n\nTIME (s);Stage\n0,25;save\n");
/// assert_eq!((stages[0].stage.as_str(), stages[0].time_us), ("save", 250_000));
/// assert!(problems.is_empty());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a column format",
    note = "add `#[derive(Format)]` and `#[format(csv, example = \"…\")]` to it"
)]
pub trait Columns<'a>: Row + Sized {
    /// The declaration.
    const FORMAT: &'static ColumnFormat;

    /// Reads a row of a table whose header was bound to [`Columns::FORMAT`].
    fn read(cells: &Cells<'a>) -> Result<Self, BadCell>;
}

/// Every row of `R` in `text`, and what could not be read. Rows that borrow need a [`Scanner`].
pub fn read_rows<R: for<'any> Columns<'any>>(text: &str) -> (Vec<R>, Vec<Problem>) {
    let mut collected = Collected(Vec::new(), Vec::new());
    let search = Search::new(&[R::FORMAT]);
    let mut scanner = Scanner::new(&search, "");
    scanner.read(text, 1, &mut collected);
    scanner.finish(&mut collected);
    (collected.0, collected.1)
}

struct Collected<R>(Vec<R>, Vec<Problem>);

impl<R: for<'any> Columns<'any>> Sink for Collected<R> {
    fn row(&mut self, cells: &Cells) -> Result<(), BadCell> {
        R::read(cells).map(|row| self.0.push(row))
    }

    fn problem(&mut self, problem: Problem) {
        self.1.push(problem);
    }
}

/// A column format as it was declared, without its type.
#[derive(Debug)]
pub struct ColumnFormat {
    /// The format's name and fields, without a catch-all field.
    pub schema: &'static Schema,
    /// Tables that match it.
    pub examples: &'static [&'static str],
    #[doc(hidden)]
    pub layout: Layout,
    #[doc(hidden)]
    pub read_values: ReadValues,
}

/// How a declaration is found in a file. `docs/column-formats.md` explains each part.
#[doc(hidden)]
#[derive(Debug)]
pub struct Layout {
    /// One for each column of the schema.
    pub fields: &'static [Wanted],
    pub with: &'static [&'static str],
    pub without: &'static [&'static str],
    pub file: &'static [&'static str],
    pub not_file: &'static [&'static str],
    pub title: &'static [&'static str],
    pub not_title: &'static [&'static str],
    pub missing: &'static [&'static str],
    pub rest: bool,
    pub units_row: bool,
    pub short_rows: bool,
    pub loose_quotes: bool,
}

/// The column that a field reads.
#[doc(hidden)]
#[derive(Debug)]
pub struct Wanted {
    pub headers: &'static [&'static str],
    pub required: bool,
    pub numeric: bool,
}

type ReadValues = fn(&Cells, &mut dyn FnMut(&[Value])) -> Result<(), BadCell>;

impl ColumnFormat {
    /// Stands in for a declaration that did not compile.
    #[doc(hidden)]
    pub const REJECTED: Self = Self {
        schema: &Schema::new("", "", &[]),
        examples: &[],
        layout: Layout {
            fields: &[],
            with: &[],
            without: &[],
            file: &[],
            not_file: &[],
            title: &[],
            not_title: &[],
            missing: &[],
            rest: false,
            units_row: false,
            short_rows: false,
            loose_quotes: false,
        },
        read_values: |_, _| Ok(()),
    };

    /// Reads a row of this format, and gives `take` one value for each column of the schema.
    pub fn values(&self, cells: &Cells, mut take: impl FnMut(&[Value])) -> Result<(), BadCell> {
        (self.read_values)(cells, &mut take)
    }

    /// For each column of the schema, the names that it can have in a header.
    pub fn headers(&self) -> impl Iterator<Item = &'static [&'static str]> {
        self.layout.fields.iter().map(|field| field.headers)
    }

    /// Every column that is looked for, with the unit in which it is wanted.
    pub(super) fn wanted(&self) -> impl Iterator<Item = (&'static Wanted, Unit)> {
        self.layout.fields.iter().zip(self.schema.columns.iter().map(|column| column.unit))
    }

    /// Whether the file's name and the line above the header allow this format.
    pub(super) fn fits(&self, file: &str, title: &str) -> bool {
        let Layout { file: files, not_file, title: titles, not_title, .. } = self.layout;
        let any = |patterns: &[&str], text| patterns.iter().any(|pattern| matches(pattern, text));
        let is_named = !self.is_named() || any(files, file) || any(titles, title);
        is_named && !any(not_file, file) && !any(not_title, title)
    }

    pub(super) fn is_named(&self) -> bool {
        !self.layout.file.is_empty() || !self.layout.title.is_empty()
    }
}

/// Whether `text` is `pattern` in any letter case, where `*` stands for anything.
fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.to_lowercase(), text.to_lowercase());
    let Some((first, others)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    let after = |text, part: &str| Some(str::split_once(text, part)?.1);
    inner.is_some_and(|inner| middle.split('*').try_fold(inner, after).is_some())
}
