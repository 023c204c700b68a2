profsift_macros::symmetric_kernels! {
    AllGather_ST: AllGather, "2.27.0".."2.28.0";
    AllGather_ST: AllGather, "2.29.0"..;
}

fn main() {}
