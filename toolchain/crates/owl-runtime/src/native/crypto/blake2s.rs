//! HMAC (RFC 2104) and HKDF (RFC 5869) over the provider's BLAKE2s, since neither provider offers them.

use zeroize::Zeroizing;

use super::provider::blake2s;
use crate::Error;

const BLOCK: usize = 64;
const DIGEST: usize = 32;

pub(super) fn hmac(key: &[u8], [a, b, c]: [&[u8]; 3], tag: &mut [u8]) -> Result<(), Error> {
    let (mut pad, mut inner) = (Zeroizing::new([0; BLOCK]), Zeroizing::new([0; DIGEST]));
    match pad.get_mut(..key.len()) {
        Some(start) => start.copy_from_slice(key),
        None => blake2s(b"", &[key], &mut pad[..DIGEST])?,
    }
    pad.iter_mut().for_each(|byte| *byte ^= 0x36);
    blake2s(b"", &[&*pad, a, b, c], &mut *inner)?;
    pad.iter_mut().for_each(|byte| *byte ^= 0x36 ^ 0x5c);
    blake2s(b"", &[&*pad, &*inner], tag)
}

pub(super) fn hkdf(salt: &[u8], ikm: &[u8], info: &[u8], output: &mut [u8]) -> Result<(), Error> {
    let (mut key, mut block) = (Zeroizing::new([0; DIGEST]), Zeroizing::new([0; DIGEST]));
    hmac(salt, [ikm, b"", b""], &mut *key)?;
    for (chunk, number) in output.chunks_mut(DIGEST).zip(1..=u8::MAX) {
        let previous = block.clone();
        hmac(&*key, [if number == 1 { b"" } else { &*previous }, info, &[number]], &mut *block)?;
        chunk.copy_from_slice(&block[..chunk.len()]);
    }
    Ok(())
}
