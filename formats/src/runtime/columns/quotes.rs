//! Delimited cells: quoted as RFC 4180 has it, or without doubling inner quotes, as nsys does.

use super::split::{Cut, Split};

/// Cuts `line` by RFC 4180, with blanks allowed around the quotes.
#[inline]
pub(super) fn strict(line: &str, delimiter: u8, enough: usize, split: &mut Split) -> Cut {
    let bytes = line.as_bytes();
    let mut start = 0;
    loop {
        let first = after_blanks(bytes, start);
        let end = if bytes.get(first) == Some(&b'"') {
            let Some((close, is_escaped)) = closing_quote(bytes, first + 1) else {
                split.push(first + 1..line.len());
                return Cut::OpenQuote;
            };
            if is_escaped {
                split.push_unescaped(&line[first + 1..close]);
            } else {
                split.push(first + 1..close);
            }
            after_blanks(bytes, close + 1)
        } else {
            let end = cell_end(bytes, first, delimiter);
            split.push(first..end);
            end
        };
        match bytes.get(end) {
            None => return Cut::Whole,
            Some(&byte) if byte != delimiter => return Cut::Misfit,
            Some(_) if split.len() >= enough => return Cut::StoppedAt(end + 1),
            Some(_) => start = end + 1,
        }
    }
}

/// Looks for the quotes that, taken as the closing ones, give `line` exactly `cells` cells.
pub(super) fn loose(line: &str, delimiter: u8, cells: usize, split: &mut Split) -> bool {
    const MOST_STEPS: usize = 512;
    split.clear();
    Guess { line, delimiter, cells, steps: MOST_STEPS }.from(0, split)
}

struct Guess<'a> {
    line: &'a str,
    delimiter: u8,
    cells: usize,
    steps: usize,
}

impl Guess<'_> {
    fn from(&mut self, start: usize, split: &mut Split) -> bool {
        let (bytes, known) = (self.line.as_bytes(), split.len());
        if start > bytes.len() || known == self.cells || self.steps == 0 {
            return start > bytes.len() && known == self.cells;
        }
        self.steps -= 1;
        let plain_end = cell_end(bytes, start, self.delimiter);
        if bytes.get(start) == Some(&b'"') {
            for close in memchr::memchr_iter(b'"', &bytes[start + 1..]).map(|at| start + 1 + at) {
                // Only a cell with a delimiter in it is quoted.
                if close > plain_end && bytes.get(close + 1).is_none_or(|&b| b == self.delimiter) {
                    split.push(start + 1..close);
                    if self.from(close + 2, split) {
                        return true;
                    }
                    split.truncate(known);
                }
            }
            // One that starts with a quote of its own holds its partner too.
            if !bytes[start + 1..plain_end].contains(&b'"') {
                return false;
            }
        }
        split.push(start..plain_end);
        self.from(plain_end + 1, split)
    }
}

#[inline]
fn after_blanks(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at) == Some(&b' ') {
        at += 1;
    }
    at
}

#[inline]
fn cell_end(bytes: &[u8], start: usize, delimiter: u8) -> usize {
    // Most cells are too short for a vector search to pay.
    let length = bytes[start..].iter().position(|&byte| byte == delimiter);
    length.map_or(bytes.len(), |length| start + length)
}

/// The first quote that is not doubled, and whether doubled ones come before it.
fn closing_quote(bytes: &[u8], mut from: usize) -> Option<(usize, bool)> {
    let mut is_escaped = false;
    loop {
        let quote = from + memchr::memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some((quote, is_escaped));
        }
        (from, is_escaped) = (quote + 2, true);
    }
}
