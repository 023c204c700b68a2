//! Python literals, and the calls that PyProf's markers spell with them.
#![no_main]

use profsift_formats::pyprof;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = pyprof::marked_call(text);
    if let Ok(record) = pyprof::Record::parse(text) {
        record.texts("marker").for_each(|marker| drop(pyprof::marked_call(marker)));
    }
});
