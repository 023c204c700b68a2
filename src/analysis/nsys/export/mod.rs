//! An SQLite export: `database` scans its tables, `events` and `ranges` hold their rows, and
//! `sweep` finds the ranges around each launch.

mod database;
mod events;
mod ranges;
mod summarise;
mod sweep;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use profsift_formats::Schema;
use tempfile::NamedTempFile;

use self::database::Database;
use self::events::Events;
use self::ranges::Ranges;
use super::tables::{ApiRow, MemoryRow, ModeRow, RangeKernelRow, RangeRow, RangeSummaryRow};
use crate::Error;
use crate::analysis::Request;
use crate::analysis::kernels::KernelRow;
use crate::analysis::read::{FileReader, Learnt, Reading};
use crate::input::Stream;

pub(in crate::analysis) const READER: FileReader =
    FileReader { accepts: |head| head.starts_with(MAGIC), read };
pub(in crate::analysis) const FORMAT: &Schema = &Schema::new(
    "nsys.export",
    "A kernel, copy, CUDA call or NVTX range in an SQLite export, or in a report that nsys converts.",
    &[],
);

const MAGIC: &[u8; 16] = b"SQLite format 3\0";

/// What the requested table needs. The rest is not read.
#[derive(Clone, Copy)]
struct Needs {
    range_kernels: bool,
    ranges: bool,
    families: bool,
    api_calls: bool,
    memory: bool,
    timeline: bool,
}

impl Needs {
    fn of(request: &Request) -> Self {
        let needs = Self {
            range_kernels: request.wants::<RangeKernelRow>() || request.wants::<ModeRow>(),
            ranges: request.wants::<RangeRow>(),
            families: request.wants::<RangeSummaryRow>(),
            api_calls: request.wants::<ApiRow>(),
            memory: request.wants::<MemoryRow>(),
            timeline: request.options.step.is_some() || request.options.window.is_some(),
        };
        let Self { range_kernels, ranges, families, api_calls, memory, .. } = needs;
        let own =
            [range_kernels, ranges, families, api_calls, memory, request.wants::<KernelRow>()];
        let is_one_of_own = own.iter().filter(|&&wanted| wanted).count() == 1;
        Self { timeline: needs.timeline || !is_one_of_own, ..needs }
    }

    fn attributes_kernels(self) -> bool {
        self.range_kernels || self.families
    }
}

fn read(reading: &Reading, stream: &mut Stream) -> Result<Learnt, Error> {
    let is_plain = |path: &&Path| {
        let mut start = [0; 16];
        reading.source.size.is_some()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *MAGIC
    };
    if let Some(path) = reading.source.path.as_deref().filter(is_plain) {
        return read_database(reading, path);
    }
    let name = &reading.source.name;
    let copy = unpack(stream).map_err(|error| {
        Error::unusable(name, format!("cannot be unpacked into a temporary file: {error}"))
    })?;
    match stream.damage() {
        Some(damage) => Err(Error::unusable(name, damage)),
        None => read_database(reading, copy.path()),
    }
}

/// SQLite needs a file. No more is written than the header says that the database holds.
fn unpack(stream: &mut Stream) -> io::Result<NamedTempFile> {
    let length = match *stream.head().get(16..32).unwrap_or_default() {
        [high, low, .., a, b, c, d] => {
            let page = if (high, low) == (0, 1) {
                1 << 16
            } else {
                u16::from_be_bytes([high, low]).into()
            };
            page * u64::from(u32::from_be_bytes([a, b, c, d]))
        }
        _ => 100,
    };
    let mut copy = NamedTempFile::new()?;
    io::copy(&mut stream.take(length), &mut io::BufWriter::with_capacity(1 << 20, &mut copy))?;
    Ok(copy)
}

pub(in crate::analysis) fn read_database(reading: &Reading, path: &Path) -> Result<Learnt, Error> {
    let needs = Needs::of(reading.request);
    let open = || Database::open(path, &reading.source.name);
    let read_events = || Events::read(&open()?, needs);
    let read_ranges = || match needs.attributes_kernels() || needs.ranges || needs.timeline {
        true => Ranges::read(&open()?),
        false => Ok(Ranges::default()),
    };
    let (events, ranges) = if reading.threads > 1 {
        std::thread::scope(|scope| {
            let events = scope.spawn(read_events);
            let ranges = read_ranges();
            (events.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), ranges)
        })
    } else {
        (read_events(), read_ranges())
    };
    Ok(summarise::learn(events?, ranges?, needs, reading))
}
