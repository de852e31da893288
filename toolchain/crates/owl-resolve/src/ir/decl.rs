//! Declarations.

use owl_diagnostics::{Diagnostic, Span, Step};

use super::{
    Atomic, Expr, Indices, KdfTable, Label, Locality, MemberId, NameExpr, NameType, Prop, Type, Var,
};

/// A declaration.
#[derive(Clone, Debug, Hash)]
pub struct Decl {
    /// All of its text.
    pub span: Span,
    /// Every variable that the declaration binds.
    pub vars: Vec<VarInfo>,
    /// What it declares.
    pub kind: DeclKind,
    /// What made it, if it is a copy from a functor's body.
    pub application: Option<Application>,
}

/// A functor with its arguments. Of several within one another, it is the outermost.
#[derive(Clone, Debug, Hash)]
pub struct Application {
    /// Where it is written.
    pub span: Span,
    /// As in `Channel(Keys)`.
    pub written: String,
}

impl Application {
    /// Adds itself to the places of a diagnostic that arose in it.
    pub fn name_in(&self, diagnostic: &mut Diagnostic) {
        let step =
            Step { span: self.span, message: format!("in the application `{}`", self.written) };
        if diagnostic.span != self.span && diagnostic.steps.last() != Some(&step) {
            diagnostic.steps.push(step);
        }
    }
}

impl Decl {
    /// The member that it declares.
    pub fn member(&self) -> Option<MemberId> {
        use DeclKind::*;
        match &self.kind {
            Locality { id, .. }
            | Name { id, .. }
            | NameType { id, .. }
            | Odh { id, .. }
            | Counter { id, .. }
            | Table { id, .. }
            | Type { id, .. }
            | Struct { id, .. }
            | Enum { id, .. }
            | UninterpretedFunc { id, .. }
            | Macro { id, .. }
            | Predicate { id, .. } => Some(*id),
            Def(def) => Some(def.id),
            Goal(goal) => Some(goal.id),
            SetOption { .. } | Corr { .. } | CorrGroup { .. } | StandsForAbstractType(_) => None,
        }
    }
}

/// How the source names a [`Var`].
#[derive(Clone, Debug, Hash)]
pub struct VarInfo {
    /// Empty for a variable that sugar introduced and the program cannot mention.
    pub name: String,
    /// Its binder, or the form whose sugar introduced it.
    pub span: Span,
}

/// The forms of declaration. `id` is the member declared; `indices`, `params` and `values` bind
/// variables.
///
/// Aliases of localities and of modules are followed by the resolver, and leave no declaration.
#[derive(Clone, Debug, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum DeclKind {
    /// `set_option "key" "value"`
    SetOption { key: String, value: String },
    /// `locality id : arity`, where `arity` counts its party indices.
    Locality { id: MemberId, arity: usize },
    /// `name id<indices> body`
    Name { id: MemberId, indices: Indices, body: NameBody },
    /// `nametype id<indices>(params) = body`
    NameType { id: MemberId, indices: Indices, params: Vec<Var>, body: NameType },
    /// `odh id<indices> : names -> table`
    Odh { id: MemberId, indices: Indices, names: [NameExpr; 2], table: KdfTable },
    /// `counter id<indices> @ locality`
    Counter { id: MemberId, indices: Indices, locality: Locality },
    /// `table id : ty @ locality`
    Table { id: MemberId, ty: Type, locality: Locality },
    /// `corr<indices> [values] from ==> to`
    Corr { indices: Vec<Var>, values: Vec<Var>, from: Label, to: Label },
    /// `corr_group<indices> [values] labels`
    CorrGroup { indices: Vec<Var>, values: Vec<Var>, labels: Vec<Label> },
    /// `type id<indices> = definition`. It is abstract if it has no definition, and then it has no
    /// indices.
    Type { id: MemberId, indices: Vec<Var>, definition: Option<Type> },
    /// `struct id<indices> { fields }`
    Struct { id: MemberId, indices: Vec<Var>, fields: Vec<Field> },
    /// `enum id<indices> { variants }`
    Enum { id: MemberId, indices: Vec<Var>, variants: Vec<Variant> },
    /// `func id arity 2`
    UninterpretedFunc { id: MemberId, arity: usize },
    /// `func id<indices>(params) = body`
    Macro { id: MemberId, indices: Indices, params: Vec<Var>, body: Atomic },
    /// `predicate id<indices>(params) = body`
    Predicate { id: MemberId, indices: Vec<Var>, params: Vec<Var>, body: Prop },
    /// `def …`
    Def(Box<Def>),
    /// `goal …`
    Goal(Box<Goal>),
    /// Matching let this type stand for an abstract one; the checker must show that its length is
    /// public.
    StandsForAbstractType(MemberId),
}

