use profsift_formats::Format;

#[derive(Format)]
#[format(line = "step {step}")]
struct NoExample {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step} loss {loss}", example = "step 1 loss 2", example = "step 1 cost 2")]
struct WrongLiteral {
    step: u64,
    loss: f64,
}

#[derive(Format)]
#[format(line = "step {step}", example = "step 1")]
#[format(line = "step {step}", example = "step 2")]
struct SameSpelling {
    step: u64,
}

fn main() {}
