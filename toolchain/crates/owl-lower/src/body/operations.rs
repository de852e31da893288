//! Cryptographic operations. Every operand may be secret; a ciphertext is public, and any other
//! result is secret unless it is an operand that was public already.

use owl_diagnostics::{Code, Diagnostic};
use owl_resolve::ir::{Atomic, Counter, Kind, LengthConstant, Operation, Pattern, PlainOperation};

use super::{Body, Bounds, Value};
use crate::ir::{Effect, Format, Primitive, Term};
use crate::operators::Operand;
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
        match operation {
            Operation::Plain(operation) => self.plain(*operation, operands),
            Operation::Binding { operation, .. } => match *operation {},
            Operation::AeadEnc { counter, pattern } => self.seal(counter, pattern, operands),
            Operation::Kdf { slice: row, .. } => self.derive(&row.kinds, row.pick, operands),
        }
    }

    fn plain(&mut self, operation: PlainOperation, operands: &'a [Atomic]) -> Lowering<Value> {
        use PlainOperation::*;
        match operation {
            AEnc => self.randomised(Primitive::Encrypt, AEAD_NONCE, operands),
            PkEnc => self.randomised(Primitive::PkEncrypt, PKE_COINS, operands),
            ADec => self.decrypt(Effect::Decrypt, operands),
            PkDec => self.decrypt(Effect::PkDecrypt, operands),
            AeadDec => self.unseal(operands),
            Mac => self.tag(Primitive::Mac, LengthConstant::MacLen, operands),
            Sign => self.tag(Primitive::Sign, LengthConstant::Signature, operands),
            MacVerify => self.check(Effect::CheckMac, operands),
            Verify => self.check(Effect::CheckSignature, operands),
        }
    }

    /// The first operands of a primitive, whose keys have passed [`Self::require_keys`].
    pub(super) fn keyed<const N: usize>(
        &mut self,
        primitive: Primitive,
        operands: &'a [Atomic],
    ) -> Lowering<[Value; N]> {
        let strings = self.strings(operands)?;
        self.require_keys(primitive, &strings)?;
        Ok(strings)
    }

    /// Refuses a key on which the primitive always fails, or fails in a way that tells a secret.
    pub(super) fn require_keys<'v>(
        &self,
        primitive: Primitive,
        operands: impl IntoIterator<Item = &'v Value>,
    ) -> Lowering<()> {
        for (role, operand) in primitive.description().operands.iter().zip(operands) {
            if let Operand::Key(length) = role {
                self.require_key(operand, *length)?;
            }
        }
        Ok(())
    }

    fn tag(
        &mut self,
        primitive: Primitive,
        length: LengthConstant,
        operands: &'a [Atomic],
    ) -> Lowering<Value> {
        let term = primitive.of(terms(self.keyed::<2>(primitive, operands)?));
        Ok(Value::new(term, Format::sized(true, self.cx.unit.suite.size(length))))
    }

    fn derive(&mut self, row: &[Kind], pick: usize, operands: &'a [Atomic]) -> Lowering<Value> {
        let suite = self.cx.unit.suite;
        let size = |kinds: &[Kind]| kinds.iter().map(|kind| suite.size(kind.length())).sum();
        let [salt, ikm, info] = terms(self.strings(operands)?);
        self.require_derivable(size(row))?;
        let mut term = Primitive::Kdf.of([salt, ikm, info, Term::Int(size(row))]);
        let length = size(&row[pick..=pick]);
        if row.len() > 1 {
            let whole = self.settled("row", Value::new(term, Format::SECRET));
            term = slice(&whole, size(&row[..pick]), length).term;
        }
        Ok(Value::new(term, Format::sized(true, length)))
    }

    fn decrypt(&mut self, effect: Effect, operands: &'a [Atomic]) -> Lowering<Value> {
        self.strings::<2>(operands).map(|operands| self.open(effect, terms(operands)))
    }

    fn unseal(&mut self, operands: &'a [Atomic]) -> Lowering<Value> {
        let [key, mut sealed, mut aad, nonce] = self.strings(operands)?;
        if self.padding() > 0 {
            let padded = self.settled("ciphertext", sealed);
            aad = Value::concat(vec![slice(&padded, 0, self.padding()), aad]);
            sealed = slice(&padded, self.padding(), u64::MAX);
        }
        self.with_one_spelling(&key.term.clone(), nonce, |body, nonce| {
            body.open(Effect::Unseal, terms([key, nonce, aad, sealed]))
        })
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
        coins: u64,
        operands: &'a [Atomic],
    ) -> Lowering<Value> {
        let [key, message] = self.keyed(primitive, operands)?;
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
        let [key, message, mut aad] = self.keyed(Primitive::Seal, operands)?;
        let bounds = message.length().plus(Bounds::exactly(AEAD_TAG));
        let key = self.settled("key", key);
        let count = self.count_for_key(counter, &key)?;
        let count = self.settled("nonce", count);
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
