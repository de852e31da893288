//! Hosts for tests and benchmarks. Host `n` is 10.0.0.n inside the tunnel, and 192.0.2.n outside.

use std::net::SocketAddr;
use std::sync::Arc;

use base64::prelude::*;
use boringtun::noise::Tunn;
use boringtun::noise::rate_limiter::RateLimiter;
use boringtun::x25519::{PublicKey, StaticSecret};
use wireguard_host::Config;

pub type Psk = Option<[u8; 32]>;

fn public_key(host: u8) -> PublicKey {
    PublicKey::from(&StaticSecret::from([host; 32]))
}

pub fn address(host: u8) -> SocketAddr {
    ([192, 0, 2, host], 51820).into()
}

/// `extra` is added to each peer's section.
pub fn config(host: u8, peers: &[u8], psk: Psk, extra: &str) -> Config {
    let psk = psk
        .map(|psk| format!("PresharedKey = {}", BASE64_STANDARD.encode(psk)))
        .unwrap_or_default();
    let mut text = format!("[Interface]\nPrivateKey = {}\n", BASE64_STANDARD.encode([host; 32]));
    for &peer in peers {
        let (key, endpoint) = (BASE64_STANDARD.encode(public_key(peer)), address(peer));
        text += &format!(
            "[Peer]\nPublicKey = {key}\nAllowedIPs = 10.0.0.{peer}\nEndpoint = \
             {endpoint}\n{psk}\n{extra}\n"
        );
    }
    text.parse().unwrap()
}

pub fn boringtun(host: u8, peer: u8, psk: Psk, handshakes_per_second: u64) -> Tunn {
    let limiter = Arc::new(RateLimiter::new(&public_key(host), handshakes_per_second));
    Tunn::new([host; 32].into(), public_key(peer), psk, None, host.into(), Some(limiter))
}

pub fn ip_packet(from: u8, to: u8, length: u16) -> Vec<u8> {
    let [high, low] = length.to_be_bytes();
    let header = [0x45, 0, high, low, 0, 0, 0, 0, 64, 253, 0, 0, 10, 0, 0, from, 10, 0, 0, to];
    header.into_iter().chain((20..length).map(|place| place as u8)).collect()
}
