//! Encoders and decoders, as straight-line functions of the lowered form.
//!
//! Each handles one level of a format, and calls the codecs of its parts. So a verifier can take
//! those at their specifications, and looks at each once.
//!
//! The decoder of secret bytes releases tags, constants and the fields that are declared public.
//! The checker allows decoding only where the bytes are of that very type, or else are public
//! altogether.

use owl_diagnostics::Span;
use owl_layout::TAG_LENGTH;

use crate::Lowering;
use crate::body::{Body, Value};
use crate::context::Context;
use crate::ir::{
    Arm, Block, Branch, Case, Codec, Content, End, Format, FunctionId, Head, Piece, Primitive,
    Product, Role, Subject, Term, nested_pairs,
};

/// The codec, its subject, and whether it reads secret bytes.
pub(crate) type Key = (Codec, Subject, bool);

impl Context<'_> {
    /// Makes every codec of a format that goes on the wire, since its laws speak of them together.
    pub fn wire_codec(
        &mut self,
        codec: Codec,
        format: &Format,
        on_secret: bool,
        span: Span,
    ) -> Lowering<FunctionId> {
        let whole = Subject::Whole(format.clone());
        if codec == Codec::Decode {
            self.require_decodable(format, span)?;
        }
        self.require_injective(format, span)?;
        if self.is_decodable(format) {
            self.codec(Codec::Encode, &whole, false, span)?;
            self.codec(Codec::Decode, &whole, false, span)?;
            if self.has_lengths(format) {
                self.codec(Codec::Fits, &whole, false, span)?;
            }
        }
        self.codec(codec, &whole, on_secret, span)
    }

    /// Makes one codec, after those that it calls.
    fn codec(
        &mut self,
        codec: Codec,
        subject: &Subject,
        on_secret: bool,
        used_at: Span,
    ) -> Lowering<FunctionId> {
        let key = (codec, subject.clone(), on_secret);
        if let Some(id) = self.codecs.get(&key) {
            return Ok(*id);
        }
        let span = match subject {
            Subject::Whole(Format::Named(id)) | Subject::Section(id, _) => {
                self.decls.program.member(self.unit.types[id.0].member).span
            }
            Subject::Whole(_) => used_at,
        };
        let role = match on_secret {
            true => Role::SecretDecoder(self.codec(codec, subject, false, span)?),
            false => Role::Codec(codec, subject.clone()),
        };
        let (qualifier, title) = (if on_secret { "secret" } else { "" }, self.unit.title(subject));
        let name = self.unit.taken.snake(&format!("{codec:?} {qualifier} {title}"));
        let (held, input) =
            (self.unit.held_as(subject), Format::Bytes { secret: on_secret, length: None });
        let (param, result) = match codec {
            Codec::Fits => (held, Format::Bool),
            Codec::Encode => {
                let secret = self.unit.formats_in(subject).iter().any(|it| self.is_secret(it));
                (held, Format::Bytes { secret, length: None })
            }
            Codec::Parse => (input.clone(), Format::Pair(Box::new([held, input])).option()),
            Codec::Decode => (input, held.option()),
        };
        let mut body = Body::for_codec(self, span);
        let param = body.param(
            if matches!(codec, Codec::Fits | Codec::Encode) { "value" } else { "bytes" },
            param,
        );
        let end = match codec {
            Codec::Fits => body.each_shape(subject, param, Body::all_fit)?,
            Codec::Encode => {
                body.each_shape(subject, param, |body, parts| body.encode_all(parts, &result))?
            }
            Codec::Parse => body.parse_whole(subject, param)?,
            Codec::Decode => body.decode_whole(subject, param)?,
        };
        let function = body.finish(name, role, result, end);
        let id = self.add_function(function)?;
        self.codecs.insert(key, id);
        Ok(id)
    }
}

/// What an encoder writes in one step.
enum Part {
    Value(Value),
    /// With the values of its fields.
    Section(Subject, Term),
}

/// The value of a section whose stored fields have these values.
fn section_of(fields: Vec<Term>) -> Term {
    nested_pairs(fields, |a, b| Head::Product(Product::Pair).of([a, b])).unwrap_or(Term::Unit)
}

/// What follows once a part has been read: it is given the part and the remaining bytes.
type Next<'n, 'c, 'a> = &'n mut dyn FnMut(&mut Body<'c, 'a>, Term, Value) -> Lowering<End>;

