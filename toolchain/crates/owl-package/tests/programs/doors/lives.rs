//! One life of a lock. It makes the calls that its arguments name, and prints how each ended.
//!
//! `new` starts a second `Party` with the same keys, `back` goes back to the first, and `session`
//! starts a session. `generated` and `rekey` start a party with other keys.

use doors::parties::{lock, owner};
use doors::runtime::keys::{Key, MacKey, SigningKey};
use doors::runtime::network::Memory;
use doors::runtime::{Error, Network, OsRandom, Public};

const VOUCHER: [u8; 32] = [3; 32];

fn seal() -> SigningKey {
    Key::from_bytes(&[2; 32]).unwrap()
}

fn lock(fob: &MacKey) -> lock::Party {
    // One voucher cannot have two numbers at once, so each life gives it that of its first session.
    let voucher = [([0], Key::from_bytes(&VOUCHER).unwrap())].into();
    let (seal_public, seen) = (seal().public_key().unwrap(), Default::default());
    lock::Party::new(lock::Config { fob: fob.clone(), voucher, seal_public, seen })
}

fn sent(def: impl FnOnce(&mut Memory) -> Result<(), Error>) -> Public {
    let (mut near, mut far) = Memory::pair();
    def(&mut near).unwrap();
    far.receive().unwrap().0
}

fn main() {
    let mut fob: MacKey = Key::from_bytes(&[1; 64]).unwrap();
    let mut locks = vec![lock(&fob)];
    let mut session = locks[0].session().unwrap();
    let mut answer = Public::default();
    for word in std::env::args().skip(1) {
        let mut owner = owner::Party::new(owner::Config { fob: fob.clone(), seal: seal() });
        let mut tag = |text: &Public| sent(|network| owner.permit(network, text));
        let (command, number) = word.split_once('=').unwrap_or((&word, "0"));
        let count = Public::from(&number.parse::<u64>().unwrap().to_le_bytes());
        let (current, network) = (locks.last_mut().unwrap(), &mut Memory::pair().0);
        let result = match command {
            "unlock" => current.unlock(network, &mut session, &answer),
            "proxy" => current.unlock_by_proxy(network, &mut session, &answer),
            "redeem" => current.redeem(network, &mut session, &tag(&Public::from(&VOUCHER))),
            "count" => current.count(network, &tag(&count)),
            "signed" => current.count_signed(network, &sent(|network| owner.decree(network, &count))),
            "enter" => current.enter(network, &count, &tag(&count)),
            _ => {
                match command {
                    "answer" => answer = tag(&sent(|network| current.ask(network, &mut session))),
                    "session" => session = current.session().unwrap(),
                    "back" => locks.rotate_left(1),
                    "generated" => fob = Key::generate(&mut OsRandom).unwrap(),
                    "rekey" => fob = Key::from_bytes(&[4; 64]).unwrap(),
                    _ => assert_eq!(command, "new"),
                }
                if ["new", "generated", "rekey"].contains(&command) {
                    locks.push(lock(&fob));
                    session = locks.last_mut().unwrap().session().unwrap();
                }
                continue;
            }
        };
        match result {
            Ok(Some(())) => print!("yes "),
            Ok(None) => print!("no "),
            Err(Error::Replayed) => print!("replayed "),
            Err(Error::Ledger(_)) => print!("unrecorded "),
            Err(error) => panic!("{word}: {error}"),
        }
    }
}
