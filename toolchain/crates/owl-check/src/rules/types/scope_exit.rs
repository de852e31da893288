//! Leaving a scope: a type is weakened until it no longer mentions the scope's variables.

use owl_diagnostics::{Code, Span};

use super::labels::covering_label;
use super::normal::normalise;
use crate::checker::{Checked, Judge, Scopes};
use crate::term::{Bind, Label, Prop, PropKind, Sorted, Type, TypeKind, Value, Variable};

/// Gives the type of `work` as seen from outside it. When checking, that is the expected type.
///
/// ```text
///   Γ, i ⊢ e : T            Γ, x : S ⊢ e : T      T <: T'      x is not in T'
/// ───────────────────       ─────────────────────────────────────────────────
/// Γ ⊢ e : exists i. T                          Γ ⊢ e : T'
/// ```
pub fn enclosed<'p, C: Scopes<'p>>(
    cx: &mut C,
    expected: Option<Type>,
    span: Span,
    work: impl FnOnce(&mut C) -> Checked<Type>,
) -> Checked<Type> {
    let outer = cx.judge().context.variables().len();
    cx.scoped(|cx| {
        let mut ty = work(cx)?;
        if let Some(expected) = expected {
            return Ok(expected);
        }
        let cx = cx.judge();
        ty = normalise(cx, ty);
        while ty.level() > outer {
            ty = match cx.context.variables()[ty.level() - 1].variable {
                Variable::Index(index) => Type::exists(ty.bind(&[index], &[])),
                Variable::Value(value) => avoid(cx, value, ty, span)?,
            };
        }
        Ok(ty)
    })
}

/// A supertype that does not mention the variable.
fn avoid(cx: &mut Judge, variable: Value, ty: Type, span: Span) -> Checked<Type> {
    if !ty.mentions(variable) {
        return Ok(ty);
    }
    let raise = |label: Label| {
        Label::join(
            label
                .atoms()
                .into_iter()
                .map(|atom| if atom.mentions(variable) { Label::top() } else { atom }),
        )
    };
    Ok(match *ty.kind() {
        TypeKind::Sized { length, .. } if length.mentions(variable) => {
            Type::data(raise(covering_label(cx, ty)))
        }
        TypeKind::Sized { content, length } => Type::sized(raise(content), length),
        TypeKind::Data { content, length } => Type::data_with_length(raise(content), raise(length)),
        TypeKind::Bool { label } => Type::bool(raise(label)),
        TypeKind::Option { payload } => avoid(cx, variable, payload, span)?.option(),
        TypeKind::Exists { body } => cx.scoped(|cx| {
            let index = cx.context.fresh_index();
            avoid(cx, variable, body.at(&[index]), span)
                .map(|inner| Type::exists(inner.bind(&[index], &[])))
        })?,
        TypeKind::If { condition, then, otherwise } if !condition.mentions(variable) => {
            Type::conditional(
                condition,
                avoid(cx, variable, then, span)?,
                avoid(cx, variable, otherwise, span)?,
            )
        }
        TypeKind::Refined { base, fact } => {
            avoid(cx, variable, base, span)?.refined(weaken_under(variable, fact))
        }
        TypeKind::Unit
        | TypeKind::Ghost
        | TypeKind::Admit
        | TypeKind::Const { .. }
        | TypeKind::Name { .. }
        | TypeKind::PublicKey { .. }
        | TypeKind::SharedSecret { .. }
        | TypeKind::If { .. }
        | TypeKind::Named { .. } => {
            let (ty, variable) = (cx.show_type(ty), cx.show(variable));
            let message =
                format!("this has the type `{ty}`, which cannot outlive the variable `{variable}`");
            let error = cx.error(Code::EscapingVariable, span, message);
            return Err(Box::new(error.with_help(
                "bind it with `let x : T = …`, for a type `T` that is in scope there",
            )));
        }
    })
}

/// A consequence of the proposition that does not mention the variable. `True` is one of any form.
fn weaken(variable: Value, prop: Prop) -> Prop {
    match *prop.kind() {
        _ if !prop.mentions(variable) => prop,
        PropKind::And { left, right } => weaken(variable, left).and(weaken(variable, right)),
        PropKind::Or { left, right } => weaken(variable, left).or(weaken(variable, right)),
        PropKind::Implies { premise, conclusion } if !premise.mentions(variable) => {
            premise.implies(weaken(variable, conclusion))
        }
        PropKind::Forall { sort, body } => {
            Prop::new(PropKind::Forall { sort, body: weaken_under(variable, body) })
        }
        PropKind::Exists { sort, body } => {
            Prop::new(PropKind::Exists { sort, body: weaken_under(variable, body) })
        }
        _ => Prop::truth(true),
    }
}

fn weaken_under(variable: Value, bind: Bind<Prop>) -> Bind<Prop> {
    Bind { body: weaken(variable, bind.body), ..bind }
}
