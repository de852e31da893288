//! Localities, names, name types, and the tables of KDF keys.

use owl_resolve::ir::{Builtin, Kind, LengthConstant, MemberId, Slice, Strictness};

use super::fields::{Edit, Field, Reader};
use super::values::shortest;
use super::*;

impl Locality {
    pub fn declared(id: MemberId, indices: &[Index]) -> Self {
        Self::new(LocalityKind::Declared { id, indices: indices.into() })
    }

    pub fn indices(self) -> &'static [Index] {
        let LocalityKind::Declared { indices, .. } = self.kind();
        indices
    }
}

impl Name {
    pub fn declared(id: MemberId, indices: &[Index]) -> Self {
        Self::new(NameKind::Declared { id, indices: indices.into() })
    }

    pub fn derived(slice: Slice, ty: NameType, inputs: KdfInputs) -> Self {
        Self::new(NameKind::Derived { slice: slice.into(), ty: Some(ty), inputs })
    }

    /// Its declaration and indices, unless it is derived.
    pub fn as_declared(self) -> Option<(MemberId, &'static [Index])> {
        match self.kind() {
            NameKind::Declared { id, indices } => Some((*id, indices)),
            NameKind::Derived { .. } => None,
        }
    }

    /// The KDF call that it is an output of, unless it is declared.
    pub fn as_derived(self) -> Option<(&'static Slice, KdfInputs)> {
        match self.kind() {
            NameKind::Declared { .. } => None,
            NameKind::Derived { slice, inputs, .. } => Some((slice, *inputs)),
        }
    }

    pub fn is_derived(self) -> bool {
        self.as_derived().is_some()
    }

    /// `get(self)`
    pub fn value(self) -> Value {
        Value::new(ValueKind::Get { name: self })
    }

    /// The value of its public half.
    pub fn public_key(self, kind: PublicKey) -> Value {
        Value::builtin(Builtin::PublicKey(kind), &[self.value()])
    }

    /// The Diffie-Hellman secret of two names.
    pub fn shared_with(self, other: Name) -> Value {
        Value::builtin(Builtin::DhCombine, &[self.public_key(PublicKey::DhPk), other.value()])
    }

    /// `[self]`
    pub fn label(self) -> Label {
        let untyped = |(slice, inputs)| {
            Self::new(NameKind::Derived { slice: shortest(slice), ty: None, inputs })
        };
        Label::new(LabelKind::OfName { name: self.as_derived().map_or(self, untyped) })
    }

    /// `corr(self)`
    pub fn corrupt(self) -> Prop {
        self.label().is_public()
    }

    /// `sec(self)`
    pub fn secret(self) -> Prop {
        self.corrupt().negated()
    }
}

impl NameType {
    pub fn keyword(self) -> Keyword {
        match self.kind() {
            NameTypeKind::Dh => Keyword::Dh,
            NameTypeKind::Nonce { .. } => Keyword::Nonce,
            NameTypeKind::Key { kind, .. } => Keyword::Key(*kind),
            NameTypeKind::Aead { .. } => Keyword::Aead,
            NameTypeKind::Kdf { table } => match table.position {
                KeyPosition::Salt => Keyword::Kdf,
                KeyPosition::Ikm => Keyword::DualKdf,
            },
        }
    }

    /// The size of its names.
    pub fn name_length(self) -> LengthConstant {
        self.row_kind().map_or(self.keyword().description().length, Kind::length)
    }

    /// Its place in a KDF's row, if its values are uniformly random.
    pub fn row_kind(self) -> Option<Kind> {
        if let NameTypeKind::Nonce { length } = *self.kind() {
            return Some(Kind::Nonce(length));
        }
        self.keyword().description().row_kind
    }

    /// What a key of this name type protects.
    pub fn payload(self) -> Option<Type> {
        match *self.kind() {
            NameTypeKind::Key { payload, .. } | NameTypeKind::Aead { payload, .. } => Some(payload),
            NameTypeKind::Dh | NameTypeKind::Nonce { .. } | NameTypeKind::Kdf { .. } => None,
        }
    }

    /// The table of a `kdf` or `dualkdf` key.
    pub fn table(self) -> Option<&'static Table> {
        if let NameTypeKind::Kdf { table } = self.kind() { Some(table) } else { None }
    }
}

/// The three inputs of the KDF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KdfInputs {
    pub salt: Value,
    /// The key material.
    pub ikm: Value,
    pub info: Value,
}

impl KdfInputs {
    /// In the order in which they are written.
    pub fn all(self) -> [Value; 3] {
        [self.salt, self.ikm, self.info]
    }

    pub fn equals(self, other: Self) -> Prop {
        self.salt
            .equals(other.salt)
            .and(self.ikm.equals(other.ikm))
            .and(self.info.equals(other.info))
    }
}

