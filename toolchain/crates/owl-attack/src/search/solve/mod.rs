//! The search itself. It starts from a violation and works backwards.
//!
//! It first does all that a pattern's needs force. Then it takes the need that has the fewest ways
//! to be met, and tries each. A run is added only when a need asks for one of its steps. A pattern
//! that needs nothing is made concrete, and offered as a plan.

mod closing;
mod constraints;
mod deduction;
mod dependence;
mod derived;
mod exposure;
mod knowledge;
mod order;
mod pattern;
mod proposal;
mod runs;
mod schedule;
mod targets;
mod truth;

use std::hash::Hasher;
use std::ops::ControlFlow;

use owl_resolve::ir::{MemberId, Strictness};
use rustc_hash::{FxHashMap, FxHasher};
pub use targets::{Subject, Target};

use self::pattern::{Move, Need, Pattern};
use super::names::Closures;
use super::paths::Paths;
use super::phrases::Translator;
use super::sources::Outlet;
use super::term::Term;
use crate::plan::Plan;

/// Bound the depth of the stack, and the memory.
const MOST_CHOICES: usize = 600;
const MOST_TERMS: usize = 4_000_000;
/// Needs look alike if their terms agree down to this depth.
const LIKENESS_DEPTH: u32 = 3;

/// Why the search for one target ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Confirmed,
    OutOfSteps,
    /// It found a plan with a theft, while those are [`Thefts::Postponed`].
    Theft,
    /// The solver has a doubt that no more search would remove.
    Undecided,
}

/// An attack that steals nothing is the more telling. So before the first plan with a theft is
/// offered, there is a short search without thefts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thefts {
    Postponed,
    Forbidden,
    Allowed,
}

type Flow = ControlFlow<Stop>;

pub struct Solver<'s, 'm> {
    pub reader: Translator<'m>,
    paths: &'s Paths,
    outlets: &'s [Outlet],
    confirm: &'s mut dyn FnMut(&Plan) -> bool,
    closures: Closures,
    /// The choices that it last took to rule out a need of each likeness.
    costs: FxHashMap<u64, u64>,
    choices: u64,
    /// The families of which the attacker is known to learn a name that it did not steal.
    pub leaked: Vec<MemberId>,
    pub thefts: Thefts,
    most_runs: usize,
    /// Whether an attack with more runs than that was passed over.
    pub is_cut: bool,
    depth: usize,
    /// How many more choices may go into making the present pattern concrete.
    tries: u32,
    refusals: u32,
    /// How many outputs of the KDF are being looked up in tables, one within another.
    lookups: u32,
    /// The conditions that those lookups found false only by default.
    unmet: Vec<Term>,
    /// Where in a KDF's stream some table puts an output that is not `strict`.
    lax_outputs: Vec<((u64, u64), Strictness)>,
    /// Why a search that found nothing does not show that there is nothing.
    pub doubt: Option<&'static str>,
}

/// The ways to meet a need.
#[derive(Default)]
struct Moves {
    list: Vec<Move>,
    /// Whether there would be more if the pattern could have more runs.
    is_cut: bool,
}

impl From<Vec<Move>> for Moves {
    fn from(list: Vec<Move>) -> Self {
        Self { list, is_cut: false }
    }
}

impl<'s, 'm> Solver<'s, 'm> {
    pub fn new(
        reader: Translator<'m>,
        paths: &'s Paths,
        outlets: &'s [Outlet],
        confirm: &'s mut dyn FnMut(&Plan) -> bool,
    ) -> Self {
        Self {
            lax_outputs: derived::lax_outputs(reader.model),
            unmet: Vec::new(),
            reader,
            paths,
            outlets,
            confirm,
            closures: Closures::default(),
            costs: FxHashMap::default(),
            choices: 0,
            leaked: Vec::new(),
            thefts: Thefts::Postponed,
            most_runs: 0,
            is_cut: false,
            depth: 0,
            tries: 0,
            refusals: 0,
            lookups: 0,
            doubt: None,
        }
    }

    /// Searches on from a copy of the pattern that `change` has changed, and then undoes it all.
    fn branch(
        &mut self,
        pattern: &Pattern,
        change: impl FnOnce(&mut Self, &mut Pattern) -> Option<()>,
    ) -> Flow {
        if self.depth >= MOST_CHOICES || self.reader.store.node_count() > MOST_TERMS {
            self.doubt = Some(TOO_LARGE);
            return Flow::Continue(());
        }
        self.reader.store.budget.spend(20 + pattern.order.len() as u64 / 2);
        let (mark, mut pattern) = (self.reader.store.mark(), pattern.clone());
        self.depth += 1;
        let is_possible = change(self, &mut pattern).and_then(|()| self.simplify(&mut pattern));
        let flow = if is_possible.is_some() { self.solve(pattern) } else { Flow::Continue(()) };
        self.depth -= 1;
        self.reader.store.rewind(mark);
        flow?;
        if self.reader.store.budget.is_spent() { Flow::Break(Stop::OutOfSteps) } else { flow }
    }

