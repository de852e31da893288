//! Subtyping, and the equivalence of name types. The first rule whose shapes match decides, and
//! there is no backtracking.

use owl_diagnostics::Code;
use rustc_hash::FxHashSet;

use super::groups::exponents;
use super::misfits::explain_mismatch;
use crate::checker::{Checked, Judge, Scopes};
use crate::faults::SideCondition;
use crate::logic::Effort;
use crate::rules::{explain, types};
use crate::site::Operand;
use crate::term::{
    Bind, Case, Index, Label, Name, NameKind, NameType, NameTypeKind, Prop, Sorted, Type, TypeKind,
    Value,
};

/// `a : expected`. `what` names the operand's role, as in "the argument `m`".
pub fn require_type(cx: &mut Judge, operand: Operand, expected: Type, what: &str) -> Checked<()> {
    if cx.site().is_trusting || has_type(cx, operand, expected) {
        return Ok(());
    }
    let mut error = cx.error(
        Code::TypeMismatch,
        operand.span,
        format!("{what} must have the type `{}`", cx.show(expected)),
    );
    explain_mismatch(cx, &mut error, operand, expected, "its type is");
    Err(error)
}

/// `found <: expected`
pub fn is_subtype(cx: &mut Judge, found: Type, expected: Type) -> bool {
    cx.scoped(|cx| {
        let value = cx.context.fresh_value(found);
        has_type(cx, Operand::new(value, found, cx.site().statement), expected)
    })
}

/// Whether the operand, given its own type and all that the context knows of it, has this one too.
pub fn has_type(cx: &mut Judge, operand: Operand, expected: Type) -> bool {
    let (found, expected) = (types::normalise(cx, operand.ty), types::normalise(cx, expected));
    found == expected || compare(cx, operand.value, found, expected, Prop::truth(true))
}

/// Takes off conditions and refinements. `owed` collects the refinements of the expected type.
///
/// ```text
/// Γ, facts(S, a) ⊢ a : T      Γ, facts(S, a) ⊨ P(a)          Γ, facts(S, a) ⊨ False
/// ─────────────────────────────────────────────────          ──────────────────────
///              Γ, a : S ⊢ a : T { P }                          Γ, a : S ⊢ a : T
/// ```
fn compare(cx: &mut Judge, value: Value, found: Type, expected: Type, owed: Prop) -> bool {
    let (have, want) = (found.unrefined(), expected.unrefined());
    let owed = if let TypeKind::Refined { fact, .. } = expected.kind() {
        owed.and(fact.of(value))
    } else {
        owed
    };
    if have != want && !want.is_ghost() {
        if have.is_conditional() {
            return types::in_every_leaf(cx, found, |cx, leaf| {
                let want = types::normalise(cx, want);
                compare(cx, value, leaf, want, owed)
            });
        }
        if want.is_conditional() && !have.is_admit() {
            return types::in_every_leaf(cx, want, |cx, leaf| {
                let found = types::normalise(cx, found);
                compare(cx, value, found, leaf, owed)
            });
        }
    }
    cx.scoped(|cx| {
        types::assume_type(cx, value, found);
        // A type without values is a subtype of all. That is rare, so it is asked last.
        cx.spend(1).is_ok() && (compare_leaves(cx, value, have, want, owed) || cx.is_unreachable())
    })
}

