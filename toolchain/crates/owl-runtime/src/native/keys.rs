//! What configurations are made of.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::crypto;
use super::store::{Install, Slot, Store};
use super::text::Inspect;
use crate::{Error, Public, Random, Reflect, Secret};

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

/// The value of a name of kind `K`, which has `N` bytes.
#[derive(Clone, Debug)]
pub struct Key<K, const N: usize>(Secret, PhantomData<K>);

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
        Self(value, PhantomData)
    }

    /// A fresh key.
    pub fn generate(random: &mut impl Random) -> Result<Self, Error> {
        Secret::written(N, |bytes| random.fill(bytes)).map(Self::of)
    }

    /// A stored key. The proof holds only if it was generated at random, and serves as no other name.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() == N { Ok(Self::of(bytes.into())) } else { Err(Error::Length) }
    }

    /// The key as an argument for a def.
    pub fn as_secret(&self) -> &Secret {
        &self.0
    }
}

impl DhKey {
    /// Its public half.
    pub fn public_key(&self) -> Result<DhPublicKey, Error> {
        Ok(PublicKey(crypto::dh_public(&self.0)?, PhantomData))
    }

    /// The secret shared with the owner of `peer`, for a def that takes it ready-made.
    pub fn shared_secret(&self, peer: &DhPublicKey) -> Result<Secret, Error> {
        crypto::dh_combine(&peer.0, &self.0)
    }
}

impl SigningKey {
    /// Its public half.
    pub fn public_key(&self) -> Result<VerifyingKey, Error> {
        Ok(PublicKey(crypto::verifying_key(&self.0)?, PhantomData))
    }
}

impl DecryptionKey {
    /// Its public half.
    pub fn public_key(&self) -> Result<EncryptionKey, Error> {
        Ok(PublicKey(crypto::dh_public(&self.0)?, PhantomData))
    }
}

impl<K> PublicKey<K> {
    /// A peer's key. That it is the peer's must be known from elsewhere.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() == 32 { Ok(Self(bytes.into(), PhantomData)) } else { Err(Error::Length) }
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

impl<K, const N: usize> Install for Key<K, N> {
    fn install(self, slot: Slot, store: &mut Store) {
        store.set_name(slot, self.0);
    }
}

impl<K> Install for PublicKey<K> {
    fn install(self, slot: Slot, store: &mut Store) {
        store.set_public_key(slot, self.0);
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
