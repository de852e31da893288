//! How an application calls the compiled crate.

use std::io;

use owl_hpke::parties::{base_recipient, base_sender, recipient, sender};
use owl_hpke::runtime::danger::expose;
use owl_hpke::runtime::keys::{DhKey, KdfKey};
use owl_hpke::runtime::{Address, Error, Network, OsRandom, Public, Random, Secret, Session};
use owl_hpke::{AuthContext, BaseContext};

use crate::{Hpke, Mode, Setting, public_half};

/// A network that holds one message.
#[derive(Default)]
struct Mailbox(Public);

impl Network for Mailbox {
    fn send(&mut self, message: &Public, _: &Address) -> io::Result<()> {
        self.0 = message.clone();
        Ok(())
    }

    fn receive(&mut self) -> io::Result<(Public, Address)> {
        Ok((std::mem::take(&mut self.0), Address::Anywhere))
    }
}

/// A context stays with the session that made it, which holds its sequence number.
enum Context {
    Unset,
    Base(Session, BaseContext),
    Auth(Session, AuthContext),
}

pub struct Owl {
    mode: Mode,
    base_sender: base_sender::Party,
    base_recipient: base_recipient::Party,
    sender: sender::Party,
    recipient: recipient::Party,
    sender_public: Public,
    recipient_public: Public,
    psk_id: Public,
    info: Public,
    sending: Context,
    receiving: Context,
    mailbox: Mailbox,
}

/// For what no peer has a say in: that fails only on misuse, or without randomness.
fn run<T>(def: impl FnOnce() -> Result<T, Error>) -> T {
    def().expect("the def was called rightly")
}

/// For a def on a peer's bytes. Those of the wrong length are an error, and other bad ones give
/// `None`.
fn admit<T>(def: impl FnOnce() -> Result<Option<T>, Error>) -> Option<T> {
    def().ok().flatten()
}

fn bytes(secret: Secret) -> Vec<u8> {
    expose(&secret).to_vec()
}

impl Owl {
    pub fn new(setting: &Setting) -> Self {
        Self::with_random(setting, OsRandom)
    }

    /// The senders' ephemeral keys come from `random`.
    pub fn with_random(setting: &Setting, random: impl Random + Clone + Send + 'static) -> Self {
        run(|| {
            // The parties of the other mode never run, and get keys that nobody else has.
            let key_in = |mode, bytes: &[u8]| match setting.mode == mode {
                true => DhKey::from_bytes(bytes),
                false => DhKey::generate(&mut OsRandom),
            };
            let base_recipient_key = key_in(Mode::Base, &setting.recipient_key)?;
            let recipient_key = key_in(Mode::AuthPsk, &setting.recipient_key)?;
            let sender_key = key_in(Mode::AuthPsk, &setting.sender_key)?;
            let psk = match setting.mode {
                Mode::Base => KdfKey::generate(&mut OsRandom)?,
                Mode::AuthPsk => KdfKey::from_bytes(&setting.psk)?,
            };
            let sender_public = sender_key.public_key()?.as_public().clone();
            Ok(Self {
                mode: setting.mode,
                base_sender: base_sender::Party::with_random(
                    base_sender::Config {},
                    random.clone(),
                ),
                base_recipient: base_recipient::Party::new(base_recipient::Config {
                    base_recipient_key,
                }),
                sender: sender::Party::with_random(
                    sender::Config { sender_key, psk: psk.clone() },
                    random,
                ),
                recipient: recipient::Party::new(recipient::Config { recipient_key, psk }),
                sender_public,
                recipient_public: public_half(&setting.recipient_key)[..].into(),
                psk_id: setting.psk_id[..].into(),
                info: setting.info[..].into(),
                sending: Context::Unset,
                receiving: Context::Unset,
                mailbox: Mailbox::default(),
            })
        })
    }
}

