//! Each limit, reached by a key whose record is nearly there. They run on whichever provider is
//! selected.

use std::collections::BTreeMap;
use std::sync::{Mutex, Once};

use super::*;
use crate::danger::rt;
use crate::native::keys::EncKey;
use crate::native::ledger::{self, Entry, Fingerprint, Ledger};
use crate::native::origin::Source;
use crate::native::text::Inspect;
use crate::primitives::{
    aead::native as aead, dh::native as dh, hashing::native::key_fingerprint, pke::native as hpke,
};
use crate::{Hash, OsRandom, Public, Random};

const ALGORITHMS: [Aead; 3] = [Aead::ChaCha20Poly1305, Aead::Aes128Gcm, Aead::Aes256Gcm];

struct InMemory(Mutex<BTreeMap<Fingerprint, Entry>>);

impl Ledger for InMemory {
    fn update(
        &self,
        name: &Fingerprint,
        change: &mut dyn FnMut(&mut Entry),
    ) -> std::io::Result<()> {
        change(self.0.lock().unwrap().entry(*name).or_insert([0; _]));
        Ok(())
    }
}

/// Leaves the key so much of a limit, as earlier processes would have.
fn nearly_spend(key: &Secret, algorithm: Aead, limit: Limit, left: u64) {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| ledger::install(InMemory(Mutex::default())).unwrap());
    let spend =
        |record: &mut ledger::Record| record.used[limit as usize] = limit.of(algorithm) - left;
    key.0.source().update(&key_fingerprint(key.bytes()), spend).unwrap();
}

/// Gives copies of one new key, each loaded by itself.
fn stored_key(algorithm: Aead, limit: Limit, left: u64) -> impl Fn() -> Secret {
    let mut bytes = vec![0; if matches!(algorithm, Aead::Aes128Gcm) { 16 } else { 32 }];
    OsRandom.fill(&mut bytes).unwrap();
    let load = move || {
        let mut key = Secret::from(&bytes[..]);
        key.0.set_source(Source::Loaded);
        key
    };
    nearly_spend(&load(), algorithm, limit, left);
    load
}

/// How often `attempt` succeeds before it meets the limit, which it then goes on meeting.
#[track_caller]
fn successes<T>(limit: Limit, attempt: impl Fn() -> Result<T, Error>) -> usize {
    let count = (0..1 << 17).take_while(|_| attempt().is_ok()).count();
    assert!(matches!(attempt(), Err(Error::KeyExhausted(met)) if met == limit));
    count
}

fn aenc(algorithm: Aead, key: &Secret, length: usize) -> Result<Public, Error> {
    aead::encrypt_after(Public::default(), algorithm, key, &vec![0; length], &[1; 12])
}

#[test]
fn random_nonces_stop_at_the_birthday_bound() {
    for algorithm in ALGORITHMS {
        let key = stored_key(algorithm, Limit::RandomNonces, 200);
        assert_eq!(successes(Limit::RandomNonces, || aenc(algorithm, &key(), 0)), 200);
    }
}

#[test]
fn aes_gcm_counts_the_blocks_of_message_and_associated_data() {
    for algorithm in [Aead::Aes128Gcm, Aead::Aes256Gcm] {
        let key = stored_key(algorithm, Limit::Blocks, 2000);
        let seal =
            || aead::seal_after(Public::default(), algorithm, &key(), b"", &[0; 17], &[0; 100]);
        assert_eq!(successes(Limit::Blocks, seal), 2000 / (2 + 7 + 1));
        assert!(matches!(aenc(algorithm, &key(), 0), Err(Error::KeyExhausted(Limit::Blocks))));
    }
}

#[test]
fn only_failed_decryptions_count_and_long_ones_count_more() {
    for algorithm in ALGORITHMS {
        let key = stored_key(algorithm, Limit::Forgeries, 100);
        let open = |sealed: &[u8]| {
            decrypt(algorithm, &key().0, sealed.len(), || aead::decrypt(algorithm, &key(), sealed))
        };
        let genuine = aenc(algorithm, &key(), 5).unwrap();
        assert!((0..150).all(|_| open(&genuine).unwrap().is_some()));
        assert!(open(&[0; 2 * FORGERY_LENGTH + 1]).unwrap().is_none());
        assert_eq!(successes(Limit::Forgeries, || open(&[0; 40])), 97);
        assert!(matches!(open(&genuine), Err(Error::KeyExhausted(Limit::Forgeries))));
    }
}

#[test]
fn a_key_that_is_derived_for_each_message_is_counted_through_a_flood_of_others() {
    let (algorithm, limit) = (Aead::Aes256Gcm, Limit::Blocks);
    let generated = EncKey::<32>::generate(&mut OsRandom).unwrap();
    for root in [generated.as_secret().clone(), stored_key(algorithm, limit, 0)()] {
        let derive = |label: u64| {
            rt::kdf(Hash::Sha256, &root, &rt::int_bytes(label), &rt::empty(), 32).unwrap()
        };
        let spend = |label, blocks: u64| {
            encrypt(algorithm, &derive(label).0, 0, 16 * (blocks as usize - 1))
        };
        nearly_spend(&derive(0), algorithm, limit, limit.unrecorded() + 50);
        spend(0, limit.unrecorded()).unwrap();
        (1..10_000).for_each(|label| spend(label, 1).unwrap());
        assert_eq!(successes(limit, || spend(0, 10)), 5);
    }
}

#[test]
fn a_forger_who_keeps_one_ephemeral_key_meets_the_limit_of_pkdec() {
    let (algorithm, limit) = (Aead::ChaCha20Poly1305, Limit::Forgeries);
    let [private, coins] = [3, 4].map(|byte| Secret::from(&[byte; 32]));
    let public: Public = dh::dh_public(&private).unwrap();
    let seal = |coins| hpke::seal(&public, coins, b"", b"", b"text").unwrap();
    let sealed = seal(&coins);
    let shared = dh::dh_combine(&public, &coins).unwrap();
    let [key, _] = hpke::schedule(&shared, &sealed[..32], &public, b"").unwrap();
    nearly_spend(&key, algorithm, limit, limit.unrecorded() + 3);
    decrypt(algorithm, &key.0, limit.unrecorded() as usize * FORGERY_LENGTH, || None).unwrap();
    assert_eq!(successes(limit, || hpke::open(&private, b"", b"", &sealed[..sealed.len() - 1])), 3);
    assert!(hpke::open(&private, b"", b"", &seal(&Secret::from(&[5; 32]))).unwrap().is_some());
}

#[test]
fn a_message_past_the_longest_is_refused() {
    let (key, huge) = (Secret::from(&[7; 32]), vec![0; 1 << 31]);
    let sealed = aead::seal_after(Public::default(), Aead::ChaCha20Poly1305, &key, b"", b"", &huge);
    assert!(matches!(sealed, Err(Error::Overflow)));
    assert!(aead::open(Aead::ChaCha20Poly1305, &key, b"", b"", &huge).is_none());
}
