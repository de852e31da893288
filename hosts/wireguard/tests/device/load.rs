//! A flood of handshakes.

use std::time::Duration;

use boringtun::noise::Tunn;
use wireguard_host::Limits;

use crate::host::Host;
use crate::support::{boringtun, config};
use crate::{boring_initiate, boring_receive};

/// Host `number`, once it has a cookie for its own address.
fn with_cookie(hub: &mut Host, number: u8) -> Tunn {
    let mut tunn = boringtun(number, 1, None, 100);
    let reply = hub.receive(number, &boring_initiate(&mut tunn)).only(3);
    boring_receive(&mut tunn, &reply);
    tunn
}

fn answers(hub: &mut Host, from: u8, tunn: &mut Tunn, attempts: usize) -> Vec<u8> {
    (0..attempts).flat_map(|_| hub.receive(from, &boring_initiate(tunn)).kinds()).collect()
}

#[test]
fn under_load_each_address_has_its_own_allowance() {
    let mut hub = Host::with(
        &config(1, &[2, 3], None, ""),
        Limits { handshakes_per_second: 0, ..Limits::default() },
    );
    let (mut two, mut three) = (with_cookie(&mut hub, 2), with_cookie(&mut hub, 3));
    assert_eq!(answers(&mut hub, 2, &mut two, 9), [2; 5]);
    assert_eq!(answers(&mut hub, 3, &mut two, 9), [3; 9], "a forged source address has no cookie");
    assert_eq!(answers(&mut hub, 3, &mut three, 9), [2; 5], "and has spent nothing");
    hub.now += Duration::from_millis(100);
    assert_eq!(answers(&mut hub, 2, &mut two, 9), [2; 2]);
}

#[test]
fn an_initiation_weighs_as_much_as_the_peers_that_it_is_tried_against() {
    for (peers, admitted) in [(&[2][..], 8), (&[2, 3, 4, 5], 2)] {
        let mut hub = Host::with(
            &config(1, peers, None, ""),
            Limits { handshakes_per_second: 8, ..Limits::default() },
        );
        let kinds = answers(&mut hub, 2, &mut boringtun(2, 1, None, 100), 10);
        assert_eq!(kinds, [vec![2; admitted], vec![3; 10 - admitted]].concat());
    }
}
