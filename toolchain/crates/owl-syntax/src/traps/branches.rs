//! Statements that lie in a branch or a scope which seems to have ended.

use std::ops::Range;

use owl_diagnostics::Span;

use super::{Finder, PARENTHESES};
use crate::{Kind, Node};

const BRACES: [&str; 2] = ["{ ", " }"];

/// The `if` or `parse` steps that end where the node below `ancestors` ends, innermost first.
fn open_steps<'a>(node: &'a Node, ancestors: &[&'a Node]) -> impl Iterator<Item = &'a Node> {
    let pairs = ancestors.rchunks_exact(2).map(|pair| (pair[0], pair[1]));
    let is_open = |(step, sequence): &(&Node, &Node)| {
        sequence.kind == Kind::Expr && step.kind == Kind::Step && step.end == node.end
    };
    pairs.take_while(is_open).map(|(step, _)| step)
}

/// Each `;` of a sequence, between its two statements.
fn semicolons(sequence: &Node) -> impl Iterator<Item = &[Node; 3]> {
    sequence.children.array_windows().filter(|[_, middle, _]| middle.token() == Some(";"))
}

impl<'a> Finder<'a> {
    /// In `if a then x else y; z`, `z` runs only when `a` is false. The same goes for `otherwise`.
    pub(super) fn long_last_branch(&mut self, step: &'a Node, ancestors: &[&'a Node]) {
        let [.., other_branch, keyword, branch] = &step.children[..] else { return };
        let Some(word @ ("else" | "otherwise")) = keyword.token() else { return };
        let end = self.closed_at_once(other_branch, keyword, branch).or_else(|| self.outdented(step, branch));
        let Some([last, semicolon, stray]) = end else { return };

        // The fix ends every branch that the stray statement seems to follow, as in a chain of `else if`.
        let level = self.layout.leading(stray).unwrap_or(usize::MAX).min(self.layout.indentation(step));
        let mut whole = step;
        for outer in open_steps(step, ancestors) {
            if self.layout.leading(whole).is_some_and(|own| own <= level) || self.layout.indentation(outer) < level {
                break;
            }
            whole = outer;
        }
        let title = format!("End the `{}` before this statement", whole.lead());
        let fix = match whole.lead() {
            "if" => self.enclose(&title, BRACES, whole.start, last.end),
            // A `parse` that does not end its def needs a type, and a `;` throws the value away.
            _ => {
                let start = (whole.start, whole.start, "let _ : Unit = { ");
                self.fix(&title, &[start, (last.end, last.end, " }"), (semicolon.start, semicolon.end, " in")])
            }
        };
        let message = format!("this is part of the `{word}` branch, so it does not run after the other one");
        self.report(self.first_token(stray), &message, fix, "put the whole branch in braces");
    }

    /// The first `;` of a branch, if brackets close what is before it, or all of it is on one line.
    fn closed_at_once(&self, other: &Node, keyword: &Node, branch: &'a Node) -> Option<&'a [Node; 3]> {
        let joint @ [first, _, second] = semicolons(branch).next().filter(|[first, ..]| first.start == branch.start)?;
        let is_beside = |node: &Node| self.layout.on_one_line(keyword.start, node.start);
        let is_bracketed = first.lead() == "()" || first.kind == Kind::Step && matches!(first.lead(), "{" | "(");
        let has_braces_below =
            [other.part(0), first].iter().all(|block| block.lead() == "{" && self.layout.leading(block).is_some());
        (is_bracketed && is_beside(first) || has_braces_below || is_beside(second) && !other.has(";")).then_some(joint)
    }

    /// The `;` after which a branch comes back to the margin of its `step`. A branch that starts at the margin, or
    /// comes back to it after an `in`, is the long other half of an early exit, and has no such `;`.
    fn outdented(&self, step: &Node, branch: &'a Node) -> Option<&'a [Node; 3]> {
        let (margin, mut sequence) = (self.layout.indentation(step), branch);
        loop {
            if let Some(back) = sequence.parts().find(|part| self.layout.leading(part).is_some_and(|own| own <= margin))
            {
                return semicolons(sequence).find(|[.., next]| next.start == back.start);
            }
            // The branch goes on in its last statement. An `else if` has the same margin, and is looked at by itself.
            let last = sequence.last_part();
            let has_branches = last.has("else") || last.has("otherwise");
            let is_chained = has_branches && self.layout.indentation(last) <= margin;
            sequence = last.children.last().filter(|tail| tail.kind == Kind::Expr && !is_chained)?;
        }
    }

    /// An `otherwise` belongs to the nearest `parse`, even if it is lined up with an outer one that has none.
    pub(super) fn dangling_otherwise(&mut self, step: &'a Node, ancestors: &[&'a Node]) {
        let [.., body, keyword, _] = &step.children[..] else { return };
        let level = self.layout.leading(keyword).filter(|_| keyword.token() == Some("otherwise"));
        let Some(level) = level.filter(|&level| level < self.layout.indentation(step)) else { return };
        let is_meant = |outer: &Node| {
            outer.lead() == "parse" && !outer.has("otherwise") && self.layout.indentation(outer) == level
        };
        if open_steps(step, ancestors).any(is_meant) {
            let fix = self.enclose("Put the inner `parse` in parentheses", PARENTHESES, step.start, body.end);
            let message = "this `otherwise` belongs to the inner `parse`, though it is lined up with the outer one";
            self.report(keyword.span(self.file), message, fix, "line it up with the inner one");
        }
    }

    /// What ends in `in` governs the rest of its sequence, even where an indented body seems to end. That matters
    /// for a `guard`, and for a variable that hides another.
    pub(super) fn long_prefix(&mut self, sequence: &'a Node, ancestors: &[&'a Node]) {
        let (mut open, mut previous_level) = (Vec::<(usize, &Node)>::new(), 0);
        for (position, statement) in sequence.children.iter().enumerate().filter(|(_, child)| child.token().is_none()) {
            let Some(level) = self.layout.leading(statement) else { continue };
            let ended = open.split_off(open.partition_point(|&(own, _)| own < level));
            let matters = |&&(own, prefix): &&(usize, &Node)| {
                own < previous_level && self.reaches(prefix, statement.start..sequence.end, ancestors)
            };
            if let [.., last, semicolon] = &sequence.children[..position]
                && semicolon.token() == Some(";")
                && let Some(&(_, prefix)) = ended.iter().find(matters)
            {
                let word = prefix.lead();
                let fix =
                    self.enclose(&format!("End the `{word}` before this statement"), BRACES, prefix.start, last.end);
                let message = format!("the `{word}` above still governs this, though the indentation says otherwise");
                return self.report(self.first_token(statement), &message, fix, "indent all of its statements alike");
            }
            open.extend((statement.kind == Kind::Prefix).then_some((level, statement)));
            previous_level = level;
        }
    }

    /// Whether ending `prefix` before `rest` would give another program, and not merely an unbound variable.
    fn reaches(&self, prefix: &Node, rest: Range<u32>, ancestors: &[&Node]) -> bool {
        let def = ancestors.iter().rfind(|node| node.kind == Kind::Decl).map_or(0, |def| def.start);
        let mut binders = prefix.all(Kind::Binder).chain(prefix.all(Kind::Field).map(|field| field.part(0)));
        prefix.lead() == "guard"
            || binders
                .any(|binder| self.layout.is_bound_earlier(binder, def) && self.layout.is_used(binder, rest.clone()))
    }

    fn first_token(&self, node: &Node) -> Span {
        node.leaves().next().unwrap_or(node).span(self.file)
    }
}
