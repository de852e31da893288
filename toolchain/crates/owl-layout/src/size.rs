//! What is known of lengths.

use serde::Serialize;

/// Knowledge of a length that can be carried from parts to their whole. [`Size`] is one kind, and
/// a range of numbers is another.
pub trait Measure: Copy {
    /// Of a string that has this many bytes.
    fn exactly(bytes: u64) -> Self;

    /// Of two strings, one after the other.
    fn then(self, next: Self) -> Self;

    /// Of one string among several, where the reader knows which.
    fn of_choice(choices: &[Self]) -> Self;
}

/// Whether the encodings of a format have one length, and if not, whether a reader can tell where
/// each ends. The compiler's lengths are numbers or open. The checker's may be symbolic too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Size {
    /// Always this many.
    Bytes(u64),
    /// One length throughout a run, whose number is not known.
    Fixed,
    /// Whoever has read the earlier fields can tell where it ends.
    Delimited,
    /// It takes all the bytes that remain.
    Open,
}

impl Size {
    /// Whether all encodings have one length.
    pub fn is_fixed(self) -> bool {
        matches!(self, Self::Bytes(_) | Self::Fixed)
    }

    /// That length, if it is a known number.
    pub fn bytes(self) -> Option<u64> {
        if let Self::Bytes(count) = self { Some(count) } else { None }
    }
}

impl Measure for Size {
    fn exactly(bytes: u64) -> Self {
        Self::Bytes(bytes)
    }

    fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::Bytes(first), Self::Bytes(second)) => {
                first.checked_add(second).map_or(Self::Fixed, Self::Bytes)
            }
            (Self::Open, _) | (_, Self::Open) => Self::Open,
            (Self::Delimited, _) | (_, Self::Delimited) => Self::Delimited,
            (Self::Fixed, _) | (_, Self::Fixed) => Self::Fixed,
        }
    }

    /// Two lengths that are only `Fixed` may differ, so only equal numbers stay fixed.
    fn of_choice(choices: &[Self]) -> Self {
        match choices {
            [first @ Self::Bytes(_), rest @ ..] if rest.iter().all(|size| size == first) => *first,
            _ if choices.contains(&Self::Open) => Self::Open,
            _ => Self::Delimited,
        }
    }
}
