//! From Owl source to a crate that is verified, built and run. `make test-crates` runs the tests
//! that take minutes.

mod agreement;
mod applications;
mod boundary;
mod conformance;
mod emitted;
mod failures;
mod honest_runs;
mod interface;
mod kem;
mod keys;
mod limits;
mod linking;
mod names;
mod refusals;
mod replays;
mod runtime;
mod specification;
mod support;
mod wide_formats;
