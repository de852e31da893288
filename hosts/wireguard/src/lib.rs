//! A WireGuard device around the compiled Owl program. It does no I/O and reads no timer: see
//! [`Device`].
//!
//! The handshake and the transport come from the compiler. Nothing in this crate is covered by the
//! proof.

#![forbid(unsafe_code)]

pub mod config;
mod cookies;
mod device;
mod limiter;
// Public for the benchmark alone: it refuses no replay, and keeps no time.
#[doc(hidden)]
pub mod noise;
mod packet;
mod peer;
mod replay;

/// A time on a clock that goes on while the machine is suspended, so that keys grow old then
/// too.
pub use boot_time::Instant;
pub use config::Config;
pub use device::{Device, Limits, Wire};
pub use owl_wireguard::runtime::{Error, Public};
