//! The replay of tuning lines, and the benchmarks that repeat a log's calls.

use insta::assert_snapshot;

use crate::harness::{csv, sample};

const MODEL: &str = "nccl.choices --sort bytes --columns \
                     bytes,model_algo,model_protocol,model_channels,model_agrees,model_note";
const OFF: &str = "0.0/ 0.0 | 0.0/ 0.0 | 0.0/ 0.0";

fn log(messages: &[String]) -> String {
    let lines = messages.iter().flat_map(|message| message.lines());
    lines.map(|line| format!("n1:7:7 [0] NCCL INFO {line}\n")).collect()
}

fn banner(version: &str) -> String {
    format!("NCCL version {version}+cuda12.9")
}

/// A communicator of 16 ranks with 8 channels, whose AllReduce has these cells.
fn comm(address: &str, nodes: u32, [tree, ring, nvls]: [&str; 3]) -> String {
    format!(
        "comm {address} rank 0 nRanks 16 nNodes {nodes} localRanks 8 localRank 0 MNNVL 0
         Algorithm | Tree | Ring | CollNetDirect |
         Max NThreads | 512 | 640 | 512 | 512 | 640 | 512 | 0 | 0 | 640 |
         AllReduce | {tree} | {ring} | {OFF} |
         Algorithm | CollNetChain | NVLS | NVLSTree |
         Max NThreads | 0 | 0 | 640 | 0 | 0 | 640 | 0 | 0 | 640 |
         AllReduce | {OFF} | {nvls} | {OFF} |
         8 coll channels, 8 collnet channels, 16 nvls channels, 8 p2p channels"
    )
}

fn simple(cost: &str) -> String {
    format!("0.0/ 0.0 | 0.0/ 0.0 | {cost}")
}

fn call(address: &str, count: u64, datatype: u32, op: u32) -> String {
    format!(
        "AllReduce: opCount 0 sendbuff 0x1 recvbuff 0x1 count {count} datatype {datatype} op {op} \
         root 0 comm {address} [nranks=16] stream 0x2"
    )
}

fn chose(bytes: u64, algo: &str, last_channel: u32) -> String {
    format!(
        "AllReduce: {bytes} Bytes -> Algo {algo} proto SIMPLE channel{{Lo..Hi}}={{0..{last_channel}}}"
    )
}

