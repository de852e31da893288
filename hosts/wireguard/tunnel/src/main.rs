//! A user-space WireGuard tunnel: one thread moves packets between a TUN interface and a UDP
//! socket, in batches.

#![forbid(unsafe_code)]

mod interface;
mod socket;

use std::error::Error;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use wireguard_host::{Config, Device, Instant, Limits, Public, Wire};

const USAGE: &str = "usage: owl-wg INTERFACE CONFIG_FILE [--rekey-after SECONDS]";
const TICK: Duration = Duration::from_millis(250);
/// Reads from one side before the other has its turn.
const BURST: usize = 8;

struct Output<'a> {
    datagrams: socket::Sender<'a>,
    packets: interface::Writer<'a>,
}

impl Wire for Output<'_> {
    fn send(&mut self, datagram: Public, to: SocketAddr) {
        self.datagrams.push(&datagram, to);
    }

    fn deliver(&mut self, packet: &[u8]) {
        self.packets.push(packet);
    }
}

fn run(name: &str, path: &str, limits: Limits) -> Result<(), Box<dyn Error>> {
    let bytes = std::fs::read(path).map_err(|cause| format!("{path}: {cause}"))?;
    // Settings are ASCII, and a comment may be in any encoding.
    let (config, undone) = Config::from_wg_quick(&String::from_utf8_lossy(&bytes))
        .map_err(|cause| format!("{path}: {cause}"))?;
    for sentence in undone {
        eprintln!("owl-wg: warning: {path}: {sentence}");
    }
    let mut device = Device::new(&config, limits)
        .map_err(|cause| format!("{path}: a PublicKey is unusable: {cause}"))?;
    let udp = socket::Socket::bind(config.listen_port)
        .map_err(|cause| format!("port {}: {cause}", config.listen_port))?;
    let tun =
        interface::create(name, &config).map_err(|cause| format!("interface {name}: {cause}"))?;
    println!("{name} is up, on UDP port {}", udp.inner.local_addr()?.port());

    let (mut packets, mut datagrams) =
        (interface::Reader::new(&tun, config.mtu), socket::Receiver::new(&udp));
    let mut output =
        Output { datagrams: socket::Sender::new(&udp), packets: interface::Writer::new(&tun) };
    let (mut next_tick, timeout) = (Instant::now(), Timespec::try_from(TICK)?);
    let mut ready = [PollFd::new(&tun, PollFlags::IN), PollFd::new(&udp.inner, PollFlags::IN)];
    loop {
        let now = Instant::now();
        if next_tick <= now {
            next_tick = now + TICK;
            device.tick(now, &mut output)?;
        }
        let [has_packets, has_datagrams] =
            ready.each_ref().map(|source| !source.revents().is_empty());
        for _ in 0..if has_packets { BURST } else { 0 } {
            let Some(mut batch) = packets.read()? else { break };
            batch.try_for_each(|packet| device.send_packet(packet, now, &mut output))?;
        }
        if has_datagrams {
            for (datagram, from) in datagrams.read() {
                device.receive_datagram(datagram.into(), from, now, &mut output)?;
            }
        }
        output.datagrams.flush();
        output.packets.flush();
        match poll(&mut ready, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(cause) => return Err(cause.into()),
        }
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let usual = Limits::default();
    let outcome = match &arguments[..] {
        [name, path] => run(name, path, usual),
        [name, path, flag, seconds] if flag == "--rekey-after" => match seconds
            .parse()
            .map(Duration::from_secs)
        {
            Ok(rekey_after) if rekey_after <= usual.rekey_after => {
                run(name, path, Limits { rekey_after, ..usual })
            }
            _ => Err(format!("--rekey-after takes a number up to {}", usual.rekey_after.as_secs())
                .into()),
        },
        _ => Err(USAGE.into()),
    };
    outcome
        .inspect_err(|cause| eprintln!("owl-wg: {cause}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
