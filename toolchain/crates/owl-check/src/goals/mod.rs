//! Proves the goals, once the defs are checked.

mod excuses;
pub mod once;
mod returns;
mod subjects;
mod waivers;

use owl_diagnostics::{Code, Diagnostic, Span, Verdict};
use owl_resolve::ir::{Claim, Completion, MemberId};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checker::{Checked, Checker, Job, Scopes};
use crate::env::Reads;
use crate::findings::{Findings, Record};
use crate::logic::Effort;
use crate::memo::{Memo, Part};
use crate::reading::{Aim, Body, Reading};
use crate::rules::goals::{self, Demand, Statement};
use crate::schedule::{Proof, Scheduler};
use crate::term::{Prop, Sorted};
use crate::walk::weight;
use crate::{DefReport, DefStatus, Event, GoalKind, GoalReport, boundary, print};
use excuses::Excuses;

/// A heavier body is not checked again only to learn that its goal is empty, or too modest.
const PROBE_WEIGHT: u64 = 200;

/// What came of one goal.
pub struct Attempt {
    /// `Proved` here means: if the defs are.
    pub report: GoalReport,
    pub diagnostics: Vec<Diagnostic>,
    /// What the proof adds to the evidence of the defs that it went over again.
    pub records: Vec<(MemberId, Record)>,
    /// For a `once` goal that is proved.
    pub basis: Option<once::Basis>,
}

/// The goal's report, before any proof.
pub fn announce<'p>(job: &Job, scheduler: &Scheduler<'p>, aim: &Aim<'p>) -> GoalReport {
    let (mut checker, goal) = (scheduler.checker_for(aim), aim.goal);
    let words = goal.indices.all().map(|var| checker.site().var(var).name.clone()).collect();
    let mut report = GoalReport {
        id: goal.id,
        name: print::instance(checker.scope(), goal.id, &|id| checker.path(id), words),
        span: aim.decl.span,
        kind: match goal.claim {
            Claim::SecretName(_) | Claim::SecretValue(_) => GoalKind::Secrecy,
            Claim::Holds(_) => GoalKind::Agreement,
            Claim::Once(_) => GoalKind::InjectiveAgreement,
        },
        status: DefStatus::Waiting,
        rests_on_holes: false,
        cached: false,
        sentence: String::new(),
        statement: String::new(),
    };
    if aim.is_checkable
        && let Ok(statement) = checker.trusting(|cx| goals::statement(cx, goal))
    {
        report.statement = goals::owl_text(&checker, &statement);
        report.sentence = goals::sentence(&mut checker, &statement);
    }
    (job.listener)(Event::Goal(&report));
    report
}

/// `waiting` has a report for each of the reading's goals, and `defs` a proof for each body.
pub fn prove_all<'p>(
    reading: &Reading<'p>,
    scheduler: &Scheduler<'p>,
    waiting: Vec<GoalReport>,
    defs: &[(DefReport, Proof)],
) -> Vec<Attempt> {
    if waiting.is_empty() {
        return Vec::new();
    }
    let running = reading.bodies.iter().zip(defs).filter(|(body, _)| body.is_concrete);
    let bodies = running.clone().map(|(body, _)| (body.def.id, body)).collect();
    let faulty = running.filter(|(body, (_, it))| !body.is_checkable || it.findings.has_errors());
    let faulty = faulty.map(|(body, _)| body.def.id).collect();
    let sources = subjects::sources(reading, scheduler);
    let prover = Prover {
        job: reading.checker.job(),
        scheduler,
        all: &reading.bodies,
        bodies,
        faulty,
        sources,
        excuses: Excuses::of(reading, scheduler),
        waived: boundary::waived_names(reading),
    };
    let goals = reading.goals.par_iter().zip(waiting).with_max_len(1);
    goals.map(|(aim, report)| prover.attempt(aim, report)).collect()
}

struct Prover<'r, 'p> {
    job: &'p Job<'p>,
    scheduler: &'r Scheduler<'p>,
    all: &'r [Body<'p>],
    /// Those that run.
    bodies: FxHashMap<MemberId, &'r Body<'p>>,
    /// The defs whose own proof has an error.
    faulty: FxHashSet<MemberId>,
    /// The names that enter a run. `None` if an error may hide some.
    sources: Option<FxHashSet<MemberId>>,
    excuses: Excuses,
    waived: Vec<(MemberId, Span)>,
}

