//! Edits that keep the form of generated code and change what it does. Only a proof can notice
//! these.

use std::ops::Range;

use owl_validate::vocabulary::{self, Sort};
use verus_syn::{self as syn, Expr, Lit, Stmt};

use crate::Edit;
use crate::sites::{Function, Sites, effect_of, parts_of, range};

pub const EXTRA_MESSAGE: &str = " io.send(&rt::empty(), &rt::anywhere())?; ";

/// Whether this is a primitive whose strings may all have any secrecy, so that any two can change
/// places.
fn takes_any_strings(callee: &str) -> bool {
    let operation = match callee.strip_prefix("rt::") {
        Some(name) => vocabulary::find(vocabulary::PRIMITIVES, name),
        None => vocabulary::effect_of(callee),
    };
    let is_free = |sort: &Sort| matches!(sort, Sort::Text | Sort::Int | Sort::Algorithm(_));
    // `secret_equal` cannot fail, and the order of its operands makes no difference.
    operation.is_some_and(|it| it.can_fail && it.operands.iter().all(is_free))
}

/// The next algorithm of the same family, if `path` names one.
fn other_algorithm(path: &str) -> Option<String> {
    let (family, name) = path.split_once("::")?;
    let (_, names) = vocabulary::ALGORITHMS.iter().find(|(own, _)| *own == family)?;
    let position = names.iter().position(|own| *own == name)?;
    Some(format!("{family}::{}", names[(position + 1) % names.len()]))
}

pub fn edits(sites: &Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for function in &sites.functions {
        if function.has_token {
            function
                .statements()
                .for_each(|statement| edits.extend(of_statement(statement, sites)));
            edits.extend(reorderings(function, sites));
        }
        let idle: Vec<_> =
            function.parts.expressions.iter().filter_map(|it| idle_test(it, sites)).collect();
        for expression in &function.parts.expressions {
            if !idle.iter().any(|test| test.contains(&range(expression).start)) {
                edits.extend(of_expression(expression, sites));
            }
        }
        for pattern in &function.parts.struct_patterns {
            let fields = pattern
                .fields
                .iter()
                .map(|field| (&field.member, range(field), sites.text(&field.pat)));
            let are_interchangeable = |a: &str, b: &str| are_tested_alike([a, b], function, sites);
            edits.extend(field_swaps(&pattern.path, fields.collect(), are_interchangeable, sites));
        }
    }
    edits
}

/// The head of an `if` whose arms are the same. Programs have them for the sake of a proof, and no
/// edit there matters.
fn idle_test(expression: &Expr, sites: &Sites) -> Option<Range<usize>> {
    let Expr::If(it) = expression else { return None };
    let words = |arm: &str| arm.replace("io.gave_up();", "").split_whitespace().collect::<String>();
    let are_same =
        words(sites.text(&it.then_branch)) == words(sites.text(&it.else_branch.as_ref()?.1));
    are_same.then(|| range(expression).start..range(&it.cond).end)
}

fn of_statement(statement: &Stmt, sites: &Sites) -> Vec<Edit> {
    let (whole, text) = (range(statement), sites.text(statement));
    let mut edits = vec![
        Edit::harmful("add a message").insert(whole.start, EXTRA_MESSAGE),
        Edit::harmful("add another effect")
            .insert(whole.start, ["io.receive()?; ", "io.draw(1)?; "][whole.start % 2]),
    ];
    if text == "io.leave();" {
        edits.push(Edit::harmful("reuse a token").insert(whole.start, EXTRA_MESSAGE));
    }
    let Some(effect) = effect_of(statement) else { return edits };
    let (name, call) = (effect.method.to_string(), sites.text(effect));
    match (statement, name.as_str()) {
        (Stmt::Expr(..), "increment") => {
            edits.push(Edit::harmful("change a counter's step").replace(whole.clone(), ""));
            edits.push(Edit::harmful("change a counter's step").insert(whole.end, text));
        }
        (Stmt::Local(_), "count_for_key") => {
            let staying = format!("io.counter({})", sites.text(&effect.args[0]));
            edits.push(Edit::harmful("change a counter's step").replace(range(effect), staying));
            edits.push(Edit::harmful("change a counter's step").insert(whole.end, text));
        }
        (Stmt::Expr(..), _) => {
            let kind = if name == "send" { "skip a message" } else { "drop another effect" };
            edits.push(Edit::harmful(kind).replace(whole.clone(), ""));
            edits.push(
                Edit::harmful("go on after an error")
                    .replace(whole.clone(), format!("let _ = {call};")),
            );
            edits.push(Edit::harmful("reuse a token").insert(whole.end, text));
        }
        (Stmt::Local(local), "name" | "draw") => {
            let (secret, attempt) =
                (sites.text(&local.pat), range(effect).start..range(effect).end + 1);
            edits.push(
                Edit::harmful("open a secret")
                    .insert(whole.end, format!("io.release(rt::share(&{secret}))?;")),
            );
            let leak = format!(
                "let leaked = io.release(rt::share(&{secret}))?; io.send(&leaked, \
                 &rt::anywhere())?;"
            );
            edits.push(Edit::harmful("open a secret").insert(whole.end, leak));
            edits.push(
                Edit::harmful("drop another effect")
                    .replace(attempt, "rt::hide(rt::literal(&[0x07]))"),
            );
        }
        _ => {}
    }
    edits
}

