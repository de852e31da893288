//! HKDF over BLAKE2s, which neither provider offers. RustCrypto's `hkdf` and `hmac` compute it, and
//! this file gives them the provider's BLAKE2s as a `Digest`.

use hkdf::SimpleHkdf;
use hmac::digest::common::BlockSizeUser;
use hmac::digest::consts::{U32, U64};
use hmac::digest::{FixedOutput, HashMarker, Output, OutputSizeUser, Update};

use super::{refused, wiping_stack};
use crate::native::text::Inspect;
use crate::primitives::hashing::native::blake2s;
use crate::{Error, Secret};

/// Holds a padded key and one more block, which is all that most derivations hash at once.
const SHORT: usize = 128;
/// The most that a derivation uses, with room to spare. The two crates wipe nothing themselves.
const STACK: usize = if cfg!(debug_assertions) { 160 << 10 } else { 4 << 10 };

/// Gathers its input and hashes it at the end, since libcrux's state cannot be cloned.
#[derive(Clone)]
enum Blake2s {
    Short([u8; SHORT], usize),
    Long(Secret),
}

impl Default for Blake2s {
    fn default() -> Self {
        Self::Short([0; SHORT], 0)
    }
}

impl Blake2s {
    fn input(&self) -> &[u8] {
        match self {
            Self::Short(bytes, length) => &bytes[..*length],
            Self::Long(bytes) => bytes.bytes(),
        }
    }
}

impl Update for Blake2s {
    #[inline]
    fn update(&mut self, more: &[u8]) {
        match self {
            Self::Short(bytes, length) if more.len() <= SHORT - *length => {
                bytes[*length..][..more.len()].copy_from_slice(more);
                *length += more.len();
            }
            Self::Short(..) => {
                *self = Self::Long(self.input().into());
                self.update(more);
            }
            Self::Long(bytes) => bytes.grow(more.len()).copy_from_slice(more),
        }
    }
}

impl FixedOutput for Blake2s {
    #[inline]
    fn finalize_into(self, digest: &mut Output<Self>) {
        blake2s(b"", self.input(), digest).expect("`kdf` has bounded the input's length");
    }
}

impl HashMarker for Blake2s {}

impl OutputSizeUser for Blake2s {
    type OutputSize = U32;
}

impl BlockSizeUser for Blake2s {
    type BlockSize = U64;
}

pub(crate) fn hkdf(salt: &[u8], ikm: &[u8], info: &[u8], output: &mut [u8]) -> Result<(), Error> {
    let derive = || SimpleHkdf::<Blake2s>::new(Some(salt), ikm).expand(info, output);
    wiping_stack::<STACK, _>(derive).map_err(refused)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use hmac::{KeyInit, Mac, SimpleHmac};

    use super::{Blake2s, hkdf};
    use crate::native::crypto::tests::leaves_no_trace;

    #[test]
    fn no_key_stays_on_the_stack() {
        let (salt, mut output) = (Vec::from_iter(1..33), vec![0; 64]);
        for ikm in [Vec::from_iter(40..72), Vec::from_iter(40..240)] {
            let extractor = SimpleHmac::<Blake2s>::new_from_slice(&salt).unwrap();
            let key = extractor.chain_update(&ikm).finalize().into_bytes().to_vec();
            hkdf(&salt, &ikm, b"", &mut output).unwrap();
            let padded = |key: &[u8], pad| Vec::from_iter(key.iter().map(|byte| byte ^ pad));
            let mut secrets = vec![ikm.clone(), output[..32].to_vec(), output[32..].to_vec()];
            secrets.extend(
                [0, 0x36, 0x5c].iter().flat_map(|pad| [padded(&salt, pad), padded(&key, pad)]),
            );
            let secrets = Vec::from_iter(secrets.iter().map(Vec::as_slice));
            leaves_no_trace(|| hkdf(&salt, &ikm, b"", &mut output).unwrap(), &secrets);
        }
    }
}
