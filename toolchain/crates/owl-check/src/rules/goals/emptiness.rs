//! Goals that would be proved, and would say nothing. Each test is a proof that the goal is empty,
//! so a goal that the solver cannot see through passes. No soundness rests on them.

use owl_diagnostics::{Code, Diagnostic, Severity};

use super::secrecy::instance;
use super::statement::{Claim, Statement, disjuncts};
use super::wording::is_theft;
use super::{derived, error};
use crate::checker::{Checked, Checker, Judge, Scopes};
use crate::rules::types;
use crate::site::Operand;
use crate::term::{Prop, Sorted, Term};

/// The goal must not follow from the axioms alone, without a word of what the defs do.
pub fn require_content(cx: &mut Judge, statement: &Statement) -> Checked<()> {
    let (claim, excuse) = match statement.claim {
        Claim::SecretName(name) => (name.secret(), statement.unless),
        Claim::SecretValue(_) => (Prop::truth(false), statement.unless),
        Claim::Holds(prop) | Claim::Once(prop) => (prop, statement.unless),
    };
    cx.scoped(|cx| {
        statement.when.iter().for_each(|when| cx.context.assume(when.event()));
        count_open_outputs_as_lost(cx, excuse);
        if let Claim::SecretValue(operand) = statement.claim {
            require_other_excuse(cx, operand, excuse)?;
        }
        if !cx.proves(claim.or(excuse)) {
            return Ok(());
        }
        let shown = cx.show(excuse);
        let error = if cx.proves(excuse) {
            error(cx, Code::GoalAlwaysExcused, "says nothing: its `unless` holds in every run")
                .with_note(format!("with its predicates spelled out, it is `{shown}`"))
        } else if let Claim::SecretName(name) = statement.claim {
            let name = cx.show(name);
            error(
                cx,
                Code::GoalTrivial,
                &format!("says nothing: to lose `{name}` meets its `unless`"),
            )
            .with_help(format!("name the keys that protect `{name}`, not what falls with it"))
        } else {
            error(cx, Code::GoalTrivial, "holds whatever the protocol does")
                .with_note("it is proved without the def's signature or its body")
        };
        Err(Box::new(error))
    })
}

/// The axioms do not say that the adversary has an output which no secret key hides.
fn count_open_outputs_as_lost(cx: &mut Judge, excuse: Prop) {
    let mut names = Vec::new();
    excuse.visit(&mut |term| {
        let Term::Prop(part) = term else { return false };
        names.extend(part.corrupted_name().filter(|_| part.is_closed()));
        true
    });
    for name in names {
        if let Some((slice, inputs)) = cx.scope().follow(name).as_derived() {
            let is_hidden = derived::is_hidden(cx, slice, inputs);
            cx.context.assume(is_hidden.or(name.corrupt()));
        }
    }
}

/// A secret value says nothing if to lose any name that it can be meets the `unless`.
fn require_other_excuse(cx: &mut Judge, operand: Operand, excuse: Prop) -> Checked<()> {
    let atoms = types::covering_label(cx, operand.ty).atoms().into_iter();
    let names = Vec::from_iter(atoms.filter_map(|atom| instance(cx, atom).as_name()));
    let is_lost = Prop::any(names.iter().map(|name| name.corrupt()));
    if names.is_empty() || names.iter().any(|it| it.is_derived()) || cx.proves(excuse) {
        return Ok(());
    }
    match cx.proves(is_lost.implies(excuse)) {
        false => Ok(()),
        true => Err(Box::new(
            error(cx, Code::GoalTrivial, "says nothing: to lose its secret meets its `unless`")
                .with_help("name the keys that protect the secret, not the secret itself"),
        )),
    }
}

/// Some return must meet the def's signature and not the `unless`. The context has the signature's
/// facts.
pub fn require_possible_return(cx: &mut Judge, statement: &Statement) -> Checked<()> {
    let Some(when) = &statement.when else { return Ok(()) };
    let is_excused = cx.scoped(|cx| {
        cx.context.assume(statement.unless.negated());
        cx.is_unreachable()
    });
    if !is_excused {
        return Ok(());
    }
    let def = cx.path(when.def);
    let fault = if cx.is_unreachable() {
        format!("never applies: no such return meets the signature of `{def}`")
    } else {
        format!("never applies: by the signature of `{def}`, each such return meets its `unless`")
    };
    Err(Box::new(error(cx, Code::GoalNeverApplies, &fault)))
}

/// Warns of each theft after `unless` that the goal holds in spite of. It would hide a later
/// change that makes the goal depend on that theft. `holds_unless` tries the proved goal with
/// another `unless`.
pub fn warn_of_needless_excuses<'p>(
    cx: &mut Checker<'p>,
    statement: &Statement,
    mut holds_unless: impl FnMut(&mut Checker<'p>, Prop) -> bool,
) {
    // The count may need a theft ruled out that the agreement does not.
    if matches!(statement.claim, Claim::Once(_)) {
        return;
    }
    let excuses = disjuncts(statement.unless);
    let mut kept = excuses.clone();
    for excuse in excuses.into_iter().filter(|&excuse| is_theft(excuse)) {
        let others = Vec::from_iter(kept.iter().copied().filter(|&other| other != excuse));
        let rest = Prop::any(others.iter().copied());
        // A theft that leads to another in the list has a bearing, though it need not be said.
        if holds_unless(cx, rest) && !cx.proves(excuse.implies(rest)) {
            let fault = format!("holds even if `{}`", cx.show(excuse));
            let warning = error(cx, Code::GoalNeedlessExcuse, &fault)
                .with_help("take that out of `unless`, so that the goal says all that is proved");
            cx.report(Diagnostic { severity: Severity::Warning, ..warning });
            kept = others;
        }
    }
}
