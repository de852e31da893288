use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// Hashes to nothing, so that moving a declaration keeps its key in the proof cache.
/// Use ordered maps for keys that hold spans.
impl Hash for Span {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
