//! Constructors, and the small views that go with them.

use std::sync::Arc;

use owl_resolve::ir::{Builtin, Kind, LengthConstant, Slice, Sort};

use super::{Func, KeyKind, Op, Term, VarKind};

impl Op {
    pub fn leaf(self) -> Term {
        Term::new(self, &[])
    }

    pub fn of(self, args: &[Term]) -> Term {
        Term::new(self, args)
    }
}

/// Values and names.
impl Term {
    pub fn var_kind(self) -> Option<VarKind> {
        if let Op::Free(_, kind) = self.op() { Some(*kind) } else { None }
    }

    pub fn sort(self) -> Sort {
        if self.var_kind().is_some_and(|kind| kind != VarKind::Value) { Sort::Index } else { Sort::Bytes }
    }

    pub fn call(func: Func, params: &[Term], args: &[Term]) -> Term {
        Op::Apply(func).of(&[&[Op::List.of(params)], args].concat())
    }

    pub fn call_builtin(builtin: Builtin, args: &[Term]) -> Term {
        Term::call(Func::Builtin(builtin), &[], args)
    }

    pub fn length(self) -> Term {
        Term::call_builtin(Builtin::Length, &[self])
    }

    pub fn sum(terms: impl IntoIterator<Item = Term>) -> Term {
        let total = terms.into_iter().reduce(|sum, term| Term::call_builtin(Builtin::Plus, &[sum, term]));
        total.unwrap_or_else(|| Op::Int(0).leaf())
    }

    pub fn is_derived(self) -> bool {
        matches!(self.op(), Op::Derived(_))
    }

    /// `get` of this name.
    pub fn value(self) -> Term {
        Op::Get.of(&[self])
    }

    /// The Diffie-Hellman secret of two names.
    pub fn shared_with(self, other: Term) -> Term {
        let public = Term::call_builtin(Builtin::DhPk, &[self.value()]);
        Term::call_builtin(Builtin::DhCombine, &[public, other.value()])
    }

    /// Kinds after the chosen one do not matter to a slice's value, so they are left out.
    pub fn gkdf(slice: &Slice, inputs: &[Term]) -> Term {
        Op::Gkdf(shortest(slice)).of(inputs)
    }

    /// The size of the names of this name type.
    pub fn name_length(self) -> LengthConstant {
        match self.op() {
            Op::Key(KeyKind::Pke) => LengthConstant::PkeSk,
            Op::Key(KeyKind::Sig) => LengthConstant::SigKey,
            _ => self.row_kind().map_or(LengthConstant::Dh, Kind::length),
        }
    }

    /// The kind of this name type, if its values are uniformly random.
    pub fn row_kind(self) -> Option<Kind> {
        match self.op() {
            Op::Nonce(length) => Some(Kind::Nonce(*length)),
            Op::Key(KeyKind::Enc) | Op::Aead(_) => Some(Kind::EncKey),
            Op::Key(KeyKind::Mac) => Some(Kind::MacKey),
            Op::Kdf | Op::DualKdf => Some(Kind::KdfKey),
            _ => None,
        }
    }

    /// Whether it is a KDF table, or one of the formers between a table and the name types of its outputs.
    pub fn is_part_of_table(self) -> bool {
        matches!(self.op(), Op::Bind(_) | Op::Kdf | Op::DualKdf | Op::List | Op::Case | Op::Output(_))
    }

    /// What a key of this name type protects.
    pub fn payload(self) -> Option<Term> {
        matches!(self.op(), Op::Key(_) | Op::Aead(_)).then(|| self.args()[0])
    }
}

fn shortest(slice: &Slice) -> Arc<Slice> {
    Arc::new(Slice { kinds: slice.kinds[..=slice.pick].to_vec(), pick: slice.pick })
}

/// Labels.
impl Term {
    pub fn bottom() -> Term {
        Op::Join.leaf()
    }

    pub fn adv() -> Term {
        Op::Adv.leaf()
    }

