//! What routing needs from an IP header.

use std::net::IpAddr;

pub struct Header {
    pub source: IpAddr,
    pub destination: IpAddr,
    /// Of the whole packet, without WireGuard's padding.
    pub length: usize,
}

/// The `N` bytes at `offset`.
pub fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

pub fn header(packet: &[u8]) -> Option<Header> {
    let number = |offset| field(packet, offset).map(|bytes| usize::from(u16::from_be_bytes(bytes)));
    let (source, destination, length) = match packet.first()? >> 4 {
        4 => (
            field::<4>(packet, 12)?.into(),
            field::<4>(packet, 16)?.into(),
            number(2).filter(|n| *n >= 20)?,
        ),
        6 => (field::<16>(packet, 8)?.into(), field::<16>(packet, 24)?.into(), 40 + number(4)?),
        _ => return None,
    };
    (length <= packet.len()).then_some(Header { source, destination, length })
}
