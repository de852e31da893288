//! How the attacker comes to have a term: it steals it, computes it, or takes it out of a message.

use super::order::Moment;
use super::pattern::{Aim, Event, Move, Need, Pattern};
use super::{Moves, Solver, Thefts};
use crate::search::formula::Logic;
use crate::search::paths::Kind;
use crate::search::primitives::{Computation, Crypto};
use crate::search::term::{Op, Sort, Term};
use crate::search::unify::Equation;

impl Solver<'_, '_> {
    pub(super) fn is_corrupt(&mut self, pattern: &Pattern, name: Term) -> bool {
        self.reader.store.as_name(name).is_some()
            && self.closures.has(&self.reader.store, &pattern.stolen, name)
    }

    pub(super) fn steal(&mut self, pattern: &mut Pattern, name: Term) -> Option<()> {
        if self.is_corrupt(pattern, name) {
            return Some(());
        } else if self.thefts == Thefts::Forbidden {
            return None;
        }
        pattern.stolen.push(name);
        self.closures.allows(&self.reader.store, &pattern.stolen).then_some(())
    }

    /// A goal says nothing of an attacker who steals its very secret.
    pub(super) fn spares_secret(&mut self, pattern: &Pattern) -> bool {
        let Aim::Goal { secret: Some(secret), .. } = pattern.aim else { return true };
        let mut thefts = pattern.stolen.iter().filter(|name| !pattern.fallen.contains(name));
        !thefts.any(|&name| self.reader.store.same(name, secret))
    }

    fn may_be_goals_secret(&mut self, pattern: &Pattern, name: Term) -> bool {
        let Aim::Goal { secret: Some(secret), .. } = pattern.aim else { return false };
        self.reader.store.may_equal(name, secret)
    }

    /// Whether the attacker may get this declared name from a message.
    ///
    /// To learn a name without stealing it is an attack by itself, and has its own target. The
    /// first violation in any attack thus rests on no such leak, and the search for it need not
    /// look for one. Once a leak is confirmed, other attacks may build on it. One on a goal may
    /// then build on any leak, since not every leak is searched for.
    fn may_leak(&self, pattern: &Pattern, name: Term) -> bool {
        let Op::Name(id) = self.reader.store.op(name) else { return true };
        let is_on_goal = matches!(pattern.aim, Aim::Goal { .. });
        self.leaked.contains(&id) || (is_on_goal && !self.leaked.is_empty())
    }

    /// Whether the attacker can compute the term at that moment with no further help, whatever
    /// values its variables get.
    pub(super) fn is_given(&mut self, pattern: &Pattern, term: Term, by: Moment) -> bool {
        let pieces = self.reader.store.pieces(term);
        pieces.into_iter().all(|piece| self.is_piece_given(pattern, piece, by))
    }

    fn is_piece_given(&mut self, pattern: &Pattern, piece: Term, by: Moment) -> bool {
        let store = &mut self.reader.store;
        match store.op(piece) {
            Op::Bytes(_) | Op::Own(_) | Op::Generator | Op::Var { sort: Sort::Count, .. } => true,
            Op::Number(_) | Op::Length | Op::Depth | Op::Plus | Op::Times => true,
            Op::Var { .. } => pattern.chosen.iter().any(|&(var, moment)| {
                store.resolve(var) == store.resolve(piece) && pattern.order.precedes(moment, by)
            }),
            Op::Slice { .. } => {
                let [whole] = store.parts(piece);
                self.is_given(pattern, whole, by)
            }
            Op::Apply(Crypto::Kdf { .. })
                if pattern.taken.iter().any(|&it| store.same(it, piece)) =>
            {
                true
            }
            _ if store.published_key(piece).is_some() => true,
            _ if store.as_name(piece).is_some() => self.is_corrupt(pattern, piece),
            _ if store.coins(piece).is_some_and(|coins| store.is_var(coins)) => false,
            _ => store.constructions(piece).into_iter().any(|way| {
                way.condition.is_none()
                    && way.arguments.iter().all(|&it| self.is_given(pattern, it, by))
            }),
        }
    }

