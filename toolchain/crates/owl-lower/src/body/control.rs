//! Expressions: binding, branching, and the erasure of proof steps.

use owl_resolve::ir::{Atomic, Expr, ExprKind, Operation, PlainOperation};

use super::{Body, Bounds, Value};
use crate::Lowering;
use crate::ir::{Arm, Block, Branch, Effect, End, Format, StatementKind};

/// The end of a block whose results have yet to be brought to one format.
pub(super) type Draft = End<Value>;

/// The subexpressions that run.
fn children(expr: &Expr) -> Vec<&Expr> {
    use ExprKind::*;
    match &*expr.kind {
        Let { value, body, .. } => vec![value, body],
        If { then, otherwise, .. } => vec![then, otherwise],
        Parse { body, otherwise, .. } => [body].into_iter().chain(otherwise).collect(),
        Case { subject, annotation, arms } => {
            let arms = arms.iter().map(|arm| &arm.body);
            [subject]
                .into_iter()
                .chain(arms)
                .chain(annotation.iter().map(|(_, otherwise)| otherwise))
                .collect()
        }
        Guard { body, .. } | Input { body, .. } | Unpack { body, .. } => vec![body],
        _ => without_proof_step(expr).into_iter().collect(),
    }
}

/// What is left of a construct that only guides the checker.
fn without_proof_step(expr: &Expr) -> Option<&Expr> {
    use ExprKind::*;
    match &*expr.kind {
        Block(body) | Pack { value: body, .. } | LetGhost { body, .. } | Choose { body, .. } => {
            Some(body)
        }
        Split { body, .. } | SplitOnNameOf { body, .. } | FalseElim { body, .. } => Some(body),
        OpenTypeOf { body, .. } | SetOption { body, .. } => Some(body),
        _ => None,
    }
}

fn contains(expr: &Expr, wanted: &impl Fn(&ExprKind) -> bool) -> bool {
    wanted(&expr.kind) || children(expr).into_iter().any(|child| contains(child, wanted))
}

pub(crate) fn uses_random_nonces(expr: &Expr) -> bool {
    contains(expr, &|kind| {
        matches!(
            kind,
            ExprKind::Operation(Operation::Plain(PlainOperation::AEnc | PlainOperation::ADec), _)
        )
    })
}

fn leaves(draft: &Draft) -> Vec<&Value> {
    match draft {
        End::Return(_, value) => vec![value],
        End::Branch(branch) => branch.arms.iter().flat_map(|arm| leaves(&arm.body.end)).collect(),
    }
}

