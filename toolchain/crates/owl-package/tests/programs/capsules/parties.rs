//! The KEM's crate, given what an adversary or a careless application might give it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::sync::{Mutex, Once};

use capsules::parties::{client, server};
use capsules::runtime::keys::{KemKey, Nonce};
use capsules::runtime::ledger::{self, Entry, Fingerprint, Ledger};
use capsules::runtime::{Address, Error, Network, OsRandom, Public};

#[derive(Default)]
struct InMemory(Mutex<BTreeMap<Fingerprint, Entry>>);

impl Ledger for InMemory {
    fn update(&self, name: &Fingerprint, change: &mut dyn FnMut(&mut Entry)) -> io::Result<()> {
        change(self.0.lock().unwrap().entry(*name).or_insert([0; _]));
        Ok(())
    }
}

/// Gives back what is sent, once `tamper` has had it.
struct Wire<F>(VecDeque<Public>, F);

impl<F: FnMut(&Public) -> Public> Network for Wire<F> {
    fn send(&mut self, message: &Public, _: &Address) -> io::Result<()> {
        self.0.push_back(self.1(message));
        Ok(())
    }

    fn receive(&mut self) -> io::Result<(Public, Address)> {
        Ok((self.0.pop_front().ok_or(io::ErrorKind::WouldBlock)?, Address::Anywhere))
    }
}

fn holding(message: &[u8]) -> Wire<fn(&Public) -> Public> {
    Wire([message.into()].into(), Public::clone)
}

/// As after a restart: the keys are loaded afresh.
fn start(seed: u8) -> (server::Party, Public) {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| ledger::install(InMemory::default()).unwrap());
    let inbox = KemKey::from_bytes(&[seed; 64]).unwrap();
    let public = inbox.public_key().unwrap().as_public().clone();
    let bulletin = Nonce::from_bytes(&[seed; 32]).unwrap();
    (server::Party::new(server::Config { inbox, bulletin }), public)
}

fn answer(server: &mut server::Party, capsule: &[u8]) -> Option<Public> {
    let mut wire = holding(capsule);
    server.answer(&mut wire).unwrap().map(|()| wire.0.pop_front().unwrap())
}

fn client() -> client::Party {
    client::Party::new(client::Config {})
}

#[test]
fn a_damaged_capsule_gives_another_secret() {
    let (mut server, key) = start(1);
    for damage in [0, 1] {
        let relay = |capsule: &Public| {
            let mut bytes = capsule.to_vec();
            bytes[700] ^= damage;
            answer(&mut server, &bytes).expect("ML-KEM rejects implicitly")
        };
        let bulletin = client().ask(&mut Wire(VecDeque::new(), relay), &key).unwrap();
        assert_eq!(bulletin.as_deref(), (damage == 0).then_some(&[1; 32][..]));
    }
}

#[test]
fn only_a_capsule_of_the_right_length_gives_a_secret() {
    let (mut server, _) = start(2);
    let answered = [0, 1087, 1088, 1089].map(|size| answer(&mut server, &vec![7; size]).is_some());
    assert_eq!(answered, [false, false, true, false]);
}

#[test]
fn a_replayed_capsule_never_meets_a_nonce_twice() {
    let capsule = start(3).0.encapsulate_to_itself(&mut holding(&[])).unwrap();
    let mut replies = BTreeSet::new();
    for _ in 0..3 {
        let (mut server, _) = start(3);
        for _ in 0..3 {
            assert!(replies.insert(answer(&mut server, &capsule).unwrap().to_vec()));
        }
    }
}

#[test]
fn a_malformed_key_stops_the_def_before_it_sends() {
    let (mut server, _) = start(4);
    for key in [&[][..], &[0; 1183], &[0xff; 1184]] {
        let mut wire = holding(key);
        assert!(server.oblige(&mut wire).is_err() && wire.0.is_empty());
    }
    let short = client().ask(&mut holding(&[]), &Public::from(&[0; 32]));
    assert!(matches!(short, Err(Error::Argument { .. })), "{short:?}");
}

#[test]
fn each_encapsulation_is_fresh() {
    let inbox = KemKey::generate(&mut OsRandom).unwrap();
    let bulletin = Nonce::generate(&mut OsRandom).unwrap();
    let mut server = server::Party::new(server::Config { inbox, bulletin });
    let mut capsule = || server.encapsulate_to_itself(&mut holding(&[])).unwrap();
    assert_ne!(capsule(), capsule());
}
