//! What the generator knows of the program that it writes: its keys, types and channels.
//!
//! Everything is described at the session `i` and the party `p`. An [`At`] says which indices stand
//! for those at one use.

use std::collections::BTreeSet;

/// A position in [`World::keys`].
pub type KeyId = usize;
/// A position in [`World::channels`].
pub type ChannelId = usize;

/// The index that an `exists` type binds.
pub const HIDDEN: char = 'e';

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct At {
    pub session: char,
    /// In a program with parties, every declaration has this index.
    pub party: Option<char>,
}

impl At {
    pub fn in_session(self, session: char) -> Self {
        Self { session, ..self }
    }

    /// Whether a thing at these indices is the same thing at the others.
    pub fn agrees_with(self, other: Self, has_session: bool) -> bool {
        self.party == other.party && (!has_session || self.session == other.session)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Party {
    Alice,
    /// Is never a family, and so holds the names of every party.
    Bob,
}

impl Party {
    pub fn peer(self) -> Self {
        if self == Self::Alice { Self::Bob } else { Self::Alice }
    }
}

/// A name, declared or derived, or the shared secret of an `odh`.
#[derive(Clone)]
pub struct Key {
    pub kind: Kind,
    pub origin: Origin,
    pub has_session: bool,
    /// Those whose code reads it with `get`.
    pub holders: BTreeSet<Party>,
}

#[derive(Clone)]
pub enum Kind {
    Nonce {
        is_public: bool,
    },
    Exponent,
    /// The key of this channel.
    Cipher(ChannelId),
    Kdf {
        is_dual: bool,
        cases: Vec<Case>,
    },
    /// With the key that stands for its shared secrets.
    Kem(KeyId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Declared,
    Derived {
        parent: KeyId,
        case: usize,
        pick: usize,
    },
    /// From the exponents of the channel's sender and of its receiver.
    Agreed([KeyId; 2]),
    Encapsulated(KeyId),
}

#[derive(Clone)]
pub struct Case {
    /// The info under which its row is derived.
    pub label: String,
    pub condition: String,
    pub row: Vec<(Mark, KeyId)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Strict,
    Public,
    Unmarked,
}

/// A way for a typed value to get from one place in the code to another.
#[derive(Clone)]
pub struct Channel {
    pub carrier: Carrier,
    pub payload: Ty,
    pub sender: Party,
}

impl Channel {
    pub fn receiver(&self) -> Party {
        if matches!(self.carrier, Carrier::Network(..)) { self.sender.peer() } else { self.sender }
    }
}

#[derive(Clone)]
pub enum Carrier {
    Network(Scheme, KeyId),
    Table,
    /// The callee takes the payload, and perhaps public bytes of which it requires this.
    Argument(Option<Fact>),
    Result,
    Annotation,
}

#[derive(Clone)]
pub enum Scheme {
    Enc,
    Aead { data: Option<Fact>, counts_by_session: bool, has_pattern: bool },
    Mac,
    Sig,
    Pke,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Ty {
    Public,
    /// Four public bytes.
    Word,
    Bool,
    Const,
    Name(KeyId),
    PublicKey(KeyId),
    /// Bytes that may depend on the name, with a length that may too or that is public.
    Labelled {
        name: KeyId,
        hides_length: bool,
    },
    /// A ghost that equals the name.
    Ghost(KeyId),
    Refined(Box<Ty>, Fact),
    /// With the number of its declaration, as the next two have.
    Struct(usize, Vec<Ty>),
    Enum(usize, Vec<Ty>),
    Alias(usize, Box<Ty>),
    Option(Box<Ty>),
    /// Hides the session.
    Exists(Box<Ty>),
    /// What this channel gives: its payload if its key is secret, and else public bytes.
    Relayed(ChannelId),
}

/// Something that may be said of public bytes.
#[derive(Clone, PartialEq, Eq)]
pub enum Fact {
    Happened(usize),
    Equals(String),
    /// They are the hash of this public nonce.
    Hashes(KeyId),
    Not(Box<Fact>),
    Both(Box<[Fact; 2]>),
    Either(Box<[Fact; 2]>),
    Predicate(usize, Box<Fact>),
}

/// A def that takes public bytes, and whose runs a fact speaks of.
#[derive(Clone, Copy)]
pub struct Event {
    pub party: Party,
    pub has_session: bool,
    pub is_called: bool,
    /// Whether it is a sender, and not an empty def that a sender calls.
    pub is_role: bool,
}

/// What a receiver spends on each message, so that it accepts none twice.
#[derive(Clone, Copy)]
pub enum Ticket {
    /// A public nonce of its session.
    Challenge(KeyId),
    /// The value of a counter, which is the message or else the nonce of its encryption.
    Count { by_session: bool, is_nonce: bool },
    /// An entry in a table.
    Entry,
}

/// What stands between the headers and the corruption rules.
pub enum Declaration {
    Key(KeyId),
    Type(Ty),
    Predicate(usize, Fact),
    Counter(ChannelId),
    Table(ChannelId),
}

#[derive(Default)]
pub struct World {
    pub has_sessions: bool,
    pub has_parties: bool,
    pub keys: Vec<Key>,
    pub channels: Vec<Channel>,
    pub events: Vec<Event>,
    pub declarations: Vec<Declaration>,
    /// The channel, if any, whose messages are accepted once.
    pub exchange: Option<(ChannelId, Ticket)>,
}

impl World {
    /// The indices at which things are declared.
    pub fn home(&self) -> At {
        At { session: 'i', party: self.has_parties.then_some('p') }
    }

    /// The types that one is directly made of.
    pub fn parts<'a>(&'a self, ty: &'a Ty) -> &'a [Ty] {
        match ty {
            Ty::Struct(_, parts) | Ty::Enum(_, parts) => parts,
            Ty::Refined(part, _) | Ty::Alias(_, part) | Ty::Option(part) | Ty::Exists(part) => {
                std::slice::from_ref(part)
            }
            Ty::Relayed(channel) => std::slice::from_ref(&self.channels[*channel].payload),
            Ty::Public | Ty::Word | Ty::Bool | Ty::Const => &[],
            Ty::Name(_) | Ty::PublicKey(_) | Ty::Labelled { .. } | Ty::Ghost(_) => &[],
        }
    }

    pub fn contains(&self, whole: &Ty, is_wanted: &impl Fn(&Ty) -> bool) -> bool {
        is_wanted(whole) || self.parts(whole).iter().any(|part| self.contains(part, is_wanted))
    }

    pub fn has_session(&self, ty: &Ty) -> bool {
        let own = match ty {
            Ty::Exists(_) => return false,
            Ty::Name(key) | Ty::PublicKey(key) | Ty::Ghost(key) => Some(*key),
            Ty::Labelled { name, .. } => Some(*name),
            Ty::Relayed(channel) => self.key_of(*channel),
            Ty::Refined(_, fact) if self.fact_has_session(fact) => return true,
            _ => None,
        };
        own.is_some_and(|key| self.keys[key].has_session)
            || self.parts(ty).iter().any(|part| self.has_session(part))
    }

    pub fn fact_has_session(&self, fact: &Fact) -> bool {
        match fact {
            Fact::Happened(event) => self.events[*event].has_session,
            Fact::Equals(_) => false,
            Fact::Hashes(nonce) => self.keys[*nonce].has_session,
            Fact::Not(inner) | Fact::Predicate(_, inner) => self.fact_has_session(inner),
            Fact::Both(sides) | Fact::Either(sides) => {
                sides.iter().any(|side| self.fact_has_session(side))
            }
        }
    }

    /// The secret names in a value of this type, each with whether its session is hidden.
    pub fn secrets(&self, ty: &Ty) -> BTreeSet<(KeyId, bool)> {
        match ty {
            Ty::Name(name) | Ty::Labelled { name, .. } if !self.is_public_name(*name) => {
                [(*name, false)].into()
            }
            Ty::Exists(inner) => self
                .secrets(inner)
                .iter()
                .map(|&(name, _)| (name, self.keys[name].has_session))
                .collect(),
            _ => self.parts(ty).iter().flat_map(|part| self.secrets(part)).collect(),
        }
    }

    pub fn is_public(&self, ty: &Ty) -> bool {
        self.secrets(ty).is_empty() && !self.contains(ty, &|part| matches!(part, Ty::Ghost(_)))
    }

    pub fn is_public_name(&self, key: KeyId) -> bool {
        matches!(self.keys[key].kind, Kind::Nonce { is_public: true })
            || self.mark(key) == Some(Mark::Public)
    }

    pub fn mark(&self, key: KeyId) -> Option<Mark> {
        let Origin::Derived { parent, case, pick } = self.keys[key].origin else { return None };
        Some(self.cases(parent)[case].row[pick].0)
    }

    pub fn cases(&self, key: KeyId) -> &[Case] {
        if let Kind::Kdf { cases, .. } = &self.keys[key].kind { cases } else { &[] }
    }

    pub fn key_of(&self, channel: ChannelId) -> Option<KeyId> {
        let Carrier::Network(_, key) = self.channels[channel].carrier else { return None };
        Some(key)
    }

    pub fn scheme_of(&self, key: KeyId) -> Option<&Scheme> {
        let Kind::Cipher(channel) = self.keys[key].kind else { return None };
        let Carrier::Network(scheme, _) = &self.channels[channel].carrier else { return None };
        Some(scheme)
    }

    /// Whether the name types alone give the secret to whoever has the key.
    pub fn gives_away(&self, key: KeyId, secret: KeyId) -> bool {
        key == secret
            || match self.keys[key].kind {
                Kind::Cipher(channel) => (self.secrets(&self.channels[channel].payload).iter())
                    .any(|&(inner, _)| self.gives_away(inner, secret)),
                Kind::Kem(shared) => self.gives_away(shared, secret),
                Kind::Nonce { .. } | Kind::Exponent | Kind::Kdf { .. } => false,
            }
    }

    /// The names that have been declared so far.
    pub fn names(&self) -> Vec<KeyId> {
        let keys = self.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Key(key) => Some(*key),
            _ => None,
        });
        keys.filter(|&key| self.keys[key].origin == Origin::Declared).collect()
    }
}
