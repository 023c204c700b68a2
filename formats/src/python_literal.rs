//! Python's literals, as `repr` writes them. Nothing is ever evaluated.

use std::borrow::Cow;

use winnow::ascii::multispace0;
use winnow::combinator::{opt, preceded};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, take, take_while};

/// Containers that nest deeper than this are refused.
pub const MOST_DEPTH: usize = 32;

/// A value. Text borrows from the input unless it holds an escape.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal<'a> {
    None,
    Bool(bool),
    Integer(i128),
    /// Also an integer too large for [`Literal::Integer`].
    Float(f64),
    Text(Cow<'a, str>),
    /// A list or a tuple.
    List(Vec<Self>),
    Dict(Vec<(Self, Self)>),
}

/// Where the text stopped being a literal, and what should have come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub offset: usize,
    pub expected: &'static str,
}

type Parsed<T> = Result<T, &'static str>;

impl<'a> Literal<'a> {
    /// Reads `text`, which must be one literal.
    pub fn parse(text: &'a str) -> Result<Self, Mistake> {
        let mut rest = text;
        let literal = value(&mut rest, 0).and_then(|literal| match rest.trim() {
            "" => Ok(literal),
            _ => Err("the end of the line"),
        });
        literal.map_err(|expected| Mistake { offset: text.len() - rest.len(), expected })
    }

    /// The value of `key`, if this is a dict that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Dict(entries) = self else { return None };
        entries.iter().find(|(own, _)| own.text() == Some(key)).map(|(_, value)| value)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn integer<T: TryFrom<i128>>(&self) -> Option<T> {
        match *self {
            Self::Integer(number) => number.try_into().ok(),
            Self::Bool(flag) => i128::from(flag).try_into().ok(),
            _ => None,
        }
    }

    /// The items of a list. Any other value stands for a list of itself.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }
}

fn value<'a>(input: &mut &'a str, depth: usize) -> Parsed<Literal<'a>> {
    if depth > MOST_DEPTH {
        return Err("at most 32 levels of nesting");
    }
    let item = |input: &mut &'a str| value(input, depth + 1);
    let entry = |input: &mut &'a str| {
        let key = item(input)?;
        step(input, preceded(multispace0, ':'), "`:`")?;
        Ok((key, item(input)?))
    };
    *input = input.trim_ascii_start();
    match input.as_bytes() {
        [b'\'' | b'"', ..] => text(input).map(Literal::Text),
        // Python 2 marks its strings.
        [b'u' | b'b', b'\'' | b'"', ..] => step(input, any, "").and_then(|_| item(input)),
        [b'[', ..] => sequence(input, ']', "`,` or `]`", item).map(Literal::List),
        [b'(', ..] => sequence(input, ')', "`,` or `)`", item).map(Literal::List),
        [b'{', ..] => sequence(input, '}', "`,` or `}`", entry).map(Literal::Dict),
        _ => {
            let word = take_while(1.., ('0'..='9', 'a'..='z', 'A'..='Z', '.', '+', '-'));
            step(input, word.verify_map(scalar), "a literal")
        }
    }
}

fn scalar(word: &str) -> Option<Literal<'static>> {
    match word {
        "None" => Some(Literal::None),
        "True" | "False" => Some(Literal::Bool(word == "True")),
        _ => (word.trim_end_matches('L').parse().ok().map(Literal::Integer))
            .or_else(|| word.parse().ok().map(Literal::Float)),
    }
}

/// The items after an opening bracket. A comma may follow the last.
fn sequence<'a, T>(
    input: &mut &'a str,
    close: char,
    expected: &'static str,
    item: impl Fn(&mut &'a str) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let follows = |input: &mut &'a str, mark: char| {
        step(input, opt(preceded(multispace0, mark)), "").is_ok_and(|found| found.is_some())
    };
    step(input, any, "")?;
    let mut items = Vec::new();
    while !follows(input, close) {
        items.push(item(input)?);
        if !follows(input, ',') {
            return step(input, preceded(multispace0, close), expected).map(|_| items);
        }
    }
    Ok(items)
}

fn text<'a>(input: &mut &'a str) -> Parsed<Cow<'a, str>> {
    let quote = step(input, any, "")?;
    let mut text = Cow::Borrowed("");
    loop {
        let length = memchr::memchr2(quote as u8, b'\\', input.as_bytes());
        let plain;
        (plain, *input) = input.split_at(length.unwrap_or(input.len()));
        text += plain;
        if step(input, any, "a closing quote")? == quote {
            return Ok(text);
        }
        escape(input, text.to_mut())?;
    }
}

fn escape(input: &mut &str, text: &mut String) -> Parsed<()> {
    let digits = match step(input, any, "a closing quote")? {
        'x' => 2usize,
        'u' => 4,
        'U' => 8,
        letter => {
            match letter {
                'n' => text.push('\n'),
                'r' => text.push('\r'),
                't' => text.push('\t'),
                '\\' | '\'' | '"' => text.push(letter),
                _ => text.extend(['\\', letter]),
            }
            return Ok(());
        }
    };
    let number = take(digits).verify_map(|digits| u32::from_str_radix(digits, 16).ok());
    let number = step(input, number, "hexadecimal digits")?;
    text.push(char::from_u32(number).unwrap_or(char::REPLACEMENT_CHARACTER));
    Ok(())
}

/// Runs `parser`, and names what it wanted if it fails.
fn step<'a, T>(
    input: &mut &'a str,
    mut parser: impl Parser<&'a str, T, EmptyError>,
    expected: &'static str,
) -> Parsed<T> {
    parser.parse_next(input).map_err(|_| expected)
}

#[cfg(test)]
mod tests {
    use super::Literal::*;
    use super::*;

    #[test]
    fn repr_is_read_back() {
        let text = r#"{'a': [(600,), (), None, True], "it's": [-3, 1e-05, 'C:\\x\n\xe9', u'\q']}"#;
        let literal = Literal::parse(text).unwrap();
        let first = [List(vec![Integer(600)]), List(vec![]), None, Bool(true)];
        assert_eq!(literal.get("a").unwrap().items(), first);
        let second = [Integer(-3), Float(1e-5), Text("C:\\x\né".into()), Text("\\q".into())];
        assert_eq!(literal.get("it's").unwrap().items(), second);
    }

    #[test]
    fn anything_else_is_refused_at_its_place() {
        for (text, offset, expected) in [
            ("{'a': __import__('os')}", 6, "a literal"),
            ("[open('x')]", 1, "a literal"),
            ("[1 2]", 3, "`,` or `]`"),
            ("{'a", 3, "a closing quote"),
            ("1, 2", 1, "the end of the line"),
            (&"[".repeat(100_000), 33, "at most 32 levels of nesting"),
        ] {
            assert_eq!(Literal::parse(text), Err(Mistake { offset, expected }));
        }
    }
}
