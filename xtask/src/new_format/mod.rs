//! Adds a format from a sample: infers a declaration, registers it and proves that it works.

mod align;
mod columns;
mod declaration;
mod lines;
mod names;
mod register;
#[cfg(test)]
mod tests;
mod tokens;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use self::declaration::Declaration;
use self::register::Registration;
use crate::docs::Catalogue;
use crate::workspace::debug_binary;

/// The shape shows in the first lines, and aligning them takes time that grows with their square.
const MOST_BYTES: u64 = 4 << 20;
const MOST_LINES: usize = 2000;

/// Add a format to profsift, inferred from a sample of it
#[derive(clap::Args)]
pub(crate) struct NewFormat {
    /// The name of the format and of its table, such as `trainer` or `trainer.step`
    name: String,
    /// Lines of a log, among which there may be others, or a table with a header
    #[arg(long, value_name = "FILE")]
    sample: PathBuf,
    /// Print the declaration and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl NewFormat {
    pub(crate) fn run(self) -> Result<ExitCode> {
        if let Err(error) = self.add() {
            eprintln!("error: {error:#}\nNothing was changed.");
            return Ok(ExitCode::from(2));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn add(&self) -> Result<()> {
        let Self { name, sample, .. } = self;
        names::check_format_name(name)?;
        let mut registration = Registration::new(name)?;
        let declaration = read(sample)
            .and_then(|text| infer(&text))
            .with_context(|| sample.display().to_string())?;
        let source = declaration.source(name);
        if self.dry_run {
            print!("{source}");
            return Ok(());
        }
        refuse_taken(name, &Catalogue::of(&debug_binary()?)?)?;
        registration.write(&source, declaration.is_table())?;
        registration.test()?;
        let binary = debug_binary()?;
        let rows = self.rows_read_by(&binary)?;
        ensure!(rows > 0, "the inferred declaration reads nothing of the sample:\n{source}");
        registration.document(&Catalogue::of(&binary)?)?;

        let (file, source) = registration.keep()?;
        println!("{source}\nWrote {file}, which reads {rows} records from the sample.");
        if rows < declaration.records {
            println!("That is fewer than the {} that looked alike.", declaration.records);
        }
        if declaration.other_lines > 0 {
            println!("Lines of another shape, which it passes over: {}.", declaration.other_lines);
        }
        let sample = shlex::try_quote(&sample.to_string_lossy())?.into_owned();
        println!("Try: cargo xtask parse {sample} --table {name}");
        Ok(())
    }

    fn rows_read_by(&self, binary: &Path) -> Result<usize> {
        let mut parse = Command::new(binary);
        parse.args(["parse", "--format", "jsonl", "--table", &self.name, "--"]).arg(&self.sample);
        let output = parse.stderr(std::process::Stdio::inherit()).output()?;
        Ok(output.stdout.iter().filter(|&&byte| byte == b'\n').count())
    }
}

fn refuse_taken(name: &str, catalogue: &Catalogue) -> Result<()> {
    let (name, family) = (name.to_lowercase(), format!("{}.", name.to_lowercase()));
    let mut names = catalogue.names().map(str::to_lowercase);
    match names.find(|taken| *taken == name || taken.starts_with(&family)) {
        Some(taken) => bail!("the name `{name}` is taken: profsift already has `{taken}`"),
        None => Ok(()),
    }
}

/// The start of the sample, as text without colour codes.
fn read(sample: &Path) -> Result<String> {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-Za-z]").unwrap());
    ensure!(sample.metadata()?.is_file(), "a sample must be a plain file, as it is read twice");
    let mut bytes = Vec::new();
    File::open(sample)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!text.contains('\0'), "it is not text; unpack it if it is compressed");
    let is_cut = bytes.len() as u64 == MOST_BYTES;
    let whole_lines = text.rsplit_once('\n').filter(|_| is_cut).map_or(&*text, |(whole, _)| whole);
    Ok(COLOUR.replace_all(whole_lines, "").into_owned())
}

fn infer(text: &str) -> Result<Declaration> {
    let lines = text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
    let lines: Vec<_> = lines.take(MOST_LINES).collect();
    ensure!(!lines.is_empty(), "it is empty");
    columns::infer(&lines).unwrap_or_else(|| lines::infer(&lines))
}
