//! Key derivation. Every secret among the inputs must be a key whose table says what the output is.
//!
//! | File | Job |
//! | --- | --- |
//! | `inputs` | Which inputs of a call are secret, and what each of those is |
//! | `claims` | The cases of their tables that may apply, and at which indices |
//! | `selectors` | The hints that a call may give |
//! | `errors` | Why a call has no type |

mod claims;
mod errors;
mod inputs;
mod selectors;

pub use selectors::Selectors;

use owl_diagnostics::Span;
use owl_resolve::ir::{Slice, Strictness};

use super::salts::{account_for_named_salt, account_for_unnamed_salt};
use crate::checker::{Checked, Elaborator, Scopes};
use crate::faults::SideCondition;
use crate::rules::{explain, types, values};
use crate::site::Operand;
use crate::term::*;
use claims::{Claim, Witnesses};
use inputs::{Pieces, Role, Secret};

/// One call.
#[derive(Clone, Copy)]
struct Call<'a> {
    selectors: Selectors<'a>,
    slice: &'a Slice,
    inputs: KdfInputs,
    span: Span,
}

/// What a case says of the chosen slice.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Hit {
    strictness: Strictness,
    ty: NameType,
    name: Name,
}

/// The claims that say the same of the slice.
struct Outcome {
    hit: Hit,
    claims: Vec<Claim>,
    /// Whether the salt may be bytes of the adversary's, which HKDF takes for another salt.
    has_open_salt: bool,
}

impl Outcome {
    fn applies(&self) -> Prop {
        claims::any_applies(&self.claims)
    }

    /// Two cases for one input never apply together: tables are checked for that, and no secret has
    /// two tables.
    fn excludes(&self, other: &Self) -> bool {
        let input = self.claims[0].input;
        self.claims.iter().chain(&other.claims).all(|claim| claim.input == input)
    }
}

/// ```text
/// public info      each input is public, a secret key, or a Diffie-Hellman value
///      ⊨ some case of each key's table applies      the cases that apply agree on N
/// ────────────────────────────────────────────────────────────────────────────────────
/// kdf(salt, ikm, info) : if some case applies then Name(KDF<N>(salt, ikm, info)) else Data<adv>
/// ```
///
/// The cases are those of the keys' tables and, unless the salt is a secret key, of the `odh`
/// declarations. Assumes that the KDF is a pseudorandom function of a key in either position, and
/// PRF-ODH, which lets the adversary have the output for a Diffie-Hellman value that no case
/// claims.
pub fn kdf(
    cx: &mut Elaborator,
    selectors: Selectors,
    slice: &Slice,
    [salt, ikm, info]: [Operand; 3],
    span: Span,
) -> Checked<Type> {
    explain::require_public_leaves(cx, info, "the info of a `kdf`")?;
    let inputs = KdfInputs { salt: salt.value, ikm: ikm.value, info: info.value };
    let call = Call { selectors, slice, inputs, span };
    let pieces = Pieces::of(cx, ikm)?;
    let mut witnesses = Witnesses::new(selectors::check(cx, call)?);
    let (length, value) = (Value::size(slice_length(slice)), Value::gkdf(slice, inputs));
    // A new index must outlive the case that wants it, so it is bound out here.
    loop {
        let ty = inputs::in_each_case(cx, call, salt, &pieces, &mut |cx, secrets| {
            let outcomes = outcomes(cx, call, secrets, &mut witnesses)?;
            output(cx, call, &outcomes, &|ty| ty.of_length(length).equal_to(value))
        });
        cx.yield_to_split()?;
        if !witnesses.bind_wanted(cx) {
            return ty.map(merged);
        }
    }
}

/// All that the output may be, where these are the secret inputs.
///
/// A secret key in the salt decides alone, whatever an `odh` says. That gives no output two types:
/// nobody can guess the key, so every call with these inputs has it as its secret salt, and goes by
/// the same table. The output is pseudorandom because that key is. So the adversary gains nothing
/// by making a Diffie-Hellman secret come in again further down the chain that it started. A
/// `dualkdf` key must still agree, since the flow axioms speak of all its outputs.
fn outcomes(
    cx: &mut Elaborator,
    call: Call,
    secrets: &[Secret],
    witnesses: &mut Witnesses,
) -> Checked<Vec<Outcome>> {
    let salt_decides = secrets.iter().any(Secret::is_salt);
    let mut outcomes: Vec<Outcome> = Vec::new();
    for secret in secrets {
        if salt_decides && matches!(secret.role, Role::Power { .. }) {
            continue;
        }
        for claim in fitting_claims(cx, call, secret)? {
            let Some((claim, hit)) = witnesses.settle(cx, call, claim) else { continue };
            match outcomes.iter_mut().find(|outcome| outcome.hit == hit) {
                Some(outcome) => outcome.claims.push(claim),
                None => outcomes.push(Outcome {
                    hit,
                    claims: vec![claim],
                    has_open_salt: !salt_decides,
                }),
            }
        }
    }
    Ok(outcomes)
}

