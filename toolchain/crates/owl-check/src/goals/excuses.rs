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
    bounded: BTreeSet<Family>,
}

pub(super) fn statement<'p>(cx: &mut Checker<'p>, aim: &Aim<'p>) -> Option<Statement> {
    aim.is_checkable.then(|| cx.trusting(|cx| goals::statement(cx, aim.goal)).ok())?
}

/// A base name at any indices, or `None` for any derived name.
type Family = Option<MemberId>;

fn families(cx: &Checker, label: Label) -> Vec<Family> {
    let mut found = Vec::new();
    label.visit(&mut |term| {
        let Term::Name(name) = term else { return true };
        found.push(cx.scope().follow(name).as_declared().map(|(id, _)| id));
        false
    });
    found
}

/// The base names among the atoms of a label, at any indices.
pub(super) fn bases(cx: &Checker, label: Label) -> Vec<MemberId> {
    families(cx, label).into_iter().flatten().collect()
}

/// The names whose corruption the proposition speaks of, where `enters` lets the search in.
fn thefts(cx: &Checker, prop: Prop, enters: fn(&PropKind) -> bool) -> BTreeSet<Family> {
    let mut found = BTreeSet::new();
    prop.visit(&mut |term| {
        let Term::Prop(part) = term else { return false };
        if let PropKind::Flows { atom, .. } = *part.kind() {
            found.extend(families(cx, atom));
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
            Some(cx.scope().follow(name).as_declared().map(|(id, _)| id))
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
        let (family, span) = rules
            .filter(|rule| !families(cx, rule.from.body).iter().any(|it| outright.contains(it)))
            .find_map(|rule| {
                let given = self.falls_with(cx, rule.to.body);
                let is_given = |it| rule.to.body == Label::top() || given.contains(it);
                Some((*named.difference(&self.bounded).find(|&it| is_given(it))?, rule.span))
            })?;
        let name = family.map_or("a derived key".to_owned(), |id| format!("`{}`", cx.path(id)));
        let fault = format!("rests on {name}, which a rule gives away");
        let help = format!("remove the rule, or add a goal that says when {name} stays secret");
        let error = goals::error(cx, Code::GoalOpenExcuse, &fault);
        Some(error.with_step(span, "this rule").with_help(help))
    }

    /// The label's names and all that they protect, as far as no goal bounds them.
    fn falls_with(&self, cx: &Checker, label: Label) -> BTreeSet<Family> {
        let (mut found, mut waiting) = (BTreeSet::new(), families(cx, label));
        while let Some(family) = waiting.pop() {
            if !self.bounded.contains(&family) && found.insert(family) {
                let keys = cx.scope().handovers().iter().filter(|it| {
                    !self.rules.contains(&it.span) && families(cx, it.from.body).contains(&family)
                });
                waiting.extend(keys.flat_map(|it| families(cx, it.to.body)));
            }
        }
        found
    }
}
