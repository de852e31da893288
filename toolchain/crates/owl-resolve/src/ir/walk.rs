//! Walks over an expression's parts.

use super::{Expr, ExprKind};

/// The expressions directly inside it.
pub fn children(expr: &Expr) -> Vec<&Expr> {
    use ExprKind::*;
    match &*expr.kind {
        Let { value, body, .. } => vec![value, body],
        If { then, otherwise, .. } => vec![then, otherwise],
        Case { subject, annotation, arms } => {
            let otherwise = annotation.iter().map(|(_, otherwise)| otherwise);
            [subject].into_iter().chain(arms.iter().map(|arm| &arm.body)).chain(otherwise).collect()
        }
        Parse { body, otherwise, .. } => [body].into_iter().chain(otherwise).collect(),
        Block(body)
        | Proof(body)
        | Pack { value: body, .. }
        | LetGhost { body, .. }
        | Guard { body, .. }
        | Input { body, .. }
        | Unpack { body, .. }
        | Choose { body, .. }
        | Forall { body, .. }
        | Split { body, .. }
        | SplitOnNameOf { body, .. }
        | FalseElim { body, .. }
        | OpenTypeOf { body, .. }
        | SetOption { body, .. } => vec![body],
        Atomic(_)
        | Output { .. }
        | Call { .. }
        | GetCounter(_)
        | IncCounter(_)
        | Lookup { .. }
        | Write { .. } => {
            vec![]
        }
        Operation(..) | Lemma(..) | Assert(_) | Assume(_) | Admit | Debug(_) => vec![],
    }
}

/// The expression and all inside it, outermost first.
pub fn descendants(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let mut stack = vec![expr];
    std::iter::from_fn(move || {
        let next = stack.pop()?;
        stack.extend(children(next).into_iter().rev());
        Some(next)
    })
}
