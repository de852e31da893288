//! What the built-in functions and the cryptographic operations give on symbols.

use owl_resolve::ir::{BindingOperation, Builtin, LengthConstant, Operation, PlainOperation};

use crate::value::Form::{self, Made};
use crate::value::{Value, all};

pub fn builtin(builtin: Builtin, args: &[Value]) -> Value {
    let arithmetic = |operate: fn(u64, u64) -> Option<u64>| match (&args[0].form, &args[1].form) {
        (&Form::Int(left), &Form::Int(right)) => {
            operate(left, right).map_or(Form::Unknown, Form::Int).leaf()
        }
        _ => Form::Unknown.leaf(),
    };
    match builtin {
        Builtin::And => Value::truth(all(args.iter().map(Value::as_bool))),
        Builtin::Not => Value::truth(args[0].as_bool().map(|truth| !truth)),
        Builtin::Plus => arithmetic(u64::checked_add),
        Builtin::Mult => arithmetic(u64::checked_mul),
        Builtin::Zero => Form::Int(0).leaf(),
        Builtin::Concat => {
            let pieces = |arg: &Value| {
                if arg.form == Form::Joined { arg.parts.clone() } else { vec![arg.clone()] }
            };
            Form::Joined.of(args.iter().flat_map(pieces).collect::<Vec<_>>())
        }
        Builtin::Length => length(&args[0]),
        Builtin::Eq | Builtin::CheckNonce => Value::truth(args[0].equals(&args[1])),
        Builtin::IsGroupElem => {
            Value::truth(matches!(args[0].form, Made("dhpk" | "shared_secret")).then_some(true))
        }
        Builtin::IsSome => is_variant(&args[0], &Form::Variant("Some".into())),
        Builtin::IsNone => is_variant(&args[0], &Form::Variant("None".into())),
        Builtin::Crh => Made("crh").of(args),
        Builtin::PublicKey(kind) => Made(kind.description().function.word).of(args),
        Builtin::DhCombine if args[0].form == Made("dhpk") => {
            let mut exponents = [args[0].parts[0].clone(), args[1].clone()];
            exponents.sort();
            Made("shared_secret").of(exponents)
        }
        Builtin::DhCombine => Made("dh_combine").of(args),
        Builtin::KdfDepth => Form::Unknown.leaf(),
        Builtin::BothFacts | Builtin::Xor | Builtin::CipherLen | Builtin::PkCipherLen => {
            Form::Unknown.leaf()
        }
    }
}

pub fn is_variant(value: &Value, variant: &Form) -> Value {
    Value::truth(matches!(value.form, Form::Variant(_)).then(|| value.form == *variant))
}

pub fn length(value: &Value) -> Value {
    match &value.form {
        Form::Bytes(bytes) => Form::Int(bytes.len() as u64),
        Made("dhpk" | "shared_secret") => Form::Length(LengthConstant::Group),
        Made("sign") => Form::Length(LengthConstant::Signature),
        Made("mac") => Form::Length(LengthConstant::MacLen),
        Made("kem_pk") => Form::Length(LengthConstant::KemPk),
        Made("kem_encaps") => Form::Length(LengthConstant::KemCipherLen),
        Made("crh") => Form::Length(LengthConstant::Crh),
        _ => Form::Unknown,
    }
    .leaf()
}

/// `nonce` is what an encryption draws, or takes from its counter.
pub fn operation(operation: &Operation, args: &[Value], nonce: Value) -> Value {
    let with = |last: Value| [args, &[last]].concat();
    match operation {
        Operation::Plain(operation) => plain(*operation, args, nonce),
        Operation::Binding { operation, .. } => results(*operation, args, nonce)[0].clone(),
        Operation::AeadEnc { .. } => Made("st_aead_enc").of(with(nonce)),
        Operation::Kdf { slice, .. } => Made("kdf").of(with(Form::Int(slice.pick as u64).leaf())),
    }
}

fn plain(operation: PlainOperation, args: &[Value], nonce: Value) -> Value {
    use PlainOperation::*;
    let (made, key) = (Made(operation.description().word), args[0].clone());
    match operation {
        AEnc | PkEnc => made.of([args, &[nonce]].concat()),
        Mac | Sign => made.of(args),
        ADec => open(&args[1], "aenc", key, &[]),
        AeadDec => open(&args[1], "st_aead_enc", key, &args[2..]),
        PkDec => open(&args[1], "pkenc", Made("enc_pk").of([key]), &[]),
        MacVerify => given(args[2].equals(&Made("mac").of(&args[..2])), &args[1]),
        Verify if key.form == Made("vk") => {
            let signature = Made("sign").of([key.parts[0].clone(), args[1].clone()]);
            given(args[2].equals(&signature), &args[1])
        }
        Verify => Form::Unknown.leaf(),
        KemDecaps => decapsulate(key, &args[1]),
    }
}

/// Of an operation that has two.
pub fn results(operation: BindingOperation, args: &[Value], nonce: Value) -> [Value; 2] {
    match operation {
        BindingOperation::KemEncaps => {
            ["kem_secret", "kem_encaps"].map(|form| Made(form).of([args[0].clone(), nonce.clone()]))
        }
    }
}

/// A ciphertext for another key gives a secret too, which nobody else has.
fn decapsulate(key: Value, ciphertext: &Value) -> Value {
    let is_own = match &ciphertext.parts[..] {
        [used, _] if ciphertext.form == Made("kem_encaps") => {
            used.equals(&Made("kem_pk").of([key.clone()]))
        }
        // Whether other bytes give a secret depends on their length.
        _ => None,
    };
    is_own.map_or(Form::Unknown.leaf(), |is_own| {
        Value::option(Some(match is_own {
            true => Made("kem_secret").of(ciphertext.parts.clone()),
            false => Made("kem_decaps").of([key, ciphertext.clone()]),
        }))
    })
}

/// The plaintext, if `primitive` made the ciphertext under this key, and with `rest` after the
/// plaintext.
fn open(ciphertext: &Value, primitive: &'static str, key: Value, rest: &[Value]) -> Value {
    match &ciphertext.parts[..] {
        [used, plaintext, others @ ..] if ciphertext.form == Made(primitive) => {
            let rest = rest.iter().zip(others).map(|(given, used)| given.equals(used));
            given(all(rest.chain([used.equals(&key)])), plaintext)
        }
        _ if ciphertext.is_unknown() => Form::Unknown.leaf(),
        _ => Value::option(None),
    }
}

fn given(truth: Option<bool>, payload: &Value) -> Value {
    truth.map_or(Form::Unknown.leaf(), |truth| Value::option(truth.then(|| payload.clone())))
}
