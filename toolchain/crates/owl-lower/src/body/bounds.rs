//! Operations that can fail. A failure stops the def, for all to see, so it must not depend on a
//! secret; and one that is certain is a mistake in the program.
//!
//! The runtime fails on the length of a key or of a field, on an integer's overflow, and on a KDF's
//! output length: each is checked here. Its other failures depend on values that were released
//! first (constant fields, group elements), on public state (counters, sessions), or on a string of
//! 2 GiB, which is taken as running out of memory.

use std::ops::RangeInclusive;

use owl_diagnostics::{Code, Diagnostic, Span, count};
use owl_layout::{Measure, Size};
use owl_resolve::ir::LengthConstant;

use super::{Body, Value};
use crate::ir::{Content, Format};
use crate::{Hash, Lowering, Mac};

/// No address space holds a longer string.
const LONGEST: u64 = 1 << 57;

/// What is known of a value's length or, for an integer, of the integer itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    least: u64,
    most: u64,
    pub is_public: bool,
}

impl Bounds {
    pub const UNKNOWN: Self = Self { least: 0, most: u64::MAX, is_public: false };

    pub fn exactly(number: u64) -> Self {
        Self { least: number, most: number, is_public: true }
    }

    /// Of the encodings of a format that has neither fields nor cases.
    pub fn of_leaf(format: &Format, size: Size) -> Self {
        let open = || Value { format: format.clone(), ..Value::UNIT }.length();
        size.bytes().map_or_else(open, Self::exactly)
    }

    pub fn public_if(self, is_public: bool) -> Self {
        Self { is_public: self.is_public || is_public, ..self }
    }

    /// `operation` must not fall as either operand grows.
    pub fn combined(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        let (least, most) = (operation(self.least, other.least), operation(self.most, other.most));
        Self { least, most, is_public: self.is_public && other.is_public }
    }

    pub fn plus(self, other: Self) -> Self {
        self.combined(other, u64::saturating_add)
    }

    pub fn either(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), ..self.combined(other, u64::max) }
    }

    /// As a number that code computes with. A value may lack the length that its format has, so
    /// that is no upper bound.
    pub fn measured(self) -> Self {
        Self { most: LONGEST, ..self }
    }

    fn in_words(self) -> String {
        match (self.least, self.most) {
            (least, most) if least == most => count(least as usize, "byte"),
            (least, LONGEST..) => format!("at least {}", count(least as usize, "byte")),
            (least, most) => format!("{least} to {most} bytes"),
        }
    }
}

impl Measure for Bounds {
    fn exactly(bytes: u64) -> Self {
        Bounds::exactly(bytes)
    }

    fn then(self, next: Self) -> Self {
        self.plus(next)
    }

    fn of_choice(choices: &[Self]) -> Self {
        choices.iter().copied().reduce(Self::either).unwrap_or(Self::UNKNOWN)
    }
}

impl Value {
    /// Of a string. A length that its format has is public even where the value lacks it: see
    /// `Context::conditional`.
    pub fn length(&self) -> Bounds {
        let own = Bounds { most: self.bounds.most.min(LONGEST), ..self.bounds };
        self.format.length().map_or(own.public_if(!self.is_secret_bytes()), Bounds::exactly)
    }
}

fn always_fails(span: Span, message: String) -> Diagnostic {
    Diagnostic::error(Code::AlwaysFails, span, message)
}

fn fails_on_a_secret(span: Span, message: String) -> Diagnostic {
    Diagnostic::error(Code::FailsOnASecret, span, message)
        .with_note("a def that fails sends nothing more, and the adversary sees that")
}

impl Body<'_, '_> {
    /// Of the value's encoding.
    pub(super) fn length_of(&self, value: &Value) -> Bounds {
        match value.format {
            Format::Bytes { .. } => value.length(),
            _ => self.cx.summary(&value.format).lengths.public_if(value.bounds.is_public),
        }
    }

    /// Dead code may hold any mistake. It is stopped before it touches a secret.
    fn refuse_if(&self, is_wrong: bool, problem: impl FnOnce() -> Diagnostic) -> Lowering<()> {
        if is_wrong && self.is_reached { Err(Box::new(problem())) } else { Ok(()) }
    }

    /// For a key, or a group element, that a primitive takes.
    pub(super) fn require_key(&self, key: &Value, kind: LengthConstant) -> Lowering<()> {
        let suite = self.cx.unit.suite;
        let allowed = match kind {
            LengthConstant::MacKey if suite.mac == Mac::Blake2s128 => 0..=suite.size(kind),
            LengthConstant::MacKey => return Ok(()),
            _ => suite.size(kind)..=suite.size(kind),
        };
        let what = if kind == LengthConstant::Group { "the group element" } else { "the key" };
        self.require_within(key.length(), allowed, what, self.span)
    }

    fn require_within(
        &self,
        found: Bounds,
        allowed: RangeInclusive<u64>,
        what: &str,
        span: Span,
    ) -> Lowering<()> {
        let (least, most) = allowed.into_inner();
        let needed =
            || format!("{what} must have {}", Bounds { least, most, is_public: true }.in_words());
        self.refuse_if(found.most < least || found.least > most, || {
            always_fails(span, format!("{}, and this has {}", needed(), found.in_words()))
        })?;
        self.refuse_if(!found.is_public, || {
            fails_on_a_secret(span, format!("{}, and the length of this is secret", needed()))
                .with_help(
                    "give it a type whose length is public, such as `Data<[k]> |32|`, or hash it",
                )
        })
    }

    /// For a field or payload, whose length is tested when the whole is encoded. So no struct or
    /// enum in memory holds a string on which that test could tell a secret.
    pub(super) fn require_room(
        &self,
        part: &Value,
        content: &Content,
        what: &str,
        span: Span,
    ) -> Lowering<()> {
        let (mut found, mut declared) = match content {
            Content::Erased => return Ok(()),
            Content::Constant(bytes) => (part.clone(), &Format::sized(false, bytes.len() as u64)),
            Content::Stored(format) => (part.clone(), format),
        };
        while let (Format::Option(from), Format::Option(to)) = (&found.format, declared) {
            (found.format, declared) = ((**from).clone(), to);
        }
        match declared.length().filter(|_| found.format != Format::Never) {
            Some(length) => {
                self.require_within(self.length_of(&found), length..=length, what, span)
            }
            None => Ok(()),
        }
    }

    /// The bounds of a sum or product.
    pub(super) fn require_no_overflow(
        &self,
        [a, b]: [Bounds; 2],
        operation: fn(u64, u64) -> Option<u64>,
    ) -> Lowering<Bounds> {
        let (least, most) = (operation(a.least, b.least), operation(a.most, b.most));
        let is_public = a.is_public && b.is_public;
        self.refuse_if(least.is_none(), || {
            always_fails(self.span, "this integer never fits in 64 bits".into())
        })?;
        self.refuse_if(most.is_none() && !is_public, || {
            fails_on_a_secret(
                self.span,
                "whether this integer fits in 64 bits depends on a secret length".into(),
            )
        })?;
        Ok(Bounds { least: least.unwrap_or(0), most: most.unwrap_or(u64::MAX), is_public })
    }

    pub(super) fn require_derivable(&self, length: u64) -> Lowering<()> {
        // HKDF gives up to 255 blocks.
        let most = 255 * if self.cx.unit.suite.kdf == Hash::Sha512 { 64 } else { 32 };
        self.refuse_if(length > most, || {
            always_fails(
                self.span,
                format!("this row has {length} bytes, and the suite's KDF gives at most {most}"),
            )
        })
    }
}
