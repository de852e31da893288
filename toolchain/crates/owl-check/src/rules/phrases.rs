//! Well-formedness of labels, types, propositions and the values inside them. Each becomes a term.

use owl_diagnostics::Span;
use owl_resolve::ir::{
    Atomic, AtomicKind, Builtin, Function, Label, LabelKind, Prop, PropKind, Sort, Type, TypeKind, Var,
};

use crate::checker::{Checked, Checker, Mode};
use crate::env::Entry;
use crate::term::{Func, Op, Term};

/// What stands before the arguments of an application.
pub enum Callee {
    /// Its definition, and its indices.
    Macro(Term, Vec<Term>),
    /// With its parameters.
    Func(Func, Vec<Term>),
}

impl<'p> Checker<'p> {
    pub fn label(&mut self, label: &'p Label) -> Checked<Term> {
        Ok(match &label.kind {
            LabelKind::Static => Term::bottom(),
            LabelKind::Adv => Term::adv(),
            LabelKind::Top => Op::Top.leaf(),
            LabelKind::Ghost => Op::GhostLabel.leaf(),
            LabelKind::Name(name) => self.name(name)?.label(),
            LabelKind::OfType(id) => Op::TypeLabel(*id).leaf(),
            LabelKind::Join(parts) => {
                Term::join(parts.iter().map(|part| self.label(part)).collect::<Checked<Vec<_>>>()?)
            }
            LabelKind::Range(var, inner) => {
                self.under(*var, Sort::Index, |this, index| Ok(this.label(inner)?.over_all(index)))?
            }
        })
    }

    fn under(&mut self, var: Var, sort: Sort, work: impl FnOnce(&mut Self, Term) -> Checked<Term>) -> Checked<Term> {
        self.scoped(|this| {
            let variable = this.bind_ghost(var, sort);
            work(this, variable)
        })
    }

    pub fn ty(&mut self, ty: &'p Type) -> Checked<Term> {
        let term = match &*ty.kind {
            TypeKind::Unit => Op::Unit.leaf(),
            TypeKind::Ghost => Op::Ghost.leaf(),
            TypeKind::Bool(label) => Op::Bool.of(&[self.label(label)?]),
            TypeKind::Data { content, length: None } => Term::data(self.label(content)?),
            TypeKind::Data { content, length: Some(length) } => {
                let (content, length) = (self.label(content)?, self.label(length)?);
                self.require_length_within(length, content, ty.span)?;
                Op::Data.of(&[content, length])
            }
            TypeKind::Sized { content, length } => {
                let (content, length) = (self.label(content)?, self.term(length)?);
                let length_label = self.label_of_value(length);
                self.require_length_within(length_label, content, ty.span)?;
                Op::Sized.of(&[content, length])
            }
            TypeKind::Const(bytes) => Op::Const.of(&[Op::Bytes(bytes[..].into()).leaf()]),
            TypeKind::Option(payload) => self.ty(payload)?.option(),
            TypeKind::Name(name) => Op::Name.of(&[self.name(name)?]),
            TypeKind::Vk(name) => Op::Vk.of(&[self.name_of_kind(name, "sigkey")?]),
            TypeKind::EncPk(name) => Op::EncPk.of(&[self.name_of_kind(name, "pkekey")?]),
            TypeKind::DhPk(name) => Op::DhPk.of(&[self.name_of_kind(name, "DH")?]),
            TypeKind::SharedSecret(first, second) => {
                Op::SharedSecret.of(&[self.name_of_kind(first, "DH")?, self.name_of_kind(second, "DH")?])
            }
            TypeKind::Refined { var, base, fact } => {
                let base = self.ty(base)?;
                base.refined(self.scoped(|this| {
                    let value = this.bind(*var, base);
                    let kept = this.prop(fact)?;
                    this.require_stable(kept, fact.span).map(|()| kept.bind(&[value]))
                })?)
            }
            TypeKind::If(condition, then, otherwise) => {
                let test = self.prop(condition)?;
                self.require_timeless(test, condition.span)?;
                Op::If.of(&[test, self.ty(then)?, self.ty(otherwise)?])
            }
            TypeKind::Exists(var, inner) => {
                Op::Packed.of(&[self.under(*var, Sort::Index, |this, index| Ok(this.ty(inner)?.bind(&[index])))?])
            }
            TypeKind::Named { id, indices } => Op::Named(*id).of(&self.index_args(indices, ty.span)?),
        };
        self.bounded(term)
    }

    /// Whoever sees a value sees its length.
    fn require_length_within(&mut self, length: Term, content: Term, span: Span) -> Checked<()> {
        self.require(length.flows_to(content), |this| {
            let (shown, joined) = (this.show(content), this.show(content.joined(length)));
            let message = format!("the length has the label `{}`, which must flow to `{shown}`", this.show(length));
            Box::new(
                this.error("length-label", span, message).with_help(format!("give the contents the label `{joined}`")),
            )
        })
    }

