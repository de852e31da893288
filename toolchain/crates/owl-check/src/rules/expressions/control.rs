//! `if` and `guard`. Branching is always on public data, so there is no program-counter label.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{Atomic, Expr};

use super::{block, subsume};
use crate::checker::{Checked, Checker, Scopes};
use crate::faults::SideCondition;
use crate::rules::{explain, formation, types, values};
use crate::term::{Prop, Type, Value};

/// The proposition that a public condition holds.
fn condition<'p>(cx: &mut Checker<'p>, test: &'p Atomic) -> Checked<Prop> {
    let checked = cx.with_retry(|cx| {
        let operand = formation::operand(cx, test)?;
        if SideCondition::PublicCondition.is_off() {
            return Ok(Some(operand.value));
        }
        explain::require_public(cx, operand, "a condition").map(|()| Some(operand.value))
    });
    cx.recover(checked, None).map_or_else(|| formation::value(cx, test), Ok).map(Value::is_true)
}

fn assuming<'p>(
    cx: &mut Checker<'p>,
    prop: Prop,
    body: &'p Expr,
    expected: Option<Type>,
) -> Checked<Type> {
    cx.scoped(|cx| {
        cx.context.assume(prop);
        block(cx, body, expected)
    })
}

/// ```text
/// public a      Γ, a == true ⊢ e1 : T      Γ, a != true ⊢ e2 : T
/// ──────────────────────────────────────────────────────────────
///                 Γ ⊢ if a then e1 else e2 : T
/// ```
///
/// The adversary is assumed to see which branch runs.
pub fn if_else<'p>(
    cx: &mut Checker<'p>,
    test: &'p Atomic,
    then: &'p Expr,
    otherwise: &'p Expr,
    expected: Option<Type>,
) -> Checked<Type> {
    let holds = condition(cx, test)?;
    let ty = assuming(cx, holds, then, expected)?;
    let read = std::mem::take(&mut cx.origins_mut().read);
    let other = assuming(cx, holds.negated(), otherwise, expected)?;
    // The value comes from either branch.
    cx.origins_mut().read.extend(read);
    if expected.is_some() || ty.is_admit() {
        return Ok(other);
    }
    let help =
        "without an annotation, `else` must have the type of `then`; write `let x : T = if …`";
    subsume(cx, other, Some(ty), otherwise.span).map_err(|error| Box::new(error.with_help(help)))
}

/// ```text
/// public a      Γ, a == true ⊢ e : Option T
/// ─────────────────────────────────────────
///       Γ ⊢ guard a in e : Option T
/// ```
pub fn guard<'p>(
    cx: &mut Checker<'p>,
    test: &'p Atomic,
    body: &'p Expr,
    expected: Option<Type>,
    span: Span,
) -> Checked<Type> {
    values::require_running(cx, "`guard`", span)?;
    // Even a lax check tests this condition.
    let was_trusting = std::mem::take(&mut cx.site_mut().is_trusting);
    let holds = condition(cx, test);
    cx.site_mut().is_trusting = was_trusting;
    let ty = assuming(cx, holds?, body, expected)?;
    // A split that is asked for now would undo the whole body.
    let is_option = |cx: &mut Checker| types::normalise(cx, ty).as_option().is_some();
    if cx.unsplit(is_option) || is_option(cx) {
        return Ok(ty);
    }
    let message =
        format!("a failed `guard` gives `None()`, which does not have the type `{}`", cx.show(ty));
    Err(cx.error(Code::TypeMismatch, span, message))
}
