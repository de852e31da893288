//! A device on a clock that the test moves.

use std::net::SocketAddr;
use std::time::Duration;

use wireguard_host::{Config, Device, Instant, Limits, Public, Wire};

use crate::support::{Psk, address, config, ip_packet};

#[derive(Debug, Default, PartialEq)]
pub struct Output {
    pub datagrams: Vec<Vec<u8>>,
    pub addresses: Vec<SocketAddr>,
    pub packets: Vec<Vec<u8>>,
}

impl Wire for Output {
    fn send(&mut self, datagram: Public, to: SocketAddr) {
        self.datagrams.push(datagram.to_vec());
        self.addresses.push(to);
    }

    fn deliver(&mut self, packet: &[u8]) {
        self.packets.push(packet.to_vec());
    }
}

impl Output {
    pub fn kinds(&self) -> Vec<u8> {
        self.datagrams.iter().map(|datagram| datagram[0]).collect()
    }

    #[track_caller]
    pub fn only(mut self, kind: u8) -> Vec<u8> {
        assert_eq!(self.kinds(), [kind]);
        self.datagrams.remove(0)
    }

    pub fn is_nothing(&self) -> bool {
        *self == Self::default()
    }
}

pub struct Host {
    pub device: Device,
    pub now: Instant,
}

impl Host {
    pub fn with(config: &Config, limits: Limits) -> Self {
        Self { device: Device::new(config, limits).unwrap(), now: Instant::now() }
    }

    pub fn new(host: u8, peer: u8, psk: Psk) -> Self {
        Self::with(&config(host, &[peer], psk, ""), Limits::default())
    }

    pub fn send(&mut self, packet: &[u8]) -> Output {
        let mut output = Output::default();
        self.device.send_packet(packet, self.now, &mut output).unwrap();
        output
    }

    pub fn receive(&mut self, from: u8, datagram: &[u8]) -> Output {
        let mut output = Output::default();
        self.device
            .receive_datagram(datagram.into(), address(from), self.now, &mut output)
            .unwrap();
        output
    }

    pub fn wait(&mut self, seconds: u64) -> Output {
        let mut output = Output::default();
        for _ in 0..4 * seconds {
            self.now += Duration::from_millis(250);
            self.device.tick(self.now, &mut output).unwrap();
        }
        output
    }
}

/// Hosts 1 and 2, after a handshake and one packet each way.
pub fn connected() -> (Host, Host) {
    let (mut one, mut two) = (Host::new(1, 2, None), Host::new(2, 1, None));
    let response = two.receive(1, &one.send(&ip_packet(1, 2, 50)).only(1)).only(2);
    assert_eq!(two.receive(1, &one.receive(2, &response).only(4)).packets.len(), 1);
    assert_eq!(one.receive(2, &two.send(&ip_packet(2, 1, 50)).only(4)).packets.len(), 1);
    (one, two)
}
