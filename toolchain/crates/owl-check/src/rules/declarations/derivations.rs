//! What the KDF can make of each name, at any indices and in any case of its tables.
//!
//! A derived key is known by its root and by the outputs that are taken in turn. A table with two
//! outputs at each of n levels has 2ⁿ such paths, so they are folded into an automaton: keys that
//! have the same tables share one *family* of outputs.
//!
//! That hides no key cycle and makes none. Keys with the same tables protect the same secrets, up
//! to this sharing, so a path through the automaton is a path among the keys, and the reverse.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use owl_resolve::ir::{MemberId, Slice, Strictness};
use rustc_hash::FxHashMap;

use crate::checker::Judge;
use crate::env::{Entry, Scope};
use crate::term::*;

/// The steps of fuel that one table costs, so that families which multiply end as too complex.
const TABLE_COST: u64 = 100;

/// A name at any indices, or the label of a type; or something that the KDF makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Secret {
    /// The name or the type.
    pub root: MemberId,
    /// `None` for the root itself.
    output: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    /// `None` if no table gives this output.
    family: Option<usize>,
    pick: usize,
}

impl Secret {
    /// The name or the type itself.
    pub fn declared(root: MemberId) -> Self {
        Self { root, output: None }
    }

    /// Whether it is an output of the KDF.
    pub fn is_derived(self) -> bool {
        self.output.is_some()
    }

    /// Whether it is an output that some table gives.
    pub(super) fn is_in_table(self) -> bool {
        self.output.is_some_and(|place| place.family.is_some())
    }

    /// Which output of the last call it is.
    pub(super) fn pick(self) -> Option<usize> {
        self.output.map(|place| place.pick)
    }
}

/// How the tables mark an output. It can have several marks, since cases are not told apart.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    /// Some case says `strict`: it is corrupt only if what it is derived from is.
    pub is_strict: bool,
    /// Some case does not.
    pub is_stealable: bool,
    /// Some case says `public`.
    pub is_public: bool,
}

/// What is corrupt whenever a key is: the key, and what it is strictly derived from.
#[derive(Clone, Copy)]
struct Lineage {
    /// The nearest derived key among those that can be stolen by itself.
    stealable: Option<Secret>,
    has_root: bool,
}

/// The outputs of the keys that have the same tables.
struct Family {
    lineage: Lineage,
    /// By their place in the row.
    outputs: Vec<Marks>,
}

/// A name or a shared secret, which stands for all that share its [`Secret`] and its name type.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub value: Value,
    pub ty: NameType,
    /// The position of the declaration that it comes from.
    pub declaration: usize,
    /// Whether its own case marks it `strict`. Other cases may mark its place otherwise.
    pub is_strict: bool,
}

/// What a term is made from.
#[derive(Clone, Default)]
pub(super) struct Sources {
    pub known: BTreeSet<Secret>,
    pub unknown: BTreeSet<Unknown>,
}

/// A variable, or a key that is derived from one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unknown {
    pub is_bound: bool,
    /// Which output of the last call it is. `None` for the variable itself.
    pub pick: Option<usize>,
}

/// The automaton.
#[derive(Default)]
pub struct Derivations {
    families: Vec<Family>,
    /// The family of each secret that has a table.
    below: FxHashMap<Secret, usize>,
    sources: RefCell<FxHashMap<Term, Sources>>,
}

