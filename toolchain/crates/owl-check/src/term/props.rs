//! Propositions. The constructors drop `True` and `False` where they can.

use owl_resolve::ir::{BodyId, MemberId, Sort};
use rustc_hash::FxHashSet;

use super::intern::constant;
use super::{Bind, Index, KdfInputs, Name, Prop, PropKind, Sorted, Value, Variable};

/// Who has a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Knowledge {
    /// Running code has it.
    Computed,
    /// So does the adversary.
    Seen,
    /// Perhaps nobody: it is a witness of `choose_bv`.
    Chosen,
}

impl Prop {
    pub fn truth(value: bool) -> Self {
        if value { constant!(Prop, PropKind::True) } else { constant!(Prop, PropKind::False) }
    }

    /// The truth value, if this is `True` or `False`.
    pub fn as_truth(self) -> Option<bool> {
        match self.kind() {
            PropKind::True => Some(true),
            PropKind::False => Some(false),
            _ => None,
        }
    }

    pub fn happened(def: MemberId, indices: Vec<Index>, args: Vec<Value>) -> Self {
        Self::new(PropKind::Happened { def, indices: indices.into(), args: args.into() })
    }

    pub fn known(value: Value, how: Knowledge) -> Self {
        Self::new(PropKind::Known { value, how })
    }

    pub fn in_odh(module: BodyId, inputs: KdfInputs) -> Self {
        Self::new(PropKind::InOdh { module, inputs })
    }

    pub fn negated(self) -> Self {
        match *self.kind() {
            PropKind::True => Self::truth(false),
            PropKind::False => Self::truth(true),
            PropKind::Not { inner } => inner,
            _ => Self::new(PropKind::Not { inner: self }),
        }
    }

    /// The proposition that this one has the truth value.
    pub fn is_exactly(self, value: bool) -> Self {
        if value { self } else { self.negated() }
    }

    pub fn and(self, other: Prop) -> Self {
        match (self.as_truth(), other.as_truth()) {
            (Some(true), _) | (_, Some(false)) => other,
            (Some(false), _) | (_, Some(true)) => self,
            _ if self == other => self,
            _ => Self::new(PropKind::And { left: self, right: other }),
        }
    }

    pub fn or(self, other: Prop) -> Self {
        match (self.as_truth(), other.as_truth()) {
            (Some(false), _) | (_, Some(true)) => other,
            (Some(true), _) | (_, Some(false)) => self,
            _ if self == other => self,
            _ => Self::new(PropKind::Or { left: self, right: other }),
        }
    }

    pub fn implies(self, other: Prop) -> Self {
        match (self.as_truth(), other.as_truth()) {
            (Some(true), _) | (_, Some(true)) => other,
            (Some(false), _) | (_, Some(false)) => self.negated(),
            _ => Self::new(PropKind::Implies { premise: self, conclusion: other }),
        }
    }

    pub fn iff(self, other: Prop) -> Self {
        self.implies(other).and(other.implies(self))
    }

    /// `then` where this holds, and `otherwise` elsewhere. What both say is stated outright, so that
    /// the solver draws its consequences once, and not in each case of each question.
    pub fn selects(self, then: Prop, otherwise: Prop) -> Self {
        let (then, otherwise) = (then.conjuncts(), otherwise.conjuncts());
        let in_otherwise: FxHashSet<_> = otherwise.iter().copied().collect();
        let (common, then): (Vec<_>, Vec<_>) =
            then.into_iter().partition(|part| in_otherwise.contains(part));
        let in_both: FxHashSet<_> = common.iter().copied().collect();
        let otherwise = otherwise.into_iter().filter(|part| !in_both.contains(part));
        Self::all(common)
            .and(self.implies(Self::all(then)))
            .and(self.negated().implies(Self::all(otherwise)))
    }

    pub fn all(props: impl IntoIterator<Item = Prop>) -> Self {
        props.into_iter().fold(Self::truth(true), Self::and)
    }

    pub fn any(props: impl IntoIterator<Item = Prop>) -> Self {
        props.into_iter().fold(Self::truth(false), Self::or)
    }

    /// Quantifies those of the variables that occur.
    pub fn for_all(self, variables: &[impl Copy + Into<Variable>]) -> Self {
        self.quantified(|sort, body| PropKind::Forall { sort, body }, variables)
    }

    /// Quantifies those of the variables that occur.
    pub fn for_some(self, variables: &[impl Copy + Into<Variable>]) -> Self {
        self.quantified(|sort, body| PropKind::Exists { sort, body }, variables)
    }

    fn quantified(
        self,
        form: fn(Sort, Bind<Prop>) -> PropKind,
        variables: &[impl Copy + Into<Variable>],
    ) -> Self {
        variables.iter().rev().map(|&variable| variable.into()).fold(
            self,
            |body, variable: Variable| {
                if body.mentions(variable) {
                    Self::new(form(variable.sort(), Bind::over_one(variable, &body)))
                } else {
                    body
                }
            },
        )
    }

    /// Propositions whose conjunction is this one.
    pub fn conjuncts(self) -> Vec<Prop> {
        let mut found = Vec::new();
        let mut stack = vec![self];
        while let Some(prop) = stack.pop() {
            match *prop.kind() {
                PropKind::True => {}
                PropKind::And { left, right } => stack.extend([right, left]),
                PropKind::Not { inner } => match *inner.kind() {
                    PropKind::Or { left, right } => stack.extend([right.negated(), left.negated()]),
                    _ => found.push(prop),
                },
                _ => found.push(prop),
            }
        }
        found
    }

    /// The two sides, if this equates values.
    pub fn as_equation(self) -> Option<(Value, Value)> {
        if let PropKind::Equal { left, right } = *self.kind() { Some((left, right)) } else { None }
    }

    /// The same equation of values or of indices, with its sides exchanged.
    pub fn swapped(self) -> Option<Prop> {
        match *self.kind() {
            PropKind::Equal { left, right } => Some(right.equals(left)),
            PropKind::SameIndex { left, right } => Some(right.equals(left)),
            _ => None,
        }
    }

    /// The name, if this is `corr(name)`.
    pub fn corrupted_name(self) -> Option<Name> {
        let PropKind::Flows { atom, target } = *self.kind() else { return None };
        atom.as_name().filter(|_| target.is_adv())
    }

    pub fn is_mention(self) -> bool {
        matches!(self.kind(), PropKind::Mention { .. })
    }
}
