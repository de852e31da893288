//! A byte string as the pieces that lie end to end in it.

use super::primitives::Crypto;
use super::term::{Op, Store, Term};

/// No constant that the search makes up is longer.
const LONGEST_CONSTANT: u64 = 1 << 16;

impl Store<'_> {
    /// The parts of a term that is not a single piece.
    pub fn unfold(&mut self, term: Term) -> Option<Vec<Term>> {
        match self.op(term) {
            Op::Concat | Op::Value(..) => Some(self.args(term).to_vec()),
            _ if self.length(term) == Some(0) => Some(Vec::new()),
            Op::Slice { start, length } => {
                let [whole] = self.parts(term);
                let parts = self.cut(whole, start, length)?;
                let is_same = |part| {
                    self.op(part) == self.op(term)
                        && self.resolve(self.args(part)[0]) == self.resolve(whole)
                };
                match parts[..] {
                    [only] if is_same(only) => None,
                    _ => Some(parts),
                }
            }
            Op::Apply(Crypto::Xor) => self.cancelled(term).map(|rest| vec![rest]),
            _ => None,
        }
    }

    /// No piece is empty or unfolds, and neighbouring slices of one value are joined.
    pub fn pieces(&mut self, term: Term) -> Vec<Term> {
        let (mut found, mut waiting) = (Vec::new(), vec![term]);
        while let Some(next) = waiting.pop().filter(|_| self.budget.spend(1)) {
            if let Some(parts) = self.unfold(next) {
                waiting.extend(parts.into_iter().rev());
            } else if let Some(joined) = found.last().and_then(|&last| self.joined(last, next)) {
                found.pop();
                found.push(joined);
            } else {
                found.push(self.resolve(next));
            }
        }
        found
    }

    fn joined(&mut self, first: Term, second: Term) -> Option<Term> {
        let (Op::Slice { start, length }, Op::Slice { start: next, length: more }) =
            (self.op(first), self.op(second))
        else {
            return None;
        };
        let ([whole], [other]) = (self.parts(first), self.parts(second));
        (start + length == next && self.same(whole, other))
            .then(|| self.slice(whole, start, length + more))
    }

    /// `None` if a piece before the end of the cut has no known length.
    fn cut(&mut self, whole: Term, start: u64, length: u64) -> Option<Vec<Term>> {
        let (mut parts, mut place, end) = (Vec::new(), 0, start + length);
        for piece in self.pieces(whole) {
            if place >= end {
                break;
            }
            let after = place.checked_add(self.length(piece)?)?;
            let (from, to) = (start.max(place), end.min(after));
            parts.extend((from < to).then(|| self.slice(piece, from - place, to - from)));
            place = after;
        }
        Some(parts)
    }

    /// A part of one piece.
    pub fn slice(&mut self, piece: Term, start: u64, length: u64) -> Term {
        if start == 0 && self.length(piece) == Some(length) {
            return self.resolve(piece);
        }
        let args = self.args(piece).to_vec();
        match self.op(piece) {
            Op::Bytes(first) => self.leaf(Op::Bytes(first + start as usize), Some(length)),
            Op::Slice { start: outer, .. } => {
                self.make(Op::Slice { start: outer + start, length }, &args)
            }
            Op::Apply(Crypto::Kdf { offset, .. }) => {
                self.apply(Crypto::Kdf { offset: offset + start, length }, &args)
            }
            Op::Apply(Crypto::Xor) => {
                let cut = |&arg| self.make(Op::Slice { start, length }, &[arg]);
                let args: Vec<_> = args.iter().map(cut).collect();
                self.apply(Crypto::Xor, &args)
            }
            _ => self.make(Op::Slice { start, length }, &[piece]),
        }
    }

    /// Whether two pieces may be slices of one value.
    pub fn overlap(&mut self, a: Term, b: Term) -> bool {
        let whole = |piece| match self.op(piece) {
            Op::Slice { .. } => self.args(piece)[0],
            _ => piece,
        };
        let (a, b) = (whole(a), whole(b));
        match (self.op(a), self.op(b)) {
            (Op::Apply(Crypto::Kdf { .. }), Op::Apply(Crypto::Kdf { .. })) => {
                let inputs = self.parts::<3>(a).into_iter().zip(self.parts::<3>(b));
                inputs.into_iter().all(|(a, b)| self.same(a, b))
            }
            (Op::Apply(Crypto::Xor), _) | (_, Op::Apply(Crypto::Xor)) => true,
            _ => self.same(a, b),
        }
    }

    /// The bytes of a term that is made of constants.
    pub fn constant(&mut self, term: Term) -> Option<Vec<u8>> {
        let pieces = self.pieces(term);
        let parts: Option<Vec<_>> = pieces.iter().map(|&piece| self.literal(piece)).collect();
        Some(parts?.concat())
    }

    pub fn zeros(&mut self, length: u64) -> Option<Term> {
        (length <= LONGEST_CONSTANT).then(|| self.bytes(&vec![0; length as usize]))
    }
}
