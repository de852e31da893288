//! Expressions.

use owl_diagnostics::Diagnostic;

use super::{ANGLES, BRACES, PARENS, SQUARE};
use crate::Kind;
use crate::parser::{Expected, Failed, Parsed, Parser};

#[rustfmt::skip]
pub(crate) const PREFIX_WORDS: &[&str] = &[
    "let", "guard", "input", "unpack", "choose_idx", "choose_bv", "pcase", "corr_case", "false_elim", "openTyOf",
    "set_option",
];

#[rustfmt::skip]
pub(crate) const OPERATIONS: &[&str] = &[
    "aenc", "adec", "pkenc", "pkdec", "mac", "mac_vrfy", "sign", "vrfy", "st_aead_enc", "st_aead_dec", "kdf",
    "crh_lemma", "kdf_inj_lemma", "is_constant_lemma", "disjoint_not_eq_lemma", "cross_dh_lemma",
];

#[rustfmt::skip]
const STEP_WORDS: &[&str] = &[
    "proof", "if", "case", "parse", "output", "call", "get_counter", "inc_counter", "lookup", "write", "pack", "forall",
    "assert", "assume", "admit", "debug",
];

#[rustfmt::skip]
const DEBUG_WORDS: &[&str] = &[
    "printTyOf", "resolveANF", "hasType", "checkStructMatches", "printTy", "printLabel", "printExpr", "decideProp",
    "printTyContext", "printPathCondition", "printModules",
];

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed {
        self.node(Kind::Expr, |p| {
            loop {
                if p.at_any(PREFIX_WORDS).is_some() {
                    p.prefix()?;
                    continue;
                }
                p.step()?;
                if !p.eat(";") {
                    return Ok(());
                }
                p.count_statement()?;
            }
        })
    }

    pub(crate) fn prefix(&mut self) -> Parsed {
        self.count_statement()?;
        self.node(Kind::Prefix, |p| {
            match p.eat_any(PREFIX_WORDS) {
                Some("let") if p.eat("ghost") => {
                    p.binder()?;
                    p.then("=", Self::atomic)
                }
                Some("let") => p.bindings(),
                Some("input") => {
                    p.binder()?;
                    p.after(",", Self::binder)
                }
                Some("unpack") => {
                    p.binder()?;
                    p.then(",", Self::binder)?;
                    p.then("=", Self::atomic)
                }
                Some("choose_idx" | "choose_bv") => {
                    p.binder()?;
                    p.then("|", Self::prop)
                }
                Some(split @ ("pcase" | "corr_case")) => {
                    p.attribute()?;
                    match split {
                        "pcase" => p.prop(),
                        _ if p.eat("nameOf") => p.within(PARENS, Self::atomic),
                        _ => p.name_expr(),
                    }?;
                    p.condition("when")
                }
                Some("false_elim") => p.condition("when"),
                Some("set_option") => p.solver_option(),
                _ => p.atomic(),
            }?;
            p.expect("in")
        })
    }

    fn bindings(&mut self) -> Parsed {
        let (start, mut binders, mut values) = (self.cursor.next, 0, 0);
        self.separated(",", |p| {
            binders += 1;
            if binders > 1 {
                p.count_statement()?;
            }
            p.node(Kind::Field, |p| {
                p.binder()?;
                p.after(":", Self::ty)
            })
        })?;
        self.expect("=")?;
        self.separated(",", |p| {
            values += 1;
            p.expr()
        })?;
        if binders != values && self.at("in") {
            let span = self.span(start, self.cursor.previous_end);
            let message = format!("this `let` needs as many values as variables: it has {values} for {binders}");
            let help = "Owl has no tuples; take a struct apart with `parse value as S(x, y) in`";
            self.diagnostics.push(Diagnostic::error("syntax", span, message).with_help(help));
            self.failure = None;
            return Err(Failed);
        }
        Ok(())
    }

    fn attribute(&mut self) -> Parsed {
        if !(self.at("#") && self.beyond(1).starts_with('[')) {
            return Ok(());
        }
        self.node(Kind::Attribute, |p| {
            p.expect("#")?;
            p.expect("[")?;
            let side = p.eat_any(&["assume true]", "assume false]"]);
            side.map_or_else(|| p.fail(Expected::Other("`assume true]` or `assume false]`")), |_| Ok(()))
        })
    }

    fn condition(&mut self, word: &'static str) -> Parsed {
        if self.at(word) { self.node(Kind::Condition, |p| p.then(word, Self::prop)) } else { Ok(()) }
    }

    pub(crate) fn step(&mut self) -> Parsed {
        let mark = self.mark();
        if self.at("(") && !self.at("()") {
            self.node(Kind::Step, |p| p.within(PARENS, Self::expr))?;
            if !self.at_atomic_operator() {
                return Ok(());
            }
            // The parentheses held an operand, as in `(a ++ b) ++ c`.
            self.rewind(mark);
        } else if self.at("{") || self.at_any(STEP_WORDS).is_some() {
            return self.node(Kind::Step, Self::keyword_step);
        } else if self.at_any(OPERATIONS).is_some() {
            return self.node(Kind::Step, Self::operation);
        }
        let start = self.cursor.next;
        self.atomic()
            .or_else(|failed| if self.cursor.next == start { self.fail(Expected::Expression) } else { Err(failed) })
    }

    fn keyword_step(&mut self) -> Parsed {
        let word = self.eat_any(STEP_WORDS);
        if matches!(word, Some("if" | "case" | "parse")) {
            self.count_statement()?;
        }
        match word {
            None | Some("proof") => self.within(BRACES, Self::expr),
            Some("if") => {
                self.atomic()?;
                self.then("then", Self::expr)?;
                self.then("else", Self::expr)
            }
            Some("case") => self.case(),
            Some("parse") => {
                self.atomic()?;
                self.then("as", Self::ty)?;
                self.node(Kind::Binders, |p| p.within(PARENS, |p| p.separated(",", Self::binder)))?;
                self.then("in", Self::expr)?;
                // `otherwise =>` is the last arm of an enclosing `case`.
                if self.at("otherwise") && !self.beyond("otherwise".len()).starts_with("=>") {
                    self.then("otherwise", Self::expr)?;
                }
                Ok(())
            }
            Some("output") => {
                self.atomic()?;
                self.after("to", |p| if p.eat("endpoint") { p.within(PARENS, Self::locality) } else { p.ident() })
            }
            Some("call") => {
                self.indexed_path()?;
                self.arguments()
            }
            Some("get_counter" | "inc_counter") => self.indexed_path(),
            Some("lookup") => self.tuple(&[Self::path, Self::atomic]),
            Some("write") => self.tuple(&[Self::path, Self::atomic, Self::atomic]),
            Some("pack") => {
                self.within(ANGLES, Self::ident)?;
                self.within(PARENS, Self::expr)
            }
            Some("forall") => {
                self.quantified()?;
                let binders = self.nodes.last().map_or(0, |quantified| quantified.all(Kind::Binder).count());
                (1..binders).try_for_each(|_| self.count_statement())?;
                self.condition("assuming")?;
                self.within(BRACES, Self::expr)
            }
            Some("assert" | "assume") => self.prop(),
            Some("debug") => self.debug(),
            Some(_) => Ok(()),
        }
    }

    fn case(&mut self) -> Parsed {
        self.expr()?;
        let annotated = self.at("as");
        self.after("as", Self::ty)?;
        self.within(BRACES, |p| {
            loop {
                p.node(Kind::Arm, |p| {
                    p.then("|", Self::ident)?;
                    p.optional_binder()?;
                    p.then("=>", Self::expr)
                })?;
                if !p.at("|") {
                    break;
                }
            }
            if !annotated {
                return Ok(());
            }
            p.node(Kind::Arm, |p| {
                p.expect("otherwise")?;
                p.then("=>", Self::expr)
            })
        })
    }

    fn operation(&mut self) -> Parsed {
        match self.eat_any(OPERATIONS) {
            Some("st_aead_enc") => self.within(ANGLES, |p| {
                p.indexed_path()?;
                p.after(",", Self::pattern)
            }),
            Some("kdf") => self.within(ANGLES, |p| {
                p.selectors(Self::selector)?;
                p.selectors(|p| if p.at("odh") { p.odh_hint() } else { p.selector() })?;
                p.slice()
            }),
            Some("cross_dh_lemma") => self.within(ANGLES, Self::name_expr),
            _ => Ok(()),
        }?;
        self.arguments()
    }

    fn selectors(&mut self, selector: fn(&mut Self) -> Parsed) -> Parsed {
        if !self.at(";") {
            self.separated(",", selector)?;
        }
        self.expect(";")
    }

    fn selector(&mut self) -> Parsed {
        self.node(Kind::Selector, |p| {
            p.nat()?;
            p.flat_indices(Self::ident)
        })
    }

    fn odh_hint(&mut self) -> Parsed {
        self.node(Kind::Selector, |p| {
            p.then("odh", Self::ident)?;
            p.indices(Self::ident)?;
            p.within(SQUARE, Self::selector)
        })
    }

    fn debug(&mut self) -> Parsed {
        match self.eat_any(DEBUG_WORDS) {
            Some("printTyOf" | "resolveANF") => self.within(PARENS, Self::atomic),
            Some("hasType") => self.tuple(&[Self::atomic, Self::ty]),
            Some("checkStructMatches") => self.within(PARENS, Self::application),
            Some("printTy") => self.within(PARENS, Self::ty),
            Some("printLabel") => self.within(PARENS, Self::label),
            Some("printExpr") => self.within(PARENS, Self::expr),
            Some("decideProp") => self.within(PARENS, Self::prop),
            Some("printTyContext") => self.after("noanf", |_| Ok(())),
            Some(_) => Ok(()),
            None if self.at("\"") => self.text(),
            None => self.fail(Expected::Other("a string or a command, such as `printTyOf(x)`")),
        }
    }
}
