use boundary::parties::vault::{Config, Host, Party};
use boundary::runtime::danger::{expose, rt};
use boundary::runtime::keys::{DhKey, Nonce, SigningKey, Table};
use boundary::runtime::network::Memory;
use boundary::runtime::{Address, Error, Hash, Network, OsRandom, Public};
use boundary::{Header, Order, Ticket};

struct Parrot;

impl Host for Parrot {
    fn rank(&mut self, _: u64, _: u64) -> Result<Public, Error> {
        Ok((&[1]).into())
    }

    fn echo(&mut self, text: Public) -> Result<Public, Error> {
        Ok(if *text == *b"lie" { b"eil".into() } else { text })
    }
}

fn config() -> Config {
    Config {
        pin: Nonce::generate(&mut OsRandom).unwrap(),
        own: dh_key(),
        signer_public: SigningKey::generate(&mut OsRandom).unwrap().public_key().unwrap(),
        labels: Table::new(),
        approvals: Table::new(),
        host: Box::new(Parrot),
    }
}

fn dh_key() -> DhKey {
    DhKey::generate(&mut OsRandom).unwrap()
}

fn half(key: &DhKey) -> Public {
    key.public_key().unwrap().as_public().clone()
}

#[track_caller]
fn refused<T>(result: Result<T, Error>, naming: &str) {
    assert!(matches!(result.err(), Some(Error::Argument(asked)) if asked.contains(naming)));
}

#[test]
fn a_wrong_length_or_constant_is_refused_before_any_effect() {
    let (mut party, (mut near, mut far)) = (Party::new(config()), Memory::pair());
    let error = party.sized(&mut near, &b"abc".into(), &(&[1]).into()).unwrap_err();
    assert_eq!(error.to_string(), "`four` must have the type `Data<adv> |4|`");
    refused(party.sized(&mut near, &b"abcd".into(), &(&[2]).into()), "`version`");
    party.sized(&mut near, &b"wxyz".into(), &(&[1]).into()).unwrap();
    assert_eq!(far.receive().unwrap(), (b"wxyz".into(), Address::Anywhere));
}

#[test]
fn fields_cases_and_a_requirement_are_tested() {
    let (mut party, (mut near, _far)) = (Party::new(config()), Memory::pair());
    let header = |copy: &[u8]| Header { body_length: b"a".into(), copy: copy.into() };
    party.framed(&mut near, &header(b"a"), &Order::Wait, &None).unwrap();
    party.framed(&mut near, &header(b"a"), &Order::Move(b"up".into()), &Some(b"abc".into())).unwrap();
    refused(party.framed(&mut near, &header(b"b"), &Order::Wait, &None), "`head`");
    refused(party.framed(&mut near, &header(b"a"), &Order::Move(b"\0\0".into()), &None), "`wish`");
    refused(party.framed(&mut near, &header(b"a"), &Order::Wait, &Some(b"ab".into())), "`note`");

    let [short, long] = [&b"ab"[..], b"abc"].map(Public::from);
    let digest = |text| rt::hash(Hash::Blake2s, text).unwrap();
    party.hashed(&mut near, &short, &digest(&short)).unwrap();
    refused(party.hashed(&mut near, &short, &digest(&long)), "must hold");
    refused(party.hashed(&mut near, &long, &digest(&long)), "must hold");
}

#[test]
fn bytes_that_stand_for_a_boolean_are_tested() {
    let (mut party, (mut near, _far)) = (Party::new(config()), Memory::pair());
    party.flagged(&mut near, &true, &(&[1]).into()).unwrap();
    party.flagged(&mut near, &false, &(&[2]).into()).unwrap();
    refused(party.flagged(&mut near, &true, &(&[2]).into()), "`flag`");
}

#[test]
fn an_answer_whose_type_compares_indices_is_taken() {
    let (mut party, (mut near, _far)) = (Party::new(config()), Memory::pair());
    let mut session = party.session().unwrap();
    assert_eq!(*party.ask_rank(&mut near, &mut session).unwrap(), [1]);
}

#[test]
fn indices_are_compared() {
    let (mut party, (mut near, _far)) = (Party::new(config()), Memory::pair());
    let (mut first, mut second) = (party.session().unwrap(), party.session().unwrap());
    party.two_sessions(&mut near, &mut first, &mut second).unwrap();
    party.two_peers(&mut near, 1, 2).unwrap();
    refused(party.two_peers(&mut near, 2, 2), "must hold");
}