impl Hpke for Owl {
    fn name(&self) -> &'static str {
        "Owl"
    }

    fn seal_once(&mut self, aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
        let Self { mailbox, sender_public: from, recipient_public: to, psk_id, info, .. } = self;
        let (aad, plaintext) = (&aad.into(), &plaintext.into());
        run(|| match self.mode {
            Mode::Base => {
                let session = &mut self.base_sender.session()?;
                self.base_sender.base_send(mailbox, session, to, info, aad, plaintext).map(Some)
            }
            Mode::AuthPsk => {
                let session = &mut self.sender.session()?;
                self.sender.auth_send(mailbox, session, to, from, info, psk_id, aad, plaintext)
            }
        })
        .expect("psk_id is not empty");
        mailbox.0.to_vec()
    }

    fn open_once(&mut self, aad: &[u8], envelope: &[u8]) -> Option<Vec<u8>> {
        let Self { sender_public: from, recipient_public: to, psk_id, info, .. } = self;
        let (mailbox, aad) = (&mut Mailbox(envelope.into()), &aad.into());
        admit(|| match self.mode {
            Mode::Base => {
                let session = &mut self.base_recipient.session()?;
                self.base_recipient.base_receive(mailbox, session, to, info, aad)
            }
            Mode::AuthPsk => {
                let session = &mut self.recipient.session()?;
                self.recipient.auth_receive(mailbox, session, to, from, info, psk_id, aad)
            }
        })
        .map(bytes)
    }

    fn start_sending(&mut self) -> Vec<u8> {
        let Self { mailbox, sender_public: from, recipient_public: to, psk_id, info, .. } = self;
        let enc;
        (enc, self.sending) = run(|| match self.mode {
            Mode::Base => {
                let mut session = self.base_sender.session()?;
                let context =
                    self.base_sender.base_setup_sender(mailbox, &mut session, to, info)?;
                Ok((context.base_enc.to_vec(), Context::Base(session, context)))
            }
            Mode::AuthPsk => {
                let mut session = self.sender.session()?;
                let context =
                    self.sender.auth_setup_sender(mailbox, &mut session, to, from, info, psk_id)?;
                let context = context.expect("psk_id is not empty");
                Ok((context.auth_enc.to_vec(), Context::Auth(session, context)))
            }
        });
        enc
    }

    fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
        let (mailbox, aad, plaintext) = (&mut self.mailbox, &aad.into(), &plaintext.into());
        run(|| match &mut self.sending {
            Context::Base(session, context) => {
                self.base_sender.base_seal(mailbox, session, context, aad, plaintext)
            }
            Context::Auth(session, context) => {
                self.sender.auth_seal(mailbox, session, context, aad, plaintext)
            }
            Context::Unset => Err(Error::WrongSession),
        })
        .to_vec()
    }

    fn sender_export(&mut self, purpose: &[u8]) -> Vec<u8> {
        let (mailbox, purpose) = (&mut self.mailbox, &purpose.into());
        bytes(run(|| match &self.sending {
            Context::Base(_, context) => {
                self.base_sender.base_sender_export(mailbox, context, purpose)
            }
            Context::Auth(_, context) => self.sender.auth_sender_export(mailbox, context, purpose),
            Context::Unset => Err(Error::WrongSession),
        }))
    }

    fn start_receiving(&mut self, enc: &[u8]) -> bool {
        let Self { mailbox, sender_public: from, recipient_public: to, psk_id, info, .. } = self;
        let enc = &enc.into();
        let context = admit(|| match self.mode {
            Mode::Base => {
                let session = self.base_recipient.session()?;
                let context = self.base_recipient.base_setup_recipient(mailbox, enc, to, info)?;
                Ok(context.map(|context| Context::Base(session, context)))
            }
            Mode::AuthPsk => {
                let session = self.recipient.session()?;
                let context =
                    self.recipient.auth_setup_recipient(mailbox, enc, to, from, info, psk_id)?;
                Ok(context.map(|context| Context::Auth(session, context)))
            }
        });
        context.map(|context| self.receiving = context).is_some()
    }

    fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Option<Vec<u8>> {
        let (mailbox, aad, sealed) = (&mut self.mailbox, &aad.into(), &ciphertext.into());
        admit(|| match &mut self.receiving {
            Context::Base(session, context) => {
                self.base_recipient.base_open(mailbox, session, context, aad, sealed)
            }
            Context::Auth(session, context) => {
                self.recipient.auth_open(mailbox, session, context, aad, sealed)
            }
            Context::Unset => Ok(None),
        })
        .map(bytes)
    }

    fn recipient_export(&mut self, purpose: &[u8]) -> Option<Vec<u8>> {
        let (mailbox, purpose) = (&mut self.mailbox, &purpose.into());
        let exported = match &self.receiving {
            Context::Base(_, context) => {
                self.base_recipient.base_recipient_export(mailbox, context, purpose)
            }
            Context::Auth(_, context) => {
                self.recipient.auth_recipient_export(mailbox, context, purpose)
            }
            Context::Unset => return None,
        };
        exported.ok().map(bytes)
    }
}
