//! Goals. None of their words is reserved: each has its meaning only in its place here.

use super::PARENS;
use crate::Kind;
use crate::ast::ClaimTag;
use crate::parser::{Expected, Failed, Parsed, Parser};

impl Parser<'_> {
    /// What follows the colon.
    pub(super) fn goal(&mut self) -> Parsed {
        if self.at("when") {
            self.node(Kind::Completion, Self::completion)?;
            self.then("then", Self::claim)?;
        } else if self.at("secret") {
            self.form(ClaimTag::SecretName, Self::name_expr)?;
        } else {
            return self.fail(Expected::Other("`secret` or `when`"));
        }
        self.condition("unless")
    }

    fn completion(&mut self) -> Parsed {
        self.then("when", Self::indexed_path)?;
        self.parameters()?;
        self.expect("returns")?;
        if self.at_identifier() && self.beyond(self.word().len()).starts_with('(') {
            self.ident()?;
            self.within(PARENS, Self::optional_binder)
        } else {
            self.optional_binder()
        }
    }

    fn claim(&mut self) -> Parsed {
        match self.peek().filter(|_| self.at_word_of_claim()) {
            Some(ClaimTag::SecretName | ClaimTag::SecretValue) => {
                let name = |p: &mut Self| {
                    p.form(ClaimTag::SecretName, Self::name_expr)?;
                    if p.at("(") || p.at_atomic_operator() { Err(Failed) } else { Ok(()) }
                };
                if self.trial("secret name", name)? {
                    return Ok(());
                }
                self.node(ClaimTag::SecretValue, |p| p.then("secret", Self::atomic))
            }
            Some(ClaimTag::Once) => self.form(ClaimTag::Once, Self::prop),
            Some(ClaimTag::Holds) | None => self.node(ClaimTag::Holds, Self::prop),
        }
    }

    /// In `secret == x` and `once[x]` the word is the program's own. So it is in `secret(x) == y`,
    /// where the parenthesis touches it.
    fn at_word_of_claim(&self) -> bool {
        let length = self.word().len();
        let starts_phrase = |c: char| c.is_alphanumeric() || matches!(c, '_' | '(' | '"');
        self.beyond(length).starts_with(starts_phrase) && !self.rest()[length..].starts_with('(')
    }
}
