//! The built-in lemmas. Each gives a fact that fails with negligible probability.

use owl_diagnostics::Span;
use owl_resolve::ir::{Atomic, Builtin, Lemma, LengthConstant, NameExpr};
use rustc_hash::FxHashSet;

use crate::checker::{Checked, Checker, Mode, Value};
use crate::env::Entry;
use crate::findings::Trust;
use crate::term::{Op, Term, VarKind};

/// Too short to be unguessable. Every other length that a name can have is 16 bytes or more, in every suite.
pub fn is_short(length: LengthConstant) -> bool {
    matches!(length, LengthConstant::Tag | LengthConstant::Counter)
}

fn is_constant(value: Term) -> bool {
    !value.has_values() && !value.contains(|term| matches!(term.op(), Op::Get | Op::GetVk | Op::GetEncPk | Op::Gkdf(_)))
}

impl<'p> Checker<'p> {
    pub fn lemma(&mut self, lemma: &'p Lemma, args: &'p [Atomic], span: Span) -> Checked<Term> {
        if self.mode == Mode::Spec {
            let message = "a lemma cannot be used for all byte strings, since it fails for a few".to_owned();
            return Err(self.error("lemma-misuse", span, message));
        }
        let terms = self.terms(args)?;
        if terms.iter().any(|&term| self.has_ghost_variable(term)) {
            self.trust(Trust::ChosenWitness, "the ghost values given to this lemma are ones that somebody can compute");
        }
        let fact = match lemma {
            Lemma::Crh | Lemma::KdfInjective => self.injectivity(matches!(lemma, Lemma::Crh), terms[0], terms[1]),
            Lemma::IsConstant if is_constant(terms[0]) => Op::Constant.of(&terms),
            Lemma::IsConstant => {
                let message = format!("`{}` is not built from literals and functions alone", self.show(terms[0]));
                return Err(self.error("lemma-misuse", args[0].span, message));
            }
            Lemma::DisjointNotEqual => self.disjoint(terms[0], terms[1], span)?,
            Lemma::CrossDh(name) => self.cross_dh(name, &args[0])?,
        };
        self.bounded(fact)
    }

    fn has_ghost_variable(&mut self, value: Term) -> bool {
        let mut types = Vec::new();
        value.visit(&mut |term| {
            if let Op::Free(level, VarKind::Value) = *term.op() {
                types.extend(self.context.variable(level).map(|variable| variable.ty));
            }
            term.has_values()
        });
        types.into_iter().any(|ty| self.has_ghost_label(ty))
    }

    /// Follows two terms together while their shapes agree: equal hashes, or equal KDF outputs, have equal inputs.
    fn injectivity(&mut self, is_hash: bool, left: Term, right: Term) -> Term {
        let mut fact = Op::True.leaf();
        let (mut pairs, mut seen) = (vec![(left, right)], FxHashSet::default());
        while let Some((left, right)) = pairs.pop() {
            if left == right || !seen.insert((left, right)) {
                continue;
            }
            let both = |builtin| left.builtin(builtin).zip(right.builtin(builtin));
            let (lefts, rights) = match (both(Builtin::Concat), both(Builtin::Crh), left.op(), right.op()) {
                (Some((lefts, rights)), ..) => {
                    pairs.extend(lefts.iter().copied().zip(rights.iter().copied()));
                    continue;
                }
                (_, Some(inputs), ..) if is_hash => inputs,
                (.., Op::Gkdf(ours), Op::Gkdf(theirs))
                    if !is_hash && ours.kinds[ours.pick] == theirs.kinds[theirs.pick] =>
                {
                    if is_short(ours.kinds[ours.pick].length()) {
                        self.trust(Trust::ShortValue, "a slice of under 16 bytes is taken to have no collisions");
                    }
                    (left.args(), right.args())
                }
                _ => continue,
            };
            let inputs_agree = match is_hash {
                true => Term::all_equal(lefts, rights),
                false => self.equal_salts(lefts[0], rights[0]).and(Term::all_equal(&lefts[1..], &rights[1..])),
            };
            fact = fact.and(left.equals(right).implies(inputs_agree));
            pairs.extend(lefts.iter().copied().zip(rights.iter().copied()).take(2));
        }
        fact
    }

    /// One side holds a fresh random name in the clear, on which the other does not depend.
    fn disjoint(&mut self, left: Term, right: Term, span: Span) -> Checked<Term> {
        let sides = [self.names_in(left, span)?, self.names_in(right, span)?];
        let mut stands_out = |ours: &[(Term, bool)], theirs: &[(Term, bool)]| {
            ours.iter().filter(|(name, is_bare)| *is_bare && !name.is_derived()).any(|(name, _)| {
                self.proves(Term::all(theirs.iter().map(|(other, _)| name.value().equals(other.value()).negated())))
            })
        };
        if stands_out(&sides[0], &sides[1]) || stands_out(&sides[1], &sides[0]) {
            return Ok(left.equals(right).negated());
        }
        Err(self.error("lemma-misuse", span, "neither side holds a declared name that the other lacks".to_owned()))
    }

    /// The names in a concatenation of names, public keys and constants, and whether each stands outside `dhpk`.
    fn names_in(&self, value: Term, span: Span) -> Checked<Vec<(Term, bool)>> {
        let (mut names, mut stray) = (Vec::new(), None);
        value.visit(&mut |term| {
            match (term.view(), term.builtin(Builtin::DhPk)) {
                ((Op::List, _), _) => {}
                _ if term.builtin(Builtin::Concat).is_some() => return true,
                ((Op::Get, &[name]), _) => names.push((self.scope().follow(name), true)),
                (_, Some(&[key])) if key.is(&Op::Get) => names.push((self.scope().follow(key.args()[0]), false)),
                _ if is_constant(term) => {}
                _ => stray = Some(term),
            }
            false
        });
        stray.map_or(Ok(names), |stray| {
            Err(self.error("lemma-misuse", span, format!("it is not known which names `{}` holds", self.show(stray))))
        })
    }

    /// Nobody finds an element that a secret exponent takes to the secret of two other names.
    fn cross_dh(&mut self, name: &'p NameExpr, base: &'p Atomic) -> Checked<Term> {
        let exponent = self.name_of_kind(name, "DH")?;
        self.require_real_indices(exponent.args(), name.span)?;
        self.scoped(|this| {
            let base = this.in_mode(Mode::Spec, |this| this.operand(base))?;
            this.open(base.ty, &mut |this, ty| {
                this.require_public(Value { ty, ..base }, "the element in `cross_dh_lemma`")
            })?;
            let power = Term::call_builtin(Builtin::DhCombine, &[base.term, exponent.value()]);
            let mut fact = Op::True.leaf();
            for declared in this.scope().odh(this.body).0 {
                let Entry::Odh(odh) = *this.scope().get(declared.id) else { continue };
                let indices = this.fresh_indices(odh.names.binders());
                let names = odh.names.apply(&indices).args();
                let is_neither = Term::all(names.iter().map(|name| exponent.value().equals(name.value()).negated()));
                fact = fact
                    .and(is_neither.implies(power.equals(names[0].shared_with(names[1])).negated()).for_all(&indices));
            }
            Ok(exponent.corrupt().negated().implies(fact))
        })
    }
}
