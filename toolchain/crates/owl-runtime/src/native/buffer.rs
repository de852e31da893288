//! Storage for byte strings. The shortest are one machine integer. The rest are shared views of a
//! recycled block, so that in a steady state nothing is allocated, and moving a key leaves no copy
//! of it behind.
//!
//! Two rules keep a string from holding on to more than its own bytes:
//!
//! - A block with secret bytes belongs to one secret string and its clones. A part of it, or its
//!   release, is a copy, and what is cut off is wiped. So a secret is gone once its last handle is,
//!   whatever else came in the same message.
//! - A view fills at least a quarter of its block, unless that is of the smallest size.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::origin::Source;
use crate::primitives::Prepared;

const INLINE: usize = size_of::<u128>();
/// A string up to this long is never a view of a longer one. So it is wiped as soon as it is
/// dropped, and what is derived from it can be kept in its block.
const LONGEST_KEY: usize = 64;
/// Blocks have a power of two as their size. Those from 2^7 to 2^17 bytes are recycled.
const SMALLEST_CLASS: u32 = 7;
const CLASSES: usize = 11;
const SPARES_PER_CLASS: usize = 16;
/// A block is at most this many times as long as a view of it.
const MOST_SLACK: usize = 4;

thread_local! {
    static SPARES: RefCell<[Vec<Arc<Block>>; CLASSES]> =
        const { RefCell::new([const { Vec::new() }; CLASSES]) };
}

#[inline]
pub(crate) fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}

/// A secret of 16 bytes may be an AES key, which needs a block.
#[inline]
fn fits_inline(length: usize, is_secret: bool) -> bool {
    length <= INLINE - usize::from(is_secret)
}

struct Block {
    bytes: Box<[u8]>,
    /// Secrets have been written nowhere past this offset.
    secret_end: usize,
    /// What the provider has derived from the key that this block holds.
    prepared: OnceLock<Box<Prepared>>,
    /// Where the secret in exactly this range came from.
    source: Option<(Range<usize>, Source)>,
}

impl Block {
    #[inline]
    fn class(size: usize) -> usize {
        (size.trailing_zeros() - SMALLEST_CLASS) as usize
    }

    #[inline]
    fn with_room_for(length: usize) -> Arc<Self> {
        let size = length.next_power_of_two().max(1 << SMALLEST_CLASS);
        let spare = SPARES.try_with(|spares| spares.borrow_mut().get_mut(Self::class(size))?.pop());
        spare.ok().flatten().unwrap_or_else(|| Self::allocate(size))
    }

    #[cold]
    fn allocate(size: usize) -> Arc<Self> {
        Arc::new(Self {
            bytes: vec![0; size].into(),
            secret_end: 0,
            prepared: OnceLock::new(),
            source: None,
        })
    }

    fn recycle(mut block: Arc<Self>) {
        if Arc::strong_count(&block) > 1 {
            return;
        }
        if block.secret_end > 0 || block.prepared.get().is_some() {
            let Some(last) = Arc::get_mut(&mut block) else { return };
            last.wipe();
        }
        let class = Self::class(block.bytes.len());
        // While the thread is ending there is no pool, and the block is simply freed.
        let _ = SPARES.try_with(|spares| {
            if let Some(spares) =
                spares.borrow_mut().get_mut(class).filter(|spares| spares.len() < SPARES_PER_CLASS)
            {
                spares.push(block);
            }
        });
    }

    /// The only way to write to a block, which must have no other owner.
    #[inline]
    fn edit(block: &mut Arc<Self>, range: Range<usize>, is_secret: bool) -> &mut [u8] {
        let block = Arc::get_mut(block).expect("the block has no other owner");
        block.forget();
        if is_secret {
            block.secret_end = block.secret_end.max(range.end);
        }
        &mut block.bytes[range]
    }

    /// Whether `length` of its bytes may be a view of it, and not a copy.
    #[inline]
    fn lends(&self, length: usize) -> bool {
        length > LONGEST_KEY && length >= self.bytes.len() / MOST_SLACK
    }

    #[inline]
    fn wipe(&mut self) {
        wipe(&mut self.bytes[..self.secret_end]);
        self.secret_end = 0;
        self.forget();
    }

