//! Case splits that wait until a rule needs them.
//!
//! `corr_case` and `pcase` only *offer* a proposition, which is then *pending*. A rule that cannot
//! decide something on which a pending proposition bears *asks* for that split. From then on no
//! question is answered, and the rule fails. The statement that holds it is undone, and checked
//! again in each case: see `rules/expressions/splits.rs`.
//!
//! Where the program offers no split that helps, `search.rs` looks for one, and asks in the same
//! way.
//!
//! A split that nobody asks for is never made. That is sound: what was proved without a hypothesis
//! holds in both of its cases.

use owl_diagnostics::{Code, Diagnostic};

use super::hoisting::Earlier;
use super::{Checked, Checker, Judge, Undecided};
use crate::context::Mark;
use crate::logic::{Hypotheses, Losses, Relevance};
use crate::term::{Name, Prop, PropKind, Sorted, Term};

/// The splits on offer, and the one that was asked for.
#[derive(Default)]
pub struct Splits {
    /// In written order.
    pub(super) pending: Vec<Prop>,
    /// One of those, or one that a search found. All that is found while it is set will be undone.
    pub(super) wanted: Option<Prop>,
    /// The position in `earlier` of the statement to make it before, unless that is the present
    /// one.
    pub(super) wanted_before: Option<usize>,
    /// Oldest first.
    pub(super) earlier: Vec<Earlier>,
    /// The splits whose cases are being checked.
    pub(super) made: Vec<Prop>,
    /// How many variables there were before the present statement. `None` outside a def's body.
    pub(super) in_scope: Option<usize>,
    /// What the present rule has met so far.
    pub(super) undecided: Vec<Undecided>,
    relevance: Relevance,
}

impl Splits {
    pub(super) fn fork(&self) -> Self {
        Self { pending: self.pending.clone(), made: self.made.clone(), ..Self::default() }
    }
}

/// The state before a statement.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    context: Mark,
    losses: Losses,
    records: usize,
    diagnostics: usize,
    views: usize,
    deferred: usize,
}

/// The parts of a proposition that are joined by its connectives and quantifiers.
fn atoms(prop: Prop) -> Vec<Prop> {
    use PropKind::{And, Exists, Forall, Implies, Not, Or};
    let mut found = Vec::new();
    prop.visit(&mut |term| {
        let Term::Prop(part) = term else { return false };
        let is_compound = matches!(
            part.kind(),
            Not { .. } | And { .. } | Or { .. } | Implies { .. } | Forall { .. } | Exists { .. }
        );
        found.extend((!is_compound).then_some(part));
        is_compound
    });
    found
}

fn is_on_derived_name(split: Prop) -> bool {
    split.corrupted_name().is_some_and(Name::is_derived)
}

