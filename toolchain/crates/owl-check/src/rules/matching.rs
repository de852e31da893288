//! `parse` and `case`: taking apart a typed value, or public bytes that pass a format check.

use owl_diagnostics::{Diagnostic, Fix, Span};
use owl_resolve::ir::{Arm, Atomic, Builtin, Expr, LengthConstant, NodeId, Type, Var};

use super::layouts::Split;
use crate::Match;
use crate::checker::{Checked, Checker, Value};
use crate::env::Variant;
use crate::term::{Func, Op, Term};
use crate::walk::has_effects;

impl<'p> Checker<'p> {
    /// The type of bytes with this label once they pass the format check for `ty`, if it has a fixed format. Such a
    /// check never shows a refinement, or that bytes are a name.
    fn validated(&mut self, label: Term, ty: Term, span: Span) -> Checked<Option<Term>> {
        self.spend(1)?;
        let ty = self.scope().head(ty);
        let sized = |length| Some(Op::Sized.of(&[label, Op::Length(length).leaf()]));
        Ok(match ty.view() {
            (Op::Data | Op::If, _) => None,
            (Op::Sized, &[_, length]) => {
                let is_fixed = length.level() == 0 && self.label_of_value(length) == Term::bottom();
                is_fixed.then(|| Op::Sized.of(&[label, length]))
            }
            (Op::Packed, &[bind]) => self.scoped(|this| {
                let index = this.fresh_index();
                this.validated(label, bind.apply(&[index]), span)
            })?,
            (Op::Bool, _) => Some(Op::Bool.of(&[label])),
            (Op::Unit | Op::Const | Op::Ghost, _) => Some(ty),
            (Op::Name, &[name]) => match self.scope().follow(name).op() {
                // Its name type is only a claim; the slice decides its size.
                Op::Derived(slice) => sized(slice.kinds[slice.pick].length()),
                _ => sized(self.type_of_name(name, span)?.name_length()),
            },
            (Op::Vk, _) => sized(LengthConstant::Vk),
            (Op::EncPk, _) => sized(LengthConstant::PkePk),
            (Op::DhPk | Op::SharedSecret, _) => sized(LengthConstant::Group),
            (Op::Option, &[payload]) => self.validated(label, payload, span)?.map(Term::option),
            _ if self.scope().as_struct(ty).is_some() || self.scope().variants(ty).is_some() => {
                self.scoped(|this| {
                    let parts = this.components(ty).into_iter().map(|part| this.validated(label, part, span));
                    let formats = parts.collect::<Checked<Option<Vec<_>>>>();
                    formats.map(|formats| formats.map(|_| Term::data(label)))
                })?
            }
            _ => {
                let message = format!("bytes cannot be decoded as `{}`, which is abstract", self.show(ty));
                return Err(self.error("no-format", span, message));
            }
        })
    }

