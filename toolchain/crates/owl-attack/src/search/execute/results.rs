//! What happens when a def returns: its type and the goals make claims, and the application gets
//! the result.

use owl_resolve::ir::{self, Decl, DeclKind, Def, Goal, MemberId, Type, TypeKind};

use super::Executor;
use super::arguments::is_state;
use crate::plan::Violation;
use crate::search::paths::{Access, Claim, Kind, Place};
use crate::search::phrases::Scope;
use crate::search::term::{Form, Op, Sort, Term};
use crate::search::types::Definition;

/// A part of a result.
#[derive(Clone)]
struct Part {
    value: Term,
    way: Vec<Access>,
    /// The conditions of the types around it.
    guard: Term,
}

impl<'m> Executor<'_, 'm> {
    pub(super) fn hand_over(&mut self, scope: Scope, def: MemberId, value: Term, ty: &'m Type) {
        let belongs = self.reader.claimed(|reader| reader.belongs(scope, value, ty));
        self.claim(Violation::Result(def), belongs);
        let guard = self.reader.store.truth(true);
        self.share(scope, Part { value, way: Vec::new(), guard }, ty);
    }

    /// The application may publish what the type calls public, and pass a state to another def.
    fn share(&mut self, scope: Scope, part: Part, ty: &'m Type) {
        let guarded = |this: &mut Self, condition| {
            let guard = this.reader.store.and(&[part.guard, condition]);
            Part { guard, ..part.clone() }
        };
        let inside =
            |value, access| Part { value, way: [&part.way[..], &[access]].concat(), ..part };
        let known = self.reader.store.parts_of(part.value);
        match &*ty.kind {
            _ if !self.reader.store.budget.spend(1) => {}
            TypeKind::Data { content, .. } | TypeKind::Sized { content, .. } => {
                let is_public = self.reader.is_public(scope, content);
                let Part { value, way, guard } = guarded(self, is_public);
                if self.reader.store.as_truth(guard) != Some(false) && self.define() {
                    self.step(Kind::Publish(way), &[value, guard]);
                }
            }
            TypeKind::Option(payload) => {
                if let Some((Form::Option(true), parts)) = known {
                    self.share(scope, inside(parts[1], Access::Payload), payload);
                }
            }
            TypeKind::Refined { base, .. } => self.share(scope, part, base),
            TypeKind::If(condition, yes, no) => {
                let test = self.reader.prop(scope, condition);
                for (outcome, arm) in [(true, yes), (false, no)] {
                    let condition = self.reader.store.signed(test, outcome);
                    let part = guarded(self, condition);
                    self.share(scope, part, arm);
                }
            }
            TypeKind::Exists(var, inner) => {
                let store = &self.reader.store;
                if let (Op::Value(Form::Packed, _), &[value, hidden]) =
                    (store.op(part.value), store.args(part.value))
                {
                    self.reader.set(scope, *var, store.args(hidden)[0]);
                    self.share(scope, Part { value, ..part }, inner);
                }
            }
            TypeKind::Named { id, indices } => {
                let at = self.reader.index_args(scope, indices);
                match (self.reader.definition(scope, *id, &at), known) {
                    ((inner, Definition::Alias(ty)), _) => self.share(inner, part, ty),
                    ((inner, Definition::Struct(id, fields)), Some((form, values)))
                        if form == Form::Struct(id) =>
                    {
                        self.keep(id, &at, &values, &part.way);
                        for (place, (field, value)) in fields.iter().zip(values).enumerate() {
                            self.share(inner, inside(value, Access::Field(id, place)), &field.ty);
                            self.reader.set(inner, field.var, value);
                        }
                    }
                    (
                        (inner, Definition::Enum(id, variants)),
                        Some((Form::Variant(of, place), parts)),
                    ) if of == id => {
                        if let Some(payload) = &variants[place].payload {
                            self.share(inner, inside(parts[1], Access::Payload), payload);
                        }
                    }
                    _ => {}
                }
            }
            TypeKind::Unit
            | TypeKind::Ghost
            | TypeKind::Bool(_)
            | TypeKind::Const(_)
            | TypeKind::Name(_)
            | TypeKind::PublicKey(..)
            | TypeKind::SharedSecret(..) => {}
        }
    }

    fn keep(&mut self, id: MemberId, at: &[Term], fields: &[Term], way: &[Access]) {
        if is_state(self.reader.model, id) {
            let tag = self.place_tag(Place::Results(id));
            let terms = [tag, self.reader.store.tuple(at), self.reader.store.tuple(fields)];
            self.step(Kind::Put(Place::Results(id), way.to_vec()), &terms);
        }
    }

    /// Notes the claim of each goal that speaks of this return.
    pub(super) fn claim_goals(&mut self, def: &'m Def, operands: &[Term], result: Term) {
        for &decl in &self.reader.model.decls {
            if let DeclKind::Goal(goal) = &decl.kind
                && goal.when.as_ref().is_some_and(|when| when.def == def.id)
            {
                self.claim_goal(decl, goal, def, operands, result);
            }
        }
    }

    fn claim_goal(
        &mut self,
        decl: &'m Decl,
        goal: &'m Goal,
        def: &Def,
        operands: &[Term],
        result: Term,
    ) -> Option<()> {
        let when = goal.when.as_ref()?;
        let (at, args) = operands.split_at(def.indices.all().count());
        let mut premises = Vec::new();
        let result = match (&when.variant, self.variant_of(result)) {
            (None, _) => result,
            (Some(wanted), Some((found, payload))) => (wanted == found).then_some(payload)?,
            (Some(wanted), None) => {
                let pattern = self.variant_pattern(wanted, &[wanted])?;
                premises.push(self.reader.store.equation(result, pattern));
                self.variant_of(pattern)?.1
            }
        };
        let vars = when.params.iter().copied().chain([when.result]);
        let scope = self.reader.enter(decl, vars, &[args, &[result]].concat());
        let mut indices = Vec::new();
        for var in goal.indices.all() {
            let mut values = when.indices.all().zip(at).filter(|it| it.0 == var).map(|it| *it.1);
            let value = values.next().unwrap_or_else(|| self.reader.store.var(Sort::Index, None));
            premises.extend(values.map(|other| self.reader.store.equal(value, other)));
            self.reader.set(scope, var, value);
            indices.push(value);
        }
        premises.push(self.reader.negation(scope, &goal.unless));
        let (indices, premise) =
            (self.reader.store.tuple(&indices), self.reader.store.and(&premises));
        let (secret, prop) = match &goal.claim {
            ir::Claim::SecretName(name) => (Some(self.reader.name(scope, name)), None),
            ir::Claim::SecretValue(value) => (Some(self.reader.atomic(scope, value)), None),
            ir::Claim::Holds(prop) | ir::Claim::Once(prop) => (None, Some(prop)),
        };
        let breach = prop.map(|prop| self.reader.claimed(|reader| reader.negation(scope, prop)));
        self.define().then_some(())?;
        if let Some(secret) = secret {
            self.step(Kind::Claim(Claim::Secrecy(goal.id)), &[indices, premise, secret]);
        } else if let Some(breach) = breach {
            let both = self.reader.store.and(&[premise, breach]);
            self.step(Kind::Claim(Claim::Agreement(goal.id)), &[indices, both]);
        }
        if let ir::Claim::Once(prop) = &goal.claim {
            let occasion = self.reader.bound(Sort::Coins);
            self.reader.occasion = Some(occasion);
            let event = self.reader.prop(scope, prop);
            self.reader.occasion = None;
            let store = &mut self.reader.store;
            let instance = if store.model.is_single_use(def.id) {
                store.tuple(at)
            } else {
                store.make(Op::Fresh, &[])
            };
            self.define().then_some(())?;
            self.step(
                Kind::Claim(Claim::Once(goal.id)),
                &[indices, premise, occasion, event, instance],
            );
        }
        Some(())
    }
}
