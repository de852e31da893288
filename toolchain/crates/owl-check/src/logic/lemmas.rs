//! Infers the standard lemmas, for the terms that the solver is given.
//!
//! A lemma fails with negligible probability, so it is false of some values, and must never be said
//! of all. Here it is said of *computed* values alone: the def's variables that are not ghost, the
//! declared names, and finitely many terms over those. They are polynomially many, even for all
//! indices, and a reduction can work them all out. So each instance is one that the program could
//! have written with no hole.
//!
//! | Lemma | Is given for | Left out, since it would be a hole |
//! | --- | --- | --- |
//! | `crh_lemma` | Any two computed hashes | |
//! | `kdf_inj_lemma` | Computed slices of one kind | Short slices; salts of unlike lengths |
//! | `is_constant_lemma` | Each constant | |
//! | `disjoint_not_eq_lemma` | The two sides of each equation | A short name |
//! | `cross_dh_lemma` | Each public variable | |
//!
//! Which variables are computed is a fact of the context, [`PropKind::Known`]. All that is asserted
//! here has that as its premise, so it stays true when a variable's place is used again.

use std::collections::BTreeSet;
use std::fmt::Write;

use owl_resolve::ir::{Builtin, Kind, LengthConstant};
use rustc_hash::FxHashSet;

use super::background::{Loader, Theory, Topic};
use super::encode::{is_numeric, size, sort_name};
use crate::env::Scope;
use crate::term::*;

/// Whether one def's proof has the lemmas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lemmas {
    /// Only those that are written. A declaration holds of all values, so it never has others.
    Written,
    /// The same, but the first error ends the attempt if an inferred lemma might mend it.
    OnDemand,
    /// The solver is given them.
    Inferred,
}

/// Whether it is built from literals and functions alone.
pub fn is_constant(value: Value) -> bool {
    use ValueKind::*;
    let is_random = |term| {
        let Term::Value(part) = term else { return false };
        match part.kind() {
            Get { .. } | GetPublicKey { .. } | Gkdf { .. } => true,
            Free { .. } | Bound { .. } | Apply { .. } | Payload { .. } => false,
            Unit | Bool { .. } | Int { .. } | Bytes { .. } | Length { .. } => false,
        }
    };
    value.is_closed() && !value.has_values() && !value.contains(is_random)
}

/// The names in a concatenation of names, public keys and constants, and whether each stands
/// outside `dhpk`. The error is a piece that is none of those.
fn names_in(scope: Scope, value: Value) -> Result<Vec<(Name, bool)>, Value> {
    let (mut names, mut stray) = (Vec::new(), None);
    value.visit(&mut |term| {
        let Term::Value(part) = term else { return false };
        if let Some(name) = part.as_get() {
            names.push((scope.follow(name), true));
        } else if let Some(name) = part.as_dh_public_key().and_then(Value::as_get) {
            names.push((scope.follow(name), false));
        } else if part.as_concat().is_none() && !is_constant(part) {
            stray = Some(part);
        }
        part.as_concat().is_some()
    });
    stray.map_or(Ok(names), Err)
}

/// Each declared name that stands in the clear in one of two values, with the proposition that the
/// other value lacks it. The error is a piece whose names are not known.
pub fn lone_names(scope: Scope, left: Value, right: Value) -> Result<Vec<(Name, Prop)>, Value> {
    let (lefts, rights) = (names_in(scope, left)?, names_in(scope, right)?);
    let mut found = Vec::new();
    for (ours, theirs) in [(&lefts, &rights), (&rights, &lefts)] {
        for &(name, _) in ours.iter().filter(|(name, is_bare)| *is_bare && !name.is_derived()) {
            let others = theirs.iter().map(|(other, _)| name.value().equals(other.value()));
            found.push((name, Prop::all(others.map(Prop::negated))));
        }
    }
    Ok(found)
}

/// A term that a lemma speaks of.
enum Subject {
    /// A hash or a slice.
    Output(Value),
    Constant(Value),
    /// Its two sides differ if this holds.
    Disjoint {
        equation: Prop,
        premise: Prop,
    },
    Power,
}

