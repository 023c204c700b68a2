use profsift_formats::{Format, Rest};

#[derive(Format)]
#[format(csv, example = "Time\n1")]
struct SameColumn {
    time: u64,
    #[column("TIME", "")]
    again: Option<u64>,
}

#[derive(Format)]
#[format(csv, example = "Time\n1")]
struct MatchesAnything<'a> {
    time: Option<u64>,
    #[column("Other", rest)]
    other: Rest<'a>,
    #[column(rest)]
    more: Rest<'a>,
}

fn main() {}
