//! The steps of a proof. None has any effect at run time.

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_resolve::ir::{self, Expr, Sort, Var};

use super::block;
use crate::checker::{Checked, Checker, Scopes};
use crate::faults::SideCondition;
use crate::findings::Trust;
use crate::rules::{explain, formation, types, values};
use crate::site::{Mode, Operand};
use crate::term::{Knowledge, Prop, Sorted, Type, Value, Variable};

/// The proposition of a proof step, which must be well formed.
pub fn well_formed<'p>(cx: &mut Checker<'p>, prop: &'p ir::Prop) -> Checked<Prop> {
    cx.with_retry(|cx| formation::prop(cx, prop))
}

/// Whether the condition after `when`, if there is one, is proved.
pub fn applies<'p>(cx: &mut Checker<'p>, when: Option<&'p ir::Prop>) -> Checked<bool> {
    let condition = when.map(|prop| well_formed(cx, prop)).transpose()?;
    Ok(condition.is_none_or(|condition| cx.proves(condition)))
}

/// The conjuncts that stay true, with a warning if the program meant to rely on more.
pub fn keep_stable_part(cx: &mut Checker, prop: Prop, span: Span) -> Prop {
    let kept = types::stable_part(cx.scope(), prop);
    if kept != prop {
        warn_of_unstable_fact(cx, prop, span);
    }
    kept
}

/// Says that the proof leaves this proposition unused.
pub fn warn_of_unstable_fact(cx: &mut Checker, prop: Prop, span: Span) {
    let message = format!(
        "`{}` can change as events happen, so the proof does not rely on it",
        cx.show(prop)
    );
    cx.report(Diagnostic::warning(Code::UnstableFact, span, message));
}

/// ```text
///          ⊨ P
/// ──────────────────────
/// assert P : Lemma { P }
/// ```
///
/// Only the stable part of `P` is kept.
pub fn assert<'p>(cx: &mut Checker<'p>, prop: &'p ir::Prop, span: Span) -> Checked<Type> {
    let prop = well_formed(cx, prop)?;
    let proved = cx.with_retry(|cx| {
        explain::require_fact(cx, prop, Code::UnprovedAssertion, "this asserts", span)
    });
    cx.recover(proved, ());
    Ok(Type::lemma(types::stable_part(cx.scope(), prop)))
}

/// `assume P : Lemma { P }`. Nothing justifies it, so it is a hole.
pub fn assume<'p>(cx: &mut Checker<'p>, prop: &'p ir::Prop, span: Span) -> Checked<Type> {
    let prop = well_formed(cx, prop)?;
    let message = format!("`{}` is assumed", cx.show(prop));
    cx.trust(Trust::Assume, message);
    if cx.proves(prop.negated()) && !cx.is_unreachable() {
        let message =
            "this assumption contradicts what is known, so everything after it is proved vacuously";
        let case = cx.case();
        cx.findings()
            .report(Diagnostic { case, ..Diagnostic::warning(Code::Vacuous, span, message) });
    }
    Ok(Type::lemma(keep_stable_part(cx, prop, span)))
}

/// `admit : T` for every `T`. That is a hole too.
pub fn admit(cx: &mut Checker) -> Type {
    cx.trust(
        Trust::Admit,
        "`admit` stands for a value of the expected type, with all its refinements",
    );
    Type::admit()
}

/// ```text
///     e : T, without effects
/// ───────────────────────────────────
/// proof { e } : Ghost { facts(T, ν) }
/// ```
///
/// A proof does not run, so only ghost values leave it.
pub fn proof_block<'p>(
    cx: &mut Checker<'p>,
    body: &'p Expr,
    expected: Option<Type>,
    span: Span,
) -> Checked<Type> {
    let is_real = |head: Type| !head.is_unit() && !head.is_ghost();
    if let Some(expected) = expected.filter(|&ty| is_real(cx.scope().head(ty))) {
        let message =
            format!("a proof gives only a ghost value, but `{}` is expected", cx.show(expected));
        return Err(cx.error(Code::GhostInRunningCode, span, message));
    }
    let mode = if cx.site().mode == Mode::Spec { Mode::Spec } else { Mode::Proof };
    let ty = cx.in_mode(mode, |cx| block(cx, body, expected))?;
    if expected.is_some() || ty.unrefined().is_unit() {
        return Ok(ty);
    }
    Ok(cx.scoped(|cx| {
        let value = cx.context.fresh_value(ty);
        Type::ghost().refined(types::facts(cx, ty, value).bind(&[], &[value]))
    }))
}

