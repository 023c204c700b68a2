//! From an export's events to the summaries that nsys's own reports give, and the timeline.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::mem::take;

use foldhash::fast::RandomState;

use super::events::{Events, is_kernel};
use super::ranges::{Range, Ranges, Style};
use super::sweep::sweep;
use super::{FORMAT, Needs};
use crate::analysis::Map;
use crate::analysis::kernels::Profiler;
use crate::analysis::nsys::{Family, RangeKernels, Sum, Summary, stable_name};
use crate::analysis::read::{Learnt, Reading};
use crate::analysis::timeline::recording::{
    self, Name, Names, RangeKind, Recording, Span, Thread, WorkKind,
};
use crate::analysis::timeline::{Activity, Timelines};
use crate::analysis::times::{Times, TimesByName};

pub(super) fn learn(
    mut events: Events,
    mut ranges: Ranges,
    needs: Needs,
    reading: &Reading,
) -> Learnt {
    let Learnt { mut state, mut tally } = Learnt::default();
    for scanned in [take(&mut events.scanned), take(&mut ranges.scanned)] {
        tally.count(FORMAT.name, scanned.rows);
        scanned.faults.iter().for_each(|(place, why)| tally.bad_record(FORMAT.name, place, why));
        let file = &reading.source.name;
        (0..scanned.further_faults).for_each(|_| tally.bad_record(FORMAT.name, file, "a bad row"));
    }
    let summary = &mut state.nsys;
    match (events.has_kernels, events.has_whole_graphs) {
        (false, _) => summary.without_kernels.push(reading.source.name.to_string()),
        (true, true) => summary.with_whole_graphs.push(reading.source.name.to_string()),
        (true, false) => {}
    }

    let activity = needs.timeline.then(|| activity(&mut events, &ranges, reading));
    let keeps =
        |thread, span: Span| activity.as_ref().is_none_or(|it| it.keeps(thread, span.start()));
    let calls = activity.as_ref().map_or(&events.calls, |activity| &activity.calls);
    let names = activity.as_ref().map_or(&events.names, |activity| &activity.names);
    let calls = calls.iter().filter(|call| needs.api_calls && keeps(call.thread, call.span));
    summary.api_calls = by_name(calls.map(|call| (call.name, call.span)), names);
    let kept = || ranges.all.iter().filter(|range| keeps(range.thread, range.span));
    if needs.ranges {
        add_ranges(kept, &ranges, summary);
    }
    let mut families = needs.families.then(|| Families::of(kept(), &ranges));

    if let Some(activity) = activity {
        state.timeline = Timelines::of(&activity, reading.source);
        events.work = activity.work.iter().map(|launched| launched.work).collect();
        (events.names, events.calls) = (activity.names, activity.calls);
    }
    let kernels = events.work.iter().filter(|work| is_kernel(work));
    state.kernels.add(Profiler::Nsys, by_name(kernels.map(|it| (it.name, it.span)), &events.names));
    add_memory_operations(&events, summary);
    if needs.range_kernels {
        summary.range_kernels = range_kernels(&events, &ranges);
    }
    if let Some(families) = &mut families {
        families.add_kernels(&events, &ranges);
        families.add_to(summary, events.has_kernels);
    }
    Learnt { state, tally }
}

/// Moves the events into the timeline's own form, which applies `--step` and `--window`.
fn activity(events: &mut Events, ranges: &Ranges, reading: &Reading) -> Activity {
    let mut names = take(&mut events.names);
    let stable = ranges.names.map(|name| {
        let stable = stable_name(name);
        // PyTorch numbers the ranges that it makes. Of those, only its steps are the program's own.
        let is_operator = stable.len() < name.len() && !name.starts_with("ProfilerStep#");
        (names.intern(&stable), is_operator)
    });
    let labelled = ranges.all.iter().filter(|range| !range.ends_on_another_thread).map(|range| {
        let (name, is_operator) = stable[range.name];
        // A domain is a library's.
        let kind = if is_operator || range.has_domain {
            RangeKind::Operator
        } else {
            RangeKind::Annotation
        };
        recording::Range { span: range.span, thread: range.thread, kind, name, detail: 0 }
    });
    let recording = Recording {
        names,
        origin: Some(0),
        steps_from_repeats: true,
        work: take(&mut events.work),
        calls: take(&mut events.calls),
        ranges: labelled.collect(),
        ..Recording::default()
    };
    Activity::new(recording, reading.request.options)
}

fn by_name(spans: impl Iterator<Item = (Name, Span)>, names: &Names) -> TimesByName {
    let mut numbered = Map::<Name, Times>::default();
    for (name, span) in spans {
        let times = Times::one(span.nanos());
        numbered.entry(name).and_modify(|known| known.merge(times)).or_insert(times);
    }
    let mut named = TimesByName::default();
    numbered.into_iter().for_each(|(name, times)| named.add(&names[name], times));
    named
}

