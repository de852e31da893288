//! Why a call has no type: which input, which cases were tried, and what could not be shown.

use owl_diagnostics::{Code, Diagnostic, count};

use super::claims::Claim;
use super::inputs::{Secret, exponent_name};
use super::{Call, Outcome};
use crate::checker::{Judge, Scopes};
use crate::env::Entry;
use crate::print::show_kinds;
use crate::rules::{types, values};
use crate::site::Operand;
use crate::term::*;

fn role(position: KeyPosition) -> &'static str {
    match position {
        KeyPosition::Salt => "salt",
        KeyPosition::Ikm => "key material",
    }
}

/// As in "case 0 of the `odh` `es`".
fn title(cx: &Judge, claim: &Claim) -> String {
    let table = match claim.owner {
        Some(id) if matches!(cx.scope().get(id), Entry::Odh(_)) => format!("odh {}", cx.path(id)),
        Some(id) => cx.path(id).to_owned(),
        None => cx.show(claim.input),
    };
    format!("case {} of `{table}`", claim.number)
}

/// The call does not cut the output as this case does.
pub fn wrong_kinds(cx: &Judge, call: Call, title: &str, case: &Case) -> Box<Diagnostic> {
    let message = format!("the kinds of this call are not a prefix of the row of {title}");
    let note = format!("that row has the kinds `{}`", show_kinds(&case.kinds()));
    Box::new(cx.error(Code::KdfSelector, call.span, message).with_note(note))
}

/// No case that fits the call is proved to apply to a secret key.
pub fn no_case(cx: &mut Judge, call: Call, key: &Secret, claims: &[Claim]) -> Box<Diagnostic> {
    if let Some(claim) = claims.iter().find(|claim| cx.proves(claim.applies())) {
        return wrong_kinds(cx, call, &title(cx, claim), &claim.case.body);
    }
    let position = if key.is_salt() { KeyPosition::Salt } else { KeyPosition::Ikm };
    let message = format!(
        "the {} `{}` is a secret key, and no case of its table is proved to apply",
        role(position),
        cx.show(key.operand.value)
    );
    let mut error = cx.error(Code::KdfNoCase, call.span, message);
    let mut wanted = None;
    for claim in claims {
        let parts = claim.applies().conjuncts();
        let refuted = parts.iter().copied().find(|part| cx.proves(part.negated()));
        let missing = refuted.or_else(|| parts.into_iter().find(|&part| !cx.proves(part)));
        let missing = cx.show(missing.unwrap_or(claim.applies()));
        let reason = match refuted {
            Some(_) => format!("needs `{missing}`, which is false here"),
            None if claim.fits(call.slice) => format!("needs `{missing}`, which is not proved"),
            None => {
                format!("may apply, but has the kinds `{}`", show_kinds(&claim.case.body.kinds()))
            }
        };
        if refuted.is_none() && claim.fits(call.slice) {
            wanted.get_or_insert(missing);
        }
        error.notes.push(format!("case {} {reason}", claim.number));
    }
    // The advice names only what is not proved, so it is never a step that the def has taken.
    Box::new(error.with_help(match wanted {
        Some(fact) => {
            format!("make sure of `{fact}` first, or give the table a case for the other inputs")
        }
        None => {
            "pass the inputs that a case expects, or give the table a case for these".to_owned()
        }
    }))
}

/// A case of an `odh` that cuts the output in another way is not proved not to apply.
pub fn other_row(cx: &mut Judge, call: Call, power: &Secret, claims: &[Claim]) -> Box<Diagnostic> {
    let open = claims.iter().find(|claim| !cx.proves(claim.applies().negated()));
    let claim = open.unwrap_or(&claims[0]);
    let mut error = wrong_kinds(cx, call, &title(cx, claim), &claim.case.body);
    error.notes.push(format!(
        "that case applies to the key material `{}` if `{}`, which is not ruled out",
        cx.show(power.operand.value),
        cx.show(claim.applies())
    ));
    Box::new(error.with_help(OTHER_STEP))
}

const OTHER_STEP: &str = "if an `odh` is for another step of the protocol, give its case a \
                          condition on the salt or the info that this call does not meet";

