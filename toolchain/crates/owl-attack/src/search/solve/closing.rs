//! Making a pattern that needs nothing into one concrete attack: its runs get a place to pause, its
//! events an order, and its variables values. Each choice is tested against the formulas.

use owl_resolve::ir::{LengthConstant, PublicKey};

use super::order::Moment;
use super::pattern::{Aim, Event, Need, Pattern};
use super::{Flow, Moves, Solver, Stop, Thefts};
use crate::search::formula::Logic;
use crate::search::paths::Kind;
use crate::search::primitives::Crypto;
use crate::search::term::{Op, Sort, Term};

/// The choices of values that one pattern gets.
const MOST_TRIES: u32 = 2_000;
/// After this many of its plans have failed, a target is left undecided.
const MOST_REFUSALS: u32 = 12;
/// The length of the attacker's own bytes where any would do, and of coins.
const USUAL_LENGTH: u64 = 32;
/// What to try next, where a formula speaks of the length.
const OTHER_LENGTHS: [u64; 6] = [0, 1, 8, 33, 2, 100];
/// Shorter random values might be equal by chance, so the attacker uses constants.
const SHORTEST_RANDOM: u64 = 8;
/// What takes a public key as its first argument.
const KEY_USES: [(Op, PublicKey); 5] = [
    (Op::Apply(Crypto::Dh), PublicKey::DhPk),
    (Op::Apply(Crypto::DhRoot), PublicKey::DhPk),
    (Op::Logic(Logic::Element), PublicKey::DhPk),
    (Op::Apply(Crypto::PkEnc), PublicKey::EncPk),
    (Op::Apply(Crypto::KemCiphertext), PublicKey::KemPk),
];

impl Solver<'_, '_> {
    pub(super) fn close(&mut self, pattern: Pattern) -> Flow {
        if let Aim::Unmodelled(what) = pattern.aim {
            self.doubt = Some(what);
            return Flow::Break(Stop::Undecided);
        } else if let Some(run) = self.running(&pattern) {
            let paths = self.paths;
            let steps = paths.children(pattern.runs[run].at);
            return steps.filter(|&next| !paths.is_supposed(next)).try_for_each(|next| {
                self.branch(&pattern, |this, pattern| {
                    this.advance(pattern, Some(run), next).map(drop)
                })
            });
        } else if !pattern.is_closing {
            self.branch(&pattern, |_, pattern| {
                pattern.is_closing = true;
                Some(())
            })?;
            return self.unmet_cases(&pattern).into_iter().try_for_each(|case| {
                self.branch(&pattern, |_, pattern| {
                    pattern.needs.push(Need::holds(case, Moment::END));
                    Some(())
                })
            });
        } else if pattern.schedule.is_none() {
            self.tries = MOST_TRIES;
            self.schedule(&pattern)?;
            return self.move_counters_on(pattern);
        }
        let Some((var, values)) = self.next_variable(&pattern) else { return self.offer(&pattern) };
        // Every index is tried, but only a few strings.
        let mut are_all = matches!(self.reader.store.op(var), Op::Var { sort: Sort::Index, .. });
        for value in values {
            if self.tries == 0 {
                are_all = false;
                break;
            }
            self.tries -= 1;
            self.branch(&pattern, |this, _| {
                this.reader.store.link(var, value);
                Some(())
            })?;
        }
        if !are_all {
            self.doubt.get_or_insert("the search found no values that suit a possible attack");
        }
        Flow::Continue(())
    }

    /// A run that cannot stop where it is, and whose next steps may matter to the others. What a
    /// run does after it has broken a claim by itself does not.
    fn running(&self, pattern: &Pattern) -> Option<usize> {
        pattern.runs.iter().position(|run| match self.paths[run.at].kind {
            Kind::Send => false,
            Kind::Claim(_) if matches!(pattern.aim, Aim::Plain(_)) => false,
            _ => self.paths.has_effects_after(run.at),
        })
    }

