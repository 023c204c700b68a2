//! Explains why a line that starts like a format is not one.

use std::fmt;

/// A line that starts like a known format and then fails.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearMiss {
    /// The format that came closest.
    pub format: &'static str,
    /// The byte of the line at which it failed.
    pub offset: usize,
    /// What the format has there.
    pub expected: String,
    /// The start of what the line has there.
    pub found: String,
}

/// What a matcher wanted where it failed.
#[derive(Clone, Copy)]
pub enum Expected {
    Literal(&'static str),
    /// A field's name and what its type reads.
    Field(&'static str, &'static str),
    End,
}

/// Follows a matcher. The fast path passes `()`, and these calls compile to nothing.
pub trait Watcher {
    /// The matcher is about to try a spelling.
    #[inline(always)]
    fn begin(&mut self, _format: &'static str, _spelling: usize) {}

    /// Enough has matched for a failure to be a near miss.
    #[inline(always)]
    fn commit(&mut self) {}

    /// A step failed, which inside an optional group is not the end.
    #[inline(always)]
    fn fail(&mut self, _offset: usize, _expected: Expected) {}

    /// Passes on what a step from `offset` found.
    #[inline(always)]
    fn expect<T>(&mut self, offset: usize, expected: Expected, found: Option<T>) -> Option<T> {
        if found.is_none() {
            self.fail(offset, expected);
        }
        found
    }
}

impl Watcher for () {}

/// Keeps the failure that got furthest, among the spellings that committed.
pub(crate) struct Furthest<'a> {
    line: &'a str,
    /// The format and the spelling that are being tried.
    pub(crate) attempt: (&'static str, usize),
    committed: bool,
    failure: Option<Failure>,
}

#[derive(Clone, Copy)]
struct Failure {
    attempt: (&'static str, usize),
    offset: usize,
    /// The offset, plus what matched of a literal.
    reach: usize,
    expected: Expected,
}

impl Watcher for Furthest<'_> {
    fn begin(&mut self, format: &'static str, spelling: usize) {
        (self.attempt, self.committed) = ((format, spelling), false);
    }

    fn commit(&mut self) {
        self.committed = true;
    }

    fn fail(&mut self, offset: usize, expected: Expected) {
        if !self.committed {
            return;
        }
        let rest = self.line.as_bytes().iter().skip(offset);
        let reach = offset
            + match expected {
                Expected::Literal(text) => {
                    rest.zip(text.as_bytes()).take_while(|(a, b)| a == b).count()
                }
                _ => 0,
            };
        // In one spelling, a required step comes after the optional ones and says more.
        let is_better = |best: Failure| {
            reach > best.reach || (reach == best.reach && best.attempt == self.attempt)
        };
        if self.failure.is_none_or(is_better) {
            self.failure = Some(Failure { attempt: self.attempt, offset, reach, expected });
        }
    }
}

impl<'a> Furthest<'a> {
    pub(crate) fn new(line: &'a str) -> Self {
        Self { line, attempt: ("", 0), committed: false, failure: None }
    }

    pub(crate) fn near_miss(&self) -> Option<NearMiss> {
        const SHOWN_CHARACTERS: usize = 24;
        let Failure { attempt: (format, _), offset, expected, .. } = self.failure?;
        let expected = match expected {
            Expected::Literal(text) => format!("{text:?}"),
            Expected::Field(name, kind) => format!("{name} ({kind})"),
            Expected::End => "the end of the line".into(),
        };
        let found =
            self.line.get(offset..).unwrap_or_default().chars().take(SHOWN_CHARACTERS).collect();
        Some(NearMiss { format, offset, expected, found })
    }
}

impl NearMiss {
    /// The same miss, for text that starts `offset` bytes into its line.
    #[must_use]
    pub fn shifted(self, offset: usize) -> Self {
        Self { offset: self.offset + offset, ..self }
    }
}

impl fmt::Display for NearMiss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: expected {}, found ", self.format, self.expected)?;
        match self.found.as_str() {
            "" => formatter.write_str("the end of the record"),
            found => write!(formatter, "{found:?}"),
        }
    }
}
