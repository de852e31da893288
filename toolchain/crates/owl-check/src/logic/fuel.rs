//! Bounds the work of one task, and remembers why it had to stop.

use std::sync::atomic::{AtomicBool, Ordering};

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_smt::SolverError;

/// How many steps one task may take. Only a program whose cases multiply without end comes near it.
const STEPS: u64 = 20_000_000;

/// Why a check cannot go on. Whatever else it found, its verdict is then undecided.
pub enum Fault {
    /// Z3 is missing, or has died.
    Solver(SolverError),
    /// The steps ran out, or a term is too large to walk.
    TooLarge,
    /// The caller has set [`Options::cancel`](crate::Options::cancel).
    Cancelled,
    /// An inferred lemma might mend an error, so the def starts again with those.
    WantsLemmas,
}

/// The steps that one task has left, and its first fault.
pub struct Fuel<'p> {
    steps: u64,
    cancel: &'p AtomicBool,
    fault: Option<Fault>,
}

impl<'p> Fuel<'p> {
    /// With all its steps. It fails once `cancel` is set.
    pub fn new(cancel: &'p AtomicBool) -> Self {
        Self { steps: STEPS, cancel, fault: None }
    }

    /// For another task, which starts with what is left here.
    pub fn fork(&self) -> Self {
        Self { fault: None, ..*self }
    }

    /// Fails from the first fault on.
    pub fn spend(&mut self, steps: u64) -> Result<(), &Fault> {
        self.steps = self.steps.saturating_sub(steps);
        if self.steps == 0 {
            self.fail(Fault::TooLarge);
        }
        if self.cancel.load(Ordering::Relaxed) {
            self.fail(Fault::Cancelled);
        }
        self.fault.as_ref().map_or(Ok(()), Err)
    }

    /// Only the first fault is kept.
    pub fn fail(&mut self, fault: Fault) {
        self.fault.get_or_insert(fault);
    }

    /// Why the task had to stop, if it had to.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref()
    }
}

impl Fault {
    /// What the user is told in place of all that the task found.
    pub fn diagnostic(&self, span: Span) -> Diagnostic {
        match self {
            Self::Solver(error) => {
                Diagnostic::undecided(Code::SolverFailed, span, error.to_string())
                    .with_help("Z3 4.12.5 must be beside `owl`, on PATH, or named by OWL_Z3")
            }
            Self::TooLarge => Diagnostic::undecided(
                Code::TooComplex,
                span,
                "this has too many cases or parts to check",
            )
            .with_help(
                "move part of it to a def of its own, whose signature says what the rest needs",
            ),
            Self::Cancelled | Self::WantsLemmas => {
                Diagnostic::undecided(Code::PartialCheck, span, "the check was cancelled")
            }
        }
    }
}