impl<'c, 'a> Body<'c, 'a> {
    fn returning(&self, term: Term) -> End {
        End::Return(self.span, term)
    }

    fn refusing(&self) -> Block {
        Block { statements: Vec::new(), end: self.returning(Head::Case(Case::NONE).of([])) }
    }

    /// The values of a section's stored fields.
    fn unpack_section(&mut self, section: &Subject, mut later: Value) -> Vec<Value> {
        let fields = self.cx.unit.fields_in(section).into_iter().flatten();
        let stored = fields.filter(|field| field.content.stored().is_some());
        let names = Vec::from_iter(stored.map(|field| field.name.clone()));
        let mut values = Vec::new();
        for (position, pair) in names.windows(2).enumerate() {
            let is_last = position + 2 == names.len();
            let hints = [&*pair[0], if is_last { &pair[1] } else { "later" }];
            let [first, second] = self.unpack_pair(later, hints);
            values.push(first);
            later = second;
        }
        values.extend(names.last().map(|_| later));
        values
    }

    /// The parts of a struct or a section.
    fn parts(&mut self, subject: &Subject, pieces: Vec<Piece>, value: Value) -> Vec<Part> {
        let mut stored = match subject {
            Subject::Section(..) => self.unpack_section(subject, value),
            Subject::Whole(format) => {
                let declared = self.cx.contents(format).into_iter().zip(self.unpack(value));
                declared.filter_map(|(content, value)| content.stored().map(|_| value)).collect()
            }
        }
        .into_iter();
        let part = |piece| match piece {
            Piece::Field(field) => Part::Value(match field.content {
                Content::Constant(bytes) => Value::literal(bytes),
                Content::Stored(_) => stored.next().expect("each stored field has a value"),
                Content::Erased => Value::UNIT,
            }),
            Piece::Section(section) => {
                let fields = stored.by_ref().take(self.cx.unit.formats_in(&section).len());
                Part::Section(section, section_of(fields.map(|field| field.term).collect()))
            }
        };
        pieces.into_iter().map(part).collect()
    }

    /// Gives `finish` the parts of `value` as they lie on the wire: a struct's pieces, or each
    /// case's tag and payload.
    fn each_shape(
        &mut self,
        subject: &Subject,
        value: Value,
        finish: impl Fn(&mut Self, Vec<Part>) -> Lowering<Term>,
    ) -> Lowering<End> {
        if let Some(pieces) = self.cx.unit.pieces(subject) {
            let parts = self.parts(subject, pieces, value);
            return finish(self, parts).map(|term| self.returning(term));
        }
        let Some(cases) = self.cx.cases(&value.format) else {
            return finish(self, vec![Part::Value(value)]).map(|term| self.returning(term));
        };
        let arms = cases.into_iter().map(|(case, variant)| {
            self.arm(case, &variant.content, |body, payload| {
                let parts = [Value::literal(vec![case.tag]), payload].map(Part::Value);
                finish(body, parts.into()).map(|term| body.returning(term))
            })
        });
        let arms = arms.collect::<Lowering<_>>()?;
        Ok(End::Branch(Branch { span: self.span, subject: value.term, arms }))
    }

    /// Calls the encoder or the length test of a subject.
    fn call_codec(&mut self, codec: Codec, subject: &Subject, value: Term) -> Lowering<Value> {
        let id = self.cx.codec(codec, subject, false, self.span)?;
        Ok(Value::new(Head::Apply(id).of([value]), self.cx.unit.functions[id.0].result.clone()))
    }

    /// The test that `value` has the lengths of its format, unless there is nothing to test.
    pub fn fits(&mut self, value: &Value) -> Lowering<Option<Term>> {
        let term = value.term.clone();
        Ok(match value.format.length() {
            _ if matches!(term, Term::Bytes(_)) || !self.cx.has_lengths(&value.format) => None,
            Some(length) => Some(Primitive::HasLength.of([term, Term::Int(length)])),
            None => Some(
                self.call_codec(Codec::Fits, &Subject::Whole(value.format.clone()), term)?.term,
            ),
        })
    }

    fn all_fit(&mut self, parts: Vec<Part>) -> Lowering<Term> {
        let mut tests = Vec::new();
        for part in parts {
            match part {
                Part::Value(value) => tests.extend(self.fits(&value)?),
                Part::Section(section, fields) => {
                    if self.cx.unit.formats_in(&section).iter().any(|it| self.cx.has_lengths(it)) {
                        tests.push(self.call_codec(Codec::Fits, &section, fields)?.term);
                    }
                }
            }
        }
        Ok(tests.into_iter().reduce(|a, b| Primitive::Both.of([a, b])).unwrap_or(Term::Bool(true)))
    }

