//! The pure phrases: names, labels, types, propositions and atomic expressions.

use owl_diagnostics::Span;

use super::{MemberId, NodeId, Var};

#[derive(Clone, Debug, Default, Hash)]
pub struct Indices {
    pub sessions: Vec<Var>,
    pub parties: Vec<Var>,
}

impl Indices {
    pub fn all(&self) -> impl Iterator<Item = Var> + '_ {
        self.sessions.iter().chain(&self.parties).copied()
    }
}

#[derive(Clone, Debug, Hash)]
pub struct Locality {
    pub span: Span,
    pub id: MemberId,
    pub indices: Vec<Var>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LengthConstant {
    Nonce,
    EncKey,
    MacKey,
    KdfKey,
    SigKey,
    PkeSk,
    Dh,
    Signature,
    MacLen,
    Crh,
    Group,
    Vk,
    PkePk,
    Tag,
    Counter,
}

impl LengthConstant {
    pub const ALL: [(Self, &'static str); 15] = [
        (Self::Nonce, "nonce"),
        (Self::EncKey, "enckey"),
        (Self::MacKey, "mackey"),
        (Self::KdfKey, "kdfkey"),
        (Self::SigKey, "sigkey"),
        (Self::PkeSk, "pke_sk"),
        (Self::Dh, "DH"),
        (Self::Signature, "signature"),
        (Self::MacLen, "maclen"),
        (Self::Crh, "crh"),
        (Self::Group, "group"),
        (Self::Vk, "vk"),
        (Self::PkePk, "pke_pk"),
        (Self::Tag, "tag"),
        (Self::Counter, "counter"),
    ];

    pub fn spelling(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// One entry of a KDF row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    KdfKey,
    EncKey,
    MacKey,
    Nonce(LengthConstant),
}

impl Kind {
    pub fn length(self) -> LengthConstant {
        match self {
            Self::KdfKey => LengthConstant::KdfKey,
            Self::EncKey => LengthConstant::EncKey,
            Self::MacKey => LengthConstant::MacKey,
            Self::Nonce(length) => length,
        }
    }
}

/// `kinds; pick`, with `pick` within the row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    pub kinds: Vec<Kind>,
    pub pick: usize,
}

#[derive(Clone, Debug, Hash)]
pub struct NameExpr {
    pub span: Span,
    pub kind: NameKind,
}

#[derive(Clone, Debug, Hash)]
pub enum NameKind {
    Declared {
        id: MemberId,
        indices: Indices,
        args: Vec<Atomic>,
    },
    /// The inputs are salt, key material and info.
    Derived {
        slice: Slice,
        ty: Box<NameType>,
        inputs: Box<[Atomic; 3]>,
    },
}

#[derive(Clone, Debug, Hash)]
pub struct NameType {
    pub span: Span,
    pub kind: NameTypeKind,
}

#[derive(Clone, Debug, Hash)]
pub enum NameTypeKind {
    Dh,
    Nonce(LengthConstant),
    EncKey(Type),
    MacKey(Type),
    PkeKey(Type),
    SigKey(Type),
    Aead { payload: Type, aad: Var, key: Var, condition: Box<Prop>, counter: MemberId, pattern: Pattern },
    Kdf(KdfTable),
    DualKdf(KdfTable),
    Named { id: MemberId, indices: Indices, args: Vec<Atomic> },
}

/// `pattern counter. nonce`
#[derive(Clone, Debug, Hash)]
pub struct Pattern {
    pub counter: Var,
    pub nonce: Box<Atomic>,
}

#[derive(Clone, Debug, Hash)]
pub struct KdfTable {
    /// The other secret input, the info, and the key itself.
    pub binders: [Var; 3],
    pub cases: Vec<KdfCase>,
}

#[derive(Clone, Debug, Hash)]
pub struct KdfCase {
    pub indices: Vec<Var>,
    pub condition: Prop,
    pub row: Vec<(Strictness, NameType)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strictness {
    Strict,
    Public,
    Unmarked,
}

#[derive(Clone, Debug, Hash)]
pub struct Label {
    pub span: Span,
    pub kind: LabelKind,
}

#[derive(Clone, Debug, Hash)]
pub enum LabelKind {
    Static,
    Adv,
    Top,
    Ghost,
    Name(NameExpr),
    /// `#t#`
    OfType(MemberId),
    Join(Vec<Label>),
    /// `/\_i L`
    Range(Var, Box<Label>),
}

#[derive(Clone, Debug, Hash)]
pub struct Type {
    pub span: Span,
    pub kind: Box<TypeKind>,
}

#[derive(Clone, Debug, Hash)]
pub enum TypeKind {
    Unit,
    Ghost,
    Bool(Label),
    /// Without a written length label, it is the content label.
    Data {
        content: Label,
        length: Option<Label>,
    },
    Sized {
        content: Label,
        length: Atomic,
    },
    Const(Vec<u8>),
    Option(Type),
    Name(NameExpr),
    Vk(NameExpr),
    EncPk(NameExpr),
    DhPk(NameExpr),
    SharedSecret(NameExpr, NameExpr),
    Refined {
        var: Var,
        base: Type,
        fact: Prop,
    },
    If(Prop, Type, Type),
    Exists(Var, Type),
    /// A struct, an enum, an abbreviation or an abstract type.
    Named {
        id: MemberId,
        indices: Vec<IndexArg>,
    },
}

/// `idx i`, `session i` or `pid i`.
#[derive(Clone, Copy, Debug, Hash)]
pub struct IndexArg {
    pub role: IndexRole,
    pub var: Var,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexRole {
    Any,
    Session,
    Party,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Index,
    Bytes,
}

#[derive(Clone, Debug, Hash)]
pub struct Prop {
    pub span: Span,
    pub kind: Box<PropKind>,
}

#[derive(Clone, Debug, Hash)]
pub enum PropKind {
    True,
    False,
    Not(Prop),
    And(Prop, Prop),
    Or(Prop, Prop),
    Implies(Prop, Prop),
    /// Kept apart from its expansion, which would double in size at each nesting.
    Iff(Prop, Prop),
    Equal(Atomic, Atomic),
    SameIndex(Var, Var),
    Flows(Label, Label),
    Let(Var, Atomic, Prop),
    Forall(Sort, Var, Prop),
    Exists(Sort, Var, Prop),
    Aad(NameExpr, Atomic),
    /// The counts need not match the def's.
    Happened {
        def: MemberId,
        indices: Indices,
        args: Vec<Atomic>,
    },
    InOdh([Atomic; 3]),
    HonestPkEnc(NameExpr, Atomic),
    Predicate {
        id: MemberId,
        indices: Vec<Var>,
        args: Vec<Atomic>,
    },
}

#[derive(Clone, Debug, Hash)]
pub struct Atomic {
    pub id: NodeId,
    pub span: Span,
    pub kind: AtomicKind,
}

#[derive(Clone, Debug, Hash)]
pub enum AtomicKind {
    Var(Var),
    Unit,
    Bool(bool),
    Int(u64),
    Bytes(Vec<u8>),
    Length(LengthConstant),
    Get(Box<NameExpr>),
    GetVk(Box<NameExpr>),
    GetEncPk(Box<NameExpr>),
    Gkdf(Slice, Box<[Atomic; 3]>),
    Apply(Function, Vec<Atomic>),
}

#[derive(Clone, Debug, Hash)]
pub enum Function {
    Builtin(Builtin),
    /// `Some<type T>` or `Some`
    Some(Option<Type>),
    /// `None<type T>` or `None`
    None(Option<Type>),
    /// `dh_combine<name n, name m>`
    DhCombineOf(Box<[NameExpr; 2]>),
    Uninterpreted(MemberId),
    /// Only the total number of indices is known to match: `idx i` goes by the kind of `i`, which is the checker's to tell.
    Macro(MemberId, Vec<IndexArg>),
    Construct {
        ty: MemberId,
        indices: Vec<IndexArg>,
    },
    Project {
        ty: MemberId,
        field: usize,
        indices: Vec<IndexArg>,
    },
    /// `variant` counts in declaration order.
    Variant {
        ty: MemberId,
        variant: usize,
        indices: Vec<IndexArg>,
    },
    IsVariant {
        ty: MemberId,
        variant: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// `&&`
    And,
    /// `&&&`
    BothFacts,
    /// `!`
    Not,
    Plus,
    Mult,
    Concat,
    Zero,
    Xor,
    Crh,
    CipherLen,
    PkCipherLen,
    Length,
    Eq,
    CheckNonce,
    IsGroupElem,
    IsSome,
    IsNone,
    Vk,
    EncPk,
    DhPk,
    DhCombine,
}
