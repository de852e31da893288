//! Parts of types in a form that can be compared across signatures.

use rustc_hash::FxHashMap;

use super::conditions::Claim;
use super::demands::Layer;
use super::operands::Operands;
use crate::term::{Op, Term, VarKind};

/// Numbers the layers that have been seen, by their text without the value and the indices.
#[derive(Default)]
pub struct Claims(FxHashMap<Term, usize>);

impl Claims {
    /// `None` if the layer speaks of another value too, of which a stamp knows nothing.
    pub fn of(&mut self, operands: &Operands, value: Term, base: Layer, layer: Layer) -> Option<Claim> {
        let term = match (base, layer) {
            // A fact about a value that is more than its bytes, such as a ghost, says nothing of those bytes.
            (Layer::Base(ty), Layer::Fact(fact)) if fact.mentions(value) && !operands.is_only_bytes(ty) => {
                Op::List.of(&[ty, fact])
            }
            (_, Layer::Base(term) | Layer::Fact(term)) => term,
        };
        if term.contains(|part| part != value && part.var_kind() == Some(VarKind::Value)) {
            return None;
        }
        let mut indices: Vec<Term> = Vec::new();
        let template = term.rewrite(&mut |part, _| match part.var_kind()? {
            VarKind::Value => Some(Op::Free(0, VarKind::Value).leaf()),
            _ => {
                if !indices.contains(&part) {
                    indices.push(part);
                }
                Some(Op::Free(1 + indices.iter().position(|&index| index == part)? as u32, VarKind::GhostIndex).leaf())
            }
        });
        let variable = |index: &Term| operands.indices.iter().find(|(own, _)| own == index).map(|(_, var)| *var);
        let next = self.0.len();
        Some(Claim { id: *self.0.entry(template).or_insert(next), indices: indices.iter().map(variable).collect() })
    }
}

impl Claim {
    /// Whether this claim of a result can meet that of a parameter, at some indices.
    pub(super) fn can_meet(&self, needed: &Claim) -> bool {
        let is_known = |(given, needed): (&Option<_>, &Option<_>)| given.is_some() || needed.is_none();
        self.id == needed.id && self.indices.iter().zip(&needed.indices).all(is_known)
    }

    /// Two such claims of one parameter may speak of the same index, which stamps could not show.
    pub(super) fn has_bound_index(&self) -> bool {
        self.indices.contains(&None)
    }
}
