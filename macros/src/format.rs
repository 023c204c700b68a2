//! `#[derive(Format)]`: picks the kind of format that a declaration describes.

use proc_macro2::TokenStream;
use syn::{Data, DeriveInput};

use crate::line;

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let expanded = match &input.data {
        Data::Enum(members) => line::family::derive(input, members),
        _ => line::derive(input),
    };
    expanded.unwrap_or_else(|error| {
        let mut tokens = error.into_compile_error();
        tokens.extend(line::stub(input));
        tokens
    })
}
