//! `profsift pick`

use insta::assert_snapshot;

use crate::harness::{Folder, Ran, assert_file_snapshot, sample};

const HOPPER: &str = "--ranks 8 --gpu h100";

fn pick(arguments: &str) -> Ran {
    Folder::new().run(&format!("pick {arguments}"))
}

/// The one row of the answer.
#[track_caller]
fn answer(arguments: &str, columns: &str) -> String {
    let table = pick(&format!("{arguments} --format csv --columns {columns}")).success();
    table.lines().nth(1).unwrap().to_owned()
}

fn batch(content: &str, flags: &str) -> Ran {
    Folder::new()
        .with("calls.csv", content)
        .run(&format!("pick --batch calls.csv --format csv {flags}"))
}

#[test]
fn one_size_is_answered_and_explained() {
    let asked = format!("allreduce --size 4MiB {HOPPER}");
    assert_file_snapshot!("pick.answer", pick(&asked).success());
    assert_file_snapshot!("pick.explain", pick(&format!("{asked} --explain")).success());
}

#[test]
fn a_range_shows_where_the_winner_changes() {
    let asked = format!("allgather --size 64KiB..4MiB {HOPPER}");
    assert_file_snapshot!("pick.range", pick(&asked).success());
    let ranges = pick(&format!("{asked} --table pick.ranges --format csv")).success();
    for range in ranges.lines().skip(1) {
        let [from, to, kernel, _] = range.split(',').collect::<Vec<_>>()[..] else { panic!() };
        for size in [from, to] {
            assert_eq!(answer(&format!("allgather --size {size} {HOPPER}"), "kernel"), kernel);
        }
    }
    assert_eq!(ranges.lines().count(), 3);
}

#[test]
fn a_size_is_the_whole_buffer_and_a_count_is_one_ranks() {
    let of = |asked: &str| answer(&format!("{asked} {HOPPER} --dtype bf16"), "size_bytes,count");
    assert_eq!(of("allgather --size 1M"), "1048576,65536");
    assert_eq!(of("allgather --count 65536"), "1048576,65536");
    assert_eq!(of("allreduce --size '1 MB'"), "1000000,500000");
}

