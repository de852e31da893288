//! Propositions as terms. The constructors decide what they can at once.

use owl_resolve::ir::MemberId;

use super::term::{Copies, Form, Op, Store, Term};

/// The head of a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// Of any number of formulas. Of none, it is true.
    And,
    Not,
    /// Two terms are equal, for some values of the bound variables that no quantifier binds.
    Equal,
    /// A term fits a pattern, and then a formula holds of the pattern's bound variables.
    Fits,
    /// A bound variable, and a formula.
    Exists,
    /// The name that has this value is corrupt.
    Corrupt,
    /// The def has started with this tuple of indices and arguments. A second argument names the
    /// run in which it did.
    Happened(MemberId),
    /// `is_group_elem`
    Element,
    /// A proposition that no run shows to be true or false. If it is `granted`, the search takes it
    /// to be whichever an attack needs, and leaves the rest to the replay. Otherwise no attack
    /// rests on it.
    Unknown {
        granted: bool,
    },
}

impl Store<'_> {
    pub fn formula(&mut self, logic: Logic, args: &[Term]) -> Term {
        self.make(Op::Logic(logic), args)
    }

    pub fn truth(&mut self, value: bool) -> Term {
        let truth = self.formula(Logic::And, &[]);
        if value { truth } else { self.not(truth) }
    }

    /// The value of a formula that is a constant.
    pub fn as_truth(&self, formula: Term) -> Option<bool> {
        match (self.op(formula), self.args(formula)) {
            (Op::Logic(Logic::And), []) => Some(true),
            (Op::Logic(Logic::Not), &[inner]) => self.as_truth(inner).map(|value| !value),
            _ => None,
        }
    }

    pub fn not(&mut self, formula: Term) -> Term {
        match (self.op(formula), self.args(formula)) {
            (Op::Logic(Logic::Not), &[inner]) => inner,
            _ => self.formula(Logic::Not, &[formula]),
        }
    }

    /// The formula if `wanted`, and otherwise its negation.
    pub fn signed(&mut self, formula: Term, wanted: bool) -> Term {
        if wanted { formula } else { self.not(formula) }
    }

    pub fn and(&mut self, formulas: &[Term]) -> Term {
        let mut parts = Vec::new();
        for &formula in formulas {
            match self.op(formula) {
                Op::Logic(Logic::And) => parts.extend(self.args(formula)),
                _ if self.as_truth(formula) == Some(false) => return formula,
                _ => parts.push(formula),
            }
        }
        if let [only] = parts[..] { only } else { self.formula(Logic::And, &parts) }
    }

    pub fn or(&mut self, formulas: &[Term]) -> Term {
        let negations: Vec<_> = formulas.iter().map(|&formula| self.not(formula)).collect();
        let none = self.and(&negations);
        self.not(none)
    }

    /// `if condition then yes else no`
    pub fn choice(&mut self, condition: Term, yes: Term, no: Term) -> Term {
        let negation = self.not(condition);
        let cases = [self.or(&[negation, yes]), self.or(&[condition, no])];
        self.and(&cases)
    }

    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        if self.same(a, b) {
            self.truth(true)
        } else if self.may_equal(a, b) {
            self.formula(Logic::Equal, &[a, b])
        } else {
            self.truth(false)
        }
    }

    /// As [`Self::equal`], but never decided as true: it may still pass on ghosts.
    pub fn equation(&mut self, a: Term, b: Term) -> Term {
        self.formula(Logic::Equal, &[a, b])
    }

    pub fn has_length(&mut self, bytes: Term, length: u64) -> Term {
        let (found, wanted) = (self.length_of(bytes), self.number(length));
        self.equal(found, wanted)
    }

    pub fn fits(&mut self, value: Term, pattern: Term, body: Term) -> Term {
        if self.as_truth(body) == Some(false) || !self.may_equal(value, pattern) {
            return self.truth(false);
        }
        self.formula(Logic::Fits, &[value, pattern, body])
    }

    pub fn exists(&mut self, vars: &[Term], body: Term) -> Term {
        vars.iter().rev().fold(body, |body, &var| {
            if !self.mentions(body, var) {
                return body;
            }
            let mut cases = vec![self.formula(Logic::Exists, &[var, body])];
            // A witness is found by matching, which can find a struct only field by field.
            if let Some(pattern) = self.struct_fitted(var, body) {
                let fields = self.copy(pattern, &mut Copies::default());
                let (vars, instance) =
                    (self.variables(&[fields]), self.instance(body, var, fields));
                let some = |body, &var| self.formula(Logic::Exists, &[var, body]);
                cases.push(vars.iter().fold(instance, some));
            }
            self.or(&cases)
        })
    }

    /// The pattern of the first struct that the formula takes `var` for.
    fn struct_fitted(&self, var: Term, formula: Term) -> Option<Term> {
        self.subterms(&[formula]).into_iter().find_map(|part| {
            match (self.op(part), self.args(part)) {
                (Op::Logic(Logic::Fits), &[value, pattern, _]) if value == var => {
                    matches!(self.op(pattern), Op::Value(Form::Struct(_), _)).then_some(pattern)
                }
                _ => None,
            }
        })
    }

    pub fn forall(&mut self, vars: &[Term], body: Term) -> Term {
        let counterexample = self.not(body);
        let some = self.exists(vars, counterexample);
        self.not(some)
    }

    /// The term with `value` in the place of the bound variable.
    pub fn instance(&mut self, term: Term, var: Term, value: Term) -> Term {
        let mark = self.mark();
        self.link(var, value);
        let instance = self.snapshot(term);
        self.unlink(mark);
        instance
    }

    /// A free variable for what the bound one stands for.
    pub fn witness(&mut self, var: Term) -> Term {
        let Op::Var { sort, .. } = self.op(var) else { return var };
        self.var(sort, self.length(var))
    }
}
