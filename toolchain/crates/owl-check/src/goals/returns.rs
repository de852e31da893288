//! The returns of a def's body, as its goals see them.

use owl_diagnostics::{Code, Diagnostic, Severity};
use owl_resolve::ir::{AtomicKind, ExprKind, Function, MemberId, children};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checker::Checker;
use crate::env::{Entry, Scope};
use crate::findings::Findings;
use crate::reading::Body;
use crate::rules::goals::{self, Claim, Statement};

/// False only if every way through the def, and through those that it ends in, gives another
/// variant in so many words.
pub fn may_return(
    scope: Scope,
    bodies: &FxHashMap<MemberId, &Body>,
    def: MemberId,
    wanted: &str,
) -> bool {
    let Some(body) = bodies.get(&def) else { return true };
    let (mut waiting, mut seen) = (vec![body.expr], FxHashSet::from_iter([def]));
    while let Some(expr) = waiting.pop() {
        let is_possible = match &*expr.kind {
            ExprKind::Atomic(value) => match &value.kind {
                AtomicKind::Apply(Function::Some(_), _) => wanted == "Some",
                AtomicKind::Apply(Function::None(_), _) => wanted == "None",
                AtomicKind::Apply(Function::Variant { ty, variant, .. }, _)
                    if let Entry::Enum(declared) = scope.get(*ty) =>
                {
                    declared.variants[*variant].name == wanted
                }
                _ => true,
            },
            ExprKind::Call { def, .. } if let Some(callee) = bodies.get(def) => {
                waiting.extend(seen.insert(*def).then_some(callee.expr));
                false
            }
            ExprKind::Guard { .. } if wanted == "None" => true,
            // The first part of each of these is not its value.
            ExprKind::Let { .. } | ExprKind::Case { .. } => {
                waiting.extend(&children(expr)[1..]);
                false
            }
            _ => {
                let parts = children(expr);
                waiting.extend(&parts);
                parts.is_empty()
            }
        };
        if is_possible {
            return true;
        }
    }
    false
}

fn advice(cx: &Checker, statement: &Statement) -> String {
    match statement.claim {
        Claim::SecretName(name) => format!(
            "name after `unless` whatever gives `{}` away; a derived key should be `strict`",
            cx.show(name)
        ),
        Claim::SecretValue(operand) => format!(
            "`{}` must be a name that is not given away, and it has the type `{}`",
            cx.show(operand.value),
            cx.show_type(operand.ty)
        ),
        Claim::Holds(_) | Claim::Once(_) => "a def learns of another party from the type of a \
            key, and of a def that it calls from that def's result type"
            .to_owned(),
    }
}

/// The def meets its own signature, so each error in meeting the goal too is the goal's.
pub fn blame_goal(cx: &Checker, statement: &Statement, mut findings: Findings) -> Findings {
    let def = cx.path(statement.when.as_ref().expect("only a `when` goal has a body").def);
    let found = std::mem::take(&mut findings.diagnostics).into_iter();
    let mut errors = Vec::from_iter(found.filter(|it| it.severity != Severity::Warning));
    errors.sort_by_key(|error| (error.severity != Severity::Error, error.span));
    let Some(first) = errors.first() else { return findings };
    let mut error = if first.severity == Severity::Error {
        goals::error(cx, Code::GoalUnproved, &format!("is not proved of every return of `{def}`"))
            .with_note(format!("it says: {}", goals::owl_text(cx, statement)))
            .with_help(advice(cx, statement))
    } else {
        let limit = goals::error(cx, first.code, &format!("is undecided: {}", first.message));
        Diagnostic { severity: first.severity, help: first.help.clone(), ..limit }
    };
    error.case.clone_from(&first.case);
    for cause in &errors {
        let case = cause.case.as_ref().map_or_else(String::new, |case| format!(", {case}"));
        error = error.with_step(cause.span, format!("it is not proved here{case}"));
    }
    findings.report_in(cx.site().decl.and_then(|decl| decl.application.as_ref()), error);
    findings
}

/// For a def that has only a signature.
pub fn unpromised(cx: &Checker, statement: &Statement) -> Diagnostic {
    let def = cx.path(statement.when.as_ref().expect("only a `when` goal has a def").def);
    let fault = format!("does not follow from the signature of `{def}`, which has no body");
    goals::error(cx, Code::GoalUnproved, &fault).with_help(advice(cx, statement))
}
