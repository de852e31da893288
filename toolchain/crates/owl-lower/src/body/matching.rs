//! `parse` and `case`. Where the checker relied on a format check, the code makes it.

use owl_check::Match;
use owl_resolve::ir::{self as owl, Atomic, DeclKind, Expr, NodeId, Type, Var};

use super::control::Draft;
use super::{Body, Value};
use crate::ir::{Arm, Branch, Case, Content, End, Format, Term};
use crate::{Lowering, not_supported};

impl<'a> Body<'_, 'a> {
    /// Gives `then` the subject in `format`, decoding it if need be.
    fn decoded(
        &mut self,
        node: NodeId,
        subject: Value,
        format: &Format,
        otherwise: Option<&'a Expr>,
        then: impl FnOnce(&mut Self, Value) -> Lowering<Draft>,
    ) -> Lowering<Draft> {
        let (span, is_at_hand) = (self.span, subject.format == *format);
        let Some(otherwise) =
            otherwise.filter(|_| !is_at_hand || self.rests_on(node, Match::Checked))
        else {
            let value = self.convert(subject, format)?;
            return then(self, value);
        };
        if is_at_hand {
            // It was built from parts of any length, so the checker sees only bytes.
            let subject = self.settled("subject", subject);
            let Some(fits) = self.fits(&subject)? else { return then(self, subject) };
            let success = Arm {
                case: None,
                is_failure: false,
                body: self.block(|body| then(body, subject))?,
            };
            let failure = Arm {
                case: None,
                is_failure: true,
                body: self.block(|body| body.expr(otherwise))?,
            };
            return Ok(End::Branch(Branch { span, subject: fits, arms: vec![success, failure] }));
        }
        let subject = self.decode(subject, format)?.term;
        let failure = Arm {
            is_failure: true,
            ..self.arm(Case::NONE, &Content::Erased, |body, _| body.expr(otherwise))?
        };
        let success = self.arm(Case::SOME, &Content::Stored(format.clone()), then)?;
        Ok(End::Branch(Branch { span, subject, arms: vec![failure, success] }))
    }

    pub(super) fn parse(
        &mut self,
        node: NodeId,
        subject: &'a Atomic,
        ty: &'a Type,
        vars: &[Var],
        then: &'a Expr,
        otherwise: Option<&'a Expr>,
    ) -> Lowering<Draft> {
        // The checker lets any secret be parsed if nothing can come of it. Nothing may then be
        // released either.
        if self.rests_on(node, Match::Silent) {
            return Ok(End::Return(self.span, Value::UNIT));
        }
        if self.rests_on(node, Match::Checked) {
            self.cx.require_checkable(ty)?;
        }
        let (subject, format) = (self.atomic(subject)?, self.cx.format(ty)?);
        self.decoded(node, subject, &format, otherwise, |body, record| {
            for (var, field) in vars.iter().zip(body.unpack(record)) {
                body.bind(*var, field);
            }
            body.expr(then)
        })
    }

    fn has_cases(&self, format: &Format, arms: &[owl::Arm]) -> bool {
        self.cx.cases(format).is_some_and(|cases| {
            cases.len() == arms.len()
                && cases
                    .iter()
                    .all(|(_, variant)| arms.iter().any(|arm| arm.variant == variant.owl_name))
        })
    }

    /// The checker knows bytes to be of some enum, and only the arms say which.
    fn enum_with(&mut self, arms: &[owl::Arm]) -> Lowering<Format> {
        let is_matched =
            |variant: &owl::Variant| arms.iter().any(|arm| arm.variant == variant.name);
        // An enum that has no format counts too, or its secrets would be decoded as the public
        // payloads of another.
        let enums = self.cx.decls.all().into_iter().filter_map(|(id, decl)| match &decl.kind {
            DeclKind::Enum { variants, .. } if variants.len() == arms.len() => {
                variants.iter().all(is_matched).then_some(id)
            }
            _ => None,
        });
        let option = Format::SECRET.option();
        match (&enums.collect::<Vec<_>>()[..], self.has_cases(&option, arms)) {
            ([], true) => Ok(option),
            (&[id], false) => self.cx.named_type(id, self.span).map(Format::Named),
            _ => not_supported(
                self.span,
                "these bytes must be decoded: say as what, with `case … as T { … otherwise => … }`",
            ),
        }
    }

    pub(super) fn case(
        &mut self,
        node: NodeId,
        subject: Value,
        annotation: Option<&'a (Type, Expr)>,
        arms: &'a [owl::Arm],
    ) -> Lowering<Draft> {
        let is_checked = self.rests_on(node, Match::Checked);
        let format = match annotation {
            _ if !is_checked && self.has_cases(&subject.format, arms) => subject.format.clone(),
            Some((ty, _)) if self.rests_on(node, Match::Misannotated) => {
                return not_supported(
                    ty.span,
                    "the value is decoded as this type, but may be an option of another",
                );
            }
            Some((ty, _)) => {
                if is_checked {
                    self.cx.require_checkable(ty)?;
                }
                self.cx.format(ty)?
            }
            None => self.enum_with(arms)?,
        };
        let span = self.span;
        let Some(cases) = self.cx.cases(&format) else {
            return not_supported(span, "`case` needs an enum or an option");
        };
        self.decoded(
            node,
            subject,
            &format,
            annotation.map(|(_, otherwise)| otherwise),
            |body, value| {
                let subject: Term = body.settled("subject", value).term;
                let mut lowered = Vec::new();
                for (case, variant) in cases {
                    let Some(arm) = arms.iter().find(|arm| arm.variant == variant.owl_name) else {
                        return not_supported(
                            span,
                            format!("there is no arm for `{}`", variant.owl_name),
                        );
                    };
                    lowered.push(body.arm(case, &variant.content, |body, payload| {
                        if let Some(var) = arm.var {
                            body.bind(var, payload);
                        }
                        body.expr(&arm.body)
                    })?);
                }
                Ok(End::Branch(Branch { span, subject, arms: lowered }))
            },
        )
    }
}
