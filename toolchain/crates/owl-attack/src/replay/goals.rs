//! Whether a declared goal is broken.

use owl_resolve::ir::{Claim, Completion, DeclKind, Goal, MemberId, Prop, PropKind, Strictness};

use super::execution::{Breach, Execution};
use super::keys::{Denoted, Origin};
use super::value::{Bytes, Env, Value};
use super::{Refusal, Tested};
use crate::model::Model;
use crate::plan::{Index, Name, Recipe, RunId, Violation};

/// What the returns so far mean for goals.
#[derive(Default)]
pub struct Watch {
    /// For the plan's goal of secrecy: each value that it calls secret, with the goal's variables.
    secrets: Vec<(Value, Env)>,
    /// For the plan's `once` goal: for each return, the events that it may rest on.
    supports: Vec<Vec<usize>>,
    /// The goals and indices at which a single-use def has returned.
    spent: Vec<(MemberId, Vec<Index>)>,
}

impl Watch {
    /// How many returns there are, if they cannot each have an event of their own.
    pub fn returns(&self) -> Option<usize> {
        let events = self.supports.iter().flatten().max().map_or(0, |last| last + 1);
        (!has_matching(&self.supports, events)).then_some(self.supports.len())
    }
}

impl<'a> Execution<'a> {
    /// The goal that the plan claims to break, with its indices bound.
    pub fn goal(&self) -> Option<(&'a Goal, Env)> {
        let Violation::Goal { id, indices, .. } = &self.plan.violation else { return None };
        let model = self.world.model;
        let DeclKind::Goal(goal) = model.kind(*id)? else { return None };
        let is_whole = indices.len() == goal.indices.all().count()
            && indices.iter().all(|&index| index < model.index_count());
        is_whole.then(|| (&**goal, Env::at(&goal.indices, indices)))
    }

    /// The def whose start was `event` returns `value`.
    pub fn watch_return(&mut self, run: RunId, event: usize, value: &Value) -> Tested {
        self.spend_session(event, value)?;
        let Some((goal, mut env)) = self.goal() else { return Ok(()) };
        let Some(when) = &goal.when else { return Ok(()) };
        if let Claim::Once(_) = goal.claim {
            // Returns at all indices count together.
            let at = self.world.events[event].indices.iter();
            when.indices.all().zip(at).for_each(|(var, index)| env.set_index(var, Some(*index)));
        }
        if !self.matches(when, event, value, &mut env)
            || !self.world.holds(&goal.unless, &mut env).is_false()
        {
            return Ok(());
        }
        let is_broken = match &goal.claim {
            Claim::SecretName(name) => {
                self.watch.secrets.push((self.world.get(name, &env), env));
                false
            }
            Claim::SecretValue(secret) => {
                self.watch.secrets.push((self.world.value(secret, &env), env));
                false
            }
            Claim::Holds(claim) => self.world.holds(claim, &mut env).is_false(),
            Claim::Once(claim) => {
                let is_false = self.world.holds(claim, &mut env).is_false();
                is_false || self.lacks_own_event(claim, &mut env)
            }
        };
        if is_broken {
            let def = when.def;
            self.breach = Some(Breach { run, span: when.span, values: vec![value.clone()], def });
        }
        Ok(())
    }

    /// Binds the pattern's variables, if the return fits it.
    fn matches(&self, when: &Completion, event: usize, value: &Value, env: &mut Env) -> bool {
        let event = &self.world.events[event];
        if event.def != when.def || env.indices(when.indices.all()).as_ref() != Some(&event.indices)
        {
            return false;
        }
        env.set_all(when.params.iter().copied(), &event.args);
        self.result_of(when, value).map(|result| env.set(when.result, result)).is_some()
    }

    /// What the pattern binds of a def's value. `None` if that is another variant.
    fn result_of(&self, when: &Completion, value: &Value) -> Option<Value> {
        let Some(variant) = &when.variant else { return Some(value.clone()) };
        let model = self.world.model;
        let opened = value.composite().cloned().or_else(|| {
            let result = &model.def(when.def)?.signature.as_ref()?.result;
            value.open(model, &model.format(result)).ok()
        })?;
        let payload = opened.parts.first().cloned().unwrap_or(Value::Unit);
        (self.variant_name(&opened)? == variant).then_some(payload)
    }

