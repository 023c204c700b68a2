//! Runs a program under a profiler. This only writes a run folder, which `parse` reads.

mod choose;
mod drivers;
mod folder;
mod launch;
mod processes;
mod relay;
mod review;
mod run;
mod series;
mod supervise;
mod wishes;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use self::drivers::With;
use self::launch::Launch;
use self::run::Run;
use self::series::Turn;
use self::supervise::Supervisor;
pub(crate) use self::wishes::Wishes;
use crate::Error;
use crate::hardware::Inventory;

/// Gives the user a message of some level, such as `warning`.
type Tell = fn(level: &str, message: &str);

/// Everything that will be done, checked before any of it is.
pub(crate) struct Plan {
    pub(crate) folder: PathBuf,
    command: Vec<OsString>,
    drivers: Vec<With>,
    runs: Vec<(Turn, Launch)>,
    timeout: Option<Duration>,
    inventory: Inventory,
    versions: BTreeMap<String, String>,
    tell: Tell,
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// What to exit with: of several runs, the first that is not 0.
    pub(crate) status: u8,
    /// Whether there is anything to report.
    pub(crate) captured: bool,
}

impl Plan {
    /// Each run as a shell command.
    pub(crate) fn for_shell(&self) -> String {
        let runs: Vec<_> = self.runs.iter().map(|(_, launch)| launch.for_shell()).collect();
        runs.join("\n\n")
    }

    /// Makes the runs. One that fails does not stop the others, but an interruption does.
    pub(crate) fn carry_out(&self, spare_stdout: bool) -> Result<Outcome, Error> {
        let mut supervisor = Supervisor::new(&self.drivers, self.timeout, self.tell)
            .map_err(|error| Error::Usage(format!("cannot catch signals: {error}")))?;
        let mut all = Outcome::default();
        for (number, (turn, launch)) in (1..).zip(&self.runs) {
            if let total @ 2.. = self.runs.len() {
                let folder = turn.folder.display();
                (self.tell)("profile", &format!("run {number} of {total}, into {folder}"));
            }
            let run = Run { plan: self, turn, launch, spare_stdout }.make(&mut supervisor)?;
            all.captured |= run.captured;
            if let Some(status) = supervisor.interruption() {
                return Ok(Outcome { status, ..all });
            }
            if all.status == 0 {
                all.status = run.status;
            }
        }
        Ok(all)
    }
}
