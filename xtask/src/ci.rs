//! The checks that need nothing but Rust. `.ci/run` adds those that need more.

use std::process::ExitCode;

use anyhow::Result;

use crate::workspace::{cargo, run as run_command};

const CHECKS: &[&str] = &[
    "fmt --all --check",
    "check --workspace --locked",
    "clippy --workspace --all-targets --locked -- --deny warnings",
    "test",
    "test --package xtask",
];

pub(crate) fn run() -> Result<ExitCode> {
    for check in CHECKS {
        eprintln!("==> cargo {check}");
        run_command(&mut cargo(check))?;
    }
    Ok(ExitCode::SUCCESS)
}
