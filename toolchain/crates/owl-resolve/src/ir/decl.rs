//! Declarations.

use owl_diagnostics::{Diagnostic, Span, Step};

use super::{Atomic, Expr, Indices, KdfTable, Label, Locality, MemberId, NameExpr, NameType, Prop, Type, Var};

#[derive(Clone, Debug, Hash)]
pub struct Decl {
    pub span: Span,
    /// Every variable that the declaration binds.
    pub vars: Vec<VarInfo>,
    pub kind: DeclKind,
    /// What made it, if it is a copy from a functor's body.
    pub application: Option<Application>,
}

/// A functor with its arguments. Of several within one another, it is the outermost.
#[derive(Clone, Debug, Hash)]
pub struct Application {
    pub span: Span,
    /// As in `Channel(Keys)`.
    pub written: String,
}

impl Application {
    /// Adds itself to the places of a diagnostic that arose in it.
    pub fn name_in(&self, diagnostic: &mut Diagnostic) {
        let step = Step { span: self.span, message: format!("in the application `{}`", self.written) };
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
            SetOption { .. } | Corr { .. } | CorrGroup { .. } | StandsForAbstractType(_) => None,
        }
    }
}

#[derive(Clone, Debug, Hash)]
pub struct VarInfo {
    /// Empty for a variable that sugar introduced and the program cannot mention.
    pub name: String,
    pub span: Span,
}

/// Aliases of localities and of modules are followed by the resolver, and leave no declaration.
#[derive(Clone, Debug, Hash)]
pub enum DeclKind {
    SetOption {
        key: String,
        value: String,
    },
    Locality {
        id: MemberId,
        arity: usize,
    },
    Name {
        id: MemberId,
        indices: Indices,
        body: NameBody,
    },
    NameType {
        id: MemberId,
        indices: Indices,
        params: Vec<Var>,
        body: NameType,
    },
    Odh {
        id: MemberId,
        indices: Indices,
        names: [NameExpr; 2],
        table: KdfTable,
    },
    Counter {
        id: MemberId,
        indices: Indices,
        locality: Locality,
    },
    Table {
        id: MemberId,
        ty: Type,
        locality: Locality,
    },
    Corr {
        indices: Vec<Var>,
        values: Vec<Var>,
        from: Label,
        to: Label,
    },
    CorrGroup {
        indices: Vec<Var>,
        values: Vec<Var>,
        labels: Vec<Label>,
    },
    /// Abstract if it has no definition.
    Type {
        id: MemberId,
        definition: Option<Type>,
    },
    Struct {
        id: MemberId,
        indices: Vec<Var>,
        fields: Vec<Field>,
    },
    Enum {
        id: MemberId,
        indices: Vec<Var>,
        variants: Vec<Variant>,
    },
    UninterpretedFunc {
        id: MemberId,
        arity: usize,
    },
    Macro {
        id: MemberId,
        indices: Indices,
        params: Vec<Var>,
        body: Atomic,
    },
    Predicate {
        id: MemberId,
        indices: Vec<Var>,
        params: Vec<Var>,
        body: Prop,
    },
    Def(Box<Def>),
    /// Matching let this type stand for an abstract one; the checker must show that its length is public.
    StandsForAbstractType(MemberId),
}

#[derive(Clone, Debug, Hash)]
pub enum NameBody {
    Abstract,
    Base { ty: NameType, localities: Vec<Locality> },
    Abbreviation { params: Vec<Var>, target: NameExpr },
}

#[derive(Clone, Debug, Hash)]
pub struct Field {
    /// Stands for the field in later fields' types, and gives its name.
    pub var: Var,
    pub ty: Type,
}

#[derive(Clone, Debug, Hash)]
pub struct Variant {
    pub name: String,
    pub span: Span,
    pub payload: Option<Type>,
}

/// A header has no signature; an abstract def has no body. A functor's parameter never has bodies.
#[derive(Clone, Debug, Hash)]
pub struct Def {
    pub id: MemberId,
    pub indices: Indices,
    pub locality: Locality,
    pub signature: Option<Signature>,
    pub body: Option<Expr>,
}

#[derive(Clone, Debug, Hash)]
pub struct Signature {
    pub params: Vec<Field>,
    pub requires: Prop,
    pub result: Type,
}
