//! Why a value does not have a type. A constructor whose argument does not fit gives plain data
//! with no error, so the error that follows has to lead back to that argument.

use owl_diagnostics::{Diagnostic, Step};

use super::functions::values_of;
use super::subtyping::has_type;
use crate::checker::Judge;
use crate::origins::Misfit;
use crate::rules::{explain, types};
use crate::site::Operand;
use crate::term::{Func, Sorted, Term, Type, Value, ValueKind};

/// An argument that a constructor could not take.
struct Culprit {
    /// As in "the field `amount` of `payment`".
    place: String,
    arg: Operand,
    wanted: Type,
}

/// Adds to the error why the operand has just failed to have the type. `lead` starts the note that
/// gives the operand's own type.
pub fn explain_mismatch(
    cx: &mut Judge,
    error: &mut Diagnostic,
    operand: Operand,
    expected: Type,
    lead: &str,
) {
    let mismatch = cx.mismatch.take();
    match culprit(cx, operand.value, expected) {
        Some(Culprit { place, arg, wanted }) => {
            let message = format!("{place} must have the type `{}`", cx.show(wanted));
            error.steps.push(Step { span: arg.span, message });
            error.notes.push(format!("it is given the type `{}`", cx.show_type(arg.ty)));
        }
        None => {
            cx.mismatch = mismatch;
            error.notes.push(format!("{lead} `{}`", cx.show_type(operand.ty)));
        }
    }
    explain::add_mismatch(cx, error);
}

/// The innermost argument that kept the value from being the struct or enum that is expected. The
/// reason is left in `cx.mismatch`.
fn culprit(cx: &mut Judge, value: Value, expected: Type) -> Option<Culprit> {
    if let ValueKind::Apply { func: Func::Some, args, .. } = value.kind() {
        return culprit(cx, args[0], expected);
    }
    let Misfit { func, params, args, .. } = cx.origins().misfit_of(value)?.clone();
    let (Func::Construct(id) | Func::Variant(id, _)) = func else { return None };
    let is_it = |part| matches!(part, Term::Type(ty) if ty.declaration() == Some(id));
    if !types::normalise(cx, expected).contains(is_it) {
        return None;
    }
    let places: Vec<_> = if let Func::Variant(_, position) = func {
        let variant = &cx.scope().variants(Type::named(id, params.indices()))?[position];
        vec![(format!("the payload of `{}`", variant.name), variant.payload?)]
    } else {
        let names = cx.scope().declared_struct(id)?.field_names.iter();
        let fields = cx.scope().field_types(id, params.indices(), &values_of(&args));
        names.map(|name| format!("the field `{name}` of `{}`", cx.path(id))).zip(fields).collect()
    };
    let (arg, (place, wanted)) =
        args.into_iter().zip(places).find(|(arg, (_, wanted))| !has_type(cx, *arg, *wanted))?;
    let mismatch = cx.mismatch.take();
    culprit(cx, arg.value, wanted).or_else(|| {
        cx.mismatch = mismatch;
        Some(Culprit { place, arg, wanted })
    })
}
