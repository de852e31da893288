//! Which case split could help with a goal that is not proved.
//!
//! Each fact and axiom is read as one clause: learning that a part of it is false may teach any of
//! its other parts. This follows those steps from the proposition of each split, and sees whether
//! they reach the goal. Corruption is followed with its direction: that a key is corrupt says that
//! its payload is, and says nothing of other keys for that payload.
//!
//! No proof rests on the answer. A split too many costs time, and one too few loses a proof.

use std::collections::VecDeque;

use owl_resolve::ir::MemberId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Hypotheses;
use crate::env::{Entry, Scope};
use crate::term::{Func, Label, LabelKind, Prop, PropKind, Term, ValueKind};

/// What may be learnt, without indices or arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cue {
    /// That a label does, or does not, flow to the adversary. It is the label of a declared name or
    /// type, or for `None` of any derived name, since two of those may be equal.
    Corruption { of: Option<MemberId>, holds: bool },
    /// Anything about the variable at this position of the context.
    Variable(usize),
    /// Anything about a name's value, a function or an event.
    Member(MemberId),
}

impl Cue {
    fn opposite(self) -> Self {
        match self {
            Self::Corruption { of, holds } => Self::Corruption { of, holds: !holds },
            Self::Variable(_) | Self::Member(_) => self,
        }
    }
}

/// A proposition, seen as the disjunction of its atoms.
#[derive(Default)]
struct Clause {
    /// What may refute one of its atoms.
    premises: Vec<Cue>,
    /// What one of its atoms says.
    conclusions: Vec<Cue>,
}

impl Clause {
    fn of(scope: Scope, prop: Prop) -> Self {
        let (mut clause, mut seen) = (Self::default(), FxHashSet::default());
        let mut waiting = vec![(prop, true)];
        while let Some((prop, sign)) = waiting.pop() {
            if !seen.insert((prop, sign)) {
                continue;
            }
            match *prop.kind() {
                PropKind::True | PropKind::False => {}
                PropKind::Known { .. } | PropKind::Mention { .. } => {}
                PropKind::Not { inner } => waiting.push((inner, !sign)),
                PropKind::And { left, right } | PropKind::Or { left, right } => {
                    waiting.extend([(left, sign), (right, sign)]);
                }
                PropKind::Implies { premise, conclusion } => {
                    waiting.extend([(premise, !sign), (conclusion, sign)]);
                }
                PropKind::Forall { body, .. } | PropKind::Exists { body, .. } => {
                    waiting.push((body.body, sign));
                }
                PropKind::Flows { atom, target } => {
                    clause.add_label(atom, sign);
                    clause.add_label(target, !sign);
                }
                PropKind::Predicate { id, .. } => {
                    clause.add_atom(prop, None);
                    if let Entry::Predicate(definition) = scope.get(id) {
                        waiting.push((definition.body, sign));
                    }
                }
                PropKind::Defined { meaning, .. } => waiting.push((meaning.body, sign)),
                PropKind::Happened { def, .. } => clause.add_atom(prop, Some(def)),
                PropKind::Equal { .. }
                | PropKind::SameIndex { .. }
                | PropKind::SameSalt { .. }
                | PropKind::InOdh { .. }
                | PropKind::Honest { .. }
                | PropKind::Constant { .. }
                | PropKind::Drawn { .. }
                | PropKind::HasTag { .. }
                | PropKind::Tagged { .. } => clause.add_atom(prop, None),
            }
        }
        for cues in [&mut clause.premises, &mut clause.conclusions] {
            let mut seen = FxHashSet::default();
            cues.retain(|&cue| seen.insert(cue));
        }
        clause
    }

    /// An atom about values ties all its symbols together.
    fn add_atom(&mut self, atom: Prop, head: Option<MemberId>) {
        let cues = [symbols(atom.into()), Vec::from_iter(head.map(Cue::Member))].concat();
        self.premises.extend(&cues);
        self.conclusions.extend(cues);
    }

    /// An equation can tell which name a label is of, but a flow says nothing of values.
    fn add_label(&mut self, label: Label, holds: bool) {
        let (of, arguments) = match *label.kind() {
            LabelKind::Adv | LabelKind::Top | LabelKind::Ghost => return,
            LabelKind::Join { ref atoms } => {
                return atoms.iter().for_each(|&atom| self.add_label(atom, holds));
            }
            LabelKind::Range { atom, .. } => return self.add_label(atom.body, holds),
            LabelKind::OfType { id } => (Some(id), Vec::new()),
            LabelKind::OfName { name } => {
                (name.as_declared().map(|(id, _)| id), Term::from(name).parts())
            }
        };
        let cue = Cue::Corruption { of, holds };
        self.conclusions.push(cue);
        self.premises.push(cue.opposite());
        self.premises.extend(arguments.into_iter().flat_map(symbols));
    }
}

