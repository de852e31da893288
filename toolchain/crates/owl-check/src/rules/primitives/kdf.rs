//! Key derivation. Every secret among the inputs must be a key whose table says what the output is.

use owl_diagnostics::{Code, Diagnostic, Span, count};
use owl_resolve::ir::{MemberId, Selector, Slice, Strictness};

use super::salts::{account_for_named_salt, is_unclaimed};
use crate::checker::{Checked, Elaborator, Scopes};
use crate::env::{Entry, Scope};
use crate::faults::SideCondition;
use crate::rules::{explain, formation, types, values};
use crate::site::Operand;
use crate::term::*;

/// What is written in a call's angle brackets, and where.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    /// The cases to try for a key in the salt, and for one in the key material.
    pub salt: &'a [Selector],
    pub ikm: &'a [Selector],
    pub slice: &'a Slice,
    pub span: Span,
}

/// One call, for one combination of its inputs' leaves.
struct Call<'a> {
    hints: Hints<'a>,
    odh: Vec<OdhCase>,
    salt: Operand,
    /// Of the key material.
    pieces: Vec<Operand>,
    inputs: KdfInputs,
}

/// The case of an `odh` declaration that a selector names.
struct OdhCase {
    id: MemberId,
    names: [Name; 2],
    table: Table,
    case: Case,
}

impl OdhCase {
    fn is_secret_of(&self, piece: Operand) -> Prop {
        let [first, second] = self.names;
        piece.value.equals(first.shared_with(second))
    }
}

/// What a case that applies says of the chosen slice.
#[derive(Clone, Copy)]
struct Hit {
    strictness: Strictness,
    ty: NameType,
    name: Name,
}

impl Call<'_> {
    fn hit(&self, scope: Scope, case: &Case) -> Hit {
        let pick = self.hints.slice.pick;
        let output = &case.row[pick];
        let ty = scope.unfold(&output.ty);
        Hit { strictness: output.strictness, ty, name: case.name(pick, ty, self.inputs) }
    }
}

/// ```text
/// public info      some input is a secret key, and a case of its table gives the slice the name type N
///        every other key agrees on N      every other piece of the inputs is harmless
/// ───────────────────────────────────────────────────────────────────────────────────────────────────
///                      kdf(salt, ikm, info) : Name(KDF<N>(salt, ikm, info))
/// ```
///
/// If all is harmless, the output is public. Assumes that the KDF is a pseudorandom function of a
/// key in either position, and PRF-ODH for a Diffie-Hellman secret. The rule is applied once for
/// each way in which the keys may be corrupt. `written_salt` is the salt's type before it was split
/// into leaves.
pub fn kdf(
    cx: &mut Elaborator,
    hints: Hints,
    written_salt: Type,
    [salt, ikm, info]: [Operand; 3],
) -> Checked<Type> {
    explain::require_public(cx, info, "the info of a `kdf`")?;
    let inputs = KdfInputs { salt: salt.value, ikm: ikm.value, info: info.value };
    let mut call = Call { hints, odh: Vec::new(), salt, pieces: pieces(cx, ikm)?, inputs };
    for selector in hints.ikm {
        call.odh.extend(odh_case(cx, selector, &call)?);
    }
    let mut keys = key_names(written_salt);
    for &piece in &call.pieces {
        match key_names(piece.ty) {
            names if names.is_empty() => keys.extend(local_exponent(cx, piece)?),
            names => keys.extend(names),
        }
    }
    keys.extend(call.odh.iter().flat_map(|odh| odh.names));
    let (length, value) =
        (Value::size(slice_length(hints.slice)), Value::gkdf(hints.slice, inputs));
    split_on_keys(cx, &keys, &mut |cx| Ok(derive(cx, &call)?.of_length(length).equal_to(value)))
}

fn key_names(ty: Type) -> Vec<Name> {
    let ty = ty.unrefined();
    ty.as_name().into_iter().chain(ty.as_shared_secret().into_iter().flatten()).collect()
}

fn split_on_keys(
    cx: &mut Elaborator,
    keys: &[Name],
    rule: &mut dyn FnMut(&mut Elaborator) -> Checked<Type>,
) -> Checked<Type> {
    match keys {
        [] => rule(cx),
        [key, rest @ ..] => cx.split(key.corrupt(), &mut |cx, _| split_on_keys(cx, rest, rule)),
    }
}

