//! Authenticated encryption with associated data, whose nonces come from a counter.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{Builtin, Counter, MemberId, Pattern};

use super::counters::{self, counter_type, require_one_counter};
use super::keys::{
    Key, ciphertext_type, public_rule, public_rule_after_mismatch, public_rule_for_option,
};
use super::tickets::{self, Decryption};
use crate::checker::{Checked, Elaborator, Scopes};
use crate::faults::SideCondition;
use crate::rules::{explain, formation, values};
use crate::site::Operand;
use crate::term::{Bind, NameTypeKind, Prop, Type, Value};

/// A name of the name type `st_aead payload aad d. P nonce counter pattern`.
#[derive(Clone, Copy)]
struct AeadKey {
    key: Key,
    aad: Bind<Prop>,
    counter: MemberId,
    nonce: Bind<Value>,
}

impl AeadKey {
    fn of(cx: &Elaborator, key: Operand) -> Checked<Option<Self>> {
        let Some((name, ty)) = values::as_name(cx, key)? else { return Ok(None) };
        let NameTypeKind::Aead { counter, payload, aad, nonce } = *ty.kind() else {
            return Ok(None);
        };
        Ok(Some(Self { key: Key { name, payload }, aad, counter, nonce }))
    }

    /// `P` of this associated data.
    fn vouches_for(self, data: Operand) -> Prop {
        self.aad.apply(&[], &[data.value, self.key.name.value()])
    }
}

/// ```text
/// k : Name(n)      n : st_aead T aad d. P nonce c pattern f      m : T
/// public d      ⊨ sec(n) ==> P(d)      the nonce is public, and is f of c
/// ───────────────────────────────────────────────────────────────────────
///    st_aead_enc<c>(k, m, d) : Data<adv> of length cipherlen(|m|)
/// ```
///
/// Assumes IND-CPA while no nonce repeats. None does: `f` is injective, and the key has one
/// counter.
pub fn encrypt<'p>(
    cx: &mut Elaborator<'p>,
    counter: &Counter,
    pattern: &'p Pattern,
    [key, message, data]: [Operand; 3],
    span: Span,
) -> Checked<Type> {
    let (indices, result) =
        (counters::counter(cx, counter, span)?, ciphertext_type(Builtin::CipherLen, message));
    let named = AeadKey::of(cx, key)?;
    let has_pattern = cx.scoped(|cx| -> Checked<bool> {
        let count = formation::bind(cx, pattern.counter, counter_type());
        let nonce = formation::operand(cx, &pattern.nonce)?;
        explain::require_public_leaves(cx, nonce, "a nonce")?;
        Ok(named.is_some_and(|named| cx.proves(nonce.value.equals(named.nonce.of(count)))))
    })?;
    let Some(named) = named else { return public_rule(cx, key, &[message, data], result) };
    let Key { name, payload } = named.key;
    if named.counter != counter.id {
        let message = format!(
            "`{}` takes its nonces from the counter `{}` alone",
            cx.show(name),
            cx.path(named.counter)
        );
        return Err(cx.error(Code::NonceReuse, span, message));
    }
    if !values::has_type(cx, message, payload) {
        return public_rule_after_mismatch(cx, named.key, key, &[message, data], result);
    }
    let data_type =
        Type::public_data().such_that(|_| name.secret().implies(named.vouches_for(data)));
    let data_type =
        if SideCondition::AssociatedData.is_off() { Type::public_data() } else { data_type };
    if has_pattern && values::has_type(cx, data, data_type) {
        tickets::seal(cx, name, counter.id, [message.value, data.value], span)?;
        return require_one_counter(cx, name, counter.id, &indices, span).map(|()| result);
    }
    public_rule(cx, key, &[message, data], result).or_else(|error| {
        explain::require_public(cx, data, "associated data")?;
        values::require_type(cx, data, data_type, "the associated data")?;
        let message = format!("this nonce does not follow the pattern of `{}`", cx.show(name));
        Err(if has_pattern { error } else { cx.error(Code::NonceReuse, span, message) })
    })
}

/// ```text
/// k : Name(n)      n : st_aead T aad d. P …      ⊨ sec(n)      public c, d, nonce
/// ───────────────────────────────────────────────────────────────────────────────
///              st_aead_dec(k, c, d, nonce) : Option (T { P(d) })
/// ```
///
/// Assumes INT-CTXT, which covers the associated data too. It does not say that the message is new.
pub fn decrypt(cx: &mut Elaborator, [key, ciphertext, data, nonce]: [Operand; 4]) -> Checked<Type> {
    let Some(named) = AeadKey::of(cx, key)? else {
        return public_rule_for_option(cx, key, &[ciphertext, data, nonce]);
    };
    cx.split(named.key.name.corrupt(), &mut |cx, is_corrupt| {
        if is_corrupt {
            return public_rule_for_option(cx, key, &[ciphertext, data, nonce]);
        }
        explain::require_public(cx, ciphertext, "a ciphertext")?;
        explain::require_public(cx, data, "associated data")?;
        explain::require_public(cx, nonce, "a nonce")?;
        let AeadKey { key: Key { name: key, payload }, aad, counter, nonce: pattern } = named;
        let opened = payload.such_that(|_| named.vouches_for(data));
        let (data, nonce) = (data.value, nonce.value);
        let sealed =
            tickets::open(cx, Decryption { key, counter, pattern, payload, aad, data, nonce });
        Ok(sealed.map_or(opened, |fact| opened.refined(fact)).option())
    })
}
