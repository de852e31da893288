//! Tests of what an application hands to a party. The compiler writes each as a constant in the
//! interface's table.

use subtle::ConstantTimeEq;

use super::store::Store;
use super::text::{Inspect, concat};
use crate::keys::Table;
use crate::primitives::{dh::native as dh, hashing::native::hash, public_half};
use crate::{Error, Group, Hash, Io, Public, Secret, Slot};

/// A value that a test can look into, without knowing its type.
pub trait Parts: std::any::Any {
    /// Of a string or a Boolean.
    fn string(&self) -> Option<Secret> {
        None
    }

    /// A struct's field at this position, or the payload if the value's case is at it.
    fn part(&self, _position: usize) -> Option<&dyn Parts> {
        None
    }

    /// The position of its case.
    fn case(&self) -> Option<usize> {
        None
    }
}

impl Parts for () {}

impl Parts for u64 {}

impl Parts for bool {
    fn string(&self) -> Option<Secret> {
        Some(truth(*self))
    }
}

impl Parts for Public {
    #[inline]
    fn string(&self) -> Option<Secret> {
        Some(self.clone().into())
    }
}

impl Parts for Secret {
    #[inline]
    fn string(&self) -> Option<Secret> {
        Some(self.clone())
    }
}

impl<T: Parts> Parts for Option<T> {
    fn part(&self, position: usize) -> Option<&dyn Parts> {
        self.as_ref().filter(|_| position == 1).map(|payload| payload as &dyn Parts)
    }

    fn case(&self) -> Option<usize> {
        Some(usize::from(self.is_some()))
    }
}

type Inner = &'static Operand;

