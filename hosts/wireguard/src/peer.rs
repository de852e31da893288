//! One peer's sessions and timers (white paper, section 6).

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use owl_wireguard::Greeting;
use owl_wireguard::runtime::keys::DhKey;
use owl_wireguard::runtime::{Error, Public, Secret};

use crate::config::PeerConfig;
use crate::cookies::Jar;
use crate::noise::{Initiation, Keys, Noise};
use crate::packet::field;
use crate::replay::Window;
use crate::{Instant, Wire};

const REKEY_AFTER_MESSAGES: u64 = 1 << 60;
const REJECT_AFTER_MESSAGES: u64 = u64::MAX - (1 << 13);
pub const REKEY_AFTER_TIME: Duration = Duration::from_secs(120);
const REJECT_AFTER_TIME: Duration = Duration::from_secs(180);
/// An initiator that only receives must rekey in time for one retry and a keepalive.
const LAST_CHANCE_TO_REKEY: Duration = Duration::from_secs(165);
const REKEY_ATTEMPT_TIME: Duration = Duration::from_secs(90);
const REKEY_TIMEOUT: Duration = Duration::from_secs(5);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_QUEUED: usize = 1024;

pub type Index = [u8; 4];

/// What one handshake leaves.
struct Channel {
    keys: Keys,
    index: Index,
    rekey_at: Instant,
    reject_at: Instant,
    sent: u64,
    window: Window,
}

impl Channel {
    fn is_ours_to_rekey(&self) -> bool {
        matches!(self.keys, Keys::Initiator(..))
    }
}

/// Places in `Peer::channels`. A responder's new keys wait in `NEXT` until the initiator has used
/// them.
const CURRENT: usize = 0;
const PREVIOUS: usize = 1;
const NEXT: usize = 2;

pub struct Peer {
    noise: Noise,
    jar: Jar,
    endpoint: Option<SocketAddr>,
    rekey_after: Duration,
    persistent_keepalive: Option<Duration>,
    channels: [Option<Channel>; 3],
    queue: VecDeque<Secret>,

    awaiting: Option<Initiation>,
    awaiting_index: Index,
    sent_timestamp: Duration,
    received_timestamp: [u8; 12],

    /// Set while a handshake is wanted: when to stop trying.
    give_up_at: Option<Instant>,
    /// No initiation is sent before this.
    retry_at: Option<Instant>,
    /// Set by a packet received and cleared by one sent: when to answer with a keepalive.
    keepalive_at: Option<Instant>,
    /// Set by a packet sent and cleared by one received: when to suspect that the peer has lost
    /// its keys.
    silence_at: Option<Instant>,
    last_traffic: Option<Instant>,
}

fn is_due(time: Option<Instant>, now: Instant) -> bool {
    time.is_some_and(|time| time <= now)
}

impl Peer {
    pub fn new(own: &DhKey, config: &PeerConfig, rekey_after: Duration) -> Result<Self, Error> {
        Ok(Self {
            noise: Noise::new(own, &config.public_key, config.preshared_key.as_ref())?,
            jar: Jar::new(config.public_key.as_public())?,
            endpoint: config.endpoint,
            rekey_after: rekey_after.min(REKEY_AFTER_TIME),
            persistent_keepalive: config.persistent_keepalive,
            channels: [None, None, None],
            queue: VecDeque::new(),
            awaiting: None,
            awaiting_index: [0; 4],
            sent_timestamp: Duration::ZERO,
            received_timestamp: [0; 12],
            give_up_at: None,
            retry_at: None,
            keepalive_at: None,
            silence_at: None,
            last_traffic: None,
        })
    }

    fn place_of(&self, index: Index) -> Option<usize> {
        self.channels
            .iter()
            .position(|channel| channel.as_ref().is_some_and(|channel| channel.index == index))
    }

    pub fn uses(&self, index: Index) -> bool {
        self.place_of(index).is_some() || (self.awaiting.is_some() && self.awaiting_index == index)
    }

