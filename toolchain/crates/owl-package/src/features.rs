//! The optional parts of the runtime that a crate needs. It does not pay for compiling the others.

use std::collections::BTreeSet;

use owl_lower::Declarations;
use owl_lower::ir::{Block, Branch, End, Guard, Head, StatementKind, Term, Unit};
use owl_lower::operators::HalfType;
use owl_resolve::ir::{DeclKind, NameBody, Program};

/// Cargo features of the runtime.
#[derive(Default)]
pub struct Features(pub BTreeSet<&'static str>);

impl Features {
    /// Those that the crate's functions, the tests at its entry points and its key pairs need.
    pub fn of(unit: &Unit, program: &Program) -> Self {
        let mut features = Self::default();
        unit.functions.iter().for_each(|function| features.block(&function.body));
        let entries = unit.parties.iter().flat_map(|party| &party.entries);
        let tests = entries.flat_map(|entry| &entry.guards.tests).chain(unit.tests.values());
        tests.for_each(|test| features.guard(&test.condition));
        // An honest run may pass a def the public half of a key that no def reads.
        let declarations = Declarations::new(program);
        for decl in program.concrete_decls() {
            if let DeclKind::Name { body: NameBody::Base { ty, .. }, .. } = &decl.kind
                && let Some((keyword, _)) = declarations.key_kind(ty)
                && let Some(half) = keyword.description().public_key
            {
                features.0.extend(HalfType::of(half).primitive.description().feature);
            }
        }
        features
    }

    fn block(&mut self, block: &Block) {
        for statement in &block.statements {
            match &statement.kind {
                StatementKind::Let(_, term) | StatementKind::Unpack(_, _, term) => self.term(term),
                StatementKind::Effect(_, effect, operands) => {
                    self.0.extend(effect.description().feature);
                    operands.iter().for_each(|term| self.term(term));
                }
                StatementKind::Call(_, _, terms) => terms.iter().for_each(|term| self.term(term)),
                StatementKind::Join(_, branch) => self.branch(branch),
            }
        }
        match &block.end {
            End::Return(_, term) => self.term(term),
            End::Branch(branch) => self.branch(branch),
        }
    }

    fn branch(&mut self, branch: &Branch) {
        self.term(&branch.subject);
        branch.arms.iter().for_each(|arm| self.block(&arm.body));
    }

    fn term(&mut self, term: &Term) {
        term.each(&mut |part| {
            if let Term::Compound(Head::Primitive(primitive), _) = part {
                self.0.extend(primitive.description().feature);
            }
        });
    }

    fn guard(&mut self, guard: &Guard) {
        match guard {
            Guard::Node(_, parts) | Guard::List(parts) => {
                parts.iter().for_each(|it| self.guard(it))
            }
            Guard::Function(primitive) => self.0.extend(primitive.description().feature),
            Guard::Number(_) | Guard::Algorithm(_) | Guard::Slot(_) => {}
        }
    }
}