#[test]
fn keys_are_compared_with_the_partys_own() {
    let (config, (mut near, _far)) = (config(), Memory::pair());
    let (pin, own, signer) = (config.pin.clone(), config.own.clone(), config.signer_public.clone());
    let (mut party, other) = (Party::new(config), dh_key());
    assert_eq!(expose(&party.unlock(&mut near, pin.as_secret()).unwrap()), expose(pin.as_secret()));
    refused(party.unlock(&mut near, other.as_secret()), "`guess`");
    party.trusts(&mut near, signer.as_public()).unwrap();
    refused(party.trusts(&mut near, &half(&other)), "`key`");

    let (mut first, mut second) = (party.session().unwrap(), party.session().unwrap());
    let fresh = party.ephemeral_public(&mut first, []).unwrap();
    party.own_keys(&mut near, &mut first, &half(&own), fresh.as_public()).unwrap();
    refused(party.own_keys(&mut near, &mut first, &half(&other), fresh.as_public()), "`mine`");
    refused(party.own_keys(&mut near, &mut second, &half(&own), fresh.as_public()), "`fresh`");
}

#[test]
fn a_shared_secret_is_that_of_the_keys_beside_it() {
    let (config, (mut near, _far)) = (config(), Memory::pair());
    let (own, mut party, [peer, other]) = (config.own.clone(), Party::new(config), [dh_key(), dh_key()]);
    let with = |key: &DhKey| own.shared_secret(&key.public_key().unwrap()).unwrap();
    for _ in 0..2 {
        party.agreed(&mut near, &half(&peer), &half(&peer), &with(&peer)).unwrap();
        refused(party.agreed(&mut near, &half(&peer), &half(&peer), &with(&other)), "`shared`");
        refused(party.agreed(&mut near, &half(&other), &half(&other), &with(&peer)), "`shared`");
    }
    refused(party.agreed(&mut near, &half(&peer), &half(&other), &with(&peer)), "`again`");
    refused(party.agreed(&mut near, &b"short".into(), &b"short".into(), &with(&peer)), "`theirs`");
}

#[test]
fn first_entries_and_answers_are_tested() {
    let near = &mut Memory::pair().0;
    let table = |entry: &[u8]| Table::from([(vec![1], entry.into())]);
    let label = |config| Party::new(config).label_of(&mut Memory::pair().0, &(&[1]).into());
    assert_eq!(label(Config { labels: table(b"ok"), ..config() }).unwrap(), Some(b"ok".into()));
    refused(label(Config { labels: table(b"long"), ..config() }), "`labels`");
    refused(label(Config { approvals: table(b"forged"), ..config() }), "`approvals` must start empty");

    let mut party = Party::new(config());
    party.approve_and_pay(near).unwrap();
    assert_eq!(party.ask(near, &b"true".into()).unwrap(), b"true".into());
    assert!(matches!(party.ask(near, &b"lie".into()), Err(Error::Misfit)));
}

#[test]
fn a_result_goes_back_only_to_its_own_party_and_session() {
    let ([mut party, mut stranger], near) = ([config(), config()].map(Party::new), &mut Memory::pair().0);
    let (mut first, mut second) = (party.session().unwrap(), party.session().unwrap());
    let mut strangers_first = stranger.session().unwrap();
    let ticket: Ticket = party.start(near, &mut first, &b"7".into()).unwrap();
    assert_eq!(ticket.serial, b"7".into());
    party.show(near, &ticket).unwrap();
    assert!(matches!(party.stamp(near, &mut second, &ticket), Err(Error::WrongSession)));
    assert!(matches!(stranger.stamp(near, &mut strangers_first, &ticket), Err(Error::WrongSession)));
    assert!(matches!(stranger.show(near, &ticket), Err(Error::WrongSession)));

    let receipt = party.stamp(near, &mut first, &ticket).unwrap();
    let next = receipt.proved_part(&receipt.next).unwrap();
    party.stamp(near, &mut first, &next).unwrap();
    assert!(matches!(party.stamp(near, &mut second, &next), Err(Error::WrongSession)));
    refused(receipt.proved_part(&boundary::spec::Ticket { serial: b"8".into() }), "no def takes");
}

#[test]
fn a_stamp_vouches_only_for_what_the_results_type_said() {
    let (mut party, near) = (Party::new(config()), &mut Memory::pair().0);
    let session = &mut party.session().unwrap();
    let (opened, closed) = (party.early(near, session).unwrap().unwrap(), party.late(near, session).unwrap());
    party.after_early(near, session, &opened).unwrap();
    party.after_late(near, session, &closed).unwrap();
    refused(party.after_late(near, session, &opened), "`mark`");
}
