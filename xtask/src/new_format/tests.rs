//! What is inferred. `xtask/tests` builds the result.

use super::{infer, names};

/// The pattern, and each field with its attribute.
fn inferred(sample: &str) -> String {
    let declaration = infer(sample).unwrap();
    let source = declaration.source("x");
    let fields = source.lines().skip_while(|line| !line.starts_with("pub(super)")).skip(1);
    let fields: Vec<_> = fields.map(str::trim).filter(|it| !it.starts_with(['/', '}'])).collect();
    format!("{}\n{}", declaration.pattern.unwrap_or("csv".into()), fields.join(" "))
}

fn refusal(sample: &str) -> String {
    infer(sample).err().expect("it is refused").to_string()
}

#[test]
fn values_are_named_and_typed_by_the_words_near_them() {
    insta::assert_snapshot!(inferred(
        "[step 1] rank=0 loss=2.3 time_ms=45 model=llama-3.1-8b type=a\n\
         [step 20] rank=1 loss=nan time_ms=44 model=qwen2 type=a"
    ), @"
    [step {step}] rank={!}{rank} loss={loss} time_ms={time_ms} model={model} type={type}
    step: u64, #[column(key)] rank: u64, loss: f64, #[column(cost)] time_ms: f64, #[column(key)] model: &'a str, #[column(key)] r#type: &'a str,
    ");
}

#[test]
fn other_lines_padding_units_and_thousands_are_allowed_for() {
    insta::assert_snapshot!(inferred(
        "3: 2026-01-02 10:00:00,123 INFO starting up now\n\
         3: 2026-01-02 10:00:01,123 INFO epoch  9/10 | reward: 5 | took 12.5 ms | 1,200 tokens/s\n\
         3: 2026-01-02 10:00:02,123 INFO epoch 10/10 | reward: -4 | took 112 ms | 900 tokens/s"
    ), @"
    {date} {time} INFO epoch{ }{epoch}/{epoch_total} | reward: {!}{reward} | took {took_ms} ms | {tokens_per_sec:,} tokens/s
    date: &'a str, time: &'a str, epoch: u64, epoch_total: u64, reward: i64, #[column(cost)] took_ms: f64, tokens_per_sec: f64,
    ");
}

#[test]
fn what_some_lines_lack_is_optional_and_free_text_runs_to_the_next_literal() {
    insta::assert_snapshot!(inferred(
        "{kernel gemm<float, 4> reached 12 GB/s on gpu 0 of 8}\n\
         {kernel relu reached 3 GB/s after 2 tries on gpu 1 of 8}"
    ), @"
    {{kernel {kernel:text} reached {!}{reached_gbps} GB/s{? after {after} tries?} on gpu {gpu} of {gpu_total}}}
    #[column(key)] kernel: &'a str, #[column(rate)] reached_gbps: f64, after: Option<u64>, #[column(key)] gpu: u64, gpu_total: u64,
    ");
}

#[test]
fn a_table_is_found_under_a_title_with_any_separator() {
    let table =
        "Run 7\n\nKernel Name,Calls,Time (ms),Share (%),Size (MB)\na,2,1,NA,3\nb,3,2,90,4.5";
    insta::assert_snapshot!(inferred(table), @r#"
    csv
    #[column(key)] kernel_name: &'a str, calls: u64, #[column("Time (ms)", cost)] time_ms: f64, #[column("Share (%)", required)] share_pct: Option<f64>, #[column("Size (MB)")] size_mb: f64,
    "#);
    for separator in [";", "\t", " | ", "   "] {
        assert_eq!(inferred(&table.replace(',', separator)), inferred(table), "{separator:?}");
    }
}

#[test]
fn six_fields_take_at_most_thirty_lines_with_their_registration() {
    let source = infer("a=x b=y c=z d=w e=1 time_ms=2").unwrap().source("x");
    assert!(source.lines().count() + 2 <= 30, "{source}");
}

#[test]
fn a_sample_without_a_shape_is_refused() {
    assert!(refusal("\n \n").contains("empty"));
    assert!(refusal("just some words\nand some more").contains("no common shape"));
    assert!(refusal("12 monkeys\nx = 3, y\nlorem 5 ipsum dolor").contains("at most 1 of its 3"));
    assert!(refusal("1 2 3\n4 5 6").contains("no common shape"));
    assert!(refusal("a,A\n1,2").contains("two columns are called"));
}

#[test]
fn a_name_must_be_an_identifier() {
    for name in ["", "9lives", "a-b", "a b", "../a", "a..b", "fn", "Self", "naïve", "a.means"] {
        assert!(names::check_format_name(name).is_err(), "{name}");
    }
    assert!(names::check_format_name("trainer.step_2").is_ok());
}

#[test]
fn no_sample_causes_a_panic() {
    let pieces =
        ["a", "ms", "é", " ", "  ", "1", "-2.5", "=", ":", "{", "\"", ",", "/", "\u{a0}", "\n"];
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..300 {
        let mut line = || (0..8).map(|_| random.choice(pieces).unwrap()).collect::<String>();
        let (start, a, b) = (line(), line(), line());
        let sample = format!("{start} step 1 {a}\n{start} step 2 {b}\n{a}{start}");
        let source = infer(&sample).map(|declaration| declaration.source("x"));
        assert!(source.is_err() || source.is_ok_and(|it| it.contains("Record")), "{sample:?}");
    }
}
