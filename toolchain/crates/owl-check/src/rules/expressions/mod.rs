//! The body of a def. An expression is checked against a type where one is expected, and inferred
//! otherwise.
//!
//! An expression may leave variables and facts in the context. That is how the `let`s at the head
//! of a right side float out of it; every other construct encloses its parts. Expressions nest, so
//! each file here calls [`block`] for its parts.

mod binding;
mod control;
mod debug;
mod effects;
mod matching;
mod proof_steps;
mod splits;

pub use proof_steps::{keep_stable_part, set_option};

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{Atomic, AtomicKind, Expr, ExprKind, Function};

use crate::checker::{Checked, Checker, Scopes};
use crate::rules::{formation, primitives, types, values, views};
use crate::site::Operand;
use crate::term::{Func, Params, Type, Value};

/// The type of an expression, and its value if it ends in an atomic expression.
#[derive(Clone, Copy)]
struct Typed {
    ty: Type,
    value: Option<Value>,
}

/// A branch or body, in a scope of its own.
pub fn block<'p>(cx: &mut Checker<'p>, expr: &'p Expr, expected: Option<Type>) -> Checked<Type> {
    cx.yield_to_split()?;
    types::enclosed(cx, expected, expr.span, |cx| match expected {
        Some(expected) => check_statements(cx, expr, expected),
        None => Ok(inner_statement(cx, expr, None)?.ty),
    })
}

/// Checks a block, one statement at a time. If a split is wanted before one, it and the rest of the
/// block are checked in each case. Nothing leaves the block but its type, so the cases end there.
fn check_statements<'p>(cx: &mut Checker<'p>, first: &'p Expr, expected: Type) -> Checked<Type> {
    cx.in_block(|cx, first_number| {
        let (mut next, mut starts) = (Some(first), Vec::new());
        while let Some(expr) = next {
            starts.push((expr, cx.checkpoint()));
            let number = cx.number_statement();
            let rest = cx.in_statement(|cx| check_statement(cx, expr, expected));
            let before = cx.wanted_before().unwrap_or(number);
            if let Some(prop) = cx.wanted_split().filter(|_| before >= first_number) {
                let (expr, start) = starts[before - first_number];
                cx.roll_back(start);
                cx.forget_statements(before);
                return splits::each_case(cx, prop, None, expr, Some(expected));
            }
            cx.yield_to_split()?;
            next = rest?;
        }
        Ok(expected)
    })
}

/// Gives what is left to check: the body, if this is a `let`.
fn check_statement<'p>(
    cx: &mut Checker<'p>,
    expr: &'p Expr,
    expected: Type,
) -> Checked<Option<&'p Expr>> {
    let ExprKind::Let { var, annotation, value, body } = &*expr.kind else {
        return statement(cx, expr, Some(expected)).map(|_| None);
    };
    start_statement(cx, expr);
    start_expression(cx, expr)?;
    let outer = cx.site_mut().expected.replace(expected);
    let bound = binding::let_binding(cx, *var, annotation.as_ref(), value);
    cx.site_mut().expected = outer;
    Ok(cx.recover(bound.map(|()| Some(body)), None))
}

/// A statement inside another, with the rest of its sequence. A split that it asks for is made
/// outside, where what follows gains from it too, unless its variables are not in scope there.
fn inner_statement<'p>(
    cx: &mut Checker<'p>,
    expr: &'p Expr,
    expected: Option<Type>,
) -> Checked<Typed> {
    cx.yield_to_split()?;
    let start = cx.checkpoint();
    let typed = cx.in_statement(|cx| statement(cx, expr, expected));
    let Some(prop) = cx.wanted_inner_split() else { return typed };
    cx.roll_back(start);
    splits::each_case(cx, prop, None, expr, expected).map(|ty| Typed { ty, value: None })
}

fn statement<'p>(cx: &mut Checker<'p>, expr: &'p Expr, expected: Option<Type>) -> Checked<Typed> {
    start_statement(cx, expr);
    expression(cx, expr, expected)
}

fn start_statement(cx: &mut Checker, expr: &Expr) {
    cx.site_mut().statement = expr.span;
    cx.origins_mut().read.clear();
}

