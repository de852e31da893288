//! Walks over a def's expressions.

use owl_diagnostics::{FileId, Span};
use owl_resolve::ir::{Expr, ExprKind, MemberId, NodeId, Operation};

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

/// The defs that it calls, with repeats.
pub fn callees(expr: &Expr) -> impl Iterator<Item = MemberId> {
    descendants(expr).filter_map(|inner| {
        if let ExprKind::Call { def, .. } = *inner.kind { Some(def) } else { None }
    })
}

/// Whether running it can be seen, or lets events happen.
pub fn has_effects(expr: &Expr) -> bool {
    use ExprKind::*;
    descendants(expr).any(|inner| match *inner.kind {
        Input { .. } | Output { .. } | Call { .. } | Operation(..) => true,
        GetCounter(_) | IncCounter(_) | Lookup { .. } | Write { .. } => true,
        Atomic(_) | Let { .. } | LetGhost { .. } | Block(_) | Pack { .. } | Unpack { .. } => false,
        If { .. } | Guard { .. } | Case { .. } | Parse { .. } => false,
        Proof(_) | Lemma(..) | Assert(_) | Assume(_) | Admit | Debug(_) | SetOption { .. } => false,
        Split { .. } | SplitOnNameOf { .. } | OpenTypeOf { .. } | FalseElim { .. } => false,
        Choose { .. } | Forall { .. } => false,
    })
}

/// Whether it holds a `debug` command.
pub fn prints(expr: &Expr) -> bool {
    descendants(expr).any(|inner| matches!(*inner.kind, ExprKind::Debug(_)))
}

/// A guess at the number of queries that checking it takes.
pub fn weight(expr: &Expr) -> u64 {
    let inner = children(expr).into_iter().map(weight).fold(0, u64::saturating_add);
    match &*expr.kind {
        ExprKind::Split { .. } | ExprKind::SplitOnNameOf { .. } => weight_of_split(inner),
        ExprKind::Operation(Operation::Kdf { .. }, _) => 40,
        ExprKind::Operation(..) | ExprKind::Call { .. } => 3,
        ExprKind::Assert(_) | ExprKind::Output { .. } => 1,
        _ => inner,
    }
}

/// The weight of a split, from that of its body.
pub fn weight_of_split(body: u64) -> u64 {
    body.saturating_add(body / 2).saturating_add(2)
}

/// Whether the place lies in the span, or at its end.
pub fn covers(span: Span, (file, offset): (FileId, u32)) -> bool {
    span.file == file && (span.start..=span.end).contains(&offset)
}

/// The innermost expression at the place; between two, the next one; after the last, that one.
pub fn expression_at(body: &Expr, place: (FileId, u32)) -> Option<NodeId> {
    let distance = |expr: &&Expr| match expr.span {
        span if covers(span, place) => (0, span.end - span.start),
        span if span.start > place.1 => (1, span.start),
        span => (2, u32::MAX - span.end),
    };
    descendants(body).min_by_key(distance).map(|expr| expr.id)
}
