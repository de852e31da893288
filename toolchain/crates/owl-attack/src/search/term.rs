//! Symbolic values and formulas, in one arena whose bindings can be undone.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use owl_resolve::ir::MemberId;
use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::formula::Logic;
use super::primitives::{Crypto, Extent};
use crate::model::Model;
use crate::plan::Index;

/// A node of a [`Store`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

/// What a variable may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Bytes,
    /// The bytes of a counter: a constant, which is known once the runs are in order.
    Count,
    Index,
    /// An [`Op::Drawn`] or an [`Op::Fresh`]. One that stays free is the attacker's own randomness.
    Coins,
}

/// What kind of value an [`Op::Value`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Its arguments are the fields.
    Struct(MemberId),
    /// Its arguments are the tag and the payload. The number counts in the order of declaration.
    Variant(MemberId, usize),
    /// Its arguments are the tag and the payload. It is `Some` if this is true.
    Option(bool),
    /// Its arguments are a value, and the index that `pack` hid as a ghost.
    Packed,
}

/// How an [`Op::Value`] meets another of its form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    /// A constructor made it. Only its bytes count.
    Made,
    /// It is a decoder's pattern. It takes the other's bytes, and its ghosts.
    Parsed,
    /// It is a pattern whose bytes do not show where its fields end. It takes the other's fields.
    Held,
}

/// The head of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// A `bound` variable belongs to a quantifier or a pattern in a formula, and only ever gets a
    /// value while that formula is tested.
    Var {
        sort: Sort,
        bound: bool,
    },
    /// Constant bytes, which start at this place among the store's.
    Bytes(usize),
    Concat,
    /// A concatenation that remembers how it was built.
    Value(Form, Reading),
    /// No bytes. Its argument is there for propositions.
    Ghost,
    Slice {
        start: u64,
        length: u64,
    },
    /// A declared name. Its arguments are the indices.
    Name(MemberId),
    /// Random bytes that the attacker draws.
    Own(u32),
    /// The generator of the Diffie-Hellman group.
    Generator,
    Apply(Crypto),
    Index(Index),
    /// Differs from every other term, and from itself in another run.
    Fresh,
    /// An honest party's coins, which its argument identifies.
    Drawn,
    Tuple,
    Number(u64),
    Length,
    /// `kdf_depth`
    Depth,
    Plus,
    Times,
    Logic(Logic),
}

struct Node {
    op: Op,
    args: std::ops::Range<u32>,
    /// If it was known when the node was made.
    length: Option<u64>,
    /// Whether no variable and no [`Op::Fresh`] lies beneath it.
    is_constant: bool,
    /// A variable's value, or a term that this one was found to equal.
    link: Option<Term>,
    last_walk: Cell<u64>,
}

/// A state of a [`Store`] to go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    nodes: usize,
    args: usize,
    bytes: usize,
    trail: usize,
}

/// The copy of each term of a def in one of its runs.
pub type Copies = FxHashMap<Term, Term>;

/// All the terms of a search.
pub struct Store<'m> {
    pub model: &'m Model<'m>,
    pub budget: Budget,
    nodes: Vec<Node>,
    args: Vec<Term>,
    bytes: Vec<u8>,
    trail: Vec<Term>,
    walks: Cell<u64>,
}

impl<'m> Store<'m> {
    pub fn new(model: &'m Model<'m>, budget: Budget) -> Self {
        let (nodes, args, bytes, trail) = Default::default();
        Self { model, budget, nodes, args, bytes, trail, walks: Cell::new(0) }
    }

    fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The term that this one now stands for.
    pub fn resolve(&self, mut term: Term) -> Term {
        while let Some(next) = self.node(term).link {
            term = next;
        }
        term
    }

    pub fn op(&self, term: Term) -> Op {
        self.node(self.resolve(term)).op
    }

    pub fn args(&self, term: Term) -> &[Term] {
        self.own_args(self.resolve(term))
    }

    fn own_args(&self, term: Term) -> &[Term] {
        let range = &self.node(term).args;
        &self.args[range.start as usize..range.end as usize]
    }

