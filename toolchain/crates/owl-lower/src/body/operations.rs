//! Cryptographic operations. Every operand may be secret; a ciphertext is public, and any other
//! result is secret unless it is an operand that was public already.

use owl_diagnostics::{Code, Diagnostic};
use owl_resolve::ir::{
    Atomic, BindingOperation, Counter, DeclKind, KeyKind, Kind, LengthConstant, MemberId, NameBody,
    Operation, Pattern, PlainOperation,
};

use super::{Body, Bounds, Value};
use crate::ir::{Effect, Format, Primitive, Term};
use crate::operators::{KEM_COINS, KEM_SECRET, Operand};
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
            Operation::Binding { operation, second } => {
                let [first, other] = match operation {
                    BindingOperation::KemEncaps => self.encapsulate(operands)?,
                };
                self.bind(*second, other);
                Ok(first)
            }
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
            KemDecaps => self.decapsulate(operands),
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

    /// The shared secret, and the ciphertext.
    fn encapsulate(&mut self, operands: &'a [Atomic]) -> Lowering<[Value; 2]> {
        let secret = self.shared_secret()?;
        let [key] = self.keyed(Primitive::KemEncapsulate, operands)?;
        // A misencoded key stops the def, for all to see.
        let key = self.public(key)?;
        let coins = self.effect("coins", Effect::Draw, [Term::Int(KEM_COINS)], Format::SECRET);
        let ciphertext =
            Format::sized(false, self.cx.unit.suite.size(LengthConstant::KemCipherLen));
        let both = Value::new(
            Primitive::KemEncapsulate.of(terms([key, coins])),
            Format::Pair(Box::new([secret, ciphertext])),
        );
        Ok(self.unpack_pair(both, ["shared", "capsule"]))
    }

    fn decapsulate(&mut self, operands: &'a [Atomic]) -> Lowering<Value> {
        let (secret, operands) = (self.shared_secret()?, self.strings::<2>(operands)?);
        Ok(self.effect("shared", Effect::KemDecapsulate, terms(operands), secret.option()))
    }

    /// The format of a KEM's secret. The proof gives each secret the length of its name type, so
    /// that must be the length which the KEM gives. A sender may not know whose key it has, and so
    /// could not stretch the secret to fit.
    fn shared_secret(&self) -> Lowering<Format> {
        let decls = &self.cx.decls;
        for (id, member) in (0..).map(MemberId).zip(&decls.program.members) {
            if let Some((KeyKind::Kem, key)) = member.secrets_of
                && let Some(DeclKind::Name { body: NameBody::Base { ty, .. }, .. }) =
                    decls.get(id).map(|decl| &decl.kind)
                && let Some(size) = decls.key_kind(ty).map(|(_, it)| self.cx.unit.suite.size(it))
                && size != KEM_SECRET
            {
                let message = format!(
                    "the shared secrets of `{}` need {size} bytes in this suite, and ML-KEM gives \
                     {KEM_SECRET}",
                    decls.path(key)
                );
                let problem = Diagnostic::undecided(Code::NotSupported, ty.span, message);
                return Err(Box::new(
                    problem.with_help("make them `kdf` keys, and derive what you need from those"),
                ));
            }
        }
        Ok(Format::sized(true, KEM_SECRET))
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
