//! What a kernel's name says about its work.

/// Whether this is one of NCCL's or RCCL's kernels.
pub fn is_communication(kernel: &str) -> bool {
    let name = kernel.strip_prefix("void ").unwrap_or(kernel);
    name.starts_with("nccl") && name.contains("Kernel")
}
