//! Shows how far a long read has come.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::input::{Inputs, Progress};

const QUIET_FOR: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

/// Runs `read`, with a bar on standard error if that is a terminal and a second has passed.
pub(super) fn while_reading<T>(inputs: &Inputs, read: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !io::stderr().is_terminal() {
        return read(progress);
    }
    let (done, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let still_reading = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if still_reading(QUIET_FOR) {
                let bar = new_bar(inputs.total_size()).with_position(progress.bytes());
                bar.reset_eta();
                while still_reading(REDRAW_EVERY) {
                    bar.set_position(progress.bytes());
                }
                bar.finish_and_clear();
            }
        });
        let _ends_the_bar = done;
        read(progress)
    })
}

fn new_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => {
            (ProgressBar::new(total), "reading {wide_bar} {bytes} of {total_bytes}, {eta} left")
        }
        None => (ProgressBar::no_length(), "reading {spinner} {bytes}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
}
