//! Bounds on a program's shape. Together they bound the depth of every tree, and so the stack that a walk needs.

use owl_diagnostics::{Diagnostic, Span};

pub const BRACKET_DEPTH: usize = 256;
pub const STATEMENTS_IN_DEF: usize = 10_000;
/// The height of a type, proposition or atomic expression. A chain of operators is as high as it is long.
pub const PHRASE_DEPTH: usize = 2_000;
/// Past this many, more errors of one stage only bury the first.
pub const REPORTED_ERRORS: usize = 100;
pub const STACK_BYTES: usize = 256 << 20;

pub const CODE: &str = "limit";

pub fn exceeded(span: Span, limit: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(CODE, span, format!("past the limit of {limit}"))
}

/// Runs `work` on a stack that suffices for any program within the limits. A panic passes through.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
