//! What has been declared. It only grows, and is read as it stood at a given moment, so that all defs share one copy.

use std::ops::Range;

use owl_diagnostics::Span;
use owl_resolve::ir::{BodyId, MemberId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::{Op, Term};

/// The number of declarations read so far.
pub type Moment = usize;

/// A term marked "bound" is a `Bind` over the member's indices, and then its value parameters. A locality is written
/// as `Declared` over its indices.
#[derive(Clone, Debug)]
pub enum Entry {
    /// Needs no record, or is not declared yet.
    Absent,
    AbstractName,
    /// Both bound; `holders` is a list of localities.
    BaseName {
        ty: Term,
        holders: Term,
    },
    /// A name abbreviation, `nametype`, macro or predicate. Bound.
    Abbreviation(Term),
    Odh(Odh),
    /// Its locality, bound.
    Counter(Term),
    Table {
        ty: Term,
        locality: Term,
    },
    AbstractType,
    TypeAlias(Term),
    Struct(Struct),
    Enum(Enum),
    Def(Signature),
}

#[derive(Clone, Copy, Debug)]
pub struct Odh {
    /// A list of the two names, and the table as a `DualKdf`. Both bound.
    pub names: Term,
    pub table: Term,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub field_names: Vec<String>,
    /// Each bound over the indices and the earlier fields.
    pub fields: Vec<Term>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    /// Its place among the names in sorted order, as on the wire.
    pub tag: usize,
    /// Bound.
    pub payload: Option<Term>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// Bound over the indices.
    pub locality: Term,
    /// Each with its name, and bound over the indices and the earlier parameters.
    pub params: Vec<(String, Term)>,
    /// Both bound over the indices and all the parameters.
    pub requires: Term,
    pub result: Term,
}

#[derive(Clone, Debug)]
pub struct Axiom {
    pub prop: Term,
    pub in_force: Range<Moment>,
    /// The names and types that it mentions, or `None` alone.
    pub subjects: Vec<Option<MemberId>>,
}

/// The proposition that `in_odh` stands for in one body, as far as one declaration goes. Bound over its three inputs.
#[derive(Clone, Copy, Debug)]
pub struct OdhUse {
    pub id: MemberId,
    pub span: Span,
    pub prop: Term,
}

#[derive(Clone, Default)]
pub struct Env {
    entries: FxHashMap<MemberId, Vec<(Moment, Entry)>>,
    /// How many session and party indices a member takes.
    pub arities: FxHashMap<MemberId, (usize, usize)>,
    pub axioms: Vec<Axiom>,
    /// The axioms that mention each name or type; under `None`, those that mention none.
    about: FxHashMap<Option<MemberId>, Vec<usize>>,
    pub odh: FxHashMap<BodyId, Vec<OdhUse>>,
    /// How many `odh` declarations each body has in the whole program.
    pub odh_totals: FxHashMap<BodyId, usize>,
    /// Names that are, or will turn out to be, abbreviations. They are not known to differ from any other.
    pub abbreviated: FxHashSet<MemberId>,
    /// Whether a def with a body has been read, in any module.
    pub has_bodies: bool,
}

impl Env {
    pub fn declare(&mut self, id: MemberId, from: Moment, entry: Entry) {
        self.entries.entry(id).or_default().push((from, entry));
    }

    pub fn add_axiom(&mut self, from: Moment, prop: Term) {
        let mut subjects = Vec::new();
        prop.visit(&mut |term| {
            if let &(Op::Declared(id) | Op::TypeLabel(id)) = term.op() {
                subjects.push(Some(id));
            }
            true
        });
        if subjects.is_empty() {
            subjects.push(None);
        }
        for &subject in &subjects {
            self.about.entry(subject).or_default().push(self.axioms.len());
        }
        self.axioms.push(Axiom { prop, in_force: from..Moment::MAX, subjects });
    }

    /// Whether more than this many axioms mention it.
    pub fn is_common(&self, subject: Option<MemberId>, count: usize) -> bool {
        self.about.get(&subject).is_some_and(|axioms| axioms.len() > count)
    }

    /// Ends the force of the axioms added since there were `count` of them.
    pub fn withdraw_axioms(&mut self, count: usize, at: Moment) {
        for axiom in &mut self.axioms[count..] {
            axiom.in_force.end = axiom.in_force.end.min(at);
        }
    }
}

/// The declarations at one moment.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub env: &'a Env,
    pub moment: Moment,
}

impl<'a> Scope<'a> {
    pub fn get(self, id: MemberId) -> &'a Entry {
        let history = self.env.entries.get(&id).map_or(&[][..], Vec::as_slice);
        history.iter().rev().find(|(from, _)| *from <= self.moment).map_or(&Entry::Absent, |(_, entry)| entry)
    }

    pub fn sessions(self, id: MemberId) -> usize {
        self.env.arities.get(&id).map_or(usize::MAX, |arity| arity.0)
    }

    pub fn axioms_about(self, subject: Option<MemberId>) -> impl Iterator<Item = &'a Axiom> {
        let axioms = self.env.about.get(&subject).into_iter().flatten().map(move |&index| &self.env.axioms[index]);
        axioms.filter(move |axiom| axiom.in_force.contains(&self.moment))
    }

    /// Sees through an abstract name that an abbreviation has since completed.
    pub fn follow(self, name: Term) -> Term {
        match name.view() {
            (&Op::Declared(id), indices) => match self.get(id) {
                Entry::Abbreviation(target) if target.binders() == indices.len() => self.follow(target.apply(indices)),
                _ => name,
            },
            _ => name,
        }
    }

    /// `None` for an abstract name.
    pub fn name_type(self, name: Term) -> Option<Term> {
        match self.follow(name).view() {
            (Op::Derived(_), &[ty, ..]) => Some(ty),
            (&Op::Declared(id), indices) => match self.get(id) {
                Entry::BaseName { ty, .. } => Some(ty.apply(indices)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Expands type abbreviations at the head.
    pub fn expand(self, ty: Term) -> Term {
        match ty.op() {
            &Op::Named(id) => match self.get(id) {
                Entry::TypeAlias(definition) => self.expand(*definition),
                _ => ty,
            },
            _ => ty,
        }
    }

    /// The type without its outer refinements and abbreviations.
    pub fn head(self, ty: Term) -> Term {
        let expanded = self.expand(ty.core());
        if expanded.is(&Op::Refined) { self.head(expanded) } else { expanded }
    }

    pub fn as_struct(self, ty: Term) -> Option<(MemberId, &'a Struct)> {
        let &Op::Named(id) = ty.op() else { return None };
        if let Entry::Struct(declared) = self.get(id) { Some((id, declared)) } else { None }
    }

    /// The variants of an enum or option, with their payloads' types opened.
    pub fn variants(self, ty: Term) -> Option<Vec<Variant>> {
        match ty.view() {
            (Op::Option, &[payload]) => Some(vec![
                Variant { name: "None".to_owned(), tag: 0, payload: None },
                Variant { name: "Some".to_owned(), tag: 1, payload: Some(payload) },
            ]),
            (&Op::Named(id), indices) => {
                let Entry::Enum(declared) = self.get(id) else { return None };
                let open = |variant: &Variant| Variant {
                    payload: variant.payload.map(|payload| payload.apply(indices)),
                    ..variant.clone()
                };
                Some(declared.variants.iter().map(open).collect())
            }
            _ => None,
        }
    }

    pub fn tag(self, id: MemberId, variant: usize) -> usize {
        match self.get(id) {
            Entry::Enum(declared) => declared.variants[variant].tag,
            _ => unreachable!("a variant is used only after its enum is declared"),
        }
    }
}
