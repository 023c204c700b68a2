//! Ascend's `msprof`: captures of single launches, and the tasks of a whole program.
//!
//! `read` turns one file of a capture into a `piece`, and `launch` joins the pieces of a folder.

mod findings;
mod launch;
mod piece;
mod place;
mod read;
mod screen;
mod tables;
mod tasks;

use std::collections::BTreeMap;

use profsift_formats::{Row, Schema};
use serde::{Deserialize, Serialize};

use self::piece::Piece;
pub(super) use self::place::refuse_simulator;
pub(super) use self::read::FAMILY as CAPTURES;
use self::tables::{CoreRow, LaunchRow, MetricRow, OpRow, PipeRow};
pub(super) use self::tasks::{FAMILY as TASKS, Tasks};
use super::{Analysis, Request};
use crate::report::Rule;
use crate::{Error, Report};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Captures {
    /// By folder, and then by the time in the files' names.
    pieces: BTreeMap<(String, String), Piece>,
    /// The rows of `msprof.values`.
    values: u64,
}

impl Analysis for Captures {
    const TABLES: &[&Schema] =
        &[LaunchRow::SCHEMA, OpRow::SCHEMA, MetricRow::SCHEMA, PipeRow::SCHEMA, CoreRow::SCHEMA];
    const STREAMS: &[&Schema] = &[read::ValueRow::SCHEMA];
    const RULES: &[Rule] = findings::RULES;

    fn merge(&mut self, later: Self) {
        self.values += later.values;
        for (key, piece) in later.pieces {
            self.pieces.entry(key).or_default().merge(piece);
        }
    }

    fn report(&self, request: &Request, report: &mut Report) -> Result<(), Error> {
        if self.pieces.is_empty() {
            return Ok(());
        }
        let joined = launch::join(&self.pieces);
        let launches = launch::launches(&joined);
        let ops = launch::by_op(&launches);
        report.streams.push((read::ValueRow::SCHEMA, self.values));
        report.warnings.extend(launch::gaps(&launches));
        report.findings.extend(findings::find(&launches, &ops));
        if request.wants::<LaunchRow>() {
            report.add(launches.iter().filter_map(LaunchRow::of));
        }
        if request.wants::<OpRow>() {
            report.add(ops.iter().map(OpRow::of));
        }
        if request.wants::<MetricRow>() {
            report.add(launches.iter().flat_map(MetricRow::all));
        }
        if request.wants::<PipeRow>() {
            report.add(launches.iter().flat_map(PipeRow::all));
        }
        if request.wants::<CoreRow>() {
            report.add(launches.iter().flat_map(CoreRow::all));
        }
        if request.options.table.is_none() {
            screen::add(&ops, report);
        }
        Ok(())
    }
}
