//! Which chart each table gets. A table that lacks a chart's columns gets none.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use maud::Markup;
use profsift_formats::{Role, Unit, Value};

use super::axis::Axis;
use super::bars::Bars;
use super::plot::{Plot, Point, Series, Style};
use crate::render::signatures;
use crate::report::Record;
use crate::{Report, Table};

/// Of a comparison, only the two most telling tables are drawn.
pub(super) fn of_report(report: &Report) -> Vec<Markup> {
    let is_drawn =
        |(place, table): &(usize, &Table)| *place < 2 || !table.schema().name.starts_with("diff.");
    report.tables().iter().enumerate().filter(is_drawn).flat_map(|(_, table)| of(table)).collect()
}

pub(super) fn of(table: &Table) -> Vec<Markup> {
    match table.schema().name {
        "kernels" => Vec::from_iter(top_rows(table, "Top kernels", "total_ns", "GPU time")),
        "ops.cpu" => Vec::from_iter(top_rows(table, "Top operators", "self_ns", "host time")),
        "ops.summary" => Vec::from_iter(roofline(table)),
        "ops.timeline" => Vec::from_iter(ranks(table)),
        "nccl.patterns" => Vec::from_iter(message_sizes(table)),
        "nccl_tests.results" => measured_bandwidth(table),
        "msprof.cores" => pipes(table),
        "pick" => Vec::from_iter(predicted_bandwidth(table)),
        name if name.starts_with("diff.") => Vec::from_iter(before_and_after(table)),
        _ => Vec::new(),
    }
}

/// Each row's key, with signatures shortened.
fn labels(table: &Table) -> Vec<String> {
    let keys = table.columns.iter().filter(|column| column.role == Role::Key);
    let mut labels = vec![String::new(); table.rows().len()];
    for column in keys {
        let cell = |row: Record| match row.get(column.name) {
            Value::Unknown => String::new(),
            value => crate::render::grid::humanize(value, column),
        };
        let mut cells: Vec<_> = table.records().map(cell).collect();
        if column.unit == Unit::Signature {
            signatures::shorten(cells.iter_mut().collect());
        }
        for (label, cell) in labels.iter_mut().zip(cells) {
            *label = format!("{label} {cell}").trim().to_owned();
        }
    }
    labels
}

fn bar_rows(
    table: &Table,
    labels: Vec<String>,
    columns: &[&str],
) -> Vec<(String, Vec<Option<f64>>)> {
    let values = |row: Record| columns.iter().map(|name| row.number(name)).collect();
    labels.into_iter().zip(table.records().map(values)).collect()
}

fn top_rows(table: &Table, title: &str, column: &str, label: &'static str) -> Option<Markup> {
    let rows = bar_rows(table, labels(table), &[column]);
    Bars {
        title: title.into(),
        axis: Axis::linear(label, Unit::Nanos),
        series: vec![label],
        stacked: true,
        rows,
        most_rows: 15,
    }
    .draw()
}

fn ranks(table: &Table) -> Option<Markup> {
    let labels = table.records().map(|row| format!("rank {}", row.get("rank"))).collect();
    Bars {
        title: "Each rank's time".into(),
        axis: Axis::linear("time on the GPU's timeline", Unit::Nanos),
        series: vec!["compute", "communication and copies, exposed", "idle"],
        stacked: true,
        rows: bar_rows(table, labels, &["compute_ns", "non_compute_ns", "idle_ns"]),
        most_rows: 64,
    }
    .draw()
}

fn before_and_after(table: &Table) -> Option<Markup> {
    let unit = table.columns.iter().find(|column| column.name == "base")?.unit;
    Bars {
        title: format!("Before and after: {}", table.schema().name.trim_start_matches("diff.")),
        axis: Axis::linear(if unit.nanos().is_some() { "time" } else { "cost" }, unit),
        series: vec!["base", "new"],
        stacked: false,
        rows: bar_rows(table, labels(table), &["base", "new"]),
        most_rows: 12,
    }
    .draw()
}

fn message_sizes(table: &Table) -> Option<Markup> {
    let mut routines = indexmap::IndexSet::new();
    let mut calls = BTreeMap::<u32, Vec<Option<f64>>>::new();
    for row in table.records() {
        let Some((bytes, count)) = row.number("bytes").zip(row.number("calls")) else { continue };
        let (routine, _) = routines.insert_full(row.get("routine").as_str()?);
        let bucket = calls.entry(bytes.max(1.0).log2().ceil() as u32).or_default();
        bucket.resize(bucket.len().max(routine + 1), None);
        *bucket[routine].get_or_insert(0.0) += count;
    }
    let label = |power: u32| format!("up to {}", Unit::Bytes.humanize(f64::from(power).exp2()));
    Bars {
        title: "Message sizes".into(),
        axis: Axis::linear("calls of all ranks", Unit::Count),
        series: routines.into_iter().collect(),
        stacked: true,
        rows: calls.into_iter().map(|(power, calls)| (label(power), calls)).collect(),
        most_rows: 65,
    }
    .draw()
}

