//! How far each child of a node is indented when it starts a line.

use crate::ast::{DeclTag, StepTag};
use crate::{Kind, Node, Token};

pub(super) fn is_closer(node: &Node) -> bool {
    node.token().is_some_and(Token::is_closer)
}

/// Whether it is all in braces, or is a sequence of just one block.
fn is_braced(node: &Node) -> bool {
    match &node.children[..] {
        [only] if node.kind == Kind::Expr => only.kind == Kind::Step(StepTag::Block),
        children => children.first().and_then(Node::token) == Some(Token::OpenBrace),
    }
}

pub(super) struct Levels<'a> {
    node: &'a Node,
    /// What the node itself was offered.
    offered: usize,
    /// Of the line that the node starts on.
    first: usize,
    /// Of the latest line that a child started.
    current: usize,
    /// Of the line with the bracket that is open.
    bracket: Option<usize>,
}

impl<'a> Levels<'a> {
    pub fn new(node: &'a Node, offered: usize, current: usize) -> Self {
        Self { node, offered, first: current, current, bracket: None }
    }

    /// The level of the child at `position`, and that of the line so far. Call it for each child in
    /// turn.
    pub fn next(&mut self, position: usize, starts_line: bool) -> (usize, usize) {
        let child = &self.node.children[position];
        let level = self.level(position);
        if starts_line {
            self.current = level;
        }
        if position == 0 {
            self.first = self.current;
        }
        if child.token().is_some_and(Token::is_opener) && self.node.kind != Kind::Attribute {
            self.bracket = Some(self.current);
        } else if is_closer(child) {
            self.bracket = None;
        }
        // The body of a def hangs from `def`, however many lines its signature takes.
        let is_body = matches!(self.node.kind, Kind::Decl(_)) && child.kind == Kind::Expr;
        (level, if is_body { self.first } else { self.current })
    }

    fn level(&self, position: usize) -> usize {
        let (node, child) = (self.node, &self.node.children[position]);
        if position == 0 {
            return self.offered;
        }
        if let Some(bracket) = self.bracket {
            return bracket + usize::from(!is_closer(child));
        }
        if matches!(node.kind, Kind::Expr | Kind::Signature) || node.kind.is_binary() {
            return self.offered;
        }
        // What follows `in` is the rest of a sequence, unless an `otherwise` makes it a branch.
        let continues = node.children[position - 1].token() == Some(Token::In)
            && node.find_token(Token::Otherwise).is_none();
        // The clauses of a goal all hang from `goal`.
        let is_joint = node.kind != Kind::Decl(DeclTag::Goal)
            && matches!(
                child.token(),
                Some(Token::Then | Token::Else | Token::Otherwise | Token::In | Token::OpenBrace)
            );
        self.first + usize::from(!(continues || is_joint || is_braced(child)))
    }
}
