//! Rust's parsers recurse, so a function that nests too deeply would crash the build.

use crate::ir::{Block, Branch, End, Function, StatementKind, Term};
use crate::{Lowering, not_supported};

const MOST_EFFECTS_IN_A_ROW: usize = 1000;
const DEEPEST_CODE: usize = 56;

/// The most on any one path.
#[derive(Clone, Copy, Default)]
struct Depth {
    effects: usize,
    code: usize,
}

fn of_terms<'t>(terms: impl IntoIterator<Item = &'t Term>) -> usize {
    let of_term = |term: &Term| if let Term::Compound(_, operands) = term { 1 + of_terms(operands) } else { 0 };
    terms.into_iter().map(of_term).max().unwrap_or(0)
}

fn of_branch(branch: &Branch) -> Depth {
    let mut deepest = Depth { effects: 0, code: of_terms([&branch.subject]) };
    for (position, arm) in branch.arms.iter().enumerate() {
        let is_else_if = position > 0 && arm.case.is_none() && !arm.is_failure && arm.body.as_bare_if().is_some();
        let depth = of_block(&arm.body);
        deepest.effects = deepest.effects.max(depth.effects);
        deepest.code = deepest.code.max(depth.code + usize::from(!is_else_if));
    }
    deepest
}

fn of_block(block: &Block) -> Depth {
    let mut deepest = match &block.end {
        End::Return(_, term) => Depth { effects: 0, code: of_terms([term]) },
        End::Branch(branch) => of_branch(branch),
    };
    for statement in &block.statements {
        let depth = match &statement.kind {
            StatementKind::Let(_, term) | StatementKind::Unpack(_, _, term) => {
                Depth { effects: 0, code: of_terms([term]) }
            }
            StatementKind::Effect(_, _, terms) | StatementKind::Call(_, _, terms) => {
                Depth { effects: 1, code: of_terms(terms) }
            }
            StatementKind::Join(_, branch) => {
                let inner = of_branch(branch);
                Depth { effects: inner.effects + 1, ..inner }
            }
        };
        deepest = Depth { effects: deepest.effects + depth.effects, code: deepest.code.max(depth.code) };
    }
    deepest
}

pub fn check(function: &Function) -> Lowering<()> {
    let depth = of_block(&function.body);
    let what = if function.is_pure() { "this format's codec" } else { "this def" };
    if depth.effects > MOST_EFFECTS_IN_A_ROW {
        return not_supported(
            function.span,
            format!("{what} has over {MOST_EFFECTS_IN_A_ROW} effects in a row: split it"),
        );
    }
    if depth.code > DEEPEST_CODE {
        return not_supported(function.span, format!("{what} would nest over {DEEPEST_CODE} deep in Rust: split it"));
    }
    Ok(())
}
