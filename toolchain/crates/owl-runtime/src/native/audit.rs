//! Tells a taint tracker, such as Valgrind, of each thing that is meant to become public.

use std::cell::Cell;
use std::hint::black_box;

/// Is given the memory that holds a released string or a verdict.
pub type Auditor = fn(&[u8]);

thread_local! {
    static AUDITOR: Cell<Option<Auditor>> = const { Cell::new(None) };
}

/// Sets this thread's auditor.
pub fn watch(auditor: Option<Auditor>) {
    AUDITOR.set(auditor);
}

#[inline]
pub(crate) fn released(bytes: &[u8]) {
    if let Some(auditor) = AUDITOR.get() {
        auditor(bytes);
    }
}

/// Whether a check passed, which its node in the tree makes public.
#[inline]
pub(crate) fn verdict(passed: bool) -> bool {
    let held = [u8::from(passed)];
    released(&held);
    // Read it back from the memory that the auditor saw.
    black_box(&held)[0] == 1
}
