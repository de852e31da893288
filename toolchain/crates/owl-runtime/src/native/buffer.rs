//! Storage for byte strings. Short ones lie inline; long ones are shared views of a recycled block, so that in a
//! steady state nothing is allocated.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use super::crypto::Prepared;

const INLINE: usize = 64;
const PRIVATE_KEY: usize = 32;
/// Blocks have a power of two as their size. Those from 2^8 to 2^17 bytes are recycled.
const SMALLEST_CLASS: u32 = 8;
const CLASSES: usize = 10;
const SPARES_PER_CLASS: usize = 16;

thread_local! {
    static SPARES: RefCell<[Vec<Arc<Block>>; CLASSES]> = const { RefCell::new([const { Vec::new() }; CLASSES]) };
}

pub(super) fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}

struct Block {
    bytes: Box<[u8]>,
    /// Secrets have been written nowhere past this offset.
    secret_end: usize,
    /// Present if the block is exactly one private key. Such a block is never written to again, or recycled.
    prepared: Option<Prepared>,
}

impl Block {
    fn class(size: usize) -> usize {
        (size.trailing_zeros() - SMALLEST_CLASS) as usize
    }

    fn with_room_for(length: usize) -> Arc<Self> {
        let size = length.next_power_of_two().max(1 << SMALLEST_CLASS);
        let spare = SPARES.try_with(|spares| spares.borrow_mut().get_mut(Self::class(size))?.pop());
        spare
            .ok()
            .flatten()
            .unwrap_or_else(|| Arc::new(Self { bytes: vec![0; size].into(), secret_end: 0, prepared: None }))
    }

    fn recycle(mut block: Arc<Self>) {
        let Some(last) = Arc::get_mut(&mut block).filter(|last| last.prepared.is_none()) else { return };
        last.wipe();
        let class = Self::class(last.bytes.len());
        // While the thread is ending there is no pool, and the block is simply freed.
        let _ = SPARES.try_with(|spares| {
            if let Some(spares) = spares.borrow_mut().get_mut(class).filter(|spares| spares.len() < SPARES_PER_CLASS) {
                spares.push(block);
            }
        });
    }

    fn wipe(&mut self) {
        wipe(&mut self.bytes[..self.secret_end]);
        self.secret_end = 0;
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.wipe();
    }
}

/// The bytes are `range` of the block if there is one, and otherwise of `inline`.
#[derive(Clone)]
pub struct Buffer {
    block: Option<Arc<Block>>,
    range: Range<usize>,
    inline: [u8; INLINE],
}

impl Default for Buffer {
    #[inline]
    fn default() -> Self {
        Self { block: None, range: 0..0, inline: [0; INLINE] }
    }
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        match self.block.take() {
            Some(block) => Block::recycle(block),
            None => wipe(&mut self.inline),
        }
    }
}

impl Buffer {
    #[inline]
    pub(crate) fn copy_of(bytes: &[u8], is_secret: bool) -> Self {
        let mut buffer = Self::default();
        buffer.grow(bytes.len(), is_secret).copy_from_slice(bytes);
        buffer
    }

    /// The value of a name. If it may be a private key, it keeps what the provider derives from it, as long as it lives.
    pub(crate) fn kept(self) -> Self {
        if self.range.len() != PRIVATE_KEY || self.prepared().is_some() {
            return self;
        }
        let block = Block { bytes: self.bytes().into(), secret_end: PRIVATE_KEY, prepared: Some(Prepared::default()) };
        Self { block: Some(Arc::new(block)), range: 0..PRIVATE_KEY, inline: [0; INLINE] }
    }

    pub(crate) fn prepared(&self) -> Option<&Prepared> {
        self.block.as_ref()?.prepared.as_ref()
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        let whole = self.block.as_ref().map_or(&self.inline[..], |block| &block.bytes);
        &whole[self.range.clone()]
    }

    /// Adds `extra` bytes, for the caller to write. `is_secret` speaks of the whole string.
    #[inline]
    pub(crate) fn grow(&mut self, extra: usize, is_secret: bool) -> &mut [u8] {
        let old_end = self.range.end;
        if self.block.is_none() && old_end + extra <= INLINE {
            self.range.end += extra;
            return &mut self.inline[old_end..old_end + extra];
        }
        self.grow_in_block(extra, is_secret)
    }

    fn grow_in_block(&mut self, extra: usize, is_secret: bool) -> &mut [u8] {
        let needed = self.range.end + extra;
        let has_room = |block: &Arc<Block>| Arc::strong_count(block) == 1 && needed <= block.bytes.len();
        let length = self.range.len();
        let mut old = None;
        if !self.block.as_ref().is_some_and(has_room) {
            let block = Some(Block::with_room_for(length + extra));
            old = Some(std::mem::replace(self, Self { block, range: 0..length, inline: [0; INLINE] }));
        }
        self.range.end += extra;
        let block = self.block.as_mut().and_then(Arc::get_mut).expect("the block has no other owner");
        if is_secret {
            block.secret_end = block.secret_end.max(self.range.end);
        }
        let (kept, added) = block.bytes[self.range.clone()].split_at_mut(length);
        if let Some(old) = old {
            kept.copy_from_slice(old.bytes());
        }
        added
    }

    /// Keeps only `part`, which lies within the string. A short part lets go of its block.
    #[inline]
    pub(crate) fn narrow(&mut self, part: Range<usize>) {
        if self.block.is_some() && part.len() <= INLINE {
            *self = self.part(part);
        } else {
            self.range = self.range.start + part.start..self.range.start + part.end;
        }
    }

    #[inline]
    pub(crate) fn part(&self, part: Range<usize>) -> Self {
        if part.len() <= INLINE {
            return Self::copy_of(&self.bytes()[part], false);
        }
        let range = self.range.start + part.start..self.range.start + part.end;
        Self { block: self.block.clone(), range, inline: [0; INLINE] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recycled_block_holds_no_secret() {
        drop(Buffer::copy_of(&[7; 300], true));
        assert_eq!(Buffer::default().grow(300, false), [0; 300]);
    }

    #[test]
    fn only_the_whole_of_a_key_keeps_what_was_derived_from_it() {
        let key = || Buffer::copy_of(&[7; 32], true).kept();
        let (mut longer, mut shorter) = (key(), key());
        longer.grow(1, true);
        shorter.narrow(1..32);
        assert!(key().clone().prepared().is_some());
        assert!([longer, shorter, key().part(0..31)].iter().all(|changed| changed.prepared().is_none()));
    }

    #[test]
    fn growing_leaves_other_views_alone() {
        let whole = Buffer::copy_of(&[1; 200], false);
        let mut front = whole.part(0..100);
        front.grow(50, false).fill(2);
        assert_eq!(whole.bytes(), [1; 200]);
        assert_eq!(front.bytes(), [[1; 50], [1; 50], [2; 50]].concat());
    }

    #[test]
    fn every_length_survives_narrowing_and_growing() {
        let bytes: Vec<u8> = (0..600).map(|i| i as u8).collect();
        for cut in 0..300 {
            let mut buffer = Buffer::copy_of(&bytes[..2 * cut], true);
            buffer.narrow(cut..2 * cut);
            buffer.grow(cut, true).copy_from_slice(&bytes[..cut]);
            assert_eq!(buffer.bytes(), [&bytes[cut..2 * cut], &bytes[..cut]].concat());
        }
    }
}
