//! What a library leaves on the stack.

use std::fs::File;
use std::hint::black_box;
use std::os::unix::fs::FileExt;

use super::wiping_stack;

const DEPTH: usize = 1 << 20;

/// Keeps `work` clear of the frames that later read the stack.
#[inline(never)]
fn deeper(work: impl FnOnce()) {
    let padding = black_box([0_u8; 4096]);
    wiping_stack::<0, _>(work);
    black_box(&padding);
}

/// Whether `work` leaves one of the secrets in the stack below its caller.
fn leaves(work: impl FnOnce(), secrets: &[&[u8]]) -> bool {
    let (memory, mut stack) = (File::open("/proc/self/mem").unwrap(), vec![0; DEPTH]);
    zeroize::zeroize_stack::<DEPTH>();
    deeper(work);
    let top = (&raw const memory).addr();
    memory.read_exact_at(&mut stack, (top - DEPTH) as u64).unwrap();
    secrets.iter().any(|secret| stack.windows(16).any(|found| *found == secret[..16]))
}

#[track_caller]
pub(crate) fn leaves_no_trace(work: impl FnOnce(), secrets: &[&[u8]]) {
    assert!(!leaves(work, secrets), "a secret is still on the stack");
}

#[test]
fn a_copy_stays_on_the_stack_unless_it_is_wiped() {
    let secret = Vec::from_iter(100..132_u8);
    let copy = || {
        black_box(&<[u8; 32]>::try_from(&secret[..]).unwrap());
    };
    assert!(leaves(copy, &[&secret]));
    leaves_no_trace(|| wiping_stack::<4096, _>(copy), &[&secret]);
}
