//! What the rules of keyed operations share: finding the key's payload type, and the rule for the
//! adversary's keys.

use owl_diagnostics::{Code, Diagnostic};
use owl_resolve::ir::Builtin;

use crate::checker::{Checked, Judge, Scopes};
use crate::faults::SideCondition;
use crate::rules::{explain, values};
use crate::site::Operand;
use crate::term::{KeyKind, Keyword, Name, NameType, Prop, PropKind, PublicKey, Type, Value};

/// A name, and the type of the messages that it protects.
#[derive(Clone, Copy)]
pub struct Key {
    pub name: Name,
    pub payload: Type,
}

impl Key {
    /// `None` unless the name type is a key of this kind.
    pub fn of_kind(name: Name, ty: NameType, kind: KeyKind) -> Option<Self> {
        ty.payload()
            .filter(|_| ty.keyword() == Keyword::Key(kind))
            .map(|payload| Self { name, payload })
    }
}

/// The key that an operand is. If it is a name at all, it must be of this kind.
pub fn secret_key(cx: &Judge, key: Operand, kind: KeyKind) -> Checked<Option<Key>> {
    let Some((name, _)) = values::as_name(cx, key)? else { return Ok(None) };
    Ok(Key::of_kind(name, values::require_keyword(cx, name, Keyword::Key(kind), key.span)?, kind))
}

/// The key whose public half an operand is.
pub fn owner_of(cx: &Judge, key: Operand, kind: PublicKey) -> Checked<Option<Key>> {
    let Some(name) = key.ty.unrefined().as_public_key(kind) else { return Ok(None) };
    Ok(values::type_of_name(cx, name, key.span)?.payload().map(|payload| Key { name, payload }))
}

/// Public bytes, whose length the function gives from that of the message.
pub fn ciphertext_type(length: Builtin, message: Operand) -> Type {
    Type::public_data().of_length(Value::builtin(length, &[message.value.length()]))
}

/// The result of opening a ciphertext that anyone could have made, with a private key of this kind.
/// It has the key's payload type only if the key is secret and an honest party made the ciphertext.
pub fn open_unauthenticated(
    cx: &mut Judge,
    kind: KeyKind,
    key: Operand,
    ciphertext: Operand,
) -> Checked<Type> {
    let Some(Key { name, payload }) = secret_key(cx, key, kind)? else {
        return public_rule_for_option(cx, key, &[ciphertext]);
    };
    explain::require_public(cx, ciphertext, "a ciphertext")?;
    let is_honest = Prop::new(PropKind::Honest { kind, key: name, ciphertext: ciphertext.value });
    let is_honest =
        if SideCondition::HonestCiphertext.is_off() { Prop::truth(true) } else { is_honest };
    let contents = Type::conditional(is_honest, payload, Type::public_data());
    cx.split(name.corrupt(), &mut |_, is_corrupt| {
        Ok(if is_corrupt { Type::public_data() } else { contents }.option())
    })
}

/// The *public rule*, for an operation to which no key's own rule applies. Gives `result`, which
/// must be public.
///
/// ```text
/// public k      public a1   …   public an
/// ───────────────────────────────────────
///      op(k, a1, …, an) is public
/// ```
///
/// It assumes nothing, since the adversary could have done the operation itself.
pub fn public_rule(
    cx: &mut Judge,
    key: Operand,
    others: &[Operand],
    result: Type,
) -> Checked<Type> {
    if let Err(mut error) =
        explain::require_public(cx, key, "a key that is not used as its name type allows")
    {
        let declared = values::as_name(cx, key).ok().flatten();
        error.notes.extend(
            declared
                .map(|(name, ty)| format!("`{}` is declared as `{}`", cx.show(name), cx.show(ty))),
        );
        return Err(error);
    }
    for &arg in others {
        explain::require_public(cx, arg, "the adversary may have this key, so what is given to it")
            .map_err(|error| {
                Box::new(
                    error.with_note(format!("the key has the type `{}`", cx.show_type(key.ty))),
                )
            })?;
    }
    Ok(result)
}

/// The public rule for an operation that can fail.
pub fn public_rule_for_option(cx: &mut Judge, key: Operand, others: &[Operand]) -> Checked<Type> {
    public_rule(cx, key, others, Type::public_data().option())
}

/// The public rule, after the message, which is the first of `others`, failed to have the payload
/// type of `named`.
pub fn public_rule_after_mismatch(
    cx: &mut Judge,
    named: Key,
    key: Operand,
    others: &[Operand],
    result: Type,
) -> Checked<Type> {
    let mismatch = cx.mismatch.take();
    public_rule(cx, key, others, result).map_err(|leak| {
        if leak.span != key.span && cx.proves(named.name.corrupt()) {
            return leak;
        }
        cx.mismatch = mismatch;
        wrong_payload(cx, named, others[0])
    })
}

/// The error for a message that does not have the key's payload type.
pub fn wrong_payload(cx: &mut Judge, key: Key, message: Operand) -> Box<Diagnostic> {
    let text = format!(
        "the key `{}` is for messages of the type `{}`",
        cx.show(key.name),
        cx.show(key.payload)
    );
    let mut error = cx.error(Code::WrongPayload, message.span, text);
    values::explain_mismatch(cx, &mut error, message, key.payload, "this one has the type");
    error
}
