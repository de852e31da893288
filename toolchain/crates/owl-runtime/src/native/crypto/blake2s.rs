//! HMAC (RFC 2104) and HKDF (RFC 5869) over the provider's BLAKE2s, since neither provider offers
//! them.

use crate::Error;
use crate::native::buffer::wipe;
use crate::primitives::hashing::native::blake2s;

const BLOCK: usize = 64;
const DIGEST: usize = 32;

/// Lends `work` zeroed memory, and wipes it afterwards. Hashing one string is quicker than hashing
/// it in parts.
fn with_scratch<T>(length: usize, work: impl FnOnce(&mut [u8]) -> T) -> T {
    let (mut short, mut long) = ([0; 3 * BLOCK], Vec::new());
    let scratch = short.get_mut(..length).unwrap_or_else(|| {
        long.resize(length, 0);
        &mut long
    });
    let result = work(scratch);
    wipe(scratch);
    result
}

/// The message is the three parts, joined.
pub(crate) fn hmac(key: &[u8], parts: [&[u8]; 3], tag: &mut [u8]) -> Result<(), Error> {
    let end = BLOCK + parts.iter().map(|part| part.len()).sum::<usize>();
    with_scratch(end.max(BLOCK + DIGEST), |input| {
        match input[..BLOCK].get_mut(..key.len()) {
            Some(start) => start.copy_from_slice(key),
            None => blake2s(b"", key, &mut input[..DIGEST])?,
        }
        let mut next = BLOCK;
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            input[next..next + part.len()].copy_from_slice(part);
            next += part.len();
        }
        input[..BLOCK].iter_mut().for_each(|byte| *byte ^= 0x36);
        blake2s(b"", &input[..end], tag)?;
        input[..BLOCK].iter_mut().for_each(|byte| *byte ^= 0x36 ^ 0x5c);
        input[BLOCK..BLOCK + DIGEST].copy_from_slice(tag);
        blake2s(b"", &input[..BLOCK + DIGEST], tag)
    })
}

pub(crate) fn hkdf(salt: &[u8], ikm: &[u8], info: &[u8], output: &mut [u8]) -> Result<(), Error> {
    with_scratch(3 * DIGEST, |scratch| {
        let (key, blocks) = scratch.split_at_mut(DIGEST);
        let (previous, block) = blocks.split_at_mut(DIGEST);
        hmac(salt, [ikm, b"", b""], key)?;
        for (chunk, number) in output.chunks_mut(DIGEST).zip(1..=u8::MAX) {
            hmac(key, [if number == 1 { b"" } else { previous }, info, &[number]], block)?;
            chunk.copy_from_slice(&block[..chunk.len()]);
            previous.copy_from_slice(block);
        }
        Ok(())
    })
}
