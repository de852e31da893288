//! `debug` commands. They print, and prove nothing.

use owl_diagnostics::Span;
use owl_resolve::ir::{Atomic, AtomicKind, DebugCommand};

use crate::Event;
use crate::checker::{Checked, Checker, Scopes};
use crate::rules::formation::{self, Callee};
use crate::rules::{values, views};
use crate::site::Mode;
use crate::term::{Func, Prop};

/// `debug … : Unit`, if what it mentions is well formed.
pub fn debug<'p>(cx: &mut Checker<'p>, command: &'p DebugCommand, span: Span) -> Checked<()> {
    let text = cx.scoped(|cx| cx.in_mode(Mode::Spec, |cx| text(cx, command)))?;
    let case = cx.case().map_or_else(String::new, |case| format!(" ({case})"));
    cx.findings().has_printed = true;
    if !cx.site().is_repeat {
        (cx.job().listener)(Event::Debug(span, &(text + &case)));
    }
    Ok(())
}

fn text<'p>(cx: &mut Checker<'p>, command: &'p DebugCommand) -> Checked<String> {
    Ok(match command {
        DebugCommand::Text(text) => text.clone(),
        DebugCommand::TypeOf(atomic) => {
            formation::operand(cx, atomic).map(|operand| cx.show_type(operand.ty))?
        }
        DebugCommand::HasType(atomic, ty) => {
            let (operand, ty) = (formation::operand(cx, atomic)?, formation::ty(cx, ty)?);
            values::has_type(cx, operand, ty).to_string()
        }
        DebugCommand::StructMatches(atomic) => {
            require_struct_match(cx, atomic).map(|()| "the fields match".to_owned())?
        }
        DebugCommand::Type(ty) => {
            formation::ty(cx, ty).map_or_else(|error| error.message, |ty| cx.show(ty))
        }
        DebugCommand::Label(label) => {
            formation::label(cx, label).map_or_else(|error| error.message, |it| cx.show(it))
        }
        DebugCommand::Decide(prop) => match formation::prop(cx, prop).map(|prop| cx.decide(prop)) {
            Ok(answer) => {
                answer.map_or("unknown", |value| if value { "yes" } else { "no" }).to_owned()
            }
            Err(error) => error.message,
        },
        DebugCommand::Context => {
            let lines = views::case_view(cx)
                .variables
                .into_iter()
                .map(|view| format!("{} : {}", view.name, view.ty));
            lines.collect::<Vec<_>>().join("\n")
        }
        DebugCommand::Path => cx
            .show(Prop::all(cx.context.path().iter().map(|step| step.prop.is_exactly(step.value)))),
    })
}

/// Says which field leaves a constructor to the default rule.
fn require_struct_match<'p>(cx: &mut Checker<'p>, atomic: &'p Atomic) -> Checked<()> {
    let AtomicKind::Apply(function, args) = &atomic.kind else { return Ok(()) };
    let Callee::Func { func: Func::Construct(id), params } =
        formation::callee(cx, function, atomic.span)?
    else {
        return Ok(());
    };
    let args = formation::operands(cx, args)?;
    let types = cx.scope().field_types(id, params.indices(), &values::values_of(&args));
    args.iter()
        .zip(types)
        .try_for_each(|(&arg, ty)| values::require_type(cx, arg, ty, "this field"))
}
