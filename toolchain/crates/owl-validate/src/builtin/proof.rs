//! One path of the proof of a law or a lemma.

use rustc_hash::FxHashSet;

use super::laws::Laws;
use super::lemma::{Direction, Encoder, Lemma, success};
use super::term::{Node, Term};
use super::world::World;
use crate::types::Type;

/// On this path, an opaque parser gave `Some((value, rest))` for these unknown bytes.
struct Reading {
    parse: usize,
    bytes: Term,
    value: Term,
    rest: Term,
}

/// Its methods give `None` when they are stuck, which proves nothing.
pub struct Proof<'a> {
    /// What is known on this path.
    pub world: World<'a>,
    laws: &'a Laws<'a>,
    readings: Vec<Reading>,
}

impl<'a> Proof<'a> {
    /// At the start of the first path. `laws` proves the lemmas.
    pub fn new(world: World<'a>, laws: &'a Laws<'a>) -> Self {
        Self { world, laws, readings: Vec::new() }
    }

    /// False if there is none.
    pub fn start_next_path(&mut self) -> bool {
        self.readings.clear();
        self.world.go_back_to(Default::default());
        self.world.choices.advance()
    }

    /// Whether the value passes the test on this path. Any value passes where there is no test.
    pub fn fits(&mut self, value: Term, fits: Option<usize>) -> Option<bool> {
        let Some(fits) = fits else { return Some(true) };
        let premise = self.applied(fits, value)?;
        Some(self.world.decide(premise, &Type::Bool)? == Node::Bool(true))
    }

    /// The function's result, [reduced](Self::reduced).
    pub fn applied(&mut self, function: usize, argument: Term) -> Option<Term> {
        let application = self.world.terms.make(Node::Apply(function, [argument].into()));
        self.reduced(application)
    }

    /// The normal form, after as many choices as it takes to unfold all that is not opaque.
    pub fn reduced(&mut self, term: Term) -> Option<Term> {
        let sight = self.world.sight;
        'attempt: loop {
            let normal = self.world.normal(term);
            let (mut waiting, mut seen) = (vec![normal], FxHashSet::default());
            while let Some(part) = waiting.pop() {
                let node = self.world.terms.node(part);
                let is_folded = match node {
                    Node::Apply(function, _) => !(sight.is_opaque)(function),
                    Node::Model("bool_bytes", _) => !sight.is_shallow,
                    _ => false,
                };
                if is_folded {
                    self.advance(part)?;
                    continue 'attempt;
                }
                waiting.extend(node.operands().into_iter().filter(|operand| seen.insert(*operand)));
            }
            return Some(normal);
        }
    }

    /// Learns more of `term`, which is in normal form: by a choice, by a lemma, or by all the
    /// choices on one way through a function.
    fn advance(&mut self, term: Term) -> Option<()> {
        let Node::Apply(function, operands) = self.world.terms.node(term) else {
            return self.world.distinguish(term, None);
        };
        self.world.can_afford_a_step().then_some(())?;
        if (self.world.sight.is_opaque)(function) {
            let (of, bytes) = (self.laws.parsed_type(function)?, operands[0]);
            let result = match self.world.terms.node(bytes) {
                Node::Unknown(_, Type::Public) => self.read(function, of, bytes),
                _ => self.read_back(function, of, bytes)?,
            };
            self.world.learn(term, result);
            return Some(());
        }
        let spec = self.world.spec;
        let (mut body, mut frame) = (&spec.0[function].body, spec.frame(function, &operands));
        while let Err(obstacle) = self.world.settle(&mut body, &mut frame) {
            self.advance(obstacle)?;
        }
        Some(())
    }

    /// Any result of a parser, as the type of its code allows.
    fn read(&mut self, parse: usize, of: &Type, bytes: Term) -> Term {
        if self.world.choices.choose(2) == 1 {
            return self.world.terms.none();
        }
        let (value, rest) = (self.world.unknown(of), self.world.unknown(&Type::Public));
        self.readings.push(Reading { parse, bytes, value, rest });
        success(value, rest, &mut self.world.terms)
    }

    /// The result of a parser on bytes that start with an encoding, if a lemma gives it.
    fn read_back(&mut self, parse: usize, of: &Type, bytes: Term) -> Option<Term> {
        let parts = self.world.terms.parts(bytes);
        let (head, later) = parts.split_first()?;
        let (encode, value) = Encoder::applied_in(&self.world.terms.node(*head))?;
        self.has_type(value, of).then_some(())?;
        let mut premises = self.world.tests_passed_by(value).into_iter().map(Some).chain([None]);
        premises
            .any(|fits| {
                let direction = Direction::ReadsBack { fits, is_last: later.is_empty() };
                self.laws.establishes(Lemma { parse, encode, direction })
            })
            .then_some(())?;
        let rest = self.world.terms.simplified("concat", later);
        Some(success(value, rest, &mut self.world.terms))
    }

    /// Whether the form of the term shows that a lemma about all values of the type covers it.
    fn has_type(&self, term: Term, of: &Type) -> bool {
        match (self.world.terms.node(term), of) {
            (Node::Unknown(_, own), _) => own == *of,
            (Node::Unit, Type::Unit) => true,
            (Node::Pair(first, second), Type::Pair(parts)) => {
                self.has_type(first, &parts.0) && self.has_type(second, &parts.1)
            }
            _ => false,
        }
    }

    /// Whether `encoded`, which is reduced, is the unknown `bytes` that this path has parsed. Each
    /// part that a parser read is matched with the encoder that writes it in `encoded`, and a lemma
    /// then says that the parser read just what that encoder writes.
    pub fn is_what_was_read(&mut self, encoded: Term, bytes: Term) -> Option<bool> {
        let terms = &self.world.terms;
        let parts = terms.parts(encoded).into_iter();
        let written = Vec::from_iter(parts.filter_map(|it| Encoder::applied_in(&terms.node(it))));
        for (reading, (encode, _)) in std::mem::take(&mut self.readings).into_iter().zip(written) {
            let Reading { parse, bytes, value, rest } = reading;
            let lemma = Lemma { parse, encode, direction: Direction::HasOneEncoding };
            (self.world.normal(bytes) == bytes && self.laws.establishes(lemma)).then_some(())?;
            // The value and the rest are newer unknowns than the bytes, so this makes no cycle.
            let known = encode.before(value, rest, &mut self.world.terms);
            self.world.learn(bytes, known);
        }
        Some(self.world.are_equal(encoded, bytes))
    }
}
