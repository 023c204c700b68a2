//! NCCL's releases and the choices that it makes for a call.

mod choice;
mod version;

pub use choice::{Algorithm, Protocol};
pub use version::{InvalidVersion, Version};
