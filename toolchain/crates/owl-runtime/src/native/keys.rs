//! What configurations are made of.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use subtle::ConstantTimeEq;

use super::origin::{Origin, Source, serial};
use super::store::{Install, Slot, Store};
use super::text::Inspect;
use crate::primitives::hashing::native::key_fingerprint;
pub use crate::primitives::keys::*;
use crate::{Error, Public, Random, Reflect, Secret};

/// A shorter name may be zero, or equal to another, by chance.
const SHORTEST_UNIQUE: usize = 8;

/// The kinds of name, as types that have no values.
pub mod kind {
    pub use crate::primitives::kind::*;

    /// `nonce`
    #[derive(Clone, Debug)]
    pub enum Nonce {}
}

/// One of the types in [`kind`].
#[allow(private_bounds, reason = "the kinds are fixed")]
pub trait Kind: Halves {}

impl<K: Halves> Kind for K {}

/// What a kind of key pair says of its public halves. Other kinds keep the defaults.
pub(crate) trait Halves {
    /// The public half, for the kinds whose halves a configuration may hold.
    fn half_of(_: &Secret) -> Option<Public> {
        None
    }

    /// Whether a private key can have this half. It fails if the length is wrong.
    fn is_half(_: &[u8]) -> Result<bool, Error> {
        Ok(false)
    }
}

/// Stops the build of the runtime itself, and not only that of a crate that uses the kind.
pub(crate) const fn implements_halves<K: Halves>() {}

impl Halves for kind::Nonce {}

/// The value of a name of kind `K`, which has `N` bytes.
#[derive(Clone, Debug)]
pub struct Key<K, const N: usize> {
    value: Secret,
    is_alias: bool,
    kind: PhantomData<K>,
}

/// The public half of a key of kind `K`.
#[derive(Clone, Debug)]
pub struct PublicKey<K>(Public, PhantomData<K>);

/// A random value that is not a key.
pub type Nonce<const N: usize = 32> = Key<kind::Nonce, N>;

impl<K, const N: usize> Key<K, N> {
    pub(super) fn of(value: Secret) -> Self {
        Self { value, is_alias: false, kind: PhantomData }
    }

    fn checked(mut value: Secret, source: Source) -> Result<Self, Error> {
        if N >= SHORTEST_UNIQUE && bool::from(value.bytes().ct_eq(&[0; N])) {
            return Err(Error::BadKey("a key is all zeros; it must be generated at random".into()));
        }
        value.0.set_source(source);
        Ok(Self::of(value))
    }

    /// A fresh key. Its use is counted in memory, until its bytes are taken out.
    pub fn generate(random: &mut impl Random) -> Result<Self, Error> {
        let source = if random.never_repeats() {
            Source::Fresh(Origin::new(serial(), None))
        } else {
            Source::Loaded
        };
        Self::checked(Secret::written(N, |bytes| random.fill(bytes))?, source)
    }

    /// A stored key, which must have been generated at random. Its use is counted in the
    /// [ledger](super::ledger).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() == N {
            Self::checked(bytes.into(), Source::Loaded)
        } else {
            Err(Error::Length)
        }
    }

    /// The same key, to serve as a second name. The proof does not cover that. It is for protocols
    /// that insist, as WireGuard does on one static key for both roles.
    pub fn danger_alias(&self) -> Self {
        Self { is_alias: true, ..Self::of(self.value.clone()) }
    }

    /// The key as an argument for a def.
    pub fn as_secret(&self) -> &Secret {
        &self.value
    }
}

impl<K> PublicKey<K> {
    /// `half` must have been computed from a key of this kind.
    pub(crate) fn of(half: Public) -> Self {
        Self(half, PhantomData)
    }
}

impl<K: Kind> PublicKey<K> {
    /// A peer's key. That it is the peer's must be known from elsewhere. A weak or misencoded key
    /// is refused.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if !K::is_half(bytes)? {
            return Err(Error::BadKey("these bytes are not the public half of any key".into()));
        }
        Ok(Self(bytes.into(), PhantomData))
    }

    /// The key as bytes, or as an argument for a def.
    pub fn as_public(&self) -> &Public {
        &self.0
    }
}

/// The values of an indexed name, by its `N` session and peer indices.
pub type Keyring<K, const N: usize> = BTreeMap<[u64; N], K>;

/// The entries that a table starts with.
pub type Table<T> = BTreeMap<Vec<u8>, T>;

impl<K: Kind, const N: usize> Install for Key<K, N> {
    fn install(self, slot: Slot, store: &mut Store) {
        let Self { value, is_alias, .. } = self;
        let is_exempt = is_alias || N < SHORTEST_UNIQUE;
        if is_exempt
            || store.admits(
                slot,
                Some(key_fingerprint(value.bytes())),
                K::half_of(&value).as_deref(),
            )
        {
            store.set_name(slot, value);
        }
    }
}

impl<K> Install for PublicKey<K> {
    fn install(self, slot: Slot, store: &mut Store) {
        if store.admits(slot, None, Some(&self.0)) {
            store.set_public_key(slot, self.0);
        }
    }
}

impl<K: Install, const N: usize> Install for Keyring<K, N> {
    fn install(self, slot: Slot, store: &mut Store) {
        for (indices, key) in self {
            key.install(indices.into_iter().fold(slot, Slot::at), store);
        }
    }
}

impl<T: Reflect> Install for Table<T> {
    fn install(self, slot: Slot, store: &mut Store) {
        for (key, value) in self {
            store.set_entry(slot, key, value.to_dynamic());
        }
    }
}
