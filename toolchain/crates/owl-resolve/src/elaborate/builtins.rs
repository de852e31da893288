//! The built-in functions and operations: their spellings, their parameters, and a line on each for
//! editors.

use owl_syntax::ast::{LemmaTag, OperationTag, Tag};

use crate::ir::Builtin;

/// A built-in function, operation or lemma, as an editor presents it.
#[derive(Clone, Copy, Debug)]
pub struct Primitive {
    /// How a program spells it.
    pub word: &'static str,
    /// A name for each of its arguments.
    pub params: &'static [&'static str],
    /// What it does, in a line.
    pub summary: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum BuiltinFunction {
    Plain(Builtin),
    Some,
    None,
}

const fn primitive(
    word: &'static str,
    params: &'static [&'static str],
    summary: &'static str,
) -> Primitive {
    Primitive { word, params, summary }
}

const fn plain(
    builtin: Builtin,
    word: &'static str,
    params: &'static [&'static str],
    summary: &'static str,
) -> (Primitive, BuiltinFunction) {
    (primitive(word, params, summary), BuiltinFunction::Plain(builtin))
}

pub(super) const BUILTINS: &[(Primitive, BuiltinFunction)] = &[
    plain(Builtin::And, "andb", &["a", "b"], "Whether both are true; also `a && b`."),
    plain(
        Builtin::CheckNonce,
        "checknonce",
        &["nonce", "candidate"],
        "Compares a nonce without revealing it.",
    ),
    plain(Builtin::CipherLen, "cipherlen", &["length"], "The length of a symmetric ciphertext."),
    plain(Builtin::Concat, "concat", &["a", "b"], "One after the other; also `a ++ b`."),
    plain(Builtin::Crh, "crh", &["data"], "A collision-resistant hash. It hides nothing."),
    plain(
        Builtin::DhCombine,
        "dh_combine",
        &["public_key", "secret_key"],
        "The Diffie-Hellman secret.",
    ),
    plain(Builtin::DhPk, "dhpk", &["secret_key"], "The public key of a `DH` name."),
    plain(Builtin::EncPk, "enc_pk", &["secret_key"], "The public key of a `pkekey` name."),
    plain(Builtin::Eq, "eq", &["a", "b"], "Whether the two are the same bytes."),
    plain(
        Builtin::IsGroupElem,
        "is_group_elem",
        &["data"],
        "Whether it is a Diffie-Hellman group element.",
    ),
    plain(Builtin::Length, "length", &["data"], "The number of bytes."),
    plain(Builtin::Mult, "mult", &["a", "b"], "The product; also `a * b`."),
    plain(Builtin::IsNone, "None?", &["option"], "Whether the option is empty."),
    plain(
        Builtin::PkCipherLen,
        "pk_cipherlen",
        &["length"],
        "The length of a public-key ciphertext.",
    ),
    plain(Builtin::Plus, "plus", &["a", "b"], "The sum; also `a + b`."),
    plain(Builtin::IsSome, "Some?", &["option"], "Whether the option holds a value."),
    plain(Builtin::Vk, "vk", &["signing_key"], "The verification key of a `sigkey` name."),
    plain(Builtin::Xor, "xor", &["a", "b"], "Exclusive or, byte by byte."),
    plain(Builtin::Zero, "zero", &[], "The number 0."),
    (primitive("None", &[], "The empty option."), BuiltinFunction::None),
    (primitive("Some", &["value"], "An option that holds the value."), BuiltinFunction::Some),
];

pub(super) fn operation(tag: OperationTag) -> Primitive {
    use OperationTag::*;
    let (params, summary): (&[_], _) = match tag {
        AEnc => (&["key", "message"], "Randomised authenticated encryption."),
        ADec => (&["key", "ciphertext"], "Decrypts what `aenc` made; gives an option."),
        AeadEnc => {
            (&["key", "message", "aad"], "Encrypts with a counter as the nonce, and advances it.")
        }
        AeadDec => (
            &["key", "ciphertext", "aad", "nonce"],
            "Decrypts what `st_aead_enc` made; gives an option.",
        ),
        PkEnc => {
            (&["public_key", "message"], "Public-key encryption. Anyone can make a ciphertext.")
        }
        PkDec => (&["secret_key", "ciphertext"], "Decrypts what `pkenc` made; gives an option."),
        Mac => (&["key", "message"], "An authentication tag. It does not hide the message."),
        MacVerify => {
            (&["key", "message", "tag"], "Gives the message, as an option, if the tag is right.")
        }
        Sign => (&["signing_key", "message"], "A signature. It does not hide the message."),
        Verify => (
            &["verification_key", "message", "signature"],
            "Gives the message, as an option, if it is signed.",
        ),
        Kdf => (
            &["salt", "key_material", "info"],
            "Derives keys: `kdf<salt cases; key cases; row; pick>`.",
        ),
    };
    primitive(tag.keyword(), params, summary)
}

pub(super) fn lemma(tag: LemmaTag) -> Primitive {
    use LemmaTag::*;
    let (params, summary): (&[_], _) = match tag {
        Crh => (&["a", "b"], "Equal hashes have equal inputs."),
        KdfInjective => (&["a", "b"], "Equal derived values have equal inputs."),
        IsConstant => (&["value"], "A constant differs from every name."),
        DisjointNotEqual => (&["a", "b"], "Values made of different names differ."),
        CrossDh => {
            (&["public_key"], "No public value turns this secret into that of an unrelated `odh`.")
        }
    };
    primitive(tag.keyword(), params, summary)
}

/// Every built-in function, operation and lemma.
pub fn primitives() -> impl Iterator<Item = Primitive> {
    let functions = BUILTINS.iter().map(|&(primitive, _)| primitive);
    functions
        .chain(OperationTag::ALL.iter().copied().map(operation))
        .chain(LemmaTag::ALL.iter().copied().map(lemma))
}
