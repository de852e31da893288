//! What the search proposes and the replay tests: all that an attacker does, as data.
//!
//! A plan holds no byte that a party drew. It says how to compute each message from what the
//! attacker has seen, so it works whatever the random values are.

use owl_diagnostics::Span;
use owl_resolve::ir::{MemberId, PublicKey};

/// The value of an index, below [`crate::model::Model::index_count`]. Sessions and parties are
/// numbered alike.
pub type Index = u32;

/// One member of a family of declared names, with abbreviations followed.
///
/// The secret of the `i`-th honest encapsulation to a KEM key, counting from 0 in the order of the
/// plan, is the member for that key's secrets, with `i` as its last session index.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    /// Its declaration.
    pub id: MemberId,
    /// The session indices, and then the party indices.
    pub indices: Vec<Index>,
}

/// A run of a def, by the place of its [`Action::Start`] among the plan's starts, from 0.
pub type RunId = usize;

/// An attack, before it is tested.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// The names that the attacker takes before anything runs. It also gets all that falls with
    /// them, as [`crate::model::Corruption`] works out.
    pub stolen: Vec<Name>,
    /// The unmarked outputs of KDFs that it takes by themselves. Each is a [`Primitive::Kdf`] whose
    /// inputs may hold any name. The same recipe then gives the attacker that output. What it
    /// protects must be in `stolen`.
    pub stolen_derived: Vec<Recipe>,
    /// What the application puts in tables before anything runs.
    pub entries: Vec<Entry>,
    /// In order of time.
    pub actions: Vec<Action>,
    /// The outputs, as in [`Recipe::Output`], after which their run waits for [`Action::Resume`].
    pub pauses: Vec<(RunId, usize)>,
    /// What goes wrong.
    pub violation: Violation,
}

/// One of a table's first entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The table.
    pub table: MemberId,
    /// Public.
    pub key: Recipe,
    /// Of the table's type, given like an argument.
    pub value: Recipe,
}

/// A move of the attacker. After it, the run goes on until it waits or ends.
///
/// A run ends early at a false `assume`, at `admit`, and wherever a crate would stop with an error,
/// as when a field of fixed length is given another. What it sent before stays sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Starts a def that has a body.
    Start {
        /// The def.
        def: MemberId,
        /// The session indices, and then the party indices.
        indices: Vec<Index>,
        /// One for each parameter, ghosts too. The application supplies them, so a part whose type
        /// is not public may hold names that the attacker lacks: `Name(n)` for the type `Name(n)`,
        /// or for `Data<[n]>`. A struct, enum or option with such a part must be built by
        /// [`Recipe::Struct`] and its like, or be a part of a [`Recipe::Result`].
        args: Vec<Recipe>,
    },
    /// Gives a message to a run that waits at `input`.
    Deliver {
        /// The run.
        run: RunId,
        /// The attacker must be able to compute it.
        message: Recipe,
    },
    /// Gives a result to a run that waits at a call of a def without a body.
    Answer {
        /// The run.
        run: RunId,
        /// Of that def's result type, given like an argument.
        value: Recipe,
    },
    /// Lets a run go on from one of the [`Plan::pauses`].
    Resume {
        /// The run.
        run: RunId,
    },
}

/// How a value is computed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum Recipe {
    /// These bytes. `()` is no bytes, and a Boolean is `00` or `01`.
    Bytes(Vec<u8>),
    /// A number, as `length` gives. It has no bytes.
    Int(u64),
    /// Random bytes of the attacker's own, which also serve as its private keys. The same `id` and
    /// `length` give the same bytes.
    Fresh { id: u32, length: u64 },
    /// What `run` sent in its output `number`, from 0. The outputs of its callees count.
    Output { run: RunId, number: usize },
    /// What the run returned. The attacker has only the parts that its result type calls public.
    Result(RunId),
    /// The name's value. The attacker has it only if it is corrupt.
    Name(Name),
    /// The public half of a key pair, which the attacker always has.
    PublicKey(Name),
    /// The guess of a [`Violation::Guess`]. Nothing else may hold it.
    Guess,
    /// End to end.
    Concat(Vec<Recipe>),
    /// `length` bytes from `start`, or without a length all that remain.
    Slice { of: Box<Recipe>, start: u64, length: Option<u64> },
    /// A struct, with a recipe for every field, ghosts and constants too.
    Struct { ty: MemberId, fields: Vec<Recipe> },
    /// A value of an enum. `variant` counts in the order of declaration.
    Variant { ty: MemberId, variant: usize, payload: Option<Box<Recipe>> },
    /// `None()`, or `Some` of a value.
    Option(Option<Box<Recipe>>),
    /// A field of the struct `ty`. Bytes are decoded first.
    Field { of: Box<Recipe>, ty: MemberId, field: usize },
    /// The payload of a value of an enum or an option. Of bytes, all but the first.
    Payload(Box<Recipe>),
    /// A primitive, on the arguments that its description lists.
    Apply(Primitive, Vec<Recipe>),
    /// An argument that depends on a secret: `then` if the first byte of `secret` is `byte`.
    IfFirstByte { secret: Name, byte: u8, then: Box<Recipe>, otherwise: Box<Recipe> },
}

