//! Symbolic values: each is the way in which it was made.

use owl_json::SymbolicValue;
use owl_resolve::ir::{LengthConstant, MemberId, Program};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// What the rehearsal does not follow: an argument of an entry point, a ghost, a host's answer.
    Unknown,
    Unit,
    Bool(bool),
    Int(u64),
    Length(LengthConstant),
    Bytes(Vec<u8>),
    Name(MemberId),
    /// The fields of a struct, or the operands of `++`.
    Joined,
    /// Of an enum or an option.
    Variant(String),
    /// The result of this primitive. A key is its first part.
    Made(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value {
    pub form: Form,
    pub parts: Vec<Value>,
}

impl Form {
    pub fn leaf(self) -> Value {
        self.of([])
    }

    pub fn of(self, parts: impl Into<Vec<Value>>) -> Value {
        Value { form: self, parts: parts.into() }
    }
}

impl Value {
    pub fn option(payload: Option<Self>) -> Self {
        Form::Variant(if payload.is_some() { "Some" } else { "None" }.into())
            .of(Vec::from_iter(payload))
    }

    pub fn truth(truth: Option<bool>) -> Self {
        truth.map_or(Form::Unknown, Form::Bool).leaf()
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Form::Bool(truth) = self.form { Some(truth) } else { None }
    }

    pub fn size(&self) -> usize {
        1 + self.parts.iter().map(Self::size).sum::<usize>()
    }

    pub fn is_unknown(&self) -> bool {
        self.form == Form::Unknown
    }

    /// Whether two values have the same bytes, if that can be told.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (&self.form, &other.form) {
            (Form::Unknown, _) | (_, Form::Unknown) => None,
            // The suite fixes the lengths.
            (Form::Length(_), _) | (_, Form::Length(_)) => (self == other).then_some(true),
            _ if self.form != other.form || self.parts.len() != other.parts.len() => Some(false),
            _ => all(self.parts.iter().zip(&other.parts).map(|(own, other)| own.equals(other))),
        }
    }

    pub fn json(&self, program: &Program) -> SymbolicValue {
        let (form, name) = match &self.form {
            Form::Unknown => ("unknown", None),
            Form::Unit | Form::Bool(_) | Form::Int(_) | Form::Length(_) | Form::Bytes(_) => {
                ("constant", None)
            }
            Form::Name(id) => ("name", Some(program.member(*id).path.to_string())),
            Form::Joined => ("joined", None),
            Form::Variant(name) => ("variant", Some(name.clone())),
            Form::Made(primitive) => (*primitive, None),
        };
        let parts = self.parts.iter().map(|part| part.json(program)).collect();
        SymbolicValue { form, name, parts }
    }
}

/// Conjunction, where `None` is not known.
pub fn all(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let truths: Vec<_> = truths.into_iter().collect();
    if truths.contains(&Some(false)) {
        Some(false)
    } else {
        (!truths.contains(&None)).then_some(true)
    }
}
