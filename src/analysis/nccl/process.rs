//! What one process of a job said about itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use profsift_formats::nccl::{CommEnd, Init, InitStage};
use profsift_model::nccl::Version;
use serde::{Deserialize, Serialize};

use super::sequence::Sequence;
use crate::report::Place;

pub(super) const NO_IB_DEVICE: &str = "no InfiniBand device found";
pub(super) const P2P_DISABLED: &str = "the driver has P2P disabled";

/// One process, as seen in one file.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Process {
    pub(super) file: Arc<str>,
    /// Unknown, like the pid, for the records that have lost their prefix.
    pub(super) host: Option<Box<str>>,
    pub(super) pid: Option<u32>,
    /// Its own banner's, else the only one in its file.
    pub(super) version: Option<Version>,
    pub(super) comms: Vec<Comm>,
    pub(super) links: Sightings,
    pub(super) networks: Sightings,
    /// Each `NAME=VALUE`.
    pub(super) settings: Sightings,
    /// Lines that explain a slow transport.
    pub(super) hints: Sightings,
    /// Whether its file has torn records, or is known to lack some.
    pub(super) file_lost_records: bool,
}

/// One rank's view of a communicator.
#[derive(Serialize, Deserialize)]
pub(super) struct Comm {
    pub(super) address: Box<str>,
    /// Unknown where the log has calls and no `INIT` lines.
    pub(super) member: Option<Member>,
    pub(super) nranks: u32,
    /// The rank's device, or else the current one at its first call.
    pub(super) device: Option<i32>,
    /// Only kept when findings are wanted.
    pub(super) sequence: Sequence,
    /// Destroying a communicator waits for its calls; aborting it does not.
    pub(super) was_destroyed: bool,
}

/// What a rank's `Init` lines say.
#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    pub(super) rank: u32,
    pub(super) nranks: u32,
    pub(super) device: i32,
    pub(super) bus_id: Option<Box<str>>,
    pub(super) comm_id: Option<Box<str>>,
    /// The place of the communicator that it was split from, among its process's.
    pub(super) parent: Option<usize>,
    pub(super) split_count: Option<u32>,
    pub(super) color: Option<i64>,
    pub(super) start_line: Option<u64>,
    pub(super) complete_line: Option<u64>,
}

/// Distinct texts, each with how often and where it was first seen.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sightings(Vec<Seen>);

#[derive(Serialize, Deserialize)]
pub(super) struct Seen {
    pub(super) text: Box<str>,
    pub(super) count: u64,
    pub(super) first_line: u64,
}

impl Sightings {
    pub(super) fn add(&mut self, text: &str, line: u64) {
        match self.0.binary_search_by(|seen| (*seen.text).cmp(text)) {
            Ok(place) => self.0[place].count += 1,
            Err(place) => {
                self.0.insert(place, Seen { text: text.into(), count: 1, first_line: line })
            }
        }
    }

    pub(super) fn has(&self, text: &str) -> bool {
        self.0.iter().any(|seen| *seen.text == *text)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Seen> {
        self.0.iter()
    }
}

impl Process {
    /// Its keys. A sorted list slows with its square.
    pub(super) fn details(&self) -> usize {
        let lists = [&self.links, &self.networks, &self.settings].map(|list| list.0.len());
        self.comms.len() + lists.iter().map(|length| length + length * length / 1024).sum::<usize>()
    }

    pub(super) fn place(&self, line: u64) -> Place {
        Place { file: self.file.clone(), line }
    }
}

impl Comm {
    pub(super) fn rank(&self) -> Option<u32> {
        self.member.as_ref().map(|member| member.rank)
    }
}

/// Finds a process's communicators by address. An address is used again after its end.
#[derive(Default)]
pub(super) struct CommIndex {
    by_address: BTreeMap<Box<str>, usize>,
    latest: usize,
}

impl CommIndex {
    /// The place in `comms` of the communicator at `address`, which is added if it is new.
    #[inline]
    pub(super) fn find(
        &mut self,
        comms: &mut Vec<Comm>,
        address: &str,
        nranks: u32,
        device: Option<i32>,
    ) -> usize {
        if comms.get(self.latest).is_none_or(|comm| *comm.address != *address) {
            match self.by_address.get(address) {
                Some(&place) => self.latest = place,
                None => self.add(comms, address, nranks, device),
            }
        }
        self.latest
    }

    pub(super) fn init(&mut self, comms: &mut Vec<Comm>, init: &Init, line: u64) {
        let address = init.comm.as_str();
        let started = self.by_address.get(address).and_then(|&place| {
            let member = comms[place].member.as_mut()?;
            let continues = member.complete_line.is_none() && member.rank == init.rank;
            (continues && init.stage == InitStage::Complete).then_some(member)
        });
        if let Some(member) = started {
            member.complete_line = Some(line);
            return;
        }
        let parent = init.parent.and_then(|parent| self.by_address.get(parent.as_str()).copied());
        self.add(comms, address, init.nranks, Some(init.device));
        comms[self.latest].member = Some(Member {
            rank: init.rank,
            nranks: init.nranks,
            device: init.device,
            bus_id: init.bus_id.map(|id| id.as_str().into()),
            comm_id: init.comm_id.map(|id| id.as_str().into()),
            parent,
            split_count: init.split_count.or(init.child_count),
            color: init.color,
            start_line: (init.stage == InitStage::Start).then_some(line),
            complete_line: (init.stage == InitStage::Complete).then_some(line),
        });
    }

    pub(super) fn end(&mut self, comms: &mut [Comm], end: &CommEnd) {
        if let Some(place) = self.by_address.remove(end.comm.as_str()) {
            comms[place].was_destroyed = end.how == "Destroy";
        }
        self.latest = usize::MAX;
    }

    fn add(&mut self, comms: &mut Vec<Comm>, address: &str, nranks: u32, device: Option<i32>) {
        self.latest = comms.len();
        self.by_address.insert(address.into(), self.latest);
        // Most processes have one, and there can be a hundred thousand processes.
        comms.reserve_exact(usize::from(comms.is_empty()));
        comms.push(Comm {
            address: address.into(),
            member: None,
            nranks,
            device,
            sequence: Sequence::default(),
            was_destroyed: false,
        });
    }
}
