//! The keys that a locality's code reads. A party has these at run time, so arguments can be
//! compared with them.

use owl_resolve::ir::{
    Atomic, AtomicKind, Expr, ExprKind, Function, MemberId, NameExpr, NameKind, Var, children,
};
use rustc_hash::FxHashSet;

use super::Key;
use crate::env::{Entry, Scope};
use crate::term::{Bind, Name, Sorted, Term, Type, ValueKind};

#[derive(Default)]
pub struct Holdings {
    pub names: FxHashSet<MemberId>,
    pub public_keys: FxHashSet<MemberId>,
    /// The variables that it reads. They mean something only if it has seen one def.
    pub variables: FxHashSet<Var>,
    /// Those that are written with their indices, and whether it is the public key that is read.
    pub instances: Vec<(Key, bool)>,
}

impl Holdings {
    pub fn add(&mut self, scope: Scope, body: &Expr) {
        use ExprKind::*;
        let mut waiting = vec![body];
        while let Some(expr) = waiting.pop() {
            let operands = match &*expr.kind {
                Proof(_) | Forall { .. } => continue,
                Atomic(value)
                | Output { value, .. }
                | Unpack { value, .. }
                | Parse { subject: value, .. } => {
                    vec![value]
                }
                If { condition, .. } | Guard { condition, .. } => vec![condition],
                Lookup { key, .. } => vec![key],
                Write { key, value, .. } => vec![key, value],
                Operation(_, args) => args.iter().collect(),
                Call { def, args, .. } => match scope.get(*def) {
                    Entry::Def(signature) => {
                        running(scope, signature.params.iter().map(|(_, ty)| *ty), args)
                    }
                    _ => Vec::new(),
                },
                Let { .. } | Block(_) | Pack { .. } | Case { .. } | Input { .. } => Vec::new(),
                GetCounter(_) | IncCounter(_) => Vec::new(),
                // No code computes the operands of a proof step.
                LetGhost { .. }
                | Lemma(..)
                | Assert(_)
                | Assume(_)
                | Admit
                | Debug(_)
                | SetOption { .. }
                | Split { .. }
                | SplitOnNameOf { .. }
                | OpenTypeOf { .. }
                | FalseElim { .. }
                | Choose { .. } => Vec::new(),
            };
            operands.into_iter().for_each(|operand| self.add_operand(scope, operand));
            waiting.extend(children(expr));
        }
    }

    fn add_operand(&mut self, scope: Scope, operand: &Atomic) {
        if let AtomicKind::Get(name) | AtomicKind::GetPublicKey(_, name) = &operand.kind
            && let NameKind::Declared { id, indices, .. } = &name.kind
        {
            let is_public_half = matches!(operand.kind, AtomicKind::GetPublicKey(..));
            self.instances.push((Key { id: *id, indices: indices.clone() }, is_public_half));
        }
        match &operand.kind {
            AtomicKind::Get(name) => self.names.extend(written_base(scope, name)),
            AtomicKind::GetPublicKey(_, name) => self.public_keys.extend(written_base(scope, name)),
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
            AtomicKind::Var(var) => drop(self.variables.insert(*var)),
            AtomicKind::Unit
            | AtomicKind::Bool(_)
            | AtomicKind::Int(_)
            | AtomicKind::Bytes(_)
            | AtomicKind::Length(_)
            | AtomicKind::Gkdf(..) => {}
        }
    }

    fn add_macro(&mut self, scope: Scope, id: MemberId) {
        let Entry::Macro(definition) = scope.get(id) else { return };
        definition.body.visit(&mut |term| {
            let Term::Value(value) = term else { return false };
            match *value.kind() {
                ValueKind::Get { name } => self.names.extend(base(scope, name)),
                ValueKind::GetPublicKey { name, .. } => self.public_keys.extend(base(scope, name)),
                _ => {}
            }
            matches!(value.kind(), ValueKind::Apply { .. })
        });
    }
}

/// The operands that are not given for a `Ghost`.
fn running<'a>(
    scope: Scope,
    types: impl Iterator<Item = Bind<Type>>,
    args: &'a [Atomic],
) -> Vec<&'a Atomic> {
    types.zip(args).filter(|(ty, _)| !scope.head(ty.body).is_ghost()).map(|(_, arg)| arg).collect()
}

fn written_base(scope: Scope, name: &NameExpr) -> Option<MemberId> {
    let NameKind::Declared { id, .. } = name.kind else { return None };
    base(scope, Name::declared(id, &[]))
}

/// The base name behind any abbreviations.
fn base(scope: Scope, name: Name) -> Option<MemberId> {
    let (id, _) = name.as_declared()?;
    match scope.get(id) {
        Entry::NameAlias(target) => base(scope, target.body),
        _ => Some(id),
    }
}