    /// The label of this name. A derived name's type plays no part in it.
    pub fn label(self) -> Term {
        let name = match self.view() {
            (Op::Derived(slice), &[_, salt, ikm, info]) => {
                Op::Derived(shortest(slice)).of(&[Op::List.leaf(), salt, ikm, info])
            }
            _ => self,
        };
        Op::LabelOf.of(&[name])
    }

    pub fn atoms(self) -> Vec<Term> {
        if self.is(&Op::Join) { self.args().to_vec() } else { vec![self] }
    }

    pub fn join(labels: impl IntoIterator<Item = Term>) -> Term {
        let mut atoms: Vec<_> = labels.into_iter().flat_map(Term::atoms).collect();
        atoms.sort_by_key(|atom| (!atom.is(&Op::Adv), atom.0.hash));
        atoms.dedup();
        if let [atom] = atoms[..] { atom } else { Op::Join.of(&atoms) }
    }

    pub fn joined(self, other: Term) -> Term {
        Term::join([self, other])
    }

    /// An upper bound of this label over all values of the variable.
    pub fn over_all(self, variable: Term) -> Term {
        let close = |atom: Term| Op::Range(variable.sort()).of(&[atom.bind(&[variable])]).with_ordered_binders();
        Term::join(self.atoms().into_iter().map(|atom| if atom.mentions(variable) { close(atom) } else { atom }))
    }

    /// Nests the binders of a closed range in the order of their first use, so that their written order is immaterial.
    fn with_ordered_binders(self) -> Term {
        let (mut atom, mut sorts) = (self, Vec::new());
        while let &Op::Range(sort) = atom.op() {
            sorts.insert(0, sort);
            atom = atom.args()[0].args()[0];
        }
        let binder =
            |term: Term, depth: u32| if let &Op::Bound(index) = term.op() { index.checked_sub(depth) } else { None };
        let mut order = Vec::new();
        atom.rewrite(&mut |term, depth| {
            order.extend(binder(term, depth).filter(|index| !order.contains(index)));
            None
        });
        let renumbered = atom.rewrite(&mut |term, depth| {
            let old = binder(term, depth)?;
            Some(Op::Bound(depth + order.iter().rev().position(|&index| index == old)? as u32).leaf())
        });
        order.iter().rev().fold(renumbered, |body, &old| Op::Range(sorts[old as usize]).of(&[Op::Bind(1).of(&[body])]))
    }

    /// The proposition `self <= target`, with one conjunct for each atom that `target` lacks.
    pub fn flows_to(self, target: Term) -> Term {
        let above = target.atoms();
        if above.contains(&Op::GhostLabel.leaf()) {
            return Op::True.leaf();
        }
        Term::all(
            self.atoms().into_iter().filter(|atom| !above.contains(atom)).map(|atom| Op::Flows.of(&[atom, target])),
        )
    }

    /// The proposition `corr` of this name.
    pub fn corrupt(self) -> Term {
        self.label().flows_to(Term::adv())
    }
}

/// Propositions.
impl Term {
    pub fn truth(value: bool) -> Term {
        if value { Op::True.leaf() } else { Op::False.leaf() }
    }

    pub fn negated(self) -> Term {
        match self.view() {
            (Op::True, _) => Op::False.leaf(),
            (Op::False, _) => Op::True.leaf(),
            (Op::Not, &[inner]) => inner,
            _ => Op::Not.of(&[self]),
        }
    }

    pub fn is_exactly(self, value: bool) -> Term {
        if value { self } else { self.negated() }
    }

    pub fn and(self, other: Term) -> Term {
        match (self.op(), other.op()) {
            (Op::True, _) | (_, Op::False) => other,
            (Op::False, _) | (_, Op::True) => self,
            _ if self == other => self,
            _ => Op::And.of(&[self, other]),
        }
    }

    pub fn or(self, other: Term) -> Term {
        match (self.op(), other.op()) {
            (Op::False, _) | (_, Op::True) => other,
            (Op::True, _) | (_, Op::False) => self,
            _ if self == other => self,
            _ => Op::Or.of(&[self, other]),
        }
    }

    pub fn implies(self, other: Term) -> Term {
        match (self.op(), other.op()) {
            (Op::True, _) | (_, Op::True) => other,
            (Op::False, _) | (_, Op::False) => self.negated(),
            _ => Op::Implies.of(&[self, other]),
        }
    }

