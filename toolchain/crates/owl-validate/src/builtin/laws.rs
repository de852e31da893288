//! The two laws of a codec, proved of the specification's own functions by following every path
//! through them.
//!
//! The paths through a format's parts would multiply. So a proof unfolds the codecs of one level
//! only. Where it meets the parser of a part, it asks for a [`Lemma`], which is proved once in the
//! same way. Nothing is taken from the compiler: each lemma is read off the terms at hand.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::lemma::{Encoder, Lemma};
use super::proof::Proof;
use super::spec::Specification;
use super::term::Node;
use super::world::{Sight, World};
use crate::fault::{Checked, Fault, FaultKind};
use crate::gate::Library;
use crate::gate::code::Function;
use crate::gate::spec::{Claim, Law};
use crate::types::Type;

/// The proof of a lemma recurses into those that it needs. The compiler nests half as many.
const DEEPEST_LEMMA: usize = 256;

/// The prover of one crate's laws.
pub struct Laws<'a> {
    library: &'a Library,
    spec: &'a Specification,
    /// The code's pure functions of one value, by their namesakes. Each is held to its namesake, so
    /// its signature says what that gives.
    codecs: FxHashMap<usize, &'a Function>,
    /// Whether each lemma that has been asked for was proved.
    lemmas: RefCell<FxHashMap<Lemma, bool>>,
    /// How many proofs of lemmas are under way.
    depth: Cell<usize>,
}

impl<'a> Laws<'a> {
    /// With no lemma proved yet.
    pub fn new(library: &'a Library, spec: &'a Specification) -> Self {
        let codecs = library.functions.iter().filter(|it| it.io.is_none() && it.params.len() == 1);
        let codecs = codecs.map(|function| (function.namesake, function)).collect();
        Self { library, spec, codecs, lemmas: RefCell::default(), depth: Cell::new(0) }
    }

    /// Proves a law, or says why it is refused.
    pub fn check(&self, law: &Law) -> Checked {
        let holds = |proof: &mut Proof| match &law.claim {
            Claim::RoundTrip { of, fits } => {
                let value = proof.world.unknown(of);
                if !proof.fits(value, *fits)? {
                    return Some(true);
                }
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
                proof.is_what_was_read(encoded, bytes)
            }
        };
        // A lemma hides what a part looks like, so a failure counts only once it has been seen
        // without any.
        let outcome = self.unfolding_only(&[law.decode], holds);
        outcome.or_else(|_| self.on_every_path(Sight::WHOLE, holds)).map_err(|kind| {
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
        })
    }

    /// Whether the lemma is proved, now or earlier.
    pub fn establishes(&self, lemma: Lemma) -> bool {
        if let Some(is_proved) = self.lemmas.borrow().get(&lemma) {
            return *is_proved;
        }
        let Some(of) = self.subject_of(lemma).filter(|_| self.depth.get() < DEEPEST_LEMMA) else {
            return false;
        };
        self.depth.update(|depth| depth + 1);
        let is_proved = self.unfolding_only(&lemma.codecs(), |it| lemma.holds(of, it)).is_ok();
        self.depth.update(|depth| depth - 1);
        self.lemmas.borrow_mut().insert(lemma, is_proved);
        is_proved
    }

    /// `T`, if the code has this function as `fn(Public) -> Option<(T, Public)>`.
    pub fn parsed_type(&self, parse: usize) -> Option<&'a Type> {
        let parser = self.codecs.get(&parse)?;
        let Type::Option(parsed) = &parser.result else { return None };
        let Type::Pair(parts) = &**parsed else { return None };
        (parser.params[0].1 == Type::Public && parts.1 == Type::Public).then_some(&parts.0)
    }

    /// The type of the values that a lemma speaks of, if its functions agree on it.
    fn subject_of(&self, lemma: Lemma) -> Option<&'a Type> {
        let of = self.parsed_type(lemma.parse)?;
        let result = |function| {
            self.codecs.get(&function).filter(|it| it.params[0].1 == *of).map(|it| &it.result)
        };
        let is_encoded = match lemma.encode {
            Encoder::Function(encode) => result(encode)?.is_text(),
            Encoder::BoolBytes => *of == Type::Bool,
        };
        let is_tested = lemma.fits().is_none_or(|fits| result(fits) == Some(&Type::Bool));
        (is_encoded && is_tested).then_some(of)
    }

    /// Every codec but these stays opaque.
    fn unfolding_only(
        &self,
        unfolded: &[usize],
        holds: impl Fn(&mut Proof) -> Option<bool>,
    ) -> Result<(), FaultKind> {
        let is_opaque =
            |function| self.codecs.contains_key(&function) && !unfolded.contains(&function);
        self.on_every_path(Sight { is_opaque: &is_opaque, is_shallow: true }, holds)
    }

    fn on_every_path(
        &self,
        sight: Sight,
        holds: impl Fn(&mut Proof) -> Option<bool>,
    ) -> Result<(), FaultKind> {
        let mut proof = Proof::new(World::new(&self.library.spec.types, self.spec, sight), self);
        while holds(&mut proof) == Some(true) {
            if !proof.start_next_path() {
                return Ok(());
            }
        }
        Err(if proof.world.is_out_of_budget() { FaultKind::Undecided } else { FaultKind::Mismatch })
    }
}
