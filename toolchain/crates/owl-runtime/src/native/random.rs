use super::crypto::meter;
use super::text::Inspect;
use crate::{Error, Secret};

/// A cryptographic random generator. Every key and nonce that a party makes comes from it.
pub trait Random {
    /// Fills `bytes` with fresh, uniformly random bytes.
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error>;
}

/// The operating system's generator.
#[derive(Clone, Copy, Debug, Default)]
pub struct OsRandom;

impl Random for OsRandom {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        getrandom::fill(bytes).map_err(|_| Error::Random)
    }
}

pub(super) fn draw(random: &mut dyn Random, count: u64) -> Result<Secret, Error> {
    Secret::written(count as usize, |bytes| meter::timed(|| random.fill(bytes)))
}
