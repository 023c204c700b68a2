//! What `nsys stats` prints.

use insta::assert_snapshot;

use crate::harness::{Folder, assert_file_snapshot, csv, parse, sample};

const KERNELS: &str = "Time (%),Total Time (ns),Instances,Min (ns),Max (ns),Name\n";
const TRACE: &str = "Start (ns),Duration (us),GrdX,Bytes (MB),SrcMemKd,Name\n\
                     1,2.5,8,,,scale\n2,1.5,8,,,scale\n3,4,,0.002,Pinned,[CUDA memcpy HtoD]\n";
const RANGE_KERNELS: &str =
    "NVTX Range,Style,PID,TID,NVTX Inst,Kern Inst,Total Time (ns),Kernel Name\n";
const TOTALS: &str = "kernels --columns name,calls,total_ns";

#[test]
fn the_overview_shows_kernels_ranges_copies_and_calls() {
    assert_file_snapshot!("nsys.overview", parse(sample("nsys-stats.txt"), "").success());
}

#[test]
fn a_launchers_prefix_and_another_locale_change_no_table() {
    let plain = sample("nsys-stats.txt");
    let prefixed = |prefix: &str| plain.lines().map(|line| format!("{prefix}{line}\n")).collect();
    let swap = regex::Regex::new(r"\d[,.]\d").unwrap();
    let german = swap.replace_all(&plain, |found: &regex::Captures| {
        found[0].replace(',', "_").replace('.', ",").replace('_', ".")
    });
    let forms = [
        prefixed(" 3: "),
        prefixed("[1,0]<stdout>:"),
        prefixed("2031-01-02T03:04:05Z "),
        german.into_owned(),
    ];
    for table in
        ["kernels", "nsys.range_kernels", "nsys.ranges", "nsys.api_calls", "nsys.memory_ops"]
    {
        let expected = csv(&plain, table);
        assert!(expected.lines().count() > 1, "{table}");
        forms.iter().for_each(|form: &String| assert_eq!(csv(form, table), expected, "{form}"));
    }
}

