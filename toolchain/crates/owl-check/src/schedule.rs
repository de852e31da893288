//! Runs defs, and the heavy branches of their case splits, on all cores.
//!
//! Where work is cut into tasks depends on the program alone, and each task starts a solver afresh.
//! So the outcome does not depend on the number of threads.

use std::sync::Arc;
use std::time::{Duration, Instant};

use owl_diagnostics::{Code, Diagnostic};
use owl_resolve::ir::{BodyId, Decl, Program};
use owl_resolve::suite::Group;
use rayon::prelude::*;

use crate::checker::{Checker, Job, Task};
use crate::env::{Env, Moment, Reads, Scope};
use crate::findings::{Findings, Record, Trust};
use crate::logic::{Lemmas, Pass};
use crate::memo::{Memo, Part};
use crate::reading::{Aim, Body, Reading};
use crate::rules::goals::Demand;
use crate::rules::{declarations, expressions};
use crate::site::Mode;
use crate::term::Prop;
use crate::walk::{expression_at, prints};
use crate::watch::Watch;

#[derive(Default)]
pub struct Proof {
    pub findings: Findings,
    /// Summed over its tasks.
    pub time: Duration,
    pub is_cached: bool,
}

impl<'p> Task<'p> {
    fn attempt(&self, pass: Pass) -> Checker<'p> {
        let mut checker = self.checker.fork();
        checker.reasoner().begin(pass);
        let result = expressions::block(&mut checker, self.body, Some(self.expected));
        // Nothing can make a split that is still wanted here, so what it put off must not pass.
        if let Err(error) = result.and_then(|_| checker.yield_to_split()) {
            checker.report(*error);
        }
        checker.reasoner().release_solver();
        checker
    }

    /// Proves a def's whole body. Most need no inferred lemma, and so are not given any.
    fn prove(mut self) -> Proof {
        self.checker.reasoner().lemmas = Lemmas::OnDemand;
        let without = self.run();
        if !without.findings.wants_lemmas {
            return without;
        }
        self.checker.reasoner().lemmas = Lemmas::Inferred;
        let proof = self.run();
        Proof { time: proof.time + without.time, ..proof }
    }

    /// A lost proof may have led a rule to a weaker type, and so to an error, here or in a branch
    /// that was left to another task. So an error stands only once no later pass could prove more.
    fn run(&self) -> Proof {
        let (start, mut pass) = (Instant::now(), Pass::Quick);
        loop {
            let mut checker = self.attempt(pass);
            if checker.findings().has_errors()
                && let Some(next) = checker.next_pass()
            {
                pass = next;
                continue;
            }
            let proof = finish(&mut checker, start);
            let has_errors = proof.findings.has_errors() && !proof.findings.wants_lemmas;
            match has_errors.then(|| checker.next_pass()).flatten() {
                Some(next) => pass = next,
                None => return proof,
            }
        }
    }
}

/// Runs the branches that the checker deferred.
fn finish(checker: &mut Checker, start: Instant) -> Proof {
    let mut proof =
        Proof { findings: checker.conclusion(), time: start.elapsed(), is_cached: false };
    let deferred = std::mem::take(&mut checker.deferred);
    for branch in deferred.into_par_iter().with_max_len(1).map(|it| it.run()).collect::<Vec<_>>() {
        proof.findings.absorb(branch.findings);
        proof.time += branch.time;
    }
    proof
}

/// Proves defs, or recalls their proofs.
pub struct Scheduler<'p> {
    job: &'p Job<'p>,
    program: &'p Program,
    env: Arc<Env<'p>>,
    /// When every declaration has been read.
    end: Moment,
    /// What each of its checkers starts with.
    watch: Option<Arc<Watch<'p>>>,
}

impl<'p> Scheduler<'p> {
    pub fn new(reading: &Reading<'p>) -> Self {
        Self {
            job: reading.checker.job(),
            program: reading.program,
            env: Arc::clone(&reading.checker.declarations().env),
            end: reading.checker.declarations().moment,
            watch: None,
        }
    }

