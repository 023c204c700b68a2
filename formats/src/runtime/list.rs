//! Fields that repeat.

use std::fmt;
use std::marker::PhantomData;

use crate::{Cell, Cursor, Field, Kind, Stop, Value};

/// The items of a `{name:list(SEPARATOR)}` field: one or more, with any blanks after a separator.
///
/// Matching only checks them, so it allocates nothing; [`List::iter`] reads them.
pub struct List<'a, T> {
    text: &'a str,
    separator: &'static str,
    stop: &'static Stop,
    items: PhantomData<T>,
}

/// The type of a `list(…)` field.
#[diagnostic::on_unimplemented(message = "a `list(…)` field is a `List<'a, T>`, not `{Self}`")]
pub trait FromList<'a>: Sized {
    fn scan_list(
        cursor: &mut Cursor<'a>,
        separator: &'static str,
        stop: &'static Stop,
    ) -> Option<Self>;
}

impl<'a, T: Field<'a>> List<'a, T> {
    /// The items, in order.
    pub fn iter(&self) -> impl Iterator<Item = T> + use<'a, T> {
        let (mut cursor, separator, stop) = (Cursor::new(self.text), self.separator, self.stop);
        let first = T::scan(&mut cursor, stop);
        std::iter::successors(first, move |_| next_item(&mut cursor, separator, stop))
    }
}

impl<'a, T: Field<'a>> FromList<'a> for List<'a, T> {
    fn scan_list(
        cursor: &mut Cursor<'a>,
        separator: &'static str,
        stop: &'static Stop,
    ) -> Option<Self> {
        let start = cursor.position();
        T::scan(cursor, stop)?;
        while next_item::<T>(cursor, separator, stop).is_some() {}
        Some(Self { text: cursor.since(start), separator, stop, items: PhantomData })
    }
}

fn next_item<'a, T: Field<'a>>(
    cursor: &mut Cursor<'a>,
    separator: &str,
    stop: &'static Stop,
) -> Option<T> {
    cursor.optional(|cursor| {
        cursor.eat(separator).then(|| cursor.skip_blanks())?;
        T::scan(cursor, stop)
    })
}

/// The items with one space between them.
impl<'a, T: Field<'a> + Cell> Cell for List<'a, T> {
    const KIND: Kind = Kind::Text;

    fn value(&self) -> Value<'_> {
        let items: Vec<_> = self.iter().map(|item| item.value().to_string()).collect();
        Value::Text(items.join(" ").into())
    }
}

impl<T> fmt::Debug for List<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("List").field(&self.text).finish()
    }
}