#[test]
fn kernels_come_from_the_summary_or_else_the_trace() {
    assert_eq!(csv(TRACE, TOTALS), "name,calls,total_ns\nscale,2,4000\n");
    assert_eq!(
        csv(format!("{TRACE}\n{KERNELS}100,4001,2,1,2,scale\n"), TOTALS),
        "name,calls,total_ns\nscale,2,4001\n"
    );
    assert_snapshot!(csv(TRACE, "nsys.memory_ops"), @"
    operation,calls,total_ns,mean_ns,bytes,gbps,stddev_ns
    [CUDA memcpy HtoD],1,4000,4000,2000,0.5,
    ");
}

#[test]
fn a_row_for_each_grid_is_added_up_and_cut_names_are_not() {
    let grids = "Total Time (ns),Instances,GridXYZ,Name\n5,1,1 1 1,a\n7,2,2 1 1,a\n2,1,1 1 1,b…\n1,1,1 1 1,b…\n";
    assert_eq!(csv(grids, TOTALS), "name,calls,total_ns\na,3,12\nb…,1,2\nb…,1,1\n");
}

#[test]
fn without_titles_only_cudas_calls_are_api_calls() {
    let header = "Time (%),Total Time (ns),Num Calls,Name\n";
    let text = format!("{header}100,9,1,poll\n\n{header}100,7,2,cudaMalloc\n");
    assert_eq!(csv(text, "nsys.api_calls --columns name,calls"), "name,calls\ncudaMalloc,2\n");
}

#[test]
fn names_survive_nsyss_quoting_and_bare_line_ends() {
    let rows = ":say \"hi\",PushPop,1,1,1,1,5,a\n\":x \"y\", \"z\"\",PushPop,1,1,1,1,5,\"f(a, b)\"\n\
                :two\nlines,PushPop,1,1,1,1,5,a\nNone,None,1,1,0,1,5,a\nNCCL:group,PushPop,1,1,1,1,5,a\n";
    assert_snapshot!(csv(format!("{RANGE_KERNELS}{rows}"), "nsys.range_kernels --columns range,kernel"), @r#"
    range,kernel
    "say ""hi""",a
    "x ""y"", ""z""","f(a, b)"
    "two
    lines",a
    ,a
    NCCL:group,a
    "#);
    let ranges = "Time (%),Total Time (ns),Instances,Range\n60,6,1,:two\nlines\n40,4,1,:one\n";
    assert_eq!(csv(ranges, "nsys.ranges --columns range"), "range\n\"two\nlines\"\none\n");
}

#[test]
fn a_line_end_in_a_name_survives_aligned_styles() {
    let column = "Total Time  Instances  Range    \n----------  ---------  ---------\n         6          1  :two\nrows\n";
    let bordered =
        "| Total Time | Instances | Range     |\n|          6 |         1 | :two\nrows |\n";
    for text in [column, bordered] {
        assert_eq!(csv(text, "nsys.ranges --columns range"), "range\n\"two\nrows\"\n");
    }
}

#[test]
fn other_reports_and_stray_lines_add_nothing() {
    let mpi = "Time (%),Total Time (ns),Instances,Min (ns),Max (ns),Source,Name\n1,2,3,4,5,wait,MPI_Wait\n";
    let ran = parse(
        format!("{KERNELS}50,8,2,1,7,a\nstray\n50,6,1,6,6,b\n\n{mpi}"),
        &format!("--format csv --table {TOTALS}"),
    );
    assert!(ran.stderr.contains("input:3") && ran.stderr.lines().count() == 1, "{ran:?}");
    assert_eq!(ran.success(), "name,calls,total_ns\na,2,8\nb,1,6\n");
}

#[test]
fn json_reports_are_read_too() {
    let json =
        r#"[{"Time (%)": 100.0, "Total Time (us)": 1.5, "Instances": 2, "Name": "f(\"a\", b)"}]"#;
    assert_eq!(csv(json, TOTALS), "name,calls,total_ns\n\"f(\"\"a\"\", b)\",2,1500\n");
}

#[test]
fn a_row_that_the_file_cuts_is_kept_only_with_all_its_cells() {
    let ran = |end: &str| {
        parse(format!("{KERNELS}50,8,2,1,7,a\n{end}"), &format!("--format csv --table {TOTALS}"))
    };
    for end in ["50,6,1,6,6,sca", "50,6,1,6,6,\"sca"] {
        let kept = ran(end);
        assert!(kept.stderr.contains("input:3") && kept.stderr.contains("cut short"), "{kept:?}");
        assert!(kept.success().ends_with("sca,1,6\n"));
    }
    let lost = ran("50,6,1");
    assert!(lost.stderr.contains("input:3") && lost.stderr.contains("ends inside"), "{lost:?}");
    assert!(lost.success().ends_with("a,2,8\n"));
}

#[test]
fn bad_input_is_named() {
    let error = "Processing [a.sqlite] with [gpukernsum]...\nERROR: Report 'gpukernsum' could not be found.\n";
    let refusals =
        [error.into(), KERNELS.replace("Total Time", "Time"), format!("{KERNELS}1,fast,2,1,1,a\n")];
    assert_snapshot!(refusals.map(|text: String| parse(text, "").refusal()).concat(), @r#"
    error: input:2: nsys printed no report, but: ERROR: Report 'gpukernsum' could not be found.
    error: input:1: nsys.cuda_gpu_kern_sum: the header has no column "Total Time"
    error: input:2: nsys.cuda_gpu_kern_sum: column 2 ("Total Time (ns)"): expected a whole number from 0 up, found "fast"
    "#);
}

#[test]
fn a_capture_without_kernels_says_why() {
    let ran = parse("SKIPPED: a.sqlite does not contain CUDA kernel data.\n", "--table kernels");
    assert!(ran.stderr.contains("--cuda-graph-trace=node") && ran.status == 0, "{ran:?}");
}

#[test]
fn two_reports_of_one_capture_count_once_and_two_captures_twice() {
    let summary = format!("{KERNELS}100,4000,2,1500,2500,scale\n");
    let folder = Folder::new()
        .with("in/a_cuda_gpu_kern_sum.csv", &summary)
        .with("in/a_cuda_gpu_trace.csv", TRACE);
    let folder = folder.with("in/b_cuda_gpu_trace.csv", TRACE);
    let ran = folder.run(&format!("parse in --format csv --table {TOTALS}"));
    assert!(ran.stderr.contains("a_cuda_gpu_trace.csv"), "{ran:?}");
    assert_eq!(ran.success(), "name,calls,total_ns\nscale,4,8000\n");
}
