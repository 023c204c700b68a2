//! Shows the program's output as it comes, and keeps it.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::poll::{PollFd, PollFlags, poll};
use nix::pty::{Winsize, openpty};
use nix::sys::termios::{self, OutputFlags};

/// Copies one of the program's streams to one of ours and to a file.
pub(super) struct Relay {
    program_ended: Arc<AtomicBool>,
    thread: JoinHandle<io::Result<()>>,
}

impl Relay {
    /// Also gives the end that the program is to write to.
    pub(super) fn start(shown_on: BorrowedFd, log: &Path) -> io::Result<(Self, OwnedFd)> {
        let (log, screen) = (File::create_new(log)?, File::from(shown_on.try_clone_to_owned()?));
        let (ours, theirs) = channel(&screen)?;
        let program_ended = Arc::new(AtomicBool::new(false));
        let ended = Arc::clone(&program_ended);
        let thread = thread::spawn(move || copy(ours.into(), screen, log, &ended));
        Ok((Self { program_ended, thread }, theirs))
    }

    /// Takes what is still on its way. It fails if the log could not be written.
    pub(super) fn finish(self) -> io::Result<()> {
        self.program_ended.store(true, Ordering::Relaxed);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// Into a pipe, C programs hold their output back. So a terminal is stood in for by a terminal.
fn channel(screen: &File) -> io::Result<(OwnedFd, OwnedFd)> {
    let terminal = || -> nix::Result<_> {
        let mut settings = termios::tcgetattr(screen)?;
        settings.output_flags.remove(OutputFlags::OPOST);
        let size = terminal_size::terminal_size_of(screen).map(|(width, height)| Winsize {
            ws_col: width.0,
            ws_row: height.0,
            ws_xpixel: 0,
            ws_ypixel: 0,
        });
        let pair = openpty(size.as_ref(), &settings)?;
        for end in [&pair.master, &pair.slave] {
            fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
        }
        Ok((pair.master, pair.slave))
    };
    match screen.is_terminal().then(terminal) {
        Some(Ok(pair)) => Ok(pair),
        _ => io::pipe().map(|(reader, writer)| (reader.into(), writer.into())),
    }
}

fn copy(mut from: File, mut screen: File, mut log: File, ended: &AtomicBool) -> io::Result<()> {
    // A process that the program left running can hold the stream open, and write to it, for ever.
    const LINGER: Duration = Duration::from_secs(1);
    let (mut buffer, mut kept, mut deadline) = (vec![0; 64 << 10], Ok(()), None);
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        if ended.load(Ordering::Relaxed) {
            deadline.get_or_insert(Instant::now() + LINGER);
        }
        match poll(&mut [PollFd::new(from.as_fd(), PollFlags::POLLIN)], 50_u8) {
            Ok(1..) => {}
            Ok(_) if deadline.is_some() => break,
            _ => continue,
        }
        // The end of a terminal reads as an error.
        let Ok(length @ 1..) = from.read(&mut buffer) else { break };
        // Neither a full disk nor a closed screen may stop the program.
        kept = kept.and_then(|()| log.write_all(&buffer[..length]));
        let _ = screen.write_all(&buffer[..length]);
    }
    kept
}
