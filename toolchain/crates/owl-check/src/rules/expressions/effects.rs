//! The network, tables and calls.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{Atomic, Destination, Expr, Indices, MemberId, Var};

use super::block;
use crate::checker::{Checked, Checker};
use crate::env::Entry;
use crate::faults::SideCondition;
use crate::rules::{explain, formation, types, values};
use crate::term::{Prop, Type};

/// ```text
/// Γ, x : Data<adv> ⊢ e : T
/// ────────────────────────
///   Γ ⊢ input x in e : T
/// ```
///
/// The adversary chooses every message.
pub fn input<'p>(
    cx: &mut Checker<'p>,
    var: Var,
    body: &'p Expr,
    expected: Option<Type>,
    span: Span,
) -> Checked<Type> {
    types::enclosed(cx, expected, span, |cx| {
        values::require_running(cx, "`input`", span)?;
        formation::bind(cx, var, Type::public_data());
        block(cx, body, expected)
    })
}

/// ```text
///    public a
/// ───────────────
/// output a : Unit
/// ```
///
/// The adversary sees every message, wherever it is sent.
pub fn output<'p>(
    cx: &mut Checker<'p>,
    atomic: &'p Atomic,
    to: Option<&'p Destination>,
    span: Span,
) -> Checked<()> {
    values::require_running(cx, "`output`", span)?;
    if let Some(Destination::Locality(locality)) = to {
        values::require_real_indices(
            cx,
            formation::locality(cx, locality)?.indices(),
            locality.span,
        )?;
    }
    let operand = formation::operand(cx, atomic)?;
    if types::covering_label(cx, operand.ty).is_plainly_public() {
        return Ok(());
    }
    explain::require_public_leaves(cx, operand, "the output")
}

/// `lookup t[k] : Option T`, for a table of `T`s. Assumes that its first entries have that type.
pub fn lookup<'p>(
    cx: &mut Checker<'p>,
    table: MemberId,
    key: &'p Atomic,
    span: Span,
) -> Checked<Type> {
    entry_type(cx, table, key, span).map(Type::option)
}

/// `write t[k] a : Unit` where `a : T`, for a table of `T`s.
pub fn write<'p>(
    cx: &mut Checker<'p>,
    table: MemberId,
    key: &'p Atomic,
    entry: &'p Atomic,
    span: Span,
) -> Checked<()> {
    let (ty, entry) = (entry_type(cx, table, key, span)?, formation::operand(cx, entry)?);
    let ty = if SideCondition::TableEntry.is_off() { entry.ty } else { ty };
    values::require_type(cx, entry, ty, "a table's entry")
}

/// Only a table's own locality may use it. Which entry is touched is public.
fn entry_type<'p>(
    cx: &mut Checker<'p>,
    table: MemberId,
    key: &'p Atomic,
    span: Span,
) -> Checked<Type> {
    let Entry::Table { ty, locality } = *cx.scope().get(table) else {
        unreachable!("the resolver checks kinds")
    };
    values::require_locality(cx, table, locality, span)?;
    let key = formation::operand(cx, key)?;
    values::require_type(cx, key, Type::public_data(), "a table's key")?;
    Ok(ty)
}

/// ```text
/// def f(x : S) requires P : T, at this locality      a : S      ⊨ P(a)
/// ────────────────────────────────────────────────────────────────────
///               call f(a) : T(a) { happened(f(a)) }
/// ```
///
/// Assumes that `f` meets its signature. Its body is proved apart, and it is a hole if there is
/// none.
pub fn call<'p>(
    cx: &mut Checker<'p>,
    def: MemberId,
    indices: &Indices,
    args: &'p [Atomic],
    span: Span,
) -> Checked<Type> {
    let Entry::Def(signature) = cx.scope().get(def).clone() else {
        unreachable!("a callee has a signature")
    };
    let indices = formation::indices(cx, indices, span)?;
    values::require_real_indices(cx, &indices, span)?;
    values::require_locality(cx, def, signature.locality.at(&indices), span)?;
    let operands = formation::operands(cx, args)?;
    let args = values::values_of(&operands);
    let met = cx.with_retry(|cx| {
        for (&operand, (name, ty)) in operands.iter().zip(&signature.params) {
            values::require_type(
                cx,
                operand,
                ty.apply(&indices, &args[..ty.values]),
                &format!("the argument `{name}`"),
            )?;
        }
        if SideCondition::Requires.is_off() {
            return Ok(());
        }
        let claim = format!("`{}` requires", cx.path(def));
        explain::require_fact(
            cx,
            signature.requires.apply(&indices, &args),
            Code::UnmetRequires,
            &claim,
            span,
        )
    });
    // What follows may need the facts of the result.
    cx.recover(met, ());
    Ok(signature.result.apply(&indices, &args).such_that(|_| Prop::happened(def, indices, args)))
}
