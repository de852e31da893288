//! Finds the case split that a failed rule needs, where the program offers none.
//!
//! The solver reasons by cases itself, so no split helps with one goal. It helps a rule that has
//! several ways to succeed, when each way works in some cases only. `aenc(k, m)` needs `m` to have
//! the type of `k`, or else both to be public: the first may hold when `k` is secret, and the
//! second when it is corrupt. So the search splits on what the rule itself found *undecided*: the
//! conditions of its types, and the goals that it did not prove.
//!
//! It applies the rule in each case, and splits again where that fails. It gives up at the first
//! case in which nothing is left to split on, and the rule's first error then stands. Otherwise it
//! asks for its first split, as a rule asks for a written one.
//!
//! No proof rests on the search: all that it finds is undone. The split that it asks for is a
//! `pcase` that the program could have had before the statement, since its proposition
//!
//! - mentions only variables that are in scope there;
//! - has only the forms that a program can write;
//! - has one truth value throughout a run.

use owl_diagnostics::{Code, Diagnostic, Severity};

use super::{Checked, Checker, Judge, Scopes};
use crate::logic::is_timeless;
use crate::term::{Prop, PropKind, Sorted, Term};

/// In how many cases one search may apply its rule.
const CASES: usize = 64;

/// Something on which a rule might have gone another way.
#[derive(Clone, Copy)]
pub enum Undecided {
    /// The condition of a type, which the path does not settle.
    Condition(Prop),
    /// A goal that was not proved.
    Goal(Prop),
}

/// Why a search ends without a split.
enum Dead {
    /// The rule fails in a case that no split divides.
    End,
    /// The same, but there this split would have helped the earlier statement of this number.
    TooLate(Prop, usize),
    /// It has tried [`CASES`] cases.
    Limit,
}

type Rule<'a, 'p> = &'a mut dyn FnMut(&mut Checker<'p>) -> bool;

impl Judge<'_> {
    /// Offers it to the search, should the present rule fail.
    pub fn note_undecided(&mut self, undecided: Undecided) {
        if self.splits.in_scope.is_some() {
            self.splits.undecided.push(undecided);
        }
    }

    /// Whether a `pcase` on it could stand before the present statement, and would be new.
    fn can_split_on(&self, prop: Prop) -> bool {
        self.splits.in_scope.is_some_and(|variables| self.could_be_written(prop, variables))
            && !self.splits.made.contains(&prop)
    }

    /// Whether a `pcase` on it could stand where only so many variables are in scope.
    pub(super) fn could_be_written(&self, prop: Prop, variables: usize) -> bool {
        let is_internal = |term| matches!(term, Term::Prop(part) if !has_written_form(part));
        prop.as_truth().is_none()
            && prop.is_closed()
            && prop.level() <= variables
            && !prop.contains(is_internal)
            && is_timeless(self.scope(), prop)
    }
}

fn has_written_form(prop: Prop) -> bool {
    use PropKind::*;
    match prop.kind() {
        True | False | Not { .. } | And { .. } | Or { .. } | Implies { .. } => true,
        Forall { .. } | Exists { .. } | Predicate { .. } | Defined { .. } => true,
        Equal { .. } | SameIndex { .. } | Flows { .. } => true,
        InOdh { .. } | Honest { .. } | Happened { .. } => true,
        SameSalt { .. } | Constant { .. } | Drawn { .. } | Known { .. } => false,
        HasTag { .. } | Tagged { .. } | Mention { .. } => false,
    }
}

impl<'p> Checker<'p> {
    /// For a rule that has failed with this error: asks for a split if the
    /// rule then succeeds in every case.
    pub(super) fn search_for_split<T>(
        &mut self,
        undecided: &[Undecided],
        mut rule: impl FnMut(&mut Self) -> Checked<T>,
        error: &mut Diagnostic,
    ) {
        let mut cases_left = CASES;
        match self.divide(undecided, &mut |cx| rule(cx).is_ok(), &mut cases_left) {
            Ok(split) => self.splits.wanted = Some(split),
            Err(Dead::TooLate(split, statement)) => {
                (self.splits.wanted, self.splits.wanted_before) = (Some(split), Some(statement));
            }
            Err(Dead::Limit) if error.severity == Severity::Error => blame_limit(error),
            Err(Dead::Limit | Dead::End) => {}
        }
    }

    /// The first split of those under which the rule succeeds.
    fn divide(
        &mut self,
        undecided: &[Undecided],
        rule: Rule<'_, 'p>,
        cases_left: &mut usize,
    ) -> Result<Prop, Dead> {
        let Some((split, value)) = self.without_offers(|cx| cx.next_split(undecided)) else {
            return Err(self.split_to_hoist().map_or(Dead::End, |(it, at)| Dead::TooLate(it, at)));
        };
        // A goal is likelier to fail again where it is false, and that ends the search.
        for side in [false, true].into_iter().filter(|&side| value != Some(!side)) {
            self.in_case(split, side, |cx| cx.conquer(rule, cases_left))?;
        }
        Ok(split)
    }

    /// Whether the rule succeeds in this case, perhaps after more splits.
    fn conquer(&mut self, rule: Rule<'_, 'p>, cases_left: &mut usize) -> Result<(), Dead> {
        *cases_left = cases_left.checked_sub(1).ok_or(Dead::Limit)?;
        let (start, earlier) = (self.checkpoint(), self.splits.undecided.len());
        let succeeds = self.without_offers(|cx| rule(cx)) || self.wanted_split().is_some();
        let undecided = self.splits.undecided.split_off(earlier);
        // A proof that is lost here may be why the search fails, so the audit has to see it.
        self.undo(start);
        if succeeds { Ok(()) } else { self.divide(&undecided, rule, cases_left).map(drop) }
    }

    /// The likeliest, with its truth value if that is proved. Rules go by the path, so even such a
    /// condition is worth putting there. Corruption goes before other goals, since later statements
    /// are likely to need the same split. Of equals, the latest is nearest to the failure.
    fn next_split(&mut self, undecided: &[Undecided]) -> Option<(Prop, Option<bool>)> {
        let is_flow = |prop: &Prop| matches!(prop.kind(), PropKind::Flows { .. });
        let mut ranked = Vec::new();
        for &met in undecided.iter().rev() {
            match met {
                Undecided::Condition(prop) => ranked.push((0, self.context.simplify(prop))),
                Undecided::Goal(goal) => {
                    let parts = self.context.simplify(goal).conjuncts();
                    let (flows, others): (Vec<_>, Vec<_>) = parts
                        .into_iter()
                        .partition(|part| is_flow(part) || is_flow(&part.negated()));
                    ranked.extend(flows.into_iter().map(|flow| (1, flow)));
                    ranked.push((2, Prop::all(others)));
                }
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().find_map(|(rank, prop)| {
            let value = self.can_split_on(prop).then(|| self.decide(prop))?;
            (value.is_none() || rank == 0).then_some((prop, value))
        })
    }
}

fn blame_limit(error: &mut Diagnostic) {
    let message = format!("the search for case splits stopped after {CASES} cases");
    let unproved = std::mem::replace(&mut error.message, message);
    error.notes.insert(0, format!("without a split: {unproved}"));
    error.steps.clear();
    error.help = Some("put a `corr_case` or `pcase` that the proof needs before it".to_owned());
    (error.severity, error.code, error.fix) = (Severity::Undecided, Code::Inconclusive, None);
}
