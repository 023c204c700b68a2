//! Sizes as people type them, and what a size means for a collective.

use std::str::FromStr;

use profsift_model::Collective;
use profsift_model::nccl::symmetric::Call;
use profsift_model::units::{Unit, with_commas};

/// One size of the whole buffer, or all from the first to the last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    pub(crate) first: u64,
    pub(crate) last: u64,
}

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let (first, last) = (bytes(first)?, bytes(last.trim_start_matches('='))?);
        if first > last {
            Err("the range ends before it starts".into())
        } else {
            Ok(Self { first, last })
        }
    }
}

fn bytes(text: &str) -> Result<u64, String> {
    let text = text.trim();
    // As in nccl-tests, a bare K, M or G is a power of two.
    let is_bare = text.ends_with(['K', 'M', 'G', 'T', 'k', 'm', 'g', 't']);
    let spelt = format!("{text}{}", if is_bare { "iB" } else { "" });
    match (text.parse(), Unit::Bytes.parse(&spelt)) {
        (Ok(exact @ 1..), _) => Ok(exact),
        (_, Some(size)) if size >= u64::MAX as f64 => Err("the size overflows 64 bits".into()),
        (_, Some(size)) if size >= 1.0 => Ok(size as u64),
        (_, Some(_)) => Err("a size is at least 1 byte".into()),
        (_, None) => Err("expected a size such as 4096, 4MiB or 1KiB..1GiB".into()),
    }
}

/// The bytes that one more element in the count adds to the whole buffer.
pub(crate) fn step(call: &Call, ranks: u32) -> u64 {
    let element = call.datatype.size().unwrap_or(1);
    call.collective.whole_buffer(element, ranks).unwrap_or(u64::MAX)
}

/// What each rank gives and gets, given the whole buffer and one rank's share in words.
pub(super) fn meaning(collective: Collective, whole: &str, share: &str) -> String {
    match collective {
        Collective::AllGather => format!("each rank gives {share} and gets {whole}"),
        Collective::ReduceScatter => format!("each rank gives {whole} and gets {share}"),
        Collective::AllToAll => format!("each rank gives {whole}, {share} to each rank"),
        Collective::Gather => format!("each rank gives {share} and the root gets {whole}"),
        Collective::Scatter => format!("the root gives {whole} and each rank gets {share}"),
        Collective::Broadcast => format!("the root gives {whole} and each rank gets it"),
        Collective::Reduce => format!("each rank gives {whole} and the root gets as much"),
        _ => format!("each rank gives {whole} and gets as much"),
    }
}

pub(super) fn describe(call: &Call, ranks: u32) -> String {
    let share = call.datatype.bytes(call.count).unwrap_or(u64::MAX);
    let whole = call.count.saturating_mul(step(call, ranks));
    let [whole, share] = [whole, share].map(|bytes| Unit::Bytes.humanize(bytes as f64));
    let (meaning, count) =
        (meaning(call.collective, &whole, &share), with_commas(call.count.into()));
    format!("{whole}: {meaning}; the call's count is {count}")
}