    /// The first `N` arguments.
    pub fn parts<const N: usize>(&self, term: Term) -> [Term; N] {
        let args = self.args(term);
        std::array::from_fn(|place| args[place])
    }

    pub fn is_var(&self, term: Term) -> bool {
        matches!(self.op(term), Op::Var { .. })
    }

    pub fn is_bound_var(&self, term: Term) -> bool {
        matches!(self.op(term), Op::Var { bound: true, .. })
    }

    /// The bytes of an [`Op::Bytes`].
    pub fn literal(&self, term: Term) -> Option<&[u8]> {
        let node = self.node(self.resolve(term));
        let Op::Bytes(start) = node.op else { return None };
        Some(&self.bytes[start..start + node.length? as usize])
    }

    fn push(&mut self, op: Op, args: &[Term], length: Option<u64>) -> Term {
        self.budget.spend(1);
        let first = self.args.len() as u32;
        self.args.extend_from_slice(args);
        let is_constant = !matches!(op, Op::Var { .. } | Op::Fresh)
            && args.iter().all(|&arg| self.node(arg).is_constant);
        let args = first..self.args.len() as u32;
        let last_walk = Cell::new(0);
        self.nodes.push(Node { op, args, length, is_constant, link: None, last_walk });
        Term(self.nodes.len() as u32 - 1)
    }

    pub fn make(&mut self, op: Op, args: &[Term]) -> Term {
        let length = self.measure(op, args);
        self.push(op, args, length)
    }

    /// A term without arguments, whose head does not tell its length.
    pub fn leaf(&mut self, op: Op, length: Option<u64>) -> Term {
        self.push(op, &[], length)
    }