/// Each stands for a string. A condition is one byte, and an integer is eight.
#[derive(Debug)]
#[allow(missing_docs, reason = "the rest are named for what they compute")]
pub enum Operand {
    Argument(usize),
    /// As [`Parts::part`].
    Part(Inner, usize),
    IsCase(Inner, usize),
    /// True unless the value has that case and the condition is false.
    InCase(Inner, usize, Inner),
    Bytes(&'static [u8]),
    Int(u64),
    /// The def's index in this position.
    Index(usize),
    /// A slot, at the def's indices in these positions.
    Name(u64, &'static [usize]),
    PublicKey(u64, &'static [usize]),
    Length(Inner),
    Sum(Inner, Inner),
    Product(Inner, Inner),
    Joined(Inner, Inner),
    Digest(Hash, Inner),
    /// Of a key, by the function of `rt` with this name.
    PublicHalf(&'static str, Inner),
    IsElement(Group, Inner),
    /// Whether the third is the secret of an element and a key.
    IsShared(Inner, Inner, Inner),
    Equal(Inner, Inner),
    All(&'static [Inner]),
    Any(&'static [Inner]),
}

/// A condition, and what to say if it is false.
#[derive(Debug)]
pub struct Test(pub &'static str, pub Inner);

#[inline]
fn truth(value: bool) -> Secret {
    Secret::from(&[u8::from(value)])
}

#[inline]
fn integer(value: u64) -> Secret {
    Secret::from(&value.to_be_bytes())
}

#[inline]
fn same(a: &Secret, b: &[u8]) -> bool {
    a.bytes().ct_eq(b).into()
}

struct Call<'c, 'i> {
    /// For the party's own keys.
    io: Option<&'c mut Io<'i>>,
    indices: &'c [u64],
    arguments: &'c [&'c dyn Parts],
}

impl<'c, 'i> Call<'c, 'i> {
    fn place(&self, operand: &Operand) -> Result<&'c dyn Parts, Error> {
        let found = match operand {
            Operand::Argument(position) => self.arguments.get(*position).copied(),
            Operand::Part(whole, position) => self.place(whole)?.part(*position),
            _ => None,
        };
        found.ok_or(Error::Misfit)
    }

    fn slot(&self, id: u64, positions: &[usize]) -> Result<Slot, Error> {
        let at =
            |slot: Slot, position: &usize| self.indices.get(*position).map(|index| slot.at(*index));
        positions.iter().try_fold(Slot::new(id), at).ok_or(Error::Misfit)
    }

    fn io(&mut self) -> Result<&mut Io<'i>, Error> {
        self.io.as_deref_mut().ok_or(Error::Misfit)
    }

    fn holds(&mut self, condition: &Operand) -> Result<bool, Error> {
        Ok(same(&self.value(condition)?, &[1]))
    }

    fn number(&mut self, operand: &Operand) -> Result<u64, Error> {
        self.value(operand)?.bytes().try_into().map(u64::from_be_bytes).map_err(|_| Error::Misfit)
    }

    /// An application passes such a secret in order not to compute it each time. So a digest of the
    /// last one that was right is kept, and only another one costs an X25519 operation.
    fn is_shared(&mut self, operands: [&Operand; 3]) -> Result<bool, Error> {
        let [element, key, secret] = operands.map(|operand| self.value(operand));
        let strings = [element?, key?, secret?];
        if strings.iter().any(|string| string.len() != 32) {
            return Ok(false);
        }
        let whole = strings.iter().fold(Secret::from(b"a shared secret that was checked"), concat);
        let digest: Secret = hash(Hash::Blake2s, whole.bytes())?;
        if same(self.io()?.checked_secret(), digest.bytes()) {
            return Ok(true);
        }
        let [element, key, secret] = &strings;
        let is_right =
            dh::dh_combine(element.bytes(), key).is_ok_and(|right| same(&right, secret.bytes()));
        if is_right {
            *self.io()?.checked_secret() = digest;
        }
        Ok(is_right)
    }

    /// Only a case, which is public, decides what is computed.
    fn value(&mut self, operand: &Operand) -> Result<Secret, Error> {
        use Operand::*;
        Ok(match *operand {
            Argument(_) | Part(..) => self.place(operand)?.string().ok_or(Error::Misfit)?,
            IsCase(subject, case) => truth(self.place(subject)?.case() == Some(case)),
            InCase(subject, case, inner) => truth(
                self.place(subject)?.case().ok_or(Error::Misfit)? != case || self.holds(inner)?,
            ),
            Bytes(bytes) => bytes.into(),
            Int(value) => integer(value),
            Index(position) => integer(*self.indices.get(position).ok_or(Error::Misfit)?),
            Name(id, at) => self.slot(id, at).and_then(|slot| self.io()?.read_name(slot))?,
            PublicKey(id, at) => {
                self.slot(id, at).and_then(|slot| self.io()?.read_public_key(slot))?.into()
            }
            Length(string) => integer(self.value(string)?.len() as u64),
            Sum(a, b) => {
                integer(self.number(a)?.checked_add(self.number(b)?).ok_or(Error::Overflow)?)
            }
            Product(a, b) => {
                integer(self.number(a)?.checked_mul(self.number(b)?).ok_or(Error::Overflow)?)
            }
            Joined(a, b) => concat(self.value(a)?, &self.value(b)?),
            Digest(algorithm, string) => hash(algorithm, self.value(string)?.bytes())?,
            PublicHalf(function, key) => public_half(function, &self.value(key)?)?,
            IsElement(group, string) => dh::is_group_element(group, self.value(string)?.bytes()),
            IsShared(element, key, secret) => truth(self.is_shared([element, key, secret])?),
            Equal(a, b) => truth(same(&self.value(a)?, self.value(b)?.bytes())),
            All(parts) => {
                truth(parts.iter().try_fold(true, |all, part| self.holds(part).map(|it| all & it))?)
            }
            Any(parts) => truth(
                parts.iter().try_fold(false, |any, part| self.holds(part).map(|it| any | it))?,
            ),
        })
    }
}

impl Test {
    /// For a def's arguments.
    pub fn admit(
        &self,
        io: &mut Io,
        indices: &[u64],
        arguments: &[&dyn Parts],
    ) -> Result<(), Error> {
        let passes = Call { io: Some(io), indices, arguments }.holds(self.1)?;
        if passes { Ok(()) } else { Err(Error::Argument(self.0)) }
    }

    /// For a table's first entries.
    pub fn admit_entries(&self, table: &Table<impl Parts>, store: &mut Store) {
        if !table.values().all(|entry| self.passes(&[entry])) {
            store.bad_entry = Some(self.0);
        }
    }

    /// For a table's entry or a host's answer, whose tests read no key.
    pub fn passes(&self, arguments: &[&dyn Parts]) -> bool {
        Call { io: None, indices: &[], arguments }.holds(self.1).unwrap_or(false)
    }
}