/// Asking for a split.
impl Judge<'_> {
    /// The propositions on which a split may be asked for.
    pub fn pending(&self) -> &[Prop] {
        &self.splits.pending
    }

    /// The split that was asked for, and is not yet made.
    pub fn wanted_split(&self) -> Option<Prop> {
        self.splits.wanted
    }

    /// Fails if a split is wanted, since further work would only be undone.
    pub fn yield_to_split(&self) -> Checked<()> {
        let unseen = || Diagnostic::error(Code::Inconclusive, self.site.statement, "needs a split");
        self.splits.wanted.map_or(Ok(()), |_| Err(Box::new(unseen())))
    }

    /// For a rule that goes by the truth value of this condition on the path: asks for a split that
    /// has an atom in common with it.
    pub fn ask_for_split_in(&mut self, condition: Prop) {
        if let Some(split) = self.split_within(condition) {
            self.ask_for(split);
        }
    }

    /// For a goal that is not proved: asks for a split that could help. If one conjunct fails in
    /// every case, none can.
    pub(super) fn ask_for_split_towards(&mut self, goal: Prop) {
        let goal = self.context.simplify(goal);
        if self.nearest_split(&self.splits.pending.clone(), goal).is_none() {
            return;
        }
        let conjuncts = goal.conjuncts();
        let Some((&last, earlier)) = conjuncts.split_last() else { return };
        let missing = earlier.iter().copied().find(|&part| !self.follows(part)).unwrap_or(last);
        self.ask_for_split_towards_any(&[missing]);
    }

    /// Asks for a split that could help to prove one of these.
    pub(super) fn ask_for_split_towards_any(&mut self, goals: &[Prop]) {
        let goal = self.context.simplify(Prop::any(goals.iter().copied()));
        let pending = self.splits.pending.clone();
        let split = self.nearest_split(&pending, goal).and_then(|nearest| {
            if !is_on_derived_name(nearest) {
                return Some(nearest);
            }
            // To `Relevance` all derived names are one, so the solver has to tell them apart.
            let (derived, others): (Vec<_>, Vec<_>) =
                pending.iter().partition(|&&split| is_on_derived_name(split));
            if !self.would_help(&derived, goals) {
                return self.nearest_split(&others, goal);
            }
            derived.into_iter().find(|&split| self.would_help(&[split], goals)).or(Some(nearest))
        });
        split.into_iter().for_each(|split| self.ask_for(split));
    }

    /// Whether one of the goals follows if all these hold, or if none does.
    fn would_help(&mut self, splits: &[Prop], goals: &[Prop]) -> bool {
        [true, false].into_iter().any(|value| {
            let case = Prop::all(splits.iter().map(|split| split.is_exactly(value)));
            goals.iter().any(|&goal| self.follows(case.implies(goal)))
        })
    }

    /// A goal that needs one side of a pending split is not worth a question: making the split
    /// asks that very thing.
    pub(super) fn ask_for_split_required_by(&mut self, goal: Prop) {
        if self.splits.pending.is_empty() {
            return;
        }
        let conjuncts = self.context.simplify(goal).conjuncts();
        let is_required =
            |split: &&Prop| conjuncts.contains(split) || conjuncts.contains(&split.negated());
        if let Some(&split) = self.splits.pending.iter().find(is_required) {
            self.ask_for(split);
        }
    }

    /// The solver may see that the facts contradict each other only when it has the terms of some
    /// splits. It then proves their disjunction, as it would anything. This asks for the last split
    /// that it needs for that.
    pub fn ask_for_split_that_refutes(&mut self) {
        let pending = self.splits.pending.clone();
        let mut proves_one_of = |count| self.follows(Prop::any(pending[..count].iter().copied()));
        if !pending.is_empty()
            && proves_one_of(pending.len())
            && let Some(count) = (1..=pending.len()).find(|&count| proves_one_of(count))
        {
            self.ask_for(pending[count - 1]);
        }
    }

    fn nearest_split(&mut self, splits: &[Prop], goal: Prop) -> Option<Prop> {
        if splits.is_empty() || self.splits.wanted.is_some() {
            return None;
        }
        let open = Vec::from_iter(splits.iter().map(|&it| self.context.simplify(it)));
        let given = Hypotheses { scope: self.declarations.scope(), context: &self.context };
        self.splits.relevance.nearest(given, &open, goal).map(|position| splits[position])
    }

    /// The first pending split that has no open atom but those of `whole`, or else the first that
    /// has any of them.
    fn split_within(&self, whole: Prop) -> Option<Prop> {
        let mut known = atoms(self.context.simplify(whole));
        known.extend(known.clone().into_iter().filter_map(Prop::swapped));
        let overlapping = self.splits.pending.iter().filter_map(|&split| {
            let own = atoms(self.context.simplify(split));
            let shared = own.iter().filter(|atom| known.contains(atom)).count();
            (shared > 0).then_some((split, shared < own.len()))
        });
        overlapping.min_by_key(|&(_, has_others)| has_others).map(|(split, _)| split)
    }

    /// An earlier split on a part of this one goes first, since it simplifies what this one puts on
    /// the path.
    fn ask_for(&mut self, split: Prop) {
        self.splits.wanted =
            self.splits.wanted.or_else(|| self.split_within(split)).or(Some(split));
    }
}

/// Offering a split, and making it.
impl Checker<'_> {
    /// Works with one more split on offer.
    pub fn offering<T>(&mut self, split: Prop, work: impl FnOnce(&mut Self) -> T) -> T {
        self.splits.pending.push(split);
        let result = work(self);
        self.splits.pending.pop();
        result
    }

    /// Checks a statement, before which a split may be made. A split that is then still wanted
    /// mentions no variable of the statement.
    pub fn in_statement<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let variables = self.context.variables().len();
        let outer = self.splits.in_scope.replace(variables);
        let earlier = self.splits.undecided.len();
        let result = work(self);
        self.splits.undecided.truncate(earlier);
        self.splits.in_scope = outer;
        result
    }

    /// The wanted split, if a search found it and the enclosing statement lacks its variables.
    pub fn wanted_inner_split(&self) -> Option<Prop> {
        let is_inner = |split: &Prop| self.splits.in_scope.is_none_or(|it| split.level() > it);
        let here = self.splits.wanted.filter(|_| self.splits.wanted_before.is_none());
        here.filter(|split| is_inner(split) && !self.pending().contains(split))
    }

    /// Works on the cases of a split, which is no longer on offer.
    pub fn making<T>(&mut self, split: Prop, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.splits.pending.clone();
        self.splits.pending.retain(|&other| other != split);
        self.splits.made.push(split);
        let result = work(self);
        self.splits.made.pop();
        self.splits.pending = outer;
        result
    }

    /// Take it only while no split is wanted.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            context: self.context.mark(),
            losses: self.reasoner.mark(),
            records: self.findings.records.len(),
            diagnostics: self.findings.diagnostics.len(),
            views: self.findings.views.len(),
            deferred: self.deferred.len(),
        }
    }

    /// Undoes all since the checkpoint, the request for a split too. The caller checks that part
    /// again.
    pub fn roll_back(&mut self, to: Checkpoint) {
        self.reasoner.rewind(to.losses);
        self.undo(to);
    }

    /// The same, but the proofs that may have been lost still count.
    pub(super) fn undo(&mut self, to: Checkpoint) {
        (self.splits.wanted, self.splits.wanted_before) = (None, None);
        self.context.rewind(to.context);
        self.findings.records.truncate(to.records);
        self.findings.diagnostics.truncate(to.diagnostics);
        self.findings.views.truncate(to.views);
        self.deferred.truncate(to.deferred);
    }
}
