//! Numbers, as linear sums of the lengths of variables.

use super::primitives::{Crypto, Extent};
use super::term::{Op, Store, Term};

/// `constant + Σ factor × length(variable)`, where no variable has a known length.
#[derive(Debug, Default)]
pub struct Sum {
    pub constant: i128,
    pub lengths: Vec<(Term, i128)>,
}

/// What follows if a [`Sum`] is zero.
pub enum Zero {
    Always,
    Never,
    /// These variables have these lengths.
    If(Vec<(Term, u64)>),
    /// It has many solutions.
    Open,
}

impl Sum {
    pub fn solve(&self) -> Zero {
        let all = |sign: i128| self.lengths.iter().all(|(_, factor)| factor.signum() == sign);
        match self.lengths[..] {
            [] if self.constant == 0 => Zero::Always,
            // No length is negative.
            _ if all(self.constant.signum()) => Zero::Never,
            [(var, factor)] => match u64::try_from(-self.constant / factor) {
                Ok(length) if self.constant % factor == 0 => Zero::If(vec![(var, length)]),
                _ => Zero::Never,
            },
            _ if self.constant == 0 && (all(1) || all(-1)) => {
                Zero::If(self.lengths.iter().map(|&(var, _)| (var, 0)).collect())
            }
            _ => Zero::Open,
        }
    }

    fn add(&mut self, factor: i128, number: u64) -> Option<()> {
        self.constant = self.constant.checked_add(factor.checked_mul(number.into())?)?;
        Some(())
    }
}

impl Store<'_> {
    pub fn number(&mut self, value: u64) -> Term {
        self.make(Op::Number(value), &[])
    }

    pub fn length_of(&mut self, bytes: Term) -> Term {
        self.make(Op::Length, &[bytes])
    }

    pub fn is_number(&self, term: Term) -> bool {
        matches!(self.op(term), Op::Number(_) | Op::Length | Op::Depth | Op::Plus | Op::Times)
    }

    /// `a - b`, if both are linear.
    pub fn difference(&self, a: Term, b: Term) -> Option<Sum> {
        let mut sum = Sum::default();
        self.add_number(a, 1, &mut sum)?;
        self.add_number(b, -1, &mut sum)?;
        sum.lengths.retain(|&(_, factor)| factor != 0);
        Some(sum)
    }

    /// The value of a number that depends on no variable.
    pub fn value_of(&self, number: Term) -> Option<u64> {
        let mut sum = Sum::default();
        self.add_number(number, 1, &mut sum)?;
        sum.lengths.is_empty().then_some(sum.constant)?.try_into().ok()
    }

    fn add_number(&self, number: Term, factor: i128, sum: &mut Sum) -> Option<()> {
        self.budget.spend(1).then_some(())?;
        match (self.op(number), self.args(number)) {
            (Op::Number(value), _) => sum.add(factor, value),
            (Op::Length, &[bytes]) => self.add_length(bytes, factor, sum),
            (Op::Depth, &[salt]) => sum.add(factor, self.depth(salt)?),
            (Op::Plus, args) => args.iter().try_for_each(|&arg| self.add_number(arg, factor, sum)),
            (Op::Times, &[a, b]) => {
                let known = |scale, other| Some((self.value_of(scale)?, other));
                let (scale, other) = known(a, b).or_else(|| known(b, a))?;
                self.add_number(other, factor.checked_mul(scale.into())?, sum)
            }
            _ => None,
        }
    }

    /// How many derivations, each the salt of the next, lead to the value. `None` until that is
    /// known.
    fn depth(&self, value: Term) -> Option<u64> {
        match (self.op(value), self.args(value)) {
            (Op::Apply(Crypto::Kdf { .. }), &[salt, ..]) => Some(self.depth(salt)? + 1),
            (Op::Concat | Op::Value(..), parts) => {
                let parts = parts.iter().filter(|&&it| self.length(it) != Some(0));
                match Vec::from_iter(parts)[..] {
                    [&only] => self.depth(only),
                    ref parts => parts.iter().all(|&&it| self.depth(it).is_some()).then_some(0),
                }
            }
            (Op::Var { .. }, _) => None,
            _ => Some(0),
        }
    }

    fn add_length(&self, bytes: Term, factor: i128, sum: &mut Sum) -> Option<()> {
        self.budget.spend(1).then_some(())?;
        if let Some(length) = self.length(bytes) {
            return sum.add(factor, length);
        }
        let (bytes, args) = (self.resolve(bytes), self.args(bytes));
        match self.op(bytes) {
            Op::Var { .. } => {
                match sum.lengths.iter_mut().find(|(var, _)| *var == bytes) {
                    Some((_, known)) => *known = known.checked_add(factor)?,
                    None => sum.lengths.push((bytes, factor)),
                }
                Some(())
            }
            Op::Concat | Op::Value(..) => {
                args.iter().try_for_each(|&arg| self.add_length(arg, factor, sum))
            }
            Op::Apply(function) => match function.extent(self.model) {
                Extent::Fixed(length) => sum.add(factor, length),
                Extent::Argument(place, more) => {
                    sum.add(factor, more)?;
                    self.add_length(args[place], factor, sum)
                }
            },
            _ => None,
        }
    }
}