    fn solve(&mut self, mut pattern: Pattern) -> Flow {
        let Some((place, moves)) = self.choose(&pattern) else { return self.close(pattern) };
        let need = pattern.needs.remove(place);
        self.is_cut |= moves.is_cut;
        pattern.reopen();
        let (likeness, before) = (self.likeness(&pattern, &need), self.choices);
        self.choices += 1;
        let flow = moves.list.into_iter().try_for_each(|chosen| {
            self.branch(&pattern, |this, pattern| this.apply(pattern, &need, chosen))
        });
        self.costs.insert(likeness, self.choices - before);
        flow
    }

    fn apply(&mut self, pattern: &mut Pattern, need: &Need, chosen: Move) -> Option<()> {
        if let Some(aim) = chosen.aim {
            pattern.aim = aim;
        }
        if let Some((first, second)) = chosen.sequence {
            pattern.order.put(first, second)?;
        }
        chosen.thefts.into_iter().try_for_each(|name| self.steal(pattern, name))?;
        pattern.taken.extend(chosen.output);
        pattern.needs.extend(chosen.needs.into_iter().chain(chosen.output.map(Need::Taken)));
        let Some(source) = chosen.source else { return Some(()) };
        let event = self.reach(pattern, source)?;
        match *need {
            Need::Derive { term, fact } => self.read(pattern, event, term, fact, source.relays),
            Need::Holds { formula, at, .. } => self.witness_event(pattern, event, formula, at),
            Need::Fetch(getter) => {
                let (put, get) = (pattern.events[event], pattern.events[getter]);
                pattern.needs.push(Need::Equation((put.terms, get.terms)));
                pattern.order.put(put.moment, get.moment)
            }
            Need::Partner(first) => self.pair(pattern, first, event),
            Need::Know { .. }
            | Need::Forged { .. }
            | Need::Lacks { .. }
            | Need::Extract { .. }
            | Need::Expose { .. }
            | Need::Equation(_)
            | Need::Parked(_)
            | Need::Taken(_)
            | Need::Supplied { .. } => unreachable!("no event meets such a need"),
        }
    }

    /// Does all that needs no choice. `None` if the pattern stands for no attack.
    fn simplify(&mut self, pattern: &mut Pattern) -> Option<()> {
        loop {
            let state =
                |this: &Self, it: &Pattern| (this.reader.store.link_count(), it.stolen.len());
            let (before, mut waiting) = (state(self, pattern), std::mem::take(&mut pattern.needs));
            // Equations go first: they are cheap, and often fail.
            waiting.reverse();
            waiting.sort_by_key(|need| self.is_equation(need));
            let store = &self.reader.store;
            let fixed =
                pattern.chosen.extract_if(.., |&mut (term, _)| !store.is_attackers_choice(term));
            waiting.splice(..0, fixed.map(|(term, before)| Need::know(term, before)));
            while let Some(need) = waiting.pop() {
                self.reader.store.budget.spend(2).then_some(())?;
                self.settle(pattern, need, &mut waiting)?;
            }
            if before == state(self, pattern) {
                return (self.counts_differ(pattern) && self.spares_secret(pattern)).then_some(());
            }
        }
    }

    /// Meets the need, puts simpler ones in `waiting`, or gives it back to the pattern.
    fn settle(&mut self, pattern: &mut Pattern, need: Need, waiting: &mut Vec<Need>) -> Option<()> {
        match need {
            Need::Know { term, before, guessing } => {
                self.know(pattern, term, before, guessing, waiting)?
            }
            Need::Derive { term, fact } => self.derive(pattern, term, fact, waiting),
            Need::Forged { term, fact } => self.forge(pattern, term, fact),
            Need::Lacks { term, by } => {
                (!self.is_given(pattern, term, by)).then_some(())?;
                pattern.needs.push(need);
            }
            Need::Equation((a, b)) => {
                let left = self.reader.store.unify(a, b)?;
                pattern.needs.extend(left.into_iter().map(Need::Equation));
            }
            Need::Parked((a, b)) => {
                let store = &mut self.reader.store;
                let left = store.unify(a, b)?.into_iter();
                pattern.needs.extend(left.map(|it| {
                    if store.may_cut_a_piece(it) { Need::Parked(it) } else { Need::Equation(it) }
                }));
            }
            Need::Taken(output) => self.take_output(pattern, output)?,
            Need::Holds { formula, at, done, .. } => {
                self.require(pattern, formula, at, done, waiting)?
            }
            Need::Supplied { terms, before } => self.supply(pattern, terms, before, waiting),
            Need::Extract { .. } | Need::Expose { .. } | Need::Fetch(_) | Need::Partner(_) => {
                pattern.needs.push(need);
            }
        }
        Some(())
    }

