//! Holds generated matchers against `regex`, on valid lines and on slightly damaged ones.

use std::sync::LazyLock;

use profsift_formats::nccl::Call;
use profsift_formats::{Field, Format, List, Pointer, Row};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;

/// Every piece of the pattern language.
#[derive(Format)]
#[format(name = "test.every_piece")]
#[format(
    line = "job {{{id:x}}} {name}: at {address}{? [{offset}{?/{_:d}?}]?} took{ }{seconds}s \
            mode {mode} on {devices:list(,)} \"{label:text}\" {note:rest}",
    versions = "1",
    example = "job {1f} sort: at 0x7f00 [-3/9] took  1.5e-3s mode 1 on 0, 1,2 \"a b\" all done "
)]
#[format(
    line = "job {{{id:x}}} {name}= {seconds};{..}",
    versions = "2",
    example = "job {0xff} é= 12; whatever"
)]
struct EveryPiece<'a> {
    id: u32,
    name: &'a str,
    address: Option<Pointer<'a>>,
    offset: Option<i32>,
    seconds: f64,
    mode: Option<Mode>,
    devices: Option<List<'a, u8>>,
    label: Option<&'a str>,
    note: Option<&'a str>,
}

#[derive(Field)]
enum Mode {
    #[keyword(0)]
    Fast,
    #[keyword(1, "safe", "slow")]
    Safe,
    Unknown(Option<u32>),
}

const FLOAT: &str = r"[-+]?(?:[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|nan|NaN|NAN|inf|INF)";
const POINTER: &str = r"(?:0x[0-9a-fA-F]+|\(nil\)|0)";
const HEX: &str = "(?:0x)?([0-9a-fA-F]+)";
const KEYWORD: &str = "([0-9]+|[A-Za-z_][A-Za-z0-9_]*)";

fn cells(row: &impl Row) -> Vec<String> {
    row.values().iter().map(ToString::to_string).collect()
}

/// `text` as a `T` prints it, or `None` if it does not fit one.
fn number<T: std::str::FromStr + ToString>(text: &str) -> Option<String> {
    text.parse::<T>().ok().map(|number| number.to_string())
}

fn every_piece_by_regex(line: &str) -> Option<Vec<String>> {
    static SPELLINGS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let first = format!(
            r#"^job \{{{HEX}\}} ([^ \t:]+): at ({POINTER})(?: \[(-?[0-9]+)(?:/-?[0-9]+)?\])? took[ \t]*({FLOAT})s mode {KEYWORD} on ([0-9]+(?:,[ \t]*[0-9]+)*) "(.*?)" (.*?)[ \t]*$"#
        );
        let second = format!(r"^job \{{{HEX}\}} ([^ \t=]+)= ()()({FLOAT})()()()();");
        [first, second].map(|pattern| Regex::new(&pattern).unwrap())
    });
    let found = SPELLINGS.iter().find_map(|spelling| spelling.captures(line))?;
    let group = |index| found.get(index).map_or("", |group| group.as_str());
    let mode = match group(6).to_lowercase().as_str() {
        "" => String::new(),
        "fast" => "fast".into(),
        "safe" | "slow" => "safe".into(),
        name if !name.starts_with(|c: char| c.is_ascii_digit()) => "unknown".into(),
        digits => match digits.parse::<u32>().ok()? {
            known @ 0..=1 => ["fast", "safe"][known as usize].into(),
            other => format!("unknown({other})"),
        },
    };
    let devices = group(7).split_terminator(',').map(|device| number::<u8>(device.trim()));
    Some(vec![
        u32::from_str_radix(group(1), 16).ok()?.to_string(),
        group(2).into(),
        group(3).into(),
        if group(4).is_empty() { String::new() } else { number::<i32>(group(4))? },
        number::<f64>(group(5))?,
        mode,
        devices.collect::<Option<Vec<_>>>()?.join(" "),
        group(8).into(),
        group(9).into(),
    ])
}

