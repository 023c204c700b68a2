profsift_macros::symmetric_kernels! {
    AllGather_ST: AllGather, "2.28.0".."2.27.7";
}

fn main() {}
