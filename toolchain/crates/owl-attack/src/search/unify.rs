//! Making two terms the same bytes.
//!
//! This file does what needs no choice. An equation that can be solved in several ways is handed
//! back, and [`Store::cases`] lists the ways.

use std::collections::VecDeque;

use super::lengths::Zero;
use super::primitives::Crypto;
use super::term::{Form, Op, Reading, Sort, Store, Term};

/// Two terms that must be equal.
pub type Equation = (Term, Term);

/// Which variables may be given values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Freedom {
    None,
    BoundVariables,
    All,
}

impl Store<'_> {
    /// Makes the terms equal. It gives the equations that are left, or `None` if they never are.
    pub fn unify(&mut self, a: Term, b: Term) -> Option<Vec<Equation>> {
        let mut unifier = Unifier::new(self, Freedom::All);
        unifier.unify(a, b).then_some(unifier.left)
    }

    /// Whether some values of the variables may make the terms equal.
    pub fn may_equal(&mut self, a: Term, b: Term) -> bool {
        self.trial(|store| store.unify(a, b).is_some())
    }

    /// Gives bound variables the values that make the terms equal, whatever the others are.
    pub fn fit(&mut self, a: Term, b: Term) -> bool {
        Unifier::new(self, Freedom::BoundVariables).unify(a, b)
    }

    /// Whether the terms are equal for all values of their variables.
    pub fn same(&mut self, a: Term, b: Term) -> bool {
        self.trial(|store| Unifier::new(store, Freedom::None).unify(a, b))
    }

    /// Whether `part` is the same as something inside `term`.
    pub fn contains(&mut self, term: Term, part: Term) -> bool {
        let op = self.op(part);
        self.subterms(&[term]).into_iter().any(|it| self.op(it) == op && self.same(it, part))
    }

    /// The ways to solve an equation that [`Store::unify`] left. `None` if it must wait until
    /// lengths or counters are known.
    pub fn cases(&mut self, (a, b): Equation) -> Option<Vec<Vec<Equation>>> {
        if self.is_number(a) {
            return None;
        }
        let (first, second) = (self.pieces(a), self.pieces(b));
        match (&first[..], &second[..]) {
            (&[a], &[b]) => self.equal_when(a, b, &|store, term| store.is_var(term)),
            (&[x, ..], &[y, ..]) => {
                let cases = self.boundaries(x, y).into_iter().chain(self.boundaries(y, x));
                Some(cases.map(|case| vec![case, (a, b)]).collect())
            }
            _ => None,
        }
    }

    /// Whether the equation has solutions that [`Store::cases`] leaves out: those in which one
    /// side's first piece ends somewhere inside the other's.
    pub fn may_cut_a_piece(&mut self, (a, b): Equation) -> bool {
        let (first, second) = (self.pieces(a), self.pieces(b));
        let is_free = |piece| self.is_var(piece) && self.length(piece).is_none();
        let is_listed = |x, y| {
            is_free(x)
                && (is_free(y)
                    || self.literal(y).is_some()
                    || self.is_var(y) && self.length(y) <= Some(2))
        };
        match (&first[..], &second[..]) {
            ([_], [_]) | ([], _) | (_, []) => false,
            (&[x, ..], &[y, ..]) => !is_listed(x, y) && !is_listed(y, x),
        }
    }

    /// Where the variable `x` may end, when it starts at the same place as the piece `y`.
    fn boundaries(&mut self, x: Term, y: Term) -> Vec<Equation> {
        if !self.is_var(x) || (self.length(x).is_some() && self.is_var(y)) {
            return Vec::new();
        }
        let rest = self.var(Sort::Bytes, None);
        let mut cases = vec![(x, self.concat(&[y, rest]))];
        let shorter = match (self.op(y), self.length(y)) {
            _ if self.length(x).is_some() => 0,
            (Op::Bytes(_), Some(length)) => length,
            (Op::Var { .. }, length) => length.map_or(0, |length| length.min(2)),
            _ => 1,
        };
        cases.extend((0..shorter).map(|length| (x, self.var(Sort::Bytes, Some(length)))));
        cases
    }
}

