//! Each `let` opens a scope inside the last one. LLVM recurses through them when it writes debug
//! information, and overflows its stack between 2,500 and 3,000.

use owl_diagnostics::{Code, Diagnostic};
use owl_lower::ir::{Block, Branch, End, Function, StatementKind};

use crate::liveness::Uses;

const MOST_VARIABLES: usize = 2000;

/// An arm may bind a payload, and an `else if` nests in the parser.
fn in_branch(branch: &Branch, uses: &Uses) -> usize {
    1 + branch.arms.iter().map(|arm| in_block(&arm.body, uses)).max().unwrap_or(0)
}

/// The most scopes that are open at once.
fn in_block(block: &Block, uses: &Uses) -> usize {
    let (mut open, mut most) = (0, 0);
    for statement in &block.statements {
        if let StatementKind::Join(_, branch) = &statement.kind {
            most = most.max(open + in_branch(branch, uses));
        }
        open += match statement.kind {
            StatementKind::Let(..) | StatementKind::Unpack(..) => 1,
            StatementKind::Effect(local, ..)
            | StatementKind::Call(local, ..)
            | StatementKind::Join(local, _) => usize::from(uses.count(local) > 0),
        };
    }
    most.max(open + if let End::Branch(branch) = &block.end { in_branch(branch, uses) } else { 0 })
}

/// `function` is as it will be printed.
pub fn check(function: &Function) -> Result<(), Box<Diagnostic>> {
    if function.params.len() + in_block(&function.body, &Uses::of(&function.body)) <= MOST_VARIABLES
    {
        return Ok(());
    }
    let message = format!(
        "this def would have over {MOST_VARIABLES} variables and tests in a row in Rust: split it"
    );
    Err(Box::new(Diagnostic::undecided(Code::NotSupported, function.span, message)))
}
