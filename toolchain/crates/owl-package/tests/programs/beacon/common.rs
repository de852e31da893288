#![allow(dead_code)]

use std::collections::VecDeque;
use std::io;

use beacon::parties::{ground, tower};
use beacon::runtime::keys::Key;
use beacon::runtime::{Address, Error, Network, OsRandom, Public, Secret};

/// Keeps what is sent, and gives it back in order.
#[derive(Default)]
pub struct Queue(pub VecDeque<Public>);

impl Network for Queue {
    fn send(&mut self, message: &Public, _: &Address) -> io::Result<()> {
        self.0.push_back(message.clone());
        Ok(())
    }

    fn receive(&mut self) -> io::Result<(Public, Address)> {
        Ok((self.0.pop_front().ok_or(io::ErrorKind::WouldBlock)?, Address::Anywhere))
    }
}

/// Runs a def on the one text, and gives its messages. So two ciphertexts are equal if key and nonce were.
pub fn sent(def: impl FnOnce(&mut Queue, &Secret) -> Result<(), Error>) -> Result<Vec<Public>, Error> {
    let mut queue = Queue::default();
    def(&mut queue, &b"always the same".into())?;
    Ok(queue.0.into())
}

pub fn generated<K, const N: usize>() -> Key<K, N> {
    Key::generate(&mut OsRandom).unwrap()
}

pub fn loaded<K, const N: usize>(seed: u8, name: u8) -> Key<K, N> {
    Key::from_bytes(&std::array::from_fn::<_, N, _>(|place| if place == 0 { seed } else { name })).unwrap()
}

/// With the keys that this seed stands for, and a pad for one session. One key is new each time.
pub fn tower_config(seed: u8, session: u64) -> tower::Config {
    let pad = [([session], loaded(seed, 2))].into();
    tower::Config { air: loaded(seed, 1), pad, root: loaded(seed, 3), masked: generated(), mask: generated() }
}

pub fn generated_config() -> tower::Config {
    tower::Config {
        air: generated(),
        pad: [([0], generated())].into(),
        root: generated(),
        masked: generated(),
        mask: generated(),
    }
}

/// The receiver that has the same keys.
pub fn ground_for(config: &tower::Config) -> ground::Party {
    let tower::Config { air, pad, masked, mask, .. } = config;
    ground::Party::new(ground::Config {
        air: air.clone(),
        pad: pad.clone(),
        masked: masked.clone(),
        mask: mask.clone(),
    })
}
