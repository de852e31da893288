//! MACs and signatures. Both are assumed unforgeable under chosen messages, and neither to hide its
//! message.

use owl_resolve::ir::LengthConstant;

use super::keys::{Key, owner_of, public_rule, public_rule_for_option, secret_key, wrong_payload};
use crate::checker::{Checked, Elaborator, Scopes};
use crate::faults::SideCondition;
use crate::findings::Trust;
use crate::rules::{explain, types, values};
use crate::site::Operand;
use crate::term::{KeyKind, Label, PublicKey, Type, Value};

/// ```text
///     k : Name(n)      n : mackey T      m : T
/// ────────────────────────────────────────────────
/// mac(k, m) : Data<[T], |adv|> of length |maclen|
/// ```
///
/// A tag may reveal the message, but not the key. Under a key that is no name, `mac` is a function
/// like any other.
pub fn mac(cx: &mut Elaborator, [key, message]: [Operand; 2]) -> Checked<Type> {
    let tag = match values::as_name(cx, key)?.map(|(name, ty)| Key::of_kind(name, ty, KeyKind::Mac))
    {
        Some(Some(named)) => authenticator(cx, named, message)?,
        Some(None) => public_rule(cx, key, &[message], Type::public_data())?,
        None => Type::data(types::joined_label(cx, &[key, message])),
    };
    Ok(tag.of_length(Value::size(LengthConstant::MacLen)))
}

/// ```text
/// k : Name(n)      n : mackey T      ⊨ sec(n)      public m, t
/// ────────────────────────────────────────────────────────────
///         mac_vrfy(k, m, t) : Option (T { ν == m })
/// ```
///
/// Assumes unforgeability: a message with a valid tag was given to `mac`, and so has the type `T`.
pub fn verify_mac(cx: &mut Elaborator, [key, message, tag]: [Operand; 3]) -> Checked<Type> {
    let Some(Key { name, payload }) = secret_key(cx, key, KeyKind::Mac)? else {
        return public_rule_for_option(cx, key, &[message, tag]);
    };
    cx.split(name.corrupt(), &mut |cx, is_corrupt| {
        if is_corrupt {
            return public_rule_for_option(cx, key, &[message, tag]);
        }
        explain::require_public(cx, message, "a message whose tag is checked")?;
        explain::require_public(cx, tag, "a tag that is checked")?;
        Ok(payload.equal_to(message.value).option())
    })
}

/// ```text
///       k : Name(n)      n : sigkey T      m : T
/// ────────────────────────────────────────────────────
/// sign(k, m) : Data<[T], |adv|> of length |signature|
/// ```
///
/// A signature may reveal the message, but not the key.
pub fn sign(cx: &mut Elaborator, [key, message]: [Operand; 2]) -> Checked<Type> {
    match values::as_name(cx, key)?.and_then(|(name, ty)| Key::of_kind(name, ty, KeyKind::Sig)) {
        Some(named) => {
            Ok(authenticator(cx, named, message)?.of_length(Value::size(LengthConstant::Signature)))
        }
        None => public_rule(cx, key, &[message], Type::public_data()),
    }
}

/// ```text
/// k : vk(n)      n : sigkey T      ⊨ sec(n)      m, s <= [T] /\ adv
/// ─────────────────────────────────────────────────────────────────
///               vrfy(k, m, s) : Option (T { ν == m })
/// ```
///
/// Assumes unforgeability: the bytes of `m` were given to `sign`. If `T` has ghost parts, the
/// signer's may differ from those of `m`; but then its signature is ghost too, and never gets here.
/// Whether it succeeds is public, so checking a secret is a hole.
pub fn verify_signature(
    cx: &mut Elaborator,
    [key, message, signature]: [Operand; 3],
) -> Checked<Type> {
    let signed = [message, signature];
    let Some(Key { name, payload }) = owner_of(cx, key, PublicKey::Vk)? else {
        return public_rule_for_option(cx, key, &signed);
    };
    let bound = types::covering_label(cx, payload).joined(Label::adv());
    cx.split(name.corrupt(), &mut |cx, is_corrupt| {
        if is_corrupt || !signed.iter().all(|arg| types::type_flows(cx, arg.ty, bound)) {
            return public_rule_for_option(cx, key, &signed);
        }
        if !signed.iter().all(|arg| types::is_public(cx, arg.ty)) {
            cx.trust(
                Trust::SecretVerification,
                "whether this signature on a secret is valid may be made public",
            );
        }
        Ok(payload.equal_to(message.value).option())
    })
}

fn authenticator(cx: &mut Elaborator, key: Key, message: Operand) -> Checked<Type> {
    if !cx.site().is_trusting
        && !values::has_type(cx, message, key.payload)
        && !SideCondition::AuthenticatedPayload.is_off()
    {
        return Err(wrong_payload(cx, key, message));
    }
    Ok(Type::data_with_length(types::covering_label(cx, key.payload), Label::adv()))
}
