//! Encryption, MACs and signatures.
//!
//! Where a key's own rule does not apply, the operation *falls back*: all its arguments must be public, so that the
//! adversary could have done it itself.

use owl_diagnostics::{Diagnostic, Span};
use owl_resolve::ir::{Atomic, Builtin, Counter, LengthConstant, Operation, Pattern};

use super::effects::counter_type;
use crate::checker::{Checked, Checker, Value};
use crate::findings::Trust;
use crate::term::{KeyKind, Op, Term};

fn ciphertext(length: Builtin, message: Value) -> Term {
    Term::public_data().of_length(Term::call_builtin(length, &[message.term.length()]))
}

impl<'p> Checker<'p> {
    pub fn operation(&mut self, operation: &'p Operation, args: &'p [Atomic], span: Span) -> Checked<Term> {
        self.require_running("a cryptographic operation", span)?;
        let args = self.operands(args)?;
        for arg in &args {
            self.require_plain(arg.ty, "the argument of a cryptographic operation", arg.span)?;
        }
        let unopened = args[0];
        let ty = self.open_all(&args, &mut |this, args| {
            this.mismatch = None;
            match operation {
                Operation::AEnc => this.encrypt(args),
                Operation::ADec => this.decrypt(args),
                Operation::AeadEnc { counter, pattern } => this.seal(counter, pattern, args, span),
                Operation::AeadDec => this.unseal(args),
                Operation::PkEnc => this.encrypt_to(args),
                Operation::PkDec => this.decrypt_own(args),
                Operation::Mac => this.mac(args),
                Operation::MacVerify => this.verify_mac(args),
                Operation::Sign => this.sign(args),
                Operation::Verify => this.verify_signature(args),
                Operation::Kdf { salt, ikm, slice } => this.kdf(salt, ikm, slice, unopened, args, span),
            }
        })?;
        Ok(self.normal(ty))
    }

    fn fall_back(&mut self, args: &[Value], result: Term) -> Checked<Term> {
        let key = args[0];
        if let Err(mut error) = self.require_public(key, "a key that is not used as its name type allows") {
            let declared = self.as_name(key).ok().flatten();
            error
                .notes
                .extend(declared.map(|(name, ty)| format!("`{}` is declared as `{}`", self.show(name), self.show(ty))));
            return Err(error);
        }
        for &arg in &args[1..] {
            self.require_public(arg, "the adversary may have this key, so what is given to it").map_err(|error| {
                Box::new(error.with_note(format!("the key has the type `{}`", self.show_type(key.ty))))
            })?;
        }
        Ok(result)
    }

    fn fall_back_to_option(&mut self, args: &[Value]) -> Checked<Term> {
        self.fall_back(args, Term::public_data().option())
    }

    /// The fallback after a message failed to have the payload type of the key `name`.
    fn fall_back_from_payload(&mut self, args: &[Value], name: Term, payload: Term, result: Term) -> Checked<Term> {
        let mismatch = self.mismatch.take();
        self.fall_back(args, result).map_err(|leak| {
            if leak.span != args[0].span && self.proves(name.corrupt()) {
                return leak;
            }
            self.mismatch = mismatch;
            self.wrong_payload(args[1], name, payload)
        })
    }

    fn wrong_payload(&mut self, message: Value, name: Term, payload: Term) -> Box<Diagnostic> {
        let text = format!("the key `{}` is for messages of the type `{}`", self.show(name), self.show(payload));
        let mut error = self.error("wrong-payload", message.span, text);
        error.notes.push(format!("this one has the type `{}`", self.show_type(message.ty)));
        self.explain_mismatch(&mut error);
        error
    }

    /// The name and payload type of a key that, if it is a name at all, must be of this kind.
    fn strict_key(&self, key: Value, keyword: &str) -> Checked<Option<(Term, Term)>> {
        let name = self.as_name(key)?;
        name.map(|(name, _)| Ok((name, self.require_kind(name, keyword, key.span)?.args()[0]))).transpose()
    }

