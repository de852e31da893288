//! What a reader goes by, and the grammar does not: lines, indentation, and where a variable is
//! used.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ast::Binder;
use crate::lexical::is_line_end;
use crate::{Kind, Node};

const TAB_STOP: usize = 4;

struct Line {
    /// Where its first character other than a space is.
    content: u32,
    start: u32,
    indentation: usize,
}

#[derive(Default)]
struct Occurrences {
    binders: Vec<u32>,
    uses: Vec<u32>,
}

pub(super) struct Layout<'a> {
    text: &'a str,
    root: &'a Node,
    lines: Vec<Line>,
    words: OnceCell<FxHashMap<&'a str, Occurrences>>,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str, root: &'a Node) -> Self {
        let mut start = 0;
        let line = |content: &str| {
            let spaces = &content[..content.len() - content.trim_start().len()];
            let widen =
                |width, c| if c == '\t' { (width / TAB_STOP + 1) * TAB_STOP } else { width + 1 };
            let line = Line {
                start,
                content: start + spaces.len() as u32,
                indentation: spaces.chars().fold(0, widen),
            };
            start += content.len() as u32 + 1;
            line
        };
        Self {
            text,
            root,
            lines: text.split(is_line_end).map(line).collect(),
            words: OnceCell::new(),
        }
    }

    fn line(&self, offset: u32) -> &Line {
        &self.lines[self.lines.partition_point(|line| line.start <= offset) - 1]
    }

    pub fn on_one_line(&self, first: u32, second: u32) -> bool {
        self.line(first).start == self.line(second).start
    }

    /// Of the line on which `node` starts.
    pub fn indentation(&self, node: &Node) -> usize {
        self.line(node.start).indentation
    }

    /// Its indentation, if `node` is the first thing on its line.
    pub fn leading(&self, node: &Node) -> Option<usize> {
        Some(self.line(node.start))
            .filter(|line| line.content == node.start)
            .map(|line| line.indentation)
    }

    /// Whether the variable is used in `range` before anything there binds it again.
    pub fn is_used(&self, binder: Binder, range: Range<u32>) -> bool {
        let found = self.occurrences(binder);
        first_in(&found.uses, &range)
            .is_some_and(|used| first_in(&found.binders, &(range.start..used)).is_none())
    }

    /// Whether a variable of the same name is bound between `from` and this one.
    pub fn is_bound_earlier(&self, binder: Binder, from: u32) -> bool {
        first_in(&self.occurrences(binder).binders, &(from..binder.start)).is_some()
    }

    fn occurrences(&self, binder: Binder) -> &Occurrences {
        let words = self.words.get_or_init(|| {
            let mut words = FxHashMap::<_, Occurrences>::default();
            for leaf in
                self.root.leaves().filter(|leaf| matches!(leaf.kind, Kind::Binder | Kind::Ident))
            {
                let Occurrences { binders, uses } = words.entry(leaf.text(self.text)).or_default();
                if leaf.kind == Kind::Binder {
                    binders.push(leaf.start)
                } else {
                    uses.push(leaf.start)
                }
            }
            words
        });
        &words[binder.text(self.text)]
    }
}

fn first_in(sorted: &[u32], range: &Range<u32>) -> Option<u32> {
    sorted
        .get(sorted.partition_point(|&offset| offset < range.start))
        .copied()
        .filter(|&offset| offset < range.end)
}
