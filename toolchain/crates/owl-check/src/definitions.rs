//! The predicates and type abbreviations in the report. To change one is to change what is proved,
//! so the report spells each out: in a result type that uses it, or else on its own.

use owl_resolve::ir::{Decl, DeclKind, MemberId};
use rustc_hash::FxHashSet;

use crate::Definition;
use crate::checker::Checker;
use crate::env::{Entry, Scope};
use crate::reading::Reading;
use crate::rules::{formation, types};
use crate::schedule::Scheduler;
use crate::term::{Prop, PropKind, Term, Type};

/// A result type that would grow longer than this is left as it is written.
const LONGEST_TYPE: usize = 400;

/// The type with its predicates and abbreviations spelled out, if that is short enough to read.
fn spelled_out(cx: &Checker, ty: Type) -> Option<String> {
    let text = cx.printer().at_length().show(types::unfolded(cx.scope(), ty));
    (text.len() <= LONGEST_TYPE).then_some(text)
}

/// A result type, as the report shows it. The definitions that it spells out are added to `shown`.
pub fn guarantee(cx: &Checker, ty: Type, shown: &mut FxHashSet<MemberId>) -> String {
    let Some(text) = spelled_out(cx, ty) else { return cx.printer().at_length().show(ty) };
    note_uses(cx.scope(), ty.into(), shown);
    text
}

fn note_uses(scope: Scope, term: Term, shown: &mut FxHashSet<MemberId>) {
    term.visit(&mut |part| {
        if let Some((id, body)) = types::definition_behind(scope, part)
            && shown.insert(id)
        {
            note_uses(scope, body, shown);
        }
        // The name type of a derived name is not printed.
        !matches!(part, Term::NameType(_))
    });
}

/// Those of the running program that are not `shown` in a result type.
pub fn others<'p>(
    reading: &Reading<'p>,
    scheduler: &Scheduler<'p>,
    shown: &FxHashSet<MemberId>,
) -> Vec<Definition> {
    let decls = reading.program.concrete_decls().into_iter();
    let hidden = decls.filter(|decl| decl.member().is_some_and(|id| !shown.contains(&id)));
    hidden.filter_map(|decl| definition(scheduler, decl)).collect()
}

fn definition<'p>(scheduler: &Scheduler<'p>, decl: &'p Decl) -> Option<Definition> {
    let (id, indices, params) = match &decl.kind {
        DeclKind::Predicate { id, indices, params, .. } => (*id, indices, &params[..]),
        DeclKind::Type { id, indices, definition: Some(_) } => (*id, indices, &[][..]),
        _ => return None,
    };
    let mut cx = scheduler.checker_at_end(decl);
    let indices = formation::bind_ghost_indices(&mut cx, indices);
    let args = formation::bind_ghost_values(&mut cx, params);
    let used: Term = match cx.scope().get(id) {
        Entry::Predicate(_) => {
            Prop::new(PropKind::Predicate { id, indices: indices.into(), args: args.into() }).into()
        }
        _ => Type::named(id, &indices).into(),
    };
    let (_, body) = types::definition_behind(cx.scope(), used)?;
    let text = cx.printer().at_length().show(body);
    Some(Definition { name: cx.show(used), span: decl.span, text })
}
