//! Tells a forked child from its parent, whose reserved counts it has inherited and must not use.

use std::cell::RefCell;
use std::sync::{LazyLock, Mutex};

use forkguard::Guard;

use super::locked;

/// A number that changes when the process forks. Reading it costs no system call.
#[inline]
pub(super) fn generation() -> u64 {
    thread_local! {
        static SEEN: RefCell<(Guard, u64)> = RefCell::new((Guard::default(), count_forks()));
    }
    let read = |seen: &RefCell<(Guard, u64)>| {
        let (guard, generation) = &mut *seen.borrow_mut();
        if guard.detected_fork() {
            *generation = count_forks();
        }
        *generation
    };
    SEEN.try_with(read).unwrap_or_else(|_| count_forks())
}

#[cold]
fn count_forks() -> u64 {
    static FORKS: LazyLock<Mutex<(Guard, u64)>> = LazyLock::new(Mutex::default);
    let (guard, count) = &mut *locked(&FORKS);
    *count += u64::from(guard.detected_fork());
    *count
}
