//! One execution's random values, and all that is true in it.
//!
//! The other files of the replay evaluate phrases against a [`World`]. Its caches fill as values
//! are computed, so most of its methods take `&self`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use owl_diagnostics::SourceMap;
use owl_resolve::ir::{DeclKind, Keyword, MemberId, NameBody, Prop, PublicKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::crypto::{self, Direction, Outcome, Stop};
use super::keys::{Key, Origin};
use super::terms::{Head, Terms};
use super::value::{Bytes, Env, MOST_BYTES, Value};
use crate::model::{AEAD_NONCE_LENGTH, AEAD_TAG_LENGTH, Corruption, Model, UNINTERPRETED_LENGTH};
use crate::plan::{Index, Name, Primitive};

/// The phrases that one execution may evaluate. Past that, every value is unknown.
const FUEL: u32 = 1_000_000;
/// What one primitive costs of that.
const PRIMITIVE_COST: u32 = 50;
const KEM_SECRET_LENGTH: u64 = 32;

/// Which of the many executions of a plan this is.
#[derive(Clone, Debug, Default)]
pub struct Dice {
    pub seed: u32,
    /// This name starts with this byte, or else with any other.
    pub first_byte: Option<(Name, u8, bool)>,
}

/// A run of a def has begun.
pub struct Event {
    pub def: MemberId,
    pub indices: Vec<Index>,
    pub args: Vec<Value>,
}

/// A ciphertext that a party made.
pub struct Sealed {
    pub key: Bytes,
    /// With its ghosts, which are not in the bytes.
    pub payload: Value,
    pub nonce_length: usize,
}

pub struct World<'a> {
    pub model: &'a Model<'a>,
    pub sources: &'a SourceMap,
    pub corruption: &'a Corruption,
    pub events: Vec<Event>,
    /// This `happened` is true of that event alone.
    pub only_event: Option<(&'a Prop, usize)>,
    pub sealed: FxHashMap<Bytes, Sealed>,
    /// The honest encapsulations, by ciphertext.
    pub capsules: FxHashMap<Bytes, Name>,
    /// KEM secrets that were made for a key of unknown type. A proof may take one for public data.
    pub doubtful: FxHashSet<Name>,
    /// The derived names that the attacker took.
    pub taken: FxHashSet<Bytes>,
    pub keys: RefCell<FxHashMap<Bytes, Rc<Key<'a>>>>,
    /// The Diffie-Hellman secrets of two declared names.
    pub shared_secrets: RefCell<FxHashMap<Bytes, [Name; 2]>>,
    /// The `kdf_depth` of each output that has been derived.
    pub depths: RefCell<FxHashMap<Bytes, u64>>,
    /// For each open quantifier over bytes, what its variable was compared with.
    pub comparisons: RefCell<Vec<Vec<Value>>>,
    /// How many KDF outputs are being looked up in tables, one within another.
    pub lookups: Cell<u32>,
    /// Within [`Self::running_value`].
    pub is_running: Cell<bool>,
    pub terms: Terms,
    dice: Dice,
    fuel: Cell<u32>,
    draws: Cell<u32>,
    names: RefCell<FxHashMap<Name, Bytes>>,
    public_keys: RefCell<FxHashMap<(PublicKey, Bytes), Bytes>>,
    private_keys: RefCell<FxHashMap<Bytes, Bytes>>,
}

impl<'a> World<'a> {
    pub fn new(
        model: &'a Model<'a>,
        sources: &'a SourceMap,
        corruption: &'a Corruption,
        dice: Dice,
    ) -> Self {
        Self {
            model,
            sources,
            corruption,
            events: Vec::new(),
            only_event: None,
            sealed: FxHashMap::default(),
            capsules: FxHashMap::default(),
            doubtful: FxHashSet::default(),
            taken: FxHashSet::default(),
            keys: RefCell::default(),
            shared_secrets: RefCell::default(),
            depths: RefCell::default(),
            comparisons: RefCell::default(),
            lookups: Cell::new(0),
            is_running: Cell::new(false),
            terms: Terms::default(),
            dice,
            fuel: Cell::new(FUEL),
            draws: Cell::new(0),
            names: RefCell::default(),
            public_keys: RefCell::default(),
            private_keys: RefCell::default(),
        }
    }

    /// Whether there was fuel for one more step.
    pub fn step(&self) -> bool {
        self.spend(1)
    }

    fn spend(&self, cost: u32) -> bool {
        self.fuel.set(self.fuel.get().saturating_sub(cost));
        self.fuel.get() > 0
    }

    /// Random bytes that depend only on this world and on what they are for.
    pub fn random(&self, purpose: &[&[u8]], length: u64) -> Bytes {
        crypto::expand(&[&self.dice.seed.to_le_bytes()[..], &framed(purpose)].concat(), length as _)
            .into()
    }

    /// Random bytes that were never drawn before.
    pub fn draw(&self) -> Bytes {
        self.draws.set(self.draws.get() + 1);
        self.random(&[b"draw", &self.draws.get().to_le_bytes()], 32)
    }

    pub fn random_for(&self, name: &Name, length: u64) -> Bytes {
        let numbers = [name.id.0].into_iter().chain(name.indices.iter().copied());
        self.random(&[b"name", &Vec::from_iter(numbers.flat_map(u32::to_le_bytes))], length)
    }

    pub fn value_of(&self, name: &Name) -> Outcome<Bytes> {
        if let Some(value) = self.names.borrow().get(name) {
            return Ok(value.clone());
        }
        let mut value = match self.kem_key_of(name) {
            Some(key) => {
                let coins = self.random_for(name, 32);
                self.encapsulate(&self.public_key_of(&key)?, &coins)?.1
            }
            None => self.random_for(name, self.model.name_kind(name.id).1).to_vec(),
        };
        if let Some((_, byte, starts_so)) = self.dice.first_byte.as_ref().filter(|it| it.0 == *name)
            && (value[0] == *byte) != *starts_so
        {
            value[0] = if *starts_so { *byte } else { !*byte };
        }
        let value = Bytes::from(value);
        self.names.borrow_mut().insert(name.clone(), value.clone());
        self.terms.record(Head::Name(name.clone()), &[], &value);
        let mut key = Key { ty: None, env: Env::default(), origin: Origin::Base(name.clone()) };
        if let Some(DeclKind::Name { indices, body: NameBody::Base { ty, .. }, .. }) =
            self.model.kind(name.id)
        {
            (key.ty, key.env) = (Some(ty), Env::at(indices, &name.indices));
        }
        self.keys.borrow_mut().insert(value.clone(), Rc::new(key));
        Ok(value)
    }

    /// The key, if the name is one of a KEM key's secrets.
    pub fn kem_key_of(&self, name: &Name) -> Option<Name> {
        let (_, key) = self.model.program.member(name.id).secrets_of?;
        let mut indices = name.indices.clone();
        indices.remove(self.model.name_indices(name.id)?.sessions.len().checked_sub(1)?);
        Some(Name { id: key, indices })
    }

    pub fn public_key_of(&self, name: &Name) -> Outcome<Bytes> {
        let kind = self.model.name_kind(name.id).0.description().public_key.ok_or(Stop)?;
        self.compute(Primitive::PublicKey(kind), &[Value::Bytes(self.value_of(name)?)])
    }

    /// The base name of this keyword that has this value.
    pub fn base_name(&self, value: &[u8], keyword: Keyword) -> Option<Name> {
        match &self.keys.borrow().get(value)?.origin {
            Origin::Base(name) if self.model.name_kind(name.id).0 == keyword => Some(name.clone()),
            _ => None,
        }
    }

    pub fn private_key(&self, public: &[u8]) -> Option<Bytes> {
        self.private_keys.borrow().get(public).cloned()
    }

    /// The declared KEM key with this public half, and the member for its secrets.
    pub fn kem_recipient(&self, public: &[u8]) -> Option<(Name, MemberId)> {
        let keyword = PublicKey::KemPk.description().private_key;
        let key = self.base_name(&self.private_key(public)?, keyword)?;
        let is_secrets = |id: &MemberId| {
            self.model.program.member(*id).secrets_of.is_some_and(|(_, of)| of == key.id)
        };
        let secrets = self.model.families().map(|(id, _)| id).find(is_secrets)?;
        Some((key, secrets))
    }

    fn encapsulate(&self, public: &[u8], coins: &[u8]) -> Outcome<(Vec<u8>, Vec<u8>)> {
        let (ciphertext, secret) = crypto::encapsulate(public, coins)?;
        Ok((ciphertext, self.stretched(public, secret)))
    }

    /// A program may want secrets of a length that ML-KEM does not give. It cannot be compiled, but
    /// it can be attacked.
    fn stretched(&self, public: &[u8], secret: Vec<u8>) -> Vec<u8> {
        match self.kem_recipient(public).map(|(_, secrets)| self.model.name_kind(secrets).1) {
            None | Some(KEM_SECRET_LENGTH) => secret,
            Some(length) => crypto::expand(&secret, length as usize),
        }
    }

    /// A primitive that always has a result, or that must have one here.
    pub fn compute(&self, primitive: Primitive, args: &[Value]) -> Outcome<Bytes> {
        self.apply(primitive, args, None)?.ok_or(Stop)
    }

    /// `None` if a decryption fails. Without `coins`, equal arguments give equal results.
    pub fn apply(
        &self,
        primitive: Primitive,
        args: &[Value],
        coins: Option<Bytes>,
    ) -> Outcome<Option<Bytes>> {
        let strings = args.iter().map(Value::bytes).collect::<Option<Vec<_>>>().ok_or(Stop)?;
        let size: usize = strings.iter().map(|string| string.len()).sum();
        if size > MOST_BYTES || !self.spend(PRIMITIVE_COST + size as u32 / 64) {
            return Err(Stop);
        }
        let strings = Vec::from_iter(strings.iter().map(|string| &**string));
        let coins = || coins.unwrap_or_else(|| self.random(&[b"coins", &framed(&strings)], 32));
        let result = self.on_bytes(primitive, &strings, coins)?.map(Bytes::from);
        if let Some(result) = &result {
            self.terms.record(Head::Apply(primitive), args, result);
            match (primitive, &strings[..]) {
                (Primitive::Kdf { offset, length }, &[salt, material, info]) => {
                    self.classify([salt, material, info], (offset, length), result)
                }
                (Primitive::DhCombine, [element, exponent]) => {
                    let name = |secret: &[u8]| self.base_name(secret, Keyword::Dh);
                    let peer = self.private_key(element).and_then(|secret| name(&secret));
                    if let Some(pair) = peer.zip(name(exponent)) {
                        self.shared_secrets.borrow_mut().insert(result.clone(), pair.into());
                    }
                }
                _ => {}
            }
        }
        Ok(result)
    }

    fn on_bytes(
        &self,
        primitive: Primitive,
        args: &[&[u8]],
        coins: impl FnOnce() -> Bytes,
    ) -> Outcome<Option<Vec<u8>>> {
        let suite = self.model.program.suite;
        let cipher = |direction, key, nonce: &[u8], aad: &[u8], text| {
            crypto::cipher(suite.aead, direction, key, nonce, aad, text)
        };
        // The authenticated zeros that make a counter's ciphertext as long as one of `aenc`.
        let padding = (self.model.cipher_overhead - AEAD_TAG_LENGTH) as usize;
        let nonce_length = AEAD_NONCE_LENGTH as usize;
        Ok(Some(match (primitive, args) {
            (Primitive::AEnc, &[key, message]) => {
                let nonce = &coins()[..nonce_length];
                [nonce, &cipher(Direction::Seal, key, nonce, b"", message)?.ok_or(Stop)?].concat()
            }
            (Primitive::ADec, &[key, text]) => {
                let (nonce, sealed) = text.split_at_checked(nonce_length).unwrap_or_default();
                return cipher(Direction::Open, key, nonce, b"", sealed);
            }
            (Primitive::AeadEnc, &[key, message, aad, nonce]) => {
                let zeros = vec![0; padding];
                let sealed = cipher(Direction::Seal, key, nonce, &[&zeros, aad].concat(), message)?;
                [zeros, sealed.ok_or(Stop)?].concat()
            }
            (Primitive::AeadDec, &[key, text, aad, nonce]) => {
                let (zeros, sealed) = text.split_at_checked(padding).unwrap_or_default();
                return cipher(Direction::Open, key, nonce, &[zeros, aad].concat(), sealed);
            }
            (Primitive::PkEnc, &[key, message]) => crypto::pk_encrypt(key, message, &coins())?,
            (Primitive::PkDec, &[key, text]) => return crypto::pk_decrypt(key, text),
            (Primitive::Mac, &[key, message]) => crypto::mac(suite.mac, key, message)?,
            (Primitive::Sign, &[key, message]) => crypto::sign(key, message)?,
            (Primitive::Verify, &[key, message, signature]) => {
                vec![crypto::verify(key, message, signature)?.into()]
            }
            (Primitive::KemCiphertext, &[key, coins]) => self.encapsulate(key, coins)?.0,
            (Primitive::KemSecret, &[key, coins]) => self.encapsulate(key, coins)?.1,
            (Primitive::KemDecaps, &[key, text]) => {
                let public = self.public_key(PublicKey::KemPk, key)?;
                return Ok(crypto::decapsulate(key, text)?.map(|it| self.stretched(&public, it)));
            }
            (Primitive::Crh, &[data]) => crypto::hash(suite.hash, data),
            (Primitive::Xor, &[a, b]) => a.iter().zip(b).map(|(a, b)| a ^ b).collect(),
            (Primitive::DhCombine, &[element, exponent]) => crypto::dh_combine(element, exponent)?,
            (Primitive::DhRoot, &[element, exponent]) => crypto::dh_root(element, exponent)?,
            (Primitive::PublicKey(kind), &[secret]) => self.public_key(kind, secret)?.to_vec(),
            (Primitive::Kdf { offset, length }, &[salt, material, info]) => {
                let end = offset.checked_add(length).filter(|&end| end <= MOST_BYTES as u64);
                let end = end.ok_or(Stop)? as usize;
                crypto::kdf(suite.kdf, [salt, material, info], end)?.split_off(offset as usize)
            }
            (Primitive::Uninterpreted(id), args) => {
                let seed = [&id.0.to_le_bytes()[..], &framed(args)].concat();
                crypto::expand(&seed, UNINTERPRETED_LENGTH as usize)
            }
            _ => return Err(Stop),
        }))
    }

    fn public_key(&self, kind: PublicKey, secret: &[u8]) -> Outcome<Bytes> {
        let place = (kind, Bytes::from(secret));
        if let Some(known) = self.public_keys.borrow().get(&place) {
            return Ok(known.clone());
        }
        let public = Bytes::from(crypto::public_key(kind, secret)?);
        self.private_keys.borrow_mut().entry(public.clone()).or_insert(place.1.clone());
        self.public_keys.borrow_mut().insert(place, public.clone());
        Ok(public)
    }

    /// One string after another.
    pub fn concat(&self, parts: &[Value]) -> Value {
        let Some(strings) = parts.iter().map(Value::bytes).collect::<Option<Vec<_>>>() else {
            return Value::Unknown;
        };
        let whole = Value::from(strings.concat());
        match whole.bytes() {
            Some(bytes) if self.spend(bytes.len() as u32 / 64) => {
                self.terms.record(Head::Concat, parts, &bytes);
                whole
            }
            _ => Value::Unknown,
        }
    }
}

/// Different lists give different strings.
fn framed(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().flat_map(|part| [&(part.len() as u64).to_le_bytes()[..], part].concat()).collect()
}
