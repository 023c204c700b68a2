//! The table with a row for each kernel.

use std::fmt::{Display, Write};

use profsift_formats::Row;

/// One kernel, with the operator that launched it. A call's cost is on its main kernel.
#[derive(Row, Default)]
#[table("ops.kernels")]
pub(super) struct KernelRow<'a> {
    /// Its place in `file` from 1: by start in a trace, by line in PyProf's records.
    pub(super) index: u64,
    /// `fprop` or `bprop`.
    pub(super) direction: &'static str,
    /// PyProf's `mod`, or the innermost `nn.Module` of the call or of its forward call.
    pub(super) module: Option<&'a str>,
    /// The operator.
    pub(super) op: Option<&'a str>,
    /// The kind of work: the operator's, or a guess from the kernel's name.
    pub(super) class: &'static str,
    /// The kernel's name.
    #[column(unit = Signature)]
    pub(super) kernel: &'a str,
    /// Its time on the device.
    pub(super) duration_ns: u64,
    /// Floating-point operations by formula.
    #[column(unit = Count)]
    pub(super) flops: Option<u64>,
    /// The least memory traffic by formula.
    pub(super) bytes: Option<u64>,
    /// 1 or 0, if the name tells whether it uses tensor cores.
    pub(super) tensor_core: Option<bool>,
    /// The call's shapes and types.
    pub(super) params: Option<&'a str>,
    /// Autograd's sequence numbers.
    pub(super) seq: Option<String>,
    /// PyProf's alternative sequence numbers.
    pub(super) altseq: Option<String>,
    /// Its place among the kernels of its call, from 0.
    pub(super) sub: Option<i64>,
    /// The thread that launched it.
    pub(super) tid: Option<String>,
    /// PyProf's layers, or the innermost annotation.
    pub(super) layer: Option<&'a str>,
    /// The Python frames that PyProf recorded, outermost first.
    pub(super) trace: Option<&'a str>,
    /// The device's number.
    pub(super) device: Option<i64>,
    /// The stream's number.
    pub(super) stream: Option<i64>,
    /// The grid's extents.
    pub(super) grid: Option<String>,
    /// A block's extents.
    pub(super) block: Option<String>,
    /// Its start, counted like `--window` from the trace's first event.
    pub(super) start_ns: Option<i64>,
    /// The step that launched it.
    pub(super) step: Option<u64>,
    /// The rank that the trace states, else the device's number.
    pub(super) rank: Option<u32>,
    /// The line in `file`.
    pub(super) line: u64,
    /// The file.
    pub(super) file: &'a str,
}

/// The items with `separator` between them, unless there are none.
pub(super) fn joined(
    mut items: impl Iterator<Item = impl Display>,
    separator: &str,
) -> Option<String> {
    let mut text = items.next()?.to_string();
    for item in items {
        let _ = write!(text, "{separator}{item}");
    }
    Some(text)
}
