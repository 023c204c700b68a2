//! Finds contradictions in the list of kernels.

use super::ast::{COLLECTIVES, Kernel, TRAITS};
use crate::errors::Errors;

/// NCCL's names spell out what a kernel does, so a name and its traits must agree.
const MARKS: [(&str, &[&str]); 4] = [
    ("LL", &["ll"]),
    ("LDMC", &["multicast_load"]),
    ("MC", &["multicast_store", "multicast_load"]),
    ("Tma", &["tma"]),
];

pub(super) fn check(kernels: &[Kernel]) -> syn::Result<()> {
    let mut errors = Errors::default();
    for (index, kernel) in kernels.iter().enumerate() {
        if kernels[..index].iter().any(|earlier| earlier.name == kernel.name) {
            errors.at(&kernel.name, format!("`{}` is already listed", kernel.name));
        }
        if index == u32::BITS as usize {
            errors.at(&kernel.name, "a mask has room for 32 kernels");
        }
        if let Some(until) = kernel.until.as_ref().filter(|it| it.numbers <= kernel.since.numbers) {
            errors.at(&until.text, "no release has this kernel: its range ends before it starts");
        }
        check_collective(kernel, &mut errors);
        check_traits(kernel, &mut errors);
    }
    errors.finish()
}

fn check_collective(kernel: &Kernel, errors: &mut Errors) {
    let Kernel { name, collective, .. } = kernel;
    if !COLLECTIVES.iter().any(|known| collective == known) {
        errors.at(collective, format!("expected one of {}", COLLECTIVES.join(", ")));
    } else if !name.to_string().starts_with(&format!("{collective}_")) {
        errors.at(collective, format!("by its name, `{name}` is no kernel for {collective}"));
    }
    if let Some(load) = kernel.find_trait("multicast_load").filter(|_| collective == "AllGather") {
        errors.at(load, "a multicast load reduces, and AllGather does not");
    }
}

fn check_traits(kernel: &Kernel, errors: &mut Errors) {
    for (index, own) in kernel.traits.iter().enumerate() {
        if !TRAITS.iter().any(|known| own == known) {
            errors.at(own, format!("expected one of {}", TRAITS.join(", ")));
        } else if kernel.traits[..index].contains(own) {
            errors.at(own, format!("`{own}` is given twice"));
        }
    }
    let name = &kernel.name;
    for (mark, traits) in MARKS {
        let given = traits.iter().find_map(|wanted| kernel.find_trait(wanted));
        match (name.to_string().contains(mark), given) {
            (true, None) => {
                let needed = traits.join("` or `");
                errors.at(name, format!("a name with `{mark}` needs the trait `{needed}`"));
            }
            (false, Some(given)) => {
                errors.at(given, format!("a kernel with `{given}` has `{mark}` in its name"));
            }
            _ => {}
        }
    }
}
