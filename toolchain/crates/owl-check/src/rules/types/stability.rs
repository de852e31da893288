//! Time. `happened(…)` is false until its def runs, so a fact about events can stop being true.
//!
//! The logic has no clock: a fact, once in the context or in a type, holds from then on. That is
//! right for a *stable* proposition, in which every event stands under an even number of negations,
//! since events only accumulate. So types may hold only stable facts, and a context keeps an
//! unstable one only across code without effects. What follows from stable facts is true at every
//! later time, whatever its own form.
//!
//! Labels, values and `in_odh` never change. `honest_pk_enc` of a given ciphertext does not either,
//! since nobody can name an honest ciphertext before it is made. Of all byte strings it does, so
//! under such a quantifier it is an event.

use owl_diagnostics::{Code, Span};

use crate::checker::{Checked, Judge};
use crate::env::Scope;
use crate::faults::SideCondition;
pub use crate::logic::is_timeless;
use crate::logic::{Polarity, polarity};
use crate::term::Prop;

fn is_stable(scope: Scope, prop: Prop) -> bool {
    !polarity(scope, prop, false).negative
}

/// The conjuncts that stay true.
pub fn stable_part(scope: Scope, prop: Prop) -> Prop {
    if is_stable(scope, prop) {
        return prop;
    }
    Prop::all(prop.conjuncts().into_iter().filter(|&part| is_stable(scope, part)))
}

/// For a fact that a type keeps.
pub fn require_stable(cx: &Judge, prop: Prop, span: Span) -> Checked<()> {
    if is_stable(cx.scope(), prop) || SideCondition::StableFact.is_off() {
        return Ok(());
    }
    let message =
        format!("a type cannot keep `{}`, which a later event can make false", cx.show(prop));
    let help = "say only that events have happened: not under `!`, and not before `==>`";
    Err(Box::new(cx.error(Code::UnstableFact, span, message).with_help(help)))
}

/// For the condition of a type, whose value keeps its type whichever way that goes.
pub fn require_timeless(cx: &Judge, prop: Prop, span: Span) -> Checked<()> {
    if is_timeless(cx.scope(), prop) {
        return Ok(());
    }
    let message =
        format!("a type cannot depend on `{}`, which changes as events happen", cx.show(prop));
    Err(cx.error(Code::UnstableFact, span, message))
}

/// The KDF is one fixed function, so its inputs alone must say what an output is.
pub fn require_fixed_case(cx: &Judge, condition: Prop, span: Span) -> Checked<()> {
    if polarity(cx.scope(), condition, true) == Polarity::default() {
        return Ok(());
    }
    let message =
        "a KDF gives the same output before and after an event, so a case cannot depend on one";
    Err(Box::new(
        cx.error(Code::UnstableFact, span, message.to_owned())
            .with_help("tell the cases apart by their info"),
    ))
}