fn start_expression(cx: &mut Checker, expr: &Expr) -> Checked<()> {
    cx.spend(1)?;
    cx.yield_to_split()?;
    cx.site_mut().node = expr.id;
    if cx.infers_lemmas() {
        primitives::note_computed(cx);
    }
    if cx.site().inspected == Some(expr.id) {
        let view = views::case_view(cx);
        cx.findings().views.push(view);
    }
    Ok(())
}

/// An error in checking against a type is reported here, and what follows is checked as if there
/// had been none.
fn expression<'p>(cx: &mut Checker<'p>, expr: &'p Expr, expected: Option<Type>) -> Checked<Typed> {
    start_expression(cx, expr)?;
    let outer = cx.site().expected;
    cx.site_mut().expected = expected.or(outer);
    let typed = match &*expr.kind {
        ExprKind::Atomic(value) => cx.with_retry(|cx| atomic(cx, value, expected)),
        ExprKind::Let { var, annotation, value, body } => {
            binding::let_binding(cx, *var, annotation.as_ref(), value)
                .and_then(|()| inner_statement(cx, body, expected))
        }
        _ => compound(cx, expr, expected).map(|ty| Typed { ty, value: None }),
    };
    cx.site_mut().expected = outer;
    match expected {
        Some(ty) => Ok(cx.recover(typed, Typed { ty, value: None })),
        None => typed,
    }
}

/// Picks the rule of each form. Those that end in `return` have met the expected type themselves.
fn compound<'p>(cx: &mut Checker<'p>, expr: &'p Expr, expected: Option<Type>) -> Checked<Type> {
    use ExprKind::*;
    let span = expr.span;
    let inferred = match &*expr.kind {
        Atomic(_) | Let { .. } => {
            unreachable!("these may have a value, and are handled by the caller")
        }
        Block(body) => return block(cx, body, expected),
        Proof(body) => return proof_steps::proof_block(cx, body, expected, span),
        LetGhost { var, value, body } => {
            return binding::let_ghost(cx, *var, value, body, expected, span);
        }
        Pack { index, value } => return binding::pack(cx, *index, value, expected, span),
        Unpack { index, var, value, body } => {
            return binding::unpack(cx, *index, *var, value, body, expected);
        }
        If { condition, then, otherwise } => {
            return control::if_else(cx, condition, then, otherwise, expected);
        }
        Guard { condition, body } => return control::guard(cx, condition, body, expected, span),
        Case { subject, annotation, arms } => {
            let expected = require_expected(cx, expected, "case", span)?;
            return matching::case(cx, subject, annotation.as_ref(), arms, expected, span)
                .map(|()| expected);
        }
        Parse { subject, ty, fields, body, otherwise } => {
            let expected = require_expected(cx, expected, "parse", span)?;
            return matching::parse(cx, subject, ty, fields, body, otherwise.as_ref(), expected)
                .map(|()| expected);
        }
        Input { var, body, .. } => return effects::input(cx, *var, body, expected, span),
        Split { on, only, when, body } => {
            return splits::split(cx, on, *only, when.as_ref(), body, expected);
        }
        SplitOnNameOf { value, when, body } => {
            return splits::split_on_name_of(cx, value, when.as_ref(), body, expected);
        }
        FalseElim { when, body } => {
            return proof_steps::false_elim(cx, when.as_ref(), body, expected);
        }
        OpenTypeOf { value, body } => return splits::open_type_of(cx, value, body, expected),
        Choose { sort, var, such_that, body } => {
            return proof_steps::choose(cx, *sort, *var, such_that, body, expected, span);
        }
        SetOption { key, value, body } => {
            return proof_steps::with_option(cx, key, value, body, expected, span);
        }

        Output { value, to } => {
            command(cx, expr, |cx| effects::output(cx, value, to.as_ref(), span))
        }
        IncCounter(counter) => {
            command(cx, expr, |cx| primitives::counter(cx, counter, span).map(drop))
        }
        Write { table, key, value } => {
            command(cx, expr, |cx| effects::write(cx, *table, key, value, span))
        }
        Call { def, indices, args } => {
            computation(cx, expr, |cx| effects::call(cx, *def, indices, args, span))?
        }
        GetCounter(counter) => computation(cx, expr, |cx| {
            primitives::counter(cx, counter, span).map(|_| primitives::counter_type())
        })?,
        Lookup { table, key } => {
            computation(cx, expr, |cx| effects::lookup(cx, *table, key, span))?
        }
        Operation(operation, args) => {
            computation(cx, expr, |cx| primitives::operation(cx, operation, args, span))?
        }
        Lemma(lemma, args) => {
            Type::lemma(cx.with_retry(|cx| primitives::lemma(cx, lemma, args, span))?)
        }
        Assert(prop) => proof_steps::assert(cx, prop, span)?,
        Assume(prop) => proof_steps::assume(cx, prop, span)?,
        Admit => proof_steps::admit(cx),
        Forall { sort, var, assuming, body } => {
            proof_steps::generalise(cx, *sort, *var, assuming.as_ref(), body)?
        }
        Debug(command) => {
            cx.with_retry(|cx| debug::debug(cx, command, span)).map(|()| Type::unit())?
        }
    };
    subsume(cx, inferred, expected, span)
}

