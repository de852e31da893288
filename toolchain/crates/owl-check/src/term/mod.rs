//! The checker's own form of values, names, labels, propositions and types.
//!
//! All of them are one shared, interned tree, so that `==` is equality up to the names of bound variables and costs
//! one comparison. Bound variables are de Bruijn indices; a variable of the context is its position there. Macros,
//! name abbreviations, `nametype`s and transparent variables are already unfolded.

mod build;
mod print;
mod subst;

pub use print::Printer;

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex};

use owl_resolve::ir::{BodyId, Builtin, LengthConstant, MemberId, Slice, Sort, Strictness};
use owl_smt::{Fingerprint, Key};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VarKind {
    Value,
    Session,
    Party,
    GhostIndex,
}

/// The comment on a former lists its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Free(u32, VarKind),
    Bound(u32),
    /// body, under this many binders
    Bind(u32),
    List,

    // Values. `params` is a list of types, names or indices that the logic ignores.
    UnitValue,
    BoolValue(bool),
    Int(u64),
    Bytes(Arc<[u8]>),
    Length(LengthConstant),
    /// name
    Get,
    GetVk,
    GetEncPk,
    /// salt, key material, info
    Gkdf(Arc<Slice>),
    /// params, arguments…
    Apply(Func),
    /// An enum or option: what follows its tag.
    Payload,

    // Names.
    /// indices…
    Declared(MemberId),
    /// name type, salt, key material, info
    Derived(Arc<Slice>),

    // Name types.
    Dh,
    Nonce(LengthConstant),
    /// payload
    Key(KeyKind),
    /// payload, condition on the associated data and the key, nonce pattern
    Aead(MemberId),
    /// A list of cases, under the three binders of a table. Each case is a `Case` under its indices.
    Kdf,
    DualKdf,
    /// condition, outputs…
    Case,
    /// name type
    Output(Strictness),

    // Labels. `static` is the empty join.
    Adv,
    Top,
    GhostLabel,
    /// name
    LabelOf,
    TypeLabel(MemberId),
    /// atoms…, sorted
    Join,
    /// an atom, under a binder
    Range(Sort),

    // Propositions.
    True,
    False,
    Not,
    And,
    Or,
    Implies,
    Equal,
    SameIndex,
    /// two values that HKDF may take for one salt
    SameSalt,
    /// atom, label
    Flows,
    Forall(Sort),
    Exists(Sort),
    /// list of indices, list of arguments
    Happened(MemberId),
    Predicate(MemberId),
    InOdh(BodyId),
    /// name, ciphertext
    HonestPkEnc,
    Constant,
    /// name: it is random, as a derived name is once a secret key has made it
    Drawn,
    /// value: it starts with the tag of this number
    HasTag(usize),
    /// value: it starts with one of this many tags
    Tagged(usize),
    /// value: says nothing, but lets the solver's triggers see the term
    Mention,

    // Types.
    Unit,
    Ghost,
    Admit,
    /// label
    Bool,
    /// content label, length label
    Data,
    /// content label, length
    Sized,
    /// bytes
    Const,
    Option,
    /// name
    Name,
    Vk,
    EncPk,
    DhPk,
    SharedSecret,
    /// base, fact under a binder
    Refined,
    /// condition, then, else
    If,
    /// type under a binder
    Packed,
    /// indices…
    Named(MemberId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Func {
    Builtin(Builtin),
    Some,
    None,
    Uninterpreted(MemberId),
    Construct(MemberId),
    Project(MemberId, usize),
    Variant(MemberId, usize),
    IsVariant(MemberId, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyKind {
    Enc,
    Mac,
    Pke,
    Sig,
}

struct Node {
    op: Op,
    args: Box<[Term]>,
    /// Of the structure alone, so that any order based on it is the same in every run.
    hash: u64,
    loose: u32,
    level: u32,
    depth: u32,
    size: u32,
    has_values: bool,
}

#[derive(Clone, Copy)]
pub struct Term(&'static Node);

type Shard = Mutex<FxHashMap<u64, Vec<Term>>>;

/// Terms are never freed. Checking an edited program again makes mostly the same ones.
static INTERNED: LazyLock<[Shard; 16]> = LazyLock::new(Default::default);

impl Term {
    /// Builds exactly this term. Labels and flows have their own constructors, which normalise.
    pub fn new(op: Op, args: &[Term]) -> Term {
        let hash = FxBuildHasher.hash_one((&op, args));
        let mut shard = INTERNED[(hash >> 32) as usize % 16].lock().expect("interning does not panic");
        let bucket = shard.entry(hash).or_default();
        if let Some(&term) = bucket.iter().find(|term| term.view() == (&op, args)) {
            return term;
        }
        let most = |measure: fn(&Node) -> u32| args.iter().map(|arg| measure(arg.0)).max().unwrap_or(0);
        let loose = match op {
            Op::Bound(index) => index + 1,
            Op::Bind(count) => most(|node| node.loose).saturating_sub(count),
            _ => most(|node| node.loose),
        };
        let is_shared = loose == 0 && matches!(op, Op::Apply(_) | Op::Gkdf(_));
        let term = Term(Box::leak(Box::new(Node {
            level: if let Op::Free(level, _) = op { level + 1 } else { most(|node| node.level) },
            depth: most(|node| node.depth) + 1,
            size: if is_shared { 1 } else { args.iter().fold(1, |sum: u32, arg| sum.saturating_add(arg.0.size)) },
            has_values: matches!(op, Op::Free(_, VarKind::Value)) || args.iter().any(|arg| arg.0.has_values),
            args: args.into(),
            op,
            hash,
            loose,
        })));
        bucket.push(term);
        term
    }

    pub fn op(self) -> &'static Op {
        &self.0.op
    }

    pub fn args(self) -> &'static [Term] {
        &self.0.args
    }

    pub fn view(self) -> (&'static Op, &'static [Term]) {
        (self.op(), self.args())
    }

    pub fn is(self, op: &Op) -> bool {
        self.op() == op
    }

    /// The arguments, if this applies the given built-in function.
    pub fn builtin(self, builtin: Builtin) -> Option<&'static [Term]> {
        self.is(&Op::Apply(Func::Builtin(builtin))).then(|| &self.args()[1..])
    }

    /// Whether no variable bound further out occurs.
    pub fn is_closed(self) -> bool {
        self.0.loose == 0
    }

    /// How long a context must be to hold all its variables.
    pub fn level(self) -> usize {
        self.0.level as usize
    }

    /// Whether a value variable of the context occurs.
    pub fn has_values(self) -> bool {
        self.0.has_values
    }

    /// Whether walking it could exhaust the stack, or take exponential time.
    pub fn is_too_large(self) -> bool {
        self.0.depth > 100_000 || self.0.size > 1_000_000
    }

    /// A SHA-256 of the structure.
    fn digest(self, known: &mut FxHashMap<Term, Key>) -> Key {
        if let Some(&digest) = known.get(&self) {
            return digest;
        }
        let args: Vec<_> = self.args().iter().map(|arg| arg.digest(known)).collect();
        *known.entry(self).or_insert(Fingerprint::of(&(self.op(), args)))
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

/// As its digest, for the proof cache.
impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        static DIGESTS: LazyLock<Mutex<FxHashMap<Term, Key>>> = LazyLock::new(Mutex::default);
        let digest = self.digest(&mut DIGESTS.lock().expect("hashing does not panic"));
        digest.serialize(serializer)
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}{:?}", self.op(), self.args())
    }
}
