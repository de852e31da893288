//! The cryptographic operations and counters of a run.

use owl_diagnostics::Span;
use owl_resolve::ir::{
    Atomic, AtomicKind, BindingOperation, Builtin, Counter, Function, Operation, PlainOperation,
    PublicKey, TypeKind,
};
use owl_resolve::suite;

use super::crypto::{self, Outcome, Stop};
use super::execution::{Breach, Execution};
use super::value::{Bytes, Value};
use super::world::Sealed;
use crate::plan::{Name, Primitive, RunId, Violation};

impl<'a> Execution<'a> {
    /// The counter's bytes, before it goes up by `step`.
    pub fn count(&mut self, run: RunId, counter: &Counter, step: u64) -> Outcome<Value> {
        let indices = self.runs[run].env().indices(counter.indices.all()).ok_or(Stop)?;
        let count = self.counters.entry((counter.id, indices)).or_default();
        let bytes = match self.world.model.program.suite.counter {
            suite::Counter::Little64 => count.to_le_bytes().to_vec(),
            suite::Counter::Big96 => [&[0; 4][..], &count.to_be_bytes()].concat(),
        };
        *count += step;
        Ok(self.world.terms.constant(&bytes))
    }

    pub fn operate(
        &mut self,
        run: RunId,
        operation: &'a Operation,
        operands: &'a [Atomic],
        span: Span,
    ) -> Outcome<Value> {
        let env = self.runs[run].env();
        let mut args = Vec::from_iter(operands.iter().map(|it| self.world.running_value(it, env)));
        match operation {
            Operation::Plain(PlainOperation::AeadDec) => {
                let opened = self.decrypt(Primitive::AeadDec, &args)?;
                if opened.is_some() {
                    self.require_one_spelling(&args, &operands[3], span)?;
                }
                Ok(Value::option(opened))
            }
            Operation::Plain(PlainOperation::AEnc) => self.encrypt(Primitive::AEnc, &args),
            Operation::Plain(PlainOperation::PkEnc) => self.encrypt(Primitive::PkEnc, &args),
            Operation::Plain(PlainOperation::ADec) => {
                self.decrypt(Primitive::ADec, &args).map(Value::option)
            }
            Operation::Plain(PlainOperation::PkDec) => {
                self.decrypt(Primitive::PkDec, &args).map(Value::option)
            }
            Operation::Plain(PlainOperation::KemDecaps) => {
                self.decrypt(Primitive::KemDecaps, &args).map(Value::option)
            }
            Operation::Plain(PlainOperation::Mac) => {
                self.world.compute(Primitive::Mac, &args).map(Value::Bytes)
            }
            Operation::Plain(PlainOperation::Sign) => {
                self.world.compute(Primitive::Sign, &args).map(Value::Bytes)
            }
            Operation::Plain(PlainOperation::MacVerify) => {
                let ([key, message, tag], suite) =
                    (strings(&args)?, self.world.model.program.suite);
                Ok(verified(crypto::mac(suite.mac, &key, &message)? == *tag, message))
            }
            Operation::Plain(PlainOperation::Verify) => {
                let [key, message, signature] = strings(&args)?;
                Ok(verified(crypto::verify(&key, &message, &signature)?, message))
            }
            Operation::Binding { operation: BindingOperation::KemEncaps, second } => {
                let [secret, ciphertext] = self.encapsulate(run, &args[0], &operands[0])?;
                self.runs[run].env().set(*second, Value::Bytes(ciphertext));
                Ok(Value::Bytes(secret))
            }
            Operation::AeadEnc { counter, pattern } => {
                let count = self.count(run, counter, 1)?;
                self.runs[run].env().set(pattern.counter, count);
                args.push(self.world.value(&pattern.nonce, self.runs[run].env()));
                let sealed = self.encrypt(Primitive::AeadEnc, &args)?;
                let [key, _, _, nonce] = strings(&args)?;
                if !self.nonces.insert((key.clone(), crypto::full_nonce(&nonce)?)) {
                    let (def, values) = (self.runs[run].current_def().id, args);
                    self.claim(&Violation::NonceReuse, Breach { run, span, values, def }, |this| {
                        this.world.is_secret(&key).is_true()
                    });
                }
                Ok(sealed)
            }
            Operation::Kdf { slice, .. } => {
                let (offset, length) = self.world.model.extent(slice);
                self.world.compute(Primitive::Kdf { offset, length }, &args).map(Value::Bytes)
            }
        }
    }

