//! Key encapsulation: ML-KEM-768 (FIPS 203). A private key is the 64-byte seed `d || z`.
//!
//! A contract says that a result is a function of its operands, and `aws-lc-rs` can neither expand
//! a seed nor encapsulate with given coins. So both providers take those two steps from libcrux.

use super::prelude::*;

model! {
    fn kem_public(key: Value) -> Value;
    fn kem_encapsulate(key: Value, coins: Value) -> Value;
    fn kem_decapsulate(key: Value, ciphertext: Value) -> Effect;
}

key_types! {
    /// `kemkey`
    Kem:
    /// The seed of an ML-KEM-768 decapsulation key.
    KemKey<64>,
    /// An ML-KEM-768 encapsulation key.
    KemPublicKey = kem_public
}

verus! {

/// The ML-KEM-768 encapsulation key.
pub fn kem_public<T: Text>(key: &T) -> (r: Result<T, Error>)
    ensures yields(r, model::kem_public(key.val())),
{ native!(native::public_key(key)) }

/// A shared secret and its ciphertext, from 32 coins. Fails if the key is misencoded.
pub fn kem_encapsulate(key: &Public, coins: &Secret) -> (r: Result<(Secret, Public), Error>)
    ensures yields(r, model::kem_encapsulate(key.val(), coins.val())),
{ native!(native::encapsulate(key, coins)) }

impl<'a> Io<'a> {
    /// Release: whether both lengths are right. If so, the answer is a shared secret. A ciphertext
    /// that nobody made gives one that nobody else knows.
    #[track_caller]
    pub fn kem_decapsulate(&mut self, key: &impl Text, ciphertext: &impl Text)
        -> (r: Result<Option<Secret>, Error>)
        requires expects(*old(self), model::kem_decapsulate(key.val(), ciphertext.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.checked(Check::Decryption, native::decapsulate(key, ciphertext.bytes()).ok())) }
}

} // verus!

/// A shared secret gets no origin, even from a fresh key or fresh coins. One party can reach it in
/// both ways, if its own ciphertext is sent back, and its use must be recorded in one place.
#[cfg(not(verus_keep_ghost))]
pub(crate) mod native {
    use libcrux_ml_kem::mlkem768::{self, MlKem768PublicKey};
    use zeroize::Zeroizing;

    use super::*;
    use crate::native::crypto::wiping_stack;

    const SEED: usize = 64;
    const PUBLIC_KEY: usize = 1184;
    pub(super) const CIPHERTEXT: usize = 1088;
    const SECRET: usize = 32;
    /// The most that an operation uses, with room to spare. libcrux wipes nothing itself.
    const STACK: usize = if cfg!(debug_assertions) { 768 << 10 } else { 64 << 10 };

    /// What a seed expands to.
    pub(crate) struct Expanded {
        public: [u8; PUBLIC_KEY],
        private: provider::PrivateKey,
    }

    pub(crate) type Kept = OnceLock<Result<Box<Expanded>, ()>>;

    impl Halves for kind::Kem {
        fn half_of(key: &Secret) -> Option<Public> {
            public_key(key).ok()
        }

        /// The modulus check of FIPS 203, section 7.2.
        fn is_half(bytes: &[u8]) -> Result<bool, Error> {
            Ok(mlkem768::validate_public_key(&exactly::<PUBLIC_KEY>(bytes)?.into()))
        }
    }

    fn expanded<'p>(seed: &[u8; SEED], prepared: &'p Prepared) -> Result<&'p Expanded, Error> {
        let expand = || {
            let pair = mlkem768::generate_key_pair(*seed);
            let private = provider::read(Zeroizing::new(pair.sk().to_vec())).map_err(drop)?;
            Ok(Box::new(Expanded { public: *pair.pk(), private }))
        };
        prepared.kem.get_or_init(|| wiping_stack::<STACK, _>(expand)).as_deref().map_err(refused)
    }

    pub(crate) fn public_key<T: Text>(key: &impl Text) -> Result<T, Error> {
        with_key(key, |seed, prepared| Ok(T::copy_of(&expanded(seed, prepared)?.public)))
    }

    pub(crate) fn encapsulate(key: &[u8], coins: &Secret) -> Result<(Secret, Public), Error> {
        if !timed(|| kind::Kem::is_half(key))? {
            return Err(Error::BadKey("these bytes are not an ML-KEM encapsulation key".into()));
        }
        let (key, coins) = (MlKem768PublicKey::from(exactly(key)?), exactly(coins.bytes())?);
        let encapsulate = || {
            let (ciphertext, secret) = mlkem768::encapsulate(&key, *coins);
            (Secret::from(&secret), Public::from(ciphertext.as_slice()))
        };
        Ok(timed(|| wiping_stack::<STACK, _>(encapsulate)))
    }

    pub(crate) fn decapsulate(key: &impl Text, ciphertext: &[u8]) -> Result<Secret, Error> {
        let ciphertext = exactly(ciphertext)?;
        with_key(key, |seed, prepared| {
            let key = &expanded(seed, prepared)?.private;
            Secret::written(SECRET, |secret| {
                wiping_stack::<STACK, _>(|| provider::decapsulate(key, ciphertext, secret))
            })
        })
    }
}

#[cfg(not(any(verus_keep_ghost, feature = "fast")))]
mod provider {
    use libcrux_ml_kem::mlkem768;
    use zeroize::Zeroizing;

    use super::native::CIPHERTEXT;
    use super::*;

    pub(super) type PrivateKey = Zeroizing<Vec<u8>>;

