//! The whole flow, from the bytes of a file to every output format. Seed it with `samples/`.
#![no_main]

use std::sync::LazyLock;

use tempfile::NamedTempFile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());
    std::fs::write(FILE.path(), bytes).unwrap();
    profsift::fuzzing::parse_and_render(FILE.path());
});
