//! Walks a range of counts, and finds exactly where the winner changes.

use std::ops::RangeInclusive;

/// The first count, each doubling of it, and the last.
pub(super) fn doublings(counts: &RangeInclusive<u64>) -> Vec<u64> {
    let doubled = std::iter::successors(Some(*counts.start()), |count| count.checked_mul(2));
    doubled.take_while(|count| count < counts.end()).chain([*counts.end()]).collect()
}

/// The stretches of `counts` with one winner each. One narrower than 1% can be missed.
pub(super) fn stretches<T: PartialEq>(
    counts: &RangeInclusive<u64>,
    winner: impl Fn(u64) -> T,
) -> Vec<RangeInclusive<u64>> {
    let (mut start, mut same) = (*counts.start(), *counts.start());
    let (mut found, mut current) = (Vec::new(), winner(start));
    while same < *counts.end() {
        let mut probe = same.saturating_add(same / 128 + 1).min(*counts.end());
        if winner(probe) != current {
            while probe - same > 1 {
                let middle = same.midpoint(probe);
                *if winner(middle) == current { &mut same } else { &mut probe } = middle;
            }
            found.push(start..=same);
            (start, current) = (probe, winner(probe));
        }
        same = probe;
    }
    found.push(start..=same);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_winner_that_comes_back_gets_a_stretch_each_time() {
        let winner = |count| (70_001..=90_000).contains(&count);
        assert_eq!(
            stretches(&(1..=u64::MAX), winner),
            [1..=70_000, 70_001..=90_000, 90_001..=u64::MAX]
        );
    }

    #[test]
    fn doublings_end_at_the_last_count() {
        assert_eq!(doublings(&(3..=20)), [3, 6, 12, 20]);
        assert_eq!(doublings(&(4..=4)), [4]);
    }
}
