//! Routes packets to peers by their allowed addresses, and datagrams by their indices.

use std::cmp::Reverse;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use ipnet::IpNet;
use owl_wireguard::runtime::danger::expose;
use owl_wireguard::runtime::{Error, Public, Secret};

use crate::cookies::{self, Checker};
use crate::limiter::Limiter;
use crate::packet::{field, header};
use crate::peer::{Index, Peer, REKEY_AFTER_TIME};
use crate::{Config, Instant};

const INITIATION_LENGTH: usize = 148;
const RESPONSE_LENGTH: usize = 92;
const SHORTEST_TRANSPORT: usize = 32;
const PADDING: usize = 16;

/// Where a device's output goes.
pub trait Wire {
    /// A datagram for the network.
    fn send(&mut self, datagram: Public, to: SocketAddr);

    /// An IP packet that a peer sent, from an address that it is allowed.
    fn deliver(&mut self, packet: &[u8]);
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The age at which an initiator replaces its keys. More than 120 seconds counts as 120.
    pub rekey_after: Duration,
    /// Past this many handshake messages in a second, the device is under load: their senders must
    /// show a cookie, and each address is held to 20 a second. An initiation counts once for
    /// each peer, since it is tried against them all.
    pub handshakes_per_second: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { rekey_after: REKEY_AFTER_TIME, handshakes_per_second: 100 }
    }
}

/// A WireGuard interface. A bad packet or datagram is dropped in silence. An error is a fault of
/// this machine: randomness failed, a configured key is unfit, or keys were inherited through
/// `fork`.
pub struct Device {
    peers: Vec<Peer>,
    /// Longest prefix first, each with its peer's place.
    routes: Vec<(IpNet, usize)>,
    mtu: usize,
    checker: Checker,
    limiter: Limiter,
    limits: Limits,
    /// When the current second ends, and the handshake messages seen in it.
    load: Option<(Instant, u32)>,
}

impl Device {
    pub fn new(config: &Config, limits: Limits) -> Result<Self, Error> {
        let peers = config
            .peers
            .iter()
            .map(|peer| Peer::new(&config.private_key, peer, limits.rekey_after));
        let allowed = config.peers.iter().map(|peer| &peer.allowed_ips).enumerate();
        let mut routes: Vec<_> =
            allowed.flat_map(|(place, nets)| nets.iter().map(move |net| (*net, place))).collect();
        // As with `wg`, a later peer takes a network away from an earlier one.
        routes.sort_by_key(|(net, place)| Reverse((net.prefix_len(), *place)));
        let checker = Checker::new(config.private_key.public_key()?.as_public())?;
        Ok(Self {
            peers: peers.collect::<Result<_, _>>()?,
            routes,
            mtu: config.mtu.into(),
            checker,
            limiter: Limiter::default(),
            limits,
            load: None,
        })
    }

    fn route(&self, address: IpAddr) -> Option<usize> {
        self.routes.iter().find(|(net, _)| net.contains(&address)).map(|(_, place)| *place)
    }

    fn owner(&self, index: Index) -> Option<usize> {
        self.peers.iter().position(|peer| peer.uses(index))
    }

    fn addressee(&self, datagram: &[u8], offset: usize) -> Option<usize> {
        self.owner(field(datagram, offset)?)
    }

    fn unused_index(&self) -> Result<Index, Error> {
        loop {
            let index = cookies::random()?;
            if self.owner(index).is_none() {
                return Ok(index);
            }
        }
    }

    #[inline]
    fn initiate_if_wanted(
        &mut self,
        place: usize,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        if self.peers[place].wants_to_initiate(now) {
            let index = self.unused_index()?;
            self.peers[place].initiate(index, now, wire)?;
        }
        Ok(())
    }

