//! One spelling for each nonce of `st_aead_dec`.
//!
//! The cipher puts zeros in front of a short nonce, and `xor` drops the end of its longer operand.
//! If the peer chose the lengths, many strings would open one ciphertext, and a table of seen
//! counts would not stop a replay.

use std::collections::BTreeSet;

use owl_diagnostics::{Code, Diagnostic};
use owl_resolve::ir::{
    Atomic, AtomicKind, Builtin, DeclKind, Function, KdfTable, LengthConstant, NameBody, NameType,
    NameTypeKind, Var,
};

use super::{Body, Value};
use crate::Lowering;
use crate::context::Context;
use crate::ir::{Arm, Branch, End, Head, Primitive, Term};

/// Funcs are not expanded further than this, since nested ones can double at each level.
const MOST_STEPS: usize = 10_000;

/// The lengths of some patterns. `None` stands for one that its text does not fix.
type Lengths = BTreeSet<Option<u64>>;

impl<'a> Body<'_, 'a> {
    /// Gives what `open` does with the nonce if that is spelled in the one right way, and otherwise
    /// `None()`.
    pub(super) fn with_one_spelling(
        &mut self,
        key: &Term,
        nonce: Value,
        open: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Lowering<Value> {
        if let Term::Bytes(_) = nonce.term {
            return Ok(open(self, nonce));
        }
        let length = nonce.format.length().map_or_else(|| self.pattern_length(key), Ok)?;
        let nonce = self.settled("nonce", nonce);
        let mut subject = Primitive::HasLength.of([nonce.term.clone(), Term::Int(length)]);
        for test in self.uncut_operands(&nonce.term) {
            subject = Primitive::Both.of([subject, test]);
        }
        let span = self.span;
        let opened = self.block(|body| Ok(End::Return(span, open(body, nonce))))?;
        let refused = self.block(|_| Ok(End::Return(span, Value::none())))?;
        let arms = [(opened, false), (refused, true)].map(|(body, is_failure)| Arm {
            case: None,
            is_failure,
            body,
        });
        self.joined(End::Branch(Branch { span, subject, arms: arms.into() }))
    }

    /// For each `xor` that this def computes the nonce with, that no operand of unfixed length
    /// loses its end.
    fn uncut_operands(&self, nonce: &Term) -> Vec<Term> {
        let (mut tests, mut seen, mut waiting) = (Vec::new(), BTreeSet::new(), vec![nonce]);
        while let Some(term) = waiting.pop() {
            match term {
                Term::Local(local) if seen.insert(local.0) => {
                    waiting.extend(self.definitions.get(&local.0))
                }
                Term::Compound(Head::Hide | Head::Primitive(Primitive::Concat), operands) => {
                    waiting.extend(operands)
                }
                Term::Compound(Head::Primitive(Primitive::Xor), operands) => {
                    waiting.extend(operands);
                    let length = |term: &Term| Primitive::Length.of([term.clone()]);
                    let unfixed = operands.iter().filter(|operand| !self.has_fixed_length(operand));
                    tests.extend(
                        unfixed
                            .map(|operand| Primitive::SameInt.of([length(operand), length(term)])),
                    );
                }
                _ => {}
            }
        }
        tests
    }

    fn has_fixed_length(&self, term: &Term) -> bool {
        match term {
            Term::Local(local) => self.locals[local.0].format.length().is_some(),
            Term::Compound(
                Head::Hide | Head::Primitive(Primitive::Concat | Primitive::Xor),
                operands,
            ) => operands.iter().all(|operand| self.has_fixed_length(operand)),
            Term::Compound(head, _) => matches!(head, Head::Primitive(_)),
            _ => true,
        }
    }

    /// The length of the nonces that `key` encrypts under: by its own type if it is a declared
    /// name, and else by that of every key of the program.
    fn pattern_length(&self, key: &Term) -> Lowering<u64> {
        let mut lengths = Lengths::new();
        let slot = self
            .fetched
            .iter()
            .find(|(_, value)| value.term == *key)
            .and_then(|(slot, _)| slot.slot_number());
        let decls = slot.and_then(|slot| self.cx.decls.get(self.cx.unit.slots[slot].member));
        for decl in decls.map_or_else(|| self.cx.decls.program.concrete_decls(), |decl| vec![decl])
        {
            match &decl.kind {
                DeclKind::Name { body: NameBody::Base { ty, .. }, .. }
                | DeclKind::NameType { body: ty, .. } => {
                    self.cx.gather_patterns(ty, slot.is_some(), &mut lengths);
                }
                DeclKind::Odh { table, .. } => self.cx.gather_row_patterns(table, &mut lengths),
                _ => {}
            }
        }
        match Vec::from_iter(lengths)[..] {
            [] => Ok(self.cx.unit.suite.size(LengthConstant::Counter)),
            [Some(length)] => Ok(length),
            _ => {
                let message = "this nonce may have any length, and the keys' patterns do not \
                               settle which is right";
                let problem = Diagnostic::undecided(Code::NonceDoesNotFit, self.span, message);
                Err(Box::new(problem.with_help(
                    "parse it from a field of fixed length, such as `Data<adv> ||counter||`",
                )))
            }
        }
    }
}

