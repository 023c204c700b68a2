//! Whole lines of a file, with their place in it.

use memchr::memmem::Finder;

/// A run of whole lines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passage<'a> {
    pub(crate) text: &'a str,
    pub(crate) first_line: u64,
}

impl<'a> Passage<'a> {
    /// The lines that hold `needle`, with their numbers, at the speed of a search.
    pub(crate) fn lines_with<'n>(
        self,
        needle: &'n Finder,
    ) -> impl Iterator<Item = (u64, &'a str)> + use<'a, 'n> {
        self.lines_where(|text| needle.find(text.as_bytes()))
    }

    /// The lines in which `search` finds a place, with their numbers.
    pub(crate) fn lines_where(
        self,
        search: impl Fn(&str) -> Option<usize>,
    ) -> impl Iterator<Item = (u64, &'a str)> {
        let (mut rest, mut number) = (self.text, self.first_line);
        std::iter::from_fn(move || {
            let bytes = rest.as_bytes();
            let found = search(rest)?;
            let start = memchr::memrchr(b'\n', &bytes[..found]).map_or(0, |end| end + 1);
            let end = memchr::memchr(b'\n', &bytes[found..]).map_or(bytes.len(), |end| found + end);
            number += memchr::memchr_iter(b'\n', &bytes[..start]).count() as u64;
            let line = &rest[start..end];
            rest = &rest[end..];
            Some((number, line))
        })
    }
}
