//! A position in a line, and the steps that generated matchers take from it.

use super::fields::{Field, FromText};
use super::list::FromList;
use super::near_miss::{Expected, Watcher};
use super::numbers::FromHex;

/// A position in a line. A [`Field`] reads itself from one.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    line: &'a str,
    at: usize,
}

/// The bytes that end a word: blanks, and whatever the pattern has next.
#[derive(Debug)]
pub struct Stop([bool; 256]);

impl Stop {
    #[doc(hidden)]
    pub const fn at(bytes: &[u8]) -> Self {
        let mut set = [false; 256];
        set[b' ' as usize] = true;
        set[b'\t' as usize] = true;
        let mut index = 0;
        while index < bytes.len() {
            set[bytes[index] as usize] = true;
            index += 1;
        }
        Self(set)
    }

    /// Whether a word ends at `byte`.
    #[inline(always)]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

impl<'a> Cursor<'a> {
    /// The start of `line`.
    #[inline(always)]
    pub fn new(line: &'a str) -> Self {
        Self { line, at: 0 }
    }

    /// The number of bytes passed so far.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.at
    }

    /// The text that is left.
    #[inline(always)]
    pub fn rest(&self) -> &'a str {
        self.line.get(self.at..).unwrap_or_default()
    }

    /// The text passed since `position`.
    #[inline(always)]
    pub fn since(&self, position: usize) -> &'a str {
        self.line.get(position..self.at).unwrap_or_default()
    }

    /// Passes `text` if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.bytes().starts_with(text.as_bytes());
        if found {
            self.at += text.len();
        }
        found
    }

    /// Passes the bytes that `keep` accepts and returns them, unless there are none.
    /// `keep` must treat all the bytes of a non-ASCII character alike.
    #[inline(always)]
    pub fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> Option<&'a str> {
        let start = self.at;
        let bytes = self.bytes();
        self.at += bytes.iter().position(|&byte| !keep(byte)).unwrap_or(bytes.len());
        (self.at > start).then(|| self.since(start))
    }

    /// Runs `read`, and stays in place if that fails.
    #[inline(always)]
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = read(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    #[inline(always)]
    pub(crate) fn bytes(&self) -> &'a [u8] {
        self.line.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }

    #[inline(always)]
    fn expect<T>(
        &mut self,
        expected: Expected,
        watcher: &mut impl Watcher,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let start = self.at;
        let found = read(self);
        if found.is_none() {
            watcher.fail(start, expected);
        }
        found
    }
}

/// One method for each piece of the pattern language.
#[doc(hidden)]
impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn literal(&mut self, text: &'static str, watcher: &mut impl Watcher) -> Option<()> {
        self.expect(Expected::Literal(text), watcher, |cursor| cursor.eat(text).then_some(()))
    }

    #[inline(always)]
    pub fn skip_blanks(&mut self) {
        self.take_while(|byte| byte == b' ' || byte == b'\t');
    }

    #[inline(always)]
    pub fn field<F: Field<'a>>(
        &mut self,
        name: &'static str,
        stop: &'static Stop,
        watcher: &mut impl Watcher,
    ) -> Option<F> {
        self.expect(Expected::Field(name, F::EXPECTED), watcher, |cursor| F::scan(cursor, stop))
    }

    #[inline(always)]
    pub fn hex<F: FromHex<'a>>(
        &mut self,
        name: &'static str,
        watcher: &mut impl Watcher,
    ) -> Option<F> {
        self.expect(Expected::Field(name, "a hexadecimal number"), watcher, F::scan_hex)
    }

    #[inline]
    pub fn list<L: FromList<'a>>(
        &mut self,
        name: &'static str,
        separator: &'static str,
        stop: &'static Stop,
        watcher: &mut impl Watcher,
    ) -> Option<L> {
        let read = |cursor: &mut Self| L::scan_list(cursor, separator, stop);
        self.expect(Expected::Field(name, "a list"), watcher, read)
    }

    #[inline(always)]
    pub fn text<T: FromText<'a>>(
        &mut self,
        end: &'static str,
        watcher: &mut impl Watcher,
    ) -> Option<T> {
        self.expect(Expected::Literal(end), watcher, |cursor| {
            let (start, bytes, end) = (cursor.at, cursor.bytes(), end.as_bytes());
            // The text is often empty, and setting up a search costs more than this look.
            if !bytes.starts_with(end) {
                cursor.at += find(bytes, end)?;
            }
            Some(T::from_text(cursor.since(start)))
        })
    }

    #[inline(always)]
    pub fn remainder<T: FromText<'a>>(&mut self) -> T {
        let text = self.rest().trim_end_matches([' ', '\t']);
        self.at = self.line.len();
        T::from_text(text)
    }

    #[inline(always)]
    pub fn end(&mut self, watcher: &mut impl Watcher) -> Option<()> {
        self.expect(Expected::End, watcher, |cursor| {
            cursor.skip_blanks();
            cursor.bytes().is_empty().then_some(())
        })
    }
}

/// Looks for a short, non-empty literal by its first byte, which needs no searcher to be built.
pub(crate) fn find(bytes: &[u8], literal: &[u8]) -> Option<usize> {
    memchr::memchr_iter(literal[0], bytes).find(|&at| bytes[at..].starts_with(literal))
}
