//! The device, against `boringtun` and against itself, on a clock that the tests move.

mod fuzz;
mod host;
mod load;
#[path = "../support/mod.rs"]
mod support;

use std::time::Duration;

use boringtun::noise::{Tunn, TunnResult};
use host::{Host, Output, connected};
use support::{Psk, address, boringtun, config, ip_packet};
use wireguard_host::Limits;

const PSKS: [Psk; 2] = [None, Some([9; 32])];

fn output_of(result: TunnResult) -> Output {
    let mut output = Output::default();
    match result {
        TunnResult::WriteToNetwork(datagram) => output.datagrams.push(datagram.to_vec()),
        TunnResult::WriteToTunnelV4(packet, _) => output.packets.push(packet.to_vec()),
        other => assert!(matches!(other, TunnResult::Done), "boringtun said {other:?}"),
    }
    output
}

fn boring_receive(tunn: &mut Tunn, datagram: &[u8]) -> Output {
    output_of(tunn.decapsulate(Some(address(1).ip()), datagram, &mut [0; 2000]))
}

fn boring_initiate(tunn: &mut Tunn) -> Vec<u8> {
    output_of(tunn.format_handshake_initiation(&mut [0; 2000], true)).only(1)
}

fn trade_packets(ours: &mut Host, theirs: &mut Tunn) {
    for (length, padded) in [(20, 32), (32, 32), (33, 48), (1409, 1420), (1420, 1420)] {
        let (there, back) = (ip_packet(1, 2, length), ip_packet(2, 1, length));
        let datagram = ours.send(&there).only(4);
        assert_eq!(datagram.len(), padded + 32);
        assert_eq!(boring_receive(theirs, &datagram).packets, [there]);
        let datagram = output_of(theirs.encapsulate(&back, &mut [0; 2000])).only(4);
        assert_eq!(ours.receive(2, &datagram).packets, [back]);
    }
}

fn answer_boringtun(ours: &mut Host, theirs: &mut Tunn) {
    let response = ours.receive(2, &boring_initiate(theirs)).only(2);
    assert!(ours.receive(2, &boring_receive(theirs, &response).only(4)).is_nothing());
    trade_packets(ours, theirs);
}

#[test]
fn initiates_with_boringtun_and_rekeys() {
    for psk in PSKS {
        let (mut ours, mut theirs) = (Host::new(1, 2, psk), boringtun(2, 1, psk, 100));
        let packet = ip_packet(1, 2, 50);
        let response = boring_receive(&mut theirs, &ours.send(&packet).only(1)).only(2);
        assert_eq!(
            boring_receive(&mut theirs, &ours.receive(2, &response).only(4)).packets,
            [&packet[..]]
        );
        trade_packets(&mut ours, &mut theirs);

        ours.now += Duration::from_secs(120);
        let sent = ours.send(&packet);
        assert_eq!(sent.kinds(), [4, 1]);
        let response = boring_receive(&mut theirs, &sent.datagrams[1]).only(2);
        let keepalive = ours.receive(2, &response).only(4);
        assert_ne!(keepalive[4..8], sent.datagrams[0][4..8]);
        boring_receive(&mut theirs, &keepalive);
        trade_packets(&mut ours, &mut theirs);
    }
}

#[test]
fn responds_to_boringtun_twice() {
    for psk in PSKS {
        let (mut ours, mut theirs) = (Host::new(1, 2, psk), boringtun(2, 1, psk, 100));
        answer_boringtun(&mut ours, &mut theirs);
        answer_boringtun(&mut ours, &mut theirs);
    }
}

#[test]
fn under_load_it_asks_boringtun_for_a_cookie() {
    let mut ours = Host::with(
        &config(1, &[2], None, ""),
        Limits { handshakes_per_second: 0, ..Limits::default() },
    );
    let mut theirs = boringtun(2, 1, None, 100);
    let reply = ours.receive(2, &boring_initiate(&mut theirs)).only(3);
    boring_receive(&mut theirs, &reply);
    ours.receive(3, &boring_initiate(&mut theirs)).only(3);
    answer_boringtun(&mut ours, &mut theirs);
    ours.wait(120);
    ours.receive(2, &boring_initiate(&mut theirs)).only(3);
}

#[test]
fn it_shows_a_busy_boringtun_its_cookie() {
    let (mut ours, mut theirs) = (Host::new(1, 2, None), boringtun(2, 1, None, 0));
    let reply = boring_receive(&mut theirs, &ours.send(&ip_packet(1, 2, 50)).only(1)).only(3);
    assert!(ours.receive(2, &reply).is_nothing());
    let response = boring_receive(&mut theirs, &ours.wait(6).only(1)).only(2);
    ours.receive(2, &response).only(4);
}

/// The datagram with each byte changed, cut at each length, and made longer. mac2 is ignored when
/// not under load.
fn refuses_forgeries(host: &mut Host, datagram: &[u8]) {
    for place in 0..datagram.len() {
        let mut changed = datagram.to_vec();
        changed[place] ^= 1;
        let is_mac2 = datagram[0] != 4 && place >= datagram.len() - 16;
        assert!(is_mac2 || host.receive(9, &changed).is_nothing(), "byte {place}");
        assert!(host.receive(9, &datagram[..place]).is_nothing());
    }
    assert!(host.receive(9, &[datagram, &[0]].concat()).is_nothing());
}