/// The columns of a call that need no table of names.
fn call_by_regex(line: &str) -> Option<Vec<String>> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!(
            r"^([^ \t:]+): opCount {HEX} sendbuff {POINTER} recvbuff {POINTER}(?: acc {POINTER})? count ([0-9]+) datatype {KEYWORD} op {KEYWORD} root (-?[0-9]+) comm ({POINTER}) \[nranks=([0-9]+)\]"
        );
        Regex::new(&pattern).unwrap()
    });
    let found = CALL.captures(line)?;
    let fits = |text: &str| text.parse::<u32>().is_ok() || !text.as_bytes()[0].is_ascii_digit();
    (fits(&found[4]) && fits(&found[5])).then_some(())?;
    Some(vec![
        found[1].into(),
        u64::from_str_radix(&found[2], 16).ok()?.to_string(),
        number::<u64>(&found[3])?,
        number::<i32>(&found[6])?,
        found[7].into(),
        number::<u32>(&found[8])?,
    ])
}

/// Lines from `valid`, with up to two characters dropped, added or replaced.
fn damaged(valid: &str) -> impl Strategy<Value = String> + use<> {
    let edit = (any::<prop::sample::Index>(), 0..2_usize, "[ \t0-9a-fxs:,.e\"=é\\-\\[\\]/]?");
    (prop::string::string_regex(valid).unwrap(), prop::collection::vec(edit, 0..3)).prop_map(
        |(line, edits)| {
            let mut characters: Vec<char> = line.chars().collect();
            for (place, dropped, added) in edits {
                let place = place.index(characters.len());
                characters.splice(place..place + dropped, added.chars());
            }
            characters.into_iter().collect()
        },
    )
}

const FIRST_SPELLING: &str = r#"job \{(0x)?[0-9a-fA-F]{1,9}\} [a-zé]{1,4}: at (0x[0-9a-f]{1,18}|\(nil\))( \[-?[0-9]{1,10}(/[0-9])?\])? took {0,2}(-?[0-9]{1,3}(\.[0-9]{1,3})?(e-?[0-9])?|nan)s mode (0|1|7|FAST|slow|odd) on [0-9]{1,3}(, ?[0-9]{1,2}){0,2} "[a-z "]{0,5}" [a-z ]{0,5}"#;
const SECOND_SPELLING: &str =
    r"job \{[0-9a-f]{1,8}\} [a-z:]{1,4}= [0-9]{1,3}(\.[0-9])?;[a-z ]{0,3}";
const CALL: &str = r"(AllReduce|Send): opCount [0-9a-f]{1,17} sendbuff (0x[0-9a-f]{1,16}|\(nil\)) recvbuff 0x[0-9a-f]{12}( acc \(nil\))? count [0-9]{1,20} datatype [0-9]{1,2} op [0-5] root -?[0-9]{1,10} comm 0x[0-9a-f]{7,12} \[nranks=[0-9]{1,5}\]( stream 0x[0-9a-f]{1,12})?";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(20),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_piece_reads_what_the_regex_reads(
        line in prop_oneof![3 => damaged(FIRST_SPELLING), 1 => damaged(SECOND_SPELLING)],
    ) {
        prop_assert_eq!(EveryPiece::parse(&line).as_ref().map(cells), every_piece_by_regex(&line));
    }

    #[test]
    fn a_call_reads_what_the_regex_reads_or_else_is_a_near_miss(line in damaged(CALL)) {
        let call = Call::parse(&line).as_ref().map(cells);
        let unnamed = call.as_ref().map(|cells| [&cells[..3], &cells[5..]].concat());
        prop_assert_eq!(unnamed, call_by_regex(&line));
        let starts_alike = line.split_once(": opCount ").is_some_and(|(routine, _)| {
            !routine.is_empty() && !routine.contains([' ', '\t', ':'])
        });
        prop_assert_eq!(Call::near_miss(&line).is_some(), call.is_none() && starts_alike);
    }
}

#[test]
fn a_record_is_found_after_a_prefix_and_serialised_by_its_columns() {
    let record = EveryPiece::find("[rank3]: job {2a} x= 0.5;").unwrap().unwrap();
    insta::assert_snapshot!(serde_json::to_string(&record).unwrap(), @r#"{"id":42,"name":"x","address":null,"offset":null,"seconds":0.5,"mode":null,"devices":null,"label":null,"note":null}"#);
    let miss = EveryPiece::find("[rank3]: job {zz}").unwrap().err().unwrap();
    assert_eq!((miss.offset, miss.found.as_str()), (14, "zz}"));
}
