//! Which inputs of a call are secret, and what each of those is.

use super::{Call, errors, selectors};
use crate::checker::{Checked, Elaborator, Judge, Scopes};
use crate::rules::{types, values};
use crate::site::Operand;
use crate::term::*;

/// The salt or a piece of the key material, which the adversary may lack.
#[derive(Clone, Copy)]
pub struct Secret {
    pub operand: Operand,
    pub role: Role,
}

/// What a secret input is.
#[derive(Clone, Copy)]
pub enum Role {
    /// A name that is secret in this case, in the position that its table is for.
    Key { name: Name, table: &'static Table },
    /// A public group element raised to `own`, a name of this module. `peer` is the name whose
    /// public key the element is, if its type says so. Either may be corrupt.
    Power { own: Name, peer: Option<Name> },
}

impl Secret {
    pub fn is_salt(&self) -> bool {
        matches!(self.role, Role::Key { table, .. } if table.position == KeyPosition::Salt)
    }
}

/// The key material, cut at each `++`.
pub struct Pieces {
    /// Those that are Diffie-Hellman values in every case.
    powers: Vec<Secret>,
    others: Vec<Operand>,
}

impl Pieces {
    pub fn of(cx: &mut Judge, ikm: Operand) -> Checked<Self> {
        let (mut powers, mut others, mut rest) = (Vec::new(), Vec::new(), vec![ikm.value]);
        while let Some(value) = rest.pop() {
            cx.spend(1000)?;
            if let Some([left, right]) = value.as_concat() {
                rest.extend([right, left]);
                continue;
            }
            let whole = Operand { value, ty: Type::ghost(), ..ikm };
            match power_by_form(cx, whole)? {
                Some(role) => powers.push(Secret { operand: whole, role }),
                None => others.push(values::infer_in_spec(cx, value, ikm.span)?),
            }
        }
        Ok(Self { powers, others })
    }
}

type OnSecrets<'a, 'p> = &'a mut dyn FnMut(&mut Elaborator<'p>, &[Secret]) -> Checked<Type>;

/// Applies the rule once for each set of inputs that may be the secret ones, with the salt first.
pub fn in_each_case<'p>(
    cx: &mut Elaborator<'p>,
    call: Call,
    salt: Operand,
    pieces: &Pieces,
    rule: OnSecrets<'_, 'p>,
) -> Checked<Type> {
    let others = pieces.others.iter().map(|&piece| (KeyPosition::Ikm, piece));
    let inputs: Vec<_> = std::iter::once((KeyPosition::Salt, salt)).chain(others).collect();
    sort(cx, call, &inputs, &[], &mut |cx, secrets| rule(cx, &[secrets, &pieces.powers].concat()))
}

/// Adds each input to the secrets, in the cases where it is one. A public input may be any bytes:
/// nobody can guess a key, so none hides in it.
fn sort<'p>(
    cx: &mut Elaborator<'p>,
    call: Call,
    inputs: &[(KeyPosition, Operand)],
    secrets: &[Secret],
    rule: OnSecrets<'_, 'p>,
) -> Checked<Type> {
    let [(position, input), rest @ ..] = inputs else { return rule(cx, secrets) };
    types::for_each_leaf(cx, input.ty, &mut |cx, ty| {
        let operand = Operand { ty, ..*input };
        let mut go_on = |cx: &mut Elaborator<'p>, role: Option<Role>| {
            let secret = role.map(|role| Secret { operand, role });
            sort(cx, call, rest, &[secrets, secret.as_slice()].concat(), rule)
        };
        if let Some((name, table)) = as_key(cx, operand, *position) {
            selectors::check_against(cx, call, table)?;
            let key = Role::Key { name, table };
            return match ty.states(name.secret()) {
                true => go_on(cx, Some(key)),
                false => cx.split(name.corrupt(), &mut |cx, is_corrupt| {
                    go_on(cx, (!is_corrupt).then_some(key))
                }),
            };
        }
        let power = if *position == KeyPosition::Ikm { as_power(cx, operand)? } else { None };
        if power.is_none() && !cx.site().is_trusting && !types::is_public(cx, ty) {
            return Err(errors::no_key(cx, call, operand, *position));
        }
        go_on(cx, power)
    })
}

fn as_key(cx: &Judge, operand: Operand, position: KeyPosition) -> Option<(Name, &'static Table)> {
    let name = cx.scope().follow(operand.ty.unrefined().as_name()?);
    let table = cx.scope().name_type(name)?.table()?;
    (table.position == position).then_some((name, table))
}

/// That goes by the piece's type or its form. A proof that it equals a power would not do: a secret
/// could have chosen which one, and the output would show that.
fn as_power(cx: &mut Judge, piece: Operand) -> Checked<Option<Role>> {
    match piece.ty.unrefined().as_shared_secret() {
        Some([peer, own]) => Ok(power(cx, own, Some(peer))),
        None => power_by_form(cx, piece),
    }
}

fn power_by_form(cx: &mut Judge, piece: Operand) -> Checked<Option<Role>> {
    let Some([base, exponent]) = piece.value.as_power() else { return Ok(None) };
    let Some(own) = exponent_name(cx, exponent, piece)? else { return Ok(None) };
    let base_type = values::infer_in_spec(cx, base, piece.span)?.ty;
    let peer = base_type.unrefined().as_public_key(PublicKey::DhPk);
    let is_element = peer.is_some() || values::is_public_element(cx, base, piece.span)?;
    Ok(power(cx, own, peer).filter(|_| is_element))
}

/// The `DH` name that this exponent of the piece is.
pub fn exponent_name(cx: &mut Judge, exponent: Value, piece: Operand) -> Checked<Option<Name>> {
    let exponent = values::infer_in_spec(cx, exponent, piece.span)?;
    let name = values::as_name(cx, exponent)?;
    Ok(name.filter(|(_, ty)| ty.keyword() == Keyword::Dh).map(|(name, _)| name))
}

/// Only a name's own module can declare an `odh` on it, so only there are they all known.
fn power(cx: &Judge, exponent: Name, base: Option<Name>) -> Option<Role> {
    let scope = cx.scope();
    let (declared, total) = scope.odh(cx.site().module);
    let (own, peer) = match base {
        _ if declared.len() < total => return None,
        _ if values::is_local(cx, exponent) => (exponent, base),
        Some(base) if values::is_local(cx, base) => (base, Some(exponent)),
        _ => return None,
    };
    Some(Role::Power { own: scope.follow(own), peer: peer.map(|name| scope.follow(name)) })
}
