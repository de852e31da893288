//! The indices that a constructor, a projection, `parse` or `pack` leaves out.
//!
//! A field of the type `Name(k<?>)` that is given a `Name(k<i>)` *suggests* `i`: the two stand at
//! the same place of the same declaration. So does the type that the statement must have.
//!
//! No proof rests on the choice. It is among the indices that the program could have written there,
//! it means nothing at run time, and the rule is then applied as if it had been written.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::MemberId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::values_of;
use super::subtyping::has_type;
use crate::checker::{Checked, Judge, Scopes};
use crate::env::Entry;
use crate::rules::types;
use crate::site::{Mode, Operand};
use crate::term::{Bind, Func, Index, PropKind, Sorted, Term, Type, TypeKind, Variable};

/// How many choices of a constructor's indices are compared, at most.
const CHOICES: usize = 64;

/// A declaration, and a position among its indices.
type Place = (MemberId, usize);

/// Each index that is given to a declaration in the term, or in what it abbreviates.
fn uses(cx: &Judge, term: impl Into<Term>) -> FxHashSet<(Place, Index)> {
    let (mut found, mut seen) = (FxHashSet::default(), FxHashSet::default());
    let mut waiting = vec![term.into()];
    while let Some(term) = waiting.pop() {
        term.visit(&mut |part| {
            let is_new = part.level() > 0 && seen.insert(part);
            if is_new && let Some((id, indices)) = instance(part) {
                found.extend(indices.iter().enumerate().map(|(at, &index)| ((id, at), index)));
                waiting.extend(meaning(cx, part));
            }
            is_new
        });
    }
    found
}

fn instance(term: Term) -> Option<(MemberId, &'static [Index])> {
    match term {
        Term::Name(name) => name.as_declared(),
        Term::Type(ty) => ty.as_named(),
        Term::Prop(prop) => match prop.kind() {
            PropKind::Happened { def: id, indices, .. }
            | PropKind::Predicate { id, indices, .. } => Some((*id, indices)),
            _ => None,
        },
        _ => None,
    }
}

/// What an abbreviation of a type, or a predicate, stands for.
fn meaning(cx: &Judge, term: Term) -> Option<Term> {
    match term {
        _ if !term.is_closed() => None,
        Term::Type(ty) => Some(cx.scope().expand(ty).into()),
        Term::Prop(prop) => {
            let PropKind::Predicate { id, indices, args } = prop.kind() else { return None };
            let Entry::Predicate(definition) = cx.scope().get(*id) else { return None };
            Some(definition.apply(indices, args).into())
        }
        _ => None,
    }
}

/// The indices that the program has words for, oldest first.
fn in_scope(cx: &Judge) -> Vec<Index> {
    let named = cx.context.variables().iter().filter(|slot| !slot.name.is_empty());
    let as_index = |variable| if let Variable::Index(it) = variable { Some(it) } else { None };
    named.filter_map(|slot| as_index(slot.variable)).collect()
}

/// The indices in scope that stand in `given` where `unknown` stands in `wanted`.
fn suggested(cx: &Judge, unknown: Index, wanted: Type, given: Type) -> Vec<Index> {
    let (wanted, given) = (uses(cx, wanted), uses(cx, given));
    let is_suggested = |&index: &Index| {
        given.iter().any(|&(place, it)| it == index && wanted.contains(&(place, unknown)))
    };
    in_scope(cx).into_iter().filter(is_suggested).collect()
}

/// For each index of the struct or enum, those that the type has there.
fn suggested_by(cx: &Judge, id: MemberId, ty: Option<Type>) -> Vec<Vec<Index>> {
    let (given, known) = (ty.map(|ty| uses(cx, ty)).unwrap_or_default(), in_scope(cx));
    let (sessions, parties) = cx.scope().arity(id).unwrap_or_default();
    let at = |position| {
        let is_there = |&index: &Index| given.contains(&((id, position), index));
        known.iter().copied().filter(is_there).collect()
    };
    (0..sessions + parties).map(at).collect()
}

/// The indices of a struct that is taken apart: those of the subject's type. Any will do for plain
/// bytes, since a format does not depend on them.
pub fn indices_of_subject(cx: &Judge, id: MemberId, subject: Operand) -> Vec<Index> {
    let any = in_scope(cx).first().copied();
    let each = suggested_by(cx, id, Some(subject.ty)).into_iter();
    each.filter_map(|suggested| suggested.first().copied().or(any)).collect()
}

/// The types that the arguments of a constructor must have.
fn places(cx: &Judge, func: Func, id: MemberId, indices: &[Index], args: &[Operand]) -> Vec<Type> {
    let Func::Variant(_, position) = func else {
        return cx.scope().field_types(id, indices, &values_of(args));
    };
    let variants = cx.scope().variants(Type::named(id, indices));
    Vec::from_iter(variants.and_then(|variants| variants[position].payload))
}

