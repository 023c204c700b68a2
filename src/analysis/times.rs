//! Durations that add up, whether they come one by one or already summarised by a profiler.

use serde::{Deserialize, Serialize};

use super::Map;

/// A summary of durations. It holds integers, so the order of merging does not change it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Times {
    pub(super) calls: u64,
    pub(super) total_ns: u128,
    pub(super) min_ns: Option<u64>,
    pub(super) max_ns: Option<u64>,
    sum_of_squares: Option<u128>,
}

impl Times {
    pub(super) fn one(duration_ns: u64) -> Self {
        let (total_ns, extreme) = (u128::from(duration_ns), Some(duration_ns));
        let sum_of_squares = Some(total_ns * total_ns);
        Self { calls: 1, total_ns, min_ns: extreme, max_ns: extreme, sum_of_squares }
    }

    /// A profiler's own summary. `stddev_ns` is the sample's, with `calls - 1` as its divisor.
    pub(super) fn summary(
        calls: u64,
        total_ns: u64,
        (min_ns, max_ns): (Option<u64>, Option<u64>),
        stddev_ns: Option<f64>,
    ) -> Self {
        let total_ns = u128::from(total_ns);
        let sum_of_squares = stddev_ns.filter(|_| calls > 0).and_then(|stddev| {
            let scatter = (stddev * stddev * (calls - 1) as f64).round() as u128;
            (total_ns * total_ns / u128::from(calls)).checked_add(scatter)
        });
        Self { calls, total_ns, min_ns, max_ns, sum_of_squares }
    }

    /// What either side does not know stays unknown.
    pub(super) fn merge(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.min_ns = self.min_ns.zip(other.min_ns).map(|(a, b)| a.min(b));
        self.max_ns = self.max_ns.zip(other.max_ns).map(|(a, b)| a.max(b));
        self.sum_of_squares =
            self.sum_of_squares.zip(other.sum_of_squares).and_then(|(a, b)| a.checked_add(b));
    }

    pub(super) fn mean_ns(&self) -> Option<f64> {
        (self.calls > 0).then(|| self.total_ns as f64 / self.calls as f64)
    }

    /// The sample standard deviation, which one call does not have.
    pub(super) fn stddev_ns(&self) -> Option<f64> {
        let calls = u128::from(self.calls);
        let squares = self.sum_of_squares.filter(|_| calls > 1)?.checked_mul(calls)?;
        let scatter = squares.saturating_sub(self.total_ns.checked_mul(self.total_ns)?);
        Some((scatter as f64 / (calls * (calls - 1)) as f64).sqrt())
    }

    /// This summary's part of `whole_ns`, from 0 to 100.
    pub(super) fn share_pct(&self, whole_ns: u128) -> Option<f64> {
        (whole_ns > 0).then(|| 100.0 * self.total_ns as f64 / whole_ns as f64)
    }
}

/// The durations of things that have names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct TimesByName {
    named: Map<Box<str>, Times>,
    /// Rows whose names the profiler cut short. Two that look the same need not be.
    apart: Vec<(Box<str>, Times)>,
    #[serde(skip)]
    name_bytes: usize,
}

impl TimesByName {
    /// Allocates only for a name that is new.
    pub(super) fn add(&mut self, name: &str, times: Times) {
        match self.named.get_mut(name) {
            Some(known) => known.merge(times),
            None => {
                self.name_bytes += name.len();
                self.named.insert(name.into(), times);
            }
        }
    }

    /// Adds a row that is never merged with another.
    pub(super) fn add_apart(&mut self, name: &str, times: Times) {
        self.name_bytes += name.len();
        self.apart.push((name.into(), times));
    }

    pub(super) fn merge(&mut self, later: Self) {
        for (name, times) in later.named {
            self.named.entry(name).and_modify(|known| known.merge(times)).or_insert(times);
        }
        self.apart.extend(later.apart);
    }

    pub(super) fn keys(&self) -> usize {
        self.named.len() + self.apart.len() + self.name_bytes / super::BYTES_AS_ONE_KEY
    }

    pub(super) fn is_empty(&self) -> bool {
        self.named.is_empty() && self.apart.is_empty()
    }

    pub(super) fn total_ns(&self) -> u128 {
        self.rows().fold(0, |sum, (_, times)| sum.saturating_add(times.total_ns))
    }

    /// The largest total first.
    pub(super) fn ranked(&self) -> Vec<(&str, &Times)> {
        let mut rows: Vec<_> = self.rows().collect();
        rows.sort_by_key(|&(name, times)| (std::cmp::Reverse(times.total_ns), name, times.calls));
        rows
    }

    fn rows(&self) -> impl Iterator<Item = (&str, &Times)> {
        let apart = self.apart.iter().map(|(name, times)| (name, times));
        self.named.iter().chain(apart).map(|(name, times)| (&**name, times))
    }
}

#[cfg(test)]
mod tests {
    use super::Times;

    #[test]
    fn a_summary_merges_like_the_calls_that_it_stands_for() {
        let mut calls = Times::one(1000);
        [2000, 3000, 6000].into_iter().for_each(|duration| calls.merge(Times::one(duration)));
        let mut mixed = Times::summary(3, 6000, (Some(1000), Some(3000)), Some(1000.0));
        mixed.merge(Times::one(6000));
        assert_eq!(mixed, calls);
        assert_eq!(calls.stddev_ns().map(f64::round), Some(2160.0));
    }

    #[test]
    fn what_one_source_lacks_is_unknown() {
        let mut times = Times::one(5);
        assert_eq!(times.stddev_ns(), None);
        times.merge(Times::summary(2, 20, (None, None), None));
        assert_eq!((times.total_ns, times.min_ns, times.stddev_ns()), (25, None, None));
    }
}
