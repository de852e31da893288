//! Pure functions: the built-in ones, constructors and projections.
//!
//! Where no rule fits, the result is a *blob*: plain data at the join of the arguments' labels. That is what lets one
//! program text serve both the honest and the corrupt case.

use owl_diagnostics::Span;
use owl_resolve::ir::{Atomic, AtomicKind, Builtin, LengthConstant, MemberId};

use super::layouts::Split;
use super::phrases::Callee;
use crate::checker::{Checked, Checker, Mode, Value};
use crate::env::Entry;
use crate::term::{Func, KeyKind, Op, Term};

fn boolean(label: Term) -> Term {
    Op::Bool.of(&[label])
}

/// A test whose success shows `fact`.
fn test(label: Term, fact: Term) -> Term {
    boolean(label).such_that(|result| result.is_true().implies(fact))
}

impl<'p> Checker<'p> {
    pub fn application(&mut self, func: Func, params: &[Term], args: &[Value], span: Span) -> Checked<Value> {
        let term = Term::call(func, params, &args.iter().map(|arg| arg.term).collect::<Vec<_>>());
        let erased = self.as_bytes(func, params, args);
        let mut has_real_blob = false;
        let ty = self.open_all(args, &mut |this, args| {
            let (ty, is_real_blob) = this.applied(func, params, args, span)?;
            has_real_blob |= is_real_blob;
            Ok(ty)
        })?;
        let Some(erased) = erased.filter(|_| has_real_blob) else { return Ok(Value { term, ty, span, origin: None }) };
        // Running code can compare this blob, and two with the same bytes may have been given different arguments. So it
        // is not the term that was written, from which the logic would recover them.
        let ty = self.open_all(args, &mut |this, args| {
            let (ty, is_real_blob) = this.applied(func, params, args, span)?;
            Ok(ty.such_that(|value| value.equals(if is_real_blob { erased } else { term })))
        })?;
        let term = self.fresh_value(ty);
        self.assume_type(term, ty);
        Ok(Value { term, ty, span, origin: None })
    }

    /// The result's type for opened arguments, and whether it is a blob that is not ghost.
    fn applied(&mut self, func: Func, params: &[Term], args: &[Value], span: Span) -> Checked<(Term, bool)> {
        let label = self.cover_all(args);
        let ty = match func {
            Func::Builtin(builtin) => self.builtin(builtin, params, args, label)?,
            _ => self.constructor(func, params, args, span)?,
        };
        let fallback = if matches!(func, Func::IsVariant(..)) { boolean(label) } else { Term::data(label) };
        Ok((ty.unwrap_or(fallback), ty.is_none() && !label.atoms().contains(&Op::GhostLabel.leaf())))
    }

    /// What running code makes of a constructor whose value is more than its bytes: a struct is its real arguments end
    /// to end, and a variant whose payload may be ghost has its tag and nothing known after that.
    fn as_bytes(&mut self, func: Func, params: &[Term], args: &[Value]) -> Option<Term> {
        match (func, self.mode) {
            (Func::Construct(id), Mode::Run(_)) if self.scope().split(Op::Named(id).leaf())? == Split::Hidden => {
                let parts = self.field_types(id, params, args).into_iter().zip(args);
                let real = parts.filter(|&(ty, _)| !self.scope().head(ty).is(&Op::Ghost)).map(|(_, arg)| arg.term);
                let joined = real.reduce(|left, right| Term::call_builtin(Builtin::Concat, &[left, right]));
                Some(joined.unwrap_or_else(|| Op::UnitValue.leaf()))
            }
            (Func::Variant(id, variant), Mode::Run(_)) => {
                let payload = self.scope().variants(Op::Named(id).of(params))?[variant].payload?;
                let may_be_erased = self.length_label(payload).atoms().contains(&Op::GhostLabel.leaf());
                may_be_erased.then(|| Term::call(func, params, &self.fresh_ghosts::<1>()))
            }
            _ => None,
        }
    }

    pub fn cover_all(&mut self, values: &[Value]) -> Term {
        Term::join(values.iter().map(|value| self.cover(value.ty)).collect::<Vec<_>>())
    }

    /// The type of the public half of a key of this type, if `builtin` takes that half.
    pub fn public_key(&self, builtin: Builtin, key: Term) -> Option<Term> {
        let name = self.scope().head(key).named_by(&Op::Name)?;
        match (builtin, self.scope().name_type(name)?.op()) {
            (Builtin::Vk, Op::Key(KeyKind::Sig)) => {
                Some(Op::Vk.of(&[name]).of_length(Op::Length(LengthConstant::Vk).leaf()))
            }
            (Builtin::EncPk, Op::Key(KeyKind::Pke)) => Some(Op::EncPk.of(&[name])),
            (Builtin::DhPk, Op::Dh) => Some(Op::DhPk.of(&[name])),
            _ => None,
        }
    }

