//! From Owl source to a crate that is verified, built and run. The ignored tests take minutes each.

mod applications;
mod conformance;
mod honest_runs;
mod interface;
mod refusals;
mod runtime;
mod support;
