//! Conversions between formats, and with them every release of a value.

use owl_diagnostics::{Code, Diagnostic};

use super::{Body, Bounds};
use crate::ir::{Branch, Case, Codec, Content, Effect, End, Format, Head, Primitive, Term};
use crate::{Lowering, not_supported};

#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub term: Term,
    pub format: Format,
    /// The checker proved it public here, whatever its format.
    pub may_release: bool,
    pub bounds: Bounds,
}

impl Value {
    pub const UNIT: Self = Self::new(Term::Unit, Format::Unit);

    pub const fn new(term: Term, format: Format) -> Self {
        Self { term, format, may_release: false, bounds: Bounds::UNKNOWN }
    }

    pub fn literal(bytes: Vec<u8>) -> Self {
        let format = Format::sized(false, bytes.len() as u64);
        Self::new(Term::Bytes(bytes), format)
    }

    pub fn none() -> Self {
        Self::new(Head::Case(Case::NONE).of([]), Format::Never.option())
    }

    pub fn some(self) -> Self {
        let bounds = Bounds::UNKNOWN.public_if(self.bounds.is_public);
        Self {
            term: Head::Case(Case::SOME).of([self.term]),
            format: self.format.option(),
            bounds,
            ..self
        }
    }

    pub fn released_if(self, may_release: bool) -> Self {
        Self { may_release, ..self }
    }

    pub fn within(self, bounds: Bounds) -> Self {
        Self { bounds, ..self }
    }

    pub fn is_secret_bytes(&self) -> bool {
        matches!(self.format, Format::Bytes { secret: true, .. })
    }

    /// These bytes as secret ones.
    pub fn hidden(self) -> Self {
        let format = Format::Bytes { secret: true, length: self.format.length() };
        Self {
            term: if self.is_secret_bytes() { self.term } else { Head::Hide.of([self.term]) },
            format,
            ..self
        }
    }

    /// Two strings, both secret if either is.
    pub fn alike(self, other: Self) -> [Self; 2] {
        if self.is_secret_bytes() || other.is_secret_bytes() {
            [self.hidden(), other.hidden()]
        } else {
            [self, other]
        }
    }

    pub fn concat(strings: Vec<Self>) -> Self {
        let whole = strings.into_iter().reduce(|a, b| match (&a.term, &b.term) {
            (Term::Bytes(a), Term::Bytes(b)) => Self::literal([&a[..], b].concat()),
            _ => a.followed_by(b),
        });
        whole.unwrap_or(Self::literal(Vec::new()))
    }

    /// Keeps two constants apart.
    pub fn followed_by(self, other: Self) -> Self {
        let length =
            self.format.length().zip(other.format.length()).and_then(|(a, b)| a.checked_add(b));
        let bounds = self.length().plus(other.length());
        let [a, b] = self.alike(other);
        let format = Format::Bytes { secret: a.is_secret_bytes(), length };
        Self::new(Primitive::Concat.of([a.term, b.term]), format).within(bounds)
    }
}

impl Body<'_, '_> {
    /// The value's encoding, which is secret if any part is.
    pub fn bytes(&mut self, value: Value) -> Lowering<Value> {
        let (may_release, length) = (value.may_release, self.length_of(&value));
        let encoded = match value.format {
            Format::Bytes { .. } => value,
            Format::Unit | Format::Never => Value::literal(Vec::new()),
            Format::Bool => {
                Value::new(Primitive::BoolBytes.of([value.term]), Format::sized(false, 1))
            }
            Format::Int => {
                let bytes =
                    Value::new(Primitive::IntBytes.of([value.term]), Format::sized(false, 8));
                if value.bounds.is_public { bytes } else { bytes.hidden() }
            }
            Format::Option(_) | Format::Named(_) => {
                let value = self.settled("record", value);
                let encode = self.cx.wire_codec(Codec::Encode, &value.format, false, self.span)?;
                self.require_fit(&value)?;
                Value::new(
                    Head::Apply(encode).of([value.term]),
                    self.cx.unit.functions[encode.0].result.clone(),
                )
            }
            Format::Pair(_) | Format::Address => {
                return not_supported(self.span, "an endpoint is not data");
            }
        };
        Ok(encoded.released_if(may_release).within(length))
    }

