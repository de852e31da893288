//! The declarations at one moment, and the only way for a rule to read them.
//!
//! Each read is noted as a [`Question`]. Checking is deterministic, so a proof still holds wherever
//! the same questions get the same answers. That is what the proof cache tests.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use owl_resolve::ir::{BodyId, KeyKind, Member, MemberId};
use owl_resolve::suite::Suite;
use owl_smt::{Fingerprint, Key};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Axiom, Entry, Env, Handover, Moment, OdhUse, Split, Struct, Variant};
use crate::term::{Index, Name, NameKind, NameType, Type, TypeKind, Value};

/// A name with more axioms than this is common.
const COMMON_NAME: usize = 32;

/// One for each method of [`Scope`] that looks at the [`Env`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Question {
    Entry(u32),
    Member(u32),
    Arity(u32),
    IsAbbreviated(u32),
    Axioms(Option<u32>),
    IsCommon(Option<u32>),
    Odh(u32),
    HasBodies,
    Handovers,
    Suite,
}

/// The questions of one proof. Each of its tasks has a clone, which hands them in when it is
/// dropped.
#[derive(Default)]
pub struct Reads {
    own: RefCell<FxHashSet<Question>>,
    /// `None` if nobody wants them.
    shared: Option<Arc<Mutex<BTreeSet<Question>>>>,
}

impl Reads {
    pub fn recording() -> Self {
        Self { own: RefCell::default(), shared: Some(Arc::default()) }
    }

    /// What it and its dropped clones were asked.
    pub fn questions(&self) -> Vec<Question> {
        self.hand_in();
        self.shared
            .iter()
            .flat_map(|shared| shared.lock().expect("nothing panics under this lock").clone())
            .collect()
    }

    fn hand_in(&self) {
        if let Some(shared) = &self.shared {
            shared.lock().expect("nothing panics under this lock").extend(self.own.take());
        }
    }
}

impl Clone for Reads {
    fn clone(&self) -> Self {
        Self { own: RefCell::default(), shared: self.shared.clone() }
    }
}

impl Drop for Reads {
    fn drop(&mut self) {
        self.hand_in();
    }
}

/// Where one check stands among the declarations, and what it has read of them.
#[derive(Clone)]
pub struct Viewpoint<'p> {
    pub env: Arc<Env<'p>>,
    pub moment: Moment,
    pub reads: Reads,
}

impl<'p> Viewpoint<'p> {
    pub fn scope(&self) -> Scope<'_, 'p> {
        Scope::new(&self.env, self.moment, &self.reads)
    }
}

/// Reads the declarations that are visible at one moment.
#[derive(Clone, Copy)]
pub struct Scope<'a, 'p> {
    env: &'a Env<'p>,
    pub moment: Moment,
    reads: &'a Reads,
}

impl<'a, 'p> Scope<'a, 'p> {
    pub fn new(env: &'a Env<'p>, moment: Moment, reads: &'a Reads) -> Self {
        Self { env, moment, reads }
    }

    fn read(self, question: Question) -> &'a Env<'p> {
        if self.reads.shared.is_some() {
            self.reads.own.borrow_mut().insert(question);
        }
        self.env
    }

    /// A digest of what these questions are told here.
    pub fn answers(self, questions: &[Question]) -> Key {
        let mut digest = Fingerprint::default();
        for &question in questions {
            match question {
                Question::Entry(id) => digest.add_serialized(self.get(MemberId(id))),
                Question::Member(id) => {
                    let member = self.env.program.members.get(id as usize);
                    digest.add(
                        &member.map(|member| (&member.path, member.body, member.is_projected)),
                    );
                }
                Question::Arity(id) => digest.add(&self.arity(MemberId(id))),
                Question::IsAbbreviated(id) => digest.add(&self.is_abbreviated(MemberId(id))),
                Question::Axioms(subject) => {
                    let axioms = self.axioms_about(subject.map(MemberId));
                    digest.add_serialized(&axioms.map(|axiom| axiom.prop).collect::<Vec<_>>());
                }
                Question::IsCommon(subject) => digest.add(&self.is_common(subject.map(MemberId))),
                Question::Odh(body) => {
                    let (uses, total) = self.odh(BodyId(body));
                    digest.add_serialized(&(
                        uses.iter().map(|it| (it.id.0, it.prop)).collect::<Vec<_>>(),
                        total,
                    ));
                }
                Question::HasBodies => digest.add(&self.has_bodies()),
                Question::Handovers => digest.add_serialized(&self.handovers()),
                Question::Suite => digest.add(&self.suite()),
            }
        }
        digest.key()
    }

