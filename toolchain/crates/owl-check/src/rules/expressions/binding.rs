//! `let`, and the packing and unpacking of an index.

use owl_diagnostics::Span;
use owl_resolve::ir::{self, Atomic, Expr, ExprKind, Var};

use super::{Typed, as_operand, block, expression, subsume};
use crate::checker::{Checked, Checker};
use crate::rules::{formation, types, values};
use crate::term::{IndexSort, Sorted, Type, TypeKind, Value};

/// ```text
/// Γ ⊢ e : S      Γ, x : S ⊢ body : T
/// ──────────────────────────────────
///    Γ ⊢ let x = e in body : T
/// ```
///
/// This binds `x`, and the caller checks the body. Without an annotation, `x` stands for an atomic
/// `e` itself.
pub fn let_binding<'p>(
    cx: &mut Checker<'p>,
    var: Var,
    annotation: Option<&'p ir::Type>,
    expr: &'p Expr,
) -> Checked<()> {
    let annotation = annotation.map(|ty| cx.with_retry(|cx| formation::ty(cx, ty))).transpose()?;
    // This asks for the splits in the annotation before the work on `e`, which they would undo.
    annotation.inspect(|&ty| _ = types::normalise(cx, ty));
    let before = cx.context.mark();
    let typed = expression(cx, expr, annotation).map(Some);
    let Some(Typed { ty, value }) = cx.recover(typed, None) else {
        cx.yield_to_split()?;
        cx.origins_mut().poison(expr.span);
        formation::bind(cx, var, Type::admit());
        return cx.spend(1);
    };
    let ty = types::normalise(cx, ty);
    match (value, annotation) {
        (Some(value), None) => formation::define(cx, var, value, ty),
        (Some(value), Some(_)) => drop(formation::bind(cx, var, ty.equal_to(value))),
        (None, _) if ty.unrefined().is_unit() => {
            types::assume_type(cx, Value::unit(), ty);
            formation::define(cx, var, Value::unit(), ty);
        }
        (None, _) => drop(formation::bind(cx, var, ty)),
    }
    let is_computed =
        matches!(*expr.kind, ExprKind::Atomic(_) | ExprKind::Operation(..) | ExprKind::Call { .. });
    if is_computed && !ty.unrefined().is_unit() {
        cx.context.describe_since(before);
    }
    Ok(())
}

/// ```text
/// Γ ⊢ a : S { P }      Γ, x = a : Ghost { P } ⊢ body : T
/// ──────────────────────────────────────────────────────
///           Γ ⊢ let ghost x = a in body : T
/// ```
///
/// No code computes `a`, so it may read any name.
pub fn let_ghost<'p>(
    cx: &mut Checker<'p>,
    var: Var,
    atomic: &'p Atomic,
    body: &'p Expr,
    expected: Option<Type>,
    span: Span,
) -> Checked<Type> {
    types::enclosed(cx, expected, span, |cx| {
        let operand = cx.with_retry(|cx| formation::operand_in_spec(cx, atomic))?;
        let TypeKind::Refined { fact, .. } = *operand.ty.kind() else {
            unreachable!("an operand's type is refined")
        };
        let ty = Type::ghost().refined(fact);
        types::assume_type(cx, operand.value, ty);
        formation::define(cx, var, operand.value, ty);
        block(cx, body, expected)
    })
}

/// ```text
///          e : T[i]
/// ───────────────────────────
/// pack<i>(e) : exists j. T[j]
/// ```
pub fn pack<'p>(
    cx: &mut Checker<'p>,
    index: Option<Var>,
    expr: &'p Expr,
    expected: Option<Type>,
    span: Span,
) -> Checked<Type> {
    let operand = as_operand(cx, expr)?;
    let index = match index {
        Some(index) => cx.site().index(index),
        None => values::packed_index(cx, operand, span)?,
    };
    let general = Type::exists(operand.ty.bind(&[index], &[]));
    let Some(body) = expected.and_then(|ty| types::normalise(cx, ty).as_exists()) else {
        return subsume(cx, general, expected, span);
    };
    let (packed, opened) = (Type::exists(body), body.at(&[index]));
    let direct = cx.with_retry(|cx| values::require_type(cx, operand, opened, "what is packed"));
    if direct.is_err() && !values::is_subtype(cx, general, packed) {
        direct?;
    }
    Ok(packed)
}

/// ```text
/// Γ ⊢ a : exists j. S[j]      Γ, i, x : S[i] { ν == a } ⊢ body : T
/// ────────────────────────────────────────────────────────────────
///               Γ ⊢ unpack i, x = a in body : T
/// ```
///
/// The index is ghost, since the bytes do not hold it. A leaf that is no `exists` keeps its type.
pub fn unpack<'p>(
    cx: &mut Checker<'p>,
    index: Var,
    var: Var,
    atomic: &'p Atomic,
    body: &'p Expr,
    expected: Option<Type>,
) -> Checked<Type> {
    let packed = cx.with_retry(|cx| formation::operand(cx, atomic))?;
    types::enclosed(cx, expected, atomic.span, |cx| {
        let index = formation::bind_index(cx, index, IndexSort::Ghost);
        let ty = types::for_each_leaf(cx, packed.ty, &mut |_, leaf| {
            Ok(leaf
                .unrefined()
                .as_exists()
                .map_or(leaf, |inner| inner.at(&[index]).equal_to(packed.value)))
        })?;
        let ty = types::normalise(cx, ty);
        formation::bind(cx, var, ty);
        block(cx, body, expected)
    })
}
