use awkward::parties::match_2 as party;
use awkward::runtime::keys::{Key, Table};
use awkward::runtime::network::Memory;
use awkward::runtime::{Address, Error, Network, OsRandom, Public};

struct Clock(&'static [u8]);

impl party::Host for Clock {
    fn clock(&mut self) -> Result<Public, Error> {
        Ok(self.0.into())
    }

    fn stretch(&mut self, input: Public) -> Result<Public, Error> {
        Ok(input.repeat(2)[..].into())
    }
}

fn party(clock: &'static [u8]) -> party::Party {
    let nonce = || Key::generate(&mut OsRandom).unwrap();
    party::Party::new(party::Config {
        seen: Table::from([(vec![1], b"first".into())]),
        sealing: Key::generate(&mut OsRandom).unwrap(),
        fn_2: nonce(),
        fn_3: nonce(),
        fn_prime: nonce(),
        host: Box::new(Clock(clock)),
    })
}

/// Whether the bytes decode. If they do, they must encode as they were.
fn decodes(bytes: &[u8]) -> bool {
    let (mut near, mut far) = Memory::pair();
    far.send(&bytes.into(), &Address::Anywhere).unwrap();
    let decoded = party(b"").loop_2(&mut near).unwrap();
    assert!(!decoded || *far.receive().unwrap().0 == *bytes);
    decoded
}

#[test]
fn tags_count_from_one_in_the_order_of_code_points() {
    // `Self`, `_9`, `ok` and `self`, each followed by an option and the rest.
    assert!(decodes(&[0xab, 1, 1, 1]));
    assert!(decodes(&[0xab, 1, 2, 2, 0x55]));
    assert!(decodes(&[0xab, 1, 3, 1, 1, 9, 9, 9]));
    assert!(decodes(&[0xab, 1, 4, 0xbe, 0xef, 2, 0x55, 9]));
}

#[test]
fn malformed_bytes_do_not_decode() {
    let wrong_constant: &[u8] = &[0xab, 2, 1, 1];
    let (tag_zero, unknown_tag, not_a_bool) = (&[0xab, 1, 0, 1], &[0xab, 1, 5, 1], &[0xab, 1, 3, 2, 1]);
    let (unknown_option, short_payload) = (&[0xab, 1, 1, 3], &[0xab, 1, 1, 2]);
    for bytes in [wrong_constant, tag_zero, unknown_tag, not_a_bool, unknown_option, short_payload, &[]] {
        assert!(!decodes(bytes), "{bytes:?}");
    }
}

#[test]
fn trailing_bytes_do_not_decode() {
    let encoding = [&[7, 1][..], &[0; 64]].concat();
    assert!(awkward::code::decode_box2(encoding[..].into()).is_some());
    assert!(awkward::code::decode_box2([&encoding[..], &[0]].concat()[..].into()).is_none());
}

#[test]
fn a_table_starts_as_configured_and_keeps_what_is_written() {
    let (mut party, (mut near, _)) = (party(b"tick"), Memory::pair());
    let mut note = |key: u8| party.new_2(&mut near, &(&[key]).into()).unwrap().map(|entry| entry.to_vec());
    assert_eq!([note(1), note(1), note(2)], [Some(b"first".into()), Some(b"ticktick".into()), None]);
}

#[test]
fn a_hosts_answer_of_the_wrong_length_is_an_error() {
    assert!(matches!(party(b"tic").new_2(&mut Memory::pair().0, &b"".into()), Err(Error::Misfit)));
}
