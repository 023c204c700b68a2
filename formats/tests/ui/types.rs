use profsift_formats::Format;

#[derive(Format)]
#[format(line = "name {name}", example = "name a")]
struct Owned {
    name: String,
}

#[derive(Format)]
#[format(line = "loss {loss:x}", example = "loss 1")]
struct HexFloat {
    loss: f64,
}

#[derive(Format)]
#[format(line = "step {step:rest}", example = "step 1")]
struct NumberAsRest {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step:list(,)}", example = "step 1")]
struct NumberAsList {
    step: u64,
}

#[derive(Format)]
#[format(line = "step {step}", example = "step 1")]
struct WrongUnit {
    #[column(unit = Furlongs)]
    step: u64,
}

fn main() {}
