//! Writes the reference from the binary's own description of what it reads and prints.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace::{debug_binary, root};

const REFERENCE: &str = "docs/reference.md";
/// These have sections of their own. Any other table of the catalogue is printed as it is.
const LAID_OUT: [&str; 4] = ["formats", "spellings", "tables", "columns"];

/// Generate docs/reference.md from the declarations
#[derive(clap::Args)]
pub(crate) struct Docs {
    /// Change nothing, and fail if the file is stale
    #[arg(long)]
    check: bool,
}

/// What `profsift formats --format json` prints.
pub(crate) struct Catalogue(Value);

pub(crate) fn reference_path() -> PathBuf {
    root().join(REFERENCE)
}

impl Docs {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let reference = Catalogue::of(&debug_binary()?)?.reference()?;
        if self.check {
            let is_fresh = fs::read_to_string(reference_path()).is_ok_and(|old| old == reference);
            ensure!(is_fresh, "{REFERENCE} is stale; run `cargo xtask docs`");
        } else {
            fs::write(reference_path(), reference)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Catalogue {
    pub(crate) fn of(binary: &Path) -> Result<Self> {
        let output = Command::new(binary).args(["formats", "--format", "json"]).output()?;
        let json = serde_json::from_slice(&output.stdout);
        Ok(Self(json.context("`profsift formats` did not print JSON")?))
    }

    /// The names of all formats and tables.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let formats = self.rows("formats").map(|row| text(row, "format"));
        formats.chain(self.rows("columns").map(|row| text(row, "table")))
    }

    pub(crate) fn reference(&self) -> Result<String> {
        let mut page = String::from(
            "# Reference\n\n`cargo xtask docs` generates this page from the declarations. \
             `profsift formats` prints the same.\n",
        );
        self.write_tables(&mut page)?;
        self.write_formats(&mut page)?;
        let tables = self.0["tables"].as_object().context("the catalogue has no tables")?;
        for (name, table) in tables.iter().filter(|(name, _)| !LAID_OUT.contains(&name.as_str())) {
            writeln!(page, "\n## {}{}", name[..1].to_uppercase(), &name[1..])?;
            let columns = table["columns"].as_array().into_iter().flatten();
            let columns: Vec<_> = columns.map(|column| text(column, "name")).collect();
            write_grid(&mut page, &columns, self.rows(name))?;
        }
        Ok(page)
    }

    fn write_tables(&self, page: &mut String) -> Result<()> {
        writeln!(page, "\n## Tables")?;
        let columns: Vec<_> = self.rows("columns").collect();
        for columns in columns.chunk_by(|a, b| a["table"] == b["table"]) {
            let name = text(columns[0], "table");
            let about = match self.rows("tables").find(|row| row["table"] == name) {
                Some(row) if row["streamed"] == 1 => {
                    format!("{} It is only made when `--table` names it.", text(row, "about"))
                }
                Some(row) => text(row, "about").into(),
                None => format!("From `profsift {}`.", name.split('.').next().unwrap_or(name)),
            };
            writeln!(page, "\n### `{name}`\n\n{about}")?;
            write_grid(page, &["column", "unit", "about"], columns.iter().copied())?;
        }
        Ok(())
    }

    fn write_formats(&self, page: &mut String) -> Result<()> {
        writeln!(page, "\n## Formats")?;
        for format in self.rows("formats") {
            writeln!(
                page,
                "\n### Format `{}`\n\n{}",
                text(format, "format"),
                text(format, "about")
            )?;
            for spelling in self.rows("spellings").filter(|row| row["format"] == format["format"]) {
                if let Some(versions) = spelling["versions"].as_str() {
                    writeln!(page, "\nVersions: {versions}")?;
                }
                let (pattern, example) = (text(spelling, "pattern"), text(spelling, "example"));
                writeln!(page, "\n```text\n{pattern}\n\n{example}\n```")?;
            }
        }
        Ok(())
    }

    fn rows(&self, table: &str) -> impl Iterator<Item = &Value> + use<'_> {
        self.0["tables"][table]["rows"].as_array().into_iter().flatten()
    }
}

fn text<'a>(row: &'a Value, column: &str) -> &'a str {
    row[column].as_str().unwrap_or_default()
}

/// The first column holds names, which are set as code.
fn write_grid<'a>(
    page: &mut String,
    columns: &[&str],
    rows: impl Iterator<Item = &'a Value>,
) -> Result<()> {
    writeln!(page, "\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()))?;
    for row in rows {
        let cell = |column: &&str| match &row[column] {
            Value::Null => String::new(),
            Value::String(text) => text.replace('|', "\\|").replace('\n', " "),
            other => other.to_string(),
        };
        let cells: Vec<_> = columns.iter().map(cell).collect();
        writeln!(page, "| `{}` | {} |", cells[0], cells[1..].join(" | "))?;
    }
    Ok(())
}
