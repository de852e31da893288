//! Several parties in one process, on a ledger of the application's own. Each test has its own seed for keys.

mod common;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Once;

use beacon::parties::{office, post, tower};
use beacon::runtime::danger::expose;
use beacon::runtime::keys::{DhPublicKey, EncKey, EncryptionKey, MacKey, SigningKey, VerifyingKey};
use beacon::runtime::ledger::{self, Entry, Fingerprint, Ledger};
use beacon::runtime::{Error, Limit, Public, Random, Secret, Session};
use common::{Queue, generated, generated_config, ground_for, loaded, sent, tower_config};

thread_local! {
    static ENTRIES: RefCell<BTreeMap<Fingerprint, Entry>> = RefCell::default();
    static UPDATES: Cell<usize> = const { Cell::new(0) };
}

/// Each test runs on a thread of its own, and so sees its own entries.
struct ByThread;

impl Ledger for ByThread {
    fn update(&self, name: &Fingerprint, change: &mut dyn FnMut(&mut Entry)) -> io::Result<()> {
        UPDATES.set(UPDATES.get() + 1);
        ENTRIES.with_borrow_mut(|entries| change(entries.entry(*name).or_insert([0; _])));
        Ok(())
    }
}

fn tower(config: tower::Config) -> tower::Party {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| ledger::install(ByThread).unwrap());
    tower::Party::new(config)
}

#[derive(Default)]
struct Ciphertexts(BTreeSet<Vec<u8>>);

impl Ciphertexts {
    #[track_caller]
    fn is_new(&mut self, messages: Result<Vec<Public>, Error>) -> Vec<Public> {
        let messages = messages.unwrap();
        assert!(self.0.insert(messages.last().unwrap().to_vec()), "a key had one nonce twice");
        messages
    }
}

fn count(messages: &[Public]) -> u64 {
    u64::from_le_bytes(messages[0][..].try_into().unwrap())
}

#[test]
fn a_new_key_counts_from_zero_without_gaps_and_seldom_touches_the_ledger() {
    let (mut tower, mut ground) = (tower(tower_config(1, 0)), ground_for(&tower_config(1, 0)));
    let (mut ticking, mut tocking) = (tower.session().unwrap(), ground.session().unwrap());
    for number in 0..6000 {
        assert_eq!(count(&sent(|queue, text| tower.beat(queue, text)).unwrap()), number);
        let label = [number as u8 % 3];
        assert_eq!(count(&sent(|queue, text| tower.note(queue, &(&label).into(), text)).unwrap()), number);
        let tick = sent(|queue, text| tower.tick(queue, &mut ticking, text)).unwrap();
        assert!(ground.tock(&mut Queue(tick.into()), &mut tocking).unwrap().is_some());
    }
    assert!(UPDATES.get() < 40, "{} updates", UPDATES.get());
}

#[test]
fn parties_with_the_same_keys_never_share_a_nonce_and_stay_readable() {
    let kept = generated_config();
    let cloned = || {
        let tower::Config { air, pad, root, .. } = &kept;
        tower::Config { air: air.clone(), pad: pad.clone(), root: root.clone(), ..generated_config() }
    };
    let configs: [&dyn Fn() -> tower::Config; 2] = [&cloned, &|| tower_config(2, 0)];
    for (config, needs_ledger) in configs.into_iter().zip([false, true]) {
        let start = || {
            let mut party = tower(config());
            (party.session().unwrap(), party)
        };
        let mut ground = ground_for(&config());
        let (mut towers, mut seen, mut state) = ([start(), start(), start()], Ciphertexts::default(), 1u64);
        for _ in 0..20_000 {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let [which, action, label] = [3, 4, 5].map(|byte| state.to_le_bytes()[byte] as usize);
            let (session, tower) = &mut towers[which % 3];
            match action % 3 {
                _ if state >> 51 == 0 => towers[which % 3] = start(),
                0 => {
                    let frame = seen.is_new(sent(|queue, text| tower.beat(queue, text)));
                    assert!(ground.hear(&mut Queue(frame.into())).unwrap().is_some());
                }
                1 => drop(seen.is_new(sent(|queue, text| tower.tick(queue, session, text)))),
                _ => drop(seen.is_new(sent(|queue, text| tower.note(queue, &(&[label as u8 % 5]).into(), text)))),
            }
        }
        assert_eq!(UPDATES.get() > 0, needs_ledger);
    }
}

#[test]
fn a_count_that_was_read_is_used_or_refused_and_never_changed() {
    let (mut first, mut second, mut seen) =
        (tower(tower_config(3, 0)), tower(tower_config(3, 0)), Ciphertexts::default());
    let note = |tower: &mut tower::Party, label: &[u8]| sent(|queue, text| tower.note(queue, &label.into(), text));
    assert_eq!(count(&seen.is_new(note(&mut first, b"one"))), 0);
    // The second party takes this key's first counts with no word to the first.
    seen.is_new(sent(|queue, text| second.quiet_note(queue, &b"two".into(), text)));
    assert!(matches!(note(&mut first, b"two"), Err(Error::CountTaken)));
    assert!(count(&seen.is_new(note(&mut first, b"two"))) > 1);
}

