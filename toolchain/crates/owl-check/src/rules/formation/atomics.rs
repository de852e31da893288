//! Atomic expressions: as values that a type or proposition mentions, and as the operands of code.

use owl_diagnostics::Span;
use owl_resolve::ir::{self, Atomic, AtomicKind, Builtin, Function, MemberId};

use super::names::{index_args, macro_indices, name, name_of_kind};
use super::phrases::ty;
use crate::checker::{Checked, Elaborator, Scopes};
use crate::env::Entry;
use crate::origins::Misfit;
use crate::rules::values::{
    application, indices_of_constructor, indices_of_subject, infer, infer_macro,
    require_real_indices,
};
use crate::rules::{types, views};
use crate::site::{Mode, Operand};
use crate::term::{Bind, Func, Index, KdfInputs, Keyword, Params, Value, ValueKind};

/// What stands before the arguments of an application.
pub enum Callee {
    Macro { definition: Bind<Value>, indices: Vec<Index> },
    Func { func: Func, params: Params },
}

/// A function is well formed if what stands in its angle brackets is.
pub fn callee<'p>(cx: &mut Elaborator<'p>, function: &'p Function, span: Span) -> Checked<Callee> {
    let payload = |cx: &mut Elaborator<'p>, written: &'p Option<ir::Type>| {
        written
            .as_ref()
            .map_or_else(|| Ok(Params::none()), |written| ty(cx, written).map(Params::Payload))
    };
    let at = |cx: &Elaborator, indices| {
        index_args(cx, indices, span).map(|indices| Params::Indices(indices.into()))
    };
    let (func, params) = match function {
        Function::Some(ty) => (Func::Some, payload(cx, ty)?),
        Function::None(ty) => (Func::None, payload(cx, ty)?),
        Function::Builtin(builtin) => (Func::Builtin(*builtin), Params::none()),
        Function::DhCombineOf(names) => {
            let (base, exponent) = (
                name_of_kind(cx, &names[0], Keyword::Dh)?,
                name_of_kind(cx, &names[1], Keyword::Dh)?,
            );
            (Func::Builtin(Builtin::DhCombine), Params::Halves { base, exponent })
        }
        Function::Uninterpreted(id) => (Func::Uninterpreted(*id), Params::none()),
        Function::Macro(id, indices) => {
            let Entry::Macro(definition) = *cx.scope().get(*id) else {
                unreachable!("a macro is used only after its declaration")
            };
            return Ok(Callee::Macro {
                definition,
                indices: macro_indices(cx, *id, indices, span)?,
            });
        }
        Function::Construct { ty, indices } => (Func::Construct(*ty), at(cx, indices)?),
        Function::Project { ty, field, indices } => (Func::Project(*ty, *field), at(cx, indices)?),
        Function::Variant { ty, variant, indices } => {
            (Func::Variant(*ty, *variant), at(cx, indices)?)
        }
        Function::IsVariant { ty, variant } => (Func::IsVariant(*ty, *variant), Params::none()),
    };
    Ok(Callee::Func { func, params })
}

fn takes_indices(cx: &Elaborator, id: MemberId) -> bool {
    cx.scope().arity(id).is_some_and(|arity| arity != (0, 0))
}

/// The parameters, with the indices that the program left out.
fn complete(cx: &mut Elaborator, func: Func, params: Params, args: &[Operand]) -> Params {
    let indices = match func {
        _ if params != Params::none() => return params,
        Func::Construct(id) | Func::Variant(id, _) if takes_indices(cx, id) => {
            indices_of_constructor(cx, func, id, args)
        }
        Func::Project(id, _) => indices_of_subject(cx, id, args[0]),
        _ => return params,
    };
    Params::Indices(indices.into())
}

