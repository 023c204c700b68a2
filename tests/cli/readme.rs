//! Runs the commands of the README, so that it cannot go stale.
//!
//! A command is a line of a `sh` or `console` block that starts with `profsift` or `cargo xtask
//! parse`. In a `console` block it follows `$ `, and the lines after it are what it prints; `…` or
//! `...` stands for lines that are left out. `# exit N` after a command gives its status.

use std::fs;
use std::path::Path;

use crate::harness::{Folder, Ran};

#[derive(Debug, PartialEq)]
struct Example {
    arguments: String,
    status: i32,
    printed: Vec<String>,
}

fn examples(page: &str) -> Vec<Example> {
    let mut examples = Vec::<Example>::new();
    for block in page.replace("\\\n", "").split("```").skip(1).step_by(2) {
        let Some((language @ ("sh" | "console"), lines)) = block.split_once('\n') else { continue };
        let mut is_ours = false;
        for line in lines.lines() {
            let command = if language == "sh" { Some(line) } else { line.strip_prefix("$ ") };
            let Some(command) = command else {
                let shown = examples.last_mut().filter(|_| is_ours);
                shown.into_iter().for_each(|example| example.printed.push(line.into()));
                continue;
            };
            let arguments = (command.strip_prefix("profsift "))
                .or(command.strip_prefix("cargo xtask ").filter(|it| it.starts_with("parse ")));
            is_ours = arguments.is_some();
            examples.extend(arguments.map(|arguments| Example {
                arguments: arguments.into(),
                status: command.split_once("# exit ").map_or(0, |it| it.1[..1].parse().unwrap()),
                printed: Vec::new(),
            }));
        }
    }
    examples
}

#[test]
fn every_command_of_the_readme_does_what_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let examples = examples(&fs::read_to_string(root.join("README.md")).unwrap());
    assert!(!examples.is_empty(), "the README shows no command");
    let mut folder = Folder::new();
    for entry in walkdir::WalkDir::new(root.join("samples")).into_iter().flatten() {
        if let Ok(content) = fs::read(entry.path()) {
            let name = entry.path().strip_prefix(root).unwrap();
            folder = folder.with(name.to_str().unwrap(), content);
        }
    }
    for Example { arguments, status, printed } in examples {
        // The program to be profiled is the reader's own, so only the flags can be tried.
        let tried = match arguments.strip_prefix("profile") {
            Some(flags) => format!("profile --dry-run{flags}"),
            None => arguments.clone(),
        };
        let ran = Ran::of(folder.command(&tried).env("COLUMNS", "100"));
        assert_eq!(ran.status, status, "profsift {arguments}\n{}", ran.stderr);
        let all = ran.stderr + &ran.stdout;
        let mut lines = all.lines().map(str::trim);
        let shown = printed.iter().map(|line| line.trim()).filter(|_| tried == arguments);
        for line in shown.filter(|line| !["", "…", "..."].contains(line)) {
            assert!(lines.any(|own| own == line), "profsift {arguments} lacks {line:?}:\n{all}");
        }
    }
}

#[test]
fn commands_are_told_from_their_output_and_from_other_programs() {
    let page = "```console\n$ profsift diff a \\\n b # exit 1\nslower\n$ ls\nb\n```\n\
                ```sh\ncargo test\ncargo xtask parse c\n```\n```text\nprofsift no\n```";
    let example = |arguments: &str, status, printed: &[&str]| Example {
        arguments: arguments.into(),
        status,
        printed: printed.iter().map(|&line| line.into()).collect(),
    };
    let expected = [example("diff a  b # exit 1", 1, &["slower"]), example("parse c", 0, &[])];
    assert_eq!(examples(page), expected);
}