/// The claims on one input whose rows start with the call's kinds. No other may apply, or a public
/// slice could overlap a secret one.
fn fitting_claims(cx: &mut Elaborator, call: Call, secret: &Secret) -> Checked<Vec<Claim>> {
    let all = claims::on(cx, secret, call.inputs);
    let (mut fitting, others): (Vec<_>, Vec<_>) =
        all.iter().cloned().partition(|claim| claim.fits(call.slice));
    match secret.role {
        Role::Key { .. } if SideCondition::CaseApplies.is_off() => {
            fitting.iter_mut().for_each(|claim| claim.case.body.condition = Prop::truth(true));
        }
        Role::Key { .. } => {
            let covered = claims::any_applies(&fitting);
            cx.require(covered, |cx| errors::no_case(cx, call, secret, &all))?;
        }
        Role::Power { .. } => {
            let is_clear = claims::any_applies(&others).negated();
            cx.require(is_clear, |cx| errors::other_row(cx, call, secret, &others))?;
            let is_claimed = cx.scoped(|cx| {
                let [salt] = cx.context.fresh_ghosts();
                let claims = claims::on(cx, secret, KdfInputs { salt, ..call.inputs });
                claims::any_applies(&claims).bind(&[], &[salt])
            });
            account_for_unnamed_salt(cx, call.inputs.salt, is_claimed);
        }
    }
    Ok(fitting)
}

/// The type of the first outcome that applies, which `refine` completes.
fn output(
    cx: &mut Elaborator,
    call: Call,
    outcomes: &[Outcome],
    refine: &dyn Fn(Type) -> Type,
) -> Checked<Type> {
    let [first, others @ ..] = outcomes else { return Ok(refine(Type::public_data())) };
    cx.split(first.applies(), &mut |cx, applies| {
        if !applies {
            return output(cx, call, others, refine);
        }
        account_for_salts(cx, call, first);
        for other in others.iter().filter(|other| !first.excludes(other)) {
            cx.split(other.applies(), &mut |cx, applies| match applies {
                true => require_agreement(cx, call, first, other),
                false => Ok(()),
            })?;
        }
        let Hit { strictness, ty, name } = first.hit;
        let secrecy = match strictness {
            Strictness::Strict => name.secret(),
            Strictness::Public => name.corrupt(),
            Strictness::Unmarked => Prop::truth(true),
        };
        let flows = types::payload_flows(cx, name, ty);
        Ok(refine(Type::name(name).such_that(|_| secrecy.and(flows))))
    })
}

fn require_agreement(
    cx: &mut Elaborator,
    call: Call,
    first: &Outcome,
    other: &Outcome,
) -> Checked<()> {
    account_for_salts(cx, call, other);
    let (ours, theirs) = (first.hit, other.hit);
    let agrees =
        ours.strictness == theirs.strictness && values::same_name_type(cx, ours.ty, theirs.ty);
    if agrees || cx.is_unreachable() {
        return Ok(());
    }
    Err(errors::disagreement(cx, call, first, other))
}

/// A secret key needs none of this: nobody can guess a twin of it.
fn account_for_salts(cx: &mut Elaborator, call: Call, outcome: &Outcome) {
    for claim in outcome.claims.iter().filter(|_| outcome.has_open_salt) {
        cx.scoped(|cx| {
            let indices = cx.context.fresh_indices(claim.case.indices);
            cx.context.assume(claim.case.at(&indices).condition);
            let table = claim.table.at(&indices);
            account_for_named_salt(cx, claim.owner, &table, claim.input, call.inputs);
        });
    }
}

/// Writes `if P then T else if Q then T else U` as `if P \/ Q then T else U`. The key at the end of
/// a chain then has two cases, and not one for each secret that went into it.
fn merged(ty: Type) -> Type {
    let TypeKind::If { condition, then, otherwise } = *ty.kind() else { return ty };
    let (then, otherwise) = (merged(then), merged(otherwise));
    match *otherwise.kind() {
        TypeKind::If { condition: next, then: same, otherwise: last } if same == then => {
            Type::conditional(condition.or(next), then, last)
        }
        _ => Type::conditional(condition, then, otherwise),
    }
}
