use std::hash::{Hash, Hasher};

/// A position in a [`SourceMap`](crate::SourceMap).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset just past the last.
    pub end: u32,
}

/// Hashes to nothing, so that moving a declaration keeps its key in the proof cache.
/// Use ordered maps for keys that hold spans.
impl Hash for Span {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