    pub fn parse(
        &mut self,
        subject: &'p Atomic,
        ty: &'p Type,
        fields: &[Var],
        body: &'p Expr,
        otherwise: Option<&'p Expr>,
        expected: Term,
    ) -> Checked<()> {
        let node = self.node;
        // Which arm runs tells of the subject's length and constants, unless nothing can be seen to differ.
        let is_silent = |this: &Self| {
            this.scope().head(expected).is(&Op::Unit) && !has_effects(body) && !otherwise.is_some_and(has_effects)
        };
        let types = self.insist(|this| {
            let (value, target) = (this.operand(subject)?, this.ty(ty)?);
            let Some((id, _)) = this.scope().as_struct(target) else { unreachable!("`parse` names a struct") };
            // The fields of the value in memory, which are not always a function of its bytes.
            let is_split = this.scope().split(target) != Some(Split::Unknown);
            let whole = if is_split { value.term } else { this.fresh_value(Op::Ghost.leaf()) };
            let declared = this.fields_of(id, target.args(), whole);
            this.open(value.ty, &mut |this, leaf| {
                if this.is_subtype(value.term, leaf, target) {
                    return Ok(declared.iter().map(|&(field, ty)| ty.such_that(|x| x.equals(field))).collect());
                }
                if otherwise.is_none() {
                    let message =
                        format!("this may not have the type `{}`, so `parse` needs an `otherwise`", this.show(target));
                    let error = this.error("missing-branch", value.span, message);
                    return Err(Box::new(error.with_note(format!("its type is `{}`", this.show_type(leaf)))));
                }
                let is_public = this.is_trusting || this.is_public(leaf);
                if !is_public && !is_silent(this) {
                    return Err(this.leak(Value { ty: leaf, ..value }, "what `parse` decodes"));
                }
                this.record_match(node, if is_public { Match::Checked } else { Match::Silent });
                let label = this.cover(leaf);
                this.decoded_fields(label, &declared, ty.span)
            })
        })?;
        self.scoped(|this| {
            for (&var, ty) in fields.iter().zip(types) {
                let ty = this.normal(ty);
                this.bind(var, ty);
            }
            this.block(body, Some(expected))
        })?;
        otherwise.map_or(Ok(()), |otherwise| self.block(otherwise, Some(expected)).map(drop))
    }

    /// Only the last field may lack a format; otherwise nothing is known of any.
    fn decoded_fields(&mut self, label: Term, fields: &[(Term, Term)], span: Span) -> Checked<Vec<Term>> {
        let formats = fields.iter().map(|field| self.validated(label, field.1, span)).collect::<Checked<Vec<_>>>()?;
        if formats.iter().rev().skip(1).any(Option::is_none) {
            let message = "a field before the last has no fixed length, so nothing is known of the decoded fields";
            self.findings.report(Diagnostic::warning("no-format", span, message));
            return Ok(vec![Term::data(label); fields.len()]);
        }
        Ok(formats.into_iter().map(|format| format.unwrap_or_else(|| Term::data(label))).collect())
    }

    pub fn case_of(
        &mut self,
        subject: &'p Expr,
        annotation: Option<&'p (Type, Expr)>,
        arms: &'p [Arm],
        expected: Term,
        span: Span,
    ) -> Checked<()> {
        let node = self.node;
        let value = self.named(subject)?;
        let (target, at) = match annotation {
            Some((ty, _)) => (self.insist(|this| this.ty(ty))?, ty.span),
            None => (value.ty, value.span),
        };
        let target = self.scope().head(target);
        let Some(variants) = self.scope().variants(target) else {
            let message = format!("`case` needs an enum or an option, but this is `{}`", self.show_type(target));
            let mut error = self.error("not-an-enum", at, message);
            error.help = Some("to decode bytes, write `case x as T { … otherwise => … }`".to_owned());
            let name = self.undecided_name(if target.is(&Op::If) { std::slice::from_ref(&target) } else { &[] });
            self.suggest_split(&mut error, name);
            return Err(error);
        };
        self.require_all_arms(&variants, arms, expected, span)?;
        let payloads = self.insist(|this| {
            this.open(value.ty, &mut |this, leaf| {
                this.payload_types(node, Value { ty: leaf, ..value }, target, &variants)
            })
        })?;
        let read = self.origins.read.clone();
        for arm in arms {
            let position = variants.iter().position(|variant| variant.name == arm.variant).expect("checked above");
            let test = match target.op() {
                &Op::Named(id) => Func::IsVariant(id, position),
                _ => Func::Builtin(if position == 0 { Builtin::IsNone } else { Builtin::IsSome }),
            };
            self.origins.read.clone_from(&read);
            self.scoped(|this| {
                this.context.assume(Term::call(test, &[], &[value.term]).is_true());
                if let Some(var) = arm.var {
                    let ty = this.normal(payloads[position]);
                    this.bind(var, ty);
                }
                this.block(&arm.body, Some(expected))
            })?;
        }
        annotation.map_or(Ok(()), |(_, otherwise)| self.block(otherwise, Some(expected)).map(drop))
    }