#[test]
fn the_sample_is_reproduced_with_times() {
    let columns = "bytes,algo,protocol,channels,model_time_us,runner_up,uncertain,model_agrees";
    let table = format!("nccl.choices --columns {columns}");
    assert_snapshot!(csv(sample("nccl-tuning.log"), &table), @"
    bytes,algo,protocol,channels,model_time_us,runner_up,uncertain,model_agrees
    67108864,nvls,simple,16,317.77766956521737,ring/simple,0,1
    33554432,ring,simple,24,703.08864,ring/ll128,0,1
    2097152,ring,ll128,24,72.96497534246575,ring/simple,0,1
    524288,ring,ll,24,37.2144,ring/ll128,0,1
    262144,ring,ll,8,18.2768,nvls/simple,0,1
    1024,ring,ll,1,15.0128,tree/ll,0,1
    ");
}

#[test]
fn a_tree_is_slower_at_medium_sizes_and_a_ring_starts_later_across_nodes() {
    let cells = [&*simple("10.0/ 100.0"), &simple("20.0/ 100.0"), OFF];
    let times = |nodes| {
        let log = log(&[banner("2.28.9"), comm("0xa", nodes, cells), chose(1_000_000, "TREE", 7)]);
        csv(log, "nccl.choices --columns model_algo,model_time_us,runner_up_time_us,uncertain")
    };
    // The tree has half its bandwidth here: 10 + 20. The ring takes 20 + 10, or 28 + 10.
    assert!(times(1).ends_with("\ntree,30,30,1\n"), "{}", times(1));
    assert!(times(2).ends_with("\ntree,30,38,0\n"), "{}", times(2));
}

#[test]
fn the_calls_type_and_reduction_rule_out_algorithms() {
    let cells = [&*simple("90.0/ 10.0"), &simple("20.0/ 100.0"), &simple("10.0/ 200.0")];
    let (float32, float8, sum, max) = (7, 10, 0, 2);
    let log = log(&[
        banner("2.28.9"),
        comm("0xa", 1, cells),
        call("0xa", 1 << 20, float32, sum),
        chose(4 << 20, "NVLS", 15),
        call("0xa", 2 << 20, float32, max),
        chose(8 << 20, "RING", 7),
        call("0xa", 16 << 20, float8, sum),
        chose(16 << 20, "TREE", 7),
        chose(32 << 20, "RING", 7),
    ]);
    assert_snapshot!(csv(log, MODEL), @r#"
    bytes,model_algo,model_protocol,model_channels,model_agrees,model_note
    33554432,nvls,simple,16,0,"the call's type, its reduction or its group can explain the difference"
    16777216,tree,simple,8,1,
    8388608,ring,simple,8,1,
    4194304,nvls,simple,16,1,
    "#);
}

#[test]
fn each_communicator_has_its_own_table() {
    let log = log(&[
        banner("2.28.9"),
        comm("0xa", 1, [OFF, &simple("20.0/ 100.0"), OFF]),
        comm("0xb", 1, [&simple("10.0/ 100.0"), OFF, OFF]),
        call("0xa", 1 << 20, 7, 0),
        chose(4 << 20, "RING", 7),
        call("0xb", 2 << 20, 7, 0),
        chose(8 << 20, "TREE", 7),
        chose(16 << 20, "TREE", 7),
        "comm 0xa rank 0 nranks 16 cudaDev 0 busId 1000 - Destroy COMPLETE".into(),
        chose(32 << 20, "TREE", 7),
    ]);
    assert_snapshot!(csv(log, MODEL), @r#"
    bytes,model_algo,model_protocol,model_channels,model_agrees,model_note
    33554432,tree,simple,8,1,
    16777216,,,,,"missing: the line's communicator, which INIT and COLL together log"
    8388608,tree,simple,8,1,
    4194304,ring,simple,8,1,
    "#);
}

#[test]
fn a_damaged_table_is_not_guessed_at() {
    let whole = comm("0xa", 1, [OFF, &simple("20.0/ 100.0"), &simple("10.0/ 200.0")]);
    for (lost, left) in [("Algorithm | CollNetChain", "Algori"), (" | 10.0/ 200.0", "")] {
        let log = log(&[banner("2.28.9"), whole.replace(lost, left), chose(4 << 20, "NVLS", 15)]);
        let table = csv(log, MODEL);
        assert!(table.ends_with(",,,,,missing: the table's line for collnet_chain\n"), "{table}");
    }
}

#[test]
fn channels_need_the_version_only_where_releases_differ() {
    let ring = comm("0xa", 1, [OFF, &simple("20.0/ 100.0"), OFF]);
    let log = log(&[
        ring,
        chose(20_000, "RING", 0),
        chose(131_172, "RING", 3),
        chose(4 << 20, "RING", 7),
    ]);
    assert_snapshot!(csv(log, MODEL), @"
    bytes,model_algo,model_protocol,model_channels,model_agrees,model_note
    4194304,ring,simple,8,1,missing: NCCL's version
    131172,ring,simple,,1,missing: NCCL's version
    20000,ring,simple,1,1,missing: NCCL's version
    ");
}

#[test]
fn a_tuner_plugin_is_named_when_the_log_differs() {
    let ring = comm("0xa", 1, [OFF, &simple("20.0/ 100.0"), OFF]);
    let plugin = "TUNER/Plugin: Using site (v4)".into();
    let log = log(&[banner("2.28.9"), plugin, ring, chose(4 << 20, "RING", 0)]);
    assert!(csv(log, MODEL).ends_with(",8,0,the tuner plugin site can overrule the table\n"));
}

#[test]
fn symmetric_lines_are_compared_with_the_picker() {
    let line = |bytes: u64, kernel: &str, blocks: u32| {
        format!(
            "AllReduce [Symmetric]: {bytes} Bytes -> Kernel AllReduce_{kernel} nchannels {blocks} \
             nthreads 512 nWorks 1"
        )
    };
    let mut lines = vec![
        banner("2.28.9"),
        comm("0xa", 1, [OFF; 3]),
        line(1024, "AGxLLMC_R", 1),
        line(64 << 20, "RSxLDMC_AGxSTMC", 1),
    ];
    let table = "nccl.choices --sort bytes --columns \
                 model_kernel,model_channels,model_time_us,runner_up,model_agrees,model_note";
    assert_snapshot!(csv(log(&lines), table), @"
    model_kernel,model_channels,model_time_us,runner_up,model_agrees,model_note
    ,,,,,missing: the GPU (--gpu)
    AllReduce_AGxLLMC_R,1,,,1,missing: the GPU (--gpu)
    ");
    lines.extend([
        "NCCL_SYM_CTAS set by environment to 5.".into(),
        line(128 << 20, "RSxLD_AGxST", 5),
    ]);
    assert_snapshot!(csv(log(&lines), &format!("{table} --gpu h100")), @r#"
    model_kernel,model_channels,model_time_us,runner_up,model_agrees,model_note
    AllReduce_RSxLDMC_AGxSTMC,5,283.4927062988281,AllReduce_RSxLD_AGxST,0,"NCCL_SYM_KERNEL, CTA limits or a buffer outside a window can explain the difference"
    AllReduce_RSxLDMC_AGxSTMC,1,145.14974975585938,AllReduce_RSxLD_AGxST,1,
    AllReduce_AGxLLMC_R,1,5.044152736663818,AllReduce_AGxLL_R,1,
    "#);
}

#[test]
fn the_header_of_nccl_tests_names_the_gpu() {
    let header = "# nThread 1 nGpus 1 minBytes 8 maxBytes 8 step: 2(factor) warmup iters: 5 iters: 20\n\
                  # Using devices\n\
                  #  Rank  0 Group  0 Pid      7 on n1 device  0 [0x18] NVIDIA B200\n";
    let line =
        "AllGather [Symmetric]: 4096 Bytes -> Kernel AllGather_LLMC nchannels 4 nthreads 512";
    let log = log(&[banner("2.27.7"), comm("0xa", 1, [OFF; 3]), line.into()]);
    let named = csv(format!("{header}{log}"), "nccl.choices");
    assert_eq!(named, csv(&log, "nccl.choices --gpu b200"));
    assert_ne!(named, csv(&log, "nccl.choices"));
}

#[test]
fn each_pattern_gets_its_benchmark() {
    let table = "nccl.benchmarks --columns calls,command,note";
    assert_snapshot!(csv(sample("nccl-job.log"), table), @"
    calls,command,note
    12,mpirun -np 4 reduce_scatter_perf -b 134217728 -e 134217728 -d float -o sum -g 1,
    12,mpirun -np 4 all_gather_perf -b 67108864 -e 67108864 -d bfloat16 -g 1,
    4,mpirun -np 4 broadcast_perf -b 8192 -e 8192 -d int64 -r 0 -g 1,
    12,mpirun -np 4 all_reduce_perf -b 4 -e 4 -d float -o sum -g 1,
    ");
    let odd = [
        comm("0xa", 1, [OFF; 3]),
        call("0xa", 3, 6, 0).replace("AllReduce", "AllGather"),
        call("0xa", 8, 10, 7),
        call("0xa", 8, 99, 0),
        call("0xa", 2, 0, 0).replace("AllReduce", "PutSignal"),
    ];
    assert_snapshot!(csv(log(&odd), table), @"
    calls,command,note
    1,all_reduce_perf -b 8 -e 8 -d f8e4m3 -o mulsum -g 16,
    1,all_gather_perf -b 256 -e 256 -d half -g 16,each rank's share is rounded up to 16 bytes
    1,,nccl-tests has no test of this routine
    1,,the size is unknown
    ");
    assert!(csv(log(&odd).replace("nNodes 1", "nNodes 2"), table).contains("mpirun -np 16 -N 8 "));
}