    pub(super) fn read(key: Zeroizing<Vec<u8>>) -> Result<PrivateKey, Error> {
        Ok(key)
    }

    pub(super) fn decapsulate(
        key: &PrivateKey,
        ciphertext: &[u8; CIPHERTEXT],
        secret: &mut [u8],
    ) -> Result<(), Error> {
        secret.copy_from_slice(&mlkem768::decapsulate(&exactly(key)?.into(), &ciphertext.into()));
        Ok(())
    }
}

#[cfg(feature = "fast")]
mod provider {
    use aws_lc_rs::kem::{DecapsulationKey, ML_KEM_768};
    use zeroize::Zeroizing;

    use super::native::CIPHERTEXT;
    use super::*;

    /// AWS-LC wipes it, and each shared secret, when it is dropped.
    pub(super) type PrivateKey = DecapsulationKey;

    pub(super) fn read(key: Zeroizing<Vec<u8>>) -> Result<PrivateKey, Error> {
        DecapsulationKey::new(&ML_KEM_768, &key).map_err(refused)
    }

    pub(super) fn decapsulate(
        key: &PrivateKey,
        ciphertext: &[u8; CIPHERTEXT],
        secret: &mut [u8],
    ) -> Result<(), Error> {
        secret.copy_from_slice(key.decapsulate(ciphertext[..].into()).map_err(refused)?.as_ref());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::native::*;
    use super::*;
    use crate::OsRandom;
    use crate::keys::{KemKey, KemPublicKey};
    use crate::primitives::hashing::native::hash;
    use crate::primitives::tests::gives;

    fn counting(bytes: std::ops::Range<u8>) -> Secret {
        Secret::from(&Vec::from_iter(bytes)[..])
    }

    /// The values are those of Go's `crypto/mlkem`. With the `fast` provider, AWS-LC decapsulates
    /// what libcrux encapsulated.
    #[test]
    fn ml_kem_768_agrees_with_go() {
        let (key, digest) = (counting(0..64), |bytes| hash::<Public>(Hash::Sha256, bytes));
        let public: Public = public_key(&key).unwrap();
        gives(digest(&public), "0b7934c83125c788995e2ba6bd761e33046b3e40571be53e023309a29f398cc9");
        let (secret, sent) = encapsulate(&public, &counting(64..96)).unwrap();
        gives(digest(&sent), "dbf4e9aa48b078ad46ec1c9c47bda8c2d2fec9d0e7a21bd48d2238a2abedb856");
        let shared = "9cddd089ffe70e3996e76f7c8d06746df34d07e8657bc0fcf2bb0e1c3084aea1";
        gives(Ok(secret), shared);
        gives(decapsulate(&key, &sent), shared);

        let mut forged = sent.to_vec();
        forged[0] ^= 1;
        let unrelated = "dcfc80c6db46ff7028e3a4398651c063ae7a42c107a6dc8cb07141861698ab92";
        gives(decapsulate(&key, &forged), unrelated);
    }

    #[test]
    fn an_encapsulation_key_has_no_coefficient_beyond_the_modulus() {
        let mut bytes = public_key::<Public>(&counting(0..64)).unwrap().to_vec();
        for (coefficient, is_valid) in [(3328_u16, true), (3329, false), (4095, false)] {
            bytes[..2].copy_from_slice(&coefficient.to_le_bytes());
            assert_eq!(KemPublicKey::from_bytes(&bytes).is_ok(), is_valid);
            assert_eq!(encapsulate(&bytes, &counting(0..32)).is_ok(), is_valid);
        }
    }

    #[test]
    fn only_the_right_lengths_pass() {
        let strings = [0, 32, 63, 64, 65, 1087, 1088, 1089, 1183, 1184, 1185, 2400]
            .map(|length| Secret::from(&vec![9; length][..]));
        for (a, b) in strings.iter().flat_map(|a| strings.iter().map(move |b| (a, b))) {
            let lengths = [a.len(), b.len()];
            assert_eq!(public_key::<Public>(a).is_ok(), a.len() == 64);
            assert_eq!(encapsulate(a.bytes(), b).is_ok(), lengths == [1184, 32]);
            assert_eq!(decapsulate(a, b.bytes()).is_ok(), lengths == [64, 1088]);
        }
    }

    #[test]
    fn a_shared_secret_has_no_origin() {
        let key = KemKey::<64>::generate(&mut OsRandom).unwrap();
        let coins = crate::keys::Nonce::<32>::generate(&mut OsRandom).unwrap();
        let has_origin =
            |secret: &Secret| crate::native::origin::latest(&[secret.buffer()]).is_some();
        assert!(has_origin(key.as_secret()) && has_origin(coins.as_secret()));
        let public = key.public_key().unwrap();
        let (secret, sent) = kem_encapsulate(public.as_public(), coins.as_secret()).unwrap();
        assert!(!has_origin(&secret) && !has_origin(&decapsulate(key.as_secret(), &sent).unwrap()));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn no_secret_stays_on_the_stack() {
        use crate::native::crypto::tests::leaves_no_trace;

        let (key, coins) = (counting(0..64), counting(64..96));
        let (mut public, mut sent) = (Public::default(), Public::default());
        leaves_no_trace(|| public = public_key(&key).unwrap(), &[key.bytes()]);
        let (secret, _) = encapsulate(&public, &coins).unwrap();
        let secrets = [&key.bytes()[32..], coins.bytes(), secret.bytes()];
        leaves_no_trace(|| sent = encapsulate(&public, &coins).unwrap().1, &secrets);
        leaves_no_trace(|| drop(decapsulate(&key, &sent).unwrap()), &secrets);
    }
}
