//! What a crate must enforce, in the form in which the compiler gets it.

use std::collections::{BTreeMap, BTreeSet};

use owl_resolve::ir::{Builtin, Indices, LengthConstant, MemberId, NodeId, Var};

/// The checker's report of assumptions and holes is true of a crate that enforces all of this.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    /// By def with a body.
    pub entries: BTreeMap<MemberId, EntryPoint>,
    /// By table: what each first entry must pass, as its one argument.
    pub first_entries: BTreeMap<MemberId, Test>,
    /// By def with no body: what the host's answer must pass, as one more argument after the def's
    /// own.
    pub answers: BTreeMap<MemberId, Test>,
    /// The structs that an application can pass to a def only if it got them from one.
    pub proved_structs: BTreeSet<MemberId>,
    /// By def with a `once` goal: what it spends, with one element for each source.
    pub tickets: BTreeMap<MemberId, Vec<Ticket>>,
}

/// What a def uses up when it accepts. No two runs may spend the same, not even those of two
/// parties that have the same keys.
#[derive(Clone, Debug)]
pub struct Ticket {
    /// The def itself, a counter or a table.
    pub source: MemberId,
    /// Where the def spends it.
    pub spending: Spending,
    /// It is recorded under each of these. There is at least one.
    pub anchors: Vec<Anchor>,
}

/// Where a def spends a [`Ticket`].
#[derive(Clone, Debug, PartialEq)]
pub enum Spending {
    /// The ticket is the def at its indices.
    Return {
        /// The variants of the result that spend it. `None` stands for all.
        variants: BTreeSet<Option<String>>,
    },
    /// The ticket is a count.
    Count {
        /// Each `inc_counter` that spends one, with the `get_counter` that gave it.
        steps: BTreeMap<NodeId, NodeId>,
    },
    /// The ticket is the key of a table's entry.
    Entry {
        /// Each `write` that spends its key.
        writes: BTreeSet<NodeId>,
    },
}

/// A key under which a [`Ticket`] is recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Anchor {
    /// The name.
    pub key: Key,
    /// Whether the party has only its public key.
    pub is_public_half: bool,
    /// The indices of the ticket's source that the key lacks.
    pub others: Vec<Var>,
}

/// What the crate does around one def.
#[derive(Clone, Debug, Default)]
pub struct EntryPoint {
    /// False if only other defs can meet its signature. An application must then be unable to call
    /// it.
    pub is_open: bool,
    /// What its arguments must pass.
    pub tests: Vec<Test>,
    /// The arguments that must be results of earlier calls.
    pub needs: Vec<Need>,
    /// The stamp for its result. `None` if no def takes any of it back.
    pub gives: Option<Vec<Offer>>,
    /// How many `Option`s lie around what gets the stamp.
    pub options: usize,
}

/// An argument must be a result of the same party, with these claims in its stamp.
#[derive(Clone, Debug)]
pub struct Need {
    /// By its position among the declared ones.
    pub parameter: usize,
    /// What is asked, for an error message.
    pub text: String,
    /// All that the stamp must hold.
    pub claims: Vec<Claim>,
}

/// What a result's type says of one part of it.
#[derive(Clone, Debug)]
pub struct Offer {
    /// Each step as in [`Operand::Part`].
    pub path: Vec<usize>,
    /// What is known of that part.
    pub claims: Vec<Claim>,
}

/// A condition that the crate evaluates at run time.
#[derive(Clone, Debug)]
pub struct Test {
    /// What is asked, for an error message.
    pub text: String,
    /// It must come out true.
    pub condition: Operand,
}

/// One part of a type that no test can establish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// Equal for parts that differ only in their indices.
    pub id: usize,
    /// The def's index in each place, or `None` for one that the type binds with `exists`.
    pub indices: Vec<Option<Var>>,
}

/// A value that a crate can compute before the def runs. A condition is a Boolean value.
#[derive(Clone, Debug)]
pub enum Operand {
    /// By its position among the declared parameters.
    Argument(usize),
    /// A field, by its position among the declared ones; or the payload of the case with this tag,
    /// counted from 0.
    Part(Box<Operand>, usize),
    /// Whether the value has the case with this tag.
    IsCase(Box<Operand>, usize),
    /// True unless the value has that case and the condition is false.
    InCase(Box<Operand>, usize, Box<Operand>),
    /// A string literal.
    Bytes(Vec<u8>),
    /// `true` or `false`.
    Bool(bool),
    /// An integer literal.
    Int(u64),
    /// A length constant, such as `|nonce|`.
    Size(LengthConstant),
    /// The number of one of the def's indices.
    Index(Var),
    /// A name that the party's defs read.
    Name(Key),
    /// A public key that they read.
    PublicKey(Key),
    /// Only those that `Operands::computed` lists. `Eq` also stands for equality in a proposition.
    Apply(Builtin, Vec<Operand>),
    /// Whether the third is the Diffie-Hellman secret of an element and a key.
    IsShared(Box<[Operand; 3]>),
    /// A conjunction.
    All(Vec<Operand>),
    /// A disjunction.
    Any(Vec<Operand>),
}

/// A base name, at indices of the def.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    /// The name.
    pub id: MemberId,
    /// The def's indices that select the instance.
    pub indices: Indices,
}

impl Operand {
    pub(super) fn equals(self, other: Self) -> Self {
        Self::Apply(Builtin::Eq, vec![self, other])
    }

    pub(super) fn negated(self) -> Self {
        Self::Apply(Builtin::Not, vec![self])
    }

    pub(super) fn all(mut conditions: Vec<Self>) -> Self {
        if conditions.len() == 1 { conditions.remove(0) } else { Self::All(conditions) }
    }

    /// A long disjunction stays flat.
    pub(super) fn or(self, other: Self) -> Self {
        let choices =
            |condition| if let Self::Any(choices) = condition { choices } else { vec![condition] };
        Self::Any([self, other].into_iter().flat_map(choices).collect())
    }

    /// How deeply its operations nest.
    pub(super) fn depth(&self) -> usize {
        match self {
            Self::Apply(_, parts) | Self::All(parts) | Self::Any(parts) => {
                1 + parts.iter().map(Self::depth).max().unwrap_or(0)
            }
            _ => 0,
        }
    }

    pub(super) fn is_integer(&self) -> bool {
        use Builtin::{CipherLen, Length, Mult, PkCipherLen, Plus};
        matches!(
            self,
            Self::Int(_)
                | Self::Size(_)
                | Self::Apply(Length | Plus | Mult | CipherLen | PkCipherLen, _)
        )
    }
}
