//! End-to-end tests: the binary, run as a user would, on constructed input.

mod harness;

mod check;
mod input;
mod nccl;
mod nccl_findings;
mod nccl_pairing;
mod nccl_replay;
mod output;
mod pick;
mod sharding;
