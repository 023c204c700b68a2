use profsift_formats::Format;

#[derive(Format)]
#[format(line = "step {setp}", example = "step 1")]
struct Misspelt {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step} of {step}", example = "step 1 of 2")]
struct Twice {
    step: u64,
}

#[derive(Format)]
#[format(line = "step{? {step}?}", example = "step 1")]
struct NotOptional {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step}{note}", example = "step 1a")]
struct Touching<'a> {
    step: u64,
    note: &'a str,
}

#[derive(Format)]
#[format(line = "step {step} {note:text}", example = "step 1 a")]
struct EndlessText<'a> {
    step: u64,
    note: &'a str,
}

#[derive(Format)]
#[format(line = "note {note:rest} step {step}", example = "note a step 1")]
struct AfterRest<'a> {
    step: u64,
    note: &'a str,
}

fn main() {}