    /// `None` if the need can wait, or must.
    fn moves(&mut self, pattern: &Pattern, need: &Need, awaited: &[Term]) -> Option<Moves> {
        match *need {
            Need::Know { .. }
            | Need::Forged { .. }
            | Need::Lacks { .. }
            | Need::Parked(_)
            | Need::Taken(_)
            | Need::Holds { is_unmet: false, .. } => None,
            Need::Derive { term, fact } => Some(self.derivations(pattern, term, fact)),
            Need::Extract { from, sent, term, fact, relays } => {
                self.extractions(pattern, from, sent, term, fact, relays).map(Moves::from)
            }
            Need::Expose { from, sent, test, relays } => {
                self.exposures(pattern, from, sent, test, relays).map(Moves::from)
            }
            Need::Equation(equation) => {
                let cases = self.reader.store.cases(equation)?.into_iter();
                let moves = cases.map(|case| Move::needing(case.into_iter().map(Need::Equation)));
                let is_partial = self.reader.store.may_cut_a_piece(equation);
                let rest = is_partial.then(|| Move::needing([Need::Parked(equation)]));
                Some(Vec::from_iter(moves.chain(rest)).into())
            }
            Need::Holds { formula, at, .. } => Some(self.repairs(pattern, formula, at)),
            Need::Supplied { terms, before } => {
                self.supplies(terms, before, awaited).map(Moves::from)
            }
            Need::Fetch(getter) => Some(self.putters(pattern, getter)),
            Need::Partner(first) => Some(self.partners(pattern, first)),
        }
    }

    /// The variable out of which the need takes something, if it must wait for that one's value.
    fn awaited(&self, need: &Need) -> Option<Term> {
        let (Need::Extract { from, .. } | Need::Expose { from, .. }) = *need else { return None };
        self.reader.store.is_var(from).then_some(from)
    }

    /// The terms whose variables may get values when the need is met.
    fn subject(&self, pattern: &Pattern, need: &Need) -> Vec<Term> {
        match *need {
            Need::Derive { term, .. } | Need::Supplied { terms: term, .. } => vec![term],
            Need::Holds { formula, is_unmet: true, .. } => vec![formula],
            Need::Extract { from, term, .. } if self.reader.store.is_var(from) => vec![term],
            Need::Extract { from, term, .. } => vec![from, term],
            Need::Equation((a, b)) | Need::Parked((a, b)) => vec![a, b],
            Need::Fetch(event) | Need::Partner(event) => vec![pattern.events[event].terms],
            Need::Know { .. }
            | Need::Forged { .. }
            | Need::Lacks { .. }
            | Need::Taken(_)
            | Need::Expose { .. }
            | Need::Holds { .. } => Vec::new(),
        }
    }

    /// The same number for needs that look alike.
    fn likeness(&self, pattern: &Pattern, need: &Need) -> u64 {
        let mut hasher = FxHasher::default();
        for term in self.subject(pattern, need) {
            self.reader.store.hash_shape(term, LIKENESS_DEPTH, &mut hasher);
        }
        hasher.finish()
    }

    /// The need to work on, by its place, and its moves. `None` if nothing is needed.
    fn choose(&mut self, pattern: &Pattern) -> Option<(usize, Moves)> {
        let needs = || pattern.needs.iter().enumerate();
        let waiters = Vec::from_iter(needs().filter_map(|(at, it)| Some((at, self.awaited(it)?))));
        let mut is_awaited = vec![false; pattern.needs.len()];
        for &(waiter, var) in &waiters {
            let store = &self.reader.store;
            let gives =
                |need| self.subject(pattern, need).iter().any(|&it| store.mentions(it, var));
            let givers = Vec::from_iter(needs().filter(|(_, need)| gives(need)));
            // A run got the variable from its inputs. If all those are explained and it is still
            // free, the attacker chose its value, and learns nothing from it.
            if givers.is_empty() {
                return Some((waiter, Moves::default()));
            }
            givers.into_iter().for_each(|(place, _)| is_awaited[place] = true);
        }
        let awaited = Vec::from_iter(waiters.iter().map(|&(_, var)| var));
        let mut best: Option<(_, usize, Moves)> = None;
        for (place, need) in needs() {
            let Some(moves) = self.moves(pattern, need, &awaited) else { continue };
            let count = moves.list.len();
            if count == 0 {
                return Some((place, moves));
            }
            let cost =
                self.costs.get(&self.likeness(pattern, need)).copied().unwrap_or(2 * count as u64);

            // What can be stolen by itself seldom rules a pattern out.
            let is_easy = moves.list.iter().any(|it| it.output.is_some());
            let rank = (is_easy, count > 1, !is_awaited[place], cost);
            if best.as_ref().is_none_or(|(best, ..)| rank < *best) {
                best = Some((rank, place, moves));
            }
        }
        let waits = |(at, need): (usize, &Need)| {
            is_awaited[at] && matches!(need, Need::Equation(_) | Need::Parked(_))
        };
        if best.is_none() && needs().any(waits) {
            self.doubt = Some("a possible attack cuts a value at a place that is not known");
        }
        let stranded = waiters.first().map(|&(waiter, _)| (waiter, Moves::default()));
        best.map(|(_, place, moves)| (place, moves)).or(stranded)
    }
}

const TOO_LARGE: &str = "a possible attack has too many steps to follow";