/// The key material, cut at each `++` into pieces in which no key can hide.
fn pieces(cx: &mut Elaborator, ikm: Operand) -> Checked<Vec<Operand>> {
    use TypeKind::{Const, SharedSecret};
    let (mut pieces, mut rest) = (Vec::new(), vec![ikm.value]);
    while let Some(value) = rest.pop() {
        cx.spend(1000)?;
        if let Some([left, right]) = value.as_concat() {
            rest.extend([right, left]);
            continue;
        }
        let piece = values::infer_in_spec(cx, value, ikm.span)?;
        let ty = piece.ty.unrefined();
        let is_whole = matches!(value.kind(), ValueKind::Get { .. } | ValueKind::Bytes { .. })
            || value.as_dh_public_key().is_some()
            || value.as_power().is_some()
            || matches!(ty.kind(), TypeKind::Name { .. } | SharedSecret { .. } | Const { .. })
            || ty.as_public_key(PublicKey::DhPk).is_some()
            || cx.proves(value.is_group_element());
        if !is_whole {
            let message = format!(
                "`{}` cannot be key material, since a key could hide in it",
                cx.show(value)
            );
            let help = "join only names, constants and group elements; check the last with `guard \
                        is_group_elem(x)`";
            return Err(Box::new(
                cx.error(Code::OpaqueKeyMaterial, ikm.span, message).with_help(help),
            ));
        }
        pieces.push(piece);
    }
    Ok(pieces)
}

/// The exponent, if this is a public group element raised to a name of this module, whose `odh`s
/// are all known.
fn local_exponent(cx: &mut Elaborator, piece: Operand) -> Checked<Option<Name>> {
    if let Some([base, exponent]) = piece.value.as_power() {
        let exponent = values::infer_in_spec(cx, exponent, piece.span)?;
        match values::as_name(cx, exponent)? {
            Some((_, ty)) if ty.keyword() != Keyword::Dh => return Ok(None),
            Some((name, _))
                if values::is_local(cx, name)
                    && values::is_public_element(cx, base, piece.span)? =>
            {
                return Ok(Some(name));
            }
            _ => {}
        }
    }
    Ok(piece
        .ty
        .unrefined()
        .as_shared_secret()
        .into_iter()
        .flatten()
        .rfind(|&name| values::is_local(cx, name)))
}

fn odh_case(cx: &Elaborator, selector: &Selector, call: &Call) -> Checked<Option<OdhCase>> {
    let Some((id, indices)) = &selector.odh else { return Ok(None) };
    let Entry::Odh(odh) = cx.scope().get(*id) else { unreachable!("the resolver checks kinds") };
    let indices = formation::indices(cx, indices, call.hints.span)?;
    let (names @ [first, second], table) = (odh.names.at(&indices), odh.table.at(&indices));
    let cases = table.cases_for(call.inputs.salt, call.inputs.info, first.shared_with(second));
    let Some(case) = cases.get(selector.case) else {
        let message = format!("`{}` has no case {}", cx.path(*id), selector.case);
        return Err(cx.error(Code::KdfSelector, call.hints.span, message));
    };
    Ok(Some(OdhCase { id: *id, names, table, case: select(cx, case, selector, call.hints)? }))
}

/// The call must cut the output as the case does, or a public slice could overlap a secret one.
fn select(cx: &Elaborator, case: &Bind<Case>, selector: &Selector, hints: Hints) -> Checked<Case> {
    let number = selector.case;
    if case.indices != selector.indices.len() {
        let message = format!(
            "case {number} takes {}, not {}",
            count(case.indices, "index"),
            selector.indices.len()
        );
        return Err(cx.error(Code::KdfSelector, hints.span, message));
    }
    let case = case.at(&cx.site().indices(selector.indices.iter().copied()));
    if !case.kinds().starts_with(&hints.slice.kinds) {
        let row: Vec<_> = case
            .row
            .iter()
            .map(|output| {
                cx.printer().show_output(output.strictness, cx.scope().unfold(&output.ty))
            })
            .collect();
        let message =
            format!("the kinds of this call are not a prefix of the row of case {number}");
        let error = cx.error(Code::KdfSelector, hints.span, message);
        return Err(Box::new(error.with_note(format!("that row is `{}`", row.join(" || ")))));
    }
    Ok(case)
}

/// The type of the output in one corruption case.
fn derive(cx: &mut Elaborator, call: &Call) -> Checked<Type> {
    let mut hits = key_hits(cx, call.salt, KeyPosition::Salt, call)?;
    if hits.is_empty() && !cx.site().is_trusting && !types::is_public(cx, call.salt.ty) {
        return Err(unaccounted(cx, call.salt, "salt", call));
    }
    for &piece in &call.pieces {
        let piece = values::infer_in_spec(cx, piece.value, piece.span)?;
        let mut own = key_hits(cx, piece, KeyPosition::Ikm, call)?;
        own.extend(odh_hits(cx, piece, call)?);
        if own.is_empty() && !is_harmless(cx, piece, call)? {
            return Err(unaccounted(cx, piece, "key material", call));
        }
        hits.extend(own);
    }
    let Some(&Hit { strictness, ty, name }) = hits.first() else { return Ok(Type::public_data()) };
    for other in &hits[1..] {
        let agrees = other.strictness == strictness && values::same_name_type(cx, ty, other.ty);
        if !agrees && !cx.is_unreachable() {
            let first = cx.printer().show_output(strictness, ty);
            let second = cx.printer().show_output(other.strictness, other.ty);
            let message = format!(
                "two keys of this call disagree about its output: `{first}` and `{second}`"
            );
            return Err(cx.error(Code::KdfDisagreement, call.hints.span, message));
        }
    }
    let secrecy = match strictness {
        Strictness::Strict => name.secret(),
        Strictness::Public => name.corrupt(),
        Strictness::Unmarked => Prop::truth(true),
    };
    let flows = types::payload_flows(cx, name, ty);
    Ok(Type::name(name).such_that(|_| secrecy.and(flows)))
}