/// An input may be secret, and has no table for its position.
pub fn no_key(
    cx: &mut Judge,
    call: Call,
    input: Operand,
    position: KeyPosition,
) -> Box<Diagnostic> {
    let (shown, ty) = (cx.show(input.value), input.ty.unrefined());
    let declared = ty.as_name().and_then(|name| cx.scope().name_type(name));
    let is_power = ty.as_shared_secret().is_some() || input.value.as_power().is_some();
    let (reason, help) = match (declared, position) {
        (Some(ty), _) => (
            format!("it is declared as `{}`", cx.show(ty)),
            "a `kdf` key goes in the salt, and a `dualkdf` key in the key material".to_owned(),
        ),
        (None, KeyPosition::Ikm) if is_power => flaw_of_power(cx, input),
        (None, KeyPosition::Ikm) if ty.as_name().is_none() => return opaque(cx, input),
        (None, _) => (
            format!("it has the type `{}`", cx.show_type(ty)),
            "a secret salt must be a `kdf` key alone; a `dualkdf` key or a Diffie-Hellman secret \
             goes in the key material"
                .to_owned(),
        ),
    };
    let message = format!(
        "the {} `{shown}` may be secret, and no table says what is derived from it",
        role(position)
    );
    let error = cx.error(Code::KdfNoCase, call.span, message);
    Box::new(error.with_step(input.span, reason).with_help(help))
}

/// Why the rule does not take this for a Diffie-Hellman value, and the cure.
fn flaw_of_power(cx: &mut Judge, power: Operand) -> (String, String) {
    let foreign = (
        "its exponent belongs to another module, whose `odh` declarations are not seen here",
        "derive the key in the module that declares the exponent",
    );
    let foreign = (foreign.0.to_owned(), foreign.1.to_owned());
    let Some([base, exponent]) = power.value.as_power() else { return foreign };
    let shown = cx.show(base);
    let is_public = |cx: &mut Judge| {
        let base = values::infer_in_spec(cx, base, power.span);
        base.is_ok_and(|base| types::is_public_in_every_case(cx, base.ty))
    };
    if !matches!(exponent_name(cx, exponent, power), Ok(Some(_))) {
        let reason = format!("its exponent `{}` is not a `DH` name", cx.show(exponent));
        (reason, "declare the exponent as `name x : DH`, and pass `get(x)`".to_owned())
    } else if !is_public(cx) {
        (format!("its base `{shown}` may be secret"), "raise only a public key".to_owned())
    } else if !cx.proves(base.is_group_element()) {
        let reason = format!("its base `{shown}` is not known to be an element of the group");
        (reason, format!("write `guard is_group_elem({shown}) in` first"))
    } else {
        foreign
    }
}

fn opaque(cx: &Judge, piece: Operand) -> Box<Diagnostic> {
    let message =
        format!("`{}` cannot be key material, since a key could hide in it", cx.show(piece.value));
    let error = cx.error(Code::OpaqueKeyMaterial, piece.span, message);
    let error = error.with_note(format!("it has the type `{}`", cx.show_type(piece.ty)));
    Box::new(error.with_help("join only keys, Diffie-Hellman values and public data"))
}

/// Two inputs give the output different types.
pub fn disagreement(
    cx: &mut Judge,
    call: Call,
    first: &Outcome,
    second: &Outcome,
) -> Box<Diagnostic> {
    let pairs = first.claims.iter().flat_map(|ours| second.claims.iter().map(move |it| [ours, it]));
    let pairs: Vec<_> = pairs.filter(|[ours, theirs]| ours.input != theirs.input).collect();
    let both = |[ours, theirs]: [&Claim; 2]| ours.applies().and(theirs.applies());
    let claims = pairs.iter().copied().find(|&pair| !cx.proves(both(pair).negated()));
    let claims = claims.unwrap_or(pairs[0]);
    let outputs = [first, second].map(|outcome| Output {
        strictness: outcome.hit.strictness,
        ty: OutputType::Unfolded(outcome.hit.ty),
    });
    let (place, sides) = cx.scoped(|cx| difference(cx, "the output".to_owned(), outputs));
    let message = format!("two keys of this call disagree about {place}");
    let mut error = cx.error(Code::KdfDisagreement, call.span, message);
    let ([ours, theirs], [left, right]) = (claims.map(|claim| title(cx, claim)), sides);
    error.notes.extend(match left == right {
        true => {
            vec![format!("{ours} and {theirs} read alike, but are not proved to mean the same")]
        }
        false => vec![format!("{ours} says {left}"), format!("{theirs} says {right}")],
    });
    let is_odh = |id| matches!(cx.scope().get(id), Entry::Odh(_));
    if claims.iter().filter_map(|claim| claim.owner).any(is_odh) {
        error.help = Some(OTHER_STEP.to_owned());
    }
    error
}

/// The first place where two outputs differ, and what each has there.
type Difference = (String, [String; 2]);

