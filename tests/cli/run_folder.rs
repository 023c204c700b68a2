//! Reading the folders that `profile` writes. `samples/run-v1` must stay readable for good.

use std::io::Write;

use crate::harness::{Folder, assert_file_snapshot, sample};

const LOG: &str = "nccl/node0.100.log";

fn run_with(manifest: &str) -> Folder {
    Folder::new().with("run/run.json", manifest).with("run/stdout.log", "step 1 done\n")
}

fn version_1() -> Folder {
    run_with(&sample("run-v1/run.json")).with(&format!("run/{LOG}"), log())
}

fn log() -> String {
    sample(&format!("run-v1/{LOG}"))
}

#[test]
fn version_1_is_read() {
    let ran = version_1().run("parse run --table runs --format jsonl --strict");
    assert_eq!(ran.stderr, "");
    assert_file_snapshot!("runs.version_1", ran.success());
}

#[test]
fn only_listed_captures_are_read_and_each_once() {
    let ran = version_1()
        .with("run/copy.log", log())
        .run("parse run run --table nccl.calls --format csv");
    assert!(ran.stderr.contains("not in run.json, so not read: copy.log"), "{}", ran.stderr);
    assert_eq!(ran.success().lines().count(), 2);
}

#[test]
fn a_capture_may_be_compressed_but_a_lost_one_is_a_flaw() {
    let lost = run_with(&sample("run-v1/run.json"));
    assert!(lost.run("parse run --strict").refusal().contains("node0.100.log: no such file"));

    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(log().as_bytes()).unwrap();
    let folder = lost.with(&format!("run/{LOG}.gz"), packed.finish().unwrap());
    assert!(folder.run("parse run --strict").success().contains("allreduce"));
}

#[test]
fn a_manifest_that_cannot_be_trusted_is_refused() {
    let good = sample("run-v1/run.json");
    for (manifest, message) in [
        (
            good.replace("_run\": 1", "_run\": 2"),
            "it has version 2, and this profsift reads version 1",
        ),
        (good.replace(LOG, "../other.log"), "`../other.log` is outside its folder"),
        (good.replace(&format!("\"{LOG}\""), ""), "nothing was captured"),
        (good.replace("130", "\"no\""), "at line 29"),
        (good[..200].to_owned(), "it is damaged"),
    ] {
        let refusal = run_with(&manifest).run("parse run").refusal();
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn the_run_json_of_another_program_changes_nothing() {
    let folder = run_with(r#"{"epochs": 3}"#).with("run/any.log", log());
    assert!(folder.run("parse run").success().contains("allreduce"));
}