impl<'p> Prover<'_, 'p> {
    fn is_wanted(&self, aim: &Aim) -> bool {
        let (options, member) = (self.job.options, self.scheduler.program().member(aim.goal.id));
        let is_named = |name: &String| *name == member.path || *name == member.name;
        aim.is_concrete
            && aim.is_checkable
            && options.only_def.as_ref().is_none_or(is_named)
            && options.inspect.is_none()
            && !options.lax
    }

    fn attempt(&self, aim: &Aim<'p>, report: GoalReport) -> Attempt {
        let report = GoalReport { status: DefStatus::Skipped, ..report };
        let mut attempt =
            Attempt { report, diagnostics: Vec::new(), records: Vec::new(), basis: None };
        if !self.is_wanted(aim) {
            return attempt;
        }
        let listener = self.job.listener;
        listener(Event::Goal(&GoalReport { status: DefStatus::Proving, ..attempt.report.clone() }));
        let Some(Proof { findings, is_cached, .. }) = self.prove(aim) else {
            attempt.report.status = DefStatus::Undecided;
            return attempt;
        };
        let def = aim.goal.when.as_ref().map(|when| when.def);
        attempt.records.extend(findings.records.into_iter().filter_map(|it| def.zip(Some(it))));
        attempt.diagnostics = findings.diagnostics;
        if Verdict::of(&attempt.diagnostics) == Verdict::Accepted {
            let mut checker = self.scheduler.checker_for(aim);
            attempt.diagnostics.extend(self.excuses.unbounded(&mut checker, aim));
            let mut checker = self.scheduler.checker_for(aim);
            attempt.diagnostics.extend(waivers::against(&mut checker, aim, &self.waived));
        }
        attempt.report.cached = is_cached;
        let is_once = matches!(aim.goal.claim, Claim::Once(_));
        let is_counted = is_once && Verdict::of(&attempt.diagnostics) == Verdict::Accepted;
        // The count rests on the senders too, and no error of theirs is to be said twice.
        if is_counted && !self.faulty.is_empty() {
            attempt.report.status = DefStatus::Undecided;
            return attempt;
        } else if is_counted {
            self.prove_once(aim, &mut attempt);
        }
        attempt.diagnostics.iter().for_each(|diagnostic| listener(Event::Diagnostic(diagnostic)));
        attempt.report.status = match Verdict::of(&attempt.diagnostics) {
            Verdict::Accepted => DefStatus::Proved,
            Verdict::Rejected => DefStatus::Failed,
            Verdict::Undecided => DefStatus::Undecided,
        };
        attempt
    }

    /// What `once P` says beyond `P`, which is proved by now. An error among the attempt's
    /// diagnostics fails the goal.
    fn prove_once(&self, aim: &Aim<'p>, attempt: &mut Attempt) {
        let mut checker = self.scheduler.checker_for(aim);
        match once::prove(&mut checker, self.scheduler, self.all, aim) {
            Ok(mut basis) => {
                attempt.report.sentence += &format!(" {}", basis.sentence);
                attempt.report.cached = false;
                attempt.records.append(&mut basis.records);
                attempt.basis = Some(basis);
            }
            Err(error) => checker.report(*error),
        }
        attempt.diagnostics.extend(checker.conclusion().diagnostics);
    }

    /// `None` if the proof needs the body of a def that has an error of its own.
    fn prove(&self, aim: &Aim<'p>) -> Option<Proof> {
        let mut checker = self.scheduler.checker_for(aim);
        // These read the whole program, and need no solver. So the cache does not keep them.
        let stated = checker.scoped(|cx| cx.trusting(|cx| self.require_subject(cx, aim)));
        if let Err(error) = stated {
            checker.report(*error);
            return Some(Proof { findings: checker.conclusion(), ..Proof::default() });
        }
        let body = aim.goal.when.as_ref().and_then(|when| self.bodies.get(&when.def).copied());
        let context = (body.map(|it| (it.decl, it.budget)), self.job.options.record_secrecy);
        let memo = Memo::of(self.job, aim.decl, aim.module, aim.budget).map(|it| it.with(&context));
        if let Some(records) = memo.as_ref().and_then(|it| it.recall(Part::Goal, checker.scope())) {
            let findings = Findings { records, ..Findings::default() };
            return Some(Proof { findings, is_cached: true, ..Proof::default() });
        }
        let (reads, mut afresh) = (Reads::recording(), self.scheduler.checker_for(aim));
        afresh.declarations_mut().reads = reads.clone();
        let result = self.prove_afresh(&mut afresh, aim, body, &reads);
        let mut of_body = result.unwrap_or_else(|error| {
            afresh.report(*error);
            Some(Findings::default())
        })?;
        // A goal's own steps have no place in the def, and trust nothing.
        let mut findings = Findings { records: Vec::new(), ..afresh.conclusion() };
        drop(afresh);
        findings.diagnostics.append(&mut of_body.diagnostics);
        findings.records = of_body.records;
        findings.records.retain(|record| !matches!(record, Record::Secrecy { .. }));
        // A body with an error was not tested for an empty goal.
        let is_whole = body.is_none_or(|body| !self.faulty.contains(&body.def.id));
        if let Some(memo) = memo.filter(|_| is_whole && findings.diagnostics.is_empty()) {
            memo.keep(Part::Goal, checker.scope(), reads.questions(), findings.records.clone());
        }
        Some(Proof { findings, ..Proof::default() })
    }

    fn require_subject(&self, cx: &mut Checker<'p>, aim: &Aim<'p>) -> Checked<()> {
        let statement = goals::statement(cx, aim.goal)?;
        if let (goals::Claim::SecretName(name), Some(sources)) = (statement.claim, &self.sources) {
            subjects::require_use(cx, name, sources)?;
        }
        match &aim.goal.when {
            Some(when @ Completion { variant: Some(variant), .. })
                if !returns::may_return(cx.scope(), &self.bodies, when.def, variant) =>
            {
                let fault =
                    format!("never applies: `{}` never returns `{variant}`", cx.path(when.def));
                Err(Box::new(goals::error(cx, Code::GoalNeverApplies, &fault)))
            }
            _ => Ok(()),
        }
    }

    /// Gives what the check of the def's body found, which is nothing if none was needed.
    fn prove_afresh(
        &self,
        cx: &mut Checker<'p>,
        aim: &Aim<'p>,
        body: Option<&Body<'p>>,
        reads: &Reads,
    ) -> Checked<Option<Findings>> {
        let written = cx.trusting(|cx| goals::statement(cx, aim.goal))?;
        let statement = Statement { unless: goals::narrowed(cx, written.unless), ..written };
        goals::require_every_adversary(cx)?;
        goals::require_content(cx, &statement)?;
        let (claim, unless) = (statement.claim.as_prop(cx), statement.unless);
        let follows_unless = |cx: &mut Checker<'p>, rest: Prop| cx.proves(claim.or(rest));
        let Some(when) = &statement.when else {
            let goals::Claim::SecretName(name) = statement.claim else {
                unreachable!("only the secrecy of a name needs no `when`")
            };
            cx.with_effort(Effort::Thorough, |cx| goals::prove_secret(cx, name, unless))?;
            goals::warn_of_needless_excuses(cx, &statement, follows_unless);
            return Ok(Some(Findings::default()));
        };
        cx.context.assume(when.event().and(when.promise));
        goals::require_possible_return(cx, &statement)?;
        // With a body to fall back on, a lost proof costs only time.
        let effort = if body.is_some() { Effort::Patient } else { Effort::Thorough };
        let is_promised = cx.with_effort(effort, |cx| cx.proves(claim.or(unless)));
        let body = body.map(|body| Body { moment: aim.moment, ..*body });
        let is_faulty = self.faulty.contains(&when.def);
        let findings = match &body {
            _ if is_promised => {
                goals::warn_of_needless_excuses(cx, &statement, follows_unless);
                Findings::default()
            }
            Some(_) if is_faulty => return Ok(None),
            Some(body) => {
                let demand = Demand::new(cx, &statement, claim.or(unless));
                cx.reasoner().release_solver();
                let findings = self.scheduler.prove_demand(body, &demand, reads).findings;
                returns::blame_goal(cx, &statement, findings)
            }
            None => return Err(Box::new(returns::unpromised(cx, &statement))),
        };
        if let Some(body) = body.filter(|_| !is_faulty && !findings.has_errors()) {
            self.require_reachable_return(cx, &statement, &body, reads)?;
            if !is_promised {
                goals::warn_of_needless_excuses(cx, &statement, |cx, rest| {
                    self.probe(cx, &statement, claim.or(rest), &body, reads)
                });
                cx.spend(1)?;
            }
        }
        Ok(Some(findings))
    }

    /// Whether one quick pass over a light body proves `wanted` at each of the goal's returns.
    fn probe(
        &self,
        cx: &mut Checker<'p>,
        statement: &Statement,
        wanted: Prop,
        body: &Body<'p>,
        reads: &Reads,
    ) -> bool {
        if weight(body.expr) > PROBE_WEIGHT {
            return false;
        }
        let demand = Demand::new(cx, statement, wanted);
        cx.reasoner().release_solver();
        self.scheduler.meets_at_once(body, &demand, reads)
    }

    /// If the body proves the `unless` by itself, the claim plays no part in any run.
    fn require_reachable_return(
        &self,
        cx: &mut Checker<'p>,
        statement: &Statement,
        body: &Body<'p>,
        reads: &Reads,
    ) -> Checked<()> {
        let when = statement.when.as_ref().expect("only a `when` goal has a body");
        let picks_returns = when.variant.is_some() || statement.unless.mentions(when.result);
        if !picks_returns || !self.probe(cx, statement, statement.unless, body, reads) {
            // A pass that was cancelled shows nothing.
            return cx.spend(1);
        }
        let but = if statement.unless.as_truth().is_some() {
            ""
        } else {
            " but where its `unless` holds"
        };
        let fault = format!("never applies: `{}` makes no such return{but}", cx.path(when.def));
        Err(Box::new(goals::error(cx, Code::GoalNeverApplies, &fault)))
    }
}
