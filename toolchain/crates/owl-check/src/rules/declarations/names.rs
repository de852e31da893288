//! The declarations of names, of name types and of `odh` tables.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{self, Indices, KdfTable, MemberId, NameBody, NameExpr, Var};
use rustc_hash::FxHashSet;

use super::Declared;
use super::flow_axioms::flow_axioms;
use crate::checker::{Checked, Elaborator};
use crate::env::{Entry, NameTypeAlias, Odh, OdhUse, Scope};
use crate::faults::SideCondition;
use crate::rules::formation;
use crate::term::*;

/// A base name gives the axioms of [`flow_axioms`]. An abbreviation that completes an abstract name
/// gives the axioms that the two have one value and one label, since earlier declarations still
/// speak of the abstract one.
pub fn name<'p>(
    cx: &mut Elaborator<'p>,
    id: MemberId,
    indices: &Indices,
    body: &'p NameBody,
    span: Span,
) -> Checked<Declared> {
    let indices = formation::bind_indices(cx, indices);
    let name = Name::declared(id, &indices);
    let (entry, axioms) = match body {
        NameBody::Abstract => (Entry::AbstractName, Vec::new()),
        NameBody::Base { ty, localities } => {
            let ty = formation::name_type(cx, ty)?;
            let holders = localities
                .iter()
                .map(|at| formation::locality(cx, at))
                .collect::<Checked<Vec<_>>>()?;
            let holders = Bind::over(&indices, &[], &holders.into());
            (Entry::BaseName { ty: ty.bind(&indices, &[]), holders }, flow_axioms(cx, name, ty))
        }
        NameBody::Abbreviation { params, target } => {
            let is_completion = matches!(cx.scope().get(id), Entry::AbstractName);
            if is_completion && !params.is_empty() {
                let message = format!("`{}` was declared without value parameters", cx.path(id));
                return Err(cx.error(Code::CompletionMismatch, span, message));
            }
            let params = formation::bind_ghost_values(cx, params);
            let target = formation::name(cx, target)?;
            let axioms =
                if is_completion { completion(cx, id, name, target, span)? } else { Vec::new() };
            (Entry::NameAlias(target.bind(&indices, &params)), axioms)
        }
    };
    Ok(Declared {
        axioms: axioms.into_iter().map(|axiom| axiom.for_all(&indices)).collect(),
        ..entry.into()
    })
}

fn completion(
    cx: &Elaborator,
    id: MemberId,
    name: Name,
    target: Name,
    span: Span,
) -> Checked<Vec<Prop>> {
    let flaw = match target.as_derived() {
        // A def could have given that name to any bytes that equal it, whatever its name type turns
        // out to be.
        Some(_) if cx.scope().has_bodies() => "once a def has a body",
        // An abstract name is taken never to be guessed, and a short slice can be.
        Some((slice, _)) if is_short(slice_length(slice)) => "of under 16 bytes",
        _ => {
            let (ours, theirs) = (name.label(), target.label());
            return Ok(vec![
                name.value().equals(target.value()),
                ours.flows_to(theirs),
                theirs.flows_to(ours),
            ]);
        }
    };
    Err(cx.error(
        Code::CompletionMismatch,
        span,
        format!("`{}` cannot turn out to be a derived name {flaw}", cx.path(id)),
    ))
}

/// A `nametype` abbreviates its body, and claims nothing.
pub fn name_type<'p>(
    cx: &mut Elaborator<'p>,
    indices: &Indices,
    params: &[Var],
    body: &'p ir::NameType,
) -> Checked<Declared> {
    let indices = formation::bind_indices(cx, indices);
    let params = formation::bind_ghost_values(cx, params);
    let body = formation::name_type(cx, body)?;
    Ok(Entry::NameTypeAlias(NameTypeAlias::new(&indices, &params, body)).into())
}

