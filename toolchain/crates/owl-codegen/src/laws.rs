//! For each format that can be decoded: decoding undoes encoding, and no two strings decode alike.

use owl_lower::Listing;
use owl_lower::ir::{Codec, Role, Unit};

use crate::lemmas::{Lemmas, USE_STRING_LAWS};

const HEADER: &str = "\
//! Proofs of the laws that `spec` claims for its formats. Only Verus reads them, and nothing here
//! is trusted. Generated; do not edit.

#![allow(unused_imports, unused_variables)]

use crate::spec::*;
use owl_runtime::danger::prelude::*;
use owl_runtime::model::*;

owl_runtime::ghost! {";

/// The text of `src/proofs.rs`: the two laws of each decoder, and their proofs.
pub fn proofs(unit: &Unit) -> Listing {
    let (mut names, mut out) = (unit.taken.clone(), Listing::default());
    out.line(HEADER);
    let mut lemmas = Lemmas::new(unit);
    for decoder in &unit.functions {
        let Role::Codec(Codec::Decode, subject) = &decoder.role else { continue };
        let encode = lemmas.name(Codec::Encode, subject).expect("a decoder comes with its encoder");
        let (decode, ty) = (&decoder.name, unit.rust_type(&unit.held_as(subject)));
        let proofs = lemmas.proofs_of_laws(subject, &mut names, &mut out);
        let [round_trip, injectivity] =
            proofs.unwrap_or_else(|| [USE_STRING_LAWS; 2].map(String::from));

        out.line(format!(
            "\npub proof fn {}(value: {ty})",
            names.snake(&format!("{encode} round trips"))
        ));
        if let Some(fits) = lemmas.name(Codec::Fits, subject) {
            out.line(format!("    requires holds({fits}(value.val())),"));
        }
        out.line(format!("    ensures {decode}({encode}(value.val())) == case(2, value.val()),"));
        proof(&mut out, &round_trip);

        out.line(format!(
            "\npub proof fn {}(bytes: Public)",
            names.snake(&format!("{decode} is injective"))
        ));
        out.line(format!("    requires is_case({decode}(bytes.val()), 2),"));
        out.line(format!("    ensures {encode}(payload({decode}(bytes.val()))) == bytes.val(),"));
        proof(&mut out, &injectivity);
    }
    out.line("\n} // ghost!");
    out
}

fn proof(out: &mut Listing, steps: &str) {
    out.open("{");
    out.line(steps);
    out.close("}");
}
