//! How a formula stands in a pattern.
//!
//! A pattern has a default reading: different variables differ, nothing else is stolen, and nothing
//! else happens. A formula that is true on that reading asks for no work, until some move makes it
//! false. Moves only add equations, thefts and events, so what they have made true stays true.

use owl_resolve::ir::{LengthConstant, MemberId};

use super::Solver;
use super::order::Moment;
use super::pattern::{Event, Pattern};
use crate::search::formula::Logic;
use crate::search::primitives::Crypto;
use crate::search::term::{Op, Sort, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    /// No move can make it true.
    Dead,
    /// It is false by default.
    Unmet,
    /// It is true by default.
    Met,
    /// No move can make it false.
    Settled,
}

impl Truth {
    fn signed(self, wanted: bool) -> Self {
        match (self, wanted) {
            (_, true) => self,
            (Self::Dead, false) => Self::Settled,
            (Self::Unmet, false) => Self::Met,
            (Self::Met, false) => Self::Unmet,
            (Self::Settled, false) => Self::Dead,
        }
    }
}

impl Solver<'_, '_> {
    /// A formula's head below its negations, that formula, and whether it is wanted true.
    pub(super) fn literal(&self, formula: Term) -> (Logic, Term, bool) {
        match self.reader.store.op(formula) {
            Op::Logic(Logic::Not) => {
                let (logic, core, wanted) = self.literal(self.reader.store.args(formula)[0]);
                (logic, core, !wanted)
            }
            Op::Logic(logic) => (logic, formula, true),
            _ => (Logic::Unknown { granted: false }, formula, true),
        }
    }

    /// How the formula stands at that moment, or its negation unless `wanted`.
    pub(super) fn truth(
        &mut self,
        pattern: &Pattern,
        formula: Term,
        wanted: bool,
        at: Moment,
    ) -> Truth {
        let (logic, core, sign) = self.literal(formula);
        let mark = self.reader.store.mark();
        let truth = match self.reader.store.budget.spend(2) {
            true => self.standing(pattern, logic, core, wanted == sign, at),
            false => Truth::Dead,
        };
        self.reader.store.rewind(mark);
        truth
    }

    fn standing(
        &mut self,
        pattern: &Pattern,
        logic: Logic,
        core: Term,
        wanted: bool,
        at: Moment,
    ) -> Truth {
        let store = &mut self.reader.store;
        match logic {
            Logic::And => {
                let parts = store.args(core).to_vec();
                self.combine(parts, wanted, |this, part| this.truth(pattern, part, wanted, at))
            }
            Logic::Equal => {
                let [a, b] = store.parts(core);
                let is_equal = store.trial(|store| store.fit(a, b));
                (if is_equal { Truth::Settled } else { self.possibility(a, b) }).signed(wanted)
            }
            Logic::Fits => {
                let [value, shape, body] = store.parts(core);
                match self.fit(pattern, value, shape) {
                    true => self.truth(pattern, body, wanted, at),
                    false => self.possibility(value, shape).signed(wanted),
                }
            }
            Logic::Exists => {
                let [var, body] = store.parts(core);
                let spare = store.witness(var);
                let general = self.instance_truth(pattern, core, spare, wanted, at);
                // What is dead or settled of a free variable is so of every value.
                if matches!(general, Truth::Dead | Truth::Settled) {
                    return general;
                }
                let values = self.candidates(pattern, var, body);
                let of_value =
                    |this: &mut Self, it| this.instance_truth(pattern, core, it, wanted, at);
                let particular = self.combine(values, !wanted, of_value);
                if wanted { general.max(particular) } else { general.min(particular) }
            }
            Logic::Corrupt => {
                let [name] = store.parts(core);
                self.corruption(pattern, name, wanted)
            }
            Logic::Happened(def) => self.occurrence(pattern, def, core, wanted, at),
            Logic::Element => {
                let [value] = store.parts(core);
                let mut opposite = pattern.elements.iter().filter(|it| it.1 != wanted);
                if opposite.any(|it| store.same(it.0, value)) {
                    Truth::Dead
                } else {
                    self.element(value, wanted)
                }
            }
            Logic::Unknown { granted: true } => Truth::Met,
            Logic::Not | Logic::Unknown { granted: false } => Truth::Dead,
        }
    }

    /// The least truth of the items if `all`, and otherwise the greatest.
    fn combine(
        &mut self,
        items: Vec<Term>,
        all: bool,
        mut truth: impl FnMut(&mut Self, Term) -> Truth,
    ) -> Truth {
        let mut result = Truth::Settled.signed(all);
        for item in items {
            result =
                if all { result.min(truth(self, item)) } else { result.max(truth(self, item)) };
            if result == Truth::Dead.signed(all) {
                break;
            }
        }
        result
    }

    fn possibility(&mut self, a: Term, b: Term) -> Truth {
        if self.reader.store.may_equal(a, b) { Truth::Unmet } else { Truth::Dead }
    }

    /// A variable fits nothing until the pattern closes, since it may yet get a value with ghosts.
    pub(super) fn fit(&mut self, pattern: &Pattern, value: Term, shape: Term) -> bool {
        let store = &mut self.reader.store;
        let mark = store.mark();
        let fits = (pattern.is_closing || !store.is_var(value)) && store.fit(value, shape);
        if !fits {
            store.unlink(mark);
        }
        fits
    }

