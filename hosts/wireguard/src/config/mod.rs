//! WireGuard's configuration file, as `wg` reads it, with `wg-quick`'s `Address` and `MTU`.

mod wg_quick;

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use base64::prelude::*;
use ipnet::IpNet;
use owl_wireguard::runtime::Error;
use owl_wireguard::runtime::keys::{DhKey, DhPublicKey, KdfKey};

#[derive(Debug)]
pub struct Config {
    pub private_key: DhKey,
    /// Zero leaves the choice to the system.
    pub listen_port: u16,
    pub addresses: Vec<IpNet>,
    pub mtu: u16,
    pub peers: Vec<PeerConfig>,
}

#[derive(Debug)]
pub struct PeerConfig {
    pub public_key: DhPublicKey,
    pub preshared_key: Option<KdfKey>,
    pub allowed_ips: Vec<IpNet>,
    pub endpoint: Option<SocketAddr>,
    pub persistent_keepalive: Option<Duration>,
}

/// A heading's settings, each with its line number. Reading one removes it, so that what is left is
/// unknown.
struct Section<'a> {
    heading: &'a str,
    line: usize,
    settings: Vec<(usize, &'a str, &'a str)>,
}

impl Section<'_> {
    fn is(&self, heading: &str) -> bool {
        self.heading.eq_ignore_ascii_case(heading)
    }

    /// An error never repeats a value, which may be a key.
    fn all<T>(
        &mut self,
        name: &str,
        wanted: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Vec<T>, String> {
        let named = self.settings.extract_if(.., |(_, key, _)| key.eq_ignore_ascii_case(name));
        named
            .map(|(line, _, value)| {
                read(value).ok_or(format!("line {line}: {name} must be {wanted}"))
            })
            .collect()
    }

    fn last<T>(
        &mut self,
        name: &str,
        wanted: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        Ok(self.all(name, wanted, read)?.pop())
    }

    fn key<T>(
        &mut self,
        name: &str,
        make: fn(&[u8]) -> Result<T, Error>,
    ) -> Result<Option<T>, String> {
        let read = |text: &str| BASE64_STANDARD.decode(text).ok().filter(|bytes| bytes.len() == 32);
        let key =
            self.last(name, "32 bytes in base64", |text| read(text).map(|bytes| make(&bytes)))?;
        key.transpose().map_err(|cause| {
            format!("line {}: the {name} of this {}: {cause}", self.line, self.heading)
        })
    }

    fn required_key<T>(
        &mut self,
        name: &str,
        make: fn(&[u8]) -> Result<T, Error>,
    ) -> Result<T, String> {
        self.key(name, make)?.ok_or(format!("line {}: {} has no {name}", self.line, self.heading))
    }

    fn networks(&mut self, name: &str) -> Result<Vec<IpNet>, String> {
        let network =
            |text: &str| text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from));
        let list = |text: &str| {
            text.split([',', ' ', '\t']).filter(|item| !item.is_empty()).map(network).collect()
        };
        Ok(self.all::<Vec<_>>(name, "a list of addresses, such as 10.0.0.1/24", list)?.concat())
    }

    fn finish(self) -> Result<(), String> {
        match self.settings.first() {
            Some((line, ..)) => {
                Err(format!("line {line}: this setting is not supported in {}", self.heading))
            }
            None => Ok(()),
        }
    }
}

fn sections(text: &str) -> Result<Vec<Section<'_>>, String> {
    let mut sections: Vec<Section> = Vec::new();
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    for (line, text) in (1..).zip(lines) {
        let text = text.split('#').next().unwrap_or_default().trim();
        if text.starts_with('[') {
            sections.push(Section { heading: text, line, settings: Vec::new() });
        } else if let (Some(section), Some((key, value))) =
            (sections.last_mut(), text.split_once('='))
        {
            section.settings.push((line, key.trim(), value.trim()));
        } else if !text.is_empty() {
            return Err(format!("line {line}: expected a heading, or `Name = value` under one"));
        }
    }
    Ok(sections)
}

fn peer(mut section: Section) -> Result<PeerConfig, String> {
    let resolve = |text: &str| text.to_socket_addrs().ok()?.next();
    let seconds = |text: &str| if text == "off" { Some(0) } else { text.parse::<u16>().ok() };
    let keepalive = section.last("PersistentKeepalive", "a number of seconds, or off", seconds)?;
    // To WireGuard, a pre-shared key of zeros is none.
    let preshared =
        |bytes: &[u8]| (bytes != [0; 32]).then(|| KdfKey::from_bytes(bytes)).transpose();
    let peer = PeerConfig {
        public_key: section.required_key("PublicKey", DhPublicKey::from_bytes)?,
        preshared_key: section.key("PresharedKey", preshared)?.flatten(),
        allowed_ips: section.networks("AllowedIPs")?,
        endpoint: section.last("Endpoint", "a known host and a port", resolve)?,
        persistent_keepalive: keepalive
            .filter(|seconds| *seconds > 0)
            .map(|seconds| Duration::from_secs(seconds.into())),
    };
    section.finish()?;
    Ok(peer)
}

