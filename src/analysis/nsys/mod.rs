//! Nsight Systems: `stats` reads its printed reports, `export` computes the same from its database.

pub(super) mod export;
pub(super) mod json;
pub(super) mod notices;
pub(super) mod stats;
mod tables;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use profsift_formats::{Row, Schema};
use serde::{Deserialize, Serialize};

pub(crate) use self::tables::ModeRow;
use self::tables::{ApiRow, MemoryRow, RangeKernelRow, RangeRow, RangeSummaryRow};
use super::times::TimesByName;
use super::{Analysis, Map, Request};
use crate::report::{Finding, Rule, Severity, counted};
use crate::{Error, Report};

const NO_KERNELS: Rule =
    Rule::new("nsys.no_kernels", "A warning: a capture of Nsight Systems holds no kernel.");
const WHOLE_GRAPHS: Rule = Rule::new(
    "nsys.whole_graphs",
    "A warning: CUDA graphs were traced as units, so the kernels inside them are missing.",
);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Summary {
    /// In the order of nsys's own report.
    range_kernels: Vec<RangeKernels>,
    /// By style, which is empty where a report does not say.
    ranges: BTreeMap<String, TimesByName>,
    /// By [`stable_name`].
    families: Map<Box<str>, Family>,
    api_calls: TimesByName,
    memory_times: TimesByName,
    memory_sizes: BTreeMap<String, Sum>,
    /// The places that show a capture to have no kernel.
    without_kernels: Vec<String>,
    with_whole_graphs: Vec<String>,
}

/// One kernel, as one thread launched it inside the ranges of one name.
#[derive(Serialize, Deserialize)]
struct RangeKernels {
    range: Arc<str>,
    style: Option<Cow<'static, str>>,
    pid: Option<u32>,
    tid: Option<u32>,
    nvtx_instances: u64,
    kernel_instances: u64,
    total_ns: u128,
    mean_ns: Option<f64>,
    kernel: Arc<str>,
}

/// The ranges whose names differ only in PyTorch's counters.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Family {
    host: Option<Sum>,
    kernels: Option<Sum>,
}

/// How many things there were, and their nanoseconds or their bytes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Sum {
    count: u64,
    total: u128,
}

impl Sum {
    fn add(&mut self, count: u64, total: impl Into<u128>) {
        self.count = self.count.saturating_add(count);
        self.total = self.total.saturating_add(total.into());
    }
}

impl Family {
    fn merge(&mut self, other: Self) {
        for (own, other) in [(&mut self.host, other.host), (&mut self.kernels, other.kernels)] {
            if let Some(Sum { count, total }) = other {
                own.get_or_insert_default().add(count, total);
            }
        }
    }
}

/// A range's name without the `, op_id = 7` and `, seq = 7` that make each of PyTorch's unique.
fn stable_name(name: &str) -> Cow<'_, str> {
    let mut name = Cow::from(name);
    for counter in [", op_id = ", ", seq = "] {
        if let Some((before, after)) = name.split_once(counter) {
            // A name that nsys cut can end inside the number.
            let rest =
                after.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '…');
            if rest.len() < after.len() {
                name = format!("{before}{rest}").into();
            }
        }
    }
    name
}

impl Summary {
    fn add_to_family(&mut self, stable_name: &str, part: Family) {
        match self.families.get_mut(stable_name) {
            Some(family) => family.merge(part),
            None => drop(self.families.insert(stable_name.into(), part)),
        }
    }

    fn findings(&self) -> impl Iterator<Item = Finding> {
        let remedy = "profile again with `--cuda-graph-trace=node`";
        let no_kernels = format!(
            "The capture holds no kernels. If the program runs CUDA graphs, which nsys traces as \
             units, {remedy}. Otherwise check that `--trace` includes `cuda`."
        );
        let whole_graphs =
            format!("The kernels inside CUDA graphs were not recorded. To see them, {remedy}.");
        [
            (NO_KERNELS, &self.without_kernels, no_kernels),
            (WHOLE_GRAPHS, &self.with_whole_graphs, whole_graphs),
        ]
        .into_iter()
        .filter(|(_, places, _)| !places.is_empty())
        .map(|(rule, places, message)| {
            rule.found(Severity::Warning, counted(places.len(), "capture"), message, places)
        })
    }
}

impl Analysis for Summary {
    const TABLES: &[&Schema] = &[
        RangeKernelRow::SCHEMA,
        RangeRow::SCHEMA,
        RangeSummaryRow::SCHEMA,
        ApiRow::SCHEMA,
        MemoryRow::SCHEMA,
        ModeRow::SCHEMA,
    ];
    const RULES: &[Rule] = &[NO_KERNELS, WHOLE_GRAPHS];

    fn merge(&mut self, later: Self) {
        self.range_kernels.extend(later.range_kernels);
        for (style, ranges) in later.ranges {
            self.ranges.entry(style).or_default().merge(ranges);
        }
        for (name, family) in later.families {
            self.families.entry(name).or_default().merge(family);
        }
        self.api_calls.merge(later.api_calls);
        self.memory_times.merge(later.memory_times);
        for (operation, Sum { count, total }) in later.memory_sizes {
            self.memory_sizes.entry(operation).or_default().add(count, total);
        }
        self.without_kernels.extend(later.without_kernels);
        self.with_whole_graphs.extend(later.with_whole_graphs);
    }

    fn keys(&self) -> usize {
        let ranges = self
            .ranges
            .values()
            .chain([&self.api_calls, &self.memory_times])
            .map(TimesByName::keys);
        ranges.sum::<usize>() + self.range_kernels.len() + self.families.len()
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        for finding in self.findings() {
            // Whoever asks for one table sees no findings, and must still learn why it is short.
            if !request.wants::<Finding>() {
                report.warnings.push(format!("{}: {}", finding.evidence, finding.message));
            }
            report.findings.push(finding);
        }
        tables::add(self, request, report);
        Ok(())
    }
}
