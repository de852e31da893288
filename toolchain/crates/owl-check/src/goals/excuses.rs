//! A goal claims nothing once the adversary has a name after its `unless`. So a corruption rule
//! that gives that name away would weaken the goal and leave it true, unless another goal says when
//! the name stays secret.

use std::collections::BTreeSet;

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_resolve::ir::MemberId;

use crate::checker::Checker;
use crate::reading::{Aim, Reading};
use crate::rules::goals::{self, Claim, Statement};
use crate::schedule::Scheduler;
use crate::term::{Label, Prop, PropKind, Sorted, Term};

/// The corruption rules, and the names whose loss some goal bounds.
pub struct Excuses {
    rules: BTreeSet<Span>,
    bounded: BTreeSet<MemberId>,
}

fn statement<'p>(cx: &mut Checker<'p>, aim: &Aim<'p>) -> Option<Statement> {
    aim.is_checkable.then(|| cx.trusting(|cx| goals::statement(cx, aim.goal)).ok())?
}

/// The base names among the atoms of a label, at any indices.
fn bases(cx: &Checker, label: Label) -> Vec<MemberId> {
    let mut found = Vec::new();
    label.visit(&mut |term| {
        let Term::Name(name) = term else { return true };
        found.extend(cx.scope().follow(name).as_declared().map(|(id, _)| id));
        false
    });
    found
}

/// The names whose corruption the proposition speaks of, where `enters` lets the search in.
fn thefts(cx: &Checker, prop: Prop, enters: fn(&PropKind) -> bool) -> BTreeSet<MemberId> {
    let mut found = BTreeSet::new();
    prop.visit(&mut |term| {
        let Term::Prop(part) = term else { return false };
        if let PropKind::Flows { atom, .. } = *part.kind() {
            found.extend(bases(cx, atom));
        }
        enters(part.kind())
    });
    found
}

impl Excuses {
    pub fn of<'p>(reading: &Reading<'p>, scheduler: &Scheduler<'p>) -> Self {
        let subject = |aim| {
            let mut cx = scheduler.checker_for(aim);
            let Claim::SecretName(name) = statement(&mut cx, aim)?.claim else { return None };
            name.as_declared().map(|(id, _)| id)
        };
        let goals = reading.goals.iter().filter(|aim| aim.is_concrete && aim.goal.when.is_none());
        Self {
            rules: reading.assumed.iter().map(|&(_, span)| span).collect(),
            bounded: goals.filter_map(subject).collect(),
        }
    }

    /// The error, if a rule gives away a name after the goal's `unless` that no goal bounds. A rule
    /// whose premise meets the `unless` anyway adds nothing to it.
    pub fn unbounded<'p>(&self, cx: &mut Checker<'p>, aim: &Aim<'p>) -> Option<Diagnostic> {
        let written = statement(cx, aim)?.unless;
        let unless = goals::narrowed(cx, written);
        let named = thefts(cx, unless, |_| true);
        let is_choice: fn(&PropKind) -> bool =
            |kind| matches!(kind, PropKind::Or { .. } | PropKind::Exists { .. });
        let outright = thefts(cx, Prop::any(goals::disjuncts(unless)), is_choice);
        let rules = cx.scope().handovers().iter().filter(|it| self.rules.contains(&it.span));
        let (name, span) = rules
            .filter(|rule| !bases(cx, rule.from.body).iter().any(|id| outright.contains(id)))
            .find_map(|rule| {
                let is_given =
                    |id| rule.to.body == Label::top() || bases(cx, rule.to.body).contains(id);
                let id = named.difference(&self.bounded).find(|&id| is_given(id))?;
                Some((cx.path(*id), rule.span))
            })?;
        let fault = format!("rests on `{name}`, which a rule gives away");
        let help = format!("remove the rule, or add a goal that says when `{name}` stays secret");
        let error = goals::error(cx, Code::GoalOpenExcuse, &fault);
        Some(error.with_step(span, "this rule").with_help(help))
    }
}