/// Applies the rule of a step that gives running code a value, and tells the compiler whether that
/// is public.
fn computation<'p>(
    cx: &mut Checker<'p>,
    expr: &Expr,
    rule: impl FnMut(&mut Checker<'p>) -> Checked<Type>,
) -> Checked<Type> {
    let ty = cx.with_retry(rule)?;
    views::record_secrecy(cx, expr.id, ty);
    Ok(ty)
}

/// The same for a step of the type `Unit`, which it has even after an error.
fn command<'p>(
    cx: &mut Checker<'p>,
    expr: &Expr,
    rule: impl FnMut(&mut Checker<'p>) -> Checked<()>,
) -> Type {
    let result = cx.with_retry(rule);
    let result = result.and_then(|()| primitives::tickets::spend(cx, expr.id));
    cx.recover(result, ());
    views::record_secrecy(cx, expr.id, Type::unit());
    Type::unit()
}

fn require_expected(
    cx: &Checker,
    expected: Option<Type>,
    keyword: &str,
    span: Span,
) -> Checked<Type> {
    expected.ok_or_else(|| {
        let error = cx.error(
            Code::NeedsAnnotation,
            span,
            format!("the type of this `{keyword}` must be given"),
        );
        Box::new(error.with_help(format!(
            "make it the last expression, or write `let x : T = {keyword} … in`"
        )))
    })
}

/// ```text
/// e : S      S <: T
/// ─────────────────
///       e : T
/// ```
fn subsume(cx: &mut Checker, ty: Type, expected: Option<Type>, span: Span) -> Checked<Type> {
    let Some(expected) = expected else { return Ok(ty) };
    cx.with_retry(|cx| {
        cx.scoped(|cx| {
            let value = cx.context.fresh_value(ty);
            values::require_type(cx, Operand::new(value, ty, span), expected, "this")
        })
    })?;
    Ok(expected)
}

/// A bare `None()` takes its type from the expected one.
fn atomic<'p>(cx: &mut Checker<'p>, atomic: &'p Atomic, expected: Option<Type>) -> Checked<Typed> {
    let payload = expected.and_then(|ty| types::normalise(cx, ty).unrefined().as_option());
    let operand = match (&atomic.kind, payload) {
        (AtomicKind::Apply(Function::None(None), _), Some(payload)) => {
            let none = Value::apply(Func::None, Params::Payload(payload), &[]);
            formation::selfify(cx, atomic, Operand::new(none, payload.option(), atomic.span))?
        }
        _ => formation::operand(cx, atomic)?,
    };
    if let Some(expected) = expected {
        values::require_type(cx, operand, expected, "this")?;
    }
    Ok(Typed { ty: expected.unwrap_or(operand.ty), value: Some(operand.value) })
}

/// Infers an expression, and gives its value a variable unless it is atomic.
fn as_operand<'p>(cx: &mut Checker<'p>, expr: &'p Expr) -> Checked<Operand> {
    let typed = expression(cx, expr, None)?;
    let ty = types::normalise(cx, typed.ty);
    let value = typed.value.unwrap_or_else(|| cx.context.fresh_value(ty));
    types::assume_type(cx, value, ty);
    Ok(Operand::new(value, ty, expr.span))
}
