//! What PyTorch's Flight Recorder kept of each rank's collectives.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use profsift_formats::flight_recorder::{self, Dump, Entry};
use profsift_formats::{Row, Schema};
use profsift_model::units::with_commas;
use serde::{Deserialize, Serialize};

use super::hang::{self, CallId, Group, Trail};
use super::read::{FileReader, Learnt, Reading};
use super::{Analysis, Request};
use crate::input::Stream;
use crate::report::counted;
use crate::{Error, Report};

pub(super) const FORMAT: &Schema =
    &Schema::new("torch.flight_recorder", "One call in a dump of PyTorch's Flight Recorder.", &[]);
pub(super) const READER: FileReader = FileReader {
    accepts: |head| flight_recorder::is_pickled(head) || flight_recorder::is_json(head),
    read,
};

/// The default buffer of 2,000 calls makes a dump of a few megabytes.
const LARGEST_DUMP: u64 = 64 << 20;
/// A longer jump in a group's numbers is taken for a new start.
const LONGEST_GAP: u64 = 64;

/// How far one rank came in one process group, from its Flight Recorder dump.
#[derive(Row)]
#[table("nccl.flight")]
struct FlightRow<'a> {
    /// The process group's name and description.
    #[column(key)]
    group: String,
    /// The global rank, from the end of the file's name.
    #[column(key)]
    rank: Option<u32>,
    /// The number of its last collective.
    last_seq: Option<u64>,
    /// That collective.
    last_call: Option<&'a str>,
    /// Whether that was `scheduled`, `started` or `completed`.
    state: Option<&'a str>,
    /// The file.
    file: &'a str,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Dumps {
    files: u64,
    groups: BTreeMap<String, ProcessGroup>,
    calls: BTreeMap<CallId, String>,
}

#[derive(Default, Serialize, Deserialize)]
struct ProcessGroup {
    description: String,
    ranks: Vec<u32>,
    members: Vec<Member>,
}

#[derive(Default, Serialize, Deserialize)]
struct Member {
    rank: Option<u32>,
    file: Arc<str>,
    first_seq: u64,
    ids: Vec<CallId>,
    last_state: String,
}

fn read(reading: &Reading, stream: &mut Stream) -> Result<Learnt, Error> {
    let name = &reading.source.name;
    let mut bytes = Vec::new();
    stream
        .take(LARGEST_DUMP + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::unusable(name, error))?;
    if bytes.len() as u64 > LARGEST_DUMP {
        return Err(Error::unusable(
            name,
            format!("the dump is larger than the limit of {} MiB", LARGEST_DUMP >> 20),
        ));
    }
    let dump: Dump = if flight_recorder::is_pickled(stream.head()) {
        flight_recorder::from_pickle(&bytes).map_err(|error| Error::unusable(name, error))?
    } else {
        serde_json::from_slice(&bytes).map_err(|error| Error::bad_json(name, &error))?
    };
    let mut learnt = Learnt::default();
    learnt.tally.count(FORMAT.name, dump.entries.len() as u64);
    learnt.state.flight = Dumps::of(dump, name);
    Ok(learnt)
}