    /// Whether the attacker must have had this piece before a message was sent. Then it need not
    /// take the piece, or anything in it, out of that message.
    pub(super) fn is_known_by(&mut self, pattern: &Pattern, piece: Term, sent: Moment) -> bool {
        let store = &mut self.reader.store;
        let op = store.op(piece);
        matches!(op, Op::Bytes(_) | Op::Var { sort: Sort::Count, .. })
            || pattern.chosen.iter().chain(&pattern.facts).any(|&(term, moment)| {
                store.op(term) == op
                    && pattern.order.precedes(moment, sent)
                    && store.same(term, piece)
            })
    }

    pub(super) fn know(
        &mut self,
        pattern: &mut Pattern,
        term: Term,
        before: Moment,
        guessing: bool,
        waiting: &mut Vec<Need>,
    ) -> Option<()> {
        for piece in self.reader.store.pieces(term) {
            if guessing && let Some(parts) = self.guessed_parts(pattern, piece) {
                waiting.extend(parts?.into_iter().map(|term| Need::Know {
                    term,
                    before,
                    guessing,
                }));
            } else {
                self.know_piece(pattern, piece, before, waiting)?;
            }
        }
        Some(())
    }

    fn know_piece(
        &mut self,
        pattern: &mut Pattern,
        piece: Term,
        before: Moment,
        waiting: &mut Vec<Need>,
    ) -> Option<()> {
        if self.is_piece_given(pattern, piece, before) {
            return Some(());
        } else if self.reader.store.is_attackers_choice(piece) {
            pattern.chosen.push((piece, before));
            return Some(());
        } else if !self.may_leak(pattern, piece) && !self.may_be_goals_secret(pattern, piece) {
            return self.steal(pattern, piece);
        }
        // Whoever can open a ciphertext and has it, has what is in it. So it may as well make it.
        if let Some(content) = self.readable_content(pattern, piece, before) {
            waiting.push(Need::know(content, before));
            pattern.needs.push(Need::Forged { term: piece, fact: before });
            return Some(());
        }
        // The first way in which the attacker gets a term serves for all its uses. A term that is
        // needed to get itself closes a cycle here.
        let store = &mut self.reader.store;
        let op = store.op(piece);
        let known =
            pattern.facts.iter().find(|&&(it, _)| store.op(it) == op && store.same(it, piece));
        if let Some(&(_, fact)) = known {
            return (fact != before).then(|| pattern.order.put(fact, before))?;
        }
        let fact = if before == Moment::START { before } else { self.moment(pattern)? };
        pattern.order.put(fact, before)?;
        pattern.facts.extend((fact != before).then_some((piece, fact)));
        pattern.needs.push(Need::Derive { term: piece, fact });
        Some(())
    }

    /// The content of a ciphertext that the attacker can both open and make.
    fn readable_content(&mut self, pattern: &Pattern, piece: Term, by: Moment) -> Option<Term> {
        let [opening] = &self.reader.store.openings(piece)[..] else { return None };
        let [making] = &self.reader.store.constructions(piece)[..] else { return None };
        let others = opening.arguments.iter().chain(&making.arguments);
        let mut others = others.filter(|&&it| it != piece && it != opening.result);
        let can_open =
            opening.condition.is_none() && others.all(|&it| self.is_given(pattern, it, by));
        can_open.then_some(opening.result)
    }

    /// Thefts and equations since the need arose may have made it simple.
    pub(super) fn derive(
        &mut self,
        pattern: &mut Pattern,
        term: Term,
        fact: Moment,
        waiting: &mut Vec<Need>,
    ) {
        let store = &mut self.reader.store;
        if store.unfold(term).is_some() || store.is_attackers_choice(term) {
            waiting.push(Need::know(term, fact));
        } else if let Some(content) = self.readable_content(pattern, term, fact) {
            waiting.extend([Need::know(content, fact), Need::Forged { term, fact }]);
        } else if !self.is_piece_given(pattern, term, fact) {
            pattern.needs.push(Need::Derive { term, fact });
        }
    }

    pub(super) fn forge(&mut self, pattern: &mut Pattern, term: Term, fact: Moment) {
        let store = &self.reader.store;
        pattern.needs.extend(match store.coins(term).map(|coins| store.op(coins)) {
            Some(Op::Var { .. }) => Some(Need::Forged { term, fact }),
            Some(Op::Drawn) => Some(Need::Derive { term, fact }),
            _ => None,
        });
    }

    /// The needs of a computation, but for the piece that it opens.
    pub(super) fn inputs(way: &Computation, opened: Option<Term>, before: Moment) -> Vec<Need> {
        let keys = way.arguments.iter().filter(|&&it| Some(it) != opened);
        let keys = keys.map(|&key| Need::know(key, before));
        way.condition.map(Need::Equation).into_iter().chain(keys).collect()
    }