#[test]
fn forged_and_replayed_messages_are_dropped_and_spoil_nothing() {
    let (mut one, mut two) = (Host::new(1, 2, PSKS[1]), Host::new(2, 1, PSKS[1]));
    let initiation = one.send(&ip_packet(1, 2, 50)).only(1);
    refuses_forgeries(&mut two, &initiation);
    let response = two.receive(1, &initiation).only(2);
    refuses_forgeries(&mut one, &response);
    let transport = one.receive(2, &response).only(4);
    refuses_forgeries(&mut two, &transport);
    assert_eq!(two.receive(1, &transport).packets.len(), 1);

    assert!(two.receive(9, &initiation).is_nothing());
    assert!(one.receive(9, &response).is_nothing());
    assert!(two.receive(9, &transport).is_nothing());
    assert_eq!(
        two.send(&ip_packet(2, 1, 50)).addresses,
        [address(1)],
        "the endpoint has not moved"
    );
}

#[test]
fn a_stranger_and_a_wrong_preshared_key_get_nowhere() {
    let mut two = Host::new(2, 1, PSKS[1]);
    assert!(
        two.receive(3, &Host::new(3, 2, PSKS[1]).send(&ip_packet(3, 2, 50)).only(1)).is_nothing()
    );
    let mut one = Host::new(1, 2, None);
    let response = two.receive(1, &one.send(&ip_packet(1, 2, 50)).only(1)).only(2);
    assert!(one.receive(2, &response).is_nothing());
}

#[test]
fn the_responder_waits_for_the_first_packet() {
    let (mut one, mut two) = (Host::new(1, 2, None), Host::new(2, 1, None));
    let response = two.receive(1, &one.send(&ip_packet(1, 2, 50)).only(1)).only(2);
    assert!(two.send(&ip_packet(2, 1, 60)).is_nothing());
    let held_back = two.receive(1, &one.receive(2, &response).only(4)).only(4);
    assert_eq!(one.receive(2, &held_back).packets, [ip_packet(2, 1, 60)]);
}

#[test]
fn packets_may_come_out_of_order_and_from_a_new_address() {
    let (mut one, mut two) = connected();
    let [early, late] = [60, 70].map(|length| one.send(&ip_packet(1, 2, length)).only(4));
    assert_eq!(two.receive(1, &late).packets, [ip_packet(1, 2, 70)]);
    assert_eq!(two.receive(7, &early).packets, [ip_packet(1, 2, 60)]);
    assert_eq!(two.send(&ip_packet(2, 1, 50)).addresses, [address(7)]);
}

#[test]
fn each_peer_has_only_its_allowed_addresses() {
    let mut hub = Host::with(&config(1, &[2, 3], None, ""), Limits::default());
    assert!(hub.send(&ip_packet(1, 4, 50)).is_nothing());
    assert!(hub.send(b"not IP").is_nothing());
    let mut three = Host::new(3, 1, None);
    let response = hub.receive(3, &three.send(&ip_packet(3, 1, 50)).only(1)).only(2);
    assert_eq!(hub.receive(3, &three.receive(1, &response).only(4)).packets.len(), 1);
    assert!(hub.receive(3, &three.send(&ip_packet(2, 1, 50)).only(4)).is_nothing());
    assert_eq!(hub.send(&ip_packet(1, 3, 50)).kinds(), [4]);
    assert_eq!(hub.send(&ip_packet(1, 2, 50)).kinds(), [1]);
}

#[test]
fn each_retry_has_a_new_ephemeral_key_until_it_gives_up() {
    let mut one = Host::new(1, 2, None);
    one.send(&ip_packet(1, 2, 50)).only(1);
    let retries = one.wait(90).datagrams;
    let ephemerals: std::collections::BTreeSet<_> =
        retries.iter().map(|retry| &retry[8..40]).collect();
    assert!((16..=17).contains(&retries.len()));
    assert_eq!(ephemerals.len(), retries.len());
    assert!(one.wait(200).is_nothing());
}

#[test]
fn a_packet_is_answered_by_a_keepalive_and_silence_by_a_handshake() {
    let (mut one, mut two) = connected();
    assert!(one.wait(9).is_nothing());
    assert_eq!(one.wait(1).only(4).len(), 32);
    assert!(one.wait(100).is_nothing());
    assert!(two.wait(14).is_nothing());
    two.wait(1).only(1);
}

#[test]
fn a_persistent_keepalive_connects_by_itself() {
    let mut one = Host::with(&config(1, &[2], None, "PersistentKeepalive = 25"), Limits::default());
    let response = Host::new(2, 1, None).receive(1, &one.wait(1).only(1)).only(2);
    one.receive(2, &response).only(4);
    assert_eq!(one.wait(50).kinds(), [4, 4]);
}

#[test]
fn old_keys_are_refused_both_ways() {
    let (mut one, mut two) = connected();
    let [early, late] = [60, 70].map(|length| two.send(&ip_packet(2, 1, length)).only(4));
    one.now += Duration::from_secs(165);
    assert_eq!(
        one.receive(2, &early).kinds(),
        [1],
        "the initiator rekeys even if it only receives"
    );
    one.now += Duration::from_secs(15);
    assert!(one.receive(2, &late).is_nothing());
    one.send(&ip_packet(1, 2, 50)).only(1);
}

#[test]
fn no_setting_puts_off_the_rekey() {
    let mut one = Host::with(
        &config(1, &[2], None, ""),
        Limits { rekey_after: Duration::MAX, ..Limits::default() },
    );
    let response =
        Host::new(2, 1, None).receive(1, &one.send(&ip_packet(1, 2, 50)).only(1)).only(2);
    one.receive(2, &response).only(4);
    one.now += Duration::from_secs(120);
    assert_eq!(one.send(&ip_packet(1, 2, 50)).kinds(), [4, 1]);
}
