//! Propositions and labels.

use super::primitives::Place;
use super::{ANGLES, PARENS, Rule, SQUARE};
use crate::ast::{ComparisonTag, ConnectiveTag, LabelTag, PropTag, Tag};
use crate::parser::{Expected, Failed, Parsed, Parser};
use crate::{Kind, RESERVED_WORDS, lexical};

impl<'s> Parser<'s> {
    pub(super) fn prop(&mut self) -> Parsed {
        self.connect(Self::implication, ConnectiveTag::Iff, Self::implication)
    }

    fn implication(&mut self) -> Parsed {
        self.connect(Self::disjunction, ConnectiveTag::Implies, Self::implication)
    }

    fn disjunction(&mut self) -> Parsed {
        self.chain(PropTag::Binary, ConnectiveTag::Or, |p| {
            p.chain(PropTag::Binary, ConnectiveTag::And, Self::negation)
        })
    }

    fn connect(&mut self, left: Rule<'s>, connective: ConnectiveTag, right: Rule<'s>) -> Parsed {
        let mark = self.mark();
        left(self)?;
        if !self.eat_word(connective) {
            return Ok(());
        }
        let parsed = self.deeper(right);
        self.close(mark, PropTag::Binary.into(), parsed)
    }

    fn negation(&mut self) -> Parsed {
        if self.at("!") { self.prop_form(PropTag::Not) } else { self.prop_atom() }
    }

    fn prop_atom(&mut self) -> Parsed {
        let keyword = self.peek().or(self.at_primitive(Place::Prop).then_some(PropTag::Honest));
        // A keyword that is not reserved may be a function in a comparison, so that is tried first.
        if let Some(tag) = keyword.filter(|tag| RESERVED_WORDS.contains(&tag.keyword())) {
            return self.prop_form(tag);
        }
        if self.at("(") && self.trial("group", Self::grouped_prop)? {
            return Ok(());
        }
        if self.trial("comparison", |p| p.node(ComparisonTag::Equal, Self::value_comparison))? {
            return Ok(());
        }
        if self.peek::<LabelTag>().is_some()
            && self.trial("flow", |p| p.node(ComparisonTag::Flows, Self::flow))?
        {
            return Ok(());
        }
        if let Some(tag) = keyword {
            if tag != PropTag::Honest || !lexical::yields(self.word()) {
                return self.prop_form(tag);
            }
            if self.trial("honest", |p| p.prop_form(tag))? {
                return Ok(());
            }
        }
        if self.trial("predicate", |p| p.prop_form(PropTag::Predicate))?
            || self.trial("condition", Self::atomic)?
        {
            return Ok(());
        }
        self.fail(Expected::Other("a proposition"))
    }

    fn prop_form(&mut self, tag: PropTag) -> Parsed {
        use PropTag::*;
        self.form(tag, |p| match tag {
            Group => p.within(PARENS, Self::prop),
            Not => p.then("!", Self::prop_atom),
            True | False => Ok(()),
            Secret | Corrupt => p.within(PARENS, Self::name_expr),
            Let => {
                p.binder()?;
                p.then("=", Self::atomic)?;
                p.then("in", Self::prop)
            }
            Forall | Exists => {
                p.quantified()?;
                p.then(".", Self::prop)
            }
            Aad => {
                p.within(PARENS, Self::name_expr)?;
                p.within(SQUARE, Self::atomic)
            }
            Happened => p.within(PARENS, |p| {
                p.indexed_path()?;
                p.arguments()
            }),
            InOdh => p.triple(),
            Honest => {
                p.primitive(Place::Prop, |p| p.within(ANGLES, Self::name_expr))?;
                p.within(PARENS, Self::atomic)
            }
            Predicate => {
                p.path()?;
                p.flat_indices(Self::USED)?;
                p.node(Kind::Args, |p| p.list(SQUARE, Self::atomic))
            }
            Binary => unreachable!("only `chain` and `connect` make one"),
        })
    }

    /// Gives way where the parentheses turn out to hold an operand, as in `(a ++ b) == c`.
    fn grouped_prop(&mut self) -> Parsed {
        self.prop_form(PropTag::Group)?;
        let is_compared = self.comparison().is_some() && !self.at_flow();
        if self.at_atomic_operator() || is_compared { Err(Failed) } else { Ok(()) }
    }

    /// The comparison whose operator comes next, and is not just the start of something longer.
    fn comparison(&self) -> Option<ComparisonTag> {
        let tag = self.peek().filter(|_| self.peek::<ConnectiveTag>().is_none())?;
        let is_longer_word =
            tag == ComparisonTag::OtherIndex && lexical::word(&self.rest()["!=".len()..]) != "idx";
        Some(if is_longer_word { ComparisonTag::Unequal } else { tag })
    }

    fn at_flow(&self) -> bool {
        matches!(self.comparison(), Some(ComparisonTag::Flows | ComparisonTag::DoesNotFlow))
    }

    fn value_comparison(&mut self) -> Parsed {
        use ComparisonTag::*;
        self.atomic()?;
        let is_variable = self.nodes.last().is_some_and(|left| left.kind == Kind::Ident);
        let tag = self.comparison().ok_or(Failed)?;
        self.becomes(tag);
        match tag {
            Equal | Unequal => self.then(tag.keyword(), Self::atomic),
            SameIndex | OtherIndex if is_variable => self.then(tag.keyword(), Self::ident),
            SameIndex | OtherIndex | Flows | DoesNotFlow => Err(Failed),
        }
    }

    /// After the right-hand label, `/\` is a conjunction if it cannot be a join.
    fn flow(&mut self) -> Parsed {
        self.label()?;
        if !self.becomes_at("!<=", ComparisonTag::DoesNotFlow) {
            self.expect("<=")?;
        }
        let mark = self.mark();
        self.label_atom()?;
        let mut first = true;
        while self.at("/\\")
            && self.trial("join", |p| {
                p.eat_word(ConnectiveTag::And);
                p.label_atom()?;
                if first && p.at_flow() { Err(Failed) } else { Ok(()) }
            })?
        {
            self.close(mark, LabelTag::Join.into(), Ok(()))?;
            first = false;
        }
        Ok(())
    }

    pub(super) fn label(&mut self) -> Parsed {
        self.chain(LabelTag::Join, ConnectiveTag::And, Self::label_atom)
    }

    fn label_atom(&mut self) -> Parsed {
        use LabelTag::*;
        let Some(tag) = self.peek() else {
            return self
                .node(Group, |p| p.fail(Expected::Other("a label, such as `adv` or `[k]`")));
        };
        self.form(tag, |p| match tag {
            Group => p.within(PARENS, Self::label),
            Static | Adv | Top | Ghost => Ok(()),
            Name => p.within(SQUARE, Self::name_expr),
            OfType => p.within(["#", "#"], Self::path),
            Range => {
                p.binder()?;
                p.label()
            }
            Join => unreachable!("only `chain` and `flow` make one"),
        })
    }
}
