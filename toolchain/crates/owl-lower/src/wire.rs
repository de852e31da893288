//! The layouts of formats, and how the codecs of a wide struct are divided.

use std::ops::Range;

use owl_layout::{Layout, Measure, Size};

use crate::ir::{Content, Field, Format, Shape, TypeId, Unit};

/// A struct with more fields on the wire is cut into sections of this many. No codec then has over
/// 17 pieces, so each nests little in Rust and costs a verifier a bounded amount.
const FIELDS_IN_A_SECTION: usize = 16;

/// What a codec writes or reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A value of this format.
    Whole(Format),
    /// Some fields of a struct, by their declared positions. Their values are held as nested pairs.
    Section(TypeId, Range<usize>),
}

/// What the codec of a struct or a section handles in one step.
#[derive(Clone, Debug)]
pub enum Piece {
    /// A field that is not erased.
    Field(Field),
    /// A [`Subject::Section`], which has codecs of its own.
    Section(Subject),
}

/// `(a, (b, c))`. One part stands alone, and no parts give `None`.
pub fn nested_pairs<T>(parts: Vec<T>, pair: impl Fn(T, T) -> T) -> Option<T> {
    parts.into_iter().rev().reduce(|later, part| pair(part, later))
}

impl Shape {
    /// How it lies on the wire.
    pub fn layout(&self) -> Layout<Format> {
        match self {
            Self::Struct(fields) => {
                Layout::Struct(fields.iter().map(|field| field.content.clone()).collect())
            }
            Self::Enum(variants) => {
                Layout::Enum(variants.iter().map(|variant| variant.content.clone()).collect())
            }
        }
    }
}

impl Unit {
    /// `None` for a format that has neither fields nor cases.
    pub fn layout(&self, format: &Format) -> Option<Layout<Format>> {
        match format {
            Format::Named(id) => Some(self.types[id.0].shape.layout()),
            Format::Option(payload) => Some(Layout::option((**payload).clone())),
            Format::Bool => Some(Layout::Bool),
            Format::Unit | Format::Never | Format::Int | Format::Bytes { .. } => None,
            Format::Pair(_) | Format::Address => None,
        }
    }

    /// Of the encodings of a format.
    pub fn size(&self, format: &Format) -> Size {
        match format {
            Format::Named(id) => self.types[id.0].size,
            Format::Option(payload) => Layout::option(&**payload).measure(|it| self.size(it)),
            Format::Bool => Layout::<Size>::Bool.measure(|size| *size),
            Format::Unit | Format::Never => Size::exactly(0),
            Format::Int => Size::exactly(size_of::<u64>() as u64),
            Format::Bytes { length, .. } => length.map_or(Size::Open, Size::exactly),
            Format::Pair(_) | Format::Address => Size::Open,
        }
    }

    /// The declared fields of a struct or a section.
    pub fn fields_in(&self, subject: &Subject) -> Option<&[Field]> {
        let (Subject::Whole(Format::Named(id)) | Subject::Section(id, _)) = subject else {
            return None;
        };
        let Shape::Struct(fields) = &self.types[id.0].shape else { return None };
        Some(match subject {
            Subject::Whole(_) => fields,
            Subject::Section(_, range) => &fields[range.clone()],
        })
    }

    /// The formats of the values that a subject is made of.
    pub fn formats_in<'a>(&'a self, subject: &'a Subject) -> Vec<&'a Format> {
        match subject {
            Subject::Whole(format) => vec![format],
            Subject::Section(..) => {
                let fields = self.fields_in(subject).into_iter().flatten();
                fields.filter_map(|field| field.content.stored()).collect()
            }
        }
    }

    /// The format of the value that a subject's codecs take and give.
    pub fn held_as(&self, subject: &Subject) -> Format {
        let formats = self.formats_in(subject).into_iter().cloned().collect();
        nested_pairs(formats, |a, b| Format::Pair(Box::new([a, b]))).unwrap_or(Format::Unit)
    }

    /// What the names of a subject's codecs and lemmas are made from.
    pub fn title(&self, subject: &Subject) -> String {
        match subject {
            Subject::Whole(format) => self.rust_type(format),
            Subject::Section(id, range) => {
                format!("{} fields {} to {}", self.types[id.0].name, range.start + 1, range.end)
            }
        }
    }

    /// The pieces of a struct or a section, in their order on the wire.
    ///
    /// The last field is in no section. So a section of a struct that can be decoded marks its own
    /// end, and a ciphertext that ends a message is still written straight into it.
    pub fn pieces(&self, subject: &Subject) -> Option<Vec<Piece>> {
        let fields = self.fields_in(subject)?;
        let present = (0..fields.len()).filter(|at| fields[*at].content != Content::Erased);
        let present = Vec::from_iter(present);
        let field = |at: &usize| Piece::Field(fields[*at].clone());
        Some(match (subject, &present[..]) {
            (Subject::Whole(Format::Named(id)), [earlier @ .., last])
                if present.len() > FIELDS_IN_A_SECTION =>
            {
                let piece = |run: &[usize]| match run {
                    [first, .., last] => Piece::Section(Subject::Section(*id, *first..last + 1)),
                    _ => field(&run[0]),
                };
                earlier.chunks(FIELDS_IN_A_SECTION).map(piece).chain([field(last)]).collect()
            }
            _ => present.iter().map(field).collect(),
        })
    }
}
