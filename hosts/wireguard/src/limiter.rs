//! A token bucket for each address that sends handshakes to a device under load (white paper,
//! section 5.3).

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use crate::Instant;

/// A bucket gains a token this often.
const INTERVAL: Duration = Duration::from_millis(50);
const BURST: u32 = 5;
const MOST_BUCKETS: usize = 8192;

#[derive(Default)]
pub struct Limiter {
    /// When each bucket will be full again. An address with no entry has a full one.
    full_at: HashMap<IpAddr, Instant>,
    next_sweep: Option<Instant>,
}

/// One customer has a whole IPv6 /64. A dual-stack socket shows all of IPv4 within a single one.
fn bucket_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl Limiter {
    /// Takes a token, if there is one. While the table is full, a new address has none: making room
    /// for it would let a sender with many addresses refill its buckets.
    pub fn allows(&mut self, address: IpAddr, now: Instant) -> bool {
        if self.next_sweep.is_none_or(|time| time <= now) {
            self.full_at.retain(|_, full_at| now < *full_at);
            self.next_sweep = Some(now + INTERVAL);
        }
        let bucket = bucket_of(address);
        let full_at = match self.full_at.get(&bucket) {
            Some(full_at) => now.max(*full_at) + INTERVAL,
            None if self.full_at.len() < MOST_BUCKETS => now + INTERVAL,
            None => return false,
        };
        let has_token = full_at <= now + BURST * INTERVAL;
        if has_token {
            self.full_at.insert(bucket, full_at);
        }
        has_token
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    fn tokens(limiter: &mut Limiter, address: &str, now: Instant) -> usize {
        (0..100).filter(|_| limiter.allows(address.parse().unwrap(), now)).count()
    }

    #[test]
    fn an_address_has_five_at_once_and_twenty_a_second() {
        let (mut limiter, start) = (Limiter::default(), Instant::now());
        let mut tokens_at =
            |millis| tokens(&mut limiter, "192.0.2.1", start + Duration::from_millis(millis));
        assert_eq!(tokens_at(0), 5);
        assert_eq!((1..=1000).map(&mut tokens_at).sum::<usize>(), 20);
        assert_eq!(tokens_at(60_000), 5);
    }

    #[test]
    fn a_bucket_is_one_ipv4_address_or_one_ipv6_network() {
        let (mut limiter, now) = (Limiter::default(), Instant::now());
        for (address, expected) in [
            ("192.0.2.1", 5),
            ("::ffff:192.0.2.1", 0),
            ("::ffff:192.0.2.2", 5),
            ("::ffff:192.0.2.3", 5),
            ("2001:db8::1", 5),
            ("2001:db8::ffff:0:0:2", 0),
            ("2001:db8:0:1::1", 5),
        ] {
            assert_eq!(tokens(&mut limiter, address, now), expected, "{address}");
        }
    }

    #[test]
    fn many_addresses_take_bounded_memory_and_refill_nothing() {
        let (mut limiter, now) = (Limiter::default(), Instant::now());
        assert_eq!(tokens(&mut limiter, "192.0.2.1", now), 5);
        let allowed = (0..100_000)
            .filter(|number| limiter.allows(Ipv4Addr::from_bits(*number).into(), now))
            .count();
        assert_eq!((allowed, limiter.full_at.len()), (MOST_BUCKETS - 1, MOST_BUCKETS));
        assert_eq!(tokens(&mut limiter, "192.0.2.1", now), 0);
        assert_eq!(tokens(&mut limiter, "192.0.2.2", now + INTERVAL), 5);
        assert_eq!(limiter.full_at.len(), 2);
    }
}