    /// Whether [`Self::initiate`] should be called now.
    pub fn wants_to_initiate(&self, now: Instant) -> bool {
        self.give_up_at.is_some_and(|end| now < end)
            && self.endpoint.is_some()
            && self.retry_at.is_none_or(|time| time <= now)
    }

    fn want_handshake(&mut self, now: Instant) {
        if self.give_up_at.is_none_or(|end| end <= now) {
            self.give_up_at = Some(now + REKEY_ATTEMPT_TIME);
        }
    }

    /// TAI64N, rounded so as not to show the exact clock, and always later than the last.
    fn next_timestamp(&mut self) -> [u8; 12] {
        let clock = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let rounded = Duration::new(clock.as_secs(), clock.subsec_nanos() & !0xff_ffff);
        self.sent_timestamp = rounded.max(self.sent_timestamp + Duration::from_nanos(1));
        let mut timestamp = [0; 12];
        timestamp[..8]
            .copy_from_slice(&((1 << 62) + 10 + self.sent_timestamp.as_secs()).to_be_bytes());
        timestamp[8..].copy_from_slice(&self.sent_timestamp.subsec_nanos().to_be_bytes());
        timestamp
    }

    fn transmit(&mut self, datagram: Public, now: Instant, wire: &mut impl Wire) {
        (self.keepalive_at, self.last_traffic) = (None, Some(now));
        if let Some(endpoint) = self.endpoint {
            wire.send(datagram, endpoint);
        }
    }

    fn send_handshake(
        &mut self,
        message: Public,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        // Up to a quarter of a second of jitter, so that two peers do not keep initiating at once.
        // The fifth byte begins the sender's index, which is random.
        self.retry_at = Some(now + REKEY_TIMEOUT + Duration::from_millis(message[4].into()));
        let message = self.jar.stamp(message, now)?;
        self.transmit(message, now, wire);
        Ok(())
    }

    /// Only an authenticated message moves the endpoint.
    fn heard(&mut self, from: SocketAddr, now: Instant) {
        (self.endpoint, self.silence_at, self.last_traffic) = (Some(from), None, Some(now));
    }

    fn channel(&self, keys: Keys, index: Index, now: Instant) -> Option<Channel> {
        let (rekey_at, reject_at) = (now + self.rekey_after, now + REJECT_AFTER_TIME);
        Some(Channel { keys, index, rekey_at, reject_at, sent: 0, window: Window::new() })
    }

    pub fn initiate(
        &mut self,
        index: Index,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        let timestamp = self.next_timestamp();
        let (initiation, message) = self.noise.initiate(index, timestamp)?;
        (self.awaiting, self.awaiting_index) = (Some(initiation), index);
        self.send_handshake(message, now, wire)
    }

    /// `None` unless the initiation is this peer's.
    pub fn read_initiation(&mut self, message: &Public) -> Result<Option<Greeting>, Error> {
        self.noise.read_initiation(message)
    }

    pub fn respond(
        &mut self,
        greeting: &Greeting,
        index: Index,
        from: SocketAddr,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        let Some(timestamp) =
            field(&greeting.greeting_time, 0).filter(|time| *time > self.received_timestamp)
        else {
            return Ok(());
        };
        self.received_timestamp = timestamp;
        let (keys, message) = self.noise.respond(greeting, index)?;
        self.channels[NEXT] = self.channel(keys, index, now);
        self.heard(from, now);
        self.send_handshake(message, now, wire)
    }

    pub fn finish(
        &mut self,
        response: &Public,
        from: SocketAddr,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        let Some(keys) = self.noise.finish(&mut self.awaiting, response)? else { return Ok(()) };
        // If the two initiations crossed, the peer may be sending under the keys of its own.
        self.channels[PREVIOUS] = self.channels[NEXT].take().or(self.channels[CURRENT].take());
        self.channels[CURRENT] = self.channel(keys, self.awaiting_index, now);
        self.heard(from, now);
        if self.queue.is_empty() {
            // The responder cannot send until it has received.
            self.queue.push_back(Secret::default());
        }
        self.established(now, wire)
    }

