use super::crypto::meter;
use super::text::Inspect;
use crate::{Error, Secret};

/// A cryptographic random generator. Every key and nonce that a party makes comes from it.
pub trait Random {
    /// Fills `bytes` with fresh, uniformly random bytes.
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error>;

    /// Whether no restart can make it give the same bytes again. Unless it says so, a key that it generates is treated
    /// as a loaded one, whose use is kept in the [ledger](super::ledger).
    fn never_repeats(&self) -> bool {
        false
    }
}

/// The operating system's generator.
#[derive(Clone, Copy, Debug, Default)]
pub struct OsRandom;

impl Random for OsRandom {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        getrandom::fill(bytes).map_err(|_| Error::Random)
    }

    fn never_repeats(&self) -> bool {
        true
    }
}

pub(super) fn draw(random: &mut dyn Random, count: u64) -> Result<Secret, Error> {
    Secret::written(count as usize, |bytes| meter::timed(|| random.fill(bytes)))
}