    /// The ways to get a piece. Each leaves out the attacks that an easier way covers, so that none
    /// is searched twice.
    pub(super) fn derivations(&mut self, pattern: &Pattern, term: Term, fact: Moment) -> Moves {
        let (mut moves, mut exclusions) = (Moves::default(), Vec::new());
        let store = &mut self.reader.store;
        if let Op::Slice { .. } = store.op(term) {
            moves.list.push(Move::needing([Need::know(store.args(term)[0], fact)]));
        }
        let forged =
            store.coins(term).filter(|&it| store.is_var(it)).map(|_| Need::Forged { term, fact });
        for way in store.constructions(term) {
            let needs = Self::inputs(&way, None, fact).into_iter().chain(forged.clone());
            moves.list.push(Move::needing(needs.chain(exclusions.clone())));
            // This way serves every attacker who steals the one key that it lacks.
            if let Some(key) = self.only_missing_key(pattern, &way, fact) {
                exclusions.push(Need::Lacks { term: key, by: fact });
            }
        }
        if self.reader.store.as_name(term).is_some() {
            moves.list.push(Move { thefts: vec![term], ..Move::default() });
            if self.may_be_goals_secret(pattern, term) {
                moves.list.extend(self.falls(term));
            }
        }
        if self.thefts != Thefts::Forbidden && self.may_be_taken(pattern, term) {
            moves.list.push(Move { output: Some(term), ..Move::needing(exclusions.clone()) });
        }
        let mut readings = Moves::default();
        // A goal's secret can also fall with an output of the KDF that encrypts it.
        let may_fall = self.has_unmarked_outputs() && self.may_be_goals_secret(pattern, term);
        if self.may_leak(pattern, term) || may_fall {
            self.readings(pattern, term, fact, &mut readings);
        }
        exclusions.extend((!may_fall).then_some(Need::Lacks { term, by: fact }));
        readings.list.iter_mut().for_each(|it| it.needs.extend(exclusions.clone()));
        // An attack that steals nothing is the more telling, so messages are tried first.
        readings.list.extend(moves.list);
        readings
    }

    /// The thefts of other names with which this one falls.
    fn falls(&mut self, name: Term) -> Vec<Move> {
        if self.has_unmarked_outputs() && self.reader.store.may_fall_with_an_output(name) {
            self.doubt =
                Some("a corruption rule may give a goal's secret up with an output of the KDF");
        }
        let premises = self.reader.store.premises(name).into_iter();
        let fall = Need::holds(self.reader.store.formula(Logic::Corrupt, &[name]), Moment::END);
        premises.map(|thefts| Move { thefts, ..Move::needing([fall.clone()]) }).collect()
    }

    /// The content of a ciphertext is not missing: the key opens the one that the attacker has
    /// seen.
    fn only_missing_key(
        &mut self,
        pattern: &Pattern,
        way: &Computation,
        by: Moment,
    ) -> Option<Term> {
        let is_name = |&&it: &&Term| matches!(self.reader.store.op(it), Op::Name(_));
        let key = *way.arguments.iter().find(is_name).filter(|_| way.condition.is_none())?;
        let openings = self.reader.store.openings(way.result);
        let is_content =
            |term| openings.iter().any(|it| it.result == term && it.arguments[0] == key);
        let mut others = way.arguments.iter().filter(|&&it| it != key && !is_content(it));
        others.all(|&it| self.is_given(pattern, it, by)).then_some(key)
    }

    /// The messages that may hold the piece.
    fn readings(&mut self, pattern: &Pattern, term: Term, fact: Moment, moves: &mut Moves) {
        for outlet in self.outlets {
            let mut is_among =
                |pieces: &[Term]| pieces.iter().any(|&it| self.may_give(pattern, it, term));

            let relays = outlet.relayed.is_open || is_among(&outlet.relayed.pieces);
            if relays || is_among(&outlet.written) {
                self.sources(pattern, (outlet.step, relays), fact, moves, |this, event: &Event| {
                    let [message] = this.reader.store.parts(event.terms);
                    this.may_hold(pattern, message, event.moment, term, relays)
                });
            }
        }
    }

