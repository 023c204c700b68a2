//! The reports of `nsys stats`, from 2019.5 to 2026.

use crate::{ColumnFormat, Columns, Format};

/// Every report that is read.
pub const FORMATS: &[&ColumnFormat] = &[
    KernelSum::FORMAT,
    RangeSum::FORMAT,
    RangeKernelSum::FORMAT,
    ApiSum::FORMAT,
    MemoryTimeSum::FORMAT,
    MemorySizeSum::FORMAT,
    GpuSum::FORMAT,
    GpuTrace::FORMAT,
];

/// A kernel's time, in `cuda_gpu_kern_sum` or, for each grid, `cuda_gpu_kern_gb_sum`.
#[derive(Format, Debug)]
#[format(csv, name = "nsys.cuda_gpu_kern_sum", loose_quotes, without = "Source")]
#[format(not_title = "*NVTX*", not_title = "*OpenMP*", not_title = "*MPI Event*")]
#[format(
    example = "Time (%),Total Time (us),Instances,Avg (us),Min (us),Max (us),StdDev (us),Name\n\
               100.0,12.500,2,6.250,6.000,6.500,0.354,\"scale(float *, int)\"",
    example = "CUDA Kernel Statistics (nanoseconds)\n\n\
               Time(%)  Total Time  Instances  Average  Minimum  Maximum  Name\n\
               -------  ----------  ---------  -------  -------  -------  -----\n  \
                 100,0      12.500          2  6.250,0    6.000    6.500  scale"
)]
pub struct KernelSum<'a> {
    /// The kernel. Aligned styles cut it to 100 characters, and end it in `…`.
    #[column("Name")]
    pub name: &'a str,
    /// How often it ran.
    #[column("Instances")]
    pub calls: u64,
    /// Its time on the device.
    #[column("Total Time")]
    pub total_ns: u64,
    /// The shortest call.
    #[column("Min", "Minimum")]
    pub min_ns: Option<u64>,
    /// The longest call.
    #[column("Max", "Maximum")]
    pub max_ns: Option<u64>,
    /// The standard deviation of its calls.
    #[column("StdDev")]
    pub stddev_ns: Option<f64>,
    /// The grid, in the report that has a row for each.
    #[column("GridXYZ")]
    pub grid: Option<&'a str>,
}

/// An NVTX range's time on the host, in `nvtx_sum`, `nvtx_pushpop_sum` or `nvtx_startend_sum`.
#[derive(Format, Debug)]
#[format(csv, name = "nsys.nvtx_sum", loose_quotes, without = "Source")]
#[format(not_title = "*Vulkan*", not_title = "*OpenGL*", not_title = "*DX1*")]
#[format(not_file = "*_vulkan*sum*", not_file = "*_opengl*sum*", not_file = "*_dx1*sum*")]
#[format(example = "Time (%),Total Time (ns),Instances,Min (ns),Max (ns),Style,Range\n\
                    100.0,900,3,200,400,PushPop,\":load, \"cold\"\"")]
pub struct RangeSum<'a> {
    /// `DOMAIN:text`. Before 2024, the default domain has no colon.
    #[column("Range")]
    pub range: &'a str,
    /// `PushPop` or `StartEnd`, in the report that has both.
    pub style: Option<&'a str>,
    /// How often it was opened.
    #[column("Instances", unit = Count)]
    pub instances: u64,
    /// The time for which it was open.
    #[column("Total Time")]
    pub total_ns: u64,
    /// The shortest instance.
    #[column("Min", "Minimum")]
    pub min_ns: Option<u64>,
    /// The longest instance.
    #[column("Max", "Maximum")]
    pub max_ns: Option<u64>,
    /// The standard deviation of its instances.
    #[column("StdDev")]
    pub stddev_ns: Option<f64>,
}

/// The kernels that one thread launched inside one NVTX range, in `nvtx_kern_sum`.
#[derive(Format, Debug)]
#[format(csv, name = "nsys.nvtx_kern_sum", loose_quotes, missing = "None")]
#[format(
    example = "NVTX Range,Style,PID,TID,NVTX Inst,Kern Inst,Total Time (ns),Avg (ns),Kernel Name\n\
                    :step,PushPop,41,42,1,2,900,450.0,scale\n\
                    None,None,41,42,0,1,70,70.0,fill"
)]
pub struct RangeKernelSum<'a> {
    /// The range, as in `nvtx_sum`. It is empty, or `None`, for kernels outside every range.
    #[column("NVTX Range")]
    pub range: &'a str,
    /// `PushPop` or `StartEnd`.
    pub style: Option<&'a str>,
    /// The process that launched them.
    pub pid: Option<u32>,
    /// The thread that launched them.
    pub tid: Option<u32>,
    /// The instances of the range that hold this kernel.
    #[column("NVTX Inst", unit = Count)]
    pub nvtx_instances: u64,
    /// How often the kernel ran.
    #[column("Kern Inst", unit = Count)]
    pub kernel_instances: u64,
    /// Its time on the device, counted once for each instance of the range around it.
    #[column("Total Time")]
    pub total_ns: u64,
    /// The mean of what the total adds up.
    #[column("Avg", "Average")]
    pub mean_ns: Option<f64>,
    /// The kernel.
    #[column("Kernel Name")]
    pub kernel: &'a str,
}

