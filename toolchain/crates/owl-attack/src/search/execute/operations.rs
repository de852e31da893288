//! The cryptographic operations. One that can fail succeeds exactly when an equation holds.

use owl_resolve::ir::{
    Atomic, BindingOperation, LengthConstant, Operation, PlainOperation, PublicKey, Var,
};

use super::{Executor, Then};
use crate::model::AEAD_NONCE_LENGTH;
use crate::search::paths::Kind;
use crate::search::phrases::Scope;
use crate::search::primitives::Crypto;
use crate::search::term::{Op, Reading, Sort, Store, Term};

/// Makes the term that an operation's input must be, and its result. Its variables are bound ones
/// if the flag says so.
type Acceptance<'a, 'm> = &'a dyn Fn(&mut Store<'m>, bool) -> (Term, Term);

fn blank(store: &mut Store, sort: Sort, bound: bool) -> Term {
    store.leaf(Op::Var { sort, bound }, None)
}

fn honest_coins(store: &mut Store) -> Term {
    let identity = store.make(Op::Fresh, &[]);
    store.make(Op::Drawn, &[identity])
}

impl<'e, 'm> Executor<'e, 'm> {
    pub(super) fn operation(
        &mut self,
        scope: Scope,
        operation: &'m Operation,
        args: &'m [Atomic],
        then: Then<'_, 'e, 'm>,
    ) {
        match operation {
            Operation::Plain(plain) => {
                self.with(scope, args, |this, args| this.plain(*plain, args, then))
            }
            Operation::Binding { operation: BindingOperation::KemEncaps, second } => {
                self.with(scope, args, |this, key| this.encapsulate(scope, key[0], *second, then));
            }
            Operation::AeadEnc { counter, pattern } => self.with(scope, args, |this, args| {
                let count = this.count(scope, counter, true);
                this.reader.set(scope, pattern.counter, count);
                this.with(scope, [&*pattern.nonce], |this, nonce| this.seal(args, nonce[0], then));
            }),
            Operation::Kdf { slice, .. } => {
                let output = self.reader.kdf(scope, slice, args);
                if self.define() {
                    then(self, output);
                }
            }
        }
    }

    /// A key of another length stops the run.
    fn keyed(&mut self, key: Term, length: LengthConstant, follow: impl FnOnce(&mut Self)) {
        let fits = self.reader.store.has_length(key, self.reader.model.size(length));
        self.given(fits, follow);
    }

    fn gives(&mut self, function: Crypto, args: &[Term], then: Then<'_, 'e, 'm>) {
        let result = self.reader.store.apply(function, args);
        then(self, result);
    }

    /// Gives `Some` of the result if `input` is accepted, and otherwise `None`.
    fn check(&mut self, input: Term, accepted: Acceptance<'_, 'm>, then: Then<'_, 'e, 'm>) {
        let (pattern, result) = accepted(&mut self.reader.store, false);
        self.matching(input, pattern, |this| this.optional(Some(result), then));
        let (pattern, _) = accepted(&mut self.reader.store, true);
        self.unmatched(input, &[pattern], |this| this.optional(None, then));
    }

    fn plain(&mut self, operation: PlainOperation, args: &[Term], then: Then<'_, 'e, 'm>) {
        let (key, data) = (args[0], args[1]);
        match operation {
            PlainOperation::AEnc => self.keyed(key, LengthConstant::EncKey, |this| {
                let coins = honest_coins(&mut this.reader.store);
                this.gives(Crypto::AEnc, &[key, data, coins], then);
            }),
            PlainOperation::ADec => self.keyed(key, LengthConstant::EncKey, |this| {
                let accepted = |store: &mut Store, bound| {
                    let [message, coins] =
                        [Sort::Bytes, Sort::Coins].map(|it| blank(store, it, bound));
                    (store.apply(Crypto::AEnc, &[key, message, coins]), message)
                };
                this.check(data, &accepted, then);
            }),
            PlainOperation::AeadDec => self.keyed(key, LengthConstant::EncKey, |this| {
                let accepted = |store: &mut Store, bound| {
                    let message = blank(store, Sort::Bytes, bound);
                    (store.apply(Crypto::Aead, &[key, message, args[2], args[3]]), message)
                };
                match this.is_too_long(args[3]) {
                    true => this.optional(None, then),
                    false => this.check(data, &accepted, then),
                }
            }),
            PlainOperation::PkEnc => {
                self.keyed(key, PublicKey::EncPk.description().length, |this| {
                    let coins = honest_coins(&mut this.reader.store);
                    this.gives(Crypto::PkEnc, &[key, data, coins], then);
                })
            }
            PlainOperation::PkDec => self.keyed(key, LengthConstant::PkeSk, |this| {
                let accepted = |store: &mut Store, bound| {
                    let [message, coins] =
                        [Sort::Bytes, Sort::Coins].map(|it| blank(store, it, bound));
                    let public = store.public_key(PublicKey::EncPk, key);
                    (store.apply(Crypto::PkEnc, &[public, message, coins]), message)
                };
                this.check(data, &accepted, then);
            }),
            PlainOperation::Mac => self.gives(Crypto::Mac, args, then),
            PlainOperation::MacVerify => {
                self.check(
                    args[2],
                    &|store, _| (store.apply(Crypto::Mac, &[key, data]), data),
                    then,
                );
            }
            PlainOperation::Sign => {
                self.keyed(key, LengthConstant::SigKey, |this| {
                    this.gives(Crypto::Sign, args, then)
                });
            }
            PlainOperation::Verify => {
                let accepted = |store: &mut Store, bound| {
                    let signer = store.secret_key(PublicKey::Vk, bound);
                    let pair = [
                        store.public_key(PublicKey::Vk, signer),
                        store.apply(Crypto::Sign, &[signer, data]),
                    ];
                    (store.tuple(&pair), data)
                };
                let input = self.reader.store.tuple(&[key, args[2]]);
                self.check(input, &accepted, then);
            }
            PlainOperation::KemDecaps => {
                self.keyed(key, LengthConstant::KemSk, |this| this.decapsulate(key, data, then));
            }
        }
    }

