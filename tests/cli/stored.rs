//! What an earlier release stored still opens, whole. The samples here must never be rewritten.

use serde_json::Value;

use crate::harness::{Folder, Ran, sample};

fn in_samples(arguments: &str) -> Ran {
    Ran::of(
        Folder::new()
            .command(arguments)
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/samples")),
    )
}

/// Later releases may add tables and columns, and reword findings. Every other cell must come back.
fn assert_holds_the_stored_report(path: &str) {
    let stored: Value = serde_json::from_str(&sample("report-v1.json")).unwrap();
    let opened: Value =
        serde_json::from_str(&in_samples(&format!("parse {path} --format json")).success())
            .unwrap();
    for (name, table) in stored["tables"].as_object().unwrap() {
        for (index, row) in table["rows"].as_array().unwrap().iter().enumerate() {
            for (column, cell) in
                row.as_object().unwrap().iter().filter(|(column, _)| *column != "message")
            {
                assert_eq!(
                    &opened["tables"][name]["rows"][index][column], cell,
                    "{name}, row {index}, {column}"
                );
            }
        }
    }
}

#[test]
fn a_report_of_version_1_opens() {
    assert_holds_the_stored_report("report-v1.json");
}

#[test]
fn parts_of_version_1_open() {
    assert_holds_the_stored_report("partial-v1");
}

#[test]
fn a_later_version_is_refused_by_name() {
    let report = sample("report-v1.json").replacen("\"version\":1", "\"version\":2", 1);
    let folder = Folder::new().with("report", report).with("part", "profsift-partial 2\n");
    for name in ["report", "part"] {
        assert!(
            folder.run(&format!("parse {name}")).refusal().contains("a newer profsift is needed")
        );
    }
}

#[test]
fn a_saved_report_says_what_it_cannot_give() {
    assert!(
        in_samples("parse report-v1.json --table nccl.calls")
            .refusal()
            .contains("saved without `nccl.calls`")
    );
    assert!(
        in_samples("parse report-v1.json nccl-job.log").refusal().contains("merges with nothing")
    );
}
