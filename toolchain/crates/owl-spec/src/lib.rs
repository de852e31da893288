//! Prints a lowered program as `src/spec.rs`. This crate is trusted, so it decides nothing: each
//! construct of the lowered form has one spelling.

mod docs;
mod guards;
mod interface;
mod laws;
mod lemmas;
mod trees;
mod types;

use owl_diagnostics::SourceMap;
use owl_lower::Listing;
use owl_lower::ir::Unit;
use owl_resolve::ir::Program;

pub use docs::escaped;

const HEADER: &str = "\
//! The specification: what each def may do, as a tree of effects, and what each wire format is. \
                      It is trusted, and
//! `code` is verified against it. Generated from the Owl program; do not edit.

#![allow(unused_imports, unused_variables, rustdoc::bare_urls)]
#![allow(clippy::disallowed_names, clippy::enum_variant_names, clippy::large_enum_variant)]

use owl_runtime::danger::prelude::*;
use owl_runtime::model::*;

verus! {";

struct Printer<'a> {
    unit: &'a Unit,
    program: &'a Program,
    sources: &'a SourceMap,
    out: Listing,
}

pub fn specification(unit: &Unit, program: &Program, sources: &SourceMap) -> Listing {
    let mut printer = Printer { unit, program, sources, out: Listing::default() };
    printer.out.line(HEADER);
    unit.types.iter().for_each(|ty| printer.data_type(ty));
    printer.out.origin = None;
    printer.out.line("\n} // verus!\n\nowl_runtime::ghost! {");
    unit.functions.iter().for_each(|function| printer.function(function));
    printer.laws();
    printer.out.origin = None;
    printer.out.line("\n} // ghost!\n");
    printer.interface();
    printer.out
}
