//! Terms with their predicates and type abbreviations spelled out, for the report.

use owl_resolve::ir::MemberId;

use crate::env::{Entry, Scope};
use crate::term::{PropKind, Sorted, Term, TypeKind};

/// Definitions within definitions can double a term at each level.
const MOST_USES: usize = 500;

/// The predicate or the abbreviation that the term is a use of, and what that use stands for.
pub fn definition_behind(scope: Scope, term: Term) -> Option<(MemberId, Term)> {
    match term {
        Term::Prop(prop)
            if let PropKind::Predicate { id, indices, args } = prop.kind()
                && let Entry::Predicate(definition) = scope.get(*id) =>
        {
            Some((*id, definition.apply_under_binders(indices, args).into()))
        }
        Term::Type(ty)
            if let TypeKind::Named { id, indices } = ty.kind()
                && let Entry::TypeAlias(definition) = scope.get(*id) =>
        {
            Some((*id, definition.apply_under_binders(indices, &[]).into()))
        }
        _ => None,
    }
}

/// An equivalent term without predicates and type abbreviations, unless it has very many.
pub fn unfolded<T: Sorted>(scope: Scope, term: T) -> T {
    unfold(scope, term, &mut { MOST_USES })
}

fn unfold<T: Sorted>(scope: Scope, term: T, uses_left: &mut usize) -> T {
    term.replace(&mut |part| {
        let (_, body) = definition_behind(scope, part)?;
        *uses_left = uses_left.checked_sub(1)?;
        Some(match body {
            Term::Prop(prop) => unfold(scope, prop, uses_left).into(),
            Term::Type(ty) => unfold(scope, ty, uses_left).into(),
            _ => unreachable!("a definition is of a proposition or of a type"),
        })
    })
}
