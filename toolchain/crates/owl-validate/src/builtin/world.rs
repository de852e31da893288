//! What is known on one path, and the enumeration of all paths.
//!
//! A path is a list of choices. It is explored by running from the start and repeating those
//! choices, so that everything else can be written as if it were deterministic.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dispatch::Tables;
use super::spec::{Body, Specification};
use super::term::{Node, Term, Terms};
use crate::types::{Type, Types};
use crate::vocabulary::{self, PRIMITIVES, Sort};

/// Terms normalised and expressions run, for one function or law: a few seconds' work.
const BUDGET: u64 = 10_000_000;
/// Terms are never freed, so this bounds the memory: a few hundred megabytes.
const MOST_TERMS: usize = 1_500_000;
/// A deeper term spends the whole budget, before it can overflow the stack.
const DEEPEST: usize = 100_000;

/// Equations that hold on the current path. No right side leads back to its left.
#[derive(Clone, Default)]
pub struct Facts {
    equations: FxHashMap<Term, Term>,
    /// The proper subterms of the left sides. An equation about one of them changes how those
    /// sides are written.
    mentioned: FxHashSet<Term>,
    unknowns: u32,
    /// The operations that can fail and that the specification has computed.
    pub attempted: Vec<Term>,
}

/// The choices of the current path, and how far it has got through them.
#[derive(Default)]
pub struct Choices {
    /// Which alternative was taken, and how many there were.
    made: Vec<(usize, usize)>,
    position: usize,
}

impl Choices {
    /// Which of these many alternatives the current path takes.
    pub fn choose(&mut self, among: usize) -> usize {
        if self.position == self.made.len() {
            self.made.push((0, among));
        }
        let (taken, earlier) = self.made[self.position];
        assert_eq!(among, earlier, "a path repeats exactly");
        self.position += 1;
        taken
    }

    /// Whether an earlier path has been exactly here.
    pub fn are_repeating(&self) -> bool {
        self.position < self.made.len()
    }

    /// Moves to the start of the next path, if there is one.
    pub fn advance(&mut self) -> bool {
        assert!(!self.are_repeating(), "a path repeats exactly");
        self.position = 0;
        while let Some((taken, among)) = self.made.pop() {
            if taken + 1 < among {
                self.made.push((taken + 1, among));
                return true;
            }
        }
        false
    }
}

/// How far a proof looks into the parts of what it is about. Looking less far is sound, since what
/// is proved then holds for every meaning of an opaque function and every value of a type. It can
/// only lose a proof.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    /// Whether a pure function of the specification is left uninterpreted.
    pub is_opaque: &'a dyn Fn(usize) -> bool,
    /// Whether an unknown struct stays one unknown, unless it is [opened](World::opened).
    pub is_shallow: bool,
}

impl Sight<'_> {
    /// Unfolds every function and every struct.
    pub const WHOLE: Self = Self { is_opaque: &|_| false, is_shallow: false };
}

/// The terms of one function's or law's proof, and what is known of them on the current path.
pub struct World<'a> {
    /// The program's structs and enums.
    pub types: &'a Types,
    /// The functions that terms apply.
    pub spec: &'a Specification,
    /// Which of both are looked into.
    pub sight: Sight<'a>,
    /// Of all paths.
    pub terms: Terms,
    /// Of the current path.
    pub facts: Facts,
    /// Which path that is.
    pub choices: Choices,
    /// In the specification.
    pub tables: Tables<'a, Body>,
    normal_forms: FxHashMap<Term, Term>,
    work: u64,
    /// Of the calls of `normal` that are under way.
    depth: usize,
}

impl<'a> World<'a> {
    /// At the start of the first path, with the whole budget.
    pub fn new(types: &'a Types, spec: &'a Specification, sight: Sight<'a>) -> Self {
        let (terms, facts, choices, tables, normal_forms) = Default::default();
        Self { types, spec, sight, terms, facts, choices, tables, normal_forms, work: 0, depth: 0 }
    }

    /// Forgets what has been learnt since these were the facts.
    pub fn go_back_to(&mut self, facts: Facts) {
        self.work +=
            (facts.equations.len() + facts.mentioned.len() + facts.attempted.len()) as u64 / 16;
        self.facts = facts;
        self.normal_forms = FxHashMap::default();
    }

    /// Counts a step of work. False once the budget is spent.
    pub fn can_afford_a_step(&mut self) -> bool {
        self.work += 1;
        !self.is_out_of_budget()
    }

    /// If so, a failure says nothing of the crate.
    pub fn is_out_of_budget(&self) -> bool {
        self.work > BUDGET || self.terms.count() > MOST_TERMS
    }

