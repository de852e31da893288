//! Adding runs to a pattern, and taking those that it has further.

use std::rc::Rc;

use super::order::Moment;
use super::pattern::{Event, Move, Need, Pattern, Run, Source};
use super::{Moves, Solver, TOO_LARGE};
use crate::search::paths::{Kind, StepId};
use crate::search::term::{Op, Term};

impl Solver<'_, '_> {
    pub(super) fn moment(&mut self, pattern: &mut Pattern) -> Option<Moment> {
        let moment = pattern.order.add();
        self.doubt = self.doubt.or(moment.is_none().then_some(TOO_LARGE));
        moment
    }

    /// Adds a move for each run that has taken the step or still can, and for a new run. The step
    /// must come before `before`, and `suits` must accept the event if there already is one.
    pub(super) fn sources(
        &mut self,
        pattern: &Pattern,
        (step, relays): (StepId, bool),
        before: Moment,
        moves: &mut Moves,
        mut suits: impl FnMut(&mut Self, &Event) -> bool,
    ) {
        let (paths, mut count) = (self.paths, 0);
        for (id, run) in pattern.runs.iter().enumerate() {
            count += u32::from(paths[run.at].def == paths[step].def);
            let is_possible = match pattern.event(id, step).map(|event| &pattern.events[event]) {
                Some(event) => !pattern.order.precedes(before, event.moment) && suits(self, event),
                None => paths.leads_to(run.at, step) && !pattern.order.precedes(before, run.moment),
            };
            moves
                .list
                .extend(is_possible.then(|| Move::from(Source { step, run: Some(id), relays })));
        }
        if count >= self.reader.model.sessions || before == Moment::START {
        } else if pattern.runs.len() < self.most_runs {
            moves.list.push(Move::from(Source { step, run: None, relays }));
        } else {
            moves.is_cut = true;
        }
    }

    /// The sources of each of these steps whose terms may be `terms`.
    pub(super) fn matching_sources(
        &mut self,
        pattern: &Pattern,
        kind: impl Fn(&Kind) -> bool,
        terms: Term,
        before: Moment,
    ) -> Moves {
        let mut moves = Moves::default();
        self.reader.store.budget.spend(self.paths.steps.len() as u64 / 8);
        for step in self.paths.all(kind) {
            if self.reader.store.may_equal(self.paths[step].seen, terms) {
                let suits =
                    |this: &mut Self, it: &Event| this.reader.store.may_equal(it.terms, terms);
                self.sources(pattern, (step, false), before, &mut moves, suits);
            }
        }
        moves
    }

    /// The steps that may put what this event gets.
    pub(super) fn putters(&mut self, pattern: &Pattern, getter: usize) -> Moves {
        let Event { terms, moment, .. } = pattern.events[getter];
        self.matching_sources(pattern, |kind| matches!(kind, Kind::Put(..)), terms, moment)
    }

    /// Makes the source's run take its step, and gives the event.
    pub(super) fn reach(&mut self, pattern: &mut Pattern, source: Source) -> Option<usize> {
        let run = self.advance(pattern, source.run, source.step)?;
        pattern.event(run, source.step)
    }

    /// Takes a run, or a new one, as far as the step.
    pub(super) fn advance(
        &mut self,
        pattern: &mut Pattern,
        run: Option<usize>,
        to: StepId,
    ) -> Option<usize> {
        let taken = run.map(|run| pattern.runs[run].at);
        let is_new = |&step: &StepId| taken.is_none_or(|at| !self.paths.leads_to(step, at));
        let steps = Vec::from_iter(self.paths.back_from(to).take_while(is_new));
        let run = run.unwrap_or_else(|| {
            pattern.runs.push(Run { at: to, moment: Moment::START, copies: Rc::default() });
            pattern.runs.len() - 1
        });
        steps.into_iter().rev().try_for_each(|step| self.take(pattern, run, step))?;
        Some(run)
    }

    /// The run's own copy of the terms of a step.
    pub(super) fn terms_in(&mut self, pattern: &mut Pattern, run: usize, step: StepId) -> Term {
        self.reader.store.copy(self.paths[step].terms, Rc::make_mut(&mut pattern.runs[run].copies))
    }

