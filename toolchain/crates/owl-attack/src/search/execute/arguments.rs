//! The values that the application may supply for a type: arguments, the first entries of tables,
//! and the results of defs without a body.

use owl_resolve::ir::{
    DeclKind, Field, Label, MemberId, NameBody, NameExpr, NameKind, PublicKey, Type, TypeKind,
};

use super::{Executor, Then};
use crate::model::Model;
use crate::search::paths::{Kind, Place};
use crate::search::phrases::Scope;
use crate::search::term::{Form, Op, Reading, Sort, Term};
use crate::search::types::Definition;

impl<'e, 'm> Executor<'e, 'm> {
    /// Follows each choice of values for the fields. `early` values precede all runs.
    pub(super) fn supply_fields(
        &mut self,
        scope: Scope,
        fields: &'m [Field],
        early: bool,
        then: &mut dyn FnMut(&mut Self, &[Term]),
    ) {
        let Some((last, earlier)) = fields.split_last() else { return then(self, &[]) };
        self.supply_fields(scope, earlier, early, &mut |this, values| {
            this.supply(scope, &last.ty, early, &mut |this, value| {
                this.reader.set(scope, last.var, value);
                then(this, &[values, &[value]].concat());
            });
        });
    }

    pub(super) fn supply(
        &mut self,
        scope: Scope,
        ty: &'m Type,
        early: bool,
        then: Then<'_, 'e, 'm>,
    ) {
        self.branch(|this| this.inhabit(scope, ty, early, then));
    }

    fn inhabit(&mut self, scope: Scope, ty: &'m Type, early: bool, then: Then<'_, 'e, 'm>) {
        match &*ty.kind {
            TypeKind::Unit
            | TypeKind::Const(_)
            | TypeKind::Name(_)
            | TypeKind::PublicKey(..)
            | TypeKind::SharedSecret(..) => {
                if let Some(only) = self.reader.singleton(scope, ty).filter(|_| self.define()) {
                    then(self, only);
                }
            }
            TypeKind::Ghost => {
                let value = self.reader.store.var(Sort::Bytes, None);
                then(self, value);
            }
            TypeKind::Bool(label) => {
                let value = self.reader.store.var(Sort::Bytes, Some(1));
                self.note_secret(scope, value, label, false);
                self.refine(scope, value, ty, then);
            }
            TypeKind::Data { content, length } => {
                let value = self.data(scope, content, None, early);
                self.note_secret(scope, value, length.as_ref().unwrap_or(content), true);
                then(self, value);
            }
            TypeKind::Sized { content, length } => {
                let length = self.reader.atomic(scope, length);
                let value = self.data(scope, content, self.reader.store.value_of(length), early);
                self.refine(scope, value, ty, then);
            }
            TypeKind::Option(payload) => {
                self.supply(scope, payload, early, &mut |this, it| this.optional(Some(it), then));
                self.optional(None, then);
            }
            TypeKind::Refined { var, base, fact } => {
                self.supply(scope, base, early, &mut |this, value| {
                    this.reader.set(scope, *var, value);
                    let fact = this.reader.prop(scope, fact);
                    this.given(fact, |this| then(this, value));
                })
            }
            TypeKind::If(condition, yes, no) => {
                let test = self.reader.prop(scope, condition);
                self.either(test, |this, holds| {
                    this.supply(scope, if holds { yes } else { no }, early, then)
                });
            }
            TypeKind::Exists(var, inner) => {
                let index = self.reader.store.var(Sort::Index, None);
                self.reader.set(scope, *var, index);
                self.supply(scope, inner, early, &mut |this, value| {
                    let packed = this.reader.packed(value, index, Reading::Made);
                    then(this, packed);
                });
            }
            TypeKind::Named { id, indices } => {
                let at = self.reader.index_args(scope, indices);
                self.inhabit_named(scope, *id, &at, early, then);
            }
        }
    }

    fn inhabit_named(
        &mut self,
        scope: Scope,
        id: MemberId,
        at: &[Term],
        early: bool,
        then: Then<'_, 'e, 'm>,
    ) {
        match self.reader.definition(scope, id, at) {
            (_, Definition::Abstract) => {
                let value = self.reader.store.var(Sort::Bytes, None);
                self.step(Kind::Known { early }, &[value]);
                then(self, value);
            }
            (inner, Definition::Alias(ty)) => self.supply(inner, ty, early, then),
            (_, Definition::Struct(id, fields)) if !early && is_state(self.reader.model, id) => {
                let store = &mut self.reader.store;
                let values = Vec::from_iter(fields.iter().map(|_| store.var(Sort::Bytes, None)));
                let terms = [store.tuple(at), store.tuple(&values)];
                let tag = self.place_tag(Place::Results(id));
                self.step(Kind::Get(Place::Results(id)), &[tag, terms[0], terms[1]]);
                let state = self.reader.record(id, &values, Reading::Made);
                // The lengths that its type gives let the path be solved before the value is found.
                let model = self.reader.model;
                let sized = fields.iter().zip(&values).filter_map(|(field, &value)| {
                    let is_plain = matches!(*model.core(&field.ty).kind, TypeKind::Sized { .. });
                    let length =
                        model.size_of(&model.format(&field.ty)).bytes().filter(|_| is_plain)?;
                    Some(self.reader.store.has_length(value, length))
                });
                let sized = Vec::from_iter(sized);
                let sized = self.reader.store.and(&sized);
                self.given(sized, |this| then(this, state));
            }
            (inner, Definition::Struct(id, fields)) => {
                self.supply_fields(inner, fields, early, &mut |this, values| {
                    let record = this.reader.record(id, values, Reading::Made);
                    then(this, record);
                });
            }
            (inner, Definition::Enum(id, variants)) => {
                for (place, variant) in variants.iter().enumerate() {
                    let mut wrap = |this: &mut Self, payload| match this.reader.case(
                        Form::Variant(id, place),
                        payload,
                        Reading::Made,
                    ) {
                        Some(value) => then(this, value),
                        None => drop(this.reader.unknown("an enum with too many variants")),
                    };
                    match &variant.payload {
                        Some(ty) => {
                            self.supply(inner, ty, early, &mut |this, it| wrap(this, Some(it)))
                        }
                        None => self.branch(|this| wrap(this, None)),
                    }
                }
            }
        }
    }

