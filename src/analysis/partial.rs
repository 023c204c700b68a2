//! A state that one task saves, for a later `parse` to merge with the others.
//!
//! A part is one zstd frame with a checksum. It holds a line with [`MAGIC`] and the version, and
//! then the [`Part`] as CBOR, which names its fields, so that a later release can add some.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;

use profsift_formats::Schema;
use serde::{Deserialize, Serialize};

use super::read::{FileReader, Learnt, Reading};
use super::{Request, State, hang};
use crate::Error;
use crate::input::{Inputs, Stream, Task};

pub(super) const FORMAT: &Schema =
    &Schema::new("profsift.partial", "A state that `--format partial` saved.", &[]);
pub(super) const READER: FileReader =
    FileReader { accepts: |head| head.starts_with(MAGIC.as_bytes()), read };

const MAGIC: &str = "profsift-partial ";
/// Every later release must read this version. `samples/partial-v1` holds it to that.
const VERSION: u32 = 1;
/// Sixty million calls, unpacked.
const LARGEST_PART: u64 = 512 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Part {
    /// Where it comes from. A part that was merged from parts has all of theirs.
    origins: Vec<Origin>,
    /// The flags that changed what was kept.
    narrowed_by: String,
    state: State,
    #[serde(skip)]
    file: Arc<str>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Origin {
    task: Option<Task>,
    /// A checksum of how the task saw the files divided, which all tasks must agree on.
    listing: Option<u32>,
    /// A checksum of a part's content, by which a copy of it is known.
    content: Option<u32>,
}

impl Part {
    pub(super) fn new(
        mut state: State,
        inputs: &Inputs,
        task: Option<Task>,
        request: &Request,
    ) -> Result<Self, Error> {
        let mut origins = absorb(&mut state, request)?;
        inputs.warnings.iter().for_each(|warning| state.coverage.warn(warning));
        if task.is_some() || origins.is_empty() {
            origins = vec![Origin { task, listing: inputs.listing, content: None }];
        }
        Ok(Self { origins, narrowed_by: request.options.narrowing(), state, file: Arc::default() })
    }

    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut frame = zstd::Encoder::new(out, 3)?;
        frame.include_checksum(true)?;
        let mut buffered = io::BufWriter::new(&mut frame);
        writeln!(buffered, "{MAGIC}{VERSION}")?;
        ciborium::into_writer(self, &mut buffered).map_err(|error| match error {
            ciborium::ser::Error::Io(error) => error,
            ciborium::ser::Error::Value(reason) => io::Error::other(reason),
        })?;
        buffered.flush()?;
        drop(buffered);
        frame.finish().map(drop)
    }
}

fn read(reading: &Reading, stream: &mut Stream) -> Result<Learnt, Error> {
    let name = &reading.source.name;
    let damaged =
        |why: &dyn std::fmt::Display| Error::unusable(name, format!("the part is damaged: {why}"));
    let mut content = BufReader::new(flate2::CrcReader::new(stream.by_ref().take(LARGEST_PART)));
    let mut first_line = String::new();
    content.by_ref().take(64).read_line(&mut first_line).map_err(|error| damaged(&error))?;
    match first_line[MAGIC.len()..].trim().parse() {
        Ok(newer) if newer > VERSION => return Err(Error::too_new(name, newer, VERSION)),
        Ok(_) => {}
        Err(_) => return Err(damaged(&"it has no version")),
    }
    let part = ciborium::from_reader::<Part, _>(&mut content);
    // The frame's checksum comes last.
    io::copy(&mut content, &mut io::sink()).map_err(|error| damaged(&error))?;
    let (checksum, room) = (content.get_ref().crc().sum(), content.get_ref().get_ref().limit());
    let mut part = match (stream.damage(), part) {
        _ if room == 0 => {
            return Err(Error::unusable(
                name,
                format!(
                    "the part is larger than the limit of {} MiB; use more shards",
                    LARGEST_PART >> 20
                ),
            ));
        }
        (Some(damage), _) => return Err(damaged(&damage)),
        (None, part) => part.map_err(|error| damaged(&error))?,
    };
    for origin in part.origins.iter_mut().filter(|origin| origin.task.is_none()) {
        origin.content.get_or_insert(checksum);
    }
    part.file = name.clone();
    let mut learnt = Learnt::default();
    learnt.state.parts.push(part);
    Ok(learnt)
}

/// Merges the parts that were read into `state`, and reports any that is missing.
pub(super) fn merge_parts(state: &mut State, request: &Request) -> Result<(), Error> {
    if let Some(table) =
        request.table().filter(|_| request.is_streaming() && !state.parts.is_empty())
    {
        return Err(Error::Usage(format!(
            "parts hold summaries, so `{}` needs the files themselves",
            table.name
        )));
    }
    let origins = absorb(state, request)?;
    let tasks: BTreeSet<_> = origins.iter().filter_map(|origin| origin.task).collect();
    let counts: BTreeSet<_> = tasks.iter().map(|task| task.count).collect();
    for &count in &counts {
        const MOST_TASKS: u32 = 1 << 20;
        let missing: Vec<_> = (0..count.min(MOST_TASKS))
            .filter(|&index| !tasks.contains(&Task { count, index }))
            .collect();
        if !missing.is_empty() {
            let missing = hang::numbered("part", missing);
            state.coverage.flaw(format_args!(
                "{missing} of {count} missing, counted from 0; the result lacks those files"
            ));
        }
    }
    if counts.len() > 1 {
        state.coverage.flaw(
            "the parts are from runs with different numbers of tasks, so files may count twice",
        );
    } else if origins.iter().filter_map(|origin| origin.listing).collect::<BTreeSet<_>>().len() > 1
    {
        let advice = "files may be missing or count twice. For files that only their own host sees, use `--shard local`";
        state.coverage.flaw(format_args!("the tasks did not all see the same files, so {advice}"));
    }
    Ok(())
}

/// Merges in the tasks' order, whatever the order of the files, and each part once.
fn absorb(state: &mut State, request: &Request) -> Result<Vec<Origin>, Error> {
    let mut parts = std::mem::take(&mut state.parts);
    parts.sort_by_key(|part| part.origins.first().and_then(|origin| origin.task));
    let (mut origins, mut seen) = (Vec::new(), BTreeSet::new());
    let wanted = request.options.narrowing();
    for part in parts {
        if part.narrowed_by != wanted {
            let flags = |text: &str| {
                if text.is_empty() { "no such flag".into() } else { format!("`{text}`") }
            };
            let (then, now) = (flags(&part.narrowed_by), flags(&wanted));
            return Err(Error::unusable(
                &part.file,
                format!("the part was made with {then}, and cannot be merged with {now}"),
            ));
        }
        let identities = || part.origins.iter().map(|origin| (origin.task, origin.content));
        if identities().any(|identity| seen.contains(&identity)) {
            state.coverage.flaw(format_args!("{}: skipped: this part is repeated", part.file));
            continue;
        }
        seen.extend(identities());
        origins.extend(part.origins);
        state.merge(part.state);
        state.coverage.count_part();
        super::limit_keys(&part.file, state.keys())?;
    }
    Ok(origins)
}
