//! The statistics of AMD's `rocprof --stats` and `rocprofv3 --stats`.

use crate::{ColumnFormat, Columns, Format};

/// Every file that is read.
pub const FORMATS: &[&ColumnFormat] = &[Stats::FORMAT];

/// One kernel's time. The files about API calls and copies have the same header.
#[derive(Format, Debug)]
#[format(csv, name = "rocprof.stats")]
#[format(
    example = "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\"\n\
               \"saxpy(float*, int) [clone .kd]\",3,1000,333,100.0",
    example = "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\",\"MinNs\",\
               \"MaxNs\",\"StdDev\"\n\"saxpy(float*, int)\",2,900,450.0,1.000e+02,400,500,7.07e+01"
)]
pub struct Stats<'a> {
    /// The kernel, the call or the copy.
    pub name: &'a str,
    /// How often it ran.
    pub calls: u64,
    /// Its time.
    #[column("TotalDurationNs")]
    pub total_ns: u64,
    /// The shortest call, from rocprofv3.
    pub min_ns: Option<u64>,
    /// The longest call, from rocprofv3.
    pub max_ns: Option<u64>,
    /// The standard deviation of its calls, from rocprofv3.
    #[column("StdDev")]
    pub stddev_ns: Option<f64>,
}

/// What the files that are not about kernels have before `_stats.csv` in their names.
#[rustfmt::skip]
const OTHER_SUBJECTS: &[&str] = &[
    "hip_api", "hsa_api", "marker_api", "rccl_api", "rocdecode_api", "rocjpeg_api", "api",
    "memory_copy", "memory_allocation", "scratch_memory", "domain", "kfd", "ompt",
    "hip", "hsa", "copy", "roctx",
];

/// What a file with this name is about, unless that is kernels.
pub fn other_subject(file: &str) -> Option<&'static str> {
    let file = file.rsplit(['/', '\\']).next()?.to_lowercase();
    let (before, _) = file.rsplit_once("_stats")?;
    let ends_in = |subject: &&str| {
        before.strip_suffix(*subject).is_some_and(|rest| !rest.ends_with(char::is_alphabetic))
    };
    OTHER_SUBJECTS.iter().copied().find(ends_in)
}