fn roofline(table: &Table) -> Option<Markup> {
    const MOST_POINTS: usize = 300;
    let longest = table.records().filter_map(|row| row.number("duration_ns")).fold(1.0, f64::max);
    let mut classes = IndexMap::<String, Vec<Point>>::new();
    let mut roofs = Vec::new();
    let costed = table.records().filter_map(|row| {
        let intensity = row.number("flops").filter(|&flops| flops > 0.0)? / row.number("bytes")?;
        Some((row, intensity, row.number("tflops")?))
    });
    for (row, x, y) in costed.filter(|(_, intensity, _)| intensity.is_finite()).take(MOST_POINTS) {
        let radius = 2.5 + 11.0 * (row.number("duration_ns")? / longest).sqrt();
        let label = format!("{} {}", row.get("op"), row.get("params"));
        classes.entry(row.get("class").to_string()).or_default().push(Point {
            x,
            y,
            radius,
            label,
        });
        roofs.extend(
            row.number("peak_tflops")
                .zip(row.number("peak_gbps"))
                .filter(|roof| !roofs.contains(roof)),
        );
    }
    let intensities = classes.values().flatten().map(|point| point.x);
    let (least, most) = (intensities.clone().reduce(f64::min)?, intensities.reduce(f64::max)?);
    let mut series: Vec<_> = classes
        .into_iter()
        .map(|(name, points)| Series { name, style: Style::Dots, points })
        .collect();
    for &(tflops, gbps) in roofs.iter().take(3) {
        let ridge = tflops * 1000.0 / gbps;
        let corners = [least.min(ridge), ridge, most.max(ridge * 4.0)];
        let points = corners.map(|x| Point::at(x, tflops.min(x * gbps / 1000.0))).into();
        series.push(Series {
            name: format!("roof at {} TFLOP/s", Unit::None.humanize(tflops)),
            style: Style::Dashed,
            points,
        });
    }
    Plot {
        title: "Roofline".into(),
        detail: "FLOPs and bytes by formula; a dot's area is its time".into(),
        x: Axis::logarithmic("FLOPs per byte", Unit::None),
        y: Axis::logarithmic("TFLOP/s", Unit::None),
        series,
    }
    .draw()
}

fn bandwidth(title: String, series: Vec<Series>) -> Option<Markup> {
    let (x, y) =
        (Axis::logarithmic("size", Unit::Bytes), Axis::linear("bus bandwidth (GB/s)", Unit::None));
    Plot { title, detail: String::new(), x, y, series }.draw()
}

fn line(name: &str, style: Style, points: impl Iterator<Item = Option<(f64, f64)>>) -> Series {
    let mut points: Vec<_> = points.flatten().map(|(x, y)| Point::at(x, y)).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    Series { name: name.into(), style, points }
}

fn measured_bandwidth(table: &Table) -> Vec<Markup> {
    const MOST_CHARTS: usize = 8;
    let mut runs = IndexMap::<String, Vec<Record>>::new();
    for row in table.records() {
        let parts = ["routine", "datatype"].map(|name| row.get(name).to_string());
        runs.entry(format!("{} on {} ranks", parts.join(" ").trim(), row.get("nranks")))
            .or_default()
            .push(row);
    }
    let chart = |(name, rows): (String, Vec<Record>)| {
        let placed = |placement| {
            rows.iter().filter(move |row| row.get("placement").as_str() == Some(placement))
        };
        let measured = |row: &Record| row.number("bytes").zip(row.number("busbw_gbps"));
        let modelled = |row: &Record| {
            let (bytes, gbps) = measured(row)?;
            Some((bytes, gbps * row.number("time_us")? / row.number("model_time_us")?))
        };
        let series = vec![
            line("out of place", Style::Line, placed("out").map(measured)),
            line("in place", Style::Line, placed("in").map(measured)),
            line("NCCL's model (an estimate)", Style::Dashed, placed("out").map(modelled)),
        ];
        bandwidth(format!("Bandwidth against size: {name}"), series)
    };
    runs.into_iter().take(MOST_CHARTS).filter_map(chart).collect()
}

fn predicted_bandwidth(table: &Table) -> Option<Markup> {
    let mut kernels = IndexMap::<String, Vec<_>>::new();
    for row in table.records() {
        kernels
            .entry(row.get("kernel").to_string())
            .or_default()
            .push(row.number("size_bytes").zip(row.number("busbw_gbps")));
    }
    let series =
        kernels.into_iter().map(|(name, points)| line(&name, Style::Line, points.into_iter()));
    bandwidth("Bandwidth against size, as NCCL's model estimates it".into(), series.collect())
}

fn pipes(table: &Table) -> Vec<Markup> {
    const MOST_CHARTS: usize = 4;
    const PIPES: [&str; 7] = ["cube", "vec", "scalar", "mte1", "mte2", "mte3", "fixpipe"];
    let mut launches = IndexMap::<String, Vec<_>>::new();
    for row in table.records() {
        let busy =
            PIPES.map(|pipe| row.number(&format!("{pipe}_ratio")).map(|ratio| ratio * 100.0));
        let launch = format!(
            "{}, launch {}, device {}",
            row.get("op"),
            row.get("launch"),
            row.get("device")
        );
        let core = format!("block {} {}", row.get("block_id"), row.get("sub_block_id"));
        launches.entry(launch).or_default().push((core, busy.to_vec()));
    }
    let count = launches.len();
    let chart = |(launch, rows): (String, _)| {
        let among = if count > MOST_CHARTS {
            format!(" (one of the first {MOST_CHARTS} of {count})")
        } else {
            String::new()
        };
        let axis = Axis::linear(
            "busy share; pipes run side by side, so a bar can pass 100%",
            Unit::Percent,
        );
        let title = format!("Pipes by core: {}{among}", crate::render::for_terminal(&launch));
        Bars { title, axis, series: PIPES.to_vec(), stacked: true, rows, most_rows: 72 }.draw()
    };
    launches.into_iter().take(MOST_CHARTS).filter_map(chart).collect()
}
