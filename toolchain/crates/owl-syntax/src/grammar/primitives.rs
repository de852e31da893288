//! The words that the table of primitives adds to the grammar.

use crate::Kind;
use crate::lexical::{self, yields};
use crate::parser::{Parsed, Parser};
use crate::primitives::{BindingOperation, KeyKind, PlainOperation, PublicKey};

/// A place in the grammar where the table has words.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// `enckey`
    NameType,
    /// The name of a key's secrets.
    Name,
    /// `honest_pk_enc`
    Prop,
    /// `vk`
    Type,
    /// `get_vk`
    Operand,
    /// `aenc`
    Step,
    /// An operation with two results.
    Prefix,
}

impl Place {
    /// The kind of leaf that `word` is here.
    fn leaf(self, word: &str) -> Option<Kind> {
        let (mut keys, mut public_keys) = (KeyKind::all(), PublicKey::all());
        match self {
            Self::NameType => {
                keys.find(|it| it.description().name.spelling == word).map(Kind::KeyWord)
            }
            Self::Name => keys.find(|it| it.description().secrets == Some(word)).map(Kind::KeyWord),
            Self::Prop => keys.find(|it| it.description().honest == Some(word)).map(Kind::KeyWord),
            Self::Type => {
                public_keys.find(|it| it.description().spelling == word).map(Kind::PublicKeyWord)
            }
            Self::Operand => public_keys
                .find(|it| it.description().getter == Some(word))
                .map(Kind::PublicKeyWord),
            // One that yields reads as a function, and the resolver tells which it is.
            Self::Step => PlainOperation::all()
                .find(|it| it.description().word == word && !yields(word))
                .map(Kind::OperationWord),
            Self::Prefix => BindingOperation::all()
                .find(|it| it.description().word == word)
                .map(Kind::BindingWord),
        }
    }
}

impl Parser<'_> {
    pub(super) fn at_primitive(&self, place: Place) -> bool {
        place.leaf(self.word()).is_some()
    }

    pub(super) fn at_key_of_secrets(&self) -> bool {
        let leaf = Place::NameType.leaf(self.word());
        matches!(leaf, Some(Kind::KeyWord(kind)) if kind.description().secrets.is_some())
    }

    /// The word may also be a variable, but none is ever followed by `x,` or `x <-`.
    pub(crate) fn at_binding_operation(&self) -> bool {
        self.at_primitive(Place::Prefix) && {
            let after = self.beyond(self.word().len());
            let binder = lexical::word(after);
            let next = self.beyond(self.rest().len() - after.len() + binder.len());
            !binder.is_empty() && (next.starts_with(',') || next.starts_with("<-"))
        }
    }

    /// Takes the word that [`Self::at_primitive`] has seen, and then `rest`.
    pub(super) fn primitive(
        &mut self,
        place: Place,
        rest: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        let word = self.word();
        self.leaf(place.leaf(word).expect("the word chose this form"), word.len());
        rest(self)
    }
}
