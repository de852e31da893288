//! The pure phrases: names, labels, types, propositions and atomic expressions.

use owl_diagnostics::Span;

use super::{Builtin, KeyKind, Kind, LengthConstant, MemberId, NodeId, PublicKey, Var};

/// `<sessions @ parties>`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Indices {
    /// Those before the `@`.
    pub sessions: Vec<Var>,
    /// Those after it.
    pub parties: Vec<Var>,
}

impl Indices {
    /// The session indices, and then the party indices.
    pub fn all(&self) -> impl Iterator<Item = Var> + '_ {
        self.sessions.iter().chain(&self.parties).copied()
    }
}

/// A use of a locality.
#[derive(Clone, Debug, Hash)]
pub struct Locality {
    /// Where it is written.
    pub span: Span,
    /// Its declaration, with aliases followed.
    pub id: MemberId,
    /// Its party indices.
    pub indices: Vec<Var>,
}

/// `kinds; pick`, with `pick` within the row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slice {
    /// The row: the kind of each output of the KDF.
    pub kinds: Vec<Kind>,
    /// The output that is meant, counting from 0.
    pub pick: usize,
}

/// A name: a secret that is drawn at random, or derived from one.
#[derive(Clone, Debug, Hash)]
pub struct NameExpr {
    /// Where it is written.
    pub span: Span,
    /// Its form.
    pub kind: NameKind,
}

/// The forms of name.
#[derive(Clone, Debug, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum NameKind {
    /// `id<indices>[args]`
    Declared { id: MemberId, indices: Indices, args: Vec<Atomic> },
    /// `KDF<slice; ty>(inputs)`. The inputs are salt, key material and info.
    Derived { slice: Slice, ty: Box<NameType>, inputs: Box<[Atomic; 3]> },
}

/// What a name may be used for.
#[derive(Clone, Debug, Hash)]
pub struct NameType {
    /// Where it is written.
    pub span: Span,
    /// Its form.
    pub kind: NameTypeKind,
}

/// The forms of name type. A key's [`Type`] is that of the messages which it protects.
#[derive(Clone, Debug, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum NameTypeKind {
    /// `DH`
    Dh,
    /// `nonce |length|`
    Nonce(LengthConstant),
    /// `enckey T`, `sigkey T` and the like.
    Key(KeyKind, Type),
    /// `st_aead payload aad aad key. condition nonce counter pattern`
    Aead {
        payload: Type,
        aad: Var,
        key: Var,
        condition: Box<Prop>,
        counter: MemberId,
        pattern: Pattern,
    },
    /// `kdf { … }`: a key that serves as the salt.
    Kdf(KdfTable),
    /// `dualkdf { … }`: a key that serves as the key material.
    DualKdf(KdfTable),
    /// `id<indices>(args)`, where `id` is a `nametype`.
    Named { id: MemberId, indices: Indices, args: Vec<Atomic> },
}

/// `pattern counter. nonce`
#[derive(Clone, Debug, Hash)]
pub struct Pattern {
    /// Stands for the counter's bytes.
    pub counter: Var,
    /// The nonce that is made of them.
    pub nonce: Box<Atomic>,
}

/// `{ binders. cases }`: what may be derived from a key.
#[derive(Clone, Debug, Hash)]
pub struct KdfTable {
    /// The other secret input, the info, and the key itself.
    pub binders: [Var; 3],
    /// A selector counts them from 0.
    pub cases: Vec<KdfCase>,
}

/// `<indices> condition -> row`
#[derive(Clone, Debug, Hash)]
pub struct KdfCase {
    /// The indices that it binds.
    pub indices: Vec<Var>,
    /// When it applies. It does not mention the key itself.
    pub condition: Prop,
    /// The name type of each output.
    pub row: Vec<(Strictness, NameType)>,
}

/// What is known of the secrecy of a KDF's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strictness {
    /// `strict`: it is secret if its key is.
    Strict,
    /// `public`: the adversary may know it.
    Public,
    /// Neither.
    Unmarked,
}

/// Which names a value may depend on.
#[derive(Clone, Debug, Hash)]
pub struct Label {
    /// Where it is written.
    pub span: Span,
    /// Its form.
    pub kind: LabelKind,
}

/// The forms of label.
#[derive(Clone, Debug, Hash)]
pub enum LabelKind {
    /// `static`
    Static,
    /// `adv`
    Adv,
    /// `top`
    Top,
    /// `ghost`
    Ghost,
    /// `[name]`
    Name(NameExpr),
    /// `#t#`
    OfType(MemberId),
    /// `L /\ M /\ …`
    Join(Vec<Label>),
    /// `/\_i L`
    Range(Var, Box<Label>),
}

/// The type of a value.
#[derive(Clone, Debug, Hash)]
pub struct Type {
    /// Where it is written.
    pub span: Span,
    /// Its form.
    pub kind: Box<TypeKind>,
}

