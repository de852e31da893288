//! What the attacker can read after each step, for the story alone.

use rustc_hash::FxHashSet;

use crate::plan::Primitive;
use crate::replay::keys::Origin;
use crate::replay::terms::{Head, Term};
use crate::replay::value::{Bytes, Value};
use crate::replay::world::World;

pub struct Knowledge<'w, 'a> {
    world: &'w World<'a>,
    known: FxHashSet<Bytes>,
}

impl<'w, 'a> Knowledge<'w, 'a> {
    /// Before any step: constants, public keys, corrupt names and the attacker's own values.
    pub fn new(world: &'w World<'a>) -> Self {
        let is_given = |term: &&Term| match &term.head {
            Head::Constant | Head::Own(_) => true,
            Head::Name(name) => world.corruption.has(name),
            Head::Apply(Primitive::PublicKey(_)) => {
                let key = term.args[0].bytes().and_then(|secret| world.key(&secret));
                key.is_some_and(|key| matches!(key.origin, Origin::Base(_)))
            }
            _ => world.taken.contains(&term.bytes),
        };
        let ledger = world.terms.ledger();
        let known = ledger.terms.iter().filter(is_given).map(|term| term.bytes.clone()).collect();
        let mut knowledge = Self { world, known };
        knowledge.saturate();
        knowledge
    }

    /// Takes in a message. Gives the pieces of it, and of earlier ones, that are new.
    pub fn see(&mut self, message: &Value) -> Vec<Bytes> {
        let new = message.bytes().filter(|bytes| self.known.insert(bytes.clone()));
        let mut learnt = Vec::from_iter(new.into_iter().chain(self.saturate()));
        let ledger = self.world.terms.ledger();
        learnt.retain(|bytes| {
            let head = ledger.first.get(bytes).map(|&first| &ledger.terms[first].head);
            bytes.len() > 1 && !matches!(head, Some(Head::Concat | Head::Built(_)))
        });
        learnt
    }

    /// Gives the names that it finds, and what it finds by taking things apart.
    fn saturate(&mut self) -> Vec<Bytes> {
        let (ledger, mut found) = (self.world.terms.ledger(), Vec::new());
        loop {
            let before = self.known.len();
            for term in &ledger.terms {
                let pieces =
                    if self.known.contains(&term.bytes) { self.pieces(term) } else { vec![] };
                found.extend(pieces.into_iter().filter(|piece| self.known.insert(piece.clone())));
                if self.can_make(term) && self.known.insert(term.bytes.clone()) {
                    let first =
                        ledger.first.get(&term.bytes).map(|&first| &ledger.terms[first].head);
                    found.extend(matches!(first, Some(Head::Name(_))).then(|| term.bytes.clone()));
                }
            }
            if self.known.len() == before {
                return found;
            }
        }
    }

    /// Nobody else can repeat a party's random draws.
    fn can_make(&self, term: &Term) -> bool {
        let is_drawn = match term.head {
            Head::Name(_) => true,
            Head::Apply(Primitive::AEnc | Primitive::PkEnc) => {
                self.world.sealed.contains_key(&term.bytes)
            }
            _ => false,
        };
        !is_drawn && term.args.iter().all(|arg| self.has(arg))
    }

    fn has(&self, value: &Value) -> bool {
        value.bytes().is_none_or(|bytes| bytes.len() <= 1 || self.known.contains(&bytes))
    }

    fn pieces(&self, Term { head, args, bytes }: &Term) -> Vec<Bytes> {
        let has_private = |public: &Value| {
            let private = public.bytes().and_then(|public| self.world.private_key(&public));
            private.is_some_and(|private| self.known.contains(&private))
        };
        let inside = match head {
            Head::Concat | Head::Built(_) => &args[..],
            Head::Apply(Primitive::AEnc | Primitive::AeadEnc) if self.has(&args[0]) => &args[1..2],
            Head::Apply(Primitive::PkEnc) if has_private(&args[0]) => &args[1..2],
            Head::Apply(Primitive::KemCiphertext) if has_private(&args[0]) => {
                return self
                    .world
                    .terms
                    .ledger()
                    .capsules
                    .get(bytes)
                    .cloned()
                    .into_iter()
                    .collect();
            }
            _ => &[],
        };
        // A ghost is among a struct's parts, but not in its bytes.
        let is_stored = |piece: &Bytes| {
            !matches!(head, Head::Built(_))
                || piece.is_empty()
                || bytes.windows(piece.len()).any(|window| window == &**piece)
        };
        inside.iter().filter_map(Value::bytes).filter(is_stored).collect()
    }
}
