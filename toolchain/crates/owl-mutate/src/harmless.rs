//! Edits that change the text and nothing else.

use verus_syn::{Expr, Stmt};

use crate::Edit;
use crate::sites::{Function, Sites, range};

pub fn edits(sites: &Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for function in &sites.functions {
        edits.extend(renaming(function));
        for statement in function.statements() {
            let start = range(statement).start;
            edits.push(
                Edit::harmless("add a comment")
                    .insert(start, "/* io.receive()?; */ // assume(false);\n"),
            );
            edits.push(
                Edit::harmless("add an unused value")
                    .insert(start, "let _unused = rt::literal(&[0x01]); "),
            );
            if let Stmt::Local(local) = statement
                && let Some(init) = &local.init
            {
                let value = range(&init.expr);
                edits.push(
                    Edit::harmless("add brackets").insert(value.start, "(").insert(value.end, ")"),
                );
            }
        }
        function
            .parts
            .expressions
            .iter()
            .for_each(|expression| edits.extend(of_branch(expression, sites)));
    }
    for pair in sites.functions.windows(2) {
        edits.push(Edit::harmless("reorder functions").swap(
            range(&pair[0].item),
            range(&pair[1].item),
            sites.code,
        ));
    }
    edits
}

fn renaming(function: &Function) -> Option<Edit> {
    let locals = function
        .parts
        .variables
        .iter()
        .filter(|(name, _)| function.parts.bound.contains(&name.to_string()));
    let edit = locals.fold(Edit::harmless("rename variables"), |edit, (name, names_a_field)| {
        let field = if *names_a_field { format!("{name}: ") } else { String::new() };
        edit.replace(range(name), format!("{field}renamed_{name}"))
    });
    (!edit.changes.is_empty()).then_some(edit)
}

fn of_branch(expression: &Expr, sites: &Sites) -> Option<Edit> {
    match expression {
        Expr::Match(it) if it.arms.len() > 1 => {
            let [first, second] =
                [0, 1].map(|arm| format!("{},", sites.text(&it.arms[arm]).trim_end_matches(',')));
            Some(
                Edit::harmless("reorder arms")
                    .replace(range(&it.arms[0]), second)
                    .replace(range(&it.arms[1]), first),
            )
        }
        Expr::If(it) => {
            let otherwise = &it.else_branch.as_ref()?.1;
            let edit = Edit::harmless("turn a test round")
                .replace(range(&it.cond), format!("!({})", sites.text(&it.cond)));
            let edit =
                edit.replace(range(&it.then_branch), format!("{{ {} }}", sites.text(otherwise)));
            Some(edit.replace(range(otherwise), sites.text(&it.then_branch)))
        }
        _ => None,
    }
}
