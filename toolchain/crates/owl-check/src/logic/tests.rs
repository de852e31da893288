//! Every shortcut that avoids the solver, tested against the solver on seeded random propositions.

use std::sync::Arc;

use fastrand::Rng;
use owl_resolve::ir::{Builtin, Kind, LengthConstant, MemberId, Program, Slice};
use owl_resolve::suite::Group;
use owl_smt::Answer;

use super::{Pass, Prover};
use crate::Options;
use crate::checker::{Checker, Job, Scopes};
use crate::env::{Entry, Env, Outlook};
use crate::term::*;

const NAMES: u32 = 4;

// The connectives, without the simplifications of their constructors.
fn not(inner: Prop) -> Prop {
    Prop::new(PropKind::Not { inner })
}

fn and(left: Prop, right: Prop) -> Prop {
    Prop::new(PropKind::And { left, right })
}

fn or(left: Prop, right: Prop) -> Prop {
    Prop::new(PropKind::Or { left, right })
}

fn implies(premise: Prop, conclusion: Prop) -> Prop {
    Prop::new(PropKind::Implies { premise, conclusion })
}

fn flows(atom: Label, target: Label) -> Prop {
    Prop::new(PropKind::Flows { atom, target })
}

struct Trial<'p> {
    checker: Checker<'p>,
    /// Is given everything, and takes no shortcut.
    judge: Prover<'p>,
    rng: Rng,
}

/// Each seed gets an empty context, with four `DH` names and a few variables.
fn trials(seeds: u64, mut trial: impl FnMut(&mut Trial)) {
    let (program, options) = (Program::default(), Options::default());
    let job = Job { options: &options, listener: &|_| {}, cache: None };
    let mut env = Env::new(&program, Outlook::default());
    for id in 0..NAMES {
        env.declare(
            MemberId(id),
            0,
            Entry::BaseName {
                ty: NameType::new(NameTypeKind::Dh).bind(&[], &[]),
                holders: Bind::over(&[], &[], &Vec::new().into()),
            },
        );
    }
    let env = Arc::new(env);
    for seed in 0..seeds {
        let mut checker = Checker::new(&job, Arc::clone(&env));
        checker.context.fresh_ghosts::<3>();
        trial(&mut Trial {
            checker,
            judge: Prover::new(&options.solvers, Group::PrimeOrder, false).unwrap(),
            rng: Rng::with_seed(seed),
        });
    }
}

impl Trial<'_> {
    fn follows(&mut self, goal: Prop) -> bool {
        self.judge.ask(self.checker.scope(), &self.checker.context, goal, 5_000_000).unwrap()
            == Answer::Unsatisfiable
    }

    #[track_caller]
    fn assert_equivalent(&mut self, left: Prop, right: Prop) {
        for (from, to) in [(left, right), (right, left)] {
            assert!(self.follows(implies(from, to)), "{from:?} does not give {to:?}");
        }
    }

    fn name(&mut self) -> Name {
        Name::declared(MemberId(self.rng.u32(..NAMES)), &[])
    }

    fn value(&mut self, depth: u32) -> Value {
        use Builtin::*;
        match self.rng.u8(..if depth == 0 { 5 } else { 9 }) {
            0 | 1 => Value::new(ValueKind::Free {
                level: self.rng.usize(..self.checker.context.variables().len()) as u32,
            }),
            2 => self.name().value(),
            3 => Value::bytes(&vec![7; self.rng.usize(..3)]),
            4 => self
                .rng
                .choice([Value::int(1), Value::bool(true), Value::size(LengthConstant::Group)])
                .unwrap(),
            5 => {
                let slice =
                    Slice { kinds: vec![Kind::KdfKey, Kind::EncKey], pick: self.rng.usize(..2) };
                Value::gkdf(&slice, [(); 3].map(|()| self.value(depth - 1)).into())
            }
            6 => {
                let dhpk = PublicKey(crate::term::PublicKey::DhPk);
                let unary = self.rng.choice([Crh, Length, dhpk, IsGroupElem, IsSome]).unwrap();
                Value::builtin(unary, &[self.value(depth - 1)])
            }
            _ => {
                let binary = self.rng.choice([Concat, Xor, Eq, And, Plus, DhCombine]).unwrap();
                Value::builtin(binary, &[(); 2].map(|()| self.value(depth - 1)))
            }
        }
    }

    fn atoms(&mut self) -> Vec<Label> {
        let atom = |this: &mut Self| match this.rng.u8(..10) {
            0..3 => Label::adv(),
            3 => Label::ghost(),
            _ => this.name().label(),
        };
        (0..self.rng.usize(..4)).map(|_| atom(self)).collect()
    }

    /// Built without the constructors that simplify.
    fn prop(&mut self, depth: u32) -> Prop {
        match self.rng.u8(..if depth == 0 { 8 } else { 20 }) {
            0 => Prop::truth(self.rng.bool()),
            1..4 => self.name().corrupt(),
            4 => flows(self.name().label(), Label::adv().joined(self.name().label())),
            5..8 => self.value(0).equals(self.value(0)),
            8..11 => not(self.prop(depth - 1)),
            _ => {
                let connective = self.rng.choice([and, or, implies]).unwrap();
                connective(self.prop(depth - 1), self.prop(depth - 1))
            }
        }
    }
}

