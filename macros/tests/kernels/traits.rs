profsift_macros::symmetric_kernels! {
    AllGather_LL: AllGather, "2.27.0"..;
    AllGather_ST: AllGather + multicast_store, "2.27.0"..;
    AllReduce_AGxLL_R: AllReduce + ll + ll, "2.27.0"..;
    ReduceScatter_LD: ReduceScatter + fast, "2.27.0"..;
}

fn main() {}
