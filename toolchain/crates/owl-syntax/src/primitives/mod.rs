//! The language's primitives. `table.rs` has one row for each length, kind of key, public key,
//! function and operation, and this file says what a row holds.
//!
//! The parser, the resolver, the checker's printer and encoder, and the editor all read the table,
//! so a new row needs no change in them. A layer that gives a row its meaning matches on the row's
//! enum without a catch-all arm, and so stops building until it has an arm for the new row.

/// Makes an enum with a case for each row. The cases after `and` wrap another table's rows.
macro_rules! table {
    (
        $(#[$doc:meta])*
        $table:ident: $row:ty { $($case:ident => $description:expr,)* }
        $(and { $wrapper:ident($other:ident: $others:ty) => $derived:expr, })?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(missing_docs, reason = "each case's row describes it")]
        pub enum $table {
            $($case,)*
            $($wrapper($others),)?
        }

        impl $table {
            /// Every case, in the order of the table.
            pub fn all() -> impl Iterator<Item = Self> + Clone {
                [$(Self::$case),*].into_iter()$(.chain(<$others>::all().map(Self::$wrapper)))?
            }

            /// Its row.
            pub const fn description(self) -> $row {
                match self {
                    $(Self::$case => $description,)*
                    $(Self::$wrapper($other) => $derived,)?
                }
            }
        }
    };
}

mod table;

pub use table::*;

/// A row of [`LengthConstant`].
#[derive(Clone, Copy, Debug)]
pub struct LengthDescription {
    /// What stands between the bars.
    pub spelling: &'static str,
    /// Its value.
    pub size: Size,
}

/// The value of a length constant: a number of bytes, or the choice in the suite that decides it.
#[derive(Clone, Copy, Debug)]
pub enum Size {
    /// The same in every suite.
    Bytes(u64),
    /// That of the cipher's key.
    CipherKey,
    /// That of the MAC's key.
    MacKey,
    /// That of the MAC's tag.
    MacTag,
    /// That of the hash's output.
    Digest,
    /// That of a counter.
    Counter,
}

impl LengthConstant {
    /// What stands between the bars.
    pub fn spelling(self) -> &'static str {
        self.description().spelling
    }
}

/// One entry of a KDF row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// `kdfkey`
    KdfKey,
    /// `enckey`
    EncKey,
    /// `mackey`
    MacKey,
    /// `nonce |length|`
    Nonce(LengthConstant),
}

impl Kind {
    /// The length of an output of this kind.
    pub const fn length(self) -> LengthConstant {
        match self {
            Self::KdfKey => LengthConstant::KdfKey,
            Self::EncKey => LengthConstant::EncKey,
            Self::MacKey => LengthConstant::MacKey,
            Self::Nonce(length) => length,
        }
    }
}

/// A row of [`Keyword`]: what all the names with one keyword have in common.
#[derive(Clone, Copy, Debug)]
pub struct NameDescription {
    /// The keyword.
    pub spelling: &'static str,
    /// Of the name's value. A nonce may state another.
    pub length: LengthConstant,
    /// Its place in a KDF's row, if its values are uniformly random. No other name can be derived.
    pub row_kind: Option<Kind>,
    /// Its public half, if it is a key pair.
    pub public_key: Option<PublicKey>,
}

impl Keyword {
    /// How a program spells it.
    pub fn spelling(self) -> &'static str {
        self.description().spelling
    }
}

/// A row of [`KeyKind`].
#[derive(Clone, Copy, Debug)]
pub struct KeyDescription {
    /// Its keyword, its length and its public half.
    pub name: NameDescription,
    /// Whether it hides its payload. Ciphertexts show their length, so the payload's is public.
    pub encrypts: bool,
    /// Whether two such keys have the same name type if their payloads are equivalent, and not only
    /// if they are equal.
    pub allows_equivalent_payload: bool,
    /// If anyone can make a ciphertext for it: the proposition `word<key>(ciphertext)`, which says
    /// that an honest party did.
    pub honest: Option<&'static str>,
    /// If it protects secrets that its own operation draws, and not messages: the name
    /// `word<key, index>` of each. The keyword is then followed by their name type.
    pub secrets: Option<&'static str>,
}

/// A row of [`PublicKey`].
#[derive(Clone, Copy, Debug)]
pub struct PublicKeyDescription {
    /// Of its type, `spelling(name)`.
    pub spelling: &'static str,
    /// The name type of its private half.
    pub private_key: Keyword,
    /// Computes it from the private key.
    pub function: Signature,
    /// `getter(name)` gives it to a party that does not hold the private key.
    pub getter: Option<&'static str>,
    /// Of its value.
    pub length: LengthConstant,
    /// Whether the type of the function's result states that length.
    pub states_length: bool,
}

/// A row of functions or operations: how it is called, and a line on it for editors.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// How a program spells it.
    pub word: &'static str,
    /// A name for each of its arguments.
    pub params: &'static [&'static str],
    /// What it does, in a line.
    pub summary: &'static str,
}

/// `word(params)`
pub const fn call(
    word: &'static str,
    params: &'static [&'static str],
    summary: &'static str,
) -> Signature {
    Signature { word, params, summary }
}

const fn length(spelling: &'static str, size: Size) -> LengthDescription {
    LengthDescription { spelling, size }
}

const fn uniform(spelling: &'static str, kind: Kind) -> NameDescription {
    NameDescription { spelling, length: kind.length(), row_kind: Some(kind), public_key: None }
}

const fn key_pair(
    spelling: &'static str,
    length: LengthConstant,
    public_key: PublicKey,
) -> NameDescription {
    NameDescription { spelling, length, row_kind: None, public_key: Some(public_key) }
}
