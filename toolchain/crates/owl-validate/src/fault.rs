//! Why a piece of Rust is refused.

use proc_macro2::Span;

/// A refusal, placed in the file that is being read.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    pub at: Span,
    /// Where the specification stood.
    pub in_spec: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// Outside the shape that the gate, or the fragment that the built-in validator, allows.
    Form,
    /// The code and its specification part ways.
    Mismatch,
    /// A budget ran out, or a tool is missing.
    Undecided,
}

pub type Checked<T = ()> = Result<T, Fault>;

pub fn refuse<T>(at: Span, message: impl Into<String>) -> Checked<T> {
    Err(Fault { kind: FaultKind::Form, message: message.into(), at, in_spec: None })
}

pub fn require(holds: bool, at: Span, message: &str) -> Checked {
    if holds { Ok(()) } else { refuse(at, message) }
}

impl From<verus_syn::Error> for Fault {
    fn from(error: verus_syn::Error) -> Self {
        Self { kind: FaultKind::Form, message: error.to_string(), at: error.span(), in_spec: None }
    }
}
