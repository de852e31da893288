//! A goal for the report: as a sentence, and as Owl text. Both spell out its predicates.

use owl_resolve::ir::Sort;

use super::statement::{Claim, Return, Statement, disjuncts, narrowed};
use crate::checker::{Judge, Scopes};
use crate::print;
use crate::rules::types::unfolded;
use crate::term::{IndexSort, Prop, PropKind, Sorted, Term, Type};

fn show(cx: &Judge, term: impl Into<Term>) -> String {
    cx.printer().at_length().show(term)
}

/// The call, and the pattern after `returns`.
fn call_and_pattern(cx: &Judge, when: &Return) -> (String, String) {
    let indices = when.indices.iter().map(|&index| cx.show(index)).collect();
    let def = print::instance(cx.scope(), when.def, &|id| cx.path(id), indices);
    let result = cx.context.slot(when.result.level() - 1).map_or("", |slot| slot.name);
    let pattern = match &when.variant {
        Some(variant) => format!(" {}({result})", variant.name),
        None => format!(" {result}").trim_end().to_owned(),
    };
    (format!("{def}({})", cx.printer().show_all(&when.args)), pattern)
}

/// What follows the goal's colon.
pub fn owl_text(cx: &Judge, statement: &Statement) -> String {
    let prop = |prop| show(cx, unfolded(cx.scope(), prop));
    let mut text = statement.when.as_ref().map_or_else(String::new, |when| {
        let (call, pattern) = call_and_pattern(cx, when);
        format!("when {call} returns{pattern} then ")
    });
    text += &match statement.claim {
        Claim::SecretName(name) => format!("secret {}", show(cx, name)),
        Claim::SecretValue(operand) => format!("secret {}", show(cx, operand.value)),
        Claim::Holds(claim) => prop(claim),
        Claim::Once(claim) => format!("once {}", prop(claim)),
    };
    match statement.unless.as_truth() {
        Some(false) => text,
        _ => format!("{text} unless {}", prop(statement.unless)),
    }
}

/// The goal in words, with Owl text between backticks.
pub fn sentence(cx: &mut Judge, statement: &Statement) -> String {
    let mut text =
        statement.when.as_ref().map_or_else(String::new, |when| match call_and_pattern(cx, when) {
            (call, pattern) if pattern.is_empty() => format!("When `{call}` returns, "),
            (call, pattern) => format!("When `{call}` returns `{}`, ", pattern.trim_start()),
        });
    text += &match statement.claim {
        Claim::SecretName(name) => format!("`{}` stays secret", show(cx, name)),
        Claim::SecretValue(operand) => format!("`{}` stays secret", show(cx, operand.value)),
        Claim::Holds(claim) => in_words(cx, claim),
        Claim::Once(claim) => {
            format!("{}, and no other such return rests on that run", in_words(cx, claim))
        }
    };
    match statement.unless.as_truth() {
        Some(false) => text + ".",
        _ => format!("{text}, unless {}.", in_words(cx, statement.unless)),
    }
}

/// A proposition as a clause.
pub fn in_words(cx: &mut Judge, prop: Prop) -> String {
    let prop = narrowed(cx, prop);
    clause(cx, prop, false)
}

/// The parts of a conjunction or a disjunction, and the word that joins them.
fn parts(prop: Prop) -> Option<(Vec<Prop>, &'static str)> {
    let both = [(prop.conjuncts(), "and"), (disjuncts(prop), "or")];
    both.into_iter().find(|(parts, _)| parts.len() > 1)
}

fn enclosed(text: String, is_inner: bool) -> String {
    if is_inner { format!("({text})") } else { text }
}

/// The words of `body` for what an `exists` binds, unless no letter is free for its variable.
fn for_some(
    cx: &mut Judge,
    prop: Prop,
    body: fn(&mut Judge, Prop, bool) -> String,
) -> Option<String> {
    let PropKind::Exists { sort, body: bind } = *prop.kind() else { return None };
    let stems = if sort == Sort::Index { ["i", "j", "k"] } else { ["x", "y", "z"] };
    let word = stems.into_iter().find(|it| !cx.context.has_variable_named(it))?;
    cx.scoped(|cx| {
        let inner = match sort {
            Sort::Index => bind.at(&[cx.context.add_index(word, IndexSort::Ghost)]),
            Sort::Bytes => bind.of(cx.context.add_value(word, Type::ghost())),
        };
        Some(format!("{} for some `{word}`", body(cx, inner, true)))
    })
}

/// Whether it says only that the adversary has some names.
pub(super) fn is_theft(prop: Prop) -> bool {
    match (parts(prop), prop.kind()) {
        (Some((parts, _)), _) => parts.into_iter().all(is_theft),
        (None, PropKind::Exists { body, .. }) => is_theft(body.body),
        (None, _) => prop.corrupted_name().is_some(),
    }
}

/// What follows "the adversary has".
fn loot(cx: &mut Judge, theft: Prop, is_inner: bool) -> String {
    if let Some((parts, word)) = parts(theft) {
        let parts = Vec::from_iter(parts.into_iter().map(|part| loot(cx, part, true)));
        return enclosed(parts.join(&format!(" {word} ")), is_inner);
    }
    let subject = theft.corrupted_name().map_or(theft.into(), Term::Name);
    for_some(cx, theft, loot).unwrap_or_else(|| format!("`{}`", show(cx, subject)))
}

fn clause(cx: &mut Judge, prop: Prop, is_inner: bool) -> String {
    if is_theft(prop) {
        return format!("the adversary has {}", loot(cx, prop, false));
    }
    if let Some((parts, word)) = parts(prop) {
        let (thefts, mut others): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|&it| is_theft(it));
        let join = if word == "and" { Prop::and } else { Prop::or };
        others.extend(thefts.into_iter().reduce(join));
        let clauses = Vec::from_iter(others.into_iter().map(|part| clause(cx, part, true)));
        return enclosed(clauses.join(&format!(", {word} ")), is_inner);
    }
    if let Some(name) = prop.negated().corrupted_name() {
        return format!("`{}` is secret", show(cx, name));
    }
    let text = show(cx, prop);
    let call = text.strip_prefix("happened(").and_then(|rest| rest.strip_suffix(')'));
    match call.filter(|_| matches!(prop.kind(), PropKind::Happened { .. })) {
        Some(call) => format!("`{call}` has run"),
        None => for_some(cx, prop, clause).unwrap_or_else(|| format!("`{text}`")),
    }
}
