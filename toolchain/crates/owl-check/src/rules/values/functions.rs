//! Pure functions: the built-in ones, constructors and projections.
//!
//! Where no rule fits, the result is plain data:
//!
//! ```text
//!         a1 : T1   …   an : Tn
//! ────────────────────────────────────────
//! f(a1, …, an) : Data<[T1] /\ … /\ [Tn]>
//! ```
//!
//! Every function is deterministic and efficient, so whoever has the arguments has the result. This
//! *default rule* is what lets one program text serve both the honest and the corrupt case.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{Builtin, LengthConstant, MemberId};

use super::groups::{are_powers_of_one_name, dh_combine};
use super::names::{as_name, type_of_name};
use super::subtyping::{has_type, require_type};
use crate::checker::{Checked, Judge};
use crate::env::Split;
use crate::faults::SideCondition;
use crate::rules::types;
use crate::site::Operand;
use crate::term::{Func, Index, Keyword, Label, Params, Prop, Type, TypeKind, Value};

/// A test whose success shows `fact`.
fn test(label: Label, fact: Prop) -> Type {
    Type::bool(label).such_that(|result| result.is_true().implies(fact))
}

/// The values of the operands.
pub fn values_of(operands: &[Operand]) -> Vec<Value> {
    operands.iter().map(|operand| operand.value).collect()
}

/// The result of applying a function, with its type in each combination of the arguments' cases.
pub fn application(
    cx: &mut Judge,
    func: Func,
    params: &Params,
    args: &[Operand],
    span: Span,
) -> Checked<Operand> {
    let written = Value::apply(func, params.clone(), &values_of(args));
    let erased = as_bytes(cx, func, params, args);
    let mut has_real_default = false;
    let ty = types::for_each_combination(cx, args, &mut |cx, args| {
        let (ty, is_real_default) = result_type(cx, func, params, args, span)?;
        has_real_default |= is_real_default;
        Ok(ty)
    })?;
    let Some(erased) = erased.filter(|_| has_real_default) else {
        return Ok(Operand::new(written, ty, span));
    };
    // Running code can compare this data, and two results with the same bytes may have been given
    // different arguments. So it is not the term that was written, from which the logic would
    // recover them.
    let ty = types::for_each_combination(cx, args, &mut |cx, args| {
        let (ty, is_real_default) = result_type(cx, func, params, args, span)?;
        Ok(ty.equal_to(if is_real_default { erased } else { written }))
    })?;
    let value = cx.context.fresh_value(ty);
    types::assume_type(cx, value, ty);
    Ok(Operand::new(value, ty, span))
}

/// The type for one combination of leaves, and whether it comes from the default rule and is not
/// ghost.
fn result_type(
    cx: &mut Judge,
    func: Func,
    params: &Params,
    args: &[Operand],
    span: Span,
) -> Checked<(Type, bool)> {
    let label = types::joined_label(cx, args);
    let ty = match func {
        Func::Builtin(function) => builtin(cx, function, params, args, label)?,
        Func::Uninterpreted(_) => None,
        Func::Some => some(cx, params, args[0]),
        Func::None => Some(none(cx, params, span)?),
        Func::Construct(id) => construct(cx, id, params.indices(), args)?,
        Func::Project(id, field) => project(cx, id, field, params.indices(), args[0], span)?,
        Func::Variant(id, position) => {
            variant(cx, Type::named(id, params.indices()), position, args)
        }
        // Tags are public.
        Func::IsVariant(id, _) => {
            (args[0].ty.unrefined().declaration() == Some(id)).then(|| Type::bool(Label::adv()))
        }
    };
    let is_real_default = ty.is_none() && !label.has_ghost();
    let default = match func {
        Func::IsVariant(..) => Type::bool(label),
        // Arguments that do not fit are laid end to end all the same.
        Func::Construct(id) if is_real_default => {
            types::joined_fields(cx, Type::named(id, params.indices()), &values_of(args))
                .map_or(Type::data(label), |bytes| Type::data(label).equal_to(bytes))
        }
        _ => Type::data(label),
    };
    Ok((ty.unwrap_or(default), is_real_default))
}

