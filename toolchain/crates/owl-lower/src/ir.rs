//! The lowered program. Every name in it is already a distinct Rust identifier.

use std::collections::{BTreeMap, HashMap};

use owl_diagnostics::Span;
use owl_layout::{Size, tag_at};
use owl_resolve::ir::{Keyword, MemberId, PublicKey};

pub use crate::operators::{Effect, Primitive};
pub use crate::wire::{Piece, Subject, nested_pairs};
use crate::{Names, Suite};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Also that of ghost values.
    Unit,
    /// Always public. A secret boolean is one secret byte.
    Bool,
    Int,
    /// `length` fixes the layout on the wire. It is checked when a value is encoded, and never
    /// assumed.
    Bytes {
        secret: bool,
        length: Option<u64>,
    },
    Option(Box<Format>),
    /// The payload of a bare `None()`.
    Never,
    Named(TypeId),
    Pair(Box<[Format; 2]>),
    Address,
}

impl Format {
    pub const PUBLIC: Self = Self::Bytes { secret: false, length: None };
    pub const SECRET: Self = Self::Bytes { secret: true, length: None };

    pub fn sized(secret: bool, length: u64) -> Self {
        Self::Bytes { secret, length: Some(length) }
    }

    pub fn option(self) -> Self {
        Self::Option(Box::new(self))
    }

