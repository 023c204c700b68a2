//! Reads a pickle as plain data. An opcode that would name or call anything is refused.
//!
//! Values live in one list and point at each other by number, so that sharing is never expanded
//! and no nesting is followed further than the type that is asked for.

use std::cell::Cell;
use std::collections::HashMap;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

/// How many times its own size a pickle may grow through shared values.
const MOST_EXPANSION: usize = 64;

enum Node<'a> {
    None,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(&'a [u8]),
    /// A list or a tuple.
    List(Vec<usize>),
    /// Keys and values in turn.
    Dict(Vec<usize>),
}

#[derive(Default)]
struct Machine<'a> {
    rest: &'a [u8],
    nodes: Vec<Node<'a>>,
    stack: Vec<usize>,
    marks: Vec<usize>,
    memo: HashMap<usize, usize>,
}

/// Reads `bytes`, a pickle of protocol 2 to 5 that holds only numbers, text, lists and dicts.
pub fn from_pickle<T: for<'de> Deserialize<'de>>(bytes: &[u8]) -> Result<T, Error> {
    let mut machine = Machine { rest: bytes, ..Machine::default() };
    let root = loop {
        let offset = bytes.len() - machine.rest.len();
        let problem = match machine.take().map(|[opcode]| (opcode, machine.step(opcode))) {
            Some((b'.', _)) if let Some(&root) = machine.stack.last() => break root,
            Some((_, Some(true))) => continue,
            Some((opcode, Some(false))) => {
                format!("opcode {opcode:#04x} is not plain data, and nothing is run")
            }
            None | Some((_, None)) => "the pickle is cut off or damaged".into(),
        };
        return Err(Error::custom(format_args!("at byte {offset}: {problem}")));
    };
    let budget = Cell::new(bytes.len().saturating_mul(MOST_EXPANSION));
    T::deserialize(Pointer { nodes: &machine.nodes, node: root, budget: &budget })
}

impl<'a> Machine<'a> {
    /// Returns whether the opcode is one of plain data, or `None` if its operands are missing.
    fn step(&mut self, opcode: u8) -> Option<bool> {
        let node = match opcode {
            b'N' => Node::None,
            0x88 | 0x89 => Node::Bool(opcode == 0x88),
            b'K' => Node::Integer(self.length(1)? as i64),
            b'M' => Node::Integer(self.length(2)? as i64),
            b'J' => Node::Integer(i32::from_le_bytes(self.take()?).into()),
            0x8a => long(self.counted(1)?),
            b'G' => Node::Float(f64::from_be_bytes(self.take()?)),
            0x8c | b'U' | b'C' => Node::Text(self.counted(1)?),
            b'X' | b'T' | b'B' => Node::Text(self.counted(4)?),
            b']' | b')' => Node::List(Vec::new()),
            b'}' => Node::Dict(Vec::new()),
            b't' | b'l' => Node::List(self.since_mark()?),
            b'd' => Node::Dict(self.since_mark()?),
            0x85..=0x87 => Node::List(self.top(usize::from(opcode - 0x84))?),
            _ => return self.rearrange(opcode),
        };
        self.stack.push(self.nodes.len());
        self.nodes.push(node);
        Some(true)
    }

    /// The opcodes that make no new value.
    fn rearrange(&mut self, opcode: u8) -> Option<bool> {
        match opcode {
            0x80 => self.length(1).map(drop)?,
            0x95 => self.length(8).map(drop)?,
            b'(' => self.marks.push(self.stack.len()),
            b'a' | b's' | b'e' | b'u' => {
                let added = match opcode {
                    b'a' => self.top(1)?,
                    b's' => self.top(2)?,
                    _ => self.since_mark()?,
                };
                let (Node::List(items) | Node::Dict(items)) =
                    &mut self.nodes[*self.stack.last()?]
                else {
                    return None;
                };
                items.extend(added);
            }
            b'q' | b'r' | 0x94 => {
                let key = if opcode == 0x94 {
                    self.memo.len()
                } else {
                    self.length(if opcode == b'q' { 1 } else { 4 })?
                };
                self.memo.insert(key, *self.stack.last()?);
            }
            b'h' | b'j' => {
                let key = self.length(if opcode == b'h' { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key)?);
            }
            _ => return Some(false),
        }
        Some(true)
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.rest.split_off(..N)?.try_into().ok()
    }

