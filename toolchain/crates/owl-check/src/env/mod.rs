//! What has been declared. It only grows, and is read as it stood at a given moment, so that all
//! defs share one copy.

mod aliases;
mod layout;
mod scope;

pub use aliases::NameTypeAlias;
pub use layout::{Encoding, Split};
pub use scope::{Question, Reads, Scope, Viewpoint};

use std::ops::Range;

use owl_diagnostics::Span;
use owl_layout::Size;
use owl_resolve::ir::{BodyId, MemberId, Program};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::term::{
    Bind, Label, LabelKind, List, Locality, Name, NameType, Prop, Sorted, Table, Term, Type, Value,
};

/// The number of declarations read so far.
pub type Moment = usize;

/// What is known of one member. Each [`Bind`] is over the member's indices, and then its value
/// parameters.
#[derive(Clone, Debug, Serialize)]
pub enum Entry {
    /// Needs no record, or is not declared yet.
    Absent,
    AbstractName,
    BaseName {
        ty: Bind<NameType>,
        holders: Bind<List<Locality>>,
    },
    NameAlias(Bind<Name>),
    NameTypeAlias(NameTypeAlias),
    Macro(Bind<Value>),
    Predicate(Bind<Prop>),
    Odh(Odh),
    Counter(Bind<Locality>),
    Table {
        ty: Type,
        locality: Locality,
    },
    AbstractType,
    TypeAlias(Bind<Type>),
    Struct(Struct),
    Enum(Enum),
    Def(Signature),
}

/// The table of the Diffie-Hellman secret of two names.
#[derive(Clone, Debug, Serialize)]
pub struct Odh {
    pub names: Bind<[Name; 2]>,
    pub table: Bind<Table>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Struct {
    pub field_names: Vec<String>,
    /// Each bound over the indices and the earlier fields.
    pub fields: Vec<Bind<Type>>,
    pub layout: Encoding,
}

#[derive(Clone, Debug, Serialize)]
pub struct Enum {
    pub variants: Vec<Variant<Bind<Type>>>,
    pub size: Size,
}

/// A variant at given indices or, as it is declared, bound over them.
#[derive(Clone, Debug, Serialize)]
pub struct Variant<Payload = Type> {
    pub name: String,
    /// Its place among the names in sorted order, as on the wire.
    pub tag: usize,
    pub payload: Option<Payload>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Signature {
    /// Bound over the indices.
    pub locality: Bind<Locality>,
    /// Each with its name, and bound over the indices and the earlier parameters.
    pub params: Vec<(String, Bind<Type>)>,
    /// Both bound over the indices and all the parameters.
    pub requires: Bind<Prop>,
    pub result: Bind<Type>,
}

#[derive(Clone, Debug)]
pub struct Axiom {
    pub prop: Prop,
    pub in_force: Range<Moment>,
    /// The names and types that it mentions, or `None` alone.
    pub subjects: Vec<Option<MemberId>>,
}

/// The proposition that `in_odh` stands for in one body, as far as one declaration goes. Bound over
/// its three inputs.
#[derive(Clone, Copy, Debug)]
pub struct OdhUse {
    pub id: MemberId,
    pub span: Span,
    pub prop: Bind<Prop>,
}

/// While `condition` holds, whoever has the label `from` has the atom `to`. All three are bound over
/// the same variables.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Handover {
    /// The rule or the key that says so.
    #[serde(skip)]
    pub span: Span,
    pub condition: Bind<Prop>,
    pub from: Bind<Label>,
    /// A name, `top` or `ghost`.
    pub to: Bind<Label>,
}

/// What must be known of the whole program before its first declaration is read.
#[derive(Clone, Default)]
pub struct Outlook {
    pub arities: FxHashMap<MemberId, (usize, usize)>,
    pub odh_totals: FxHashMap<BodyId, usize>,
    pub abbreviated: FxHashSet<MemberId>,
}

/// Its fields are private, so that every read goes through a [`Scope`].
#[derive(Clone)]
pub struct Env<'p> {
    program: &'p Program,
    outlook: Outlook,
    entries: FxHashMap<MemberId, Vec<(Moment, Entry)>>,
    axioms: Vec<Axiom>,
    /// The axioms that mention each name or type; under `None`, those that mention none.
    about: FxHashMap<Option<MemberId>, Vec<usize>>,
    odh: FxHashMap<BodyId, Vec<(Moment, OdhUse)>>,
    first_body: Option<Moment>,
    /// Empty until every declaration is read, and in a program without goals.
    handovers: Vec<Handover>,
}

impl<'p> Env<'p> {
    pub fn new(program: &'p Program, outlook: Outlook) -> Self {
        let (entries, axioms, about, odh, handovers) = Default::default();
        Self { program, outlook, entries, axioms, about, odh, first_body: None, handovers }
    }

    pub fn declare(&mut self, id: MemberId, from: Moment, entry: Entry) {
        self.entries.entry(id).or_default().push((from, entry));
    }

    pub fn add_odh(&mut self, body: BodyId, from: Moment, declared: OdhUse) {
        self.odh.entry(body).or_default().push((from, declared));
    }

    pub fn set_handovers(&mut self, handovers: Vec<Handover>) {
        self.handovers = handovers;
    }

    pub fn add_body(&mut self, moment: Moment) {
        self.first_body.get_or_insert(moment);
    }

    pub fn add_axiom(&mut self, from: Moment, prop: Prop) {
        let mut subjects = Vec::new();
        prop.visit(&mut |term| {
            match term {
                Term::Name(name) => subjects.extend(name.as_declared().map(|(id, _)| Some(id))),
                Term::Label(label) => {
                    if let LabelKind::OfType { id } = *label.kind() {
                        subjects.push(Some(id));
                    }
                }
                _ => {}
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

    /// Ends the force of the axioms added after the moment `since`.
    pub fn withdraw_axioms(&mut self, since: Moment, at: Moment) {
        for axiom in self.axioms.iter_mut().rev().take_while(|axiom| axiom.in_force.start > since) {
            axiom.in_force.end = axiom.in_force.end.min(at);
        }
    }
}
