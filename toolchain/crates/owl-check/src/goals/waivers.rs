//! A signature can let the application do without a name, as `b != true ==> corr(k)` does. That name
//! then counts as stolen though nobody stole it, and a def may send it.

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_resolve::ir::MemberId;

use super::excuses::{bases, statement};
use crate::checker::{Checker, Scopes};
use crate::reading::Aim;
use crate::rules::{goals, types};
use crate::term::{Name, Prop};

/// The error, if the goal calls a waived name secret, or if the waivers alone meet its `unless`.
pub fn against<'p>(
    cx: &mut Checker<'p>,
    aim: &Aim<'p>,
    waived: &[(MemberId, Span)],
) -> Option<Diagnostic> {
    let &(_, first) = waived.first()?;
    let statement = statement(cx, aim)?;
    let secrets = match statement.claim {
        goals::Claim::SecretName(name) => bases(cx, name.label()),
        goals::Claim::SecretValue(operand) => {
            let label = types::covering_label(cx, operand.ty);
            bases(cx, label)
        }
        goals::Claim::Holds(_) | goals::Claim::Once(_) => Vec::new(),
    };
    if let Some(&(id, span)) = waived.iter().find(|(id, _)| secrets.contains(id)) {
        let fault = format!("is not proved: the application can give `{}` up", cx.path(id));
        return Some(goals::error(cx, Code::GoalUnproved, &fault).with_step(span, "by this"));
    }
    let all_given_up = Prop::all(waived.iter().map(|&(id, _)| {
        cx.scoped(|cx| {
            let (sessions, parties) = cx.scope().arity(id).unwrap_or_default();
            let indices = cx.context.fresh_indices(sessions + parties);
            Name::declared(id, &indices).corrupt().for_all(&indices)
        })
    }));
    cx.proves(all_given_up.implies(statement.unless)).then(|| {
        let fault = "says nothing once the application gives up the names after its `unless`";
        goals::error(cx, Code::GoalOpenExcuse, fault)
            .with_step(first, "this lets it")
            .with_help("take the `corr(…)` out of the signature, or let another key protect it too")
    })
}
