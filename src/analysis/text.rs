//! Reads a text file in one pass, whatever mix of formats it holds.
//!
//! NCCL's records are nearly all of any large log, so threads scan for them. Every line that is not
//! just one call or tuning record then goes, in order, to each of the other text readers.

use super::coverage::Tally;
use super::read::{FileReader, Learnt, Reading};
use super::{State, columns, nccl, nccl_tests, nsys, watchdog};
use crate::Error;
use crate::input::{Passage, Stream, fold_chunks};

pub(super) const READER: FileReader = FileReader { accepts: |_| true, read };

/// Picks one family's lines out of a text file.
pub(super) trait TextReader: Send {
    /// Sees every passage of every text file, so it must be quick to pass over the others.
    fn read(&mut self, passage: Passage, reading: &Reading, tally: &mut Tally)
    -> Result<(), Error>;

    /// How many distinct things it holds so far, as [`super::Analysis::keys`] counts them.
    fn keys(&self) -> usize {
        0
    }

    /// Puts what was learnt into `state`, which is this file's alone.
    fn finish(
        self: Box<Self>,
        reading: &Reading,
        state: &mut State,
        tally: &mut Tally,
    ) -> Result<(), Error>;
}

fn text_readers(reading: &Reading) -> Vec<Box<dyn TextReader>> {
    vec![
        Box::new(watchdog::Timeouts::default()),
        Box::new(nccl_tests::Reader::default()),
        Box::new(columns::Tables::new(reading)),
        Box::new(nsys::notices::Notices::default()),
        Box::new(super::ops::pyprof::Reader::default()),
        Box::new(super::plain::Reader::default()),
    ]
}

fn read(reading: &Reading, stream: &mut Stream) -> Result<Learnt, Error> {
    if let Some(kind) = stream.binary_kind() {
        return Err(Error::unrecognised(&reading.source.name, format!("it is {kind}")));
    }
    let folds = (nccl::Fold::new(reading), text_readers(reading), Tally::default());
    let (nccl, readers, mut tally) =
        fold_chunks(reading.source, stream, reading.threads, folds, |chunk| {
            let nccl::Scanned { events, passages, lines } = nccl::scan(chunk.text, chunk.cut);
            chunk.fold_counted(lines, |(nccl, readers, tally), first_line| {
                nccl.fold(&events, first_line, tally)?;
                for passage in passages {
                    let passage =
                        Passage { first_line: first_line + passage.first_line, ..passage };
                    readers
                        .iter_mut()
                        .try_for_each(|reader| reader.read(passage, reading, tally))?;
                }
                let keys = nccl.keys() + readers.iter().map(|reader| reader.keys()).sum::<usize>();
                super::limit_keys(&reading.source.name, keys)
            });
        })?;
    let mut state = State { nccl: nccl.finish(&mut tally)?, ..State::default() };
    readers.into_iter().try_for_each(|reader| reader.finish(reading, &mut state, &mut tally))?;
    Ok(Learnt { state, tally })
}
