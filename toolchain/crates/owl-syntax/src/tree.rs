//! The syntax tree. Every byte that is not white space or a comment lies in exactly one leaf.

use std::ops::Range;

use owl_diagnostics::{FileId, Span};

/// Forms that begin with a fixed token share a kind, and differ in their [`Node::lead`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or punctuation.
    Token(&'static str),
    Ident,
    /// An identifier that introduces a variable.
    Binder,
    Nat,
    Hex,
    /// Anything between double quotes.
    Quoted,
    /// `|nonce|`
    Length,
    /// Text that recovery passed over.
    Skipped,

    File,
    /// A declaration, or the body of a def, with a syntax error. Only inside one can a node be incomplete.
    Error,
    Decl,
    /// `(x : T) @ l requires P : U`
    Signature,
    /// `{ … }`, `( … )` or `functor …`
    Module,
    /// A path, with the paths that it is applied to.
    ModulePath,
    /// `X : S`
    ModuleParam,
    /// `x : T`, or in a `let` just `x`.
    Field,
    Variant,

    Path,
    /// `<i@n>` or `<i, j>`
    Indices,
    /// Value binders in brackets.
    Binders,
    Args,
    Params,
    Param,
    Locality,
    /// `i : idx, x : bv`
    Quantified,

    /// A declared or derived name.
    NameExpr,
    NameType,
    KdfTable,
    KdfCase,
    /// A name type with its strictness.
    RowEntry,
    /// `kinds; pick`
    Slice,
    Pattern,
    Type,
    /// `x : T { P }`
    Refinement,
    Label,
    Prop,
    Predicate,
    Atomic,
    /// `f<…>(…)`
    Apply,
    /// Two propositions, labels or atomic expressions around an operator.
    Binary,
    /// `a == b`, `i =idx j`, `L <= M` and their negations.
    Comparison,

    /// Statements in a row: each is a `Prefix`, or is followed by `;`, or is the last.
    Expr,
    /// A statement that ends in `in` and governs the rest of its `Expr`.
    Prefix,
    Step,
    Arm,
    /// `when P` or `assuming P`
    Condition,
    /// `#[assume true]`
    Attribute,
    Selector,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// How deeply phrases nest in it, once sugar is expanded.
    pub height: u32,
    pub children: Vec<Node>,
}

impl Node {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn span(&self, file: FileId) -> Span {
        Span { file, start: self.start, end: self.end }
    }

    pub fn text<'s>(&self, source: &'s str) -> &'s str {
        &source[self.range()]
    }

    pub fn token(&self) -> Option<&'static str> {
        match self.kind {
            Kind::Token(spelling) => Some(spelling),
            _ => None,
        }
    }

    /// The keyword or punctuation that is its first child, or "".
    pub fn lead(&self) -> &'static str {
        self.children.first().and_then(Node::token).unwrap_or("")
    }

    /// The keywords and punctuation among its children.
    pub fn tokens(&self) -> impl Iterator<Item = &'static str> {
        self.children.iter().filter_map(Node::token)
    }

    pub fn has(&self, token: &str) -> bool {
        self.tokens().any(|own| own == token)
    }

    /// The children other than keywords and punctuation.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.children.iter().filter(|child| child.token().is_none())
    }

    /// Panics unless the grammar gives a complete node of this form that many parts.
    pub fn part(&self, position: usize) -> &Node {
        self.parts().nth(position).expect("the node is complete")
    }

    pub fn last_part(&self) -> &Node {
        self.parts().next_back().expect("the node is complete")
    }

    pub fn all(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &Node> {
        self.children.iter().filter(move |child| child.kind == kind)
    }

    pub fn child(&self, kind: Kind) -> Option<&Node> {
        self.all(kind).next()
    }

    /// The child that follows `token`.
    pub fn after(&self, token: &str) -> Option<&Node> {
        self.children.iter().skip_while(|child| child.token() != Some(token)).nth(1)
    }

    /// Itself and everything below it, in source order.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Node> {
        self.descendants().filter(|node| node.children.is_empty() && node.start < node.end && node.kind != Kind::File)
    }

    /// The nodes that touch `offset`, outermost first.
    pub fn around(&self, offset: u32) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(self), move |node| {
            node.children.iter().rev().find(|child| (child.start..=child.end).contains(&offset))
        })
    }
}
