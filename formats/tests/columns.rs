//! The column runtime, through a declaration made outside its crate.

use std::fmt::Write;

use profsift_formats::{BadCell, Cells, Columns, Format, Problem, Rest, Scanner, Search, Sink};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// One stage of a job.
#[derive(Format)]
#[format(csv, name = "test.stage", not_file = "*_old.csv", not_title = "*draft*")]
#[format(example = "Stage,Calls,Total Time (us),Peak (KiB),Note,\nload,2,1.5,NA,cold,")]
struct Stage<'a> {
    #[column("Stage", "Step")]
    stage: &'a str,
    calls: u64,
    #[column("Total Time")]
    total_ns: u64,
    #[column("Peak")]
    peak_bytes: Option<u64>,
    #[column(rest)]
    other: Rest<'a>,
}

struct Listing(String);

impl Sink for Listing {
    fn row(&mut self, cells: &Cells) -> Result<(), BadCell> {
        let Stage { stage, calls, total_ns, peak_bytes, other } = Stage::read(cells)?;
        let other = other.iter().map(|entry| format!(" {}={}", entry.header(), entry.text()));
        let other: String = other.collect();
        writeln!(self.0, "{stage:?} {calls} {total_ns} {peak_bytes:?}{other}").unwrap();
        Ok(())
    }

    fn problem(&mut self, problem: Problem) {
        writeln!(self.0, "{}: {}", problem.line, problem.message).unwrap();
    }
}

fn read_pieces<'a>(file: &str, pieces: impl IntoIterator<Item = &'a str>) -> String {
    let (search, mut listing) = (Search::new(&[Stage::FORMAT]), Listing(String::new()));
    let (mut scanner, mut line) = (Scanner::new(&search, file), 1);
    for piece in pieces {
        scanner.read(piece, line, &mut listing);
        line += piece.lines().count() as u64;
    }
    scanner.finish(&mut listing);
    listing.0
}

fn read(text: &str) -> String {
    read_pieces("stages.csv", [text])
}

const HEADER: &str = "Stage,Calls,Total Time (ns),Peak (B)\n";

#[test]
fn every_style_and_locale_gives_the_same_rows() {
    let forms = [
        "Stage,Calls,Total Time (us),Peak (KiB)\n\"a, é\",1200,1234.5,2\nb,1,0.25,N/A\n",
        "Step\tCalls\tTotal Time (us)\tPeak (KiB)\na, é\t1200\t1234.5\t2\nb\t1\t0.25\t\n",
        "Run 7;;;\n;;;\nPEAK (KIB);stage;TOTAL TIME (US);calls\n2;a, é;1.234,5;1.200\n;;;\n;b;0,25;1\n",
        " Stage , Calls ,Total_Time(ms),Peak (B),\n \"a, é\" ,\"1,200\", 1.2345,2048,\nb,1,2.5e-4,NA,\n",
        " Stage  Calls  Peak (B)  Total Time (ns)\n -----  -----  --------  ---------------\n \
         a, é   1.200     2.048      1.234.500,0\n b          1                      250,0\n",
        "+-------+-------+-----------------+----------+\n| Stage | Calls | Total Time (ns) | Peak (B) |\n\
         +-------+-------+-----------------+----------+\n| a, é  | 1,200 |       1,234,500 |    2,048 |\n\
         | b     |     1 |             250 |          |\n+-------+-------+-----------------+----------+\n",
    ];
    for form in forms {
        assert_eq!(read(form), "\"a, é\" 1200 1234500 Some(2048)\n\"b\" 1 250 None\n", "{form}");
    }
}

#[test]
fn bad_rows_are_named_and_cost_no_good_one() {
    let rows =
        "a,1,1.2 ms,\nb,2\n\"c,3,3,\nd,4,4,\ngarbage\ne,5,5,\n\nf,-6,6,\ng,7.5,7,\nh,8,8,8,8\ni,9";
    insta::assert_snapshot!(read(&format!("{HEADER}{rows}")), @r#"
    2: column 3 ("Total Time (ns)"): expected a whole number from 0 up, found "1.2 ms"
    3: the row has 2 cells, and the header has 4
    4: a quote is never closed
    "d" 4 4 None
    "e" 5 5 None
    6: this line stands between two rows and is none
    9: column 2 ("Calls"): expected a whole number from 0 up, found "-6"
    10: column 2 ("Calls"): expected a whole number from 0 up, found "7.5"
    11: the row has 5 cells, and the header has 4
    12: the file ends inside this row
    "#);
}

#[test]
fn an_ambiguous_mark_is_refused_unless_another_row_settles_it() {
    let table = "Stage;Calls;Total Time (us)\na;1;1,234\n";
    insta::assert_snapshot!(read(table), @r#"2: column 3 ("Total Time (us)"): the mark in "1,234" could part thousands or decimals; save the table with decimal points and without thousands separators"#);
    assert_eq!(read(&format!("{table}b;1;0,5\n")), "\"a\" 1 1234 None\n\"b\" 1 500 None\n");
}

#[test]
fn a_header_that_nearly_matches_says_why() {
    let problems = [
        "Stage,Total Time,Peak\n",
        "Stage,Calls,Total Time (cycles),Peak\n",
        "Stage,Calls,Total Time,Calls\n",
        &format!("Stage,Calls,Total Time{}\n", ",x".repeat(70_000)),
    ];
    insta::assert_snapshot!(problems.map(read).concat(), @r#"
    1: the header has no column "calls"
    1: column "Total Time" is in a unit that is not known: "cycles"
    1: columns 2 and 4 have the same name
    1: the header has more than the limit of 65536 columns
    "#);
}

#[test]
fn another_tables_rows_are_not_taken() {
    let text = format!(
        "{HEADER}a,1,1,\n\nFunction,Hits,Misses,Size\nb,2,2,2\n\nThe draft\n{HEADER}c,3,3,\n"
    );
    assert_eq!(read(&text), "\"a\" 1 1 None\n");
    assert_eq!(read_pieces("out/stages_OLD.csv.gz", [&*text]), "");
}

#[test]
fn a_table_is_found_after_a_long_preamble_and_across_pieces() {
    let text = format!("{}{HEADER}\"two\nlines \"\"q\"\"\",1,1,\nb,2,2,\n", "log\n".repeat(500));
    let rows = "\"two\\nlines \\\"q\\\"\" 1 1 None\n\"b\" 2 2 None\n";
    assert_eq!(read(&text), rows);
    assert_eq!(read_pieces("", text.split_inclusive('\n')), rows);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

    #[test]
    fn any_quoted_name_comes_back(name in "[a-zé][a-z,;\"|\t é\n]{0,12}[a-z\"]", calls: u64) {
        let text = format!("{HEADER}\"{}\",{calls},7,\n", name.replace('"', "\"\""));
        prop_assert_eq!(read(&text), format!("{name:?} {calls} 7 None\n"));
    }

    #[test]
    fn each_line_gives_at_most_a_row_and_a_problem(
        header in prop::sample::select(vec![HEADER, "Stage  Calls  Total Time\n-- -- --\n", "|Stage|Calls|Total Time|\n"]),
        rows in "[0-9a,.\"| é\n;e-]{0,60}",
    ) {
        let found = read(&format!("{header}{rows}"));
        prop_assert!(found.lines().count() <= 2 * rows.lines().count());
    }
}