impl Subject {
    fn of(scope: Scope, term: Term) -> Option<Self> {
        match term {
            Term::Value(value) if is_output(value) => Some(Self::Output(value)),
            Term::Value(value) if let Some([base, _]) = value.as_power() => {
                base.as_dh_public_key().is_none().then_some(Self::Power)
            }
            Term::Value(value) => {
                let has_parts =
                    matches!(value.kind(), ValueKind::Apply { args, .. } if !args.is_empty());
                (has_parts && !is_numeric(value) && is_constant(value))
                    .then_some(Self::Constant(value))
            }
            Term::Prop(equation) if equation.is_closed() && !equation.has_values() => {
                let (left, right) = equation.as_equation()?;
                left.as_concat().or(right.as_concat())?;
                let is_long =
                    |name| scope.name_type(name).is_some_and(|it| !is_short(it.name_length()));
                let lone = lone_names(scope, left, right).ok()?.into_iter();
                let premise = Prop::any(lone.filter(|it| is_long(it.0)).map(|it| it.1));
                (premise.as_truth() != Some(false)).then_some(Self::Disjoint { equation, premise })
            }
            _ => None,
        }
    }
}

/// Whether it is a hash, or a slice that is long enough not to collide.
fn is_output(value: Value) -> bool {
    match value.kind() {
        ValueKind::Gkdf { slice, .. } => !is_short(slice_length(slice)),
        _ => value.as_call::<1>(Builtin::Crh).is_some(),
    }
}

/// Whether it is a variable, or a part of a struct or enum. Only a fact can say that such a value
/// is computed, since a part may be ghost.
fn is_opaque(value: Value) -> bool {
    use ValueKind::{Apply, Bound, Free, Payload};
    matches!(
        value.kind(),
        Free { .. } | Bound { .. } | Payload { .. } | Apply { func: Func::Project(..), .. }
    )
}

/// The values that it is a function of, as the solver sees it.
fn arguments(value: Value) -> Vec<Value> {
    use ValueKind::*;
    match *value.kind() {
        Apply { ref args, .. } => args.to_vec(),
        Gkdf { inputs, .. } => inputs.all().into(),
        Payload { of } => vec![of],
        Get { name } | GetPublicKey { name, .. } => {
            name.as_derived().map_or_else(Vec::new, |(_, inputs)| inputs.all().into())
        }
        Free { .. } | Bound { .. } | Unit | Bool { .. } | Int { .. } => Vec::new(),
        Bytes { .. } | Length { .. } => Vec::new(),
    }
}

/// What one term is made from.
#[derive(Default)]
struct Sources {
    /// It is computed if these are.
    values: Vec<Value>,
    /// The distances of the quantified variables that the solver sees in it.
    bound: BTreeSet<u32>,
}

impl Sources {
    /// Stops at a closed hash or slice, which has sources of its own. So a chain costs its length.
    fn of(term: Value) -> Self {
        let (mut sources, mut seen) = (Self::default(), FxHashSet::default());
        let mut waiting = arguments(term);
        while let Some(value) = waiting.pop() {
            if !seen.insert(value) || (value.is_closed() && !value.has_values()) {
                continue;
            }
            if let ValueKind::Get { name } | ValueKind::GetPublicKey { name, .. } = value.kind() {
                let indices = name.as_declared().map_or(&[][..], |(_, indices)| indices);
                sources
                    .bound
                    .extend(indices.iter().filter_map(|&it| Variable::from(it).distance()));
            }
            match *value.kind() {
                ValueKind::Bound { distance } => {
                    sources.bound.insert(distance);
                    sources.values.push(value);
                }
                _ if value.is_closed() && (is_opaque(value) || is_output(value)) => {
                    sources.values.push(value);
                }
                _ => waiting.extend(arguments(value)),
            }
        }
        sources
    }
}

