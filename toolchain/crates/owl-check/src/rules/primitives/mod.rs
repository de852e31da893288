//! Cryptographic operations and lemmas. Each rule stands on one assumption about its primitive.
//!
//! A new row in the table of primitives (`owl_syntax::primitives`) needs an arm in [`plain`], and a
//! file here for its rule.

mod aead;
mod authentication;
mod counters;
mod encryption;
mod kdf;
mod kem;
mod keys;
mod lemmas;
mod salts;
pub mod tickets;

pub use counters::{counter, counter_type, routes_from_value};
pub use lemmas::{lemma, note_computed};
pub use salts::{confusable, is_free_of_twins};

use owl_diagnostics::Span;
use owl_resolve::ir::{Atomic, BindingOperation, Operation, PlainOperation};

use crate::checker::{Checked, Elaborator, Scopes};
use crate::rules::{formation, types, values};
use crate::site::Operand;
use crate::term::Type;

/// The type of an operation's result. Its rule sees one combination of the arguments' leaves at a
/// time.
pub fn operation<'p>(
    cx: &mut Elaborator<'p>,
    operation: &'p Operation,
    args: &'p [Atomic],
    span: Span,
) -> Checked<Type> {
    // This comes first, so that the variable is bound even if the rule fails.
    if let Operation::Binding { operation, second } = *operation {
        formation::bind(cx, second, second_result(operation));
    }
    values::require_running(cx, "a cryptographic operation", span)?;
    let written = formation::operands(cx, args)?;
    for arg in &written {
        types::require_plain(cx, arg.ty, "the argument of a cryptographic operation", arg.span)?;
    }
    let mut in_each_case = |rule: &dyn Fn(&mut Elaborator<'p>, &[Operand]) -> Checked<Type>| {
        types::for_each_combination(cx, &written, &mut |cx, args| {
            cx.mismatch = None;
            rule(cx, args)
        })
    };
    let ty = match operation {
        Operation::Plain(operation) => in_each_case(&|cx, args| plain(cx, *operation, args)),
        Operation::Binding { operation, .. } => {
            in_each_case(&|cx, args| first_result(cx, *operation, args))
        }
        Operation::AeadEnc { counter, pattern } => {
            in_each_case(&|cx, args| aead::encrypt(cx, counter, pattern, exactly(args), span))
        }
        // It needs fewer cases than its arguments have, and chooses them itself.
        Operation::Kdf { salt, ikm, slice } => {
            // It makes all the splits that could help it.
            cx.without_search(|cx| {
                kdf::kdf(cx, kdf::Selectors { salt, ikm }, slice, exactly(&written), span)
            })
        }
    }?;
    Ok(types::normalise(cx, ty))
}

fn plain(cx: &mut Elaborator, operation: PlainOperation, args: &[Operand]) -> Checked<Type> {
    use PlainOperation::*;
    match operation {
        AEnc => encryption::encrypt(cx, exactly(args)),
        ADec => encryption::decrypt(cx, exactly(args)),
        AeadDec => aead::decrypt(cx, exactly(args)),
        PkEnc => encryption::pk_encrypt(cx, exactly(args)),
        PkDec => encryption::pk_decrypt(cx, exactly(args)),
        Mac => authentication::mac(cx, exactly(args)),
        MacVerify => authentication::verify_mac(cx, exactly(args)),
        Sign => authentication::sign(cx, exactly(args)),
        Verify => authentication::verify_signature(cx, exactly(args)),
        KemDecaps => kem::decapsulate(cx, exactly(args)),
    }
}

fn first_result(
    cx: &mut Elaborator,
    operation: BindingOperation,
    args: &[Operand],
) -> Checked<Type> {
    match operation {
        BindingOperation::KemEncaps => kem::encapsulate(cx, exactly(args)),
    }
}

/// It does not depend on the arguments.
fn second_result(operation: BindingOperation) -> Type {
    match operation {
        BindingOperation::KemEncaps => kem::ciphertext_type(),
    }
}

fn exactly<const N: usize>(args: &[Operand]) -> [Operand; N] {
    args.try_into().expect("the resolver counts an operation's arguments")
}
