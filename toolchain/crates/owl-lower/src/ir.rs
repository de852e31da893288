//! The lowered program. Every name in it is already a distinct Rust identifier.

use std::collections::{BTreeMap, HashMap};

use owl_diagnostics::Span;
use owl_layout::{Size, tag_at};
use owl_resolve::ir::{Keyword, MemberId, PublicKey};

pub use crate::operators::{Effect, Primitive};
pub use crate::wire::{Piece, Subject, nested_pairs};
use crate::{Names, Suite};

/// A position in [`Unit::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub usize);

/// A position in [`Unit::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// A position in [`Function::locals`]. Each is bound once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(pub usize);

/// What a value is at run time, and whether it is secret.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Also that of ghost values.
    Unit,
    /// Always public. A secret boolean is one secret byte.
    Bool,
    /// A machine word.
    Int,
    /// `length` fixes the layout on the wire. It is checked when a value is encoded, and never
    /// assumed.
    Bytes {
        /// Whether only a primitive or a release may look at it.
        secret: bool,
        /// In bytes, if its type fixes it.
        length: Option<u64>,
    },
    /// With this payload.
    Option(Box<Format>),
    /// The payload of a bare `None()`.
    Never,
    /// A struct or an enum.
    Named(TypeId),
    /// Two values at once, such as a message and its origin.
    Pair(Box<[Format; 2]>),
    /// Where a message comes from or goes to.
    Address,
}

impl Format {
    /// Public bytes of any length.
    pub const PUBLIC: Self = Self::Bytes { secret: false, length: None };
    /// Secret bytes of any length.
    pub const SECRET: Self = Self::Bytes { secret: true, length: None };

    /// Exactly `length` bytes.
    pub fn sized(secret: bool, length: u64) -> Self {
        Self::Bytes { secret, length: Some(length) }
    }

    /// An option with this payload.
    pub fn option(self) -> Self {
        Self::Option(Box::new(self))
    }

    /// The fixed length, if this is a string that has one.
    pub fn length(&self) -> Option<u64> {
        if let Self::Bytes { length, .. } = self { *length } else { None }
    }
}

/// A struct or an enum of the program.
#[derive(Clone, Debug)]
pub struct TypeDef {
    /// Its declaration.
    pub member: MemberId,
    /// In Rust.
    pub name: String,
    /// Its fields or cases.
    pub shape: Shape,
    /// Of its encodings.
    pub size: Size,
    /// An application knows it only with a stamp.
    pub is_proved: bool,
}

/// What a type is made of.
#[derive(Clone, Debug)]
pub enum Shape {
    /// In the order of their declaration, which is that of the wire.
    Struct(Vec<Field>),
    /// In the order of their tags, which count from 1.
    Enum(Vec<Variant>),
}

/// A field of a struct.
#[derive(Clone, Debug)]
pub struct Field {
    /// As the program spells it.
    pub owl_name: String,
    /// In Rust.
    pub name: String,
    /// What it holds.
    pub content: Content,
}

/// What a field or a payload holds.
pub type Content = owl_layout::Content<Format>;

/// A case of an enum.
#[derive(Clone, Debug)]
pub struct Variant {
    /// As the program spells it.
    pub owl_name: String,
    /// In Rust.
    pub name: String,
    /// Its payload.
    pub content: Content,
}

/// A pure expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A variable.
    Local(Local),
    /// `()`, which also stands for a ghost.
    Unit,
    /// A constant.
    Bool(bool),
    /// A constant.
    Int(u64),
    /// A public constant.
    Bytes(Vec<u8>),
    /// Something applied to operands.
    Compound(Head, Vec<Term>),
}

/// What a compound term does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// Public bytes as secret ones.
    Hide,
    /// Puts them together.
    Product(Product),
    /// With one operand if the case stores a payload.
    Case(Case),
    /// Calls the runtime.
    Primitive(Primitive),
    /// Calls a codec.
    Apply(FunctionId),
}

/// A value with several parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Product {
    /// Two values.
    Pair,
    /// Its stored fields.
    Struct(TypeId),
}

/// A case of an enum or, without `of`, of an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// The enum.
    pub of: Option<TypeId>,
    /// Its byte on the wire.
    pub tag: u8,
}

impl Case {
    /// `None`
    pub const NONE: Self = Self { of: None, tag: tag_at(owl_layout::NONE) };
    /// `Some`
    pub const SOME: Self = Self { of: None, tag: tag_at(owl_layout::SOME) };
}

impl Head {
    /// The term with these operands.
    pub fn of(self, operands: impl Into<Vec<Term>>) -> Term {
        Term::Compound(self, operands.into())
    }
}

