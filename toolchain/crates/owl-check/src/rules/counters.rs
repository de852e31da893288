//! Each instance of a counter starts at 0, so an `st_aead` key must determine the instance that it is used with.
//!
//! A declared key does so by its own indices. A derived key does so if it is made from a name that has the index: the
//! KDF and the hash resist collisions, so two equal keys that are made in the same way are made from the same name.
//! A *route* says in which way, such as "the key material of the salt's derivation is the public key of `e`, whose
//! first index it is". Any two uses of a counter with derived keys must share a route to each of its indices, unless
//! some route leads to different constants or names, so that their keys differ.

use std::collections::{BTreeMap, BTreeSet};

use owl_diagnostics::Span;
use owl_resolve::ir::{Builtin, LengthConstant, MemberId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::layouts::Split;
use super::lemmas::is_short;
use crate::checker::{Checked, Checker};
use crate::findings::Record;
use crate::term::{Func, Op, Term};

/// How many routes from one value are kept. Sharing can make them exponentially many.
const MOST_ROUTES: usize = 256;

/// A way from some bytes to something that they determine.
#[derive(Clone)]
struct Route {
    steps: String,
    end: End,
}

#[derive(Clone)]
enum End {
    Index(Term),
    /// A literal, or a name's declaration. Values with different marks differ.
    Mark(String),
}

/// What one use of a derived key shows of how the key was made.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Derivation {
    /// The routes to each index of the counter.
    indices: Vec<BTreeSet<String>>,
    marks: BTreeMap<String, String>,
}

impl Derivation {
    pub fn determines_counter(&self) -> bool {
        self.indices.iter().all(|routes| !routes.is_empty())
    }

    /// Whether the two uses have the same instance of the counter whenever they have the same key.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.indices.iter().zip(&other.indices).all(|(ours, theirs)| !ours.is_disjoint(theirs))
            || self.marks.iter().any(|(steps, ours)| other.marks.get(steps).is_some_and(|theirs| ours != theirs))
    }
}

#[derive(Default)]
struct Search {
    /// The two sides of each equation that a fact mentions. These are only guesses, which the solver must confirm.
    neighbours: FxHashMap<Term, Vec<Term>>,
    routes: FxHashMap<Term, Vec<Route>>,
}

fn after(step: &str, routes: Vec<Route>) -> impl Iterator<Item = Route> {
    routes.into_iter().map(move |route| Route { steps: format!("{step}/{}", route.steps), ..route })
}

/// Whether the term says how its bytes are made.
fn is_built(value: Term) -> bool {
    use Builtin::{Concat, Crh, DhCombine, DhPk};
    match value.view() {
        (Op::Get, &[name]) => !name.is_derived(),
        (op, _) => matches!(
            op,
            Op::Gkdf(_) | Op::Bytes(_) | Op::Apply(Func::Construct(_) | Func::Builtin(Concat | Crh | DhCombine | DhPk))
        ),
    }
}

impl Search {
    /// What the value may be equal to, by way of terms that say nothing themselves.
    fn guesses(&self, value: Term) -> Vec<Term> {
        let (mut found, mut seen, mut next) = (vec![value], FxHashSet::from_iter([value]), 0);
        while let Some(&term) = found.get(next) {
            if next == 0 || !is_built(term) {
                found.extend(self.neighbours.get(&term).into_iter().flatten().filter(|&&other| seen.insert(other)));
            }
            next += 1;
        }
        found
    }
}

