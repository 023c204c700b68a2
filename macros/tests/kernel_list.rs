//! Each contradiction in a list of kernels is an error at the guilty token.

#[test]
fn contradictions_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/kernels/*.rs");
}