    /// The name that this operand is, with its name type.
    pub fn as_name(&self, value: Value) -> Checked<Option<(Term, Term)>> {
        let name = value.ty.named_by(&Op::Name);
        name.map(|name| Ok((self.scope().follow(name), self.type_of_name(name, value.span)?))).transpose()
    }

    /// `label` is the join of the arguments' labels. `None` means a blob.
    fn builtin(&mut self, builtin: Builtin, names: &[Term], args: &[Value], label: Term) -> Checked<Option<Term>> {
        Ok(Some(match (builtin, args) {
            (Builtin::Length, &[value]) => Term::data(self.length_label(value.ty)),
            (Builtin::Eq, &[left, right]) => {
                let is_public = self.compares_powers(left, right)?;
                test(if is_public { Term::adv() } else { label }, left.term.equals(right.term))
            }
            (Builtin::And | Builtin::Not, _) => {
                for &arg in args {
                    self.require_subtype(arg, boolean(label), "the operand of a Boolean operator")?;
                }
                match args {
                    [left, right] => test(label, left.term.is_true().and(right.term.is_true())),
                    _ => boolean(label).such_that(|result| result.is_true().iff(args[0].term.is_true().negated())),
                }
            }
            (Builtin::BothFacts, &[left, right]) => self.stated_fact(left)?.and(self.stated_fact(right)?).lemma(),
            (Builtin::IsSome | Builtin::IsNone, &[value]) if value.ty.core().is(&Op::Option) => boolean(Term::adv()),
            (Builtin::IsSome | Builtin::IsNone | Builtin::IsGroupElem, _) => boolean(label),
            (Builtin::Vk | Builtin::EncPk | Builtin::DhPk, &[key]) => {
                self.as_name(key)?;
                return Ok(self.public_key(builtin, key.ty));
            }
            (Builtin::DhCombine, &[base, exponent]) => return self.dh_combine(names, base, exponent),
            (Builtin::CheckNonce, &[left, right]) => return self.check_nonce(left, right, label),
            _ => return Ok(None),
        }))
    }

    /// The `p` of a value of type `Lemma { p }`.
    pub fn stated_fact(&self, value: Value) -> Checked<Term> {
        match value.ty.view() {
            (Op::Refined, &[base, fact]) if base.is(&Op::Unit) => Ok(fact.apply(&[Op::UnitValue.leaf()])),
            _ => {
                let message = format!("a lemma is needed here, but this has the type `{}`", self.show_type(value.ty));
                Err(self.error("not-a-lemma", value.span, message))
            }
        }
    }

    fn dh_combine(&mut self, names: &[Term], base: Value, exponent: Value) -> Checked<Option<Term>> {
        if let &[theirs, ours] = names {
            let fits = self.is_subtype(base.term, base.ty, Op::DhPk.of(&[theirs]))
                && self.is_subtype(exponent.term, exponent.ty, Op::Name.of(&[ours]));
            return Ok(fits.then(|| Op::SharedSecret.of(names)));
        }
        let Some(theirs) = base.ty.named_by(&Op::DhPk) else { return Ok(None) };
        Ok(self.as_name(exponent)?.filter(|(_, ty)| ty.is(&Op::Dh)).map(|(ours, _)| {
            let known =
                Term::public_data().such_that(|value| Term::call_builtin(Builtin::IsGroupElem, &[value]).is_true());
            let secret = Op::SharedSecret.of(&[theirs, ours]);
            Term::conditional(theirs.corrupt(), known, Term::conditional(ours.corrupt(), known, secret))
        }))
    }

    /// Whether these are `h^y` and `g^y`, for one name `y` and public group elements `h` and `g`. They are then equal
    /// exactly if `h` and `g` stand for the same point, which the adversary can work out without `y`.
    fn compares_powers(&mut self, left: Value, right: Value) -> Checked<bool> {
        let exponents = self.exponents(left)?;
        Ok(!exponents.is_empty() && self.exponents(right)?.iter().any(|name| exponents.contains(name)))
    }

    /// The names `y` for which this is a public group element raised to `y`. That goes by its form or its type. A proof
    /// that it equals such a power would not do: a secret could have chosen which one.
    pub fn exponents(&mut self, value: Value) -> Checked<Vec<Term>> {
        if value.ty.core().is(&Op::SharedSecret) {
            return Ok(value.ty.core().args().to_vec());
        }
        let Some(&[base, exponent]) = value.term.builtin(Builtin::DhCombine) else { return Ok(Vec::new()) };
        let key = self.spoken(exponent, value.span)?.ty;
        let name = self.public_key(Builtin::DhPk, key).filter(|_| !self.has_ghost_label(value.ty));
        Ok(match name {
            Some(public) if self.is_public_element(base, value.span)? => public.args().to_vec(),
            _ => Vec::new(),
        })
    }

