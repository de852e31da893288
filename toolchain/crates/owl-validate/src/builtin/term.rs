//! Symbolic values of the model's type `Value`. Equal terms share one number.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Any value of a type. The number tells it from the others on its path.
    Unknown(u32, Type),
    /// Any byte string of this length, which is not 0.
    Sized(u32, u64),
    Unit,
    Bool(bool),
    Int(u64),
    Bytes(Rc<[u8]>),
    Algorithm(&'static str),
    Pair(Term, Term),
    Case(u64, Term),
    /// A function of the model. `concat` takes any number of operands.
    Model(&'static str, Rc<[Term]>),
    /// A pure function of the specification.
    Apply(usize, Rc<[Term]>),
}

impl Node {
    pub fn operands(&self) -> Vec<Term> {
        match self {
            Self::Pair(first, second) => vec![*first, *second],
            Self::Case(_, payload) => vec![*payload],
            Self::Model(_, operands) | Self::Apply(_, operands) => operands.to_vec(),
            _ => Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Terms {
    nodes: Vec<Node>,
    numbers: FxHashMap<Node, Term>,
}

impl Terms {
    pub fn make(&mut self, node: Node) -> Term {
        *self.numbers.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            Term(self.nodes.len() as u32 - 1)
        })
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, term: Term) -> Node {
        self.nodes[term.0 as usize].clone()
    }

    pub fn model(&mut self, name: &'static str, operands: &[Term]) -> Term {
        match (name, operands.first().map(|operand| self.node(*operand))) {
            ("first", Some(Node::Pair(part, _))) | ("second", Some(Node::Pair(_, part))) => part,
            ("payload", Some(Node::Case(_, payload))) => payload,
            ("empty", _) => self.bytes(&[]),
            _ => self.make(Node::Model(name, operands.into())),
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Term {
        self.make(Node::Bytes(bytes.into()))
    }

    /// A struct of these fields.
    pub fn chain(&mut self, fields: &[Term]) -> Term {
        let end = self.make(Node::Unit);
        fields.iter().rev().fold(end, |rest, field| self.make(Node::Pair(*field, rest)))
    }

    pub fn field(&mut self, chain: Term, position: usize) -> Term {
        let rest = (0..position).fold(chain, |rest, _| self.model("second", &[rest]));
        self.model("first", &[rest])
    }

    pub fn none(&mut self) -> Term {
        let unit = self.make(Node::Unit);
        self.make(Node::Case(1, unit))
    }

    pub fn some(&mut self, payload: Term) -> Term {
        self.make(Node::Case(2, payload))
    }
}