    /// The name and payload type of a public key of the type `former(name)`.
    fn public_half(&self, key: Value, former: &Op) -> Checked<Option<(Term, Term)>> {
        key.ty.named_by(former).map(|name| Ok((name, self.type_of_name(name, key.span)?.args()[0]))).transpose()
    }

    fn encrypt(&mut self, args: &[Value]) -> Checked<Term> {
        match self.strict_key(args[0], "enckey")? {
            Some((_, payload)) if self.is_subtype(args[1].term, args[1].ty, payload) => {
                Ok(ciphertext(Builtin::CipherLen, args[1]))
            }
            Some((name, payload)) => self.fall_back_from_payload(args, name, payload, Term::public_data()),
            None => self.fall_back(args, Term::public_data()),
        }
    }

    fn decrypt(&mut self, args: &[Value]) -> Checked<Term> {
        let Some((name, payload)) = self.strict_key(args[0], "enckey")? else { return self.fall_back_to_option(args) };
        self.split(name.corrupt(), &mut |this, is_corrupt| {
            this.require_public(args[1], "a ciphertext")?;
            Ok(if is_corrupt { Term::public_data() } else { payload }.option())
        })
    }

    /// `st_aead_enc`
    fn seal(&mut self, counter: &Counter, pattern: &'p Pattern, args: &[Value], span: Span) -> Checked<Term> {
        let (key, message, data) = (args[0], args[1], args[2]);
        let (indices, result) = (self.counter(counter, span)?, ciphertext(Builtin::CipherLen, message));
        let key_type = self.as_name(key)?.filter(|(_, ty)| matches!(ty.op(), Op::Aead(_)));
        let has_pattern = self.scoped(|this| -> Checked<bool> {
            let count = this.bind(pattern.counter, counter_type());
            let nonce = this.operand(&pattern.nonce)?;
            this.open(nonce.ty, &mut |this, ty| this.require_public(Value { ty, ..nonce }, "a nonce"))?;
            Ok(key_type.is_some_and(|(_, ty)| this.proves(nonce.term.equals(ty.args()[2].apply(&[count])))))
        })?;
        let Some((name, ty)) = key_type else { return self.fall_back(args, result) };
        let (&Op::Aead(own), &[payload, condition, _]) = ty.view() else { unreachable!("filtered above") };
        if own != counter.id {
            let message = format!("`{}` takes its nonces from the counter `{}` alone", self.show(name), self.path(own));
            return Err(self.error("nonce-reuse", span, message));
        }
        if !self.is_subtype(message.term, message.ty, payload) {
            return self.fall_back_from_payload(args, name, payload, result);
        }
        let vouched = name.corrupt().negated().implies(condition.apply(&[data.term, name.value()]));
        let data_type = Term::public_data().such_that(|_| vouched);
        if has_pattern && self.is_subtype(data.term, data.ty, data_type) {
            return self.require_one_counter(name, own, &indices, span).map(|()| result);
        }
        self.fall_back(args, result).or_else(|error| {
            self.require_public(data, "associated data")?;
            self.require_subtype(data, data_type, "the associated data")?;
            let message = format!("this nonce does not follow the pattern of `{}`", self.show(name));
            Err(if has_pattern { error } else { self.error("nonce-reuse", span, message) })
        })
    }

    /// `st_aead_dec`
    fn unseal(&mut self, args: &[Value]) -> Checked<Term> {
        match self.as_name(args[0])?.filter(|(_, ty)| matches!(ty.op(), Op::Aead(_))) {
            Some((name, ty)) if !self.settle_corruption(name, args[0])? => {
                for (&arg, what) in args[1..].iter().zip(["a ciphertext", "associated data", "a nonce"]) {
                    self.require_public(arg, what)?;
                }
                Ok(ty.args()[0].such_that(|_| ty.args()[1].apply(&[args[2].term, name.value()])).option())
            }
            _ => self.fall_back_to_option(args),
        }
    }

