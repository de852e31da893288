//! The cryptography of a handshake and of a packet, with nothing around it. X25519 and the AEAD are called in the
//! provider's own library, on keys parsed as seldom as the protocol allows. Hashes go through the runtime.

use std::hint::black_box;

use owl_wireguard::runtime::{Hash, Mac, Public, rt};
pub use provider::seal_and_open;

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
            agreement::agree(&self.0, UnparsedPublicKey::new(&X25519, public), (), |shared| Ok(shared[0])).unwrap()
        }
    }

    pub fn seal_and_open(length: usize) -> impl FnMut() {
        let key = LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &[1; 32]).unwrap());
        let (mut plain, mut sealed, mut tag) = (vec![7; length], vec![0; length], [0; 16]);
        let nonce = || Nonce::assume_unique_for_key([0; 12]);
        move || {
            key.seal_out_of_place_scatter(nonce(), Aad::empty(), &plain, &mut sealed, b"", &mut tag).unwrap();
            key.open_separate_gather(nonce(), Aad::empty(), &sealed, &tag, &mut plain).unwrap();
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

    pub fn seal_and_open(length: usize) -> impl FnMut() {
        let (mut plain, mut sealed) = (vec![7; length], vec![0; length + 16]);
        move || {
            libcrux_chacha20poly1305::encrypt(&[1; 32], &plain, &mut sealed, b"", &[0; 12]).unwrap();
            libcrux_chacha20poly1305::decrypt(&[1; 32], &mut plain, &sealed, b"", &[0; 12]).unwrap();
        }
    }
}

pub fn handshake() -> impl FnMut() {
    let (fixed, _) = provider::Exponent::with_public_key(&[1; 32]);
    let (short, long, empty) = (Public::from(&[1; 32]), Public::from(&[1; 64]), Public::default());
    let bodies = [Public::from(&[1; 116]), Public::from(&[1; 60])];
    let mut ciphers = [32, 12, 0].map(seal_and_open);
    move || {
        ciphers.iter_mut().for_each(|cipher| cipher());
        for body in &bodies {
            let (ephemeral, public) = provider::Exponent::with_public_key(black_box(&[2; 32]));
            black_box([ephemeral.combine(&public), ephemeral.combine(&public), fixed.combine(&public)]);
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