fn difference(cx: &mut Judge, place: String, outputs: [Output; 2]) -> Difference {
    use NameTypeKind::{Aead, Kdf};
    let types @ [left, right] = outputs.each_ref().map(|output| cx.scope().unfold(&output.ty));
    if outputs[0].strictness != outputs[1].strictness || left.keyword() != right.keyword() {
        let show = |side: usize| cx.printer().show_output(outputs[side].strictness, types[side]);
        return (place, [0, 1].map(|side| format!("`{}`", show(side))));
    }
    if let Some((ours, theirs)) = left.payload().zip(right.payload()) {
        let is_same = values::is_subtype(cx, ours, theirs) && values::is_subtype(cx, theirs, ours);
        if !is_same || left.keyword() != Keyword::Aead {
            return contrast(cx, format!("the payload of {place}"), ours, theirs);
        }
    }
    match (left.kind(), right.kind()) {
        (Kdf { table: ours }, Kdf { table: theirs }) => {
            difference_of_tables(cx, &place, [ours, theirs])
        }
        (Aead { counter, .. }, Aead { counter: other, .. }) if counter != other => {
            let sides = [counter, other].map(|&id| format!("`{}`", cx.path(id)));
            (format!("the counter of {place}"), sides)
        }
        (Aead { aad, nonce, .. }, Aead { aad: other_aad, nonce: other_nonce, .. }) => {
            let [data, key, count] = ["<data>", "<key>", "<count>"].map(|name| ghost(cx, name));
            let [ours, theirs] = [aad, other_aad].map(|aad| aad.apply(&[], &[data, key]));
            if cx.proves(ours.iff(theirs)) {
                let place = format!("the nonce pattern of {place}");
                return contrast(cx, place, nonce.of(count), other_nonce.of(count));
            }
            contrast(cx, format!("the `aad` condition of {place}"), ours, theirs)
        }
        _ => (place, types.map(|ty| format!("`{}`", cx.show(ty)))),
    }
}

fn ghost(cx: &mut Judge, name: &'static str) -> Value {
    cx.context.add_value(name, Type::ghost())
}

fn difference_of_tables(cx: &mut Judge, place: &str, tables: [&Table; 2]) -> Difference {
    let other = if tables[0].position == KeyPosition::Salt { "<material>" } else { "<salt>" };
    let [other, info, key] = [other, "<info>", "<key>"].map(|name| ghost(cx, name));
    let [left, right] = tables.map(|table| table.cases_for(other, info, key));
    for (number, (left, right)) in left.iter().zip(right.iter()).enumerate() {
        let place = format!("case {number} of {place}");
        if left.indices != right.indices {
            return (place, [left, right].map(|case| count(case.indices, "index")));
        }
        let indices = cx.context.fresh_indices(left.indices);
        let (left, right) = (left.at(&indices), right.at(&indices));
        if !cx.proves(left.condition.iff(right.condition)) {
            let place = format!("the condition of {place}");
            return contrast(cx, place, left.condition, right.condition);
        }
        for (pick, (ours, theirs)) in left.row.iter().zip(&right.row).enumerate() {
            let types = [ours, theirs].map(|output| cx.scope().unfold(&output.ty));
            if ours.strictness != theirs.strictness
                || !values::same_name_type(cx, types[0], types[1])
            {
                let place = format!("output {pick} of {place}");
                return difference(cx, place, [ours.clone(), theirs.clone()]);
            }
        }
        if left.row.len() != right.row.len() {
            return (place, [left, right].map(|case| count(case.row.len(), "output")));
        }
    }
    (format!("the table of {place}"), [left, right].map(|cases| count(cases.len(), "case")))
}

/// Two terms that differ. If they read the same, as when a long text is cut short, the first of
/// their parts that do not.
fn contrast<T: Sorted>(cx: &mut Judge, place: String, left: T, right: T) -> Difference {
    let (mut place, mut terms): (_, [Term; 2]) = (place, [left.into(), right.into()]);
    let whole = terms.map(|term| format!("`{}`", cx.show(term)));
    if whole[0] != whole[1] {
        return (place, whole);
    }
    place = format!("a part of {place}");
    loop {
        if let [Term::NameType(left), Term::NameType(right)] = terms
            && left.is_closed()
            && right.is_closed()
        {
            let strictness = owl_resolve::ir::Strictness::Unmarked;
            let outputs =
                [left, right].map(|ty| Output { strictness, ty: OutputType::Unfolded(ty) });
            return difference(cx, format!("a name type in {place}"), outputs);
        }
        let [ours, theirs] = terms.map(|term| format!("`{}`", cx.show(term)));
        if ours != theirs {
            return (place, [ours, theirs]);
        }
        let mut parts = terms[0].parts().into_iter().zip(terms[1].parts());
        match parts.find(|(left, right)| left != right) {
            Some((left, right)) => terms = [left, right],
            None => return (place, [ours, theirs]),
        }
    }
}
