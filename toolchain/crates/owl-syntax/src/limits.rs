//! Bounds on a program's shape. Together they bound the depth of every tree, and so the stack that
//! a walk needs.

use owl_diagnostics::{Code, Diagnostic, Span};

/// How deeply brackets of all kinds may nest.
pub const BRACKET_DEPTH: usize = 256;
/// The statements in one def, with those in its branches.
pub const STATEMENTS_IN_DEF: usize = 10_000;
/// The height of a type, proposition or atomic expression. A chain of operators is as high as it is
/// long.
pub const PHRASE_DEPTH: usize = 2_000;
/// Past this many, more errors of one stage only bury the first.
pub const REPORTED_ERRORS: usize = 100;
/// A stack on which any walk of a program within these limits fits.
pub const STACK_BYTES: usize = 256 << 20;

/// The error for passing a limit, which `limit` states with its unit: "256 nested brackets".
pub fn exceeded(span: Span, limit: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::Limit, span, format!("past the limit of {limit}"))
}

/// Runs `work` on a stack that suffices for any program within the limits. A panic passes through.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