/// The selected cases that apply, if `key` is a secret name whose table is for this position.
fn key_hits(
    cx: &mut Elaborator,
    key: Operand,
    position: KeyPosition,
    call: &Call,
) -> Checked<Vec<Hit>> {
    let selectors = match position {
        KeyPosition::Salt => call.hints.salt,
        KeyPosition::Ikm => call.hints.ikm,
    };
    let mut hits = Vec::new();
    for selector in selectors.iter().filter(|selector| selector.odh.is_none()) {
        let Some((name, ty)) = values::as_name(cx, key)? else { break };
        let Some(table) = ty.table().filter(|table| table.position == position) else { break };
        let cases = table.cases_for(position.other(call.inputs), call.inputs.info, key.value);
        let Some(case) = cases.get(selector.case) else { continue };
        let case = select(cx, case, selector, call.hints)?;
        let is_secret = key.ty.states(name.secret()) || !explain::decide_corruption(cx, name, key)?;
        if is_secret && (cx.proves(case.condition) || SideCondition::CaseApplies.is_off()) {
            if position == KeyPosition::Ikm {
                account_for_named_salt(
                    cx,
                    name.as_declared().map(|(id, _)| id),
                    table,
                    key.value,
                    call.inputs,
                );
            }
            hits.push(call.hit(cx.scope(), &case));
        }
    }
    Ok(hits)
}

/// The selected `odh` cases that apply, where the piece is the secret of two names that are both
/// secret.
fn odh_hits(cx: &mut Elaborator, piece: Operand, call: &Call) -> Checked<Vec<Hit>> {
    let mut hits = Vec::new();
    for odh in &call.odh {
        // The piece's form matters too: if a secret chose which `odh` it belongs to, the output
        // would show that.
        if odh
            .names
            .iter()
            .all(|name| cx.proves(name.secret()) || SideCondition::SecretExponents.is_off())
            && cx.proves(odh.is_secret_of(piece))
            && cx.proves(odh.case.condition)
            && !values::exponents(cx, piece)?.is_empty()
        {
            account_for_named_salt(cx, Some(odh.id), &odh.table, piece.value, call.inputs);
            hits.push(call.hit(cx.scope(), &odh.case));
        }
    }
    Ok(hits)
}

/// Public; or a Diffie-Hellman value that no `odh` claims for these inputs, or one with a corrupt
/// half. PRF-ODH lets the adversary ask for the output of such a call.
fn is_harmless(cx: &mut Elaborator, piece: Operand, call: &Call) -> Checked<bool> {
    if cx.site().is_trusting || types::is_public(cx, piece.ty) {
        return Ok(true);
    }
    let Some(exponent) = local_exponent(cx, piece)? else { return Ok(false) };
    let is_broken = |odh: &OdhCase| {
        odh.names.iter().any(|name| cx.proves(name.corrupt())) && cx.proves(odh.is_secret_of(piece))
    };
    if call.odh.iter().any(is_broken) {
        return Ok(true);
    }
    Ok(is_unclaimed(cx, KdfInputs { ikm: piece.value, ..call.inputs }, exponent))
}

fn unaccounted(cx: &Elaborator, secret: Operand, role: &str, call: &Call) -> Box<Diagnostic> {
    let message = format!(
        "the {role} `{}` may be secret, and no selected case is proved to apply to it",
        cx.show(secret.value)
    );
    let error = cx.error(Code::KdfNoCase, call.hints.span, message);
    let error =
        error.with_step(secret.span, format!("it has the type `{}`", cx.show_type(secret.ty)));
    if secret.value.as_power().is_some() && secret.ty.unrefined().as_shared_secret().is_none() {
        return Box::new(error.with_help(
            "for a peer's unauthenticated key `h`, write `guard is_group_elem(h)`, and split with \
             `pcase h == dhpk(get(peer))` for each peer that an `odh` names",
        ));
    }
    Box::new(error.with_help(
        "select the case whose condition holds: a `kdf` key goes in the salt, a `dualkdf` key or \
         an `odh` secret in the key material",
    ))
}