    /// An attack may need a counter to be higher than the pattern's own steps make it.
    fn move_counters_on(&mut self, mut pattern: Pattern) -> Flow {
        pattern.reopen();

        let paths = self.paths;
        for reading in pattern.events.clone() {
            let Kind::Count { counter: counter @ Some(_), .. } = paths[reading.step].kind else {
                continue;
            };
            let [instance, value] = self.reader.store.parts(reading.terms);
            let store = &self.reader.store;
            let reads_same = |it: &&Event| {
                matches!(paths[it.step].kind, Kind::Count { .. }) && store.mentions(it.terms, value)
            };
            let is_shared = pattern.events.iter().filter(reads_same).count() > 1;
            if store.is_var(value) && !is_shared && !self.is_constrained(&pattern, value) {
                continue;
            }
            let mut moves = Moves::default();
            for step in paths.all(|kind| *kind == Kind::Count { counter, advances: true }) {
                // A step that the pattern has may turn out to be on the same instance.
                let may_join = |this: &mut Self, event: &Event| {
                    let store = &mut this.reader.store;
                    let [other] = store.parts(event.terms);
                    !store.same(instance, other) && store.may_equal(instance, other)
                };
                self.sources(&pattern, (step, false), reading.moment, &mut moves, may_join);
            }
            self.is_cut |= moves.is_cut;
            for source in moves.list.into_iter().filter_map(|it| it.source) {
                self.branch(&pattern, |this, pattern| {
                    let event = this.reach(pattern, source)?;
                    let event = pattern.events[event];
                    let [advanced] = this.reader.store.parts(event.terms);
                    pattern.needs.push(Need::Equation((instance, advanced)));
                    pattern.order.put(event.moment, reading.moment)
                })?;
            }
        }
        Flow::Continue(())
    }

    /// The formulas and the equations that wait.
    fn constraints(pattern: &Pattern) -> Vec<Term> {
        let terms = pattern.needs.iter().flat_map(|need| match *need {
            Need::Holds { formula, .. } => vec![formula],
            Need::Equation((a, b)) | Need::Parked((a, b)) => vec![a, b],
            _ => Vec::new(),
        });
        terms.collect()
    }

    fn is_constrained(&self, pattern: &Pattern, var: Term) -> bool {
        Self::constraints(pattern).iter().any(|&term| self.reader.store.mentions(term, var))
    }

    /// A variable that has no value, and the values to try. Indices come first, then lengths.
    fn next_variable(&mut self, pattern: &Pattern) -> Option<(Term, Vec<Term>)> {
        let mut terms = Self::constraints(pattern);
        let events =
            pattern.events.iter().filter(|it| !matches!(self.paths[it.step].kind, Kind::Claim(_)));
        terms.extend(events.map(|event| event.terms).chain(pattern.stolen.iter().copied()));
        terms.extend(
            pattern.chosen.iter().map(|&(term, _)| term).chain(pattern.taken.iter().copied()),
        );
        if let Aim::Goal { indices, secret, .. } = pattern.aim {
            terms.extend([indices].into_iter().chain(secret));
        }
        let store = &self.reader.store;
        let free = store.variables(&terms).into_iter().filter(|&var| !store.is_bound_var(var));
        let sort = |var| if let Op::Var { sort, .. } = store.op(var) { sort } else { Sort::Bytes };
        let var =
            free.min_by_key(|&var| (sort(var) != Sort::Index, store.length(var).is_some()))?;
        let (sort, length, parts) = (sort(var), store.length(var), store.subterms(&terms));
        let values = match (sort, length) {
            (Sort::Index, _) => self.indices(pattern, var, &parts),
            (Sort::Coins, _) => vec![self.own(USUAL_LENGTH)],
            (Sort::Bytes | Sort::Count, None) => self.lengths(pattern, var, &parts),
            (Sort::Bytes | Sort::Count, Some(length)) => self.strings(pattern, var, length, &parts),
        };
        Some((var, values))
    }