    /// For each variant of `target`, the type of its payload in one leaf of the subject's type.
    fn payload_types(&mut self, node: NodeId, leaf: Value, target: Term, variants: &[Variant]) -> Checked<Vec<Term>> {
        let head = leaf.ty.core();
        if let Some(own) = self.scope().variants(head) {
            if head.op() != target.op() {
                let message = format!("this is `{}`, not `{}`", self.show_type(head), self.show(target));
                return Err(self.error("type-mismatch", leaf.span, message));
            }
            if self.job.options.record_secrecy && head.is(&Op::Option) && !self.includes(head, target) {
                self.record_match(node, Match::Misannotated);
            }
            return Ok(own.iter().map(|variant| variant.payload.unwrap_or_else(|| Op::Unit.leaf())).collect());
        }
        self.require_public(leaf, "what `case` decodes")?;
        self.record_match(node, Match::Checked);
        let decode = |variant: &Variant| {
            let format = self.validated(Term::adv(), variant.payload.unwrap_or_else(|| Op::Unit.leaf()), leaf.span)?;
            Ok(format.unwrap_or_else(Term::public_data))
        };
        variants.iter().map(decode).collect()
    }

    fn require_all_arms(&self, variants: &[Variant], arms: &[Arm], expected: Term, span: Span) -> Checked<()> {
        for (position, arm) in arms.iter().enumerate() {
            let problem = match variants.iter().find(|variant| variant.name == arm.variant) {
                None => {
                    let names: Vec<_> = variants.iter().map(|variant| variant.name.as_str()).collect();
                    format!("is not one of the variants `{}`", names.join("`, `"))
                }
                Some(_) if arms[..position].iter().any(|earlier| earlier.variant == arm.variant) => {
                    "has two arms".to_owned()
                }
                Some(Variant { payload: Some(_), .. }) if arm.var.is_none() => {
                    "needs a variable for its payload".to_owned()
                }
                Some(Variant { payload: None, .. }) if arm.var.is_some() => "has no payload to bind".to_owned(),
                Some(_) => continue,
            };
            return Err(self.error("wrong-arm", arm.span, format!("`{}` {problem}", arm.variant)));
        }
        let missing = Vec::from_iter(variants.iter().filter(|it| arms.iter().all(|arm| arm.variant != it.name)));
        if missing.is_empty() {
            return Ok(());
        }
        let names = Vec::from_iter(missing.iter().map(|variant| format!("`{}`", variant.name))).join(", ");
        let mut error = self.error("missing-branch", span, format!("this `case` has no arm for {names}"));
        if let (Some(first), Some(value)) = (arms.first(), self.blank_value(expected)) {
            let arm = |it: &&Variant| format!("{}{} => {value} | ", it.name, it.payload.map_or("", |_| " _"));
            error.fix = Some(Fix {
                title: format!("Add {} for {names}", if missing.len() == 1 { "an arm" } else { "arms" }),
                span: Span { end: first.span.start, ..first.span },
                text: missing.iter().map(arm).collect(),
            });
        } else {
            error.help = Some(format!("each variant needs an arm, of the type `{}`", self.show_type(expected)));
        }
        Err(error)
    }

    /// The text of a value that says nothing, if one has this type in every case.
    fn blank_value(&self, ty: Term) -> Option<&'static str> {
        match self.scope().expand(ty).view() {
            (Op::Unit | Op::Ghost, _) => Some("()"),
            (Op::Option, _) => Some("None()"),
            (Op::Bool, _) => Some("false"),
            (Op::Data, _) => Some("0x"),
            (Op::If, &[_, then, otherwise]) => {
                self.blank_value(then).filter(|&value| Some(value) == self.blank_value(otherwise))
            }
            _ => None,
        }
    }
}