/// What follows the indices in the declaration of a name.
#[derive(Clone, Debug, Hash)]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum NameBody {
    /// Nothing.
    Abstract,
    /// `: ty @ localities`. A ghost name has no localities.
    Base { ty: NameType, localities: Vec<Locality> },
    /// `[params] = target`
    Abbreviation { params: Vec<Var>, target: NameExpr },
}

/// A field of a struct, or a parameter of a def.
#[derive(Clone, Debug, Hash)]
pub struct Field {
    /// Stands for the field in later fields' types, and gives its name.
    pub var: Var,
    /// It may mention the earlier fields.
    pub ty: Type,
}

/// A variant of an enum.
#[derive(Clone, Debug, Hash)]
pub struct Variant {
    /// As declared.
    pub name: String,
    /// Its identifier.
    pub span: Span,
    /// The type of what it holds.
    pub payload: Option<Type>,
}

/// A header has no signature; an abstract def has no body. A functor's parameter never has bodies.
#[derive(Clone, Debug, Hash)]
pub struct Def {
    /// The member, which a header, a signature and the def with its body share.
    pub id: MemberId,
    /// The indices that it binds.
    pub indices: Indices,
    /// Where it runs.
    pub locality: Locality,
    /// `None` for a header.
    pub signature: Option<Signature>,
    /// `None` too if the body has an error.
    pub body: Option<Expr>,
}

/// What a caller knows of a def.
#[derive(Clone, Debug, Hash)]
pub struct Signature {
    /// Each is in scope in the later ones, and in the rest of the def.
    pub params: Vec<Field>,
    /// The conjunction of its `requires` clauses, or `True`.
    pub requires: Prop,
    /// The type of its value.
    pub result: Type,
}

/// What must hold of every run: `goal id<indices> : when … then claim unless …`.
#[derive(Clone, Debug, Hash)]
pub struct Goal {
    /// The member.
    pub id: MemberId,
    /// The indices that it binds. It holds for all values of them.
    pub indices: Indices,
    /// The returns that it speaks of. Without one, the claim is a [`Claim::SecretName`].
    pub when: Option<Completion>,
    /// What holds.
    pub claim: Claim,
    /// When nothing is claimed. `False` if the goal has no `unless`.
    pub unless: Prop,
}

/// `when def<indices>(params) returns variant(result)`
#[derive(Clone, Debug, Hash)]
pub struct Completion {
    /// All of that text.
    pub span: Span,
    /// It has a signature.
    pub def: MemberId,
    /// As many as the def takes, from among the goal's. One may stand twice.
    pub indices: Indices,
    /// They bind the def's arguments.
    pub params: Vec<Var>,
    /// `Some`, `None` or a variant of an enum. It is looked up in the def's result type, so it is
    /// not resolved here.
    pub variant: Option<String>,
    /// Binds the def's value or, with `variant`, that variant's payload.
    pub result: Var,
}

/// What a goal claims.
#[derive(Clone, Debug, Hash)]
pub enum Claim {
    /// `secret name`
    SecretName(NameExpr),
    /// `secret value`
    SecretValue(Atomic),
    /// A proposition, which is true at the moment when the def returns.
    Holds(Prop),
    /// `once P`: as `P`, and no two returns rest on the same run of the event in it.
    Once(Prop),
}