#[test]
fn keys_from_fresh_randomness_start_at_zero_and_add_nothing_to_the_ledger() {
    let mut tower = tower(tower_config(4, 0));
    let mut run = |sessions| {
        for _ in 0..sessions {
            let session = &mut tower.session().unwrap();
            sent(|queue, text| tower.salted_note(queue, session, text)).unwrap();
            let key = tower.open_line(&mut Queue::default(), session).unwrap();
            sent(|queue, text| tower.line(queue, session, &key, text)).unwrap();
        }
        (ENTRIES.with_borrow(BTreeMap::len), UPDATES.get())
    };
    assert_eq!([run(1), run(300)], [(1, 1); 2]);
}

#[test]
fn a_fresh_key_that_is_derived_again_from_a_replay_gets_other_nonces() {
    let (mut seen, mut salts) = (Ciphertexts::default(), Vec::new());
    // In the second life, the ledger knows that keys can come back.
    for _ in 0..2 {
        let mut first = tower(tower_config(5, 0));
        let session = &mut first.session().unwrap();
        for _ in 0..1500 {
            salts.push(seen.is_new(sent(|queue, text| first.salted_note(queue, session, text))).swap_remove(0));
        }
        let mut second = tower(tower_config(5, 0));
        for _ in 0..3 {
            seen.is_new(sent(|queue, text| second.quiet_note(queue, salts.last().unwrap(), text)));
        }
    }
}

#[test]
fn a_key_of_one_session_serves_no_other() {
    let (mut first, mut second) = (tower(generated_config()), tower(generated_config()));
    let (mut own, mut later, mut foreign) =
        (first.session().unwrap(), first.session().unwrap(), second.session().unwrap());
    let key = first.open_line(&mut Queue::default(), &mut own).unwrap();
    // Past the entry point's tests, as a key from a table or from the host would come.
    let unchecked = |tower: &mut tower::Party, session: &mut Session| {
        let number = session.number();
        sent(|queue, text| tower.danger_lend_io(queue, &mut [session], |io| beacon::code::line(io, number, &key, text)))
    };
    for _ in 0..2 {
        assert!(sent(|queue, text| first.line(queue, &mut later, &key.clone(), text)).is_err());
        assert!(sent(|queue, text| second.line(queue, &mut foreign, &key, text)).is_err());
        assert!(matches!(unchecked(&mut first, &mut later), Err(Error::WrongSession)));
        assert!(matches!(unchecked(&mut second, &mut foreign), Err(Error::WrongSession)));
        unchecked(&mut first, &mut own).unwrap();
    }
    let rebuilt = Secret::from(expose(&key));
    assert!(sent(|queue, text| first.line(queue, &mut later, &rebuilt, text)).is_err());
}

#[test]
fn a_key_that_earlier_processes_used_up_neither_encrypts_nor_decrypts() {
    let frame = sent(|queue, text| tower(tower_config(7, 0)).beat(queue, text)).unwrap();
    ENTRIES.with_borrow_mut(|entries| entries.values_mut().for_each(|entry| entry.fill(0xff)));
    assert!(matches!(sent(|queue, text| tower(tower_config(7, 0)).beat(queue, text)), Err(Error::Overflow)));
    let heard = ground_for(&tower_config(7, 0)).hear(&mut Queue(frame.into()));
    assert!(matches!(heard, Err(Error::KeyExhausted(Limit::Forgeries))));
}

#[test]
fn a_generated_key_takes_its_counts_to_the_ledger_when_it_is_saved() {
    let (config, mut seen) = (generated_config(), Ciphertexts::default());
    let (air, root) = (config.air.clone(), config.root.clone());
    let mut rounds = |tower: &mut tower::Party| {
        for _ in 0..1500 {
            seen.is_new(sent(|queue, text| tower.beat(queue, text)));
            seen.is_new(sent(|queue, text| tower.note(queue, &b"label".into(), text)));
        }
    };
    let mut first = tower(config);
    rounds(&mut first);
    let air = EncKey::from_bytes(expose(air.as_secret())).unwrap();
    let root = beacon::runtime::keys::KdfKey::from_bytes(expose(root.as_secret())).unwrap();
    let mut second = tower(tower::Config { air, root, ..generated_config() });
    for _ in 0..3 {
        rounds(&mut second);
        rounds(&mut first);
    }
}

