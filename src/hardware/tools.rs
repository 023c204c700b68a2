//! Finds the profilers, and asks programs short questions.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// A program that profsift can drive.
pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) how_to_get: &'static str,
    pub(crate) version: fn(&Path) -> Option<String>,
}

pub(crate) const NSYS: Tool = Tool {
    name: "nsys",
    how_to_get: "install NVIDIA Nsight Systems; the CUDA toolkit has it in its bin folder",
    version: printed_version,
};

pub(crate) const NCU: Tool = Tool {
    name: "ncu",
    how_to_get: "install NVIDIA Nsight Compute; the CUDA toolkit has it in its bin folder",
    version: printed_version,
};

pub(crate) const MSPROF: Tool = Tool {
    name: "msprof",
    how_to_get: "install Huawei's CANN toolkit and source its set_env.sh",
    version: cann_version,
};

impl Tool {
    pub(crate) fn find(&self) -> Option<PathBuf> {
        which::which(self.name).ok()
    }
}

fn printed_version(tool: &Path) -> Option<String> {
    let text = answer(Command::new(tool).arg("--version")).ok()?;
    let mut words = text.split_whitespace();
    words.find(|word| word.eq_ignore_ascii_case("version"))?;
    words.next().map(str::to_owned)
}

/// msprof has no flag for its version, but the toolkit around it has a file.
fn cann_version(tool: &Path) -> Option<String> {
    const FILES: [&str; 3] = ["version.info", "toolkit/version.info", "compiler/version.info"];
    let tool = fs::canonicalize(tool).ok()?;
    let files = tool.ancestors().take(6).flat_map(|folder| FILES.map(|file| folder.join(file)));
    files.filter_map(|file| fs::read_to_string(file).ok()).find_map(|text| {
        text.lines().find_map(|line| Some(line.strip_prefix("Version=")?.trim().to_owned()))
    })
}

/// The version of the PyTorch that `python` would import, found without the seconds that takes.
///
/// `Ok(None)` means that it has none.
pub(crate) fn torch_version(python: &Path) -> Result<Option<String>, String> {
    const QUESTION: &str = "\
import importlib.util, os, runpy
spec = importlib.util.find_spec('torch')
if spec and spec.origin:
    print(runpy.run_path(os.path.join(os.path.dirname(spec.origin), 'version.py'))['__version__'])";
    let text = answer(Command::new(python).args(["-c", QUESTION]))?;
    Ok(text.lines().last().map(str::to_owned))
}

/// What `command` prints if it succeeds, and otherwise what it did instead.
pub(crate) fn answer(command: &mut Command) -> Result<String, String> {
    // A vendor's tool can hang on a device in a bad state.
    const PATIENCE: Duration = Duration::from_secs(20);
    let mut ask = || -> io::Result<Result<String, String>> {
        let mut output = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(Stdio::null());
        let (mut child, start) = (command.spawn()?, Instant::now());
        while child.try_wait()?.is_none() {
            if start.elapsed() > PATIENCE {
                child.kill()?;
                return Ok(Err(format!("gave no answer in {} seconds", PATIENCE.as_secs())));
            }
            thread::sleep(Duration::from_millis(5));
        }
        let mut bytes = Vec::new();
        output.rewind()?;
        output.take(1 << 20).read_to_end(&mut bytes)?;
        let (status, text) = (child.wait()?, String::from_utf8_lossy(&bytes).trim().to_owned());
        if status.success() {
            return Ok(Ok(text));
        }
        Ok(Err(format!("failed ({status}) {}", text.lines().next().unwrap_or_default())))
    };
    ask().unwrap_or_else(|error| Err(format!("cannot be run: {error}")))
}