    pub fn prop(&mut self, prop: &'p Prop) -> Checked<Term> {
        let term = match &*prop.kind {
            PropKind::True => Op::True.leaf(),
            PropKind::False => Op::False.leaf(),
            PropKind::Not(inner) => self.prop(inner)?.negated(),
            PropKind::And(left, right) => self.prop(left)?.and(self.prop(right)?),
            PropKind::Or(left, right) => self.prop(left)?.or(self.prop(right)?),
            PropKind::Implies(left, right) => self.prop(left)?.implies(self.prop(right)?),
            PropKind::Iff(left, right) => self.prop(left)?.iff(self.prop(right)?),
            PropKind::Equal(left, right) => self.term(left)?.equals(self.term(right)?),
            PropKind::SameIndex(left, right) => self.local(*left).term.equals(self.local(*right).term),
            PropKind::Flows(from, to) => self.label(from)?.flows_to(self.label(to)?),
            PropKind::Let(var, value, body) => self.scoped(|this| {
                let value = this.term(value)?;
                this.define(*var, value, Op::Ghost.leaf());
                this.prop(body)
            })?,
            PropKind::Forall(sort, var, body) => {
                self.under(*var, *sort, |this, v| Ok(this.prop(body)?.for_all(&[v])))?
            }
            PropKind::Exists(sort, var, body) => {
                self.under(*var, *sort, |this, v| Ok(this.prop(body)?.for_some(&[v])))?
            }
            PropKind::Aad(name, data) => {
                let key = self.name(name)?;
                self.require_kind(key, "st_aead", name.span)?.args()[1].apply(&[self.term(data)?, key.value()])
            }
            PropKind::Happened { def, indices, args } => {
                Op::Happened(*def).of(&[Op::List.of(&self.terms_of(indices.all())), Op::List.of(&self.terms(args)?)])
            }
            PropKind::InOdh(inputs) => Op::InOdh(self.body).of(&self.terms(inputs)?),
            PropKind::HonestPkEnc(name, ciphertext) => {
                Op::HonestPkEnc.of(&[self.name_of_kind(name, "pkekey")?, self.term(ciphertext)?])
            }
            PropKind::Predicate { id, indices, args } => {
                let indices = self.terms_of(indices.iter().copied());
                Op::Predicate(*id).of(&[Op::List.of(&indices), Op::List.of(&self.terms(args)?)])
            }
        };
        self.bounded(term)
    }

    pub fn terms(&mut self, atomics: &'p [Atomic]) -> Checked<Vec<Term>> {
        atomics.iter().map(|atomic| self.term(atomic)).collect()
    }

    /// An atomic expression that is only spoken of. It must be typable, but its type is not worked out.
    pub fn term(&mut self, atomic: &'p Atomic) -> Checked<Term> {
        let term = match &atomic.kind {
            AtomicKind::Var(var) => {
                let value = self.local(*var);
                self.origins.read.extend(value.origin);
                self.note_focus(&self.vars[var.0 as usize].name, atomic.span, value.ty);
                value.term
            }
            AtomicKind::Unit => Op::UnitValue.leaf(),
            AtomicKind::Bool(value) => Op::BoolValue(*value).leaf(),
            AtomicKind::Int(value) => Op::Int(*value).leaf(),
            AtomicKind::Bytes(bytes) => Op::Bytes(bytes[..].into()).leaf(),
            AtomicKind::Length(length) => Op::Length(*length).leaf(),
            AtomicKind::Get(name) => self.name(name)?.value(),
            AtomicKind::GetVk(name) => Op::GetVk.of(&[self.name_of_kind(name, "sigkey")?]),
            AtomicKind::GetEncPk(name) => Op::GetEncPk.of(&[self.name_of_kind(name, "pkekey")?]),
            AtomicKind::Gkdf(slice, inputs) => Term::gkdf(slice, &self.terms(&inputs[..])?),
            // These are the only functions that can refuse their arguments.
            AtomicKind::Apply(Function::Builtin(Builtin::And | Builtin::Not | Builtin::BothFacts), _)
            | AtomicKind::Apply(Function::None(None), _) => {
                self.scoped(|this| this.in_mode(Mode::Spec, |this| this.operand(atomic)))?.term
            }
            AtomicKind::Apply(function, args) => match (self.callee(function, atomic.span)?, self.terms(args)?) {
                (Callee::Macro(definition, indices), args) => definition.apply(&[indices, args].concat()),
                (Callee::Func(func, params), args) => Term::call(func, &params, &args),
            },
        };
        self.bounded(term)
    }

    pub fn callee(&mut self, function: &'p Function, span: Span) -> Checked<Callee> {
        let mut types = |ty: &'p Option<Type>| ty.iter().map(|ty| self.ty(ty)).collect::<Checked<Vec<_>>>();
        Ok(match function {
            Function::Some(ty) => Callee::Func(Func::Some, types(ty)?),
            Function::None(ty) => Callee::Func(Func::None, types(ty)?),
            Function::Builtin(builtin) => Callee::Func(Func::Builtin(*builtin), Vec::new()),
            Function::DhCombineOf(names) => {
                let names = vec![self.name_of_kind(&names[0], "DH")?, self.name_of_kind(&names[1], "DH")?];
                Callee::Func(Func::Builtin(Builtin::DhCombine), names)
            }
            Function::Uninterpreted(id) => Callee::Func(Func::Uninterpreted(*id), Vec::new()),
            Function::Macro(id, indices) => match *self.scope().get(*id) {
                Entry::Abbreviation(definition) => Callee::Macro(definition, self.macro_indices(*id, indices, span)?),
                _ => unreachable!("a macro is used only after its declaration"),
            },
            Function::Construct { ty, indices } => Callee::Func(Func::Construct(*ty), self.index_args(indices, span)?),
            Function::Project { ty, field, indices } => {
                Callee::Func(Func::Project(*ty, *field), self.index_args(indices, span)?)
            }
            Function::Variant { ty, variant, indices } => {
                Callee::Func(Func::Variant(*ty, *variant), self.index_args(indices, span)?)
            }
            Function::IsVariant { ty, variant } => Callee::Func(Func::IsVariant(*ty, *variant), Vec::new()),
        })
    }
}
