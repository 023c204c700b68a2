//! The tables that summarise NCCL's records, made after the last merge.

mod benchmarks;
mod choices;
mod patterns;
mod setup;
mod unique;

use profsift_formats::{Row, Schema};

use self::benchmarks::BenchmarkRow;
pub(super) use self::choices::ChoiceRow;
pub(super) use self::patterns::PatternRow;
use self::setup::RankRow;
pub(super) use self::setup::{LinkRow, SettingRow, WarningGroupRow};
use self::unique::UniqueRow;
use super::Summary;
use crate::Report;
use crate::analysis::Request;

macro_rules! tables {
    ($($row:ident),+) => {
        pub(super) const ALL: &[&Schema] = &[ChoiceRow::SCHEMA, $($row::SCHEMA),+];

        pub(super) fn add(summary: &Summary, request: &Request, report: &mut Report) {
            $(if request.wants::<$row>() {
                report.add($row::all(summary));
            })+
            if request.wants::<ChoiceRow>() {
                report.add(ChoiceRow::all(summary, request.options));
            }
        }
    };
}

tables!(PatternRow, BenchmarkRow, UniqueRow, RankRow, LinkRow, SettingRow, WarningGroupRow);
