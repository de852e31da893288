//! Each instance of a counter starts at 0, so an `st_aead` key must determine the instance that it
//! is used with.
//!
//! A declared key does so by its own indices. A derived key does so if it is made from a name that
//! has the index: the KDF and the hash resist collisions, so two equal keys that are made in the
//! same way are made from the same name. A *route* says in which way, such as "the key material of
//! the salt's derivation is the public key of `e`, whose first index it is". Any two uses of a
//! counter with derived keys must share a route to each of its indices, unless some route leads to
//! different constants or names, so that their keys differ.

use std::collections::{BTreeMap, BTreeSet};

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{BodyId, Builtin, Counter, LengthConstant, MemberId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checker::{Checked, Elaborator, Scopes};
use crate::env::{Entry, Scope, Split};
use crate::faults::SideCondition;
use crate::findings::{Derivation, Record};
use crate::rules::{formation, types, values};
use crate::term::*;

/// How many routes from each input of a key are kept. Sharing can make them exponentially many.
const MOST_ROUTES: usize = 256;

/// The type of a counter's value.
pub fn counter_type() -> Type {
    Type::public_data().of_length(Value::size(LengthConstant::Counter))
}

/// The indices of a counter that this code may use: one of its own locality, at indices that exist
/// at run time.
pub fn counter(cx: &Elaborator, counter: &Counter, span: Span) -> Checked<Vec<Index>> {
    let indices = formation::indices(cx, &counter.indices, span)?;
    values::require_real_indices(cx, &indices, span)?;
    let Entry::Counter(home) = cx.scope().get(counter.id) else {
        unreachable!("the resolver checks kinds")
    };
    values::require_locality(cx, counter.id, home.at(&indices), span)?;
    Ok(indices)
}

/// Records how the key determines the counter's instance. `outcome.rs` compares the records of all
/// defs.
pub fn require_one_counter(
    cx: &mut Elaborator,
    key: Name,
    counter: MemberId,
    indices: &[Index],
    span: Span,
) -> Checked<()> {
    let node = cx.site().node.0;
    let record = match key.kind() {
        _ if indices.is_empty() || SideCondition::OneCounter.is_off() => return Ok(()),
        NameKind::Declared { id, indices: own } => {
            let selection =
                indices.iter().map(|index| own.iter().position(|own| own == index)).collect();
            let Some(selection) = selection else {
                let message = format!(
                    "`{}` may be used with many counters, each starting at 0",
                    cx.show(key)
                );
                let error = cx.error(Code::NonceReuse, span, message);
                return Err(Box::new(
                    error.with_help("give the key every index that its counter has"),
                ));
            };
            Record::CounterUse { node, key: id.0, selection }
        }
        // A stolen key protects nothing.
        NameKind::Derived { .. } if cx.decide(key.corrupt()) == Some(true) => return Ok(()),
        NameKind::Derived { inputs, .. } => {
            let mut search = |seeks_partners| {
                let routes = Search { seeks_partners, ..Search::of(cx) }.routes(cx, *inputs);
                derivation(cx, indices, routes)
            };
            let found = Some(search(false)).filter(Derivation::determines_counter);
            let derivation = found.unwrap_or_else(|| search(true));
            Record::DerivedKeyUse { node, counter: counter.0, derivation }
        }
    };
    cx.record(record);
    Ok(())
}

/// The value's length in the program's suite, if it is proved to have one.
pub fn proved_size(cx: &mut Elaborator, value: Value) -> Option<u64> {
    Search::of(cx).size(cx, value)
}

/// The routes from a value. Each starts with the step `place`, which says where the value stands.
pub fn routes_from_value(cx: &mut Elaborator, place: &str, value: Value) -> Vec<Route> {
    let mut search = Search::of(cx);
    search.follow(cx, &format!("{place}/"), value);
    search.found
}

/// The routes from a key.
pub(super) fn routes_from_key(cx: &mut Elaborator, key: Name) -> Vec<Route> {
    match key.kind() {
        NameKind::Declared { .. } => routes_of_name(cx.scope(), "key", key),
        NameKind::Derived { inputs, .. } => Search::of(cx).routes(cx, *inputs),
    }
}

/// A way from some bytes to something that they determine.
#[derive(Clone)]
pub struct Route {
    pub(super) steps: String,
    pub(super) end: End,
}

#[derive(Clone)]
pub(super) enum End {
    /// An index of this name.
    Index(Index, Name),
    /// A literal, or a name's declaration. Values with different marks differ.
    Mark(String),
}

fn derivation(cx: &mut Elaborator, indices: &[Index], routes: Vec<Route>) -> Derivation {
    let mut derivation =
        Derivation { indices: vec![BTreeSet::new(); indices.len()], marks: BTreeMap::new() };
    // Indices that are written differently are seldom equal, and one question can show that of all.
    let ends = routes.iter().filter_map(|route| match route.end {
        End::Index(found, _) => Some(found),
        End::Mark(_) => None,
    });
    let pairs = ends.flat_map(|found| indices.iter().map(move |&index| (found, index)));
    let mut seen = FxHashSet::default();
    let unlike = pairs.filter(|&(found, index)| found != index && seen.insert((found, index)));
    let has_aliases = cx.proves(Prop::any(unlike.map(|(found, index)| found.equals(index))));
    for Route { steps, end } in routes {
        match end {
            End::Mark(mark) => drop(derivation.marks.insert(steps, mark)),
            End::Index(found, _) => {
                for (&index, routes) in indices.iter().zip(&mut derivation.indices) {
                    let is_equal =
                        found == index || (has_aliases && cx.proves(found.equals(index)));
                    routes.extend(is_equal.then(|| steps.clone()));
                }
            }
        }
    }
    derivation
}

/// Whether the term says how its bytes are made.
fn is_built(value: Value) -> bool {
    use Builtin::{Concat, Crh, DhCombine};
    match value.kind() {
        ValueKind::Get { name } => !name.is_derived(),
        ValueKind::Gkdf { .. } | ValueKind::Bytes { .. } | ValueKind::GetPublicKey { .. } => true,
        ValueKind::Apply { func, .. } => {
            matches!(
                func,
                Func::Construct(_)
                    | Func::Builtin(Concat | Crh | DhCombine | Builtin::PublicKey(_))
            )
        }
        _ => false,
    }
}

/// The declaration and indices of a name that is too long to collide.
fn random_name(scope: Scope, name: Name) -> Option<(MemberId, &'static [Index])> {
    let declared = scope.follow(name).as_declared()?;
    (!is_short(scope.name_type(name)?.name_length())).then_some(declared)
}

fn routes_of_name(scope: Scope, step: &str, name: Name) -> Vec<Route> {
    let Some((id, indices)) = random_name(scope, name) else { return Vec::new() };
    let route = |(position, &index)| Route {
        steps: format!("{step} {} {position}", id.0),
        end: End::Index(index, scope.follow(name)),
    };
    indices.iter().enumerate().map(route).collect()
}

/// The names of other declarations that an `odh` pairs with this one's, if this one has indices to
/// be found. Their own indices are loose.
fn partners(scope: Scope, module: BodyId, own: Name) -> Vec<Name> {
    let declaration = |name: Name| name.as_declared().map(|(id, _)| id);
    if own.as_declared().is_none_or(|(_, indices)| indices.is_empty()) {
        return Vec::new();
    }
    let pairs = scope.odh(module).0.into_iter().filter_map(|it| match scope.get(it.id) {
        Entry::Odh(odh) => Some(odh.names.body),
        _ => None,
    });
    let is_own = |name| declaration(name) == declaration(own);
    let both_ways = pairs.flat_map(|[first, second]| [(first, second), (second, first)]);
    both_ways.filter(|&(half, other)| is_own(half) && !is_own(other)).map(|it| it.1).collect()
}

#[derive(Default)]
struct Search {
    /// The two sides of each equation that a fact or a pending split may affirm. These are only
    /// guesses, which the solver must confirm.
    neighbours: FxHashMap<Value, Vec<Value>>,
    /// The values that lead nowhere, or are being followed.
    closed: FxHashSet<Value>,
    found: Vec<Route>,
    /// Whether to ask of a share that has no name if it is some session's. That is costly.
    seeks_partners: bool,
}

impl Search {
    fn of(cx: &Elaborator) -> Self {
        use PropKind::{And, Equal, Implies, Not, Or};
        let mut search = Self::default();
        let offers = cx.pending().iter().flat_map(|&split| [(split, true), (split, false)]);
        let mut waiting: Vec<_> =
            cx.context.facts().map(|fact| (fact, true)).chain(offers).collect();
        waiting.reverse();
        let mut seen = FxHashSet::default();
        while let Some((prop, sign)) = waiting.pop() {
            match *prop.kind() {
                _ if !seen.insert((prop, sign)) => {}
                Equal { left, right } if sign => {
                    search.neighbours.entry(left).or_default().push(right);
                    search.neighbours.entry(right).or_default().push(left);
                }
                And { left, right } | Or { left, right } => {
                    waiting.extend([(right, sign), (left, sign)]);
                }
                Implies { premise, conclusion } => {
                    waiting.extend([(conclusion, sign), (premise, !sign)]);
                }
                Not { inner } => waiting.push((inner, !sign)),
                _ => {}
            }
        }
        search
    }

    /// What the value may be equal to, by way of terms that say nothing themselves.
    fn guesses(&self, value: Value) -> Vec<Value> {
        let (mut found, mut seen, mut next) = (vec![value], FxHashSet::from_iter([value]), 0);
        while let Some(&guess) = found.get(next) {
            if next == 0 || !is_built(guess) {
                found.extend(
                    self.neighbours
                        .get(&guess)
                        .into_iter()
                        .flatten()
                        .filter(|&&other| seen.insert(other)),
                );
            }
            next += 1;
        }
        found
    }

    /// The built terms that are proved equal to the value. A name, its public key or a literal has
    /// no form but its own, so the first of those ends the search.
    fn forms(&self, cx: &mut Elaborator, value: Value) -> Vec<Value> {
        let mut forms = Vec::new();
        for form in self.guesses(value).into_iter().filter(|&form| is_built(form)) {
            if cx.proves(value.equals(form)) {
                forms.push(form);
                let key = form.as_dh_public_key().unwrap_or(form);
                if key.as_get().is_some_and(|name| !name.is_derived()) || form.as_bytes().is_some()
                {
                    break;
                }
            }
        }
        forms
    }

    /// The first routes from each input. The search goes no further than those, so its cost does
    /// not grow with a long chain of derivations.
    fn routes(&mut self, cx: &mut Elaborator, inputs: KdfInputs) -> Vec<Route> {
        let mut routes = Vec::new();
        for (step, input) in self.steps_into(cx, inputs) {
            self.follow(cx, &format!("{step}/"), input);
            routes.append(&mut self.found);
        }
        routes
    }

    /// HKDF keeps salts apart only if they have one length, so the step to the salt fixes that.
    fn steps_into(&self, cx: &mut Elaborator, inputs: KdfInputs) -> Vec<(String, Value)> {
        let size = self.size(cx, inputs.salt);
        let salt = size.map(|size| (format!("salt of {size}"), inputs.salt));
        let others = [("ikm".to_owned(), inputs.ikm), ("info".to_owned(), inputs.info)];
        others.into_iter().chain(salt).collect()
    }

    fn is_full(&self) -> bool {
        self.found.len() >= MOST_ROUTES
    }

    /// Finds the routes that go on from `value`, to which `before` leads.
    fn follow(&mut self, cx: &mut Elaborator, before: &str, value: Value) {
        if self.is_full() || !self.closed.insert(value) {
            return;
        }
        let count = self.found.len();
        for form in self.forms(cx, value) {
            if self.is_full() || cx.spend(10).is_err() {
                break;
            }
            let ends = self.ends_in(cx, form).into_iter();
            self.found
                .extend(ends.map(|end| Route { steps: before.to_owned() + &end.steps, ..end }));
            for (step, part) in self.steps_from(cx, form) {
                self.follow(cx, &format!("{before}{step}/"), part);
            }
        }
        self.found.truncate(MOST_ROUTES);
        if self.found.len() > count {
            self.closed.remove(&value);
        }
    }

    /// The routes that end in this form.
    fn ends_in(&self, cx: &mut Elaborator, form: Value) -> Vec<Route> {
        let marked = |mark| Route { steps: String::new(), end: End::Mark(mark) };
        if let Some(bytes) = form.as_bytes() {
            vec![marked(format!("{bytes:02x?}"))]
        } else if let Some(name) = form.as_get() {
            let own = random_name(cx.scope(), name).map(|(id, _)| marked(format!("name {}", id.0)));
            own.into_iter().chain(routes_of_name(cx.scope(), "name", name)).collect()
        } else if let Some(key) = form.as_dh_public_key() {
            let exponent = self.exponent(cx, key);
            exponent.map_or_else(Vec::new, |name| routes_of_name(cx.scope(), "public", name))
        } else if let Some((kind, name)) = self.owner(cx, form) {
            routes_of_name(cx.scope(), &format!("{kind:?}"), name)
        } else if let Some([base, key]) = form.as_power() {
            self.routes_of_secret(cx, base, key)
        } else {
            Vec::new()
        }
    }

    /// The parts that this form determines, each with the step to it.
    fn steps_from(&self, cx: &mut Elaborator, form: Value) -> Vec<(String, Value)> {
        match form.kind() {
            ValueKind::Gkdf { slice, inputs } if !is_short(slice_length(slice)) => {
                self.steps_into(cx, *inputs)
            }
            ValueKind::Apply { func, args, .. } => match (*func, &args[..]) {
                (Func::Builtin(Builtin::Crh), &[input]) => vec![("hash".to_owned(), input)],
                (Func::Builtin(Builtin::Concat), halves) => self.steps_to_pieces(cx, halves),
                (Func::Construct(id), fields) if cx.scope().split(id) != Some(Split::Hidden) => {
                    self.steps_to_pieces(cx, fields)
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// A piece is found by its size, and by its distance from the start or from the end.
    fn steps_to_pieces(&self, cx: &mut Elaborator, parts: &[Value]) -> Vec<(String, Value)> {
        let (mut pieces, mut rest) = (Vec::new(), parts.iter().rev().copied().collect::<Vec<_>>());
        while let Some(part) = rest.pop().filter(|_| cx.spend(1000).is_ok()) {
            match part.as_concat() {
                Some([left, right]) => rest.extend([right, left]),
                None => pieces.push((part, self.size(cx, part))),
            }
        }
        let total = |pieces: &[(Value, Option<u64>)]| {
            pieces.iter().try_fold(0, |sum: u64, it| sum.checked_add(it.1?))
        };
        let mut steps = Vec::new();
        for (position, &(piece, size)) in pieces.iter().enumerate() {
            let places =
                [("after", total(&pieces[..position])), ("before", total(&pieces[position + 1..]))];
            for (side, distance) in places {
                if let Some((size, distance)) = size.zip(distance) {
                    steps.push((format!("{size} {side} {distance}"), piece));
                }
            }
        }
        steps
    }

    /// The secret of two names of one declaration does not say which is which. A share from the
    /// network may be some session's, with no word for which: the secret then fixes `key` alone.
    fn routes_of_secret(&self, cx: &mut Elaborator, base: Value, key: Value) -> Vec<Route> {
        let Some(own) = self.exponent(cx, key) else { return Vec::new() };
        let declaration = |name: Name| name.as_declared().map(|(id, _)| id);
        let with = |scope: Scope, own, other| {
            routes_of_name(scope, &format!("secret with {:?}", declaration(other)), own)
        };
        let theirs = self.forms(cx, base).into_iter().find_map(Value::as_dh_public_key);
        if let Some(peer) = theirs.and_then(|theirs| self.exponent(cx, theirs)) {
            let routes = [with(cx.scope(), peer, own), with(cx.scope(), own, peer)].concat();
            return if declaration(peer) == declaration(own) { Vec::new() } else { routes };
        }
        if !self.seeks_partners {
            return Vec::new();
        }
        let power = Value::builtin(Builtin::DhCombine, &[base, key]);
        let found = partners(cx.scope(), cx.site().module, own).into_iter().find(|&partner| {
            cx.scoped(|cx| {
                let (id, indices) = partner.as_declared().expect("a half is a base name");
                let indices = cx.context.fresh_indices(indices.len());
                let secret = Name::declared(id, &indices).shared_with(own);
                cx.proves(power.equals(secret).for_some(&indices))
            })
        });
        found.map_or_else(Vec::new, |partner| with(cx.scope(), own, partner))
    }

    /// The name whose public key this is. Two keys that are drawn apart have different ones.
    fn owner(&self, cx: &mut Elaborator, form: Value) -> Option<(PublicKey, Name)> {
        let (kind, name) = match *form.kind() {
            ValueKind::GetPublicKey { kind, name } => (kind, name),
            ValueKind::Apply {
                func: Func::Builtin(Builtin::PublicKey(kind)), ref args, ..
            } => (kind, self.forms(cx, args[0]).into_iter().find_map(Value::as_get)?),
            _ => return None,
        };
        (cx.scope().name_type(name)?.keyword() == kind.description().private_key)
            .then_some((kind, name))
    }

    fn exponent(&self, cx: &mut Elaborator, key: Value) -> Option<Name> {
        let (names, scope) =
            (self.forms(cx, key).into_iter().filter_map(Value::as_get), cx.scope());
        let is_exponent =
            |name: &Name| scope.name_type(*name).is_some_and(|ty| ty.keyword() == Keyword::Dh);
        names.map(|name| scope.follow(name)).find(is_exponent)
    }

    fn size(&self, cx: &mut Elaborator, value: Value) -> Option<u64> {
        let (scope, suite) = (cx.scope(), cx.scope().suite());
        let usual = [LengthConstant::KdfKey, LengthConstant::Group, LengthConstant::Crh]
            .map(|it| suite.size(it));
        let of_form = |form: Value| match form.kind() {
            ValueKind::Get { name } => types::name_size(scope, *name),
            ValueKind::Gkdf { slice, .. } => Some(suite.size(slice_length(slice))),
            _ => types::literal_size(form),
        };
        let mut sizes: Vec<_> = self.guesses(value).into_iter().filter_map(of_form).collect();
        sizes.extend(
            self.guesses(value.length())
                .into_iter()
                .filter_map(|length| types::evaluate(scope, length)),
        );
        sizes
            .into_iter()
            .chain(usual)
            .find(|&size| types::proves_for_suite(cx, value.length().equals(Value::int(size))))
    }
}
