//! The functions of `owl_wg.h`.

#![allow(clippy::missing_safety_doc, reason = "the header says what callers owe")]

use std::collections::VecDeque;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Mutex;

use wireguard_host::{Device, Instant, Limits, Public, Wire};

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

struct State {
    device: Device,
    queue: Queue,
    /// What the last `Output` points into.
    lent: Vec<u8>,
}

/// Two threads in one device could take the same nonce, so calls take turns.
pub struct Handle(Mutex<State>);

/// False if there is no device.
fn with_state(handle: Option<&Handle>, call: impl FnOnce(&mut State) -> bool) -> bool {
    handle.and_then(|handle| handle.0.lock().ok()).is_some_and(|mut state| call(&mut state))
}

/// Rust wants even an empty slice's pointer not to be null.
unsafe fn borrow<'a>(bytes: *const u8, length: usize) -> Option<&'a [u8]> {
    match length {
        0 => Some(&[]),
        _ if bytes.is_null() || isize::try_from(length).is_err() => None,
        _ => Some(unsafe { std::slice::from_raw_parts(bytes, length) }),
    }
}

unsafe fn device(config: *const c_char) -> Result<Device, String> {
    if config.is_null() {
        return Err("the configuration is NULL".into());
    }
    let config = unsafe { CStr::from_ptr(config) }
        .to_str()
        .map_err(|_| "the configuration is not UTF-8")?
        .parse()?;
    Device::new(&config, Limits::default()).map_err(|cause| cause.to_string())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn owl_wg_new(
    config: *const c_char,
    error: *mut u8,
    error_size: usize,
) -> Option<Box<Handle>> {
    match unsafe { device(config) } {
        Ok(device) => Some(Box::new(Handle(Mutex::new(State {
            device,
            queue: Queue::default(),
            lent: Vec::new(),
        })))),
        Err(_) if error.is_null() => None,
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
pub unsafe extern "C" fn owl_wg_send_packet(
    handle: Option<&Handle>,
    packet: *const u8,
    length: usize,
) -> bool {
    let Some(packet) = (unsafe { borrow(packet, length) }) else { return false };
    with_state(handle, |state| {
        state.device.send_packet(packet, Instant::now(), &mut state.queue).is_ok()
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn owl_wg_receive_datagram(
    handle: Option<&Handle>,
    datagram: *const u8,
    length: usize,
    from: Endpoint,
) -> bool {
    let from = SocketAddr::new(Ipv6Addr::from(from.ip).to_canonical(), from.port);
    let Some(datagram) = (unsafe { borrow(datagram, length) }) else { return false };
    with_state(handle, |state| {
        state
            .device
            .receive_datagram(datagram.into(), from, Instant::now(), &mut state.queue)
            .is_ok()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn owl_wg_tick(handle: Option<&Handle>) -> bool {
    with_state(handle, |state| state.device.tick(Instant::now(), &mut state.queue).is_ok())
}

#[unsafe(no_mangle)]
pub extern "C" fn owl_wg_next(
    handle: Option<&Handle>,
    output: Option<&mut MaybeUninit<Output>>,
) -> bool {
    let Some(output) = output else { return false };
    with_state(handle, |state| {
        let Some((to, bytes)) = state.queue.0.pop_front() else { return false };
        bytes[..].clone_into(&mut state.lent);
        let (bytes, length) = (state.lent.as_ptr(), state.lent.len());
        output.write(Output {
            is_datagram: to.is_some(),
            to: to.unwrap_or_default(),
            bytes,
            length,
        });
        true
    })
}

#[cfg(test)]
mod tests;