/// The indices of the struct or enum `id`, for its constructor `func`: the likeliest under which the
/// arguments fit, in all their cases or else in some. If they never do, the result is plain data
/// whatever the indices are.
pub fn indices_of_constructor(
    cx: &mut Judge,
    func: Func,
    id: MemberId,
    args: &[Operand],
) -> Vec<Index> {
    let mut choices = combinations(&options(cx, func, id, args));
    for fits in [has_type, may_have_type].into_iter().filter(|_| choices.len() > 1) {
        let mut known = FxHashMap::default();
        let fitting = choices.iter().find(|indices| {
            let mut fields = places(cx, func, id, indices, args).into_iter().zip(args).enumerate();
            fields.all(|(position, (ty, &arg))| {
                *known.entry((position, ty)).or_insert_with(|| cx.scoped(|cx| fits(cx, arg, ty)))
            })
        });
        if let Some(indices) = fitting {
            return indices.clone();
        }
    }
    choices.swap_remove(0)
}

fn may_have_type(cx: &mut Judge, arg: Operand, wanted: Type) -> bool {
    !types::in_every_leaf(cx, arg.ty, |cx, ty| !has_type(cx, Operand { ty, ..arg }, wanted))
}

/// For each index of a constructor, those that are suggested, with the likeliest first. Where none
/// is, they are all that are in scope, from the newest on.
fn options(cx: &mut Judge, func: Func, id: MemberId, args: &[Operand]) -> Vec<Vec<Index>> {
    let expected = suggested_by(cx, id, cx.site().expected);
    cx.scoped(|cx| {
        let unknowns = cx.context.fresh_indices(expected.len());
        let fields = places(cx, func, id, &unknowns, args);
        let rank = |(unknown, expected): (Index, Vec<Index>)| {
            let by_field = fields.iter().zip(args);
            let votes = by_field.flat_map(|(&field, arg)| suggested(cx, unknown, field, arg.ty));
            let votes = Vec::from_iter(votes);
            let support = |index: &Index| {
                (expected.contains(index), votes.iter().filter(|&vote| vote == index).count())
            };
            let mut ranked = in_scope(cx);
            ranked.retain(|it| support(it) > (false, 0) || expected.len() + votes.len() == 0);
            ranked.sort_by_key(support);
            ranked.reverse();
            ranked
        };
        unknowns.iter().copied().zip(expected).map(rank).collect()
    })
}

/// The likeliest [`CHOICES`] ways to take one of each. Those that take an index twice come last,
/// since `pack` would hide both uses at once.
fn combinations(options: &[Vec<Index>]) -> Vec<Vec<Index>> {
    let mut all = vec![(0, Vec::new())];
    for option in options {
        let extended = all.iter().flat_map(|(cost, chosen): &(usize, Vec<Index>)| {
            option.iter().enumerate().map(move |(rank, &index)| {
                let penalty = if chosen.contains(&index) { CHOICES } else { 0 };
                (cost + rank + penalty, [&chosen[..], &[index]].concat())
            })
        });
        all = extended.collect();
        all.sort_by_key(|&(cost, _)| cost);
        all.truncate(CHOICES);
    }
    all.into_iter().map(|(_, chosen)| chosen).collect()
}

/// The index that `pack` hides. It is the one that an expected `exists` suggests. Without that, it
/// is the one in the operand's type, apart from those that say which party is running. Any will do
/// for a type that has none.
pub fn packed_index(cx: &mut Judge, packed: Operand, span: Span) -> Checked<Index> {
    let expected = cx.site().expected;
    let suggestions = cx.scoped(|cx| expected.map(|ty| suggested_for_pack(cx, ty, packed.ty)));
    let suggestions = suggestions.unwrap_or_default();
    let mut possible = in_scope(cx);
    let newest = *possible.last().expect("the resolver wants an index in scope");
    possible.retain(|&index| packed.ty.unrefined().mentions(index));
    possible.retain(|index| suggestions.contains(index) || suggestions.is_empty());
    if let (Mode::Run(here), [_, _, ..]) = (cx.site().mode, &possible[..]) {
        let others =
            Vec::from_iter(possible.iter().copied().filter(|it| !here.indices().contains(it)));
        possible = if others.is_empty() { possible } else { others };
    }
    match possible[..] {
        [] => Ok(newest),
        [only] => Ok(only),
        _ => {
            let choices = cx.printer().show_all(&possible);
            let message = format!("this `pack` could hide any of the indices `{choices}`");
            let help = format!("say which, as in `pack<{}>(…)`", cx.show(possible[0]));
            Err(Box::new(cx.error(Code::IndexCount, span, message).with_help(help)))
        }
    }
}

/// What is suggested by each `exists` in the expected type whose body starts with as many more as
/// `packed` does. Adds variables to the context.
fn suggested_for_pack(cx: &mut Judge, expected: Type, packed: Type) -> Vec<Index> {
    let depth = |ty: Type| {
        let inner = |body: &Bind<Type>| body.body.unrefined().as_exists();
        std::iter::successors(ty.unrefined().as_exists(), inner).count()
    };
    let (mut found, mut waiting) = (Vec::new(), vec![expected]);
    while let Some(ty) = waiting.pop().filter(|_| cx.spend(1).is_ok()) {
        match *cx.scope().head(ty).kind() {
            TypeKind::Exists { body } => {
                let unknown = cx.context.fresh_index();
                let body = body.at(&[unknown]);
                if depth(body) == depth(packed) {
                    found.extend(suggested(cx, unknown, body, packed));
                } else {
                    waiting.push(body);
                }
            }
            TypeKind::If { then, otherwise, .. } => waiting.extend([then, otherwise]),
            TypeKind::Option { payload } => waiting.push(payload),
            _ => {}
        }
    }
    found
}
