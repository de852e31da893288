//! Making formulas true.

use super::order::Moment;
use super::pattern::{Move, Need, Pattern};
use super::truth::Truth;
use super::{Moves, Solver};
use crate::search::formula::Logic;
use crate::search::paths::Kind;
use crate::search::term::{Op, Sort, Term};

impl Solver<'_, '_> {
    pub(super) fn is_equation(&self, need: &Need) -> bool {
        match *need {
            Need::Holds { formula, .. } => self.reader.store.op(formula) == Op::Logic(Logic::Equal),
            _ => matches!(need, Need::Equation(_)),
        }
    }

    /// Does what the formula forces. One that can come true in several ways stays a need.
    pub(super) fn require(
        &mut self,
        pattern: &mut Pattern,
        formula: Term,
        at: Moment,
        mut done: Vec<Term>,
        waiting: &mut Vec<Need>,
    ) -> Option<()> {
        let (logic, core, wanted) = self.literal(formula);
        let (args, mark) = (self.reader.store.args(core).to_vec(), self.reader.store.mark());
        let holds = |formula| Need::holds(formula, at);
        match (logic, wanted) {
            (Logic::And, true) => waiting.extend(args.into_iter().rev().map(holds)),
            (Logic::Equal, true) => waiting.push(Need::Equation((args[0], args[1]))),
            (Logic::Fits, true) => {
                let store = &mut self.reader.store;
                for var in store.variables(&[args[1]]) {
                    let value = if store.is_bound_var(var) { store.witness(var) } else { var };
                    store.link(var, value);
                }
                let (shape, body) = (store.snapshot(args[1]), store.snapshot(args[2]));
                store.unlink(mark);
                waiting.extend([holds(body), Need::Equation((args[0], shape))]);
            }
            (Logic::Fits, false) if self.fit(pattern, args[0], args[1]) => {
                let body = self.reader.store.snapshot(args[2]);
                self.reader.store.unlink(mark);
                waiting.push(holds(self.reader.store.not(body)));
            }
            (Logic::Exists, true) => {
                let witness = self.reader.store.witness(args[0]);
                waiting.push(holds(self.reader.store.instance(args[1], args[0], witness)));
            }
            (Logic::Exists, false) => {
                if self.refute_all(pattern, core, at, &mut done, waiting)? {
                    pattern.needs.push(Need::Holds { formula, at, is_unmet: false, done });
                }
            }
            (Logic::Corrupt, true) => match self.reader.store.as_name(args[0]) {
                Some(_) => self.steal(pattern, args[0])?,
                None => waiting.push(Need::know(args[0], Moment::END)),
            },
            _ => match self.truth(pattern, formula, true, at) {
                Truth::Dead => return None,
                Truth::Settled => {}
                truth => {
                    if logic == Logic::Element && !pattern.elements.contains(&(args[0], wanted)) {
                        pattern.elements.push((args[0], wanted));
                    }
                    let is_unmet = truth == Truth::Unmet;
                    pattern.needs.push(Need::Holds { formula, at, is_unmet, done });
                }
            },
        }
        Some(())
    }

    /// Requires the body of a quantifier to be false for each value for which it is not so by
    /// default. It says whether later values may need the same.
    fn refute_all(
        &mut self,
        pattern: &Pattern,
        quantified: Term,
        at: Moment,
        done: &mut Vec<Term>,
        waiting: &mut Vec<Need>,
    ) -> Option<bool> {
        let [var, body] = self.reader.store.parts(quantified);
        let spare = self.reader.store.witness(var);
        let general = self.instance_truth(pattern, quantified, spare, false, at);
        let values = match (general, self.reader.store.op(var)) {
            (Truth::Settled, _) => return Some(false),
            (Truth::Met, _) => self.candidates(pattern, var, body),
            // Each index needs work of its own.
            (Truth::Unmet, Op::Var { sort: Sort::Index, .. }) => {
                let numbers = 0..self.reader.model.index_count();
                numbers.map(|number| self.reader.store.make(Op::Index(number), &[])).collect()
            }
            (Truth::Unmet, _) => {
                self.doubt =
                    Some("a possible attack rests on a proposition about all byte strings");
                return None;
            }
            (Truth::Dead, _) => return None,
        };
        for value in values {
            if !done.iter().any(|&known| self.reader.store.same(known, value))
                && (general == Truth::Unmet
                    || self.instance_truth(pattern, quantified, value, false, at) < Truth::Met)
            {
                let instance = self.reader.store.instance(body, var, value);
                waiting.push(Need::holds(self.reader.store.not(instance), at));
                done.push(value);
            }
        }
        Some(general == Truth::Met)
    }

    /// The ways to make true a formula that [`Self::require`] left unmet.
    pub(super) fn repairs(&mut self, pattern: &Pattern, formula: Term, at: Moment) -> Moves {
        let (logic, core, wanted) = self.literal(formula);
        let mut args = self.reader.store.args(core).to_vec();
        match (logic, wanted) {
            (Logic::And, false) => {
                args.retain(|&part| self.truth(pattern, part, false, at) != Truth::Dead);
                let (mut moves, mut exclusions) = (Vec::new(), Vec::new());
                for part in args {
                    let refuted = Need::holds(self.reader.store.not(part), at);
                    moves.push(Move::needing([refuted].into_iter().chain(exclusions.clone())));
                    // This move covers every attack in which the part is false. A part that speaks
                    // only of base names is plainly true or false, so the later moves can take it
                    // to be true.
                    exclusions.extend(self.is_about_thefts(part).then(|| Need::holds(part, at)));
                }
                moves.into()
            }
            (Logic::Happened(def), true) => {
                self.matching_sources(pattern, |kind| *kind == Kind::Event(def), args[0], at)
            }
            (Logic::Happened(def), false) => {
                let moments = self.occurrences(pattern, def, core).into_iter();
                let early = moments.filter(|&moment| !pattern.order.precedes(at, moment)).take(1);
                let again = || Move::needing([Need::holds(formula, at)]);
                Vec::from_iter(early.map(|it| Move { sequence: Some((at, it)), ..again() })).into()
            }
            _ => Moves::default(),
        }
    }

    fn is_about_thefts(&self, formula: Term) -> bool {
        let (logic, core, _) = self.literal(formula);
        let (store, mut args) = (&self.reader.store, self.reader.store.args(core).iter());
        match logic {
            Logic::And => args.all(|&part| self.is_about_thefts(part)),
            Logic::Corrupt => args.all(|&name| matches!(store.op(name), Op::Name(_))),
            _ => false,
        }
    }

    /// Takes the event for the one that `happened` speaks of.
    pub(super) fn witness_event(
        &mut self,
        pattern: &mut Pattern,
        event: usize,
        happened: Term,
        at: Moment,
    ) -> Option<()> {
        let event = pattern.events[event];
        pattern.needs.push(Need::Equation(self.compared(happened, &event)));
        pattern.order.put(event.moment, at)
    }
}
