//! Serial numbers: counts that a configured key signs, tags or encrypts. Such a key anchors the
//! counter, so that it never vouches for one count in two lives of a party.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Block, Branch, Effect, End, Head, Local, Role, StatementKind, Term, Unit};
use crate::operators::Flow;

/// Where a value can be. A `usize` is the position of a slot, or of a function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Slot(usize),
    Local(usize, usize),
    Result(usize),
}

/// What each value of the program is computed from. It does not tell one call of a def from
/// another.
pub(crate) struct Serials<'u> {
    unit: &'u Unit,
    feeds: BTreeMap<Place, Vec<Place>>,
    /// For each use of a key, what the key is read from, and what it vouches for.
    uses: Vec<[Vec<Place>; 2]>,
    /// What the nonces of `st_aead_dec` are read from.
    nonces: Vec<Place>,
}

impl<'u> Serials<'u> {
    pub fn new(unit: &'u Unit) -> Self {
        let mut serials =
            Self { unit, feeds: BTreeMap::new(), uses: Vec::new(), nonces: Vec::new() };
        for (position, function) in unit.functions.iter().enumerate() {
            if let Role::Def { .. } = function.role {
                serials.block(position, &function.body, Place::Result(position));
            }
        }
        serials
    }

    /// Those of the slots `keys` that vouch for the counts of the slot `counter`. A count that is a
    /// receiver's nonce has none, since it must start where that of the sender's new key does.
    pub fn vouching(&self, counter: usize, keys: impl Iterator<Item = usize>) -> Vec<usize> {
        let meets = |places: &[Place], reached: &BTreeSet<Place>| {
            places.iter().any(|place| reached.contains(place))
        };
        let counts = self.reached_from(counter);
        let uses = Vec::from_iter(self.uses.iter().filter(|[_, message]| meets(message, &counts)));
        if uses.is_empty() || meets(&self.nonces, &counts) {
            return Vec::new();
        }
        let vouches = |key: &usize| {
            let copies = self.reached_from(*key);
            uses.iter().any(|[key, _]| meets(key, &copies))
        };
        keys.filter(vouches).collect()
    }

    fn reached_from(&self, slot: usize) -> BTreeSet<Place> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![Place::Slot(slot)]);
        while let Some(place) = waiting.pop() {
            waiting.extend(
                self.feeds.get(&place).into_iter().flatten().filter(|next| found.insert(**next)),
            );
        }
        found
    }

    fn feed(&mut self, sources: impl IntoIterator<Item = Place>, target: Place) {
        sources.into_iter().for_each(|source| self.feeds.entry(source).or_default().push(target));
    }

    /// The places that these terms read. What a key gives, be it a ciphertext or a derived key, is
    /// not that key.
    fn read(&mut self, function: usize, terms: &[Term]) -> Vec<Place> {
        let mut places = Vec::new();
        for term in terms {
            match term {
                Term::Local(local) => places.push(Place::Local(function, local.0)),
                Term::Compound(Head::Primitive(primitive), operands) => {
                    match primitive.description().flow {
                        Flow::Carries => places.extend(self.read(function, operands)),
                        Flow::Vouches => {
                            let used = [&operands[..1], &operands[1..]]
                                .map(|terms| self.read(function, terms));
                            places.extend(&used[1]);
                            self.uses.push(used);
                        }
                        Flow::Derives => drop(self.read(function, operands)),
                    }
                }
                Term::Compound(_, operands) => places.extend(self.read(function, operands)),
                _ => {}
            }
        }
        places
    }

    fn assign(&mut self, function: usize, terms: &[Term], target: Place) {
        let sources = self.read(function, terms);
        self.feed(sources, target);
    }

    fn block(&mut self, function: usize, block: &Block, result: Place) {
        let place = |local: &Local| Place::Local(function, local.0);
        for statement in &block.statements {
            match &statement.kind {
                StatementKind::Let(local, term) => {
                    self.assign(function, std::slice::from_ref(term), place(local))
                }
                StatementKind::Unpack(_, locals, term) => {
                    locals.iter().for_each(|local| {
                        self.assign(function, std::slice::from_ref(term), place(local))
                    });
                }
                StatementKind::Effect(local, effect, operands) => {
                    self.effect(function, *effect, operands, place(local))
                }
                StatementKind::Call(local, callee, arguments) => {
                    let called = &self.unit.functions[callee.0];
                    if let Role::Def { .. } = called.role {
                        for (param, argument) in called.params.iter().zip(arguments) {
                            self.assign(
                                function,
                                std::slice::from_ref(argument),
                                Place::Local(callee.0, param.0),
                            );
                        }
                        self.feed([Place::Result(callee.0)], place(local));
                    } else {
                        self.assign(function, arguments, place(local));
                    }
                }
                StatementKind::Join(local, branch) => self.branch(function, branch, place(local)),
            }
        }
        match &block.end {
            End::Return(_, term) => self.assign(function, std::slice::from_ref(term), result),
            End::Branch(branch) => self.branch(function, branch, result),
        }
    }

    fn branch(&mut self, function: usize, branch: &Branch, result: Place) {
        let subject = self.read(function, std::slice::from_ref(&branch.subject));
        for arm in &branch.arms {
            if let Some((_, Some(payload))) = arm.case {
                self.feed(subject.iter().copied(), Place::Local(function, payload.0));
            }
            self.block(function, &arm.body, result);
        }
    }

    fn effect(&mut self, function: usize, effect: Effect, operands: &[Term], answer: Place) {
        let read = Vec::from_iter(operands.chunks(1).map(|operand| self.read(function, operand)));
        let slot = operands.first().and_then(Term::slot_number).map(Place::Slot);
        match (effect, slot) {
            (Effect::Name | Effect::Counter | Effect::Lookup, _) => self.feed(slot, answer),
            (Effect::Write, Some(table)) => self.feed(read[2].iter().copied(), table),
            (Effect::Release | Effect::Accept | Effect::Host, _) => {
                self.feed(read.concat(), answer)
            }
            (Effect::Unseal, _) => self.nonces.extend(&read[1]),
            _ => {}
        }
    }
}
