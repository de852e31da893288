//! Operators that take more, or less, than they seem to.

use std::fmt;

use super::{Finder, PARENTHESES};
use crate::ast::ConnectiveTag::{And, Iff, Implies, Or};
use crate::ast::{
    Binder, Comparison, Connective, ConnectiveTag, Operator, OperatorTag, Prop, PropTag, Tag, View,
};
use crate::{Kind, Node};

/// The tighter is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Infix {
    Connective(ConnectiveTag),
    Operator(OperatorTag),
}

impl Infix {
    fn of(node: &Node) -> Option<Self> {
        let connective =
            Connective::cast(node).map(|connective| Self::Connective(connective.tag()));
        connective.or(Operator::cast(node).map(|operator| Self::Operator(operator.tag())))
    }

    fn is_implication(self) -> bool {
        matches!(self, Self::Connective(Implies | Iff))
    }

    fn joins_bytes(self) -> bool {
        matches!(
            self,
            Self::Operator(OperatorTag::Concat | OperatorTag::And | OperatorTag::BothFacts)
        )
    }
}

impl fmt::Display for Infix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Connective(connective) => connective.keyword(),
            Self::Operator(operator) => operator.keyword(),
        })
    }
}

/// How far an operator stands from its operands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    Touching,
    Space,
    LineBreak,
}

/// An operator with the operands next to it, whatever the grouping.
struct Link<'a> {
    left: &'a Node,
    operator: &'a Node,
    right: &'a Node,
    infix: Infix,
    gap: Gap,
}

fn loosest<'l, 'a>(links: &'l [Link<'a>]) -> Option<&'l Link<'a>> {
    links.iter().min_by_key(|link| link.infix)
}

