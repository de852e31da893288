//! What a def's expressions hold.

use owl_diagnostics::{FileId, Span};
use owl_resolve::ir::{Expr, ExprKind, MemberId, NodeId, Operation, children, descendants};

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
