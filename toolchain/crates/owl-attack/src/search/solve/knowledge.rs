//! What the attacker has as a concrete attack goes on, with a recipe for each term.

use crate::model::Corruption;
use crate::plan::{Name, Primitive, Recipe};
use crate::search::paths::Access;
use crate::search::primitives::{Computation, Crypto};
use crate::search::term::{Form, Op, Store, Term};

pub struct Knowledge<'k, 'm> {
    pub store: &'k mut Store<'m>,
    corruption: Corruption,
    /// Whole messages, and their pieces.
    known: Vec<(Term, Recipe)>,
    /// Ways to open those pieces, for which a key is missing.
    locked: Vec<Computation>,
    /// The states that defs have returned: the struct's form, and a tuple of its fields.
    kept: Vec<(Form, Term, Recipe)>,
    /// A supplied value whose recipe is given.
    pub replacement: Option<(Term, Recipe)>,
}

/// What a recipe may use, besides what the attacker has.
#[derive(Clone, Copy)]
pub enum Licence {
    Nothing,
    /// A guess at this name. All that holds the name must be computed from it.
    Guess(Term),
    /// Any name, as the application may.
    Names,
}

impl<'k, 'm> Knowledge<'k, 'm> {
    pub fn new(store: &'k mut Store<'m>, corruption: Corruption) -> Self {
        Self {
            store,
            corruption,
            known: Vec::new(),
            locked: Vec::new(),
            kept: Vec::new(),
            replacement: None,
        }
    }

    /// What the attacker had at the start.
    pub fn before_any_run(&mut self) -> Knowledge<'_, 'm> {
        Knowledge::new(self.store, self.corruption.clone())
    }

    pub fn learn(&mut self, message: Term, recipe: Recipe) {
        self.note(message, recipe);
        loop {
            let mut locked = self.locked.clone().into_iter().enumerate();
            let open = locked
                .find_map(|(place, way)| Some((place, self.computed(&way, Licence::Nothing)?)));
            let Some((place, recipe)) = open else { return };
            let opened = self.locked.remove(place);
            self.note(opened.result, recipe);
        }
    }

    fn note(&mut self, message: Term, recipe: Recipe) {
        let (pieces, mut start) = (self.store.pieces(message), 0);
        if pieces.len() > 1 {
            self.known.push((message, recipe.clone()));
        }
        for &piece in &pieces {
            let length = self.store.length(piece).unwrap_or(0);
            let is_new = !self.known.iter().any(|&(term, _)| self.store.same(term, piece));
            if is_new && self.store.literal(piece).is_none() {
                let of = Box::new(recipe.clone());
                let slice = Recipe::Slice { of, start, length: Some(length) };
                self.known.push((piece, if pieces.len() > 1 { slice } else { recipe.clone() }));
                self.locked.extend(self.store.openings(piece));
            }
            start += length;
        }
    }

    pub fn keep(&mut self, form: Form, fields: Term, recipe: Recipe) {
        self.kept.push((form, fields, recipe));
    }

    /// The recipe of a value that the application supplies.
    pub fn supplied(&mut self, value: Term) -> Option<Recipe> {
        if let Some((_, recipe)) = self.replacement.as_ref().filter(|it| it.0 == value) {
            return Some(recipe.clone());
        }
        let Some((form, parts)) = self.store.parts_of(value) else {
            return self
                .recipe(value, Licence::Nothing)
                .or_else(|| self.recipe(value, Licence::Names));
        };
        let fields = self.store.tuple(&parts);
        let kept = self.kept.iter().find(|it| it.0 == form && self.store.same(it.1, fields));
        if let Some((.., recipe)) = kept {
            return Some(recipe.clone());
        }
        Some(match form {
            Form::Struct(ty) => {
                let fields = parts.into_iter().map(|field| self.supplied(field));
                Recipe::Struct { ty, fields: fields.collect::<Option<_>>()? }
            }
            Form::Variant(ty, variant) => {
                let has_payload = self.store.model.variants(ty)?[variant].payload.is_some();
                let payload = Box::new(self.supplied(parts[1])?);
                Recipe::Variant { ty, variant, payload: has_payload.then_some(payload) }
            }
            Form::Option(is_some) => {
                Recipe::Option(is_some.then_some(Box::new(self.supplied(parts[1])?)))
            }
            Form::Packed => return None,
        })
    }