    pub fn get(self, id: MemberId) -> &'a Entry {
        let history =
            self.read(Question::Entry(id.0)).entries.get(&id).map_or(&[][..], Vec::as_slice);
        history
            .iter()
            .rev()
            .find(|(from, _)| *from <= self.moment)
            .map_or(&Entry::Absent, |(_, entry)| entry)
    }

    fn member(self, id: MemberId) -> &'p Member {
        self.read(Question::Member(id.0)).program.member(id)
    }

    pub fn path(self, id: MemberId) -> &'p str {
        &self.member(id).path
    }

    /// The key, if this name stands for that key's secrets. Its path says as much.
    pub fn secrets_of(self, id: MemberId) -> Option<(KeyKind, MemberId)> {
        self.member(id).secrets_of
    }

    /// The module that declares it.
    pub fn home(self, id: MemberId) -> BodyId {
        self.member(id).body
    }

    /// Whether the program projects a field of this struct anywhere.
    pub fn is_projected(self, id: MemberId) -> bool {
        self.member(id).is_projected
    }

    /// How many session and party indices a member takes.
    pub fn arity(self, id: MemberId) -> Option<(usize, usize)> {
        self.read(Question::Arity(id.0)).outlook.arities.get(&id).copied()
    }

    /// Whether this name is, or will turn out to be, an abbreviation. It is then not known to
    /// differ from any other.
    pub fn is_abbreviated(self, id: MemberId) -> bool {
        self.read(Question::IsAbbreviated(id.0)).outlook.abbreviated.contains(&id)
    }

    /// The axioms that mention a name or type; for `None`, those that mention none.
    pub fn axioms_about(
        self,
        subject: Option<MemberId>,
    ) -> impl Iterator<Item = &'a Axiom> + use<'a> {
        let (env, moment) = (self.read(Question::Axioms(subject.map(|id| id.0))), self.moment);
        let (positions, axioms) = (env.about.get(&subject), &env.axioms);
        let axioms = positions.into_iter().flatten().map(move |&position| &axioms[position]);
        axioms.filter(move |axiom| axiom.in_force.contains(&moment))
    }

    /// Whether so many axioms mention it that a first try leaves some out.
    pub fn is_common(self, subject: Option<MemberId>) -> bool {
        let env = self.read(Question::IsCommon(subject.map(|id| id.0)));
        env.about.get(&subject).is_some_and(|axioms| axioms.len() > COMMON_NAME)
    }

    /// The `odh` declarations of a module so far, and how many it has in all.
    pub fn odh(self, body: BodyId) -> (Vec<OdhUse>, usize) {
        let env = self.read(Question::Odh(body.0));
        let declared =
            env.odh.get(&body).into_iter().flatten().filter(|(from, _)| *from <= self.moment);
        (
            declared.map(|(_, it)| *it).collect(),
            env.outlook.odh_totals.get(&body).copied().unwrap_or(0),
        )
    }

    /// Whether a def with a body has been read, in any module.
    pub fn has_bodies(self) -> bool {
        self.read(Question::HasBodies).first_body.is_some_and(|moment| moment <= self.moment)
    }

    /// Every way in which the running program gives a name away. Only a goal's proof may read it.
    pub fn handovers(self) -> &'a [Handover] {
        &self.read(Question::Handovers).handovers
    }

    pub fn suite(self) -> Suite {
        self.read(Question::Suite).program.suite
    }
}

/// A struct at some indices.
#[derive(Clone, Copy)]
pub struct StructType<'a> {
    pub id: MemberId,
    pub indices: &'static [Index],
    pub declared: &'a Struct,
}

