//! Reads a PyTorch trace: keeps compact events until its end, then ties kernels to operators.

mod collect;
mod context;
mod kernels;
mod messages;
mod on_host;

use profsift_formats::kineto::{self, EVENT, Item};

use self::collect::Collector;
use self::context::Trace;
use crate::Error;
use crate::analysis::State;
use crate::analysis::coverage::Tally;
use crate::analysis::read::{FileReader, Learnt, Reading};
use crate::analysis::timeline::{Activity, Timelines};
use crate::input::Stream;

pub(in crate::analysis) const READER: FileReader =
    FileReader { accepts: kineto::looks_like_trace, read };

fn read(reading: &Reading, stream: &mut Stream) -> Result<Learnt, Error> {
    let name = &reading.source.name;
    let (mut collector, mut tally) = (Collector::default(), Tally::default());
    let mut first_fault = None;
    let ending = kineto::read(&mut *stream, |item| {
        let (line, fault) = match item {
            Item::Mended { fault, line } => (line, format!("mended {fault}")),
            Item::Skipped { expected, line } => (line, format!("skipped: expected {expected}")),
            item => return collector.add(item),
        };
        tally.bad_record(EVENT.name, format_args!("{name}:{line}"), &fault);
        first_fault.get_or_insert((line, fault));
    });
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
