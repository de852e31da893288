//! The names that enter a run. Any other is secret whatever the defs do.

use owl_diagnostics::Code;
use owl_resolve::ir::{DeclKind, MemberId};
use rustc_hash::FxHashSet;

use crate::boundary::holdings::Holdings;
use crate::checker::{Checked, Checker, Scopes};
use crate::env::Entry;
use crate::reading::Reading;
use crate::rules::{declarations, goals, types};
use crate::schedule::Scheduler;
use crate::term::{Name, Sorted, Term, Type};

/// The names that running code reads, and those that label what it is given: an argument that it
/// uses, a table's entry, or the result of a def with no body. `None` if a declaration has an error.
pub fn sources<'p>(
    reading: &Reading<'p>,
    scheduler: &Scheduler<'p>,
) -> Option<FxHashSet<MemberId>> {
    let (scope, mut found) = (reading.checker.scope(), FxHashSet::default());
    let mut mentioned = FxHashSet::default();
    let running = Vec::from_iter(reading.bodies.iter().filter(|body| body.is_concrete));
    let has_body = FxHashSet::from_iter(running.iter().map(|body| body.def.id));
    for decl in reading.program.concrete_decls() {
        let mut cx = scheduler.checker_at_end(decl);
        let given = match (&decl.kind, decl.member().map(|id| scope.get(id))) {
            (DeclKind::Table { .. }, Some(&Entry::Table { ty, .. })) => vec![ty],
            (DeclKind::Def(def), _) if def.body.is_some() || !has_body.contains(&def.id) => {
                if decl.mentions().iter().any(|&id| reading.is_broken(id)) {
                    return None;
                }
                let Some(head) = cx.trusting(|cx| declarations::head(cx, def)).ok()? else {
                    continue;
                };
                let mut holdings = Holdings::default();
                def.body.iter().for_each(|body| holdings.add(scope, body));
                found.extend(&holdings.names);
                mentioned.extend(decl.mentions());
                let params = def.signature.iter().flat_map(|it| &it.params).map(|it| it.var);
                let used =
                    params.filter(|var| def.body.is_none() || holdings.variables.contains(var));
                let result = def.body.is_none().then_some(head.result);
                used.map(|var| cx.site().operand(var).ty).chain(result).collect()
            }
            _ => Vec::new(),
        };
        given.into_iter().for_each(|ty| found.extend(names_in(&mut cx, ty)));
    }
    // No def reads a KEM's secrets by their name.
    let members = (0..).map(MemberId).zip(&reading.program.members);
    let is_used = |key| mentioned.contains(&key) || found.contains(&key);
    let secrets = members.filter(|(_, it)| it.secrets_of.is_some_and(|(_, key)| is_used(key)));
    let secrets = Vec::from_iter(secrets.map(|(id, _)| id));
    found.extend(secrets);
    Some(found)
}

fn names_in(cx: &mut Checker, ty: Type) -> Vec<MemberId> {
    let atoms = types::covering_label(cx, ty).atoms();
    let base = |atom| {
        let name = cx.scoped(|cx| goals::instance(cx, atom)).as_name()?;
        cx.scope().follow(name).as_declared().map(|(id, _)| id)
    };
    atoms.into_iter().filter_map(base).collect()
}

/// A derived name enters a run with any name that it is made of.
pub fn require_use(cx: &Checker, name: Name, sources: &FxHashSet<MemberId>) -> Checked<()> {
    let is_source = |term: Term| match term {
        Term::Name(part) => {
            cx.scope().follow(part).as_declared().is_some_and(|(id, _)| sources.contains(&id))
        }
        _ => name.is_derived() && matches!(term, Term::Value(_)) && term.as_free().is_some(),
    };
    if name.label().contains(is_source) {
        return Ok(());
    }
    let name = cx.show(name);
    let error =
        goals::error(cx, Code::GoalUnusedName, &format!("says nothing: `{name}` protects nothing"))
            .with_note(format!(
                "no def reads `{name}`, or uses an argument that is labelled with it"
            ));
    Err(Box::new(error))
}
