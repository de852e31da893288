use super::crypto::meter;
use super::fork;
use super::text::Inspect;
use crate::{Error, Secret};

/// A cryptographic random generator. Every key and nonce that a party makes comes from it.
pub trait Random {
    /// Fills `bytes` with fresh, uniformly random bytes.
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error>;

    /// Whether no restart or `fork` can make it give the same bytes again. Unless it says so, a key
    /// that it generates is treated as a loaded one, whose use is kept in the
    /// [ledger](super::ledger), and a party that is inherited through `fork` does not draw on
    /// it.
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

/// A party's generator. A forked child has a copy of its state, and would draw the same keys and
/// nonces as the parent.
pub struct Unforked<R> {
    random: R,
    generation: u64,
}

impl<R> Unforked<R> {
    /// For use in this process.
    pub fn new(random: R) -> Self {
        Self { random, generation: fork::generation() }
    }
}

impl<R: Random> Random for Unforked<R> {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        let is_fresh = self.random.never_repeats() || self.generation == fork::generation();
        if is_fresh { self.random.fill(bytes) } else { Err(Error::Forked) }
    }
}

pub(super) fn draw(random: &mut dyn Random, count: u64) -> Result<Secret, Error> {
    Secret::written(count as usize, |bytes| meter::timed(|| random.fill(bytes)))
}
