//! Whether a space stands between two tokens on a line.

use crate::{Kind, Node};

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub node: &'a Node,
    pub parent: &'a Node,
    /// The parent's parent.
    pub owner: &'a Node,
}

impl Token<'_> {
    fn spelling(self) -> &'static str {
        self.node.token().unwrap_or("")
    }

    /// For `|` and `#`, which open and close alike: whether this one opens.
    fn opens_pair(self) -> Option<bool> {
        let is_paired = matches!(self.parent.kind, Kind::Type | Kind::NameType | Kind::Label);
        let first = || self.parent.children.iter().find(|child| child.kind == self.node.kind);
        (is_paired && matches!(self.spelling(), "|" | "#"))
            .then(|| first().is_some_and(|first| first.start == self.node.start))
    }

    /// Whether this bracket holds the arguments of what precedes it.
    fn is_applied(self) -> bool {
        if self.parent.start != self.node.start {
            return self.parent.lead() != "functor";
        }
        match self.parent.kind {
            Kind::Indices => self.owner.kind != Kind::KdfCase,
            Kind::Binders => !self.owner.lead().starts_with("corr"),
            kind => matches!(kind, Kind::Args | Kind::Params | Kind::Signature),
        }
    }
}

pub(super) fn between(left: Token, right: Token) -> bool {
    let is_tight_after = match left.spelling() {
        "(" | "[" | "<" | "/\\_" => true,
        "." => left.parent.kind == Kind::Path,
        "@" => left.parent.kind == Kind::Indices,
        // The original Owl tool misreads `!!` and `!#`.
        "!" => !matches!(right.spelling(), "!" | "#"),
        "{" => right.spelling() == "}",
        _ => left.opens_pair() == Some(true),
    };
    let is_tight_before = match right.spelling() {
        ")" | "]" | ">" | "," | ";" | "." | "?" => true,
        "@" => right.parent.kind == Kind::Indices,
        "(" | "[" | "<" => right.is_applied(),
        _ => right.opens_pair() == Some(false),
    };
    !(is_tight_after || is_tight_before)
}
