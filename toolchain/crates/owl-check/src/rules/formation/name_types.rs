//! When a name type is well formed.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{self, KdfCase, KdfTable, LengthConstant, Pattern, Strictness};

use super::atomics::{value, values};
use super::binders::{bind, bind_ghost_indices, bind_ghost_values};
use super::names::indices;
use super::phrases::{prop, ty};
use crate::checker::{Checked, Elaborator, Scopes};
use crate::env::Entry;
use crate::rules::types;
use crate::term::{
    Bind, Case, KeyKind, KeyPosition, NameType, NameTypeKind, Output, Prop, Sorted, Table, Type,
    Value,
};

/// The name type, with `nametype`s unfolded.
pub fn name_type<'p>(cx: &mut Elaborator<'p>, written: &'p ir::NameType) -> Checked<NameType> {
    use ir::NameTypeKind as Written;
    let span = written.span;
    let kind = match &written.kind {
        Written::Dh => NameTypeKind::Dh,
        Written::Nonce(length) => NameTypeKind::Nonce { length: *length },
        Written::Key(kind, payload) => key(cx, *kind, payload)?,
        Written::Aead { payload, aad, key, condition, counter, pattern } => {
            let aad = cx.scoped(|cx| {
                let binders = bind_ghost_values(cx, &[*aad, *key]);
                let kept = prop(cx, condition)?;
                types::require_stable(cx, kept, condition.span).map(|()| kept.bind(&[], &binders))
            })?;
            let payload = key_payload(cx, payload, true)?;
            NameTypeKind::Aead {
                counter: *counter,
                payload,
                aad,
                nonce: injective_pattern(cx, pattern)?,
            }
        }
        Written::Kdf(cases) => {
            NameTypeKind::Kdf { table: table(cx, KeyPosition::Salt, cases, span)? }
        }
        Written::DualKdf(cases) => {
            NameTypeKind::Kdf { table: table(cx, KeyPosition::Ikm, cases, span)? }
        }
        Written::Named { id, indices: written, args } => {
            let (indices, args) = (indices(cx, written, span)?, values(cx, args)?);
            let Entry::NameTypeAlias(definition) = *cx.scope().get(*id) else {
                unreachable!("a nametype is used only after its declaration")
            };
            return cx.bounded(definition.apply(&indices, &args));
        }
    };
    cx.bounded(NameType::new(kind))
}

/// The name type of a derived name. A KDF's output is only as good as random bytes, so that is all
/// that it can be.
pub(super) fn uniform_name_type<'p>(
    cx: &mut Elaborator<'p>,
    written: &'p ir::NameType,
) -> Checked<NameType> {
    let ty = name_type(cx, written)?;
    if ty.row_kind().is_some() {
        return Ok(ty);
    }
    let message = format!(
        "a KDF gives uniformly random bytes, so it cannot make `{}` names",
        ty.keyword().spelling()
    );
    Err(cx.error(Code::WrongKeyKind, written.span, message))
}

fn key<'p>(cx: &mut Elaborator<'p>, kind: KeyKind, payload: &'p ir::Type) -> Checked<NameTypeKind> {
    Ok(NameTypeKind::Key { kind, payload: key_payload(cx, payload, kind.description().encrypts)? })
}

/// ```text
/// T is plain      ⊨ len[T] <= adv, if the key encrypts
/// ────────────────────────────────────────────────────
///                a key may protect T
/// ```
///
/// Encryption is assumed to hide a message, but not its length.
fn key_payload<'p>(
    cx: &mut Elaborator<'p>,
    written: &'p ir::Type,
    is_encrypted: bool,
) -> Checked<Type> {
    let payload = ty(cx, written)?;
    types::require_plain(cx, payload, "a key's payload", written.span)?;
    if is_encrypted {
        types::require_public_length(cx, payload, "what a key encrypts", written.span)?;
    }
    Ok(payload)
}

/// `⊨ pattern(c) == pattern(c') ==> c == c'`. An AEAD is assumed secure only while no nonce
/// repeats.
fn injective_pattern<'p>(cx: &mut Elaborator<'p>, pattern: &'p Pattern) -> Checked<Bind<Value>> {
    cx.scoped(|cx| {
        let ty = Type::ghost().of_length(Value::size(LengthConstant::Counter));
        let first = bind(cx, pattern.counter, ty);
        let nonce = value(cx, &pattern.nonce)?.bind(&[], &[first]);
        let second = cx.context.fresh_value(ty);
        types::assume_type(cx, second, ty);
        let repeats = nonce.of(first).equals(nonce.of(second));
        if repeats != first.equals(second) {
            cx.require(repeats.implies(first.equals(second)), |cx| {
                let message =
                    "this pattern may give the same nonce for two values of the counter".to_owned();
                cx.error(Code::NonceReuse, pattern.nonce.span, message)
            })?;
        }
        Ok(nonce)
    })
}

/// A table is well formed if no two of its cases apply to one call. One output would otherwise have
/// two types.
pub fn table<'p>(
    cx: &mut Elaborator<'p>,
    position: KeyPosition,
    written: &'p KdfTable,
    span: Span,
) -> Checked<Table> {
    cx.scoped(|cx| {
        let binders = bind_ghost_values(cx, &written.binders);
        let mut cases = Vec::new();
        let mut earlier = Prop::truth(false);
        for written in &written.cases {
            let (case, applies) = cx.scoped(|cx| table_case(cx, written))?;
            cx.require(applies.and(earlier).negated(), |cx| {
                let message = "this case may apply together with an earlier one, giving one key \
                               two types"
                    .to_owned();
                Box::new(
                    cx.error(Code::OverlappingCases, written.condition.span, message)
                        .with_step(span, "in this table"),
                )
            })?;
            earlier = earlier.or(applies);
            cases.push(case);
        }
        Ok(Table { position, cases: Bind::over(&[], &binders, &cases.into()) })
    })
}

/// The case, and the proposition that it applies for some indices. A `public` key must protect only
/// what is public, and the inputs must determine each index that an output depends on.
fn table_case<'p>(cx: &mut Elaborator<'p>, written: &'p KdfCase) -> Checked<(Bind<Case>, Prop)> {
    let indices = bind_ghost_indices(cx, &written.indices);
    let condition = prop(cx, &written.condition)?;
    types::require_fixed_case(cx, condition, written.condition.span)?;
    let mut row = Vec::new();
    for &(strictness, ref output) in &written.row {
        let ty = uniform_name_type(cx, output)?;
        if let (Strictness::Public, Some(payload)) = (strictness, ty.payload()) {
            let is_public = types::covering_label(cx, payload).is_public();
            cx.require(condition.implies(is_public), |cx| {
                let message =
                    format!("this key is public, so it cannot protect `{}`", cx.show(payload));
                cx.error(Code::PublicKeySecretPayload, output.span, message)
            })?;
        }
        row.push(Output { strictness, ty });
    }
    let others = cx.context.fresh_indices(indices.len());
    let used = indices
        .iter()
        .zip(&others)
        .filter(|(index, _)| row.iter().any(|output| output.ty.mentions(**index)));
    let agree = Prop::all(used.map(|(index, &other)| index.equals(other)));
    let case = Bind::over(&indices, &[], &Case { condition, row: row.into() });
    cx.require(condition.and(case.at(&others).condition).implies(agree), |cx| {
        let message =
            "this case may apply at two different indices, giving one key two types".to_owned();
        cx.error(Code::OverlappingCases, written.condition.span, message)
    })?;
    Ok((case, condition.for_some(&indices)))
}
