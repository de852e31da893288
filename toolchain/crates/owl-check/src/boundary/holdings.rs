//! The keys that a locality's code reads. A party has these at run time, so arguments can be compared with them.

use owl_resolve::ir::{Atomic, AtomicKind, Expr, ExprKind, Function, MemberId, NameExpr, NameKind};
use rustc_hash::FxHashSet;

use crate::env::{Entry, Scope};
use crate::term::{Op, Term};
use crate::walk::children;

#[derive(Default)]
pub struct Holdings {
    pub names: FxHashSet<MemberId>,
    pub public_keys: FxHashSet<MemberId>,
}

impl Holdings {
    pub fn add(&mut self, scope: Scope, body: &Expr) {
        use ExprKind::*;
        let mut waiting = vec![body];
        while let Some(expr) = waiting.pop() {
            let operands = match &*expr.kind {
                Proof(_) | Forall { .. } => continue,
                Atomic(value) | Output { value, .. } | Unpack { value, .. } | Parse { subject: value, .. } => {
                    vec![value]
                }
                If { condition, .. } | Guard { condition, .. } => vec![condition],
                Lookup { key, .. } => vec![key],
                Write { key, value, .. } => vec![key, value],
                Operation(_, args) => args.iter().collect(),
                Call { def, args, .. } => match scope.get(*def) {
                    Entry::Def(signature) => running(scope, signature.params.iter().map(|(_, ty)| *ty), args),
                    _ => Vec::new(),
                },
                _ => Vec::new(),
            };
            operands.into_iter().for_each(|operand| self.add_operand(scope, operand));
            waiting.extend(children(expr));
        }
    }

    fn add_operand(&mut self, scope: Scope, operand: &Atomic) {
        match &operand.kind {
            AtomicKind::Get(name) => self.names.extend(written_base(scope, name)),
            AtomicKind::GetVk(name) | AtomicKind::GetEncPk(name) => self.public_keys.extend(written_base(scope, name)),
            AtomicKind::Apply(function, args) => {
                let mut args_that_run = args.iter().collect();
                match function {
                    Function::Macro(id, _) => self.add_macro(scope, *id),
                    Function::Construct { ty, .. } => {
                        if let Entry::Struct(declared) = scope.get(*ty) {
                            args_that_run = running(scope, declared.fields.iter().copied(), args);
                        }
                    }
                    _ => {}
                }
                args_that_run.into_iter().for_each(|arg| self.add_operand(scope, arg));
            }
            _ => {}
        }
    }

    fn add_macro(&mut self, scope: Scope, id: MemberId) {
        let Entry::Abbreviation(definition) = scope.get(id) else { return };
        definition.visit(&mut |term| {
            match term.view() {
                (Op::Get, &[name]) => self.names.extend(base(scope, name)),
                (Op::GetVk | Op::GetEncPk, &[name]) => self.public_keys.extend(base(scope, name)),
                _ => {}
            }
            matches!(term.op(), Op::Bind(_) | Op::Apply(_))
        });
    }
}

/// The operands that are not given for a `Ghost`. The types are bound.
fn running<'a>(scope: Scope, types: impl Iterator<Item = Term>, args: &'a [Atomic]) -> Vec<&'a Atomic> {
    types.zip(args).filter(|(ty, _)| !scope.head(ty.args()[0]).is(&Op::Ghost)).map(|(_, arg)| arg).collect()
}

fn written_base(scope: Scope, name: &NameExpr) -> Option<MemberId> {
    let NameKind::Declared { id, .. } = name.kind else { return None };
    base(scope, Op::Declared(id).leaf())
}

/// The base name behind any abbreviations.
fn base(scope: Scope, name: Term) -> Option<MemberId> {
    let &Op::Declared(id) = name.op() else { return None };
    match scope.get(id) {
        Entry::Abbreviation(target) => base(scope, target.args()[0]),
        _ => Some(id),
    }
}
