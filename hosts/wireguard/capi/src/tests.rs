use std::collections::BTreeSet;
use std::ffi::CString;
use std::ptr::{null, null_mut};

use super::*;

/// The private and the public key of two hosts.
const KEYS: [[&str; 2]; 2] = [
    [
        "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=",
        "pOCSkrZRwni5dyxWn1+puxPZBrRqtoyd+dwrRAn4ogk=",
    ],
    [
        "AgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgI=",
        "zo060cy2M+x7cMF4FKXHbs0CloUFDTRHRboFhw5YfVk=",
    ],
];
const PACKET: [u8; 20] = [0x45, 0, 0, 20, 0, 0, 0, 0, 64, 253, 0, 0, 10, 0, 0, 1, 10, 0, 0, 2];

fn host(own: usize) -> Box<Handle> {
    let (private, public) = (KEYS[own][0], KEYS[1 - own][1]);
    let peer =
        format!("[Peer]\nPublicKey = {public}\nAllowedIPs = 10.0.0.0/24\nEndpoint = 127.0.0.1:1");
    let config = CString::new(format!("[Interface]\nPrivateKey = {private}\n{peer}")).unwrap();
    unsafe { owl_wg_new(config.as_ptr(), null_mut(), 0) }.unwrap()
}

fn drain(host: &Handle) -> Vec<Vec<u8>> {
    let (mut output, mut all) = (MaybeUninit::uninit(), Vec::new());
    while owl_wg_next(Some(host), Some(&mut output)) {
        let output = unsafe { output.assume_init_ref() };
        all.push(unsafe { borrow(output.bytes, output.length) }.unwrap().to_vec());
    }
    all
}

fn send(host: &Handle) {
    assert!(unsafe { owl_wg_send_packet(Some(host), PACKET.as_ptr(), PACKET.len()) });
}

fn carry(from: &Handle, to: &Handle) {
    for datagram in drain(from) {
        assert!(unsafe {
            owl_wg_receive_datagram(
                Some(to),
                datagram.as_ptr(),
                datagram.len(),
                Endpoint::default(),
            )
        });
    }
}

fn connected() -> [Box<Handle>; 2] {
    let [one, two] = [0, 1].map(host);
    send(&one);
    [(&one, &two), (&two, &one), (&one, &two)].into_iter().for_each(|(from, to)| carry(from, to));
    assert_eq!(drain(&two), [PACKET]);
    [one, two]
}

#[test]
fn a_null_pointer_fails_the_call() {
    let (host, mut error) = (host(0), [1; 9]);
    unsafe {
        assert!(owl_wg_new(null(), error.as_mut_ptr(), error.len()).is_none());
        assert_eq!(&error, b"the conf\0");
        assert!(owl_wg_new(c"".as_ptr(), null_mut(), 100).is_none());
        assert!(!owl_wg_send_packet(None, PACKET.as_ptr(), PACKET.len()));
        assert!(!owl_wg_send_packet(Some(&host), null(), 20));
        assert!(!owl_wg_receive_datagram(Some(&host), null(), 148, Endpoint::default()));
        assert!(owl_wg_receive_datagram(Some(&host), null(), 0, Endpoint::default()));
    }
    send(&host);
    assert!(!owl_wg_tick(None) && !owl_wg_next(Some(&host), None));
    assert_eq!(drain(&host).len(), 1);
}

#[test]
fn threads_that_share_a_device_never_share_a_nonce() {
    let [one, _] = connected();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..250).for_each(|_| send(&one)));
        }
    });
    let counters: BTreeSet<_> =
        drain(&one).iter().map(|datagram| datagram[8..16].to_vec()).collect();
    assert_eq!(counters.len(), 1000);
}

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod suspended {
    use std::cell::Cell;

    use super::*;

    thread_local!(static SECONDS_ASLEEP: Cell<libc::time_t> = const { Cell::new(0) });

    /// Takes the C library's place. As in the kernel, sleep moves these clocks and leaves
    /// `CLOCK_MONOTONIC` alone.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn clock_gettime(
        clock: libc::clockid_t,
        time: *mut libc::timespec,
    ) -> libc::c_int {
        let status = unsafe { libc::syscall(libc::SYS_clock_gettime, clock, time) };
        if status == 0 && matches!(clock, libc::CLOCK_BOOTTIME | libc::CLOCK_REALTIME) {
            unsafe { (*time).tv_sec += SECONDS_ASLEEP.get() };
        }
        status as libc::c_int
    }

    #[test]
    fn keys_expire_while_the_machine_sleeps() {
        let [one, two] = connected();
        send(&one);
        SECONDS_ASLEEP.set(180);
        carry(&one, &two);
        assert!(drain(&two).is_empty(), "the old keys open nothing");
        send(&one);
        assert_eq!(
            drain(&one).iter().map(|datagram| datagram[0]).collect::<Vec<_>>(),
            [1],
            "a new handshake begins"
        );
    }
}
