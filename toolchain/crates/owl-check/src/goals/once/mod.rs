//! Finds the ticket on which a `once` goal rests. `rules/goals/once.rs` has the argument.
//!
//! A def that keeps a counter or a table is proved from those alone, and one that only takes
//! its session's keys as arguments has no challenge. Otherwise a receiver of many messages would
//! pass without its defence, with a crate that takes one message in each session.

mod anchors;
mod faults;
mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use owl_diagnostics::{Code, Severity};
use owl_resolve::ir::{ExprKind, MemberId, NodeId, Operation, PlainOperation, descendants};

use crate::Assumption;
use crate::boundary::{Anchor, Spending, Ticket};
use crate::checker::{Checked, Checker};
use crate::findings::{Record, Trust};
use crate::reading::{Aim, Body};
use crate::rules::goals::{self, Demand, Evidence, Injection};
use crate::schedule::Scheduler;
use crate::watch::{Opening, Sealing, Source, Step, Watch};
use anchors::Subject;
use faults::Fault;
use steps::State;

/// What the proof of a `once` goal rests on.
pub struct Basis {
    /// The def that spends the ticket.
    pub def: MemberId,
    pub ticket: Ticket,
    /// For the report, after the goal's own.
    pub sentence: String,
    /// Present if the ticket's record may be in the ledger.
    pub assumption: Option<Assumption>,
    /// What the proof adds to the evidence of the defs that it went over again.
    pub records: Vec<(MemberId, Record)>,
}

/// What each def spends, for all its goals. A def spends each ticket once, however many goals rest
/// on it.
pub fn tickets<'a>(bases: impl Iterator<Item = &'a Basis>) -> BTreeMap<MemberId, Vec<Ticket>> {
    let mut by_def = BTreeMap::<_, Vec<Ticket>>::new();
    for Basis { def, ticket, .. } in bases {
        let known = by_def.entry(*def).or_default();
        let is_same = |it: &&mut Ticket| match (&it.spending, &ticket.spending) {
            (Spending::Return { .. }, Spending::Return { .. }) => true,
            (ours, theirs) => ours == theirs,
        };
        let Some(same) = known.iter_mut().find(is_same) else {
            known.push(ticket.clone());
            continue;
        };
        if let (Spending::Return { variants }, Spending::Return { variants: more }) =
            (&mut same.spending, &ticket.spending)
        {
            variants.extend(more.iter().cloned());
        }
        let new = Vec::from_iter(ticket.anchors.iter().filter(|it| !same.anchors.contains(it)));
        same.anchors.extend(new.into_iter().cloned());
    }
    by_def
}

/// Proves what `once P` says beyond `P`. Every def must have been proved.
pub fn prove<'p>(
    cx: &mut Checker<'p>,
    scheduler: &Scheduler<'p>,
    bodies: &[Body<'p>],
    aim: &Aim<'p>,
) -> Checked<Basis> {
    let statement = cx.trusting(|cx| goals::statement(cx, aim.goal))?;
    let injection = Injection::of(cx, statement)?;
    let def = injection.when().def;
    let Some(body) = bodies.iter().find(|body| body.def.id == def) else {
        let fault = format!("is not proved: `{}` has no body to refuse a replay", cx.path(def));
        return Err(Box::new(goals::error(cx, Code::Replay, &fault)));
    };
    let sources = injection.sources(cx);
    cx.reasoner().release_solver();
    let search = Search { scheduler, bodies, aim, body, injection, sources };
    let mut faults = Vec::new();
    for (state, read) in steps::states(body.expr) {
        match search.by_state(cx, &state) {
            Ok(basis) => return Ok(basis),
            Err(fault) => faults.push((fault, Some((state, read)))),
        }
    }
    // Of several, the one that came nearest to a proof is the one that was meant.
    let (fault, state) = match faults.into_iter().rev().max_by_key(|(fault, _)| fault.nearness()) {
        Some(nearest) => nearest,
        None => match search.by_session(cx) {
            Ok(basis) => return Ok(basis),
            Err(fault) => (fault, None),
        },
    };
    Err(Box::new(fault.diagnostic(cx, body, search.injection.event, state)))
}

struct Search<'a, 'p> {
    scheduler: &'a Scheduler<'p>,
    bodies: &'a [Body<'p>],
    aim: &'a Aim<'p>,
    body: &'a Body<'p>,
    injection: Injection,
    /// The def's indices that the event's own indices and arguments determine.
    sources: BTreeSet<Source>,
}

