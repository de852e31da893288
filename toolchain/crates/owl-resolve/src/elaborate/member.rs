//! What the resolver remembers of each member, and the checks of a use against it.

use owl_diagnostics::{Code, Diagnostic, count};
use owl_syntax::Node;

use super::outline::Outline;
use super::scope::Namespace;
use super::{NO_MEMBER, Resolver};
use crate::SymbolKind;
use crate::ir::{Indices, KeyKind, Keyword, MemberId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Locality,
    AbstractName,
    BaseName,
    NameAbbreviation,
    NameType,
    Odh,
    Counter,
    Table,
    AbstractType,
    TypeAbbreviation,
    Struct,
    Enum,
    Uninterpreted,
    Macro,
    Predicate,
    Header,
    Signature,
    DefWithBody,
    Goal,
    Module,
}

impl Form {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Locality => "a locality",
            Self::AbstractName => "an abstract name",
            Self::BaseName => "a base name",
            Self::NameAbbreviation => "a name abbreviation",
            Self::NameType => "a name type",
            Self::Odh => "an `odh` declaration",
            Self::Counter => "a counter",
            Self::Table => "a table",
            Self::AbstractType => "an abstract type",
            Self::TypeAbbreviation => "a type abbreviation",
            Self::Struct => "a struct",
            Self::Enum => "an enum",
            Self::Uninterpreted => "an uninterpreted function",
            Self::Macro => "a defined function",
            Self::Predicate => "a predicate",
            Self::Header => "a def header",
            Self::Signature => "a def signature",
            Self::DefWithBody => "a def with a body",
            Self::Goal => "a goal",
            Self::Module => "a module",
        }
    }

    pub fn namespace(self) -> Namespace {
        match self {
            Self::Locality => Namespace::Locality,
            Self::AbstractName | Self::BaseName | Self::NameAbbreviation => Namespace::Name,
            Self::NameType => Namespace::NameType,
            Self::Odh => Namespace::Odh,
            Self::Counter => Namespace::Counter,
            Self::Table => Namespace::Table,
            Self::AbstractType | Self::TypeAbbreviation | Self::Struct | Self::Enum => {
                Namespace::Type
            }
            Self::Uninterpreted | Self::Macro => Namespace::Function,
            Self::Predicate => Namespace::Predicate,
            Self::Header | Self::Signature | Self::DefWithBody => Namespace::Def,
            Self::Goal => Namespace::Goal,
            Self::Module => Namespace::Module,
        }
    }

    pub fn symbol_kind(self) -> SymbolKind {
        match self {
            Self::Locality => SymbolKind::Locality,
            Self::AbstractName | Self::BaseName | Self::NameAbbreviation => SymbolKind::Name,
            Self::NameType => SymbolKind::NameType,
            Self::Odh => SymbolKind::Odh,
            Self::Counter => SymbolKind::Counter,
            Self::Table => SymbolKind::Table,
            Self::AbstractType | Self::TypeAbbreviation => SymbolKind::Type,
            Self::Struct => SymbolKind::Struct,
            Self::Enum => SymbolKind::Enum,
            Self::Uninterpreted | Self::Macro => SymbolKind::Function,
            Self::Predicate => SymbolKind::Predicate,
            Self::Header | Self::Signature | Self::DefWithBody => SymbolKind::Def,
            Self::Goal => SymbolKind::Goal,
            Self::Module => SymbolKind::Module,
        }
    }

    /// Whether a member of this form is a forward declaration that one of the form `later` may
    /// complete.
    pub fn is_completed_by(self, later: Self) -> bool {
        matches!(
            (self, later),
            (Self::AbstractName, Self::BaseName | Self::NameAbbreviation)
                | (Self::AbstractType, Self::TypeAbbreviation)
                | (Self::Header, Self::Signature | Self::DefWithBody)
                | (Self::Signature, Self::DefWithBody)
        )
    }

    /// Whether a use of such a member stands for its definition.
    pub fn expands(self) -> bool {
        use Form::{Enum, Macro, NameAbbreviation, NameType, Predicate, Struct, TypeAbbreviation};
        matches!(
            self,
            NameAbbreviation | NameType | TypeAbbreviation | Struct | Enum | Macro | Predicate
        )
    }
}