    /// Any value of a type.
    pub fn unknown(&mut self, of: &Type) -> Term {
        if matches!(of, Type::Named(_)) && (self.sight.is_shallow || !self.can_afford_a_step()) {
            let whole = Node::Unknown(self.next_number(), of.clone());
            return self.terms.make(whole);
        }
        self.opened(of)
    }

    /// Any value of a type, with an unknown for each part if the type has only one shape.
    pub fn opened(&mut self, of: &Type) -> Term {
        if let Some(fields) = self.types.fields(of) {
            let fields: Vec<Term> = fields.iter().map(|(_, field)| self.unknown(field)).collect();
            return self.terms.chain(&fields);
        }
        let node = match (of, self.types.payload(of, 1)) {
            (_, Some(only)) if self.types.count_of_cases(of) == 1 => {
                Node::Case(1, self.unknown(&only))
            }
            (Type::Unit, _) => Node::Unit,
            (Type::Pair(parts), _) => Node::Pair(self.unknown(&parts.0), self.unknown(&parts.1)),
            _ => Node::Unknown(self.next_number(), of.clone()),
        };
        self.terms.make(node)
    }

    fn unknown_of_length(&mut self, length: u64) -> Term {
        let node = if length == 0 {
            Node::Bytes([].into())
        } else {
            Node::Sized(self.next_number(), length)
        };
        self.terms.make(node)
    }

    fn next_number(&mut self) -> u32 {
        self.facts.unknowns += 1;
        self.facts.unknowns
    }

    /// Whether they are equal for every value of the unknowns, as far as rewriting can tell.
    pub fn are_equal(&mut self, a: Term, b: Term) -> bool {
        a == b || {
            let (a, b) = (self.normal(a), self.normal(b));
            a == b
                || self
                    .terms
                    .conjuncts(a)
                    .is_some_and(|tests| Some(tests) == self.terms.conjuncts(b))
        }
    }

    /// Once the budget is spent, the term is left as it is.
    pub fn normal(&mut self, term: Term) -> Term {
        if let Some(known) = self.normal_forms.get(&term) {
            return *known;
        }
        if self.depth == DEEPEST {
            self.work += BUDGET;
        }
        if !self.can_afford_a_step() {
            return term;
        }
        self.depth += 1;
        let rebuilt =
            if self.facts.equations.contains_key(&term) { term } else { self.rebuilt(term) };
        let result =
            self.facts.equations.get(&rebuilt).copied().map_or(rebuilt, |value| self.normal(value));
        self.depth -= 1;
        self.normal_forms.insert(term, result);
        result
    }

    /// With normal operands, and simplified. A function of the specification is unfolded if that
    /// needs no choice.
    fn rebuilt(&mut self, term: Term) -> Term {
        let node = self.terms.node(term);
        let operands: Vec<Term> =
            node.operands().into_iter().map(|operand| self.normal(operand)).collect();
        match node {
            Node::Pair(..) => self.terms.make(Node::Pair(operands[0], operands[1])),
            Node::Case(tag, _) => self.terms.make(Node::Case(tag, operands[0])),
            Node::Model(name, _) => self.terms.simplified(name, &operands),
            Node::Apply(function, _) if (self.sight.is_opaque)(function) => {
                self.terms.make(Node::Apply(function, operands.into()))
            }
            Node::Apply(function, _) => match self.unfold(function, &operands) {
                Ok(body) => self.normal(body),
                Err(_) => self.terms.make(Node::Apply(function, operands.into())),
            },
            _ => term,
        }
    }

    /// The pure functions that are known to be true of `value`, which is in normal form.
    pub fn tests_passed_by(&self, value: Term) -> Vec<usize> {
        let test = |(left, right): (&Term, &Term)| match self.terms.node(*left) {
            Node::Apply(test, operands) if *operands == [value] => {
                (self.terms.node(*right) == Node::Bool(true)).then_some(test)
            }
            _ => None,
        };
        self.facts.equations.iter().filter_map(test).collect()
    }

    /// Adds an equation to the current path. `term` is in normal form.
    pub fn learn(&mut self, term: Term, value: Term) {
        self.record(term, value);
        if self.facts.mentioned.contains(&term) {
            for (left, right) in Vec::from_iter(self.facts.equations.clone()) {
                let left = self.rebuilt(left);
                if matches!(self.terms.node(left), Node::Model(..) | Node::Apply(..))
                    && !self.facts.equations.contains_key(&left)
                {
                    self.record(left, right);
                }
            }
        }
    }

