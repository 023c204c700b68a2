//! Turns the paths that a user gave into a list of files.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::Error;

/// One file, or standard input.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// The name in tables and messages.
    pub(crate) name: Arc<str>,
    /// `None` for standard input.
    pub(crate) path: Option<PathBuf>,
    /// The size on disk, which a pipe does not have.
    pub(crate) size: Option<u64>,
    /// A file that was found in a folder may hold anything; one that was named must be readable.
    pub(crate) in_folder: bool,
}

/// Everything to read, in a fixed order.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    pub(crate) sources: Vec<Source>,
    /// The folders that were named.
    pub(crate) folders: Vec<String>,
    /// What the walk left out, and why.
    pub(crate) warnings: Vec<String>,
    /// A checksum of how the files were divided among tasks, if they were.
    pub(crate) listing: Option<u32>,
    identities: HashSet<Identity>,
}

/// Lists the files under `paths`, each once. `-` is standard input.
pub(crate) fn find(paths: &[impl AsRef<Path>]) -> Result<Inputs, Error> {
    let mut inputs = Inputs::default();
    for path in paths.iter().map(AsRef::as_ref) {
        if path == Path::new("-") {
            inputs.add_standard_input();
            continue;
        }
        let metadata = fs::metadata(path).map_err(|error| cannot_open(path, &error))?;
        if metadata.is_dir() {
            inputs.add_folder(path);
        } else {
            inputs.add_file(path, &metadata, false);
        }
    }
    Ok(inputs)
}

pub(super) fn cannot_open(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::unusable(path.display(), "no such file or folder"),
        _ => Error::unusable(path.display(), format!("cannot be opened: {error}")),
    }
}

impl Source {
    pub(super) fn named(path: &Path) -> Self {
        Self {
            name: path.to_string_lossy().into(),
            path: Some(path.to_owned()),
            size: None,
            in_folder: false,
        }
    }
}

impl Inputs {
    /// Whether `path` is one of the files, under any name.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        fs::metadata(path)
            .is_ok_and(|metadata| self.identities.contains(&identity(path, &metadata)))
    }

    pub(crate) fn total_size(&self) -> Option<u64> {
        self.sources.iter().map(|source| source.size).sum()
    }

    fn add_standard_input(&mut self) {
        if self.sources.iter().all(|source| source.path.is_some()) {
            let name = "<stdin>".into();
            self.sources.push(Source { name, path: None, size: None, in_folder: false });
        }
    }

    fn add_folder(&mut self, folder: &Path) {
        self.folders.push(folder.display().to_string());
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok((metadata, entry)) if metadata.is_file() => {
                    self.add_file(entry.path(), &metadata, true);
                }
                Ok((metadata, _)) if metadata.is_dir() => {}
                // Opening a pipe that nobody writes to would wait for ever.
                Ok((_, entry)) => {
                    self.warnings
                        .push(format!("{}: skipped: not a plain file", entry.path().display()));
                }
                Err(error) => self.warnings.push(format!("skipped: {error}")),
            }
        }
    }

    fn add_file(&mut self, path: &Path, metadata: &fs::Metadata, in_folder: bool) {
        if metadata.is_file() && !self.identities.insert(identity(path, metadata)) {
            self.warnings.push(format!("{}: skipped: this file is already read", path.display()));
            return;
        }
        let size = metadata.is_file().then_some(metadata.len());
        self.sources.push(Source { size, in_folder, ..Source::named(path) });
    }
}

#[cfg(unix)]
type Identity = (u64, u64);

#[cfg(unix)]
fn identity(_: &Path, metadata: &fs::Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino())
}

#[cfg(not(unix))]
type Identity = PathBuf;

#[cfg(not(unix))]
fn identity(path: &Path, _: &fs::Metadata) -> Identity {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