struct Unifier<'s, 'm> {
    store: &'s mut Store<'m>,
    freedom: Freedom,
    left: Vec<Equation>,
    /// A term with a root can equal a part of itself, so a link between the two could be a cycle.
    has_met_root: bool,
}

/// What is still to be matched of a string, seen from one of its ends.
struct Side {
    parts: VecDeque<Term>,
    is_from_back: bool,
}

impl Side {
    fn head(&self) -> Option<Term> {
        if self.is_from_back { self.parts.back() } else { self.parts.front() }.copied()
    }

    /// Puts `parts`, which are in the string's order, in the place of the head.
    fn replace_head(&mut self, parts: &[Term]) {
        if self.is_from_back {
            self.parts.pop_back();
            self.parts.extend(parts);
        } else {
            self.parts.pop_front();
            parts.iter().rev().for_each(|&part| self.parts.push_front(part));
        }
    }

    fn whole(&mut self, store: &mut Store) -> Term {
        store.concat(self.parts.make_contiguous())
    }
}

/// What came of a look at the heads of two strings.
enum Progress {
    Made,
    Done(bool),
    /// The heads' lengths are not known.
    Stuck,
}

impl<'s, 'm> Unifier<'s, 'm> {
    fn new(store: &'s mut Store<'m>, freedom: Freedom) -> Self {
        Self { store, freedom, left: Vec::new(), has_met_root: false }
    }

    fn is_free(freedom: Freedom, store: &Store, term: Term) -> bool {
        match freedom {
            Freedom::None => false,
            Freedom::BoundVariables => store.is_bound_var(term),
            Freedom::All => store.is_var(term),
        }
    }

    fn can_change(&self, term: Term) -> bool {
        Self::is_free(self.freedom, self.store, term)
    }

    /// Whether `var` can simply be given `value`.
    fn can_take(&self, var: Term, value: Term) -> bool {
        let Op::Var { sort, bound } = self.store.op(var) else { return false };
        let suits = match (sort, self.store.op(value)) {
            // Of two variables the narrower stays, and so does one that outlives the formula.
            (_, Op::Var { bound: true, .. }) if !bound => false,
            (Sort::Count, Op::Var { sort, .. }) => sort == Sort::Count,
            (Sort::Count, op) => matches!(op, Op::Bytes(_)),
            _ => true,
        };
        suits && self.can_change(var) && !self.store.mentions(value, var)
    }

    fn is_string(&self, term: Term) -> bool {
        match self.store.op(term) {
            Op::Var { sort, .. } => matches!(sort, Sort::Bytes | Sort::Count),
            Op::Bytes(_) | Op::Concat | Op::Value(..) | Op::Ghost | Op::Slice { .. } => true,
            Op::Name(_) | Op::Own(_) | Op::Generator | Op::Apply(_) => true,
            Op::Index(_) | Op::Fresh | Op::Drawn | Op::Tuple | Op::Logic(_) => false,
            Op::Number(_) | Op::Length | Op::Depth | Op::Plus | Op::Times => false,
        }
    }

    /// Whether it is one piece of random-looking bytes, whatever its variables are.
    fn is_opaque(&self, term: Term) -> bool {
        match self.store.op(term) {
            Op::Apply(function) => function != Crypto::Xor,
            op => matches!(op, Op::Name(_) | Op::Own(_) | Op::Generator),
        }
    }

