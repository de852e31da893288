//! Finds the arms in which a def gives up, so that an honest run that takes one is not reported as
//! complete.

use owl_lower::ir::{Block, Effect, End, StatementKind, Term};

/// Whether it does nothing and returns a constant.
fn is_idle(block: &Block) -> bool {
    let End::Return(_, result) = &block.end else { return false };
    let mut is_constant = true;
    result.each(&mut |term| is_constant &= !matches!(term, Term::Local(_)));
    block.statements.is_empty() && is_constant
}

/// Once a message has come, an idle arm beside a busy one refuses it.
pub fn mark(block: &mut Block, mut has_received: bool) {
    has_received |= block
        .statements
        .iter()
        .any(|step| matches!(step.kind, StatementKind::Effect(_, Effect::Receive, _)));
    let End::Branch(branch) = &mut block.end else { return };
    let has_busy_arm = branch.arms.iter().any(|arm| !is_idle(&arm.body));
    for arm in &mut branch.arms {
        arm.is_failure |= has_received && has_busy_arm && is_idle(&arm.body);
        mark(&mut arm.body, has_received);
    }
}
