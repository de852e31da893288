//! Typed views of the lossless tree. A view borrows a [`Node`], dereferences to it, and names its
//! parts.
//!
//! Where the grammar has one shape, the view is a struct whose fields are the parts, such as
//! [`Arm`]. Where it has several, the view has a `form()`, which gives an enum to match:
//!
//! ```
//! use owl_syntax::ast::{Decl, DeclForm};
//!
//! let source = "counter sent @ alice";
//! let root = owl_syntax::parse(Default::default(), source).root;
//! let form = root.find::<Decl>().unwrap().form();
//! let DeclForm::Counter { name, locality, .. } = form else { panic!() };
//! assert_eq!([name.text(source), locality.path.text(source)], ["sent", "alice"]);
//! ```
//!
//! To add a form, give it a line in a table here: its name, the keyword that starts it, and its
//! parts in source order. The compiler then points to the parser's rule and to each reader that
//! must handle it.

#[macro_use]
mod tables;

mod decl;
mod expr;
mod phrase;

pub use decl::*;
pub use expr::*;
pub use phrase::*;

use std::marker::PhantomData;

use crate::{Kind, Node, Token};

/// A typed view of a node.
pub trait View<'t>: Copy {
    /// Whether nodes of this kind have this view.
    fn fits(kind: Kind) -> bool;

    /// The view of `node`, unless it is of another kind, or lies in an [`Error`] and lacks a field
    /// of the view.
    fn cast(node: &'t Node) -> Option<Self>;

    /// The node that it views, for as long as the tree lives.
    fn node(self) -> &'t Node;
}

/// Says which form a node has, without its parts. The tree holds one in each node's [`Kind`].
pub trait Tag: Copy + Into<Kind> + 'static {
    /// In the order of the table, which is the order in which the parser tries their keywords.
    const ALL: &[Self];
    /// The keywords of all the forms.
    const KEYWORDS: &[&str];

    /// The spellings of the token by which the parser knows this form. There are none if it must
    /// read further to know.
    fn keywords(self) -> &'static [&'static str];

    /// The usual one of [`Self::keywords`], or "".
    fn keyword(self) -> &'static str {
        self.keywords().first().copied().unwrap_or_default()
    }
}

/// Parts of one type in a row.
#[derive(Clone, Copy)]
pub struct List<'t, T> {
    /// The parts, and the tokens before each.
    nodes: &'t [Node],
    item: PhantomData<T>,
}

impl<'t, T: View<'t>> List<'t, T> {
    /// The parts, in source order.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = T> + Clone {
        self.nodes.iter().filter_map(T::cast)
    }

    /// How many parts it has.
    pub fn count(self) -> usize {
        self.nodes.iter().filter(|node| T::fits(node.kind)).count()
    }
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self { nodes: &[], item: PhantomData }
    }
}

/// What a table may give as the type of a part: a view, an optional one, or a list.
trait Part<'t>: Sized {
    /// Takes the part from the front of `rest`, passing over tokens.
    fn take(rest: &mut &'t [Node]) -> Option<Self>;

    /// As [`Self::take`], but if there is a `bound`, it looks no further, and takes that too.
    fn take_before(rest: &mut &'t [Node], bound: Token) -> Option<Self> {
        let Some(end) = rest.iter().position(|node| node.token() == Some(bound)) else {
            return Self::take(rest);
        };
        let mut before = rest.split_off(..=end)?;
        Self::take(&mut before)
    }
}

impl<'t, T: View<'t>> Part<'t> for T {
    fn take(rest: &mut &'t [Node]) -> Option<Self> {
        let position = rest.iter().position(|node| node.token().is_none())?;
        let part = T::cast(&rest[position])?;
        *rest = &rest[position + 1..];
        Some(part)
    }
}

impl<'t, T: View<'t>> Part<'t> for Option<T> {
    fn take(rest: &mut &'t [Node]) -> Option<Self> {
        Some(T::take(rest))
    }
}

impl<'t, T: View<'t>> Part<'t> for List<'t, T> {
    fn take(rest: &mut &'t [Node]) -> Option<Self> {
        let run =
            rest.iter().take_while(|node| node.token().is_some() || T::fits(node.kind)).count();
        // The tokens after the last part stay, since one of them may bound the next part.
        let length =
            rest[..run].iter().rposition(|node| node.token().is_none()).map_or(0, |last| last + 1);
        Some(Self { nodes: rest.split_off(..length)?, item: PhantomData })
    }
}
