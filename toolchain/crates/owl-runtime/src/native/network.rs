//! Carriers of whole messages. The proof takes the network to be the adversary, so it asks nothing
//! of them.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use crate::{Public, Slot};

/// Where a message goes to or comes from. Addresses are not authenticated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Address {
    /// The program does not say.
    Anywhere,
    /// A party, as its module's `address` gives it.
    Party(Slot),
    /// The origin of a datagram.
    Socket(SocketAddr),
}

/// Sends and receives whole messages.
pub trait Network {
    /// Sends one message. Clone it to keep it: that copies nothing.
    fn send(&mut self, message: &Public, to: &Address) -> io::Result<()>;

    /// Waits for one message. [`Public::read`] lends a buffer for it.
    fn receive(&mut self) -> io::Result<(Public, Address)>;
}

/// One end of a link in memory.
#[derive(Debug)]
pub struct Memory {
    outgoing: SyncSender<Public>,
    incoming: Receiver<Public>,
}

impl Memory {
    /// Two ends. Each can send 64 messages before the other must receive one.
    pub fn pair() -> (Self, Self) {
        let ((to_second, from_first), (to_first, from_second)) =
            (sync_channel(64), sync_channel(64));
        (
            Self { outgoing: to_second, incoming: from_second },
            Self { outgoing: to_first, incoming: from_first },
        )
    }
}

impl Network for Memory {
    fn send(&mut self, message: &Public, _: &Address) -> io::Result<()> {
        self.outgoing.send(message.clone()).map_err(|_| ErrorKind::BrokenPipe.into())
    }

    fn receive(&mut self) -> io::Result<(Public, Address)> {
        Ok((self.incoming.recv().map_err(|_| ErrorKind::UnexpectedEof)?, Address::Anywhere))
    }
}

/// One datagram for each message.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    routes: BTreeMap<Address, SocketAddr>,
    last_sender: Option<SocketAddr>,
}

impl Udp {
    /// A message whose address has no route goes to the sender of the last one received.
    pub fn new(socket: UdpSocket, routes: impl IntoIterator<Item = (Address, SocketAddr)>) -> Self {
        Self { socket, routes: routes.into_iter().collect(), last_sender: None }
    }
}

impl Network for Udp {
    fn send(&mut self, message: &Public, to: &Address) -> io::Result<()> {
        let target = match to {
            Address::Socket(target) => Some(*target),
            _ => self.routes.get(to).copied().or(self.last_sender),
        };
        let no_route =
            || io::Error::new(ErrorKind::AddrNotAvailable, format!("no route to {to:?}"));
        self.socket.send_to(message, target.ok_or_else(no_route)?).map(drop)
    }

    fn receive(&mut self) -> io::Result<(Public, Address)> {
        // `read` moves a short datagram out of this buffer, which goes back to the pool.
        let message = Public::read(1 << 16, |buffer| {
            let (length, sender) = self.socket.recv_from(buffer)?;
            self.last_sender = Some(sender);
            io::Result::Ok(length)
        })?;
        Ok((message, self.last_sender.map_or(Address::Anywhere, Address::Socket)))
    }
}

/// One connection to one peer. Each message follows its length, as four big-endian bytes.
///
/// The stream may have timeouts, or be non-blocking. A call that fails within a message keeps its
/// place in it.
#[derive(Debug)]
pub struct Tcp {
    stream: TcpStream,
    /// What has arrived of the next frame, from its header on.
    arrived: Vec<u8>,
    /// The rest of a frame that the peer has begun to get.
    unsent: VecDeque<u8>,
}

impl Tcp {
    /// A longer message is an error, so that a peer cannot make this end allocate without bound.
    /// Once a peer has announced one, every `receive` fails.
    pub const LONGEST_MESSAGE: usize = 1 << 24;
    const HEADER: usize = size_of::<u32>();
    /// The most memory that is kept from one message to the next.
    const KEPT: usize = 1 << 17;

    /// Turns Nagle's algorithm off, since messages are written whole.
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self { stream, arrived: Vec::new(), unsent: VecDeque::new() })
    }

    /// Sends the rest of a message whose `send` failed part of the way through. The next `send`
    /// does this first.
    pub fn flush(&mut self) -> io::Result<()> {
        while !self.unsent.is_empty() {
            let (front, back) = self.unsent.as_slices();
            let written = self.write_some([front, back])?;
            self.unsent.drain(..written);
        }
        self.unsent.shrink_to(Self::KEPT);
        Ok(())
    }

    /// At least one byte.
    fn write_some(&self, parts: [&[u8]; 2]) -> io::Result<usize> {
        loop {
            match (&self.stream).write_vectored(&parts.map(IoSlice::new)) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                outcome => return outcome,
            }
        }
    }

    /// Reads until `length` bytes of the frame are here, and no further. Memory grows with what
    /// arrives, and not with what is announced. `read_to_end` keeps what it has read when it
    /// fails.
    fn wait_for(&mut self, length: usize) -> io::Result<()> {
        let missing = length.saturating_sub(self.arrived.len());
        (&self.stream).take(missing as u64).read_to_end(&mut self.arrived)?;
        if self.arrived.len() < length { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }

    fn checked(length: usize) -> io::Result<usize> {
        let too_long = || {
            io::Error::new(
                ErrorKind::InvalidData,
                format!("a message of {length} bytes is too long"),
            )
        };
        (length <= Self::LONGEST_MESSAGE).then_some(length).ok_or_else(too_long)
    }
}

impl Network for Tcp {
    fn send(&mut self, message: &Public, _: &Address) -> io::Result<()> {
        let header = (Self::checked(message.len())? as u32).to_be_bytes();
        self.flush()?;
        let mut sent = 0;
        while sent < Self::HEADER + message.len() {
            let rest =
                [&header[sent.min(Self::HEADER)..], &message[sent.saturating_sub(Self::HEADER)..]];
            match self.write_some(rest) {
                Ok(written) => sent += written,
                Err(cause) if sent == 0 => return Err(cause),
                Err(cause) => {
                    self.unsent = rest.concat().into();
                    return Err(cause);
                }
            }
        }
        Ok(())
    }

    fn receive(&mut self) -> io::Result<(Public, Address)> {
        self.wait_for(Self::HEADER)?;
        let header = self.arrived.first_chunk().ok_or(ErrorKind::UnexpectedEof)?;
        self.wait_for(Self::HEADER + Self::checked(u32::from_be_bytes(*header) as usize)?)?;
        let message = Public::from(&self.arrived[Self::HEADER..]);
        self.arrived.clear();
        self.arrived.shrink_to(Self::KEPT);
        Ok((message, Address::Anywhere))
    }
}

#[cfg(test)]
mod tests;
