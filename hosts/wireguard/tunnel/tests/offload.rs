//! `tun-rs` parses a peer's packets in order to join them, so the pinned version must stand any
//! that a peer can send.

use fastrand::Rng;
use tun_rs::{GROTable, IDEAL_BATCH_SIZE, VIRTIO_NET_HDR_LEN, checksum, checksum_no_fold};

const TCP: u8 = 6;
const UDP: u8 = 17;

/// A segment of one of a few flows. Its checksum is right, since nothing else is joined.
fn segment(random: &mut Rng, payload: usize) -> Vec<u8> {
    let protocol = [TCP, UDP][random.usize(..2)];
    let (header, checksum_at) = if protocol == TCP { (20, 16) } else { (8, 6) };
    let mut body =
        vec![0; header + [payload, payload, random.usize(..=payload)][random.usize(..3)]];
    if protocol == TCP {
        body[4..8].copy_from_slice(
            &(random.u32(..8).wrapping_sub(4).wrapping_mul(payload as u32)).to_be_bytes(),
        );
        body[12] = [0x50, 0x50, random.u8(..)][random.usize(..3)];
        body[13] = [0x10, 0x18][random.usize(..2)];
    }
    let sum =
        checksum(&body, checksum_no_fold(&(body.len() as u16).to_be_bytes(), protocol.into()));
    body[checksum_at..checksum_at + 2].copy_from_slice(&(!sum).to_be_bytes());
    let ip = if random.bool() {
        [
            &[0x45, 0][..],
            &(20 + body.len() as u16).to_be_bytes(),
            &[0, 0, 0, 0, 64, protocol],
            &[0; 10],
        ]
        .concat()
    } else {
        [&[0x60, 0, 0, 0][..], &(body.len() as u16).to_be_bytes(), &[protocol, 64], &[0; 32]]
            .concat()
    };
    [ip, body].concat()
}

#[test]
fn no_batch_of_packets_panics() {
    let (mut random, mut flows, mut joined) = (Rng::with_seed(1), GROTable::default(), 0);
    let mut buffers: Vec<Vec<u8>> = (0..IDEAL_BATCH_SIZE)
        .map(|_| Vec::with_capacity(2 * VIRTIO_NET_HDR_LEN + 65_535))
        .collect();
    for _ in 0..300 {
        let payload = [1, 8, 100, 1400, 30_000][random.usize(..5)];
        for buffer in &mut buffers {
            let mut packet = segment(&mut random, payload);
            let place = random.usize(..packet.len().min(64));
            match random.usize(..8) {
                0 => packet[place] = random.u8(..),
                1 => packet.truncate(place.max(20)),
                _ => {}
            }
            buffer.clear();
            buffer.resize(VIRTIO_NET_HDR_LEN, 0);
            buffer.extend(packet);
        }
        flows.apply_gro(&mut buffers, VIRTIO_NET_HDR_LEN, true).unwrap();
        joined += buffers
            .iter()
            .filter(|buffer| buffer[..VIRTIO_NET_HDR_LEN] != [0; VIRTIO_NET_HDR_LEN])
            .count();
    }
    assert!(joined > 300, "only {joined} packets were joined");
}
