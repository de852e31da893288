//! Conditional types: their normal form under the case splits that led here, and how a rule is
//! applied to each arm.

use owl_diagnostics::{Code, Diagnostic, Span};

use crate::checker::{Checked, Judge, Merge, PerCase, Scopes, Undecided};
use crate::site::Operand;
use crate::term::{Bind, Sorted, Type, TypeKind};

/// An equivalent type, without abbreviations at its head and without the conditions that the path
/// decides.
///
/// ```text
///        ⊨ corr(x)   or   ⊨ corr(y)
/// ─────────────────────────────────────────────
/// shared_secret(x, y) = Data<adv> { ν == g^xy }
/// ```
///
/// Public keys are public, so one exponent gives the secret away. That is all that the solver is
/// asked. Rules go by the shape of the result, so a condition that stays asks for its split.
pub fn normalise(cx: &mut Judge, ty: Type) -> Type {
    if cx.spend(1).is_err() {
        return ty;
    }
    let ty = cx.scope().expand(ty);
    match *ty.kind() {
        TypeKind::Refined { base, fact } => {
            normalise(cx, base).refined(Bind { body: cx.context.simplify(fact.body), ..fact })
        }
        TypeKind::If { condition, then, otherwise } => match cx.context.simplify(condition) {
            condition if condition.as_truth() == Some(true) || then == otherwise => {
                normalise(cx, then)
            }
            condition if condition.as_truth() == Some(false) => normalise(cx, otherwise),
            condition => {
                cx.ask_for_split_in(condition);
                cx.note_undecided(Undecided::Condition(condition));
                let then = cx.on_path(condition, true, |cx| normalise(cx, then));
                Type::conditional(
                    condition,
                    then,
                    cx.on_path(condition, false, |cx| normalise(cx, otherwise)),
                )
            }
        },
        TypeKind::SharedSecret { first, second }
            if cx.proves(first.corrupt()) || cx.proves(second.corrupt()) =>
        {
            Type::public_data().equal_to(first.shared_with(second))
        }
        TypeKind::Name { name } => Type::name(cx.scope().follow(name)),
        TypeKind::Option { payload } => normalise(cx, payload).option(),
        TypeKind::Exists { body } => cx.scoped(|cx| {
            let index = cx.context.fresh_index();
            Type::exists(normalise(cx, body.at(&[index])).bind(&[index], &[]))
        }),
        TypeKind::Unit
        | TypeKind::Ghost
        | TypeKind::Admit
        | TypeKind::Bool { .. }
        | TypeKind::Data { .. }
        | TypeKind::Sized { .. }
        | TypeKind::Const { .. }
        | TypeKind::PublicKey { .. }
        | TypeKind::SharedSecret { .. }
        | TypeKind::Named { .. } => ty,
    }
}

/// Applies a rule to each *leaf* of a type: each arm that is not itself conditional, with the
/// refinements around it.
///
/// ```text
/// Γ, P, a : S ⊢ e : T      Γ, !P, a : S' ⊢ e : T'
/// ─────────────────────────────────────────────────
/// Γ, a : if P then S else S' ⊢ e : if P then T else T'
/// ```
pub fn for_each_leaf<'p, C: Scopes<'p>, R: Merge>(
    cx: &mut C,
    ty: Type,
    rule: PerCase<'_, C, Type, R>,
) -> Checked<R> {
    let ty = cx.judge().scope().expand(ty);
    match *ty.kind() {
        TypeKind::If { condition, then, otherwise } => cx.split(condition, &mut |cx, value| {
            for_each_leaf(cx, if value { then } else { otherwise }, rule)
        }),
        TypeKind::Refined { base, fact } => {
            for_each_leaf(cx, base, &mut |cx, leaf| rule(cx, leaf.refined(fact)))
        }
        TypeKind::SharedSecret { .. } => {
            let leaf = normalise(cx.judge(), ty);
            rule(cx, leaf)
        }
        TypeKind::Unit
        | TypeKind::Ghost
        | TypeKind::Admit
        | TypeKind::Bool { .. }
        | TypeKind::Data { .. }
        | TypeKind::Sized { .. }
        | TypeKind::Const { .. }
        | TypeKind::Option { .. }
        | TypeKind::Name { .. }
        | TypeKind::PublicKey { .. }
        | TypeKind::Exists { .. }
        | TypeKind::Named { .. } => rule(cx, ty),
    }
}

type OnOperands<'a, C, R> = &'a mut dyn FnMut(&mut C, &[Operand]) -> Checked<R>;

/// Applies a rule to each combination of the leaves of several operands' types.
pub fn for_each_combination<'p, C: Scopes<'p>, R: Merge>(
    cx: &mut C,
    operands: &[Operand],
    rule: OnOperands<'_, C, R>,
) -> Checked<R> {
    combine_from(cx, 0, &mut operands.to_vec(), operands, rule)
}

fn combine_from<'p, C: Scopes<'p>, R: Merge>(
    cx: &mut C,
    position: usize,
    leaves: &mut Vec<Operand>,
    operands: &[Operand],
    rule: OnOperands<'_, C, R>,
) -> Checked<R> {
    let Some(operand) = operands.get(position) else { return rule(cx, leaves) };
    for_each_leaf(cx, operand.ty, &mut |cx, leaf| {
        leaves[position].ty = leaf;
        combine_from(cx, position + 1, leaves, operands, rule)
    })
}

/// Whether each leaf passes the test, in its own case. Stops at the first that fails.
pub fn in_every_leaf<'p>(
    cx: &mut Judge<'p>,
    ty: Type,
    mut test: impl FnMut(&mut Judge<'p>, Type) -> bool,
) -> bool {
    let stop = || Box::new(Diagnostic::error(Code::TypeMismatch, Span::default(), ""));
    for_each_leaf(cx, ty, &mut |cx, leaf| if test(cx, leaf) { Ok(()) } else { Err(stop()) }).is_ok()
}
