//! Three implementations of HPKE behind one interface, so that tests and benchmarks can treat them
//! alike.

mod owl;
mod peers;

pub use owl::Owl;
pub use peers::{HpkeCrate, HpkeRs};

use owl_hpke::runtime::keys::DhKey;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Base,
    AuthPsk,
}

/// What both ends are set up with. Base mode uses only `recipient_key` and `info`.
#[derive(Clone, Debug)]
pub struct Setting {
    pub mode: Mode,
    pub sender_key: [u8; 32],
    pub recipient_key: [u8; 32],
    pub psk: [u8; 32],
    pub psk_id: Vec<u8>,
    pub info: Vec<u8>,
}

impl Setting {
    /// Fixed keys, for tests and benchmarks.
    pub fn sample(mode: Mode) -> Self {
        let (psk_id, info) = (b"the first key".to_vec(), b"an application".to_vec());
        // A key serves in one mode only.
        let recipient_key = if mode == Mode::Base { [4; 32] } else { [2; 32] };
        Self { mode, sender_key: [1; 32], recipient_key, psk: [3; 32], psk_id, info }
    }
}

fn public_half(private: &[u8; 32]) -> Vec<u8> {
    DhKey::from_bytes(private)
        .and_then(|key| key.public_key())
        .expect("the setting has real keys")
        .as_public()
        .to_vec()
}

/// A sender and a recipient, each with at most one context. An envelope is `enc` and then the
/// ciphertext.
pub trait Hpke {
    fn name(&self) -> &'static str;

    fn seal_once(&mut self, aad: &[u8], plaintext: &[u8]) -> Vec<u8>;
    fn open_once(&mut self, aad: &[u8], envelope: &[u8]) -> Option<Vec<u8>>;

    /// Makes the sender's context, and returns `enc`.
    fn start_sending(&mut self) -> Vec<u8>;
    fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Vec<u8>;
    fn sender_export(&mut self, purpose: &[u8]) -> Vec<u8>;

    /// Makes the recipient's context. If `enc` is malformed, it returns false and changes nothing.
    #[must_use]
    fn start_receiving(&mut self, enc: &[u8]) -> bool;
    /// `None` if the ciphertext is not the next one, or there is no context.
    fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Option<Vec<u8>>;
    /// `None` if there is no context.
    fn recipient_export(&mut self, purpose: &[u8]) -> Option<Vec<u8>>;
}

/// Ours, and then the others.
pub fn implementations(setting: &Setting) -> [Box<dyn Hpke>; 3] {
    [Box::new(Owl::new(setting)), Box::new(HpkeCrate::new(setting)), Box::new(HpkeRs::new(setting))]
}
