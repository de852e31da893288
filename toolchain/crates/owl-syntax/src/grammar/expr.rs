//! Expressions.

use owl_diagnostics::{Code, Diagnostic};

use super::primitives::Place;
use super::{ANGLES, BRACES, PARENS, SQUARE};
use crate::Kind;
use crate::ast::{
    DebugCommandTag, LemmaTag, OperationTag, PrefixTag, Quantified, SelectorTag, SideTag, StepTag,
    Tag, View,
};
use crate::parser::{Expected, Failed, Parsed, Parser};

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed {
        self.node(Kind::Expr, |p| {
            loop {
                if let Some(tag) = p.peek_prefix() {
                    p.prefix(tag)?;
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

    pub(crate) fn peek_prefix(&self) -> Option<PrefixTag> {
        self.peek().or_else(|| self.at_binding_operation().then_some(PrefixTag::Operation))
    }

    pub(crate) fn prefix(&mut self, tag: PrefixTag) -> Parsed {
        use PrefixTag::*;
        self.count_statement()?;
        self.form(tag, |p| {
            match tag {
                Let if !p.becomes_at("ghost", LetGhost) => p.bindings(),
                Let | LetGhost => {
                    p.binder()?;
                    p.then("=", Self::atomic)
                }
                Guard | OpenTypeOf => p.atomic(),
                Input => {
                    p.binder()?;
                    p.after(",", Self::binder)
                }
                Operation => {
                    p.primitive(Place::Prefix, Self::binder)?;
                    p.then(",", Self::binder)?;
                    p.then("<-", |p| p.separated(",", Self::atomic))
                }
                Unpack => {
                    p.binder()?;
                    p.then(",", Self::binder)?;
                    p.then("=", Self::atomic)
                }
                ChooseIndex | ChooseBytes => {
                    p.binder()?;
                    p.then("|", Self::prop)
                }
                PropCase => p.split(Self::prop),
                CorrCase | CorrCaseNameOf => p.split(|p| {
                    if p.becomes_at("nameOf", CorrCaseNameOf) {
                        p.within(PARENS, Self::atomic)
                    } else {
                        p.name_expr()
                    }
                }),
                FalseElim => p.condition("when"),
                SetOption => p.solver_option(),
            }?;
            p.expect("in")
        })
    }

    fn split(&mut self, subject: fn(&mut Self) -> Parsed) -> Parsed {
        self.attribute()?;
        subject(self)?;
        self.condition("when")
    }

    fn bindings(&mut self) -> Parsed {
        let (start, mut binders, mut values) = (self.cursor.next, 0, 0);
        self.separated(",", |p| {
            binders += 1;
            if binders > 1 {
                p.count_statement()?;
            }
            p.node(Kind::Binding, |p| {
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
            let message = format!(
                "this `let` needs as many values as variables: it has {values} for {binders}"
            );
            let help = "Owl has no tuples; take a struct apart with `parse value as S(x, y) in`";
            self.diagnostics.push(Diagnostic::error(Code::Syntax, span, message).with_help(help));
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
            if p.eat_any_word::<SideTag>() {
                Ok(())
            } else {
                p.fail(Expected::Other("`assume true]` or `assume false]`"))
            }
        })
    }

    pub(super) fn condition(&mut self, word: &'static str) -> Parsed {
        if self.at(word) {
            self.node(Kind::Condition, |p| p.then(word, Self::prop))
        } else {
            Ok(())
        }
    }

    pub(crate) fn step(&mut self) -> Parsed {
        let mark = self.mark();
        if self.at("(") && !self.at("()") {
            self.step_form(StepTag::Group)?;
            if !self.at_atomic_operator() {
                return Ok(());
            }
            // The parentheses held an operand, as in `(a ++ b) ++ c`.
            self.rewind(mark);
        } else if let Some(tag) = self.peek() {
            return self.step_form(tag);
        } else if let Some(tag) = self.peek() {
            return self.operation(tag);
        } else if self.at_primitive(Place::Step) {
            return self.operation(OperationTag::Plain);
        } else if let Some(tag) = self.peek() {
            return self.lemma(tag);
        } else if self.at("debug") {
            return self.node(DebugCommandTag::Text, |p| p.then("debug", Self::debug_command));
        }
        let start = self.cursor.next;
        self.atomic().or_else(|failed| {
            if self.cursor.next == start { self.fail(Expected::Expression) } else { Err(failed) }
        })
    }

    fn step_form(&mut self, tag: StepTag) -> Parsed {
        use StepTag::*;
        self.form(tag, |p| match tag {
            Group => p.within(PARENS, Self::expr),
            Block | Proof => p.within(BRACES, Self::expr),
            If => {
                p.count_statement()?;
                p.atomic()?;
                p.then("then", Self::expr)?;
                p.then("else", Self::expr)
            }
            Case => p.case(),
            Parse => p.parse(),
            Output => {
                p.atomic()?;
                p.after("to", |p| {
                    if p.eat("endpoint") { p.within(PARENS, Self::locality) } else { p.ident() }
                })
            }
            Call => {
                p.indexed_path()?;
                p.arguments()
            }
            GetCounter | IncCounter => p.indexed_path(),
            Lookup => p.tuple(&[Self::path, Self::atomic]),
            Write => p.tuple(&[Self::path, Self::atomic, Self::atomic]),
            Pack => {
                if p.at("<") {
                    p.within(ANGLES, Self::ident)?;
                }
                p.within(PARENS, Self::expr)
            }
            Forall => {
                p.quantified()?;
                let variables = p
                    .nodes
                    .last()
                    .and_then(Quantified::cast)
                    .map_or(0, |list| list.variables().count());
                (1..variables).try_for_each(|_| p.count_statement())?;
                p.condition("assuming")?;
                p.within(BRACES, Self::expr)
            }
            Assert | Assume => p.prop(),
            Admit => Ok(()),
        })
    }

    fn parse(&mut self) -> Parsed {
        self.count_statement()?;
        self.atomic()?;
        self.then("as", Self::parsed_type)?;
        self.node(Kind::Binders, |p| p.within(PARENS, |p| p.separated(",", Self::binder)))?;
        self.then("in", Self::expr)?;
        // `otherwise =>` is the last arm of an enclosing `case`.
        if self.at("otherwise") && !self.beyond("otherwise".len()).starts_with("=>") {
            self.then("otherwise", Self::expr)?;
        }
        Ok(())
    }

    fn case(&mut self) -> Parsed {
        self.count_statement()?;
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
            p.node(Kind::OtherwiseArm, |p| {
                p.expect("otherwise")?;
                p.then("=>", Self::expr)
            })
        })
    }

    fn operation(&mut self, tag: OperationTag) -> Parsed {
        use OperationTag::*;
        self.form(tag, |p| {
            match tag {
                Plain => p.primitive(Place::Step, |_| Ok(())),
                AeadEnc => p.within(ANGLES, |p| {
                    p.indexed_path()?;
                    p.after(",", Self::pattern)
                }),
                Kdf => p.within(ANGLES, |p| {
                    if p.at(";") || p.at_digit() {
                        p.selectors(|p| p.selector(SelectorTag::Case))?;
                        p.selectors(|p| p.selector(p.peek().unwrap_or(SelectorTag::Case)))?;
                    }
                    p.slice()
                }),
            }?;
            p.arguments()
        })
    }

    fn lemma(&mut self, tag: LemmaTag) -> Parsed {
        use LemmaTag::*;
        self.form(tag, |p| {
            match tag {
                Crh | KdfInjective | IsConstant | DisjointNotEqual => Ok(()),
                CrossDh => p.within(ANGLES, Self::name_expr),
            }?;
            p.arguments()
        })
    }

    fn selectors(&mut self, selector: fn(&mut Self) -> Parsed) -> Parsed {
        if !self.at(";") {
            self.separated(",", selector)?;
        }
        self.expect(";")
    }

    fn selector(&mut self, tag: SelectorTag) -> Parsed {
        self.form(tag, |p| match tag {
            SelectorTag::Case => {
                p.nat()?;
                p.flat_indices(Self::USED)
            }
            SelectorTag::Odh => {
                p.ident()?;
                p.indices(Self::USED)?;
                p.within(SQUARE, |p| p.selector(SelectorTag::Case))
            }
        })
    }

    fn debug_command(&mut self) -> Parsed {
        use DebugCommandTag::*;
        let tag = self.peek().unwrap_or(Text);
        self.eat_any(tag.keywords());
        self.becomes(tag);
        match tag {
            Text if self.at("\"") => self.text(),
            Text => self.fail(Expected::Other("a string or a command, such as `printTyOf(x)`")),
            TypeOf => self.within(PARENS, Self::atomic),
            HasType => self.tuple(&[Self::atomic, Self::ty]),
            StructMatches => self.within(PARENS, Self::application),
            Type => self.within(PARENS, Self::ty),
            Label => self.within(PARENS, Self::label),
            Expr => self.within(PARENS, Self::expr),
            Decide => self.within(PARENS, Self::prop),
            Context | PathCondition | Modules => Ok(()),
        }
    }
}
