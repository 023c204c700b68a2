//! The line formats that are looked for anywhere in a line.
#![no_main]

use profsift_formats::{Format, nccl, nccl_tests, torch_watchdog};

fn find<'a, F: Format<'a>>(line: &'a str) {
    assert!(F::parse(line).is_none() || F::near_miss(line).is_none());
    if let Some(Err(miss)) = F::find(line) {
        assert!(line.is_char_boundary(miss.offset));
    }
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    find::<nccl::Banner>(line);
    find::<nccl_tests::Notice>(line);
    find::<torch_watchdog::Watchdog>(line);
});