    /// `pkenc`: anyone may encrypt public data to any key.
    fn encrypt_to(&mut self, args: &[Value]) -> Checked<Term> {
        match self.public_half(args[0], &Op::EncPk)? {
            Some((_, payload)) if self.is_subtype(args[1].term, args[1].ty, payload) => {
                Ok(ciphertext(Builtin::PkCipherLen, args[1]))
            }
            Some((name, payload)) => self.fall_back_from_payload(args, name, payload, Term::public_data()),
            None => self.fall_back(args, Term::public_data()),
        }
    }

    /// `pkdec`: so the result is of the payload type only if an honest party made the ciphertext.
    fn decrypt_own(&mut self, args: &[Value]) -> Checked<Term> {
        let Some((name, payload)) = self.strict_key(args[0], "pkekey")? else { return self.fall_back_to_option(args) };
        self.require_public(args[1], "a ciphertext")?;
        let plaintext = Term::conditional(Op::HonestPkEnc.of(&[name, args[1].term]), payload, Term::public_data());
        self.split(name.corrupt(), &mut |_, is_corrupt| {
            Ok(if is_corrupt { Term::public_data() } else { plaintext }.option())
        })
    }

    /// A tag or signature may reveal the message, but not the key.
    fn authenticator(&mut self, message: Value, name: Term, payload: Term) -> Checked<Term> {
        if !self.is_trusting && !self.is_subtype(message.term, message.ty, payload) {
            return Err(self.wrong_payload(message, name, payload));
        }
        Ok(Op::Data.of(&[self.cover(payload), Term::adv()]))
    }

    fn mac(&mut self, args: &[Value]) -> Checked<Term> {
        let tag = match self.as_name(args[0])? {
            Some((name, ty)) if ty.is(&Op::Key(KeyKind::Mac)) => self.authenticator(args[1], name, ty.args()[0])?,
            Some(_) => self.fall_back(args, Term::public_data())?,
            None => Term::data(self.cover_all(args)),
        };
        Ok(tag.of_length(Op::Length(LengthConstant::MacLen).leaf()))
    }

    fn verify_mac(&mut self, args: &[Value]) -> Checked<Term> {
        match self.strict_key(args[0], "mackey")? {
            Some((name, payload)) if !self.settle_corruption(name, args[0])? => {
                self.require_public(args[1], "a message whose tag is checked")?;
                self.require_public(args[2], "a tag that is checked")?;
                Ok(payload.such_that(|message| message.equals(args[1].term)).option())
            }
            _ => self.fall_back_to_option(args),
        }
    }

    fn sign(&mut self, args: &[Value]) -> Checked<Term> {
        match self.as_name(args[0])? {
            Some((name, ty)) if ty.is(&Op::Key(KeyKind::Sig)) => Ok(self
                .authenticator(args[1], name, ty.args()[0])?
                .of_length(Op::Length(LengthConstant::Signature).leaf())),
            _ => self.fall_back(args, Term::public_data()),
        }
    }

    fn verify_signature(&mut self, args: &[Value]) -> Checked<Term> {
        let Some((name, payload)) = self.public_half(args[0], &Op::Vk)? else { return self.fall_back_to_option(args) };
        let bound = self.cover(payload).joined(Term::adv());
        self.split(name.corrupt(), &mut |this, is_corrupt| {
            if is_corrupt || !args[1..].iter().all(|arg| this.type_flows(arg.ty, bound)) {
                return this.fall_back_to_option(args);
            }
            if !args[1..].iter().all(|arg| this.is_public(arg.ty)) {
                this.trust(Trust::SecretVerification, "whether this signature on a secret is valid may be made public");
            }
            Ok(payload.option())
        })
    }
}
