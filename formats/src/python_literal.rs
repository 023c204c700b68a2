//! Python's literals, as `repr` writes them. Nothing is ever evaluated.

use std::borrow::Cow;

/// Containers that nest deeper than this are refused.
pub const MOST_DEPTH: usize = 32;

/// A value. Text borrows from the input unless it holds an escape.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal<'a> {
    None,
    Bool(bool),
    Integer(i64),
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
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Dict(entries) = self else { return None };
        entries.iter().find(|(own, _)| own.text() == Some(key)).map(|(_, value)| value)
    }

    #[inline]
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn integer<T: TryFrom<i64>>(&self) -> Option<T> {
        match *self {
            Self::Integer(number) => number.try_into().ok(),
            Self::Bool(flag) => i64::from(flag).try_into().ok(),
            _ => None,
        }
    }

    /// The items of a list. Any other value stands for a list of itself.
    #[inline]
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
        if take(input, b':') { Ok((key, item(input)?)) } else { Err("`:`") }
    };
    *input = input.trim_ascii_start();
    match *input.as_bytes() {
        [quote @ (b'\'' | b'"'), ..] => text(input, 1, quote).map(Literal::Text),
        // Python 2 marks its strings.
        [b'u' | b'b', quote @ (b'\'' | b'"'), ..] => text(input, 2, quote).map(Literal::Text),
        [b'[', ..] => sequence(input, b']', Vec::new(), item).map(Literal::List),
        [b'(', ..] => sequence(input, b')', Vec::new(), item).map(Literal::List),
        [b'{', ..] => {
            let entries = Vec::with_capacity(if depth == 0 { 20 } else { 0 });
            sequence(input, b'}', entries, entry).map(Literal::Dict)
        }
        _ => {
            let is_part =
                |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-');
            let (word, rest) = input.split_at(input.bytes().take_while(is_part).count());
            scalar(word).inspect(|_| *input = rest).ok_or("a literal")
        }
    }
}

fn scalar(word: &str) -> Option<Literal<'static>> {
    match word {
        "None" => Some(Literal::None),
        "True" | "False" => Some(Literal::Bool(word == "True")),
        _ => (word.strip_suffix("L").unwrap_or(word).parse().ok().map(Literal::Integer))
            .or_else(|| word.parse().ok().map(Literal::Float)),
    }
}

/// Adds the items after an opening bracket to `items`. A comma may follow the last.
fn sequence<'a, T>(
    input: &mut &'a str,
    close: u8,
    mut items: Vec<T>,
    item: impl Fn(&mut &'a str) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    *input = &input[1..];
    while !take(input, close) {
        items.push(item(input)?);
        if !take(input, b',') {
            return if take(input, close) { Ok(items) } else { Err("`,` or a closing bracket") };
        }
    }
    Ok(items)
}

/// Passes white space, and then `mark` if that comes next.
#[inline]
fn take(input: &mut &str, mark: u8) -> bool {
    let rest = input.trim_ascii_start();
    let is_next = rest.as_bytes().first() == Some(&mark);
    *input = &rest[usize::from(is_next)..];
    is_next
}

/// A string, after `opening` bytes.
fn text<'a>(input: &mut &'a str, opening: usize, quote: u8) -> Parsed<Cow<'a, str>> {
    *input = &input[opening..];
    let mut unescaped = None::<String>;
    loop {
        let length = memchr::memchr2(quote, b'\\', input.as_bytes());
        let plain;
        (plain, *input) = input.split_at(length.unwrap_or(input.len()));
        if next_char(input)? == char::from(quote) {
            return Ok(unescaped.map_or(Cow::Borrowed(plain), |start| (start + plain).into()));
        }
        let text = unescaped.get_or_insert_default();
        text.push_str(plain);
        escape(input, text)?;
    }
}

fn escape(input: &mut &str, text: &mut String) -> Parsed<()> {
    let numbered = |input: &mut &str, length| {
        let (digits, rest) = input.split_at_checked(length)?;
        let number = u32::from_str_radix(digits, 16).ok()?;
        *input = rest;
        Some(char::from_u32(number).unwrap_or(char::REPLACEMENT_CHARACTER))
    };
    let meant = match next_char(input)? {
        'x' => numbered(input, 2),
        'u' => numbered(input, 4),
        'U' => numbered(input, 8),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        mark @ ('\\' | '\'' | '"') => Some(mark),
        other => {
            text.push('\\');
            Some(other)
        }
    };
    text.push(meant.ok_or("hexadecimal digits")?);
    Ok(())
}

#[inline]
fn next_char(input: &mut &str) -> Parsed<char> {
    let mut chars = input.chars();
    chars.next().inspect(|_| *input = chars.as_str()).ok_or("a closing quote")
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
            ("[1 2]", 3, "`,` or a closing bracket"),
            ("{'a", 3, "a closing quote"),
            ("1, 2", 1, "the end of the line"),
            (&"[".repeat(100_000), 33, "at most 32 levels of nesting"),
        ] {
            assert_eq!(Literal::parse(text), Err(Mistake { offset, expected }));
        }
    }
}
