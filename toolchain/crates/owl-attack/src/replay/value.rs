//! Values, their bytes, and the variables that hold them.

use std::rc::Rc;

use owl_layout::{NONE, SOME, tag_at};
use owl_resolve::ir::{IndexRole, Indices, MemberId, Type, TypeKind, Var};

use super::truth::Truth;
use crate::model::{Format, Model};
use crate::plan::Index;

/// A longer value is not computed.
pub const MOST_BYTES: usize = 1 << 20;
/// A value of more parts is not decoded.
const MOST_PARTS: usize = 1 << 16;

pub type Bytes = Rc<[u8]>;

#[derive(Clone, Debug)]
pub enum Value {
    Unit,
    Bool(bool),
    /// It has no bytes.
    Int(u64),
    Bytes(Bytes),
    Composite(Rc<Composite>),
    /// The variable of the quantifier at this depth, standing for any value that is unlike all that
    /// it is compared with.
    Bound(usize),
    /// Any value at all: a ghost that was not on the wire, or the result of a failed operation.
    Unknown,
}

#[derive(Debug)]
pub struct Composite {
    pub shape: Shape,
    /// Every field, or the payload if there is one.
    pub parts: Vec<Value>,
    /// `None` if it exists only in memory.
    bytes: Option<Bytes>,
    /// It holds more than its bytes show: a ghost field, or where an ambiguous field ends.
    has_ghost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Struct(MemberId),
    /// The variant counts in the order of declaration.
    Variant(MemberId, usize),
    Option,
}

/// Why bytes do not decode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Malformed,
    /// The format has no decoder, so nothing is known.
    Undecodable,
}

impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Self {
        if bytes.len() > MOST_BYTES { Self::Unknown } else { Self::Bytes(bytes.into()) }
    }
}

impl From<Truth> for Value {
    fn from(truth: Truth) -> Self {
        if truth == Truth::Unknown { Self::Unknown } else { Self::Bool(truth.is_true()) }
    }
}

impl Value {
    pub fn bytes(&self) -> Option<Bytes> {
        match self {
            Self::Unit => Some([].into()),
            Self::Bool(value) => Some([u8::from(*value)].into()),
            Self::Bytes(bytes) => Some(bytes.clone()),
            Self::Composite(composite) => composite.bytes.clone(),
            Self::Int(_) | Self::Bound(_) | Self::Unknown => None,
        }
    }

    pub fn composite(&self) -> Option<&Rc<Composite>> {
        if let Self::Composite(composite) = self { Some(composite) } else { None }
    }

    pub fn has_ghost(&self) -> bool {
        self.composite().is_some_and(|composite| composite.has_ghost)
    }

    /// What `eq` gives.
    pub fn same_bytes(&self, other: &Self) -> Truth {
        match (self, other, self.bytes(), other.bytes()) {
            (Self::Int(first), Self::Int(second), ..) => (first == second).into(),
            (.., Some(first), Some(second)) => (first == second).into(),
            _ => Truth::Unknown,
        }
    }

    pub fn is_true(&self) -> Truth {
        self.same_bytes(&Self::Bool(true))
    }

    pub fn option(payload: Option<Self>) -> Self {
        let bytes = match &payload {
            None => Some([tag_at(NONE)].into()),
            Some(payload) => payload.bytes().map(|it| [&[tag_at(SOME)], &*it].concat().into()),
        };
        let has_ghost = payload.as_ref().is_some_and(Self::has_ghost);
        let parts = payload.into_iter().collect();
        Self::Composite(Rc::new(Composite { shape: Shape::Option, parts, bytes, has_ghost }))
    }

    /// A struct or a variant. A part that does not fit its format makes a crate stop, so the result
    /// is then unknown. But a conditional field may hold another length while it stays in memory.
    pub fn build(model: &Model, shape: Shape, parts: Vec<Self>) -> Self {
        let (types, mut bytes): (Vec<&Type>, _) = match shape {
            Shape::Option => return Self::option(parts.into_iter().next()),
            Shape::Struct(id) => match model.fields(id) {
                Some(fields) => (fields.iter().map(|field| &field.ty).collect(), Some(Vec::new())),
                None => return Self::Unknown,
            },
            Shape::Variant(id, at) => match model.variants(id).and_then(|all| all.get(at)) {
                Some(it) => (it.payload.iter().collect(), model.tag(id, at).map(|tag| vec![tag])),
                None => return Self::Unknown,
            },
        };
        if types.len() != parts.len() {
            return Self::Unknown;
        }
        let mut has_ghost = matches!(shape, Shape::Struct(id) if hides_its_split(model, id));
        for (part, ty) in parts.iter().zip(types) {
            let format = model.format(ty);
            has_ghost |= format == Format::Ghost || part.has_ghost();
            let fits = |own: &Bytes| {
                part.has_shape_of(&format)
                    || decode(model, &format, own).err() != Some(Flaw::Malformed)
            };
            match (part, part.bytes()) {
                _ if format == Format::Ghost => {}
                (_, Some(own)) if fits(&own) => bytes.iter_mut().for_each(|all| all.extend(&*own)),
                (Self::Unknown | Self::Bound(_), _) => return Self::Unknown,
                (Self::Int(_), _) if format == Format::Bytes(None) => bytes = None,
                _ if part.has_shape_of(&format) || is_conditional(model, ty) => bytes = None,
                _ => return Self::Unknown,
            }
        }
        let bytes = bytes.filter(|bytes| bytes.len() <= MOST_BYTES).map(Bytes::from);
        Self::Composite(Rc::new(Composite { shape, parts, bytes, has_ghost }))
    }

