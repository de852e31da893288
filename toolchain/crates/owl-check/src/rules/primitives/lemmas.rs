//! The built-in lemmas. Each gives a fact that fails with negligible probability, for values that
//! somebody can compute.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{Atomic, Builtin, Lemma, NameExpr};
use rustc_hash::FxHashSet;

use super::salts::equal_salts;
use crate::checker::{Checked, Elaborator, Scopes};
use crate::context::Slot;
use crate::env::{Entry, Odh};
use crate::findings::Trust;
use crate::logic::{is_constant, lone_names};
use crate::rules::{explain, formation, types, values};
use crate::site::Mode;
use crate::term::*;

/// Says which variables have been bound since the last call, and are ones that a lemma may be
/// applied to with no hole: those of running code that are not ghost. A proof may give any type
/// to a value that nobody can compute.
pub fn note_computed(cx: &mut Elaborator) {
    if !matches!(cx.site().mode, Mode::Run(_)) {
        return;
    }
    let (start, mut facts) = (cx.context.mark(), Vec::new());
    for position in (0..cx.context.variables().len()).rev() {
        let Slot { variable: Variable::Value(value), ty, .. } = cx.context.variables()[position]
        else {
            continue;
        };
        let label = types::covering_label(cx, ty);
        if label.has_ghost() {
            continue;
        }
        if cx.context.holds(Prop::known(value, Knowledge::Computed)) {
            break;
        }
        facts.push(Prop::known(value, Knowledge::Computed));
        facts.extend(label.is_plainly_public().then(|| Prop::known(value, Knowledge::Seen)));
    }
    cx.context.assume(Prop::all(facts.into_iter().rev()));
    cx.context.describe_since(start);
}

/// The fact that a lemma gives.
pub fn lemma<'p>(
    cx: &mut Elaborator<'p>,
    lemma: &'p Lemma,
    written: &'p [Atomic],
    span: Span,
) -> Checked<Prop> {
    if cx.site().mode == Mode::Spec {
        let message =
            "a lemma cannot be used for all byte strings, since it fails for a few".to_owned();
        return Err(cx.error(Code::LemmaMisuse, span, message));
    }
    let args = formation::values(cx, written)?;
    if args.iter().any(|&arg| has_ghost_variable(cx, arg)) {
        cx.trust(
            Trust::ChosenWitness,
            "the ghost values given to this lemma are ones that somebody can compute",
        );
    }
    let fact = match lemma {
        Lemma::Crh => injectivity(cx, args[0], args[1], hash_inputs),
        Lemma::KdfInjective => injectivity(cx, args[0], args[1], kdf_inputs),
        Lemma::IsConstant => constant(cx, args[0], written[0].span)?,
        Lemma::DisjointNotEqual => disjoint(cx, args[0], args[1], span)?,
        Lemma::CrossDh(name) => cross_dh(cx, name, &written[0])?,
    };
    cx.bounded(fact)
}

fn has_ghost_variable(cx: &mut Elaborator, value: Value) -> bool {
    let mut found = Vec::new();
    value.visit(&mut |term| {
        if let Term::Value(part) = term
            && let ValueKind::Free { level } = *part.kind()
        {
            found.extend(cx.context.slot(level as usize).map(|slot| slot.ty));
        }
        term.has_values()
    });
    found.into_iter().any(|ty| types::has_ghost_label(cx, ty))
}

/// `constant(a)`, for an `a` that is built from literals and functions alone. Assumes that no name
/// is guessed: the axioms then say that a constant is no name's value.
fn constant(cx: &Elaborator, value: Value, span: Span) -> Checked<Prop> {
    if is_constant(value) {
        return Ok(Prop::new(PropKind::Constant { value }));
    }
    Err(cx.error(
        Code::LemmaMisuse,
        span,
        format!("`{}` is not built from literals and functions alone", cx.show(value)),
    ))
}

/// What follows if two outputs of one function are equal, and the pairs of inputs in which to look
/// further.
type Inversion = Option<(Prop, Vec<(Value, Value)>)>;

