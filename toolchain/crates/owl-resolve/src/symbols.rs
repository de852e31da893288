//! What each identifier refers to, for editors. It is filled in even when the program has errors.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use owl_diagnostics::Span;

/// What an identifier declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named as in the language")]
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
    Goal,
    Counter,
    Table,
    Odh,
    Module,
    Variable,
    Index,
    Endpoint,
}

/// What an editor shows of a declared identifier.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// What it is.
    pub kind: SymbolKind,
    /// The declaration without a def's or a module's body; for a field, a variant or a variable,
    /// just that.
    pub summary: Span,
    /// The comment directly above its declaration, without the comment marks.
    pub doc: String,
    /// For a module, its members.
    pub members: Vec<Span>,
}

/// An identifier that refers to a symbol, or that declares it again: a completion, or the member
/// that meets one of a module type. Inside a functor, one identifier has a target for each
/// application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    /// The identifier.
    pub span: Span,
    /// The identifier that declares the symbol: a key of [`Symbols::definitions`], unless it is an
    /// implicit `_`.
    pub target: Span,
}

/// The declarations and uses of all identifiers in a project.
#[derive(Debug, Default)]
pub struct Symbols {
    /// By the identifier that declares each.
    pub definitions: BTreeMap<Span, Symbol>,
    /// In the order in which they were resolved.
    pub references: Vec<Reference>,
    /// The index arguments, with their brackets, that could be left out.
    pub inferable_indices: BTreeSet<Span>,
    /// The quoted path of each `include` that was found.
    pub includes: Vec<(Span, PathBuf)>,
}