impl Primitive {
    /// The call with these operands. The printers add the suite's algorithm.
    pub fn of(self, operands: impl Into<Vec<Term>>) -> Term {
        Head::Primitive(self).of(operands)
    }
}

/// One step of a block.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The Owl code that it comes from.
    pub span: Span,
    /// What it does.
    pub kind: StatementKind,
}

/// Each binds the locals that it names.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// Computes a term.
    Let(Local, Term),
    /// Takes a product apart.
    Unpack(Product, Vec<Local>, Term),
    /// Performs an effect, and binds its answer.
    Effect(Local, Effect, Vec<Term>),
    /// Calls a function that has effects.
    Call(Local, FunctionId, Vec<Term>),
    /// A branch whose arms join again.
    Join(Local, Branch),
}

/// Statements, and then a result or a branch. Only the lowering uses a `Leaf` other than a term.
#[derive(Clone, Debug)]
pub struct Block<Leaf = Term> {
    /// In the order in which they run.
    pub statements: Vec<Statement>,
    /// What follows them.
    pub end: End<Leaf>,
}

/// How a block ends.
#[derive(Clone, Debug)]
pub enum End<Leaf = Term> {
    /// With this result.
    Return(Span, Leaf),
    /// With a branch whose arms do not join.
    Branch(Branch<Leaf>),
}

/// The arms are `true` and then `false`, or every case in the order of its tag.
#[derive(Clone, Debug)]
pub struct Branch<Leaf = Term> {
    /// The Owl code that it comes from.
    pub span: Span,
    /// A boolean, an option or an enum.
    pub subject: Term,
    /// There is at least one.
    pub arms: Vec<Arm<Leaf>>,
}

/// One outcome of a branch.
#[derive(Clone, Debug)]
pub struct Arm<Leaf = Term> {
    /// The case and its stored payload; `None` in an `if`.
    pub case: Option<(Case, Option<Local>)>,
    /// Runs when decoding or a guard fails. It matters to reports alone.
    pub is_failure: bool,
    /// What runs then.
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

/// What is known of a variable.
#[derive(Clone, Debug)]
pub struct LocalInfo {
    /// In Rust.
    pub name: String,
    /// What `name` was made from. The specification has fewer names to keep clear of.
    pub wish: String,
    /// Whether the program gave it that name.
    pub is_named: bool,
    /// Of its value.
    pub format: Format,
}

/// A def or a codec. It has a namesake in the specification and in the code.
#[derive(Clone, Debug)]
pub struct Function {
    /// In Rust.
    pub name: String,
    /// The Owl code that it comes from.
    pub span: Span,
    /// What it is for.
    pub role: Role,
    /// Every variable, the parameters too.
    pub locals: Vec<LocalInfo>,
    /// Without the ghosts.
    pub params: Vec<Local>,
    /// What it gives.
    pub result: Format,
    /// What it does.
    pub body: Block,
    /// Terms that are a `func` written out, with that `func`. It only helps to name them.
    pub funcs: HashMap<Term, MemberId>,
}

impl Function {
    /// A variable's name in Rust.
    pub fn name_of(&self, local: Local) -> &str {
        &self.locals[local.0].name
    }

    /// A variable's format.
    pub fn format_of(&self, local: Local) -> &Format {
        &self.locals[local.0].format
    }

    /// Its specification is a value, and not a tree.
    pub fn is_pure(&self) -> bool {
        matches!(self.role, Role::Codec(..))
    }
}

/// What a function is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its first `indices` parameters are indices.
    Def {
        /// Its declaration.
        member: MemberId,
        /// How many indices it has.
        indices: usize,
    },
    /// Pure.
    Codec(Codec, Subject),
    /// Computes what this pure decoder does, on secret bytes, releasing the tags and public fields
    /// as it goes.
    SecretDecoder(FunctionId),
}

/// One of the functions between a value and its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Codec {
    /// Whether each part has the length that the format gives it.
    Fits,
    /// The bytes of a value.
    Encode,
    /// The value at the front of some bytes, and the rest.
    Parse,
    /// The value that takes up all the bytes.
    Decode,
}

/// A name, counter, table, host function or locality. `Primitive::Slot` takes its position.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Its declaration.
    pub member: MemberId,
    /// As the program spells it.
    pub path: String,
    /// What it holds.
    pub kind: SlotKind,
}

