//! The algebra of each primitive: how long its result is, when two results are equal, how the
//! attacker makes one, and what it can take out of one.

use owl_resolve::ir::{Keyword, LengthConstant, MemberId, PublicKey};

use super::term::{Op, Sort, Store, Term};
use super::unify::Equation;
use crate::model::{Model, PKE_OVERHEAD, UNINTERPRETED_LENGTH};
use crate::plan::Primitive;

/// A function whose results are terms. Decryption and verification are equations between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crypto {
    /// Key, message, coins.
    AEnc,
    /// Key, message, associated data, nonce.
    Aead,
    /// Public key, message, coins.
    PkEnc,
    /// Key, message.
    Mac,
    /// Key, message.
    Sign,
    /// Public key, coins.
    KemCiphertext,
    /// Public key, coins.
    KemSecret {
        length: u64,
    },
    /// Secret key, and a ciphertext that was not made for it.
    KemRejection {
        length: u64,
    },
    Crh,
    /// Two or more strings of one length.
    Xor,
    /// Element, exponent. `dhpk` applies it to [`Op::Generator`].
    Dh,
    /// Element, exponent: what gives that element when raised to it. Only the attacker makes one.
    DhRoot,
    /// Secret key.
    PublicKey(PublicKey),
    /// Salt, key material, info.
    Kdf {
        offset: u64,
        length: u64,
    },
    Uninterpreted(MemberId),
}

/// The length of a function's result.
pub enum Extent {
    Fixed(u64),
    /// That of the argument at this place, and so many bytes more.
    Argument(usize, u64),
}

impl Crypto {
    pub fn extent(self, model: &Model) -> Extent {
        let sized = |constant| Extent::Fixed(model.size(constant));
        match self {
            Self::AEnc | Self::Aead => Extent::Argument(1, model.cipher_overhead),
            Self::PkEnc => Extent::Argument(1, PKE_OVERHEAD),
            Self::Xor => Extent::Argument(0, 0),
            Self::Mac => sized(LengthConstant::MacLen),
            Self::Sign => sized(LengthConstant::Signature),
            Self::KemCiphertext => sized(LengthConstant::KemCipherLen),
            Self::Crh => sized(LengthConstant::Crh),
            Self::Dh | Self::DhRoot => sized(LengthConstant::Group),
            Self::PublicKey(kind) => sized(kind.description().length),
            Self::Kdf { length, .. }
            | Self::KemSecret { length }
            | Self::KemRejection { length } => Extent::Fixed(length),
            Self::Uninterpreted(_) => Extent::Fixed(UNINTERPRETED_LENGTH),
        }
    }

    /// Whether its last argument is coins.
    fn is_randomised(self) -> bool {
        matches!(self, Self::AEnc | Self::PkEnc | Self::KemCiphertext | Self::KemSecret { .. })
    }

    /// Whether only someone who knows all its arguments can compute it.
    pub fn needs_its_arguments(self) -> bool {
        !matches!(
            self,
            Self::Xor | Self::Dh | Self::DhRoot | Self::PublicKey(_) | Self::KemSecret { .. }
        )
    }

    fn primitive(self) -> Primitive {
        match self {
            Self::AEnc => Primitive::AEnc,
            Self::Aead => Primitive::AeadEnc,
            Self::PkEnc => Primitive::PkEnc,
            Self::Mac => Primitive::Mac,
            Self::Sign => Primitive::Sign,
            Self::KemCiphertext => Primitive::KemCiphertext,
            Self::KemSecret { .. } => Primitive::KemSecret,
            Self::KemRejection { .. } => Primitive::KemDecaps,
            Self::Crh => Primitive::Crh,
            Self::Xor => Primitive::Xor,
            Self::Dh => Primitive::DhCombine,
            Self::DhRoot => Primitive::DhRoot,
            Self::PublicKey(kind) => Primitive::PublicKey(kind),
            Self::Kdf { offset, length } => Primitive::Kdf { offset, length },
            Self::Uninterpreted(id) => Primitive::Uninterpreted(id),
        }
    }
}

