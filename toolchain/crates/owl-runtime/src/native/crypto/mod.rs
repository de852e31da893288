//! What the families of primitives share.

pub(crate) mod blake2s;
pub mod meter;

use crate::primitives::Prepared;
use crate::{Error, Text};

pub(crate) fn exactly<const N: usize>(bytes: &[u8]) -> Result<&[u8; N], Error> {
    bytes.try_into().map_err(|_| Error::Length)
}

/// A provider refuses nothing but an operand's length.
pub(crate) fn refused<E>(_: E) -> Error {
    Error::Length
}

/// Providers count in 32 bits, and some abort beyond that. It is also well within each cipher's
/// longest message.
#[inline]
pub(crate) fn bounded(inputs: &[&[u8]]) -> Result<(), Error> {
    if inputs.iter().all(|input| input.len() < 1 << 31) { Ok(()) } else { Err(Error::Overflow) }
}

/// Runs a primitive on a private key, with what has been derived from that key before.
pub(crate) fn with_key<const N: usize, R>(
    key: &impl Text,
    primitive: impl FnOnce(&[u8; N], &Prepared) -> Result<R, Error>,
) -> Result<R, Error> {
    meter::timed(|| primitive(exactly(key.bytes())?, key.buffer().prepared().ok_or(Error::Length)?))
}

/// Runs a library that leaves secrets in its frames, and then overwrites `BYTES` of the stack. The
/// result must hold no secret by value.
pub(crate) fn wiping_stack<const BYTES: usize, R>(library: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn in_its_own_frame<R>(library: impl FnOnce() -> R) -> R {
        library()
    }

    let result = in_its_own_frame(library);
    zeroize::zeroize_stack::<BYTES>();
    result
}

#[cfg(all(test, target_os = "linux"))]
pub(crate) mod tests;
