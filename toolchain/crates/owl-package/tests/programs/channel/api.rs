mod common;

use std::net::{TcpListener, TcpStream, UdpSocket};

use channel::parties::reader;
use channel::runtime::danger::expose;
use channel::runtime::keys::EncKey;
use channel::runtime::network::{Memory, Tcp, Udp};
use channel::runtime::{Address, Error, Network, OsRandom, Secret};
use common::parties;

fn carries_packets(mut near: impl Network, mut far: impl Network) {
    let (mut writer, mut reader) = parties();
    let (mut writing, mut reading) = (writer.session().unwrap(), reader.session().unwrap());
    for length in [0, 1, 64, 65, 1420, 20_000] {
        let text: Vec<u8> = (0..length).map(|at| at as u8).collect();
        writer.put(&mut near, &mut writing, &text[..].into()).unwrap();
        assert_eq!(expose(&reader.take(&mut far, &mut reading).unwrap().unwrap()), text);
    }
}

#[test]
fn packets_cross_memory() {
    let (near, far) = Memory::pair();
    carries_packets(near, far);
}

#[test]
fn packets_cross_udp() {
    let [near, far] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let route = (reader::address(), far.local_addr().unwrap());
    carries_packets(Udp::new(near, [route]), Udp::new(far, []));
}

#[test]
fn packets_cross_tcp() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    carries_packets(Tcp::new(near).unwrap(), Tcp::new(listener.accept().unwrap().0).unwrap());
}

#[test]
fn a_counter_steps_and_a_forgery_is_refused() {
    let ((mut writer, mut reader), (mut near, mut far)) = (parties(), Memory::pair());
    let (mut writing, mut reading) = (writer.session().unwrap(), reader.session().unwrap());
    for number in 0..3 {
        writer.put(&mut near, &mut writing, &b"hi".into()).unwrap();
        let mut packet = far.receive().unwrap().0.to_vec();
        assert_eq!((&packet[..9], packet.len()), (&[4, number, 0, 0, 0, 0, 0, 0, 0][..], 9 + 2 + 16));
        packet[10] ^= 1;
        near.send(&packet[..].into(), &Address::Anywhere).unwrap();
        assert!(reader.take(&mut far, &mut reading).unwrap().is_none());
    }
}

#[test]
fn each_session_keeps_an_ephemeral_key_of_its_own() {
    let ((mut writer, mut reader), (mut near, mut far)) = (parties(), Memory::pair());
    let (mut first, mut second) = (writer.session().unwrap(), writer.session().unwrap());
    let announced = writer.share_public(&mut first, []).unwrap();
    let mut share_of = |session| {
        writer.greet(&mut near, session).unwrap();
        reader.welcome(&mut far).unwrap().unwrap()
    };
    assert_eq!(share_of(&mut first), *announced.as_public());
    assert_ne!(share_of(&mut second), *announced.as_public());
}

#[test]
fn misuse_is_an_error() {
    let ((mut writer, mut reader), (mut near, _far)) = (parties(), Memory::pair());
    let (text, key) = (Secret::from(b"hi"), EncKey::generate(&mut OsRandom).unwrap());
    assert!(matches!(writer.put(&mut near, &mut reader.session().unwrap(), &text), Err(Error::WrongSession)));
    let mut late = writer.numbered_session(7).unwrap();
    assert!(matches!(writer.numbered_session(7), Err(Error::WrongSession)));
    let missing = writer.put(&mut near, &mut late, &text).unwrap_err();
    assert_eq!(missing.to_string(), "no value is configured for `key` at [7]");
    writer.add_key([7], key.clone()).unwrap();
    writer.put(&mut near, &mut late, &text).unwrap();
    assert!(matches!(writer.add_key([7], key), Err(Error::AlreadySet)));
    assert!(matches!(EncKey::<32>::from_bytes(&[0; 31]), Err(Error::Length)));
}

#[test]
fn debug_shows_no_secret() {
    let key = EncKey::<32>::from_bytes(&[0x77; 32]).unwrap();
    let shown = format!("{key:?}");
    assert!(shown.contains("<32 secret bytes>") && !shown.contains("77") && !shown.contains("119"), "{shown}");
}