impl std::str::FromStr for Config {
    type Err = String;

    /// Refuses what a device would not act on. [`Config::from_wg_quick`] lists it.
    fn from_str(text: &str) -> Result<Self, String> {
        Self::of(sections(text)?)
    }
}

impl Config {
    fn of(sections: Vec<Section>) -> Result<Self, String> {
        let (mut interface, mut peers, mut peer_lines) =
            (None, Vec::<PeerConfig>::new(), Vec::new());
        for section in sections {
            let line = section.line;
            if section.is("[Peer]") {
                let new = peer(section)?;
                if peers.iter().any(|old| old.public_key.as_public() == new.public_key.as_public())
                {
                    return Err(format!("line {line}: an earlier peer has the same PublicKey"));
                }
                peers.push(new);
                peer_lines.push(line);
            } else if !section.is("[Interface]") || interface.replace(section).is_some() {
                return Err(format!("line {line}: expected [Peer], or a single [Interface]"));
            }
        }
        let mut section = interface.ok_or("there is no [Interface]")?;
        let mtu = |text: &str| text.parse().ok().filter(|mtu| (576..=9000).contains(mtu));
        let config = Self {
            private_key: section.required_key("PrivateKey", DhKey::from_bytes)?,
            listen_port: section
                .last("ListenPort", "a port number", |text| text.parse().ok())?
                .unwrap_or(0),
            addresses: section.networks("Address")?,
            mtu: section.last("MTU", "a number from 576 to 9000", mtu)?.unwrap_or(1420),
            peers,
        };
        section.finish()?;
        // The proof is of two different static keys. A device that was its own peer would answer
        // its own messages.
        let own = config.private_key.public_key().map_err(|cause| cause.to_string())?;
        match config
            .peers
            .iter()
            .zip(peer_lines)
            .find(|(peer, _)| peer.public_key.as_public() == own.as_public())
        {
            Some((_, line)) => {
                Err(format!("line {line}: this peer's PublicKey is the interface's own"))
            }
            None => Ok(config),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    pub const KEY: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";
    /// The curve's base point.
    pub const PEER: &str = "CQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";
    const ZEROS: &str = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";

    #[test]
    fn a_preshared_key_of_zeros_is_none() {
        let text = format!(
            "[Interface]\nPrivateKey = {KEY}\n[Peer]\nPublicKey = {PEER}\nPresharedKey = {ZEROS}"
        );
        assert!(text.parse::<Config>().unwrap().peers[0].preshared_key.is_none());
    }

    #[test]
    fn reads_every_setting() {
        let text = format!(
            "\u{feff}# A comment\r[Interface]\r\nprivatekey={KEY}\nListenPort = 51820 # \
             usual\nAddress = 10.0.0.1/24\n\n[Peer]\nPublicKey = {PEER}\nPresharedKey = \
             {KEY}\nAllowedIPs = 10.0.0.2, fd00::/64\nAllowedIPs = 10.1.0.0/16\nEndpoint = \
             [::1]:7\nPersistentKeepalive = 25\n"
        );
        let config: Config = text.parse().unwrap();
        let peer = &config.peers[0];
        assert_eq!((config.listen_port, config.mtu, config.addresses.len()), (51820, 1420, 1));
        assert_eq!(format!("{:?}", peer.allowed_ips), "[10.0.0.2/32, fd00::/64, 10.1.0.0/16]");
        assert_eq!(peer.endpoint, "[::1]:7".parse().ok());
        assert_eq!(peer.persistent_keepalive, Some(Duration::from_secs(25)));
        assert!(peer.preshared_key.is_some());
    }

    #[test]
    fn an_error_names_the_line() {
        let start = format!("[Interface]\nPrivateKey = {KEY}\n");
        let own = BASE64_STANDARD
            .encode(&DhKey::from_bytes(&[1; 32]).unwrap().public_key().unwrap().as_public()[..]);
        for (text, error) in [
            (
                format!("{start}[Peer]\nPublicKey = {own}"),
                "line 3: this peer's PublicKey is the interface's own",
            ),
            (
                format!("{start}[Peer]\nPublicKey = {ZEROS}"),
                "line 3: the PublicKey of this [Peer]: these bytes are not the public half of any \
                 key",
            ),
            (String::new(), "there is no [Interface]"),
            (
                "[Interface]\nPrivateKey = AQE=".into(),
                "line 2: PrivateKey must be 32 bytes in base64",
            ),
            (
                format!("{start}DNS = 10.0.0.1"),
                "line 3: this setting is not supported in [Interface]",
            ),
            (format!("{start}[Peer]"), "line 3: [Peer] has no PublicKey"),
            (format!("{start}{start}"), "line 3: expected [Peer], or a single [Interface]"),
            (format!("{start}what"), "line 3: expected a heading, or `Name = value` under one"),
        ] {
            assert_eq!(text.parse::<Config>().unwrap_err(), error);
        }
    }
}