/// ```text
///                 Γ, x, P ⊢ e : Lemma { Q }
/// ───────────────────────────────────────────────────────────
/// Γ ⊢ forall x assuming P { e } : Lemma { forall x. P ==> Q }
/// ```
///
/// A lemma fails with negligible probability, so it may be used for all indices, which are
/// polynomially many, but not for all byte strings.
pub fn generalise<'p>(
    cx: &mut Checker<'p>,
    sort: Sort,
    var: Var,
    assuming: Option<&'p ir::Prop>,
    body: &'p Expr,
) -> Checked<Type> {
    let mode =
        if sort == Sort::Bytes || cx.site().mode == Mode::Spec { Mode::Spec } else { Mode::Proof };
    cx.scoped(|cx| {
        let variable = formation::bind_ghost(cx, var, sort);
        let given = assuming.map_or(Ok(Prop::truth(true)), |prop| well_formed(cx, prop))?;
        cx.context.assume(given);
        let ty = cx.in_mode(mode, |cx| block(cx, body, None))?;
        let fact = values::stated_fact(cx, Operand::new(Value::unit(), ty, body.span))?;
        Ok(Type::lemma(keep_stable_part(cx, given.implies(fact).for_all(&[variable]), body.span)))
    })
}

/// ```text
/// Γ ⊨ exists x. P      Γ, x, P ⊢ e : T
/// ────────────────────────────────────
///    Γ ⊢ choose x | P in e : T
/// ```
///
/// If no witness is proved to exist, `x` is one if there is any: the context gains
/// `(exists x. P) ==> P`. Some `x` makes that true whatever `P` is, but it stays true only if
/// `exists x. P` never changes.
pub fn choose<'p>(
    cx: &mut Checker<'p>,
    sort: Sort,
    var: Var,
    such_that: &'p ir::Prop,
    body: &'p Expr,
    expected: Option<Type>,
    span: Span,
) -> Checked<Type> {
    types::enclosed(cx, expected, span, |cx| {
        let witness = formation::bind_ghost(cx, var, sort);
        if let Variable::Value(value) = witness
            && cx.infers_lemmas()
            && cx.site().mode != Mode::Spec
        {
            cx.context.assume(Prop::known(value, Knowledge::Chosen));
        }
        let prop = well_formed(cx, such_that)?;
        let exists = prop.for_some(&[witness]);
        if cx.proves(exists) || SideCondition::WitnessExists.is_off() {
            let kept = keep_stable_part(cx, prop, such_that.span);
            cx.context.assume(kept);
        } else if types::is_timeless(cx.scope(), exists) {
            cx.context.assume(exists.implies(prop));
        }
        block(cx, body, expected)
    })
}

/// `false_elim in e : T` for every `T` if `Γ ⊨ False`, since no run gets there. Otherwise it is
/// `e`.
pub fn false_elim<'p>(
    cx: &mut Checker<'p>,
    when: Option<&'p ir::Prop>,
    body: &'p Expr,
    expected: Option<Type>,
) -> Checked<Type> {
    if applies(cx, when)? {
        if cx.is_unreachable() {
            return Ok(expected.unwrap_or_else(Type::admit));
        }
        cx.ask_for_split_that_refutes();
    }
    block(cx, body, expected)
}

/// `set_option … in e : T` where `e : T`. The option lasts to the end of `e`.
pub fn with_option<'p>(
    cx: &mut Checker<'p>,
    key: &str,
    value: &str,
    body: &'p Expr,
    expected: Option<Type>,
    span: Span,
) -> Checked<Type> {
    let outer = cx.reasoner().budget;
    let ty = set_option(cx, key, value, span).and_then(|()| block(cx, body, expected));
    cx.reasoner().budget = outer;
    ty
}

/// Only limits and seeds may be set. A limit can raise the budget, but never lowers it: it was
/// tuned for another encoding. A seed is ignored, so that verdicts are the same everywhere.
pub fn set_option(cx: &mut Checker, key: &str, value: &str, span: Span) -> Checked<()> {
    let is_seed = matches!(key, ":random-seed" | ":smt.random_seed" | ":sat.random_seed");
    match value.parse::<u64>() {
        Ok(limit) if key == ":rlimit" => {
            cx.reasoner().budget = cx.reasoner().budget.max(limit.try_into().unwrap_or(u32::MAX))
        }
        Ok(_) if is_seed => {}
        _ => {
            let error = cx.error(
                Code::SolverOption,
                span,
                format!("the solver option `{key} {value}` is not allowed"),
            );
            return Err(Box::new(
                error.with_help("only `:rlimit` and `:random-seed` may be set, each to a number"),
            ));
        }
    }
    Ok(())
}
