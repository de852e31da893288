//! Carries out a plan's moves once, and refuses any that an attacker could not make.

use std::collections::BTreeMap;

use owl_diagnostics::Span;
use owl_resolve::ir::{DeclKind, MemberId, Strictness, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::goals::Watch;
use super::keys::Origin;
use super::run::{Run, Waiting};
use super::value::{Bytes, Env, Value, decode};
use super::world::World;
use super::{Refusal, Tested};
use crate::model::Format;
use crate::plan::{Action, Entry, Index, Plan, Recipe, RunId};

/// Something that the story tells.
pub enum Happening {
    Entry { table: MemberId, key: Value, value: Value },
    Start { run: RunId, args: Vec<Value> },
    Send { run: RunId, message: Value, span: Span },
    Deliver { run: RunId, message: Value, span: Span },
    Answer { run: RunId, def: MemberId, value: Value, span: Span },
    Return { run: RunId, value: Value },
}

/// A claim that is certainly false, and where that came about.
pub struct Breach {
    pub run: RunId,
    pub span: Span,
    /// The result, the arguments of the call, or the key and the nonce.
    pub values: Vec<Value>,
    /// The callee, or the def that returned.
    pub def: MemberId,
}

pub struct Execution<'a> {
    pub plan: &'a Plan,
    pub world: World<'a>,
    pub runs: Vec<Run<'a>>,
    pub counters: FxHashMap<(MemberId, Vec<Index>), u64>,
    pub tables: FxHashMap<(MemberId, Bytes), Value>,
    /// Each key and nonce that `st_aead_enc` has taken.
    pub nonces: FxHashSet<(Bytes, [u8; 12])>,
    /// The length of the nonces that each `st_aead_dec` has opened messages with.
    pub nonce_lengths: BTreeMap<Span, usize>,
    pub watch: Watch,
    /// The first one of the sort that the plan claims. The execution ends there.
    pub breach: Option<Breach>,
    pub history: Vec<Happening>,
    /// What [`Recipe::Guess`] stands for, once the last move is made.
    pub guess: Option<Bytes>,
}

impl<'a> Execution<'a> {
    /// With the derived names taken and the tables filled.
    pub fn new(plan: &'a Plan, world: World<'a>) -> Tested<Self> {
        let mut execution = Self {
            plan,
            world,
            runs: Vec::new(),
            counters: FxHashMap::default(),
            tables: FxHashMap::default(),
            nonces: Default::default(),
            nonce_lengths: Default::default(),
            watch: Watch::default(),
            breach: None,
            history: Vec::new(),
            guess: None,
        };
        execution.take_derived()?;
        plan.entries.iter().try_for_each(|entry| execution.enter(entry))?;
        Ok(execution)
    }

    fn take_derived(&mut self) -> Tested {
        let bytes =
            |this: &Self, recipe| this.cook(recipe)?.value.bytes().ok_or(Refusal::Malformed);
        let recipes = &self.plan.stolen_derived;
        self.world.taken = recipes.iter().map(|it| bytes(self, it)).collect::<Tested<_>>()?;
        // What comes of a key that is taken is no secret, so all are looked up again.
        self.world.keys.get_mut().retain(|_, key| matches!(key.origin, Origin::Base(_)));
        for recipe in recipes {
            let key = self.world.key(&bytes(self, recipe)?).ok_or(Refusal::CannotSteal)?;
            let is_closed = || {
                let protected = key.ty.and_then(|ty| self.world.protected_by(ty, &key.env));
                protected.is_some_and(|names| names.iter().all(|it| self.world.corruption.has(it)))
            };
            match key.origin {
                Origin::Derived(Strictness::Public) => {}
                Origin::Derived(Strictness::Unmarked) if is_closed() => {}
                _ => return Err(Refusal::CannotSteal),
            }
        }
        Ok(())
    }

    fn enter(&mut self, Entry { table, key, value }: &Entry) -> Tested {
        let Some(DeclKind::Table { ty, .. }) = self.world.model.kind(*table) else {
            return Err(Refusal::Malformed);
        };
        let (key, value) = (self.known(key)?, self.supply(value, ty, &mut Env::default())?);
        self.tables.insert((*table, key.bytes().ok_or(Refusal::Malformed)?), value.clone());
        self.history.push(Happening::Entry { table: *table, key, value });
        Ok(())
    }