    fn encrypt(&mut self, primitive: Primitive, args: &[Value]) -> Outcome<Value> {
        let text = self.world.apply(primitive, args, Some(self.world.draw()))?.ok_or(Stop)?;
        let nonce_length = args.get(3).and_then(Value::bytes).map_or(0, |nonce| nonce.len());
        let (key, payload) = (args[0].bytes().ok_or(Stop)?, args[1].clone());
        self.world.sealed.insert(text.clone(), Sealed { key, payload, nonce_length });
        Ok(Value::Bytes(text))
    }

    /// A proof takes the ghosts of a payload to be those that its sender had.
    fn decrypt(&self, primitive: Primitive, args: &[Value]) -> Outcome<Option<Value>> {
        let Some(plain) = self.world.apply(primitive, args, None)? else { return Ok(None) };
        let sent = args[1].bytes().and_then(|text| self.world.sealed.get(&text));
        let with_ghosts = sent.map(|sealed| &sealed.payload).filter(|payload| {
            payload.has_ghost() && payload.bytes().is_some_and(|bytes| bytes == plain)
        });
        Ok(Some(with_ghosts.cloned().unwrap_or(Value::Bytes(plain))))
    }

    /// A crate lets only nonces of one length decrypt, so that `0x01` and `0x0001` cannot both open
    /// one message. Which length depends on types, so the run goes on only where all would do.
    fn require_one_spelling(&mut self, args: &[Value], nonce: &Atomic, span: Span) -> Outcome<()> {
        let [_, text, _, used] = strings(args)?;
        let is_literal = matches!(nonce.kind, AtomicKind::Bytes(_));
        let is_as_sent =
            self.world.sealed.get(&text).is_none_or(|it| it.nonce_length == used.len());
        let is_as_before = *self.nonce_lengths.entry(span).or_insert(used.len()) == used.len();
        if is_literal || is_as_sent && is_as_before { Ok(()) } else { Err(Stop) }
    }

    /// The secret and the ciphertext. To a declared key, the secret is that key's next name.
    fn encapsulate(&mut self, run: RunId, public: &Value, written: &Atomic) -> Outcome<[Bytes; 2]> {
        let world = &self.world;
        let mut secret = None;
        if let Some((key, id)) = world.kem_recipient(&public.bytes().ok_or(Stop)?) {
            let earlier =
                world.capsules.values().filter(|it| world.kem_key_of(it) == Some(key.clone()));
            let (number, mut indices) = (earlier.count() as u32, key.indices.clone());
            indices.insert(world.model.name_indices(key.id).ok_or(Stop)?.sessions.len(), number);
            secret =
                Some(Some(Name { id, indices }).filter(|it| world.model.is_name(it)).ok_or(Stop)?);
        }
        let coins = secret.as_ref().map_or_else(|| world.draw(), |name| world.random_for(name, 32));
        let args = [public.clone(), Value::Bytes(coins)];
        let ciphertext = world.compute(Primitive::KemCiphertext, &args)?;
        let Some(secret) = secret else {
            return Ok([world.compute(Primitive::KemSecret, &args)?, ciphertext]);
        };
        let value = world.value_of(&secret)?;
        world.terms.encapsulated(&ciphertext, &value);
        if !self.is_typed_kem_key(run, written) {
            self.world.doubtful.insert(secret.clone());
        }
        self.world.capsules.insert(ciphertext.clone(), secret);
        Ok([value, ciphertext])
    }

    /// Whether the text alone shows that this is a declared key, and not just the same bytes.
    fn is_typed_kem_key(&mut self, run: RunId, written: &Atomic) -> bool {
        let params = self.runs[run].current_def().signature.iter().flat_map(|it| &it.params);
        match &written.kind {
            AtomicKind::Var(var) => params.filter(|param| param.var == *var).any(|param| {
                matches!(*self.world.model.core(&param.ty).kind, TypeKind::PublicKey(..))
            }),
            AtomicKind::Apply(Function::Builtin(Builtin::PublicKey(PublicKey::KemPk)), args) => {
                matches!(args[0].kind, AtomicKind::Get(_))
            }
            _ => false,
        }
    }
}

fn strings<const N: usize>(args: &[Value]) -> Outcome<[Bytes; N]> {
    let strings = args.iter().map(Value::bytes).collect::<Option<Vec<_>>>().ok_or(Stop)?;
    strings.try_into().map_err(|_| Stop)
}

/// The message comes back as bytes: its ghosts are the signer's, which need not be the verifier's.
fn verified(is_valid: bool, message: Bytes) -> Value {
    Value::option(is_valid.then_some(Value::Bytes(message)))
}
