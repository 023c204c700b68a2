//! Writes a struct's table: its columns, their values and its serde output.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, LitStr};

use crate::record::{Field, Record, Role, attributes};
use crate::runtime;

pub(crate) fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Some(attribute) = attributes(&input.attrs, "table").next() else {
        let message = "name the table: `#[table(\"family.name\")]`";
        return Err(syn::Error::new_spanned(&input.ident, message));
    };
    Ok(expand(&Record::read(input)?, &attribute.parse_args::<LitStr>()?.value()))
}

pub(crate) fn expand(record: &Record, name: &str) -> TokenStream {
    let runtime = runtime();
    let (ident, generics, about) = (&record.input.ident, &record.input.generics, &record.about);
    let columns = record.fields.iter().map(column);
    let values = record.fields.iter().map(|Field { ident, ty, .. }| {
        quote_spanned!(ty.span()=> <#ty as ::profsift_formats::Cell>::value(&self.#ident))
    });
    quote! {
        #[automatically_derived]
        impl #generics #runtime::Row for #ident #generics {
            const SCHEMA: &'static #runtime::Schema =
                &#runtime::Schema::new(#name, #about, &[#(#columns),*]);

            fn values(&self) -> ::std::vec::Vec<#runtime::Value<'_>> {
                ::std::vec![#(#values),*]
            }
        }
    }
}

pub(crate) fn expand_serialize(input: &DeriveInput) -> TokenStream {
    let runtime = runtime();
    let (ident, generics) = (&input.ident, &input.generics);
    quote! {
        #[automatically_derived]
        impl #generics #runtime::serde::Serialize for #ident #generics {
            fn serialize<S: #runtime::serde::Serializer>(
                &self,
                serializer: S,
            ) -> ::core::result::Result<S::Ok, S::Error> {
                #runtime::serialize_row(self, serializer)
            }
        }
    }
}

/// The table of a rejected declaration.
pub(crate) fn stub(input: &DeriveInput) -> TokenStream {
    expand(&Record { input, about: String::new(), fields: Vec::new() }, "")
}

fn column(field: &Field) -> TokenStream {
    let runtime = runtime();
    let Field { column, about, ty, .. } = field;
    let kind = quote_spanned!(ty.span()=> <#ty as ::profsift_formats::Cell>::KIND);
    let unit = field.unit.as_ref().map(|unit| quote!(.with_unit(#runtime::Unit::#unit)));
    let role = field.role.map(|role| match role {
        Role::Key => quote!(.with_role(#runtime::Role::Key)),
        Role::Cost => quote!(.with_role(#runtime::Role::Cost)),
        Role::Rate => quote!(.with_role(#runtime::Role::Rate)),
    });
    quote!(#runtime::Column::new(#column, #about, #kind) #unit #role)
}