/// Views that are built on the reads above.
impl<'a> Scope<'a, '_> {
    pub fn sessions(self, id: MemberId) -> usize {
        self.arity(id).map_or(usize::MAX, |arity| arity.0)
    }

    /// Sees through an abstract name that an abbreviation has since completed.
    pub fn follow(self, name: Name) -> Name {
        let Some((id, indices)) = name.as_declared() else { return name };
        match self.get(id) {
            Entry::NameAlias(target) if (target.indices, target.values) == (indices.len(), 0) => {
                self.follow(target.at(indices))
            }
            _ => name,
        }
    }

    /// `None` for an abstract name.
    pub fn name_type(self, name: Name) -> Option<NameType> {
        match self.follow(name).kind() {
            NameKind::Derived { ty, .. } => *ty,
            NameKind::Declared { id, indices } => match self.get(*id) {
                Entry::BaseName { ty, .. } => Some(ty.at(indices)),
                _ => None,
            },
        }
    }

    /// Expands type abbreviations at the head.
    pub fn expand(self, ty: Type) -> Type {
        match ty.as_named().map(|(id, indices)| (self.get(id), indices)) {
            Some((Entry::TypeAlias(definition), indices)) => self.expand(definition.at(indices)),
            _ => ty,
        }
    }

    /// The type without its outer refinements and abbreviations.
    pub fn head(self, ty: Type) -> Type {
        let expanded = self.expand(ty.unrefined());
        if matches!(expanded.kind(), TypeKind::Refined { .. }) {
            self.head(expanded)
        } else {
            expanded
        }
    }

    pub fn as_struct(self, ty: Type) -> Option<StructType<'a>> {
        let (id, indices) = ty.as_named()?;
        self.declared_struct(id).map(|declared| StructType { id, indices, declared })
    }

    pub fn declared_struct(self, id: MemberId) -> Option<&'a Struct> {
        if let Entry::Struct(declared) = self.get(id) { Some(declared) } else { None }
    }

    /// How the fields of a struct relate to its bytes.
    pub fn split(self, id: MemberId) -> Option<Split> {
        self.declared_struct(id).map(|declared| declared.layout.split)
    }

    /// Each field of a value of the struct `id<indices>`, as a projection, with its declared type.
    pub fn fields_of(self, id: MemberId, indices: &[Index], value: Value) -> Vec<(Value, Type)> {
        let count = self.declared_struct(id).map_or(0, |declared| declared.fields.len());
        let fields: Vec<_> =
            (0..count).map(|position| value.field(id, indices, position)).collect();
        fields.iter().copied().zip(self.field_types(id, indices, &fields)).collect()
    }

    /// The type of each field of the struct `id<indices>`, where the fields have these values.
    pub fn field_types(self, id: MemberId, indices: &[Index], values: &[Value]) -> Vec<Type> {
        let fields = self.declared_struct(id).into_iter().flat_map(|declared| &declared.fields);
        fields.map(|field| field.apply(indices, &values[..field.values])).collect()
    }

    /// The variants of an enum or option.
    pub fn variants(self, ty: Type) -> Option<Vec<Variant>> {
        if let Some(payload) = ty.as_option() {
            return Some(vec![
                Variant { name: "None".to_owned(), tag: owl_layout::NONE, payload: None },
                Variant { name: "Some".to_owned(), tag: owl_layout::SOME, payload: Some(payload) },
            ]);
        }
        let (id, indices) = ty.as_named()?;
        let Entry::Enum(declared) = self.get(id) else { return None };
        let variants = declared.variants.iter().map(|Variant { name, tag, payload }| Variant {
            name: name.clone(),
            tag: *tag,
            payload: payload.map(|payload| payload.at(indices)),
        });
        Some(variants.collect())
    }

    pub fn tag(self, id: MemberId, variant: usize) -> usize {
        match self.get(id) {
            Entry::Enum(declared) => declared.variants[variant].tag,
            _ => unreachable!("a variant is used only after its enum is declared"),
        }
    }
}
