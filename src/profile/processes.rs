//! Finds the processes that a run has started, however far they have detached themselves.

use std::fs;

use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

pub(super) struct Process {
    pub(super) pid: Pid,
    pub(super) name: String,
    parent: Pid,
    ended: bool,
}

impl Process {
    pub(super) fn arguments(&self) -> Vec<String> {
        let line = fs::read(format!("/proc/{}/cmdline", self.pid)).unwrap_or_default();
        String::from_utf8_lossy(&line).split('\0').map(String::from).collect()
    }
}

/// Makes orphans this process's children, where they would otherwise be lost to init.
pub(super) fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_child_subreaper(true);
}

/// The live descendants of this process. Ended orphans are reaped, but `root` is left to its owner.
///
/// Without `/proc` none are found, and only the root's process group can be signalled.
pub(super) fn descendants(root: Pid) -> Vec<Process> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut others: Vec<_> =
        entries.filter_map(|entry| read(entry.file_name().to_str()?.parse().ok()?)).collect();
    let (mut found, mut parents) = (Vec::new(), vec![Pid::this()]);
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |process| process.parent == parent) {
            parents.push(child.pid);
            if !child.ended {
                found.push(child);
            } else if parent == Pid::this() && child.pid != root {
                let _ = waitpid(child.pid, Some(WaitPidFlag::WNOHANG));
            }
        }
    }
    found
}

fn read(pid: i32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name can hold spaces and brackets of its own.
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    let mut fields = rest.split_whitespace();
    let ended = matches!(fields.next()?, "Z" | "X");
    let parent = Pid::from_raw(fields.next()?.parse().ok()?);
    Some(Process { pid: Pid::from_raw(pid), name: name.into(), parent, ended })
}
