//! What checking a def leaves behind.

use std::collections::{BTreeMap, BTreeSet};

use owl_diagnostics::{Code, Diagnostic, Severity, Span};
use owl_resolve::ir::Application;
use serde::{Deserialize, Serialize};

use crate::hkdf::Salt;
use crate::{Assumption, AssumptionGroup, CaseView, Match};

/// The kinds of thing that a proof can take on trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Trust {
    Assume,
    Admit,
    SkippedBranch,
    AbstractDef,
    Recursion,
    UncheckedEntry,
    SecretVerification,
    ChosenWitness,
    ShortValue,
    CorruptionRule,
    EntryArguments,
    PublicOutput,
    Instance,
    TableEntries,
    UninterpretedFunc,
    DerivedKeyCounter,
    SaltLength,
    StructEncoding,
    GroupEncoding,
    KeptLedger,
}

impl Trust {
    /// The assumption as it is reported.
    pub fn at(self, span: Span, message: String) -> Assumption {
        use AssumptionGroup::{Hole, Model};
        let (kind, group) = match self {
            Self::Assume => ("assume", Hole),
            Self::Admit => ("admit", Hole),
            Self::SkippedBranch => ("skipped-branch", Hole),
            Self::AbstractDef => ("abstract-def", Hole),
            Self::Recursion => ("recursion", Hole),
            Self::UncheckedEntry => ("unchecked-entry", Hole),
            Self::SecretVerification => ("secret-verification", Hole),
            Self::ShortValue => ("short-value", Hole),
            Self::ChosenWitness => ("chosen-witness", Hole),
            Self::CorruptionRule => ("corruption-rule", Model),
            Self::EntryArguments => ("entry-arguments", Model),
            Self::PublicOutput => ("public-output", Model),
            Self::Instance => ("instance-exists", Model),
            Self::KeptLedger => ("kept-ledger", Model),
            Self::TableEntries => ("table-entries", Model),
            Self::UninterpretedFunc => ("uninterpreted-func", Model),
            Self::DerivedKeyCounter => ("derived-key-counter", Hole),
            Self::GroupEncoding => ("group-encoding", Hole),
            Self::SaltLength => ("salt-length", Hole),
            Self::StructEncoding => ("struct-encoding", Hole),
        };
        Assumption::new(span, kind, group, message)
    }
}

/// The part of a def's findings that the cache keeps. Places are node numbers, which survive a
/// move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Record {
    Trusted {
        node: u32,
        trust: Trust,
        message: String,
    },
    Secrecy {
        node: u32,
        is_public: bool,
        has_public_length: bool,
        is_ghost: bool,
    },
    Match {
        node: u32,
        basis: Match,
    },
    /// For each index of the counter, which of the key's own it is.
    CounterUse {
        node: u32,
        key: u32,
        selection: Vec<usize>,
    },
    /// `table` is the key or `odh` whose table names the call. All derived keys count as one.
    SaltUse {
        node: u32,
        table: Option<u32>,
        salt: Salt,
    },
    DerivedKeyUse {
        node: u32,
        counter: u32,
        derivation: Derivation,
    },
}

/// What one use of a derived key shows of how the key was made. `rules/primitives/counters.rs`
/// explains routes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Derivation {
    /// The routes to each index of the counter.
    pub indices: Vec<BTreeSet<String>>,
    /// The literal or the name's declaration to which each route leads.
    pub marks: BTreeMap<String, String>,
}

impl Derivation {
    /// Whether the key fixes each index of the counter.
    pub fn determines_counter(&self) -> bool {
        self.indices.iter().all(|routes| !routes.is_empty())
    }

    /// Whether the two uses have the same instance of the counter whenever they have the same key.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.indices.iter().zip(&other.indices).all(|(ours, theirs)| !ours.is_disjoint(theirs))
            || self
                .marks
                .iter()
                .any(|(steps, ours)| other.marks.get(steps).is_some_and(|theirs| ours != theirs))
    }
}

/// All that one task has found.
#[derive(Default)]
pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    pub records: Vec<Record>,
    pub views: Vec<CaseView>,
    pub has_printed: bool,
    /// Whether it stopped at an error that an inferred lemma might mend.
    pub wants_lemmas: bool,
}

/// Two diagnostics that agree in this are about one fault.
pub fn identity(diagnostic: &Diagnostic) -> (Span, Code, Severity) {
    (diagnostic.span, diagnostic.code, diagnostic.severity)
}

impl Findings {
    /// How much evidence there is so far.
    pub fn mark(&self) -> usize {
        self.records.len()
    }

    /// Drops the evidence since the mark.
    pub fn rewind(&mut self, mark: usize) {
        self.records.truncate(mark);
    }

    /// Whether this was already said, perhaps of another case.
    pub fn has(&self, diagnostic: &Diagnostic) -> bool {
        self.diagnostics.iter().any(|other| identity(other) == identity(diagnostic))
    }

    /// Adds a diagnostic, unless it was said already.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.report_in(None, diagnostic);
    }

    /// What was said already gains the application.
    pub fn report_in(&mut self, application: Option<&Application>, diagnostic: Diagnostic) {
        let known =
            self.diagnostics.iter().position(|other| identity(other) == identity(&diagnostic));
        let position = known.unwrap_or_else(|| {
            self.diagnostics.push(diagnostic);
            self.diagnostics.len() - 1
        });
        application.inspect(|application| application.name_in(&mut self.diagnostics[position]));
    }

    /// The first diagnostic that is not a warning.
    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.severity != Severity::Warning)
    }

    /// Whether any diagnostic is not a warning.
    pub fn has_errors(&self) -> bool {
        self.first_error().is_some()
    }

    /// Adds what another task found.
    pub fn absorb(&mut self, other: Findings) {
        other.diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
        self.records.extend(other.records);
        self.views.extend(other.views);
        self.has_printed |= other.has_printed;
        self.wants_lemmas |= other.wants_lemmas;
    }
}
