//! Expressions. They are not in A-normal form: the checker names operands as it goes.

use owl_diagnostics::Span;

use super::{Atomic, Indices, Label, Locality, MemberId, NameExpr, NodeId, Pattern, Prop, Slice, Sort, Type, Var};

#[derive(Clone, Debug, Hash)]
pub struct Expr {
    pub id: NodeId,
    /// For a form that ends in `in e`, the text up to and including `in`; for `if`, `case` and `parse`, the head alone.
    pub span: Span,
    pub kind: Box<ExprKind>,
}

#[derive(Clone, Debug, Hash)]
pub enum ExprKind {
    Atomic(Atomic),
    /// Braces. Parentheses leave no node.
    Block(Expr),
    Proof(Expr),
    /// Also `e1; e2`, and each pair of a multiple `let`.
    Let {
        var: Var,
        annotation: Option<Type>,
        value: Expr,
        body: Expr,
    },
    LetGhost {
        var: Var,
        value: Atomic,
        body: Expr,
    },
    If {
        condition: Atomic,
        then: Expr,
        otherwise: Expr,
    },
    Guard {
        condition: Atomic,
        body: Expr,
    },
    /// `annotation` holds the type after `as`, and the `otherwise` arm.
    Case {
        subject: Expr,
        annotation: Option<(Type, Expr)>,
        arms: Vec<Arm>,
    },
    /// `ty` is a struct, with one field for each of `fields`.
    Parse {
        subject: Atomic,
        ty: Type,
        fields: Vec<Var>,
        body: Expr,
        otherwise: Option<Expr>,
    },
    Input {
        var: Var,
        endpoint: Var,
        body: Expr,
    },
    Output {
        value: Atomic,
        to: Option<Destination>,
    },
    /// The callee has a signature.
    Call {
        def: MemberId,
        indices: Indices,
        args: Vec<Atomic>,
    },
    GetCounter(Counter),
    IncCounter(Counter),
    Lookup {
        table: MemberId,
        key: Atomic,
    },
    Write {
        table: MemberId,
        key: Atomic,
        value: Atomic,
    },
    Operation(Operation, Vec<Atomic>),
    Lemma(Lemma, Vec<Atomic>),
    Pack {
        index: Var,
        value: Expr,
    },
    Unpack {
        index: Var,
        var: Var,
        value: Atomic,
        body: Expr,
    },
    /// `choose_idx` or `choose_bv`
    Choose {
        sort: Sort,
        var: Var,
        such_that: Prop,
        body: Expr,
    },
    Forall {
        sort: Sort,
        var: Var,
        assuming: Option<Prop>,
        body: Expr,
    },
    Assert(Prop),
    Assume(Prop),
    Admit,
    /// `pcase`, and `corr_case n`. `only` is the side named by `#[assume …]`.
    Split {
        on: Prop,
        only: Option<bool>,
        when: Option<Prop>,
        body: Expr,
    },
    /// `corr_case nameOf(a)`
    SplitOnNameOf {
        value: Atomic,
        when: Option<Prop>,
        body: Expr,
    },
    FalseElim {
        when: Option<Prop>,
        body: Expr,
    },
    OpenTypeOf {
        value: Atomic,
        body: Expr,
    },
    SetOption {
        key: String,
        value: String,
        body: Expr,
    },
    Debug(DebugCommand),
}

#[derive(Clone, Debug, Hash)]
pub struct Arm {
    /// The variant's identifier.
    pub span: Span,
    /// Looked up in the subject's type, so not resolved here.
    pub variant: String,
    pub var: Option<Var>,
    pub body: Expr,
}

#[derive(Clone, Debug, Hash)]
pub enum Destination {
    Endpoint(Var),
    Locality(Locality),
}

#[derive(Clone, Debug, Hash)]
pub struct Counter {
    pub id: MemberId,
    pub indices: Indices,
}

#[derive(Clone, Debug, Hash)]
pub enum Operation {
    AEnc,
    ADec,
    AeadEnc { counter: Counter, pattern: Pattern },
    AeadDec,
    PkEnc,
    PkDec,
    Mac,
    MacVerify,
    Sign,
    Verify,
    Kdf { salt: Vec<Selector>, ikm: Vec<Selector>, slice: Slice },
}

/// A case of a key's table or, with `odh`, of that declaration's. Nothing about `case` or `indices` is checked yet.
#[derive(Clone, Debug, Hash)]
pub struct Selector {
    pub odh: Option<(MemberId, Indices)>,
    pub case: usize,
    pub indices: Vec<Var>,
}

#[derive(Clone, Debug, Hash)]
pub enum Lemma {
    Crh,
    KdfInjective,
    IsConstant,
    DisjointNotEqual,
    CrossDh(NameExpr),
}

#[derive(Clone, Debug, Hash)]
pub enum DebugCommand {
    /// A string; also `printExpr` and `printModules`, which the resolver turns into their text.
    Text(String),
    TypeOf(Atomic),
    ResolveAnf(Atomic),
    HasType(Atomic, Type),
    /// The atomic applies a struct's constructor.
    StructMatches(Atomic),
    Type(Type),
    Label(Label),
    Decide(Prop),
    Context,
    Path,
}