    /// A value that the application gives to a party.
    fn supply(&self, recipe: &Recipe, ty: &'a Type, env: &mut Env) -> Tested<Value> {
        let held = self.cook(recipe)?;
        if !self.world.admits(&held, ty, env) {
            return Err(Refusal::IllTyped);
        }
        let decoded = match (&held.value, self.world.model.format(ty)) {
            (_, Format::Ghost) => None,
            (Value::Bytes(bytes), format) => decode(self.world.model, &format, bytes).ok(),
            _ => None,
        };
        Ok(decoded.unwrap_or(held.value))
    }

    /// Makes the moves, up to the first breach.
    pub fn play(&mut self) -> Tested {
        self.plan.actions.iter().try_for_each(|action| self.act(action))?;
        // Without fuel, a search through a table or an index may have been cut short.
        if self.world.step() { Ok(()) } else { Err(Refusal::NothingBroken) }
    }

    pub fn act(&mut self, action: &Action) -> Tested {
        match action {
            _ if self.breach.is_some() => Ok(()),
            Action::Start { def, indices, args } => self.start(*def, indices, args),
            Action::Deliver { run, message } => {
                let Waiting::Input { var, body, span } = self.waiting(*run)? else {
                    return Err(Refusal::NotWaiting);
                };
                let message = self.known(message)?;
                let bytes = message.bytes().ok_or(Refusal::Uncomputable)?;
                self.history.push(Happening::Deliver { run: *run, message, span });
                self.runs[*run].env().set(var, Value::Bytes(bytes));
                self.resume_at(*run, body)
            }
            Action::Answer { run, value } => {
                let Waiting::Host { def, span } = self.waiting(*run)? else {
                    return Err(Refusal::NotWaiting);
                };
                let signature = def.signature.as_ref().ok_or(Refusal::Malformed)?;
                let mut env = self.runs[*run].env().clone();
                let value = self.supply(value, &signature.result, &mut env)?;
                let answer =
                    Happening::Answer { run: *run, def: def.id, value: value.clone(), span };
                self.history.push(answer);
                self.resume_with(*run, value)
            }
            Action::Resume { run } => match self.waiting(*run)? {
                Waiting::Pause => self.resume_with(*run, Value::Unit),
                _ => Err(Refusal::NotWaiting),
            },
        }
    }

    fn waiting(&self, run: RunId) -> Tested<Waiting<'a>> {
        self.runs.get(run).map(|run| run.waiting).ok_or(Refusal::Malformed)
    }

    fn start(&mut self, id: MemberId, indices: &[Index], recipes: &[Recipe]) -> Tested {
        let model = self.world.model;
        let def = model.def(id).ok_or(Refusal::Malformed)?;
        let (signature, body) =
            def.signature.as_ref().zip(def.body.as_ref()).ok_or(Refusal::Malformed)?;
        if indices.len() != def.indices.all().count() || recipes.len() != signature.params.len() {
            return Err(Refusal::Malformed);
        }
        let earlier = self.runs.iter().filter(|run| run.def.id == id).count();
        if earlier >= model.sessions as usize || indices.iter().any(|&it| it >= model.index_count())
        {
            return Err(Refusal::PastBound);
        }
        let (mut env, mut args) = (Env::at(&def.indices, indices), Vec::new());
        for (param, recipe) in signature.params.iter().zip(recipes) {
            let value = self.supply(recipe, &param.ty, &mut env)?;
            env.set(param.var, value.clone());
            args.push(value);
        }
        if !self.world.holds(&signature.requires, &mut env).is_true() {
            return Err(Refusal::UnmetRequires);
        }
        let run = self.runs.len();
        self.runs.push(Run::new(def, indices.into()));
        self.history.push(Happening::Start { run, args: args.clone() });
        self.enter_def(run, def, indices.into(), args, env);
        self.resume_at(run, body)
    }
}
