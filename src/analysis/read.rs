//! Reads one source with the reader that its first bytes call for.

use super::coverage::Tally;
use super::{Request, State, text};
use crate::Error;
use crate::input::{Source, Stream};

/// A source that is being read.
pub(super) struct Reading<'a, 'r> {
    pub(super) source: &'a Source,
    pub(super) request: &'a Request<'r>,
    /// How many threads this source may use.
    pub(super) threads: usize,
}

/// What a reader has learnt from one source.
#[derive(Default)]
pub(super) struct Learnt {
    pub(super) state: State,
    /// A source in which nothing is counted is not recognised.
    pub(super) tally: Tally,
}

/// A reader for files of one kind.
pub(super) struct FileReader {
    /// Judges a file by its first bytes, after decompression.
    pub(super) accepts: fn(&[u8]) -> bool,
    pub(super) read: fn(&Reading, &mut Stream) -> Result<Learnt, Error>,
}

/// The first that accepts a file reads it. Text comes last, since it can hold several formats.
const FILE_READERS: &[FileReader] = &[
    super::partial::READER,
    super::nsys::export::READER,
    super::nsys::json::READER,
    super::converted::NSYS,
    super::converted::NCU,
    super::saved::READER,
    super::runs::READER,
    super::flight::READER,
    super::ops::trace::READER,
    text::READER,
];

/// In a folder, a file that cannot be used is noted and skipped.
pub(super) fn read_source(
    source: &Source,
    threads: usize,
    request: &Request,
) -> Result<State, Error> {
    match read(&Reading { source, request, threads }) {
        Err(error @ (Error::Unrecognised { .. } | Error::Unusable { .. })) if source.in_folder => {
            let mut state = State::default();
            state.coverage.skip(source, &error);
            Ok(state)
        }
        outcome => outcome,
    }
}

fn read(reading: &Reading) -> Result<State, Error> {
    let name = &reading.source.name;
    super::msprof::refuse_simulator(reading.source)?;
    let mut stream = Stream::open(reading.source, reading.request.progress)?;
    let reader = FILE_READERS.iter().find(|reader| (reader.accepts)(stream.head()));
    let reader = super::converted::by_extension(reading.source).or(reader);
    let learnt = reader.map(|reader| (reader.read)(reading, &mut stream)).transpose()?;
    let Learnt { mut state, mut tally } = learnt.unwrap_or_default();
    if !state.parts.is_empty() {
        // A part brings the account of the files that it was made from.
        return Ok(state);
    }
    super::limit_keys(name, state.keys())?;
    match (tally.is_empty(), stream.damage()) {
        (true, Some(damage)) => {
            return Err(Error::unusable(
                name,
                format!("{damage}, before anything that profsift reads"),
            ));
        }
        (true, None) if stream.head().trim_ascii().is_empty() => {
            return Err(Error::unrecognised(name, "it is empty"));
        }
        (true, None) if memchr::memmem::find(stream.head(), b"\"traceEvents\"").is_some() => {
            let reason = "other text comes before the trace's JSON or starts its lines; remove it";
            return Err(Error::unrecognised(name, reason));
        }
        (true, None) => {
            let reason = "its content is not recognised; `profsift formats` lists what is";
            return Err(Error::unrecognised(name, reason));
        }
        (false, Some(damage)) => {
            tally.flaw(format!("{name}: {damage}; the result covers what could be read"))
        }
        (false, None) => {}
    }
    state.coverage.add(reading.source, tally);
    Ok(state)
}
