//! Whether a type is public enough, and fit to be stored or encrypted.

use owl_diagnostics::{Code, Span};

use super::labels::{components, covering_label, length_label};
use super::normal::{in_every_leaf, normalise};
use crate::checker::{Checked, Judge, Scopes};
use crate::faults::SideCondition;
use crate::logic::Effort;
use crate::term::{Label, Type, TypeKind};

/// Whether a value of this type, whose facts the context has, is at most as secret as the label.
///
/// ```text
/// ⊨ [T] <= L        ⊨ [x] /\ adv <= L   or   ⊨ [y] /\ adv <= L
/// ──────────        ──────────────────────────────────────────
///   T <= L                  shared_secret(x, y) <= L
/// ```
///
/// Whoever has one exponent and the other's public key has their secret.
pub fn type_flows(cx: &mut Judge, ty: Type, target: Label) -> bool {
    let ty = normalise(cx, ty);
    let mut halves = ty.unrefined().as_shared_secret().into_iter().flatten();
    halves.any(|half| cx.proves(half.label().joined(Label::adv()).flows_to(target))) || {
        let label = covering_label(cx, ty);
        cx.proves(label.flows_to(target))
    }
}

/// `T <= adv`
pub fn is_public(cx: &mut Judge, ty: Type) -> bool {
    type_flows(cx, ty, Label::adv())
}

/// The same, for each leaf of the type in its own case.
pub fn is_public_in_every_case(cx: &mut Judge, ty: Type) -> bool {
    // A leaf may say so itself, as that of a `public` output of the KDF does.
    let is_public_leaf = |cx: &mut Judge, leaf: Type| {
        leaf.states(covering_label(cx, leaf).is_public()) || is_public(cx, leaf)
    };
    covering_label(cx, ty).is_plainly_public()
        || cx.with_effort(Effort::Quick, |cx| in_every_leaf(cx, ty, is_public_leaf))
}

/// Whether the length is public in every case.
pub fn has_public_length(cx: &mut Judge, ty: Type) -> bool {
    let is_public = |cx: &mut Judge, leaf| {
        let length = length_label(cx, leaf);
        cx.proves(length.is_public())
    };
    length_label(cx, ty).is_plainly_public()
        || cx.with_effort(Effort::Quick, |cx| in_every_leaf(cx, ty, is_public))
}

/// `⊨ len[T] <= adv`. `what` names the role of the type's values.
pub fn require_public_length(cx: &mut Judge, ty: Type, what: &str, span: Span) -> Checked<()> {
    let length =
        if SideCondition::PublicLength.is_off() { Label::adv() } else { length_label(cx, ty) };
    cx.require(length.is_public(), |cx| {
        let message =
            format!("{what} must have a public length, but it has the label `{}`", cx.show(length));
        let error = cx
            .error(Code::SecretLength, span, message)
            .with_note(format!("its type is `{}`", cx.show_type(ty)));
        Box::new(
            error.with_help("secret data of public length has the type `Data<[n] /\\ adv, |adv|>`"),
        )
    })
}

/// Fit for a struct's field: where it ends must be public.
pub fn require_storable(cx: &mut Judge, ty: Type, span: Span) -> Checked<()> {
    cx.spend(1)?;
    let head = cx.scope().head(ty);
    // A struct's fields were shown to be storable where it was declared. Only a field itself may be
    // ghost: the logic counts the length of a ghost payload, which the running code does not.
    if head.is_ghost() || cx.scope().as_struct(head).is_some() {
        return Ok(());
    }
    require_public_length(cx, head, "a struct's field", span)
}

/// Fit for cryptography: no label `top` or `ghost`, nothing admitted, and no `Ghost` outside a
/// struct. A reduction must be able to compute what it hands to a primitive.
pub fn require_plain(cx: &mut Judge, ty: Type, what: &str, span: Span) -> Checked<()> {
    let Some(flaw) = cx.scoped(|cx| flaw(cx, ty, false)) else { return cx.spend(1) };
    let error = cx.error(Code::NotPlain, span, format!("{what} cannot {flaw}"));
    Err(Box::new(error.with_note(format!("its type is `{}`", cx.show_type(ty)))))
}

fn flaw(cx: &mut Judge, ty: Type, in_struct: bool) -> Option<&'static str> {
    cx.spend(1).ok()?;
    let ty = cx.scope().expand(ty);
    let label = match *ty.kind() {
        TypeKind::Data { content, length } => content.joined(length),
        _ => ty.content_label().unwrap_or_else(Label::bottom),
    };
    let is_ghost = |arm| cx.scope().head(arm).is_ghost();
    match *ty.kind() {
        TypeKind::Admit => Some("be an admitted value"),
        _ if label.atoms().contains(&Label::top()) => Some("have the label `top`"),
        // Such data exists at run time, and anything flows into it.
        _ if label.has_ghost() => Some("have the label `ghost`"),
        TypeKind::Ghost if !in_struct => Some("be a ghost value"),
        TypeKind::If { then, otherwise, .. } if is_ghost(then) != is_ghost(otherwise) => {
            Some("be a ghost value in one case and real in the other")
        }
        _ => {
            let in_struct = in_struct || cx.scope().as_struct(ty).is_some();
            components(cx, ty).into_iter().find_map(|part| flaw(cx, part, in_struct))
        }
    }
}
