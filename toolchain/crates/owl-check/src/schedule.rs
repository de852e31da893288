//! Runs defs, and the heavy branches of their case splits, on all cores.
//!
//! Where work is cut into tasks depends on the program alone, and each task starts a solver afresh. So the outcome
//! does not depend on the number of threads.

use std::sync::Arc;
use std::time::{Duration, Instant};

use owl_diagnostics::{Diagnostic, Severity};
use owl_resolve::ir::{Expr, MemberId};
use owl_smt::{Fingerprint, Key};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::checker::{Checked, Checker, Job, Mode};
use crate::env::Env;
use crate::findings::Findings;
use crate::inspect::expression_at;
use crate::logic::Effort;
use crate::reading::{Body, Reading};
use crate::term::{Op, Term};
use crate::walk::{callees, weight};

/// A branch gets a task of its own if it has this weight, and lies under fewer than this many such branches.
const FORK_WEIGHT: u64 = 400;
const FORK_DEPTH: usize = 3;

pub struct Task<'p> {
    checker: Checker<'p>,
    body: &'p Expr,
    expected: Term,
}

#[derive(Default)]
pub struct Proof {
    pub findings: Findings,
    /// Summed over its tasks.
    pub time: Duration,
    pub is_cached: bool,
}

impl<'p> Checker<'p> {
    pub fn check_or_defer(&mut self, body: &'p Expr, expected: Term) -> Checked<Term> {
        if self.fork_depth >= FORK_DEPTH || weight(body) < FORK_WEIGHT {
            return self.block(body, Some(expected));
        }
        let mut checker = self.fork();
        checker.fork_depth += 1;
        self.deferred.push(Task { checker, body, expected });
        Ok(expected)
    }
}

impl<'p> Task<'p> {
    fn attempt(&self, effort: Effort) -> Checker<'p> {
        let mut checker = self.checker.fork();
        (checker.effort, checker.is_selective) = (effort, effort == Effort::Quick);
        let result = checker.block(self.body, Some(self.expected));
        checker.recover(result, self.expected);
        checker.prover = None;
        checker
    }

    fn run(self) -> Proof {
        let start = Instant::now();
        let mut checker = self.attempt(Effort::Quick);
        // A test that ran out of its small budget may have led a rule to a weaker type, and so to the error.
        if checker.was_cut_short && checker.fault.is_none() && checker.findings.has_errors() {
            checker = self.attempt(Effort::Patient);
        }
        let mut proof = Proof { findings: checker.conclusion(), time: start.elapsed(), is_cached: false };
        for branch in checker.deferred.into_par_iter().with_max_len(1).map(Task::run).collect::<Vec<_>>() {
            proof.findings.absorb(branch.findings);
            proof.time += branch.time;
        }
        proof
    }
}

/// Proves defs, or recalls their proofs.
pub struct Scheduler<'p> {
    job: &'p Job<'p>,
    env: Arc<Env>,
    interfaces: FxHashMap<MemberId, Key>,
}

impl<'p> Scheduler<'p> {
    pub fn new(reading: &Reading<'p>) -> Self {
        Self { job: reading.checker.job, env: Arc::clone(&reading.checker.env), interfaces: reading.interfaces.clone() }
    }

    /// A proof rests on the def, the declarations before it, and the signatures of the defs that it calls.
    fn key(&self, body: &Body, with_secrecy: bool) -> Key {
        let called: Vec<_> = callees(body.expr).map(|id| self.interfaces.get(&id)).collect();
        Fingerprint::of(&(body.surroundings, body.decl, body.module, called, with_secrecy))
    }

    pub fn prove(&self, body: &Body<'p>) -> Proof {
        let options = self.job.options;
        let Some(cache) = self.job.cache.as_ref().filter(|_| !options.lax && options.inspect.is_none()) else {
            return self.prove_afresh(body);
        };
        let key = self.key(body, options.record_secrecy);
        if let Some(records) = cache.get(&key).or_else(|| cache.get(&self.key(body, true))) {
            return Proof {
                findings: Findings { records, ..Findings::default() },
                is_cached: true,
                ..Proof::default()
            };
        }
        let mut proof = self.prove_afresh(body);
        let findings = &mut proof.findings;
        findings.records.sort();
        findings.records.dedup();
        if findings.diagnostics.is_empty() && !findings.has_printed {
            cache.put(&key, &findings.records);
        }
        proof
    }

    fn prove_afresh(&self, body: &Body<'p>) -> Proof {
        let mut checker = Checker::new(self.job, Arc::clone(&self.env));
        checker.enter(body.decl, body.module, body.moment);
        checker.budget = body.budget;
        let head = match checker.trusting(|this| this.head(body.def)) {
            Ok(head) => head.expect("a def with a body has a signature"),
            Err(error) => {
                checker.findings.report(*error);
                return Proof { findings: checker.conclusion(), ..Proof::default() };
            }
        };
        checker.context.assume(head.requires);
        if checker.context.top() != 0 && checker.is_unreachable() {
            let message = "no arguments meet this signature, so the body is proved vacuously";
            let span = self.job.program.member(body.def.id).span;
            let place = if span.file == body.decl.span.file && span.start >= body.decl.span.start {
                span
            } else {
                body.decl.span
            };
            checker.findings.report(Diagnostic::warning("vacuous", place, message));
        }
        checker.context.assume(Op::Happened(body.def.id).of(&[Op::List.of(&head.indices), Op::List.of(&head.params)]));
        checker.mode = Mode::Run(head.locality);
        checker.inspected = self.job.options.inspect.and_then(|place| expression_at(body.expr, place));
        checker.prover = None;
        let before = checker.conclusion();
        let mut proof = Task { checker, body: body.expr, expected: head.result }.run();
        proof.findings.absorb(before);
        proof
    }
}

impl Findings {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity != Severity::Warning)
    }
}
