//! What each identifier refers to, for editors. It is filled in even when the program has errors.

use std::collections::BTreeMap;
use std::path::PathBuf;

use owl_diagnostics::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Locality,
    Name,
    NameType,
    Type,
    Struct,
    Enum,
    Field,
    Variant,
    Function,
    Predicate,
    Def,
    Counter,
    Table,
    Odh,
    Module,
    Variable,
    Index,
    Endpoint,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub kind: SymbolKind,
    /// The declaration without a def's or a module's body; for a field, a variant or a variable, just that.
    pub summary: Span,
    pub doc: String,
    /// For a module, its members.
    pub members: Vec<Span>,
}

/// An identifier that refers to a symbol, or that declares it again: a completion, or the member that meets one of a
/// module type. Inside a functor, one identifier has a target for each application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub span: Span,
    pub target: Span,
}

#[derive(Debug, Default)]
pub struct Symbols {
    /// By the identifier that declares each.
    pub definitions: BTreeMap<Span, Symbol>,
    pub references: Vec<Reference>,
    /// The quoted path of each `include` that was found.
    pub includes: Vec<(Span, PathBuf)>,
}
