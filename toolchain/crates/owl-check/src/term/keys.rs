//! What the checker knows of each kind of key, in one place. The rules of their operations are in
//! `rules/primitives`.

use owl_resolve::ir::{Builtin, Kind, LengthConstant};

/// A key that protects messages of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyKind {
    Enc,
    Mac,
    Pke,
    Sig,
}

impl KeyKind {
    /// Whether it encrypts. Ciphertexts show their length, so that of its payload must be public.
    pub fn encrypts(self) -> bool {
        match self {
            Self::Enc | Self::Pke => true,
            Self::Mac | Self::Sig => false,
        }
    }

    /// Whether two such keys have the same name type if their payloads are equivalent, and not only
    /// if they are equal.
    pub fn allows_equivalent_payload(self) -> bool {
        match self {
            Self::Enc | Self::Sig => true,
            Self::Mac | Self::Pke => false,
        }
    }
}

/// The word that starts a name type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Dh,
    Nonce,
    Key(KeyKind),
    Aead,
    Kdf,
    DualKdf,
}

/// What all the names with one keyword have in common.
pub struct Description {
    pub spelling: &'static str,
    /// Of the name's value. A nonce may state another.
    pub length: LengthConstant,
    /// Its place in a KDF's row, if its values are uniformly random. No other name can be derived.
    pub row_kind: Option<Kind>,
    pub public_key: Option<PublicKey>,
}

impl Keyword {
    pub fn description(self) -> Description {
        let uniform = |spelling, kind: Kind| Description {
            spelling,
            length: kind.length(),
            row_kind: Some(kind),
            public_key: None,
        };
        let pair = |spelling, length, half| Description {
            spelling,
            length,
            row_kind: None,
            public_key: Some(half),
        };
        match self {
            Self::Dh => pair("DH", LengthConstant::Dh, PublicKey::DhPk),
            Self::Nonce => uniform("nonce", Kind::Nonce(LengthConstant::Nonce)),
            Self::Key(KeyKind::Enc) => uniform("enckey", Kind::EncKey),
            Self::Key(KeyKind::Mac) => uniform("mackey", Kind::MacKey),
            Self::Key(KeyKind::Pke) => pair("pkekey", LengthConstant::PkeSk, PublicKey::EncPk),
            Self::Key(KeyKind::Sig) => pair("sigkey", LengthConstant::SigKey, PublicKey::Vk),
            Self::Aead => uniform("st_aead", Kind::EncKey),
            Self::Kdf => uniform("kdf", Kind::KdfKey),
            Self::DualKdf => uniform("dualkdf", Kind::KdfKey),
        }
    }

    pub fn spelling(self) -> &'static str {
        self.description().spelling
    }
}

/// The public half of a key pair. Each has the number of its form of type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PublicKey {
    Vk = 62,
    EncPk = 63,
    DhPk = 64,
}

/// How one kind of public key is written and made.
pub struct PublicKeyDescription {
    /// Of its type.
    pub spelling: &'static str,
    pub private_key: Keyword,
    /// Computes it from the private key.
    pub function: Builtin,
    pub length: LengthConstant,
    /// Whether the type of that function's result states the length.
    pub states_length: bool,
}

impl PublicKey {
    pub fn description(self) -> PublicKeyDescription {
        let (spelling, private_key, function, length, states_length) = match self {
            Self::Vk => ("vk", Keyword::Key(KeyKind::Sig), Builtin::Vk, LengthConstant::Vk, true),
            Self::EncPk => {
                ("encpk", Keyword::Key(KeyKind::Pke), Builtin::EncPk, LengthConstant::PkePk, false)
            }
            Self::DhPk => ("dhpk", Keyword::Dh, Builtin::DhPk, LengthConstant::Group, false),
        };
        PublicKeyDescription { spelling, private_key, function, length, states_length }
    }
}

/// Too short to be unguessable. Every other length that a name can have is 16 bytes or more, in
/// every suite.
pub fn is_short(length: LengthConstant) -> bool {
    matches!(length, LengthConstant::Tag | LengthConstant::Counter)
}
