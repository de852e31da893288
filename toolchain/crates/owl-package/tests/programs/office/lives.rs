//! Each `Party` stands for one life of a process. All of them share a ledger.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Mutex, Once};

use office::parties::{clerk, depot, desk};
use office::runtime::keys::{EncKey, Key};
use office::runtime::ledger::{self, Entry, Fingerprint, Ledger};
use office::runtime::network::Memory;
use office::runtime::{Error, Network, OsRandom, Public, Secret};

#[derive(Default)]
struct InMemory(Mutex<BTreeMap<Fingerprint, Entry>>);

impl Ledger for InMemory {
    fn update(&self, name: &Fingerprint, change: &mut dyn FnMut(&mut Entry)) -> io::Result<()> {
        change(self.0.lock().unwrap().entry(*name).or_insert([0; _]));
        Ok(())
    }
}

fn generated<K, const N: usize>() -> Key<K, N> {
    Key::generate(&mut OsRandom).unwrap()
}

/// With the keys that this seed stands for.
fn config(seed: u8) -> clerk::Config {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| ledger::install(InMemory::default()).unwrap());
    clerk::Config {
        seal: Key::from_bytes(&[seed; 32]).unwrap(),
        badge: Key::from_bytes(&[seed + 1; 64]).unwrap(),
        wrap: Key::from_bytes(&[seed + 2; 32]).unwrap(),
        news: generated(),
    }
}

fn first_message(def: impl FnOnce(&mut Memory) -> Result<(), Error>) -> Public {
    let (mut near, mut far) = Memory::pair();
    def(&mut near).unwrap();
    far.receive().unwrap().0
}

fn count(def: impl FnOnce(&mut Memory) -> Result<(), Error>) -> u64 {
    u64::from_le_bytes(first_message(def)[..].try_into().unwrap())
}

#[test]
fn a_key_never_vouches_for_one_count_twice() {
    let defs: [fn(&mut clerk::Party, &mut Memory) -> Result<(), Error>; 3] =
        [clerk::Party::sign_next, clerk::Party::tag_next, clerk::Party::wrap_next];
    for (place, def) in defs.into_iter().enumerate() {
        let life = |seed| {
            let mut clerk = clerk::Party::new(config(seed));
            [(); 3].map(|()| count(|network| def(&mut clerk, network)))
        };
        let counts = [life(10), life(10), life(10)];
        assert_eq!([counts[0], life(20)], [[0, 1, 2]; 2], "def {place}");
        assert_eq!(BTreeSet::from_iter(counts.as_flattened()).len(), 9, "def {place}");
    }
}

#[test]
fn other_counts_start_at_zero_in_each_life() {
    for _ in 0..2 {
        let mut clerk = clerk::Party::new(config(30));
        assert_eq!(count(|network| clerk.plain_next(network)), 0);
        assert_eq!(count(|network| clerk.acknowledge(network, &Public::default())), 0);
    }
}

#[test]
fn a_fresh_key_and_its_copy_from_a_message_share_no_nonce() {
    let (stored, link, session_link): (EncKey, EncKey, EncKey) = (generated(), generated(), generated());
    let links = || [([0], session_link.clone())].into();
    let mut depot =
        depot::Party::new(depot::Config { stored: stored.clone(), link: link.clone(), session_link: links() });
    let mut desk = desk::Party::new(desk::Config { link, session_link: links() });
    let (near, far) = &mut Memory::pair();

    depot.ship(near).unwrap();
    let copy = desk.collect(far).unwrap().unwrap();
    let write = |key: &Secret| first_message(|network| clerk::Party::new(config(40)).write_line(network, key));
    assert_ne!(write(stored.as_secret()), write(&copy));

    let (shipping, collecting) = (&mut depot.session().unwrap(), &mut desk.session().unwrap());
    let drawn = depot.ship_drawn(near, shipping).unwrap();
    let copy = desk.collect_drawn(far, collecting).unwrap().unwrap();
    let write = |key: &Secret| {
        let mut clerk = clerk::Party::new(config(40));
        let session = &mut clerk.session().unwrap();
        first_message(|network| clerk.write_drawn(network, session, key))
    };
    assert_ne!(write(&copy), write(&drawn));
}
