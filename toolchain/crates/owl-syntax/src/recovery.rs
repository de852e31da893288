//! Going on after a syntax error.
//!
//! The parser skips to the next line that starts a declaration. On the way it parses each line that
//! starts a self-contained statement, so that one def can report several errors without one error
//! causing another.

use crate::ast::{PrefixTag, StepTag};
use crate::lexical::{self, is_identifier_char, is_line_end, prefix};
use crate::limits::REPORTED_ERRORS;
use crate::parser::{Mark, Parser};
use crate::{DECLARATION_WORDS, Kind, Node, Token};

impl Parser<'_> {
    /// Reports the failure, and makes an error node of everything from `mark` to the next
    /// declaration.
    pub(crate) fn recover(&mut self, mark: Mark, declaration_start: usize) {
        let column = self.column(declaration_start);
        let mut resume_at = self.report().max(declaration_start + 1);
        let (mut open_braces, mut counted) = (0, mark.nodes);
        while !(self.at_end() || self.halted) {
            open_braces +=
                self.nodes[counted..].iter().flat_map(Node::leaves).map(brace_balance).sum::<i64>();
            counted = self.nodes.len();
            if self.cursor.next >= resume_at {
                let closes_module = self.in_module && self.at("}") && open_braces <= 0;
                if closes_module || self.at_declaration(column) {
                    break;
                }
                if self.at_line_start() && self.at_statement() {
                    let parsed = if let Some(tag) = self.peek_prefix() {
                        self.prefix(tag)
                    } else {
                        self.step()
                    };
                    resume_at = if parsed.is_err() { self.report() } else { 0 };
                    self.failure = None;
                    continue;
                }
            }
            self.skip_token();
        }
        self.wrap(mark, Kind::Error);
    }

    /// Returns where the failure was.
    fn report(&mut self) -> usize {
        let Some(failure) = self.failure.take().filter(|_| !self.halted) else {
            return self.cursor.next;
        };
        let diagnostic = self.describe(failure);
        let is_echo = self.diagnostics.last().is_some_and(|last| last.span == diagnostic.span)
            || self.at_end() && self.unclosed_comment().is_some();
        if !is_echo {
            self.diagnostics.push(diagnostic);
        }
        self.halted = self.diagnostics.len() >= REPORTED_ERRORS;
        failure.at.next
    }

    fn column(&self, offset: usize) -> usize {
        self.text[..offset].chars().rev().take_while(|&c| !is_line_end(c)).count()
    }

    fn at_line_start(&self) -> bool {
        self.text[self.cursor.previous_end..self.cursor.next].contains(is_line_end)
    }

    /// Most of these words have other uses inside a declaration, but then they are indented
    /// further.
    fn at_declaration(&self, column: usize) -> bool {
        self.at_any(&["def", "enum", "module", "include"]).is_some() && self.at_line_start()
            || self.at_any(DECLARATION_WORDS).is_some()
                && self.at_line_start()
                && self.column(self.cursor.next) <= column
                && !self.beyond(self.word().len()).starts_with('(')
    }

    fn at_statement(&self) -> bool {
        use StepTag::{Assert, Assume, Call, Output};
        self.peek::<PrefixTag>().is_some()
            || matches!(self.peek(), Some(Output | Assert | Assume | Call))
    }

    fn skip_token(&mut self) {
        if self.at_identifier() {
            self.leaf(Kind::Ident, self.word().len());
        } else if self.eat_any(&["{", "}"]).is_none() {
            self.leaf(Kind::Skipped, rough_token(self.rest()).len());
        }
    }
}

fn brace_balance(leaf: &Node) -> i64 {
    i64::from(leaf.token() == Some(Token::OpenBrace))
        - i64::from(leaf.token() == Some(Token::CloseBrace))
}

/// The token that `text` appears to start with, where the grammar gives no guidance.
pub(crate) fn rough_token(text: &str) -> &str {
    let Some(first) = text.chars().next() else { return text };
    if first == '"' {
        let length = 1 + lexical::prefix(&text[1..], |c| c != '"' && !is_line_end(c)).len();
        return &text[..length + usize::from(text[length..].starts_with('"'))];
    }
    if is_identifier_char(first) {
        return prefix(text, is_identifier_char);
    }
    let operators = ["<==>", "==>", "==", "=>", "!=", "<=", "->", "&&", "||", "++", "/\\", "\\/"];
    operators
        .into_iter()
        .find(|operator| text.starts_with(operator))
        .unwrap_or(&text[..first.len_utf8()])
}
