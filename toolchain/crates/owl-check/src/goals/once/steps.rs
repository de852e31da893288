//! Which steps of a def belong together: a read of its state with the update that follows, and a
//! run of an event with an encryption. This looks at the text alone, and follows every path.

use std::collections::{BTreeMap, BTreeSet};

use owl_diagnostics::Span;
use owl_resolve::ir::{
    Atomic, AtomicKind, Builtin, Counter, Expr, ExprKind, Function, MemberId, NodeId, Operation,
    Var, children, descendants,
};

use crate::reading::Body;
use crate::walk::callees;
use crate::watch::{Run, Step};

/// A counter at some of the def's indices, or a table.
#[derive(Clone, PartialEq, Eq)]
pub struct State {
    pub id: MemberId,
    pub indices: Vec<Var>,
    pub is_counter: bool,
}

impl State {
    fn of_counter(counter: &Counter) -> Self {
        Self { id: counter.id, indices: counter.indices.all().collect(), is_counter: true }
    }

    fn of_table(id: MemberId) -> Self {
        Self { id, indices: Vec::new(), is_counter: false }
    }
}

/// The counter that this step encrypts with.
pub fn encrypts_with(expr: &Expr) -> Option<MemberId> {
    match &*expr.kind {
        ExprKind::Operation(Operation::AeadEnc { counter, .. }, _) => Some(counter.id),
        _ => None,
    }
}

/// What the def may keep against replays, each with the place where it first reads it: a counter
/// that it does not encrypt with, or a table that it also writes to.
pub fn states(body: &Expr) -> Vec<(State, Span)> {
    let writes = |id| {
        descendants(body).any(|it| matches!(*it.kind, ExprKind::Write { table, .. } if table == id))
    };
    let sealing = BTreeSet::from_iter(descendants(body).filter_map(encrypts_with));
    let mut found: Vec<(State, Span)> = Vec::new();
    for expr in descendants(body) {
        let state = match &*expr.kind {
            ExprKind::GetCounter(it) if !sealing.contains(&it.id) => State::of_counter(it),
            ExprKind::Lookup { table, .. } if writes(*table) => State::of_table(*table),
            _ => continue,
        };
        if found.iter().all(|(known, _)| *known != state) {
            found.push((state, expr.span));
        }
    }
    found
}

/// Something that an earlier step has made true on every path to here.
#[derive(Clone, Copy)]
enum Held<'p> {
    /// `count` is the value of the counter.
    Count { count: Var },
    /// `found` is the table's entry for `key`.
    Found { found: Var, key: &'p Atomic },
    /// The table has no entry for `key`.
    Absent { key: &'p Atomic },
    /// No encryption has taken this run.
    Run(Run<'p>),
}

/// By the node that made it true.
type Holdings<'p> = BTreeMap<NodeId, Held<'p>>;

/// What one walk looks for.
trait Pairing<'p> {
    /// What `let var = value` makes true.
    fn after_let(&mut self, var: Var, value: &'p Expr) -> Option<Held<'p>>;

    /// Takes a step that has no expression inside it, or the start of an `input`.
    fn step(&mut self, expr: &'p Expr, held: &mut Holdings<'p>);

    /// The key that the table lacks, if the subject of a `case` is `None`.
    fn looked_up(&self, subject: &'p Expr) -> Option<&'p Atomic>;
}

fn found_by<'p>(held: &Holdings<'p>, value: &Atomic) -> Option<(NodeId, Held<'p>)> {
    let AtomicKind::Var(var) = value.kind else { return None };
    held.iter().find_map(|(&node, held)| match *held {
        Held::Found { found, key } if found == var => Some((node, Held::Absent { key })),
        _ => None,
    })
}

/// Leaves in `held` what still holds after the expression, on every path through it. What the
/// expression itself makes true ends with it, as its variables do.
fn walk<'p>(pairing: &mut impl Pairing<'p>, expr: &'p Expr, held: &mut Holdings<'p>) {
    let is_none = |condition: &Atomic, held: &Holdings<'p>| match &condition.kind {
        AtomicKind::Apply(Function::Builtin(Builtin::IsNone), args) => found_by(held, &args[0]),
        _ => None,
    };
    let branches = match &*expr.kind {
        ExprKind::Proof(_) | ExprKind::Forall { .. } => return,
        ExprKind::Let { var, annotation, value, body } => {
            walk(pairing, value, held);
            // An annotation may turn the answer of a `lookup` into bytes.
            let gained = pairing
                .after_let(*var, value)
                .filter(|it| annotation.is_none() || !matches!(it, Held::Found { .. }));
            vec![(body, gained.map(|it| (value.id, it)))]
        }
        ExprKind::Case { subject, annotation, arms } => {
            walk(pairing, subject, held);
            let absent = match &*subject.kind {
                _ if annotation.is_some() => None,
                ExprKind::Atomic(value) => found_by(held, value),
                _ => pairing.looked_up(subject).map(|key| (subject.id, Held::Absent { key })),
            };
            let arms = arms.iter().map(|arm| (&arm.body, absent.filter(|_| arm.variant == "None")));
            arms.chain(annotation.iter().map(|(_, otherwise)| (otherwise, None))).collect()
        }
        ExprKind::If { condition, then, otherwise } => {
            vec![(then, is_none(condition, held)), (otherwise, None)]
        }
        ExprKind::Guard { condition, body } => vec![(body, is_none(condition, held))],
        _ => {
            pairing.step(expr, held);
            children(expr).into_iter().map(|child| (child, None)).collect()
        }
    };
    let before = held.clone();
    for (branch, gained) in branches {
        let mut inner = before.clone();
        inner.extend(gained);
        walk(pairing, branch, &mut inner);
        held.retain(|node, _| inner.contains_key(node));
    }
}