    pub fn iff(self, other: Term) -> Term {
        self.implies(other).and(other.implies(self))
    }

    pub fn all(props: impl IntoIterator<Item = Term>) -> Term {
        props.into_iter().fold(Op::True.leaf(), Term::and)
    }

    pub fn any(props: impl IntoIterator<Item = Term>) -> Term {
        props.into_iter().fold(Op::False.leaf(), Term::or)
    }

    /// Equality of two values, or of two indices.
    pub fn equals(self, other: Term) -> Term {
        if self.sort() == Sort::Index { Op::SameIndex } else { Op::Equal }.of(&[self, other])
    }

    pub fn all_equal(left: &[Term], right: &[Term]) -> Term {
        Term::all(left.iter().zip(right).map(|(left, &right)| left.equals(right)))
    }

    /// This value is `true`.
    pub fn is_true(self) -> Term {
        self.equals(Op::BoolValue(true).leaf())
    }

    pub fn for_all(self, variables: &[Term]) -> Term {
        self.quantified(Op::Forall, variables)
    }

    pub fn for_some(self, variables: &[Term]) -> Term {
        self.quantified(Op::Exists, variables)
    }

    fn quantified(self, quantifier: fn(Sort) -> Op, variables: &[Term]) -> Term {
        variables.iter().rev().fold(self, |body, &variable| {
            if body.mentions(variable) { quantifier(variable.sort()).of(&[body.bind(&[variable])]) } else { body }
        })
    }

    /// Propositions whose conjunction is this one.
    pub fn conjuncts(self) -> Vec<Term> {
        let mut found = Vec::new();
        let mut stack = vec![self];
        while let Some(prop) = stack.pop() {
            match prop.view() {
                (Op::True, _) => {}
                (Op::And, &[left, right]) => stack.extend([right, left]),
                (Op::Not, &[inner]) if inner.is(&Op::Or) => {
                    stack.extend(inner.args().iter().rev().map(|p| p.negated()))
                }
                _ => found.push(prop),
            }
        }
        found
    }
}

/// Types.
impl Term {
    pub fn data(label: Term) -> Term {
        Op::Data.of(&[label, label])
    }

    pub fn public_data() -> Term {
        Term::data(Term::adv())
    }

    pub fn option(self) -> Term {
        Op::Option.of(&[self])
    }

    /// `self { fact(ν) }`. The fact must put `ν` under no binder of its own, and its other parts must be closed.
    pub fn such_that(self, fact: impl FnOnce(Term) -> Term) -> Term {
        self.refined(Op::Bind(1).of(&[fact(Op::Bound(0).leaf())]))
    }

    /// Adds a refinement, given under its binder, merging it with the outermost one.
    pub fn refined(self, fact: Term) -> Term {
        let (Op::Refined, &[base, earlier]) = self.view() else { return Op::Refined.of(&[self, fact]) };
        let (earlier, added) = (earlier.args()[0], fact.args()[0]);
        let merged = if earlier.conjuncts().contains(&added) { earlier } else { earlier.and(added) };
        Op::Refined.of(&[base, Op::Bind(1).of(&[merged])])
    }

    pub fn of_length(self, length: Term) -> Term {
        self.such_that(|value| value.length().equals(length))
    }

    /// `Lemma { self }`
    pub fn lemma(self) -> Term {
        Op::Unit.leaf().such_that(|_| self)
    }

    /// The type without its outer refinements.
    pub fn core(self) -> Term {
        if self.is(&Op::Refined) { self.args()[0].core() } else { self }
    }

    /// The name, if this is the type `former(name)` under any refinements.
    pub fn named_by(self, former: &Op) -> Option<Term> {
        self.core().is(former).then(|| self.core().args()[0])
    }

    pub fn conditional(condition: Term, then: Term, otherwise: Term) -> Term {
        match condition.op() {
            Op::False => otherwise,
            Op::True => then,
            _ if then == otherwise => then,
            _ => Op::If.of(&[condition, then, otherwise]),
        }
    }
}
