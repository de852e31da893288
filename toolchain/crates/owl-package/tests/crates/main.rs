//! From Owl source to a crate that is verified, built and run. `make test-crates` runs the tests that take minutes.

mod agreement;
mod applications;
mod boundary;
mod conformance;
mod honest_runs;
mod interface;
mod linking;
mod refusals;
mod runtime;
mod support;