/// ```text
/// S <= L      ⊨ len[S] <= M          ⊨ facts(T, a)      S <= [T] /\ adv      T has one value
/// ─────────────────────────          ───────────────────────────────────────────────────────
///     S <: Data<L, |M|>                              a : S ⊢ a : T
/// ```
///
/// Every type is a subtype of `Ghost`, and `Admit` of every type. `Option`, `exists` and `Bool` are
/// covariant.
fn compare_leaves(cx: &mut Judge, value: Value, have: Type, want: Type, owed: Prop) -> bool {
    use TypeKind::{Admit, Bool, Const, Data, Exists, Named, PublicKey, SharedSecret, Unit};
    let (adv, constant) = (Label::adv(), || Type::data(Label::bottom()));
    let goal = match (have.kind(), want.kind()) {
        _ if have == want || want.is_ghost() => Some(owed),
        (Admit, _) => return true,
        (&TypeKind::Option { payload: have }, &TypeKind::Option { payload: want }) => {
            if !is_subtype(cx, have, want) {
                return false;
            }
            Some(owed)
        }
        (Exists { body: have }, Exists { body: want }) => {
            let index = cx.context.fresh_index();
            let [have, want] = [have, want].map(|body| types::normalise(cx, body.at(&[index])));
            types::assume_type(cx, value, have);
            return compare(cx, value, have, want, owed);
        }
        (_, Unit) => {
            return compare_leaves(
                cx,
                value,
                have,
                constant(),
                owed.and(value.equals(Value::unit())),
            );
        }
        (Unit, _) => return compare_leaves(cx, value, constant(), want, owed),
        (&Bool { label: have }, &Bool { label: want }) => Some(have.flows_to(want).and(owed)),
        (_, &TypeKind::Name { name }) if name.is_derived() => have
            .as_name()
            .and_then(|own| same_derived_name(cx, own, name))
            .map(|same| same.and(owed)),
        (_, &SharedSecret { first, second }) => {
            // This type is public once either half is corrupt, so the value may hold no more than
            // either gives away.
            let (halves, power) = ([first, second], Operand::new(value, have, cx.site().statement));
            let goal = types::facts(cx, want, value).and(owed);
            return discharge(cx, have, want, Some(goal))
                && (exponents(cx, power)
                    .is_ok_and(|names| names.iter().any(|name| halves.contains(name)))
                    || halves.iter().all(|half| flows(cx, have, want, half.label().joined(adv))));
        }
        (_, Const { .. } | TypeKind::Name { .. } | PublicKey { .. }) => {
            // Equality alone would let a secret that is known to be one of two constants pass as a
            // constant.
            let label = types::covering_label(cx, want).joined(adv);
            let goal = types::facts(cx, want, value).and(owed);
            return discharge(cx, have, want, Some(goal)) && flows(cx, have, want, label);
        }
        (Named { id, indices }, Named { id: other, indices: others }) => {
            let is_struct = cx.scope().declared_struct(*id).is_some();
            let others = if SideCondition::StructIndices.is_off() { indices } else { others };
            (id == other && is_struct).then(|| Index::all_equal(indices, others).and(owed))
        }
        (&TypeKind::Sized { content, length }, _) => {
            let is_public = types::label_of_value(cx, length).is_public();
            return compare_leaves(
                cx,
                value,
                Type::data_with_length(content, adv),
                want,
                is_public.and(owed),
            );
        }
        (_, &TypeKind::Sized { content, length }) => {
            let fits =
                types::label_of_value(cx, length).is_public().and(value.length().equals(length));
            return compare_leaves(
                cx,
                value,
                have,
                Type::data_with_length(content, adv),
                fits.and(owed),
            );
        }
        (_, &Data { content, length }) => {
            let owed = types::length_label(cx, have).flows_to(length).and(owed);
            return (SideCondition::DataLabel.is_off() || flows(cx, have, want, content))
                && discharge(cx, have, want, Some(owed));
        }
        // No other type is a subtype of these. Every form is listed, so that a new one has to say
        // how it is entered.
        (_, Admit | Bool { .. } | Exists { .. } | Named { .. } | TypeKind::Option { .. }) => None,
        (_, TypeKind::Ghost | TypeKind::Refined { .. } | TypeKind::If { .. }) => None,
    };
    discharge(cx, have, want, goal)
}

/// `have <= label`, as a step towards `have <: want`.
fn flows(cx: &mut Judge, have: Type, want: Type, label: Label) -> bool {
    let flows = types::type_flows(cx, have, label);
    if !flows && cx.effort() == Effort::Thorough {
        let flow = types::covering_label(cx, have).flows_to(label);
        explain::note_mismatch(cx, have, want, Some(flow));
    }
    flows
}

