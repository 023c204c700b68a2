//! Tables of named columns, in every style in which tools print them and people save them.
//!
//! `search` finds lines that may be headers, `header` binds one to a declaration, `split` cuts
//! rows, `number` reads them, and `scanner` follows a text from table to table.

mod broken;
pub(crate) mod cells;
pub(crate) mod examples;
pub(crate) mod format;
mod header;
mod lines;
mod number;
mod quotes;
mod rows;
mod scale;
pub(crate) mod scanner;
pub(crate) mod search;
mod split;
mod table;

/// A header with more columns is refused. Nsight Compute's widest have a few thousand.
const MOST_COLUMNS: usize = 65_536;
