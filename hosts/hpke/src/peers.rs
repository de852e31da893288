//! The `hpke` and `hpke-rs` crates. Their keys are parsed once, as ours are.

use hpke::aead::{AeadCtxR, AeadCtxS, ChaCha20Poly1305};
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256 as X25519;
use hpke::{Deserializable, Kem, OpModeR, OpModeS, PskBundle, Serializable};
use hpke_rs::{Context, HpkeKeyPair};
use hpke_rs_crypto::types::{AeadAlgorithm, KdfAlgorithm, KemAlgorithm};
use hpke_rs_libcrux::HpkeLibcrux;

use crate::{Hpke, Mode, Setting, public_half};

const ENC: usize = 32;
const EXPORT: usize = 32;

type KeyPair = (<X25519 as Kem>::PrivateKey, <X25519 as Kem>::PublicKey);

pub struct HpkeCrate {
    setting: Setting,
    sender: KeyPair,
    recipient: KeyPair,
    sending: Option<AeadCtxS<ChaCha20Poly1305, HkdfSha256, X25519>>,
    receiving: Option<AeadCtxR<ChaCha20Poly1305, HkdfSha256, X25519>>,
}

impl HpkeCrate {
    pub fn new(setting: &Setting) -> Self {
        let pair = |private: &[u8; 32]| {
            let private = Deserializable::from_bytes(private).unwrap();
            let public = X25519::sk_to_pk(&private);
            (private, public)
        };
        let (sender, recipient) = (pair(&setting.sender_key), pair(&setting.recipient_key));
        Self { setting: setting.clone(), sender, recipient, sending: None, receiving: None }
    }

    fn psk(&self) -> PskBundle<'_> {
        PskBundle::new(&self.setting.psk, &self.setting.psk_id).unwrap()
    }

    fn sender_mode(&self) -> OpModeS<'_, X25519> {
        match self.setting.mode {
            Mode::Base => OpModeS::Base,
            Mode::AuthPsk => OpModeS::AuthPsk(self.sender.clone(), self.psk()),
        }
    }

    fn recipient_mode(&self) -> OpModeR<'_, X25519> {
        match self.setting.mode {
            Mode::Base => OpModeR::Base,
            Mode::AuthPsk => OpModeR::AuthPsk(self.sender.1.clone(), self.psk()),
        }
    }
}

impl Hpke for HpkeCrate {
    fn name(&self) -> &'static str {
        "hpke"
    }

    fn seal_once(&mut self, aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
        let seal = hpke::single_shot_seal::<ChaCha20Poly1305, HkdfSha256, X25519>;
        let (enc, sealed) =
            seal(&self.sender_mode(), &self.recipient.1, &self.setting.info, plaintext, aad)
                .unwrap();
        [&enc.to_bytes()[..], &sealed].concat()
    }

    fn open_once(&mut self, aad: &[u8], envelope: &[u8]) -> Option<Vec<u8>> {
        let (enc, sealed) = envelope.split_at_checked(ENC)?;
        let enc = Deserializable::from_bytes(enc).ok()?;
        let open = hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, X25519>;
        open(&self.recipient_mode(), &self.recipient.0, &enc, &self.setting.info, sealed, aad).ok()
    }

    fn start_sending(&mut self) -> Vec<u8> {
        let (enc, context) =
            hpke::setup_sender(&self.sender_mode(), &self.recipient.1, &self.setting.info).unwrap();
        self.sending = Some(context);
        enc.to_bytes().to_vec()
    }

    fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
        self.sending.as_mut().unwrap().seal(plaintext, aad).unwrap()
    }

    fn sender_export(&mut self, purpose: &[u8]) -> Vec<u8> {
        let mut exported = vec![0; EXPORT];
        self.sending.as_ref().unwrap().export(purpose, &mut exported).unwrap();
        exported
    }

    fn start_receiving(&mut self, enc: &[u8]) -> bool {
        let Ok(enc) = Deserializable::from_bytes(enc) else { return false };
        let context = hpke::setup_receiver(
            &self.recipient_mode(),
            &self.recipient.0,
            &enc,
            &self.setting.info,
        );
        context.map(|context| self.receiving = Some(context)).is_ok()
    }

    fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Option<Vec<u8>> {
        self.receiving.as_mut()?.open(ciphertext, aad).ok()
    }

    fn recipient_export(&mut self, purpose: &[u8]) -> Option<Vec<u8>> {
        let mut exported = vec![0; EXPORT];
        self.receiving.as_ref()?.export(purpose, &mut exported).ok()?;
        Some(exported)
    }
}

