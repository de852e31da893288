//! The words that the table of primitives adds to the grammar.

use crate::Kind;
use crate::parser::{Parsed, Parser};
use crate::primitives::{KeyKind, PlainOperation, PublicKey};

/// A place in the grammar where the table has words.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// `enckey`
    NameType,
    /// `honest_pk_enc`
    Prop,
    /// `vk`
    Type,
    /// `get_vk`
    Operand,
    /// `aenc`
    Step,
}

impl Place {
    /// The kind of leaf that `word` is here.
    fn leaf(self, word: &str) -> Option<Kind> {
        let (mut keys, mut public_keys) = (KeyKind::all(), PublicKey::all());
        match self {
            Self::NameType => {
                keys.find(|it| it.description().name.spelling == word).map(Kind::KeyWord)
            }
            Self::Prop => keys.find(|it| it.description().honest == Some(word)).map(Kind::KeyWord),
            Self::Type => {
                public_keys.find(|it| it.description().spelling == word).map(Kind::PublicKeyWord)
            }
            Self::Operand => public_keys
                .find(|it| it.description().getter == Some(word))
                .map(Kind::PublicKeyWord),
            Self::Step => PlainOperation::all()
                .find(|it| it.description().word == word)
                .map(Kind::OperationWord),
        }
    }
}

impl Parser<'_> {
    pub(super) fn at_primitive(&self, place: Place) -> bool {
        place.leaf(self.word()).is_some()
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
