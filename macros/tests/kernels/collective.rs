profsift_macros::symmetric_kernels! {
    AllGather_ST: ReduceScatter, "2.27.0"..;
    Broadcast_ST: Broadcast, "2.27.0"..;
    AllGather_LDMC: AllGather + multicast_load, "2.27.0"..;
}

fn main() {}