/// The steps of a def that spend tickets of one counter or table.
pub struct Spends<'p> {
    pub steps: BTreeMap<NodeId, Step<'p>>,
    /// A place where another def may run, before an update that spends nothing.
    pub interruption: Option<Span>,
}

struct Updates<'a, 'p> {
    state: &'a State,
    is_quiet: &'a dyn Fn(MemberId) -> bool,
    /// The latest step that has cut a read off.
    cut: Option<Span>,
    found: Spends<'p>,
}

impl<'p> Pairing<'p> for Updates<'_, 'p> {
    fn after_let(&mut self, var: Var, value: &'p Expr) -> Option<Held<'p>> {
        match &*value.kind {
            ExprKind::GetCounter(counter) if State::of_counter(counter) == *self.state => {
                Some(Held::Count { count: var })
            }
            _ => self.looked_up(value).map(|key| Held::Found { found: var, key }),
        }
    }

    fn looked_up(&self, subject: &'p Expr) -> Option<&'p Atomic> {
        let ExprKind::Lookup { table, key } = &*subject.kind else { return None };
        (*table == self.state.id).then_some(key)
    }

    /// An update uses up every read before it, so the crate never spends one ticket twice in a run.
    fn step(&mut self, expr: &'p Expr, held: &mut Holdings<'p>) {
        let step = match &*expr.kind {
            ExprKind::Input { .. } | ExprKind::Output { .. } => return self.interrupt(expr, held),
            ExprKind::Call { def, .. } if !(self.is_quiet)(*def) => {
                return self.interrupt(expr, held);
            }
            ExprKind::IncCounter(counter) if State::of_counter(counter) == *self.state => {
                std::mem::take(held).into_iter().rev().find_map(|(read, held)| match held {
                    Held::Count { count } => Some(Step::Count { counter, count, read }),
                    Held::Found { .. } | Held::Absent { .. } | Held::Run(_) => None,
                })
            }
            ExprKind::Write { table, key, .. } if *table == self.state.id => {
                let is_absent =
                    |it: &Held| matches!(it, Held::Absent { key: it } if is_same(it, key));
                let step =
                    held.values().any(is_absent).then_some(Step::Entry { table: *table, key });
                held.retain(|_, it| match it {
                    Held::Absent { key: it } | Held::Found { key: it, .. } => !is_same(it, key),
                    Held::Count { .. } | Held::Run(_) => true,
                });
                step
            }
            _ => return,
        };
        self.found.interruption = self.found.interruption.or(self.cut.filter(|_| step.is_none()));
        self.found.steps.extend(step.map(|step| (expr.id, step)));
    }
}

impl<'p> Updates<'_, 'p> {
    fn interrupt(&mut self, expr: &Expr, held: &mut Holdings<'p>) {
        if !std::mem::take(held).is_empty() {
            self.cut = Some(expr.span);
        }
    }
}

/// Whether the two are written alike. It may say no of two that are.
fn is_same(left: &Atomic, right: &Atomic) -> bool {
    match (&left.kind, &right.kind) {
        (AtomicKind::Var(left), AtomicKind::Var(right)) => left == right,
        (AtomicKind::Bytes(left), AtomicKind::Bytes(right)) => left == right,
        (
            AtomicKind::Apply(Function::Builtin(left), these),
            AtomicKind::Apply(Function::Builtin(right), those),
        ) => left == right && these.iter().zip(those).all(|(this, that)| is_same(this, that)),
        _ => false,
    }
}

/// Other defs may run at each `input` and `output`, and while the host answers.
pub fn spends<'p>(bodies: &[Body<'p>], body: &Body<'p>, state: &State) -> Spends<'p> {
    let is_quiet = |callee| {
        let (mut seen, mut waiting) = (BTreeSet::from([callee]), vec![callee]);
        while let Some(id) = waiting.pop() {
            let found = bodies.iter().find(|other| other.def.id == id && id != body.def.id);
            let Some(found) = found else { return false };
            let talks =
                |it: &Expr| matches!(*it.kind, ExprKind::Input { .. } | ExprKind::Output { .. });
            if descendants(found.expr).any(talks) {
                return false;
            }
            waiting.extend(callees(found.expr).filter(|&next| seen.insert(next)));
        }
        true
    };
    let found = Spends { steps: BTreeMap::new(), interruption: None };
    let mut updates = Updates { state, is_quiet: &is_quiet, cut: None, found };
    walk(&mut updates, body.expr, &mut Holdings::new());
    updates.found
}

