//! The lossless tree. Every byte that is not white space or a comment lies in exactly one leaf.

use std::ops::Range;

use owl_diagnostics::{FileId, Span};

use crate::ast::*;
use crate::primitives::{BindingOperation, KeyKind, PlainOperation, PublicKey};

/// What a node is. But for tokens and skipped text, each kind has a view of the same name in
/// [`crate::ast`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is described at its view")]
pub enum Kind {
    /// A keyword or punctuation.
    Token(Token),
    /// Text that recovery passed over.
    Skipped,
    Ident,
    Binder,
    Nat,
    Hex,
    Quoted,
    Length,
    Operator(OperatorTag),
    Connective(ConnectiveTag),
    Sort(SortTag),
    Strictness(StrictnessTag),
    Side(SideTag),
    KeyWord(KeyKind),
    PublicKeyWord(PublicKey),
    OperationWord(PlainOperation),
    BindingWord(BindingOperation),

    File,
    Error,
    Decl(DeclTag),
    Signature,
    Field,
    Variant,
    Completion,
    Claim(ClaimTag),
    Module(ModuleTag),
    ModuleParam,

    Path,
    Indices,
    IndexBinders,
    Binders,
    Args,
    Triple,
    Params,
    Param(ParamTag),
    Locality,
    Quantified,

    NameExpr(NameExprTag),
    NameType(NameTypeTag),
    KdfTable,
    KdfCase,
    RowEntry,
    Slice,
    RowKind(RowKindTag),
    Pattern,
    Type(TypeTag),
    Label(LabelTag),
    Prop(PropTag),
    Comparison(ComparisonTag),
    Atomic(AtomicTag),

    Expr,
    Prefix(PrefixTag),
    Binding,
    Step(StepTag),
    Operation(OperationTag),
    Lemma(LemmaTag),
    DebugCommand(DebugCommandTag),
    Arm,
    OtherwiseArm,
    Condition,
    Attribute,
    Selector(SelectorTag),
}

impl Kind {
    /// Whether it is two values, propositions or labels around an operator.
    pub(crate) fn is_binary(self) -> bool {
        matches!(
            self,
            Self::Atomic(AtomicTag::Binary)
                | Self::Prop(PropTag::Binary)
                | Self::Label(LabelTag::Join)
        )
    }

    /// Whether it counts towards [`Node::height`]. Statements nest too, but they have a limit of
    /// their own.
    pub(crate) fn is_phrase(self) -> bool {
        use Kind::{Arm, DebugCommand, Error, Expr, Lemma, Operation, OtherwiseArm, Prefix, Step};
        !matches!(
            self,
            Expr | Prefix(_)
                | Step(_)
                | Operation(_)
                | Lemma(_)
                | DebugCommand(_)
                | Arm
                | OtherwiseArm
                | Error
        )
    }
}

macro_rules! tokens {
    ($($token:ident = $spelling:literal,)*) => {
        /// The keywords and punctuation that matter to layout, or that divide the parts of a form.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Token {
            $(#[doc = concat!("`", $spelling, "`")] $token,)*
            /// Any other. The kind of its parent says all that it does.
            Other,
        }

        impl Token {
            /// The token that is spelled so.
            pub fn of(spelling: &str) -> Self {
                match spelling {
                    $($spelling => Self::$token,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

tokens! {
    OpenParen = "(", CloseParen = ")",
    OpenSquare = "[", CloseSquare = "]",
    OpenBrace = "{", CloseBrace = "}",
    OpenAngle = "<", CloseAngle = ">",
    Comma = ",", Semicolon = ";", Dot = ".", Equals = "=",
    At = "@", Bang = "!", Bar = "|", Hash = "#", Question = "?", JoinOver = "/\\_",
    In = "in", Then = "then", Else = "else", Otherwise = "otherwise", Requires = "requires",
}

impl Token {
    /// Whether it opens a pair of brackets.
    pub fn is_opener(self) -> bool {
        matches!(self, Self::OpenParen | Self::OpenSquare | Self::OpenBrace | Self::OpenAngle)
    }

    /// Whether it closes a pair of brackets.
    pub fn is_closer(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseSquare | Self::CloseBrace | Self::CloseAngle)
    }
}

/// A stretch of source text, and how it divides. To read its parts, take a view of it from
/// [`crate::ast`].
#[derive(Debug)]
pub struct Node {
    /// What it is.
    pub kind: Kind,
    /// The offset of its first byte.
    pub start: u32,
    /// The offset just past its last byte.
    pub end: u32,
    /// How deeply phrases nest in it, once sugar is expanded.
    pub height: u32,
    /// In source order, with keywords and punctuation.
    pub children: Vec<Node>,
}

impl Node {
    /// Its bytes in the source.
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Its place, given the file that it was parsed from.
    pub fn span(&self, file: FileId) -> Span {
        Span { file, start: self.start, end: self.end }
    }

    /// Its text, given the source that it was parsed from.
    pub fn text<'s>(&self, source: &'s str) -> &'s str {
        &source[self.range()]
    }

    /// The keyword or punctuation that it is.
    pub fn token(&self) -> Option<Token> {
        if let Kind::Token(token) = self.kind { Some(token) } else { None }
    }

    /// Its first child that is `token`.
    pub fn find_token(&self, token: Token) -> Option<&Node> {
        self.children.iter().find(|child| child.token() == Some(token))
    }

    /// Its first child that is a `T`. Unlike a view's parts, this serves for an incomplete node
    /// too.
    pub fn find<'t, T: View<'t>>(&'t self) -> Option<T> {
        self.children.iter().find_map(T::cast)
    }

    /// The leaf that it starts with, such as a statement's keyword.
    pub fn first_leaf(&self) -> &Node {
        self.leaves().next().unwrap_or(self)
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

    /// The descendants that hold its text, in source order.
    pub fn leaves(&self) -> impl Iterator<Item = &Node> {
        self.descendants().filter(|node| {
            node.children.is_empty() && node.start < node.end && node.kind != Kind::File
        })
    }

    /// The nodes that touch `offset`, outermost first.
    pub fn around(&self, offset: u32) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(self), move |node| {
            node.children.iter().rev().find(|child| (child.start..=child.end).contains(&offset))
        })
    }
}
