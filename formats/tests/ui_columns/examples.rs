use profsift_formats::Format;

#[derive(Format)]
#[format(csv)]
struct NoExample {
    calls: u64,
}

#[derive(Format)]
#[format(csv, example = "Calls", example = "Count\n1")]
struct BadExamples {
    calls: u64,
}

fn main() {}