    pub fn require_fit(&mut self, value: &Value) -> Lowering<()> {
        if let Some(test) = self.fits(value)? {
            self.effect("fits", Effect::Require, [test], Format::Unit);
        }
        Ok(())
    }

    /// The value as public bytes. This is the only place that emits `Effect::Release`.
    pub fn public(&mut self, value: Value) -> Lowering<Value> {
        let value = self.bytes(value)?;
        let format = Format::Bytes { secret: false, length: value.format.length() };
        match value.term {
            _ if !value.is_secret_bytes() => Ok(value),
            term if value.may_release => {
                Ok(self.effect("released", Effect::Release, [term], format).within(value.bounds))
            }
            _ => {
                let message = "this value must be public at run time, and the checker did not \
                               prove that it always is";
                let problem = Diagnostic::undecided(Code::UnprovedRelease, self.span, message);
                Err(Box::new(problem.with_help(
                    "bind it with `let x : Data<adv> = … in` where it is known to be public",
                )))
            }
        }
    }

    /// Whether `convert` needs nothing but the evidence at hand. It is for operands that the
    /// checker lets be ill typed.
    pub fn converts_safely(&self, from: &Format, may_release: bool, to: &Format) -> bool {
        match (from, to) {
            (Format::Never, _) | (_, Format::Bytes { secret: true, .. }) => true,
            (_, Format::Bytes { .. }) => may_release || !self.cx.is_secret(from),
            (Format::Option(from), Format::Option(to)) => {
                self.converts_safely(from, may_release, to)
            }
            _ => from == to,
        }
    }

    /// The checker has shown that the value has a type whose format is `to`.
    pub fn convert(&mut self, value: Value, to: &Format) -> Lowering<Value> {
        let may_release = value.may_release;
        let term = match (&value.format, to) {
            (from, to) if self.cx.unit.rust_type(from) == self.cx.unit.rust_type(to) => value.term,
            (_, Format::Unit | Format::Never) => Term::Unit,
            (_, Format::Bytes { secret: true, .. }) => self.bytes(value)?.hidden().term,
            (_, Format::Bytes { secret: false, .. }) => self.public(value)?.term,
            (_, Format::Bool) => {
                Primitive::Equal.of([self.public(value)?.term, Term::Bytes(vec![1])])
            }
            (Format::Option(from), Format::Option(payload)) => {
                self.convert_option(value.clone(), from, payload)?
            }
            (_, Format::Option(_) | Format::Named(_)) => {
                let decoded = self.decode(value, to)?;
                self.effect("accepted", Effect::Accept, [decoded.term], to.clone()).term
            }
            (_, Format::Int | Format::Pair(_) | Format::Address) => {
                return not_supported(
                    self.span,
                    "arithmetic needs integers, and this is a byte string",
                );
            }
        };
        Ok(Value::new(term, to.clone()).released_if(may_release))
    }

    fn convert_option(&mut self, option: Value, from: &Format, to: &Format) -> Lowering<Term> {
        let may_release = option.may_release;
        let some = |body: &mut Self, payload: Value| {
            body.convert(payload.released_if(may_release), to).map(Value::some)
        };
        match option.term {
            _ if *from == Format::Never => Ok(Value::none().term),
            Term::Compound(Head::Case(_), mut payload) => match payload.pop() {
                Some(payload) => Ok(some(self, Value::new(payload, from.clone()))?.term),
                None => Ok(Value::none().term),
            },
            subject => {
                let span = self.span;
                let arms = vec![
                    self.arm(Case::NONE, &Content::Erased, |_, _| {
                        Ok(End::Return(span, Value::none()))
                    })?,
                    self.arm(Case::SOME, &Content::Stored(from.clone()), |body, payload| {
                        Ok(End::Return(span, some(body, payload)?))
                    })?,
                ];
                Ok(self.joined(End::Branch(Branch { span, subject, arms }))?.term)
            }
        }
    }

    /// An option of `format`, decoded from the value's bytes.
    pub fn decode(&mut self, value: Value, format: &Format) -> Lowering<Value> {
        let input = if value.may_release { self.public(value)? } else { self.bytes(value)? };
        let decoder =
            self.cx.wire_codec(Codec::Decode, format, input.is_secret_bytes(), self.span)?;
        Ok(self.run_decoder(decoder, input.term))
    }
}
