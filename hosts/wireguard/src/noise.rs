//! The only calls of the compiled defs. Each handshake has a new `Session`, which stays with the
//! keys that it made.

use std::io;

use owl_wireguard::parties::{initiator, responder};
use owl_wireguard::runtime::keys::{DhKey, DhPublicKey, KdfKey};
use owl_wireguard::runtime::{Address, Error, Network, OsRandom, Public, Secret, Session};
use owl_wireguard::{Greeting, InitiatorKeys, Pending, ResponderKeys};

/// A network that holds one message.
#[derive(Default)]
struct Mailbox(Option<Public>);

impl Mailbox {
    fn take(&mut self) -> io::Result<Public> {
        self.0.take().ok_or(io::ErrorKind::WouldBlock.into())
    }
}

impl Network for Mailbox {
    fn send(&mut self, message: &Public, _: &Address) -> io::Result<()> {
        self.0 = Some(message.clone());
        Ok(())
    }

    fn receive(&mut self) -> io::Result<(Public, Address)> {
        Ok((self.take()?, Address::Anywhere))
    }
}

/// An initiation that awaits its response.
pub struct Initiation(Session, Pending);

/// One handshake's transport keys, and the counter of what they have sealed.
pub enum Keys {
    Initiator(Session, InitiatorKeys),
    Responder(Session, ResponderKeys),
}

/// Both roles, towards one peer.
pub struct Noise {
    initiator: initiator::Party,
    responder: responder::Party,
    own_public: Public,
    peer_public: Public,
    static_dh: Secret,
    with_psk: bool,
}

impl Noise {
    pub fn new(own: &DhKey, peer: &DhPublicKey, psk: Option<&KdfKey>) -> Result<Self, Error> {
        let with_psk = psk.is_some();
        // The configuration has a place for a key even when the defs are told not to read it.
        let psk = psk.map_or_else(|| KdfKey::generate(&mut OsRandom), |psk| Ok(psk.clone()))?;
        // WireGuard has one static key for both roles, where the proof has two names.
        let responder_static = own.danger_alias();
        Ok(Self {
            initiator: initiator::Party::new(initiator::Config {
                initiator_static: own.clone(),
                psk: psk.clone(),
            }),
            responder: responder::Party::new(responder::Config { responder_static, psk }),
            own_public: own.public_key()?.as_public().clone(),
            peer_public: peer.as_public().clone(),
            static_dh: own.shared_secret(peer)?,
            with_psk,
        })
    }

    pub fn initiate(
        &mut self,
        index: [u8; 4],
        timestamp: [u8; 12],
    ) -> Result<(Initiation, Public), Error> {
        let Self { initiator, own_public, peer_public, static_dh, .. } = self;
        let (mut session, mailbox) = (initiator.session()?, &mut Mailbox::default());
        let (index, timestamp) = (&Public::from(&index), &Public::from(&timestamp));
        let pending = initiator.initiate(
            mailbox,
            &mut session,
            own_public,
            peer_public,
            static_dh,
            index,
            timestamp,
        )?;
        Ok((Initiation(session, pending), mailbox.take()?))
    }

    pub fn read_initiation(&mut self, message: &Public) -> Result<Option<Greeting>, Error> {
        let mailbox = &mut Mailbox(Some(message.clone()));
        self.responder.read_initiation(
            mailbox,
            &self.own_public,
            &self.peer_public,
            &self.static_dh,
        )
    }

    pub fn respond(
        &mut self,
        greeting: &Greeting,
        index: [u8; 4],
    ) -> Result<(Keys, Public), Error> {
        let Self { responder, peer_public, with_psk, .. } = self;
        let (mut session, mailbox) = (responder.session()?, &mut Mailbox::default());
        let keys = responder.respond(
            mailbox,
            &mut session,
            greeting,
            peer_public,
            with_psk,
            &Public::from(&index),
        )?;
        Ok((Keys::Responder(session, keys), mailbox.take()?))
    }

    /// Takes the initiation only if the response is genuine, so that a forgery cannot end a
    /// handshake.
    pub fn finish(
        &mut self,
        awaiting: &mut Option<Initiation>,
        message: &Public,
    ) -> Result<Option<Keys>, Error> {
        let Some(Initiation(session, pending)) = awaiting else { return Ok(None) };
        let mailbox = &mut Mailbox(Some(message.clone()));
        let keys =
            self.initiator.finish(mailbox, session, pending, &self.peer_public, &self.with_psk)?;
        Ok(keys.and_then(|keys| Some(Keys::Initiator(awaiting.take()?.0, keys))))
    }

    #[inline]
    pub fn seal(&mut self, keys: &mut Keys, packet: &Secret) -> Result<Public, Error> {
        let mailbox = &mut Mailbox::default();
        match keys {
            Keys::Initiator(session, keys) => {
                self.initiator.send_request(mailbox, session, keys, packet)?
            }
            Keys::Responder(session, keys) => {
                self.responder.send_reply(mailbox, session, keys, packet)?
            }
        }
        Ok(mailbox.take()?)
    }

    #[inline]
    pub fn open(&mut self, keys: &mut Keys, message: Public) -> Result<Option<Secret>, Error> {
        let mailbox = &mut Mailbox(Some(message));
        match keys {
            Keys::Initiator(session, keys) => self.initiator.receive_reply(mailbox, session, keys),
            Keys::Responder(session, keys) => {
                self.responder.receive_request(mailbox, session, keys)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn handshake(ours: &mut Noise, theirs: &mut Noise) -> (Session, InitiatorKeys) {
        let (initiation, message) = ours.initiate([1; 4], [0; 12]).unwrap();
        let greeting = theirs.read_initiation(&message).unwrap().unwrap();
        let (_, response) = theirs.respond(&greeting, [2; 4]).unwrap();
        match ours.finish(&mut Some(initiation), &response).unwrap() {
            Some(Keys::Initiator(session, keys)) => (session, keys),
            _ => panic!("the handshake failed"),
        }
    }

    #[test]
    fn transport_keys_seal_only_with_their_own_session_and_party() {
        let [near, far] = [(); 2].map(|()| DhKey::generate(&mut OsRandom).unwrap());
        let noise = |own, peer: &DhKey| Noise::new(own, &peer.public_key().unwrap(), None).unwrap();
        let (mut ours, mut twin, mut theirs) =
            (noise(&near, &far), noise(&near, &far), noise(&far, &near));
        let (session, keys) = handshake(&mut ours, &mut theirs);
        let (later, foreign) =
            (handshake(&mut ours, &mut theirs).0, handshake(&mut twin, &mut theirs).0);
        let seal = |noise: &mut Noise, session| {
            noise.seal(&mut Keys::Initiator(session, keys.clone()), &b"hi".into())
        };
        assert!(matches!(seal(&mut ours, later), Err(Error::WrongSession)));
        assert!(matches!(seal(&mut twin, foreign), Err(Error::WrongSession)));
        assert_eq!(seal(&mut ours, session).unwrap()[8..16], [0; 8]);
    }
}
