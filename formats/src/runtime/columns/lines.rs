//! The lines of a piece of text, with their numbers.

/// Splits a line into the name of its writer and its own text.
pub(super) type Unprefix = fn(&str) -> (&str, &str);

#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    pub(super) text: &'a str,
    pub(super) number: u64,
    pub(super) is_ended: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Lines<'a> {
    rest: &'a str,
    number: u64,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str, number: u64) -> Self {
        Self { rest: text, number }
    }

    /// The number of the next line.
    pub(super) fn number(&self) -> u64 {
        self.number
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    /// Passes over whole lines, and returns them.
    pub(super) fn skip_bytes(&mut self, length: usize) -> &'a str {
        let skipped;
        (skipped, self.rest) = self.rest.split_at(length);
        self.number += memchr::memchr_iter(b'\n', skipped.as_bytes()).count() as u64;
        skipped
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let end = memchr::memchr(b'\n', self.rest.as_bytes());
        let text = &self.rest[..end.unwrap_or(self.rest.len())];
        self.rest = &self.rest[end.map_or(text.len(), |end| end + 1)..];
        self.number += 1;
        let text = text.strip_suffix('\r').unwrap_or(text);
        Some(Line { text, number: self.number - 1, is_ended: end.is_some() })
    }
}