/// The numbers of session and of party indices. A flat list counts as sessions.
pub(super) type Counts = (usize, usize);

pub(super) fn counts(indices: &Indices) -> Counts {
    (indices.sessions.len(), indices.parties.len())
}

pub(super) fn describe_counts((sessions, parties): Counts) -> String {
    match (sessions, parties) {
        (0, 0) => count(0, "index"),
        (_, 0) => count(sessions, "session index"),
        (0, _) => count(parties, "party index"),
        _ => format!("{} and {}", count(sessions, "session index"), count(parties, "party index")),
    }
}

#[derive(Debug)]
pub(super) struct Facts {
    pub form: Form,
    pub indices: Counts,
    /// Value parameters, or fields.
    pub params: usize,
    /// The declaration, without the body of a def.
    pub outline: Outline,
    /// The indices and locality of a def.
    pub head: Outline,
    /// How deeply the declaration's phrases nest.
    pub height: usize,
    /// For an abbreviation of a declared name: that name, and which of the abbreviation's own
    /// indices it takes.
    pub abbreviates: Option<(MemberId, Vec<usize>)>,
    /// For a name type, a counter that it holds.
    pub counter: Option<MemberId>,
    /// For a name type, the word that it starts with once it is expanded.
    pub keyword: Option<Keyword>,
    /// For a key of secrets, its kind and the name that stands for them.
    pub secrets: Option<(KeyKind, MemberId)>,
}

impl Facts {
    pub fn new(form: Form, indices: Counts, params: usize) -> Self {
        let (outline, head, abbreviates, counter, keyword, secrets) = Default::default();
        Self {
            form,
            indices,
            params,
            outline,
            head,
            height: 0,
            abbreviates,
            counter,
            keyword,
            secrets,
        }
    }
}

impl Resolver<'_> {
    pub(super) fn facts(&self, id: MemberId) -> Option<&Facts> {
        self.facts.get(id.0 as usize)
    }

    pub(super) fn form(&self, id: MemberId) -> Option<Form> {
        self.facts(id).map(|facts| facts.form)
    }

    pub(super) fn mismatch(&mut self, code: Code, node: &Node, id: MemberId, message: String) {
        let diagnostic = Diagnostic::error(code, self.span(node), message);
        self.report(match self.members.get(id.0 as usize) {
            Some(member) => {
                diagnostic.with_step(member.span, format!("`{}` is declared here", member.name))
            }
            None => diagnostic,
        });
    }

    pub(super) fn check_indices(&mut self, path: &Node, id: MemberId, given: &Indices) {
        if let Some(wanted) =
            self.facts(id).map(|facts| facts.indices).filter(|&wanted| wanted != counts(given))
        {
            let (wanted, given) = (describe_counts(wanted), describe_counts(counts(given)));
            self.mismatch(
                Code::IndexCount,
                path,
                id,
                format!("`{}` takes {wanted}, but has {given} here", self.text(path)),
            );
        }
    }

    pub(super) fn check_index_total(&mut self, path: &Node, id: MemberId, given: usize) {
        if let Some((sessions, parties)) = self.facts(id).map(|facts| facts.indices) {
            self.check_count(Code::IndexCount, "index", path, id, [sessions + parties, given]);
        }
    }

    pub(super) fn check_arguments(&mut self, path: &Node, id: MemberId, given: usize) {
        if let Some(wanted) = self.facts(id).map(|facts| facts.params) {
            self.check_count(Code::ArgumentCount, "argument", path, id, [wanted, given]);
        }
    }

    /// For what has no declaration to point at.
    pub(super) fn check_arity(&mut self, callee: &Node, wanted: usize, given: usize) {
        self.check_count(Code::ArgumentCount, "argument", callee, NO_MEMBER, [wanted, given]);
    }

    pub(super) fn check_count(
        &mut self,
        code: Code,
        noun: &str,
        path: &Node,
        id: MemberId,
        [wanted, given]: [usize; 2],
    ) {
        if wanted != given {
            let given = if given == 0 { "none".into() } else { given.to_string() };
            self.mismatch(
                code,
                path,
                id,
                format!(
                    "`{}` takes {}, but has {given} here",
                    self.text(path),
                    count(wanted, noun)
                ),
            );
        }
    }
}
