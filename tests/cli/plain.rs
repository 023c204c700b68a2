//! Formats that are nothing but a declaration: Megatron-LM's and vLLM's lines.

use crate::harness::{Folder, assert_file_snapshot, csv, parse, sample};

#[test]
fn the_overview_sums_up_every_numeric_column() {
    let both = sample("megatron.log") + &sample("vllm.log");
    assert_file_snapshot!("plain.overview", parse(both, "--strict").success());
}

#[test]
fn rows_come_with_their_lines_from_among_other_formats() {
    let log = sample("megatron.log").replace("\n ", "\n12: [default3]: ") + &sample("nccl-job.log");
    let columns = "--columns iteration,elapsed_ms,lm_loss,params_norm,line";
    insta::assert_snapshot!(csv(&log, &format!("megatron.iteration {columns}")), @r"
    iteration,elapsed_ms,lm_loss,params_norm,line
    10,1210,10.4125,,2
    20,800,9.25,,3
    30,810,8.5,,5
    ");
    assert_eq!(csv(&log, "nccl.patterns"), csv(sample("nccl-job.log"), "nccl.patterns"));
}

#[test]
fn a_label_with_a_bad_or_cut_value_is_a_near_miss_and_not_an_empty_cell() {
    let log = sample("megatron.log");
    for damaged in [log.replace("9.250000E+00", "high"), log.replace("9.250000E+00 |", "9.2\n")] {
        let ran = parse(damaged, "--table megatron.iteration --columns iteration --format csv");
        assert!(ran.stderr.contains("input:3:") && ran.stderr.contains("expected"), "{ran:?}");
        assert_eq!(ran.success(), "iteration\n10\n30\n");
    }
}

#[test]
fn diff_fails_on_a_higher_cost_and_on_a_lower_rate() {
    let (megatron, vllm) = (sample("megatron.log"), sample("vllm.log"));
    for (good, bad) in
        [(megatron.replace("800.0", "400.0"), megatron), (vllm.replace("90.0", "180.0"), vllm)]
    {
        let folder = Folder::new().with("good", good).with("bad", bad);
        let status = |order| folder.run(&format!("diff {order} --fail-over 10")).status;
        assert_eq!((status("good bad"), status("bad good")), (1, 0));
    }
}

#[test]
fn means_are_by_key_and_survive_a_part() {
    let folder = Folder::new().with("a", sample("vllm.log")).with("b", sample("vllm.log"));
    folder.run("parse a --format partial -o part").success();
    insta::assert_snapshot!(folder.run("parse part --table vllm.throughput.means --format csv").success(), @r"
    engine,rows,mean_generation_tps,min_generation_tps,max_generation_tps
    0,2,150,96,204
    1,1,90,90,90
    ");
    folder.run("check a b --table vllm.throughput --expect 'sum(preemptions) == 4'").success();
}
