//! Failed side conditions as errors that teach: the chain of a leak, and the likely cure.

use owl_diagnostics::{Code, Diagnostic, Span, Step};

use crate::checker::{Checked, Judge, Mismatch};
use crate::env::Split;
use crate::logic::Effort;
use crate::rules::types;
use crate::site::Operand;
use crate::term::{Label, LabelKind, Name, Prop, Sorted, Term, Type};

/// `public a`. `what` names the operand's role, as in "the value that is sent".
pub fn require_public(cx: &mut Judge, operand: Operand, what: &str) -> Checked<()> {
    if cx.site().is_trusting || types::is_public(cx, operand.ty) {
        Ok(())
    } else if cx.scope().head(operand.ty).is_conditional() {
        require_public_leaves(cx, operand, what)
    } else {
        Err(leak(cx, operand, what))
    }
}

/// The same, for each leaf of its type in its own case.
pub fn require_public_leaves(cx: &mut Judge, operand: Operand, what: &str) -> Checked<()> {
    types::for_each_leaf(cx, operand.ty, &mut |cx, ty| {
        require_public(cx, Operand { ty, ..operand }, what)
    })
}

/// The error for an operand that must be public, and is not.
pub fn leak(cx: &mut Judge, operand: Operand, what: &str) -> Box<Diagnostic> {
    let atoms = types::covering_label(cx, operand.ty).atoms();
    let secret =
        atoms.into_iter().find(|atom| !cx.proves(atom.is_public())).unwrap_or_else(Label::adv);
    let reason = match *secret.kind() {
        LabelKind::OfName { name } => format!("it depends on `{}`", cx.show(name)),
        LabelKind::Ghost if is_ambiguous_in_memory(cx, operand.ty) => {
            "its bytes do not determine its fields, which the program speaks of".to_owned()
        }
        LabelKind::Ghost => "it is a ghost value, which exists only in the proof".to_owned(),
        _ => format!("it has the label `{}`", cx.show(secret)),
    };
    let mut error =
        cx.error(Code::Leak, operand.span, format!("{what} must be public, but {reason}"));
    error.steps = chain(cx, secret);
    error.steps.push(Step { span: operand.span, message: "and it must be public here".to_owned() });
    error.help = secret.as_name().and_then(|name| suggest_rule(cx, name));
    error.notes.push(format!("its type is `{}`", cx.show_type(operand.ty.unrefined())));
    error
}

fn is_ambiguous_in_memory(cx: &Judge, ty: Type) -> bool {
    let layout = cx.scope().as_struct(cx.scope().head(ty)).map(|it| it.declared.layout);
    layout.is_some_and(|layout| layout.is_ambiguous && layout.split == Split::Hidden)
}

/// From where the secret enters to the last variable that carries it.
fn chain(cx: &mut Judge, secret: Label) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut candidates = cx.origins().read.clone();
    loop {
        let carrier = candidates.iter().copied().find(|&candidate| {
            let ty = cx.origins().get(candidate).ty;
            ty.level() <= cx.context.variables().len()
                && types::covering_label(cx, ty).atoms().contains(&secret)
        });
        let Some(origin) = carrier.map(|carrier| cx.origins().get(carrier).clone()) else { break };
        let message = match origin.name {
            None => {
                format!(
                    "the secret `{}` is read here",
                    cx.show(secret.as_name().map_or(secret.into(), Term::Name))
                )
            }
            Some(name) => {
                format!("`{name}` carries it, as `{}`", cx.show_type(origin.ty.unrefined()))
            }
        };
        steps.push(Step { span: origin.span, message });
        candidates = origin.parents;
    }
    steps.reverse();
    steps
}

/// The corruption rule that would let a secret be public in this case.
fn suggest_rule(cx: &Judge, secret: Name) -> Option<String> {
    let stolen = cx.context.path().iter().filter(|branch| branch.is_case && branch.value);
    let stolen = stolen
        .filter_map(|branch| branch.prop.corrupted_name())
        .rfind(|name| !name.is_derived())?;
    let indices = [stolen.as_declared()?.1, secret.as_declared()?.1].concat();
    let mut indices: Vec<_> = indices.into_iter().map(|index| cx.show(index)).collect();
    indices.sort();
    indices.dedup();
    let binders =
        if indices.is_empty() { String::new() } else { format!("<{}>", indices.join(",")) };
    let (secret, stolen) = (cx.show(secret), cx.show(stolen));
    Some(format!(
        "if `{secret}` is meant to fall with `{stolen}`, declare `corr{binders} [{stolen}] ==> \
         [{secret}]`"
    ))
}

/// What a corruption rule says, given each of its premises with its conclusion.
pub fn corruption_rule(cx: &Judge, parts: impl Iterator<Item = (Label, Label)>) -> String {
    let list = |label: Label| {
        let atoms = label.atoms().into_iter().filter(|&atom| atom != Label::adv());
        let shown = atoms.map(|atom| atom.as_name().map_or(atom.into(), Term::Name));
        Vec::from_iter(shown.map(|term| format!("`{}`", cx.show(term)))).join(" and ")
    };
    let (premises, conclusions): (Vec<_>, Vec<_>) =
        parts.map(|(from, to)| (list(from), list(to))).unzip();
    match conclusions.first().filter(|given| !given.is_empty()) {
        None => "this rule gives the adversary nothing".to_owned(),
        Some(given) if premises.iter().any(String::is_empty) => {
            format!("the adversary is given {given}")
        }
        Some(given) => format!("an adversary that has {} is given {given}", premises.join(" or ")),
    }
}

/// `⊨ prop`, even in a lax check. `claim` starts the message, as in "this asserts".
pub fn require_fact(
    cx: &mut Judge,
    prop: Prop,
    code: Code,
    claim: &str,
    span: Span,
) -> Checked<()> {
    if cx.proves(prop) {
        return Ok(());
    }
    let Some(missing) = prop.conjuncts().into_iter().find(|&part| !cx.proves(part)) else {
        return Ok(());
    };
    let mut error =
        cx.error(code, span, format!("{claim} `{}`, which could not be proved", cx.show(missing)));
    if cx.decide(missing) == Some(false) {
        error.notes.push("it is false here".to_owned());
    }
    Err(error)
}

/// Called where a subtyping fails for good. `unproved` is the fact or flow that was missing, if the
/// shapes fit.
pub fn note_mismatch(cx: &mut Judge, found: Type, expected: Type, unproved: Option<Prop>) {
    if cx.effort() != Effort::Thorough {
        return;
    }
    let missing =
        unproved.and_then(|prop| prop.conjuncts().into_iter().find(|&part| !cx.proves(part)));
    let note = match missing {
        Some(part) => format!("`{}` could not be proved", cx.show(part)),
        None => {
            format!("`{}` is not a subtype of `{}`", cx.show_type(found), cx.show_type(expected))
        }
    };
    let help = missing.and_then(Prop::corrupted_name).and_then(|name| suggest_rule(cx, name));
    cx.mismatch = Some(Mismatch { case: cx.case(), note, help });
}

/// Adds why the latest subtyping failed.
pub fn add_mismatch(cx: &mut Judge, error: &mut Diagnostic) {
    if let Some(Mismatch { case, note, help }) = cx.mismatch.take() {
        error.case = case;
        error.notes.push(note);
        error.help = help;
    }
}