/// Follows two values together while their shapes agree, and inverts each pair of outputs that it
/// meets.
fn injectivity(
    cx: &mut Elaborator,
    left: Value,
    right: Value,
    invert: fn(&mut Elaborator, Value, Value) -> Inversion,
) -> Prop {
    let mut fact = Prop::truth(true);
    let (mut pairs, mut seen) = (vec![(left, right)], FxHashSet::default());
    while let Some((left, right)) = pairs.pop() {
        if left == right || !seen.insert((left, right)) {
            continue;
        }
        if let Some((lefts, rights)) = left.as_concat().zip(right.as_concat()) {
            pairs.extend(lefts.into_iter().zip(rights));
        } else if let Some((inputs_agree, inputs)) = invert(cx, left, right) {
            fact = fact.and(left.equals(right).implies(inputs_agree));
            pairs.extend(inputs);
        }
    }
    fact
}

/// `crh(a) == crh(b) ==> a == b`. Assumes that the hash resists collisions.
fn hash_inputs(_: &mut Elaborator, left: Value, right: Value) -> Inversion {
    let ([left], [right]) = left.as_call(Builtin::Crh).zip(right.as_call(Builtin::Crh))?;
    Some((left.equals(right), vec![(left, right)]))
}

/// Equal slices of one kind have equal inputs. Assumes that the KDF resists collisions.
fn kdf_inputs(cx: &mut Elaborator, left: Value, right: Value) -> Inversion {
    let (ValueKind::Gkdf { slice, inputs: ours }, ValueKind::Gkdf { slice: other, inputs: theirs }) =
        (left.kind(), right.kind())
    else {
        return None;
    };
    if slice.kinds[slice.pick] != other.kinds[other.pick] {
        return None;
    }
    if is_short(slice_length(slice)) {
        cx.trust(Trust::ShortValue, "a slice of under 16 bytes is taken to have no collisions");
    }
    let agree = equal_salts(cx, ours.salt, theirs.salt)
        .and(ours.ikm.equals(theirs.ikm).and(ours.info.equals(theirs.info)));
    Some((agree, vec![(ours.salt, theirs.salt), (ours.ikm, theirs.ikm)]))
}

/// `a != b`, where one side holds a declared name in the clear on which the other does not depend.
/// Assumes that names are sampled independently, and are too long to be guessed.
fn disjoint(cx: &mut Elaborator, left: Value, right: Value, span: Span) -> Checked<Prop> {
    let lone = lone_names(cx.scope(), left, right).map_err(|stray| {
        let message = format!("it is not known which names `{}` holds", cx.show(stray));
        cx.error(Code::LemmaMisuse, span, message)
    })?;
    if lone.into_iter().any(|(_, is_lacking)| cx.proves(is_lacking)) {
        return Ok(left.equals(right).negated());
    }
    Err(cx.error(
        Code::LemmaMisuse,
        span,
        "neither side holds a declared name that the other lacks".to_owned(),
    ))
}

/// ```text
///                 z : DH      public h      x, y are the names of an `odh`
/// ───────────────────────────────────────────────────────────────────────────────────
/// sec(z) /\ z is neither x nor y ==> dh_combine(h, get(z)) != the secret of x and y
/// ```
///
/// Assumes computational Diffie-Hellman: nobody finds an element that a secret exponent takes to
/// the secret of two others.
fn cross_dh<'p>(cx: &mut Elaborator<'p>, name: &'p NameExpr, base: &'p Atomic) -> Checked<Prop> {
    let exponent = formation::name_of_kind(cx, name, Keyword::Dh)?;
    values::require_real_indices(
        cx,
        exponent.as_declared().map_or(&[], |(_, indices)| indices),
        name.span,
    )?;
    cx.scoped(|cx| {
        let base = cx.in_mode(Mode::Spec, |cx| formation::operand(cx, base))?;
        explain::require_public_leaves(cx, base, "the element in `cross_dh_lemma`")?;
        let power = Value::builtin(Builtin::DhCombine, &[base.value, exponent.value()]);
        let mut fact = Prop::truth(true);
        for declared in cx.scope().odh(cx.site().module).0 {
            let &Entry::Odh(Odh { names, .. }) = cx.scope().get(declared.id) else { continue };
            let indices = cx.context.fresh_indices(names.indices);
            let names @ [first, second] = names.at(&indices);
            let is_neither =
                Prop::all(names.map(|name| exponent.value().equals(name.value()).negated()));
            fact = fact.and(
                is_neither
                    .implies(power.equals(first.shared_with(second)).negated())
                    .for_all(&indices),
            );
        }
        Ok(exponent.secret().implies(fact))
    })
}
