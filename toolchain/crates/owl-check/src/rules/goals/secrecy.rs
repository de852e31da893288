//! That a name stays secret.
//!
//! The axioms hold of any set of corrupt names that is closed under the rules, so they never show a
//! base name to be secret: the adversary may have stolen it. A goal speaks of the *least* such set
//! around some thefts, which do not include the name itself. Whatever else is in a least set was
//! put there by one [`Handover`], whose premise is in the set already.
//!
//! ```text
//! for each handover  C /\ L <= adv ==> [m] <= adv :    ⊨ C /\ L <= adv /\ m is n /\ n is not in L ==> P
//! ─────────────────────────────────────────────────────────────────────────────────────────────────────
//!                                         secret n unless P
//! ```
//!
//! The least set meets the axioms, so what the solver proves holds of it. If `P` is false there,
//! no handover gives `n`, and so `n` is outside the set, where the typing rules keep it secret.
//! One step back is enough, since `corr` in `P` is itself closed under the rules. The premise is
//! tested in the whole set, and not where it gave `n`, so no later loss may make it false.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::Slice;

use super::{derived, error, wording};
use crate::checker::{Checked, Judge, Scopes};
use crate::env::{Entry, Handover, Scope};
use crate::rules::{primitives, types};
use crate::site::Operand;
use crate::term::*;

/// `secret name unless excuse`
pub fn prove_secret(cx: &mut Judge, name: Name, excuse: Prop) -> Checked<()> {
    let shown = cx.show(name);
    let is_drawn = is_drawn(cx, name);
    if !cx.proves(is_drawn.or(name.secret()).or(excuse)) {
        let (note, help) = if name.is_derived() {
            (
                format!("no secret key is proved to derive `{shown}`, and to keep it"),
                "name its keys after `unless`; a case of their table must give this output, and \
                 must not mark it `public`",
            )
        } else {
            (format!("`{shown}` is abstract, so it may be any name"), "give it a name type")
        };
        let error = error(cx, Code::GoalUnproved, "is not proved");
        return Err(Box::new(error.with_note(note).with_help(help)));
    }
    for (given, span) in givings(cx, name) {
        if !cx.proves(given.implies(excuse)) {
            let way = match given.as_truth() {
                Some(true) => "in every run".to_owned(),
                _ => format!(
                    "if {}",
                    wording::in_words(cx, given).replace("the adversary has", "it has")
                ),
            };
            let fault = format!("is not proved: the adversary gets `{shown}` {way}");
            let error = error(cx, Code::GoalUnproved, &fault).with_step(span, "this gives it away");
            return Err(Box::new(error.with_help("undo that, or allow for it after `unless`")));
        }
    }
    Ok(())
}

/// A rule that concludes `ghost` leaves out every adversary that meets its premise, and anything
/// is proved of those. A goal would then claim more than was shown.
pub fn require_every_adversary(cx: &Judge) -> Checked<()> {
    let Some(rule) = cx.scope().handovers().iter().find(|rule| rule.to.body.has_ghost()) else {
        return Ok(());
    };
    let error =
        error(cx, Code::GoalUnproved, "speaks of every adversary, and a rule leaves some out")
            .with_step(rule.span, "no adversary that follows this rule meets its premise");
    Err(Box::new(error.with_help("remove the rule, and name its premise after `unless`")))
}

/// Implies that the name is secret, so long as the adversary has not stolen that very name.
pub fn is_kept(cx: &mut Judge, name: Name) -> Prop {
    let is_given = Prop::any(givings(cx, name).into_iter().map(|(given, _)| given));
    name.secret().or(is_drawn(cx, name).and(is_given.negated()))
}

/// Implies that the value is such a name. Only a name in its label can be meant, since that label
/// covers the value.
pub fn is_kept_name(cx: &mut Judge, operand: Operand) -> Prop {
    let mut atoms = types::covering_label(cx, operand.ty).atoms();
    atoms.extend(derived::name_of(operand.value).map(Name::label));
    let is_name = |atom: Label| {
        for_some_fresh(cx, |cx| {
            let Some(name) = instance(cx, atom).as_name() else { return Prop::truth(false) };
            let bytes =
                name.as_derived().map_or(name.value(), |(slice, it)| Value::gkdf(slice, it));
            operand.value.equals(bytes).and(is_kept(cx, name))
        })
    };
    Prop::any(atoms.into_iter().map(is_name))
}

/// The proposition of `work`, for some values of the variables that it adds.
pub(super) fn for_some_fresh(cx: &mut Judge, work: impl FnOnce(&mut Judge) -> Prop) -> Prop {
    cx.scoped(|cx| {
        let outer = cx.context.variables().len();
        let prop = work(cx);
        prop.for_some(&Vec::from_iter(cx.context.variables()[outer..].iter().map(|it| it.variable)))
    })
}

