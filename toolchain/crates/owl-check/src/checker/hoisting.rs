//! Splits that are needed before the statement that fails for want of them.
//!
//! A constructor whose argument does not fit gives plain data, with no error. In `let s = S(x) in
//! aenc(k, s)`, `x` may fit only when `k` is secret. The `aenc` fails, and no split before it
//! helps, since `s` has its type by then. So each statement keeps the goals that its constructors
//! *missed*. If a search ends in a case where one of those holds, the check goes back to that
//! statement, and makes the splits that led to the case there. They meet the conditions in
//! `search.rs` there too.

use super::{Checker, Judge, Undecided};
use crate::term::{Prop, Sorted};

/// How many of the latest missed goals are tried again.
const RETRIED_GOALS: usize = 8;

/// A statement of this task that encloses the present one, or comes before it in such a block.
pub struct Earlier {
    /// How many variables, steps of the path and splits there were before it.
    variables: usize,
    path: usize,
    made: usize,
    missed: Vec<Prop>,
}

impl Judge<'_> {
    /// Applies a constructor. If its result `is_misfit`, the statement keeps the goal that it
    /// missed.
    pub fn noting_misfit<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> T,
        is_misfit: impl FnOnce(&T) -> bool,
    ) -> T {
        let before = self.splits.undecided.len();
        let result = work(self);
        if let Some(&Undecided::Goal(goal)) = self.splits.undecided[before..].last()
            && let Some(statement) = self.splits.earlier.last_mut()
            && goal.level() <= statement.variables
            && is_misfit(&result)
        {
            statement.missed.push(goal);
        }
        result
    }

    /// A split that led here, and the number of a statement whose missed goal holds here.
    pub(super) fn split_to_hoist(&mut self) -> Option<(Prop, usize)> {
        let numbered = self.splits.earlier.iter().enumerate().rev();
        let missed = numbered.flat_map(|(at, it)| it.missed.iter().map(move |&goal| (at, goal)));
        Vec::from_iter(missed.take(RETRIED_GOALS)).into_iter().find_map(|(at, goal)| {
            let Earlier { variables, path, made, .. } = self.splits.earlier[at];
            let cases = self.context.path()[path..].iter().filter(|branch| branch.is_case);
            let split = cases.map(|branch| branch.prop).find(|&prop| {
                self.could_be_written(prop, variables) && !self.splits.made[..made].contains(&prop)
            })?;
            self.follows(goal).then_some((split, at))
        })
    }
}

impl Checker<'_> {
    /// Checks a block. `work` is given the number of its first statement.
    pub fn in_block<T>(&mut self, work: impl FnOnce(&mut Self, usize) -> T) -> T {
        let first = self.splits.earlier.len();
        let result = work(self, first);
        self.splits.earlier.truncate(first);
        result
    }

    /// Gives the next statement of a block its number.
    pub fn number_statement(&mut self) -> usize {
        let (variables, path) = (self.context.variables().len(), self.context.path().len());
        let statement =
            Earlier { variables, path, made: self.splits.made.len(), missed: Vec::new() };
        self.splits.earlier.push(statement);
        self.splits.earlier.len() - 1
    }

    /// The number of the statement before which the wanted split belongs, if that is not this one.
    pub fn wanted_before(&self) -> Option<usize> {
        self.splits.wanted_before
    }

    /// Forgets the statement of this number and those after it, which are to be checked again.
    pub fn forget_statements(&mut self, from: usize) {
        self.splits.earlier.truncate(from);
    }
}
