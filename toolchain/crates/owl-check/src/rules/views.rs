//! What the checker tells others as it goes: editors what is known at a place, and the compiler
//! what is public.

use owl_diagnostics::Span;
use owl_resolve::ir::NodeId;

use crate::checker::{Elaborator, Scopes};
use crate::findings::Record;
use crate::rules::types;
use crate::term::{PropKind, Sorted, Term, Type};
use crate::walk::covers;
use crate::{CaseView, Match, ValueView};

fn value_view(cx: &mut Elaborator, name: &str, span: Span, ty: Type) -> ValueView {
    let ty = types::normalise(cx, ty);
    ValueView {
        name: name.to_owned(),
        span,
        ty: cx.show_type(ty),
        public: types::is_public_in_every_case(cx, ty),
    }
}

/// The variables and facts of the context.
pub fn case_view(cx: &mut Elaborator) -> CaseView {
    use PropKind::{Drawn, HasTag, Known, Mention, Tagged};
    let bindings = cx.context.bindings().to_vec();
    let variables: Vec<_> =
        bindings.iter().map(|it| value_view(cx, it.name, it.span, it.ty)).collect();
    let is_internal = |term| match term {
        Term::Prop(part) => {
            matches!(
                part.kind(),
                Mention { .. } | Known { .. } | Drawn { .. } | Tagged { .. } | HasTag { .. }
            )
        }
        _ => false,
    };
    let facts = cx
        .context
        .facts()
        .filter(|prop| !prop.contains(is_internal))
        .map(|prop| cx.show(prop))
        .collect();
    let place = cx.options().inspect;
    let focus = variables
        .iter()
        .rfind(|variable| place.is_some_and(|place| covers(variable.span, place)))
        .cloned();
    CaseView { case: cx.case(), variables, facts, focus }
}

/// Offers a value as the one under the cursor.
pub fn note_focus(cx: &mut Elaborator, name: &str, span: Span, ty: Type) {
    let is_under_cursor = cx.options().inspect.is_some_and(|place| covers(span, place));
    if is_under_cursor && cx.latest_view().is_some_and(|view| view.focus.is_none()) {
        let focus = value_view(cx, name, span, ty);
        if let Some(view) = cx.latest_view() {
            view.focus = Some(focus);
        }
    }
}

/// Notes what a `parse` or `case` rests on.
pub fn record_match(cx: &mut Elaborator, node: NodeId, basis: Match) {
    if cx.options().record_secrecy {
        cx.record(Record::Match { node: node.0, basis });
    }
}

/// Notes whether a value of running code is public.
pub fn record_secrecy(cx: &mut Elaborator, node: NodeId, ty: Type) {
    if cx.options().record_secrecy && cx.site().is_running() {
        // What is public on both sides of a split is public without it.
        let is_public = cx.unsplit(|cx| types::is_public_in_every_case(cx, ty));
        let has_public_length = is_public || cx.unsplit(|cx| types::has_public_length(cx, ty));
        let is_ghost = types::is_erased(cx.scope(), ty);
        cx.record(Record::Secrecy { node: node.0, is_public, has_public_length, is_ghost });
    }
}
