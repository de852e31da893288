//! Statements that lie in a branch or a scope which seems to have ended.

use std::ops::Range;

use super::{Finder, PARENTHESES};
use crate::ast::{
    AtomicTag, Binder, Expr, Prefix, PrefixForm, PrefixTag, Statement, Step, StepForm, StepTag,
    View,
};
use crate::{Kind, Node, Token};

const BRACES: [&str; 2] = ["{ ", " }"];

/// An `if` or a `parse`: a step whose last branch no bracket closes.
#[derive(Clone, Copy)]
pub(super) struct Fork<'a> {
    step: &'a Node,
    first: Expr<'a>,
    /// The `else` or `otherwise`, and its branch.
    second: Option<(&'a Node, Expr<'a>)>,
}

impl<'a> Fork<'a> {
    pub fn of(step: &'a Node) -> Option<Self> {
        use StepForm::*;
        let (first, keyword, second) = match Step::cast(step)?.form() {
            If { then, otherwise, .. } => (then, Token::Else, Some(otherwise)),
            Parse { body, otherwise, .. } => (body, Token::Otherwise, otherwise),
            Group { .. }
            | Block { .. }
            | Proof { .. }
            | Case { .. }
            | Pack { .. }
            | Forall { .. } => return None,
            Output { .. } | Call { .. } | GetCounter { .. } | IncCounter { .. } | Lookup { .. } => {
                return None;
            }
            Write { .. } | Assert { .. } | Assume { .. } | Admit => return None,
            Operation(_) | Lemma(_) | Debug(_) | Value(_) => return None,
        };
        Some(Self { step, first, second: step.find_token(keyword).zip(second) })
    }

    fn is_parse(self) -> bool {
        self.step.kind == Kind::Step(StepTag::Parse)
    }

    /// The forks among its `ancestors` that end where it does, innermost first.
    fn enclosing(self, ancestors: &[&'a Node]) -> impl Iterator<Item = Self> {
        let outer = move |[step, sequence]: &[&'a Node; 2]| {
            Self::of(step).filter(|_| sequence.kind == Kind::Expr && step.end == self.step.end)
        };
        ancestors.as_rchunks().1.iter().rev().map_while(outer)
    }
}

/// Each `;` of a sequence, between its two statements.
fn semicolons(sequence: Expr<'_>) -> impl Iterator<Item = &[Node; 3]> {
    sequence
        .node()
        .children
        .array_windows()
        .filter(|[_, middle, _]| middle.token() == Some(Token::Semicolon))
}

/// The variables that are in scope after it.
fn binders(prefix: Prefix<'_>) -> Vec<Binder<'_>> {
    use PrefixForm::*;
    match prefix.form() {
        Let { bindings, .. } => bindings.iter().map(|binding| binding.var).collect(),
        LetGhost { var, .. } | ChooseIndex { var, .. } | ChooseBytes { var, .. } => vec![var],
        Input { var, endpoint } => std::iter::once(var).chain(endpoint).collect(),
        Operation { first, second, .. } => vec![first, second],
        Unpack { index, var, .. } => vec![index, var],
        Guard { .. } | PropCase { .. } | CorrCase { .. } | CorrCaseNameOf { .. } => Vec::new(),
        FalseElim { .. } | OpenTypeOf { .. } | SetOption { .. } => Vec::new(),
    }
}

impl<'a> Finder<'a> {
    /// In `if a then x else y; z`, `z` runs only when `a` is false. The same goes for `otherwise`.
    pub(super) fn long_last_branch(&mut self, fork: Fork<'a>, ancestors: &[&'a Node]) {
        let Some((keyword, branch)) = fork.second else { return };
        let end = self
            .closed_at_once(fork.first, keyword, branch)
            .or_else(|| self.outdented(fork.step, branch));
        let Some([last, semicolon, stray]) = end else { return };

        // The fix ends every branch that the stray statement seems to follow, as in a chain of
        // `else if`.
        let level = self
            .layout
            .leading(stray)
            .unwrap_or(usize::MAX)
            .min(self.layout.indentation(fork.step));
        let mut whole = fork;
        for outer in fork.enclosing(ancestors) {
            let is_at_margin = self.layout.leading(whole.step).is_some_and(|own| own <= level);
            if is_at_margin || self.layout.indentation(outer.step) < level {
                break;
            }
            whole = outer;
        }
        let title =
            format!("End the `{}` before this statement", whole.step.first_leaf().text(self.text));
        let fix = if whole.is_parse() {
            // A `parse` that does not end its def needs a type, and a `;` throws the value away.
            let start = (whole.step.start, whole.step.start, "let _ : Unit = { ");
            self.fix(
                &title,
                &[start, (last.end, last.end, " }"), (semicolon.start, semicolon.end, " in")],
            )
        } else {
            self.enclose(&title, BRACES, whole.step.start, last.end)
        };
        let word = keyword.text(self.text);
        let message =
            format!("this is part of the `{word}` branch, so it does not run after the other one");
        self.report(
            stray.first_leaf().span(self.file),
            &message,
            fix,
            "put the whole branch in braces",
        );
    }

    /// The first `;` of a branch, if brackets close what is before it, or all of it is on one line.
    fn closed_at_once(
        &self,
        other: Expr,
        keyword: &Node,
        branch: Expr<'a>,
    ) -> Option<&'a [Node; 3]> {
        let joint @ [first, _, second] =
            semicolons(branch).next().filter(|[first, ..]| first.start == branch.start)?;
        let is_beside = |node: &Node| self.layout.on_one_line(keyword.start, node.start);
        let is_bracketed = matches!(
            first.kind,
            Kind::Atomic(AtomicTag::Unit) | Kind::Step(StepTag::Block | StepTag::Group)
        );
        let is_block_below = |node: &Node| {
            node.kind == Kind::Step(StepTag::Block) && self.layout.leading(node).is_some()
        };
        let has_braces_below =
            is_block_below(&*other.statements.iter().next()?) && is_block_below(first);
        let is_one_line = is_beside(second) && semicolons(other).next().is_none();
        (is_bracketed && is_beside(first) || has_braces_below || is_one_line).then_some(joint)
    }