/// The atom, with a new variable for each that it ranges over.
pub fn instance(cx: &mut Judge, atom: Label) -> Label {
    let LabelKind::Range { atom: inner, .. } = *atom.kind() else { return atom };
    let (indices, values) = fresh_for(cx, &inner);
    instance(cx, inner.apply(&indices, &values))
}

fn fresh_for<T>(cx: &mut Judge, bind: &Bind<T>) -> (Vec<Index>, Vec<Value>) {
    let indices = cx.context.fresh_indices(bind.indices);
    (indices, (0..bind.values).map(|_| cx.context.fresh_value(Type::ghost())).collect())
}

/// Implies that only a theft or a handover makes the name corrupt.
fn is_drawn(cx: &mut Judge, name: Name) -> Prop {
    match cx.scope().follow(name).kind() {
        NameKind::Declared { id, .. } => {
            Prop::truth(matches!(cx.scope().get(*id), Entry::BaseName { .. }))
        }
        NameKind::Derived { slice, inputs, .. } => derived::is_hidden(cx, slice, *inputs),
    }
}

/// For each handover that may give the name away, a proposition that is true if it is the first to
/// do so, and its place.
fn givings(cx: &mut Judge, name: Name) -> Vec<(Prop, Span)> {
    let name = cx.scope().follow(name);
    let handovers = cx.scope().handovers().to_vec();
    let giving =
        |handover: Handover| (for_some_fresh(cx, |cx| gives(cx, &handover, name)), handover.span);
    handovers.into_iter().map(giving).filter(|(given, _)| given.as_truth() != Some(false)).collect()
}

fn gives(cx: &mut Judge, handover: &Handover, name: Name) -> Prop {
    let (mut indices, values) = fresh_for(cx, &handover.to);
    let target = handover.to.apply(&indices, &values);
    let is_meant = match (target.as_name().map(Name::kind), name.kind()) {
        (None, _) => Prop::truth(target == Label::top()),
        (
            Some(NameKind::Declared { id, indices: given }),
            NameKind::Declared { id: wanted, indices: own },
        ) if id == wanted => {
            // Each index of the handover is universal, so it may as well be the name's own.
            let (fresh, mut rest) = (indices.clone(), Vec::new());
            for (index, &own) in given.iter().zip(own) {
                let position = fresh.iter().position(|it| it == index).expect("it is bound");
                if indices[position] == *index {
                    indices[position] = own;
                } else if indices[position] != own {
                    rest.push(indices[position].equals(own));
                }
            }
            Prop::all(rest)
        }
        (
            Some(NameKind::Derived { slice, inputs, .. }),
            NameKind::Derived { slice: wanted, inputs: own, .. },
        ) => may_reveal(cx.scope(), (slice, *inputs), (wanted, *own)),
        (Some(_), _) => Prop::truth(false),
    };
    if is_meant.as_truth() == Some(false) {
        return is_meant;
    }
    let premise = handover.from.apply(&indices, &values);
    let mut parts =
        vec![is_meant, handover.condition.apply(&indices, &values), premise.is_public()];
    for held in premise.atoms().into_iter().filter_map(Label::as_name) {
        parts.push(match (held.kind(), name.as_declared()) {
            (NameKind::Derived { slice, inputs, .. }, _) => {
                derived::is_strict(cx, slice, *inputs).negated()
            }
            // A name is not the first cause of its own loss.
            (NameKind::Declared { id, indices }, Some((own, at))) if *id == own => {
                let differing = indices.iter().zip(at).filter(|(index, own)| index != own);
                Prop::any(differing.map(|(index, &own)| index.equals(own).negated()))
            }
            (NameKind::Declared { .. }, _) => Prop::truth(true),
        });
    }
    Prop::all(parts)
}

/// True if to give one output away is to give the other. So it is if they share bytes, or if the
/// first may be a `strict` output below the second, which is corrupt only with its key.
fn may_reveal(
    scope: Scope,
    (slice, inputs): (&Slice, KdfInputs),
    (wanted, own): (&Slice, KdfInputs),
) -> Prop {
    let may_be_derived = |term: Term| match term {
        Term::Value(value) => {
            let name = derived::name_of(value).map(|name| scope.follow(name));
            term.as_variable().is_some() || name.is_some_and(Name::is_derived)
        }
        _ => false,
    };
    let is_apart = slice.pick != wanted.pick
        && slice.kinds.iter().zip(&wanted.kinds).all(|(left, right)| left == right);
    if inputs.salt.contains(may_be_derived) || inputs.ikm.contains(may_be_derived) {
        Prop::truth(true)
    } else if is_apart {
        Prop::truth(false)
    } else {
        let same_salt = primitives::confusable(inputs.salt, own.salt);
        same_salt.and(inputs.ikm.equals(own.ikm)).and(inputs.info.equals(own.info))
    }
}
