//! The items of `proofs.rs`: the two laws of each format that the specification lists, and lemmas.

use proc_macro2::Span;
use rustc_hash::FxHashMap;
use verus_syn as syn;

use super::bodies::Bodies;
use super::module::{self, Item};
use super::spec::{Claim, Law, Spec};
use super::{function_name, parameters};
use crate::fault::{Checked, refuse, require};
use crate::types::Type;

const IMPORTS: &[&str] =
    &["crate::spec::*", "owl_runtime::model::*", "owl_runtime::danger::prelude::*"];

/// The laws that the file states.
pub fn read(text: &str, spec: &Spec) -> Checked<Vec<Law>> {
    let [ghost] = module::read(text, IMPORTS, ["owl_runtime::ghost"])?;
    let mut laws = Vec::new();
    for item in module::items(ghost)? {
        let syn::Item::Fn(it) = &item.parsed else {
            return refuse(item.start(), "this file holds only laws and lemmas");
        };
        let name = function_name(&it.sig.ident)?;
        require(spec.find(&name.to_string()).is_none(), name.span(), "this name is taken")?;
        // A private lemma is a step in Verus's proof of a law. It claims nothing, so only its
        // words are screened.
        if item.header()?.iter().take(2).eq(["proof", "fn"]) {
            Bodies::ghost().check_lemma(it)?;
        } else {
            laws.push(read_law(&item, it, spec)?);
        }
    }
    let mut claims: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for law in &laws {
        claims.entry((law.encode, law.decode)).or_default().push(&law.claim);
    }
    for format in &spec.formats {
        let stated = claims.get(&(format.encode, format.decode)).map_or(&[][..], Vec::as_slice);
        let round_trip = Claim::RoundTrip { of: format.of.clone(), fits: format.fits };
        if !(stated.contains(&&round_trip) && stated.contains(&&Claim::Unique)) {
            let decoder = &spec.functions[format.decode].name;
            return refuse(Span::call_site(), format!("`{decoder}` lacks one of its two laws"));
        }
    }
    Ok(laws)
}

fn read_law(item: &Item, it: &syn::ItemFn, spec: &Spec) -> Checked<Law> {
    let (name, header) = (it.sig.ident.clone(), item.header()?);
    let [(x, written)] = &parameters(&it.sig)?[..] else {
        return refuse(name.span(), "a law has one parameter");
    };
    let words: Vec<&str> = header.iter().collect();
    let called =
        words.windows(2).filter(|pair| pair[1] == "(").filter_map(|pair| spec.find(pair[0]));
    let called: Vec<usize> = called.filter(|id| spec.is_codec(*id)).collect();
    let (of, f) = (spec.types.read(written)?, |id: usize| &spec.functions[id].name);
    let (encode, decode, claim, premise) = match called[..] {
        [decode, encode, _] if words.contains(&"is_case") => (
            encode,
            decode,
            Claim::Unique,
            format!("requires is_case({}({x}.val()), 2),", f(decode)),
        ),
        [fits, decode, encode] => {
            let premise = format!("requires holds({}({x}.val())),", f(fits));
            (encode, decode, Claim::RoundTrip { of, fits: Some(fits) }, premise)
        }
        [decode, encode] => (encode, decode, Claim::RoundTrip { of, fits: None }, String::new()),
        _ => return refuse(name.span(), "this is not a law of a codec"),
    };
    let (e, d) = (f(encode), f(decode));
    let (of, conclusion) = match &claim {
        Claim::Unique => (&Type::Public, format!("{e}(payload({d}({x}.val()))) == {x}.val()")),
        Claim::RoundTrip { of, .. } => (of, format!("{d}({e}({x}.val())) == case(2, {x}.val())")),
    };
    let form =
        format!("pub proof fn {name}({x}: {}) {premise} ensures {conclusion}", spec.types.show(of));
    header.must_be(&form, "this law")?;
    Bodies::ghost().check(&it.block)?;
    Ok(Law { name, end: it.block.brace_token.span.close(), encode, decode, claim })
}
