//! The TUN interface. With offload, the kernel trades TCP in pieces of up to 64 KiB, which are
//! split and joined here.

use std::io::{self, ErrorKind};

use ipnet::IpNet;
use tun_rs::{DeviceBuilder, GROTable, IDEAL_BATCH_SIZE, SyncDevice, VIRTIO_NET_HDR_LEN};
use wireguard_host::Config;

const LARGEST: usize = 2 * VIRTIO_NET_HDR_LEN + u16::MAX as usize;

pub fn create(name: &str, config: &Config) -> io::Result<SyncDevice> {
    let tun = DeviceBuilder::new().name(name).mtu(config.mtu).offload(true).build_sync()?;
    for address in &config.addresses {
        match address {
            IpNet::V4(net) => tun.add_address_v4(net.addr(), net.prefix_len())?,
            IpNet::V6(net) => tun.add_address_v6(net.addr(), net.prefix_len())?,
        }
    }
    tun.set_nonblocking(true)?;
    Ok(tun)
}

pub struct Reader<'a> {
    tun: &'a SyncDevice,
    whole: Vec<u8>,
    packets: Vec<Vec<u8>>,
    lengths: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(tun: &'a SyncDevice, mtu: u16) -> Self {
        let packets = vec![vec![0; mtu.into()]; IDEAL_BATCH_SIZE];
        Self { tun, whole: vec![0; LARGEST], packets, lengths: vec![0; IDEAL_BATCH_SIZE] }
    }

    /// The packets of one read, or `None` if there is nothing to read.
    pub fn read(&mut self) -> io::Result<Option<impl Iterator<Item = &[u8]>>> {
        let count = match self.tun.recv_multiple(
            &mut self.whole,
            &mut self.packets,
            &mut self.lengths,
            0,
        ) {
            Ok(count) => count,
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => return Ok(None),
            // Not the system's error, but a packet that could not be split.
            Err(cause) if cause.raw_os_error().is_none() => 0,
            Err(cause) => return Err(cause),
        };
        Ok(Some(
            self.packets
                .iter()
                .zip(&self.lengths)
                .take(count)
                .map(|(packet, length)| &packet[..*length]),
        ))
    }
}

pub struct Writer<'a> {
    tun: &'a SyncDevice,
    flows: GROTable,
    packets: Vec<Vec<u8>>,
    count: usize,
}

impl<'a> Writer<'a> {
    pub fn new(tun: &'a SyncDevice) -> Self {
        let packets = (0..IDEAL_BATCH_SIZE).map(|_| Vec::with_capacity(LARGEST)).collect();
        Self { tun, flows: GROTable::default(), packets, count: 0 }
    }

    pub fn push(&mut self, packet: &[u8]) {
        if self.count == self.packets.len() {
            self.flush();
        }
        let buffer = &mut self.packets[self.count];
        buffer.clear();
        buffer.resize(VIRTIO_NET_HDR_LEN, 0);
        buffer.extend_from_slice(packet);
        self.count += 1;
    }

    /// What the kernel refuses is lost, as on any link.
    pub fn flush(&mut self) {
        let packets = &mut self.packets[..std::mem::take(&mut self.count)];
        let _ = self.tun.send_multiple(&mut self.flows, packets, VIRTIO_NET_HDR_LEN);
    }
}
