//! Atomic expressions.

use super::{ANGLES, PARENS};
use crate::Kind;
use crate::lexical::prefix;
use crate::parser::{Expected, Failed, Parsed, Parser};

/// Loosest first. A tighter level takes its operator before a looser one can mistake it, as `+` would `++`.
const OPERATORS: [&str; 5] = ["+", "&&", "&&&", "++", "*"];

impl Parser<'_> {
    pub(super) fn atomic(&mut self) -> Parsed {
        if self.at("!") { self.node(Kind::Atomic, |p| p.then("!", |p| p.operands(0))) } else { self.operands(0) }
    }

    pub(super) fn at_atomic_operator(&self) -> bool {
        self.at_any(&OPERATORS).is_some()
    }

    fn operands(&mut self, level: usize) -> Parsed {
        match OPERATORS.get(level) {
            Some(operator) => self.chain(operator, |p| p.operands(level + 1)),
            None => self.operand(),
        }
    }

    fn operand(&mut self) -> Parsed {
        if self.at_any(&["(", "true", "false", "get", "get_encpk", "get_vk", "gkdf"]).is_some() {
            self.node(Kind::Atomic, Self::keyword_operand)
        } else if self.at("0x") {
            self.hex()
        } else if self.at_digit() {
            self.nat()
        } else if self.at("\"") {
            self.string()
        } else if let Some(length) = self.length_constant() {
            self.leaf(Kind::Length, length);
            Ok(())
        } else if self.at_identifier() {
            self.variable_or_application()
        } else {
            self.fail(Expected::Value)
        }
    }

    fn keyword_operand(&mut self) -> Parsed {
        match self.eat_any(&["()", "true", "false", "get", "get_encpk", "get_vk", "gkdf"]) {
            Some("()" | "true" | "false") => Ok(()),
            Some("gkdf") => {
                self.within(ANGLES, Self::slice)?;
                self.triple()
            }
            Some(_) => self.within(PARENS, Self::name_expr),
            None => self.within(PARENS, Self::atomic),
        }
    }

    fn length_constant(&self) -> Option<usize> {
        let inner = self.at("|").then(|| self.beyond(1))?;
        let constant = prefix(inner, |c| c.is_alphanumeric() || matches!(c, '_' | '\''));
        let after = inner[constant.len()..].strip_prefix('|').filter(|_| !constant.is_empty())?;
        Some(self.rest().len() - after.len())
    }

    fn variable_or_application(&mut self) -> Parsed {
        let after = self.beyond(self.word().len());
        // Nothing valid has a variable before a parenthesis, so that needs no trial.
        if after.starts_with('(') {
            return self.application();
        }
        if after.starts_with(['<', '.']) && self.trial("application", Self::application)? {
            return Ok(());
        }
        self.ident()
    }

    pub(super) fn application(&mut self) -> Parsed {
        self.node(Kind::Apply, |p| {
            p.path()?;
            p.params()?;
            p.arguments()
        })
    }

    /// `<type T, idx i>`, if it is there.
    pub(super) fn params(&mut self) -> Parsed {
        if self.at("<") { self.node(Kind::Params, |p| p.list(ANGLES, Self::param)) } else { Ok(()) }
    }

    fn param(&mut self) -> Parsed {
        self.node(Kind::Param, |p| {
            let introduced = p.trial("parameter", |p| {
                match p.eat_any(&["label", "l:", "lbl:", "aexp", "a:", "type", "ty:", "idx", "session", "pid", "name"])
                {
                    Some("label" | "l:" | "lbl:") => p.label(),
                    Some("aexp" | "a:") => p.atomic(),
                    Some("type" | "ty:") => p.ty(),
                    Some("name") => p.name_expr(),
                    Some(_) => p.ident(),
                    None => Err(Failed),
                }
            })?;
            if introduced { Ok(()) } else { p.ident() }
        })
    }
}