impl Loader<'_> {
    /// Gives what the lemmas say of the term's outermost form, or only notes that they apply.
    pub(super) fn load_lemmas(&mut self, term: Term) {
        let scope = self.encoder.scope;
        match self.lemmas {
            Lemmas::Written => {}
            Lemmas::OnDemand => {
                *self.has_met_lemma = *self.has_met_lemma || Subject::of(scope, term).is_some();
            }
            Lemmas::Inferred => {
                Subject::of(scope, term).into_iter().for_each(|it| self.instantiate(it));
                stand_ins(term).into_iter().for_each(|value| self.if_computed(value, None));
            }
        }
    }

    fn instantiate(&mut self, subject: Subject) {
        match subject {
            Subject::Output(value) => {
                self.output(value);
                if is_constant(value) {
                    self.instantiate(Subject::Constant(value));
                }
            }
            Subject::Constant(value) => self.assert(Prop::new(PropKind::Constant { value })),
            Subject::Disjoint { equation, premise } => {
                self.assert(premise.implies(equation.negated()));
            }
            Subject::Power => _ = self.load_theory(Theory::Cross),
        }
    }

    /// Marks a hash or a slice with its inputs. `collisions.smt2` compares the marks.
    fn output(&mut self, value: Value) {
        if !self.is_new(Topic::Output(value)) {
            return;
        }
        if self.load_theory(Theory::Collisions) {
            self.key_sized_lengths();
        }
        let head = match value.kind() {
            ValueKind::Gkdf { slice, .. } => {
                format!("expanded {}", kind_number(slice.kinds[slice.pick]))
            }
            _ => "hashed".to_owned(),
        };
        let parts = std::iter::once(value).chain(arguments(value));
        let parts: Vec<_> = parts.map(|part| self.encoder.value(part)).collect();
        let number = match value.is_closed() {
            true => self.encoder.number(value).to_string(),
            false => "(- 1)".to_owned(),
        };
        self.if_computed(value, Some(format!("({head} {} {number})", parts.join(" "))));
    }

    /// The lengths that the suite makes equal to that of a chaining key.
    fn key_sized_lengths(&mut self) {
        let suite = self.encoder.scope.suite();
        let bytes = suite.size(LengthConstant::KdfKey);
        let alike = LengthConstant::all().filter(|&length| suite.size(length) == bytes);
        for length in alike.map(size).chain([bytes.to_string()]) {
            let _ = writeln!(self.assertions, "(assert (key-sized {length}))");
        }
    }

    /// Asserts the mark wherever the term's sources are computed. Only a closed term is then itself
    /// a source for others, so that the computed values stay few.
    fn if_computed(&mut self, value: Value, mark: Option<String>) {
        let (Sources { values, bound }, text) = (Sources::of(value), self.encoder.value(value));
        let premises: String =
            values.iter().map(|&it| format!(" (computed {})", self.encoder.value(it))).collect();
        let (premise, mark) = (format!("(and true{premises})"), mark.unwrap_or_default());
        let binders = &self.encoder.binders;
        let declare = |&distance: &u32| {
            let position = binders.len() - 1 - distance as usize;
            format!("(q{position} {})", sort_name(binders[position]))
        };
        let _ = match bound.iter().map(declare).collect::<String>().as_str() {
            "" => {
                writeln!(self.assertions, "(assert (=> {premise} (and (computed {text}) {mark})))")
            }
            variables => writeln!(
                self.assertions,
                "(assert (forall ({variables}) (! (=> {premise} {mark}) :pattern ({text}))))"
            ),
        };
    }
}

/// The closed terms that this one gives another name to: a part of a value, what a variable equals,
/// and the arguments of a predicate. A lemma may meet them under that name.
fn stand_ins(term: Term) -> Vec<Value> {
    let mut found = match term {
        Term::Value(value) if is_opaque(value) => vec![value],
        Term::Prop(prop) => match *prop.kind() {
            PropKind::Equal { left, right } if is_opaque(left) => vec![right],
            PropKind::Equal { left, right } if is_opaque(right) => vec![left],
            PropKind::Predicate { ref args, .. } => args.to_vec(),
            PropKind::InOdh { inputs, .. } => inputs.all().into(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    found.retain(|&value| value.is_closed() && Term::from(value).as_variable().is_none());
    found
}

/// `kdfkey` is 0, as `depth.smt2` expects.
fn kind_number(kind: Kind) -> usize {
    match kind {
        Kind::KdfKey => 0,
        Kind::EncKey => 1,
        Kind::MacKey => 2,
        Kind::Nonce(length) => 3 + LengthConstant::all().take_while(|&it| it != length).count(),
    }
}
