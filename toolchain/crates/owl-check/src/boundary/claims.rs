//! Parts of types in a form that can be compared across signatures.

use rustc_hash::FxHashMap;

use super::conditions::Claim;
use super::demands::Layer;
use super::operands::Operands;
use crate::term::{Index, IndexKind, IndexSort, Prop, Sorted, Type, Value, ValueKind, Variable};

/// Numbers the layers that have been seen, by their text without the value and the indices.
#[derive(Default)]
pub struct Claims(FxHashMap<Template, usize>);

/// A base type, a fact, or a fact of a value of that type.
type Template = (Option<Type>, Option<Prop>);

/// The term with fixed variables in the place of `value` and of the indices, which are noted in the
/// order of their first use. `None` if it has another value.
fn template<T: Sorted>(term: T, value: Value, indices: &mut Vec<Index>) -> Option<T> {
    if term
        .contains(|part| matches!(part.as_free(), Some(Variable::Value(other)) if other != value))
    {
        return None;
    }
    Some(term.rename(|variable, _| match variable {
        _ if variable.position().is_none() => None,
        Variable::Value(_) => Some(Value::new(ValueKind::Free { level: 0 }).into()),
        Variable::Index(index) => {
            if !indices.contains(&index) {
                indices.push(index);
            }
            let level = 1 + indices.iter().position(|&other| other == index)? as u32;
            Some(Index::new(IndexKind::Free { level, sort: IndexSort::Ghost }).into())
        }
    }))
}

impl Claims {
    /// `None` if the layer speaks of another value too, of which a stamp knows nothing.
    pub fn of(
        &mut self,
        operands: &Operands,
        value: Value,
        base: Layer,
        layer: Layer,
    ) -> Option<Claim> {
        let mut indices = Vec::new();
        let template = match (base, layer) {
            // A fact about a value that is more than its bytes, such as a ghost, says nothing of
            // those bytes.
            (Layer::Base(ty), Layer::Fact(fact))
                if fact.mentions(value) && !operands.is_only_bytes(ty) =>
            {
                (
                    Some(template(ty, value, &mut indices)?),
                    Some(template(fact, value, &mut indices)?),
                )
            }
            (_, Layer::Base(ty)) => (Some(template(ty, value, &mut indices)?), None),
            (_, Layer::Fact(fact)) => (None, Some(template(fact, value, &mut indices)?)),
        };
        let variable = |index: &Index| {
            operands.indices.iter().find(|(own, _)| own == index).map(|(_, var)| *var)
        };
        let next = self.0.len();
        Some(Claim {
            id: *self.0.entry(template).or_insert(next),
            indices: indices.iter().map(variable).collect(),
        })
    }
}

impl Claim {
    /// Whether this claim of a result can meet that of a parameter, at some indices.
    pub(super) fn can_meet(&self, needed: &Claim) -> bool {
        let is_known =
            |(given, needed): (&Option<_>, &Option<_>)| given.is_some() || needed.is_none();
        self.id == needed.id && self.indices.iter().zip(&needed.indices).all(is_known)
    }

    /// Two such claims of one parameter may speak of the same index, which stamps could not show.
    pub(super) fn has_bound_index(&self) -> bool {
        self.indices.contains(&None)
    }
}