pub struct HpkeRs {
    suite: hpke_rs::Hpke<HpkeLibcrux>,
    info: Vec<u8>,
    /// These three are absent in Base mode.
    psk: Option<Vec<u8>>,
    psk_id: Option<Vec<u8>>,
    sender: Option<HpkeKeyPair>,
    recipient: HpkeKeyPair,
    sending: Option<Context<HpkeLibcrux>>,
    receiving: Option<Context<HpkeLibcrux>>,
}

impl HpkeRs {
    pub fn new(setting: &Setting) -> Self {
        let pair = |private: &[u8; 32]| HpkeKeyPair::new(private.to_vec(), public_half(private));
        let is_auth = setting.mode == Mode::AuthPsk;
        let mode = if is_auth { hpke_rs::Mode::AuthPsk } else { hpke_rs::Mode::Base };
        let aead = AeadAlgorithm::ChaCha20Poly1305;
        Self {
            suite: hpke_rs::Hpke::new(
                mode,
                KemAlgorithm::DhKem25519,
                KdfAlgorithm::HkdfSha256,
                aead,
            ),
            info: setting.info.clone(),
            psk: is_auth.then(|| setting.psk.to_vec()),
            psk_id: is_auth.then(|| setting.psk_id.clone()),
            sender: is_auth.then(|| pair(&setting.sender_key)),
            recipient: pair(&setting.recipient_key),
            sending: None,
            receiving: None,
        }
    }
}

impl Hpke for HpkeRs {
    fn name(&self) -> &'static str {
        "hpke-rs"
    }

    fn seal_once(&mut self, aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
        let (psk, psk_id) = (self.psk.as_deref(), self.psk_id.as_deref());
        let (from, to) =
            (self.sender.as_ref().map(HpkeKeyPair::private_key), self.recipient.public_key());
        let (enc, sealed) =
            self.suite.seal(to, &self.info, aad, plaintext, psk, psk_id, from).unwrap();
        [enc, sealed].concat()
    }

    fn open_once(&mut self, aad: &[u8], envelope: &[u8]) -> Option<Vec<u8>> {
        let (enc, sealed) = envelope.split_at_checked(ENC)?;
        let (psk, psk_id) = (self.psk.as_deref(), self.psk_id.as_deref());
        let (from, to) =
            (self.sender.as_ref().map(HpkeKeyPair::public_key), self.recipient.private_key());
        self.suite.open(enc, to, &self.info, aad, sealed, psk, psk_id, from).ok()
    }

    fn start_sending(&mut self) -> Vec<u8> {
        let (psk, psk_id) = (self.psk.as_deref(), self.psk_id.as_deref());
        let (from, to) =
            (self.sender.as_ref().map(HpkeKeyPair::private_key), self.recipient.public_key());
        let (enc, context) = self.suite.setup_sender(to, &self.info, psk, psk_id, from).unwrap();
        self.sending = Some(context);
        enc
    }

    fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
        self.sending.as_mut().unwrap().seal(aad, plaintext).unwrap()
    }

    fn sender_export(&mut self, purpose: &[u8]) -> Vec<u8> {
        self.sending.as_ref().unwrap().export(purpose, EXPORT).unwrap()
    }

    fn start_receiving(&mut self, enc: &[u8]) -> bool {
        let (psk, psk_id) = (self.psk.as_deref(), self.psk_id.as_deref());
        let (from, to) =
            (self.sender.as_ref().map(HpkeKeyPair::public_key), self.recipient.private_key());
        let context = self.suite.setup_receiver(enc, to, &self.info, psk, psk_id, from);
        context.map(|context| self.receiving = Some(context)).is_ok()
    }

    fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Option<Vec<u8>> {
        self.receiving.as_mut()?.open(aad, ciphertext).ok()
    }

    fn recipient_export(&mut self, purpose: &[u8]) -> Option<Vec<u8>> {
        self.receiving.as_ref()?.export(purpose, EXPORT).ok()
    }
}