/// The evidence of a check that went through.
type Records = Vec<(MemberId, Record)>;

impl<'p> Search<'_, 'p> {
    fn by_session(&self, cx: &Checker) -> Result<Basis, Fault> {
        let def = self.body.def;
        if def.indices.sessions.is_empty() {
            return Err(Fault::NothingSpent);
        }
        let variant = self.injection.when().variant.as_ref().map(|it| it.name.clone());
        let spending = Spending::Return { variants: BTreeSet::from([variant]) };
        let needed = Vec::from_iter(0..def.indices.all().count());
        let basis = self.basis(cx, def.id, spending, &needed, &self.sources)?;
        let has_challenge = anchors::reads_session_name(cx.scope(), self.bodies, self.body);
        if has_challenge { Ok(basis) } else { Err(Fault::NoChallenge) }
    }

    fn by_state(&self, cx: &mut Checker, state: &State) -> Result<Basis, Fault> {
        let spends = steps::spends(self.bodies, self.body, state);
        if spends.steps.is_empty() {
            return Err(spends.interruption.map_or(Fault::NeverUpdated, Fault::Interrupted));
        }
        let position = |var| self.body.def.indices.all().position(|own| own == var);
        let needed = Vec::from_iter(state.indices.iter().map(|&var| position(var)));
        let needed: Vec<_> =
            needed.into_iter().collect::<Option<_>>().ok_or(Fault::NeverUpdated)?;
        let indices = Vec::from_iter(needed.iter().map(|&it| self.injection.when().indices[it]));
        let candidates = self.candidates(cx, state);
        let mut check = |evidence: Option<Evidence>| {
            let demand = self.injection.demand(cx, (state.id, indices.clone()), evidence);
            let sealing = evidence.and_then(|evidence| match evidence {
                Evidence::Sealed(sealing) => Some(sealing),
                Evidence::Part { .. } => None,
            });
            self.check_receiver(&demand, &spends.steps, sealing)
        };
        let mut fault = Fault::NotInEvent;
        let found = candidates.into_iter().find_map(|evidence| match check(Some(evidence)) {
            Ok(proof) => Some((evidence, proof)),
            Err(error) => {
                if error.severity == Severity::Undecided {
                    fault = Fault::Inner(error);
                }
                None
            }
        });
        let Some((evidence, (mut records, openings))) = found else {
            return Err(match (check(None), fault) {
                (Err(error), Fault::NotInEvent) if error.severity == Severity::Error => {
                    spends.interruption.map_or(Fault::Unspent(error.span), Fault::Interrupted)
                }
                (_, fault) => fault,
            });
        };
        // Whichever decryption a return rests on, the same route must lead from its key.
        let of_keys = openings.iter().map(|it| it.sources.clone()).reduce(|all, it| &all & &it);
        let sources = &self.sources | &of_keys.unwrap_or_default();
        let basis = self.basis(cx, state.id, spending(state, &spends.steps), &needed, &sources)?;
        if let Evidence::Sealed(sealing) = evidence {
            records.extend(self.check_senders(sealing, &openings).map_err(Fault::Inner)?);
        }
        Ok(Basis { records, ..basis })
    }

    /// A count in the event's arguments asks nothing of the senders, so it comes first.
    fn candidates(&self, cx: &Checker, state: &State) -> Vec<Evidence> {
        let decrypts = descendants(self.body.expr).any(|expr| {
            matches!(*expr.kind, ExprKind::Operation(Operation::Plain(PlainOperation::AeadDec), _))
        });
        let sealing = Sealing { event: self.injection.event, marker: self.aim.goal.id };
        let mut all = self.injection.evidence(cx, state.is_counter);
        all.extend(decrypts.then_some(Evidence::Sealed(sealing)));
        all
    }

    fn check_receiver(
        &self,
        demand: &Demand,
        steps: &BTreeMap<NodeId, Step<'p>>,
        sealing: Option<Sealing>,
    ) -> Checked<(Records, BTreeSet<Opening>)> {
        let watch = Watch::Receiver { steps: steps.clone(), sealing, openings: Mutex::default() };
        let watch = Arc::new(watch);
        let records = self.check(self.body, Some(demand), Arc::clone(&watch))?;
        let Watch::Receiver { openings, .. } = &*watch else { unreachable!("it was made above") };
        Ok((records, openings.lock().expect("nothing panics under this lock").clone()))
    }

    fn check_senders(&self, sealing: Sealing, openings: &BTreeSet<Opening>) -> Checked<Records> {
        let counters = openings.iter().map(|opening| opening.counter).collect();
        let mut records = Vec::new();
        for (body, runs) in steps::senders(self.bodies, &counters, sealing.event) {
            let watch = Watch::Sender { sealing, openings: openings.clone(), runs };
            records.extend(self.check(body, None, Arc::new(watch))?);
        }
        Ok(records)
    }

    /// Goes over a def again. The cache keeps none of this, which depends on other defs' text.
    fn check(
        &self,
        body: &Body<'p>,
        demand: Option<&Demand>,
        watch: Arc<Watch<'p>>,
    ) -> Checked<Records> {
        let body = Body { moment: self.aim.moment, ..*body };
        let findings = self.scheduler.prove_watched(&body, demand, watch).findings;
        let errors = findings.diagnostics.iter().filter(|it| it.severity != Severity::Warning);
        if let Some(error) = errors.min_by_key(|it| it.severity != Severity::Error) {
            return Err(Box::new(error.clone()));
        }
        let kept = findings.records.into_iter().filter(|it| !matches!(it, Record::Secrecy { .. }));
        Ok(kept.map(|record| (body.def.id, record)).collect())
    }

    /// The run must determine the indices of the ticket's source, which stand at the positions
    /// `needed`, and some key must hold its record.
    fn basis(
        &self,
        cx: &Checker,
        source: MemberId,
        spending: Spending,
        needed: &[usize],
        sources: &BTreeSet<Source>,
    ) -> Result<Basis, Fault> {
        let (body, indices) = (self.body, &self.injection.when().indices);
        let determined = &sources.iter().map(|source| source.position).collect::<BTreeSet<_>>();
        if let Some(&position) = needed.iter().find(|position| !determined.contains(position)) {
            let is_session = position < body.def.indices.sessions.len();
            return Err(Fault::Undetermined { index: cx.show(indices[position]), is_session });
        }
        let subject = Subject { body, indices, needed, determined, sources };
        let anchors = subject.anchors(cx.scope(), self.bodies);
        if anchors.drawn.is_none() && anchors.configured.is_empty() {
            let is_per_session = needed.iter().any(|&it| it < body.def.indices.sessions.len());
            return Err(Fault::Forgetful { is_per_session });
        }
        let (def, name) = (body.def.id, cx.path(source));
        let has_peers = body.def.indices.parties.len() > body.def.locality.indices.len();
        let sentence = match spending {
            Spending::Return { .. } if has_peers => {
                "The crate lets each session make one such return for each peer.".into()
            }
            Spending::Return { .. } => "The crate lets each session make one such return.".into(),
            Spending::Count { .. } => format!("Each such return takes a count of `{name}`."),
            Spending::Entry { .. } => format!("Each such return makes a new entry in `{name}`."),
        };
        let assumption = self.kept_ledger(cx, &anchors.configured);
        let anchors = anchors.drawn.into_iter().chain(anchors.configured).collect();
        let ticket = Ticket { source, spending, anchors };
        Ok(Basis { def, ticket, sentence, assumption, records: Vec::new() })
    }

    fn kept_ledger(&self, cx: &Checker, anchors: &[Anchor]) -> Option<Assumption> {
        let keys =
            BTreeSet::from_iter(anchors.iter().map(|it| format!("`{}`", cx.path(it.key.id))));
        let message = format!(
            "any two processes in which `{}` could accept one message have the same {}, share one \
             ledger, and never lose it",
            cx.path(self.body.def.id),
            Vec::from_iter(keys).join(" or "),
        );
        (!anchors.is_empty()).then(|| Trust::KeptLedger.at(self.aim.decl.span, message))
    }
}

fn spending(state: &State, steps: &BTreeMap<NodeId, Step>) -> Spending {
    if !state.is_counter {
        return Spending::Entry { writes: steps.keys().copied().collect() };
    }
    let reads = steps.iter().filter_map(|(&node, step)| match *step {
        Step::Count { read, .. } => Some((node, read)),
        Step::Entry { .. } => None,
    });
    Spending::Count { steps: reads.collect() }
}
