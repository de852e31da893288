//! What the proof of a format's laws needs to know of each part.

use super::proof::Proof;
use super::term::{Node, Term, Terms};
use crate::types::Type;

/// A claim about a parser and an encoder, for the type `T` that the code's parser gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lemma {
    /// A function of the specification.
    pub parse: usize,
    /// What is claimed to be its inverse.
    pub encode: Encoder,
    /// In which direction.
    pub direction: Direction,
}

/// The two halves of being inverse.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    /// `parse(encode(v) ++ rest) == Some((v, rest))` for every `v : T` that passes `fits`. That is
    /// for all bytes `rest`, or with `is_last` for the empty string alone.
    ReadsBack { fits: Option<usize>, is_last: bool },
    /// If `parse(bytes) == Some((v, rest))`, then `bytes == encode(v) ++ rest`.
    HasOneEncoding,
}

/// What turns a part into bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoder {
    /// Of the specification.
    Function(usize),
    /// The model's `bool_bytes`.
    BoolBytes,
}

impl Encoder {
    /// The encoder and its operand, if this node applies one.
    pub fn applied_in(node: &Node) -> Option<(Self, Term)> {
        match (node, &node.operands()[..]) {
            (Node::Apply(function, _), [value]) => Some((Self::Function(*function), *value)),
            (Node::Model("bool_bytes", _), [value]) => Some((Self::BoolBytes, *value)),
            _ => None,
        }
    }

    /// `encode(value) ++ rest`
    pub fn before(self, value: Term, rest: Term, terms: &mut Terms) -> Term {
        let encoding = match self {
            Self::Function(function) => terms.make(Node::Apply(function, [value].into())),
            Self::BoolBytes => terms.model("bool_bytes", &[value]),
        };
        terms.model("concat", &[encoding, rest])
    }
}

/// `Some((value, rest))`
pub fn success(value: Term, rest: Term, terms: &mut Terms) -> Term {
    let parts = terms.make(Node::Pair(value, rest));
    terms.some(parts)
}

impl Lemma {
    /// Its premise, if it has one.
    pub fn fits(self) -> Option<usize> {
        match self.direction {
            Direction::ReadsBack { fits, .. } => fits,
            Direction::HasOneEncoding => None,
        }
    }

    /// The functions that it speaks of.
    pub fn codecs(self) -> Vec<usize> {
        let encode = if let Encoder::Function(encode) = self.encode { Some(encode) } else { None };
        [Some(self.parse), encode, self.fits()].into_iter().flatten().collect()
    }

    /// Whether it holds on the proof's current path, where `T` is `of`.
    pub fn holds(self, of: &Type, proof: &mut Proof) -> Option<bool> {
        match self.direction {
            Direction::ReadsBack { fits, is_last } => self.reads_back(of, fits, is_last, proof),
            Direction::HasOneEncoding => self.has_one_encoding(proof),
        }
    }

    fn reads_back(
        self,
        of: &Type,
        fits: Option<usize>,
        is_last: bool,
        proof: &mut Proof,
    ) -> Option<bool> {
        let value = proof.world.opened(of);
        if *of == Type::Bool && self.encode == Encoder::BoolBytes {
            proof.world.decide(value, of)?;
        }
        if !proof.fits(value, fits)? {
            return Some(true);
        }
        let world = &mut proof.world;
        let rest = if is_last { world.terms.bytes(&[]) } else { world.unknown(&Type::Public) };
        let bytes = self.encode.before(value, rest, &mut world.terms);
        let expected = success(value, rest, &mut world.terms);
        let bytes = proof.reduced(bytes)?;
        let parsed = proof.applied(self.parse, bytes)?;
        Some(proof.world.are_equal(parsed, expected))
    }

    fn has_one_encoding(self, proof: &mut Proof) -> Option<bool> {
        let bytes = proof.world.unknown(&Type::Public);
        let parsed = proof.applied(self.parse, bytes)?;
        let Node::Case(2, parts) = proof.world.terms.node(parsed) else {
            return Some(parsed == proof.world.terms.none());
        };
        let Node::Pair(value, rest) = proof.world.terms.node(parts) else { return None };
        let encoded = self.encode.before(value, rest, &mut proof.world.terms);
        let encoded = proof.reduced(encoded)?;
        proof.is_what_was_read(encoded, bytes)
    }
}
