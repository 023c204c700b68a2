//! The default view: a report's blocks, cut to one screen.

use std::io;

use profsift_formats::Row;
use profsift_model::units::with_commas;

use super::grid::{Overflow, cut, humanize_row, lay_out};
use super::{Out, Size, for_terminal};
use crate::report::{Block, Finding, Report, Table, counted};

/// A pipe or a file gets a roomy screen.
const ROOMY: Size = Size { width: 120, height: 60 };

pub(super) fn write(report: &Report, size: Option<Size>, out: Out) -> io::Result<()> {
    let Size { width, height } = size.unwrap_or(ROOMY);
    let height = if report.is_complete { usize::MAX } else { height };
    // Rows give way first, then the blank lines. One line stays free for the prompt.
    let layouts = (1..=20).rev().map(|rows| (rows, rows > 2));
    let mut screens = layouts.map(|(rows, spaced)| draw(report, width.max(20), rows, spaced));
    let mut screen = String::new();
    while let Some(next) =
        screens.next().filter(|_| screen.is_empty() || screen.lines().count() >= height)
    {
        screen = next;
    }
    // Whole tables that overflow are scrolled anyway, so squeezing the rest gains nothing.
    let is_whole = |block: &Block| matches!(block, Block::Whole { .. });
    if screen.lines().count() >= height && report.screen.iter().any(is_whole) {
        screen = draw(report, width.max(20), 10, true);
    }
    writeln!(out, "{screen}")
}

/// A table's title, with the name that shows all of it.
pub(super) fn heading(title: &str, table: &Table, shown: usize, total: usize) -> String {
    let name = table.schema().name;
    if shown < total {
        format!("{title} ({shown} of {} in {name})", with_commas(total as i128))
    } else {
        format!("{title} ({name})")
    }
}

/// Names the tables that have rows and are not on the screen.
pub(super) fn other_tables(report: &Report) -> Option<String> {
    let is_shown = |name: &str| {
        report
            .screen
            .iter()
            .filter_map(Block::table)
            .any(|(_, table, _)| table.schema().name == name)
    };
    let held = report.tables.iter().map(|table| (table.schema(), table.rows().len() as u64));
    let names: Vec<_> = (report.streams.iter().copied().chain(held))
        .filter(|(schema, rows)| {
            *rows > 0 && schema.name != Finding::SCHEMA.name && !is_shown(schema.name)
        })
        .map(|(schema, _)| schema.name)
        .collect();
    let more = counted(names.len(), "more table");
    (!names.is_empty() && !report.is_complete)
        .then(|| format!("{more}, for --table: {}", names.join(", ")))
}

fn draw(report: &Report, width: usize, rows: usize, spaced: bool) -> String {
    let wrap = |text: &str| textwrap::fill(&for_terminal(text), width);
    let mut parts = Vec::from_iter(draw_findings(&report.findings, width, rows));
    for block in &report.screen {
        match block {
            Block::Facts(facts) => parts.push(draw_facts(facts, width, spaced)),
            Block::Note(text) => parts.push(wrap(text)),
            Block::Top { .. } | Block::Whole { .. } => {}
        }
        if let Some((title, table, total_rows)) = block.table() {
            let (rows, overflow) = match block {
                Block::Whole { .. } => (total_rows, Overflow::Wrap),
                _ => (rows, Overflow::Cut),
            };
            let shown = table.rows().iter().take(rows);
            let cells: Vec<_> = shown.map(|row| humanize_row(row, &table.columns)).collect();
            let heading = wrap(&heading(title, table, cells.len(), total_rows));
            parts.push(format!(
                "{heading}\n{}",
                lay_out(&table.columns, cells, Some(width), overflow)
            ));
        }
    }
    parts.extend(other_tables(report).as_deref().map(wrap));
    parts.join(if spaced { "\n\n" } else { "\n" })
}

/// A finding takes several lines, so fewer are shown than a table's rows.
fn draw_findings(findings: &[Finding], width: usize, rows: usize) -> Option<String> {
    let shown = &findings[..findings.len().min(rows.div_ceil(2) + 1)];
    let indented = || textwrap::Options::new(width).initial_indent("  ").subsequent_indent("  ");
    let mut lines = Vec::new();
    for Finding { rule, severity, subject, message, evidence } in shown {
        lines.push(cut(&format!("{}: {} [{rule}]", severity.name(), for_terminal(subject)), width));
        lines.push(textwrap::fill(&for_terminal(message), indented()));
        lines.extend((rows > 1).then(|| cut(&format!("  at {}", for_terminal(evidence)), width)));
    }
    let more = findings.len() - shown.len();
    lines.extend(
        (more > 0).then(|| format!("{}, for --table findings", counted(more, "more finding"))),
    );
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn draw_facts(facts: &[(&str, String)], width: usize, wrapped: bool) -> String {
    let indent = " ".repeat(facts.iter().map(|(label, _)| label.len() + 2).fold(12, usize::max));
    let line = |(label, text): &(&str, String)| {
        let line = format!("{label:0$}{1}", indent.len(), for_terminal(text));
        let options = textwrap::Options::new(width).subsequent_indent(&indent);
        if wrapped { textwrap::fill(&line, options) } else { cut(&line, width) }
    };
    facts.iter().map(line).collect::<Vec<_>>().join("\n")
}