impl Derivations {
    /// Follows the tables of these declarations. Also gives each key that it met, in the order of
    /// the declarations. Their terms use two variables that it adds to the context.
    pub(super) fn of(cx: &mut Judge, declarations: &[MemberId]) -> (Self, Vec<Key>) {
        let (index, [unknown]) = (cx.context.fresh_index(), cx.context.fresh_ghosts());
        let mut roots: BTreeMap<MemberId, Vec<Key>> = BTreeMap::new();
        for (declaration, &id) in declarations.iter().enumerate() {
            let Some((names, value, ty)) = declared_key(cx.scope(), id, index) else { continue };
            for root in names {
                roots.entry(root).or_default().push(Key {
                    value,
                    ty,
                    declaration,
                    is_strict: false,
                });
            }
        }
        let lineage = Lineage { stealable: None, has_root: true };
        let mut waiting: VecDeque<_> =
            roots.into_iter().map(|(root, keys)| (Secret::declared(root), lineage, keys)).collect();
        let (mut this, mut met, mut numbers) = (Self::default(), Vec::new(), FxHashMap::default());
        while let Some((secret, lineage, mut keys)) = waiting.pop_front() {
            met.extend(&keys);
            keys.retain(|key| key.ty.table().is_some());
            if keys.is_empty() || cx.spend(TABLE_COST * keys.len() as u64).is_err() {
                continue;
            }
            let tables: Vec<_> = keys.iter().map(|key| (key.declaration, key.ty)).collect();
            let identity = (secret.root, lineage.has_root, lineage.stealable.is_some(), tables);
            let family = *numbers.entry(identity).or_insert(this.families.len());
            this.below.insert(secret, family);
            if family < this.families.len() {
                continue;
            }
            let (outputs, below): (Vec<_>, Vec<_>) =
                outputs(cx.scope(), &keys, index, unknown).into_iter().unzip();
            this.families.push(Family { lineage, outputs });
            for (pick, keys) in below.into_iter().enumerate() {
                let output = this.output(secret, pick);
                waiting.push_back((output, this.lineage(output), keys));
            }
        }
        met.sort_by_key(|key: &Key| key.declaration);
        (this, met)
    }

    /// What the KDF makes of a key, at this place in the row.
    pub(super) fn output(&self, key: Secret, pick: usize) -> Secret {
        let family = self.below.get(&key).copied();
        let family = family.filter(|&family| pick < self.families[family].outputs.len());
        Secret { root: key.root, output: Some(Place { family, pick }) }
    }

    /// A root has none, nor has an output that no table gives.
    pub fn marks(&self, secret: Secret) -> Marks {
        match secret.output {
            Some(Place { family: Some(family), pick }) => self.families[family].outputs[pick],
            _ => Marks::default(),
        }
    }

    /// The lineage of the key that a `strict` output comes from.
    fn strictly_above(&self, secret: Secret) -> Option<Lineage> {
        let family = secret.output?.family.filter(|_| self.marks(secret).is_strict)?;
        Some(self.families[family].lineage)
    }

    fn lineage(&self, output: Secret) -> Lineage {
        let above = self.strictly_above(output);
        let own = self.marks(output).is_stealable.then_some(output);
        Lineage {
            stealable: own.or_else(|| above?.stealable),
            has_root: above.is_some_and(|above| above.has_root),
        }
    }

    /// What is corrupt whenever this secret is, nearest first: itself and, of what it is strictly
    /// derived from, a key that can be stolen by itself and the root.
    pub fn implied_by(&self, secret: Secret) -> impl Iterator<Item = Secret> + use<> {
        let above = self.strictly_above(secret);
        let root = above.filter(|above| above.has_root).map(|_| Secret::declared(secret.root));
        [Some(secret), above.and_then(|above| above.stealable), root].into_iter().flatten()
    }

