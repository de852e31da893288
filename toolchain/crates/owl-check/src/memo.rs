//! The proof cache, as the checker uses it.
//!
//! An entry is filed under a declaration's own text and the options. It holds the questions that
//! the proof put to its [`Scope`], and is used only where each of them gets the answer that it got
//! then.

use std::hash::Hash;

use owl_resolve::ir::{BodyId, Decl};
use owl_smt::{Cache, Fingerprint, Key};
use serde::{Deserialize, Serialize};

use crate::Options;
use crate::checker::Job;
use crate::env::{Question, Scope};
use crate::findings::Record;

/// What of a declaration is proved.
#[derive(Clone, Copy, Hash)]
pub enum Part {
    /// That it is well formed.
    Declaration,
    Body,
    /// The same, with the evidence that the compiler needs.
    BodyWithSecrecy,
    /// That a goal holds.
    Goal,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    questions: Vec<Question>,
    answers: Key,
    records: Vec<Record>,
}

/// The place in the cache for the proofs about one declaration.
pub struct Memo<'c> {
    cache: &'c Cache,
    subject: Key,
}

impl<'c> Memo<'c> {
    /// `None` if this check may neither read nor write the cache.
    pub fn of(job: &'c Job, decl: &Decl, module: BodyId, budget: u32) -> Option<Self> {
        // No `..`, so that a new option does not compile until it is known here.
        let Options {
            lax,
            inspect,
            report_questions,
            // These two come as `Part` and `budget`.
            record_secrecy: _,
            budget: _,
            // No proof depends on these.
            cache: _,
            only_def: _,
            allow_holes: _,
            deny_assumptions: _,
            threads: _,
            cancel: _,
            solvers: _,
        } = job.options;
        let cache =
            job.cache.as_ref().filter(|_| !lax && inspect.is_none() && !report_questions)?;
        Some(Self { cache, subject: Fingerprint::of(&(decl, module, budget)) })
    }

    /// The place for a proof that also depends on this.
    pub fn with(self, more: &impl Hash) -> Self {
        Self { subject: Fingerprint::of(&(self.subject, more)), ..self }
    }

    pub fn recall(&self, part: Part, scope: Scope) -> Option<Vec<Record>> {
        let entry: Entry = self.cache.get(&Fingerprint::of(&(self.subject, part)))?;
        (scope.answers(&entry.questions) == entry.answers).then_some(entry.records)
    }

    pub fn keep(&self, part: Part, scope: Scope, questions: Vec<Question>, records: Vec<Record>) {
        let entry = Entry { answers: scope.answers(&questions), questions, records };
        self.cache.put(&Fingerprint::of(&(self.subject, part)), &entry);
    }
}
