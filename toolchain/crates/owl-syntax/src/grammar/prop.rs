//! Propositions and labels.

use super::{ANGLES, PARENS, SQUARE};
use crate::Kind;
use crate::parser::{Expected, Failed, Parsed, Parser};

const LABEL_STARTS: [&str; 8] = ["(", "static", "adv", "top", "ghost", "[", "#", "/\\_"];

impl Parser<'_> {
    pub(super) fn prop(&mut self) -> Parsed {
        self.connect(Self::implication, "<==>", Self::implication)
    }

    fn implication(&mut self) -> Parsed {
        self.connect(|p| p.chain("\\/", |p| p.chain("/\\", Self::negation)), "==>", Self::implication)
    }

    fn connect(
        &mut self,
        left: fn(&mut Self) -> Parsed,
        connective: &'static str,
        right: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mark = self.mark();
        left(self)?;
        if !self.eat(connective) {
            return Ok(());
        }
        let parsed = self.deeper(right);
        self.close(mark, Kind::Binary, parsed)
    }

    fn negation(&mut self) -> Parsed {
        if self.at("!") { self.node(Kind::Prop, |p| p.then("!", Self::prop_atom)) } else { self.prop_atom() }
    }

    fn prop_atom(&mut self) -> Parsed {
        if self.at_any(&["True", "False", "sec", "corr", "let", "forall", "exists", "aad"]).is_some() {
            return self.node(Kind::Prop, Self::keyword_prop);
        }
        if self.at("(") && self.trial("group", Self::grouped_prop)? {
            return Ok(());
        }
        if self.trial("comparison", |p| p.node(Kind::Comparison, Self::value_comparison))? {
            return Ok(());
        }
        if self.at_any(&LABEL_STARTS).is_some() && self.trial("flow", |p| p.node(Kind::Comparison, Self::flow))? {
            return Ok(());
        }
        if self.at_any(&["happened", "in_odh", "honest_pk_enc"]).is_some() {
            return self.node(Kind::Prop, Self::event_prop);
        }
        if self.trial("predicate", Self::predicate)? || self.trial("condition", Self::atomic)? {
            return Ok(());
        }
        self.fail(Expected::Other("a proposition"))
    }

    /// Gives way where the parentheses turn out to hold an operand, as in `(a ++ b) == c`.
    fn grouped_prop(&mut self) -> Parsed {
        self.node(Kind::Prop, |p| p.within(PARENS, Self::prop))?;
        if self.at_atomic_operator() || self.equality().is_some() { Err(Failed) } else { Ok(()) }
    }

    fn equality(&self) -> Option<&'static str> {
        match self.at_any(&["==>", "==", "!=idx", "=idx", "!="])? {
            "==>" => None,
            "!=idx" if crate::lexical::word(&self.rest()[2..]) != "idx" => Some("!="),
            operator => Some(operator),
        }
    }

    fn value_comparison(&mut self) -> Parsed {
        self.atomic()?;
        let is_variable = self.nodes.last().is_some_and(|left| left.kind == Kind::Ident);
        match self.equality() {
            Some(operator @ ("==" | "!=")) => self.then(operator, Self::atomic),
            Some(operator) if is_variable => self.then(operator, Self::ident),
            _ => Err(Failed),
        }
    }

    fn flow_operator(&self) -> Option<&'static str> {
        self.at_any(&["<=", "!<="]).filter(|_| !self.at("<==>"))
    }

    /// After the right-hand label, `/\` is a conjunction if it cannot be a join.
    fn flow(&mut self) -> Parsed {
        self.label()?;
        self.expect(self.flow_operator().unwrap_or("<="))?;
        let mark = self.mark();
        self.label_atom()?;
        let mut first = true;
        while self.at("/\\")
            && self.trial("join", |p| {
                p.then("/\\", Self::label_atom)?;
                if first && p.flow_operator().is_some() { Err(Failed) } else { Ok(()) }
            })?
        {
            self.close(mark, Kind::Binary, Ok(()))?;
            first = false;
        }
        Ok(())
    }

    fn keyword_prop(&mut self) -> Parsed {
        match self.eat_any(&["True", "False", "sec", "corr", "let", "forall", "exists", "aad"]) {
            Some("sec" | "corr") => self.within(PARENS, Self::name_expr),
            Some("let") => {
                self.binder()?;
                self.then("=", Self::atomic)?;
                self.then("in", Self::prop)
            }
            Some("forall" | "exists") => {
                self.quantified()?;
                self.then(".", Self::prop)
            }
            Some("aad") => {
                self.within(PARENS, Self::name_expr)?;
                self.within(SQUARE, Self::atomic)
            }
            _ => Ok(()),
        }
    }

    fn event_prop(&mut self) -> Parsed {
        match self.eat_any(&["happened", "in_odh", "honest_pk_enc"]) {
            Some("happened") => self.within(PARENS, |p| {
                p.indexed_path()?;
                p.arguments()
            }),
            Some("in_odh") => self.triple(),
            _ => {
                self.within(ANGLES, Self::name_expr)?;
                self.within(PARENS, Self::atomic)
            }
        }
    }

    fn predicate(&mut self) -> Parsed {
        self.node(Kind::Predicate, |p| {
            p.path()?;
            p.flat_indices(Self::ident)?;
            p.node(Kind::Args, |p| p.list(SQUARE, Self::atomic))
        })
    }

    pub(super) fn label(&mut self) -> Parsed {
        self.chain("/\\", Self::label_atom)
    }

    fn label_atom(&mut self) -> Parsed {
        self.node(Kind::Label, |p| match p.at_any(&LABEL_STARTS) {
            Some("(") => p.within(PARENS, Self::label),
            Some("[") => p.within(SQUARE, Self::name_expr),
            Some("#") => p.within(["#", "#"], Self::path),
            Some("/\\_") => {
                p.then("/\\_", Self::binder)?;
                p.label()
            }
            Some(constant) => p.expect(constant),
            None => p.fail(Expected::Other("a label, such as `adv` or `[k]`")),
        })
    }
}
