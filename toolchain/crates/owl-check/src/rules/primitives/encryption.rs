//! Authenticated encryption, and public-key encryption.

use owl_resolve::ir::Builtin;

use super::keys::*;
use crate::checker::{Checked, Judge, Scopes};
use crate::faults::SideCondition;
use crate::rules::{explain, values};
use crate::site::Operand;
use crate::term::{KeyKind, PublicKey, Type};

/// ```text
///     k : Name(n)      n : enckey T      m : T
/// ────────────────────────────────────────────────
/// aenc(k, m) : Data<adv> of length cipherlen(|m|)
/// ```
///
/// Assumes IND-CPA: a ciphertext shows only the length, which `T` makes public. If `n` is corrupt,
/// so is all of `T`.
pub fn encrypt(cx: &mut Judge, [key, message]: [Operand; 2]) -> Checked<Type> {
    let named = secret_key(cx, key, KeyKind::Enc)?;
    encrypt_under(cx, named, Builtin::CipherLen, key, message)
}

/// ```text
///       k : Name(n)      n : enckey T      public c
/// ───────────────────────────────────────────────────────────
/// adec(k, c) : if corr(n) then Option Data<adv> else Option T
/// ```
///
/// Assumes INT-CTXT: only an honest `aenc` makes a ciphertext that a secret key accepts.
pub fn decrypt(cx: &mut Judge, [key, ciphertext]: [Operand; 2]) -> Checked<Type> {
    let Some(Key { name, payload }) = secret_key(cx, key, KeyKind::Enc)? else {
        return public_rule_for_option(cx, key, &[ciphertext]);
    };
    cx.split(name.corrupt(), &mut |cx, is_corrupt| {
        explain::require_public(cx, ciphertext, "a ciphertext")?;
        let is_corrupt = is_corrupt && !SideCondition::SecretDecryptionKey.is_off();
        Ok(if is_corrupt { Type::public_data() } else { payload }.option())
    })
}

/// ```text
///      k : encpk(n)      n : pkekey T      m : T
/// ────────────────────────────────────────────────────
/// pkenc(k, m) : Data<adv> of length pk_cipherlen(|m|)
/// ```
///
/// Assumes IND-CCA2. By the public rule, anyone may also encrypt public data to any key.
pub fn pk_encrypt(cx: &mut Judge, [key, message]: [Operand; 2]) -> Checked<Type> {
    let named = owner_of(cx, key, PublicKey::EncPk)?;
    encrypt_under(cx, named, Builtin::PkCipherLen, key, message)
}

/// ```text
///          k : Name(n)      n : pkekey T      public c      ⊨ sec(n)
/// ─────────────────────────────────────────────────────────────────────
/// pkdec(k, c) : Option (if honest_pk_enc<n>(c) then T else Data<adv>)
/// ```
///
/// Assumes IND-CCA2: a ciphertext that no honest party made holds only what the adversary knows. So
/// does every one, if `n` is corrupt.
pub fn pk_decrypt(cx: &mut Judge, [key, ciphertext]: [Operand; 2]) -> Checked<Type> {
    open_unauthenticated(cx, KeyKind::Pke, key, ciphertext)
}

fn encrypt_under(
    cx: &mut Judge,
    named: Option<Key>,
    length: Builtin,
    key: Operand,
    message: Operand,
) -> Checked<Type> {
    match named {
        Some(named)
            if values::has_type(cx, message, named.payload)
                || SideCondition::EncryptedPayload.is_off() =>
        {
            Ok(ciphertext_type(length, message))
        }
        Some(named) => public_rule_after_mismatch(cx, named, key, &[message], Type::public_data()),
        None => public_rule(cx, key, &[message], Type::public_data()),
    }
}
