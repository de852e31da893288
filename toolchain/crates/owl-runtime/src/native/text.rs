//! Public and secret byte strings.

use std::fmt;
use std::ops::Deref;

use subtle::ConstantTimeEq;

use super::buffer::Buffer;
use super::origin;
use crate::{Counter, Data};

/// Bytes that the adversary may know. Cloning does not copy a long string.
#[derive(Clone, Default)]
pub struct Public(pub(crate) Buffer);

/// Bytes that only a primitive or a proved release can look at. They are wiped when the last handle
/// is dropped.
#[derive(Clone, Default)]
pub struct Secret(pub(crate) Buffer);

impl Drop for Secret {
    #[inline]
    fn drop(&mut self) {
        self.0.wipe_inline();
    }
}

/// [`Public`] or [`Secret`].
#[allow(private_bounds, reason = "only this crate may look inside")]
pub trait Text: Data + Clone + Inspect {}

impl Text for Public {}
impl Text for Secret {}

pub(crate) trait Inspect: Sized {
    const IS_SECRET: bool;

    fn new(buffer: Buffer) -> Self;
    fn buffer(&self) -> &Buffer;
    fn buffer_mut(&mut self) -> &mut Buffer;

    #[inline]
    fn bytes(&self) -> &[u8] {
        self.buffer().bytes()
    }

    #[inline]
    fn grow(&mut self, extra: usize) -> &mut [u8] {
        self.buffer_mut().grow(extra, Self::IS_SECRET)
    }

    #[inline]
    fn copy_of(bytes: &[u8]) -> Self {
        Self::new(Buffer::copy_of(bytes, Self::IS_SECRET))
    }

    /// A string of `length` bytes, which `write` fills.
    #[inline]
    fn written<E>(
        length: usize,
        write: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut text = Self::new(Buffer::default());
        write(text.grow(length))?;
        Ok(text)
    }
}

macro_rules! text {
    ($name:ident, $is_secret:literal) => {
        impl Inspect for $name {
            const IS_SECRET: bool = $is_secret;

            #[inline]
            fn new(buffer: Buffer) -> Self {
                Self(buffer)
            }

            #[inline]
            fn buffer(&self) -> &Buffer {
                &self.0
            }

            #[inline]
            fn buffer_mut(&mut self) -> &mut Buffer {
                &mut self.0
            }
        }

        impl From<&[u8]> for $name {
            #[inline]
            fn from(bytes: &[u8]) -> Self {
                Self::copy_of(bytes)
            }
        }

        impl<const N: usize> From<&[u8; N]> for $name {
            #[inline]
            fn from(bytes: &[u8; N]) -> Self {
                Self::copy_of(bytes)
            }
        }

        impl $name {
            /// Lends `read` a recycled buffer of `room` bytes, and keeps as many as it says that it
            /// wrote.
            pub fn read<E>(
                room: usize,
                read: impl FnOnce(&mut [u8]) -> Result<usize, E>,
            ) -> Result<Self, E> {
                let mut text = Self::default();
                let length = read(text.grow(room))?;
                text.0.narrow(0..length.min(room), $is_secret);
                Ok(text)
            }
        }
    };
}

text!(Public, false);
text!(Secret, true);

impl Secret {
    /// Lengths are public.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no bytes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl From<Public> for Secret {
    #[inline]
    fn from(public: Public) -> Self {
        Self(public.0.hidden())
    }
}

impl Deref for Public {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.0.bytes()
    }
}

impl PartialEq for Public {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self.0.word(), other.0.word()) {
            (Some(ours), Some(theirs)) => ours == theirs && self.0.len() == other.0.len(),
            _ => **self == **other,
        }
    }
}

impl Eq for Public {}

impl fmt::Debug for Public {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("0x")?;
        self.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<{} secret bytes>", self.len())
    }
}

#[inline]
pub(crate) fn counter_bytes(encoding: Counter, count: u64) -> Public {
    match encoding {
        Counter::Little64 => Public::from(&count.to_le_bytes()),
        Counter::Big96 => Public::from(&u128::from(count).to_be_bytes()[4..]),
    }
}

pub(crate) fn secret_equal(a: &[u8], b: &[u8]) -> Secret {
    Secret::from(&[a.ct_eq(b).unwrap_u8()])
}

#[inline(always)]
pub(crate) fn concat<T: Text>(a: T, b: &T) -> T {
    #[inline(never)]
    fn appended<T: Text>(mut a: T, b: &T) -> T {
        let origin = if T::IS_SECRET { origin::latest(&[a.buffer(), b.buffer()]) } else { None };
        a.grow(b.buffer().len()).copy_from_slice(b.bytes());
        origin::with_origin(a, origin)
    }
    match a.buffer().joined_inline(b.buffer(), T::IS_SECRET) {
        Some(joined) => T::new(joined),
        None => appended(a, b),
    }
}

pub(crate) fn xor<T: Text>(a: &T, b: &T) -> T {
    let (a, b) = (a.bytes(), b.bytes());
    let mut result = T::new(Buffer::default());
    for ((out, a), b) in result.grow(a.len().min(b.len())).iter_mut().zip(a).zip(b) {
        *out = a ^ b;
    }
    result
}

pub(crate) fn slice<T: Text>(x: &T, from: u64, count: u64) -> T {
    let clamp = |offset: u64| offset.min(x.buffer().len() as u64) as usize;
    let part =
        T::new(x.buffer().part(clamp(from)..clamp(from.saturating_add(count)), T::IS_SECRET));
    // The only slices that become keys are those of a KDF's output, each of which depends on all
    // its inputs.
    origin::derived(part, &[x.buffer()])
}

#[inline(always)]
pub(crate) fn split<T: Text>(mut x: T, n: u64) -> Option<(T, T)> {
    let length = x.buffer().len();
    let n = usize::try_from(n).ok().filter(|n| *n <= length)?;
    let front = T::new(x.buffer().part(0..n, T::IS_SECRET));
    x.buffer_mut().narrow(n..length, T::IS_SECRET);
    Some((front, x))
}
