//! How many channels run a call: the tuner offers some, and the work is cut into cells for them.

use std::collections::BTreeSet;

use super::table::column;
use super::{Call, Missing, Timed, Tuner};
use crate::Collective;
use crate::nccl::{Algorithm, Protocol, Version};

/// The releases that changed how work is cut. Earlier ones, and CollNet, are not modelled.
const CELLS: Version = Version::new(2, 23, 0);
const HEAVIER_LL: Version = Version::new(2, 26, 0);
const LARGER_CELLS: Version = Version::new(2, 29, 2);

pub(super) fn used(
    tuner: &Tuner,
    call: &Call,
    choice: Timed,
    missing: &mut BTreeSet<Missing>,
) -> Option<u32> {
    let is_collnet = matches!(choice.algorithm, Algorithm::CollnetDirect | Algorithm::CollnetChain);
    if is_collnet || tuner.version.is_some_and(|version| version < CELLS) {
        return None;
    }
    let is_nvls = matches!(choice.algorithm, Algorithm::Nvls | Algorithm::NvlsTree);
    let most = if is_nvls { tuner.nvls_channels } else { tuner.channels };
    missing.extend(tuner.version.is_none().then_some(Missing::Version));
    missing.extend(tuner.ranks.is_none().then_some(Missing::Ranks));
    missing.extend(most.is_none().then_some(Missing::Channels));
    let (most, ranks) = (u128::from(most?.max(1)), tuner.ranks?);
    let offered = if is_nvls {
        most
    } else {
        let threads = tuner.table.threads(choice.algorithm, choice.protocol);
        missing.extend(threads.is_none().then_some(Missing::Row(choice.algorithm)));
        let each = u128::from(threads?) * threshold(tuner, choice, ranks)?;
        let wanted = u128::from(call.whole_bytes(tuner.ranks)?).checked_div(each);
        wanted.map_or(most, |wanted| wanted.clamp(1, most))
    };
    let bytes = call.own_bytes(tuner.ranks)?.into();
    let traffic = match call.collective {
        Collective::AllReduce => 2,
        _ => call.shares(tuner.ranks)?.into(),
    };
    let in_release = |version| cut(version, bytes, traffic, choice.protocol, offered).min(most);
    // Without a version, the count is known only where every release gives the same.
    let counts =
        [CELLS, HEAVIER_LL, LARGER_CELLS].map(|it| in_release(tuner.version.unwrap_or(it)));
    counts.iter().all(|count| *count == counts[0]).then_some(counts[0] as u32)
}

/// The bytes that each thread must have before another channel is offered.
fn threshold(tuner: &Tuner, choice: Timed, ranks: u32) -> Option<u128> {
    let usual = [8, 8, 64];
    let [tree, ring] = tuner.thresholds.unwrap_or([usual, [ranks.saturating_mul(8), 8, 64]]);
    let of_algorithm = match choice.algorithm {
        Algorithm::Tree => tree,
        Algorithm::Ring => ring,
        _ => usual,
    };
    Some(of_algorithm[column(choice.protocol)?].into())
}

/// `traffic` is the bytes that a rank moves for each byte of the call.
fn cut(version: Version, bytes: u128, traffic: u128, protocol: Protocol, offered: u128) -> u128 {
    let traffic = traffic * if protocol == Protocol::Ll && version >= HEAVIER_LL { 4 } else { 1 };
    let least: u128 = if version >= LARGER_CELLS { 32 << 10 } else { 16 << 10 };
    let share = least.max(bytes * traffic) / offered;
    let share = if version >= LARGER_CELLS { share.next_multiple_of(16) } else { share.max(least) };
    let cell = least.div_ceil(traffic).next_multiple_of(16);
    bytes.div_ceil(cell).div_ceil(share.div_ceil(cell * traffic).max(1)).max(1)
}
