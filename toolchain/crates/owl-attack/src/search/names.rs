//! Base names as terms, and which of them fall with those that are stolen.

use std::rc::Rc;

use owl_resolve::ir::{DeclKind, LengthConstant, MemberId, NameType, PublicKey, Var};
use rustc_hash::FxHashMap;

use super::primitives::Crypto;
use super::term::{Op, Sort, Store, Term};
use crate::model::Corruption;
use crate::plan::{Index, Name};

impl Store<'_> {
    fn session_count(&self, name: MemberId) -> usize {
        match self.model.kind(name) {
            Some(DeclKind::Name { indices, .. }) => indices.sessions.len(),
            _ => 0,
        }
    }

    /// The value of a base name. That of a KEM's secret is what its encapsulation gives.
    pub fn name(&mut self, id: MemberId, indices: &[Term]) -> Term {
        let Some((_, key)) = self.model.program.member(id).secrets_of else {
            return self.make(Op::Name(id), indices);
        };
        let mut indices = indices.to_vec();
        let number = indices.remove(self.session_count(id) - 1);
        let key = self.make(Op::Name(key), &indices);
        let public = self.public_key(PublicKey::KemPk, key);
        let coins = self.make(Op::Drawn, &[number]);
        self.kem_secret(public, coins)
    }

    /// The base name that has this value, and its indices.
    pub fn as_name(&self, term: Term) -> Option<(MemberId, Vec<Term>)> {
        match (self.op(term), self.args(term)) {
            (Op::Name(id), indices) => Some((id, indices.to_vec())),
            (Op::Apply(Crypto::KemSecret { .. }), &[public, coins])
                if self.op(coins) == Op::Drawn =>
            {
                let key = self.published_key(public)?;
                let (id, mut indices) = (self.secrets_of(Some(key))?, self.args(key).to_vec());
                indices.insert(self.session_count(id) - 1, self.args(coins)[0]);
                Some((id, indices))
            }
            _ => None,
        }
    }

    /// Whether the value holds a member of the family of one of these names.
    pub fn is_made_from(&self, value: Term, names: &[Term]) -> bool {
        let family = |&term: &Term| self.as_name(term).map(|(id, _)| id);
        let families = Vec::from_iter(names.iter().filter_map(family));
        self.subterms(&[value]).iter().filter_map(family).any(|id| families.contains(&id))
    }

    /// The numbers that these indices are, if none is a variable.
    pub fn concrete_indices(&self, indices: &[Term]) -> Option<Vec<Index>> {
        let number =
            |&index| if let Op::Index(number) = self.op(index) { Some(number) } else { None };
        indices.iter().map(number).collect()
    }

    pub fn concrete_name(&self, term: Term) -> Option<Name> {
        let (id, indices) = self.as_name(term)?;
        Some(Name { id, indices: self.concrete_indices(&indices)? })
    }

    /// The member for the secrets of this KEM key, or of the program's first.
    fn secrets_of(&self, key: Option<Term>) -> Option<MemberId> {
        self.model.families().map(|(id, _)| id).find(|&id| {
            let owner = self.model.program.member(id).secrets_of;
            owner.is_some_and(|(_, owner)| key.is_none_or(|key| self.op(key) == Op::Name(owner)))
        })
    }

    /// Whether [`Self::kem_secret`] is right, whichever key this turns out to be.
    pub fn knows_secret_length(&self, public: Term) -> bool {
        let is_secret = |&id: &MemberId| self.model.program.member(id).secrets_of.is_some();
        let secrets = self.model.families().map(|(id, _)| id).filter(is_secret);
        let lengths = Vec::from_iter(secrets.map(|id| self.model.name_kind(id).1));
        self.published_key(public).is_some() || lengths.iter().all(|&it| it == lengths[0])
    }

    /// A secret is as long as its key's name type says. An unknown key is taken for the first.
    pub fn kem_secret(&mut self, public: Term, coins: Term) -> Term {
        let length = match self.secrets_of(self.published_key(public)) {
            Some(id) => self.model.name_kind(id).1,
            None => self.model.size(LengthConstant::Nonce),
        };
        self.apply(Crypto::KemSecret { length }, &[public, coins])
    }
}

/// Numbers for the indices of some names. Different variables get different numbers.
struct Numbering {
    numbers: Vec<(Term, Index)>,
    free: Vec<Index>,
}

impl Numbering {
    fn of_names(store: &Store, names: &[(MemberId, Vec<Term>)]) -> Self {
        Self::new(store, &Vec::from_iter(names.iter().flat_map(|(_, indices)| indices).copied()))
    }

    fn new(store: &Store, indices: &[Term]) -> Self {
        let is_free = |&number: &Index| indices.iter().all(|&at| store.op(at) != Op::Index(number));
        let enough = store.model.index_count().min(2 * indices.len() as Index);
        Self { numbers: Vec::new(), free: (0..enough).rev().filter(is_free).collect() }
    }

    fn name(&mut self, store: &Store, (id, indices): &(MemberId, Vec<Term>)) -> Option<Name> {
        Some(Name { id: *id, indices: self.numbers(store, indices)? })
    }

