//! The grammar, one method a rule. Where it is more lenient than the language requires, no valid
//! text changes meaning.

mod atomic;
mod decl;
mod expr;
mod goal;
mod primitives;
mod prop;
mod types;

use crate::Kind;
use crate::ast::SortTag;
use crate::lexical::{self, is_line_end, prefix};
use crate::parser::{Expected, Parsed, Parser};

const PARENS: [&str; 2] = ["(", ")"];
const BRACES: [&str; 2] = ["{", "}"];
const SQUARE: [&str; 2] = ["[", "]"];
const ANGLES: [&str; 2] = ["<", ">"];
const BARS: [&str; 2] = ["|", "|"];

type Rule<'s> = fn(&mut Parser<'s>) -> Parsed;

/// The kind of a list of indices, and the rule for each of them.
type IndexList<'s> = (Kind, Rule<'s>);

impl<'s> Parser<'s> {
    const USED: IndexList<'s> = (Kind::Indices, Self::ident);
    const BOUND: IndexList<'s> = (Kind::IndexBinders, Self::binder);

    fn identifier(&mut self, kind: Kind) -> Parsed {
        if !self.at_identifier() {
            return self.fail(Expected::Identifier);
        }
        self.leaf(kind, self.word().len());
        Ok(())
    }

    fn ident(&mut self) -> Parsed {
        self.identifier(Kind::Ident)
    }

    fn binder(&mut self) -> Parsed {
        self.identifier(Kind::Binder)
    }

    fn optional_binder(&mut self) -> Parsed {
        if self.at_identifier() { self.binder() } else { Ok(()) }
    }

    fn path(&mut self) -> Parsed {
        self.node(Kind::Path, |p| {
            p.ident()?;
            while p.rest().strip_prefix('.').is_some_and(|after| !lexical::word(after).is_empty()) {
                p.expect(".")?;
                p.ident()?;
            }
            Ok(())
        })
    }

    fn at_digit(&self) -> bool {
        self.rest().starts_with(|c: char| c.is_ascii_digit())
    }

    fn nat(&mut self) -> Parsed {
        if !self.at_digit() {
            return self.fail(Expected::Other("a number"));
        }
        self.leaf(Kind::Nat, prefix(self.rest(), |c| c.is_ascii_digit()).len());
        Ok(())
    }

    fn hex(&mut self) -> Parsed {
        let Some(digits) = self.rest().strip_prefix("0x") else {
            return self.fail(Expected::Other("bytes in hexadecimal, such as `0x01`"));
        };
        self.leaf(Kind::Hex, 2 + prefix(digits, |c| c.is_ascii_hexdigit()).len());
        Ok(())
    }

    fn quoted(&mut self, what: &'static str, allowed: impl Fn(char) -> bool) -> Parsed {
        let content =
            self.rest().strip_prefix('"').map(|rest| prefix(rest, |c| c != '"' && allowed(c)));
        match content {
            Some(content) if self.rest()[1 + content.len()..].starts_with('"') => {
                self.leaf(Kind::Quoted, content.len() + 2);
                Ok(())
            }
            _ => self.fail(Expected::Other(what)),
        }
    }

    fn string(&mut self) -> Parsed {
        self.quoted("a string that is closed on its own line", |c| !is_line_end(c))
    }

    fn text(&mut self) -> Parsed {
        self.quoted("text between double quotes", |_| true)
    }

    fn solver_option(&mut self) -> Parsed {
        let allowed = |c: char| c.is_alphanumeric() || ":_-.".contains(c);
        self.quoted("an option's name in quotes, such as `\":rlimit\"`", allowed)?;
        self.quoted("an option's value in quotes, such as `\"500000\"`", allowed)
    }

    /// `<i@n>`, if it is there.
    fn indices(&mut self, (kind, index): IndexList<'s>) -> Parsed {
        if !self.at("<") {
            return Ok(());
        }
        let side =
            |p: &mut Self| if p.at("@") || p.at(">") { Ok(()) } else { p.separated(",", index) };
        self.node(kind, |p| {
            p.within(ANGLES, |p| {
                side(p)?;
                p.after("@", side)
            })
        })
    }

    /// `<i, n>`, if it is there.
    fn flat_indices(&mut self, (kind, index): IndexList<'s>) -> Parsed {
        if self.at("<") { self.node(kind, |p| p.list(ANGLES, index)) } else { Ok(()) }
    }

    fn indexed_path(&mut self) -> Parsed {
        self.path()?;
        self.indices(Self::USED)
    }

    fn locality(&mut self) -> Parsed {
        self.node(Kind::Locality, |p| {
            p.path()?;
            p.flat_indices(Self::USED)
        })
    }

    fn arguments(&mut self) -> Parsed {
        self.node(Kind::Args, |p| p.list(PARENS, Self::atomic))
    }

    /// The rules in a row, with commas, between parentheses.
    fn tuple(&mut self, rules: &[Rule<'s>]) -> Parsed {
        self.within(PARENS, |p| {
            rules.iter().enumerate().try_for_each(|(position, rule)| {
                if position > 0 {
                    p.expect(",")?;
                }
                rule(p)
            })
        })
    }

    fn triple(&mut self) -> Parsed {
        self.node(Kind::Triple, |p| p.tuple(&[Self::atomic, Self::atomic, Self::atomic]))
    }

    fn quantified(&mut self) -> Parsed {
        self.node(Kind::Quantified, |p| {
            p.separated(",", |p| {
                p.binder()?;
                p.expect(":")?;
                if p.eat_any_word::<SortTag>() {
                    Ok(())
                } else {
                    p.fail(Expected::Other("`idx` or `bv`"))
                }
            })
        })
    }

    /// `token`, which must be there, and then `rule`.
    fn then(&mut self, token: &'static str, rule: Rule<'s>) -> Parsed {
        self.expect(token)?;
        rule(self)
    }
}