/// `None` stands for shapes that do not fit.
fn discharge(cx: &mut Judge, have: Type, want: Type, goal: Option<Prop>) -> bool {
    let holds = goal.is_some_and(|goal| cx.proves(goal));
    if !holds {
        explain::note_mismatch(cx, have, want, goal);
    }
    holds
}

/// A derived name is entered only from the same slice, at an equivalent name type. Gives what is
/// left to prove.
fn same_derived_name(cx: &mut Judge, have: Name, want: Name) -> Option<Prop> {
    match (have.kind(), want.kind()) {
        (
            NameKind::Derived { slice, ty, inputs },
            NameKind::Derived { slice: wanted, ty: theirs, inputs: others },
        ) if slice == wanted => {
            same_name_type(cx, (*ty)?, (*theirs)?).then(|| inputs.equals(*others))
        }
        _ => None,
    }
}

/// A key both makes messages and reads them, so its name type is invariant: it can be changed only
/// for an equivalent one.
pub fn same_name_type(cx: &mut Judge, left: NameType, right: NameType) -> bool {
    are_same(cx, left, right, &mut Compared::default())
}

/// The pairs of name types that one comparison has found equivalent. It adds variables to the context,
/// but no fact about them, so a pair that it meets again is equivalent there too.
type Compared = FxHashSet<(NameType, NameType)>;

fn are_same(cx: &mut Judge, left: NameType, right: NameType, compared: &mut Compared) -> bool {
    use NameTypeKind::{Aead, Dh, Kdf, Key, Nonce};
    if left == right || compared.contains(&(left, right)) {
        return true;
    }
    let is_same = left.keyword() == right.keyword()
        && cx.spend(1).is_ok()
        && cx.scoped(|cx| match (left.kind(), right.kind()) {
            (&Key { kind, payload }, &Key { payload: other, .. }) => {
                // Equal payloads may still spell the table of a derived name in two ways.
                (kind.description().allows_equivalent_payload
                    || payload.without_tables() == other.without_tables())
                    && are_equivalent(cx, payload, other)
            }
            (
                Aead { counter, payload, aad, nonce },
                Aead { counter: c, payload: p, aad: a, nonce: n },
            ) => {
                let [data, key, count] = cx.context.fresh_ghosts();
                counter == c
                    && are_equivalent(cx, *payload, *p)
                    && proves_same(cx, aad.apply(&[], &[data, key]), a.apply(&[], &[data, key]))
                    && cx.proves(nonce.of(count).equals(n.of(count)))
            }
            (Kdf { table: left }, Kdf { table: right }) => {
                let [other, info, key] = cx.context.fresh_ghosts();
                let [left, right] = [left, right].map(|table| table.cases_for(other, info, key));
                left.len() == right.len()
                    && (left.iter().zip(right.iter()))
                        .all(|(left, right)| cx.scoped(|cx| same_case(cx, left, right, compared)))
            }
            (Dh | Nonce { .. } | Key { .. } | Aead { .. } | Kdf { .. }, _) => false,
        });
    compared.extend(is_same.then_some((left, right)));
    is_same
}

fn same_case(
    cx: &mut Judge,
    left: &Bind<Case>,
    right: &Bind<Case>,
    compared: &mut Compared,
) -> bool {
    if left.indices != right.indices {
        return false;
    }
    let indices = cx.context.fresh_indices(left.indices);
    let (left, right) = (left.at(&indices), right.at(&indices));
    left.row.len() == right.row.len()
        && proves_same(cx, left.condition, right.condition)
        && (left.row.iter().zip(&right.row)).all(|(left, right)| {
            let [ours, theirs] = [left, right].map(|output| cx.scope().unfold(&output.ty));
            left.strictness == right.strictness && are_same(cx, ours, theirs, compared)
        })
}

fn proves_same(cx: &mut Judge, left: Prop, right: Prop) -> bool {
    left == right || cx.proves(left.iff(right))
}

fn are_equivalent(cx: &mut Judge, left: Type, right: Type) -> bool {
    is_subtype(cx, left, right) && is_subtype(cx, right, left)
}
