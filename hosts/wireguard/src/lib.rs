//! A WireGuard device around the compiled Owl program. It does no I/O and reads no timer: see [`Device`].
//!
//! The handshake and the transport come from the compiler. Nothing in this crate is covered by the proof.

#![forbid(unsafe_code)]

pub mod config;
mod cookies;
mod device;
pub mod noise;
mod packet;
mod peer;
mod replay;

pub use config::Config;
pub use device::{Device, Limits, Wire};
pub use owl_wireguard::runtime::{Error, Public};