    /// The `;` after which a branch comes back to the margin of its `step`. A branch that starts at
    /// the margin, or comes back to it after an `in`, is the long other half of an early exit,
    /// and has no such `;`.
    fn outdented(&self, step: &Node, branch: Expr<'a>) -> Option<&'a [Node; 3]> {
        let (margin, mut sequence) = (self.layout.indentation(step), branch);
        let is_back =
            |statement: &Statement| self.layout.leading(statement).is_some_and(|own| own <= margin);
        loop {
            if let Some(back) = sequence.statements.iter().find(is_back) {
                return semicolons(sequence).find(|[.., next]| next.start == back.start);
            }
            // The branch goes on in its last statement. An `else if` has the same margin, and is
            // looked at by itself.
            let last = Fork::of(sequence.split_last().1.node())?;
            sequence = match last.second {
                Some(_) if self.layout.indentation(last.step) <= margin => return None,
                Some((_, second)) => second,
                None => last.first,
            };
        }
    }

    /// An `otherwise` belongs to the nearest `parse`, even if it is lined up with an outer one that
    /// has none.
    pub(super) fn dangling_otherwise(&mut self, fork: Fork<'a>, ancestors: &[&'a Node]) {
        let Some((keyword, _)) = fork.second.filter(|_| fork.is_parse()) else { return };
        let Some(level) = self.layout.leading(keyword) else { return };
        let is_meant =
            |outer: Fork| outer.second.is_none() && self.layout.indentation(outer.step) == level;
        if level < self.layout.indentation(fork.step) && fork.enclosing(ancestors).any(is_meant) {
            let fix = self.enclose(
                "Put the inner `parse` in parentheses",
                PARENTHESES,
                fork.step.start,
                fork.first.end,
            );
            let message = "this `otherwise` belongs to the inner `parse`, though it is lined up \
                           with the outer one";
            self.report(keyword.span(self.file), message, fix, "line it up with the inner one");
        }
    }

    /// What ends in `in` governs the rest of its sequence, even where an indented body seems to
    /// end. That matters for a `guard`, and for a variable that hides another.
    pub(super) fn long_prefix(&mut self, sequence: Expr<'a>, ancestors: &[&'a Node]) {
        let (mut open, mut previous_level) = (Vec::<(usize, Prefix)>::new(), 0);
        let mut joints = semicolons(sequence).peekable();
        for statement in sequence.statements.iter() {
            let joint = joints.next_if(|[.., next]| next.start == statement.start);
            let Some(level) = self.layout.leading(&statement) else { continue };
            let ended = open.split_off(open.partition_point(|&(own, _)| own < level));
            let matters = |&&(own, prefix): &&(usize, Prefix)| {
                own < previous_level
                    && self.reaches(prefix, statement.start..sequence.end, ancestors)
            };
            if let Some([last, ..]) = joint
                && let Some(&(_, prefix)) = ended.iter().find(matters)
            {
                let word = prefix.first_leaf().text(self.text);
                let fix = self.enclose(
                    &format!("End the `{word}` before this statement"),
                    BRACES,
                    prefix.start,
                    last.end,
                );
                let message = format!(
                    "the `{word}` above still governs this, though the indentation says otherwise"
                );
                let place = statement.first_leaf().span(self.file);
                return self.report(place, &message, fix, "indent all of its statements alike");
            }
            if let Statement::Prefix(prefix) = statement {
                open.push((level, prefix));
            }
            previous_level = level;
        }
    }

    /// Whether ending `prefix` before `rest` would give another program, and not merely an unbound
    /// variable.
    fn reaches(&self, prefix: Prefix, rest: Range<u32>, ancestors: &[&Node]) -> bool {
        let def = ancestors
            .iter()
            .rfind(|node| matches!(node.kind, Kind::Decl(_)))
            .map_or(0, |def| def.start);
        let hides = |binder| {
            self.layout.is_bound_earlier(binder, def) && self.layout.is_used(binder, rest.clone())
        };
        prefix.kind == Kind::Prefix(PrefixTag::Guard) || binders(prefix).into_iter().any(hides)
    }
}
