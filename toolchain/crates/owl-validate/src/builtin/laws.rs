//! The two laws of a codec, proved of the specification's own functions by following every path
//! through them.
//!
//! A struct of many enums has too many paths. So the same laws are first proved for each enum,
//! option and boolean with any bytes after it, and those parts are then read in one step.

use rustc_hash::FxHashSet;

use super::spec::Specification;
use super::term::{Node, Term};
use super::world::World;
use crate::fault::{Checked, Fault, FaultKind};
use crate::gate::Library;
use crate::gate::spec::{Claim, Law};
use crate::types::Type;

/// Proved: `parse(encode(v) ++ rest) == Some((v, rest))` if `v` fits, and `parse` succeeds on no
/// other bytes.
#[derive(Clone)]
struct Lemma {
    of: Type,
    parse: usize,
    /// `None` stands for `bool_bytes`.
    encode: Option<usize>,
    fits: Option<usize>,
}

pub struct Laws<'a> {
    library: &'a Library,
    spec: &'a Specification,
    lemmas: Vec<Lemma>,
}

impl<'a> Laws<'a> {
    /// Guesses lemmas from the types of the code's functions, and keeps those that it can prove.
    pub fn new(library: &'a Library, spec: &'a Specification) -> Self {
        let mut laws = Self { library, spec, lemmas: Vec::new() };
        let codecs = library
            .functions
            .iter()
            .filter(|function| function.io.is_none() && function.params.len() == 1);
        for parser in codecs.clone().filter(|function| function.params[0].1 == Type::Public) {
            let Type::Option(parsed) = &parser.result else { continue };
            let Type::Pair(parts) = &**parsed else { continue };
            let of = &parts.0;
            let from_value = |gives: fn(&Type) -> bool| {
                let found =
                    codecs.clone().filter(move |it| it.params[0].1 == *of && gives(&it.result));
                [None].into_iter().chain(found.map(|function| Some(function.namesake)))
            };
            if parts.1 != Type::Public
                || (*of != Type::Bool && library.spec.types.cases(of).is_none())
            {
                continue;
            }
            for encode in
                from_value(Type::is_text).filter(|encode| encode.is_some() || *of == Type::Bool)
            {
                let guess = |fits| Lemma { of: of.clone(), parse: parser.namesake, encode, fits };
                let proved = from_value(|result| *result == Type::Bool)
                    .map(guess)
                    .find(|lemma| laws.proves(lemma));
                laws.lemmas.extend(proved);
            }
        }
        laws
    }

    fn proves(&self, lemma: &Lemma) -> bool {
        let is_read_back = |proof: &mut Proof| {
            let Some(value) = proof.fitting(&lemma.of, lemma.fits)? else { return Some(true) };
            let rest = proof.world.unknown(&Type::Public);
            let (bytes, expected) = proof.framed(lemma, value, rest);
            let bytes = proof.reduced(bytes)?;
            let parsed = proof.applied(lemma.parse, bytes)?;
            Some(proof.world.are_equal(parsed, expected))
        };
        let is_only_encoding = |proof: &mut Proof| {
            let bytes = proof.world.unknown(&Type::Public);
            let parsed = proof.applied(lemma.parse, bytes)?;
            let Node::Case(2, parts) = proof.world.terms.node(parsed) else {
                return Some(parsed == proof.world.terms.none());
            };
            let Node::Pair(value, rest) = proof.world.terms.node(parts) else { return None };
            let encoded = proof.framed(lemma, value, rest).0;
            let encoded = proof.reduced(encoded)?;
            Some(proof.world.are_equal(encoded, bytes))
        };
        // A lemma about the same type would hide the very cases that this proof needs.
        let of_parts: Vec<Lemma> =
            self.lemmas.iter().filter(|other| other.of != lemma.of).cloned().collect();
        self.on_every_path(&of_parts, is_read_back).is_ok()
            && self.on_every_path(&of_parts, is_only_encoding).is_ok()
    }

    pub fn check(&self, law: &Law) -> Checked {
        let holds = |proof: &mut Proof| match &law.claim {
            Claim::RoundTrip { of, fits } => {
                let Some(value) = proof.fitting(of, *fits)? else { return Some(true) };
                let bytes = proof.applied(law.encode, value)?;
                let (decoded, expected) =
                    (proof.applied(law.decode, bytes)?, proof.world.terms.some(value));
                Some(proof.world.are_equal(decoded, expected))
            }
            Claim::Unique => {
                let bytes = proof.world.unknown(&Type::Public);
                let decoded = proof.applied(law.decode, bytes)?;
                let Node::Case(2, value) = proof.world.terms.node(decoded) else {
                    return Some(decoded == proof.world.terms.none());
                };
                let encoded = proof.applied(law.encode, value)?;
                Some(proof.world.are_equal(encoded, bytes))
            }
        };
        // A lemma hides what a part looks like, so a failure counts only once it has been seen
        // without them.
        self.on_every_path(&self.lemmas, holds).or_else(|_| self.on_every_path(&[], holds)).map_err(
            |kind| {
                let message = match law.claim {
                    _ if kind == FaultKind::Undecided => {
                        "this format has too many cases for the validator"
                    }
                    Claim::RoundTrip { .. } => "decoding does not undo encoding",
                    Claim::Unique => "the decoder accepts bytes that are not the value's encoding",
                };
                Fault {
                    kind,
                    message: message.into(),
                    at: law.name.span(),
                    in_spec: Some(self.spec.0[law.decode].body.at),
                }
            },
        )
    }

