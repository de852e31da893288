//! Expressions. They are not in A-normal form: the checker names operands as it goes.

use owl_diagnostics::Span;

use super::{
    Atomic, BindingOperation, Indices, Label, Locality, MemberId, NameExpr, NodeId, Pattern,
    PlainOperation, Prop, Slice, Sort, Type, Var,
};

/// An expression, which may have effects.
#[derive(Clone, Debug, Hash)]
pub struct Expr {
    /// Its number within its declaration.
    pub id: NodeId,
    /// For a form that ends in `in e`, the text up to and including `in`; for `if`, `case` and
    /// `parse`, the head alone.
    pub span: Span,
    /// Its form.
    pub kind: Box<ExprKind>,
}

/// The forms of expression. In a form that ends in `in`, `body` is the rest of the sequence.
#[derive(Clone, Debug, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum ExprKind {
    /// A value.
    Atomic(Atomic),
    /// Braces. Parentheses leave no node.
    Block(Expr),
    /// `proof { … }`
    Proof(Expr),
    /// `let var : annotation = value in body`. Also `value; body`, and each pair of a multiple
    /// `let`.
    Let { var: Var, annotation: Option<Type>, value: Expr, body: Expr },
    /// `let ghost var = value in body`
    LetGhost { var: Var, value: Atomic, body: Expr },
    /// An `if`, with `otherwise` as its `else` branch.
    If { condition: Atomic, then: Expr, otherwise: Expr },
    /// `guard condition in body`
    Guard { condition: Atomic, body: Expr },
    /// `case subject { arms }`. `annotation` holds the type after `as`, and the `otherwise` arm.
    Case { subject: Expr, annotation: Option<(Type, Expr)>, arms: Vec<Arm> },
    /// `parse subject as ty(fields) in body otherwise …`. `ty` is a struct, with one field for each
    /// of `fields`. It lacks its indices if the checker is to infer them.
    Parse { subject: Atomic, ty: Type, fields: Vec<Var>, body: Expr, otherwise: Option<Expr> },
    /// `input var, endpoint in body`
    Input { var: Var, endpoint: Var, body: Expr },
    /// `output value to …`
    Output { value: Atomic, to: Option<Destination> },
    /// `call def<indices>(args)`. The callee has a signature.
    Call { def: MemberId, indices: Indices, args: Vec<Atomic> },
    /// `get_counter …`
    GetCounter(Counter),
    /// `inc_counter …`
    IncCounter(Counter),
    /// `lookup(table, key)`
    Lookup { table: MemberId, key: Atomic },
    /// `write(table, key, value)`
    Write { table: MemberId, key: Atomic, value: Atomic },
    /// A cryptographic operation, with as many arguments as it takes.
    Operation(Operation, Vec<Atomic>),
    /// A built-in lemma, with as many arguments as it takes.
    Lemma(Lemma, Vec<Atomic>),
    /// `pack<index>(value)`. The checker infers an index that is left out.
    Pack { index: Option<Var>, value: Expr },
    /// `unpack index, var = value in body`
    Unpack { index: Var, var: Var, value: Atomic, body: Expr },
    /// `choose_idx var | such_that in body`, or `choose_bv`, as `sort` says.
    Choose { sort: Sort, var: Var, such_that: Prop, body: Expr },
    /// `forall var : sort assuming … { body }`
    Forall { sort: Sort, var: Var, assuming: Option<Prop>, body: Expr },
    /// `assert …`
    Assert(Prop),
    /// `assume …`
    Assume(Prop),
    /// `admit`
    Admit,
    /// `pcase on when … in body`, and `corr_case n`. `only` is the side named by `#[assume …]`.
    Split { on: Prop, only: Option<bool>, when: Option<Prop>, body: Expr },
    /// `corr_case nameOf(value) when … in body`
    SplitOnNameOf { value: Atomic, when: Option<Prop>, body: Expr },
    /// `false_elim when … in body`
    FalseElim { when: Option<Prop>, body: Expr },
    /// `openTyOf value in body`
    OpenTypeOf { value: Atomic, body: Expr },
    /// `set_option "key" "value" in body`
    SetOption { key: String, value: String, body: Expr },
    /// `debug …`
    Debug(DebugCommand),
}

/// `| variant var => body`
#[derive(Clone, Debug, Hash)]
pub struct Arm {
    /// The variant's identifier.
    pub span: Span,
    /// Looked up in the subject's type, so not resolved here.
    pub variant: String,
    /// Stands for the payload.
    pub var: Option<Var>,
    /// What runs for this variant.
    pub body: Expr,
}

/// Where an `output` goes.
#[derive(Clone, Debug, Hash)]
pub enum Destination {
    /// An endpoint that `input` bound.
    Endpoint(Var),
    /// `endpoint(locality)`
    Locality(Locality),
}

/// A use of a counter.
#[derive(Clone, Debug, Hash)]
pub struct Counter {
    /// Its declaration.
    pub id: MemberId,
    /// As many as that takes.
    pub indices: Indices,
}

/// The cryptographic operations.
#[derive(Clone, Debug, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum Operation {
    /// One that takes only arguments, such as `aenc`.
    Plain(PlainOperation),
    /// One with two results. The first is its value. It binds the second to `second`, which is in
    /// scope in the body of the `let` that it is the value of.
    Binding { operation: BindingOperation, second: Var },
    /// `st_aead_enc<counter, pattern>`
    AeadEnc { counter: Counter, pattern: Pattern },
    /// `kdf<salt; ikm; slice>`. The selectors are hints, and `kdf<slice>` has none.
    Kdf { salt: Vec<Selector>, ikm: Vec<Selector>, slice: Slice },
}

/// A case of a key's table or, with `odh`, of that declaration's. Nothing about `case` or `indices`
/// is checked yet.
#[derive(Clone, Debug, Hash)]
pub struct Selector {
    /// The `odh` declaration, with all its indices or none.
    pub odh: Option<(MemberId, Indices)>,
    /// A position in the table, counting from 0.
    pub case: usize,
    /// Those of the case.
    pub indices: Vec<Var>,
}

/// The built-in lemmas.
#[derive(Clone, Debug, Hash)]
pub enum Lemma {
    /// `crh_lemma`
    Crh,
    /// `kdf_inj_lemma`
    KdfInjective,
    /// `is_constant_lemma`
    IsConstant,
    /// `disjoint_not_eq_lemma`
    DisjointNotEqual,
    /// `cross_dh_lemma<name>`
    CrossDh(NameExpr),
}

/// What a `debug` prints.
#[derive(Clone, Debug, Hash)]
pub enum DebugCommand {
    /// A string; also `printExpr` and `printModules`, which the resolver turns into their text.
    Text(String),
    /// `printTyOf(value)`
    TypeOf(Atomic),
    /// `hasType(value, ty)`
    HasType(Atomic, Type),
    /// `checkStructMatches(value)`, where the value applies a struct's constructor.
    StructMatches(Atomic),
    /// `printTy(ty)`
    Type(Type),
    /// `printLabel(label)`
    Label(Label),
    /// `decideProp(prop)`
    Decide(Prop),
    /// `printTyContext`
    Context,
    /// `printPathCondition`
    Path,
}
