//! The cryptography of a handshake and of a packet, with nothing around it. X25519 and the AEAD are
//! called in the provider's own library, on keys parsed as seldom as the protocol allows. Hashes go
//! through the runtime.

use std::hint::black_box;

use owl_wireguard::runtime::danger::rt;
use owl_wireguard::runtime::{Hash, Mac, OsRandom, Public, Random};

#[cfg(feature = "fast")]
mod provider {
    use aws_lc_rs::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
    use aws_lc_rs::agreement::{self, UnparsedPublicKey, X25519};

    pub struct Exponent(agreement::PrivateKey);

    impl Exponent {
        pub fn with_public_key(bytes: &[u8; 32]) -> (Self, [u8; 32]) {
            let key = agreement::PrivateKey::from_private_key(&X25519, bytes).unwrap();
            let public = key.compute_public_key().unwrap().as_ref().try_into().unwrap();
            (Self(key), public)
        }

        pub fn combine(&self, public: &[u8; 32]) -> u8 {
            agreement::agree(&self.0, UnparsedPublicKey::new(&X25519, public), (), |shared| {
                Ok(shared[0])
            })
            .unwrap()
        }
    }

    pub struct Cipher(LessSafeKey);

    impl Cipher {
        pub fn new() -> Self {
            Self(LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &[1; 32]).unwrap()))
        }

        pub fn seal(&self, plain: &[u8], sealed: &mut [u8]) {
            let (nonce, (text, tag)) =
                (Nonce::assume_unique_for_key([0; 12]), sealed.split_at_mut(plain.len()));
            self.0.seal_out_of_place_scatter(nonce, Aad::empty(), plain, text, b"", tag).unwrap();
        }

        pub fn open(&self, sealed: &[u8], plain: &mut [u8]) {
            let (nonce, (text, tag)) =
                (Nonce::assume_unique_for_key([0; 12]), sealed.split_at(plain.len()));
            self.0.open_separate_gather(nonce, Aad::empty(), text, tag, plain).unwrap();
        }
    }
}

#[cfg(not(feature = "fast"))]
mod provider {
    pub struct Exponent([u8; 32]);

    impl Exponent {
        pub fn with_public_key(bytes: &[u8; 32]) -> (Self, [u8; 32]) {
            let mut public = [0; 32];
            libcrux_curve25519::secret_to_public(&mut public, bytes);
            (Self(*bytes), public)
        }

        pub fn combine(&self, public: &[u8; 32]) -> u8 {
            let mut shared = [0; 32];
            assert!(libcrux_curve25519::ecdh(&mut shared, public, &self.0).is_ok());
            shared[0]
        }
    }

    pub struct Cipher([u8; 32]);

    impl Cipher {
        pub fn new() -> Self {
            Self([1; 32])
        }

        pub fn seal(&self, plain: &[u8], sealed: &mut [u8]) {
            libcrux_chacha20poly1305::encrypt(&self.0, plain, sealed, b"", &[0; 12]).unwrap();
        }

        pub fn open(&self, sealed: &[u8], plain: &mut [u8]) {
            libcrux_chacha20poly1305::decrypt(&self.0, plain, sealed, b"", &[0; 12]).unwrap();
        }
    }
}

const TAG: usize = 16;

pub fn seal_and_open(length: usize) -> impl FnMut() {
    let (cipher, mut plain, mut sealed) =
        (provider::Cipher::new(), vec![7; length], vec![0; length + TAG]);
    move || {
        cipher.seal(&plain, &mut sealed);
        cipher.open(&sealed, &mut plain);
    }
}

/// Both sides. Hashes of constants and of static keys are left out, since they can be computed
/// beforehand.
pub fn handshake() -> impl FnMut() {
    let (fixed, _) = provider::Exponent::with_public_key(&[1; 32]);
    let (short, long, empty) = (Public::from(&[1; 32]), Public::from(&[1; 64]), Public::default());
    let bodies = [Public::from(&[1; 116]), Public::from(&[1; 60])];
    move || {
        let (mut plain, mut sealed, mut exponent) = ([7; 32], [0; 32 + TAG], [0; 32]);
        for length in [32, 12, 0] {
            provider::Cipher::new().seal(&plain[..length], &mut sealed[..length + TAG]);
            provider::Cipher::new().open(&sealed[..length + TAG], &mut plain[..length]);
        }
        for body in &bodies {
            OsRandom.fill(&mut exponent).unwrap();
            let (ephemeral, public) = provider::Exponent::with_public_key(&exponent);
            black_box([
                ephemeral.combine(&public),
                ephemeral.combine(&public),
                fixed.combine(&public),
            ]);
            for length in [32, 64, 64, 32, 32, 32, 96, 64] {
                black_box(rt::kdf(Hash::Blake2s, &short, &short, &empty, length).unwrap());
            }
            for _ in 0..5 {
                black_box(rt::hash(Hash::Blake2s, &long).unwrap());
            }
            black_box(rt::mac(Mac::Blake2s128, &short, body).unwrap());
        }
    }
}