    fn encode_all(&mut self, parts: Vec<Part>, result: &Format) -> Lowering<Term> {
        let parts = parts.into_iter().filter_map(|part| match part {
            Part::Section(section, fields) => {
                Some(self.call_codec(Codec::Encode, &section, fields))
            }
            Part::Value(value) => match value.format {
                Format::Unit | Format::Never => None,
                Format::Bytes { .. } | Format::Int | Format::Bool => Some(self.bytes(value)),
                format => Some(self.call_codec(Codec::Encode, &Subject::Whole(format), value.term)),
            },
        });
        // The decoder tests each constant alone, and Verus would not see that a longer one is made
        // of them.
        let whole = parts.collect::<Lowering<Vec<_>>>()?.into_iter().reduce(Value::followed_by);
        let whole = whole.unwrap_or(Value::literal(Vec::new()));
        Ok(if *result == Format::SECRET { whole.hidden().term } else { whole.term })
    }

    /// Calls a decoder, which for secret bytes is a tree of releases.
    pub fn run_decoder(&mut self, decoder: FunctionId, input: Term) -> Value {
        let function = &self.cx.unit.functions[decoder.0];
        let result = function.result.clone();
        match function.role {
            Role::SecretDecoder(_) => self.call_function("decoded", decoder, vec![input]),
            _ => Value::new(Head::Apply(decoder).of([input]), result),
        }
    }

    /// Goes on if `attempt` holds a part and the remaining bytes.
    fn then_split(&mut self, attempt: Value, hint: &str, next: Next<'_, 'c, 'a>) -> Lowering<End> {
        let Format::Option(pair) = attempt.format else { unreachable!("an attempt is an option") };
        let success = self.arm(Case::SOME, &Content::Stored(*pair), |body, pair| {
            let [part, rest] = body.unpack_pair(pair, [hint, "rest"]);
            next(body, part.term, rest)
        })?;
        let failure =
            Arm { case: Some((Case::NONE, None)), is_failure: false, body: self.refusing() };
        Ok(End::Branch(Branch {
            span: self.span,
            subject: attempt.term,
            arms: vec![failure, success],
        }))
    }

    fn when(&self, condition: Term, then: Block, otherwise: Block) -> End {
        let arms = [then, otherwise].map(|body| Arm { case: None, is_failure: false, body });
        End::Branch(Branch { span: self.span, subject: condition, arms: arms.into() })
    }

    /// Takes `length` bytes, or all of them, and makes them as secret as they are declared to be.
    fn read_bytes(
        &mut self,
        format: &Format,
        hint: &str,
        input: Value,
        next: Next<'_, 'c, 'a>,
    ) -> Lowering<End> {
        let source = input.format.clone();
        let mut declared = |body: &mut Self, part, rest| {
            let part = body.convert(Value::new(part, source.clone()).released_if(true), format)?;
            next(body, part.term, rest)
        };
        match format.length() {
            Some(length) => {
                let pair = Format::Pair(Box::new([source.clone(), source.clone()]));
                let attempt =
                    Value::new(Primitive::Split.of([input.term, Term::Int(length)]), pair.option());
                self.then_split(attempt, hint, &mut declared)
            }
            None => {
                let nothing = self.convert(Value::literal(Vec::new()), &source)?.term;
                declared(self, input.term, Value::new(nothing, source.clone()))
            }
        }
    }

    fn read(
        &mut self,
        content: &Content,
        hint: &str,
        input: Value,
        next: Next<'_, 'c, 'a>,
    ) -> Lowering<End> {
        match content {
            Content::Erased | Content::Stored(Format::Unit | Format::Never) => {
                next(self, Term::Unit, input)
            }
            Content::Constant(bytes) => self.read_bytes(
                &Format::sized(false, bytes.len() as u64),
                hint,
                input,
                &mut |body, part, rest| {
                    let then = body.block(|body| next(body, Term::Unit, rest))?;
                    Ok(body.when(
                        Primitive::Equal.of([part, Term::Bytes(bytes.clone())]),
                        then,
                        body.refusing(),
                    ))
                },
            ),
            Content::Stored(format @ Format::Bytes { .. }) => {
                self.read_bytes(format, hint, input, next)
            }
            Content::Stored(format) => {
                self.read_by_parser(&Subject::Whole(format.clone()), hint, input, next)
            }
        }
    }

