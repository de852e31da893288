//! The UDP socket. Datagrams of one size for one address cross to and from the kernel in a single
//! call.

use std::io::{self, IoSliceMut};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};

/// The most that one call can carry.
const LARGEST: usize = 65507;
const READS: usize = 8;
const KERNEL_BUFFER: usize = 4 << 20;

pub struct Socket {
    pub inner: UdpSocket,
    state: UdpSocketState,
    is_dual_stack: bool,
}

impl Socket {
    pub fn bind(port: u16) -> io::Result<Self> {
        let everywhere: [IpAddr; 2] = [Ipv6Addr::UNSPECIFIED.into(), Ipv4Addr::UNSPECIFIED.into()];
        let inner = UdpSocket::bind(&everywhere.map(|ip| SocketAddr::new(ip, port))[..])?;
        let state = UdpSocketState::new((&inner).into())?;
        state.set_recv_buffer_size((&inner).into(), KERNEL_BUFFER)?;
        state.set_send_buffer_size((&inner).into(), KERNEL_BUFFER)?;
        Ok(Self { is_dual_stack: inner.local_addr()?.is_ipv6(), inner, state })
    }
}

pub struct Receiver<'a> {
    socket: &'a Socket,
    buffers: [Vec<u8>; READS],
    reads: [RecvMeta; READS],
}

impl<'a> Receiver<'a> {
    pub fn new(socket: &'a Socket) -> Self {
        Self {
            socket,
            buffers: std::array::from_fn(|_| vec![0; 1 << 16]),
            reads: Default::default(),
        }
    }

    /// What is waiting. An error is only news of some earlier datagram's fate.
    pub fn read(&mut self) -> impl Iterator<Item = (&[u8], SocketAddr)> {
        let mut slices = self.buffers.each_mut().map(|buffer| IoSliceMut::new(buffer));
        let count = self
            .socket
            .state
            .recv((&self.socket.inner).into(), &mut slices, &mut self.reads)
            .unwrap_or(0);
        self.buffers.iter().zip(&self.reads).take(count).flat_map(|(buffer, read)| {
            buffer[..read.len].chunks(read.stride.max(1)).map(|datagram| (datagram, read.addr))
        })
    }
}

pub struct Sender<'a> {
    socket: &'a Socket,
    batch: Vec<u8>,
    /// The batch's address, and the size of every datagram in it but the last.
    shape: Option<(SocketAddr, usize)>,
}

impl<'a> Sender<'a> {
    pub fn new(socket: &'a Socket) -> Self {
        Self { socket, batch: Vec::with_capacity(LARGEST), shape: None }
    }

    pub fn push(&mut self, datagram: &[u8], to: SocketAddr) {
        let length = self.batch.len();
        let can_join = |(address, size): (SocketAddr, usize)| {
            let room = LARGEST.min(size * self.socket.state.max_gso_segments());
            address == to
                && datagram.len() <= size
                && length.is_multiple_of(size)
                && length + datagram.len() <= room
        };
        if !self.shape.is_some_and(can_join) {
            self.flush();
            self.shape = Some((to, datagram.len()));
        }
        self.batch.extend_from_slice(datagram);
    }

    /// What the kernel refuses is lost, as on any link.
    pub fn flush(&mut self) {
        let Some((mut destination, size)) = self.shape.take() else { return };
        if let (IpAddr::V4(ip), true) = (destination.ip(), self.socket.is_dual_stack) {
            destination.set_ip(ip.to_ipv6_mapped().into());
        }
        let transmit = Transmit {
            destination,
            ecn: None,
            contents: &self.batch,
            segment_size: Some(size),
            src_ip: None,
        };
        let _ = self.socket.state.try_send((&self.socket.inner).into(), &transmit);
        self.batch.clear();
    }
}
