//! Encoders and decoders, as straight-line functions of the lowered form.
//!
//! The decoder of secret bytes releases tags, constants and the fields that are declared public.
//! The checker allows decoding only where the bytes are of that very type, or else are public
//! altogether.

use owl_diagnostics::Span;

use crate::body::{Body, Value};
use crate::context::Context;
use crate::ir::{
    Arm, Block, Branch, Case, Codec, Content, End, Format, FunctionId, Head, Primitive, Product,
    Role, Term,
};
use crate::{Lowering, not_supported};

/// The codec, its format, and whether it reads secret bytes.
pub(crate) type Key = (Codec, Format, bool);

impl Context<'_> {
    /// Whether decoding takes all the bytes that remain.
    fn is_greedy(&self, format: &Format) -> bool {
        match format {
            Format::Bytes { length, .. } => length.is_none(),
            _ => self
                .contents(format)
                .iter()
                .filter_map(Content::stored)
                .any(|part| self.is_greedy(part)),
        }
    }

    pub fn has_lengths(&self, format: &Format) -> bool {
        format.length().is_some()
            || self
                .contents(format)
                .iter()
                .filter_map(Content::stored)
                .any(|part| self.has_lengths(part))
    }

    /// Why no decoder can tell where the parts end, if so.
    fn ambiguity(&self, format: &Format) -> Option<String> {
        if *format == Format::Int {
            return Some("an integer has no wire format".into());
        }
        if let Some((id, fields)) = self.fields(format) {
            let mut on_wire = fields
                .iter()
                .rev()
                .filter(|field| !matches!(field.content, Content::Erased))
                .skip(1);
            if let Some(field) = on_wire
                .find(|field| field.content.stored().is_some_and(|part| self.is_greedy(part)))
            {
                let name = self.decls.path(self.unit.types[id.0].member);
                return Some(format!(
                    "the field `{}` of `{name}` has no fixed length, and is not last",
                    field.owl_name
                ));
            }
        }
        self.contents(format)
            .iter()
            .filter_map(Content::stored)
            .find_map(|part| self.ambiguity(part))
    }

    fn has_one_size(&self, format: &Format) -> bool {
        let contents = self.contents(format);
        match format {
            Format::Bytes { length, .. } => length.is_some(),
            _ if self.cases(format).is_some() => {
                contents.iter().all(|it| matches!(it, Content::Erased))
            }
            _ => contents.iter().filter_map(Content::stored).all(|part| self.has_one_size(part)),
        }
    }

    /// Code compares bytes, and a receiver must split them as the sender did. So after a field of
    /// no fixed length, none may vary.
    pub fn require_injective(&self, format: &Format, span: Span) -> Lowering<()> {
        if let Some((id, fields)) = self.fields(format) {
            let mut stored =
                fields.iter().filter_map(|field| Some((&field.owl_name, field.content.stored()?)));
            let open = stored.find(|(_, part)| self.is_greedy(part));
            if let Some(((first, _), (second, _))) =
                open.zip(stored.find(|(_, part)| !self.has_one_size(part)))
            {
                let name = self.decls.path(self.unit.types[id.0].member);
                let reason = format!(
                    "the fields `{first}` and `{second}` of `{name}` both have no fixed length"
                );
                return not_supported(span, format!("this cannot be encoded: {reason}"));
            }
        }
        self.contents(format)
            .iter()
            .filter_map(Content::stored)
            .try_for_each(|it| self.require_injective(it, span))
    }

    /// Makes every codec of a format that goes on the wire, since its laws speak of them together.
    pub fn wire_codec(
        &mut self,
        codec: Codec,
        format: &Format,
        on_secret: bool,
        span: Span,
    ) -> Lowering<FunctionId> {
        match self.ambiguity(format) {
            Some(reason) if codec == Codec::Decode => {
                return not_supported(span, format!("this cannot be decoded: {reason}"));
            }
            Some(_) => self.require_injective(format, span)?,
            None => {
                self.codec(Codec::Encode, format, false, span)?;
                self.codec(Codec::Decode, format, false, span)?;
                if self.has_lengths(format) {
                    self.codec(Codec::Fits, format, false, span)?;
                }
            }
        }
        self.codec(codec, format, on_secret, span)
    }

    pub fn codec(
        &mut self,
        codec: Codec,
        format: &Format,
        on_secret: bool,
        used_at: Span,
    ) -> Lowering<FunctionId> {
        let key = (codec, format.clone(), on_secret);
        if let Some(id) = self.codecs.get(&key) {
            return Ok(*id);
        }
        let span = match format {
            Format::Named(id) => self.decls.program.member(self.unit.types[id.0].member).span,
            _ => used_at,
        };
        let role = match on_secret {
            true => Role::SecretDecoder(self.codec(codec, format, false, span)?),
            false => Role::Codec(codec, format.clone()),
        };
        let qualifier = if on_secret { "secret" } else { "" };
        let name = self
            .unit
            .taken
            .snake(&format!("{codec:?} {qualifier} {}", self.unit.rust_type(format)));
        let input = Format::Bytes { secret: on_secret, length: None };
        let (param, result) = match codec {
            Codec::Fits => (format.clone(), Format::Bool),
            Codec::Encode => {
                (format.clone(), Format::Bytes { secret: self.is_secret(format), length: None })
            }
            Codec::Parse => {
                (input.clone(), Format::Pair(Box::new([format.clone(), input])).option())
            }
            Codec::Decode => (input, format.clone().option()),
        };
        let mut body = Body::for_codec(self, span);
        let param = body.param(
            if matches!(codec, Codec::Fits | Codec::Encode) { "value" } else { "bytes" },
            param,
        );
        let end = match codec {
            Codec::Fits => body.each_shape(param, Body::all_fit)?,
            Codec::Encode => {
                body.each_shape(param, |body, parts| body.encode_all(parts, &result))?
            }
            Codec::Parse => body.parse_whole(format, param)?,
            Codec::Decode => body.decode_whole(format, param)?,
        };
        let function = body.finish(name, role, result, end);
        let id = self.add_function(function)?;
        self.codecs.insert(key, id);
        Ok(id)
    }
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

    /// Gives `finish` the parts of `value` as they lie on the wire: a struct's fields, or each
    /// case's tag and payload.
    fn each_shape(
        &mut self,
        value: Value,
        finish: impl Fn(&mut Self, Vec<Value>) -> Lowering<Term>,
    ) -> Lowering<End> {
        let Some(cases) = self.cx.cases(&value.format) else {
            let parts =
                if let Format::Named(_) = value.format { self.unpack(value) } else { vec![value] };
            let term = finish(self, parts)?;
            return Ok(self.returning(term));
        };
        let arms = cases.into_iter().map(|(case, variant)| {
            self.arm(case, &variant.content, |body, payload| {
                let term = finish(body, vec![Value::literal(vec![case.tag]), payload])?;
                Ok(body.returning(term))
            })
        });
        let arms = arms.collect::<Lowering<_>>()?;
        Ok(End::Branch(Branch { span: self.span, subject: value.term, arms }))
    }

    /// The test that `value` has the lengths of its format, unless there is nothing to test.
    pub fn fits(&mut self, value: &Value) -> Lowering<Option<Term>> {
        let term = value.term.clone();
        Ok(match value.format.length() {
            _ if matches!(term, Term::Bytes(_)) || !self.cx.has_lengths(&value.format) => None,
            Some(length) => Some(Primitive::HasLength.of([term, Term::Int(length)])),
            None => Some(
                Head::Apply(self.cx.codec(Codec::Fits, &value.format, false, self.span)?)
                    .of([term]),
            ),
        })
    }

    fn all_fit(&mut self, parts: Vec<Value>) -> Lowering<Term> {
        let tests = parts.iter().map(|part| self.fits(part)).collect::<Lowering<Vec<_>>>()?;
        Ok(tests
            .into_iter()
            .flatten()
            .reduce(|a, b| Primitive::Both.of([a, b]))
            .unwrap_or(Term::Bool(true)))
    }

    fn encode_all(&mut self, mut parts: Vec<Value>, result: &Format) -> Lowering<Term> {
        parts.retain(|part| !matches!(part.format, Format::Unit | Format::Never));
        let parts = parts.into_iter().map(|part| match part.format {
            Format::Bytes { .. } | Format::Int | Format::Bool => self.bytes(part),
            _ => {
                let encode = self.cx.codec(Codec::Encode, &part.format, false, self.span)?;
                Ok(Value::new(
                    Head::Apply(encode).of([part.term]),
                    self.cx.unit.functions[encode.0].result.clone(),
                ))
            }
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
                let parser = self.cx.codec(
                    Codec::Parse,
                    format,
                    input.format == Format::SECRET,
                    self.span,
                )?;
                let attempt = self.run_decoder(parser, input.term);
                self.then_split(attempt, hint, next)
            }
        }
    }

    fn parsed(&self, value: Term, rest: Value) -> Lowering<End> {
        Ok(self.returning(
            Head::Case(Case::SOME).of([Head::Product(Product::Pair).of([value, rest.term])]),
        ))
    }

    fn read_fields(
        &mut self,
        format: &Format,
        position: usize,
        stored: Vec<Term>,
        input: Value,
    ) -> Lowering<End> {
        let Some((id, fields)) = self.cx.fields(format) else {
            unreachable!("only a struct has fields")
        };
        let Some(field) = fields.get(position) else {
            return self.parsed(Head::Product(Product::Struct(id)).of(stored), input);
        };
        self.read(&field.content, &field.name, input, &mut |body, part, rest| {
            let stored =
                stored.iter().cloned().chain(field.content.stored().map(|_| part)).collect();
            body.read_fields(format, position + 1, stored, rest)
        })
    }

    fn parse_whole(&mut self, format: &Format, input: Value) -> Lowering<End> {
        if self.cx.fields(format).is_some() {
            return self.read_fields(format, 0, Vec::new(), input);
        }
        self.read_bytes(&Format::sized(false, 1), "tag", input, &mut |body, tag, rest| {
            let mut choices = Vec::new();
            for (case, variant) in body.cx.cases(format).unwrap_or_default() {
                let then = body.block(|body| {
                    body.read(&variant.content, "content", rest.clone(), &mut |body, part, rest| {
                        body.parsed(
                            Head::Case(case)
                                .of(Vec::from_iter(variant.content.stored().map(|_| part))),
                            rest,
                        )
                    })
                })?;
                choices.push((case.tag, then));
            }
            if *format == Format::Bool {
                for value in [false, true] {
                    choices.push((
                        value.into(),
                        body.block(|body| body.parsed(Term::Bool(value), rest.clone()))?,
                    ));
                }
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

    fn decode_whole(&mut self, format: &Format, input: Value) -> Lowering<End> {
        self.read(&Content::Stored(format.clone()), "value", input, &mut |body, value, rest| {
            let then = Block {
                statements: Vec::new(),
                end: body.returning(Head::Case(Case::SOME).of([value])),
            };
            Ok(body.when(Primitive::HasLength.of([rest.term, Term::Int(0)]), then, body.refusing()))
        })
    }
}