    fn read_by_parser(
        &mut self,
        subject: &Subject,
        hint: &str,
        input: Value,
        next: Next<'_, 'c, 'a>,
    ) -> Lowering<End> {
        let on_secret = input.format == Format::SECRET;
        let parser = self.cx.codec(Codec::Parse, subject, on_secret, self.span)?;
        let attempt = self.run_decoder(parser, input.term);
        self.then_split(attempt, hint, next)
    }

    fn parsed(&self, value: Term, rest: Value) -> Lowering<End> {
        Ok(self.returning(
            Head::Case(Case::SOME).of([Head::Product(Product::Pair).of([value, rest.term])]),
        ))
    }

    /// Reads the pieces that `values` lacks, and then puts the subject together.
    fn read_pieces(
        &mut self,
        subject: &Subject,
        pieces: &[Piece],
        values: Vec<Term>,
        input: Value,
    ) -> Lowering<End> {
        let next = &mut |body: &mut Self, value, rest| {
            body.read_pieces(subject, pieces, [&values[..], &[value]].concat(), rest)
        };
        match pieces.get(values.len()) {
            Some(Piece::Field(field)) => self.read(&field.content, &field.name, input, next),
            Some(Piece::Section(section)) => self.read_by_parser(section, "fields", input, next),
            None => {
                let value = self.assembled(subject, pieces, values);
                self.parsed(value, input)
            }
        }
    }

    /// The struct or section whose pieces have these values.
    fn assembled(&mut self, subject: &Subject, pieces: &[Piece], values: Vec<Term>) -> Term {
        let mut stored = Vec::new();
        for (piece, value) in pieces.iter().zip(values) {
            match piece {
                Piece::Field(field) => stored.extend(field.content.stored().map(|_| value)),
                Piece::Section(section) => {
                    let value = Value::new(value, self.cx.unit.held_as(section));
                    stored
                        .extend(self.unpack_section(section, value).into_iter().map(|it| it.term));
                }
            }
        }
        match subject {
            Subject::Whole(Format::Named(id)) => Head::Product(Product::Struct(*id)).of(stored),
            _ => section_of(stored),
        }
    }

    fn parse_whole(&mut self, subject: &Subject, input: Value) -> Lowering<End> {
        if let Some(pieces) = self.cx.unit.pieces(subject) {
            return self.read_pieces(subject, &pieces, Vec::new(), input);
        }
        let format = self.cx.unit.held_as(subject);
        let layout = self.cx.unit.layout(&format).expect("a string is read with no parser");
        let value = |tag, payload: Option<Term>| match format {
            Format::Bool => Term::Bool(tag != 0),
            Format::Named(id) => Head::Case(Case { of: Some(id), tag }).of(Vec::from_iter(payload)),
            _ => Head::Case(Case { of: None, tag }).of(Vec::from_iter(payload)),
        };
        self.read_bytes(&Format::sized(false, TAG_LENGTH), "tag", input, &mut |body, tag, rest| {
            let mut choices = Vec::new();
            for (byte, content) in layout.cases() {
                let then = body.block(|body| {
                    body.read(content, "content", rest.clone(), &mut |body, part, rest| {
                        body.parsed(value(byte, content.stored().map(|_| part)), rest)
                    })
                })?;
                choices.push((byte, then));
            }
            let chain =
                choices.into_iter().rev().fold(body.refusing(), |otherwise, (byte, then)| {
                    let end = body.when(
                        Primitive::Equal.of([tag.clone(), Term::Bytes(vec![byte])]),
                        then,
                        otherwise,
                    );
                    Block { statements: Vec::new(), end }
                });
            Ok(chain.end)
        })
    }

    fn decode_whole(&mut self, subject: &Subject, input: Value) -> Lowering<End> {
        let whole = Content::Stored(self.cx.unit.held_as(subject));
        self.read(&whole, "value", input, &mut |body, value, rest| {
            let then = Block {
                statements: Vec::new(),
                end: body.returning(Head::Case(Case::SOME).of([value])),
            };
            Ok(body.when(Primitive::HasLength.of([rest.term, Term::Int(0)]), then, body.refusing()))
        })
    }
}
