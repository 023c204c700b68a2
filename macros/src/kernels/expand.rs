//! Writes `Kernel` and `Mask`. The caller has `Collective` and `Version` in scope.

use std::collections::BTreeSet;

use heck::ToShoutySnakeCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::ast::{COLLECTIVES, Kernel, TRAITS};

pub(super) fn expand(kernels: &[Kernel]) -> TokenStream {
    let (kernel, mask) = (kernel_enum(kernels), masks(kernels));
    quote!(#kernel #mask)
}

fn kernel_enum(kernels: &[Kernel]) -> TokenStream {
    let variants: Vec<_> = kernels.iter().map(|kernel| &kernel.name).collect();
    let names: Vec<_> = variants.iter().map(ToString::to_string).collect();
    let docs = kernels.iter().map(|Kernel { docs, .. }| quote!(#(#docs)*));
    quote! {
        /// A kernel for buffers in symmetric memory, in the order that breaks ties.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(non_camel_case_types)]
        #[non_exhaustive]
        pub enum Kernel { #(#docs #variants,)* }

        impl Kernel {
            /// The kernels of every release.
            pub const ALL: &'static [Self] = &[#(Self::#variants),*];

            /// The name in logs and in `NCCL_SYM_KERNEL`.
            pub const fn name(self) -> &'static str {
                match self { #(Self::#variants => #names,)* }
            }

            /// The kernel with exactly this name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { #(#names => Some(Self::#variants),)* _ => None }
            }
        }
    }
}

fn masks(kernels: &[Kernel]) -> TokenStream {
    let mask = |has: &dyn Fn(&Kernel) -> bool| {
        let bits = kernels.iter().enumerate().filter(|(_, kernel)| has(kernel));
        let bits: u32 = bits.map(|(bit, _)| 1 << bit).sum();
        quote!(Self(#bits))
    };
    let of_traits = TRAITS.map(|name| {
        let constant = format_ident!("{}", name.to_shouty_snake_case());
        let value = mask(&|kernel| kernel.find_trait(name).is_some());
        quote!(pub(crate) const #constant: Self = #value;)
    });
    let of_collectives = COLLECTIVES.map(|name| {
        let (variant, value) = (format_ident!("{name}"), mask(&|kernel| kernel.collective == name));
        quote!(Collective::#variant => #value,)
    });
    let ends = kernels.iter().flat_map(|kernel| [Some(&kernel.since), kernel.until.as_ref()]);
    let changes: BTreeSet<_> = ends.flatten().map(|release| release.numbers).collect();
    let of_releases = changes.into_iter().rev().map(|release @ [major, minor, patch]| {
        let value = mask(&|kernel| kernel.is_in(release));
        quote!(if version >= Version::new(#major, #minor, #patch) { return #value; })
    });
    quote! {
        /// A set of kernels, with one bit for each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct Mask(u32);

        impl Mask {
            #(#of_traits)*

            pub(crate) const fn of_collective(collective: Collective) -> Self {
                match collective { #(#of_collectives)* _ => Self(0) }
            }

            pub(crate) fn of_release(version: Version) -> Self {
                #(#of_releases)*
                Self(0)
            }

            pub(crate) const fn has(self, kernel: Kernel) -> bool {
                self.0 >> kernel as u32 & 1 == 1
            }
        }
    }
}
