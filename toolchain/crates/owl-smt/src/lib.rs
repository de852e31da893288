//! Long-lived Z3 processes.
