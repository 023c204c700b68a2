use profsift_formats::Format;

#[derive(Format)]
#[format(line = "step {step", example = "step 1")]
struct Unclosed {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step} }", example = "step 1 }")]
struct StrayBrace {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step}{? done", example = "step 1")]
struct UnclosedGroup {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step}{??}", example = "step 1")]
struct EmptyGroup {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {} {step}", example = "step 1 1")]
struct NoName {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step:o}", example = "step 1")]
struct UnknownStyle {
    step: u64,
}

#[derive(Format)]
#[format(line = "step\n{step}", example = "step 1")]
struct TwoLines {
    step: u64,
}

#[derive(Format)]
#[format(line = "{step}", example = "1")]
struct NoLiteral {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step} {_:list(,)}", example = "step 1 2")]
struct UnnamedList {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step:d}", example = "step 1")]
struct StyledName {
    step: u64,
}

fn main() {}
