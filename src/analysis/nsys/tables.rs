//! The tables of Nsight Systems, and their part of the screen.

use std::cmp::Reverse;

use profsift_formats::Row;

use super::{RangeKernels, Summary};
use crate::Report;
use crate::analysis::Request;

/// A kernel that one thread launched inside an NVTX range, as in `nvtx_kern_sum`. Every range
/// around a launch gets the whole kernel, so the rows add up to more than the kernels' time.
#[derive(Row)]
#[table("nsys.range_kernels")]
pub(super) struct RangeKernelRow<'a> {
    /// The range, after its domain if it has one. Empty for kernels outside every range.
    #[column(key)]
    range: &'a str,
    /// The launching process.
    pid: Option<u32>,
    /// The launching thread.
    tid: Option<u32>,
    /// The instances of the range that hold this kernel.
    #[column(unit = Count)]
    nvtx_instances: u64,
    /// How often the kernel ran.
    #[column(unit = Count)]
    kernel_instances: u64,
    /// Its time on the device, once for each instance of the range around its launch.
    #[column(cost)]
    total_ns: u128,
    /// The mean of what the total adds up.
    mean_ns: Option<f64>,
    /// The kernel's full name.
    #[column(key, unit = Signature)]
    kernel: &'a str,
    /// `PushPop` or `StartEnd`.
    style: Option<&'a str>,
}

/// An NVTX range's time on the host, over all threads, as in `nvtx_sum`.
#[derive(Row)]
#[table("nsys.ranges")]
pub(super) struct RangeRow<'a> {
    /// The range, after its domain if it has one.
    #[column(key)]
    range: &'a str,
    /// How often it was opened.
    #[column(unit = Count)]
    instances: u64,
    /// The time for which it was open.
    #[column(cost)]
    total_ns: u128,
    /// The mean instance.
    mean_ns: Option<f64>,
    /// The shortest instance.
    min_ns: Option<u64>,
    /// The longest instance.
    max_ns: Option<u64>,
    /// `PushPop` or `StartEnd`, where the report says.
    style: Option<&'a str>,
}

/// An NVTX range without PyTorch's `op_id` and `seq`. Ranges nest, so the rows do not add up.
#[derive(Row)]
#[table("nsys.range_summary")]
pub(super) struct RangeSummaryRow<'a> {
    /// The range's name.
    #[column(key)]
    range: &'a str,
    /// How often it was opened.
    #[column(unit = Count)]
    instances: Option<u64>,
    /// The time for which it was open. In an export, one inside a namesake adds nothing.
    host_ns: Option<u128>,
    /// The kernels that were launched inside it. In an export, each counts once.
    kernel_calls: Option<u64>,
    /// Their time on the device.
    kernel_ns: Option<u128>,
}

/// The host's time in a function of CUDA's runtime or driver, as in `cuda_api_sum`.
#[derive(Row)]
#[table("nsys.api_calls")]
pub(super) struct ApiRow<'a> {
    /// The function.
    #[column(key)]
    name: &'a str,
    /// How often it was called.
    calls: u64,
    /// The time spent in it, over all threads.
    #[column(cost)]
    total_ns: u128,
    /// The mean call.
    mean_ns: Option<f64>,
    /// The shortest call.
    min_ns: Option<u64>,
    /// The longest call.
    max_ns: Option<u64>,
    /// Its part of all calls' time.
    share_pct: Option<f64>,
    /// The sample standard deviation of its calls.
    stddev_ns: Option<f64>,
}

/// One kind of copy or memset, as in `cuda_gpu_mem_time_sum` and `cuda_gpu_mem_size_sum`.
#[derive(Row)]
#[table("nsys.memory_ops")]
pub(super) struct MemoryRow<'a> {
    /// The kind, with a copy's direction.
    #[column(key)]
    operation: &'a str,
    /// How many there were.
    calls: u64,
    /// Their time on the device.
    #[column(cost)]
    total_ns: Option<u128>,
    /// The mean time of one.
    mean_ns: Option<f64>,
    /// Their sizes added up. A printed report rounds them to its three decimals.
    bytes: Option<u128>,
    /// Their size over their time.
    gbps: Option<f64>,
    /// The sample standard deviation of their times.
    stddev_ns: Option<f64>,
}

/// The kernels in the ranges `direct` and `decomposed`, as `check-modes` writes them.
#[derive(Row)]
#[table("nsys.modes")]
pub(crate) struct ModeRow<'a> {
    /// The range.
    #[column(key)]
    mode: &'a str,
    /// Its instances that hold this kernel.
    #[column(unit = Count)]
    nvtx_instances: u64,
    /// How often one thread launched the kernel inside it.
    #[column(unit = Count)]
    kernel_instances: u64,
    /// The kernel's time on the device.
    total_time_ns: u128,
    /// Its mean.
    average_ns: Option<f64>,
    /// The kernel's full name.
    #[column(key, unit = Signature)]
    kernel_name: &'a str,
}