#[test]
fn constructors_keep_the_meaning() {
    trials(2, |trial| {
        for _ in 0..50 {
            let (left, right) = (trial.prop(1), trial.prop(1));
            trial.assert_equivalent(left.negated(), not(left));
            trial.assert_equivalent(left.and(right), and(left, right));
            trial.assert_equivalent(left.or(right), or(left, right));
            trial.assert_equivalent(left.implies(right), implies(left, right));
            let (shared, condition) = (trial.prop(1), trial.prop(1));
            let (then, otherwise) = (and(shared, left), and(right, shared));
            trial.assert_equivalent(
                condition.selects(then, otherwise),
                and(implies(condition, then), implies(not(condition), otherwise)),
            );
            let whole = trial.prop(3);
            trial.assert_equivalent(Prop::all(whole.conjuncts()), whole);
        }
    });
}

#[test]
fn a_flow_is_dropped_only_if_the_solver_proves_it() {
    trials(2, |trial| {
        for _ in 0..100 {
            let (from, to) = (trial.atoms(), trial.atoms());
            // The solver is not told that joins commute, so it is given the target as it was
            // written.
            let written = Label::new(LabelKind::Join { atoms: to[..].into() });
            let unsimplified = Prop::all(from.iter().map(|&atom| flows(atom, written)));
            let kept = Label::join(from).flows_to(Label::join(to)).conjuncts();
            let kept = Prop::all(kept.into_iter().map(|flow| match *flow.kind() {
                PropKind::Flows { atom, .. } => flows(atom, written),
                _ => panic!("{flow:?} is no flow"),
            }));
            trial.assert_equivalent(kept, unsimplified);
        }
    });
}

#[test]
fn the_path_and_the_memory_agree_with_the_solver_as_scopes_come_and_go() {
    let (mut proved, mut changed) = (0, 0);
    trials(30, |trial| {
        let mut marks = Vec::new();
        let goals: Vec<_> = (0..8).map(|_| trial.prop(2)).collect();
        for _ in 0..25 {
            if let Some(mark) = marks.pop_if(|_| trial.rng.u8(..3) == 0) {
                trial.checker.context.rewind(mark);
            } else if marks.len() < 4 {
                marks.push(trial.checker.context.mark());
                let (fact, value) = (trial.prop(1), trial.rng.bool());
                trial.checker.context.assume(fact.is_exactly(value));
                if trial.rng.bool() {
                    trial.checker.context.add_to_path(fact, value, true);
                }
            }
            let goal = *trial.rng.choice(&goals).unwrap();
            let simplified = trial.checker.context.simplify(goal);
            let context = trial.checker.context.clone();
            let reduced = trial.checker.reasoner().memory.reduce(&context, simplified);
            trial.assert_equivalent(goal, simplified);
            trial.assert_equivalent(goal, reduced);
            changed += usize::from(reduced != goal);
            if trial.checker.proves(goal) {
                assert!(trial.follows(goal), "{goal:?} was proved by a shortcut alone");
                proved += 1;
            }
            if let Some(value) = trial.checker.decide(goal) {
                assert!(trial.follows(goal.is_exactly(value)));
            }
            assert!(!trial.checker.is_unreachable() || trial.follows(Prop::truth(false)));
        }
    });
    assert!(proved > 100 && changed > 100, "{proved} goals were proved and {changed} changed");
}

