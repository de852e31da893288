//! The formatter. The author chooses where lines break; it sets the indentation and the spaces
//! within a line.

mod indentation;
mod spacing;

use owl_diagnostics::{Diagnostic, FileId};

use crate::lexical::comments;
use crate::{Kind, Node, parse};
use indentation::{Levels, is_closer};
use spacing::Leaf;

const INDENT: &str = "    ";
/// Without a bound, a long chain of `else` lines would grow quadratically.
const DEEPEST_LEVEL: usize = 32;

/// The formatted text, or the syntax errors. A trap is one of those, so new layout never hides it.
///
/// Call it on a stack of [`crate::limits::STACK_BYTES`].
pub fn format(file: FileId, source: &str) -> Result<String, Vec<Diagnostic>> {
    let before = parse(file, source);
    if !before.diagnostics.is_empty() {
        return Err(before.diagnostics);
    }
    // The last line end decides. The first may lie in a comment, which is kept as it is.
    let uses_crlf = source.rsplit_once('\n').is_some_and(|(before, _)| before.ends_with('\r'));
    let line_end = if uses_crlf { "\r\n" } else { "\n" };
    let mut printer = Printer { source, line_end, text: String::new(), read: 0, previous: None };
    for declaration in &before.root.children {
        printer.node(declaration, [&before.root; 2], 0, 0);
    }
    printer.comments(0);
    let text = if printer.text.is_empty() { printer.text } else { printer.text + line_end };
    let after = parse(file, &text);
    assert!(
        shape(&before.root, source).eq(shape(&after.root, &text)),
        "formatting keeps the syntax tree"
    );
    // Indentation follows the tree, except past the deepest level and after a comment of several
    // lines. There the new layout could mislead.
    Ok(if after.diagnostics.is_empty() { text } else { source.to_owned() })
}

fn shape<'a>(root: &'a Node, text: &'a str) -> impl Iterator<Item = (Kind, usize, &'a str)> {
    let is_leaf = |node: &Node| node.children.is_empty() && node.kind != Kind::File;
    root.descendants().map(move |node| {
        (node.kind, node.children.len(), if is_leaf(node) { node.text(text) } else { "" })
    })
}

struct Printer<'a> {
    source: &'a str,
    line_end: &'static str,
    text: String,
    /// How much of the source has been printed.
    read: usize,
    /// `None` at the start, and after a comment.
    previous: Option<Leaf<'a>>,
}

impl<'a> Printer<'a> {
    /// `level` is the node's indentation if it starts a line; if it does not, it continues a line
    /// of `current`.
    fn node(
        &mut self,
        node: &'a Node,
        [owner, parent]: [&'a Node; 2],
        level: usize,
        current: usize,
    ) {
        if node.children.is_empty() {
            // A comment before a closing bracket belongs with what the brackets hold.
            self.comments(level + usize::from(is_closer(node)));
            let leaf = Leaf { node, parent, owner };
            let is_spaced = self.previous.is_none_or(|previous| spacing::between(previous, leaf));
            self.print(node.range(), level, is_spaced);
            self.previous = Some(leaf);
            return;
        }
        let mut levels = Levels::new(node, level, current);
        for position in 0..node.children.len() {
            let child = &node.children[position];
            let starts_line = self.source[self.read..child.start as usize].contains(['\n', '\r']);
            let (level, current) = levels.next(position, starts_line);
            self.node(child, [parent, node], level, current);
        }
    }

    fn comments(&mut self, level: usize) {
        for comment in comments(self.source, self.read) {
            let length = self.source[comment.range.clone()].trim_end().len();
            self.print(comment.range.start..comment.range.start + length, level, true);
            (self.read, self.previous) = (comment.range.end, None);
        }
    }

    /// Keeps the line break before `range`, and at most one empty line.
    fn print(&mut self, range: std::ops::Range<usize>, level: usize, is_spaced: bool) {
        let gap = &self.source[self.read..range.start];
        match gap.matches(['\n', '\r']).count() - gap.matches("\r\n").count() {
            _ if self.text.is_empty() => {}
            0 => self.text.extend(is_spaced.then_some(' ')),
            breaks => {
                self.text += &(self.line_end.repeat(breaks.min(2))
                    + &INDENT.repeat(level.min(DEEPEST_LEVEL)))
            }
        }
        self.read = range.end;
        self.text += &self.source[range];
    }
}
