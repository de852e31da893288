//! Scopes and cases. The work inside one is handed the same kind of state as its caller holds.

use super::{Checked, Checker, Elaborator, Judge};
use crate::logic::Effort;
use crate::site::Mode;
use crate::term::{Prop, Type};

/// The results of the two sides of a case split, as one.
pub trait Merge {
    /// The result that is `then` where the condition holds, and `otherwise` elsewhere.
    fn merge(condition: Prop, then: Self, otherwise: Self) -> Self;
}

impl Merge for Type {
    fn merge(condition: Prop, then: Type, otherwise: Type) -> Type {
        Type::conditional(condition, then, otherwise)
    }
}

impl Merge for Vec<Type> {
    fn merge(condition: Prop, then: Self, otherwise: Self) -> Self {
        then.into_iter()
            .zip(otherwise)
            .map(|(then, otherwise)| Type::merge(condition, then, otherwise))
            .collect()
    }
}

impl Merge for () {
    fn merge(_: Prop, (): (), (): ()) {}
}

/// The rest of a rule, to be run once in each case.
pub type PerCase<'a, C, A, R> = &'a mut dyn FnMut(&mut C, A) -> Checked<R>;

/// The ways to change the context for a while.
pub trait Scopes<'p>: Sized {
    /// The part of the state that holds the context.
    fn judge(&mut self) -> &mut Judge<'p>;

    /// Works with this effort of the solver.
    fn with_effort<T>(&mut self, effort: Effort, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.judge().reasoner.effort, effort);
        let result = work(self);
        self.judge().reasoner.effort = outer;
        result
    }

    /// Drops the variables, facts and path entries that `work` adds.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.judge().context.mark();
        let result = work(self);
        self.judge().context.rewind(mark);
        result
    }

    /// Works as in another kind of code.
    fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.judge().site.mode, mode);
        let result = work(self);
        self.judge().site.mode = outer;
        result
    }

    /// Works with no written split on offer.
    fn without_offers<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let pending = std::mem::take(&mut self.judge().splits.pending);
        let result = work(self);
        self.judge().splits.pending = pending;
        result
    }

    /// Works on what no search could mend, so that what it leaves undecided is not split on.
    fn without_search<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let in_scope = self.judge().splits.in_scope.take();
        let result = work(self);
        self.judge().splits.in_scope = in_scope;
        result
    }

    /// Works towards an answer that must hold in all cases at once, and so leads to no split.
    fn unsplit<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.without_search(|cx| cx.without_offers(work))
    }

    /// Works in one side of a case split.
    fn in_case<T>(&mut self, prop: Prop, value: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|cx| {
            let context = &mut cx.judge().context;
            let simplified = context.simplify(prop);
            context.assume(prop.is_exactly(value));
            context.add_to_path(simplified, value, true);
            work(cx)
        })
    }

    /// Works with a proposition on the path, but not among the facts.
    fn on_path<T>(&mut self, prop: Prop, value: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|cx| {
            let context = &mut cx.judge().context;
            context.add_to_path(context.simplify(prop), value, false);
            work(cx)
        })
    }

    /// Applies a rule under each truth value that a proposition can have. The cases end with the
    /// rule, so a pending split that bears on the proposition is asked for instead.
    fn split<R: Merge>(&mut self, prop: Prop, rule: PerCase<'_, Self, bool, R>) -> Checked<R> {
        self.judge().spend(1)?;
        let prop = self.judge().context.simplify(prop);
        self.judge().ask_for_split_in(prop);
        // Leaving it undecided only means checking both sides, so this is never worth a second try.
        if let Some(value) = self.with_effort(Effort::Quick, |cx| cx.judge().decide(prop)) {
            return self.on_path(prop, value, |cx| rule(cx, value));
        }
        self.judge().yield_to_split()?;
        let then = self.in_case(prop, true, |cx| rule(cx, true))?;
        let otherwise = self.in_case(prop, false, |cx| rule(cx, false))?;
        Ok(R::merge(prop, then, otherwise))
    }
}

impl<'p> Scopes<'p> for Judge<'p> {
    fn judge(&mut self) -> &mut Judge<'p> {
        self
    }
}

impl<'p> Scopes<'p> for Elaborator<'p> {
    fn judge(&mut self) -> &mut Judge<'p> {
        self
    }
}

impl<'p> Scopes<'p> for Checker<'p> {
    fn judge(&mut self) -> &mut Judge<'p> {
        self
    }
}
