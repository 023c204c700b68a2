//! Turns a trace's events into a [`Recording`], and keeps beside it what only operators need.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use profsift_formats::kineto::{self, Args, Category, Event, Item, Raw};
use profsift_model::ops::{Call, Element};

use crate::analysis::Map;
use crate::analysis::ops::collectives::{Message, routine_in};
use crate::analysis::timeline::recording::{
    CopyDirection, HostCall, Range, RangeKind, Recording, Span, Thread, Work, WorkKind,
};

#[derive(Default)]
pub(super) struct Collector {
    pub(super) recording: Recording,
    pub(super) details: Details,
    scratch: Vec<u8>,
}

/// Indexed by the `detail` of a range or of work.
#[derive(Default)]
pub(super) struct Details {
    pub(super) ranges: Vec<RangeDetail>,
    pub(super) work: Vec<WorkDetail>,
    pub(super) range_messages: Map<u32, Message>,
    pub(super) work_messages: Map<u32, Message>,
    pub(super) device_names: Map<u32, Arc<str>>,
    /// Most calls repeat their arguments, so those are kept once, and parsed only when needed.
    written: IndexSet<Box<[u8]>, RandomState>,
}

#[derive(Clone, Copy)]
pub(super) struct RangeDetail {
    pub(super) arguments: Option<Written>,
    pub(super) sequence: Option<u64>,
    pub(super) external_id: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct WorkDetail {
    /// Only if it is more than a repeat of the correlation.
    pub(super) external_id: Option<u64>,
    pub(super) stream: Option<u32>,
    pub(super) grid_and_block: Written,
}

/// Some values as they stand in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Written(u32);

/// Between values that are kept together. No UTF-8 holds it.
const SEPARATOR: u8 = 0xff;

impl Collector {
    pub(super) fn add(&mut self, item: Item) {
        match item {
            Item::Event { event, line } => self.event(&event, line.try_into().unwrap_or(0)),
            Item::Device { id, name } if !name.is_empty() => {
                self.details.device_names.extend(id.try_into().ok().map(|id| (id, name.into())));
            }
            Item::Rank { rank, world_size } => {
                self.recording.rank = rank.try_into().ok();
                self.recording.world_size = world_size.and_then(|size| size.try_into().ok());
            }
            _ => {}
        }
    }

    fn event(&mut self, event: &Event, line: u32) {
        match event.category {
            Category::Operator => self.range(event, RangeKind::Operator),
            Category::Annotation => self.range(event, RangeKind::Annotation),
            Category::Module => self.range(event, RangeKind::Module),
            Category::Kernel => self.work(event, WorkKind::Kernel, line),
            Category::Copy => self.work(event, copy_kind(&event.name), line),
            Category::Memset => self.work(event, WorkKind::Memset, line),
            Category::HostCall => {
                let (span, thread) = (span(event), self.thread(event));
                let name = self.recording.names.intern(&event.name);
                let correlation = event.args.correlation.integer();
                self.recording.calls.push(HostCall { span, thread, name, correlation, line });
            }
        }
    }

    fn range(&mut self, event: &Event, kind: RangeKind) {
        let (args, detail) = (event.args, self.details.ranges.len() as u32);
        let has_shapes = args.dims.0.len() > "[]".len();
        let arguments = has_shapes.then(|| self.keep(&[args.dims, args.types, args.values]));
        let (sequence, external_id) = (args.sequence.integer(), args.external_id.integer());
        self.details.ranges.push(RangeDetail { arguments, sequence, external_id });
        self.details.range_messages.extend(message(args).map(|message| (detail, message)));
        let (thread, name) = (self.thread(event), self.recording.names.intern(&event.name));
        self.recording.ranges.push(Range { span: span(event), thread, kind, name, detail });
    }

    fn work(&mut self, event: &Event, kind: WorkKind, line: u32) {
        let (args, detail) = (event.args, self.details.work.len() as u32);
        let correlation = args.correlation.integer();
        let grid_and_block = self.keep(&[args.grid, args.block]);
        self.details.work.push(WorkDetail {
            external_id: args.external_id.integer().filter(|&id| id > 0 && Some(id) != correlation),
            stream: narrow(args.stream),
            grid_and_block,
        });
        self.details.work_messages.extend(message(args).map(|message| (detail, message)));
        self.recording.work.push(Work {
            span: span(event),
            kind,
            name: self.recording.names.intern(&event.name),
            device: narrow(args.device).or(narrow(event.pid)).unwrap_or(0),
            correlation,
            bytes: args.bytes.integer(),
            line,
            detail,
        });
    }

    /// Ids may be words or very large, so each stands by the number of its text.
    fn thread(&mut self, event: &Event) -> Thread {
        let [process, id] = [event.pid, event.tid].map(|id| self.details.intern(id.bare()).0);
        Thread { process, id }
    }

    fn keep(&mut self, values: &[Raw]) -> Written {
        self.scratch.clear();
        for value in values {
            self.scratch.extend_from_slice(value.0);
            self.scratch.push(SEPARATOR);
        }
        self.details.intern(&self.scratch)
    }
}

impl Details {
    fn intern(&mut self, bytes: &[u8]) -> Written {
        let known = self.written.get_index_of(bytes);
        Written(known.unwrap_or_else(|| self.written.insert_full(bytes.into()).0) as u32)
    }

    pub(super) fn values<const N: usize>(&self, written: Written) -> [Raw<'_>; N] {
        let mut values = self.written[written.0 as usize].split(|&byte| byte == SEPARATOR);
        std::array::from_fn(|_| Raw(values.next().unwrap_or_default()))
    }

    pub(super) fn call(&self, arguments: Option<Written>) -> Call {
        let [dims, types, values] =
            arguments.map(|written| self.values(written)).unwrap_or_default();
        kineto::call(dims, types, values)
    }

    pub(super) fn thread_name(&self, thread: Thread) -> String {
        String::from_utf8_lossy(&self.written[thread.id as usize]).into_owned()
    }
}

fn span(event: &Event) -> Span {
    Span::new(event.start_ns, event.end_ns)
}

fn narrow(value: Raw) -> Option<u32> {
    value.integer()?.try_into().ok()
}

fn message(args: &Args) -> Option<Message> {
    (!args.collective.0.is_empty() || !args.elements_in.0.is_empty()).then(|| Message {
        routine: routine_in(&args.collective.text()),
        count: args.elements_in.integer().max(args.elements_out.integer()),
        element: Element::named(&args.dtype.text()),
        ranks: narrow(args.group_size),
    })
}

/// From a name such as `Memcpy HtoD (Pageable -> Device)`.
fn copy_kind(name: &str) -> WorkKind {
    let directions = [
        (["HtoD", "HostToDevice"], CopyDirection::HostToDevice),
        (["DtoH", "DeviceToHost"], CopyDirection::DeviceToHost),
        (["DtoD", "DeviceToDevice"], CopyDirection::WithinDevice),
        (["PtoP", "Peer"], CopyDirection::BetweenDevices),
    ];
    let found = directions.iter().find(|(words, _)| words.iter().any(|word| name.contains(word)));
    let direction = found.map_or(CopyDirection::Other, |found| found.1);
    WorkKind::Copy { direction, pageable: name.contains("Pageable") }
}
