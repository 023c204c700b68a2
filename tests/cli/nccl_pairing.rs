//! Which call a tuning line belongs to.

use insta::assert_snapshot;

use crate::harness::{csv, parse};
use crate::nccl::{call, info};

fn check(lines: &[String]) -> String {
    csv(lines.concat(), "nccl.calls --columns pid,tid,count,algo,protocol,est_time_us")
}

fn old_tuning(who: &str, bytes: u64, algo: u32) -> String {
    info(who, &format!("{bytes} Bytes -> Algo {algo} proto 2 time 20.000000"))
}

fn new_tuning(who: &str, routine: &str, bytes: u64, algo: &str) -> String {
    info(
        who,
        &format!("{routine}: {bytes} Bytes -> Algo {algo} proto LL channel{{Lo..Hi}}={{2..5}}"),
    )
}

#[test]
fn never_a_call_of_another_process() {
    let calls = [
        call("a:1:1", "AllReduce", 8, 7),
        call("a:2:2", "AllReduce", 8, 7),
        call("b:1:1", "AllReduce", 8, 7),
    ];
    let tuning = [
        new_tuning("a:1:1", "AllReduce", 32, "TREE"),
        new_tuning("a:3:3", "AllReduce", 32, "RING"),
    ];
    assert_snapshot!(check(&[&calls[..], &tuning].concat()), @r"
    pid,tid,count,algo,protocol,est_time_us
    1,1,8,tree,ll,
    2,2,8,,,
    1,1,8,,,
    ");
}

#[test]
fn its_own_thread_first_and_then_its_process() {
    let log = [
        call("a:1:1", "AllReduce", 8, 7),
        call("a:1:2", "AllReduce", 8, 7),
        new_tuning("a:1:1", "AllReduce", 32, "TREE"),
        new_tuning("a:1:9", "AllReduce", 32, "RING"),
    ];
    assert_snapshot!(check(&log), @r"
    pid,tid,count,algo,protocol,est_time_us
    1,1,8,tree,ll,
    1,2,8,ring,ll,
    ");
}

#[test]
fn rank_0_where_one_thread_drives_two_ranks() {
    let joined = |comm, rank| {
        info(
            "a:1:1",
            &format!("comm {comm} rank {rank} nranks 4 cudaDev 0 busId 1 - Init COMPLETE"),
        )
    };
    let first = call("a:1:1", "AllReduce", 8, 7);
    let second = first.replace("0xc0", "0xc1");
    let log = [
        joined("0xc0", 0),
        joined("0xc1", 1),
        first,
        second,
        new_tuning("a:1:1", "AllReduce", 32, "RING"),
    ];
    assert_eq!(
        csv(log.concat(), "nccl.calls --columns comm,algo"),
        "comm,algo\n0xc0,ring\n0xc1,\n"
    );
}

#[test]
fn a_gather_is_matched_by_its_whole_buffer_before_2_24_and_by_its_share_after() {
    let gather = || call("a:1:1", "AllGather", 8, 7);
    let log = [
        gather(),
        old_tuning("a:1:1", 32, 0),
        old_tuning("a:1:1", 128, 1),
        gather(),
        new_tuning("a:1:1", "AllGather", 128, "TREE"),
        new_tuning("a:1:1", "AllGather", 32, "PAT"),
    ];
    assert_snapshot!(check(&log), @r"
    pid,tid,count,algo,protocol,est_time_us
    1,1,8,ring,simple,20
    1,1,8,pat,ll,
    ");
}

#[test]
fn a_merged_line_covers_its_calls_and_gives_its_time_to_the_first() {
    let mut log = [100, 4000, 200].map(|count| call("a:1:1", "AllReduce", count, 7)).to_vec();
    log.extend([old_tuning("a:1:1", 16000, 1), old_tuning("a:1:1", 1200, 0)]);
    assert_snapshot!(check(&log), @r"
    pid,tid,count,algo,protocol,est_time_us
    1,1,100,tree,simple,20
    1,1,4000,ring,simple,20
    1,1,200,tree,simple,
    ");
}

#[test]
fn symmetric_and_copy_engine_lines_give_no_protocol() {
    let log = [
        call("a:1:1", "AllReduce", 8, 7),
        info(
            "a:1:1",
            "AllReduce [Symmetric]: 32 Bytes -> Kernel AllReduce_AGxLL_R nchannels 1 nthreads 512",
        ),
        call("a:1:1", "AllGather", 16, 7),
        info("a:1:1", "AllGather [Copy Engine]: 64 Bytes -> cudaMemcpy"),
    ];
    assert_snapshot!(check(&log), @r"
    pid,tid,count,algo,protocol,est_time_us
    1,1,8,symmetric,,
    1,1,16,copy_engine,,
    ");
}

#[test]
fn a_line_still_finds_its_call_many_chunks_later() {
    let between = call("b:2:2", "Broadcast", 1, 7).repeat(5000);
    let log = [call("a:1:1", "AllReduce", 8, 7), between, old_tuning("a:1:1", 32, 1)].concat();
    assert_eq!(csv(log, "nccl.calls --columns algo,line --where pid=1"), "algo,line\nring,1\n");
}

#[test]
fn other_ranks_join_the_only_choice_and_stay_apart_from_two() {
    let round = |count, algo| {
        let calls = call("a:1:1", "AllReduce", count, 7) + &call("a:2:2", "AllReduce", count, 7);
        calls + &new_tuning("a:1:1", "AllReduce", count * 4, algo)
    };
    let log = [round(16, "RING"), round(8, "RING"), round(8, "TREE")].concat();
    assert_snapshot!(csv(log, "nccl.patterns --columns count,algo,calls"), @r"
    count,algo,calls
    16,ring,2
    8,,2
    8,tree,1
    8,ring,1
    ");
}

#[test]
fn unique_keeps_its_spellings_and_a_fixed_order_with_no_warning_among_the_rows() {
    let log = [
        call("a:1:1", "AllReduce", 16, 7),
        new_tuning("a:1:1", "AllReduce", 64, "NVLS_TREE"),
        call("a:1:1", "AllReduce", 8, 7),
        new_tuning("a:1:1", "AllReduce", 32, "RING"),
        call("a:1:1", "AllReduce", 4, 10),
        old_tuning("a:1:1", 4, 2),
    ];
    let ran = parse(log.concat(), "--table nccl.unique --format csv");
    assert_eq!(ran.stderr, "");
    assert_snapshot!(ran.success(), @r"
    routine,num_samples,datatype,nranks,ALGO,PROTOCOL,TOTALBYTES,TIME_FOR_EACH_NCCL_COMM_CALL_MICROSEC
    allreduce,4,Float8e4m3,4,CollnetDirect,Simple,4,20.0
    allreduce,8,float32,4,RING,LL,32,?
    allreduce,16,float32,4,NVLS_TREE,LL,64,?
    ");
}

#[test]
fn choices_have_one_spelling_in_every_version_and_call_the_time_an_estimate() {
    let log = [
        old_tuning("a:1:1", 64, 1),
        old_tuning("a:1:1", 64, 1),
        new_tuning("a:1:1", "Reduce", 32, "RING"),
    ];
    assert_snapshot!(csv(log.concat(), "nccl.choices --columns routine,bytes,algo,protocol,channels,est_time_us,calls"), @r"
    routine,bytes,algo,protocol,channels,est_time_us,calls
    ,64,ring,simple,,20,2
    reduce,32,ring,ll,4,,1
    ");
}

#[test]
fn algorithm_2_is_plain_collnet_before_2_14() {
    let log = format!("NCCL version 2.12.12+cuda11.7\n{}", old_tuning("a:1:1", 64, 2));
    assert_eq!(csv(log, "nccl.choices --columns algo"), "algo\ncollnet\n");
}
