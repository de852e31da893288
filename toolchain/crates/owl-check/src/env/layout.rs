//! What the logic may assume of a struct's bytes. `rules/types/layouts.rs` works it out.

use owl_layout::Size;
use serde::Serialize;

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

/// What a struct's layout comes to, at all indices.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Encoding {
    /// What is known of its length.
    pub size: Size,
    /// Whether values whose real fields differ may have the same bytes.
    pub is_ambiguous: bool,
    /// How its fields relate to its bytes.
    pub split: Split,
}