impl<'a> Body<'_, 'a> {
    /// The format that holds every result of the draft.
    pub(super) fn common_format(&self, draft: &Draft) -> Format {
        let is_secret_int = |leaf: &&Value| leaf.format == Format::Int && !leaf.bounds.is_public;
        match leaves(draft)
            .into_iter()
            .fold(Format::Never, |format, leaf| self.cx.join(&format, &leaf.format))
        {
            Format::Bytes { length, .. } if leaves(draft).iter().any(is_secret_int) => {
                Format::Bytes { secret: true, length }
            }
            format => format,
        }
    }

    pub(super) fn close(&mut self, draft: Draft, format: &Format) -> Lowering<End> {
        match draft {
            End::Return(span, value) => {
                self.span = span;
                Ok(End::Return(span, self.convert(value, format)?.term))
            }
            End::Branch(Branch { span, subject, arms }) => {
                let arms = arms.into_iter().map(
                    |Arm { case, is_failure, body: Block { statements, end } }| {
                        let body = self.block(|body| {
                            body.statements = statements;
                            body.close(end, format)
                        })?;
                        Ok(Arm { case, is_failure, body })
                    },
                );
                Ok(End::Branch(Branch { span, subject, arms: arms.collect::<Lowering<_>>()? }))
            }
        }
    }

    /// The draft's result, with its arms joined.
    pub(super) fn joined(&mut self, draft: Draft) -> Lowering<Value> {
        if let End::Return(_, value) = draft {
            return Ok(value);
        }
        let format = self.common_format(&draft);
        let may_release = leaves(&draft).iter().all(|leaf| leaf.may_release);
        let of_leaf =
            |leaf: &Value| if format == Format::Int { leaf.bounds } else { self.length_of(leaf) };
        let bounds = Bounds::UNKNOWN
            .public_if(leaves(&draft).into_iter().all(|leaf| of_leaf(leaf).is_public));
        let End::Branch(branch) = self.close(draft, &format)? else {
            unreachable!("closing keeps the shape")
        };
        let (local, value) = self.local("chosen", format);
        self.span = branch.span;
        self.push(StatementKind::Join(local, branch));
        Ok(value.released_if(may_release).within(bounds))
    }

    fn value(&mut self, expr: &'a Expr) -> Lowering<Value> {
        let draft = self.expr(expr)?;
        self.joined(draft)
    }

    pub(super) fn expr(&mut self, expr: &'a Expr) -> Lowering<Draft> {
        if let Some(body) = without_proof_step(expr) {
            return self.expr(body);
        }
        self.span = expr.span;
        let value = match &*expr.kind {
            ExprKind::Atomic(atomic) => return Ok(End::Return(expr.span, self.atomic(atomic)?)),
            ExprKind::Let { var, annotation, value, body } => {
                let value = self.value(value)?;
                let is_ghost = annotation.as_ref().is_some_and(|ty| self.cx.decls.is_ghost(ty));
                self.bind(*var, if is_ghost { Value::UNIT } else { value });
                return self.expr(body);
            }
            ExprKind::Unpack { var, value, body, .. } => {
                let value = self.atomic(value)?;
                self.bind(*var, value);
                return self.expr(body);
            }
            ExprKind::Input { var, endpoint, body } => {
                let answer = Format::Pair(Box::new([Format::PUBLIC, Format::Address]));
                let received = self.effect("received", Effect::Receive, [], answer);
                let [message, origin] = self.unpack_pair(received, ["message", "origin"]);
                self.bind(*var, message);
                self.bind(*endpoint, origin);
                return self.expr(body);
            }
            ExprKind::If { condition, then, otherwise } => {
                return self.conditional(condition, then, Some(otherwise));
            }
            ExprKind::Guard { condition, body } => return self.conditional(condition, body, None),
            ExprKind::Parse { subject, ty, fields, body, otherwise } => {
                return self.parse(expr.id, subject, ty, fields, body, otherwise.as_ref());
            }
            ExprKind::Case { subject, annotation, arms } => {
                let subject = self.value(subject)?;
                self.span = expr.span;
                return self.case(expr.id, subject, annotation.as_ref(), arms);
            }
            ExprKind::Output { value, to } => self.output(value, to.as_ref())?,
            ExprKind::Call { def, indices, args } => self.call(*def, indices, args)?,
            ExprKind::GetCounter(counter) => self.get_counter(expr.id, counter)?,
            ExprKind::IncCounter(counter) => self.inc_counter(expr.id, counter)?,
            ExprKind::Lookup { table, key } => self.table(expr.id, *table, key, None)?,
            ExprKind::Write { table, key, value } => {
                self.table(expr.id, *table, key, Some(value))?
            }
            ExprKind::Operation(operation, operands) => self.operation(operation, operands)?,
            // Lemmas, assertions, `proof`, `forall` and `debug`.
            _ => Value::UNIT,
        };
        Ok(End::Return(expr.span, self.with_evidence(expr.id, value)))
    }

    /// Without `otherwise` it is a guard.
    fn conditional(
        &mut self,
        condition: &'a Atomic,
        then: &'a Expr,
        otherwise: Option<&'a Expr>,
    ) -> Lowering<Draft> {
        let span = self.span;
        let condition = self.atomic(condition)?;
        let subject = self.convert(condition, &Format::Bool)?.term;
        let then = Arm { case: None, is_failure: false, body: self.block(|body| body.expr(then))? };
        let body = self.block(|body| {
            otherwise.map_or(Ok(End::Return(span, Value::none())), |arm| body.expr(arm))
        })?;
        Ok(End::Branch(Branch {
            span,
            subject,
            arms: vec![then, Arm { case: None, is_failure: otherwise.is_none(), body }],
        }))
    }
}