#[test]
fn the_release_changes_the_answer() {
    let pair = |nccl| {
        answer(
            &format!("allgather --size 1KiB --ranks 2 --gpu h100 --nccl {nccl}"),
            "kernel,nccl,note",
        )
    };
    assert_snapshot!(["2.26", "2.29.3", "2.29", "2.31"].map(pair).join("\n"), @r#"
    ,2.26.0,NCCL has no symmetric kernels before 2.27
    AllGather_LLMC,2.29.3,
    AllGather_LL,2.29.7,
    AllGather_LL,2.31.0,"approximate: NCCL 2.31.0 is newer than the model, so the rules are those of 2.30.7"
    "#);
}

#[test]
fn settings_reach_the_picker() {
    let with = |flags| {
        answer(
            &format!("allreduce --size 64MiB --ranks 8 --gpu b200 {flags}"),
            "kernel,blocks,note",
        )
    };
    let flags = [
        "",
        "--nvls off",
        "--nvls off --tma",
        "--nvls off --max-ctas 3",
        "--nvls off --min-ctas 40",
        "--sym-ctas 99",
        "--sym-kernel AllReduce_AGxLL_R",
        "--sym-kernel AllGather_ST",
        "--op max",
    ];
    assert_snapshot!(flags.map(with).join("\n"), @r#"
    AllReduce_RSxLDMC_AGxSTMC,3,
    AllReduce_RSxLD_AGxST,12,
    AllReduce_RSxTmaLD_AGxTmaST,12,
    AllReduce_RSxLD_AGxST,3,
    AllReduce_RSxLD_AGxST,40,
    AllReduce_RSxLDMC_AGxSTMC,64,
    AllReduce_AGxLL_R,13,
    ,,every symmetric kernel is ruled out
    ,,"no symmetric kernel is implemented for this collective, reduction and type"
    "#);
}

#[test]
fn a_job_that_spans_nvlink_domains_is_not_modelled() {
    let with = |flags| answer(&format!("allreduce --size 4MiB --ranks 16 {flags}"), "kernel,note");
    assert!(with("--gpu h100").starts_with(",\"not modelled"));
    assert!(with("--gpu gb200 --nvlink-domain 4").starts_with(",\"not modelled"));
    assert!(with("--gpu gb200").starts_with("AllReduce_"));
    assert!(with("--gpu h100 --nvlink-domain 32").starts_with("AllReduce_"));
}

#[test]
fn bad_questions_are_refused_with_the_choices() {
    for (arguments, expected) in [
        ("allreduc --size 1M --ranks 8 --gpu h100", "broadcast, reduce, allgather"),
        ("allreduce --size 1M --ranks 8 --gpu h1000", "h100, "),
        ("allreduce --size 1M --ranks 8 --gpu mi300x", "RCCL"),
        ("allreduce --size 1M --ranks 8 --gpu h100 --dtype int4", "int8, uint8"),
        ("allreduce --size 1M --ranks 8 --gpu h100 --op mean", "sum, prod"),
        ("allreduce --size 1M --ranks 8 --gpu h100 --sym-kernel allgather_ll", "`AllGather_LL`"),
        ("allreduce --size 1M --ranks 8 --gpu h100 --nccl new", "expected a version"),
        ("allreduce --size 1M --ranks 0 --gpu h100", "--ranks"),
        ("allreduce --size 99999PiB --ranks 8 --gpu h100", "overflows"),
        ("allreduce --size 18446744073709551616 --ranks 8 --gpu h100", "overflows"),
        ("allgather --count 1000000000000000000 --ranks 8 --gpu h100", "overflows"),
        ("allgather --size 8 --ranks 8 --gpu h100", "already takes 32 bytes"),
        ("allreduce --size 2M..1M --ranks 8 --gpu h100", "ends before"),
        ("--batch calls.csv --ranks 8", "cannot be used with"),
    ] {
        let refusal = pick(arguments).refusal();
        assert!(refusal.contains(expected), "{arguments}: {refusal}");
    }
}

#[test]
fn a_batch_keeps_its_columns_and_gains_five() {
    assert_snapshot!(batch(&sample("pick-calls.csv"), "").success(), @"
    collective,op,dtype,ranks,count,arch,nvls,min_ctas,max_ctas,sym_ctas,sym_kernel,implemented,kernel,blocks,warps,est_time_us
    AllReduce,sum,bfloat16,8,3000000,900,1,1,64,0,,1,AllReduce_RSxLDMC_AGxSTMC,2,16,19.898447
    AllReduce,max,bfloat16,8,3000000,900,1,1,64,0,,0,,,,
    AllGather,sum,int8,36,5000,1000,1,1,64,-1,^,1,AllGather_LLMC,10,16,10.3997726
    ReduceScatter,sum,float32,4,700000,1000,0,2,12,0,ReduceScatter_LD,1,ReduceScatter_LD,11,16,0
    ReduceScatter,avg,float32,4,700000,900,1,1,64,0,NoSuchKernel,1,,,,
    ");
}

#[test]
fn a_batch_from_a_spreadsheet_gives_the_same() {
    let clean = sample("pick-calls.csv");
    let saved =
        format!("\u{feff}My calls\n\n{};;;\n", clean.replace(',', ";")).replace('\n', "\r\n");
    let saved = saved.replace("dtype", "DType");
    assert_eq!(batch(&saved, "").success(), batch(&clean, "").success());
}

#[test]
fn a_batch_says_when_its_release_is_not_modelled() {
    let warning = |nccl| batch(&sample("pick-calls.csv"), &format!("--nccl {nccl}")).stderr;
    assert!(warning("2.31").contains("approximate"));
    assert!(warning("2.26").contains("no symmetric kernels"));
    assert_eq!(warning("2.28"), "");
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    for (good, bad, expected) in [
        ("int8,36", "int8,0", "ranks"),
        ("int8,36", "int4,36", "no type `int4`"),
        ("36,5000", "36,many", "count"),
        ("36,5000", "36,18446744073709551615", "overflows"),
        ("5000,1000,1", "5000,1000,2", "nvls"),
        (",1,1,64,-1,^", "", "6 cells"),
        ("AllGather,sum,int8,36,5000,1000,1,1,64,-1,^", "to do", "expected a call"),
    ] {
        let refusal = batch(&sample("pick-calls.csv").replace(good, bad), "").refusal();
        assert!(refusal.contains("calls.csv:4") && refusal.contains(expected), "{refusal}");
    }
    assert!(
        batch(&sample("pick-calls.csv").replace("arch,", "gpu,"), "").refusal().contains("arch")
    );
}
