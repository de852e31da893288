//! The tags of enums and options.

/// The bytes in a tag.
pub const TAG_LENGTH: u64 = 1;

/// The most cases that have a tag, since none has the tag 0.
pub const MOST_CASES: usize = u8::MAX as usize;

/// The place of an option's `None`.
pub const NONE: usize = 0;

/// The place of an option's `Some`.
pub const SOME: usize = 1;

/// The place of each case, from 0, when the names are sorted by code point. The order in which
/// cases are declared does not reach the wire.
pub fn places<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    let names = Vec::from_iter(names);
    let mut sorted = names.clone();
    sorted.sort_unstable();
    names.iter().map(|name| sorted.partition_point(|other| other < name)).collect()
}

/// The tag of the case at this place.
///
/// # Panics
///
/// Unless the place is below [`MOST_CASES`].
pub const fn tag_at(place: usize) -> u8 {
    assert!(place < MOST_CASES, "a tag is one byte");
    place as u8 + 1
}
