//! Whether a space stands between two tokens on a line.

use crate::ast::{DeclTag, ModuleTag};
use crate::{Kind, Node, Token};

#[derive(Clone, Copy)]
pub(super) struct Leaf<'a> {
    pub node: &'a Node,
    pub parent: &'a Node,
    /// The parent's parent.
    pub owner: &'a Node,
}

impl Leaf<'_> {
    fn token(self) -> Token {
        self.node.token().unwrap_or(Token::Other)
    }

    fn is_in_indices(self) -> bool {
        matches!(self.parent.kind, Kind::Indices | Kind::IndexBinders)
    }

    /// For `|` and `#`, which may open and close alike: whether this one opens.
    fn opens_pair(self) -> Option<bool> {
        let is_paired = matches!(
            self.parent.kind,
            Kind::Type(_) | Kind::NameType(_) | Kind::RowKind(_) | Kind::Label(_)
        );
        is_paired.then(|| {
            self.parent.find_token(self.token()).is_some_and(|first| first.start == self.node.start)
        })
    }

    /// Whether this bracket holds the arguments of what precedes it.
    fn is_applied(self) -> bool {
        if self.parent.start != self.node.start {
            self.parent.kind != Kind::Module(ModuleTag::Functor)
        } else if self.is_in_indices() {
            self.owner.kind != Kind::KdfCase
        } else if self.parent.kind == Kind::Binders {
            !matches!(self.owner.kind, Kind::Decl(DeclTag::Corr | DeclTag::CorrGroup))
        } else {
            matches!(self.parent.kind, Kind::Args | Kind::Triple | Kind::Params | Kind::Signature)
        }
    }
}

pub(super) fn between(left: Leaf, right: Leaf) -> bool {
    use Token::*;
    let is_tight_after = match left.token() {
        OpenParen | OpenSquare | OpenAngle | JoinOver => true,
        Dot => left.parent.kind == Kind::Path,
        At => left.is_in_indices(),
        // The original Owl tool misreads `!!` and `!#`.
        Bang => !matches!(right.token(), Bang | Hash),
        OpenBrace => right.token() == CloseBrace,
        Bar | Hash => left.opens_pair() == Some(true),
        CloseParen | CloseSquare | CloseBrace | CloseAngle | Comma | Semicolon | Equals
        | Question => false,
        In | Then | Else | Otherwise | Requires | Other => false,
    };
    let is_tight_before = match right.token() {
        CloseParen | CloseSquare | CloseAngle | Comma | Semicolon | Dot | Question => true,
        At => right.is_in_indices(),
        OpenParen | OpenSquare | OpenAngle => right.is_applied(),
        Bar | Hash => right.opens_pair() == Some(false),
        OpenBrace | CloseBrace | Equals | Bang | JoinOver => false,
        In | Then | Else | Otherwise | Requires | Other => false,
    };
    !(is_tight_after || is_tight_before)
}
