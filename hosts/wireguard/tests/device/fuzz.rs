//! Seeded garbage, from strangers and from a peer with the right keys.

use std::time::Duration;

use fastrand::Rng;
use libcrux_blake2::Blake2sBuilder;
use wireguard_host::noise::Noise;
use wireguard_host::{Limits, Public};

use crate::host::Host;
use crate::support::{config, ip_packet};

fn spoil(random: &mut Rng, bytes: &mut Vec<u8>) {
    let start = random.usize(..=bytes.len());
    let end = bytes.len().min(start + [1, 4, 8, 32][random.usize(..4)]);
    match random.usize(..8) {
        0 => bytes.truncate(start),
        1 => bytes.resize([32, 64, 92, 148, 65_535][random.usize(..5)], 0),
        2 => bytes[start..end].fill(0),
        3 => bytes[start..end].fill(0xff),
        4 => bytes.iter_mut().take(1).for_each(|kind| *kind = random.u8(..6)),
        // Where a handshake has its ephemeral key: a point of small order.
        5 => bytes.iter_mut().skip([8, 12][random.usize(..2)]).take(32).for_each(|byte| *byte = 0),
        _ => random.fill(&mut bytes[start..end]),
    }
}

fn blake2s(key: &[u8], message: &[u8], digest: &mut [u8]) {
    let builder = Blake2sBuilder::new_keyed_dynamic(key).unwrap();
    let mut hasher = builder.build_var_digest_len(digest.len() as u8).unwrap();
    hasher.update(message).unwrap();
    hasher.finalize(digest).unwrap();
}

/// Anyone who knows the receiver's public key can do this, and so reach the handshake's defs.
fn rewrite_mac1(handshake: &mut [u8], receiver: u8) {
    let mut key = [0; 32];
    let public = config(9, &[receiver], None, "").peers.remove(0).public_key;
    blake2s(b"", &[b"mac1----", &public.as_public()[..]].concat(), &mut key);
    let (covered, macs) = handshake.split_at_mut(handshake.len() - 32);
    blake2s(&key, covered, &mut macs[..16]);
}

#[test]
fn forgeries_of_every_message_deliver_nothing_and_spoil_no_handshake() {
    let mut random = Rng::with_seed(51820);
    for handshakes_per_second in [u32::MAX, 0] {
        let limits = Limits { handshakes_per_second, ..Limits::default() };
        let mut hosts =
            [(1, 2), (2, 1)].map(|(own, peer)| Host::with(&config(own, &[peer], None, ""), limits));
        let packet = ip_packet(1, 2, 50);
        let mut in_flight: Vec<_> =
            hosts[0].send(&packet).datagrams.into_iter().map(|sent| (2, sent)).collect();
        let mut delivered = Vec::new();
        for _ in 0..20 {
            if !delivered.is_empty() {
                break;
            }
            let Some((to, genuine)) = in_flight.pop() else {
                in_flight.extend(hosts[0].wait(6).datagrams.into_iter().map(|retry| (2, retry)));
                hosts[1].now = hosts[0].now;
                continue;
            };
            let host = &mut hosts[usize::from(to) - 1];
            let mut answers = host.receive(3 - to, &genuine);
            // A response's sender index is covered by mac1 alone, so forgeries come second, as
            // copies do.
            for _ in 0..300 {
                let mut forged = genuine.clone();
                (0..random.usize(1..3)).for_each(|_| spoil(&mut random, &mut forged));
                if matches!(forged.len(), 92 | 148) {
                    rewrite_mac1(&mut forged, to);
                }
                let output = host.receive(9, &forged);
                assert!(
                    output.packets.is_empty() && output.kinds().iter().all(|kind| *kind == 3),
                    "{forged:?}"
                );
            }
            delivered.append(&mut answers.packets);
            in_flight.extend(answers.datagrams.into_iter().map(|answer| (3 - to, answer)));
        }
        assert_eq!(delivered, [packet]);
    }
}

#[test]
fn forged_responses_leave_an_initiation_waiting() {
    let (mut random, mut one, mut two) =
        (Rng::with_seed(2), Host::new(1, 2, None), Host::new(2, 1, None));
    let response = two.receive(1, &one.send(&ip_packet(1, 2, 50)).only(1)).only(2);
    for _ in 0..300 {
        let mut forged = response.clone();
        spoil(&mut random, &mut forged);
        if forged.len() == 92 && forged[8..60] != response[8..60] {
            rewrite_mac1(&mut forged, 1);
            one.now += Duration::from_millis(20);
            assert!(one.receive(9, &forged).is_nothing(), "{forged:?}");
        }
    }
    assert_eq!(two.receive(1, &one.receive(2, &response).only(4)).packets.len(), 1);
}

#[test]
fn whatever_a_peer_seals_only_whole_packets_from_its_addresses_are_delivered() {
    let (mut random, mut two, own) =
        (Rng::with_seed(4), Host::new(2, 1, None), config(1, &[2], None, ""));
    let mut peer = Noise::new(&own.private_key, &own.peers[0].public_key, None).unwrap();
    let (initiation, message) = peer.initiate([7; 4], [0xff; 12]).unwrap();
    let response = Public::from(&two.receive(1, &message).only(2)[..]);
    let mut keys = peer.finish(&mut Some(initiation), &response).unwrap().unwrap();
    let mut delivered = 0;
    for _ in 0..3000 {
        let mut packet = ip_packet(1, 2, random.u16(20..70));
        packet[0] = [0x45, 0x45, 0x4f, 0x60][random.usize(..4)];
        spoil(&mut random, &mut packet);
        two.send(&packet);
        for inner in two.receive(1, &peer.seal(&mut keys, &packet[..].into()).unwrap()).packets {
            assert!(
                packet.starts_with(&inner) && inner[0] >> 4 == 4 && inner[12..16] == [10, 0, 0, 1],
                "{packet:?}"
            );
            assert_eq!(inner.len(), usize::from(u16::from_be_bytes([inner[2], inner[3]])));
            delivered += 1;
        }
    }
    assert!((300..2700).contains(&delivered), "{delivered} packets came through");
}