#[test]
fn a_key_from_a_generator_that_may_repeat_counts_as_loaded() {
    struct Stuck(u8);

    impl Random for Stuck {
        fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
            bytes.fill(self.0);
            Ok(())
        }
    }

    let mut seen = Ciphertexts::default();
    for _ in 0..2 {
        let mut tower = tower(tower::Config { air: EncKey::generate(&mut Stuck(99)).unwrap(), ..generated_config() });
        seen.is_new(sent(|queue, text| tower.beat(queue, text)));
    }
    assert!(matches!(EncKey::<32>::generate(&mut Stuck(0)), Err(Error::BadKey(_))));
}

#[test]
fn a_count_has_one_spelling() {
    let config = generated_config();
    let (mut ground, mut tower) = (ground_for(&config), tower(config));
    let beat = sent(|queue, text| tower.beat(queue, text)).unwrap();
    let whisper = sent(|queue, text| tower.whisper(queue, text)).unwrap();
    for length in 0..20 {
        let respelled = |frame: &[Public]| Queue([[0; 20][..length].into(), frame[1].clone()].into());
        assert_eq!(ground.hear(&mut respelled(&beat)).unwrap().is_some(), length == 8);
        assert_eq!(ground.overhear(&mut respelled(&whisper)).unwrap().is_some(), length == 8);
    }
}

fn refusal(mut tower: tower::Party) -> Option<String> {
    sent(|queue, text| tower.beat(queue, text)).err().map(|error| error.to_string())
}

#[test]
fn a_key_serves_as_one_name() {
    let with = |change: &dyn Fn(&mut tower::Config)| {
        let mut config = tower_config(6, 0);
        change(&mut config);
        refusal(tower(config))
    };
    let same = |names: &str| Some(format!("{names} have the same key; each needs one of its own"));
    assert_eq!(with(&|config| config.masked = config.air.clone()), same("`air` and `masked`"));
    assert_eq!(with(&|config| config.root = loaded(6, 1)), same("`air` and `root`"));
    assert_eq!(with(&|config| drop(config.pad.insert([4], loaded(6, 2)))), same("`pad` at [0] and `pad` at [4]"));
    assert_eq!(with(&|config| config.masked = config.air.danger_alias()), None);

    let swapped = ground_for(&tower::Config { masked: loaded(6, 1), ..generated_config() });
    assert_eq!(with(&|_| ()), same("`masked` and `air`"));
    drop(swapped);
    let mut tower = tower(tower_config(6, 0));
    assert!(matches!(tower.add_pad([1], loaded(6, 1)), Err(Error::BadKey(_))));
    tower.add_pad([1], generated()).unwrap();
    assert_eq!(refusal(tower), None);
}

#[test]
fn parties_with_different_indices_have_different_keys() {
    let post = |index, badge: &MacKey| {
        let mut post = post::Party::new(post::Config { index, badge: badge.clone() });
        post.report(&mut Queue::default(), &b"news".into()).map(|()| post).map_err(|error| error.to_string())
    };
    let badge = generated();
    let _first = post(1, &badge).unwrap();
    assert!(post(1, &badge).is_ok() && post(2, &generated()).is_ok());
    assert!(post(2, &badge).err().unwrap().starts_with("`badge` at [1] and `badge` at [2] have"));
}

#[test]
fn a_public_key_is_the_half_of_the_private_key_beside_it() {
    let announce = |stamp: &SigningKey, half_of: &SigningKey| {
        let config = office::Config { stamp: stamp.clone(), stamp_public: half_of.public_key().unwrap() };
        office::Party::new(config).announce(&mut Queue::default(), &b"news".into()).map_err(|error| error.to_string())
    };
    let (stamp, other) = (generated(), generated());
    announce(&stamp, &stamp).unwrap();
    assert_eq!(announce(&stamp, &other).unwrap_err(), "the public key of `stamp` is not the half of its private key");
}

#[test]
fn weak_keys_are_refused() {
    let is_bad = |error: Option<Error>| matches!(error, Some(Error::BadKey(_)));
    assert!(is_bad(EncKey::<32>::from_bytes(&[0; 32]).err()));
    let small = |first: u8| std::array::from_fn::<u8, 32, _>(|place| if place == 0 { first } else { 0 });
    for bytes in [small(0), small(1), [0xff; 32]] {
        assert!(is_bad(DhPublicKey::from_bytes(&bytes).err()) && is_bad(EncryptionKey::from_bytes(&bytes).err()));
        assert!(is_bad(VerifyingKey::from_bytes(&bytes).err()));
    }
    assert!(is_bad(DhPublicKey::from_bytes(&small(2)).err()), "it is on the twist");
    for seed in 1..20 {
        let (dh, signing): (beacon::runtime::keys::DhKey, SigningKey) = (loaded(seed, 8), loaded(seed, 9));
        DhPublicKey::from_bytes(dh.public_key().unwrap().as_public()).unwrap();
        VerifyingKey::from_bytes(signing.public_key().unwrap().as_public()).unwrap();
    }
}