    pub fn length(&self) -> Option<u64> {
        if let Self::Bytes { length, .. } = self { *length } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct TypeDef {
    pub member: MemberId,
    pub name: String,
    pub shape: Shape,
    /// Of its encodings.
    pub size: Size,
    /// An application knows it only with a stamp.
    pub is_proved: bool,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Struct(Vec<Field>),
    /// In the order of their tags, which count from 1.
    Enum(Vec<Variant>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub owl_name: String,
    pub name: String,
    pub content: Content,
}

/// What a field or a payload holds.
pub type Content = owl_layout::Content<Format>;

#[derive(Clone, Debug)]
pub struct Variant {
    pub owl_name: String,
    pub name: String,
    pub content: Content,
}

/// A pure expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Local(Local),
    Unit,
    Bool(bool),
    Int(u64),
    Bytes(Vec<u8>),
    Compound(Head, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// Public bytes as secret ones.
    Hide,
    Product(Product),
    /// With one operand if the case stores a payload.
    Case(Case),
    Primitive(Primitive),
    Apply(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Product {
    Pair,
    /// Its stored fields.
    Struct(TypeId),
}

/// A case of an enum or, without `of`, of an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub of: Option<TypeId>,
    pub tag: u8,
}

impl Case {
    pub const NONE: Self = Self { of: None, tag: tag_at(owl_layout::NONE) };
    pub const SOME: Self = Self { of: None, tag: tag_at(owl_layout::SOME) };
}

impl Head {
    pub fn of(self, operands: impl Into<Vec<Term>>) -> Term {
        Term::Compound(self, operands.into())
    }
}

impl Primitive {
    pub fn of(self, operands: impl Into<Vec<Term>>) -> Term {
        Head::Primitive(self).of(operands)
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Let(Local, Term),
    Unpack(Product, Vec<Local>, Term),
    Effect(Local, Effect, Vec<Term>),
    Call(Local, FunctionId, Vec<Term>),
    /// A branch whose arms join again.
    Join(Local, Branch),
}

#[derive(Clone, Debug)]
pub struct Block<Leaf = Term> {
    pub statements: Vec<Statement>,
    pub end: End<Leaf>,
}

#[derive(Clone, Debug)]
pub enum End<Leaf = Term> {
    Return(Span, Leaf),
    Branch(Branch<Leaf>),
}

/// The arms are `true` and then `false`, or every case in the order of its tag.
#[derive(Clone, Debug)]
pub struct Branch<Leaf = Term> {
    pub span: Span,
    pub subject: Term,
    pub arms: Vec<Arm<Leaf>>,
}

#[derive(Clone, Debug)]
pub struct Arm<Leaf = Term> {
    /// The case and its stored payload; `None` in an `if`.
    pub case: Option<(Case, Option<Local>)>,
    /// Runs when decoding or a guard fails. It matters to reports alone.
    pub is_failure: bool,
    pub body: Block<Leaf>,
}

impl Term {
    /// The position of the slot that this term selects from.
    pub(crate) fn slot_number(&self) -> Option<usize> {
        match self {
            Self::Int(number) => Some(*number as usize),
            Self::Compound(_, operands) => operands.first()?.slot_number(),
            _ => None,
        }
    }

    /// Calls `visit` on this term and on every term inside it.
    pub fn each(&self, visit: &mut impl FnMut(&Term)) {
        visit(self);
        if let Self::Compound(_, operands) = self {
            operands.iter().for_each(|operand| operand.each(visit));
        }
    }
}

impl Block {
    /// The test, if the block is nothing but an `if`: after an `else`, it needs no braces.
    pub fn as_bare_if(&self) -> Option<&Branch> {
        let End::Branch(branch) = &self.end else { return None };
        (self.statements.is_empty() && branch.arms[0].case.is_none()).then_some(branch)
    }

    /// Calls `visit` on every statement, at any depth.
    pub fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        for statement in &self.statements {
            visit(statement);
            if let StatementKind::Join(_, branch) = &statement.kind {
                branch.arms.iter().for_each(|arm| arm.body.each(visit));
            }
        }
        if let End::Branch(branch) = &self.end {
            branch.arms.iter().for_each(|arm| arm.body.each(visit));
        }
    }
}

#[derive(Clone, Debug)]
pub struct LocalInfo {
    pub name: String,
    /// What `name` was made from. The specification has fewer names to keep clear of.
    pub wish: String,
    /// Whether the program gave it that name.
    pub is_named: bool,
    pub format: Format,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub span: Span,
    pub role: Role,
    pub locals: Vec<LocalInfo>,
    pub params: Vec<Local>,
    pub result: Format,
    pub body: Block,
    /// Terms that are a `func` written out, with that `func`. It only helps to name them.
    pub funcs: HashMap<Term, MemberId>,
}

impl Function {
    pub fn name_of(&self, local: Local) -> &str {
        &self.locals[local.0].name
    }

    pub fn format_of(&self, local: Local) -> &Format {
        &self.locals[local.0].format
    }

    /// Its specification is a value, and not a tree.
    pub fn is_pure(&self) -> bool {
        matches!(self.role, Role::Codec(..))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its first `indices` parameters are indices.
    Def { member: MemberId, indices: usize },
    /// Pure.
    Codec(Codec, Subject),
    /// Computes what this pure decoder does, on secret bytes, releasing the tags and public fields
    /// as it goes.
    SecretDecoder(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Codec {
    /// Whether each part has the length that the format gives it.
    Fits,
    Encode,
    /// The value at the front of some bytes, and the rest.
    Parse,
    /// The value that takes up all the bytes.
    Decode,
}

/// A name, counter, table, host function or locality. `Primitive::Slot` takes its position.
#[derive(Clone, Debug)]
pub struct Slot {
    pub member: MemberId,
    pub path: String,
    pub kind: SlotKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// A fresh name belongs to one session of one party, which draws it.
    Name {
        key: Keyword,
        length: u64,
        is_fresh: bool,
    },
    PublicKey(PublicKey),
    Counter {
        in_session: bool,
    },
    Table(Format),
    Host {
        params: Vec<(String, Format)>,
        result: Format,
    },
    Locality,
}

/// A locality, with what its defs use.
#[derive(Clone, Debug)]
pub struct Party {
    pub member: MemberId,
    pub name: String,
    pub slot: usize,
    /// The fields of its configuration that hold its own indices.
    pub indices: Vec<String>,
    pub uses: Vec<SlotUse>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct SlotUse {
    pub slot: usize,
    pub name: String,
    /// How many indices select a value. The party's own are not among them.
    pub sessions: usize,
    pub peers: usize,
}

/// A def. Its parameters are the party's own indices, its sessions, its peers, and then its values.
#[derive(Clone, Debug)]
pub struct Entry {
    pub function: FunctionId,
    pub sessions: usize,
    pub peers: usize,
    pub has_requirement: bool,
    pub guards: Guards,
}

/// What stands between an application and a def. Positions count among the def's indices, or among
/// its values.
#[derive(Clone, Debug, Default)]
pub struct Guards {
    /// Otherwise only other defs may call it.
    pub is_open: bool,
    pub tests: Vec<Test>,
    /// The position of a value, what its type is in words, and what its stamp must claim.
    pub needs: Vec<(usize, String, Vec<Claim>)>,
    /// The stamp of the result, if it gets one, under this many `options`.
    pub gives: Option<Vec<Claim>>,
    pub options: usize,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub text: String,
    pub condition: Guard,
}

/// An `Operand` of the runtime, or a field of one.
#[derive(Clone, Debug)]
pub enum Guard {
    Node(&'static str, Vec<Guard>),
    List(Vec<Guard>),
    Number(u64),
    Slot(usize),
    Algorithm(String),
    Function(Primitive),
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub id: usize,
    pub indices: Vec<Index>,
    pub path: Vec<usize>,
}

/// Each case is named as in the runtime.
#[derive(Clone, Copy, Debug)]
pub enum Index {
    Session(usize),
    Party(usize),
    Some,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub suite: Suite,
    pub types: Vec<TypeDef>,
    /// A function comes after all that it calls.
    pub functions: Vec<Function>,
    pub slots: Vec<Slot>,
    pub parties: Vec<Party>,
    /// Of a table's first entries, or of a host function's answer.
    pub tests: BTreeMap<MemberId, Test>,
    /// The names that no local may have.
    pub taken: Names,
}

impl Unit {
    pub fn rust_type(&self, format: &Format) -> String {
        match format {
            Format::Unit | Format::Never => "()".into(),
            Format::Bool => "bool".into(),
            Format::Int => "u64".into(),
            Format::Bytes { secret: true, .. } => "Secret".into(),
            Format::Bytes { secret: false, .. } => "Public".into(),
            Format::Option(payload) => format!("Option<{}>", self.rust_type(payload)),
            Format::Named(id) => self.types[id.0].name.clone(),
            Format::Pair(parts) => {
                format!("({}, {})", self.rust_type(&parts[0]), self.rust_type(&parts[1]))
            }
            Format::Address => "Address".into(),
        }
    }

    /// The fields that a struct has in memory.
    pub fn stored_fields(&self, id: TypeId) -> Vec<(&str, &Format)> {
        let Shape::Struct(fields) = &self.types[id.0].shape else { return Vec::new() };
        fields.iter().filter_map(|field| Some((&*field.name, field.content.stored()?))).collect()
    }
}
