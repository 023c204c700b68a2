//! Every change to the checkout. All are undone unless the new format is kept.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::docs::{Catalogue, reference_path};
use crate::workspace::{cargo, root};

const FOLDER: &str = "formats/src/plain";

pub(super) struct Registration {
    name: String,
    module: String,
    /// Each file that was touched, with what it held before.
    before: Vec<(PathBuf, Option<Vec<u8>>)>,
}

impl Registration {
    pub(super) fn new(name: &str) -> Result<Self> {
        let module = name.to_lowercase().replace('.', "_");
        let new = Self { name: name.into(), module, before: Vec::new() };
        for file in [new.file(), new.snapshot()] {
            ensure!(!root().join(&file).exists(), "the name `{name}` is taken: {file} exists");
        }
        Ok(new)
    }

    pub(super) fn write(&mut self, source: &str, is_table: bool) -> Result<()> {
        let (module, index) = (self.module.clone(), self.touch(format!("{FOLDER}/mod.rs")));
        let (list, entry) = if is_table {
            ("column", format!("{module}::Record::FORMAT"))
        } else {
            ("line", format!("{module}::Record::DECLARED[0]"))
        };
        let mut text = fs::read_to_string(&index)?;
        for (comment, addition) in [
            ("// One module for each format.".to_owned(), format!("\nmod {module};")),
            (format!("// One entry for each {list} format."), format!("\n    {entry},")),
        ] {
            let place =
                text.find(&comment).with_context(|| format!("{index:?} lacks {comment:?}"))?;
            text.insert_str(place + comment.len(), &addition);
        }
        fs::File::create_new(self.touch(self.file()))?.write_all(source.as_bytes())?;
        fs::write(&index, sorted_modules(&text))?;
        // rustfmt is an optional part of Rust, and only the layout depends on it.
        let _ =
            Command::new("rustfmt").arg("--edition=2024").arg(root().join(self.file())).output();
        Ok(())
    }

    /// Makes the snapshot of the example, and tries the examples of all formats against each other.
    pub(super) fn test(&mut self) -> Result<()> {
        self.touch(self.snapshot());
        let mut test = cargo("test --quiet --package profsift-formats --lib -- overlaps::");
        test.arg(format!("plain::{}::", self.module));
        test.env("INSTA_UPDATE", "always").env("INSTA_FORCE_PASS", "1").env("RUST_BACKTRACE", "0");
        let output = test.output()?;
        let printed = [output.stdout, output.stderr].concat();
        let printed = String::from_utf8_lossy(&printed);
        let overlaps: Vec<_> =
            printed.lines().filter(|it| it.starts_with("an example of")).collect();
        ensure!(overlaps.is_empty(), "the format would overlap another:\n{}", overlaps.join("\n"));
        ensure!(output.status.success(), "the inferred declaration fails its test:\n{printed}");
        Ok(())
    }

    pub(super) fn document(&mut self, catalogue: &Catalogue) -> Result<()> {
        Ok(fs::write(self.touch(reference_path()), catalogue.reference()?)?)
    }

    /// Gives the declaration's file and its text.
    pub(super) fn keep(mut self) -> Result<(String, String)> {
        let source = fs::read_to_string(root().join(self.file()))?;
        self.before.clear();
        Ok((self.file(), source))
    }

    fn file(&self) -> String {
        format!("{FOLDER}/{}.rs", self.module)
    }

    fn snapshot(&self) -> String {
        format!("snapshots/format.{}.1.snap", self.name)
    }

    fn touch(&mut self, file: impl Into<PathBuf>) -> PathBuf {
        let path = root().join(file.into());
        self.before.push((path.clone(), fs::read(&path).ok()));
        path
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        for (path, content) in &self.before {
            let _ =
                content.as_ref().map_or_else(|| fs::remove_file(path), |it| fs::write(path, it));
        }
    }
}

/// In rustfmt's order.
fn sorted_modules(text: &str) -> String {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    for run in lines.chunk_by_mut(|a, b| a.starts_with("mod ") && b.starts_with("mod ")) {
        run.sort_by_key(|line| line.trim_end().trim_end_matches(';'));
    }
    lines.concat()
}
