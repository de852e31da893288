//! The functions of `owl_wg.h`.

#![allow(clippy::missing_safety_doc, reason = "the header says what callers owe")]

use std::collections::VecDeque;
use std::ffi::{CStr, c_char};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Instant;

use wireguard_host::{Device, Limits, Public, Wire};

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Endpoint {
    ip: [u8; 16],
    port: u16,
}

#[repr(C)]
pub struct Output {
    is_datagram: bool,
    to: Endpoint,
    bytes: *const u8,
    length: usize,
}

#[derive(Default)]
struct Queue(VecDeque<(Option<Endpoint>, Public)>);

impl Wire for Queue {
    fn send(&mut self, datagram: Public, to: SocketAddr) {
        let ip = match to.ip() {
            IpAddr::V4(ip) => ip.to_ipv6_mapped(),
            IpAddr::V6(ip) => ip,
        };
        self.0.push_back((Some(Endpoint { ip: ip.octets(), port: to.port() }), datagram));
    }

    fn deliver(&mut self, packet: &[u8]) {
        self.0.push_back((None, packet.into()));
    }
}

pub struct Handle {
    device: Device,
    queue: Queue,
    /// What the last `Output` points into.
    lent: Vec<u8>,
}

/// Rust wants even an empty slice's pointer not to be null.
unsafe fn borrow<'a>(bytes: *const u8, length: usize) -> &'a [u8] {
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(bytes, length) } }
}

fn device(config: &CStr) -> Result<Device, String> {
    let config = config.to_str().map_err(|_| "the configuration is not UTF-8")?.parse()?;
    Device::new(&config, Limits::default()).map_err(|cause| cause.to_string())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn owl_wg_new(config: *const c_char, error: *mut u8, error_size: usize) -> Option<Box<Handle>> {
    match device(unsafe { CStr::from_ptr(config) }) {
        Ok(device) => Some(Box::new(Handle { device, queue: Queue::default(), lent: Vec::new() })),
        Err(reason) => {
            let length = reason.len().min(error_size.checked_sub(1)?);
            unsafe {
                error.copy_from_nonoverlapping(reason.as_ptr(), length);
                error.add(length).write(0);
            }
            None
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn owl_wg_free(handle: Option<Box<Handle>>) {
    drop(handle);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn owl_wg_send_packet(handle: &mut Handle, packet: *const u8, length: usize) -> bool {
    handle.device.send_packet(unsafe { borrow(packet, length) }, Instant::now(), &mut handle.queue).is_ok()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn owl_wg_receive_datagram(
    handle: &mut Handle,
    datagram: *const u8,
    length: usize,
    from: Endpoint,
) -> bool {
    let from = SocketAddr::new(Ipv6Addr::from(from.ip).to_canonical(), from.port);
    let datagram = unsafe { borrow(datagram, length) }.into();
    handle.device.receive_datagram(datagram, from, Instant::now(), &mut handle.queue).is_ok()
}

#[unsafe(no_mangle)]
pub extern "C" fn owl_wg_tick(handle: &mut Handle) -> bool {
    handle.device.tick(Instant::now(), &mut handle.queue).is_ok()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn owl_wg_next(handle: &mut Handle, output: *mut Output) -> bool {
    let Some((to, bytes)) = handle.queue.0.pop_front() else { return false };
    bytes[..].clone_into(&mut handle.lent);
    let (bytes, length) = (handle.lent.as_ptr(), handle.lent.len());
    unsafe { output.write(Output { is_datagram: to.is_some(), to: to.unwrap_or_default(), bytes, length }) };
    true
}
