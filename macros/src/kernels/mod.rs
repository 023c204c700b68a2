//! NCCL's symmetric kernels: from one list to the enum, the names and the bit masks.

mod ast;
mod expand;
mod valid;

use proc_macro2::TokenStream;

pub(crate) fn generate(input: TokenStream) -> syn::Result<TokenStream> {
    let list: ast::List = syn::parse2(input)?;
    valid::check(&list.0)?;
    Ok(expand::expand(&list.0))
}