/// What running code makes of a constructor whose value is more than its bytes: a struct is its
/// real arguments end to end, and a variant whose payload may be ghost has its tag and nothing
/// known after that.
fn as_bytes(cx: &mut Judge, func: Func, params: &Params, args: &[Operand]) -> Option<Value> {
    match func {
        _ if !cx.site().is_running() => None,
        Func::Construct(id) if cx.scope().split(id)? == Split::Hidden => {
            let parts = cx
                .scope()
                .field_types(id, params.indices(), &values_of(args))
                .into_iter()
                .zip(args);
            let real =
                parts.filter(|&(ty, _)| !cx.scope().head(ty).is_ghost()).map(|(_, arg)| arg.value);
            let joined = real.reduce(|left, right| Value::builtin(Builtin::Concat, &[left, right]));
            Some(joined.unwrap_or_else(Value::unit))
        }
        Func::Variant(id, position) => {
            let payload =
                cx.scope().variants(Type::named(id, params.indices()))?[position].payload?;
            let may_be_erased = types::length_label(cx, payload).has_ghost();
            may_be_erased
                .then(|| Value::apply(func, params.clone(), &cx.context.fresh_ghosts::<1>()))
        }
        Func::Builtin(_)
        | Func::Some
        | Func::None
        | Func::Uninterpreted(_)
        | Func::Construct(_)
        | Func::Project(..)
        | Func::IsVariant(..) => None,
    }
}

/// `label` is the join of the arguments' labels. `None` leaves it to the default rule.
///
/// ```text
///          a : T                              a : S      b : T
/// ────────────────────────       ────────────────────────────────────────────────────
/// length(a) : Data<len[T]>       eq(a, b) : Bool<[S] /\ [T]> { ν == true ==> a == b }
/// ```
fn builtin(
    cx: &mut Judge,
    function: Builtin,
    params: &Params,
    args: &[Operand],
    label: Label,
) -> Checked<Option<Type>> {
    use Builtin::*;
    let boolean = Type::bool(label);
    if matches!(function, And | Not) {
        args.iter().try_for_each(|&arg| {
            require_type(cx, arg, boolean, "the operand of a Boolean operator")
        })?;
    }
    Ok(Some(match function {
        Length => Type::data(types::length_label(cx, args[0].ty)),
        Eq => {
            let is_public = are_powers_of_one_name(cx, args[0], args[1])?;
            test(if is_public { Label::adv() } else { label }, args[0].value.equals(args[1].value))
        }
        And => test(label, args[0].value.is_true().and(args[1].value.is_true())),
        Not => boolean.such_that(|result| result.is_true().iff(args[0].value.is_true().negated())),
        BothFacts => Type::lemma(stated_fact(cx, args[0])?.and(stated_fact(cx, args[1])?)),
        IsSome | IsNone if args[0].ty.unrefined().as_option().is_some() => Type::bool(Label::adv()),
        IsSome | IsNone | IsGroupElem => boolean,
        PublicKey(_) => {
            as_name(cx, args[0])?;
            return Ok(types::public_key_type(cx.scope(), function, args[0].ty));
        }
        KdfDepth => Type::ghost(),
        DhCombine => return dh_combine(cx, params, args[0], args[1]),
        CheckNonce => return check_nonce(cx, args[0], args[1], label),
        Plus | Mult | Concat | Zero | Xor | Crh | CipherLen | PkCipherLen => return Ok(None),
    }))
}

/// The `p` of an operand of the type `Lemma { p }`. After a split, each case has its own.
pub fn stated_fact(cx: &Judge, lemma: Operand) -> Checked<Prop> {
    // A case that no run reaches has the type `Admit`.
    let of_case = |ty: Type| match ty.is_admit() {
        true => Ok(Prop::truth(true)),
        false => stated_fact(cx, Operand { ty, ..lemma }),
    };
    match *lemma.ty.kind() {
        TypeKind::If { condition, then, otherwise } => {
            Ok(condition.selects(of_case(then)?, of_case(otherwise)?))
        }
        TypeKind::Refined { base, fact } if base.is_unit() => Ok(fact.of(Value::unit())),
        _ => {
            let message = format!(
                "a lemma is needed here, but this has the type `{}`",
                cx.show_type(lemma.ty)
            );
            Err(cx.error(Code::NotALemma, lemma.span, message))
        }
    }
}

