//! The count of work, which makes a search end at the same point on every machine.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A step is about one visit to a term.
///
/// Once the steps run out, every operation on terms gives up at once and may answer wrongly. So
/// whoever set the limit must discard a result that it finds [`Budget::is_spent`] after.
pub struct Budget {
    used: Cell<u64>,
    limit: Cell<u64>,
    cancel: Arc<AtomicBool>,
}

impl Budget {
    pub fn new(cancel: Arc<AtomicBool>) -> Self {
        Self { used: Cell::new(0), limit: Cell::new(0), cancel }
    }

    /// Counts the steps, and says whether the work may go on.
    pub fn spend(&self, steps: u64) -> bool {
        self.used.set(self.used.get().saturating_add(steps));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.used.get() > self.limit.get() || self.is_cancelled()
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    pub fn used(&self) -> u64 {
        self.used.get()
    }

    /// Allows this many more steps.
    pub fn allow(&self, steps: u64) {
        self.limit.set(self.used().saturating_add(steps));
    }
}
