//! PyTorch's traces, with the mending of invalid JSON, and its Flight Recorder's pickles.
#![no_main]

use profsift_formats::{flight_recorder, kineto};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = kineto::read(bytes, |_| {});
    let _ = flight_recorder::from_pickle::<flight_recorder::Dump>(bytes);
});
