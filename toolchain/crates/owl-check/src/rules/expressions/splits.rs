//! Case splits. A written one is made at the first statement that needs it, if any does.
//!
//! Moving a split down past a statement is sound: the statement was checked with neither
//! hypothesis, and the rule for `pcase` holds at any place where its proposition does not change.

use owl_resolve::ir::{self, Atomic, Expr};

use super::block;
use super::proof_steps::{applies, warn_of_unstable_fact, well_formed};
use crate::checker::{Checked, Checker, Scopes, Task};
use crate::findings::Trust;
use crate::logic::is_traceable;
use crate::rules::{formation, types};
use crate::term::{Name, Prop, Type};
use crate::walk::{has_effects, weight, weight_of_split};

/// A branch gets a task of its own if it has this weight, and lies under fewer than this many such
/// branches.
const FORK_WEIGHT: u64 = 400;
const FORK_DEPTH: usize = 3;
/// How many of the pending splits a branch is expected to need, at most.
const LIKELY_SPLITS: usize = 4;
/// Where the user is shown the cases, this many splits are made whether they are needed or not.
const SHOWN_SPLITS: usize = 6;

fn type_in_spec<'p>(cx: &mut Checker<'p>, atomic: &'p Atomic) -> Checked<Type> {
    Ok(cx.with_retry(|cx| formation::operand_in_spec(cx, atomic))?.ty)
}

/// ```text
/// a : if P then S else S'      Γ, P ⊢ openTyOf a in e : T      Γ, !P ⊢ openTyOf a in e : T'
/// ─────────────────────────────────────────────────────────────────────────────────────────
///                        Γ ⊢ openTyOf a in e : if P then T else T'
/// ```
///
/// At a leaf of the type of `a`, it is `e`. The condition of a type never changes its truth value.
pub fn open_type_of<'p>(
    cx: &mut Checker<'p>,
    of: &'p Atomic,
    body: &'p Expr,
    expected: Option<Type>,
) -> Checked<Type> {
    let ty = type_in_spec(cx, of)?;
    types::for_each_leaf(cx, ty, &mut |cx, _| block(cx, body, expected))
}

/// ```text
///     Γ, P ⊢ e : S      Γ, !P ⊢ e : T
/// ─────────────────────────────────────────
/// Γ ⊢ pcase P in e : if P then S else T
/// ```
///
/// `P` must keep its truth value while `e` runs. Corruption is assumed to be static, so `corr(n)`
/// does.
pub fn split<'p>(
    cx: &mut Checker<'p>,
    on: &'p ir::Prop,
    only: Option<bool>,
    when: Option<&'p ir::Prop>,
    body: &'p Expr,
    expected: Option<Type>,
) -> Checked<Type> {
    let prop = well_formed(cx, on)?;
    // One side would hold a fact that an effect can undo, or give a type that depends on the time.
    let is_sound =
        types::is_timeless(cx.scope(), prop) || (expected.is_some() && !has_effects(body));
    if !is_sound {
        warn_of_unstable_fact(cx, prop, on.span);
    }
    written_split(cx, is_sound.then_some(prop), only, when, body, expected)
}

/// `corr_case nameOf(a) in e` is `pcase corr(n) in e` where `a : Name(n)`, and otherwise `e`.
pub fn split_on_name_of<'p>(
    cx: &mut Checker<'p>,
    of: &'p Atomic,
    when: Option<&'p ir::Prop>,
    body: &'p Expr,
    expected: Option<Type>,
) -> Checked<Type> {
    let on = type_in_spec(cx, of)?.unrefined().as_name().map(Name::corrupt);
    written_split(cx, on, None, when, body, expected)
}

/// `only` leaves the other side out, as a hole. Code that no run reaches is not checked.
fn written_split<'p>(
    cx: &mut Checker<'p>,
    on: Option<Prop>,
    only: Option<bool>,
    when: Option<&'p ir::Prop>,
    body: &'p Expr,
    expected: Option<Type>,
) -> Checked<Type> {
    let applies = applies(cx, when)?;
    cx.yield_to_split()?;
    let Some(prop) = on.filter(|_| applies) else { return block(cx, body, expected) };
    if let Some(side) = only {
        let message = format!("the case `{}` is not checked", cx.show(prop.is_exactly(!side)));
        cx.trust(Trust::SkippedBranch, message);
    }
    // Where a type is inferred, the split would change it, and so could cause an error.
    let is_shown = cx.site().shows_cases
        && expected.is_some()
        && cx.context.path().iter().filter(|branch| branch.is_case).count() < SHOWN_SPLITS;
    if only.is_some() || is_shown || !is_traceable(cx.scope(), prop) {
        return each_case(cx, prop, only, body, expected);
    }
    if cx.is_unreachable() {
        return Ok(expected.unwrap_or_else(Type::admit));
    }
    let start = cx.checkpoint();
    let unsplit = cx.offering(prop, |cx| block(cx, body, expected));
    // A block that is checked has made its splits itself. One that is inferred starts again here.
    if cx.wanted_split() != Some(prop) {
        return unsplit;
    }
    cx.roll_back(start);
    each_case(cx, prop, None, body, expected)
}

/// Makes a split: checks the body once for each side that is not contradictory, or `only` for one.
pub fn each_case<'p>(
    cx: &mut Checker<'p>,
    prop: Prop,
    only: Option<bool>,
    body: &'p Expr,
    expected: Option<Type>,
) -> Checked<Type> {
    let dead = expected.unwrap_or_else(Type::admit);
    cx.making(prop, |cx| {
        if let Some(value) = cx.unsplit(|cx| cx.decide(prop)) {
            if only == Some(!value) || cx.is_unreachable() {
                return Ok(dead);
            }
            return cx.on_path(prop, value, |cx| {
                cx.context.assume(prop.is_exactly(value));
                block(cx, body, expected)
            });
        }
        let mut side = |value: bool| match expected {
            _ if only == Some(!value) => Ok(dead),
            Some(expected) => cx.in_case(prop, value, |cx| check_or_defer(cx, body, expected)),
            None => cx.in_case(prop, value, |cx| block(cx, body, None)),
        };
        let (then, otherwise) = (side(true)?, side(false)?);
        Ok(Type::conditional(prop, then, otherwise))
    })
}

fn check_or_defer<'p>(cx: &mut Checker<'p>, body: &'p Expr, expected: Type) -> Checked<Type> {
    let splits = cx.pending().len().min(LIKELY_SPLITS);
    if cx.site().fork_depth >= FORK_DEPTH
        || (0..splits).fold(weight(body), |it, _| weight_of_split(it)) < FORK_WEIGHT
    {
        return block(cx, body, Some(expected));
    }
    let mut checker = cx.fork();
    checker.site_mut().fork_depth += 1;
    cx.deferred.push(Task { checker, body, expected });
    Ok(expected)
}
