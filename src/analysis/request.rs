//! What the analyses are asked for.

use std::sync::{Mutex, PoisonError};

use profsift_formats::{Row, Schema, Value};

use crate::input::Progress;
use crate::report::RowSink;
use crate::{Error, Options};

pub(super) struct Request<'a> {
    pub(super) options: &'a Options,
    pub(super) progress: &'a Progress,
    table: Option<&'static Schema>,
    /// Only there if the table is a stream.
    sink: Option<Mutex<&'a mut dyn RowSink>>,
}

impl<'a> Request<'a> {
    pub(super) fn new(
        options: &'a Options,
        table: Option<&'static Schema>,
        progress: &'a Progress,
        sink: Option<&'a mut (dyn RowSink + '_)>,
    ) -> Self {
        let sink = sink.filter(|_| table.is_some_and(super::is_stream));
        Self { options, progress, table, sink: sink.map(|sink| Mutex::new(sink as _)) }
    }

    /// Whether the table of `R` is needed: by name, or because no table was named.
    pub(super) fn wants<R: Row>(&self) -> bool {
        self.table.is_none_or(|table| table.name == R::SCHEMA.name)
    }

    /// Whether rows are written during the read, so that files must be read in order.
    pub(super) fn is_streaming(&self) -> bool {
        self.sink.is_some()
    }

    /// Whether the rows of `R` are to be given to [`Request::stream`].
    pub(super) fn streams<R: Row>(&self) -> bool {
        self.is_streaming() && self.wants::<R>()
    }

    pub(super) fn stream(&self, row: &impl Row) -> Result<(), Error> {
        self.stream_values(&row.values())
    }

    pub(super) fn stream_values(&self, values: &[Value]) -> Result<(), Error> {
        let Some(sink) = &self.sink else { return Ok(()) };
        sink.lock().unwrap_or_else(PoisonError::into_inner).push(values).map_err(Error::Output)
    }

    pub(super) fn table(&self) -> Option<&'static Schema> {
        self.table
    }
}