/// PyTorch ends a dump's name with the rank, and people add extensions.
fn rank_in(file: &str) -> Option<u32> {
    let name = file.rsplit(['/', '\\']).next()?;
    name.rsplit(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// What must be the same on every rank. `None` for a call that only some ranks make.
fn signature(entry: &Entry) -> Option<String> {
    let routine = entry.profiling_name.rsplit(':').next()?;
    if entry.is_p2p
        || routine == "coalesced"
        || routine.starts_with("send")
        || routine.starts_with("recv")
    {
        return None;
    }
    let shapes = match routine.replace('_', "") {
        name if name.starts_with("reducescatter") => &entry.output_sizes,
        name if ["allreduce", "allgather", "broadcast", "reduce"]
            .iter()
            .any(|start| name.starts_with(start)) =>
        {
            &entry.input_sizes
        }
        // A gather, a scatter or an all-to-all has other sizes on each rank.
        _ => return Some(routine.into()),
    };
    let elements = shapes
        .iter()
        .map(|shape| shape.iter().fold(1_i128, |size, &extent| size.saturating_mul(extent.into())));
    let datatype = entry.input_dtypes.first().map_or("elements", String::as_str);
    Some(format!("{routine} of {} {datatype}", with_commas(elements.fold(0, i128::saturating_add))))
}

impl Dumps {
    fn of(dump: Dump, file: &Arc<str>) -> Self {
        let mut dumps = Self { files: 1, ..Self::default() };
        let member = || Member {
            rank: rank_in(file),
            file: file.clone(),
            first_seq: 1,
            ..Member::default()
        };
        // Once the ring buffer has wrapped, a group without entries may just have lost them.
        let is_whole =
            dump.entries.iter().zip(0..).all(|(entry, place)| entry.record_id == Some(place));
        for (name, config) in dump.pg_config {
            let ranks = config
                .ranks
                .split(|c: char| !c.is_ascii_digit())
                .filter_map(|rank| rank.parse().ok());
            let members = Vec::from_iter(is_whole.then(member));
            dumps.groups.insert(
                name,
                ProcessGroup { description: config.desc, ranks: ranks.collect(), members },
            );
        }
        for entry in &dump.entries {
            let name =
                entry.process_group.first().cloned().or(entry.pg_id.map(|id| id.to_string()));
            let Some(((name, seq), signature)) =
                name.zip(entry.collective_seq_id).zip(signature(entry))
            else {
                continue;
            };
            let group = dumps.groups.entry(name).or_default();
            group.members.resize_with(1, member);
            let id = hang::call_id(signature.bytes().map(u64::from));
            dumps.calls.entry(id).or_insert(signature);
            group.members[0].add(seq.min(u64::MAX / 2), id, &entry.state);
        }
        dumps.groups.retain(|_, group| !group.members.is_empty());
        dumps
    }

    /// Each process group, with the furthest dump of each rank.
    pub(super) fn groups(&self) -> Vec<Group<'_>> {
        let mut groups = Vec::new();
        for (name, group) in &self.groups {
            let mut members: Vec<_> = group.members.iter().collect();
            members.sort_by_key(|member| (member.rank, std::cmp::Reverse(member.end())));
            members.dedup_by(|a, b| a.rank.is_some() && a.rank == b.rank);
            groups.push(Group {
                name: format!("process group {}", group.title(name)),
                size: group.ranks.len().max(members.len()),
                trails: members.into_iter().map(|member| Box::new(member) as _).collect(),
                describe: Box::new(|id| self.calls.get(&id).cloned()),
            });
        }
        groups
    }

    /// The ranks that some group names and that no dump is from.
    fn missing_ranks(&self) -> Vec<u32> {
        let named = self.groups.values().flat_map(|group| &group.ranks).copied();
        let mut missing: std::collections::BTreeSet<_> = named.collect();
        for rank in
            self.groups.values().flat_map(|group| &group.members).filter_map(|member| member.rank)
        {
            missing.remove(&rank);
        }
        missing.into_iter().collect()
    }
}

impl ProcessGroup {
    fn title(&self, name: &str) -> String {
        match self.description.as_str() {
            "" | "undefined" => name.into(),
            description => format!("{name} ({description})"),
        }
    }
}

impl Member {
    /// Coalesced calls share a number, and the first stands for them all.
    fn add(&mut self, seq: u64, id: CallId, state: &str) {
        if self.ids.is_empty() || seq > self.end() + LONGEST_GAP || seq < self.first_seq {
            (self.first_seq, self.ids) = (seq, Vec::new());
        }
        if seq >= self.end() {
            self.ids.resize((seq - self.first_seq) as usize, hang::UNKNOWN_CALL);
            self.ids.push(id);
        }
        state.clone_into(&mut self.last_state);
    }

    fn end(&self) -> u64 {
        self.first_seq + self.ids.len() as u64
    }
}

impl Trail for &Member {
    fn rank(&self) -> Option<u32> {
        self.rank
    }

    fn who(&self) -> String {
        self.file.to_string()
    }

    fn calls(&self) -> (u64, &[CallId]) {
        (self.first_seq, &self.ids)
    }

    fn place(&self, number: Option<u64>) -> String {
        number.map_or_else(|| self.who(), |number| format!("{} (collective {number})", self.file))
    }

    fn doubt(&self) -> Option<&'static str> {
        None
    }

    fn has_finished(&self) -> bool {
        self.last_state == "completed"
    }
}

impl Analysis for Dumps {
    const TABLES: &[&Schema] = &[FlightRow::SCHEMA];

    fn merge(&mut self, later: Self) {
        self.files += later.files;
        self.calls.extend(later.calls);
        for (name, later) in later.groups {
            let group = self.groups.entry(name).or_default();
            if group.ranks.is_empty() {
                (group.description, group.ranks) = (later.description, later.ranks);
            }
            group.members.extend(later.members);
        }
    }

    fn report(&self, _: &Request, report: &mut Report) -> Result<(), Error> {
        if self.files == 0 {
            return Ok(());
        }
        let mut rows = Vec::new();
        for (name, group) in &self.groups {
            let mut members: Vec<_> = group.members.iter().collect();
            members.sort_by_key(|member| (member.end(), member.rank));
            rows.extend(members.into_iter().map(|member| FlightRow {
                group: group.title(name),
                rank: member.rank,
                last_seq: member.ids.last().map(|_| member.end() - 1),
                last_call: member.ids.last().and_then(|id| self.calls.get(id)).map(String::as_str),
                state: member.ids.last().map(|_| member.last_state.as_str()),
                file: &member.file,
            }));
        }
        report.add(rows);
        let missing = Some(self.missing_ranks()).filter(|ranks| !ranks.is_empty());
        let missing =
            missing.map(|ranks| format!("; none from {}", hang::ranks(ranks))).unwrap_or_default();
        report.add_facts([(
            "Dumps",
            format!("{} of the Flight Recorder{missing}", counted(self.files, "dump")),
        )]);
        report.show(
            FlightRow::SCHEMA,
            "Each rank's last collective",
            &["group", "rank", "last_seq", "last_call", "state"],
        );
        Ok(())
    }
}