    /// Whether it is held as a value of this struct or enum.
    fn has_shape_of(&self, format: &Format) -> bool {
        match self.composite().map(|composite| composite.shape) {
            Some(Shape::Struct(id) | Shape::Variant(id, _)) => *format == Format::Named(id),
            Some(Shape::Option) | None => false,
        }
    }

    /// Takes it apart as a struct, an enum or an option, decoding it if need be.
    pub fn open(&self, model: &Model, format: &Format) -> Result<Rc<Composite>, Flaw> {
        if let Some(composite) = self.composite()
            && (self.has_shape_of(format)
                || composite.shape == Shape::Option && matches!(format, Format::Option(_)))
        {
            return Ok(composite.clone());
        }
        let decoded = decode(model, format, &self.bytes().ok_or(Flaw::Undecodable)?)?;
        decoded.composite().cloned().ok_or(Flaw::Undecodable)
    }
}

/// Where a program projects a field that the bytes do not determine, a proof takes the struct for
/// more than its bytes.
fn hides_its_split(model: &Model, id: MemberId) -> bool {
    let layout = model.layout(&Format::Named(id)).filter(|_| model.program.member(id).is_projected);
    layout.is_some_and(|layout| layout.ambiguous_fields(|part| model.size_of(part)).is_some())
}

fn is_conditional(model: &Model, ty: &Type) -> bool {
    match &*model.core(ty).kind {
        TypeKind::If(..) => true,
        TypeKind::Option(payload) => is_conditional(model, payload),
        _ => false,
    }
}

/// A decoder uses all of its input.
pub fn decode(model: &Model, format: &Format, bytes: &[u8]) -> Result<Value, Flaw> {
    let mut reader = Reader { model, rest: bytes, parts: 0 };
    let value = reader.read(format)?;
    if reader.rest.is_empty() { Ok(value) } else { Err(Flaw::Malformed) }
}

struct Reader<'r> {
    model: &'r Model<'r>,
    rest: &'r [u8],
    parts: usize,
}

impl<'r> Reader<'r> {
    fn take(&mut self, length: u64) -> Result<&'r [u8], Flaw> {
        let length = usize::try_from(length).map_err(|_| Flaw::Malformed)?;
        self.rest.split_off(..length).ok_or(Flaw::Malformed)
    }

    fn read(&mut self, format: &Format) -> Result<Value, Flaw> {
        self.parts += 1;
        let (model, start) = (self.model, self.rest);
        let (shape, formats) = match format {
            _ if self.parts > MOST_PARTS => return Err(Flaw::Undecodable),
            Format::Undecodable => return Err(Flaw::Undecodable),
            Format::Ghost => return Ok(Value::Unknown),
            Format::Unit => return Ok(Value::Unit),
            Format::Bool => {
                let byte = self.take(1)?[0];
                return if byte < 2 { Ok(Value::Bool(byte == 1)) } else { Err(Flaw::Malformed) };
            }
            Format::Constant(constant) => {
                let found = self.take(constant.len() as u64)?;
                return (found == constant).then(|| constant.clone().into()).ok_or(Flaw::Malformed);
            }
            Format::Bytes(length) => {
                let taken = self.take(length.unwrap_or(self.rest.len() as u64))?;
                return Ok(Value::Bytes(taken.into()));
            }
            Format::Option(payload) => match self.take(1)?[0] {
                tag if tag == tag_at(NONE) => (Shape::Option, Vec::new()),
                tag if tag == tag_at(SOME) => (Shape::Option, vec![(**payload).clone()]),
                _ => return Err(Flaw::Malformed),
            },
            Format::Named(id) => match (model.fields(*id), model.variants(*id)) {
                (Some(fields), _) => {
                    let layout = model.layout(format).ok_or(Flaw::Undecodable)?;
                    if layout.unreadable_field(|part| model.size_of(part)).is_some() {
                        return Err(Flaw::Undecodable);
                    }
                    (Shape::Struct(*id), fields.iter().map(|it| model.format(&it.ty)).collect())
                }
                (_, Some(variants)) => {
                    let tag = Some(self.take(1)?[0]);
                    let at = (0..variants.len()).find(|&at| model.tag(*id, at) == tag);
                    let at = at.ok_or(Flaw::Malformed)?;
                    let payload = variants[at].payload.iter().map(|ty| model.format(ty));
                    (Shape::Variant(*id, at), payload.collect())
                }
                _ => return Err(Flaw::Undecodable),
            },
        };
        let parts = formats.iter().map(|part| self.read(part)).collect::<Result<Vec<_>, _>>()?;
        let has_ghost = formats.contains(&Format::Ghost) || parts.iter().any(Value::has_ghost);
        let bytes = Some(start[..start.len() - self.rest.len()].into());
        Ok(Value::Composite(Rc::new(Composite { shape, parts, bytes, has_ghost })))
    }
}