    fn unify(&mut self, a: Term, b: Term) -> bool {
        let (a, b) = (self.store.resolve(a), self.store.resolve(b));
        if a == b {
            true
        } else if !self.store.budget.spend(2) {
            false
        } else if self.is_opaque(a) && self.is_opaque(b) {
            self.pieces(a, b)
        } else if self.is_string(a) && self.is_string(b) {
            let lengths = self.store.length(a).zip(self.store.length(b));
            lengths.is_none_or(|(first, second)| first == second) && self.strings(a, b)
        } else if self.store.is_number(a) && self.store.is_number(b) {
            self.numbers(a, b)
        } else if let Some((var, value)) =
            [(a, b), (b, a)].into_iter().find(|&(var, value)| self.can_take(var, value))
        {
            self.store.link(var, value);
            true
        } else {
            !matches!(self.store.op(a), Op::Var { .. } | Op::Fresh) && self.arguments(a, b)
        }
    }

    fn arguments(&mut self, a: Term, b: Term) -> bool {
        let count = self.store.args(a).len();
        self.store.op(a) == self.store.op(b)
            && count == self.store.args(b).len()
            && (0..count).all(|at| self.unify(self.store.args(a)[at], self.store.args(b)[at]))
    }

    fn leave(&mut self, a: Term, b: Term) -> bool {
        self.left.push((a, b));
        self.freedom == Freedom::All
    }

    fn numbers(&mut self, a: Term, b: Term) -> bool {
        match self.store.difference(a, b).map(|sum| sum.solve()) {
            Some(Zero::Always) => true,
            Some(Zero::Never) => false,
            Some(Zero::If(lengths)) => lengths.into_iter().all(|(var, length)| {
                let can_change = self.can_change(var);
                let sized = self.store.leaf(self.store.op(var), Some(length));
                self.store.link(var, if can_change { sized } else { var });
                can_change
            }),
            None if self.freedom != Freedom::All => self.arguments(a, b),
            Some(Zero::Open) | None => self.leave(a, b),
        }
    }

    fn lengths(&mut self, a: Term, b: Term) -> bool {
        let (a, b) = (self.store.length_of(a), self.store.length_of(b));
        // Otherwise `numbers` would compare the strings themselves, and so come back here.
        let is_comparable = self.freedom == Freedom::All || self.store.difference(a, b).is_some();
        is_comparable && self.numbers(a, b)
    }

    fn bind(&mut self, var: Term, value: Term) -> bool {
        let lengths = (self.store.length(var), self.store.length(value));
        let wanted = lengths.0.map(|length| self.store.number(length));
        self.store.link(var, value);
        match (lengths, wanted) {
            ((Some(first), Some(second)), _) => first == second,
            (_, Some(wanted)) => {
                let found = self.store.length_of(value);
                self.numbers(found, wanted)
            }
            (_, None) => true,
        }
    }

    /// Two pieces that start and end together, of which neither can take the other as its value.
    fn pieces(&mut self, a: Term, b: Term) -> bool {
        if let Some((first, second)) = self.store.literal(a).zip(self.store.literal(b)) {
            return first == second;
        }
        let (freedom, left_before) = (self.freedom, self.left.len());
        let is_sum = |term| self.store.op(term) == Op::Apply(Crypto::Xor);
        // The laws of `xor` are about operands of one length.
        if freedom == Freedom::All && (is_sum(a) || is_sum(b)) && !self.lengths(a, b) {
            return false;
        }
        self.has_met_root |= self.store.has_root(a) || self.store.has_root(b);
        let is_equal = if self.store.has_laws(a, b) {
            let is_free = move |store: &Store, term| Self::is_free(freedom, store, term);
            match self.store.equal_when(a, b, &is_free) {
                Some(cases) if cases.len() < 2 || freedom != Freedom::All => {
                    cases.iter().any(|case| self.attempt(case))
                }
                _ => self.leave(a, b),
            }
        } else {
            !self.store.is_var(a) && self.arguments(a, b)
        };
        // Terms share their parts, and without this link each part is compared once for each use.
        let is_settled = is_equal && self.left.len() == left_before && !self.has_met_root;
        if is_settled && self.is_opaque(a) && self.is_opaque(b) {
            self.store.link(a.max(b), a.min(b));
        }
        is_equal
    }

