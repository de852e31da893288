//! The signature of everything built in that a program can call. Most are rows of the table of
//! primitives; those with a syntax of their own are here.

use owl_syntax::ast::{LemmaTag, Tag};
use owl_syntax::is_identifier;
use owl_syntax::primitives::{Signature, call};

use crate::ir::{BindingOperation, Builtin, PlainOperation};

#[derive(Clone, Copy, Debug)]
pub(super) enum BuiltinFunction {
    Plain(Builtin),
    Some,
    None,
}

impl BuiltinFunction {
    /// Those that have a word, and not only an operator.
    pub fn all() -> impl Iterator<Item = Self> {
        let has_word = |builtin: &Builtin| is_identifier(builtin.description().word);
        Builtin::all().filter(has_word).map(Self::Plain).chain([Self::None, Self::Some])
    }

    pub fn spelled(word: &str) -> Option<Self> {
        let mut all = Builtin::all().map(Self::Plain).chain([Self::None, Self::Some]);
        all.find(|function| function.signature().word == word)
    }

    pub fn signature(self) -> Signature {
        match self {
            Self::Plain(builtin) => builtin.description(),
            Self::Some => call("Some", &["value"], "An option that holds the value."),
            Self::None => call("None", &[], "The empty option."),
        }
    }
}

/// How an operation is used, for one who has used it as a function.
pub(super) fn operation_usage(word: &str) -> Option<String> {
    if PlainOperation::all().any(|operation| operation.description().word == word) {
        return Some(format!(
            "`{word}` is an operation, so it cannot stand inside another expression: bind it \
             first, with `let x = {word}(…) in`"
        ));
    }
    let mut signatures = BindingOperation::all().map(BindingOperation::description);
    let params = signatures.find(|signature| signature.word == word)?.params.join(", ");
    Some(format!("`{word}` has two results: write `{word} x, y <- {params} in`"))
}

pub(super) const AEAD_ENC: Signature = call(
    "st_aead_enc",
    &["key", "message", "aad"],
    "Encrypts with a counter as the nonce, and advances it.",
);

pub(super) const KDF: Signature = call(
    "kdf",
    &["salt", "key_material", "info"],
    "Derives keys: `kdf<salt cases; key cases; row; pick>`.",
);

pub(super) fn lemma(tag: LemmaTag) -> Signature {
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
    call(tag.keyword(), params, summary)
}

/// Every built-in function, operation and lemma.
pub fn primitives() -> impl Iterator<Item = Signature> {
    BuiltinFunction::all()
        .map(BuiltinFunction::signature)
        .chain(PlainOperation::all().map(PlainOperation::description))
        .chain(BindingOperation::all().map(BindingOperation::description))
        .chain([AEAD_ENC, KDF])
        .chain(LemmaTag::ALL.iter().copied().map(lemma))
}