/// An `odh` gives a table to the secret of two `DH` names, and adds its cases to the meaning of
/// `in_odh`.
pub fn odh<'p>(
    cx: &mut Elaborator<'p>,
    id: MemberId,
    indices: &Indices,
    [first, second]: &'p [NameExpr; 2],
    table: &'p KdfTable,
    span: Span,
) -> Checked<Declared> {
    let indices = formation::bind_indices(cx, indices);
    let (first, second) = (
        formation::name_of_kind(cx, first, Keyword::Dh)?,
        formation::name_of_kind(cx, second, Keyword::Dh)?,
    );
    let table = formation::table(cx, KeyPosition::Ikm, table, span)?;
    let odh = Odh {
        names: Bind::over(&indices, &[], &[first, second]),
        table: Bind::over(&indices, &[], &table),
    };
    if !SideCondition::OneOdhTable.is_off() {
        require_one_table(cx, odh.names, &indices, span)?;
    }

    let ([salt, secret, info], key) = (cx.context.fresh_ghosts(), first.shared_with(second));
    let applies = Prop::any(table.cases_for(salt, info, key).iter().map(|case| {
        let own = cx.context.fresh_indices(case.indices);
        case.at(&own).condition.for_some(&own)
    }));
    if speaks_of_odh(cx.scope(), applies) {
        let message =
            "the conditions of an `odh` define `in_odh`, so they cannot use it".to_owned();
        return Err(cx.error(Code::CircularOdh, span, message));
    }
    let prop = secret.equals(key).and(applies).for_some(&indices).bind(&[], &[salt, secret, info]);
    Ok(Declared { odh_use: Some(OdhUse { id, span, prop }), ..Entry::Odh(odh).into() })
}

/// No Diffie-Hellman secret has two tables: not from two declarations, nor from two instances of
/// one.
fn require_one_table(
    cx: &mut Elaborator,
    names: Bind<[Name; 2]>,
    indices: &[Index],
    span: Span,
) -> Checked<()> {
    let [x, y] = names.at(indices).map(Name::value);
    let is_same = |theirs: [Name; 2]| {
        let [a, b] = theirs.map(Name::value);
        x.equals(a).and(y.equals(b)).or(x.equals(b).and(y.equals(a)))
    };
    let others = cx.context.fresh_indices(indices.len());
    cx.require(is_same(names.at(&others)).implies(Index::all_equal(indices, &others)), |cx| {
        let message =
            "two instances of this `odh` may share their secret, giving it two tables".to_owned();
        cx.error(Code::OverlappingCases, span, message)
    })?;
    for earlier in cx.scope().odh(cx.site().module).0 {
        let &Entry::Odh(Odh { names: theirs, .. }) = cx.scope().get(earlier.id) else { continue };
        // Base names of different declarations differ, so most pairs need no question.
        if declarations(theirs.body) != declarations(names.body) {
            continue;
        }
        let others = cx.context.fresh_indices(theirs.indices);
        cx.require(is_same(theirs.at(&others)).negated(), |cx| {
            let message = format!("this `odh` may share its secret with `{}`", cx.path(earlier.id));
            Box::new(
                cx.error(Code::OverlappingCases, span, message)
                    .with_step(earlier.span, "declared here"),
            )
        })?;
    }
    Ok(())
}

/// Of two `DH` names, in no particular order. They are base names, with abbreviations unfolded.
fn declarations(names: [Name; 2]) -> [Option<MemberId>; 2] {
    let [first, second] = names.map(|name| name.as_declared().map(|(id, _)| id));
    [first.min(second), first.max(second)]
}

fn speaks_of_odh(scope: Scope, prop: Prop) -> bool {
    let (mut waiting, mut seen, mut found) = (vec![prop], FxHashSet::default(), false);
    while let Some(prop) = waiting.pop() {
        prop.visit(&mut |term| {
            let Term::Prop(part) = term else { return true };
            found |= matches!(part.kind(), PropKind::InOdh { .. });
            if let PropKind::Predicate { id, .. } = *part.kind()
                && let (true, Entry::Predicate(definition)) = (seen.insert(id), scope.get(id))
            {
                waiting.push(definition.body);
            }
            true
        });
    }
    found
}
