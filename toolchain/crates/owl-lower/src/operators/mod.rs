//! What the compiler knows of the runtime's operations and key types. `table.rs` has one row for
//! each, and this file says what a row holds.
//!
//! The lowering, the specification's printer, the code generator and the packager read the table,
//! and keep no list of their own. The validator does not read it: it has a table of its own.

use owl_resolve::ir::LengthConstant;

use crate::Suite;

/// Makes an enum with a case for each row.
macro_rules! operators {
    ($(#[$doc:meta])* $type:ident { $($case:ident => $row:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the runtime documents the function that its row names")]
        pub enum $type { $($case,)* }

        impl $type {
            /// Every case, in the order of the table.
            pub fn all() -> impl Iterator<Item = Self> {
                [$(Self::$case),*].into_iter()
            }

            /// Its row.
            pub fn description(self) -> Operator {
                match self { $(Self::$case => $row,)* }
            }

            /// What the runtime and its model both call it.
            pub fn name(self) -> &'static str {
                self.description().name
            }

            /// Its first operand, as Rust, if the suite has a say in it.
            pub fn algorithm(self, suite: Suite) -> Option<String> {
                self.description().choice.map(|choice| choice.in_rust(suite))
            }
        }
    };
}

mod table;

pub use table::*;

/// A row of [`Primitive`] or [`Effect`].
#[derive(Clone, Copy, Debug)]
pub struct Operator {
    /// What the runtime and its model both call it.
    pub name: &'static str,
    /// The part of the suite that it takes before its operands.
    pub choice: Option<Choice>,
    /// How it takes each operand.
    pub operands: &'static [Operand],
    /// Whether it gives a `Result`.
    pub can_fail: bool,
    /// Whether it is worth computing only once.
    pub is_costly: bool,
    /// Whether the runtime has a second form that saves a buffer. A primitive's is `NAME_after`,
    /// which appends the result to a prefix. An effect's is `NAME_in_place`, which overwrites the
    /// last operand.
    pub works_in_place: bool,
    /// How its result depends on its operands.
    pub flow: Flow,
    /// Its row in a crate's README, for cryptography.
    pub provenance: Option<fn(Suite) -> Provenance>,
    /// The Cargo feature of the runtime that it needs, if only some crates compile it.
    pub feature: Option<&'static str>,
}

/// How the runtime takes an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// By value.
    Owned,
    /// By reference.
    Lent,
    /// By reference. The operation fails on another length, so the lowering refuses a key whose
    /// length is wrong or secret.
    Key(LengthConstant),
}

/// How a result depends on the operands, which decides the keys that anchor a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// It may stand for any of them.
    Carries,
    /// The first is a key, which vouches for the others. The result stands for those.
    Vouches,
    /// It is a new secret, which stands for none of them.
    Derives,
}

/// A field of the [`Suite`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each is named for its field")]
pub enum Choice {
    Aead,
    Hash,
    Kdf,
    Mac,
    Counter,
    Group,
}

impl Choice {
    fn in_rust(self, suite: Suite) -> String {
        match self {
            Self::Aead => format!("Aead::{:?}", suite.aead),
            Self::Hash => format!("Hash::{:?}", suite.hash),
            Self::Kdf => format!("Hash::{:?}", suite.kdf),
            Self::Mac => format!("Mac::{:?}", suite.mac),
            Self::Counter => format!("Counter::{:?}", suite.counter),
            Self::Group => format!("Group::{:?}", suite.group),
        }
    }
}

/// Which algorithm stands behind some of the language's operations, and whose code it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provenance {
    /// The operations, in Markdown.
    pub operations: &'static str,
    /// The algorithm's usual name.
    pub algorithm: &'static str,
    /// With the `libcrux` provider, and then with `fast`.
    pub origins: [Origin; 2],
}

/// Whose code a primitive is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// For people.
    pub name: &'static str,
    /// Whether all of that code is formally verified.
    pub is_verified: bool,
}

/// What the compiler knows of one kind of name.
#[derive(Clone, Copy, Debug)]
pub struct KeyType {
    /// Its type in the runtime's `keys`.
    pub name: &'static str,
    /// Whether it can sign, tag or encrypt a count so that a peer knows who did.
    pub vouches: bool,
    /// Whether it can be the key of `st_aead_enc`, or yield one.
    pub yields_cipher_keys: bool,
}

/// What the compiler knows of one kind of public key.
#[derive(Clone, Copy, Debug)]
pub struct HalfType {
    /// Its type in the runtime's `keys`.
    pub name: &'static str,
    /// Computes it from the private key.
    pub primitive: Primitive,
}

const fn total(name: &'static str, operands: &'static [Operand]) -> Operator {
    Operator {
        name,
        choice: None,
        operands,
        can_fail: false,
        is_costly: false,
        works_in_place: false,
        flow: Flow::Carries,
        provenance: None,
        feature: None,
    }
}

const fn fallible(name: &'static str, operands: &'static [Operand]) -> Operator {
    Operator { can_fail: true, ..total(name, operands) }
}

const fn cryptographic(
    name: &'static str,
    operands: &'static [Operand],
    flow: Flow,
    provenance: fn(Suite) -> Provenance,
) -> Operator {
    Operator { is_costly: true, flow, provenance: Some(provenance), ..fallible(name, operands) }
}

/// An effect that releases whether it succeeds, and answers with an option.
const fn attempt(
    name: &'static str,
    operands: &'static [Operand],
    provenance: fn(Suite) -> Provenance,
) -> Operator {
    Operator { provenance: Some(provenance), ..fallible(name, operands) }
}

impl Operator {
    const fn under(self, choice: Choice) -> Self {
        Self { choice: Some(choice), ..self }
    }

    const fn in_place(self) -> Self {
        Self { works_in_place: true, ..self }
    }

    /// The same, behind a Cargo feature of the runtime.
    pub const fn needing(self, feature: &'static str) -> Self {
        Self { feature: Some(feature), ..self }
    }

    /// Whether the runtime takes this operand by value.
    pub fn takes(&self, position: usize) -> bool {
        self.operands[position] == Operand::Owned
    }
}
