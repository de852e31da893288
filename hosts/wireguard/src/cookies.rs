//! mac1, mac2 and cookie replies, which keep a flood of handshakes cheap (white paper, sections
//! 5.4.4 and 5.4.7).

use std::net::SocketAddr;
use std::time::Duration;

use libcrux_blake2::Blake2sBuilder;
use libcrux_chacha20poly1305::xchacha20_poly1305 as xchacha;
use owl_wireguard::runtime::{Error, OsRandom, Public, Random};
use subtle::ConstantTimeEq;

use crate::Instant;
use crate::packet::field;

const LIFETIME: Duration = Duration::from_secs(120);
const MAC: usize = 16;
pub const REPLY_LENGTH: usize = 64;

type Tag = [u8; MAC];

pub fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    OsRandom.fill(&mut bytes)?;
    Ok(bytes)
}

fn blake2s<const N: usize>(key: &[u8], message: &[u8]) -> Option<[u8; N]> {
    let mut hasher = Blake2sBuilder::new_keyed_dynamic(key)
        .ok()?
        .build_var_digest_len(N.try_into().ok()?)
        .ok()?;
    let mut digest = [0; N];
    hasher.update(message).ok()?;
    hasher.finalize(&mut digest).ok()?;
    Some(digest)
}

fn labelled_key(label: &[u8], public_key: &[u8]) -> Result<[u8; 32], Error> {
    blake2s(b"", &[label, public_key].concat()).ok_or(Error::Length)
}

fn mac(key: &[u8], message: &[u8]) -> Result<Tag, Error> {
    blake2s(key, message).ok_or(Error::Length)
}

fn ends_with_mac(key: &[u8], message: &[u8]) -> Result<bool, Error> {
    let (covered, tag) = message.split_last_chunk::<MAC>().ok_or(Error::Length)?;
    Ok(mac(key, covered)?.ct_eq(tag).into())
}

fn without_mac2(handshake: &[u8]) -> Result<&[u8], Error> {
    Ok(handshake.split_last_chunk::<MAC>().ok_or(Error::Length)?.0)
}

fn mac1_of(handshake: &[u8]) -> Result<Tag, Error> {
    without_mac2(handshake)?.last_chunk().copied().ok_or(Error::Length)
}

/// The device's side: checks both MACs, and hands out cookies.
pub struct Checker {
    mac1_key: [u8; 32],
    reply_key: [u8; 32],
    secret: Option<([u8; 32], Instant)>,
}

impl Checker {
    pub fn new(own_public: &[u8]) -> Result<Self, Error> {
        let (mac1_key, reply_key) =
            (labelled_key(b"mac1----", own_public)?, labelled_key(b"cookie--", own_public)?);
        Ok(Self { mac1_key, reply_key, secret: None })
    }

    pub fn has_mac1(&self, handshake: &[u8]) -> Result<bool, Error> {
        ends_with_mac(&self.mac1_key, without_mac2(handshake)?)
    }

    /// The reply that the sender needs, unless its mac2 shows that it has had one.
    pub fn challenge(
        &mut self,
        handshake: &[u8],
        from: SocketAddr,
        now: Instant,
    ) -> Result<Option<Public>, Error> {
        let secret = match self.secret {
            Some((secret, since)) if now < since + LIFETIME => secret,
            _ => self.secret.insert((random()?, now)).0,
        };
        let cookie = mac(&secret, from.to_string().as_bytes())?;
        if ends_with_mac(&cookie, handshake)? {
            return Ok(None);
        }
        let (nonce, mut sealed) = (random::<24>()?, [0; 2 * MAC]);
        xchacha::encrypt(&self.reply_key, &cookie, &mut sealed, &mac1_of(handshake)?, &nonce)
            .map_err(|_| Error::Length)?;
        let sender = field::<4>(handshake, 4).ok_or(Error::Length)?;
        Ok(Some([&[3, 0, 0, 0], &sender[..], &nonce, &sealed].concat()[..].into()))
    }
}

/// The side that faces one peer: keeps that peer's cookie, and writes mac2 with it.
pub struct Jar {
    reply_key: [u8; 32],
    last_mac1: Option<Tag>,
    cookie: Option<(Tag, Instant)>,
}

impl Jar {
    pub fn new(peer_public: &[u8]) -> Result<Self, Error> {
        Ok(Self {
            reply_key: labelled_key(b"cookie--", peer_public)?,
            last_mac1: None,
            cookie: None,
        })
    }

    pub fn stamp(&mut self, handshake: Public, now: Instant) -> Result<Public, Error> {
        self.last_mac1 = Some(mac1_of(&handshake)?);
        let Some((cookie, _)) = self.cookie.filter(|(_, since)| now < *since + LIFETIME) else {
            return Ok(handshake);
        };
        let covered = without_mac2(&handshake)?;
        Ok([covered, &mac(&cookie, covered)?].concat()[..].into())
    }

    /// Ignores a reply that does not answer the last handshake message.
    pub fn take_reply(&mut self, reply: &[u8], now: Instant) {
        let sealed = field::<{ 2 * MAC }>(reply, 32);
        let (Some(mac1), Some(nonce), Some(sealed)) = (self.last_mac1, field(reply, 8), sealed)
        else {
            return;
        };
        let mut cookie = [0; MAC];
        if xchacha::decrypt(&self.reply_key, &mut cookie, &sealed, &mac1, &nonce).is_ok() {
            (self.cookie, self.last_mac1) = (Some((cookie, now)), None);
        }
    }
}
