use one_count_many_spellings_protocol::parties::{base, drone};
use one_count_many_spellings_protocol::runtime::keys::{EncKey, Nonce};
use one_count_many_spellings_protocol::runtime::network::Memory;
use one_count_many_spellings_protocol::runtime::{Address, Network, OsRandom};

#[test]
fn a_frame_is_taken_once() {
    let (air, position) = (EncKey::generate(&mut OsRandom).unwrap(), Nonce::generate(&mut OsRandom).unwrap());
    let mut base = base::Party::new(base::Config { air: air.clone(), seen: [].into() });
    let (mut near, mut far) = Memory::pair();
    drone::Party::new(drone::Config { air, position }).transmit(&mut near).unwrap();
    let [_, sealed] = [(); 2].map(|()| far.receive().unwrap().0);
    let taken = (0..16).chain(0..16).filter(|length| {
        near.send(&[0; 16][..*length].into(), &Address::Anywhere).unwrap();
        near.send(&sealed, &Address::Anywhere).unwrap();
        base.take(&mut far).unwrap().is_some()
    });
    assert_eq!(Vec::from_iter(taken), [8]);
}
