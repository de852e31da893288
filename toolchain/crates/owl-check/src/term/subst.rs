//! Substitution and search. Each visits a shared subterm once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Op, Term};

impl Term {
    /// Replaces the subterms for which `edit`, given the number of binders crossed, has an answer.
    pub fn rewrite(self, edit: &mut impl FnMut(Term, u32) -> Option<Term>) -> Term {
        fn walk(
            term: Term,
            depth: u32,
            edit: &mut impl FnMut(Term, u32) -> Option<Term>,
            done: &mut FxHashMap<(Term, u32), Term>,
        ) -> Term {
            if let Some(result) = edit(term, depth).or_else(|| done.get(&(term, depth)).copied()) {
                return result;
            }
            let inner = if let Op::Bind(count) = term.op() { depth + count } else { depth };
            let args: Vec<_> = term.args().iter().map(|&arg| walk(arg, inner, edit, done)).collect();
            let result = term.with_args(&args);
            done.insert((term, depth), result);
            result
        }
        walk(self, 0, edit, &mut FxHashMap::default())
    }

    /// The same former over other arguments, with labels and flows kept normal.
    pub fn with_args(self, args: &[Term]) -> Term {
        match self.op() {
            _ if args == self.args() => self,
            Op::Join => Term::join(args.iter().copied()),
            Op::Flows => args[0].flows_to(args[1]),
            op => Term::new(op.clone(), args),
        }
    }

    /// Opens a `Bind` with closed terms, one for each binder.
    pub fn apply(self, values: &[Term]) -> Term {
        assert!(self.is(&Op::Bind(values.len() as u32)) && self.is_closed(), "binders and arguments must match");
        self.args()[0].rewrite(&mut |term, depth| match term.op() {
            _ if term.0.loose <= depth => Some(term),
            Op::Bound(index) => Some(values[values.len() - 1 - (index - depth) as usize]),
            _ => None,
        })
    }

    /// The `Bind` that [`Term::apply`] turns back into this term, given the same variables.
    pub fn bind(self, variables: &[Term]) -> Term {
        let oldest = variables.iter().map(|variable| variable.level()).min().unwrap_or(usize::MAX);
        let body = self.rewrite(&mut |term, depth| match term.op() {
            _ if term.level() < oldest => Some(term),
            Op::Free(..) => {
                let position = variables.iter().rev().position(|&variable| variable == term)?;
                Some(Term::new(Op::Bound(depth + position as u32), &[]))
            }
            _ => None,
        });
        Term::new(Op::Bind(variables.len() as u32), &[body])
    }

    /// How many binders a `Bind` has.
    pub fn binders(self) -> usize {
        if let Op::Bind(count) = self.op() { *count as usize } else { 0 }
    }

    /// Visits each distinct subterm, outermost first, entering those for which `enter` is true.
    pub fn visit(self, enter: &mut impl FnMut(Term) -> bool) {
        let mut seen = FxHashSet::default();
        let mut stack = vec![self];
        while let Some(term) = stack.pop() {
            if seen.insert(term) && enter(term) {
                stack.extend(term.args().iter().rev());
            }
        }
    }

    pub fn contains(self, wanted: impl Fn(Term) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |term| {
            found = found || wanted(term);
            !found
        });
        found
    }

    pub fn mentions(self, variable: Term) -> bool {
        let mut found = false;
        self.visit(&mut |term| {
            found = found || term == variable;
            !found && term.level() >= variable.level()
        });
        found
    }
}