    fn refine(&mut self, scope: Scope, value: Term, ty: &'m Type, then: Then<'_, 'e, 'm>) {
        let belongs = self.reader.belongs(scope, value, ty);
        self.given(belongs, |this| then(this, value));
    }

    /// Data with a label is the attacker's choice, or is made from one name in the label: that
    /// name, cut or padded to the length, or the group element that it gives as an exponent.
    fn data(&mut self, scope: Scope, label: &'m Label, length: Option<u64>, early: bool) -> Term {
        let names = self.reader.names_in(scope, label);
        let store = &mut self.reader.store;
        let mut terms = vec![store.var(Sort::Bytes, length)];
        for name in names {
            let Some(whole) = store.as_name(name).and(store.length(name)) else { continue };
            terms.extend(match length.unwrap_or(whole) {
                length if length == whole => Some(name),
                length if length < whole => {
                    Some(store.make(Op::Slice { start: 0, length }, &[name]))
                }
                length => store.zeros(length - whole).map(|zeros| store.concat(&[name, zeros])),
            });
            let element = store.public_key(PublicKey::DhPk, name);
            let fits = store.length(element) == Some(length.unwrap_or(whole));
            terms.extend((fits && store.published_key(element).is_none()).then_some(element));
        }
        self.step(
            if terms.len() > 1 { Kind::Supplied { early } } else { Kind::Known { early } },
            &terms,
        );
        self.note_secret(scope, terms[0], label, false);
        terms[0]
    }
}

/// Whether the struct is a session's state: it holds a derived name and ghosts, and some def
/// returns it. Its type does not show which ghosts can occur, so the application passes on a
/// result.
pub(super) fn is_state(model: &Model, id: MemberId) -> bool {
    let fields = model.fields(id).unwrap_or_default();
    let has = |is_wanted: &dyn Fn(&TypeKind) -> bool| {
        fields.iter().any(|it| holds(model, &it.ty, is_wanted))
    };
    let returns =
        |ty| holds(model, ty, &|kind| matches!(kind, TypeKind::Named { id: it, .. } if *it == id));
    let mut signatures =
        model.defs().filter(|def| def.body.is_some()).flat_map(|def| &def.signature);
    has(&|kind| matches!(kind, TypeKind::Ghost))
        && has(&|kind| matches!(kind, TypeKind::Name(name) if is_derived(model, name)))
        && signatures.any(|signature| returns(&signature.result))
}

fn is_derived(model: &Model, name: &NameExpr) -> bool {
    match &name.kind {
        NameKind::Derived { .. } => true,
        NameKind::Declared { id, .. } => matches!(
            model.kind(*id),
            Some(DeclKind::Name { body: NameBody::Abbreviation { target, .. }, .. })
                if is_derived(model, target)
        ),
    }
}

/// Whether the type, or one inside it, is wanted.
fn holds(model: &Model, ty: &Type, is_wanted: &dyn Fn(&TypeKind) -> bool) -> bool {
    let (mut waiting, mut seen) = (vec![ty], Vec::new());
    while let Some(ty) = waiting.pop() {
        match &*ty.kind {
            kind if is_wanted(kind) => return true,
            TypeKind::Option(inner)
            | TypeKind::Refined { base: inner, .. }
            | TypeKind::Exists(_, inner) => {
                waiting.push(inner);
            }
            TypeKind::If(_, yes, no) => waiting.extend([yes, no]),
            TypeKind::Named { id, .. } if !seen.contains(id) => {
                seen.push(*id);
                match model.kind(*id) {
                    Some(DeclKind::Type { definition, .. }) => waiting.extend(definition),
                    Some(DeclKind::Struct { fields, .. }) => {
                        waiting.extend(fields.iter().map(|it| &it.ty))
                    }
                    Some(DeclKind::Enum { variants, .. }) => {
                        waiting.extend(variants.iter().flat_map(|it| &it.payload));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    false
}