    fn attempt(&mut self, equations: &[Equation]) -> bool {
        let mark = self.store.mark();
        let holds = equations.iter().all(|&(a, b)| self.unify(a, b));
        if !holds {
            self.store.unlink(mark);
        }
        holds
    }

    fn strings(&mut self, a: Term, b: Term) -> bool {
        let side = |term| Side { parts: VecDeque::from([term]), is_from_back: false };
        let (mut first, mut second) = (side(a), side(b));
        while self.store.budget.spend(3) {
            match self.heads(&mut first, &mut second) {
                Progress::Made => {}
                Progress::Done(is_equal) => return is_equal,
                Progress::Stuck if !first.is_from_back => {
                    (first.is_from_back, second.is_from_back) = (true, true);
                }
                Progress::Stuck => {
                    // The sum of the lengths may give the one that is missing.
                    let (a, b) = (first.whole(self.store), second.whole(self.store));
                    let (links, left) = (self.store.link_count(), self.left.len());
                    if !self.lengths(a, b) {
                        return false;
                    } else if links == self.store.link_count() {
                        self.left.truncate(left);
                        return self.leave(a, b);
                    }
                }
            }
        }
        false
    }

    /// Unfolds the head until it is a piece or an [`Op::Value`].
    fn head(&mut self, side: &mut Side) -> Option<Term> {
        loop {
            let head = self.store.resolve(side.head()?);
            match self.store.op(head) {
                Op::Value(..) => return Some(head),
                Op::Slice { start, .. } if self.can_change(self.store.args(head)[0]) => {
                    let [whole] = self.store.parts(head);
                    let cut = if start > 0 { start } else { self.store.length(head)? };
                    if self.store.length(whole).is_some_and(|length| cut < length) {
                        self.split(whole, cut);
                        continue;
                    }
                }
                _ => {}
            }
            match self.store.unfold(head).filter(|_| self.store.budget.spend(1)) {
                Some(parts) => side.replace_head(&parts),
                None => return Some(head),
            }
        }
    }

    fn heads(&mut self, first: &mut Side, second: &mut Side) -> Progress {
        let (Some(x), Some(y)) = (self.head(first), self.head(second)) else {
            let (a, b) = (first.whole(self.store), second.whole(self.store));
            return Progress::Done(self.lengths(a, b));
        };
        let lengths = self.store.length(x).zip(self.store.length(y));
        let are_last = first.parts.len() == 1 && second.parts.len() == 1;
        let are_aligned = are_last || lengths.is_some_and(|(a, b)| a == b);
        let matched = match (self.store.op(x), self.store.op(y)) {
            _ if x == y => Some(true),
            (Op::Value(one, _), Op::Value(other, _)) if one == other && are_aligned => {
                Some(self.values(x, y))
            }
            _ if are_aligned => self.take(x, y),
            _ => None,
        };
        if let Some(is_equal) = matched {
            return Self::advance(is_equal, first, second);
        }
        if let Some(is_equal) =
            self.take_rest(first, second).or_else(|| self.take_rest(second, first))
        {
            return Progress::Done(is_equal);
        }
        // A variable is split before a value is taken apart, so that it gets the value's ghosts.
        match lengths {
            Some((a, b)) if a > b && b > 0 && self.can_change(x) => return self.shorten(first, b),
            Some((a, b)) if a < b && a > 0 && self.can_change(y) => return self.shorten(second, a),
            _ => {}
        }
        let rank = |term| match self.store.op(term) {
            Op::Value(form, _) => Some((form == Form::Packed, self.store.length(term).is_none())),
            _ => None,
        };
        if rank(x).is_some() || rank(y).is_some() {
            let size = |term| (rank(term), self.store.length(term));
            let (side, value) = if size(x) >= size(y) { (first, x) } else { (second, y) };
            side.replace_head(self.store.args(value));
            return Progress::Made;
        }
        match lengths {
            Some((a, b)) if a > b => self.shorten(first, b),
            Some((a, b)) if a < b => self.shorten(second, a),
            // Random bytes are no constant, and do not overlap other random bytes.
            None if !are_last && !self.is_opaque(x) && !self.is_opaque(y) => Progress::Stuck,
            None if !are_last && (self.store.is_var(x) || self.store.is_var(y)) => Progress::Stuck,
            _ => Self::advance(self.pieces(x, y), first, second),
        }
    }