    pub fn program(&self) -> &'p Program {
        self.program
    }

    fn checker_at(&self, decl: &'p Decl, module: BodyId, moment: Moment) -> Checker<'p> {
        let mut checker = Checker::new(self.job, Arc::clone(&self.env));
        checker.enter(decl, module, moment);
        checker.site_mut().watch.clone_from(&self.watch);
        checker
    }

    /// A checker at the start of the def.
    pub fn checker(&self, body: &Body<'p>) -> Checker<'p> {
        let mut checker = self.checker_at(body.decl, body.module, body.moment);
        checker.reasoner().budget = body.budget;
        checker
    }

    /// A checker at the start of the goal.
    pub fn checker_for(&self, aim: &Aim<'p>) -> Checker<'p> {
        let mut checker = self.checker_at(aim.decl, aim.module, aim.moment);
        checker.reasoner().budget = aim.budget;
        checker
    }

    /// A checker that reads a declaration again, knowing all the others.
    pub fn checker_at_end(&self, decl: &'p Decl) -> Checker<'p> {
        let module = decl.member().map(|id| self.program.member(id).body).unwrap_or_default();
        self.checker_at(decl, module, self.end)
    }

    /// Checks the def again, against a result type that has the demand as a refinement.
    pub fn prove_demand(&self, body: &Body<'p>, demand: &Demand, reads: &Reads) -> Proof {
        self.prove_for_group(body, Some(demand), reads)
    }

    /// Checks the def again for a `once` goal.
    pub fn prove_watched(
        &self,
        body: &Body<'p>,
        demand: Option<&Demand>,
        watch: Arc<Watch<'p>>,
    ) -> Proof {
        let watching = Self { watch: Some(watch), env: Arc::clone(&self.env), ..*self };
        watching.prove_for_group(body, demand, &Reads::default())
    }

    /// Whether one quick pass proves the demand, and leaves no part of the body out.
    pub fn meets_at_once(&self, body: &Body<'p>, demand: &Demand, reads: &Reads) -> bool {
        let Ok((mut task, _)) = self.start(body, Some(demand), reads, false) else { return false };
        task.checker.site_mut().is_probe = true;
        let mut checker = task.attempt(Pass::Quick);
        let findings = checker.conclusion();
        let is_gap = |record: &Record| {
            use Trust::{Admit, Assume, SkippedBranch};
            matches!(record, Record::Trusted { trust: Admit | Assume | SkippedBranch, .. })
        };
        checker.deferred.is_empty()
            && !findings.has_errors()
            && !findings.records.iter().any(is_gap)
    }

    pub fn prove(&self, body: &Body<'p>) -> Proof {
        let Some(memo) = Memo::of(self.job, body.decl, body.module, body.budget) else {
            return self.prove_for_group(body, None, &Reads::default());
        };
        let (unrecorded, reads) = (Reads::default(), Reads::recording());
        let scope = Scope::new(&self.env, body.moment, &unrecorded);
        let part = if self.job.options.record_secrecy { Part::BodyWithSecrecy } else { Part::Body };
        if let Some(records) =
            memo.recall(part, scope).or_else(|| memo.recall(Part::BodyWithSecrecy, scope))
        {
            let findings = Findings { records, ..Findings::default() };
            return Proof { findings, is_cached: true, ..Proof::default() };
        }
        let mut proof = self.prove_for_group(body, None, &reads);
        let findings = &mut proof.findings;
        findings.records.sort();
        findings.records.dedup();
        if findings.diagnostics.is_empty() && !findings.has_printed {
            memo.keep(part, scope, reads.questions(), findings.records.clone());
        }
        proof
    }

    /// A def that fails for X25519 as it is, but holds in a group of prime order, has the hole
    /// `group-encoding`.
    fn prove_for_group(&self, body: &Body<'p>, demand: Option<&Demand>, reads: &Reads) -> Proof {
        let real = self.prove_afresh(body, demand, reads, false);
        let Some(error) = real.findings.first_error() else { return real };
        if Scope::new(&self.env, body.moment, reads).suite().group == Group::PrimeOrder {
            return real;
        }
        let mut ideal = self.prove_afresh(body, demand, reads, true);
        ideal.time += real.time;
        if !ideal.findings.has_errors() {
            let node = expression_at(body.expr, (error.span.file, error.span.start))
                .unwrap_or(body.expr.id)
                .0;
            let message = "no other public key gives the same Diffie-Hellman secret as an honest \
                           one, though in the group `x25519` several do";
            ideal.findings.records.push(Record::Trusted {
                node,
                trust: Trust::GroupEncoding,
                message: message.into(),
            });
        }
        ideal
    }

    fn prove_afresh(
        &self,
        body: &Body<'p>,
        demand: Option<&Demand>,
        reads: &Reads,
        idealises_group: bool,
    ) -> Proof {
        let (mut proof, before) = match self.start(body, demand, reads, idealises_group) {
            Ok((task, before)) => (task.prove(), before),
            Err(findings) => (Proof::default(), findings),
        };
        proof.findings.absorb(before);
        proof
    }

    /// The check of the def's body, and what was found of its signature.
    fn start(
        &self,
        body: &Body<'p>,
        demand: Option<&Demand>,
        reads: &Reads,
        idealises_group: bool,
    ) -> Result<(Task<'p>, Findings), Findings> {
        let mut checker = self.checker(body);
        checker.site_mut().is_repeat = demand.is_some() || self.watch.is_some();
        checker.declarations_mut().reads = reads.clone();
        checker.reasoner().idealises_group = idealises_group;
        let head = match checker.trusting(|cx| declarations::head(cx, body.def)) {
            Ok(head) => head.expect("a def with a body has a signature"),
            Err(error) => {
                checker.report(*error);
                return Err(checker.conclusion());
            }
        };
        // The call is itself an event, and others may come between the caller's proof and the body.
        let written =
            body.def.signature.as_ref().map_or(body.decl.span, |signature| signature.requires.span);
        let requires = expressions::keep_stable_part(&mut checker, head.requires, written);
        checker.context.assume(requires);
        if demand.is_none() && checker.context.top() != 0 && checker.is_unreachable() {
            let message = "no arguments meet this signature, so the body is proved vacuously";
            let span = self.program.member(body.def.id).span;
            let place = if span.file == body.decl.span.file && span.start >= body.decl.span.start {
                span
            } else {
                body.decl.span
            };
            checker.report(Diagnostic::warning(Code::Vacuous, place, message));
        }
        let expected = demand.map_or(head.result, |demand| {
            demand.refine(&mut checker, head.result, &head.indices, &head.params)
        });
        checker.context.assume(Prop::happened(body.def.id, head.indices, head.params));
        checker.site_mut().mode = Mode::Run(head.locality);
        checker.site_mut().inspected =
            self.job.options.inspect.and_then(|place| expression_at(body.expr, place));
        checker.site_mut().shows_cases = checker.site().inspected.is_some() || prints(body.expr);
        checker.reasoner().release_solver();
        let before = checker.conclusion();
        Ok((Task { checker, body: body.expr, expected }, before))
    }
}
