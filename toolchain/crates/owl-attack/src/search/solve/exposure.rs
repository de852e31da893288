//! Finding a secret in a message: in the open, under keys that the attacker can get, or under a
//! function against which it can test a guess.

use owl_resolve::ir::Keyword;

use super::Solver;
use super::order::Moment;
use super::pattern::{Aim, Move, Need, Pattern, Test};
use crate::search::formula::Logic;
use crate::search::primitives::Crypto;
use crate::search::term::{Op, Term};

impl Solver<'_, '_> {
    /// `None` if `from` is a variable that may yet get a value.
    pub(super) fn exposures(
        &mut self,
        pattern: &Pattern,
        from: Term,
        sent: Moment,
        test: Option<Test>,
        relays: bool,
    ) -> Option<Vec<Move>> {
        if self.reader.store.is_var(from) {
            return (!relays || self.is_known_by(pattern, from, sent)).then(Vec::new);
        }
        let (mut moves, mut seen) = (Vec::new(), Vec::new());
        let mut waiting = vec![(from, test)];
        while let Some((term, test)) = waiting.pop() {
            for piece in self.reader.store.pieces(term) {
                let visit = (piece, test.map(|it| (it.piece, it.keys_count)));
                self.reader.store.budget.spend(seen.len() as u64 / 8);
                if seen.contains(&visit) || self.is_known_by(pattern, piece, sent) {
                    continue;
                }
                seen.push(visit);
                let inside = |from| Need::Expose { from, sent, test, relays };
                if self.reader.store.is_var(piece) {
                    moves.extend(relays.then(|| Move::needing([inside(piece)])));
                    continue;
                }
                moves.extend(self.disclosure(pattern, piece, test));
                for opening in self.reader.store.openings(piece).iter().filter(|_| test.is_none()) {
                    let keys = Self::inputs(opening, Some(piece), Moment::END);
                    moves.push(Move::needing(keys.into_iter().chain([inside(opening.result)])));
                }
                let store = &self.reader.store;
                let outer = test.unwrap_or(Test { piece, keys_count: true });
                let test =
                    Test { keys_count: outer.keys_count && store.misuses_keys(piece), ..outer };
                waiting.extend(store.testable(piece).into_iter().map(|part| (part, Some(test))));
            }
        }
        // To recover a secret says more than to test a guess at it.
        moves.sort_by_key(|it| matches!(it.aim, Some(Aim::Guess { .. })));
        Some(moves)
    }

    /// The move that takes this piece for the secret.
    fn disclosure(&mut self, pattern: &Pattern, piece: Term, test: Option<Test>) -> Option<Move> {
        let store = &mut self.reader.store;
        let (aim, needs) = match (store.as_name(piece), test) {
            (Some((id, _)), _) if self.leaked.contains(&id) => return None,
            (Some(_), None) => (Aim::Recovery(piece), Vec::new()),
            (Some((id, _)), Some(Test { piece: outer, keys_count }))
                if keys_count || store.model.name_kind(id).0 == Keyword::Nonce =>
            {
                let parts = match store.verification(outer) {
                    Some(check) => check.arguments.into_iter().filter(|&it| it != outer).collect(),
                    None => vec![outer],
                };
                let guess = |term| Need::Know { term, before: Moment::END, guessing: true };
                (Aim::Guess { name: piece, piece: outer }, parts.into_iter().map(guess).collect())
            }
            (None, None) if matches!(store.op(piece), Op::Apply(Crypto::Kdf { .. })) => {
                (Aim::Recovery(piece), Vec::new())
            }
            _ => return None,
        };
        let corrupt = store.formula(Logic::Corrupt, &[piece]);
        let secret = Need::holds(store.not(corrupt), Moment::END);
        let is_possible = !self.is_given(pattern, piece, Moment::END);
        is_possible
            .then(|| Move { aim: Some(aim), ..Move::needing(needs.into_iter().chain([secret])) })
    }

    /// If the guessed name lies in the piece: what the attacker needs to compute the piece from its
    /// guess, or `None` within if it cannot.
    pub(super) fn guessed_parts(
        &mut self,
        pattern: &Pattern,
        piece: Term,
    ) -> Option<Option<Vec<Term>>> {
        let (Aim::Guess { name, .. }, store) = (&pattern.aim, &mut self.reader.store) else {
            return None;
        };
        store.contains(piece, *name).then(|| match store.op(piece) {
            _ if store.same(piece, *name) => Some(Vec::new()),
            Op::Slice { .. } => Some(store.args(piece).to_vec()),
            _ => {
                // Of an element and its exponents, any will do as the last: take the guess.
                let mut ways = store.constructions(piece);
                ways.sort_by_cached_key(|way| {
                    way.arguments.last().is_some_and(|&it| store.contains(it, *name))
                });
                ways.pop().filter(|way| way.condition.is_none()).map(|way| way.arguments)
            }
        })
    }
}
