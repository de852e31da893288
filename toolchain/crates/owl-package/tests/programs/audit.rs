//! Marks secrets as undefined, so that Valgrind reports each branch on one and each address made from one.

use std::hint::black_box;

const MAKE_UNDEFINED: u64 = 0x4d43_0001;
const MAKE_DEFINED: u64 = 0x4d43_0002;

/// Valgrind's client request on x86-64.
fn request(code: u64, bytes: &[u8]) {
    let arguments = [code, bytes.as_ptr() as u64, bytes.len() as u64, 0, 0, 0];
    // SAFETY: the rotations add up to whole turns, so outside Valgrind this does nothing.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") arguments.as_ptr(), inout("rdx") 0u64 => _, out("rdi") _,
        );
    }
}

fn leak(secret: &[u8]) {
    request(MAKE_UNDEFINED, secret);
    if black_box(secret).first().is_some_and(|byte| byte & 1 == 1) {
        black_box(std::process::id());
    }
}

fn main() {
    let taint = if std::env::args().any(|argument| argument == "leaky") {
        leak
    } else {
        |bytes: &[u8]| request(MAKE_UNDEFINED, bytes)
    };
    let harness = owl_harness::Harness::new(protocol::parties::PROTOCOL, include_str!("plan.json"));
    assert!(harness.audit(taint, |bytes| request(MAKE_DEFINED, bytes)) > 0);
}
