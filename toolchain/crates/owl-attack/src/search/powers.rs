//! The algebra of Diffie-Hellman: exponents commute, and whoever has one can take it off again.

use owl_resolve::ir::PublicKey;

use super::primitives::{Crypto, IsFree, without};
use super::term::{Op, Store, Term};
use super::unify::Equation;

/// A way to get one power from another.
pub struct Unblinding {
    pub condition: Equation,
    /// What the attacker must have, to take it off.
    pub exponents: Vec<Term>,
}

impl Store<'_> {
    /// An element as a base that is no power, and its exponents. A root cancels the same exponent
    /// within it or around it.
    pub fn powers(&mut self, mut element: Term) -> (Term, Vec<Term>) {
        let mut exponents = Vec::new();
        while self.op(element) == Op::Apply(Crypto::Dh) {
            let [base, exponent] = self.parts(element);
            exponents.push(exponent);
            element = base;
        }
        if self.op(element) == Op::Apply(Crypto::DhRoot) {
            let [inner, removed] = self.parts(element);
            let (base, within) = self.powers(inner);
            let all = [&exponents[..], &within].concat();
            if let Some(twin) = all.iter().position(|&it| self.same(it, removed)) {
                let rest = self.power(base, &without(&all, twin));
                return self.powers(rest);
            }
        }
        (self.resolve(element), exponents)
    }

    /// Whether it is a root, or a power of one.
    pub(super) fn has_root(&self, element: Term) -> bool {
        match self.op(element) {
            Op::Apply(Crypto::Dh) => self.has_root(self.args(element)[0]),
            op => op == Op::Apply(Crypto::DhRoot),
        }
    }

    pub(super) fn power(&mut self, base: Term, exponents: &[Term]) -> Term {
        exponents.iter().fold(base, |element, &next| self.apply(Crypto::Dh, &[element, next]))
    }

    /// Exponents commute. So each one on the left is one of those on the right, or lies hidden in
    /// a variable base there.
    pub(super) fn equal_powers(&mut self, a: Term, b: Term, is_free: IsFree) -> Vec<Vec<Equation>> {
        let ((left_base, mut left), (right_base, mut right)) = (self.powers(a), self.powers(b));
        left.retain(|&exponent| {
            let twin = right.iter().position(|&other| self.same(exponent, other));
            twin.map(|place| right.remove(place)).is_none()
        });
        let sides = [(left_base, &left), (right_base, &right)];
        let both_ways = [sides, [sides[1], sides[0]]];
        for [(base, exponents), (other_base, others)] in both_ways {
            let is_plain = others.is_empty() && (exponents.is_empty() || self.is_var(other_base));
            if !is_plain && let Some([power, removed]) = self.under_root(base, exponents) {
                let raised = self.power(other_base, &[others, &[removed][..]].concat());
                return vec![vec![(power, raised)]];
            }
        }
        if left.is_empty() || right.is_empty() {
            return vec![vec![(self.power(left_base, &left), self.power(right_base, &right))]];
        }
        let (exponent, rest) = (left[0], self.power(left_base, &left[1..]));
        let mut cases = Vec::new();
        for (place, &other) in right.iter().enumerate() {
            if self.may_equal(exponent, other) {
                let others = self.power(right_base, &without(&right, place));
                cases.push(vec![(exponent, other), (rest, others)]);
            }
        }
        let has_room = left.len() > right.len() || is_free(self, left_base);
        if is_free(self, right_base) && left_base != right_base && has_room {
            let root = self.leaf(self.op(right_base), self.length(a));
            let (raised, others) = (self.power(root, &[exponent]), self.power(root, &right));
            cases.push(vec![(right_base, raised), (rest, others)]);
        }
        for [(base, exponents), (other_base, others)] in both_ways {
            if is_free(self, base) && !self.is_bound_var(base) && base != other_base {
                let other = self.power(other_base, others);
                cases.extend(self.rooted(base, exponents, other));
            }
        }
        cases
    }

    /// The cases in which the attacker has taken an exponent off the free base of a power, so that
    /// a party puts it back and gets `other`.
    fn rooted(&mut self, base: Term, exponents: &[Term], other: Term) -> Vec<Vec<Equation>> {
        let case = |place| {
            let element = self.leaf(self.op(base), self.length(other));
            let root = self.apply(Crypto::DhRoot, &[element, exponents[place]]);
            vec![(base, root), (self.power(element, &without(exponents, place)), other)]
        };
        (0..exponents.len()).map(case).collect()
    }

    /// A power of a root is the root of a power. This gives that power, and the root's exponent.
    pub(super) fn under_root(&mut self, base: Term, exponents: &[Term]) -> Option<[Term; 2]> {
        (self.op(base) == Op::Apply(Crypto::DhRoot)).then(|| {
            let [element, removed] = self.parts(base);
            [self.power(element, exponents), removed]
        })
    }

    /// The ways in which `piece` is the power `wanted` with more exponents. A base that is a
    /// variable may hide one: the attacker blinds an element before a party raises it.
    pub fn unblindings(&mut self, piece: Term, wanted: Term) -> Vec<Unblinding> {
        if [piece, wanted].iter().any(|&it| self.op(it) != Op::Apply(Crypto::Dh)) {
            return Vec::new();
        }
        let (base, present) = self.powers(piece);
        let (mut ways, mut exponents) = (Vec::new(), Vec::new());
        for _ in 1..present.len() + usize::from(self.is_var(base)) {
            exponents.push(self.secret_key(PublicKey::DhPk, false));
            let blinded = self.power(wanted, &exponents);
            if self.may_equal(piece, blinded) {
                ways.push(Unblinding { condition: (piece, blinded), exponents: exponents.clone() });
            }
        }
        ways
    }

    /// The exponents that `piece` has beyond those of `wanted`, if that is all their difference.
    pub fn surplus(&mut self, piece: Term, wanted: Term) -> Option<Vec<Term>> {
        let ((base, mut surplus), (root, kept)) = (self.powers(piece), self.powers(wanted));
        (!kept.is_empty() && self.same(base, root)).then_some(())?;
        for exponent in kept {
            surplus.remove(surplus.iter().position(|&it| self.same(it, exponent))?);
        }
        Some(surplus)
    }
}
