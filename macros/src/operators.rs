//! Turns the declaration of operators into a list and a lookup.
//!
//! A line is `Class [marks] formula => names;`, where `_` stands for no formula.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Token, bracketed, token};

use crate::errors::Errors;

/// Each mark, with what goes before and after a name to make the spellings that it adds.
const MARKS: &[(&str, &[(&str, &str)])] = &[
    ("in_place", &[("", "_")]),
    ("dunder", &[("__", "__"), ("__i", "__"), ("__r", "__")]),
    ("foreach", &[("_foreach_", ""), ("_foreach_", "_")]),
    ("python", &[]),
    ("wrapper", &[]),
];

pub(crate) struct Table(Punctuated<Line, Token![;]>);

struct Line {
    class: Ident,
    marks: Vec<Ident>,
    formula: Expr,
    names: Vec<Ident>,
}

impl Parse for Table {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Punctuated::parse_terminated(input).map(Self)
    }
}

impl Parse for Line {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let class = input.parse()?;
        let mut marks = Vec::new();
        if input.peek(token::Bracket) {
            let inside;
            bracketed!(inside in input);
            marks = words(&inside)?;
        }
        let formula = input.parse()?;
        let arrow: Token![=>] = input.parse()?;
        let names = words(input)?;
        if names.is_empty() {
            return Err(syn::Error::new_spanned(arrow, "name at least one operator after `=>`"));
        }
        Ok(Self { class, marks, formula, names })
    }
}

/// Words up to a semicolon. Some operators are named like Rust's keywords.
fn words(input: ParseStream) -> syn::Result<Vec<Ident>> {
    let more = || (!input.is_empty() && !input.peek(Token![;])).then(|| Ident::parse_any(input));
    std::iter::from_fn(more).collect()
}

impl Line {
    fn has(&self, mark: &str) -> bool {
        self.marks.iter().any(|own| own == mark)
    }

    fn spellings(&self, name: &Ident) -> Vec<String> {
        let affixes = MARKS.iter().filter(|(mark, _)| self.has(mark)).flat_map(|mark| mark.1);
        let affixes = [("", "")].iter().chain(affixes);
        affixes.map(|(before, after)| format!("{before}{name}{after}")).collect()
    }
}

impl Table {
    pub(crate) fn expand(&self) -> syn::Result<TokenStream> {
        self.check()?;
        let (operators, arms): (Vec<_>, Vec<_>) = (self.operators().enumerate())
            .map(|(index, (line, name))| {
                let (class, spellings) = (&line.class, line.spellings(name));
                let (name, python, wrapper) =
                    (name.to_string(), line.has("python"), line.has("wrapper"));
                let formula = match &line.formula {
                    Expr::Infer(_) => quote!(None),
                    formula => quote!(Some(#formula)),
                };
                let operator = quote!(Operator {
                    name: #name,
                    spellings: &[#(#spellings),*],
                    class: Class::#class,
                    formula: #formula,
                    fits_python: #python,
                    is_wrapper: #wrapper,
                });
                (operator, quote!(#(#spellings)|* => #index,))
            })
            .unzip();
        Ok(quote! {
            static OPERATORS: &[Operator] = &[#(#operators),*];

            fn lookup(spelling: &str) -> Option<&'static Operator> {
                Some(&OPERATORS[match spelling { #(#arms)* _ => return None }])
            }
        })
    }

    fn operators(&self) -> impl Iterator<Item = (&Line, &Ident)> {
        self.0.iter().flat_map(|line| line.names.iter().map(move |name| (line, name)))
    }

    fn check(&self) -> syn::Result<()> {
        let mut errors = Errors::default();
        let known: Vec<_> = MARKS.iter().map(|(mark, _)| *mark).collect();
        for mark in self.0.iter().flat_map(|line| &line.marks) {
            if !known.iter().any(|known| mark == known) {
                errors.at(mark, format!("there is no mark `{mark}`; use {}", known.join(", ")));
            }
        }
        let mut owners = HashMap::new();
        for (line, name) in self.operators() {
            let claims = line.spellings(name).into_iter();
            let clashes: Vec<_> = claims
                .filter_map(|spelling| {
                    Some((owners.insert(spelling.clone(), (line, name))?, spelling))
                })
                .collect();
            if let Some(((Line { class, .. }, owner), spelling)) = clashes.first() {
                let message = format!("`{spelling}` is already claimed by `{owner}` in {class}");
                errors.at(name, message);
            }
        }
        errors.finish()
    }
}