/// ```text
///                  a : Name(n)      n : nonce      b : T
/// ─────────────────────────────────────────────────────────────────────────
/// checknonce(a, b) : Bool<[T]> { ν == true ==> [n] <= [T] /\ adv  /\  a == b }
/// ```
///
/// Assumes that nobody guesses a nonce: whoever presents it knew it. So the test reveals no more
/// than the guess does.
fn check_nonce(
    cx: &mut Judge,
    left: Operand,
    right: Operand,
    label: Label,
) -> Checked<Option<Type>> {
    let (name, guess) = match (left.ty.unrefined().as_name(), right.ty.unrefined().as_name()) {
        (Some(left), Some(right)) => {
            return Ok(Some(test(Label::bottom(), left.value().equals(right.value()))));
        }
        (Some(name), None) => (name, right),
        (None, Some(name)) => (name, left),
        (None, None) => return Ok(Some(Type::bool(label))),
    };
    let is_nonce = type_of_name(cx, name, guess.span)?.keyword() == Keyword::Nonce;
    let label = types::covering_label(cx, guess.ty);
    // Branching on public data can copy it into any label, so the guess may always depend on the
    // adversary.
    let known = name.label().flows_to(label.joined(Label::adv()));
    Ok(is_nonce.then(|| test(label, known.and(left.value.equals(right.value)))))
}

/// `Some(a) : Option T` where `a : T`.
fn some(cx: &mut Judge, params: &Params, payload: Operand) -> Option<Type> {
    let Params::Payload(ty) = *params else { return Some(payload.ty.option()) };
    has_type(cx, payload, ty).then(|| ty.option())
}

/// `None<type T>() : Option T`
fn none(cx: &Judge, params: &Params, span: Span) -> Checked<Type> {
    if let Params::Payload(ty) = *params {
        return Ok(ty.option());
    }
    let error =
        cx.error(Code::NeedsAnnotation, span, "the type of this `None()` is not known".to_owned());
    Err(Box::new(error.with_help("write `None<type T>()`, or bind it with `let x : Option T = …`")))
}

/// ```text
///   each ai : Ti, with the earlier arguments in the place of the earlier fields
/// ────────────────────────────────────────────────────────────────────────────────
/// s(a1, …, an) : s { length(ν) is the sum of the real lengths /\ each fi(ν) == ai }
/// ```
///
/// The fields are stated only if they are a function of the value: see `types/layouts.rs`.
fn construct(
    cx: &mut Judge,
    id: MemberId,
    indices: &[Index],
    args: &[Operand],
) -> Checked<Option<Type>> {
    let fields = cx.scope().field_types(id, indices, &values_of(args));
    for (&arg, &ty) in args.iter().zip(&fields) {
        types::require_storable(cx, arg.ty, arg.span)?;
        if !has_type(cx, arg, ty) && !SideCondition::FieldTypes.is_off() {
            return Ok(None);
        }
    }
    let real = args.iter().zip(&fields).filter(|(_, ty)| !cx.scope().head(**ty).is_ghost());
    let ty =
        Type::named(id, indices).of_length(Value::sum(real.map(|(arg, _)| arg.value.length())));
    if cx.scope().split(id) == Some(Split::Unknown) {
        return Ok(Some(ty));
    }
    Ok(Some(ty.such_that(|whole| {
        Prop::all(
            args.iter()
                .enumerate()
                .map(|(position, arg)| arg.value.equals(whole.field(id, indices, position))),
        )
    })))
}

/// `fi(a) : Ti` where `a : s`. Only in a proof: running code takes a struct apart with `parse`.
fn project(
    cx: &mut Judge,
    id: MemberId,
    position: usize,
    indices: &[Index],
    whole: Operand,
    span: Span,
) -> Checked<Option<Type>> {
    if cx.site().is_running() {
        let message = "running code cannot project a field".to_owned();
        return Err(Box::new(
            cx.error(Code::GhostInRunningCode, span, message).with_help("use `parse`"),
        ));
    }
    Ok(has_type(cx, whole, Type::named(id, indices)).then(|| {
        let (field, ty) = cx.scope().fields_of(id, indices, whole.value)[position];
        ty.equal_to(field)
    }))
}

/// `C(a) : e { length(ν) == length(a) + |tag| }` where `a` has the type of the variant's payload.
fn variant(cx: &mut Judge, ty: Type, position: usize, args: &[Operand]) -> Option<Type> {
    let payload = cx.scope().variants(ty).and_then(|variants| variants[position].payload);
    let fits = payload.zip(args.first()).is_none_or(|(ty, &arg)| has_type(cx, arg, ty));
    let lengths =
        args.iter().map(|arg| arg.value.length()).chain([Value::size(LengthConstant::Tag)]);
    fits.then(|| ty.of_length(Value::sum(lengths)))
}
