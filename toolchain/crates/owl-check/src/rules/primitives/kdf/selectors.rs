//! The hints that a call may give. The rule finds its cases without them, but one that cannot be
//! right is an error.

use owl_diagnostics::{Code, count};
use owl_resolve::ir::Selector;

use super::{Call, errors};
use crate::checker::{Checked, Elaborator, Judge};
use crate::env::Entry;
use crate::rules::formation;
use crate::term::*;

/// The cases that a call names for a key in the salt, and for one in the key material.
#[derive(Clone, Copy)]
pub struct Selectors<'a> {
    pub salt: &'a [Selector],
    pub ikm: &'a [Selector],
}

/// Checks those that name an `odh`, and gives the indices that any selector names.
pub(super) fn check(cx: &Elaborator, call: Call) -> Checked<Vec<Index>> {
    let mut named = Vec::new();
    for selector in call.selectors.salt.iter().chain(call.selectors.ikm) {
        named.extend(cx.site().indices(selector.indices.iter().copied()));
        let Some((id, indices)) = &selector.odh else { continue };
        let Entry::Odh(odh) = cx.scope().get(*id) else {
            unreachable!("the resolver checks kinds")
        };
        let Some(case) = odh.table.body.cases.body.get(selector.case) else {
            let message = format!("`{}` has no case {}", cx.path(*id), selector.case);
            return Err(cx.error(Code::KdfSelector, call.span, message));
        };
        check_case(cx, call, selector, case)?;
        named.extend(formation::indices(cx, indices, call.span)?);
    }
    Ok(named)
}

/// Checks the others, against the table of a key that the call has. One that is out of range may be
/// meant for a key of another case.
pub(super) fn check_against(cx: &Judge, call: Call, table: &Table) -> Checked<()> {
    let selectors = match table.position {
        KeyPosition::Salt => call.selectors.salt,
        KeyPosition::Ikm => call.selectors.ikm,
    };
    for selector in selectors.iter().filter(|selector| selector.odh.is_none()) {
        let case = table.cases.body.get(selector.case);
        case.map_or(Ok(()), |case| check_case(cx, call, selector, case))?;
    }
    Ok(())
}

fn check_case(cx: &Judge, call: Call, selector: &Selector, case: &Bind<Case>) -> Checked<()> {
    let (number, given) = (selector.case, selector.indices.len());
    if given != 0 && given != case.indices {
        let message = format!("case {number} takes {}, not {given}", count(case.indices, "index"));
        return Err(cx.error(Code::KdfSelector, call.span, message));
    }
    if case.body.kinds().starts_with(&call.slice.kinds) {
        return Ok(());
    }
    Err(errors::wrong_kinds(cx, call, &format!("case {number}"), &case.body))
}