    /// A crate lets each instance of a single-use def succeed only once.
    fn spend_session(&mut self, event: usize, value: &Value) -> Tested {
        let (model, event) = (self.world.model, &self.world.events[event]);
        for goal in model.goals() {
            if let (Some(when), Claim::Once(_)) = (&goal.when, &goal.claim)
                && when.def == event.def
                && model.is_single_use(when.def)
                && self.result_of(when, value).is_some()
            {
                let instance = (goal.id, event.indices.clone());
                if self.watch.spent.contains(&instance) {
                    return Err(Refusal::SessionSpent);
                }
                self.watch.spent.push(instance);
            }
        }
        Ok(())
    }

    /// Counts this return. Whether the returns can no longer each have an event of their own.
    fn lacks_own_event(&mut self, claim: &'a Prop, env: &mut Env) -> bool {
        let [happened] = events_in(self.world.model, claim)[..] else { return false };
        let support = (0..self.world.events.len()).filter(|&event| {
            self.world.only_event = Some((happened, event));
            !self.world.holds(claim, env).is_false()
        });
        let support = support.collect();
        self.world.only_event = None;
        self.watch.supports.push(support);
        self.watch.returns().is_some()
    }

    /// A goal with no `when` that calls this name secret, and whose `unless` is false.
    pub fn goal_about(&self, secret: &Name) -> Option<&'a Goal> {
        let world = &self.world;
        world.model.goals().find(|goal| {
            let (None, Claim::SecretName(name)) = (&goal.when, &goal.claim) else { return false };
            let instances = world.model.tuples(goal.indices.all().count());
            instances.take_while(|_| world.step()).any(|at| {
                let mut env = Env::at(&goal.indices, &at);
                matches!(world.denote(name, &env), Denoted::Base(own) if own == *secret)
                    && world.holds(&goal.unless, &mut env).is_false()
            })
        })
    }

    /// The value that the plan's goal calls secret and `recipe` gives. `unless` must be false at
    /// the return, and still be so now.
    pub fn lost_secret(&self, recipe: &Recipe) -> Tested<Bytes> {
        let (goal, env) = self.goal().ok_or(Refusal::Malformed)?;
        let always = match (&goal.when, &goal.claim) {
            (None, Claim::SecretName(name)) => Some((self.world.get(name, &env), env)),
            _ => None,
        };
        let computed = self.known(recipe)?.bytes().ok_or(Refusal::Uncomputable)?;
        let is_claimed = always.iter().chain(&self.watch.secrets).any(|(secret, env)| {
            secret.bytes().is_some_and(|secret| secret == computed)
                && self.world.holds(&goal.unless, &mut env.clone()).is_false()
        });
        // No goal holds against the theft of its own secret.
        let corruption = self.world.corruption;
        let is_stolen = match self.world.key(&computed).as_deref().map(|key| &key.origin) {
            Some(Origin::Base(name)) if corruption.has(name) => {
                let protects = |output: &Bytes| {
                    let key = self.world.key(output);
                    let names = key.and_then(|key| self.world.protected_by(key.ty?, &key.env));
                    names.is_some_and(|names| names.contains(name))
                };
                corruption.cause(self.world.model, name).is_none()
                    && !self.world.taken.iter().any(protects)
            }
            Some(Origin::Base(name)) => self.world.doubtful.contains(name),
            Some(Origin::Derived(strictness)) => {
                *strictness != Strictness::Public && self.world.taken.contains(&computed)
            }
            None => false,
        };
        if is_claimed && !is_stolen { Ok(computed) } else { Err(Refusal::NothingBroken) }
    }
}

/// The `happened` among the conjuncts of a claim, looking under `exists`.
fn events_in<'a>(model: &Model<'a>, claim: &'a Prop) -> Vec<&'a Prop> {
    match &*claim.kind {
        PropKind::Happened { .. } => vec![claim],
        PropKind::And(p, q) => [events_in(model, p), events_in(model, q)].concat(),
        PropKind::Exists(_, _, body) | PropKind::Let(_, _, body) => events_in(model, body),
        PropKind::Predicate { id, .. } => match model.kind(*id) {
            Some(DeclKind::Predicate { body, .. }) => events_in(model, body),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// Whether each return can have a different one of its events, by augmenting paths.
fn has_matching(supports: &[Vec<usize>], events: usize) -> bool {
    fn place(
        at: usize,
        all: &[Vec<usize>],
        owner: &mut [Option<usize>],
        seen: &mut [bool],
    ) -> bool {
        all[at].iter().any(|&event| {
            let is_free = !std::mem::replace(&mut seen[event], true)
                && owner[event].is_none_or(|other| place(other, all, owner, seen));
            if is_free {
                owner[event] = Some(at);
            }
            is_free
        })
    }
    let mut owner = vec![None; events];
    (0..supports.len()).all(|at| place(at, supports, &mut owner, &mut vec![false; events]))
}
