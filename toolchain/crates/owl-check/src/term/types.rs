//! Types. The tests of shape look at the outermost form alone: see through refinements with
//! [`Type::unrefined`].

use owl_resolve::ir::MemberId;

use super::intern::constant;
use super::{Bind, Index, Label, Name, Prop, PublicKey, Type, TypeKind, Value};

impl Type {
    pub fn unit() -> Self {
        constant!(Type, TypeKind::Unit)
    }

    pub fn ghost() -> Self {
        constant!(Type, TypeKind::Ghost)
    }

    pub fn admit() -> Self {
        constant!(Type, TypeKind::Admit)
    }

    pub fn bool(label: Label) -> Self {
        Self::new(TypeKind::Bool { label })
    }

    /// `Data<label>`
    pub fn data(label: Label) -> Self {
        Self::data_with_length(label, label)
    }

    /// `Data<content, |length|>`
    pub fn data_with_length(content: Label, length: Label) -> Self {
        Self::new(TypeKind::Data { content, length })
    }

    /// `Data<adv>`
    pub fn public_data() -> Self {
        Self::data(Label::adv())
    }

    /// `Data<content> |length|`
    pub fn sized(content: Label, length: Value) -> Self {
        Self::new(TypeKind::Sized { content, length })
    }

    pub fn name(name: Name) -> Self {
        Self::new(TypeKind::Name { name })
    }

    pub fn public_key(kind: PublicKey, name: Name) -> Self {
        Self::new(TypeKind::PublicKey { kind, name })
    }

    pub fn shared_secret(first: Name, second: Name) -> Self {
        Self::new(TypeKind::SharedSecret { first, second })
    }

    pub fn exists(body: Bind<Type>) -> Self {
        Self::new(TypeKind::Exists { body })
    }

    pub fn named(id: MemberId, indices: &[Index]) -> Self {
        Self::new(TypeKind::Named { id, indices: indices.into() })
    }

    /// `Lemma { fact }`
    pub fn lemma(fact: Prop) -> Self {
        Self::unit().such_that(|_| fact)
    }

    /// `if condition then … else …`, unless one arm will do.
    pub fn conditional(condition: Prop, then: Type, otherwise: Type) -> Self {
        match condition.as_truth() {
            Some(false) => otherwise,
            Some(true) => then,
            None if then == otherwise => then,
            None => Self::new(TypeKind::If { condition, then, otherwise }),
        }
    }

    /// `Option self`
    pub fn option(self) -> Self {
        Self::new(TypeKind::Option { payload: self })
    }

    /// `ν : self { fact(ν) }`. The fact must put `ν` under no binder of its own, and its other
    /// parts must be closed.
    pub fn such_that(self, fact: impl FnOnce(Value) -> Prop) -> Self {
        self.refined(Bind { indices: 0, values: 1, body: fact(Value::bound(0)) })
    }

    /// `ν : self { ν == value }`
    pub fn equal_to(self, value: Value) -> Self {
        self.such_that(|this| this.equals(value))
    }

    /// `ν : self { length(ν) == length }`
    pub fn of_length(self, length: Value) -> Self {
        self.such_that(|value| value.length().equals(length))
    }

    /// Adds a refinement, merging it with the outermost one.
    pub fn refined(self, fact: Bind<Prop>) -> Self {
        let TypeKind::Refined { base, fact: earlier } = *self.kind() else {
            return Self::new(TypeKind::Refined { base: self, fact });
        };
        let body = if earlier.body.conjuncts().contains(&fact.body) {
            earlier.body
        } else {
            earlier.body.and(fact.body)
        };
        Self::new(TypeKind::Refined { base, fact: Bind { body, ..fact } })
    }

    /// Whether its outer refinement says this in so many words. It then holds wherever a value has
    /// the type.
    pub fn states(self, prop: Prop) -> bool {
        let TypeKind::Refined { fact, .. } = self.kind() else { return false };
        fact.body.conjuncts().contains(&prop)
    }

    /// The type without its outer refinements.
    pub fn unrefined(self) -> Self {
        if let TypeKind::Refined { base, .. } = *self.kind() { base.unrefined() } else { self }
    }

    pub fn is_unit(self) -> bool {
        matches!(self.kind(), TypeKind::Unit)
    }

    pub fn is_ghost(self) -> bool {
        matches!(self.kind(), TypeKind::Ghost)
    }

    pub fn is_admit(self) -> bool {
        matches!(self.kind(), TypeKind::Admit)
    }

    pub fn is_bool(self) -> bool {
        matches!(self.kind(), TypeKind::Bool { .. })
    }

    pub fn is_data(self) -> bool {
        matches!(self.kind(), TypeKind::Data { .. })
    }

    pub fn is_conditional(self) -> bool {
        matches!(self.kind(), TypeKind::If { .. })
    }

    pub fn as_option(self) -> Option<Type> {
        if let TypeKind::Option { payload } = *self.kind() { Some(payload) } else { None }
    }

    pub fn as_name(self) -> Option<Name> {
        if let TypeKind::Name { name } = *self.kind() { Some(name) } else { None }
    }

    pub fn as_public_key(self, wanted: PublicKey) -> Option<Name> {
        match *self.kind() {
            TypeKind::PublicKey { kind, name } if kind == wanted => Some(name),
            _ => None,
        }
    }

    pub fn as_shared_secret(self) -> Option<[Name; 2]> {
        if let TypeKind::SharedSecret { first, second } = *self.kind() {
            Some([first, second])
        } else {
            None
        }
    }

    pub fn as_exists(self) -> Option<Bind<Type>> {
        if let TypeKind::Exists { body } = *self.kind() { Some(body) } else { None }
    }

    pub fn as_named(self) -> Option<(MemberId, &'static [Index])> {
        if let TypeKind::Named { id, indices } = self.kind() { Some((*id, indices)) } else { None }
    }

    /// The declaration of a named type.
    pub fn declaration(self) -> Option<MemberId> {
        self.as_named().map(|(id, _)| id)
    }

    /// The label of the contents of `Data` or `Bool`.
    pub fn content_label(self) -> Option<Label> {
        match *self.kind() {
            TypeKind::Data { content, .. }
            | TypeKind::Sized { content, .. }
            | TypeKind::Bool { label: content } => Some(content),
            _ => None,
        }
    }
}