    /// `None` if the numbers run out.
    fn numbers(&mut self, store: &Store, indices: &[Term]) -> Option<Vec<Index>> {
        let number = |&index: &Term| {
            let index = store.resolve(index);
            if let Op::Index(number) = store.op(index) {
                return Some(number);
            }
            let known = self.numbers.iter().find(|(var, _)| *var == index);
            known.map(|&(_, number)| number).or_else(|| {
                let number = self.free.pop()?;
                self.numbers.push((index, number));
                Some(number)
            })
        };
        indices.iter().map(number).collect()
    }
}

/// The closures of the sets of stolen names that the search has met.
#[derive(Default)]
pub struct Closures(FxHashMap<Vec<Name>, Option<Rc<Corruption>>>);

impl Closures {
    /// Keeps the memory bounded.
    const MOST_KEPT: usize = 10_000;

    fn of(&mut self, store: &Store, mut stolen: Vec<Name>) -> Option<Rc<Corruption>> {
        stolen.sort();
        if self.0.len() > Self::MOST_KEPT {
            self.0.clear();
        }
        let closure = self.0.entry(stolen).or_insert_with_key(|stolen| {
            store.budget.spend(store.model.rule_count() as u64 * 4);
            Corruption::of(store.model, stolen, false).map(Rc::new)
        });
        closure.clone()
    }

    /// Whether the base name falls with `stolen`, whatever their index variables are.
    ///
    /// The rules hold at all indices, so a name that falls when the variables all differ falls when
    /// some are equal too. Thefts whose indices find no number are left out, which can only turn a
    /// yes into a no. The answer is exact once the indices are constants.
    pub fn has(&mut self, store: &Store, stolen: &[Term], name: Term) -> bool {
        store.budget.spend(4 + 2 * stolen.len() as u64);
        let names = Vec::from_iter([name].iter().chain(stolen).map_while(|&it| store.as_name(it)));
        let Some((wanted, stolen)) = names.split_first() else { return false };
        let resolved = |indices: &[Term]| Vec::from_iter(indices.iter().map(|&i| store.resolve(i)));
        if stolen.iter().any(|it| it.0 == wanted.0 && resolved(&it.1) == resolved(&wanted.1)) {
            return true;
        }
        let mut numbering = Numbering::of_names(store, &names);
        let Some(wanted) = numbering.name(store, wanted) else { return false };
        let stolen = stolen.iter().filter_map(|name| numbering.name(store, name)).collect();
        self.of(store, stolen).is_none_or(|closure| closure.has(&wanted))
    }

    /// Whether the rules allow an attacker who steals these.
    pub fn allows(&mut self, store: &Store, stolen: &[Term]) -> bool {
        let names = Vec::from_iter(stolen.iter().filter_map(|&name| store.as_name(name)));
        let mut numbering = Numbering::of_names(store, &names);
        self.of(store, names.iter().filter_map(|name| numbering.name(store, name)).collect())
            .is_some()
    }
}

impl Store<'_> {
    /// The base names that a key of this name type gives away, at these values of its indices.
    /// `None` if the numbers run out, or it protects more than base names.
    pub fn protected(&mut self, ty: &NameType, indices: &[(Var, Term)]) -> Option<Vec<Term>> {
        let (vars, values): (Vec<_>, Vec<_>) = indices.iter().copied().unzip();
        let numbers = Numbering::new(self, &values).numbers(self, &values)?;
        let names = self.model.protected_by(ty, vars.into_iter().zip(numbers.iter().copied()))?;
        let term = |name: Name| {
            let index = |&number: &Index| match numbers.iter().position(|&it| it == number) {
                Some(place) => values[place],
                None => self.make(Op::Index(number), &[]),
            };
            let at = Vec::from_iter(name.indices.iter().map(index));
            self.name(name.id, &at)
        };
        Some(names.into_iter().map(term).collect())
    }

    /// Whether a rule gives a name of this one's family to an attacker who steals no base name, but
    /// some output of the KDF.
    pub fn may_fall_with_an_output(&self, name: Term) -> bool {
        self.budget.spend(self.model.rule_count() as u64 * 8);
        let Some((id, _)) = self.as_name(name) else { return false };
        let [without, with] = [false, true].map(|takes_derived| {
            let closure = Corruption::of(self.model, &[], takes_derived).unwrap_or_default();
            closure.names().filter(|it| it.id == id).count()
        });
        with > without
    }

    /// Each set of other names with which this base name falls at once.
    pub fn premises(&mut self, name: Term) -> Vec<Vec<Term>> {
        let Some(name) = self.as_name(name) else { return Vec::new() };
        let mut numbering = Numbering::of_names(self, std::slice::from_ref(&name));
        let Some(numbered) = numbering.name(self, &name) else { return Vec::new() };
        let own: FxHashMap<Index, Term> = numbered.indices.iter().copied().zip(name.1).collect();
        let premises = self.model.premises_of(&numbered);
        let premise = |names: Vec<Name>| {
            let mut indices = own.clone();
            let term = |name: Name| {
                let index = |&number: &Index| {
                    *indices.entry(number).or_insert_with(|| self.var(Sort::Index, None))
                };
                let at = Vec::from_iter(name.indices.iter().map(index));
                self.name(name.id, &at)
            };
            names.into_iter().map(term).collect()
        };
        premises.into_iter().map(premise).collect()
    }
}
