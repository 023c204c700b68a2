//! The tables of each plain format, worked out from its declaration.

use std::sync::LazyLock;

use profsift_formats::{Column, Kind, Role, Schema, Unit, plain};

use crate::report::leaked_schema;

/// The line formats in their order, and then the column formats.
pub(super) static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let lines = plain::LINES.iter().map(|format| format.schema);
    lines.chain(plain::COLUMNS.iter().map(|format| format.schema)).map(Shape::of).collect()
});

pub(super) struct Shape {
    /// The declared columns, and then each record's line and file.
    pub(super) rows: &'static Schema,
    pub(super) means: Option<&'static Schema>,
    pub(super) keys: Vec<usize>,
    /// The place of the cost, or else of the rate.
    pub(super) compared: Option<usize>,
}

impl Shape {
    fn of(format: &'static Schema) -> Self {
        let columns = format.columns;
        let with = |role| (0..columns.len()).filter(move |&place| columns[place].role == role);
        let keys: Vec<_> = with(Role::Key).collect();
        let compared = with(Role::Cost).chain(with(Role::Rate)).next();

        let free =
            |name, other| if columns.iter().any(|it| it.name == name) { other } else { name };
        let place = [
            Column::new(free("line", "source_line"), "The line in the file.", Kind::Integer),
            Column::new(free("file", "source_file"), "The file.", Kind::Text),
        ];
        let rows = leaked_schema(format.name.into(), format.about, [columns, &place].concat());

        let means = compared.map(|compared| {
            let Column { name, unit, role, .. } = columns[compared];
            let figure = |prefix, about| {
                Column::new(format!("{prefix}_{name}").leak(), about, Kind::Float).with_unit(unit)
            };
            let figures = [
                Column::new("rows", "The rows with this key and a finite value.", Kind::Integer)
                    .with_unit(Unit::Count),
                figure("mean", "Their mean, which `diff` compares.").with_role(role),
                figure("min", "The least of them."),
                figure("max", "The greatest of them."),
            ];
            let columns = keys.iter().map(|&place| columns[place]).chain(figures).collect();
            let about = "The format's cost or rate, over the rows that share a key.";
            leaked_schema(format!("{}.means", format.name), about, columns)
        });
        Self { rows, means, keys, compared }
    }
}
