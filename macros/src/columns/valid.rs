//! Judges a column format's declaration.

use std::collections::HashMap;

use syn::LitStr;

use super::attr::{Declaration, headers, is_required};
use crate::errors::Errors;

pub(super) fn check(declaration: &Declaration) -> syn::Result<()> {
    let Declaration { record, rest, settings } = declaration;
    let mut errors = Errors::default();
    let ident = &record.input.ident;
    if settings.examples.is_empty() {
        errors.at(ident, "add an example with a header and a row: `example = \"A,B\\n1,2\"`");
    }
    if !record.fields.iter().any(is_required) && settings.list("with").next().is_none() {
        let message = "every column is optional, so any header would match; \
                       mark one `#[column(required)]`";
        errors.at(ident, message);
    }
    for field in rest.iter().skip(1) {
        errors.at(field.ident, "only one field can take the rest of the columns");
    }
    for header in rest.iter().flat_map(|field| &field.binding.headers) {
        errors
            .at(header, "the `rest` field takes the columns that have no field, so it has no name");
    }
    check_headers(declaration, &mut errors);
    settings.examples.iter().for_each(|example| check_example(declaration, example, &mut errors));
    errors.finish()
}

fn check_headers(declaration: &Declaration, errors: &mut Errors) {
    let mut owners = HashMap::new();
    for field in &declaration.record.fields {
        for header in headers(field) {
            if plain(&header).is_empty() {
                errors.at(field.ident, "a column's name cannot be empty");
            } else if let Some(owner) = owners.insert(plain(&header), field.name()) {
                errors.at(field.ident, format!("column {header:?} is already read by `{owner}`"));
            }
        }
    }
}

/// Only the names are checked here. The generated test reads the values.
fn check_example(declaration: &Declaration, example: &LitStr, errors: &mut Errors) {
    let text = example.value();
    if text.trim().lines().count() < 2 {
        return errors.at(example, "an example needs a header and, in the next line, a row");
    }
    let text = plain(&text);
    let has = |header: &String| text.contains(&plain(header.split('(').next().unwrap_or(header)));
    for field in declaration.record.fields.iter().filter(|field| is_required(field)) {
        if !headers(field).iter().any(has) {
            let (header, name) = (&headers(field)[0], field.name());
            let advice = format!("add it, or make `{name}` an `Option`");
            errors.at(example, format!("the example has no column {header:?}; {advice}"));
        }
    }
}

/// As the runtime compares names: without letter case, blanks and underscores.
fn plain(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "")
}
