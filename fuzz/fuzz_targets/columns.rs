//! Every column format, in any style. A row has one value for each column.
#![no_main]

use std::sync::LazyLock;

use profsift_formats::{
    BadCell, COLUMN_FORMATS, Cells, ColumnFormat, Problem, Scanner, Search, Sink,
};

struct Rows(Option<&'static ColumnFormat>);

impl Sink for Rows {
    fn table(&mut self, format: &'static ColumnFormat) {
        self.0 = Some(format);
    }

    fn row(&mut self, cells: &Cells) -> Result<(), BadCell> {
        let format = self.0.expect("a header comes before its rows");
        format.values(cells, |values| assert_eq!(values.len(), format.schema.columns.len()))
    }

    fn problem(&mut self, _: Problem) {}
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    static SEARCH: LazyLock<Search> = LazyLock::new(|| Search::new(&COLUMN_FORMATS.concat()));
    let (mut scanner, mut rows) = (Scanner::new(&SEARCH, "run_kernel_stats.csv"), Rows(None));
    scanner.read(text, 1, &mut rows);
    scanner.finish(&mut rows);
});