    /// How the body of a quantifier stands for one value.
    pub(super) fn instance_truth(
        &mut self,
        pattern: &Pattern,
        quantified: Term,
        value: Term,
        wanted: bool,
        at: Moment,
    ) -> Truth {
        let ([var, body], mark) = (self.reader.store.parts(quantified), self.reader.store.mark());
        self.reader.store.link(var, value);
        let truth = self.truth(pattern, body, wanted, at);
        self.reader.store.unlink(mark);
        truth
    }

    /// The values of `var` for which `body` may stand otherwise than for a free variable: those
    /// that make an equation or an event in it true, and the indices of what is stolen.
    pub(super) fn candidates(&mut self, pattern: &Pattern, var: Term, body: Term) -> Vec<Term> {
        let mut found = Vec::new();
        self.gather(pattern, var, body, &mut found);
        let store = &mut self.reader.store;
        if let Op::Var { sort: Sort::Index, .. } = store.op(var) {
            found.extend(
                pattern.stolen.iter().filter_map(|&it| store.as_name(it)).flat_map(|it| it.1),
            );
        }
        let mut distinct: Vec<Term> = Vec::new();
        for value in found {
            if !distinct.iter().any(|&known| store.same(known, value)) {
                distinct.push(value);
            }
        }
        distinct
    }

    fn gather(&mut self, pattern: &Pattern, var: Term, formula: Term, found: &mut Vec<Term>) {
        let (logic, core, _) = self.literal(formula);
        let args = self.reader.store.args(core).to_vec();
        let mut solve = |this: &mut Self, a, b, body: Option<Term>| {
            let store = &mut this.reader.store;
            let mark = store.mark();
            if !store.fit(a, b) {
            } else if !store.has_bound_var(var) {
                found.push(store.snapshot(var));
            } else if let Some(body) = body {
                this.gather(pattern, var, body, found);
            }
            this.reader.store.unlink(mark);
        };
        match logic {
            _ if !self.reader.store.budget.spend(1) => {}
            Logic::And => args.into_iter().for_each(|part| self.gather(pattern, var, part, found)),
            Logic::Exists => self.gather(pattern, var, args[1], found),
            Logic::Equal => solve(self, args[0], args[1], None),
            Logic::Fits => solve(self, args[0], args[1], Some(args[2])),
            Logic::Happened(def) => {
                for event in self.starts(pattern, def) {
                    let (wanted, actual) = self.compared(core, &event);
                    solve(self, wanted, actual, None);
                }
            }
            Logic::Not | Logic::Corrupt | Logic::Element | Logic::Unknown { .. } => {}
        }
    }

    /// The events in which the def starts.
    pub(super) fn starts(&self, pattern: &Pattern, def: MemberId) -> Vec<Event> {
        let kind = crate::search::paths::Kind::Event(def);
        pattern.events.iter().filter(|event| self.paths[event.step].kind == kind).copied().collect()
    }

    /// Two terms that are equal when `happened` speaks of this event.
    pub(super) fn compared(&mut self, happened: Term, event: &Event) -> (Term, Term) {
        let store = &mut self.reader.store;
        match *store.args(happened) {
            [terms, occasion] => {
                (store.tuple(&[occasion, terms]), store.tuple(&[event.identity, event.terms]))
            }
            _ => (store.args(happened)[0], event.terms),
        }
    }

    /// The moments of the events that `happened` speaks of.
    pub(super) fn occurrences(
        &mut self,
        pattern: &Pattern,
        def: MemberId,
        happened: Term,
    ) -> Vec<Moment> {
        let mut events = self.starts(pattern, def);
        events.retain(|event| {
            let (wanted, actual) = self.compared(happened, event);
            self.reader.store.trial(|store| store.fit(wanted, actual))
        });
        events.iter().map(|event| event.moment).collect()
    }

    fn occurrence(
        &mut self,
        pattern: &Pattern,
        def: MemberId,
        happened: Term,
        wanted: bool,
        at: Moment,
    ) -> Truth {
        let moments = self.occurrences(pattern, def, happened);
        if moments.iter().any(|&moment| pattern.order.precedes(moment, at)) {
            Truth::Settled.signed(wanted)
        } else if !wanted && moments.iter().all(|&moment| pattern.order.precedes(at, moment)) {
            Truth::Met
        } else {
            Truth::Unmet
        }
    }

    /// An attack that needs a derived name to be corrupt must really compute it. One that needs it
    /// to be secret must find it so in the KDF's tables, which is tested once the pattern closes.
    fn corruption(&mut self, pattern: &Pattern, name: Term, wanted: bool) -> Truth {
        if self.is_given(pattern, name, Moment::END) {
            Truth::Settled.signed(wanted)
        } else if wanted {
            Truth::Unmet
        } else if pattern.is_closing && !self.is_secret_name(pattern, name) {
            Truth::Dead
        } else {
            Truth::Met
        }
    }

    /// A power is an element. Other bytes of its length can be either: the replay tells.
    fn element(&mut self, value: Term, wanted: bool) -> Truth {
        let (store, size) = (&mut self.reader.store, self.reader.model.size(LengthConstant::Group));
        let pieces = store.pieces(value);

        match pieces[..] {
            [only] if matches!(store.op(only), Op::Apply(Crypto::Dh | Crypto::DhRoot)) => {
                Truth::Settled.signed(wanted)
            }
            _ if store.length(value).is_some_and(|it| it != size) => Truth::Dead.signed(wanted),

            _ if store.constant(value).is_some_and(|it| it.iter().all(|&byte| byte == 0)) => {
                Truth::Dead.signed(wanted)
            }
            _ => Truth::Met,
        }
    }
}