fn add_ranges<'a, I: Iterator<Item = &'a Range>>(
    kept: impl Fn() -> I,
    ranges: &Ranges,
    summary: &mut Summary,
) {
    for style in [Style::PushPop, Style::StartEnd] {
        let own = kept().filter(|range| range.style == style);
        let times = by_name(own.map(|range| (range.name, ranges.host_span(range))), &ranges.names);
        summary.ranges.insert(style.name().into(), times);
    }
}

fn add_memory_operations(events: &Events, summary: &mut Summary) {
    let operations = events.work.iter().filter(|work| work.kind != WorkKind::Kernel);
    summary.memory_times = by_name(operations.clone().map(|it| (it.name, it.span)), &events.names);
    let mut sizes = Map::<Name, Sum>::default();
    for (name, bytes) in operations.filter_map(|work| Some((work.name, work.bytes?))) {
        sizes.entry(name).or_default().add(1, bytes);
    }
    summary.memory_sizes =
        sizes.into_iter().map(|(name, sum)| (events.names[name].to_string(), sum)).collect();
}

/// The rows of `nvtx_kern_sum`, in its order.
fn range_kernels(events: &Events, ranges: &Ranges) -> Vec<RangeKernels> {
    #[derive(Default)]
    struct Counts {
        ranges: u64,
        kernels: u64,
        matches: Sum,
        last_launch: usize,
    }
    let mut rows = Map::<(Option<(Name, Style)>, Option<Thread>, Name), Counts>::default();
    let mut seen_ranges = HashSet::<_, RandomState>::default();
    let mut seen_kernels = HashSet::<_, RandomState>::default();
    let mut number = 0;
    sweep(events, &ranges.all, |launch, around| {
        number += 1;
        let (thread, kernel) = (launch.call.map(|call| call.thread), launch.kernel);
        for index in around.iter().copied().map(Some).chain(around.is_empty().then_some(None)) {
            let range = index.map(|index| (ranges.all[index].name, ranges.all[index].style));
            let key = (range, thread, kernel.name);
            let counts = rows.entry(key).or_default();
            counts.ranges +=
                u64::from(index.is_some_and(|at| seen_ranges.insert((at, kernel.name))));
            let is_new = std::mem::replace(&mut counts.last_launch, number) != number;
            counts.kernels +=
                u64::from(is_new && launch.shared.is_none_or(|at| seen_kernels.insert((key, at))));
            counts.matches.add(1, kernel.span.nanos());
        }
    });
    let rows = rows.into_iter().map(|((range, thread, kernel), counts)| RangeKernels {
        range: range.map(|(name, _)| ranges.names[name].clone()).unwrap_or_default(),
        style: range.map(|(_, style)| style.name().into()),
        pid: thread.map(|thread| thread.process),
        tid: thread.map(|thread| thread.id),
        nvtx_instances: counts.ranges,
        kernel_instances: counts.kernels,
        total_ns: counts.matches.total,
        mean_ns: Some(counts.matches.total as f64 / counts.matches.count as f64),
        kernel: events.names[kernel].clone(),
    });
    let mut rows: Vec<_> = rows.collect();
    fn order(row: &RangeKernels) -> impl Ord {
        (&row.range, row.pid, row.tid, Reverse(row.total_ns), &row.kernel, &row.style)
    }
    rows.sort_unstable_by(|a, b| order(a).cmp(&order(b)));
    rows
}

/// The ranges by their stable names, where one inside a namesake adds no time.
struct Families {
    names: Names,
    stable: recording::PerName<Name>,
    sums: Map<Name, Family>,
}

impl Families {
    /// `kept` are by thread and start.
    fn of<'a>(kept: impl Iterator<Item = &'a Range>, ranges: &Ranges) -> Self {
        let mut names = Names::default();
        let stable = ranges.names.map(|name| names.intern(&stable_name(name)));
        let (mut sums, mut covered) = (Map::<Name, Family>::default(), Map::default());
        for range in kept {
            let (name, span) = (stable[range.name], ranges.host_span(range));
            let until: &mut i64 = covered.entry((range.thread, name)).or_insert(i64::MIN);
            let fresh = Span::new(span.start().max(*until), span.end());
            *until = fresh.end();
            sums.entry(name).or_default().host.get_or_insert_default().add(1, fresh.nanos());
        }
        Self { names, stable, sums }
    }

    fn add_kernels(&mut self, events: &Events, ranges: &Ranges) {
        let (mut own, mut seen) = (Vec::new(), HashSet::<_, RandomState>::default());
        sweep(events, &ranges.all, |launch, around| {
            own.extend(around.iter().map(|&index| self.stable[ranges.all[index].name]));
            own.sort_unstable();
            own.dedup();
            for name in
                own.drain(..).filter(|&name| launch.shared.is_none_or(|at| seen.insert((name, at))))
            {
                let kernels = self.sums.entry(name).or_default().kernels.get_or_insert_default();
                kernels.add(1, launch.kernel.span.nanos());
            }
        });
    }

    /// Where kernels were recorded, a range without any is known to have none.
    fn add_to(&self, summary: &mut Summary, has_kernels: bool) {
        for (&name, family) in &self.sums {
            let kernels = family.kernels.or(has_kernels.then(Sum::default));
            summary.add_to_family(&self.names[name], Family { kernels, ..*family });
        }
    }
}
