//! Constructs the log of a job whose ranks repeat one training step.

use std::io::{self, Write};
use std::ops::Range;

const GPUS_PER_HOST: u32 = 8;

pub(super) struct Job {
    pub(super) ranks: u32,
    /// Each rank's.
    pub(super) calls: usize,
    /// A rank that does not make the last call.
    pub(super) stalled: Option<u32>,
}

impl Job {
    /// Writes the lines of these ranks, interleaved as processes that share a stream would.
    pub(super) fn write(&self, ranks: Range<u32>, out: &mut dyn Write) -> io::Result<()> {
        let mut random = fastrand::Rng::with_seed(1);
        let routines = ["AllReduce", "AllReduce", "AllGather", "ReduceScatter", "Broadcast"];
        let mut draw = || {
            let (datatype, size) = [(6, 2), (7, 4), (9, 2)][random.usize(..3)];
            (
                routines[random.usize(..routines.len())],
                random.u64(1..64) << random.u32(4..20),
                datatype,
                size,
            )
        };
        let step: Vec<_> = (0..200).map(|_| draw()).collect();
        let nranks = self.ranks;
        let mut order: Vec<_> = ranks
            .map(|rank| (rank, prefix(rank), 0x5600_1000_0000 + u64::from(rank) * 4096))
            .collect();
        for (rank, prefix, comm) in &order {
            let device = rank % GPUS_PER_HOST;
            writeln!(out, "{prefix} NCCL version 2.22.3+cuda12.5")?;
            writeln!(
                out,
                "{prefix} ncclCommInitRank comm {comm:#x} rank {rank} nranks {nranks} cudaDev {device} \
                 nvmlDev {device} busId {device}a000 commId 0x51f0c2d7a9e3b684 - Init COMPLETE"
            )?;
        }
        for (index, &(routine, count, datatype, size)) in
            step.iter().cycle().take(self.calls).enumerate()
        {
            random.shuffle(&mut order);
            let buffer = 0x7f10_0000_0000 + count * 8;
            let stalled = self.stalled.filter(|_| index + 1 == self.calls);
            for (rank, prefix, comm) in order.iter().filter(|(rank, ..)| Some(*rank) != stalled) {
                writeln!(
                    out,
                    "{prefix} {routine}: opCount {index:x} sendbuff {buffer:#x} recvbuff {buffer:#x} \
                     count {count} datatype {datatype} op 0 root 0 comm {comm:#x} [nranks={nranks}] \
                     stream 0x560020001a40"
                )?;
                if *rank == 0 {
                    let is_per_rank = matches!(routine, "AllGather" | "ReduceScatter");
                    let bytes = count * size * if is_per_rank { nranks.into() } else { 1 };
                    let time = 12.0 + bytes as f64 / 1e5;
                    writeln!(out, "{prefix} {bytes} Bytes -> Algo 1 proto 2 time {time:.6}")?;
                }
            }
        }
        Ok(())
    }
}

fn prefix(rank: u32) -> String {
    let (host, device, pid) = (rank / GPUS_PER_HOST, rank % GPUS_PER_HOST, 50_000 + rank);
    format!("gpu{host:04}:{pid}:{pid} [{device}] NCCL INFO")
}