impl Context<'_> {
    /// Without `follows_names`, a `nametype` is left for its own declaration.
    fn gather_patterns(&self, ty: &NameType, follows_names: bool, lengths: &mut Lengths) {
        match &ty.kind {
            NameTypeKind::Aead { pattern, .. } => {
                let count = (pattern.counter, Some(self.unit.suite.size(LengthConstant::Counter)));
                lengths.insert(self.ghost_length(&pattern.nonce, &[count], &mut { MOST_STEPS }));
            }
            NameTypeKind::Kdf(table) | NameTypeKind::DualKdf(table) => {
                self.gather_row_patterns(table, lengths)
            }
            NameTypeKind::Named { id, .. } if follows_names => {
                if let Some(DeclKind::NameType { body, .. }) =
                    self.decls.get(*id).map(|decl| &decl.kind)
                {
                    self.gather_patterns(body, true, lengths);
                }
            }
            _ => {}
        }
    }

    fn gather_row_patterns(&self, table: &KdfTable, lengths: &mut Lengths) {
        table
            .cases
            .iter()
            .flat_map(|case| &case.row)
            .for_each(|(_, ty)| self.gather_patterns(ty, false, lengths));
    }

    /// The length of a value in a type, given those of its variables.
    fn ghost_length(
        &self,
        value: &Atomic,
        vars: &[(Var, Option<u64>)],
        steps: &mut usize,
    ) -> Option<u64> {
        *steps = steps.checked_sub(1)?;
        let size = |constant| Some(self.unit.suite.size(constant));
        let (function, operands) = match &value.kind {
            AtomicKind::Var(var) => return vars.iter().find(|(known, _)| known == var)?.1,
            AtomicKind::Bytes(bytes) => return Some(bytes.len() as u64),
            AtomicKind::Get(name) => return size(self.decls.name_length(name)?),
            AtomicKind::Gkdf(slice, _) => return size(slice.kinds[slice.pick].length()),
            AtomicKind::Apply(function, operands) => (function, operands),
            _ => return None,
        };
        let lengths: Vec<_> =
            operands.iter().map(|operand| self.ghost_length(operand, vars, steps)).collect();
        match function {
            Function::Builtin(Builtin::Concat) => lengths.into_iter().sum(),
            Function::Builtin(Builtin::Xor) => lengths.into_iter().min()?,
            Function::Builtin(Builtin::Crh) => size(LengthConstant::Crh),
            Function::Macro(id, _) => match &self.decls.get(*id)?.kind {
                DeclKind::Macro { params, body, .. } => self.ghost_length(
                    body,
                    &Vec::from_iter(params.iter().copied().zip(lengths)),
                    steps,
                ),
                _ => None,
            },
            _ => None,
        }
    }
}