/// A host function's time, in `cuda_api_sum`. Without a title, `osrt_sum` looks the same.
#[derive(Format, Debug)]
#[format(csv, name = "nsys.cuda_api_sum", loose_quotes, without = "Source", with = "Time (%)")]
#[format(not_title = "*OS Runtime*", not_title = "*Operating System*", not_title = "*'osrt*")]
#[format(not_title = "*osrt_sum.py*", not_title = "*osrtsum*")]
#[format(example = "Time (%),Total Time (ms),Num Calls,Min (ms),Max (ms),Name\n\
                    100.0,1.2500,2,0.2500,1.0000,cudaMalloc")]
pub struct ApiSum<'a> {
    /// The function.
    #[column("Name")]
    pub name: &'a str,
    /// How often it was called.
    #[column("Num Calls", "Calls")]
    pub calls: u64,
    /// The time spent in it.
    #[column("Total Time")]
    pub total_ns: u64,
    /// The shortest call.
    #[column("Min", "Minimum")]
    pub min_ns: Option<u64>,
    /// The longest call.
    #[column("Max", "Maximum")]
    pub max_ns: Option<u64>,
    /// The standard deviation of its calls.
    #[column("StdDev")]
    pub stddev_ns: Option<f64>,
}

/// The time of one kind of copy or memset, in `cuda_gpu_mem_time_sum`.
#[derive(Format, Debug)]
#[format(
    csv,
    name = "nsys.cuda_gpu_mem_time_sum",
    loose_quotes,
    without = "Source",
    with = "Time (%)"
)]
#[format(not_title = "*OpenMP*", not_file = "*openmp*sum*")]
#[format(example = "Time (%),Total Time (ns),Count,Min (ns),Max (ns),Operation\n\
                    100.0,3000,2,1000,2000,[CUDA memset]")]
pub struct MemoryTimeSum<'a> {
    /// The kind, with a copy's direction.
    #[column("Operation", "Name")]
    pub operation: &'a str,
    /// How many there were.
    #[column("Count", "Operations")]
    pub calls: u64,
    /// Their time on the device.
    #[column("Total Time")]
    pub total_ns: u64,
    /// The shortest.
    #[column("Min", "Minimum")]
    pub min_ns: Option<u64>,
    /// The longest.
    #[column("Max", "Maximum")]
    pub max_ns: Option<u64>,
    /// The standard deviation of their times.
    #[column("StdDev")]
    pub stddev_ns: Option<f64>,
}

/// The size of one kind of copy or memset, in `cuda_gpu_mem_size_sum`.
#[derive(Format, Debug)]
#[format(csv, name = "nsys.cuda_gpu_mem_size_sum", loose_quotes, without = "Total Time")]
#[format(example = "Total (MB),Count,Max (MB),Operation\n1.049,2,1.000,[CUDA memset]")]
pub struct MemorySizeSum<'a> {
    /// The kind, with a copy's direction.
    #[column("Operation", "Name")]
    pub operation: &'a str,
    /// How many there were.
    #[column("Count", "Operations")]
    pub calls: u64,
    /// Their sizes added up, to the report's three decimals.
    #[column("Total (KiB)")]
    pub bytes: u64,
    /// The largest.
    #[column("Max (KiB)", "Maximum (KiB)")]
    pub max_bytes: u64,
}

/// A kernel's, a copy's or a call's time, in `cuda_gpu_sum` or `cuda_api_gpu_sum`.
#[derive(Format, Debug)]
#[format(csv, name = "nsys.cuda_gpu_sum", loose_quotes)]
#[format(example = "Time (%),Total Time (ns),Instances,Category,Operation\n\
                    100.0,900,2,CUDA_KERNEL,scale")]
pub struct GpuSum<'a> {
    /// `CUDA_KERNEL`, `MEMORY_OPER` or `CUDA_API`.
    pub category: &'a str,
    /// Its name.
    pub operation: &'a str,
    /// How often it ran.
    #[column("Instances")]
    pub calls: u64,
    /// Its time.
    #[column("Total Time")]
    pub total_ns: u64,
    /// The shortest call.
    #[column("Min", "Minimum")]
    pub min_ns: Option<u64>,
    /// The longest call.
    #[column("Max", "Maximum")]
    pub max_ns: Option<u64>,
    /// The standard deviation of its calls.
    #[column("StdDev")]
    pub stddev_ns: Option<f64>,
}

/// One kernel, copy or memset, in `cuda_gpu_trace`.
#[derive(Format, Debug)]
#[format(csv, name = "nsys.cuda_gpu_trace", loose_quotes, with = "SrcMemKd", missing = "None")]
#[format(example = "Start (ns),Duration (ns),GrdX,Bytes (MB),SrcMemKd,Name\n\
                    100,450,8,,,scale\n\
                    600,1000,,0.004,Device,[CUDA memset]")]
pub struct GpuTrace<'a> {
    /// The kernel, or the kind of copy.
    #[column("Name")]
    pub name: &'a str,
    /// Its time on the device.
    #[column("Duration")]
    pub duration_ns: u64,
    /// The grid's width, which only a kernel has.
    #[column("GrdX", required)]
    pub grid_x: Option<u64>,
    /// The size of a copy or a memset.
    #[column("Bytes")]
    pub bytes: Option<u64>,
}
