//! When a name type is well formed.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{self, KdfCase, KdfTable, LengthConstant, Pattern, Strictness};

use super::atomics::{value, values};
use super::binders::{bind, bind_ghost_indices, bind_ghost_values};
use super::names::indices;
use super::phrases::{prop, ty};
use crate::checker::{Checked, Elaborator, Scopes};
use crate::faults::SideCondition;
use crate::rules::types;
use crate::term::{
    Bind, Case, Field, Index, KeyKind, KeyPosition, NameType, NameTypeKind, Output, OutputType,
    Prop, Sorted, Table, Type, Value,
};

/// The name type. If it is written as a `nametype`, that is unfolded.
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
        Written::Named { .. } => {
            let folded = folded_name_type(cx, written)?;
            let ty = cx.scope().unfold(&folded);
            return cx.bounded(ty);
        }
    };
    cx.bounded(NameType::new(kind))
}

/// The same, but a `nametype` that names a table stays folded.
fn folded_name_type<'p>(cx: &mut Elaborator<'p>, written: &'p ir::NameType) -> Checked<OutputType> {
    let ir::NameTypeKind::Named { id, indices: written_indices, args } = &written.kind else {
        return name_type(cx, written).map(OutputType::Unfolded);
    };
    let (indices, args) = (indices(cx, written_indices, written.span)?, values(cx, args)?);
    Ok(cx.scope().use_alias(*id, &indices, &args))
}

/// The name type of a derived name. A KDF's output is only as good as random bytes, so that is all
/// that it can be.
pub(super) fn uniform_name_type<'p>(
    cx: &mut Elaborator<'p>,
    written: &'p ir::NameType,
) -> Checked<NameType> {
    let ty = name_type(cx, written)?;
    require_uniform(cx, ty, written.span).map(|()| ty)
}

fn require_uniform(cx: &Elaborator, ty: NameType, span: Span) -> Checked<()> {
    if ty.row_kind().is_some() {
        return Ok(());
    }
    let message = format!(
        "a KDF gives uniformly random bytes, so it cannot make `{}` names",
        ty.keyword().spelling()
    );
    Err(cx.error(Code::WrongKeyKind, span, message))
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
            earlier =
                if SideCondition::DisjointCases.is_off() { earlier } else { earlier.or(applies) };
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
        let ty = folded_name_type(cx, output)?;
        let unfolded = cx.scope().unfold(&ty);
        cx.bounded(unfolded)?;
        require_uniform(cx, unfolded, output.span)?;
        if let (Strictness::Public, Some(payload)) = (strictness, unfolded.payload())
            && !SideCondition::PublicOutput.is_off()
        {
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
    let outputs: Vec<_> = row.iter().flat_map(Field::terms).collect();
    let is_used = |index: Index| outputs.iter().any(|part| part.mentions(index.into()));
    let used = indices.iter().zip(&others).filter(|(index, _)| is_used(**index));
    let agree = Prop::all(used.map(|(index, &other)| index.equals(other)));
    let case = Bind::over(&indices, &[], &Case { condition, row: row.into() });
    cx.require(condition.and(case.at(&others).condition).implies(agree), |cx| {
        let message =
            "this case may apply at two different indices, giving one key two types".to_owned();
        cx.error(Code::OverlappingCases, written.condition.span, message)
    })?;
    Ok((case, condition.for_some(&indices)))
}
