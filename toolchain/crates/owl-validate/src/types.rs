//! The types of generated code. References are not told from what they refer to: nothing is
//! mutable.

use std::rc::Rc;

use verus_syn::spanned::Spanned;
use verus_syn::{self as syn, GenericArgument, PathArguments};

use crate::fault::{Checked, refuse};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Unit,
    Bool,
    Int,
    Public,
    Secret,
    Slot,
    Address,
    /// One of the runtime's enums of algorithms.
    Algorithm(&'static str),
    Option(Rc<Type>),
    Pair(Rc<(Type, Type)>),
    /// A position in [`Types`].
    Named(usize),
    /// The payload of a value that can only be `None`.
    Never,
}

impl Type {
    pub fn option(self) -> Self {
        Self::Option(Rc::new(self))
    }

    pub fn pair(first: Self, second: Self) -> Self {
        Self::Pair(Rc::new((first, second)))
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Public | Self::Secret)
    }

    /// How many words it takes to write.
    pub fn size(&self) -> usize {
        match self {
            Self::Option(payload) => 1 + payload.size(),
            Self::Pair(parts) => 1 + parts.0.size() + parts.1.size(),
            _ => 1,
        }
    }

    /// The type that values of both have.
    pub fn join(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Never, known) | (known, Self::Never) => Some(known.clone()),
            (Self::Option(a), Self::Option(b)) => Some(a.join(b)?.option()),
            (Self::Pair(a), Self::Pair(b)) => Some(Self::pair(a.0.join(&b.0)?, a.1.join(&b.1)?)),
            _ => (self == other).then(|| self.clone()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Struct(Vec<(String, Type)>),
    /// In the order of their tags, which count from 1.
    Enum(Vec<(String, Option<Type>)>),
}

/// The program's structs and enums. Each mentions only earlier ones.
#[derive(Debug, Default)]
pub struct Types(pub Vec<(String, Shape)>);

impl Types {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(own, _)| own == name)
    }

    pub fn fields(&self, of: &Type) -> Option<&[(String, Type)]> {
        let Type::Named(id) = of else { return None };
        if let Shape::Struct(fields) = &self.0[*id].1 { Some(fields) } else { None }
    }

    /// How many cases a value can have: 0 unless it is an enum or an option.
    pub fn count_of_cases(&self, of: &Type) -> usize {
        match of {
            Type::Option(payload) => 1 + usize::from(**payload != Type::Never),
            Type::Named(id) => match &self.0[*id].1 {
                Shape::Enum(cases) => cases.len(),
                Shape::Struct(_) => 0,
            },
            _ => 0,
        }
    }

    /// Of the case with this tag, if a value can have that case.
    pub fn payload(&self, of: &Type, tag: u64) -> Option<Type> {
        let place = (0..self.count_of_cases(of)).nth(usize::try_from(tag.checked_sub(1)?).ok()?)?;
        let payload = match of {
            Type::Option(payload) => (place == 1).then_some(&**payload),
            Type::Named(id) => match &self.0[*id].1 {
                Shape::Enum(cases) => cases[place].1.as_ref(),
                Shape::Struct(_) => return None,
            },
            _ => return None,
        };
        Some(payload.cloned().unwrap_or(Type::Unit))
    }

    pub fn read(&self, written: &syn::Type) -> Checked<Type> {
        let found = match written {
            syn::Type::Reference(it) if it.mutability.is_none() && it.lifetime.is_none() => {
                Some(self.read(&it.elem)?)
            }
            syn::Type::Tuple(it) => match Vec::from_iter(&it.elems)[..] {
                [] => Some(Type::Unit),
                [first, second] => Some(Type::pair(self.read(first)?, self.read(second)?)),
                _ => None,
            },
            _ => match applied(written)
                .as_ref()
                .map(|(name, arguments)| (name.as_str(), &arguments[..]))
            {
                Some(("bool", [])) => Some(Type::Bool),
                Some(("u64", [])) => Some(Type::Int),
                Some(("Public", [])) => Some(Type::Public),
                Some(("Secret", [])) => Some(Type::Secret),
                Some(("Address", [])) => Some(Type::Address),
                Some(("Option", [payload])) => Some(self.read(payload)?.option()),
                Some((name, [])) => self.find(name).map(Type::Named),
                _ => None,
            },
        };
        found.map_or_else(
            || refuse(written.span(), "this is not a type of the program or of the runtime"),
            Ok,
        )
    }

    pub fn show(&self, shown: &Type) -> String {
        match shown {
            Type::Unit => "()".into(),
            Type::Bool => "bool".into(),
            Type::Int => "u64".into(),
            Type::Never => "_".into(),
            Type::Algorithm(name) => (*name).into(),
            Type::Option(payload) => format!("Option<{}>", self.show(payload)),
            Type::Pair(parts) => format!("({}, {})", self.show(&parts.0), self.show(&parts.1)),
            Type::Named(id) => self.0[*id].0.clone(),
            Type::Public | Type::Secret | Type::Slot | Type::Address => format!("{shown:?}"),
        }
    }
}

/// `Name` or `Name<A, B>`.
pub fn applied(written: &syn::Type) -> Option<(String, Vec<&syn::Type>)> {
    let syn::Type::Path(syn::TypePath { qself: None, path }) = written else { return None };
    let ([segment], None) = (&Vec::from_iter(&path.segments)[..], path.leading_colon) else {
        return None;
    };
    let arguments = match &segment.arguments {
        PathArguments::None => Vec::new(),
        PathArguments::AngleBracketed(list) => type_arguments(list)?,
        PathArguments::Parenthesized(_) => return None,
    };
    Some((segment.ident.to_string(), arguments))
}

pub fn type_arguments(list: &syn::AngleBracketedGenericArguments) -> Option<Vec<&syn::Type>> {
    list.args
        .iter()
        .map(|it| if let GenericArgument::Type(argument) = it { Some(argument) } else { None })
        .collect()
}
