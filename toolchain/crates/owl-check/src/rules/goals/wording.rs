//! A goal for the report: as a sentence, and as Owl text. Both spell out its predicates.

use owl_resolve::ir::Sort;

use super::statement::{Claim, Return, Statement};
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
    let prop = unfolded(cx.scope(), prop);
    clause(cx, prop, None)
}

/// The parts of a conjunction or a disjunction, and the word that joins them.
fn parts(prop: Prop) -> Option<(Vec<Prop>, &'static str)> {
    let disjuncts = Vec::from_iter(prop.negated().conjuncts().into_iter().map(Prop::negated));
    [(prop.conjuncts(), "and"), (disjuncts, "or")].into_iter().find(|(parts, _)| parts.len() > 1)
}

/// `within` is the word that joins it to its neighbours.
fn clause(cx: &mut Judge, prop: Prop, within: Option<&str>) -> String {
    let enclosed = |text: String| if within.is_some() { format!("({text})") } else { text };
    if let Some((parts, word)) = parts(prop) {
        let stolen: Option<Vec<_>> = parts.iter().map(|part| part.corrupted_name()).collect();
        let Some(stolen) = stolen else {
            let clauses = Vec::from_iter(parts.into_iter().map(|it| clause(cx, it, Some(word))));
            return enclosed(clauses.join(&format!(", {word} ")));
        };
        let names = Vec::from_iter(stolen.into_iter().map(|name| format!("`{}`", show(cx, name))));
        return format!("the adversary has {}", names.join(&format!(" {word} ")));
    }
    match *prop.kind() {
        _ if let Some(name) = prop.corrupted_name() => {
            format!("the adversary has `{}`", show(cx, name))
        }
        _ if let Some(name) = prop.negated().corrupted_name() => {
            format!("`{}` is secret", show(cx, name))
        }
        PropKind::Happened { .. } => {
            let event = show(cx, prop);
            let call = event.strip_prefix("happened(").and_then(|rest| rest.strip_suffix(')'));
            format!("`{}` has run", call.unwrap_or(&event))
        }
        PropKind::Exists { sort, body } => cx.scoped(|cx| {
            let stems = if sort == Sort::Index { ["i", "j", "k"] } else { ["x", "y", "z"] };
            let Some(word) = stems.into_iter().find(|it| !cx.context.has_variable_named(it)) else {
                return format!("`{}`", show(cx, prop));
            };
            let inner = match sort {
                Sort::Index => body.at(&[cx.context.add_index(word, IndexSort::Ghost)]),
                Sort::Bytes => body.of(cx.context.add_value(word, Type::ghost())),
            };
            format!("{} for some `{word}`", clause(cx, inner, parts(inner).map(|it| it.1)))
        }),
        _ => format!("`{}`", show(cx, prop)),
    }
}