/// What a slot holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// A fresh name belongs to one session of one party, which draws it.
    Name {
        /// The keyword of its name type.
        key: Keyword,
        /// In bytes.
        length: u64,
        /// Whether it is drawn, and not configured.
        is_fresh: bool,
    },
    /// The public half of a name.
    PublicKey(PublicKey),
    /// A count.
    Counter {
        /// Whether each session has its own.
        in_session: bool,
    },
    /// Entries of this format.
    Table(Format),
    /// Nothing. The slot names the tickets that a def, a counter or a table has spent.
    Spent,
    /// A function that the application supplies.
    Host {
        /// Each with its name in Rust.
        params: Vec<(String, Format)>,
        /// Of its answer.
        result: Format,
    },
    /// Nothing. The slot names a party that messages can be sent to.
    Locality,
}

/// A locality, with what its defs use.
#[derive(Clone, Debug)]
pub struct Party {
    /// Its declaration.
    pub member: MemberId,
    /// Of its module in Rust.
    pub name: String,
    /// The position of the slot that addresses it.
    pub slot: usize,
    /// The fields of its configuration that hold its own indices.
    pub indices: Vec<String>,
    /// The slots that its defs read or write.
    pub uses: Vec<SlotUse>,
    /// Its defs.
    pub entries: Vec<Entry>,
}

/// A slot, as one party sees it.
#[derive(Clone, Debug)]
pub struct SlotUse {
    /// Its position in [`Unit::slots`].
    pub slot: usize,
    /// Of its field in the party's configuration, or of its method in the host.
    pub name: String,
    /// How many indices select a value. The party's own are not among them.
    pub sessions: usize,
    /// As `sessions`, for the indices of other parties.
    pub peers: usize,
}

/// A def. Its parameters are the party's own indices, its sessions, its peers, and then its values.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its body.
    pub function: FunctionId,
    /// How many session indices it has.
    pub sessions: usize,
    /// How many indices of other parties it has.
    pub peers: usize,
    /// Whether it has a `requires`.
    pub has_requirement: bool,
    /// The goals that speak of its returns, in words.
    pub goals: Vec<String>,
    /// What is enforced before it runs.
    pub guards: Guards,
}

/// What stands between an application and a def. Positions count among the def's indices, or among
/// its values.
#[derive(Clone, Debug, Default)]
pub struct Guards {
    /// Otherwise only other defs may call it.
    pub is_open: bool,
    /// What its arguments must pass.
    pub tests: Vec<Test>,
    /// The position of a value, what its type is in words, and what its stamp must claim.
    pub needs: Vec<(usize, String, Vec<Claim>)>,
    /// The stamp of the result, if it gets one, under this many `options`.
    pub gives: Option<Vec<Claim>>,
    /// How many `Option`s lie around the stamped value.
    pub options: usize,
}

/// A condition that the runtime evaluates on values from the application.
#[derive(Clone, Debug)]
pub struct Test {
    /// What the error says if it is false.
    pub text: String,
    /// It gives one byte.
    pub condition: Guard,
}

/// An `Operand` of the runtime, or a field of one.
#[derive(Clone, Debug)]
pub enum Guard {
    /// The case with this name, and its fields.
    Node(&'static str, Vec<Guard>),
    /// A slice.
    List(Vec<Guard>),
    /// A count, a position or a byte.
    Number(u64),
    /// By its position in [`Unit::slots`].
    Slot(usize),
    /// As Rust, such as `Hash::Sha256`.
    Algorithm(String),
    /// A function of the runtime, by name.
    Function(Primitive),
}

/// Something that a type says of a value, and that no test can show. A stamp carries it.
#[derive(Clone, Debug)]
pub struct Claim {
    /// Equal for two claims that say the same.
    pub id: usize,
    /// Those that the type mentions.
    pub indices: Vec<Index>,
    /// From the whole value to the part that it speaks of.
    pub path: Vec<usize>,
}

/// Each case is named as in the runtime.
#[derive(Clone, Copy, Debug)]
pub enum Index {
    /// The def's index in this position, which is a session's.
    Session(usize),
    /// The same, for a party's.
    Party(usize),
    /// The type says only that there is one.
    Some,
}

/// A whole program, lowered.
#[derive(Clone, Debug)]
pub struct Unit {
    /// The algorithms, from which all sizes follow.
    pub suite: Suite,
    /// Its structs and enums.
    pub types: Vec<TypeDef>,
    /// A function comes after all that it calls.
    pub functions: Vec<Function>,
    /// All that a party may keep or ask for.
    pub slots: Vec<Slot>,
    /// One for each locality.
    pub parties: Vec<Party>,
    /// Of a table's first entries, or of a host function's answer.
    pub tests: BTreeMap<MemberId, Test>,
    /// The names that no local may have.
    pub taken: Names,
}

impl Unit {
    /// The type that values of a format have in generated code.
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
