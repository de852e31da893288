//! Showing that an output depends on a secret, through a branch or a length.
//!
//! One execution cannot show that. So the search finds one that reaches the output, and offers it
//! with a few guesses at a second that differs. The replay runs both.

use super::knowledge::{Knowledge, Licence};
use super::order::Moment;
use super::pattern::{Aim, Need, Pattern, Source};
use super::{Flow, Solver, Stop, Target};
use crate::plan::{Name, Primitive, Recipe, Violation};
use crate::search::formula::Logic;
use crate::search::paths::{Kind, StepId};
use crate::search::term::Term;

/// No longer value is varied.
const LONGEST: usize = 1 << 16;

/// How the two executions differ, and how the attacker tells them apart.
pub struct Contrast {
    secret: Name,
    /// In the first execution the secret starts with it.
    byte: u8,
    /// A supplied value, and its recipe for both.
    pub argument: Option<(Term, Recipe)>,
    /// Whether it looks only at whether the output comes, and at its length.
    by_length: bool,
}

impl Contrast {
    /// `output` gives `message` in the first execution.
    pub fn violation(
        &self,
        output: Recipe,
        message: Term,
        knowledge: &mut Knowledge,
    ) -> Option<Violation> {
        let test = if self.by_length {
            [
                Recipe::Apply(Primitive::Length, vec![output]),
                Recipe::Int(knowledge.store.length(message)?),
            ]
        } else {
            [output, knowledge.recipe(message, Licence::Nothing)?]
        };
        Some(Violation::Dependence { secret: self.secret.clone(), byte: self.byte, test })
    }
}

impl Solver<'_, '_> {
    /// Each output, with each secret that has swayed its run since the last.
    pub(super) fn dependences(&self) -> Vec<Target> {
        let paths = self.paths;
        let sways = |send: StepId| {
            let steps =
                paths.back_from(send).skip(1).take_while(|&step| paths[step].kind != Kind::Send);
            let sways = steps.filter(|&step| matches!(paths[step].kind, Kind::Sway { .. }));
            sways.map(move |sway| Target::Dependence(sway, send))
        };
        paths.all(|kind| *kind == Kind::Send).into_iter().flat_map(sways).collect()
    }

    pub(super) fn show_dependence(
        &mut self,
        pattern: &mut Pattern,
        sway: StepId,
        step: StepId,
    ) -> Option<()> {
        let send = self.reach(pattern, Source { step, run: None, relays: false })?;
        let sway = pattern.event(pattern.events[send].run, sway)?;
        let store = &mut self.reader.store;
        let [name] = store.parts(pattern.events[sway].terms);
        let corrupt = store.formula(Logic::Corrupt, &[name]);
        pattern.needs.push(Need::holds(store.not(corrupt), Moment::END));
        pattern.aim = Aim::Dependence { sway, send };
        // A leak of the name itself says more.
        store.as_name(name).filter(|(id, _)| !self.leaked.contains(id)).map(drop)
    }

    pub(super) fn offer_dependence(&mut self, pattern: &Pattern, sway: usize) -> Flow {
        let contrasts = self.contrasts(pattern, sway).unwrap_or_default();
        let works = |it| self.plan(pattern, Some(it)).is_some_and(|plan| (self.confirm)(&plan));
        if contrasts.iter().any(works) {
            return Flow::Break(Stop::Confirmed);
        }
        self.doubt = Some("an output may depend on a secret, but no replay showed that it does");
        Flow::Break(Stop::Undecided)
    }

    fn contrasts(&mut self, pattern: &Pattern, sway: usize) -> Option<Vec<Contrast>> {
        let (store, sway) = (&mut self.reader.store, pattern.events[sway]);
        let [name, value] = store.parts(sway.terms);
        let secret = store.concrete_name(name)?;
        let (byte, arguments) = if self.paths[sway.step].kind == (Kind::Sway { supposed: true }) {
            (*store.literal(value)?.first()?, vec![None])
        } else {
            let length = usize::try_from(store.length(value)?).ok().filter(|&it| it <= LONGEST)?;
            let usual =
                Knowledge::new(store, Default::default()).recipe(value, Licence::Nothing)?;
            let last_bit =
                Recipe::Bytes(Vec::from_iter((1..=length).map(|at| u8::from(at == length))));
            let others = [
                Recipe::Apply(Primitive::Xor, vec![usual.clone(), last_bit]),
                Recipe::Bytes(vec![0; length]),
                Recipe::Concat(vec![usual.clone(), Recipe::Bytes(vec![0])]),
            ];
            let either = |other| {
                let (secret, then) = (secret.clone(), Box::new(usual.clone()));
                Some((
                    value,
                    Recipe::IfFirstByte { secret, byte: 0, then, otherwise: Box::new(other) },
                ))
            };
            (0, others.map(either).into())
        };
        let both = |argument: Option<_>| {
            [false, true].map(|by_length| Contrast {
                secret: secret.clone(),
                byte,
                argument: argument.clone(),
                by_length,
            })
        };
        Some(arguments.into_iter().flat_map(both).collect())
    }
}
