//! Truth with a third value. An attack needs a claim that is certainly false, and assumptions that
//! are certainly true.

use std::ops::Not;

/// In this order, conjunction is the least and disjunction the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    Unknown,
    True,
}

impl Truth {
    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::False { self } else { self.min(other()) }
    }

    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::True { self } else { self.max(other()) }
    }

    /// Stops at the first that is false.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::True;
        for part in parts {
            whole = whole.min(part);
            if whole == Self::False {
                break;
            }
        }
        whole
    }

    /// Stops at the first that is true.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(parts.into_iter().map(Not::not))
    }

    /// What holds whichever of the two is the case.
    pub fn agreed(self, other: Self) -> Self {
        if self == other { self } else { Self::Unknown }
    }

    pub fn is_true(self) -> bool {
        self == Self::True
    }

    pub fn is_false(self) -> bool {
        self == Self::False
    }
}

impl From<bool> for Truth {
    fn from(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::False => Self::True,
            Self::Unknown => Self::Unknown,
            Self::True => Self::False,
        }
    }
}
