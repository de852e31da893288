//! Prints a lowered program as `src/spec.rs`. This crate is trusted, so it decides nothing: it only
//! chooses names, and how each step is laid out.

#![warn(missing_docs)]

mod citations;
mod docs;
mod guards;
mod interface;
mod phrase;
mod steps;
mod terms;
mod types;
mod variables;

use std::collections::{BTreeMap, HashMap};

use owl_diagnostics::{SourceMap, Span};
use owl_lower::ir::{Codec, Role, Unit};
use owl_lower::{Declarations, Listing};
use owl_resolve::ir::Program;

pub use docs::{escaped, wrapped};

const LAWS: &str = "\
// A row is a type, its encoder, its decoder, and perhaps a test of its parts' lengths. It claims
// that decoding undoes encoding, if the test passes, and that no other bytes decode.
owl_runtime::laws! {";

struct Printer<'a> {
    unit: &'a Unit,
    program: &'a Program,
    declarations: &'a Declarations<'a>,
    sources: &'a SourceMap,
    /// By slot.
    slot_names: Vec<String>,
    cited: citations::Cited,
    out: Listing,
}

/// The text of `src/spec.rs`. `unit` was lowered from `program`, whose text is in `sources`.
pub fn specification(unit: &Unit, program: &Program, sources: &SourceMap) -> Listing {
    let declarations = &Declarations::new(program);
    let (slot_names, out) = (interface::slot_names(unit), Listing::default());
    let mut printer =
        Printer { unit, program, declarations, sources, slot_names, cited: None, out };
    printer.out.line(include_str!("header.txt"));
    printer.functions();
    printer.laws();
    printer.out.line("verus! {");
    unit.types.iter().for_each(|ty| printer.data_type(ty));
    printer.out.origin = None;
    printer.out.line("\n} // verus!\n");
    printer.interface();
    printer.out
}

impl Printer<'_> {
    /// The defs and then the codecs, each after those of its kind that it calls.
    fn functions(&mut self) {
        let (defs, codecs): (Vec<_>, Vec<_>) =
            self.unit.functions.iter().partition(|it| matches!(it.role, Role::Def { .. }));
        // A type is quoted whole before the first of its codecs.
        let mut declared: BTreeMap<_, _> =
            BTreeMap::from_iter(self.unit.types.iter().filter_map(|ty| {
                Some((self.program.member(ty.member).span, self.declarations.get(ty.member)?.span))
            }));
        for (section, functions) in [("defs", defs), ("codecs", codecs)] {
            self.out.line(format!("owl_runtime::{section}! {{\n"));
            for function in functions {
                match (&function.role, declared.remove(&function.span)) {
                    (Role::Def { member, .. }, _) => {
                        let signature = interface::signature(self.declarations, *member);
                        let end = signature.map_or(function.span.end, |it| it.result.span.end);
                        self.cite_whole(Span { end, ..function.span })
                    }
                    (_, Some(declaration)) => self.cite_whole(declaration),
                    (_, None) => self.cite(function.span),
                }
                self.function(function);
                self.out.line("");
            }
            self.out.line(format!("}} // {section}!\n"));
        }
    }

    /// A row for each format that can be decoded.
    fn laws(&mut self) {
        let codecs = self.unit.functions.iter().filter_map(|function| match &function.role {
            Role::Codec(codec, subject) => Some(((*codec, subject), &*function.name)),
            Role::Def { .. } | Role::SecretDecoder(_) => None,
        });
        let names: HashMap<_, _> = codecs.clone().collect();
        self.out.open(LAWS);
        for ((_, subject), _) in codecs.filter(|((codec, _), _)| *codec == Codec::Decode) {
            let own = [Codec::Encode, Codec::Decode, Codec::Fits];
            let own =
                Vec::from_iter(own.iter().filter_map(|it| names.get(&(*it, subject)).copied()));
            let ty = self.unit.rust_type(&self.unit.held_as(subject));
            self.out.line(format!("{ty}: {};", own.join(", ")));
        }
        self.out.close("}\n");
    }
}
