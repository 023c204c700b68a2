//! `profsift check-modes`

use insta::assert_snapshot;

use crate::harness::{Folder, Ran, sample};
use crate::nsys_export::export;

/// Checks five iterations on two GPUs, and returns the CSV if there is one.
fn check(direct: impl AsRef<[u8]>) -> (Ran, Option<String>) {
    let folder = Folder::new().with("a", direct).with("b", sample("nsys-decomposed.csv"));
    let ran = folder.run(
        "check-modes --direct a --decomposed b --iterations 5 --gpus 2 --output out/modes.csv",
    );
    (ran, std::fs::read_to_string(folder.path("out/modes.csv")).ok())
}

fn with_kernel(kernel: &str) -> String {
    sample("nsys-direct.csv").replace("ncclDevKernel_AllReduce_Sum_f32_RING_LL", kernel)
}

#[test]
fn matching_counts_are_printed_and_written_with_crlf() {
    let (ran, csv) = check(sample("nsys-direct.csv"));
    assert_eq!(ran.stderr, "");
    assert_snapshot!(ran.success() + &csv.unwrap().replace("\r\n", "␍\n"), @"
    direct_kernel_instances=10
    decomposed_kernel_instances=20
    mode=direct instances=10 kernel=ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)
    mode=decomposed instances=10 kernel=ncclDevKernel_ReduceScatter_Sum_f32_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)
    mode=decomposed instances=10 kernel=ncclDevKernel_AllGather_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)
    mode,nvtx_instances,kernel_instances,total_time_ns,average_ns,kernel_name␍
    direct,1,10,6000000,600000.0,ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)␍
    decomposed,1,10,3400005,340000.5,ncclDevKernel_ReduceScatter_Sum_f32_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)␍
    decomposed,1,10,3100000,310000.0,ncclDevKernel_AllGather_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)␍
    ");
}

#[test]
fn other_forms_of_the_report_give_the_same() {
    let plain = sample("nsys-direct.csv");
    let forms = [
        plain.replace(":direct", "direct"),
        plain.replace("(ns)", "(us)").replace("6000000,600000.0", "6000.000,600.000"),
        format!("Range,Style,Total Proj Time (ns)\n:direct,PushPop,5\n\n{plain}"),
        plain.split_once('\n').unwrap().1.to_owned(),
    ];
    for form in forms {
        assert_eq!(check(&form).1.unwrap(), check(&plain).1.unwrap(), "{form}");
    }
}

#[test]
fn an_export_is_checked_too() {
    let sql = "UPDATE StringIds SET value = 'ncclKernel_AllReduce_RING_LL_Sum_float' WHERE id = 1;
        INSERT INTO NVTX_EVENTS VALUES (0, 99, 59, 'direct', NULL, 1, NULL, 0);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 10)
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT i, i + 1, 1, i, 3 FROM n;
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT 0, start, 0, start, 0, 1 FROM CUPTI_ACTIVITY_KIND_RUNTIME;";
    assert!(check(export(sql)).1.unwrap().contains("direct,1,10,55,5.5,ncclKernel_AllReduce"));
}

#[test]
fn only_nccls_own_kernels_pass() {
    let (symmetric, _) = check(with_kernel("ncclSymkDevKernel_AllReduce_AGxLL_R_sum_f32"));
    assert_eq!((symmetric.status, symmetric.stderr.as_str()), (0, ""));
    let (foreign, csv) = check(with_kernel("fused_add"));
    assert_eq!((foreign.status, csv), (1, None));
    assert!(foreign.stderr.contains("non-NCCL kernel"), "{foreign:?}");
    let (odd, _) = check(with_kernel("ncclDevKernel_Broadcast_RING_LL"));
    assert!(odd.status == 0 && odd.stderr.contains("unexpected collective"), "{odd:?}");
}

#[test]
fn a_wrong_count_fails_and_a_cut_file_is_refused() {
    let plain = sample("nsys-direct.csv");
    let (short, csv) = check(plain.replace(",1,10,", ",1,9,"));
    assert_eq!(
        (short.status, short.stderr.as_str(), csv),
        (1, "error: expected 10 direct kernels, got 9\n", None)
    );
    assert_eq!(check(sample("nsys-decomposed.csv")).0.status, 1);
    assert!(check(&plain[..plain.len() - 20]).0.refusal().contains("a:2"));
}
