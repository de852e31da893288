//! Handshakes and transport, both ends in one thread: the device against `boringtun`, and the
//! compiled defs against the bare primitives that they call.

mod bare;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::net::SocketAddr;
use std::time::Duration;

use boringtun::noise::{Tunn, TunnResult};
use measure::{race, report};
use owl_wireguard::runtime::{PROVIDER, Secret};
use support::{address, boringtun, config, ip_packet};
use wireguard_host::noise::{Keys, Noise};
use wireguard_host::{Device, Instant, Limits, Public, Wire};

const PSK: support::Psk = Some([9; 32]);
const IS_FAST: bool = cfg!(feature = "fast");

/// Keeps the last datagram, and counts packets.
#[derive(Default)]
struct Link(Option<Public>, u64);

impl Wire for Link {
    fn send(&mut self, datagram: Public, _: SocketAddr) {
        self.0 = Some(datagram);
    }

    fn deliver(&mut self, packet: &[u8]) {
        black_box(packet);
        self.1 += 1;
    }
}

struct Devices([Device; 2], Instant);

impl Devices {
    fn new() -> Self {
        let limits = Limits { handshakes_per_second: u32::MAX, ..Limits::default() };
        Self(
            [(1, 2), (2, 1)].map(|(a, b)| Device::new(&config(a, &[b], PSK, ""), limits).unwrap()),
            Instant::now(),
        )
    }

    /// Sends a packet, and carries this many datagrams back and forth.
    fn carry(&mut self, packet: &[u8], datagrams: usize) {
        let link = &mut Link::default();
        self.0[0].send_packet(packet, self.1, link).unwrap();
        for turn in 1..=datagrams {
            self.0[turn % 2]
                .receive_datagram(link.0.take().unwrap(), address(9), self.1, link)
                .unwrap();
        }
        assert_eq!(link.1, 1);
    }

    /// Lets the keys expire first. As with `boringtun`, a short transport message ends the
    /// handshake.
    fn shake_hands(&mut self) {
        self.1 += Duration::from_secs(200);
        self.carry(&ip_packet(1, 2, 20), 3);
    }
}

struct Tunns([Tunn; 2], [[u8; 1500]; 2]);

fn datagram(result: TunnResult<'_>) -> &[u8] {
    let TunnResult::WriteToNetwork(datagram) = result else { panic!("boringtun said {result:?}") };
    datagram
}

impl Tunns {
    fn shake_hands(&mut self) {
        let Self([one, two], [there, back]) = self;
        let initiation = datagram(one.format_handshake_initiation(there, true));
        let response = datagram(two.decapsulate(None, initiation, back));
        let keepalive = datagram(one.decapsulate(None, response, there));
        assert!(matches!(two.decapsulate(None, keepalive, back), TunnResult::Done));
    }

    fn carry(&mut self, packet: &[u8]) {
        let Self([one, two], [there, back]) = self;
        let opened = two.decapsulate(None, datagram(one.encapsulate(packet, there)), back);
        assert!(matches!(opened, TunnResult::WriteToTunnelV4(..)));
    }
}

fn against_boringtun() {
    let mut ours = Devices::new();
    let mut theirs =
        Tunns([(1, 2), (2, 1)].map(|(a, b)| boringtun(a, b, PSK, u64::MAX)), [[0; 1500]; 2]);
    let title = format!("WireGuard handshake, {PROVIDER}");
    let ratio = race(
        &title,
        &mut [("Owl", &mut || ours.shake_hands()), ("boringtun", &mut || theirs.shake_hands())],
    );
    report(
        &format!("{title}: times as fast as boringtun"),
        ratio,
        Some(if IS_FAST { 1.8 } else { 0.95 }),
    );
    for size in [1420, 64] {
        let (title, packet) =
            (format!("WireGuard transport, {size} B, {PROVIDER}"), &ip_packet(1, 2, size));
        let ratio = race(
            &title,
            &mut [
                ("Owl", &mut || ours.carry(packet, 1)),
                ("boringtun", &mut || theirs.carry(packet)),
            ],
        );
        report(
            &format!("{title}: times as fast as boringtun"),
            ratio,
            (IS_FAST && size == 1420).then_some(1.0),
        );
    }
}

fn shake_hands([one, two]: &mut [Noise; 2]) -> [Keys; 2] {
    let (initiation, message) = one.initiate([1; 4], [1; 12]).unwrap();
    let greeting = two.read_initiation(&message).unwrap().unwrap();
    let (theirs, message) = two.respond(&greeting, [2; 4]).unwrap();
    [one.finish(&mut Some(initiation), &message).unwrap().unwrap(), theirs]
}

fn against_primitives() {
    let mut ends = [(1, 2), (2, 1)].map(|(host, peer)| {
        let config = config(host, &[peer], PSK, "");
        Noise::new(
            &config.private_key,
            &config.peers[0].public_key,
            config.peers[0].preshared_key.as_ref(),
        )
        .unwrap()
    });
    let compare = |title: String, ours: &mut dyn FnMut(), bare: &mut dyn FnMut()| {
        let ratio = race(&title, &mut [("compiled defs", ours), ("bare primitives", bare)]);
        report(&format!("{title}: times as fast as the bare primitives"), ratio, Some(0.95));
    };
    let mut ours = || drop(black_box(shake_hands(&mut ends)));
    compare(format!("WireGuard handshake, {PROVIDER}"), &mut ours, &mut bare::handshake());

    let ([mut sealing, mut opening], packet) = (shake_hands(&mut ends), Secret::from(&[7; 1420]));
    let mut ours = || {
        let message = ends[0].seal(&mut sealing, &packet).unwrap();
        assert!(ends[1].open(&mut opening, message).unwrap().is_some());
    };
    compare(
        format!("WireGuard transport, 1420 B, {PROVIDER}"),
        &mut ours,
        &mut bare::seal_and_open(1420),
    );
}

fn main() {
    against_boringtun();
    against_primitives();
}
