profsift_macros::symmetric_kernels! {
    AllGather_ST: AllGather, "2.28"..;
}

fn main() {}