/// An atomic expression that is only mentioned. It must be typable, but its type is not worked out.
pub fn value<'p>(cx: &mut Elaborator<'p>, atomic: &'p Atomic) -> Checked<Value> {
    let formed = match &atomic.kind {
        AtomicKind::Var(var) => {
            let operand = cx.site().operand(*var);
            cx.origins_mut().read.extend(operand.origin);
            views::note_focus(cx, &cx.site().var(*var).name, atomic.span, operand.ty);
            operand.value
        }
        AtomicKind::Unit => Value::unit(),
        AtomicKind::Bool(value) => Value::bool(*value),
        AtomicKind::Int(value) => Value::int(*value),
        AtomicKind::Bytes(bytes) => Value::bytes(bytes),
        AtomicKind::Length(length) => Value::size(*length),
        AtomicKind::Get(of) => name(cx, of)?.value(),
        AtomicKind::GetPublicKey(kind, of) => {
            let name = name_of_kind(cx, of, kind.description().private_key)?;
            Value::new(ValueKind::GetPublicKey { kind: *kind, name })
        }
        AtomicKind::Gkdf(slice, inputs) => Value::gkdf(slice, kdf_inputs(cx, inputs)?),
        // These are the only functions that can refuse their arguments.
        AtomicKind::Apply(
            Function::Builtin(Builtin::And | Builtin::Not | Builtin::BothFacts),
            _,
        )
        | AtomicKind::Apply(Function::None(None), _) => operand_in_spec(cx, atomic)?.value,
        AtomicKind::Apply(
            Function::Construct { ty, indices }
            | Function::Project { ty, indices, .. }
            | Function::Variant { ty, indices, .. },
            _,
        ) if indices.is_empty() && takes_indices(cx, *ty) => operand_in_spec(cx, atomic)?.value,
        AtomicKind::Apply(function, args) => {
            match (callee(cx, function, atomic.span)?, values(cx, args)?) {
                (Callee::Macro { definition, indices }, args) => definition.apply(&indices, &args),
                (Callee::Func { func, params }, args) => Value::apply(func, params, &args),
            }
        }
    };
    cx.bounded(formed)
}

/// [`value`] of each.
pub fn values<'p>(cx: &mut Elaborator<'p>, atomics: &'p [Atomic]) -> Checked<Vec<Value>> {
    atomics.iter().map(|atomic| value(cx, atomic)).collect()
}

pub(super) fn kdf_inputs<'p>(
    cx: &mut Elaborator<'p>,
    [salt, ikm, info]: &'p [Atomic; 3],
) -> Checked<KdfInputs> {
    Ok(KdfInputs { salt: value(cx, salt)?, ikm: value(cx, ikm)?, info: value(cx, info)? })
}

/// ```text
///      a : T
/// ────────────────
/// a : T { ν == a }
/// ```
///
/// So an operand needs no temporary: its type says which value it is, and the context learns the
/// facts of that type.
pub fn operand<'p>(cx: &mut Elaborator<'p>, atomic: &'p Atomic) -> Checked<Operand> {
    let span = atomic.span;
    let typed = match &atomic.kind {
        AtomicKind::Var(var) => Operand { span, ..cx.site().operand(*var) },
        AtomicKind::Apply(function, args) => {
            match (callee(cx, function, span)?, operands(cx, args)?) {
                (Callee::Func { func, params }, args) => {
                    let params = complete(cx, func, params, &args);
                    let is_misfit = |result: &Operand| {
                        matches!(func, Func::Construct(id) | Func::Variant(id, _)
                            if result.ty.unrefined().declaration() != Some(id))
                    };
                    let result = cx.noting_misfit(
                        |cx| application(cx, func, &params, &args, span),
                        |result| result.as_ref().is_ok_and(is_misfit),
                    )?;
                    if is_misfit(&result) {
                        let misfit = Misfit { result: result.value, func, params, args };
                        cx.origins_mut().add_misfit(span, misfit);
                    }
                    result
                }
                (Callee::Macro { definition, indices }, args) => {
                    require_real_indices(cx, &indices, span)?;
                    infer_macro(cx, definition.body, &indices, &args, span)?
                }
            }
        }
        _ => {
            let value = value(cx, atomic)?;
            infer(cx, value, span)?
        }
    };
    selfify(cx, atomic, typed)
}

/// [`operand`] of each, from left to right.
pub fn operands<'p>(cx: &mut Elaborator<'p>, atomics: &'p [Atomic]) -> Checked<Vec<Operand>> {
    atomics.iter().map(|atomic| operand(cx, atomic)).collect()
}

/// An operand that no code computes. It leaves nothing in the context.
pub fn operand_in_spec<'p>(cx: &mut Elaborator<'p>, atomic: &'p Atomic) -> Checked<Operand> {
    cx.scoped(|cx| cx.in_mode(Mode::Spec, |cx| operand(cx, atomic)))
}

/// Refines the type of an atomic expression by which value it is, and tells the context of it.
pub fn selfify(cx: &mut Elaborator, atomic: &Atomic, mut operand: Operand) -> Checked<Operand> {
    let value = cx.bounded(operand.value)?;
    operand.ty = types::normalise(cx, operand.ty.equal_to(value));
    let name = if let AtomicKind::Var(var) = atomic.kind {
        cx.site().var(var).name.as_str()
    } else {
        let before = cx.context.mark();
        types::assume_type(cx, value, operand.ty);
        cx.context.describe_since(before);
        ""
    };
    if value.as_get().is_some() && operand.origin.is_none() {
        operand.origin = Some(cx.origins_mut().add_source(operand.span, operand.ty));
    }
    cx.origins_mut().read.extend(operand.origin);
    views::note_focus(cx, name, operand.span, operand.ty);
    views::record_secrecy(cx, atomic.id, operand.ty);
    Ok(operand)
}
