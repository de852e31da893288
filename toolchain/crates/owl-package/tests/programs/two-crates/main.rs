//! A secret that one protocol delivers is carried on by another, over the same network.

use channel::parties::{reader, writer};
use encrypted_channel_protocol::parties::{client, server};
use encrypted_channel_protocol::runtime::keys::{EncKey, MacKey, Nonce};
use encrypted_channel_protocol::runtime::{Error, OsRandom, danger::expose, network::Memory};

fn main() -> Result<(), Error> {
    let (k_up, k_down) = (EncKey::generate(&mut OsRandom)?, EncKey::generate(&mut OsRandom)?);
    let (question, answer) = (Nonce::generate(&mut OsRandom)?, Nonce::generate(&mut OsRandom)?);
    let mut client = client::Party::new(client::Config { k_up: k_up.clone(), k_down: k_down.clone(), question });
    let mut server = server::Party::new(server::Config { k_up, k_down, answer: answer.clone() });
    let (key, badge) = (EncKey::generate(&mut OsRandom)?, MacKey::generate(&mut OsRandom)?);
    let mut writer = writer::Party::new(writer::Config { badge: badge.clone(), key: [([0], key.clone())].into() });
    let mut reader = reader::Party::new(reader::Config { badge, key: [([0], key)].into() });

    let (mut near, mut far) = Memory::pair();
    let received = std::thread::scope(|scope| {
        scope.spawn(|| server.serve(&mut far));
        client.ask(&mut near)
    })?;
    let (mut writing, mut reading) = (writer.session()?, reader.session()?);
    writer.put(&mut near, &mut writing, &received.expect("the answer is authentic"))?;
    let carried = reader.take(&mut far, &mut reading)?.expect("the packet is authentic");
    assert_eq!(expose(&carried), expose(answer.as_secret()));
    Ok(())
}
