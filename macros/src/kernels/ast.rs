//! Reads entries of the form `Name: Collective + trait + trait, "2.27.0".."2.29.7";`.

use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, LitStr, Token};

pub(super) const COLLECTIVES: [&str; 3] = ["AllReduce", "AllGather", "ReduceScatter"];
pub(super) const TRAITS: [&str; 5] = ["ll", "multicast_store", "multicast_load", "tma", "network"];

pub(super) struct List(pub(super) Vec<Kernel>);

pub(super) struct Kernel {
    pub(super) docs: Vec<Attribute>,
    pub(super) name: Ident,
    pub(super) collective: Ident,
    pub(super) traits: Vec<Ident>,
    pub(super) since: Release,
    /// The first release without it.
    pub(super) until: Option<Release>,
}

pub(super) struct Release {
    pub(super) text: LitStr,
    pub(super) numbers: [u16; 3],
}

impl Kernel {
    pub(super) fn find_trait(&self, name: &str) -> Option<&Ident> {
        self.traits.iter().find(|own| *own == name)
    }

    pub(super) fn is_in(&self, release: [u16; 3]) -> bool {
        self.since.numbers <= release && self.until.as_ref().is_none_or(|end| release < end.numbers)
    }
}

impl Parse for List {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self(input.parse_terminated(Kernel::parse, Token![;])?.into_iter().collect()))
    }
}

impl Parse for Kernel {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (docs, name) = (Attribute::parse_outer(input)?, input.parse()?);
        input.parse::<Token![:]>()?;
        let collective = input.parse()?;
        let mut traits = Vec::new();
        while input.parse::<Option<Token![+]>>()?.is_some() {
            traits.push(input.parse()?);
        }
        input.parse::<Token![,]>()?;
        let since = input.parse()?;
        input.parse::<Token![..]>()?;
        let until = input.peek(LitStr).then(|| input.parse()).transpose()?;
        Ok(Self { docs, name, collective, traits, since, until })
    }
}

impl Parse for Release {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let text: LitStr = input.parse()?;
        let parts: Option<Vec<u16>> = text.value().split('.').map(|it| it.parse().ok()).collect();
        match parts.and_then(|parts| parts.try_into().ok()) {
            Some(numbers) => Ok(Self { text, numbers }),
            None => Err(syn::Error::new(text.span(), "expected a release such as \"2.27.3\"")),
        }
    }
}