/// One computation of the attacker's: `primitive(arguments)` gives `result`.
#[derive(Clone, Debug)]
pub struct Computation {
    pub primitive: Primitive,
    pub arguments: Vec<Term>,
    pub result: Term,
    /// It works only if this holds: a public key must have a secret one.
    pub condition: Option<Equation>,
}

pub(super) type IsFree<'f> = &'f dyn Fn(&Store, Term) -> bool;

impl Store<'_> {
    pub fn public_key(&mut self, kind: PublicKey, secret: Term) -> Term {
        if kind == PublicKey::DhPk {
            let generator = self.make(Op::Generator, &[]);
            self.apply(Crypto::Dh, &[generator, secret])
        } else {
            self.apply(Crypto::PublicKey(kind), &[secret])
        }
    }

    /// A variable for the secret half of such a public key.
    pub fn secret_key(&mut self, kind: PublicKey, bound: bool) -> Term {
        let length = self.model.size(kind.description().private_key.description().length);
        self.leaf(Op::Var { sort: Sort::Bytes, bound }, Some(length))
    }

    /// The kind and the secret half of a public key.
    pub fn key_pair(&self, term: Term) -> Option<(PublicKey, Term)> {
        match (self.op(term), self.args(term)) {
            (Op::Apply(Crypto::PublicKey(kind)), &[secret]) => Some((kind, secret)),
            (Op::Apply(Crypto::Dh), &[base, secret]) if self.op(base) == Op::Generator => {
                Some((PublicKey::DhPk, secret))
            }
            _ => None,
        }
    }

    fn is_key_name(&self, term: Term, keyword: Keyword) -> bool {
        matches!(self.op(term), Op::Name(id) if self.model.name_kind(id).0 == keyword)
    }

    /// The declared key pair of which this is the public half. Everybody has that half.
    pub fn published_key(&self, term: Term) -> Option<Term> {
        let (kind, secret) = self.key_pair(term)?;
        self.is_key_name(secret, kind.description().private_key).then_some(secret)
    }

    /// Whether the attacker has this piece so long as its variables stay free. It picks a key pair
    /// of its own for a free key, and so can raise any public key to that exponent.
    pub fn is_attackers_choice(&self, piece: Term) -> bool {
        match (self.op(piece), self.args(piece)) {
            (Op::Var { .. }, _) => true,
            (Op::Apply(Crypto::Dh), &[base, exponent]) if self.is_var(base) => {
                self.is_var(exponent) || self.is_key_name(exponent, Keyword::Dh)
            }
            _ => self.key_pair(piece).is_some_and(|(_, secret)| self.is_var(secret)),
        }
    }

    /// The coins of a randomised function's result.
    pub fn coins(&self, term: Term) -> Option<Term> {
        let Op::Apply(function) = self.op(term) else { return None };
        self.args(term).last().copied().filter(|_| function.is_randomised())
    }

    /// The secret half of `public`, and the equation that says so.
    fn secret_half(&mut self, kind: PublicKey, public: Term) -> Option<(Term, Option<Equation>)> {
        match self.key_pair(public) {
            Some((found, secret)) => (found == kind).then_some((secret, None)),
            None if self.is_var(public) => {
                let secret = self.secret_key(kind, false);
                Some((secret, Some((public, self.public_key(kind, secret)))))
            }
            None => None,
        }
    }

    /// The ways to compute a piece from its parts.
    pub fn constructions(&mut self, result: Term) -> Vec<Computation> {
        let Op::Apply(function) = self.op(result) else { return Vec::new() };
        let way =
            |primitive, arguments| Computation { primitive, arguments, result, condition: None };
        let mut args = self.args(result).to_vec();
        let is_honest = self.coins(result).is_some_and(|coins| self.op(coins) == Op::Drawn);
        match function {
            Crypto::KemSecret { .. } if is_honest => {
                let ciphertext = self.apply(Crypto::KemCiphertext, &args);
                let key = self.secret_half(PublicKey::KemPk, args[0]);
                Vec::from_iter(key.map(|(secret, condition)| Computation {
                    condition,
                    ..way(Primitive::KemDecaps, vec![secret, ciphertext])
                }))
            }
            _ if is_honest => Vec::new(),
            Crypto::AEnc | Crypto::PkEnc => {
                args.pop();
                vec![way(function.primitive(), args)]
            }
            Crypto::Xor => {
                let mut summands = self.summands(&[result]);
                let Some(first) = summands.pop() else { return Vec::new() };
                Vec::from_iter(
                    self.xor(&summands).map(|rest| way(Primitive::Xor, vec![first, rest])),
                )
            }
            Crypto::Dh => {
                let (base, exponents) = self.powers(result);
                if let (Op::Generator, &[only]) = (self.op(base), &exponents[..]) {
                    return vec![way(Primitive::PublicKey(PublicKey::DhPk), vec![only])];
                }
                let root = self.under_root(base, &exponents);
                let root = root.map(|parts| way(Primitive::DhRoot, parts.into()));
                let last = |place| {
                    let rest = self.power(base, &without(&exponents, place));
                    way(Primitive::DhCombine, vec![rest, exponents[place]])
                };
                (0..exponents.len()).map(last).chain(root).collect()
            }
            Crypto::Aead
            | Crypto::Mac
            | Crypto::Sign
            | Crypto::KemCiphertext
            | Crypto::KemSecret { .. }
            | Crypto::KemRejection { .. }
            | Crypto::Crh
            | Crypto::DhRoot
            | Crypto::PublicKey(_)
            | Crypto::Kdf { .. }
            | Crypto::Uninterpreted(_) => vec![way(function.primitive(), args)],
        }
    }

    /// The ways to take something out of a piece. The piece is the second argument of each.
    pub fn openings(&mut self, piece: Term) -> Vec<Computation> {
        let Op::Apply(function) = self.op(piece) else { return Vec::new() };
        let way = |primitive, arguments, result| Computation {
            primitive,
            arguments,
            result,
            condition: None,
        };
        let args = self.args(piece).to_vec();
        match function {
            Crypto::AEnc => vec![way(Primitive::ADec, vec![args[0], piece], args[1])],
            Crypto::Aead => {
                vec![way(Primitive::AeadDec, vec![args[0], piece, args[2], args[3]], args[1])]
            }
            Crypto::PkEnc => {
                let key = self.secret_half(PublicKey::EncPk, args[0]);
                Vec::from_iter(key.map(|(secret, condition)| Computation {
                    condition,
                    ..way(Primitive::PkDec, vec![secret, piece], args[1])
                }))
            }
            Crypto::Xor => {
                let summands = self.summands(&[piece]);
                let unmask = |place| {
                    let mask = self.xor(&without(&summands, place))?;
                    Some(way(Primitive::Xor, vec![mask, piece], summands[place]))
                };
                (0..summands.len()).filter_map(unmask).collect()
            }
            Crypto::Mac
            | Crypto::Sign
            | Crypto::KemCiphertext
            | Crypto::KemSecret { .. }
            | Crypto::KemRejection { .. }
            | Crypto::Crh
            | Crypto::Dh
            | Crypto::DhRoot
            | Crypto::PublicKey(_)
            | Crypto::Kdf { .. }
            | Crypto::Uninterpreted(_) => Vec::new(),
        }
    }

    /// The computation with which the attacker tests a guess at something inside this piece, if it
    /// need not compute the piece again. It gives `01` for the right guess.
    pub fn verification(&mut self, piece: Term) -> Option<Computation> {
        let (Op::Apply(Crypto::Sign), &[key, message]) = (self.op(piece), self.args(piece)) else {
            return None;
        };
        let arguments = vec![self.public_key(PublicKey::Vk, key), message, piece];
        let result = self.bytes(&[1]);
        Some(Computation { primitive: Primitive::Verify, arguments, result, condition: None })
    }

    /// The arguments of a piece at which a guess can be tested against it.
    pub fn testable(&self, piece: Term) -> Vec<Term> {
        match (self.op(piece), self.args(piece)) {
            (Op::Apply(function), _) if function.is_randomised() => Vec::new(),
            // Whoever can make the ciphertext again can read its message.
            (Op::Apply(Crypto::Aead), &[key, _, data, nonce]) => vec![key, data, nonce],
            (Op::Apply(_) | Op::Slice { .. }, args) => args.to_vec(),
            _ => Vec::new(),
        }
    }

    /// Whether making the piece from a key is no proper use of that key. Every proper use lets the
    /// attacker test a guess, and that is no attack.
    pub fn misuses_keys(&self, piece: Term) -> bool {
        matches!(self.op(piece), Op::Slice { .. } | Op::Apply(Crypto::Crh | Crypto::Xor))
    }

    /// The part of a KDF's output `piece` that lies where `wanted` does. Otherwise `piece`.
    pub fn narrowed(&mut self, piece: Term, wanted: Term) -> Term {
        match (self.op(piece), self.op(wanted)) {
            (
                Op::Apply(Crypto::Kdf { offset, length }),
                Op::Apply(Crypto::Kdf { offset: from, length: count }),
            ) if offset <= from && from + count <= offset + length => {
                self.slice(piece, from - offset, count)
            }
            _ => piece,
        }
    }

    /// Where in `piece` the `part` starts that [`Self::narrowed`] gave, if it is not the whole.
    pub fn offset_in(&self, part: Term, piece: Term) -> Option<u64> {
        match (self.op(part), self.op(piece)) {
            (inner, outer) if inner == outer => None,
            (
                Op::Apply(Crypto::Kdf { offset: from, .. }),
                Op::Apply(Crypto::Kdf { offset, .. }),
            ) => from.checked_sub(offset),
            _ => None,
        }
    }

    /// Whether two pieces can be equal without having the same function and arguments.
    pub fn has_laws(&self, a: Term, b: Term) -> bool {
        match (self.op(a), self.op(b)) {
            (Op::Apply(Crypto::Xor), _) | (_, Op::Apply(Crypto::Xor)) => true,
            (Op::Apply(Crypto::Dh), Op::Apply(Crypto::Dh | Crypto::DhRoot))
            | (Op::Apply(Crypto::DhRoot), Op::Apply(Crypto::Dh)) => true,
            (Op::Apply(Crypto::Aead), Op::Apply(Crypto::Aead)) => {
                let lengths = self.length(self.args(a)[3]).zip(self.length(self.args(b)[3]));
                lengths.is_some_and(|(first, second)| first != second)
            }
            _ => false,
        }
    }

    /// The cases in which two such pieces are equal. `None` if it is too early to tell.
    pub fn equal_when(&mut self, a: Term, b: Term, is_free: IsFree) -> Option<Vec<Vec<Equation>>> {
        match (self.op(a), self.op(b)) {
            (Op::Apply(Crypto::Xor), _) | (_, Op::Apply(Crypto::Xor)) => {
                self.equal_xors(a, b, is_free)
            }
            (Op::Apply(Crypto::Dh | Crypto::DhRoot), Op::Apply(Crypto::Dh | Crypto::DhRoot)) => {
                Some(self.equal_powers(a, b, is_free))
            }
            (Op::Apply(Crypto::Aead), Op::Apply(Crypto::Aead)) => {
                let (mut first, mut second) = (self.parts::<4>(a), self.parts::<4>(b));
                let longer = self.length(first[3])?.max(self.length(second[3])?);
                for nonce in [&mut first[3], &mut second[3]] {
                    let zeros = self.zeros(longer - self.length(*nonce)?)?;
                    *nonce = self.concat(&[zeros, *nonce]);
                }
                Some(vec![first.into_iter().zip(second).collect()])
            }
            _ => None,
        }
    }

    /// The operands of nested `xor`s, less those that cancel. The constants are one operand.
    fn summands(&mut self, terms: &[Term]) -> Vec<Term> {
        let (mut found, mut waiting, mut sum) = (Vec::new(), terms.to_vec(), Vec::new());
        while let Some(next) = waiting.pop().filter(|_| self.budget.spend(1)) {
            if self.op(next) == Op::Apply(Crypto::Xor) {
                waiting.extend(self.args(next));
                continue;
            }
            let pieces = self.pieces(next);
            if pieces.len() == 1 && pieces[0] != self.resolve(next) && self.is_xor(pieces[0]) {
                waiting.push(pieces[0]);
            } else if let Some(bytes) = self.constant(next) {
                sum.resize(sum.len().max(bytes.len()), 0);
                sum.iter_mut().zip(bytes).for_each(|(sum, byte)| *sum ^= byte);
            } else if let Some(twin) = found.iter().position(|&other| self.same(next, other)) {
                found.remove(twin);
            } else {
                found.push(if let [only] = pieces[..] { only } else { next });
            }
        }
        found.extend(sum.iter().any(|&byte| byte != 0).then(|| self.bytes(&sum)));
        found
    }

    fn is_xor(&self, term: Term) -> bool {
        self.op(term) == Op::Apply(Crypto::Xor)
    }

    fn xor(&mut self, summands: &[Term]) -> Option<Term> {
        match summands {
            [] => None,
            [only] => Some(*only),
            _ => Some(self.apply(Crypto::Xor, summands)),
        }
    }

    /// The ways in which the sum `piece` can bring the last operand of the sum `wanted`. The
    /// attacker then needs only the `xor` of the two. [`Self::constructions`] covers having that
    /// operand alone.
    pub fn shared_operands(&mut self, piece: Term, wanted: Term) -> Vec<Equation> {
        if !self.is_xor(piece) || !self.is_xor(wanted) {
            return Vec::new();
        }
        let Some(last) = self.summands(&[wanted]).pop() else { return Vec::new() };
        let operands = self.summands(&[piece]).into_iter();
        operands.filter(|&it| self.may_equal(it, last)).map(|it| (it, last)).collect()
    }

    /// What is left of an `xor`, if that is no `xor`.
    pub fn cancelled(&mut self, xor: Term) -> Option<Term> {
        match self.summands(&[xor])[..] {
            [] => self.zeros(self.length(xor)?),
            [only] => Some(only),
            _ => None,
        }
    }

    /// All the operands of both sides must cancel. A variable can cancel all the others at once.
    /// Otherwise random bytes cancel only in pairs.
    fn equal_xors(&mut self, a: Term, b: Term, is_free: IsFree) -> Option<Vec<Vec<Equation>>> {
        let summands = self.summands(&[a, b]);
        match summands[..] {
            [] => return Some(vec![Vec::new()]),
            [first, second] => return Some(vec![vec![(first, second)]]),
            _ => {}
        }
        let zeros = self.zeros(self.length(a).or(self.length(b))?)?;
        let is_count = |store: &Self, term| match store.op(term) {
            Op::Var { sort, .. } => sort == Sort::Count,
            op => matches!(op, Op::Bytes(_)),
        };
        for (place, &var) in summands.iter().enumerate() {
            let others = self.xor(&without(&summands, place)).unwrap_or(zeros);
            let takes_all =
                is_free(self, var) && !is_count(self, var) && !self.mentions(others, var);
            if takes_all || summands.len() == 1 {
                return Some(vec![vec![(var, others)]]);
            }
        }
        let first = summands.iter().position(|&term| !is_count(self, term))?;
        let (random, rest) = (summands[first], without(&summands, first));
        let pair = |place: usize| {
            let others = self.xor(&without(&rest, place)).unwrap_or(zeros);
            self.may_equal(random, rest[place])
                .then(|| vec![(random, rest[place]), (others, zeros)])
        };
        Some((0..rest.len()).filter_map(pair).collect())
    }
}

pub(super) fn without(terms: &[Term], place: usize) -> Vec<Term> {
    [&terms[..place], &terms[place + 1..]].concat()
}