    fn may_give(&mut self, pattern: &Pattern, piece: Term, term: Term) -> bool {
        self.may_be(piece, term)
            || !self.useful_operands(pattern, piece, term).is_empty()
            || self.reader.store.trial(|store| !store.unblindings(piece, term).is_empty())
    }

    /// If the attacker has one half of a sum, it has the sum just when it has the other half.
    fn useful_operands(&mut self, pattern: &Pattern, piece: Term, sum: Term) -> Vec<Equation> {
        let mut shared = self.reader.store.shared_operands(piece, sum);
        if !shared.is_empty() {
            let mut halves =
                self.reader.store.constructions(sum).into_iter().flat_map(|it| it.arguments);
            if halves.any(|half| self.is_given(pattern, half, Moment::END)) {
                shared.clear();
            }
        }
        shared
    }

    fn may_be(&mut self, piece: Term, term: Term) -> bool {
        self.reader.store.trial(|store| {
            let piece = store.narrowed(piece, term);
            store.unify(piece, term).is_some()
        })
    }

    fn may_hold(
        &mut self,
        pattern: &Pattern,
        from: Term,
        sent: Moment,
        term: Term,
        relays: bool,
    ) -> bool {
        self.reader.store.pieces(from).into_iter().any(|piece| {
            let store = &mut self.reader.store;
            let may_hold = if store.is_var(piece) {
                relays && store.length(piece).zip(store.length(term)).is_none_or(|(a, b)| a >= b)
            } else {
                let contents = Vec::from_iter(store.openings(piece).iter().map(|it| it.result));
                self.may_give(pattern, piece, term)
                    || contents.into_iter().any(|it| self.may_hold(pattern, it, sent, term, relays))
            };
            may_hold && !self.is_known_by(pattern, piece, sent)
        })
    }

    /// The attacker gets the message of this event, which is a public part of a result only if its
    /// type says so.
    pub(super) fn overhear(&mut self, pattern: &mut Pattern, event: usize) -> (Term, Moment) {
        pattern.events[event].is_read = true;
        let Event { step, terms, moment, .. } = pattern.events[event];
        if let Kind::Publish(_) = self.paths[step].kind {
            pattern.needs.push(Need::holds(self.reader.store.args(terms)[1], moment));
        }
        (self.reader.store.args(terms)[0], moment)
    }

    pub(super) fn read(
        &mut self,
        pattern: &mut Pattern,
        event: usize,
        term: Term,
        fact: Moment,
        relays: bool,
    ) -> Option<()> {
        let (from, sent) = self.overhear(pattern, event);
        pattern.needs.push(Need::Extract { from, sent, term, fact, relays });
        pattern.order.put(sent, fact)
    }

    /// `None` if `from` is a variable that may yet get a value.
    pub(super) fn extractions(
        &mut self,
        pattern: &Pattern,
        from: Term,
        sent: Moment,
        term: Term,
        fact: Moment,
        relays: bool,
    ) -> Option<Vec<Move>> {
        if self.reader.store.is_var(from) {
            return (!self.may_hold(pattern, from, sent, term, relays)).then(Vec::new);
        }
        let (mut moves, inside) =
            (Vec::new(), |from| Need::Extract { from, sent, term, fact, relays });
        for piece in self.reader.store.pieces(from) {
            if !self.may_hold(pattern, piece, sent, term, relays) {
                continue;
            } else if self.reader.store.is_var(piece) {
                moves.push(Move::needing([inside(piece)]));
                continue;
            } else if self.may_be(piece, term) {
                let part = self.reader.store.narrowed(piece, term);
                moves.push(Move::needing([Need::Equation((part, term))]));
            }
            for equation in self.useful_operands(pattern, piece, term) {
                let rest = self.reader.store.apply(Crypto::Xor, &[term, piece]);
                moves.push(Move::needing([Need::Equation(equation), Need::know(rest, fact)]));
            }
            for way in self.reader.store.unblindings(piece, term) {
                let exponents = way.exponents.into_iter().map(|it| Need::know(it, fact));
                moves.push(Move::needing(exponents.chain([Need::Equation(way.condition)])));
            }
            for opening in self.reader.store.openings(piece) {
                if self.may_hold(pattern, opening.result, sent, term, relays) {
                    let keys = Self::inputs(&opening, Some(piece), fact);
                    moves.push(Move::needing(keys.into_iter().chain([inside(opening.result)])));
                }
            }
        }
        Some(moves)
    }
}