    /// Nobody guesses a nonce: whoever presents it knew it. So the test reveals no more than the guess does.
    fn check_nonce(&mut self, left: Value, right: Value, label: Term) -> Checked<Option<Term>> {
        let (name, guess) = match (left.ty.named_by(&Op::Name), right.ty.named_by(&Op::Name)) {
            (Some(left), Some(right)) => return Ok(Some(test(Term::bottom(), left.value().equals(right.value())))),
            (Some(name), None) => (name, right),
            (None, Some(name)) => (name, left),
            (None, None) => return Ok(Some(boolean(label))),
        };
        let is_nonce = matches!(self.type_of_name(name, guess.span)?.op(), Op::Nonce(_));
        let label = self.cover(guess.ty);
        // Branching on public data can copy it into any label, so the guess may always depend on the adversary.
        let known = name.label().flows_to(label.joined(Term::adv()));
        Ok(is_nonce.then(|| test(label, known.and(left.term.equals(right.term)))))
    }

    fn constructor(&mut self, func: Func, params: &[Term], args: &[Value], span: Span) -> Checked<Option<Term>> {
        Ok(match (func, params, args) {
            (Func::Some, [], [payload]) => Some(payload.ty.option()),
            (Func::Some, &[ty], [payload]) => self.is_subtype(payload.term, payload.ty, ty).then(|| ty.option()),
            (Func::None, &[ty], _) => Some(ty.option()),
            (Func::None, ..) => {
                let error = self.error("needs-annotation", span, "the type of this `None()` is not known".to_owned());
                return Err(Box::new(
                    error.with_help("write `None<type T>()`, or bind it with `let x : Option T = …`"),
                ));
            }
            (Func::Construct(id), ..) => self.construct(id, params, args)?,
            (Func::Project(id, field), _, [value]) => {
                if matches!(self.mode, Mode::Run(_)) {
                    let message = "running code cannot project a field".to_owned();
                    return Err(Box::new(self.error("ghost-in-running-code", span, message).with_help("use `parse`")));
                }
                self.is_subtype(value.term, value.ty, Op::Named(id).of(params)).then(|| {
                    let (field, ty) = self.fields_of(id, params, value.term)[field];
                    ty.such_that(|this| this.equals(field))
                })
            }
            (Func::Variant(id, variant), ..) => {
                let ty = Op::Named(id).of(params);
                let payload = self.scope().variants(ty).and_then(|variants| variants[variant].payload);
                let fits = payload.zip(args.first()).is_none_or(|(ty, arg)| self.is_subtype(arg.term, arg.ty, ty));
                let lengths = args.iter().map(|arg| arg.term.length()).chain([Op::Length(LengthConstant::Tag).leaf()]);
                fits.then(|| ty.of_length(Term::sum(lengths)))
            }
            (Func::IsVariant(id, _), _, [value]) => value.ty.core().is(&Op::Named(id)).then(|| boolean(Term::adv())),
            _ => None,
        })
    }

    /// Each field's type, given these arguments for the earlier ones.
    fn field_types(&self, id: MemberId, indices: &[Term], args: &[Value]) -> Vec<Term> {
        let Entry::Struct(declared) = self.scope().get(id) else { return Vec::new() };
        let known: Vec<_> = indices.iter().copied().chain(args.iter().map(|arg| arg.term)).collect();
        declared.fields.iter().map(|field| field.apply(&known[..field.binders()])).collect()
    }

    fn construct(&mut self, id: MemberId, indices: &[Term], args: &[Value]) -> Checked<Option<Term>> {
        let types = self.field_types(id, indices, args);
        for (arg, &ty) in args.iter().zip(&types) {
            self.require_storable(arg.ty, arg.span)?;
            if !self.is_subtype(arg.term, arg.ty, ty) {
                return Ok(None);
            }
        }
        let real = args.iter().zip(&types).filter(|(_, ty)| !self.scope().head(**ty).is(&Op::Ghost));
        let length = Term::sum(real.map(|(arg, _)| arg.term.length()));
        let ty = Op::Named(id).of(indices);
        if self.scope().split(ty) == Some(Split::Unknown) {
            return Ok(Some(ty.of_length(length)));
        }
        Ok(Some(ty.of_length(length).such_that(|value| {
            let field = |position| Term::call(Func::Project(id, position), indices, &[value]);
            Term::all(args.iter().enumerate().map(|(position, arg)| arg.term.equals(field(position))))
        })))
    }

    /// `debug checkStructMatches`: says which field makes a constructor fall back.
    pub fn require_struct_match(&mut self, atomic: &'p Atomic) -> Checked<()> {
        let AtomicKind::Apply(function, args) = &atomic.kind else { return Ok(()) };
        let Callee::Func(Func::Construct(id), indices) = self.callee(function, atomic.span)? else { return Ok(()) };
        let args = self.operands(args)?;
        let types = self.field_types(id, &indices, &args);
        args.iter().zip(types).try_for_each(|(&arg, ty)| self.require_subtype(arg, ty, "this field"))
    }
}
