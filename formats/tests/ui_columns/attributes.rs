use profsift_formats::Format;

#[derive(Format)]
#[format(csv, exampel = "A\n1")]
struct Misspelled {
    a: u64,
}

#[derive(Format)]
#[format(csv, line = "a {a}", example = "A\n1")]
struct BothKinds {
    #[column("A", optional)]
    a: u64,
}

#[derive(Format)]
#[format(csv, name = "one", name = "two", example = "A\n1")]
struct TwoNames {
    a: u64,
}

fn main() {}
