//! The machinery under the grammar: tokens, nodes, trials and limits.

use owl_diagnostics::{Diagnostic, FileId, Span};
use rustc_hash::FxHashSet;

use crate::ast::{Quantified, Tag, View};
use crate::lexical::{self, RESERVED_WORDS, is_identifier_char};
use crate::limits::{self, BRACKET_DEPTH, PHRASE_DEPTH, STATEMENTS_IN_DEF};
use crate::{Kind, Node, Parse, Token};

/// The reason is in [`Parser::failure`], unless the parser has halted.
pub(crate) struct Failed;

pub(crate) type Parsed = Result<(), Failed>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expected {
    Token(&'static str),
    /// A closing bracket, and where its partner is.
    Closer(&'static str, usize),
    Identifier,
    Declaration,
    Expression,
    Value,
    Other(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) struct Failure {
    pub at: Cursor,
    pub expected: Expected,
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    /// Where the previous token ends.
    pub previous_end: usize,
    /// Where the next token starts.
    pub next: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Mark {
    cursor: Cursor,
    pub nodes: usize,
    statements: usize,
}

pub(crate) struct Parser<'s> {
    pub file: FileId,
    pub text: &'s str,
    pub cursor: Cursor,
    /// Finished nodes that have no parent yet.
    pub nodes: Vec<Node>,
    /// The failure that got furthest, which is the likeliest reading's.
    pub failure: Option<Failure>,
    pub diagnostics: Vec<Diagnostic>,
    /// A limit was passed: nothing more is read.
    pub halted: bool,
    pub statements: usize,
    pub in_enum: bool,
    pub in_module: bool,
    /// No trial fails twice at one place, which keeps nested trials from taking exponential time.
    failed_trials: FxHashSet<(usize, &'static str)>,
    /// The kind of the innermost node that has begun and not ended.
    open: Kind,
    brackets: usize,
    phrases: usize,
}

impl<'s> Parser<'s> {
    pub fn new(file: FileId, text: &'s str) -> Self {
        Self {
            file,
            text,
            cursor: Cursor { previous_end: 0, next: lexical::skip_layout(text, 0) },
            nodes: Vec::new(),
            failure: None,
            diagnostics: Vec::new(),
            halted: false,
            statements: 0,
            in_enum: false,
            in_module: false,
            failed_trials: FxHashSet::default(),
            open: Kind::File,
            brackets: 0,
            phrases: 0,
        }
    }

    pub fn finish(mut self) -> Parse {
        let mark = self.mark();
        if !self.at_end() {
            self.leaf(Kind::Skipped, self.rest().len());
            self.wrap(mark, Kind::Error);
        } else if let Some(comment) = self.unclosed_comment() {
            self.diagnostics.push(comment);
            self.wrap(mark, Kind::Error);
        }
        let root = Node {
            kind: Kind::File,
            start: 0,
            end: self.text.len() as u32,
            height: 0,
            children: self.nodes,
        };
        Parse { root, diagnostics: self.diagnostics }
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        Span { file: self.file, start: start as u32, end: end as u32 }
    }

    pub fn rest(&self) -> &'s str {
        &self.text[self.cursor.next..]
    }

    /// The text from the token after the next `length` bytes.
    pub fn beyond(&self, length: usize) -> &'s str {
        &self.text[lexical::skip_layout(self.text, self.cursor.next + length)..]
    }

    pub fn at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn word(&self) -> &'s str {
        lexical::word(self.rest())
    }

    pub fn at(&self, token: &str) -> bool {
        let is_word = || token.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        self.rest()
            .strip_prefix(token)
            .is_some_and(|after| !(is_word() && after.starts_with(is_identifier_char)))
    }

    pub fn at_any(&self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.at(token))
    }

    /// The form whose keyword comes next.
    pub fn peek<T: Tag>(&self) -> Option<T> {
        T::ALL.iter().copied().find(|tag| self.at_any(tag.keywords()).is_some())
    }

    pub fn at_identifier(&self) -> bool {
        let word = self.word();
        !word.is_empty() && !RESERVED_WORDS.contains(&word)
    }

    pub fn leaf(&mut self, kind: Kind, length: usize) {
        let (start, end) = (self.cursor.next, self.cursor.next + length);
        self.nodes.push(Node {
            kind,
            start: start as u32,
            end: end as u32,
            height: 0,
            children: Vec::new(),
        });
        self.cursor = Cursor { previous_end: end, next: lexical::skip_layout(self.text, end) };
    }

    pub fn eat(&mut self, token: &'static str) -> bool {
        let found = self.at(token);
        if found {
            self.leaf(Kind::Token(Token::of(token)), token.len());
        }
        found
    }

    pub fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    /// Takes one of the words that have a kind of their own, such as an operator.
    pub fn eat_word(&mut self, word: impl Tag) -> bool {
        self.at_any(word.keywords())
            .map(|spelling| self.leaf(word.into(), spelling.len()))
            .is_some()
    }

    pub fn eat_any_word<T: Tag>(&mut self) -> bool {
        T::ALL.iter().any(|&word| self.eat_word(word))
    }

    pub fn expect(&mut self, token: &'static str) -> Parsed {
        if self.eat(token) { Ok(()) } else { self.fail(Expected::Token(token)) }
    }

    pub fn fail(&mut self, expected: Expected) -> Parsed {
        if self.failure.is_none_or(|failure| failure.at.next <= self.cursor.next) {
            self.failure = Some(Failure { at: self.cursor, expected });
        }
        Err(Failed)
    }

    fn halt(&mut self, start: usize, limit: String) -> Parsed {
        if !self.halted {
            let end = start + self.text[start..].chars().next().map_or(0, char::len_utf8);
            self.diagnostics.push(limits::exceeded(self.span(start, end), limit));
            self.halted = true;
        }
        Err(Failed)
    }

    fn too_deep(&mut self, start: usize) -> Parsed {
        self.halt(start, format!("{PHRASE_DEPTH} nested forms or chained operators in one phrase"))
    }

    pub fn count_statement(&mut self) -> Parsed {
        self.statements += 1;
        if self.statements > STATEMENTS_IN_DEF {
            return self.halt(self.cursor.next, format!("{STATEMENTS_IN_DEF} statements in a def"));
        }
        Ok(())
    }

    pub fn mark(&self) -> Mark {
        Mark { cursor: self.cursor, nodes: self.nodes.len(), statements: self.statements }
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.cursor = mark.cursor;
        self.statements = mark.statements;
        self.nodes.truncate(mark.nodes);
    }

    /// Gives the nodes since `mark` a parent, and returns its height.
    pub fn wrap(&mut self, mark: Mark, kind: Kind) -> usize {
        let children = self.nodes.split_off(mark.nodes);
        let start = children.first().map_or(self.cursor.next as u32, |child| child.start);
        let end = children.last().map_or(start, |child| child.end);
        let unfolded = |child: &Node| match Quantified::cast(child) {
            Some(quantified) => quantified.variables().count() as u32,
            None => {
                u32::from(matches!(child.kind, Kind::ModuleParam | Kind::Token(Token::Requires)))
            }
        };
        let below = children.iter().map(|child| child.height).max().unwrap_or(0);
        let height = if kind.is_phrase() {
            below + 1 + children.iter().map(unfolded).sum::<u32>()
        } else {
            0
        };
        self.nodes.push(Node { kind, start, end, height, children });
        height as usize
    }

    /// Closes a node that began at `mark`, whether or not its content parsed.
    pub fn close(&mut self, mark: Mark, kind: Kind, content: Parsed) -> Parsed {
        if self.wrap(mark, kind) > PHRASE_DEPTH { self.too_deep(mark.cursor.next) } else { content }
    }

    pub fn node(
        &mut self,
        kind: impl Into<Kind>,
        content: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        let (mark, outer) = (self.mark(), std::mem::replace(&mut self.open, kind.into()));
        let parsed = if self.open.is_phrase() { self.deeper(content) } else { content(self) };
        let kind = std::mem::replace(&mut self.open, outer);
        self.close(mark, kind, parsed)
    }

    /// A node that starts with the keyword of `tag`, if it has one. A bracket is left for `rest` to
    /// open.
    pub fn form(&mut self, tag: impl Tag, rest: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.node(tag, |p| {
            let token = Token::of(tag.keyword());
            if !(token.is_opener() || token == Token::Hash) {
                p.eat_any(tag.keywords());
            }
            rest(p)
        })
    }

    /// Says that the node being read has turned out to have this form.
    pub fn becomes(&mut self, tag: impl Tag) {
        self.open = tag.into();
    }

    /// Takes `token` if it comes next, and then the node being read has the form `tag`.
    pub fn becomes_at(&mut self, token: &'static str, tag: impl Tag) -> bool {
        let found = self.eat(token);
        if found {
            self.becomes(tag);
        }
        found
    }

    pub fn deeper(&mut self, content: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        self.phrases += 1;
        let parsed = if self.phrases > PHRASE_DEPTH {
            self.too_deep(self.cursor.next)
        } else {
            content(self)
        };
        self.phrases -= 1;
        parsed
    }

    pub fn within(
        &mut self,
        [open, close]: [&'static str; 2],
        content: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        let opened = self.cursor.next;
        self.expect(open)?;
        if self.brackets == BRACKET_DEPTH {
            return self.halt(opened, format!("{BRACKET_DEPTH} nested brackets"));
        }
        self.brackets += 1;
        let parsed = content(self);
        self.brackets -= 1;
        parsed?;
        if self.eat(close) { Ok(()) } else { self.fail(Expected::Closer(close, opened)) }
    }

    /// Whether `content` matched in full; if it did not, nothing is consumed. `name` tells the
    /// trials apart.
    pub fn trial(
        &mut self,
        name: &'static str,
        content: impl FnOnce(&mut Self) -> Parsed,
    ) -> Result<bool, Failed> {
        let mark = self.mark();
        let key = (mark.cursor.next, name);
        if self.failed_trials.contains(&key) {
            return Ok(false);
        }
        match content(self) {
            Ok(()) => Ok(true),
            Err(Failed) if self.halted => Err(Failed),
            Err(Failed) => {
                self.rewind(mark);
                self.failed_trials.insert(key);
                Ok(false)
            }
        }
    }

    pub fn separated(
        &mut self,
        separator: &'static str,
        mut item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        item(self)?;
        while self.eat(separator) {
            item(self)?;
        }
        Ok(())
    }

    /// Items between brackets, with commas; perhaps none.
    pub fn list(
        &mut self,
        brackets: [&'static str; 2],
        item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        self.within(brackets, |p| if p.at(brackets[1]) { Ok(()) } else { p.separated(",", item) })
    }

    /// `content`, if `token` comes next and has been taken.
    pub fn after(
        &mut self,
        token: &'static str,
        content: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        if self.eat(token) { content(self) } else { Ok(()) }
    }

    /// Operands that group to the left, in nodes of the form `binary`.
    pub fn chain(
        &mut self,
        binary: impl Tag,
        operator: impl Tag,
        operand: impl Fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mark = self.mark();
        operand(self)?;
        while self.eat_word(operator) {
            let right = operand(self);
            self.close(mark, binary.into(), right)?;
        }
        Ok(())
    }
}
