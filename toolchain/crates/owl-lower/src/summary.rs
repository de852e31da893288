//! What holds of a format with all its parts. That of a struct or enum is worked out once, from
//! those of its parts, so no question walks down a deep type.

use owl_diagnostics::Span;
use owl_layout::Layout;

use crate::body::Bounds;
use crate::context::Context;
use crate::ir::{Format, Shape, TypeId};
use crate::{Lowering, not_supported};

#[derive(Clone, Copy)]
pub(crate) struct Summary {
    /// Some part is secret.
    pub is_secret: bool,
    /// Some string has a length, which must be tested before the whole is encoded.
    pub has_lengths: bool,
    /// Of every encoding.
    pub lengths: Bounds,
    /// Why there is no decoder, if there is none.
    unreadable: Option<Unreadable>,
    /// Two fields of a struct that the bytes do not tell apart.
    ambiguous: Option<(TypeId, [usize; 2])>,
}

#[derive(Clone, Copy)]
enum Unreadable {
    Integer,
    /// No decoder can tell where this field of the struct ends.
    Field(TypeId, usize),
}

impl Context<'_> {
    pub fn summary(&self, format: &Format) -> Summary {
        if let Format::Named(id) = format {
            return self.summaries[id.0];
        }
        match self.unit.layout(format) {
            Some(layout) => self.summary_of_parts(&layout),
            None => Summary {
                is_secret: matches!(format, Format::Bytes { secret: true, .. }),
                has_lengths: format.length().is_some(),
                lengths: Bounds::of_leaf(format, self.unit.size(format)),
                unreadable: (*format == Format::Int).then_some(Unreadable::Integer),
                ambiguous: None,
            },
        }
    }

    /// Of the type that is being declared as `id`.
    pub fn summarise(&self, id: TypeId, layout: &Layout<Format>) -> Summary {
        let (parts, size) = (self.summary_of_parts(layout), |part: &Format| self.unit.size(part));
        let unreadable = layout.unreadable_field(size).map(|field| Unreadable::Field(id, field));
        let ambiguous = layout.ambiguous_fields(size).map(|fields| (id, fields));
        Summary {
            unreadable: unreadable.or(parts.unreadable),
            ambiguous: ambiguous.or(parts.ambiguous),
            ..parts
        }
    }

    fn summary_of_parts(&self, layout: &Layout<Format>) -> Summary {
        let layout = layout.map(|part| self.summary(part));
        Summary {
            is_secret: layout.stored().any(|part| part.is_secret),
            has_lengths: layout.stored().any(|part| part.has_lengths),
            lengths: layout.measure(|part| part.lengths),
            unreadable: layout.stored().find_map(|part| part.unreadable),
            ambiguous: layout.stored().find_map(|part| part.ambiguous),
        }
    }

    pub fn is_secret(&self, format: &Format) -> bool {
        self.summary(format).is_secret
    }

    pub fn has_lengths(&self, format: &Format) -> bool {
        self.summary(format).has_lengths
    }

    pub fn is_decodable(&self, format: &Format) -> bool {
        self.summary(format).unreadable.is_none()
    }

    pub fn require_decodable(&self, format: &Format, span: Span) -> Lowering<()> {
        let reason = match self.summary(format).unreadable {
            None => return Ok(()),
            Some(Unreadable::Integer) => "an integer has no wire format".into(),
            Some(Unreadable::Field(id, field)) => {
                let (name, [field]) = self.spelled(id, [field]);
                format!("the field `{field}` of `{name}` has no fixed length, and is not last")
            }
        };
        not_supported(span, format!("this cannot be decoded: {reason}"))
    }

    /// Code compares bytes, and a receiver must split them as the sender did.
    pub fn require_injective(&self, format: &Format, span: Span) -> Lowering<()> {
        let Some((id, fields)) = self.summary(format).ambiguous else { return Ok(()) };
        let (name, [first, second]) = self.spelled(id, fields);
        let reason =
            format!("the fields `{first}` and `{second}` of `{name}` both have no fixed length");
        not_supported(span, format!("this cannot be encoded: {reason}"))
    }

    /// A struct and some of its fields, as the program names them.
    fn spelled<const N: usize>(&self, id: TypeId, positions: [usize; N]) -> (&str, [&str; N]) {
        let ty = &self.unit.types[id.0];
        let Shape::Struct(fields) = &ty.shape else { unreachable!("only a struct has fields") };
        (self.decls.path(ty.member), positions.map(|at| &*fields[at].owl_name))
    }
}
