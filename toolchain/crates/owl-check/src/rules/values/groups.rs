//! Diffie-Hellman powers.

use owl_diagnostics::Span;
use owl_resolve::ir::Builtin;

use super::inference::infer_in_spec;
use super::names::as_name;
use super::subtyping::has_type;
use crate::checker::{Checked, Judge};
use crate::rules::types;
use crate::site::Operand;
use crate::term::{Keyword, Name, Params, PublicKey, Type, Value};

/// ```text
///                       h : dhpk(x)      e : Name(y)
/// ────────────────────────────────────────────────────────────────────────────
/// dh_combine(h, e) : if corr(x) \/ corr(y) then Data<adv> else shared_secret(x, y)
/// ```
///
/// Nothing is assumed here: the secret is of use only to `kdf`. `None` if the rule does not apply.
pub(super) fn dh_combine(
    cx: &mut Judge,
    params: &Params,
    base: Operand,
    exponent: Operand,
) -> Checked<Option<Type>> {
    if let Params::Halves { base: theirs, exponent: ours } = *params {
        let fits = has_type(cx, base, Type::public_key(PublicKey::DhPk, theirs))
            && has_type(cx, exponent, Type::name(ours));
        return Ok(fits.then(|| Type::shared_secret(theirs, ours)));
    }
    let Some(theirs) = base.ty.unrefined().as_public_key(PublicKey::DhPk) else { return Ok(None) };
    Ok(as_name(cx, exponent)?.filter(|(_, ty)| ty.keyword() == Keyword::Dh).map(|(ours, _)| {
        let (known, secret) = (
            Type::public_data().such_that(Value::is_group_element),
            Type::shared_secret(theirs, ours),
        );
        Type::conditional(theirs.corrupt(), known, Type::conditional(ours.corrupt(), known, secret))
    }))
}

/// Whether these are `h^y` and `g^y`, for one name `y` and public group elements `h` and `g`. They
/// are then equal exactly if `h` and `g` stand for the same point, which the adversary can work out
/// without `y`.
pub(super) fn are_powers_of_one_name(
    cx: &mut Judge,
    left: Operand,
    right: Operand,
) -> Checked<bool> {
    let ours = exponents(cx, left)?;
    Ok(!ours.is_empty() && exponents(cx, right)?.iter().any(|name| ours.contains(name)))
}

/// The names `y` for which this is a public group element raised to `y`. That goes by its form or
/// its type. A proof that it equals such a power would not do: a secret could have chosen which
/// one.
pub fn exponents(cx: &mut Judge, power: Operand) -> Checked<Vec<Name>> {
    if let Some(halves) = power.ty.unrefined().as_shared_secret() {
        return Ok(halves.to_vec());
    }
    let Some([base, exponent]) = power.value.as_power() else { return Ok(Vec::new()) };
    let key = infer_in_spec(cx, exponent, power.span)?.ty;
    let public = types::public_key_type(cx.scope(), Builtin::PublicKey(PublicKey::DhPk), key);
    let name = public.and_then(|ty| ty.unrefined().as_public_key(PublicKey::DhPk));
    Ok(match name.filter(|_| !types::has_ghost_label(cx, power.ty)) {
        Some(name) if is_public_element(cx, base, power.span)? => vec![name],
        _ => Vec::new(),
    })
}

/// Whether the value is an element of the group, and public in every case.
pub fn is_public_element(cx: &mut Judge, value: Value, span: Span) -> Checked<bool> {
    let ty = infer_in_spec(cx, value, span)?.ty;
    let is_element = ty.unrefined().as_public_key(PublicKey::DhPk).is_some()
        || cx.proves(value.is_group_element());
    Ok(is_element && types::in_every_leaf(cx, ty, types::is_public))
}
