//! A resolved program: what the checker and the compiler read.
//!
//! Sugar is expanded, every path is the member it leads to, and every functor application is a
//! fresh copy of the functor's body over the actual arguments. The resolver guarantees that each
//! variable is bound and of the right sort, that each member is of the kind its position needs,
//! that every count of indices, arguments, fields and parameters matches its declaration, and that
//! no type or name abbreviation expands to itself.
//!
//! `Hash` ignores spans, and variables and nodes are numbered within their declaration, so a
//! declaration's hash survives edits elsewhere.

mod decl;
mod expr;
mod mentions;
mod phrase;
mod walk;

pub use decl::*;
pub use expr::*;
pub use owl_syntax::primitives::{
    BindingOperation, Builtin, KeyKind, Keyword, Kind, LengthConstant, PlainOperation, PublicKey,
};
pub use phrase::*;
pub use walk::{children, descendants};

use owl_diagnostics::Span;

use crate::suite::Suite;

/// A member of a module or of the top level. A forward declaration and its completion share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberId(pub u32);

/// The top level (0), or one module body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub u32);

/// A value, index or endpoint variable: a position in [`Decl::vars`]. Each binder has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

/// Identifies an [`Atomic`] or an [`Expr`] within its declaration, counting from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// Something that a declaration names. [`MemberId`] is its position in [`Program::members`].
#[derive(Clone, Debug)]
pub struct Member {
    /// As declared: `k`.
    pub name: String,
    /// From the top level: `A.B.k`.
    pub path: String,
    /// The module that declares it.
    pub body: BodyId,
    /// The identifier in its first declaration.
    pub span: Span,
    /// The comment directly above its declaration, without the comment marks.
    pub doc: String,
    /// Whether it is a struct of which the program projects a field.
    pub is_projected: bool,
    /// The key, if this is the base name that stands for that key's secrets. It takes the key's
    /// indices and, as its last session index, the number of the secret.
    pub secrets_of: Option<(KeyKind, MemberId)>,
}

/// A whole program, with its includes in place.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Those of every module, and of every copy that a functor or a module type gave.
    pub members: Vec<Member>,
    /// The top level, in the order of declaration.
    pub items: Vec<Item>,
    /// The algorithms that it runs on, from `Owl.toml`.
    pub suite: Suite,
}

/// A declaration, or a group of them.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every item is a declaration")]
#[expect(missing_docs, reason = "each variant's own line describes its fields")]
pub enum Item {
    /// One declaration.
    Decl(Decl),
    /// A module written out, the result of an application, or a functor's parameter. What it
    /// declares stays in force.
    Module { body: BodyId, items: Vec<Item> },
    /// A module type, or a functor (its parameters, then its body). It is checked, and then
    /// contributes nothing. `unapplied_functor` is the member, if this is a functor that is
    /// never applied.
    Hypothetical { unapplied_functor: Option<MemberId>, items: Vec<Item> },
}

impl Program {
    /// The member with this id.
    pub fn member(&self, id: MemberId) -> &Member {
        &self.members[id.0 as usize]
    }

    /// The declarations that exist when the program runs, in order. A completion follows its
    /// forward declaration.
    pub fn concrete_decls(&self) -> Vec<&Decl> {
        fn gather<'a>(items: &'a [Item], found: &mut Vec<&'a Decl>) {
            for item in items {
                match item {
                    Item::Decl(decl) => found.push(decl),
                    Item::Module { items, .. } => gather(items, found),
                    Item::Hypothetical { .. } => {}
                }
            }
        }
        let mut found = Vec::new();
        gather(&self.items, &mut found);
        found
    }
}