    fn established(&mut self, now: Instant, wire: &mut impl Wire) -> Result<(), Error> {
        self.give_up_at = None;
        std::mem::take(&mut self.queue)
            .into_iter()
            .try_for_each(|packet| self.send(packet, now, wire))
    }

    pub fn take_cookie(&mut self, reply: &[u8], now: Instant) {
        self.jar.take_reply(reply, now);
    }

    /// Sends a padded packet, or keeps it until there are keys. An empty one is a keepalive.
    #[inline]
    pub fn send(
        &mut self,
        packet: Secret,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<(), Error> {
        let usable = |channel: &&mut Channel| {
            now < channel.reject_at && channel.sent < REJECT_AFTER_MESSAGES
        };
        let Some(channel) = self.channels[CURRENT].as_mut().filter(usable) else {
            if self.queue.len() == MOST_QUEUED {
                self.queue.pop_front();
            }
            self.queue.push_back(packet);
            self.want_handshake(now);
            return Ok(());
        };
        let datagram = self.noise.seal(&mut channel.keys, &packet)?;
        channel.sent += 1;
        if channel.sent >= REKEY_AFTER_MESSAGES
            || (channel.is_ours_to_rekey() && channel.rekey_at <= now)
        {
            self.want_handshake(now);
        }
        if !packet.is_empty() && self.silence_at.is_none() {
            self.silence_at = Some(now + KEEPALIVE_TIMEOUT + REKEY_TIMEOUT);
        }
        self.transmit(datagram, now, wire);
        Ok(())
    }

    /// The padded packet in a transport message, unless that is forged, replayed or too old.
    #[inline]
    pub fn receive(
        &mut self,
        message: Public,
        from: SocketAddr,
        now: Instant,
        wire: &mut impl Wire,
    ) -> Result<Option<Secret>, Error> {
        let place = field(&message, 4).and_then(|index| self.place_of(index));
        let (Some(place), Some(counter)) = (place, field(&message, 8).map(u64::from_le_bytes))
        else {
            return Ok(None);
        };
        let admits = |channel: &&mut Channel| {
            now < channel.reject_at
                && counter < REJECT_AFTER_MESSAGES
                && channel.window.is_new(counter)
        };
        let Some(channel) = self.channels[place].as_mut().filter(admits) else { return Ok(None) };
        let Some(packet) = self.noise.open(&mut channel.keys, message)? else { return Ok(None) };
        channel.window.record(counter);
        let is_late = channel.is_ours_to_rekey()
            && channel.reject_at <= now + (REJECT_AFTER_TIME - LAST_CHANCE_TO_REKEY);
        self.heard(from, now);
        if !packet.is_empty() && self.keepalive_at.is_none() {
            self.keepalive_at = Some(now + KEEPALIVE_TIMEOUT);
        }
        if place == NEXT {
            let confirmed = self.channels[NEXT].take();
            self.channels[PREVIOUS] = std::mem::replace(&mut self.channels[CURRENT], confirmed);
            self.established(now, wire)?;
        } else if place == CURRENT && is_late {
            self.want_handshake(now);
        }
        Ok(Some(packet))
    }

    pub fn tick(&mut self, now: Instant, wire: &mut impl Wire) -> Result<(), Error> {
        // Dropping keys wipes them.
        for place in &mut self.channels {
            place.take_if(|channel| channel.reject_at <= now);
        }
        if is_due(self.give_up_at, now) {
            self.give_up_at = None;
            self.queue.clear();
        }
        if self.give_up_at.is_none() && is_due(self.retry_at, now) {
            self.awaiting = None;
        }
        if self.silence_at.take_if(|time| *time <= now).is_some() {
            self.want_handshake(now);
        }
        let is_idle = |interval| self.last_traffic.is_none_or(|time| time + interval <= now);
        if (is_due(self.keepalive_at, now) || self.persistent_keepalive.is_some_and(is_idle))
            && self.queue.is_empty()
        {
            self.keepalive_at = None;
            self.send(Secret::default(), now, wire)?;
        }
        Ok(())
    }
}
