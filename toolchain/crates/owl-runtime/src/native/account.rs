//! What this process has reserved of each key's limits. A message takes from that, and costs no
//! I/O.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::buffer::Buffer;
use super::ledger::Fingerprint;
use super::limits::Limit;
use super::origin::{Source, serial};
use super::{fork, locked};
use crate::primitives::hashing::native::key_fingerprint;
use crate::{Aead, Error};

/// A reservation is at most this part of a limit.
const MOST_STEPS: u64 = 1 << 12;
/// So many accounts stay open after their keys are dropped, for keys that are derived anew for each
/// message.
const IDLE_ACCOUNTS: usize = 4096;

thread_local! {
    static IS_REHEARSING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with no record of any key's use, so nonces repeat. It is for runs on keys that
/// protect nothing.
pub fn rehearse<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_REHEARSING.set(self.0);
        }
    }

    let _restore = Restore(IS_REHEARSING.replace(true));
    work()
}

pub(super) fn is_rehearsing() -> bool {
    IS_REHEARSING.get()
}

/// One key's share of its limits, by [`Limit`]. Every copy of the key that has the same source
/// finds the same account.
pub(crate) struct Account {
    pub(super) serial: u64,
    pub(super) fingerprint: Fingerprint,
    generation: AtomicU64,
    left: [AtomicU64; 3],
    grants: Mutex<[Grants; 3]>,
}

#[derive(Clone, Copy, Default)]
struct Grants {
    total: u64,
    /// The part of `total` that the key's record does not show yet.
    unrecorded: u64,
    is_exhausted: bool,
}

struct Accounts {
    open: BTreeMap<(u64, Fingerprint), Arc<Account>>,
    room: usize,
}

impl Accounts {
    /// Closes the less used half of the idle accounts. So a flood of new keys cannot wipe out a
    /// busy key's tally.
    fn make_room(&mut self) {
        let idle = self.open.iter().filter(|(_, account)| Arc::strong_count(account) == 1);
        let mut idle: Vec<_> =
            idle.map(|(place, account)| (account.spent(), account.serial, *place)).collect();
        idle.sort_unstable();
        for (.., place) in &idle[..idle.len() / 2] {
            self.open.remove(place);
        }
        let held = self.open.len() - idle.len().div_ceil(2);
        self.room = 2 * held + IDLE_ACCOUNTS;
    }
}

impl Account {
    /// `None` in a rehearsal, and for a string that is too short or too long to be a secret key.
    #[inline(always)]
    pub(super) fn of(key: &Buffer) -> Option<&Self> {
        let kept = &key.prepared()?.account;
        match kept.get() {
            Some(account) => Some(account),
            None if is_rehearsing() => None,
            None => Some(kept.get_or_init(|| Self::open(key))),
        }
    }

    #[cold]
    fn open(key: &Buffer) -> Arc<Self> {
        static ACCOUNTS: Mutex<Accounts> =
            Mutex::new(Accounts { open: BTreeMap::new(), room: IDLE_ACCOUNTS });
        let fingerprint = key_fingerprint(key.bytes());
        let home = if let Source::Loaded = key.source() { 1 } else { key.source().home() };
        let mut accounts = locked(&ACCOUNTS);
        if accounts.open.len() >= accounts.room {
            accounts.make_room();
        }
        let new = || {
            let (generation, (left, grants)) = (fork::generation().into(), Default::default());
            Arc::new(Self { serial: serial(), fingerprint, generation, left, grants })
        };
        accounts.open.entry((home, fingerprint)).or_insert_with(new).clone()
    }

    fn spent(&self) -> u64 {
        let grants = locked(&self.grants);
        grants
            .iter()
            .zip(&self.left)
            .map(|(grants, left)| grants.total.saturating_sub(left.load(Relaxed)))
            .sum()
    }

    /// Makes sure that `amount` is at hand.
    #[inline(always)]
    pub(super) fn afford(
        &self,
        key: &Buffer,
        algorithm: Aead,
        limit: Limit,
        amount: u64,
    ) -> Result<(), Error> {
        if self.left[limit as usize].load(Relaxed) >= amount
            && self.generation.load(Relaxed) == fork::generation()
        {
            return Ok(());
        }
        self.reserve(key.source(), limit, limit.of(algorithm), amount)
    }

    #[inline]
    pub(super) fn spend(
        &self,
        key: &Buffer,
        algorithm: Aead,
        limit: Limit,
        amount: u64,
    ) -> Result<(), Error> {
        loop {
            self.afford(key, algorithm, limit, amount)?;
            if self.left[limit as usize]
                .try_update(Relaxed, Relaxed, |left| left.checked_sub(amount))
                .is_ok()
            {
                return Ok(());
            }
        }
    }

    /// Each reservation doubles what the process has had, so a busy key seldom goes to its record.
    #[cold]
    fn reserve(&self, source: &Source, limit: Limit, most: u64, amount: u64) -> Result<(), Error> {
        let mut grants = locked(&self.grants);
        if self.generation.load(Relaxed) != fork::generation() {
            self.left.iter().for_each(|left| left.store(0, Relaxed));
            *grants = Default::default();
            self.generation.store(fork::generation(), Relaxed);
        }
        let (grants, left) = (&mut grants[limit as usize], &self.left[limit as usize]);
        if grants.total == 0 && !matches!(source, Source::Loaded) {
            (grants.total, grants.unrecorded) = (limit.unrecorded(), limit.unrecorded());
            left.fetch_add(limit.unrecorded(), Relaxed);
        }
        let lacking = amount.saturating_sub(left.load(Relaxed));
        if lacking == 0 {
            return Ok(());
        }
        if grants.is_exhausted {
            return Err(Error::KeyExhausted(limit));
        }
        let wanted = grants.total.clamp(limit.first_step(), most / MOST_STEPS).max(lacking);
        let granted = source.update(&self.fingerprint, |record| {
            let used = record.used[limit as usize].saturating_add(grants.unrecorded);
            let granted = wanted.min(most.saturating_sub(used));
            record.used[limit as usize] = used + granted;
            granted
        })?;
        *grants =
            Grants { total: grants.total + granted, unrecorded: 0, is_exhausted: granted < wanted };
        left.fetch_add(granted, Relaxed);
        if granted < lacking { Err(Error::KeyExhausted(limit)) } else { Ok(()) }
    }
}