impl<'a> Finder<'a> {
    /// The operators of `node` that stand in no bracket, from left to right.
    fn links(&self, node: &'a Node) -> Vec<Link<'a>> {
        let (mut row, mut waiting) = (Vec::new(), vec![node]);
        while let Some(next) = waiting.pop() {
            if next.kind.is_binary() {
                waiting.extend(next.children.iter().rev())
            } else {
                row.push(next)
            }
        }
        let link = |three: &[&'a Node]| {
            let [left, operator, right] = [three[0], three[1], three[2]];
            let gap = match right.start - left.end == operator.end - operator.start {
                true => Gap::Touching,
                false if self.layout.on_one_line(left.end, right.start) => Gap::Space,
                false => Gap::LineBreak,
            };
            Link {
                left,
                operator,
                right,
                infix: Infix::of(operator).expect("an operator stands between operands"),
                gap,
            }
        };
        row.windows(3).step_by(2).map(link).collect()
    }

    /// `!a && b` is `!(a && b)`.
    pub(super) fn wide_negation(&mut self, negation: &Node, operand: &'a Node) {
        let Some(first) = self.links(operand).into_iter().next() else { return };
        let message = format!(
            "this `!` negates the whole of the `{}`, not only its first operand",
            first.infix
        );
        let fix = self.enclose(
            "Put the negation in parentheses",
            PARENTHESES,
            negation.start,
            first.left.end,
        );
        self.report(
            negation.span(self.file),
            &message,
            fix,
            &format!("write `!(a {} b)`", first.infix),
        );
    }

    /// `a == b && c` is `a == (b && c)`.
    pub(super) fn conjunction_in_comparison(&mut self, comparison: Comparison<'a>) {
        let links = comparison.node().children.iter().flat_map(|side| self.links(side));
        let ands: Vec<_> = links
            .filter(|link| link.infix == Infix::Operator(OperatorTag::And))
            .map(|link| link.operator)
            .collect();
        let Some(first) = ands.first() else { return };
        let edits: Vec<_> = ands.iter().map(|and| (and.start, and.end, "/\\")).collect();
        let fix = self.fix("Join the propositions with `/\\`", &edits);
        let message = "`&&` binds tighter than a comparison, so it is its result that is compared";
        self.report(first.span(self.file), message, fix, "write `a == (b && c)`");
    }

    /// Spaces or line breaks that group a chain against its precedence, and `a ++ b + c`, which is
    /// `(a ++ b) + c`.
    pub(super) fn mixed_operators(&mut self, chain: &'a Node) {
        let links = self.links(chain);
        let _ = self.misgrouped(&links, |link| link.infix.joins_bytes(), "")
            || self.misgrouped(
                &links,
                |link| link.gap >= Gap::Space,
                ", though the spaces say otherwise",
            )
            || self.misgrouped_lines(&links);
    }

    /// Reports an operator that seems to divide the chain, next to a part with a looser one that
    /// does divide it.
    fn misgrouped(&mut self, links: &[Link], divides: impl Fn(&Link) -> bool, why: &str) -> bool {
        let parts: Vec<_> = links.split(&divides).map(loosest).collect();
        let conflict = links.iter().filter(|link| divides(link)).zip(parts.windows(2)).find_map(
            |(divider, sides)| {
                let looser = sides.iter().flatten().find(|inner| inner.infix < divider.infix)?;
                Some((divider, *looser))
            },
        );
        conflict
            .map(|(divider, looser)| self.regroup(links, divides, divider, looser, why))
            .is_some()
    }

    /// A long formula must break somewhere, and one implication may have premises or conclusions on
    /// several lines. What misleads is a `\/` on one line of a conjunction, or an implication
    /// on each of two lines.
    fn misgrouped_lines(&mut self, links: &[Link]) -> bool {
        let divides = |link: &Link| link.gap == Gap::LineBreak;
        let parts: Vec<_> = links.split(divides).map(loosest).collect();
        let mut follows_implication = false;
        for (divider, sides) in links.iter().filter(|link| divides(link)).zip(parts.windows(2)) {
            let is_junction = matches!(divider.infix, Infix::Connective(And | Or));
            follows_implication = is_junction
                && (follows_implication
                    || sides[0].is_some_and(|inner| inner.infix.is_implication()));
            let implication =
                sides[1].filter(|inner| follows_implication && inner.infix.is_implication());
            let disjunction = sides
                .iter()
                .flatten()
                .find(|inner| [divider.infix, inner.infix] == [And, Or].map(Infix::Connective))
                .copied();
            if let Some(looser) = implication.or(disjunction) {
                self.regroup(
                    links,
                    divides,
                    divider,
                    looser,
                    ", though the line breaks say otherwise",
                );
                return true;
            }
        }
        false
    }

    fn regroup(
        &mut self,
        links: &[Link],
        divides: impl Fn(&Link) -> bool,
        divider: &Link,
        looser: &Link,
        why: &str,
    ) {
        let is_loose = |part: &&[Link]| part.iter().any(|link| link.infix < divider.infix);
        let brackets = links.split(divides).filter(is_loose).flat_map(|part| {
            let (start, end) = (part[0].left.start, part[part.len() - 1].right.end);
            [(start, start, "("), (end, end, ")")]
        });
        let fix = self.fix(
            &format!("Put the `{}` in parentheses", looser.infix),
            &brackets.collect::<Vec<_>>(),
        );
        let message = format!("`{}` binds tighter than `{}`{why}", divider.infix, looser.infix);
        let otherwise = format!("put the `{}` in parentheses", divider.infix);
        self.report(divider.operator.span(self.file), &message, fix, &otherwise);
    }

    /// A quantifier takes all the connectives after it, even on a line that is indented as if it
    /// had ended.
    pub(super) fn wide_quantifier(
        &mut self,
        quantifier: Prop,
        binders: &[Binder],
        body: Prop<'a>,
        parent: &Node,
    ) {
        let (body, layout) = (body.node(), &self.layout);
        let own = layout.indentation(&quantifier);
        if layout.leading(body).is_some_and(|first| first <= own) {
            return;
        }
        let links = self.links(body);
        let is_outdented = |link: &&Link| {
            [link.operator, link.right]
                .into_iter()
                .find_map(|node| layout.leading(node))
                .is_some_and(|next| next <= own)
        };
        let Some(link) = links.iter().find(is_outdented) else { return };
        // A conjunct that does not use the variables means the same inside and outside.
        let is_conjunction =
            loosest(&links).is_some_and(|loosest| loosest.infix == Infix::Connective(And));
        let is_harmless = is_conjunction && parent.kind != Kind::Prop(PropTag::Not);
        if is_harmless
            || binders.iter().any(|&binder| layout.is_used(binder, link.right.start..body.end))
        {
            return;
        }
        let word = quantifier.first_leaf().text(self.text);
        let fix = self.enclose(
            &format!("End the `{word}` with parentheses"),
            PARENTHESES,
            quantifier.start,
            link.left.end,
        );
        let message = format!(
            "what follows is still part of the `{word}`, though the indentation says otherwise"
        );
        self.report(link.operator.span(self.file), &message, fix, "indent it further");
    }
}