    #[inline]
    fn forget(&mut self) {
        if self.prepared.get_mut().is_some() || self.source.is_some() {
            std::hint::cold_path();
            self.prepared.take();
            self.source = None;
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.wipe();
    }
}

/// `length` bytes: of the block from `start` if there is one, and otherwise of `inline`, whose
/// other bytes are zero.
#[derive(Clone, Default)]
pub struct Buffer {
    inline: [u8; INLINE],
    block: Option<Arc<Block>>,
    start: usize,
    length: usize,
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        if let Some(block) = self.block.take() {
            Block::recycle(block);
        }
    }
}

impl Buffer {
    /// The low `length` bytes of a little-endian integer.
    #[inline]
    fn of_word(word: u128, length: usize) -> Self {
        let inline = (word & !u128::MAX.unbounded_shl(8 * length as u32)).to_le_bytes();
        Self { inline, block: None, start: 0, length }
    }

    /// The bytes as a little-endian integer, if they lie inline.
    #[inline]
    pub(crate) fn word(&self) -> Option<u128> {
        self.block.is_none().then(|| u128::from_le_bytes(self.inline))
    }

    #[inline]
    pub(crate) fn copy_of(bytes: &[u8], is_secret: bool) -> Self {
        let length = bytes.len();
        if !fits_inline(length, is_secret) {
            return Self {
                inline: [0; INLINE],
                block: Some(Self::new_block(bytes, length, is_secret)),
                start: 0,
                length,
            };
        }
        let mut inline = [0; INLINE];
        inline[..length].copy_from_slice(bytes);
        Self { inline, block: None, start: 0, length }
    }

    fn new_block(bytes: &[u8], room: usize, is_secret: bool) -> Arc<Block> {
        let mut block = Block::with_room_for(room);
        Block::edit(&mut block, 0..bytes.len(), is_secret).copy_from_slice(bytes);
        block
    }

    /// A block is wiped by its last owner. This wipes what has no block.
    #[inline]
    pub(crate) fn wipe_inline(&mut self) {
        if self.block.is_none() {
            wipe(&mut self.inline);
        }
    }

    /// Where the provider keeps what it derives from this key, for as long as the key lives.
    #[inline]
    pub(crate) fn prepared(&self) -> Option<&Prepared> {
        let block = self.block.as_ref().filter(|_| self.length <= LONGEST_KEY)?;
        Some(block.prepared.get_or_init(Box::default))
    }

    /// Where this secret came from. A part of it, or an edit, has no known source.
    #[inline]
    pub(crate) fn source(&self) -> &Source {
        match self.block.as_ref().and_then(|block| block.source.as_ref()) {
            Some((range, source)) if *range == (self.start..self.start + self.length) => source,
            _ => &Source::Unknown,
        }
    }

