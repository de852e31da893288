#![allow(dead_code)]

use channel::parties::{reader, writer};
use channel::runtime::OsRandom;
use channel::runtime::keys::{EncKey, MacKey};

/// With a key for session 0.
pub fn parties() -> (writer::Party, reader::Party) {
    parties_with(EncKey::generate(&mut OsRandom).unwrap(), MacKey::generate(&mut OsRandom).unwrap())
}

pub fn parties_with(key: EncKey, badge: MacKey) -> (writer::Party, reader::Party) {
    let writer = writer::Party::new(writer::Config { badge: badge.clone(), key: [([0], key.clone())].into() });
    (writer, reader::Party::new(reader::Config { badge, key: [([0], key)].into() }))
}