/// The variables, declared names and uninterpreted functions in a term.
fn symbols(term: Term) -> Vec<Cue> {
    let mut found = Vec::new();
    term.visit(&mut |part| {
        found.extend(part.as_variable().and_then(|it| it.position()).map(Cue::Variable));
        if let Term::Name(name) = part {
            found.extend(name.as_declared().map(|(id, _)| Cue::Member(id)));
        } else if let Term::Value(value) = part
            && let ValueKind::Apply { func: Func::Uninterpreted(id), .. } = *value.kind()
        {
            found.push(Cue::Member(id));
        }
        true
    });
    found
}

/// Whether the effect of a split on this can be followed. That of `|nonce| == 32` cannot, since it
/// has no symbol of the program.
pub fn is_traceable(scope: Scope, prop: Prop) -> bool {
    !Clause::of(scope, prop).conclusions.is_empty()
}

/// The clauses that one task has met. It grows only when it is asked something.
#[derive(Default)]
pub struct Relevance {
    clauses: FxHashMap<Prop, Clause>,
    /// The facts and axioms that have each premise.
    users: FxHashMap<Cue, Vec<Prop>>,
    /// The facts and axioms that are in `users`.
    filed: FxHashSet<Prop>,
    /// The nodes of the context whose facts are.
    nodes: FxHashSet<usize>,
    axioms: FxHashSet<Prop>,
    /// The names and types whose axioms are.
    subjects: FxHashSet<Option<MemberId>>,
}

impl Relevance {
    /// The position of the split that leads to the goal in the fewest steps. Of several, it is the
    /// first.
    pub fn nearest(&mut self, given: Hypotheses, splits: &[Prop], goal: Prop) -> Option<usize> {
        let Hypotheses { scope, context } = given;
        for &node in context.spine().iter().rev() {
            if !self.nodes.insert(node) {
                break;
            }
            self.file(scope, context.fact(node).prop);
        }
        let mut waiting = VecDeque::new();
        for (split, &prop) in splits.iter().enumerate() {
            let said = &self.clause(scope, prop).conclusions;
            waiting.extend(said.iter().flat_map(|&cue| [(cue, split), (cue.opposite(), split)]));
        }
        self.clause(scope, goal.negated());
        let helpful = &self.clauses[&goal.negated()].premises;
        let mut seen = FxHashSet::default();
        while let Some((cue, split)) = waiting.pop_front() {
            if !seen.insert(cue) {
                continue;
            }
            if helpful.contains(&cue) {
                return Some(split);
            }
            let users = self.users.get(&cue).into_iter().flatten();
            for user in users.filter(|&&user| context.holds(user) || self.axioms.contains(&user)) {
                let others = self.clauses[user].conclusions.iter();
                waiting.extend(others.filter(|&&it| it != cue.opposite()).map(|&it| (it, split)));
            }
        }
        None
    }

    /// Also files the axioms that the proposition leads to.
    fn clause(&mut self, scope: Scope, prop: Prop) -> &Clause {
        let mut waiting = vec![(prop, false)];
        while let Some((prop, is_axiom)) = waiting.pop() {
            if !self.clauses.contains_key(&prop) {
                let clause = Clause::of(scope, prop);
                let subjects = clause.premises.iter().map(|&cue| match cue {
                    Cue::Corruption { of, .. } => of,
                    Cue::Member(id) => Some(id),
                    Cue::Variable(_) => None,
                });
                for subject in subjects.filter(|&subject| self.subjects.insert(subject)) {
                    waiting.extend(scope.axioms_about(subject).map(|axiom| (axiom.prop, true)));
                }
                self.clauses.insert(prop, clause);
            }
            if is_axiom && self.axioms.insert(prop) {
                self.file(scope, prop);
            }
        }
        &self.clauses[&prop]
    }

    fn file(&mut self, scope: Scope, prop: Prop) {
        if self.filed.insert(prop) {
            for cue in self.clause(scope, prop).premises.clone() {
                self.users.entry(cue).or_default().push(prop);
            }
        }
    }
}