pub(super) fn add(summary: &Summary, request: &Request, report: &mut Report) {
    add_if_any(summary.family_rows(), request, report);
    add_if_any(summary.range_kernels.iter().map(RangeKernels::row), request, report);
    add_if_any(summary.range_rows(), request, report);
    add_if_any(summary.api_rows(), request, report);
    add_if_any(summary.memory_rows(), request, report);
    add_if_any(summary.mode_rows(), request, report);
    let columns = ["range", "instances", "host_ns", "kernel_calls", "kernel_ns"];
    report.show(RangeSummaryRow::SCHEMA, "NVTX ranges, with those inside them", &columns);
    report.show(MemoryRow::SCHEMA, "Copies", &["operation", "calls", "total_ns", "bytes", "gbps"]);
    report.show(
        ApiRow::SCHEMA,
        "CUDA calls",
        &["name", "calls", "total_ns", "mean_ns", "share_pct"],
    );
}

fn add_if_any<R: Row>(rows: impl IntoIterator<Item = R>, request: &Request, report: &mut Report) {
    let mut rows = rows.into_iter().peekable();
    if request.wants::<R>() && rows.peek().is_some() {
        report.add(rows);
    }
}

impl RangeKernels {
    fn row(&self) -> RangeKernelRow<'_> {
        RangeKernelRow {
            range: &self.range,
            pid: self.pid,
            tid: self.tid,
            nvtx_instances: self.nvtx_instances,
            kernel_instances: self.kernel_instances,
            total_ns: self.total_ns,
            mean_ns: self.mean_ns,
            kernel: &self.kernel,
            style: self.style.as_deref(),
        }
    }
}

impl Summary {
    fn family_rows(&self) -> Vec<RangeSummaryRow<'_>> {
        let rows = self.families.iter().map(|(range, family)| RangeSummaryRow {
            range,
            instances: family.host.map(|host| host.count),
            host_ns: family.host.map(|host| host.total),
            kernel_calls: family.kernels.map(|kernels| kernels.count),
            kernel_ns: family.kernels.map(|kernels| kernels.total),
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| (Reverse((row.kernel_ns, row.host_ns)), row.range));
        rows
    }

    fn range_rows(&self) -> Vec<RangeRow<'_>> {
        let rows = self.ranges.iter().flat_map(|(style, ranges)| {
            ranges.ranked().into_iter().map(move |(range, times)| RangeRow {
                range,
                instances: times.calls,
                total_ns: times.total_ns,
                mean_ns: times.mean_ns(),
                min_ns: times.min_ns,
                max_ns: times.max_ns,
                style: Some(style.as_str()).filter(|style| !style.is_empty()),
            })
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| Reverse(row.total_ns));
        rows
    }

    fn api_rows(&self) -> impl Iterator<Item = ApiRow<'_>> {
        let whole_ns = self.api_calls.total_ns();
        self.api_calls.ranked().into_iter().map(move |(name, times)| ApiRow {
            name,
            calls: times.calls,
            total_ns: times.total_ns,
            mean_ns: times.mean_ns(),
            min_ns: times.min_ns,
            max_ns: times.max_ns,
            share_pct: times.share_pct(whole_ns),
            stddev_ns: times.stddev_ns(),
        })
    }

    fn memory_rows(&self) -> Vec<MemoryRow<'_>> {
        let mut untimed: std::collections::BTreeMap<_, _> = self
            .memory_sizes
            .iter()
            .map(|(operation, sizes)| (operation.as_str(), sizes))
            .collect();
        let timed = self.memory_times.ranked().into_iter().map(|(operation, times)| {
            // Sizes that cover other copies than the times do would give a wrong rate.
            let sizes = untimed.remove(operation).filter(|sizes| sizes.count == times.calls);
            let bytes = sizes.map(|sizes| sizes.total);
            let rate = bytes.filter(|&bytes| bytes > 0 && times.total_ns > 0);
            MemoryRow {
                operation,
                calls: times.calls,
                total_ns: Some(times.total_ns),
                mean_ns: times.mean_ns(),
                bytes,
                gbps: rate.map(|bytes| bytes as f64 / times.total_ns as f64),
                stddev_ns: times.stddev_ns(),
            }
        });
        let mut rows: Vec<_> = timed.collect();
        rows.extend(untimed.into_iter().map(|(operation, sizes)| MemoryRow {
            operation,
            calls: sizes.count,
            total_ns: None,
            mean_ns: None,
            bytes: Some(sizes.total),
            gbps: None,
            stddev_ns: None,
        }));
        rows
    }

    fn mode_rows(&self) -> impl Iterator<Item = ModeRow<'_>> {
        ["direct", "decomposed"].into_iter().flat_map(|mode| {
            self.range_kernels.iter().filter(move |row| *row.range == *mode).map(move |row| {
                ModeRow {
                    mode,
                    nvtx_instances: row.nvtx_instances,
                    kernel_instances: row.kernel_instances,
                    total_time_ns: row.total_ns,
                    average_ns: row.mean_ns,
                    kernel_name: &row.kernel,
                }
            })
        })
    }
}