    /// Encrypts an IP packet for the peer that its destination belongs to.
    pub fn send_packet(
        &mut self,
        packet: &[u8],
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        let Some(place) = header(packet).and_then(|header| self.route(header.destination)) else {
            return Ok(());
        };
        let length = packet.len().next_multiple_of(PADDING).min(self.mtu).max(packet.len());
        let padded = Secret::read(length, |buffer| {
            let (body, padding) = buffer.split_at_mut(packet.len());
            body.copy_from_slice(packet);
            padding.fill(0);
            Ok::<_, Error>(length)
        })?;
        self.peers[place].send(padded, now, wire)?;
        self.initiate_if_wanted(place, now, wire)
    }

    /// Takes a datagram from the network.
    pub fn receive_datagram(
        &mut self,
        datagram: Public,
        from: SocketAddr,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        // Callers stop at an error, so nothing that a peer can bring about may be one.
        match self.dispatch(datagram, from, now, wire) {
            Err(
                Error::Misfit
                | Error::Length
                | Error::WeakElement
                | Error::Overflow
                | Error::KeyExhausted(_),
            ) => Ok(()),
            outcome => outcome,
        }
    }

    #[inline]
    fn dispatch(
        &mut self,
        datagram: Public,
        from: SocketAddr,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        match (field(&datagram, 0).map(u32::from_le_bytes), datagram.len()) {
            (Some(4), SHORTEST_TRANSPORT..) => {
                let Some(place) = self.addressee(&datagram, 4) else { return Ok(()) };
                let Some(padded) = self.peers[place].receive(datagram, from, now, wire)? else {
                    return Ok(());
                };
                let packet = expose(&padded);
                if let Some(header) =
                    header(packet).filter(|header| self.route(header.source) == Some(place))
                {
                    wire.deliver(&packet[..header.length]);
                }
                self.initiate_if_wanted(place, now, wire)?;
            }
            (Some(1), INITIATION_LENGTH)
                if self.admits(&datagram, self.peers.len(), from, now, wire)? =>
            {
                self.answer(&datagram, from, now, wire)?;
            }
            (Some(2), RESPONSE_LENGTH) => {
                if let Some(place) = self.addressee(&datagram, 8)
                    && self.admits(&datagram, 1, from, now, wire)?
                {
                    self.peers[place].finish(&datagram, from, now, wire)?;
                }
            }
            (Some(3), cookies::REPLY_LENGTH) => {
                if let Some(place) = self.addressee(&datagram, 4) {
                    self.peers[place].take_cookie(&datagram, now);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether a handshake message is worth trying against `peers` peers, at a Diffie-Hellman
    /// computation each.
    fn admits(
        &mut self,
        message: &[u8],
        peers: usize,
        from: SocketAddr,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<bool, Error> {
        if !self.checker.has_mac1(message)? {
            return Ok(false);
        }
        let (end, seen) =
            self.load.filter(|(end, _)| now < *end).unwrap_or((now + Duration::from_secs(1), 0));
        self.load = Some((end, seen.saturating_add(peers.try_into().unwrap_or(u32::MAX))));
        if seen < self.limits.handshakes_per_second {
            return Ok(true);
        }
        let Some(reply) = self.checker.challenge(message, from, now)? else {
            // The cookie shows that the address is the sender's own, so nobody can spend another's
            // allowance.
            return Ok(self.limiter.allows(from.ip(), now));
        };
        wire.send(reply, from);
        Ok(false)
    }

    /// The Owl program has one peer, so each is tried in turn.
    fn answer(
        &mut self,
        initiation: &Public,
        from: SocketAddr,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        let index = self.unused_index()?;
        for peer in &mut self.peers {
            if let Some(greeting) = peer.read_initiation(initiation)? {
                return peer.respond(&greeting, index, from, now, wire);
            }
        }
        Ok(())
    }

    /// Runs the timers. Call it a few times a second.
    pub fn tick(&mut self, now: Instant, wire: &mut impl Wire) -> Result<(), Error> {
        (0..self.peers.len()).try_for_each(|place| {
            self.peers[place].tick(now, wire)?;
            self.initiate_if_wanted(place, now, wire)
        })
    }
}
