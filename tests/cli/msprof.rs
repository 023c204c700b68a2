//! Captures of `msprof op`.

use insta::assert_snapshot;

use crate::harness::{Folder, assert_file_snapshot, sample};

const BASICS: &str =
    "Op Name,Op Type,Task Duration(us),Block Dim,Device Id,Current Freq,Rated Freq,";
const VERDICT: &str = "msprof.launches --columns bound,top_pipe,top_ratio";

fn basics(op: &str, duration: &str, device: &str) -> String {
    format!("{BASICS}\n{op},mix,{duration},1,{device},1800,1800,\n")
}

/// A metric file with one block for each row, which starts with the name of its core.
fn sheet(columns: &str, rows: &[&str]) -> String {
    let rows = rows.iter().enumerate().map(|(block, row)| format!("{block},{row},\n"));
    format!("block_id,sub_block_id,{columns},\n{}", rows.collect::<String>())
}

/// One launch of `add`, with these metric files.
fn capture(sheets: &[(&str, String)]) -> Folder {
    let folder = Folder::new().with("run/OpBasicInfo.csv", basics("add", "10", "0"));
    sheets.iter().fold(folder, |folder, (kind, text)| folder.with(&format!("run/{kind}.csv"), text))
}

/// Adds a launch in the layout for several.
fn with_launch(folder: Folder, place: &str, basics: String, vec_ratio: &str) -> Folder {
    let pipes = sheet("aiv_vec_ratio", &[&format!("vector0,{vec_ratio}")]);
    folder
        .with(&format!("run/{place}/OpBasicInfo_20260101120000001.csv"), basics)
        .with(&format!("run/{place}/PipeUtilization_20260101120000002.csv"), pipes)
}

#[track_caller]
fn table(folder: &Folder, table: &str) -> String {
    folder.run(&format!("parse run --format csv --table {table}")).success()
}

