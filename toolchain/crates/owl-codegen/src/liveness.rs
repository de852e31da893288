//! Which locals a piece of code mentions.

use std::collections::HashMap;

use owl_lower::ir::{Block, Branch, End, Local, StatementKind, Term};

/// How often each local is mentioned. A local is bound once, so nothing is ever hidden.
#[derive(Clone, Default)]
pub struct Uses(HashMap<Local, usize>);

impl Uses {
    pub fn of(block: &Block) -> Self {
        let mut uses = Self::default();
        in_block(block, &mut |local| uses.add(local));
        uses
    }

    pub fn count(&self, local: Local) -> usize {
        self.0.get(&local).copied().unwrap_or(0)
    }

    pub fn add(&mut self, local: Local) {
        *self.0.entry(local).or_default() += 1;
    }

    pub fn remove(&mut self, local: Local) {
        self.0.entry(local).and_modify(|count| *count -= 1);
    }
}

pub fn in_term(term: &Term, visit: &mut dyn FnMut(Local)) {
    term.each(&mut |part| {
        if let Term::Local(local) = part {
            visit(*local);
        }
    });
}

pub fn in_branch(branch: &Branch, visit: &mut dyn FnMut(Local)) {
    in_term(&branch.subject, visit);
    branch.arms.iter().for_each(|arm| in_block(&arm.body, visit));
}

pub fn in_statement(statement: &StatementKind, visit: &mut dyn FnMut(Local)) {
    match statement {
        StatementKind::Let(_, term) | StatementKind::Unpack(_, _, term) => in_term(term, visit),
        StatementKind::Effect(_, _, terms) | StatementKind::Call(_, _, terms) => {
            terms.iter().for_each(|term| in_term(term, visit));
        }
        StatementKind::Join(_, branch) => in_branch(branch, visit),
    }
}

pub fn in_block(block: &Block, visit: &mut dyn FnMut(Local)) {
    block.statements.iter().for_each(|statement| in_statement(&statement.kind, visit));
    match &block.end {
        End::Return(_, term) => in_term(term, visit),
        End::Branch(branch) => in_branch(branch, visit),
    }
}
