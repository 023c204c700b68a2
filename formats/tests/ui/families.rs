use profsift_formats::{Field, Format};

#[derive(Format)]
#[format(line = "step {step}", example = "step 1")]
struct Step {
    step: u64,
}

#[derive(Format)]
enum Empty {}

#[derive(Format)]
enum BareMember {
    Step(Step),
    Done,
}

#[derive(Format)]
#[format(line = "log: ")]
enum PatternOnFamily {
    Step(Step),
}

#[derive(Field)]
enum Keywords {
    #[keyword("up")]
    Up,
    #[keyword("UP")]
    Upward,
    #[keyword(1.5)]
    Half,
    Other(String),
}

#[derive(Field)]
struct NotAnEnum;

fn main() {}