#[track_caller]
fn rows(folder: &Folder, name: &str) -> String {
    table(folder, name).lines().skip(1).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_overview_has_verdict_pipes_and_metrics() {
    let kinds = ["OpBasicInfo", "PipeUtilization", "Memory", "L2Cache"];
    let folder = capture(&kinds.map(|kind| (kind, sample(&format!("msprof-op/{kind}.csv")))));
    assert_file_snapshot!("msprof.overview", folder.run("parse run").success());
    let slowest =
        "msprof.cores --sort time_us --limit 1 --columns block_id,sub_block_id,time_us,mte2_ratio";
    assert_eq!(rows(&folder, slowest), "3,vector0,60,0.85");
    assert_eq!(
        rows(&folder, "msprof.values --where 'metric~read_hit' --columns value"),
        "10\n11\n12\n13"
    );
}

#[test]
fn the_busiest_pipe_gives_the_verdict() {
    let verdict = |cube: &str, vector: &str| {
        let (cube, vector) = (format!("cube0,{cube},NA"), format!("vector0,NA,NA,{vector}"));
        let pipes = sheet("aic_cube_ratio,aic_fixpipe_ratio,aiv_mte2_ratio", &[&cube, &vector]);
        rows(&capture(&[("PipeUtilization", pipes)]), VERDICT)
    };
    assert_eq!(verdict("0.8,0.1", "0.5"), "compute,aic_cube,0.8");
    assert_eq!(verdict("0.85,0.1", "0.9"), "memory,aiv_mte2,0.9");
    assert_eq!(verdict("0.1,0.95", "0.9"), "memory,aic_fixpipe,0.95");
    assert_eq!(verdict("0.799,0.1", "0.5"), "latency,aic_cube,0.799");
}

#[test]
fn the_ratios_in_memory_alone_give_no_verdict() {
    let folder = capture(&[("Memory", sheet("aiv_mte2_ratio", &["vector0,0.9"]))]);
    assert_eq!(rows(&folder, VERDICT), "unknown,,");
}

#[test]
fn metrics_with_equal_values_stay_apart_and_a_shared_column_counts_once() {
    let folder = capture(&[
        (
            "PipeUtilization",
            sheet("aic_time(us),aic_cube_ratio,aic_mte1_ratio", &["cube0,2,0,0"; 2]),
        ),
        ("L2Cache", sheet("aic_time(us)", &["cube0,2"; 2])),
    ]);
    assert_snapshot!(table(&folder, "msprof.metrics"), @"
    op,launch,core,metric,samples,min,mean,max,spread,device
    add,0,aic,aic_cube_ratio,2,0,0,0,,0
    add,0,aic,aic_mte1_ratio,2,0,0,0,,0
    add,0,aic,aic_time(us),2,2,2,2,0,0
    ");
}

#[test]
fn a_missing_cell_is_left_out_and_is_not_zero() {
    let cells = ["vector0,4,NA", "vector0,N/A,NA", "vector0,8,", "cube0,NA,NA"];
    let folder = capture(&[("Memory", sheet("aiv_gm_to_ub_bw(GB/s),aiv_time(us)", &cells))]);
    let columns = "msprof.metrics --columns core,metric,samples,min,mean,max";
    assert_eq!(rows(&folder, columns), "aiv,aiv_gm_to_ub_bw(GB/s),2,4,6,8");
}

#[test]
fn memory_is_not_confused_with_the_files_that_start_like_it() {
    let folder = capture(&[
        ("MemoryUB", sheet("aiv_ub_read_bw_vector(GB/s)", &["vector0,1"])),
        ("MemoryL0", sheet("aic_l0a_read_bw(GB/s)", &["cube0,2"])),
    ]);
    assert!(folder.run("parse run").stderr.contains("ArithmeticUtilization, Memory, L2Cache"));
    let folder = folder.with("run/Memory.csv", sheet("GM_to_UB_datas(KB)", &["vector0,3"]));
    assert_eq!(rows(&folder, "msprof.metrics --columns mean"), "2\n1\n3");
}

#[test]
fn absent_files_and_columns_are_named_and_new_columns_are_kept() {
    let pipes =
        sheet("aiv_mte2_ratio,aiv_new(Hz),remark,aiv_vec_ratio", &["vector0,0.25,7,fine,0.5"]);
    let folder = capture(&[("PipeUtilization", pipes)]).with(
        "run/OpBasicInfo.csv",
        "Op Name,Op Type,Task Duration(us),Device ID,\nadd,vector,3,5,\n",
    );
    assert_snapshot!(folder.run("parse run").stderr, @r#"
    warning: run/PipeUtilization.csv:2: column 5 ("remark"): expected a number, found "fine"; such cells are left out
    warning: run: no column Block Dim, Current Freq, Rated Freq, aiv_time(us), aiv_scalar_ratio, aiv_mte3_ratio
    warning: run: no file ArithmeticUtilization, Memory, MemoryL0, MemoryUB, L2Cache, ResourceConflictRatio
    "#);
    assert_eq!(rows(&folder, "msprof.launches --columns device,block_dim,top_pipe"), "5,,aiv_vec");
    assert_eq!(rows(&folder, "msprof.metrics --where metric~new --columns mean"), "7");
}

#[test]
fn a_failed_capture_keeps_its_row_and_says_so() {
    let folder =
        Folder::new().with("run/OpBasicInfo.csv", format!("{BASICS}\nNA,vector,NA,NA,NA,NA,NA,\n"));
    assert_eq!(rows(&folder, "msprof.launches"), ",0,vector,,,,unknown,,,failed,,,,run");
    assert_eq!(rows(&folder, "msprof.metrics"), "");
    let finding = rows(&folder, "findings --columns rule,severity,evidence");
    assert_eq!(finding, "msprof.failed_capture,error,run/OpBasicInfo.csv:2");
}

#[test]
fn repeated_launches_give_a_spread_and_the_median_is_shown() {
    let launches = [("0", "9", "0.1"), ("1", "NA", "NA"), ("2", "15", "0.2"), ("10", "12", "0.9")];
    let folder = launches.into_iter().fold(Folder::new(), |folder, (index, duration, ratio)| {
        with_launch(folder, &format!("add/{index}"), basics("add", duration, "0"), ratio)
    });
    let folder = with_launch(folder, "mul/0", basics("mul", "50", "0"), "0.3");
    assert_snapshot!(table(&folder, "msprof.ops"), @"
    op,launches,failed,devices,min_us,mean_us,max_us,spread,bound,top_pipe
    mul,1,0,1,50,50,50,,latency,aiv_vec
    add,4,1,1,9,12,15,0.5,compute,aiv_vec
    ");
    assert_eq!(rows(&folder, "msprof.launches --columns launch"), "0\n1\n2\n10\n0");
    assert!(folder.run("parse run").success().contains("the median, launch 10 at 12 µs"));
}

#[test]
fn each_device_has_its_own_launches() {
    let folder = with_launch(Folder::new(), "device0/add/0", basics("add", "9", "0"), "0.25");
    let folder = with_launch(folder, "device3/add/0", basics("add", "11", "NA"), "0.9");
    let columns = "msprof.launches --columns op,launch,device,duration_us,bound";
    assert_eq!(rows(&folder, columns), "add,0,0,9,latency\nadd,0,3,11,compute");
    assert_eq!(rows(&folder, "msprof.metrics --columns device,mean"), "0,0.25\n3,0.9");
}

#[test]
fn files_are_joined_by_folder_in_any_order_and_spelling() {
    let folder = Folder::new()
        .with("run/7/OpBasicInfo.csv", basics("add", "10", "0"))
        .with("run/7/PipeUtilization.csv", sheet("aiv_vec_ratio", &["vector0,0.9"]));
    let flags = "--format csv --table msprof.launches --columns launch,bound";
    let apart = format!("parse ./run/7/PipeUtilization.csv run/7/OpBasicInfo.csv {flags}");
    assert_eq!(folder.run(&apart).success(), "launch,bound\n0,compute\n");
    folder.run("parse run/7/OpBasicInfo.csv --format partial -o a").success();
    folder.run("parse run/7/PipeUtilization.csv --format partial -o b").success();
    assert_eq!(folder.run(&format!("parse b a {flags}")).success(), "launch,bound\n0,compute\n");
}

#[test]
fn a_chip_that_does_not_name_its_cores_is_read() {
    let pipes = "aic_time(us),aic_vec_ratio,aic_scalar_ratio,\n5,0.75,0.1,\n5,1,0.1,\n".to_owned();
    assert_eq!(rows(&capture(&[("PipeUtilization", pipes)]), VERDICT), "compute,aic_vec,0.875");
}

#[test]
fn only_cores_that_delay_the_kernel_are_uneven() {
    let findings = |cube: [u32; 2], vector: [u32; 2]| {
        let cube = cube.map(|time| format!("cube0,{time},NA"));
        let vector = vector.map(|time| format!("vector0,NA,{time}"));
        let cells = [&*cube[0], &cube[1], &vector[0], &vector[1]];
        let pipes = sheet("aic_time(us),aiv_time(us)", &cells);
        rows(&capture(&[("PipeUtilization", pipes)]), "findings --columns rule,evidence")
    };
    assert_eq!(findings([50, 100], [9, 9]), "msprof.uneven_cores,run/PipeUtilization.csv:3");
    assert_eq!(findings([99, 100], [2, 9]), "");
    assert_eq!(findings([1, 2], [1, 1]), "");
}

#[test]
fn a_lowered_clock_is_one_finding_for_each_device() {
    let at =
        |clock: &str| basics("add", "9", "2").replacen("1800,1800", &format!("{clock},1800"), 1);
    let folder = with_launch(Folder::new(), "add/0", at("1750"), "0.5");
    assert_eq!(rows(&folder, "findings"), "");
    let folder =
        with_launch(with_launch(folder, "add/1", at("1200"), "0.5"), "add/2", at("900"), "0.5");
    assert_snapshot!(rows(&folder, "findings --columns rule,subject,message"), @r#"msprof.lowered_clock,device 2,"2 launches ran below the rated 1800 MHz, down to 900 MHz, so times can be up to 2.00 times too long. Raise --warm-up, check power and temperature, and compare only runs at one clock.""#);
}

#[test]
fn a_simulator_capture_is_named_as_not_supported() {
    let listing = "run/OPPROF_1/simulator/core0.veccore0/core0.veccore0_instr_exe.csv";
    let folder = Folder::new().with(listing, "instr,addr,pipe\nMOV,16,SCALAR\n");
    for path in ["run", listing] {
        assert!(
            folder.run(&format!("parse {path}")).refusal().contains("simulator` is not supported")
        );
    }
}