    /// A little-endian number of `width` bytes.
    fn length(&mut self, width: usize) -> Option<usize> {
        Some(
            self.rest
                .split_off(..width)?
                .iter()
                .rev()
                .fold(0, |number, &byte| number << 8 | usize::from(byte)),
        )
    }

    /// Bytes after their length.
    fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        let length = self.length(width)?;
        self.rest.split_off(..length)
    }

    fn top(&mut self, count: usize) -> Option<Vec<usize>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    fn since_mark(&mut self) -> Option<Vec<usize>> {
        let mark = self.marks.pop()?;
        self.top(self.stack.len().checked_sub(mark)?)
    }
}

/// A two's-complement integer of any width. One wider than 64 bits is unknown.
fn long(bytes: &[u8]) -> Node<'static> {
    let mut wide = [if bytes.last().is_some_and(|byte| byte & 0x80 != 0) { 0xff } else { 0 }; 8];
    let Some(low) = wide.get_mut(..bytes.len()) else { return Node::None };
    low.copy_from_slice(bytes);
    Node::Integer(i64::from_le_bytes(wide))
}

#[derive(Clone, Copy)]
struct Pointer<'a> {
    nodes: &'a [Node<'a>],
    node: usize,
    budget: &'a Cell<usize>,
}

impl<'de> Deserializer<'de> for Pointer<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let node = &self.nodes[self.node];
        let size = match node {
            Node::Text(bytes) => bytes.len(),
            Node::List(items) | Node::Dict(items) => items.len(),
            _ => 0,
        };
        let limit = || {
            Error::custom(format_args!(
                "shared values expand past the limit of {MOST_EXPANSION} times the file"
            ))
        };
        self.budget.set(self.budget.get().checked_sub(size + 1).ok_or_else(limit)?);
        let at = |&node: &usize| Self { node, ..self };
        match node {
            Node::None => visitor.visit_unit(),
            Node::Bool(truth) => visitor.visit_bool(*truth),
            Node::Integer(number) => visitor.visit_i64(*number),
            Node::Float(number) => visitor.visit_f64(*number),
            Node::Text(bytes) => visitor.visit_str(&String::from_utf8_lossy(bytes)),
            Node::List(items) => visitor.visit_seq(SeqDeserializer::new(items.iter().map(at))),
            Node::Dict(items) => visitor.visit_map(MapDeserializer::new(
                items.chunks_exact(2).map(|pair| (at(&pair[0]), at(&pair[1]))),
            )),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if matches!(self.nodes[self.node], Node::None) {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier
    }
}

impl<'de> IntoDeserializer<'de, Error> for Pointer<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::from_pickle;

    fn error(bytes: &[u8]) -> String {
        from_pickle::<Vec<Vec<Vec<i64>>>>(bytes).unwrap_err().to_string()
    }

    #[test]
    fn numbers_of_every_width_and_shared_values_are_read() {
        let pickle =
            b"\x80\x02](](K\x07M\x00\x01J\xff\xff\xff\xff\x8a\x05\x00\x00\x00\x00\x01eq\x03h\x03e.";
        let row = vec![7, 256, -1, 1_i64 << 32];
        assert_eq!(from_pickle::<Vec<Vec<i64>>>(pickle).unwrap(), [row.clone(), row]);
    }

    #[test]
    fn a_name_to_import_is_refused() {
        assert_eq!(
            error(b"\x80\x02cmath\nsqrt\nK\x04\x85R."),
            "at byte 2: opcode 0x63 is not plain data, and nothing is run"
        );
    }

    #[test]
    fn a_cut_pickle_and_one_that_expands_hugely_are_refused() {
        assert_eq!(
            error(b"\x80\x02](X\xff\xff\xff\x7fab"),
            "at byte 4: the pickle is cut off or damaged"
        );
        let many =
            |item: &[u8], key: u8| [b"(", &item.repeat(300)[..], &[b't', b'q', key]].concat();
        let bomb =
            [many(b"K\x01", 0), many(b"h\x00", 1), many(b"h\x01", 2), b".".to_vec()].concat();
        assert!(error(&bomb).contains("expand past the limit"));
    }
}