impl Checker<'_> {
    pub fn require_one_counter(&mut self, key: Term, counter: MemberId, indices: &[Term], span: Span) -> Checked<()> {
        let node = self.node.0;
        let record = match key.view() {
            _ if indices.is_empty() => return Ok(()),
            (&Op::Declared(id), own) => {
                let selection = indices.iter().map(|index| own.iter().position(|own| own == index)).collect();
                let Some(selection) = selection else {
                    let message = format!("`{}` may be used with many counters, each starting at 0", self.show(key));
                    let error = self.error("nonce-reuse", span, message);
                    return Err(Box::new(error.with_help("give the key every index that its counter has")));
                };
                Record::CounterUse { node, key: id.0, selection }
            }
            // A stolen key protects nothing.
            _ if self.proves(key.corrupt()) => return Ok(()),
            (_, parts) => {
                let routes = self.routes_of_inputs(&parts[1..], &mut self.search());
                Record::DerivedKeyUse { node, counter: counter.0, derivation: self.derivation(indices, routes) }
            }
        };
        self.findings.records.push(record);
        Ok(())
    }

    fn derivation(&mut self, indices: &[Term], routes: Vec<Route>) -> Derivation {
        let mut derivation = Derivation { indices: vec![BTreeSet::new(); indices.len()], marks: BTreeMap::new() };
        for Route { steps, end } in routes {
            match end {
                End::Mark(mark) => drop(derivation.marks.insert(steps, mark)),
                End::Index(found) => {
                    for (&index, routes) in indices.iter().zip(&mut derivation.indices) {
                        routes.extend(self.proves(found.equals(index)).then(|| steps.clone()));
                    }
                }
            }
        }
        derivation
    }

    fn search(&self) -> Search {
        let mut search = Search::default();
        for &node in self.context.spine() {
            self.context.fact(node).prop.visit(&mut |term| {
                if let ((Op::Equal, &[left, right]), true) = (term.view(), term.is_closed()) {
                    search.neighbours.entry(left).or_default().push(right);
                    search.neighbours.entry(right).or_default().push(left);
                }
                matches!(term.op(), Op::And | Op::Or | Op::Implies | Op::Not)
            });
        }
        search
    }

    /// The built terms that are proved equal to the value.
    fn forms(&mut self, value: Term, search: &Search) -> Vec<Term> {
        search.guesses(value).into_iter().filter(|&form| is_built(form) && self.proves(value.equals(form))).collect()
    }

    fn routes(&mut self, value: Term, search: &mut Search) -> Vec<Route> {
        if let Some(known) = search.routes.get(&value) {
            return known.clone();
        }
        search.routes.insert(value, Vec::new());
        let mut routes = Vec::new();
        for form in self.forms(value, search) {
            routes.extend(self.routes_of_form(form, search));
        }
        routes.truncate(MOST_ROUTES);
        search.routes.insert(value, routes.clone());
        routes
    }

    fn routes_of_form(&mut self, form: Term, search: &mut Search) -> Vec<Route> {
        use Builtin::{Concat, Crh, DhCombine, DhPk};
        if self.spend(10).is_err() {
            return Vec::new();
        }
        match form.view() {
            (Op::Bytes(bytes), _) => vec![Route { steps: String::new(), end: End::Mark(format!("{bytes:02x?}")) }],
            (Op::Get, &[name]) => {
                let mark = self.random_name(name).map(|(id, _)| End::Mark(format!("name {}", id.0)));
                let marked = mark.map(|end| Route { steps: String::new(), end });
                marked.into_iter().chain(self.routes_of_name("name", name)).collect()
            }
            (Op::Gkdf(slice), inputs) if !is_short(slice.kinds[slice.pick].length()) => {
                self.routes_of_inputs(inputs, search)
            }
            (Op::Apply(Func::Builtin(Crh)), &[_, input]) => after("hash", self.routes(input, search)).collect(),
            (Op::Apply(Func::Builtin(DhPk)), &[_, key]) => {
                self.exponent(key, search).map_or_else(Vec::new, |name| self.routes_of_name("public", name))
            }
            (Op::Apply(Func::Builtin(DhCombine)), &[_, base, key]) => self.routes_of_secret(base, key, search),
            (Op::Apply(Func::Builtin(Concat)), [_, halves @ ..]) => self.routes_of_pieces(halves, search),
            (&Op::Apply(Func::Construct(id)), [_, fields @ ..])
                if self.scope().split(Op::Named(id).leaf()) != Some(Split::Hidden) =>
            {
                self.routes_of_pieces(fields, search)
            }
            _ => Vec::new(),
        }
    }

    /// HKDF keeps salts apart only if they have one length, so the route fixes that.
    fn routes_of_inputs(&mut self, inputs: &[Term], search: &mut Search) -> Vec<Route> {
        let mut routes: Vec<_> = after("ikm", self.routes(inputs[1], search)).collect();
        routes.extend(after("info", self.routes(inputs[2], search)));
        let of_salt = self.routes(inputs[0], search);
        if let Some(size) = (!of_salt.is_empty()).then(|| self.value_size(inputs[0], search)).flatten() {
            routes.extend(after(&format!("salt of {size}"), of_salt));
        }
        routes
    }

    /// A piece is found by its size, and by its distance from the start or from the end.
    fn routes_of_pieces(&mut self, parts: &[Term], search: &mut Search) -> Vec<Route> {
        let (mut pieces, mut rest) = (Vec::new(), parts.iter().rev().copied().collect::<Vec<_>>());
        while let Some(part) = rest.pop().filter(|_| self.spend(1000).is_ok()) {
            match part.builtin(Builtin::Concat) {
                Some(halves) => rest.extend(halves.iter().rev()),
                None => pieces.push((part, self.value_size(part, search))),
            }
        }
        let total = |pieces: &[(Term, Option<u64>)]| pieces.iter().try_fold(0, |sum: u64, it| sum.checked_add(it.1?));
        let mut routes = Vec::new();
        for (position, &(piece, size)) in pieces.iter().enumerate() {
            let places = [("after", total(&pieces[..position])), ("before", total(&pieces[position + 1..]))];
            for (side, distance) in places {
                if let Some((size, distance)) = size.zip(distance) {
                    routes.extend(after(&format!("{size} {side} {distance}"), self.routes(piece, search)));
                }
            }
        }
        routes
    }

    /// The secret of two names of one declaration does not say which is which.
    fn routes_of_secret(&mut self, base: Term, key: Term, search: &Search) -> Vec<Route> {
        let theirs = self.forms(base, search).into_iter().find_map(|form| form.builtin(Builtin::DhPk));
        let pair = theirs.and_then(|theirs| self.exponent(theirs[0], search)).zip(self.exponent(key, search));
        let Some((first, second)) = pair.filter(|(first, second)| first.op() != second.op()) else { return Vec::new() };
        let with = |other: Term| format!("secret with {:?}", other.op());
        [self.routes_of_name(&with(second), first), self.routes_of_name(&with(first), second)].concat()
    }

    fn exponent(&mut self, key: Term, search: &Search) -> Option<Term> {
        let names = self.forms(key, search).into_iter().filter(|form| form.is(&Op::Get));
        names
            .map(|form| self.scope().follow(form.args()[0]))
            .find(|&name| self.scope().name_type(name).is_some_and(|ty| ty.is(&Op::Dh)))
    }

    /// The declaration and indices of a name that is too long to collide.
    fn random_name(&self, name: Term) -> Option<(MemberId, &'static [Term])> {
        let (&Op::Declared(id), indices) = self.scope().follow(name).view() else { return None };
        (!is_short(self.scope().name_type(name)?.name_length())).then_some((id, indices))
    }

    fn routes_of_name(&self, step: &str, name: Term) -> Vec<Route> {
        let Some((id, indices)) = self.random_name(name) else { return Vec::new() };
        let route = |(position, &index)| Route { steps: format!("{step} {} {position}", id.0), end: End::Index(index) };
        indices.iter().enumerate().map(route).collect()
    }

    /// The value's length in the program's suite, if it is proved to have one.
    pub fn proved_size(&mut self, value: Term) -> Option<u64> {
        self.value_size(value, &self.search())
    }

    fn value_size(&mut self, value: Term, search: &Search) -> Option<u64> {
        let suite = self.scope().suite();
        let usual = [LengthConstant::KdfKey, LengthConstant::Group, LengthConstant::Crh].map(|it| suite.size(it));
        let of_form = |form: Term| match form.view() {
            (Op::Get, &[name]) => self.name_size(name),
            (Op::Gkdf(slice), _) => Some(suite.size(slice.kinds[slice.pick].length())),
            _ => self.literal_size(form),
        };
        let mut sizes: Vec<_> = search.guesses(value).into_iter().filter_map(of_form).collect();
        sizes.extend(search.guesses(value.length()).into_iter().filter_map(|length| self.evaluate(length)));
        sizes.into_iter().chain(usual).find(|&size| self.proves_for_suite(value.length().equals(Op::Int(size).leaf())))
    }
}
