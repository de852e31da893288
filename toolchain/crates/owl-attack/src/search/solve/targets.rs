//! The violations to search for, and the pattern that each starts from.

use owl_resolve::ir::{self, DeclKind, MemberId};

use super::order::Moment;
use super::pattern::{Aim, Event, Need, Pattern, Source};
use super::{Moves, Solver, Stop};
use crate::plan::Violation;
use crate::search::formula::Logic;
use crate::search::paths::{Claim, Kind, StepId};
use crate::search::primitives::Crypto;
use crate::search::term::{Sort, Term};

/// One way in which something may go wrong.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// The outlet at this place gives a secret away.
    Leak(usize),
    /// The claim at this step is false, or its nonce is used again.
    Step(StepId),
    /// The second step, which sends, shows the secret of the first.
    Dependence(StepId, StepId),
    /// A goal of secrecy that speaks of no def is false.
    Secret(MemberId),
}

/// What a target is about. One attack on each is enough.
#[derive(PartialEq)]
pub enum Subject {
    Message(usize),
    Dependence,
    Model,
    Goal(MemberId),
    Plain(Violation),
}

impl Solver<'_, '_> {
    /// Leaks come first, since other attacks can build on them.
    pub fn targets(&self) -> Vec<Target> {
        let steps = self.paths.all(|kind| matches!(kind, Kind::Claim(_) | Kind::Seal));
        let goals = self.reader.model.decls.iter().filter_map(|decl| match &decl.kind {
            DeclKind::Goal(goal) if goal.when.is_none() => Some(Target::Secret(goal.id)),
            _ => None,
        });
        let leaks = (0..self.outlets.len()).map(Target::Leak);
        let claims = goals.chain(steps.into_iter().map(Target::Step));
        leaks.chain(claims).chain(self.dependences()).collect()
    }

    pub fn subject_of(&self, target: Target) -> Subject {
        match target {
            Target::Leak(outlet) => Subject::Message(outlet),
            Target::Secret(id) => Subject::Goal(id),
            Target::Dependence(..) => Subject::Dependence,
            Target::Step(step) => match &self.paths[step].kind {
                Kind::Claim(Claim::Plain(violation)) => Subject::Plain(violation.clone()),
                Kind::Claim(Claim::Agreement(id) | Claim::Secrecy(id) | Claim::Once(id)) => {
                    Subject::Goal(*id)
                }
                Kind::Claim(Claim::Modelled(_)) => Subject::Model,
                _ => Subject::Plain(Violation::NonceReuse),
            },
        }
    }

    /// Searches for an attack on the target with at most this many runs.
    pub fn attack(&mut self, target: Target, most_runs: usize) -> Option<Stop> {
        (self.most_runs, self.is_cut, self.refusals) = (most_runs, false, 0);
        let flow = self.branch(&Pattern::new(Aim::AnySecret), |this, pattern| match target {
            Target::Leak(outlet) => {
                let (step, relays) =
                    (this.outlets[outlet].step, this.outlets[outlet].may_hide_secret);
                let event = this.reach(pattern, Source { step, run: None, relays })?;
                let (from, sent) = this.overhear(pattern, event);
                pattern.needs.push(Need::Expose { from, sent, test: None, relays });
                Some(())
            }
            Target::Step(step) => {
                let event = this.reach(pattern, Source { step, run: None, relays: false })?;
                this.break_claim(pattern, event);
                Some(())
            }
            Target::Secret(id) => this.break_secrecy(pattern, id),
            Target::Dependence(sway, send) => this.show_dependence(pattern, sway, send),
        });
        flow.break_value()
    }

    /// The terms of a claim, in the run of this event.
    fn claimed(&mut self, pattern: &mut Pattern, event: usize) -> Vec<Term> {
        let Event { run, step, .. } = pattern.events[event];
        pattern.events[event].terms = self.terms_in(pattern, run, step);
        self.reader.store.args(pattern.events[event].terms).to_vec()
    }