    fn advance(is_equal: bool, first: &mut Side, second: &mut Side) -> Progress {
        first.replace_head(&[]);
        second.replace_head(&[]);
        let is_over = first.parts.is_empty() && second.parts.is_empty();
        if is_equal && !is_over { Progress::Made } else { Progress::Done(is_equal) }
    }

    /// Gives one of two aligned terms to the other, if that is a variable.
    fn take(&mut self, x: Term, y: Term) -> Option<bool> {
        let order =
            if self.store.length(x).is_some() { [(y, x), (x, y)] } else { [(x, y), (y, x)] };
        let (var, value) = order.into_iter().find(|&(var, value)| self.can_take(var, value))?;
        Some(self.bind(var, value))
    }

    /// A variable that ends its string takes all the rest of the other.
    fn take_rest(&mut self, side: &Side, other: &mut Side) -> Option<bool> {
        let var = side.head().filter(|&head| side.parts.len() == 1 && self.can_change(head))?;
        let rest = other.whole(self.store);
        self.can_take(var, rest).then(|| self.bind(var, rest))
    }

    /// Cuts the head so that its outer part has this length.
    fn shorten(&mut self, side: &mut Side, length: u64) -> Progress {
        let sized = side.head().and_then(|head| Some((head, self.store.length(head)?)));
        let Some((head, whole)) = sized else { return Progress::Stuck };
        let parts = self.split(head, if side.is_from_back { whole - length } else { length });
        side.replace_head(&parts);
        Progress::Made
    }

    /// The two parts of a piece whose length is known.
    fn split(&mut self, piece: Term, cut: u64) -> [Term; 2] {
        let extents = [(0, cut), (cut, self.store.length(piece).unwrap_or(cut) - cut)];
        if !self.can_change(piece) {
            return extents.map(|(start, length)| self.store.slice(piece, start, length));
        }
        let parts = extents.map(|(_, length)| self.store.leaf(self.store.op(piece), Some(length)));
        let whole = self.store.concat(&parts);
        self.store.link(piece, whole);
        parts
    }

    /// Two values of one form.
    fn values(&mut self, a: Term, b: Term) -> bool {
        let reading = |term| match self.store.op(term) {
            Op::Value(_, reading) => reading,
            _ => Reading::Made,
        };
        let reading = reading(a).max(reading(b));
        let (first, second) = (self.store.args(a).to_vec(), self.store.args(b).to_vec());
        let fields = || first.iter().copied().zip(second.iter().copied());
        let are_equal = if reading == Reading::Held {
            fields().all(|(x, y)| self.unify(x, y))
        } else {
            let (x, y) = (self.store.concat(&first), self.store.concat(&second));
            self.unify(x, y)
        };
        are_equal && (reading == Reading::Made || fields().all(|(x, y)| self.ghosts(x, y)))
    }

    /// Ghosts take no bytes, so they never make two values differ. But a decoded value's ghosts are
    /// its maker's, and the search may not choose others for it.
    fn ghosts(&mut self, a: Term, b: Term) -> bool {
        if (self.store.op(a), self.store.op(b)) != (Op::Ghost, Op::Ghost) {
            return true;
        }
        let ([a], [b]) = (self.store.parts(a), self.store.parts(b));
        self.attempt(&[(a, b)]) || self.freedom != Freedom::All
    }
}