    fn is_too_long(&self, nonce: Term) -> bool {
        self.reader.store.length(nonce).is_some_and(|length| length > AEAD_NONCE_LENGTH)
    }

    fn seal(&mut self, args: &[Term], nonce: Term, then: Then<'_, 'e, 'm>) {
        if !self.is_too_long(nonce) {
            self.keyed(args[0], LengthConstant::EncKey, |this| {
                this.step(Kind::Seal, &[args[0], nonce]);
                this.gives(Crypto::Aead, &[args, &[nonce]].concat(), then);
            });
        }
    }

    /// The encapsulations to one key are numbered as a counter's values are.
    fn encapsulate(&mut self, scope: Scope, key: Term, second: Var, then: Then<'_, 'e, 'm>) {
        self.keyed(key, PublicKey::KemPk.description().length, |this| {
            if !this.reader.store.knows_secret_length(key) {
                this.reader.gap.get_or_insert("a KEM key whose secrets may have several lengths");
            }
            let number = this.reader.store.var(Sort::Index, None);
            this.step(Kind::Count { counter: None, advances: true }, &[key, number]);
            let store = &mut this.reader.store;
            let coins = store.make(Op::Drawn, &[number]);
            let ciphertext = store.apply(Crypto::KemCiphertext, &[key, coins]);
            let secret = store.kem_secret(key, coins);
            let packed = this.reader.packed(secret, number, Reading::Made);
            this.reader.set(scope, second, ciphertext);
            then(this, packed);
        });
    }

    /// Any ciphertext of the right length gives a secret. That of a damaged one is made up.
    fn decapsulate(&mut self, key: Term, ciphertext: Term, then: Then<'_, 'e, 'm>) {
        let length = self.reader.model.size(LengthConstant::KemCipherLen);
        let store = &mut self.reader.store;
        let (public, coins) =
            (store.public_key(PublicKey::KemPk, key), store.var(Sort::Coins, None));
        let pattern = store.apply(Crypto::KemCiphertext, &[public, coins]);
        let secret = store.kem_secret(public, coins);
        // If the coins are honest, the secret's index is their number.
        let (index, number) = (store.var(Sort::Index, None), blank(store, Sort::Index, true));
        let (honest, agree) = (store.make(Op::Drawn, &[number]), store.equal(index, number));
        let differ = store.not(agree);
        let misnumbered = store.fits(coins, honest, differ);
        let both = [store.equation(ciphertext, pattern), store.not(misnumbered)];
        let (accepted, has_length) = (store.and(&both), store.has_length(ciphertext, length));
        let refused = store.not(has_length);
        let any_coins = blank(store, Sort::Coins, true);
        let any = store.apply(Crypto::KemCiphertext, &[public, any_coins]);
        let is_whole = store.equal(ciphertext, any);
        let both = [has_length, store.not(is_whole)];
        let damaged = store.and(&both);
        let made_up = Crypto::KemRejection { length: store.length(secret).unwrap_or_default() };
        let made_up = store.apply(made_up, &[key, ciphertext]);
        let made_up = self.reader.packed(made_up, index, Reading::Made);
        let packed = self.reader.packed(secret, index, Reading::Made);
        self.given(accepted, |this| this.optional(Some(packed), then));
        self.given(damaged, |this| this.optional(Some(made_up), then));
        self.given(refused, |this| this.optional(None, then));
    }
}