    fn break_claim(&mut self, pattern: &mut Pattern, event: usize) {
        let (terms, Event { step, moment, .. }) =
            (self.claimed(pattern, event), pattern.events[event]);
        let holds = |place: usize| Need::holds(terms[place], moment);
        let goal = |id, secret| Aim::Goal { id, indices: terms[0], secret };
        let (aim, needs) = match self.paths[step].kind {
            Kind::Claim(Claim::Plain(ref violation)) => {
                (Aim::Plain(violation.clone()), vec![holds(0)])
            }
            Kind::Claim(Claim::Modelled(what)) => (Aim::Unmodelled(what), vec![holds(0)]),
            Kind::Claim(Claim::Agreement(id)) => (goal(id, None), vec![holds(1)]),
            Kind::Claim(Claim::Secrecy(id)) => {
                (goal(id, Some(terms[2])), vec![holds(1), Need::know(terms[2], Moment::END)])
            }
            Kind::Claim(Claim::Once(id)) => (goal(id, None), vec![holds(1), Need::Partner(event)]),
            _ => {
                let corrupt = self.reader.store.formula(Logic::Corrupt, &[terms[0]]);
                let secret = Need::holds(self.reader.store.not(corrupt), moment);
                (Aim::Plain(Violation::NonceReuse), vec![secret, Need::Partner(event)])
            }
        };
        pattern.aim = aim;
        pattern.needs.extend(needs);
    }

    fn break_secrecy(&mut self, pattern: &mut Pattern, id: MemberId) -> Option<()> {
        let decl = self.reader.model.decl(id)?;
        let DeclKind::Goal(goal) = &decl.kind else { return None };
        let ir::Claim::SecretName(name) = &goal.claim else { return None };
        let store = &mut self.reader.store;
        let at = Vec::from_iter(goal.indices.all().map(|_| store.var(Sort::Index, None)));
        let (indices, scope) = (store.tuple(&at), self.reader.enter(decl, goal.indices.all(), &at));
        let (secret, premise) =
            (self.reader.name(scope, name), self.reader.negation(scope, &goal.unless));

        let formulas = self.reader.definitions.drain(..).chain([premise]);
        pattern.needs.extend(formulas.map(|formula| Need::holds(formula, Moment::END)));
        pattern.needs.push(Need::know(secret, Moment::END));
        pattern.aim = Aim::Goal { id, indices, secret: Some(secret) };
        Some(())
    }

    /// The other events of the same kind. Each pair of steps is tried once, from its earlier step.
    pub(super) fn partners(&mut self, pattern: &Pattern, first: usize) -> Moves {
        let (first, mut moves) = (pattern.events[first], Moves::default());
        let (paths, kind) = (self.paths, &self.paths[first.step].kind);
        for step in paths.all(|other| other == kind).into_iter().filter(|&step| step >= first.step)
        {
            let [ours, theirs] =
                [first.terms, paths[step].seen].map(|it| self.reader.store.args(it)[0]);
            if *kind != Kind::Seal || self.reader.store.may_equal(ours, theirs) {
                let is_other = |_: &mut Self, event: &Event| event.moment != first.moment;
                self.sources(pattern, (step, false), Moment::END, &mut moves, is_other);
            }
        }
        moves
    }

    /// Requires the two events to break their claim together.
    pub(super) fn pair(
        &mut self,
        pattern: &mut Pattern,
        first: usize,
        second: usize,
    ) -> Option<()> {
        let (ours, theirs) = (self.claimed(pattern, first), self.claimed(pattern, second));
        let store = &mut self.reader.store;
        if self.paths[pattern.events[first].step].kind == Kind::Seal {
            // The cipher's own law says when two nonces are the same.
            let empty = store.bytes(&[]);
            let [a, b] =
                [ours, theirs].map(|it| store.apply(Crypto::Aead, &[it[0], empty, empty, it[1]]));
            pattern.needs.push(Need::Equation((a, b)));
            return Some(());
        }
        // No two different runs of the event serve the two returns.
        let (shared, repeated) = (store.equal(ours[2], theirs[2]), store.equal(ours[4], theirs[4]));
        let served = [ours[3], theirs[3], store.not(shared)];
        let served = store.and(&served);
        let served = store.exists(&[ours[2], theirs[2]], served);
        let formulas = [store.not(served), store.not(repeated)];
        pattern.needs.extend(formulas.map(|formula| Need::holds(formula, Moment::END)));
        pattern.needs.push(Need::holds(theirs[1], pattern.events[second].moment));
        Some(())
    }
}