    fn take(&mut self, pattern: &mut Pattern, run: usize, step: StepId) -> Option<()> {
        let (kind, now) = (&self.paths[step].kind, pattern.runs[run].moment);
        let terms = match kind {
            Kind::Claim(_) => self.paths[step].terms,
            _ => self.terms_in(pattern, run, step),
        };
        pattern.runs[run].at = step;
        let first = || self.reader.store.args(terms)[0];
        let by = |early| if early { Moment::START } else { now };
        let need = match *kind {
            Kind::Known { early } => Need::know(first(), by(early)),
            Kind::Supplied { early } => Need::Supplied { terms, before: by(early) },
            Kind::Holds => Need::holds(first(), now),
            _ => {
                let (moment, identity) =
                    (self.moment(pattern)?, self.reader.store.make(Op::Fresh, &[]));
                pattern.order.put(now, moment)?;
                pattern.runs[run].moment = moment;
                pattern.needs.extend(
                    matches!(kind, Kind::Get(_)).then_some(Need::Fetch(pattern.events.len())),
                );
                pattern.events.push(Event { run, step, moment, terms, identity, is_read: false });
                return Some(());
            }
        };
        pattern.needs.push(need);
        Some(())
    }

    /// Two steps that move one counter on never read the same value from it. The schedule would
    /// show that too, but only after all else is solved.
    pub(super) fn counts_differ(&mut self, pattern: &Pattern) -> bool {
        let paths = self.paths;
        let advances =
            |event: &&Event| matches!(paths[event.step].kind, Kind::Count { advances: true, .. });
        let counts = Vec::from_iter(pattern.events.iter().filter(advances));
        counts.iter().enumerate().all(|(place, one)| {
            let mut alike =
                counts[..place].iter().filter(|it| paths[it.step].kind == paths[one.step].kind);
            alike.all(|other| !self.reader.store.same(one.terms, other.terms))
        })
    }

    /// A supplied value waits while it is free: the attacker's choice will do.
    pub(super) fn supply(
        &mut self,
        pattern: &mut Pattern,
        terms: Term,
        before: Moment,
        waiting: &mut Vec<Need>,
    ) {
        let store = &mut self.reader.store;
        let (value, secrets) = (store.args(terms)[0], store.args(terms)[1..].to_vec());
        if secrets.iter().any(|&secret| store.same(value, secret)) {
        } else if store.is_var(value)
            || secrets.iter().any(|&secret| store.may_equal(value, secret))
            || store.is_made_from(value, &secrets)
        {
            pattern.needs.push(Need::Supplied { terms, before });
        } else {
            waiting.push(Need::know(value, before));
        }
    }

    pub(super) fn supplies(
        &mut self,
        terms: Term,
        before: Moment,
        awaited: &[Term],
    ) -> Option<Vec<Move>> {
        let store = &mut self.reader.store;
        let (value, secrets) = (store.args(terms)[0], store.args(terms)[1..].to_vec());
        if store.is_var(value) && !awaited.iter().any(|&var| store.mentions(value, var)) {
            return None;
        }
        let needs = secrets.iter().map(|&secret| Need::Equation((value, secret)));
        let needs = needs.chain([Need::know(value, before)]);
        let mut moves = Vec::from_iter(needs.map(|need| Move::needing([need])));
        // The application may also compute the value from parts that it could supply.
        if store.is_made_from(value, &secrets) {
            let ways = match store.pieces(value)[..] {
                [piece] if matches!(store.op(piece), Op::Slice { .. }) => {
                    vec![store.args(piece).to_vec()]
                }
                [piece] => store.constructions(piece).into_iter().map(|it| it.arguments).collect(),
                ref pieces => vec![pieces.to_vec()],
            };
            for parts in ways {
                let supplied = |part| Need::Supplied {
                    terms: store.tuple(&[&[part], &secrets[..]].concat()),
                    before,
                };
                moves.push(Move::needing(parts.into_iter().map(supplied)));
            }
        }
        Some(moves)
    }
}
