//! Reads a PyTorch trace: keeps compact events until its end, then ties kernels to operators.

mod collect;
mod context;
mod kernels;
mod messages;
mod on_host;

use std::cell::OnceCell;
use std::io::{self, Read};

use profsift_formats::kineto::{self, EVENT, Item};

use self::collect::Collector;
use self::context::Trace;
use crate::Error;
use crate::analysis::coverage::Tally;
use crate::analysis::read::{FileReader, Learnt, Reading};
use crate::analysis::timeline::recording::Recording;
use crate::analysis::timeline::{Activity, Timelines};
use crate::analysis::{State, limit_keys};
use crate::input::Stream;

pub(in crate::analysis) const READER: FileReader =
    FileReader { accepts: kineto::looks_like_trace, read };

/// A trace of this many is several gigabytes, and its events take over one in memory.
const MOST_EVENTS: usize = 16_000_000;

/// Ends a stream early once its content has been refused.
struct Until<'a> {
    stream: &'a mut Stream,
    refusal: &'a OnceCell<Error>,
}

impl Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.refusal.get().is_some() { Ok(0) } else { self.stream.read(buffer) }
    }
}

#[inline]
fn limit(name: &str, recording: &Recording) -> Result<(), Error> {
    // A kernel takes the room of two other events.
    if 2 * recording.work.len() + recording.calls.len() + recording.ranges.len() > MOST_EVENTS {
        let limit = profsift_model::units::with_commas(MOST_EVENTS as i128);
        return Err(Error::unusable(
            name,
            format!("the trace has more events than the limit of {limit}; record fewer steps"),
        ));
    }
    limit_keys(name, 2 * recording.names.len())
}

fn read(reading: &Reading, stream: &mut Stream) -> Result<Learnt, Error> {
    let name = &reading.source.name;
    let (mut collector, mut tally) = (Collector::default(), Tally::default());
    let mut first_fault = None;
    let refusal = OnceCell::new();
    let ending = kineto::read(Until { stream: &mut *stream, refusal: &refusal }, |item| {
        if let Err(error) = limit(name, &collector.recording) {
            refusal.get_or_init(|| error);
            return;
        }
        let (line, fault) = match item {
            Item::Mended { fault, line } => (line, format!("mended {fault}")),
            Item::Skipped { expected, line } => (line, format!("skipped: expected {expected}")),
            item => return collector.add(item),
        };
        tally.bad_record(EVENT.name, format_args!("{name}:{line}"), &fault);
        first_fault.get_or_insert((line, fault));
    });
    refusal.into_inner().map_or(Ok(()), Err)?;
    let Collector { recording, details, .. } = collector;
    if recording.work.is_empty() && recording.ranges.is_empty() && recording.calls.is_empty() {
        let cut = ending.cut_at.map(|line| (line, "the trace is cut off".into()));
        return Err(match first_fault.or(cut) {
            Some((line, fault)) => Error::unusable(
                format_args!("{name}:{line}"),
                format_args!("{fault}, and no operator or kernel could be read"),
            ),
            None => {
                Error::unrecognised(name, "it is a trace with no PyTorch operator or kernel in it")
            }
        });
    }
    tally.count(EVENT.name, ending.events);
    if let Some(line) = ending.cut_at.filter(|_| stream.damage().is_none()) {
        tally.flaw(format!(
            "{name}:{line}: the trace is cut off; the result covers what could be read"
        ));
    }

    let has_gpu_work = !recording.work.is_empty();
    let activity = Activity::new(recording, reading.request.options);
    let mut state =
        State { timeline: Timelines::of(&activity, reading.source), ..State::default() };
    let mut trace = Trace::new(&activity, &details, reading.request.options.group_by);
    if has_gpu_work {
        kernels::account(&mut trace, reading, &mut state)?;
    } else {
        on_host::account(&mut trace, &mut state.ops.host);
    }
    state.ops.shapeless.extend(trace.lacks_shapes().then(|| name.clone()));
    Ok(Learnt { state, tally })
}