    pub fn recipe(&mut self, term: Term, licence: Licence) -> Option<Recipe> {
        if self.store.is_number(term) {
            return self.store.value_of(term).map(Recipe::Int);
        } else if let Some(bytes) = self.store.constant(term) {
            return Some(Recipe::Bytes(bytes));
        }
        let pieces = self.store.pieces(term);
        if let [piece] = pieces[..] {
            return self.piece(piece, licence);
        }
        self.seen(term, licence).or_else(|| {
            let parts = pieces.into_iter().map(|piece| self.piece(piece, licence));
            parts.collect::<Option<_>>().map(Recipe::Concat)
        })
    }

    fn seen(&mut self, term: Term, licence: Licence) -> Option<Recipe> {
        if matches!(licence, Licence::Guess(name) if self.store.contains(term, name)) {
            return None;
        }
        self.known.iter().find_map(|(known, recipe)| {
            let part = self.store.narrowed(*known, term);
            self.store.same(part, term).then(|| match self.store.offset_in(part, *known) {
                Some(start) => Recipe::Slice {
                    of: Box::new(recipe.clone()),
                    start,
                    length: self.store.length(part),
                },
                None => recipe.clone(),
            })
        })
    }

    fn piece(&mut self, piece: Term, licence: Licence) -> Option<Recipe> {
        self.store.budget.spend(1).then_some(())?;
        let length = self.store.length(piece);
        match (self.store.op(piece), licence) {
            (Op::Bytes(_), _) => return self.store.constant(piece).map(Recipe::Bytes),
            (Op::Own(id), _) => return Some(Recipe::Fresh { id, length: length? }),
            (_, Licence::Guess(name)) if self.store.same(piece, name) => {
                return Some(Recipe::Guess);
            }
            _ => {}
        }
        let is_allowed =
            |name: &Name| matches!(licence, Licence::Names) || self.corruption.has(name);
        if let Some(name) = self.store.concrete_name(piece).filter(is_allowed) {
            return Some(Recipe::Name(name));
        } else if let Some(recipe) = self.seen(piece, licence) {
            return Some(recipe);
        } else if let Some(key) = self.store.published_key(piece) {
            return self.store.concrete_name(key).map(Recipe::PublicKey);
        } else if let Op::Slice { start, .. } = self.store.op(piece) {
            let [whole] = self.store.parts(piece);
            return Some(Recipe::Slice {
                of: Box::new(self.recipe(whole, licence)?),
                start,
                length,
            });
        }
        let ways = self.store.constructions(piece);
        let made = ways.iter().find_map(|way| self.computed(way, licence));
        made.or_else(|| self.summed(piece, licence)).or_else(|| self.unblinded(piece, licence))
    }

    /// A power, from a known one with more exponents. Each is used at most once.
    fn unblinded(&mut self, power: Term, licence: Licence) -> Option<Recipe> {
        if matches!(licence, Licence::Guess(name) if self.store.contains(power, name)) {
            return None;
        }
        (0..self.known.len()).find_map(|place| {
            let surplus = self.store.surplus(self.known[place].0, power)?;
            let (term, recipe) = self.known.remove(place);
            let root = surplus.into_iter().try_fold(recipe.clone(), |element, exponent| {
                let exponent = self.recipe(exponent, licence)?;
                Some(Recipe::Apply(Primitive::DhRoot, vec![element, exponent]))
            });
            self.known.insert(place, (term, recipe));
            root
        })
    }

    /// An `xor`, from a known one that shares an operand with it. Each is used at most once.
    fn summed(&mut self, sum: Term, licence: Licence) -> Option<Recipe> {
        (0..self.known.len()).find_map(|place| {
            let shared = self.store.shared_operands(self.known[place].0, sum);
            if shared.is_empty() || matches!(licence, Licence::Guess(_)) {
                return None;
            }
            let (term, recipe) = self.known.remove(place);
            let rest = self.store.apply(Crypto::Xor, &[sum, term]);
            let rest = self.recipe(rest, licence);
            self.known.insert(place, (term, recipe.clone()));
            Some(Recipe::Apply(Primitive::Xor, vec![recipe, rest?]))
        })
    }

    pub fn computed(&mut self, way: &Computation, licence: Licence) -> Option<Recipe> {
        let args = way.arguments.iter().map(|&arg| self.recipe(arg, licence));
        Some(Recipe::Apply(way.primitive, args.collect::<Option<_>>()?))
    }
}

/// The recipe of a part of a run's result.
pub fn part_of_result(run: usize, way: &[Access]) -> Recipe {
    way.iter().fold(Recipe::Result(run), |whole, access| match *access {
        Access::Field(ty, field) => Recipe::Field { of: Box::new(whole), ty, field },
        Access::Payload => Recipe::Payload(Box::new(whole)),
    })
}
