//! Atomic expressions.

use super::primitives::Place;
use super::{ANGLES, PARENS};
use crate::Kind;
use crate::ast::{AtomicTag, OperatorTag, ParamTag, Tag};
use crate::lexical::prefix;
use crate::parser::{Expected, Parsed, Parser};

impl Parser<'_> {
    pub(super) fn atomic(&mut self) -> Parsed {
        if self.at("!") {
            self.atomic_form(AtomicTag::Not)
        } else {
            self.operands(OperatorTag::ALL)
        }
    }

    pub(super) fn at_atomic_operator(&self) -> bool {
        self.peek::<OperatorTag>().is_some()
    }

    /// A tighter level takes its operator before a looser one can mistake it, as `+` would `++`.
    fn operands(&mut self, operators: &[OperatorTag]) -> Parsed {
        match operators.split_first() {
            Some((&loosest, tighter)) => {
                self.chain(AtomicTag::Binary, loosest, |p| p.operands(tighter))
            }
            None => self.operand(),
        }
    }

    fn operand(&mut self) -> Parsed {
        if let Some(tag) = self.peek() {
            self.atomic_form(tag)
        } else if self.at_primitive(Place::Operand) {
            self.atomic_form(AtomicTag::GetPublicKey)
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

    fn atomic_form(&mut self, tag: AtomicTag) -> Parsed {
        use AtomicTag::*;
        self.form(tag, |p| match tag {
            Unit | True | False => Ok(()),
            Group => p.within(PARENS, Self::atomic),
            Not => p.then("!", |p| p.operands(OperatorTag::ALL)),
            Get => p.within(PARENS, Self::name_expr),
            GetPublicKey => p.primitive(Place::Operand, |p| p.within(PARENS, Self::name_expr)),
            Gkdf => {
                p.within(ANGLES, Self::slice)?;
                p.triple()
            }
            Apply => {
                p.path()?;
                p.params()?;
                p.arguments()
            }
            Binary => unreachable!("only `chain` makes one"),
        })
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
        self.atomic_form(AtomicTag::Apply)
    }

    /// `<type T, idx i>`, if it is there.
    pub(super) fn params(&mut self) -> Parsed {
        if self.at("<") { self.node(Kind::Params, |p| p.list(ANGLES, Self::param)) } else { Ok(()) }
    }

    fn param(&mut self) -> Parsed {
        match self.peek() {
            Some(tag) if self.trial("parameter", |p| p.param_form(tag))? => Ok(()),
            _ => self.param_form(ParamTag::Bare),
        }
    }

    fn param_form(&mut self, tag: ParamTag) -> Parsed {
        use ParamTag::*;
        self.form(tag, |p| match tag {
            Type => p.ty(),
            Name => p.name_expr(),
            Index | Session | Party | Bare => p.ident(),
        })
    }
}
