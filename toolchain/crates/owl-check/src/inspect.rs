//! What is known at one place in a def, for editors and for `debug`.

use owl_diagnostics::{FileId, Span};
use owl_resolve::ir::{DebugCommand, Expr, NodeId};

use crate::checker::{Checked, Checker, Mode};
use crate::term::{Op, Term};
use crate::walk::descendants;
use crate::{CaseView, Event, ValueView};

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

impl<'p> Checker<'p> {
    fn view(&mut self, name: &str, span: Span, ty: Term) -> ValueView {
        let ty = self.normal(ty);
        ValueView { name: name.to_owned(), span, ty: self.show_type(ty), public: self.is_public_in_every_case(ty) }
    }

    fn case_view(&mut self) -> CaseView {
        let bindings = self.context.bindings().to_vec();
        let variables: Vec<_> =
            bindings.iter().map(|binding| self.view(binding.name, binding.span, binding.ty)).collect();
        let props = self.context.spine()[1..].iter().map(|&node| self.context.fact(node).prop);
        let is_internal = |term: Term| matches!(term.op(), Op::Mention | Op::Drawn | Op::Tagged(_) | Op::HasTag(_));
        let facts = props.filter(|prop| !prop.contains(is_internal)).map(|prop| self.show(prop)).collect();
        let place = self.job.options.inspect;
        let focus = variables.iter().rfind(|variable| place.is_some_and(|place| covers(variable.span, place))).cloned();
        CaseView { case: self.case(), variables, facts, focus }
    }

    pub fn take_view(&mut self) {
        let view = self.case_view();
        self.findings.views.push(view);
    }

    /// Offers a value as the one under the cursor.
    pub fn note_focus(&mut self, name: &str, span: Span, ty: Term) {
        let is_under_cursor = self.job.options.inspect.is_some_and(|place| covers(span, place));
        if is_under_cursor && self.findings.views.last().is_some_and(|view| view.focus.is_none()) {
            let focus = self.view(name, span, ty);
            if let Some(view) = self.findings.views.last_mut() {
                view.focus = Some(focus);
            }
        }
    }

    pub fn debug(&mut self, command: &'p DebugCommand, span: Span) -> Checked<()> {
        let text = self.scoped(|this| this.in_mode(Mode::Spec, |this| this.debug_text(command)))?;
        let case = self.case().map_or_else(String::new, |case| format!(" ({case})"));
        self.findings.has_printed = true;
        (self.job.listener)(Event::Debug(span, &(text + &case)));
        Ok(())
    }

    fn debug_text(&mut self, command: &'p DebugCommand) -> Checked<String> {
        Ok(match command {
            DebugCommand::Text(text) => text.clone(),
            DebugCommand::TypeOf(atomic) => {
                let value = self.operand(atomic)?;
                self.show_type(value.ty)
            }
            DebugCommand::HasType(atomic, ty) => {
                let (value, ty) = (self.operand(atomic)?, self.ty(ty)?);
                self.is_subtype(value.term, value.ty, ty).to_string()
            }
            DebugCommand::StructMatches(atomic) => {
                self.require_struct_match(atomic)?;
                "the fields match".to_owned()
            }
            DebugCommand::Type(ty) => self.ty(ty).map_or_else(|error| error.message, |ty| self.show(ty)),
            DebugCommand::Label(label) => {
                self.label(label).map_or_else(|error| error.message, |label| self.show(label))
            }
            DebugCommand::Decide(prop) => match self.prop(prop).map(|prop| self.decide(prop)) {
                Ok(answer) => answer.map_or("unknown", |value| if value { "yes" } else { "no" }).to_owned(),
                Err(error) => error.message,
            },
            DebugCommand::Context => {
                let lines = self.case_view().variables.into_iter().map(|view| format!("{} : {}", view.name, view.ty));
                lines.collect::<Vec<_>>().join("\n")
            }
            DebugCommand::Path => {
                let props = self.context.path().iter().map(|branch| branch.prop.is_exactly(branch.value));
                self.show(Term::all(props))
            }
        })
    }
}