impl From<[Value; 3]> for KdfInputs {
    fn from([salt, ikm, info]: [Value; 3]) -> Self {
        Self { salt, ikm, info }
    }
}

impl Field for KdfInputs {
    fn read(&self, reader: &mut impl Reader) {
        self.all().iter().for_each(|input| input.read(reader));
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        self.all().map(|input| input.map(depth, edit)).into()
    }
}

/// The input of the KDF in which a key goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KeyPosition {
    /// For a `kdf` key.
    Salt,
    /// For a `dualkdf` key, or the secret of an `odh`.
    Ikm,
}

impl KeyPosition {
    /// The inputs of a call on `key`, where `other` is the input that could have held a key too.
    pub fn inputs(self, key: Value, other: Value, info: Value) -> KdfInputs {
        match self {
            Self::Salt => KdfInputs { salt: key, ikm: other, info },
            Self::Ikm => KdfInputs { salt: other, ikm: key, info },
        }
    }

    /// That other input.
    pub fn other(self, inputs: KdfInputs) -> Value {
        match self {
            Self::Salt => inputs.ikm,
            Self::Ikm => inputs.salt,
        }
    }
}

/// What the KDF makes of one key, for each kind of call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Table {
    pub position: KeyPosition,
    /// Bound over the other input, the info and the key. Each case is bound over its own indices.
    pub cases: Bind<List<Bind<Case>>>,
}

impl Table {
    /// The cases for a call on `key`, each still under its indices.
    pub fn cases_for(&self, other: Value, info: Value, key: Value) -> List<Bind<Case>> {
        self.cases.apply(&[], &[other, info, key])
    }

    /// The outputs of all its cases. Their variables are loose.
    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.cases.body.iter().flat_map(|case| &case.body.row)
    }
}

impl Field for Table {
    fn read(&self, reader: &mut impl Reader) {
        reader.datum(&self.position);
        self.cases.read(reader);
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        Self { position: self.position, cases: self.cases.map(depth, edit) }
    }
}

/// One case of a table: where the condition holds, the KDF's output is cut into this row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Case {
    pub condition: Prop,
    pub row: Box<[Output]>,
}

impl Case {
    /// The kinds of its outputs.
    pub fn kinds(&self) -> Vec<Kind> {
        self.row.iter().filter_map(|output| output.ty.row_kind()).collect()
    }

    /// The name that it gives to one slice of the KDF's output, whose unfolded name type is `ty`.
    pub fn name(&self, pick: usize, ty: NameType, inputs: KdfInputs) -> Name {
        Name::derived(Slice { kinds: self.kinds(), pick }, ty, inputs)
    }
}

impl Field for Case {
    fn read(&self, reader: &mut impl Reader) {
        reader.group(0, |reader| {
            self.condition.read(reader);
            self.row.read(reader);
        });
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        Self { condition: self.condition.map(depth, edit), row: self.row.map(depth, edit) }
    }
}

/// One entry of a case's row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Output {
    /// What is known of its secrecy.
    pub strictness: Strictness,
    /// Its name type, which the declarations unfold.
    pub ty: OutputType,
}

impl Field for Output {
    fn read(&self, reader: &mut impl Reader) {
        reader.group(0, |reader| {
            reader.datum(&self.strictness);
            self.ty.read(reader);
        });
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        Self { strictness: self.strictness, ty: self.ty.map(depth, edit) }
    }
}

/// The name type of an output. This is the only place where a `nametype` stays folded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OutputType {
    /// A table that is written in place, or a name type that is no table.
    Unfolded(NameType),
    /// A table that a `nametype` declares.
    Alias(Alias),
}

/// A use of a `nametype`, with the arguments for those parameters that occur in its definition.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Alias {
    pub id: MemberId,
    pub indices: List<Index>,
    pub args: List<Value>,
}

impl OutputType {
    /// Its place in a KDF's row, if its values are uniformly random.
    pub fn row_kind(&self) -> Option<Kind> {
        match self {
            Self::Unfolded(ty) => ty.row_kind(),
            Self::Alias(_) => Some(Kind::KdfKey),
        }
    }
}

impl Field for OutputType {
    fn read(&self, reader: &mut impl Reader) {
        match self {
            Self::Unfolded(ty) => ty.read(reader),
            Self::Alias(Alias { id, indices, args }) => {
                id.read(reader);
                indices.read(reader);
                args.read(reader);
            }
        }
    }

    fn map(&self, depth: u32, edit: &mut Edit) -> Self {
        match self {
            Self::Unfolded(ty) => Self::Unfolded(ty.map(depth, edit)),
            Self::Alias(Alias { id, indices, args }) => Self::Alias(Alias {
                id: *id,
                indices: indices.map(depth, edit),
                args: args.map(depth, edit),
            }),
        }
    }
}