#[test]
fn the_audit_asks_for_another_pass_exactly_if_a_presumption_lost_a_proof() {
    let (mut presumed, mut repeated, mut confirmed) = (0, 0, 0);
    trials(60, |trial| {
        trial.checker.reasoner().begin(Pass::Quick);
        let goals: Vec<_> = (0..4).map(|_| trial.prop(0)).collect();
        let (mut marks, mut has_presumed, mut has_lost) = (Vec::new(), false, false);
        for _ in 0..16 {
            if let Some(mark) = marks.pop_if(|_| trial.rng.u8(..4) == 0) {
                trial.checker.context.rewind(mark);
            } else {
                // These descriptions may say anything, so some presumptions are wrong.
                let mark = trial.checker.context.mark();
                let value = trial.checker.context.fresh_value(Type::ghost());
                let (bytes, fact) = (trial.value(0), trial.prop(0));
                let context = &mut trial.checker.context;
                context.assume(value.equals(bytes));
                if trial.rng.u8(..8) == 0 {
                    context.assume(implies(value.equals(bytes), fact));
                }
                context.describe_since(mark);
                marks.push(mark);
            }
            let goal = *trial.rng.choice(&goals).unwrap();
            let context = trial.checker.context.clone();
            let is_presumed = trial.checker.reasoner().precedents.speak_against(&context, goal);
            let (is_proved, follows) = (trial.checker.proves(goal), trial.follows(goal));
            assert!(follows || !is_proved, "{goal:?} was proved by a shortcut alone");
            // A goal that the facts deny is not asked, though it follows if they are contradictory.
            let is_denied = trial.checker.reasoner().memory.reduce(&context, goal).as_truth();
            has_lost |= follows && !is_proved && is_denied.is_none();
            has_presumed |= is_presumed;
            presumed += usize::from(is_presumed);
        }
        assert_eq!(trial.checker.next_pass(), has_lost.then_some(Pass::Complete));
        repeated += usize::from(has_lost);
        confirmed += usize::from(has_presumed && !has_lost);
    });
    assert!(
        presumed > 100 && repeated > 3 && confirmed > 20,
        "{presumed}, {repeated}, {confirmed}"
    );
}

#[test]
fn a_long_context_loses_no_needed_proof_and_gains_none() {
    trials(2, |trial| {
        let secret = trial.name();
        let mut chain = vec![secret.value()];
        let mut marks = Vec::new();
        for _ in 0..260 {
            marks.push(trial.checker.context.mark());
            let next = trial.checker.context.fresh_value(Type::ghost());
            trial.checker.context.assume(next.equals(chain[chain.len() - 1]));
            chain.push(next);
        }
        while let Some(mark) =
            marks.drain(marks.len().saturating_sub(trial.rng.usize(1..40))..).next()
        {
            chain.truncate(trial.checker.context.variables().len() - 2);
            let goal = trial.rng.choice(&chain).unwrap().equals(chain[0]);
            assert!(
                trial.checker.with_effort(super::Effort::Thorough, |checker| checker.proves(goal))
            );
            let random = trial.prop(1);
            assert!(!trial.checker.proves(random) || trial.follows(random));
            trial.checker.context.rewind(mark);
        }
    });
}

#[test]
fn no_term_makes_the_axioms_contradict_each_other() {
    trials(40, |trial| {
        for _ in 0..6 {
            let (left, right) = (trial.value(3), trial.value(3));
            let flow = Label::join(trial.atoms()).flows_to(Label::join(trial.atoms()));
            for prop in [left.equals(right), flow] {
                trial.checker.context.assume(or(prop, not(prop)));
            }
            trial.checker.context.assume(Prop::all(
                [left, right].map(|value| Prop::new(PropKind::Mention { value })),
            ));
        }
        assert!(!trial.follows(Prop::truth(false)));
    });
}