    /// What a label or a value is made from. Every call must have the same scope.
    pub(super) fn sources(&self, scope: Scope, term: impl Into<Term>) -> Sources {
        let term = term.into();
        if let Some(found) = self.sources.borrow().get(&term) {
            return found.clone();
        }
        let declared =
            |id| Sources { known: [Secret::declared(id)].into(), unknown: BTreeSet::new() };
        let found = match term {
            _ if let Some(variable) = term.as_variable() => {
                let unknown = Unknown { is_bound: variable.distance().is_some(), pick: None };
                Sources { known: BTreeSet::new(), unknown: [unknown].into() }
            }
            Term::Name(name) => match scope.follow(name).kind() {
                NameKind::Declared { id, .. } => declared(*id),
                NameKind::Derived { slice, inputs, .. } => self.of_call(scope, slice, *inputs),
            },
            Term::Label(label) if let LabelKind::OfType { id } = *label.kind() => declared(id),
            Term::Value(value) if let ValueKind::Gkdf { slice, inputs } = value.kind() => {
                self.of_call(scope, slice, *inputs)
            }
            Term::Value(value) if let ValueKind::Apply { args, .. } = value.kind() => {
                self.of_all(scope, args.terms())
            }
            _ => self.of_all(scope, term.parts()),
        };
        self.sources.borrow_mut().insert(term, found.clone());
        found
    }

    fn of_all(&self, scope: Scope, terms: Vec<Term>) -> Sources {
        let mut all = Sources::default();
        for Sources { known, unknown } in terms.into_iter().map(|term| self.sources(scope, term)) {
            all.known.extend(known);
            all.unknown.extend(unknown);
        }
        all
    }

    /// The info of a call is public, so it is no source.
    fn of_call(&self, scope: Scope, slice: &Slice, inputs: KdfInputs) -> Sources {
        let Sources { known, unknown } = self.of_all(scope, [inputs.salt, inputs.ikm].terms());
        let pick = Some(slice.pick);
        Sources {
            known: known.into_iter().map(|key| self.output(key, slice.pick)).collect(),
            unknown: unknown.into_iter().map(|unknown| Unknown { pick, ..unknown }).collect(),
        }
    }
}

/// The key that a name or an `odh` declares: its roots, its value and its name type.
fn declared_key(
    scope: Scope,
    id: MemberId,
    index: Index,
) -> Option<(BTreeSet<MemberId>, Value, NameType)> {
    match scope.get(id) {
        Entry::BaseName { ty, .. } => {
            let indices = vec![index; ty.indices];
            Some(([id].into(), Name::declared(id, &indices).value(), ty.at(&indices)))
        }
        Entry::Odh(odh) => {
            let indices = vec![index; odh.names.indices];
            let names @ [first, second] = odh.names.at(&indices);
            let roots = names.into_iter().filter_map(|name| scope.follow(name).as_declared());
            let ty = NameType::new(NameTypeKind::Kdf { table: odh.table.at(&indices) });
            Some((roots.map(|(id, _)| id).collect(), first.shared_with(second), ty))
        }
        _ => None,
    }
}

/// For each place in the rows of these keys' tables, its marks and the keys that stand there.
/// `index` serves as every index, and `unknown` as every other input.
fn outputs(scope: Scope, keys: &[Key], index: Index, unknown: Value) -> Vec<(Marks, Vec<Key>)> {
    let mut places: Vec<(Marks, Vec<Key>)> = Vec::new();
    for (key, table) in keys.iter().filter_map(|key| Some((key, key.ty.table()?))) {
        let inputs = table.position.inputs(key.value, unknown, unknown);
        for case in table.cases_for(unknown, unknown, key.value).iter() {
            let case = case.at(&vec![index; case.indices]);
            places.resize_with(places.len().max(case.row.len()), Default::default);
            for (pick, (output, (marks, below))) in case.row.iter().zip(&mut places).enumerate() {
                marks.is_strict |= output.strictness == Strictness::Strict;
                marks.is_stealable |= output.strictness != Strictness::Strict;
                marks.is_public |= output.strictness == Strictness::Public;
                let ty = scope.unfold(&output.ty);
                let is_strict = output.strictness == Strictness::Strict;
                match below.iter_mut().find(|it| (it.declaration, it.ty) == (key.declaration, ty)) {
                    Some(same) => same.is_strict &= is_strict,
                    None => {
                        let value = case.name(pick, ty, inputs).value();
                        below.push(Key { value, ty, is_strict, ..*key });
                    }
                }
            }
        }
    }
    places
}
