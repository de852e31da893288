//! Where each value came from, so that a leak can be traced back to its secret.

use std::collections::BTreeSet;

use owl_diagnostics::Span;

use crate::site::Operand;
use crate::term::{Func, Params, Type, Value};

/// A variable, or a use of `get`, with the values that it was computed from.
#[derive(Clone)]
pub struct Origin<'p> {
    /// `None` for `get`.
    pub name: Option<&'p str>,
    pub span: Span,
    pub ty: Type,
    pub parents: Vec<usize>,
    /// Whether an error left its true type unknown.
    is_poisoned: bool,
    misfit: Option<Misfit>,
}

/// A constructor that gave plain data, since in some case an argument did not fit.
#[derive(Clone)]
pub struct Misfit {
    pub result: Value,
    pub func: Func,
    pub params: Params,
    pub args: Vec<Operand>,
}

/// The origins of one task, by number.
#[derive(Clone, Default)]
pub struct Origins<'p> {
    all: Vec<Origin<'p>>,
    /// What the statement being checked has read so far.
    pub read: Vec<usize>,
}

impl<'p> Origins<'p> {
    /// The origin of this number.
    pub fn get(&self, origin: usize) -> &Origin<'p> {
        &self.all[origin]
    }

    /// A variable, computed from all that the statement has read.
    pub fn add_variable(&mut self, name: &'p str, span: Span, ty: Type) -> usize {
        self.all.push(Origin {
            name: Some(name),
            span,
            ty,
            parents: self.read.clone(),
            is_poisoned: self.has_read_poisoned(),
            misfit: None,
        });
        self.all.len() - 1
    }

    /// A use of `get`.
    pub fn add_source(&mut self, span: Span, ty: Type) -> usize {
        let parents = Vec::new();
        self.all.push(Origin { name: None, span, ty, parents, is_poisoned: false, misfit: None });
        self.all.len() - 1
    }

    /// Notes a misfit among what the statement has read. It carries no secret of its own.
    pub fn add_misfit(&mut self, span: Span, misfit: Misfit) {
        let origin = self.add_source(span, Type::unit());
        self.all[origin].misfit = Some(misfit);
        self.read.push(origin);
    }

    /// The misfit that gave this value, among all that the statement's values were computed from.
    pub fn misfit_of(&self, value: Value) -> Option<&Misfit> {
        let mut waiting = BTreeSet::from_iter(self.read.iter().copied());
        while let Some(origin) = waiting.pop_last() {
            match &self.all[origin] {
                Origin { misfit: Some(misfit), .. } if misfit.result == value => {
                    return Some(misfit);
                }
                Origin { parents, .. } => waiting.extend(parents),
            }
        }
        None
    }

    /// Poisons the variables that the current statement binds. Call it only once its error is
    /// reported.
    pub fn poison(&mut self, span: Span) {
        let origin = self.add_source(span, Type::admit());
        self.all[origin].is_poisoned = true;
        self.read.push(origin);
    }

    /// If so, an error in the current statement may only be the echo of an earlier one.
    pub fn has_read_poisoned(&self) -> bool {
        self.read.iter().any(|&origin| self.all[origin].is_poisoned)
    }
}
