//! Key encapsulation.
//!
//! `name n : kemkey nt` makes `n` a key whose payload is `Shared(n)`, that is
//! `exists i. Name(KEMName<n, i>)`, where each `KEMName<n, i>` is a base name of the name type
//! `nt`. So `[KEMName<n, i>] <= [n]`, and what a shared secret protects flows to that secret.
//!
//! Both rules assume IND-CCA2 for many encapsulations, and that an honest ciphertext decapsulates
//! to its secret. The secret of the `i`-th honest encapsulation can then be replaced by a name that
//! is drawn at random, with the ciphertext as an encryption of it. Nothing is assumed about who
//! made a ciphertext, or that a secret determines its ciphertext.

use owl_resolve::ir::LengthConstant;

use super::keys::{open_unauthenticated, owner_of, public_rule};
use crate::checker::{Checked, Judge};
use crate::site::Operand;
use crate::term::{KeyKind, Label, PublicKey, Type, Value};

/// ```text
///          k : kempk(n)                             public k
/// ───────────────────────────────       ───────────────────────────────
/// kem_encaps s, c <- k  binds           kem_encaps s, c <- k  binds
///         s : Shared(n)                         s : Data<adv>
/// ```
///
/// The index is hidden, so the proof covers both two encapsulations with different secrets and one
/// secret that is reached twice. A corrupt `n` was still generated honestly, so its secrets are
/// random names too, though corrupt ones. Any other key may be the adversary's, and then so is `s`.
pub fn encapsulate(cx: &mut Judge, [key]: [Operand; 1]) -> Checked<Type> {
    match owner_of(cx, key, PublicKey::KemPk)? {
        Some(named) => Ok(named.payload),
        None => public_rule(cx, key, &[], Type::public_data()),
    }
}

/// `c : Data<adv> |kem_cipherlen|`, under any key. It hides a secret that is not corrupt.
pub fn ciphertext_type() -> Type {
    Type::sized(Label::adv(), Value::size(LengthConstant::KemCipherLen))
}

/// ```text
///             k : Name(n)      n : kemkey nt      public c      ⊨ sec(n)
/// ──────────────────────────────────────────────────────────────────────────────────
/// kem_decaps(k, c) : Option (if honest_kem_encaps<n>(c) then Shared(n) else Data<adv>)
/// ```
///
/// IND-CCA2 lets the adversary see what any other ciphertext decapsulates to. That covers the key
/// that ML-KEM makes up for a forgery in place of failing, so `Some` shows nothing. If `n` is
/// corrupt, the adversary can decapsulate every ciphertext.
pub fn decapsulate(cx: &mut Judge, [key, ciphertext]: [Operand; 2]) -> Checked<Type> {
    open_unauthenticated(cx, KeyKind::Kem, key, ciphertext)
}
