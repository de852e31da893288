//! What the tables say of a derived name that a goal or a corruption rule spells out.
//!
//! The name type that is written in `KDF<…>` is only a claim, so it is not read here. The table of
//! a secret key says what the output is, as it does in the rule for `kdf`. That holds whether or
//! not a def makes the call: the KDF is a pseudorandom function of that key. But some def may reach
//! the same bytes by another case, so a table is not read
//!
//! - if it is an `odh`'s, and the salt may be a secret key, whose table then decides alone;
//! - if it may say something else of a salt that HKDF takes for this one.

use owl_resolve::ir::{Slice, Strictness};
use rustc_hash::FxHashSet;

use super::lasting::held_all_along;
use super::secrecy::for_some_fresh;
use crate::checker::{Judge, Scopes};
use crate::env::Entry;
use crate::rules::{primitives, types};
use crate::term::*;

/// The steps of fuel that one table costs.
const TABLE_COST: u64 = 100;

/// A key that may stand among the inputs of a call.
struct Key {
    value: Value,
    table: Table,
    /// Implies that it is this key, that it is secret, and that its table counts.
    is_secret: Prop,
}

/// What one case of one key's table says of an output.
struct Reading {
    applies: Prop,
    strictness: Strictness,
    ty: NameType,
}

/// Implies that the output cannot be computed from public values, and is not marked `public`.
pub fn is_hidden(cx: &mut Judge, slice: &Slice, inputs: KdfInputs) -> Prop {
    for_some_fresh(cx, |cx| {
        let found = readings(cx, slice, inputs).into_iter();
        Prop::any(found.filter(|it| it.strictness != Strictness::Public).map(|it| it.applies))
    })
}

/// Implies that it is a `strict` output of a secret key, and was so before any name was lost. So
/// nobody could steal it.
pub fn is_strict(cx: &mut Judge, slice: &Slice, inputs: KdfInputs) -> Prop {
    for_some_fresh(cx, |cx| {
        let found = readings(cx, slice, inputs).into_iter();
        let strict = found.filter(|it| it.strictness == Strictness::Strict);
        Prop::any(strict.map(|it| held_all_along(cx.scope(), it.applies)))
    })
}

/// The name that the value is written as.
pub fn name_of(value: Value) -> Option<Name> {
    match value.kind() {
        ValueKind::Gkdf { slice, inputs } => {
            Some(Name::new(NameKind::Derived { slice: slice.clone(), ty: None, inputs: *inputs }))
        }
        _ => value.as_get(),
    }
}

/// Adds a variable to the context for each index of a case or of an `odh`.
fn readings(cx: &mut Judge, slice: &Slice, inputs: KdfInputs) -> Vec<Reading> {
    let mut keys = named_keys(cx, inputs.salt, KeyPosition::Salt);
    let mut pieces = vec![inputs.ikm];
    while let Some(piece) = pieces.pop().filter(|_| cx.spend(1).is_ok()) {
        match piece.as_concat() {
            Some(halves) => pieces.extend(halves),
            None if piece.as_power().is_some() => keys.extend(shared_keys(cx, piece, inputs.salt)),
            None => keys.extend(named_keys(cx, piece, KeyPosition::Ikm)),
        }
    }
    let mut found = Vec::new();
    for Key { value, table, is_secret } in keys {
        if cx.spend(TABLE_COST).is_err() {
            break;
        }
        let cases = table.cases_for(table.position.other(inputs), inputs.info, value);
        let cases =
            Vec::from_iter(cases.iter().map(|it| it.at(&cx.context.fresh_indices(it.indices))));
        let is_unambiguous = table.position == KeyPosition::Salt
            || cx.scoped(|cx| {
                cx.context.assume(is_secret.and(Prop::any(cases.iter().map(|it| it.condition))));
                primitives::is_free_of_twins(cx, &table, value, inputs)
            });
        for case in cases.into_iter().filter(|_| is_unambiguous) {
            // Cut in another way, the slice could overlap a public one.
            if case.kinds().starts_with(&slice.kinds[..=slice.pick]) {
                let Output { strictness, ref ty } = case.row[slice.pick];
                let (applies, ty) = (is_secret.and(case.condition), cx.scope().unfold(ty));
                found.push(Reading { applies, strictness, ty });
            }
        }
    }
    found
}

