//! Cryptographic operations. Every operand may be secret; a ciphertext is public, and any other
//! result is secret unless it is an operand that was public already.

use owl_diagnostics::{Code, Diagnostic};
use owl_resolve::ir::{Atomic, Counter, Kind, LengthConstant, Operation, Pattern, PlainOperation};

use super::{Body, Bounds, Value};
use crate::ir::{Effect, Format, Primitive, Term};
use crate::{AEAD_NONCE, AEAD_TAG, Lowering, PKE_COINS};

fn terms<const N: usize>(values: [Value; N]) -> [Term; N] {
    values.map(|value| value.term)
}

fn slice(value: &Value, from: u64, count: u64) -> Value {
    let term = Primitive::Slice.of([value.term.clone(), Term::Int(from), Term::Int(count)]);
    Value::new(term, Format::Bytes { secret: value.is_secret_bytes(), length: None })
}

impl<'a> Body<'_, 'a> {
    pub(super) fn operation(
        &mut self,
        operation: &'a Operation,
        operands: &'a [Atomic],
    ) -> Lowering<Value> {
        let suite = self.cx.unit.suite;
        let secret = |term, size| Value::new(term, Format::sized(true, suite.size(size)));
        Ok(match operation {
            Operation::Plain(PlainOperation::AEnc) => {
                self.randomised(Primitive::Encrypt, LengthConstant::EncKey, AEAD_NONCE, operands)?
            }
            Operation::Plain(PlainOperation::PkEnc) => {
                self.randomised(Primitive::PkEncrypt, LengthConstant::PkePk, PKE_COINS, operands)?
            }
            Operation::Binding { operation, .. } => match *operation {},
            Operation::AeadEnc { counter, pattern } => self.seal(counter, pattern, operands)?,
            Operation::Plain(PlainOperation::ADec) => self
                .strings::<2>(operands)
                .map(|operands| self.open(Effect::Decrypt, terms(operands)))?,
            Operation::Plain(PlainOperation::PkDec) => self
                .strings::<2>(operands)
                .map(|operands| self.open(Effect::PkDecrypt, terms(operands)))?,
            Operation::Plain(PlainOperation::AeadDec) => {
                let [key, mut sealed, mut aad, nonce] = self.strings(operands)?;
                if self.padding() > 0 {
                    let padded = self.settled("ciphertext", sealed);
                    aad = Value::concat(vec![slice(&padded, 0, self.padding()), aad]);
                    sealed = slice(&padded, self.padding(), u64::MAX);
                }
                self.with_one_spelling(&key.term.clone(), nonce, |body, nonce| {
                    body.open(Effect::Unseal, terms([key, nonce, aad, sealed]))
                })?
            }
            Operation::Plain(PlainOperation::Mac) => secret(
                Primitive::Mac.of(terms(self.keyed::<2>(LengthConstant::MacKey, operands)?)),
                LengthConstant::MacLen,
            ),
            Operation::Plain(PlainOperation::Sign) => secret(
                Primitive::Sign.of(terms(self.keyed::<2>(LengthConstant::SigKey, operands)?)),
                LengthConstant::Signature,
            ),
            Operation::Plain(PlainOperation::MacVerify) => {
                self.check(Effect::CheckMac, operands)?
            }
            Operation::Plain(PlainOperation::Verify) => {
                self.check(Effect::CheckSignature, operands)?
            }
            Operation::Kdf { slice: row, .. } => {
                let size =
                    |kinds: &[Kind]| kinds.iter().map(|kind| suite.size(kind.length())).sum();
                let [salt, ikm, info] = terms(self.strings(operands)?);
                self.require_derivable(size(&row.kinds))?;
                let whole = Value::new(
                    Primitive::Kdf.of([salt, ikm, info, Term::Int(size(&row.kinds))]),
                    Format::SECRET,
                );
                let length = row.kinds[row.pick].length();
                match row.kinds.len() {
                    1 => secret(whole.term, length),
                    _ => secret(
                        slice(
                            &self.settled("row", whole),
                            size(&row.kinds[..row.pick]),
                            suite.size(length),
                        )
                        .term,
                        length,
                    ),
                }
            }
        })
    }

    /// The operands, of which the first is a key that the primitive fails without.
    fn keyed<const N: usize>(
        &mut self,
        kind: LengthConstant,
        operands: &'a [Atomic],
    ) -> Lowering<[Value; N]> {
        let strings = self.strings(operands)?;
        self.require_key(&strings[0], kind)?;
        Ok(strings)
    }

    fn open(&mut self, effect: Effect, operands: impl Into<Vec<Term>>) -> Value {
        self.effect("opened", effect, operands, Format::SECRET.option())
    }

    fn check(&mut self, effect: Effect, operands: &'a [Atomic]) -> Lowering<Value> {
        let [key, message, tag] = self.strings(operands)?;
        let answer = message.format.clone().option();
        Ok(self.effect("checked", effect, terms([key, message, tag]), answer))
    }

    fn randomised(
        &mut self,
        primitive: Primitive,
        kind: LengthConstant,
        coins: u64,
        operands: &'a [Atomic],
    ) -> Lowering<Value> {
        let [key, message] = self.keyed(kind, operands)?;
        let bounds = message.length().plus(Bounds::exactly(coins + AEAD_TAG));
        let length =
            message.format.length().and_then(|length| length.checked_add(coins + AEAD_TAG));
        let coins = self.effect("coins", Effect::Draw, [Term::Int(coins)], Format::SECRET);
        Ok(Value::new(
            primitive.of(terms([key, message, coins])),
            Format::Bytes { secret: false, length },
        )
        .within(bounds))
    }

    /// The zeros in front of a counter's ciphertext that make it as long as one of `aenc`. They are
    /// authenticated.
    fn padding(&self) -> u64 {
        self.cx.cipher_overhead - AEAD_TAG
    }

    fn seal(
        &mut self,
        counter: &Counter,
        pattern: &'a Pattern,
        operands: &'a [Atomic],
    ) -> Lowering<Value> {
        let [key, message, mut aad] = self.keyed(LengthConstant::EncKey, operands)?;
        let bounds = message.length().plus(Bounds::exactly(AEAD_TAG));
        let key = self.settled("key", key);
        let count = self.count_for_key(counter, &key)?;
        self.bind(pattern.counter, count);
        let nonce = self.atomic(&pattern.nonce).and_then(|nonce| self.bytes(nonce))?;
        if nonce.format.length().is_none_or(|length| length > AEAD_NONCE) {
            let message = format!(
                "this nonce may be longer than the cipher's {AEAD_NONCE} bytes, or vary in length"
            );
            let problem = Diagnostic::undecided(Code::NonceDoesNotFit, self.span, message);
            return Err(Box::new(
                problem.with_help("build it from values whose types fix their lengths"),
            ));
        }
        let zeros = (self.padding() > 0).then(|| Value::literal(vec![0; self.padding() as usize]));
        aad = Value::concat(zeros.clone().into_iter().chain([aad]).collect());
        let length = message.format.length().and_then(|length| length.checked_add(AEAD_TAG));
        let sealed = Value::new(
            Primitive::Seal.of(terms([key, nonce, aad, message])),
            Format::Bytes { secret: false, length },
        );
        Ok(Value::concat(zeros.into_iter().chain([sealed.within(bounds)]).collect()))
    }
}
