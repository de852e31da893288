use std::net::TcpListener;
use std::time::Duration;

use super::*;
use crate::native::text::Inspect;

fn connection() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    (TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0)
}

/// A bare stream, and the other end, which waits a millisecond at most.
fn impatient() -> (TcpStream, Tcp) {
    let (near, far) = connection();
    near.set_nodelay(true).unwrap();
    far.set_read_timeout(Some(Duration::from_millis(1))).unwrap();
    (near, Tcp::new(far).unwrap())
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

fn patiently(link: &mut Tcp) -> io::Result<Vec<u8>> {
    let outcome = (0..10_000)
        .map(|_| link.receive())
        .find(|outcome| !outcome.as_ref().is_err_and(is_timeout));
    Ok(outcome.expect("something arrives")?.0.to_vec())
}

fn frame(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_be_bytes(), message].concat()
}

#[test]
fn a_timeout_at_any_byte_loses_nothing() {
    let (mut peer, mut link) = impatient();
    let message = frame(b"a frame within a frame");
    let whole = frame(&message);
    for cut in 0..whole.len() {
        peer.write_all(&whole[..cut]).unwrap();
        assert!(is_timeout(&link.receive().unwrap_err()));
        peer.write_all(&[&whole[cut..], &frame(b"")].concat()).unwrap();
        assert_eq!(patiently(&mut link).unwrap(), message);
        assert_eq!(patiently(&mut link).unwrap(), b"");
    }
}

#[test]
fn a_send_that_stops_halfway_is_finished_before_the_next() {
    let (near, mut far) = impatient();
    near.set_nonblocking(true).unwrap();
    let mut near = Tcp::new(near).unwrap();
    let long: Vec<u8> = (0..=250).collect::<Vec<u8>>().repeat(Tcp::LONGEST_MESSAGE / 251);
    // Nobody reads yet, so the kernel's buffers fill up.
    let whole =
        (0..20).take_while(|_| near.send(&long[..].into(), &Address::Anywhere).is_ok()).count();
    let begun = whole + usize::from(!near.unsent.is_empty());
    assert!((1..20).contains(&begun));
    let mut received = Vec::new();
    while let Err(error) = near.send(&b"next".into(), &Address::Anywhere) {
        assert!(is_timeout(&error));
        received.extend(far.receive().ok().map(|(message, _)| message.to_vec()));
    }
    while received.len() <= begun {
        received.push(patiently(&mut far).unwrap());
    }
    assert_eq!(received.pop().unwrap(), b"next");
    assert!(received.iter().all(|message| *message == long));
    assert!(far.arrived.capacity().max(near.unsent.capacity()) <= Tcp::KEPT);
}

#[test]
fn an_announced_length_takes_no_memory() {
    let (mut peer, mut link) = impatient();
    peer.write_all(&[&(Tcp::LONGEST_MESSAGE as u32).to_be_bytes()[..], &[7; 100]].concat())
        .unwrap();
    drop(peer);
    assert_eq!(patiently(&mut link).unwrap_err().kind(), ErrorKind::UnexpectedEof);
    assert!(link.arrived.capacity() < 1000);
}

#[test]
fn the_body_of_an_overlong_frame_is_never_read_as_frames() {
    let (mut peer, mut link) = impatient();
    peer.write_all(&[&[0xff; 4][..], &frame(b"inner")].concat()).unwrap();
    for _ in 0..3 {
        assert_eq!(patiently(&mut link).unwrap_err().kind(), ErrorKind::InvalidData);
    }
}

#[test]
fn a_short_datagram_has_little_room_to_spare() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let own = Address::Socket(socket.local_addr().unwrap());
    let mut link = Udp::new(socket, []);
    for length in [65, 1420, 9000] {
        link.send(&vec![7; length][..].into(), &own).unwrap();
        let (mut message, from) = link.receive().unwrap();
        assert_eq!((&message[..], from), (&vec![7; length][..], own));
        let place = message.as_ptr();
        message.grow(3 * length);
        assert_ne!(message.as_ptr(), place, "{length} bytes had room to grow fourfold");
    }
}