fn named_keys(cx: &mut Judge, value: Value, position: KeyPosition) -> Vec<Key> {
    let Some(name) = name_of(value).map(|name| cx.scope().follow(name)) else { return Vec::new() };
    let types = match name.as_derived() {
        None => Vec::from_iter(cx.scope().name_type(name).map(|ty| (ty, name.secret()))),
        Some((slice, inputs)) => {
            let typed = |Reading { applies, strictness, ty }| match strictness {
                Strictness::Strict => Some((ty, applies)),
                Strictness::Unmarked => Some((ty, applies.and(name.secret()))),
                Strictness::Public => None,
            };
            readings(cx, slice, inputs).into_iter().filter_map(typed).collect()
        }
    };
    let key = |(ty, is_secret): (NameType, Prop)| {
        let table = ty.table().filter(|table| table.position == position)?.clone();
        Some(Key { value, table, is_secret })
    };
    types.into_iter().filter_map(key).collect()
}

/// Follows if the value is a secret key: something that it is made from is secret.
fn may_be_key(cx: &mut Judge, value: Value) -> Prop {
    let scope = cx.scope();
    let exponent = |key: Value| {
        let is_exponent = |&name: &Name| scope.name_type(name).map(NameType::keyword);
        key.as_get().filter(|name| is_exponent(name) == Some(Keyword::Dh))
    };
    let owner = |element: Value| element.as_dh_public_key().and_then(exponent);
    let (mut secrets, mut variables) = (Vec::new(), Vec::new());
    let (mut waiting, mut seen) = (vec![value], FxHashSet::default());
    while let Some(part) = waiting.pop() {
        let halves = part.as_power().and_then(|[base, key]| owner(base).zip(exponent(key)));
        match *part.kind() {
            _ if !seen.insert(part) || owner(part).is_some() => {}
            _ if let Some((first, second)) = halves => {
                secrets.push(first.secret().and(second.secret()));
            }
            ValueKind::Get { name } => match scope.follow(name).as_derived() {
                Some((_, inputs)) => waiting.extend(inputs.all()),
                None => secrets.push(name.secret()),
            },
            ValueKind::Gkdf { inputs, .. } => waiting.extend(inputs.all()),
            ValueKind::Apply { func: Func::Project(..), .. } => variables.push(part),
            ValueKind::Apply { ref args, .. } => waiting.extend(args),
            ValueKind::Free { .. } | ValueKind::Bound { .. } | ValueKind::Payload { .. } => {
                variables.push(part);
            }
            ValueKind::Unit | ValueKind::Bool { .. } | ValueKind::Int { .. } => {}
            ValueKind::Bytes { .. } | ValueKind::Length { .. } => {}
            ValueKind::GetPublicKey { .. } => {}
        }
    }
    secrets.extend(
        variables.into_iter().map(|it| types::label_of_value(cx, it).is_public().negated()),
    );
    Prop::any(secrets).and(name_of(value).map_or(Prop::truth(true), Name::secret))
}

/// An `odh` stands in the module of its names. It says nothing where the salt is a secret key.
fn shared_keys(cx: &mut Judge, piece: Value, salt: Value) -> Vec<Key> {
    let mut modules = std::collections::BTreeSet::new();
    piece.visit(&mut |term| {
        if let Term::Name(name) = term {
            let base = cx.scope().follow(name).as_declared();
            modules.extend(base.map(|(id, _)| cx.scope().home(id)));
        }
        true
    });
    let declared = Vec::from_iter(modules.into_iter().flat_map(|module| cx.scope().odh(module).0));
    let (mut keys, salt_is_no_key) = (Vec::new(), may_be_key(cx, salt).negated());
    for id in declared.into_iter().map(|it| it.id) {
        let Entry::Odh(odh) = cx.scope().get(id).clone() else { continue };
        let indices = cx.context.fresh_indices(odh.names.indices);
        let [first, second] = odh.names.at(&indices);
        let value = first.shared_with(second);
        let is_secret = piece.equals(value).and(first.secret()).and(second.secret());
        let is_secret = is_secret.and(salt_is_no_key);
        keys.push(Key { value, table: odh.table.at(&indices), is_secret });
    }
    keys
}
