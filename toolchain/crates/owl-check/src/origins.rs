//! Where each value came from, so that a leak can be traced back to its secret.

use owl_diagnostics::Span;

use crate::term::Type;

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
        });
        self.all.len() - 1
    }

    /// A use of `get`.
    pub fn add_source(&mut self, span: Span, ty: Type) -> usize {
        self.all.push(Origin { name: None, span, ty, parents: Vec::new(), is_poisoned: false });
        self.all.len() - 1
    }

    /// Poisons the variables that the current statement binds. Call it only once its error is
    /// reported.
    pub fn poison(&mut self, span: Span) {
        self.read.push(self.all.len());
        self.all.push(Origin {
            name: None,
            span,
            ty: Type::admit(),
            parents: Vec::new(),
            is_poisoned: true,
        });
    }

    /// If so, an error in the current statement may only be the echo of an earlier one.
    pub fn has_read_poisoned(&self) -> bool {
        self.read.iter().any(|&origin| self.all[origin].is_poisoned)
    }
}