    fn record(&mut self, term: Term, value: Term) {
        self.facts.equations.insert(term, value);
        self.normal_forms = FxHashMap::default();
        let mut waiting = self.terms.node(term).operands();
        while let Some(part) = waiting.pop() {
            if self.facts.mentioned.insert(part) {
                waiting.extend(self.terms.node(part).operands());
            }
        }
    }

    /// The constructor of a boolean, option or enum of the code. Each possibility gets a path.
    pub fn decide(&mut self, term: Term, of: &Type) -> Option<Node> {
        loop {
            let normal = self.normal(term);
            if let decided @ (Node::Bool(_) | Node::Case(..)) = self.terms.node(normal) {
                return Some(decided);
            }
            self.distinguish(normal, Some(of))?;
        }
    }

    /// Repeats `attempt`, each time knowing more of the term that it was stuck on.
    pub fn persist<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<T, Term>,
    ) -> Option<T> {
        loop {
            match attempt(self) {
                Ok(result) => return Some(result),
                Err(obstacle) => self.distinguish(obstacle, None)?,
            }
        }
    }

    /// Makes one choice towards knowing the constructor of `term`, or its value if it is one byte.
    /// The term is in normal form. `None` if there is no choice to make, or no budget.
    pub fn distinguish(&mut self, term: Term, of: Option<&Type>) -> Option<()> {
        self.can_afford_a_step().then_some(())?;
        match (self.terms.node(term), of) {
            (Node::Model("not" | "both" | "bool_bytes", operands), _) => {
                self.distinguish(operands[0], Some(&Type::Bool))
            }
            (Node::Model(name, operands), _) if vocabulary::find(PRIMITIVES, name).is_some() => {
                self.distinguish_primitive(term, name, &operands)
            }
            (Node::Sized(_, 1), None) => {
                let byte = [self.choices.choose(1 << u8::BITS) as u8];
                let byte = self.terms.bytes(&byte);
                self.learn(term, byte);
                Some(())
            }
            (Node::Unknown(_, own), _) => self.distinguish_cases(term, &own),
            (Node::Model(..) | Node::Apply(..), Some(of)) => self.distinguish_cases(term, of),
            (Node::Model(_, projected), None) => self.distinguish(*projected.first()?, None),
            (Node::Apply(function, operands), None) if !(self.sight.is_opaque)(function) => {
                let obstacle = self.unfold(function, &operands).err()?;
                self.distinguish(obstacle, None)
            }
            _ => None,
        }
    }

    fn distinguish_cases(&mut self, term: Term, of: &Type) -> Option<()> {
        let node = if *of == Type::Bool {
            Node::Bool(self.choices.choose(2) == 0)
        } else {
            let count = Some(self.types.count_of_cases(of)).filter(|count| *count > 0)?;
            let tag = self.choices.choose(count) as u64 + 1;
            Node::Case(tag, self.unknown(&self.types.payload(of, tag)?))
        };
        let value = self.terms.make(node);
        self.learn(term, value);
        Some(())
    }

    /// A test of unknown bytes that succeeds says what those bytes look like.
    fn distinguish_primitive(&mut self, term: Term, name: &str, operands: &[Term]) -> Option<()> {
        let is_split = name == "split";
        (is_split || vocabulary::find(PRIMITIVES, name)?.result == Sort::Bool).then_some(())?;
        if self.choices.choose(2) == 1 {
            let failure =
                if is_split { self.terms.none() } else { self.terms.make(Node::Bool(false)) };
            self.learn(term, failure);
            return Some(());
        }
        let nodes: Vec<Node> = operands.iter().map(|operand| self.terms.node(*operand)).collect();
        let (left, right) = match (name, &nodes[..]) {
            ("split", [Node::Unknown(..), Node::Int(count)]) => {
                let halves = [self.unknown_of_length(*count), self.unknown(&Type::Public)];
                (operands[0], self.terms.model("concat", &halves))
            }
            ("has_length", [Node::Unknown(..), Node::Int(count)]) => {
                (operands[0], self.unknown_of_length(*count))
            }
            ("equal", [Node::Unknown(..) | Node::Sized(..), Node::Bytes(_)]) => {
                (operands[0], operands[1])
            }
            ("equal", [Node::Bytes(_), Node::Unknown(..) | Node::Sized(..)]) => {
                (operands[1], operands[0])
            }
            ("split", _) => {
                let halves = self.unknown(&Type::pair(Type::Public, Type::Public));
                (term, self.terms.some(halves))
            }
            _ => (term, self.terms.make(Node::Bool(true))),
        };
        self.learn(left, right);
        Some(())
    }
}