    /// Indices are alike until they are used, so one unused number stands for all.
    fn indices(&mut self, pattern: &Pattern, var: Term, parts: &[Term]) -> Vec<Term> {
        let (store, model) = (&mut self.reader.store, self.reader.model);
        let starts =
            pattern.events.iter().filter(|event| self.paths[event.step].kind == Kind::Begin);
        let is_a_runs = starts.into_iter().any(|it| store.mentions(store.args(it.terms)[0], var));
        let limit = if is_a_runs { model.indices_in_use() } else { model.index_count() };
        let is_used = |&number: &u32| parts.iter().any(|&part| store.op(part) == Op::Index(number));
        let unused = (0..limit).find(|number| !is_used(number));
        let (usual, spare) = (
            unused.filter(|&it| it < model.indices_in_use()),
            unused.filter(|&it| it >= model.indices_in_use()),
        );
        let used = parts.iter().filter_map(|&part| match store.op(part) {
            Op::Index(number) if number < limit => Some(number),
            _ => None,
        });
        let used = std::collections::BTreeSet::from_iter(used);
        let numbers = usual.into_iter().chain(used).chain(spare);
        numbers.map(|number| store.make(Op::Index(number), &[])).collect()
    }

    /// Whether the variable is the argument at this place of such a term among `parts`.
    fn plays(&self, var: Term, op: Op, place: usize, parts: &[Term]) -> bool {
        let store = &self.reader.store;
        parts
            .iter()
            .any(|&part| store.op(part) == op && store.resolve(store.args(part)[place]) == var)
    }

    fn lengths(&mut self, pattern: &Pattern, var: Term, parts: &[Term]) -> Vec<Term> {
        let usual = match self.plays(var, Op::Apply(Crypto::Aead), 3, parts) {
            true => self.reader.model.size(LengthConstant::Counter),
            false => USUAL_LENGTH,
        };
        let others = OTHER_LENGTHS.into_iter().filter(|&it| it != usual);
        let others = others.take(if self.is_constrained(pattern, var) { usize::MAX } else { 0 });
        let store = &mut self.reader.store;
        [usual].into_iter().chain(others).map(|it| store.var(Sort::Bytes, Some(it))).collect()
    }

    fn own(&mut self, length: u64) -> Term {
        let id = self.reader.store.node_count() as u32;
        self.reader.store.leaf(Op::Own(id), Some(length))
    }

    fn strings(&mut self, pattern: &Pattern, var: Term, length: u64, parts: &[Term]) -> Vec<Term> {
        let model = self.reader.model;
        let role = KEY_USES.into_iter().find(|&(op, kind)| {
            length == model.size(kind.description().length) && self.plays(var, op, 0, parts)
        });
        let usual = if let Some((_, kind)) = role {
            let secret = self.own(model.size(kind.description().private_key.description().length));
            self.reader.store.public_key(kind, secret)
        } else if length < SHORTEST_RANDOM {
            let store = &mut self.reader.store;
            let is_taken =
                |bytes: &Vec<u8>| parts.iter().any(|&it| store.literal(it) == Some(bytes));
            let mut constants = (0xa1..=0xff).map(|byte| vec![byte; length as usize]);
            let bytes = constants.find(|it| !is_taken(it)).unwrap_or(vec![0; length as usize]);
            store.bytes(&bytes)
        } else {
            self.own(length)
        };
        let zeros = self.is_constrained(pattern, var).then(|| self.reader.store.zeros(length));
        [usual].into_iter().chain(zeros.flatten()).collect()
    }

    fn offer(&mut self, pattern: &Pattern) -> Flow {
        if self.thefts == Thefts::Postponed && pattern.stolen.len() + pattern.taken.len() > 0 {
            return Flow::Break(Stop::Theft);
        } else if let Aim::Dependence { sway, .. } = pattern.aim {
            return self.offer_dependence(pattern, sway);
        }
        if self.plan(pattern, None).is_some_and(|plan| (self.confirm)(&plan)) {
            if let Aim::Recovery(name) | Aim::Guess { name, .. } = pattern.aim {
                self.leaked.extend(self.reader.store.as_name(name).map(|(id, _)| id));
            }
            return Flow::Break(Stop::Confirmed);
        } else if self.reader.store.budget.is_spent() {
            return Flow::Break(Stop::OutOfSteps);
        }
        // Other values would most likely fail in the same way.
        (self.tries, self.refusals) = (0, self.refusals + 1);
        self.doubt = Some("the search found a possible attack that did not work when replayed");
        if self.refusals < MOST_REFUSALS {
            Flow::Continue(())
        } else {
            Flow::Break(Stop::Undecided)
        }
    }
}