/// The forms of type.
#[derive(Clone, Debug, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum TypeKind {
    /// `Unit`
    Unit,
    /// `Ghost`
    Ghost,
    /// `Bool<label>`
    Bool(Label),
    /// `Data<content, |length|>`. Without a written length label, it is the content label.
    Data { content: Label, length: Option<Label> },
    /// `Data<content> |length|`
    Sized { content: Label, length: Atomic },
    /// `Const(0x…)`
    Const(Vec<u8>),
    /// `Option T`
    Option(Type),
    /// `Name(name)`
    Name(NameExpr),
    /// `vk(name)`, `dhpk(name)` and the like.
    PublicKey(PublicKey, NameExpr),
    /// `shared_secret(n, m)`
    SharedSecret(NameExpr, NameExpr),
    /// `var : base { fact }`. Also `Lemma`, `SecName` and `PubName`.
    Refined { var: Var, base: Type, fact: Prop },
    /// `if P then T else U`. Also `sec(name)? T`.
    If(Prop, Type, Type),
    /// `exists i. T`
    Exists(Var, Type),
    /// `id<indices>`: a struct, an enum, an abbreviation or an abstract type.
    Named { id: MemberId, indices: Vec<IndexArg> },
}

/// `idx i`, `session i` or `pid i`.
#[derive(Clone, Copy, Debug, Hash)]
pub struct IndexArg {
    /// Its keyword.
    pub role: IndexRole,
    /// The index.
    pub var: Var,
}

/// The keyword of an [`IndexArg`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexRole {
    /// `idx`
    Any,
    /// `session`
    Session,
    /// `pid`
    Party,
}

/// What a quantified variable ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sort {
    /// `idx`
    Index,
    /// `bv`
    Bytes,
}

/// A proposition.
#[derive(Clone, Debug, Hash)]
pub struct Prop {
    /// Where it is written.
    pub span: Span,
    /// Its form.
    pub kind: Box<PropKind>,
}

/// The forms of proposition.
#[derive(Clone, Debug, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum PropKind {
    /// `True`
    True,
    /// `False`
    False,
    /// `!P`. Also `!=`, `!=idx`, `!<=` and `sec(name)`.
    Not(Prop),
    /// `P /\ Q`
    And(Prop, Prop),
    /// `P \/ Q`
    Or(Prop, Prop),
    /// `P ==> Q`
    Implies(Prop, Prop),
    /// `P <==> Q`. It is kept apart from its expansion, which would double in size at each nesting.
    Iff(Prop, Prop),
    /// `a == b`. A value that stands alone is compared with `true`.
    Equal(Atomic, Atomic),
    /// `i =idx j`
    SameIndex(Var, Var),
    /// `L <= M`. Also `corr(name)`.
    Flows(Label, Label),
    /// `let x = a in P`
    Let(Var, Atomic, Prop),
    /// `forall x : sort. P`
    Forall(Sort, Var, Prop),
    /// `exists x : sort. P`
    Exists(Sort, Var, Prop),
    /// `aad(key)[a]`
    Aad(NameExpr, Atomic),
    /// `happened(def<indices>(args))`. The counts need not match the def's.
    Happened { def: MemberId, indices: Indices, args: Vec<Atomic> },
    /// `in_odh(salt, ikm, info)`
    InOdh([Atomic; 3]),
    /// `honest_pk_enc<key>(a)`, or its like for this kind of key.
    Honest(KeyKind, NameExpr, Atomic),
    /// `id<indices>[args]`
    Predicate { id: MemberId, indices: Vec<Var>, args: Vec<Atomic> },
}

/// An atomic expression: a value that is computed without effects.
#[derive(Clone, Debug, Hash)]
pub struct Atomic {
    /// Its number within its declaration.
    pub id: NodeId,
    /// Where it is written.
    pub span: Span,
    /// Its form.
    pub kind: AtomicKind,
}

/// The forms of atomic expression.
#[derive(Clone, Debug, Hash)]
pub enum AtomicKind {
    /// A variable.
    Var(Var),
    /// `()`
    Unit,
    /// `true` or `false`
    Bool(bool),
    /// A decimal number.
    Int(u64),
    /// A hexadecimal constant, or a string.
    Bytes(Vec<u8>),
    /// `|nonce|`
    Length(LengthConstant),
    /// `get(name)`
    Get(Box<NameExpr>),
    /// `get_vk(name)`, or its like for this kind of public key.
    GetPublicKey(PublicKey, Box<NameExpr>),
    /// `gkdf<slice>(salt, ikm, info)`
    Gkdf(Slice, Box<[Atomic; 3]>),
    /// A function or an operator, with as many arguments as it takes.
    Apply(Function, Vec<Atomic>),
}

/// What an atomic expression can apply.
#[derive(Clone, Debug, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum Function {
    /// A built-in function without parameters.
    Builtin(Builtin),
    /// `Some<type T>` or `Some`
    Some(Option<Type>),
    /// `None<type T>` or `None`
    None(Option<Type>),
    /// `dh_combine<name n, name m>`
    DhCombineOf(Box<[NameExpr; 2]>),
    /// A `func` that is declared by its arity.
    Uninterpreted(MemberId),
    /// A defined `func`. Only the total number of indices is known to match: `idx i` goes by the
    /// kind of `i`, which is the checker's to tell.
    Macro(MemberId, Vec<IndexArg>),
    /// The constructor of the struct `ty`.
    ///
    /// In a def's body, this and the next two lack their indices if the checker is to infer them.
    Construct { ty: MemberId, indices: Vec<IndexArg> },
    /// The field of the struct `ty` at position `field`.
    Project { ty: MemberId, field: usize, indices: Vec<IndexArg> },
    /// A constructor of the enum `ty`. `variant` counts in declaration order.
    Variant { ty: MemberId, variant: usize, indices: Vec<IndexArg> },
    /// The test for that variant, such as `Ok?`.
    IsVariant { ty: MemberId, variant: usize },
}
