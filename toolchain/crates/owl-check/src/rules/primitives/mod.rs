//! Cryptographic operations and lemmas. Each rule stands on one assumption about its primitive.
//!
//! A new operation gets an arm in [`operation`] and a file here. A new kind of key is described in
//! `term/keys.rs`.

mod aead;
mod authentication;
mod counters;
mod encryption;
mod kdf;
mod keys;
mod lemmas;
mod salts;

pub use counters::{counter, counter_type};
pub use lemmas::lemma;

use owl_diagnostics::Span;
use owl_resolve::ir::{Atomic, Operation};

use crate::checker::{Checked, Checker};
use crate::rules::{formation, types, values};
use crate::site::Operand;
use crate::term::Type;

/// The type of an operation's result. Its rule sees one combination of the arguments' leaves at a
/// time.
pub fn operation<'p>(
    cx: &mut Checker<'p>,
    operation: &'p Operation,
    args: &'p [Atomic],
    span: Span,
) -> Checked<Type> {
    values::require_running(cx, "a cryptographic operation", span)?;
    let written = formation::operands(cx, args)?;
    for arg in &written {
        types::require_plain(cx, arg.ty, "the argument of a cryptographic operation", arg.span)?;
    }
    let ty = types::for_each_combination(cx, &written, &mut |cx, args| {
        cx.mismatch = None;
        match operation {
            Operation::AEnc => encryption::encrypt(cx, exactly(args)),
            Operation::ADec => encryption::decrypt(cx, exactly(args)),
            Operation::PkEnc => encryption::pk_encrypt(cx, exactly(args)),
            Operation::PkDec => encryption::pk_decrypt(cx, exactly(args)),
            Operation::AeadEnc { counter, pattern } => {
                aead::encrypt(cx, counter, pattern, exactly(args), span)
            }
            Operation::AeadDec => aead::decrypt(cx, exactly(args)),
            Operation::Mac => authentication::mac(cx, exactly(args)),
            Operation::MacVerify => authentication::verify_mac(cx, exactly(args)),
            Operation::Sign => authentication::sign(cx, exactly(args)),
            Operation::Verify => authentication::verify_signature(cx, exactly(args)),
            Operation::Kdf { salt, ikm, slice } => {
                let hints = kdf::Hints { salt, ikm, slice, span };
                kdf::kdf(cx, hints, written[0].ty, exactly(args))
            }
        }
    })?;
    Ok(types::normalise(cx, ty))
}

fn exactly<const N: usize>(args: &[Operand]) -> [Operand; N] {
    args.try_into().expect("the resolver counts an operation's arguments")
}