/// What anybody can compute. A decryption gives the plaintext, and fails the plan if there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Primitive {
    /// Key, message. The same arguments give the same ciphertext within a plan.
    AEnc,
    /// Key, ciphertext.
    ADec,
    /// Key, message, associated data, nonce.
    AeadEnc,
    /// Key, ciphertext, associated data, nonce.
    AeadDec,
    /// Public key, message. The same arguments give the same ciphertext within a plan.
    PkEnc,
    /// Secret key, ciphertext.
    PkDec,
    /// Key, message.
    Mac,
    /// Signing key, message.
    Sign,
    /// Verification key, message, signature. It gives `01` or `00`.
    Verify,
    /// Public key, and 32 bytes of coins. It gives the ciphertext.
    KemCiphertext,
    /// The same two. It gives that ciphertext's secret.
    KemSecret,
    /// Secret key, ciphertext.
    KemDecaps,
    /// Data.
    Crh,
    /// Two strings. The longer is cut to the shorter.
    Xor,
    /// Element, exponent.
    DhCombine,
    /// Element, exponent. It undoes [`Self::DhCombine`] within the group of prime order.
    DhRoot,
    /// Secret key.
    PublicKey(PublicKey),
    /// Salt, key material, info. It gives a part of the stream.
    Kdf {
        /// The bytes before the part.
        offset: u64,
        /// The bytes in it.
        length: u64,
    },
    /// Data. It gives a number.
    Length,
    /// A `func` that is declared by its arity. The replay takes a hash for it, of
    /// [`crate::model::UNINTERPRETED_LENGTH`] bytes.
    Uninterpreted(MemberId),
}

/// What a plan claims to bring about. Recipes in it are computed after the last action.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum Violation {
    /// `recipe` gives the value of `secret`, which is not corrupt.
    Recovery { secret: Name, recipe: Recipe },
    /// The recipe gives an output of a KDF that its table calls secret.
    DerivedRecovery(Recipe),
    /// The two sides of `test` are equal if [`Recipe::Guess`] is `secret`, which is not corrupt,
    /// and differ if it is random. A guess at a key may only be cut, joined, masked and hashed.
    Guess { secret: Name, test: [Recipe; 2] },
    /// The two sides of `test` are equal if `secret` starts with `byte`. If it does not,
    /// they differ or cannot be computed. This shows a branch or a length that depends on a secret.
    Dependence { secret: Name, byte: u8, test: [Recipe; 2] },
    /// A run reaches the `assert` expression with this span, and it is false.
    Assertion(Span),
    /// A run or a call of this def returns a value that is not of its result type.
    Result(MemberId),
    /// A run reaches the `call` expression with this span, and the callee's `requires` is false or
    /// an argument is not of its type.
    Call(Span),
    /// `st_aead_enc` takes one nonce twice under one secret key.
    NonceReuse,
    /// The goal `id` is false at these indices, sessions first. For a goal of secrecy, `recipe`
    /// gives the secret. That is [`Recipe::Name`] if a rule or a key gives the secret up.
    Goal { id: MemberId, indices: Vec<Index>, recipe: Option<Recipe> },
}

impl Plan {
    /// Every recipe that gives something to a party or shows the violation, and all their parts.
    pub fn recipes(&self) -> Vec<&Recipe> {
        let entries = self.entries.iter().flat_map(|entry| [&entry.key, &entry.value]);
        let moves = self.actions.iter().flat_map(Action::recipes);
        let mut all = Vec::from_iter(entries.chain(moves).chain(self.violation.recipes()));
        let mut next = 0;
        while let Some(&recipe) = all.get(next) {
            all.extend(recipe.parts());
            next += 1;
        }
        all
    }
}

impl Action {
    /// The run that it moves on. `None` for a start.
    pub fn run(&self) -> Option<RunId> {
        match self {
            Self::Start { .. } => None,
            Self::Deliver { run, .. } | Self::Answer { run, .. } | Self::Resume { run } => {
                Some(*run)
            }
        }
    }

    /// What it gives to a party.
    pub fn recipes(&self) -> &[Recipe] {
        match self {
            Self::Start { args, .. } => args,
            Self::Deliver { message: recipe, .. } | Self::Answer { value: recipe, .. } => {
                std::slice::from_ref(recipe)
            }
            Self::Resume { .. } => &[],
        }
    }
}

impl Recipe {
    /// The recipes directly inside it.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Bytes(_)
            | Self::Int(_)
            | Self::Fresh { .. }
            | Self::Output { .. }
            | Self::Result(_)
            | Self::Name(_)
            | Self::PublicKey(_)
            | Self::Guess => Vec::new(),
            Self::Concat(parts) | Self::Struct { fields: parts, .. } | Self::Apply(_, parts) => {
                parts.iter().collect()
            }
            Self::Slice { of, .. } | Self::Field { of, .. } | Self::Payload(of) => vec![of],
            Self::Variant { payload, .. } | Self::Option(payload) => {
                payload.as_deref().into_iter().collect()
            }
            Self::IfFirstByte { then, otherwise, .. } => vec![then, otherwise],
        }
    }

    /// Whether `part` is this recipe, or lies anywhere inside it.
    pub fn mentions(&self, part: &Self) -> bool {
        self == part || self.parts().iter().any(|inner| inner.mentions(part))
    }
}

impl Violation {
    /// What the attacker computes after the last action.
    pub fn recipes(&self) -> &[Recipe] {
        match self {
            Self::Recovery { recipe, .. } | Self::DerivedRecovery(recipe) => {
                std::slice::from_ref(recipe)
            }
            Self::Guess { test, .. } | Self::Dependence { test, .. } => test,
            Self::Goal { recipe, .. } => recipe.as_slice(),
            Self::Assertion(_) | Self::Result(_) | Self::Call(_) | Self::NonceReuse => &[],
        }
    }
}