    /// It takes effect on a secret that has a block to itself.
    pub(crate) fn set_source(&mut self, source: Source) {
        let range = self.start..self.start + self.length;
        if let Some(block) = self.block.as_mut().and_then(Arc::get_mut) {
            block.forget();
            block.secret_end = block.secret_end.max(range.end);
            block.source = Some((range, source));
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.block {
            Some(block) => &block.bytes[self.start..self.start + self.length],
            None => &self.inline[..self.length],
        }
    }

    /// Adds `extra` bytes, for the caller to write. `is_secret` speaks of the whole string.
    #[inline]
    pub(crate) fn grow(&mut self, extra: usize, is_secret: bool) -> &mut [u8] {
        let (old, new) = (self.length, self.length + extra);
        if self.block.is_none() && fits_inline(new, is_secret) {
            self.length = new;
            return &mut self.inline[old..new];
        }
        self.grow_in_block(extra, is_secret)
    }

    fn grow_in_block(&mut self, extra: usize, is_secret: bool) -> &mut [u8] {
        let (old, new) = (self.length, self.length + extra);
        self.length = new;
        let block = match &mut self.block {
            Some(block) => block,
            none => {
                let bytes = Block::edit(
                    none.insert(Block::with_room_for(new)),
                    0..new.max(INLINE),
                    is_secret,
                );
                bytes[..INLINE].copy_from_slice(&self.inline);
                wipe(&mut self.inline);
                return &mut bytes[old..new];
            }
        };
        if Arc::strong_count(block) > 1 || self.start + new > block.bytes.len() {
            let start = std::mem::take(&mut self.start);
            let copy = Self::new_block(&block.bytes[start..start + old], new, is_secret);
            Block::recycle(std::mem::replace(block, copy));
        }
        Block::edit(block, self.start + old..self.start + new, is_secret)
    }

    /// The two strings joined, if that lies inline. Short headers are thus put together in
    /// registers.
    #[inline(always)]
    pub(crate) fn joined_inline(&self, other: &Self, is_secret: bool) -> Option<Self> {
        let length =
            Some(self.length + other.length).filter(|length| fits_inline(*length, is_secret))?;
        let word = self.word()? | other.word()?.unbounded_shl(8 * self.length as u32);
        Some(Self { inline: word.to_le_bytes(), block: None, start: 0, length })
    }

    /// The bytes, to be overwritten with a secret of `kept` bytes, if nobody else can see them and
    /// that may stay here.
    #[cfg(any(feature = "fast", test))]
    #[inline]
    pub(crate) fn for_overwriting(&mut self, kept: usize) -> Option<&mut [u8]> {
        let block = self
            .block
            .as_mut()
            .filter(|block| kept > LONGEST_KEY && Arc::strong_count(block) == 1)?;
        Some(Block::edit(block, self.start..self.start + self.length, true))
    }

    /// Keeps only `part`, which lies within the string.
    #[inline(always)]
    pub(crate) fn narrow(&mut self, part: Range<usize>, is_secret: bool) {
        if part.len() == self.length {
            return;
        }
        let kept = self.start + part.start..self.start + part.end;
        let stays = self.block.as_mut().is_some_and(|block| {
            block.lends(part.len())
                && (block.secret_end == 0 || Self::wipe_around(block, self.start, &kept))
        });
        if stays {
            (self.start, self.length) = (kept.start, kept.len());
        } else {
            *self = self.part(part, is_secret);
        }
    }

    /// Wipes the secret that begins at `start`, but for `kept`. False if the block has another
    /// owner, who needs it.
    #[inline]
    fn wipe_around(block: &mut Arc<Block>, start: usize, kept: &Range<usize>) -> bool {
        let Some(block) = Arc::get_mut(block) else { return false };
        let end = block.secret_end.max(kept.end);
        wipe(&mut block.bytes[start..kept.start]);
        wipe(&mut block.bytes[kept.end..end]);
        block.secret_end = kept.end;
        true
    }

    /// The same bytes, for a public string.
    pub(crate) fn released(&self) -> Self {
        Self::copy_of(self.bytes(), false)
    }

    /// The same bytes, for a secret string. They are wiped with it, unless a public string shares
    /// them.
    #[inline]
    pub(crate) fn hidden(mut self) -> Self {
        if let Some(block) = self.block.as_mut().and_then(Arc::get_mut) {
            block.secret_end = self.start + self.length;
        }
        self
    }

    /// `part` lies within the string.
    #[inline]
    pub(crate) fn part(&self, part: Range<usize>, is_secret: bool) -> Self {
        let (start, length) = (self.start + part.start, part.len());
        let Some(block) = &self.block else {
            return Self::of_word(
                u128::from_le_bytes(self.inline).unbounded_shr(8 * part.start as u32),
                length,
            );
        };
        if block.secret_end == 0 && block.lends(length) {
            return Self { inline: [0; INLINE], block: Some(block.clone()), start, length };
        }
        match block.bytes[start..].first_chunk() {
            Some(window) if fits_inline(length, is_secret) => {
                Self::of_word(u128::from_le_bytes(*window), length)
            }
            _ => Self::copy_of(&block.bytes[start..start + length], is_secret),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recycled_block_holds_no_secret() {
        drop(Buffer::copy_of(&[7; 300], true));
        assert_eq!(Buffer::default().grow(300, false), [0; 300]);

        let mut opened = Buffer::copy_of(&[1; 300], false);
        opened.for_overwriting(284).unwrap().fill(7);
        drop(opened);
        assert_eq!(Buffer::default().grow(300, false), [0; 300]);
    }

    fn memory_behind(buffer: &Buffer) -> &[u8] {
        buffer.block.as_ref().map_or(&buffer.inline, |block| &block.bytes)
    }

    #[test]
    fn no_part_of_a_message_keeps_the_key_beside_it() {
        const KEY: u8 = 0xee;
        let message = || Buffer::copy_of(&[&[KEY; 32][..], &[1; 200], &[KEY; 32]].concat(), true);
        let (whole, mut alone) = (message(), message());
        let mut shared = whole.clone();
        shared.narrow(32..232, true);
        alone.narrow(32..232, true);
        for body in [whole.part(32..232, true), alone.released(), shared, alone] {
            assert_eq!(body.bytes(), [1; 200]);
            assert!(!memory_behind(&body).contains(&KEY));
        }
        assert_eq!(whole.bytes(), message().bytes());
    }

    #[test]
    fn bytes_that_were_hidden_are_wiped() {
        drop(Buffer::copy_of(&[7; 300], false).hidden());
        assert_eq!(Buffer::default().grow(300, false), [0; 300]);
    }

    #[test]
    fn a_short_datagram_does_not_keep_the_buffer_that_it_was_read_into() {
        for (length, room) in [(65, 128), (1420, 2048), (16_384, 65_536)] {
            let mut datagram = Buffer::default();
            datagram.grow(65_536, false);
            assert_eq!(memory_behind(&datagram.part(0..length, false)).len(), room);
            datagram.narrow(0..length, false);
            assert_eq!(memory_behind(&datagram).len(), room);
        }
    }

    #[test]
    fn what_was_derived_from_a_key_goes_when_the_key_changes() {
        let is_prepared = |buffer: &Buffer| {
            buffer.block.as_ref().is_some_and(|block| block.prepared.get().is_some())
        };
        for is_secret in [false, true] {
            let key = || {
                Some(Buffer::copy_of(&[7; 32], is_secret))
                    .filter(|key| key.prepared().is_some())
                    .unwrap()
            };
            let (mut longer, mut shorter) = (key(), key());
            longer.grow(1, is_secret);
            shorter.narrow(0..31, is_secret);
            assert!(is_prepared(&key().clone()));
            assert!(![longer, shorter, key().part(1..32, is_secret)].iter().any(is_prepared));
            drop(key());
            assert!(!is_prepared(&Buffer::copy_of(&[8; 32], is_secret)));
        }
        assert!(Buffer::copy_of(&[7; 16], true).prepared().is_some());
    }

    #[test]
    fn writing_leaves_other_views_alone() {
        let whole = Buffer::copy_of(&[1; 200], false);
        let mut front = whole.part(0..100, false);
        assert!(front.for_overwriting(84).is_none());
        front.grow(50, false).fill(2);
        assert_eq!(whole.bytes(), [1; 200]);
        assert_eq!(front.bytes(), [[1; 50], [1; 50], [2; 50]].concat());
    }

    #[test]
    fn any_series_of_operations_agrees_with_vectors() {
        let mut state = 1u64;
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as usize % limit
        };
        let mut held = vec![(Buffer::default(), Vec::new()); 6];
        for _ in 0..50_000 {
            let (place, is_secret) = (below(held.len()), below(2) == 0);
            let (other, theirs) = held[below(held.len())].clone();
            let longest = [5, 18, 70, 300][below(4)];
            let fresh: Vec<u8> = (0..below(longest)).map(|_| below(256) as u8).collect();
            let mut within = |length: usize| {
                let start = below(length + 1);
                start..start + below(length - start + 1)
            };
            let (buffer, bytes) = &mut held[place];
            let (of_ours, of_theirs) = (within(bytes.len()), within(theirs.len()));
            match below(5) {
                0 => (*buffer, *bytes) = (Buffer::copy_of(&fresh, is_secret), fresh),
                1 => {
                    (*buffer, *bytes) =
                        (other.part(of_theirs.clone(), is_secret), theirs[of_theirs].to_vec())
                }
                2 => {
                    buffer.narrow(of_ours.clone(), is_secret);
                    *bytes = bytes[of_ours].to_vec();
                }
                3 => {
                    match buffer.joined_inline(&other, is_secret) {
                        Some(joined) => *buffer = joined,
                        None => buffer.grow(other.len(), is_secret).copy_from_slice(other.bytes()),
                    }
                    bytes.extend(theirs);
                }
                _ => {
                    buffer.grow(fresh.len(), is_secret).copy_from_slice(&fresh);
                    bytes.extend(fresh);
                }
            }
            for (buffer, bytes) in &held {
                assert_eq!(buffer.bytes(), bytes);
                assert!(
                    memory_behind(buffer).len()
                        <= (MOST_SLACK * bytes.len()).max(1 << SMALLEST_CLASS)
                );
                assert!(
                    buffer.block.is_some()
                        || buffer.inline[bytes.len()..].iter().all(|byte| *byte == 0)
                );
            }
        }
    }
}
