//! Prints each ciphertext that it makes, on a line of its own. An error ends it.

#[path = "../tests/common/mod.rs"]
mod common;

use beacon::parties::tower;
use beacon::runtime::danger::try_expose;
use beacon::runtime::{Error, OsRandom, Public, Random};
use common::{generated_config, sent, tower_config};

unsafe extern "C" {
    fn fork() -> i32;
    fn wait(status: *mut i32) -> i32;
}

fn show(messages: Vec<Public>) {
    println!("{:?}", messages[messages.len() - 1]);
}

/// One message by each def that uses a long-term key.
fn round(tower: &mut tower::Party, session: &mut beacon::runtime::Session) -> Result<(), Error> {
    show(sent(|queue, text| tower.beat(queue, text))?);
    show(sent(|queue, text| tower.tick(queue, session, text))?);
    show(sent(|queue, text| tower.note(queue, &b"constant".into(), text))?);
    Ok(())
}

fn rounds(config: tower::Config, count: usize) -> Result<(), Error> {
    let number = config.pad.keys().next().expect("there is a pad")[0];
    let mut tower = tower::Party::new(config);
    let mut session = tower.numbered_session(number)?;
    (0..count).try_for_each(|_| round(&mut tower, &mut session))
}

/// Parent and child both go on with one party.
fn forking(config: tower::Config) -> Result<(), Error> {
    let mut tower = tower::Party::new(config);
    let mut session = tower.session()?;
    round(&mut tower, &mut session)?;
    go_on_twice();
    round(&mut tower, &mut session)
}

/// First as the child, and then as the parent.
fn go_on_twice() {
    // SAFETY: this program has one thread, and `wait` takes a null pointer.
    unsafe {
        if fork() != 0 {
            wait(std::ptr::null_mut());
        }
    }
}

/// Its state is in the process, as that of any seeded generator is.
struct Seeded(u8);

impl Random for Seeded {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        self.0 += 1;
        bytes.fill(self.0);
        Ok(())
    }
}

/// Parent and child both encrypt under a key that a new session draws.
fn drawing(random: impl Random + Send + 'static) -> Result<(), Error> {
    let mut tower = tower::Party::with_random(generated_config(), random);
    go_on_twice();
    let session = &mut tower.session()?;
    let key = tower.open_line(&mut common::Queue::default(), session)?;
    sent(|queue, text| tower.line(queue, session, &key, text)).map(show)
}

/// Uses a generated key, and only then saves it.
fn saving() -> Result<(), Error> {
    let config = generated_config();
    let key = config.air.clone();
    rounds(config, 1)?;
    let air = beacon::runtime::keys::EncKey::from_bytes(try_expose(key.as_secret())?)?;
    rounds(tower::Config { air, ..generated_config() }, 1)
}

fn main() {
    let result = match std::env::args().nth(1).as_deref() {
        Some("loaded") => rounds(tower_config(1, 0), 1),
        Some("generated") => rounds(generated_config(), 1),
        // Short lives spend most of their time in the ledger. Each numbers its session differently.
        Some("forever") => (0..).try_for_each(|life| rounds(tower_config(1, life), 2)),
        Some("fork-loaded") => forking(tower_config(1, 0)),
        Some("fork-generated") => forking(generated_config()),
        Some("fork-seeded") => drawing(Seeded(0)),
        Some("fork-drawing") => drawing(OsRandom),
        Some("save") => saving(),
        other => panic!("no such mode: {other:?}"),
    };
    if let Err(error) = result {
        eprintln!("{error}");
        std::process::exit(1);
    }
}
