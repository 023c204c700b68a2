//! What holds of the symmetric picker for any call.

use profsift_model::nccl::Version;
use profsift_model::nccl::symmetric::{
    Allowed, Call, Communicator, Kernel, MOST_BLOCKS, NoKernel, candidates, pick,
};
use profsift_model::{Collective, DataType};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn calls() -> impl Strategy<Value = Call> {
    let collectives = [Collective::AllReduce, Collective::AllGather, Collective::ReduceScatter];
    let types = [DataType::Float32, DataType::Bfloat16, DataType::Float8E4m3, DataType::Int32];
    (
        select(collectives.to_vec()),
        select(types.to_vec()),
        any::<u64>(),
        prop_oneof![0..64_u32, 34..64_u32],
    )
        .prop_map(|(collective, datatype, bits, shift)| {
            Call::new(collective, datatype, (bits >> shift).max(1))
        })
}

fn communicators() -> impl Strategy<Value = Communicator> {
    let releases =
        [(27, 7), (28, 9), (29, 3), (29, 7), (30, 7)].map(|(a, b)| Version::new(2, a, b));
    let hardware = (2..=72_u32, select(vec![800, 900, 1000]), any::<[bool; 2]>());
    let limits = (1..=80_u32, 1..=80_u32, prop_oneof![-3..=0_i64, 1..=80_i64]);
    (select(releases.to_vec()), hardware, limits).prop_map(|(version, hardware, limits)| {
        let (ranks, arch, [nvls, tma]) = hardware;
        let mut comm = Communicator::new(version, ranks, arch);
        (comm.nvls, comm.tma) = (nvls, tma);
        (comm.min_ctas, comm.max_ctas, comm.sym_ctas) = limits;
        comm
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_forced_kernel_wins_or_nothing_does(call in calls(), free in communicators()) {
        let competing = candidates(&call, &free).unwrap_or_default();
        for &kernel in Kernel::ALL {
            let mut comm = free;
            comm.allowed = Allowed::Only(kernel);
            let own = competing.iter().find(|(candidate, _)| *candidate == kernel);
            prop_assert_eq!(pick(&call, &comm).ok(), own.and_then(|(_, estimate)| estimate.ok()));
        }
    }

    #[test]
    fn blocks_stay_within_their_limits(call in calls(), comm in communicators()) {
        let competing = candidates(&call, &comm).unwrap_or_default();
        for estimate in competing.into_iter().filter_map(|(_, estimate)| estimate.ok()) {
            prop_assert!((1..=MOST_BLOCKS).contains(&estimate.blocks));
            prop_assert!((1..=estimate.blocks).contains(&estimate.launched_blocks(&call, comm.version)));
            if comm.sym_ctas > 0 {
                prop_assert_eq!(i64::from(estimate.blocks), comm.sym_ctas.min(64));
            } else {
                prop_assert!(estimate.blocks <= comm.max_ctas);
                // A multicast kernel's own cap comes before the user's least.
                let is_capped = estimate.kernel.name().contains("MC") && !estimate.kernel.is_ll();
                prop_assert!(is_capped || estimate.blocks >= comm.min_ctas.min(comm.max_ctas).min(64));
            }
        }
    }

    #[test]
    fn the_winner_has_the_lowest_score(call in calls(), comm in communicators()) {
        let Ok(best) = pick(&call, &comm) else { return Ok(()) };
        prop_assert!(best.time_us.is_finite() && best.time_us > 0.0);
        prop_assert!(comm.nvls || !best.kernel.name().contains("MC"));
        for (kernel, estimate) in candidates(&call, &comm).unwrap() {
            prop_assert!(estimate.ok().is_none_or(|it| (best.score, best.kernel) <= (it.score, kernel)));
        }
    }
}

#[test]
fn each_release_has_its_own_kernels() {
    let count = |minor, patch| Kernel::of_release(Version::new(2, minor, patch)).count();
    let counts =
        [count(26, 6), count(27, 3), count(28, 9), count(29, 3), count(29, 7), count(30, 7)];
    assert_eq!(counts, [0, 11, 12, 13, 14, 18]);
}

#[test]
fn the_largest_count_is_too_large_and_does_not_overflow() {
    let call = Call::new(Collective::AllGather, DataType::Float64, u64::MAX);
    let comm = Communicator::new(Version::new(2, 30, 7), u32::MAX, 900);
    assert_eq!(pick(&call, &comm), Err(NoKernel::TooLarge));
}
