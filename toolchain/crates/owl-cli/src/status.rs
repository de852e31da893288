//! How the process ends.

use std::process::ExitCode;

use owl_diagnostics::Verdict;

pub const HELP: &str = "Exit status: 0 accepted, 1 rejected, 2 wrong usage or unreadable input, 3 \
                        undecided, 70 a crash.";

const CRASH: i32 = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Accepted = 0,
    Rejected = 1,
    /// Wrong usage, or input that is unreadable or past a limit.
    Refused = 2,
    Undecided = 3,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Accepted => Self::Accepted,
            Verdict::Rejected => Self::Rejected,
            Verdict::Undecided => Self::Undecided,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// A panic on any thread ends the process, so that no verdict is drawn from the threads that are
/// left.
pub fn exit_on_panic() {
    let describe = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        describe(panic);
        crate::output::note(
            "owl: this is a fault in the toolchain, not in your program. There is no verdict.",
        );
        std::process::exit(CRASH);
    }));
}
