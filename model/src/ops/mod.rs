//! What PyTorch's operators compute and what that costs.

pub mod kernel_name;
