//! How structs, enums and options lie in their bytes. The checker's proofs and the compiler's
//! codecs both rest on these answers, so they cannot disagree.
//!
//! A [`Layout`] describes one level of a format. Its parts are whatever the caller has for them,
//! such as a type or a compiled format, and the caller says what it knows of each part's length.
//!
//! ```
//! use owl_layout::{Content, Layout, Size};
//!
//! // struct header { version : Const(0x0a00), id : Data<adv> |2|, body : Data<adv> }
//! let header = Layout::Struct(vec![
//!     Content::Constant(vec![0x0a, 0x00]),
//!     Content::Stored(Size::Bytes(2)),
//!     Content::Stored(Size::Open),
//! ]);
//! assert_eq!(header.measure(|size| *size), Size::Open);
//! assert_eq!(header.unreadable_field(|size| *size), None);
//! ```

#![warn(missing_docs)]

mod size;
mod tags;

pub use size::{Measure, Size};
pub use tags::{MOST_CASES, NONE, SOME, TAG_LENGTH, places, tag_at};

/// What a field, or the payload of a case, holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content<Part> {
    /// A ghost, a unit or an absent payload. It is neither on the wire nor in memory.
    Erased,
    /// These bytes, which are on the wire and not in memory.
    Constant(Vec<u8>),
    /// A value, which is in both.
    Stored(Part),
}

impl<Part> Content<Part> {
    /// The part, if it exists in memory.
    pub fn stored(&self) -> Option<&Part> {
        if let Self::Stored(part) = self { Some(part) } else { None }
    }

    /// What is known of its length, given that of a stored part.
    pub fn measure<M: Measure>(&self, of_part: impl FnOnce(&Part) -> M) -> M {
        match self {
            Self::Erased => M::exactly(0),
            Self::Constant(bytes) => M::exactly(bytes.len() as u64),
            Self::Stored(part) => of_part(part),
        }
    }
}

/// One level of a wire format. There is no framing or padding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout<Part> {
    /// The fields end to end, as they are declared.
    Struct(Vec<Content<Part>>),
    /// A tag, and then the payload of its case. The payloads are in the order of their [`places`].
    Enum(Vec<Content<Part>>),
    /// The tag 0 for false, or 1 for true.
    Bool,
}

impl<Part> Layout<Part> {
    /// An option is the enum of the cases `None` and `Some`.
    pub fn option(payload: Part) -> Self {
        Self::Enum(vec![Content::Erased, Content::Stored(payload)])
    }

    /// The fields, or the payloads.
    pub fn contents(&self) -> &[Content<Part>] {
        match self {
            Self::Struct(contents) | Self::Enum(contents) => contents,
            Self::Bool => &[Content::Erased, Content::Erased],
        }
    }

    /// The same layout, with what `convert` gives for each stored part.
    pub fn map<Other>(&self, mut convert: impl FnMut(&Part) -> Other) -> Layout<Other> {
        let contents = self.contents().iter().map(|content| match content {
            Content::Erased => Content::Erased,
            Content::Constant(bytes) => Content::Constant(bytes.clone()),
            Content::Stored(part) => Content::Stored(convert(part)),
        });
        match self {
            Self::Struct(_) => Layout::Struct(contents.collect()),
            Self::Enum(_) => Layout::Enum(contents.collect()),
            Self::Bool => Layout::Bool,
        }
    }

    /// The parts that exist in memory.
    pub fn stored(&self) -> impl Iterator<Item = &Part> {
        self.contents().iter().filter_map(Content::stored)
    }

    /// The tag and the payload of each case. A struct has none.
    ///
    /// # Panics
    ///
    /// If there are over [`MOST_CASES`].
    pub fn cases(&self) -> Vec<(u8, &Content<Part>)> {
        let tags: Vec<u8> = match self {
            Self::Struct(_) => Vec::new(),
            Self::Enum(payloads) => (0..payloads.len()).map(tag_at).collect(),
            Self::Bool => vec![0, 1],
        };
        tags.into_iter().zip(self.contents()).collect()
    }

    /// What is known of the length of every encoding, given that of each stored part.
    pub fn measure<M: Measure>(&self, mut of_part: impl FnMut(&Part) -> M) -> M {
        let lengths: Vec<M> = self.contents().iter().map(|it| it.measure(&mut of_part)).collect();
        match self {
            Self::Struct(_) => lengths.into_iter().fold(M::exactly(0), M::then),
            Self::Enum(_) | Self::Bool => M::exactly(TAG_LENGTH).then(M::of_choice(&lengths)),
        }
    }

    /// The first field that a reader cannot find the end of, and that another follows. Without one,
    /// a single pass from the front parses this level.
    pub fn unreadable_field(&self, size_of: impl FnMut(&Part) -> Size) -> Option<usize> {
        let mut fields = self.fields_on_the_wire(size_of);
        let (open, _) = fields.find(|(_, size)| *size == Size::Open)?;
        fields.next().map(|_| open)
    }

    /// Two fields whose boundary the bytes do not determine, so that different values may have one
    /// encoding. Without them the bytes determine the fields: each marks its own end, up to one
    /// that need not, and those after that one can be counted off from the back.
    pub fn ambiguous_fields(&self, size_of: impl FnMut(&Part) -> Size) -> Option<[usize; 2]> {
        let mut fields = self.fields_on_the_wire(size_of);
        let (open, _) = fields.find(|(_, size)| *size == Size::Open)?;
        fields.find(|(_, size)| !size.is_fixed()).map(|(varying, _)| [open, varying])
    }

    /// Each with its position among the declared fields.
    fn fields_on_the_wire(
        &self,
        mut size_of: impl FnMut(&Part) -> Size,
    ) -> impl Iterator<Item = (usize, Size)> {
        let fields = match self {
            Self::Struct(fields) => &fields[..],
            Self::Enum(_) | Self::Bool => &[],
        };
        let present = fields.iter().enumerate().filter(|(_, it)| !matches!(it, Content::Erased));
        present.map(move |(position, field)| (position, field.measure(&mut size_of)))
    }
}
