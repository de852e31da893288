//! Measures the time that this thread spends in primitives.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    static SPENT: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// Runs `work`, and gives the part of its time that went to primitives and to drawing random bytes.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    SPENT.set(Some(Duration::ZERO));
    let result = work();
    (result, SPENT.take().unwrap_or_default())
}

#[inline(always)]
pub(crate) fn timed<T>(primitive: impl FnOnce() -> T) -> T {
    let started = SPENT.get().map(|spent| (spent, Instant::now()));
    let result = primitive();
    if let Some((spent, start)) = started {
        SPENT.set(Some(spent + start.elapsed()));
    }
    result
}