    fn on_every_path(
        &self,
        lemmas: &[Lemma],
        holds: impl Fn(&mut Proof) -> Option<bool>,
    ) -> Result<(), FaultKind> {
        let mut proof = Proof { world: World::new(&self.library.spec.types, self.spec), lemmas };
        while holds(&mut proof) == Some(true) {
            if !proof.world.choices.advance() {
                return Ok(());
            }
            proof.world.go_back_to(Default::default());
        }
        Err(if proof.world.is_out_of_budget() { FaultKind::Undecided } else { FaultKind::Mismatch })
    }
}

/// Its methods give `None` when they are stuck.
struct Proof<'a> {
    world: World<'a>,
    lemmas: &'a [Lemma],
}

impl Proof<'_> {
    /// Any value of the type, or nothing on a path where it does not fit.
    fn fitting(&mut self, of: &Type, fits: Option<usize>) -> Option<Option<Term>> {
        let value = self.world.unknown(of);
        let Some(fits) = fits else { return Some(Some(value)) };
        let premise = self.applied(fits, value)?;
        Some((self.world.decide(premise, &Type::Bool)? == Node::Bool(true)).then_some(value))
    }

    fn encoding(&mut self, lemma: &Lemma, value: Term) -> Term {
        let operand = [value].into();
        self.world.terms.make(match lemma.encode {
            Some(encode) => Node::Apply(encode, operand),
            None => Node::Model("bool_bytes", operand),
        })
    }

    /// `encode(value) ++ rest`, and `Some((value, rest))`.
    fn framed(&mut self, lemma: &Lemma, value: Term, rest: Term) -> (Term, Term) {
        let (encoding, terms) = (self.encoding(lemma, value), &mut self.world.terms);
        let parts = terms.make(Node::Pair(value, rest));
        (terms.model("concat", &[encoding, rest]), terms.some(parts))
    }

    fn applied(&mut self, function: usize, argument: Term) -> Option<Term> {
        let application = self.world.terms.make(Node::Apply(function, [argument].into()));
        self.reduced(application)
    }

    /// The normal form, after as many choices as it takes to unfold every function that no lemma
    /// speaks for.
    fn reduced(&mut self, term: Term) -> Option<Term> {
        'attempt: loop {
            let normal = self.world.normal(term);
            let (mut waiting, mut seen) = (vec![normal], FxHashSet::default());
            while let Some(part) = waiting.pop() {
                let node = self.world.terms.node(part);
                if matches!(node, Node::Apply(..) | Node::Model("bool_bytes", _))
                    && !self.is_spoken_for(&node)
                {
                    self.advance(part)?;
                    continue 'attempt;
                }
                waiting.extend(node.operands().into_iter().filter(|operand| seen.insert(*operand)));
            }
            return Some(normal);
        }
    }

    fn is_spoken_for(&self, application: &Node) -> bool {
        let [operand] = application.operands()[..] else { return false };
        let Node::Unknown(_, of) = self.world.terms.node(operand) else { return false };
        self.lemmas.iter().filter(|lemma| lemma.of == of).any(|lemma| match application {
            Node::Apply(function, _) => [lemma.encode, lemma.fits].contains(&Some(*function)),
            _ => lemma.encode.is_none(),
        })
    }

    /// One choice, or one use of a lemma, towards unfolding `term`, which is in normal form.
    fn advance(&mut self, term: Term) -> Option<()> {
        let Node::Apply(function, operands) = self.world.terms.node(term) else {
            return self.world.distinguish(term, None);
        };
        self.world.can_afford_a_step().then_some(())?;
        let mut lemmas = self.lemmas.iter().filter(|lemma| lemma.parse == function);
        lemmas.find_map(|lemma| self.read_by(lemma, term, operands[0])).or_else(|| {
            let obstacle = self.world.unfold(function, &operands).err()?;
            self.advance(obstacle)
        })
    }

    /// Formats that differ only in a length have encoders that agree. Each lemma for the parser
    /// says that its own encoder gives the bytes that `value` was read from.
    fn identify_encodings(&mut self, lemma: &Lemma, value: Term) {
        let own = self.encoding(lemma, value);
        for other in
            self.lemmas.iter().filter(|other| other.parse == lemma.parse && other.of == lemma.of)
        {
            let encoding = self.encoding(other, value);
            if encoding != own
                && self.world.normal(encoding) == encoding
                && self.world.normal(own) == own
            {
                self.world.learn(encoding, own);
            }
        }
    }

    /// Learns the value of `parsed`, which is the lemma's parser on `bytes`, if the lemma gives it.
    fn read_by(&mut self, lemma: &Lemma, parsed: Term, bytes: Term) -> Option<()> {
        if let Node::Unknown(..) = self.world.terms.node(bytes) {
            if self.world.choices.choose(2) == 0 {
                let (value, rest) =
                    (self.world.unknown(&lemma.of), self.world.unknown(&Type::Public));
                let (encoded, result) = self.framed(lemma, value, rest);
                self.world.learn(parsed, result);
                self.world.learn(bytes, encoded);
                self.identify_encodings(lemma, value);
            } else {
                let none = self.world.terms.none();
                self.world.learn(parsed, none);
            }
            return Some(());
        }
        let parts = self.world.terms.parts(bytes);
        let (head, rest) = parts.split_first()?;
        let value = *self.world.terms.node(*head).operands().first()?;
        let is_typed =
            matches!(self.world.terms.node(value), Node::Unknown(_, of) if of == lemma.of);
        let premise = lemma.fits.map_or(Node::Bool(true), |fits| Node::Apply(fits, [value].into()));
        let [premise, truth] = [premise, Node::Bool(true)].map(|node| self.world.terms.make(node));
        (is_typed && self.encoding(lemma, value) == *head && self.world.are_equal(premise, truth))
            .then_some(())?;
        let rest = self.world.terms.simplified("concat", rest);
        let result = self.framed(lemma, value, rest).1;
        self.world.learn(parsed, result);
        Some(())
    }
}