    pub fn var(&mut self, sort: Sort, length: Option<u64>) -> Term {
        self.leaf(Op::Var { sort, bound: false }, length)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Term {
        self.budget.spend(bytes.len() as u64 / 16);
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        self.leaf(Op::Bytes(start), Some(bytes.len() as u64))
    }

    pub fn tuple(&mut self, parts: &[Term]) -> Term {
        self.make(Op::Tuple, parts)
    }

    pub fn apply(&mut self, function: Crypto, args: &[Term]) -> Term {
        self.make(Op::Apply(function), args)
    }

    pub fn concat(&mut self, parts: &[Term]) -> Term {
        if let [only] = parts { *only } else { self.make(Op::Concat, parts) }
    }

    /// The number of bytes, if it is known.
    pub fn length(&self, term: Term) -> Option<u64> {
        let node = self.node(self.resolve(term));
        node.length.or_else(|| self.measure(node.op, self.args(term)))
    }

    fn measure(&self, op: Op, args: &[Term]) -> Option<u64> {
        match op {
            Op::Concat | Op::Value(..) if self.budget.spend(1) => {
                args.iter().try_fold(0, |sum: u64, &arg| sum.checked_add(self.length(arg)?))
            }
            Op::Ghost => Some(0),
            Op::Slice { length, .. } => Some(length),
            Op::Name(id) => Some(self.model.name_kind(id).1),
            Op::Generator => self.measure(Op::Apply(Crypto::Dh), args),
            Op::Apply(function) => match function.extent(self.model) {
                Extent::Fixed(length) => Some(length),
                Extent::Argument(place, more) => self.length(args[place])?.checked_add(more),
            },
            _ => None,
        }
    }

    /// Makes a variable, or a term that equals `value`, stand for `value`.
    pub fn link(&mut self, term: Term, value: Term) {
        let term = self.resolve(term);
        if term != self.resolve(value) {
            self.nodes[term.0 as usize].link = Some(value);
            self.trail.push(term);
        }
    }

    /// It grows whenever a variable gets a value.
    pub fn link_count(&self) -> usize {
        self.trail.len()
    }

    pub fn mark(&self) -> Mark {
        Mark {
            nodes: self.nodes.len(),
            args: self.args.len(),
            bytes: self.bytes.len(),
            trail: self.trail.len(),
        }
    }

    /// Undoes the links since `mark`, and keeps the terms.
    pub fn unlink(&mut self, mark: Mark) {
        for term in self.trail.drain(mark.trail..) {
            self.nodes[term.0 as usize].link = None;
        }
    }

    /// Undoes the links since `mark`, and forgets the terms.
    pub fn rewind(&mut self, mark: Mark) {
        self.unlink(mark);
        self.nodes.truncate(mark.nodes);
        self.args.truncate(mark.args);
        self.bytes.truncate(mark.bytes);
    }

    /// What `test` says, with all that it did undone.
    pub fn trial<T>(&mut self, test: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        let answer = test(self);
        self.rewind(mark);
        answer
    }

    /// A copy with variables of its own. It ignores links.
    pub fn copy(&mut self, term: Term, copies: &mut Copies) -> Term {
        let &Node { op, length, is_constant, .. } = self.node(term);
        if is_constant {
            return term;
        } else if let Some(&copy) = copies.get(&term) {
            return copy;
        }
        let mut args = self.own_args(term).to_vec();
        args.iter_mut().for_each(|arg| *arg = self.copy(*arg, copies));
        let copy = if args.is_empty() { self.leaf(op, length) } else { self.make(op, &args) };
        copies.insert(term, copy);
        copy
    }

    /// A term that keeps the present values of its variables when their links are undone.
    pub fn snapshot(&mut self, term: Term) -> Term {
        self.snapshot_with(term, &mut Copies::default())
    }

    fn snapshot_with(&mut self, term: Term, done: &mut Copies) -> Term {
        let term = self.resolve(term);
        if self.node(term).is_constant || self.args(term).is_empty() {
            return term;
        } else if let Some(&known) = done.get(&term) {
            return known;
        }
        self.budget.spend(1);
        // Through a ghost, a term can lie inside one that it equals.
        done.insert(term, term);
        let mut args = self.args(term).to_vec();
        args.iter_mut().for_each(|arg| *arg = self.snapshot_with(*arg, done));
        let result = if args == self.args(term) { term } else { self.make(self.op(term), &args) };
        done.insert(term, result);
        result
    }

    /// Hashes the heads of the term down to that depth.
    pub fn hash_shape(&self, term: Term, depth: u32, hasher: &mut impl Hasher) {
        self.budget.spend(1);
        match self.op(term) {
            Op::Name(id) => hasher.write_u32(id.0),
            op => (std::mem::discriminant(&op), self.length(term)).hash(hasher),
        }
        for &arg in self.args(term).iter().filter(|_| depth > 0) {
            self.hash_shape(arg, depth - 1, hasher);
        }
    }

    /// Shows `found` each subterm once, until it says yes. `found` must start no walk of its own.
    fn walk(&self, roots: &[Term], constants: bool, mut found: impl FnMut(Term) -> bool) -> bool {
        self.walks.set(self.walks.get() + 1);
        roots.iter().any(|&root| self.walk_from(root, constants, &mut found))
    }

    fn walk_from(&self, term: Term, constants: bool, found: &mut impl FnMut(Term) -> bool) -> bool {
        let term = self.resolve(term);
        let (node, walk) = (self.node(term), self.walks.get());
        if (node.is_constant && !constants) || node.last_walk.replace(walk) == walk {
            return false;
        }
        self.budget.spend(1);
        found(term) || self.own_args(term).iter().any(|&arg| self.walk_from(arg, constants, found))
    }

    /// Whether the variable occurs in the term.
    pub fn mentions(&self, term: Term, var: Term) -> bool {
        let var = self.resolve(var);
        self.walk(&[term], false, |part| part == var)
    }

    pub fn has_bound_var(&self, term: Term) -> bool {
        self.walk(&[term], false, |part| self.is_bound_var(part))
    }

    pub fn variables(&self, terms: &[Term]) -> Vec<Term> {
        let mut found = Vec::new();
        self.walk(terms, false, |part| {
            found.extend(self.is_var(part).then_some(part));
            false
        });
        found
    }

    /// The terms, and all that lie inside them.
    pub fn subterms(&self, terms: &[Term]) -> Vec<Term> {
        let mut found = Vec::new();
        self.walk(terms, true, |part| {
            found.push(part);
            false
        });
        found
    }
}
