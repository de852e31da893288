use look_alikes::parties::{desk, desk_alt};
use look_alikes::runtime::keys::Nonce;
use look_alikes::runtime::network::Memory;
use look_alikes::runtime::{Error, OsRandom, Public, Secret, danger::expose};
use look_alikes::{Mood, Note, NoteAlt};

/// `blend` appends a count that grows by `drift` with each call.
struct Clerk {
    count: u8,
    drift: u8,
}

impl desk::Host for Clerk {
    fn stamp_alt(&mut self) -> Result<Public, Error> {
        Ok(b"S".into())
    }

    fn stamp(&mut self) -> Result<Public, Error> {
        Ok(b"s".into())
    }

    fn blend(&mut self, input: Secret) -> Result<Secret, Error> {
        self.count += self.drift;
        Ok([expose(&input), &[self.count]].concat()[..].into())
    }
}

/// `epoch` moves on at every fourth call.
struct Calendar(u8);

impl desk_alt::Host for Calendar {
    fn epoch(&mut self) -> Result<Public, Error> {
        self.0 += 1;
        Ok((&[(self.0 - 1) / 4]).into())
    }
}

fn party(drift: u8) -> (desk::Party, [Nonce; 2]) {
    let pins = [(); 2].map(|()| Nonce::generate(&mut OsRandom).unwrap());
    let [pin_alt, pin] = pins.clone();
    let host = Box::new(Clerk { count: 0, drift });
    (desk::Party::new(desk::Config { pin_alt, pin, pass_alt: [].into(), pass: [].into(), host }), pins)
}

#[test]
fn each_identifier_is_the_name_that_it_spells() {
    let ((mut party, [capital, small]), network) = (party(0), &mut Memory::pair().0);
    assert_eq!(expose(&party.receive_alt(network).unwrap()), expose(capital.as_secret()));
    assert_eq!(expose(&party.receive_2(network).unwrap()), expose(small.as_secret()));

    let [capital, small] = [(); 2].map(|()| Nonce::generate(&mut OsRandom).unwrap());
    party.add_pass([7], small.clone()).unwrap();
    party.add_pass_alt([7], capital.clone()).unwrap();
    let both = [expose(capital.as_secret()), expose(small.as_secret())].concat();
    assert_eq!(expose(&party.passes(network, 7).unwrap()), both);

    let NoteAlt { text_alt, text } = party.stamps(network).unwrap();
    assert_eq!([&*text_alt, &*text], [b"S", b"s"]);
    let long = Note { only: b"!".into() };
    assert_eq!(*party.encoded(network, &long, &Mood::CalmAlt).unwrap(), *b"\x01!");
    assert_eq!(*party.encoded(network, &long, &Mood::Calm).unwrap(), *b"\x02!");
}

#[test]
fn one_method_serves_public_and_secret_operands() {
    let ((mut party, [_, pin]), network) = (party(0), &mut Memory::pair().0);
    assert_eq!(*party.blend_open(network, &b"x".into()).unwrap(), *b"x\0");
    assert_eq!(expose(&party.blend_pin(network).unwrap()), [expose(pin.as_secret()), &[0]].concat());
}

#[test]
fn a_method_that_gives_two_answers_stops_the_def() {
    let ((mut party, _), network) = (party(1), &mut Memory::pair().0);
    assert!(matches!(party.blend_open(network, &b"x".into()), Err(Error::Misfit)));
    assert!(matches!(party.blend_pin(network), Err(Error::Misfit)));
}

#[test]
fn a_method_that_changes_its_answer_later_stops_that_def() {
    let mut party = desk_alt::Party::new(desk_alt::Config { host: Box::new(Calendar(0)) });
    let answers = [(); 3].map(|()| party.elsewhere(&mut Memory::pair().0).map(|epoch| epoch[0]));
    assert!(matches!(answers, [Ok(0), Ok(0), Err(Error::Misfit)]), "{answers:?}");
}
