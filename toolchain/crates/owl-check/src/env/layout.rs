//! How the values of a struct or enum lie in their bytes. `rules/types/layouts.rs` works it out.

use serde::Serialize;

/// What is known of the length of a type's encodings, at all indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Size {
    Bytes(u64),
    /// One length throughout a run, which the checker cannot work out.
    Fixed,
    /// Whoever has read the earlier fields can tell where it ends.
    Delimited,
    Open,
}

/// How a struct's fields relate to its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Split {
    /// The bytes determine them.
    Determined,
    /// The value is more than its bytes: it has ghost parts, or fields that the program projects
    /// and the bytes do not determine. It has the label `ghost`, so running code never compares
    /// it.
    Hidden,
    /// The bytes do not determine them, and the logic knows only the bytes.
    Unknown,
}

/// Of a struct.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Layout {
    pub size: Size,
    /// Whether values whose real fields differ may have the same bytes.
    pub is_ambiguous: bool,
    pub split: Split,
}

impl Size {
    pub fn is_fixed(self) -> bool {
        matches!(self, Self::Bytes(_) | Self::Fixed)
    }

    /// Of two, one after the other.
    pub fn then(self, next: Self) -> Self {
        match (self, next) {
            (Self::Bytes(first), Self::Bytes(second)) => {
                first.checked_add(second).map_or(Self::Fixed, Self::Bytes)
            }
            (Self::Open, _) | (_, Self::Open) => Self::Open,
            (Self::Delimited, _) | (_, Self::Delimited) => Self::Delimited,
            _ => Self::Fixed,
        }
    }

    /// Of one among several, where the reader knows which.
    pub fn of_choice(sizes: &[Self]) -> Self {
        match sizes {
            [first @ Self::Bytes(_), rest @ ..] if rest.iter().all(|size| size == first) => *first,
            _ if sizes.contains(&Self::Open) => Self::Open,
            _ => Self::Delimited,
        }
    }
}