struct Encryptions<'a, 'p> {
    counters: &'a BTreeSet<MemberId>,
    /// `None` if a call gives no run.
    event: Option<MemberId>,
    found: BTreeMap<NodeId, Run<'p>>,
}

impl<'p> Pairing<'p> for Encryptions<'_, 'p> {
    fn after_let(&mut self, _: Var, value: &'p Expr) -> Option<Held<'p>> {
        let ExprKind::Call { def, indices, args } = &*value.kind else { return None };
        (Some(*def) == self.event).then_some(Held::Run(Run::Called { indices, args }))
    }

    fn looked_up(&self, _: &'p Expr) -> Option<&'p Atomic> {
        None
    }

    fn step(&mut self, expr: &'p Expr, held: &mut Holdings<'p>) {
        if encrypts_with(expr).is_some_and(|counter| self.counters.contains(&counter))
            && let Some((_, Held::Run(run))) = held.pop_last()
        {
            self.found.insert(expr.id, run);
        }
    }
}

/// For each def that encrypts with one of the counters, the run of `event` that each of those
/// encryptions takes. No run is taken twice: if the event's own body encrypts, that has the run,
/// and otherwise its caller does.
pub fn senders<'a, 'p>(
    bodies: &'a [Body<'p>],
    counters: &BTreeSet<MemberId>,
    event: MemberId,
) -> Vec<(&'a Body<'p>, BTreeMap<NodeId, Run<'p>>)> {
    let encrypts = |body: &&Body| {
        descendants(body.expr).filter_map(encrypts_with).any(|id| counters.contains(&id))
    };
    let senders = Vec::from_iter(bodies.iter().filter(|it| it.is_concrete).filter(encrypts));
    let called = Some(event).filter(|_| senders.iter().all(|body| body.def.id != event));
    let runs = |body: &'a Body<'p>| {
        let mut encryptions = Encryptions { counters, event: called, found: BTreeMap::new() };
        let own = (body.def.id == event).then_some((body.expr.id, Held::Run(Run::Own)));
        walk(&mut encryptions, body.expr, &mut Holdings::from_iter(own));
        (body, encryptions.found)
    };
    senders.into_iter().map(runs).collect()
}
