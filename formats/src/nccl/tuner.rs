//! The lines that describe a communicator's tuner: its table, its channels and its layout.

use profsift_model::Collective;
use profsift_model::nccl::Algorithm;

use crate::{Cell, Cursor, Field, Format, Kind, List, Pointer, Stop, Value};

/// How a communicator's ranks lie on nodes.
#[derive(Format, Debug)]
#[format(name = "nccl.layout")]
#[format(
    line = "comm {comm} rank {rank} nRanks {nranks} nNodes {nodes} localRanks {!}{_:d} \
            localRank {_:d} MNNVL {_:d}{..}",
    versions = "2.20 and later",
    example = "comm 0x55e1a2b3c400 rank 5 nRanks 16 nNodes 2 localRanks 8 localRank 5 MNNVL 0"
)]
pub struct Layout<'a> {
    /// The communicator's address in its process.
    pub comm: Pointer<'a>,
    /// This rank.
    pub rank: u32,
    /// The communicator's size.
    pub nranks: u32,
    /// The nodes, as NCCL counts them.
    pub nodes: u32,
}

/// The heading of one block of the tuning table, which rank 0 prints under `TUNING`.
#[derive(Format, Debug)]
#[format(name = "nccl.tuner_algorithms")]
#[format(
    line = "Algorithm{ }|{!}{ }{algorithms:list(|)}|{..}",
    versions = "2.18 and later",
    example = "Algorithm   |      CollNetChain      |      NVLS      |      NVLSTree      |"
)]
pub struct TunerAlgorithms<'a> {
    /// The block's algorithms. Each has a column for LL, LL128 and SIMPLE.
    pub algorithms: List<'a, Heading>,
}

/// The most threads in a block, for each column of the tuning table.
#[derive(Format, Debug)]
#[format(name = "nccl.tuner_threads")]
#[format(
    line = "Max NThreads |{ }{threads:list( |)} |{..}",
    example = "Max NThreads |     512 |     640 |     256 |"
)]
pub struct TunerThreads<'a> {
    /// The threads.
    pub threads: List<'a, u32>,
}

/// One collective's line in a block of the tuning table.
#[derive(Format, Debug)]
#[format(name = "nccl.tuner_costs")]
#[format(
    line = "{routine} |{ }{costs:list( |)}{!} |{..}",
    example = "AllGather |     6.5/  12.0 |    14.0/   0.0 |    21.5/1024.0 |"
)]
pub struct TunerCosts<'a> {
    /// The collective.
    pub routine: Collective,
    /// Latency and bandwidth for each column.
    pub costs: List<'a, TunerCost>,
}

/// One cell of the tuning table.
#[derive(Format, Clone, Copy, Debug)]
#[format(name = "nccl.tuner_cost")]
#[format(line = "{latency_us}/{ }{gbps}{..}", example = "21.5/  48.0")]
pub struct TunerCost {
    /// The time of an empty call.
    pub latency_us: f64,
    /// The algorithm's bandwidth, or 0 if it is not available.
    pub gbps: f64,
}

/// The bytes that earn a thread, under LL, LL128 and SIMPLE.
#[derive(Format, Debug)]
#[format(name = "nccl.thresholds")]
#[format(
    line = "threadThresholds {tree:list(/)} | {ring:list(/)}{..}",
    example = "threadThresholds 8/8/64 | 128/8/64 | 512 | 512"
)]
pub struct Thresholds<'a> {
    /// For Tree.
    pub tree: List<'a, u32>,
    /// For Ring.
    pub ring: List<'a, u32>,
}

/// The channels that a communicator has set up.
#[derive(Format, Debug)]
#[format(name = "nccl.channels")]
#[format(
    line = "{channels} coll channels, {?{_:d} collnet channels, ?}\
            {?{nvls_channels} nvls channels, ?}{..}",
    example = "12 coll channels, 12 collnet channels, 16 nvls channels, 16 p2p channels",
    example = "2 coll channels, 2 p2p channels, 1 p2p channels per peer"
)]
pub struct Channels {
    /// For collectives.
    pub channels: u32,
    /// For NVLS, from 2.17.
    pub nvls_channels: Option<u32>,
}

/// The tuner that is in use, which can overrule the table.
#[derive(Format, Debug)]
#[format(name = "nccl.tuner_plugin")]
#[format(
    line = "TUNER/Plugin: Using {?tuner plugin ?}{name}{..}",
    versions = "2.21 and later",
    example = "TUNER/Plugin: Using tuner plugin site_tuner",
    example = "TUNER/Plugin: Using internal tuner plugin."
)]
pub struct TunerPlugin<'a> {
    /// The plugin's name, or `internal` if there is none.
    pub name: &'a str,
}

/// An algorithm's name, centred over its columns.
#[derive(Clone, Copy, Debug)]
pub struct Heading(pub Algorithm);

impl<'a> Field<'a> for Heading {
    const EXPECTED: &'static str = <Algorithm as Field>::EXPECTED;

    fn scan(cursor: &mut Cursor<'a>, stop: &'static Stop) -> Option<Self> {
        let algorithm = Field::scan(cursor, stop)?;
        cursor.skip_blanks();
        Some(Self(algorithm))
    }
}

impl Cell for Heading {
    const KIND: Kind = Kind::Text;

    fn value(&self) -> Value<'_> {
        self.0.value()
    }
}

impl<'a> Field<'a> for TunerCost {
    const EXPECTED: &'static str = "a latency and a bandwidth";

    fn scan(cursor: &mut Cursor<'a>, _: &'static Stop) -> Option<Self> {
        Format::scan(cursor, &mut ())
    }
}

impl Cell for TunerCost {
    const KIND: Kind = Kind::Text;

    fn value(&self) -> Value<'_> {
        Value::Text(format!("{}/{}", self.latency_us, self.gbps).into())
    }
}