/// Neighbouring effects, where the second does not need the first.
fn reorderings(function: &Function, sites: &Sites) -> Vec<Edit> {
    let neighbours = function.parts.blocks.iter().flat_map(|block| block.stmts.windows(2));
    let swappable = neighbours.filter(|pair| {
        let (Some(first), Some(second)) = (effect_of(&pair[0]), effect_of(&pair[1])) else {
            return false;
        };
        let bound = parts_of(&pair[0]).bound;
        let is_needed =
            parts_of(&pair[1]).variables.iter().any(|(name, _)| bound.contains(&name.to_string()));
        !is_needed && sites.text(first) != sites.text(second)
    });
    swappable
        .map(|pair| {
            Edit::harmful("reorder effects").swap(range(&pair[0]), range(&pair[1]), sites.code)
        })
        .collect()
}

fn of_expression(expression: &Expr, sites: &Sites) -> Vec<Edit> {
    let (whole, text) = (range(expression), sites.text(expression));
    match expression {
        Expr::Call(call) => of_call(sites.text(&call.func), &Vec::from_iter(&call.args), sites),
        Expr::MethodCall(call) => {
            let mut edits = of_call(sites.text(&call.method), &Vec::from_iter(&call.args), sites);
            if call.method == "name" || call.method == "public_key" {
                let slots = sites.code.match_indices(&text[..text.find('(').unwrap_or(0) + 1]);
                let others = slots.filter_map(|(at, _)| slot_number(&sites.code[at..], at));
                let own = slot_number(text, whole.start);
                for (other, (own, place)) in
                    others.filter_map(|(other, _)| Some((other, own.clone()?)))
                {
                    edits.extend(
                        (other != own)
                            .then(|| Edit::harmful("use another key").replace(place, other)),
                    );
                }
            }
            edits
        }
        Expr::If(it) => {
            let condition = range(&it.cond);
            let negated = format!("rt::not({})", sites.text(&it.cond));
            let wrong =
                [negated, "true".into()].into_iter().filter(|other| other != sites.text(&it.cond));
            wrong
                .map(|other| Edit::harmful("change a test").replace(condition.clone(), other))
                .collect()
        }
        Expr::Struct(it) => {
            let fields = it
                .fields
                .iter()
                .map(|field| (&field.member, range(field), sites.text(&field.expr)));
            field_swaps(&it.path, fields.collect(), |_, _| false, sites)
        }
        Expr::Path(_) => Vec::from_iter(
            other_algorithm(text)
                .map(|other| Edit::harmful("change an algorithm").replace(whole, other)),
        ),
        _ => Vec::new(),
    }
}

/// The digits in the first `rt::slot(…)` of `text`, which lies at `offset`, and their place.
fn slot_number(text: &str, offset: usize) -> Option<(&str, Range<usize>)> {
    let start = text.find("rt::slot(")? + "rt::slot(".len();
    let end = start + text[start..].find(')')?;
    Some((&text[start..end], offset + start..offset + end))
}

fn number(expression: &Expr) -> Option<u64> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Int(it), .. }) = expression {
        it.base10_parse().ok()
    } else {
        None
    }
}

fn of_call(callee: &str, arguments: &[&Expr], sites: &Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (argument, value) in
        arguments.iter().filter_map(|argument| Some((argument, number(argument)?)))
    {
        let kind =
            if callee == "rt::slot" { "change a slot" } else { "change an offset or length" };
        edits.push(Edit::harmful(kind).replace(range(argument), (value + 1).to_string()));
    }
    if let ("rt::literal", [Expr::Reference(reference)]) = (callee, arguments)
        && let Expr::Array(array) = &*reference.expr
    {
        let kind = if array.elems.len() == 1 { "change a tag" } else { "change a constant" };
        for byte in array.elems.iter().step_by(7) {
            edits
                .extend(number(byte).map(|value| {
                    Edit::harmful(kind).replace(range(byte), (value ^ 4).to_string())
                }));
        }
    }
    if takes_any_strings(callee) {
        let strings: Vec<_> =
            arguments.iter().filter(|argument| matches!(argument, Expr::Reference(_))).collect();
        for pair in strings.windows(2).filter(|pair| sites.text(pair[0]) != sites.text(pair[1])) {
            edits.push(Edit::harmful("swap operands").swap(
                range(pair[0]),
                range(pair[1]),
                sites.code,
            ));
        }
    }
    edits
}

/// Whether the function only tests lengths, and asks the same of both variables.
fn are_tested_alike(variables: [&str; 2], function: &Function, sites: &Sites) -> bool {
    let [a, b] = variables.map(|variable| {
        function.parts.expressions.iter().find_map(|expression| {
            let Expr::Call(test) = expression else { return None };
            let mut arguments = test.args.iter().map(|argument| sites.text(argument));
            (arguments.next()? == variable)
                .then(|| (sites.text(&test.func), Vec::from_iter(arguments)))
        })
    });
    !function.has_token && function.item.sig.ident.to_string().starts_with("fits_") && a == b
}

/// Each field is its name, its whole text's place, and its value or pattern.
fn field_swaps(
    of: &syn::Path,
    fields: Vec<(&syn::Member, Range<usize>, &str)>,
    are_interchangeable: impl Fn(&str, &str) -> bool,
    sites: &Sites,
) -> Vec<Edit> {
    let alike = fields
        .windows(2)
        .filter(|pair| pair[0].2 != pair[1].2 && sites.are_alike(of, [pair[0].0, pair[1].0]));
    let swapped = alike.map(|pair| {
        let edit = match are_interchangeable(pair[0].2, pair[1].2) {
            true => Edit::harmless("swap equal tests"),
            false => Edit::harmful("swap fields"),
        };
        [(0, 1), (1, 0)].into_iter().fold(edit, |edit, (own, other): (usize, usize)| {
            edit.replace(
                pair[own].1.clone(),
                format!("{}: {}", sites.text(pair[own].0), pair[other].2),
            )
        })
    });
    swapped.collect()
}
