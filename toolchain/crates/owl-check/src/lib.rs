//! The typing rules of Owl. [`check`] reads the declarations in order, then proves the defs in
//! parallel, and then the goals.

#![warn(missing_docs)]

mod api;
mod assumptions;
pub mod boundary;
mod causes;
mod checker;
mod context;
mod definitions;
mod env;
mod exposure;
pub mod faults;
mod findings;
mod goals;
mod hkdf;
mod logic;
mod memo;
mod origins;
mod outcome;
mod print;
mod reading;
mod rules;
mod schedule;
mod site;
mod term;
mod vacuity;
mod walk;
mod watch;

pub use api::*;
pub use walk::callees;

use std::cmp::Reverse;
use std::time::Duration;

use owl_diagnostics::Verdict;
use owl_resolve::ir::{MemberId, Program};
use owl_smt::Cache;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use checker::Job;
use reading::{Body, Reading};
use rules::declarations;
use schedule::{Proof, Scheduler};

/// Z3's resource count for one needed proof.
pub const DEFAULT_BUDGET: u64 = 20_000_000;

/// Checks a program that resolved without errors.
pub fn check(program: &Program, options: &Options, listener: &(dyn Fn(Event) + Sync)) -> Outcome {
    let cache = options.cache.as_ref().and_then(|folder| Cache::open(folder, &options.solvers));
    let job = Job { options, listener, cache };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(options.threads.unwrap_or(0));
    let threads = threads
        .stack_size(owl_syntax::limits::STACK_BYTES)
        .build()
        .expect("threads can be started");
    threads.install(|| run(&job, program))
}

/// Gets solvers ready for a later check with these options. It saves that check time, and changes
/// none of its answers.
pub fn prepare_solvers(options: &Options, count: usize) {
    logic::Prover::prepare(&options.solvers, count);
}

fn run<'p>(job: &'p Job<'p>, program: &'p Program) -> Outcome {
    let mut reading = Reading::of(job, program);
    let diagnostics = reading.take_diagnostics();
    diagnostics.iter().for_each(|diagnostic| (job.listener)(Event::Diagnostic(diagnostic)));
    let scheduler = Scheduler::new(&reading);
    let mut shown = FxHashSet::default();
    let waiting: Vec<_> =
        reading.bodies.iter().map(|body| announce(job, &scheduler, body, &mut shown)).collect();
    let aims = reading.goals.iter().map(|aim| goals::announce(job, &scheduler, aim)).collect();

    // The heaviest go first, so that no core is left alone with one at the end.
    let mut order: Vec<_> = reading.bodies.iter().zip(waiting).enumerate().collect();
    order.sort_by_cached_key(|(_, (body, _))| Reverse(walk::weight(body.expr)));
    let prove =
        |(position, (body, report))| (position, prove(job, program, &scheduler, body, report));
    let mut proofs: Vec<_> = order.into_iter().par_bridge().map(prove).collect();
    proofs.sort_by_key(|(position, _)| *position);

    let proofs: Vec<_> = proofs.into_iter().map(|(_, proof)| proof).collect();
    let goals = goals::prove_all(&reading, &scheduler, aims, &proofs);
    let definitions = definitions::others(&reading, &scheduler, &shown);
    Outcome { definitions, ..outcome::assemble(&reading, diagnostics, proofs, goals) }
}

/// `shown` collects the definitions that the report's result types spell out.
fn announce<'p>(
    job: &'p Job<'p>,
    scheduler: &Scheduler<'p>,
    body: &Body<'p>,
    shown: &mut FxHashSet<MemberId>,
) -> DefReport {
    let mut checker = scheduler.checker(body);
    let head = body
        .is_checkable
        .then(|| checker.trusting(|cx| declarations::head(cx, body.def)).ok().flatten())
        .flatten();
    let report = DefReport {
        id: body.def.id,
        name: checker.path(body.def.id).to_owned(),
        span: body.decl.span,
        status: DefStatus::Waiting,
        cached: false,
        time: Duration::ZERO,
        guarantee: head
            .map_or_else(String::new, |head| definitions::guarantee(&checker, head.result, shown)),
    };
    (job.listener)(Event::Def(&report));
    report
}

fn prove<'p>(
    job: &Job,
    program: &Program,
    scheduler: &Scheduler<'p>,
    body: &Body<'p>,
    mut report: DefReport,
) -> (DefReport, Proof) {
    let (options, member) = (job.options, program.member(body.def.id));
    let is_wanted =
        options.only_def.as_ref().is_none_or(|name| *name == member.path || *name == member.name)
            && options.inspect.is_none_or(|place| walk::covers(body.decl.span, place));
    let mut proof = Proof::default();
    report.status = DefStatus::Skipped;
    if is_wanted && body.is_checkable {
        (job.listener)(Event::Def(&DefReport { status: DefStatus::Proving, ..report.clone() }));
        proof = scheduler.prove(body);
        proof
            .findings
            .diagnostics
            .iter()
            .for_each(|diagnostic| (job.listener)(Event::Diagnostic(diagnostic)));
        report.status = match Verdict::of(&proof.findings.diagnostics) {
            Verdict::Rejected => DefStatus::Failed,
            Verdict::Accepted if !options.lax => DefStatus::Proved,
            _ => DefStatus::Undecided,
        };
        (report.cached, report.time) = (proof.is_cached, proof.time);
    }
    (job.listener)(Event::Def(&report));
    (report, proof)
}