#[derive(Clone, Debug, Default)]
enum Slot {
    #[default]
    Unset,
    /// Without a value, a ghost index that could be any.
    Index(Option<Index>, IndexRole),
    Value(Value),
}

/// The variables of one declaration. Each binder has its own, so none hides another.
#[derive(Clone, Debug, Default)]
pub struct Env(Vec<Slot>);

impl Env {
    /// With a declaration's indices bound, sessions first.
    pub fn at(binders: &Indices, values: &[Index]) -> Self {
        let mut env = Self::default();
        env.bind_indices(binders, values.iter().copied().map(Some));
        env
    }

    pub fn bind_indices(&mut self, binders: &Indices, values: impl Iterator<Item = Option<Index>>) {
        let sessions = binders.sessions.iter().map(|var| (var, IndexRole::Session));
        let parties = binders.parties.iter().map(|var| (var, IndexRole::Party));
        for ((var, role), value) in sessions.chain(parties).zip(values) {
            *self.slot(*var) = Slot::Index(value, role);
        }
    }

    /// The variables of another declaration, whose `binders` get the indices `args` of this one.
    pub fn pass(
        &self,
        binders: impl IntoIterator<Item = Var>,
        args: impl IntoIterator<Item = Var>,
    ) -> Self {
        let mut inner = Self::default();
        for (binder, arg) in binders.into_iter().zip(args) {
            *inner.slot(binder) = Slot::Index(self.index(arg), self.role(arg));
        }
        inner
    }

    fn slot(&mut self, var: Var) -> &mut Slot {
        let place = var.0 as usize;
        if self.0.len() <= place {
            self.0.resize_with(place + 1, Slot::default);
        }
        &mut self.0[place]
    }

    pub fn set(&mut self, var: Var, value: Value) {
        *self.slot(var) = Slot::Value(value);
    }

    pub fn set_all(&mut self, vars: impl IntoIterator<Item = Var>, values: &[Value]) {
        vars.into_iter().zip(values).for_each(|(var, value)| self.set(var, value.clone()));
    }

    pub fn set_index(&mut self, var: Var, index: Option<Index>) {
        *self.slot(var) = Slot::Index(index, IndexRole::Any);
    }

    pub fn unset(&mut self, var: Var) {
        *self.slot(var) = Slot::Unset;
    }

    pub fn value(&self, var: Var) -> Value {
        match self.0.get(var.0 as usize) {
            Some(Slot::Value(value)) => value.clone(),
            _ => Value::Unknown,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().filter_map(|slot| if let Slot::Value(it) = slot { Some(it) } else { None })
    }

    pub fn index(&self, var: Var) -> Option<Index> {
        if let Some(Slot::Index(index, _)) = self.0.get(var.0 as usize) { *index } else { None }
    }

    pub fn indices(&self, vars: impl IntoIterator<Item = Var>) -> Option<Vec<Index>> {
        vars.into_iter().map(|var| self.index(var)).collect()
    }

    pub fn role(&self, var: Var) -> IndexRole {
        match self.0.get(var.0 as usize) {
            Some(Slot::Index(_, role)) => *role,
            _ => IndexRole::Any,
        }
    }

    /// Each index variable that is bound, with its value if that is known.
    pub fn bound_indices(&self) -> impl Iterator<Item = (Var, Option<Index>)> {
        (0..).map(Var).zip(&self.0).filter_map(|(var, slot)| match slot {
            Slot::Index(index, _) => Some((var, *index)),
            _ => None,
        })
    }
}
