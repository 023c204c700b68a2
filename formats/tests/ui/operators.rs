profsift_macros::operators! {
    Pointwise [in_place] _ => add sigmoid;
    Activation _ => relu sigmoid;
    Copy _ => add_;
    Gemm [inplace] _ => mm;
}

profsift_macros::operators! {
    Gemm _ => ;
}

fn main() {}
