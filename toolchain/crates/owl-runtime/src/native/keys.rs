//! What configurations are made of.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use subtle::ConstantTimeEq;

use super::crypto;
use super::origin::{Origin, Source, serial};
use super::store::{Install, Slot, Store};
use super::text::Inspect;
use crate::{Error, Group, Public, Random, Reflect, Secret};

/// A shorter name may be zero, or equal to another, by chance.
const SHORTEST_UNIQUE: usize = 8;

/// The kinds of name, as types that have no values.
pub mod kind {
    macro_rules! kinds {
        ($($(#[$doc:meta])* $name:ident,)*) => { $($(#[$doc])* #[derive(Clone, Debug)] pub enum $name {})* };
    }

    kinds! {
        /// `nonce`
        Nonce,
        /// `enckey` or `st_aead`
        Enc,
        /// `mackey`
        Mac,
        /// `kdf` or `dualkdf`
        Kdf,
        /// `DH`
        Dh,
        /// `sigkey`
        Sig,
        /// `pkekey`
        Pke,
    }
}

/// One of the types in [`kind`].
#[allow(private_bounds, reason = "the kinds are fixed")]
pub trait Kind: Halves {}

impl<K: Halves> Kind for K {}

trait Halves {
    /// The public half, for the kinds whose halves a configuration may hold.
    fn half_of(_: &Secret) -> Option<Public> {
        None
    }

    /// Whether a private key can have this half. Every X25519 key's is in the subgroup, whatever a
    /// suite lets peers send.
    fn is_half(bytes: &[u8; 32]) -> bool {
        *crypto::is_group_element::<Public>(Group::PrimeOrder, bytes) == [1]
    }
}

impl Halves for kind::Nonce {}
impl Halves for kind::Enc {}
impl Halves for kind::Mac {}
impl Halves for kind::Kdf {}
impl Halves for kind::Dh {}

impl Halves for kind::Sig {
    fn half_of(key: &Secret) -> Option<Public> {
        crypto::verifying_key(key).ok()
    }

    fn is_half(bytes: &[u8; 32]) -> bool {
        crypto::is_verifying_key(bytes)
    }
}

impl Halves for kind::Pke {
    fn half_of(key: &Secret) -> Option<Public> {
        crypto::dh_public(key).ok()
    }
}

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
/// A key for authenticated encryption.
pub type EncKey<const N: usize = 32> = Key<kind::Enc, N>;
/// A key for a MAC.
pub type MacKey<const N: usize = 64> = Key<kind::Mac, N>;
/// A key for key derivation, such as a pre-shared key.
pub type KdfKey<const N: usize = 32> = Key<kind::Kdf, N>;
/// An X25519 private key.
pub type DhKey<const N: usize = 32> = Key<kind::Dh, N>;
/// An Ed25519 private key.
pub type SigningKey<const N: usize = 32> = Key<kind::Sig, N>;
/// An HPKE private key.
pub type DecryptionKey<const N: usize = 32> = Key<kind::Pke, N>;
/// An X25519 public key.
pub type DhPublicKey = PublicKey<kind::Dh>;
/// An Ed25519 public key.
pub type VerifyingKey = PublicKey<kind::Sig>;
/// An HPKE public key.
pub type EncryptionKey = PublicKey<kind::Pke>;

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

impl DhKey {
    /// Its public half.
    pub fn public_key(&self) -> Result<DhPublicKey, Error> {
        Ok(PublicKey(crypto::dh_public(&self.value)?, PhantomData))
    }

    /// The secret shared with the owner of `peer`, for a def that takes it ready-made.
    pub fn shared_secret(&self, peer: &DhPublicKey) -> Result<Secret, Error> {
        crypto::dh_combine(&peer.0, &self.value)
    }
}

impl SigningKey {
    /// Its public half.
    pub fn public_key(&self) -> Result<VerifyingKey, Error> {
        Ok(PublicKey(crypto::verifying_key(&self.value)?, PhantomData))
    }
}

impl DecryptionKey {
    /// Its public half.
    pub fn public_key(&self) -> Result<EncryptionKey, Error> {
        Ok(PublicKey(crypto::dh_public(&self.value)?, PhantomData))
    }
}

impl<K: Kind> PublicKey<K> {
    /// A peer's key. That it is the peer's must be known from elsewhere. A weak or misencoded key
    /// is refused.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if !K::is_half(bytes.try_into().map_err(|_| Error::Length)?) {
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
                Some(crypto::key_fingerprint(value.bytes())),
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
