//! Declarations and modules.

use super::{BRACES, PARENS, SQUARE};
use crate::parser::{Expected, Failed, Parsed, Parser};
use crate::{DECLARATION_WORDS, Kind};

impl Parser<'_> {
    /// Reads to the end of the file or of the module, recovering from errors.
    pub(crate) fn declarations(&mut self) {
        while !(self.at_end() || self.halted || self.in_module && self.at("}")) {
            let (mark, start) = (self.mark(), self.cursor.next);
            if self.node(Kind::Decl, Self::declaration).is_err() {
                self.recover(mark, start);
            }
            self.failure = None;
        }
    }

    fn declaration(&mut self) -> Parsed {
        let start = self.cursor.next;
        self.statements = 1;
        match self.eat_any(DECLARATION_WORDS) {
            None => self.fail(Expected::Declaration),
            Some("include") => self.text(),
            Some("set_option") => self.solver_option(),
            Some("corr") => self.corruption_rule(|p| {
                p.label()?;
                p.then("==>", Self::label)
            }),
            Some("corr_group") => self.corruption_rule(|p| p.separated(",", Self::label)),
            Some("module") => self.module_declaration(),
            Some(word) => {
                self.ident()?;
                self.member(word, start)
            }
        }
    }

    /// What follows the keyword and the identifier.
    fn member(&mut self, word: &str, start: usize) -> Parsed {
        match word {
            "name" | "nametype" | "odh" | "counter" | "def" => self.indices(Self::binder)?,
            "struct" | "enum" | "predicate" => self.flat_indices(Self::binder)?,
            _ => {}
        }
        match word {
            "locality" if self.eat(":") => self.nat(),
            "locality" => self.after("=", Self::path),
            "name" if self.eat(":") => {
                self.name_type()?;
                self.after("@", |p| p.separated(",", Self::locality))
            }
            "name" if self.at("[") => {
                self.value_binders()?;
                self.then("=", Self::name_expr)
            }
            "name" => self.after("=", Self::name_expr),
            "nametype" => {
                if self.at("(") {
                    self.parameters()?;
                }
                self.then("=", Self::name_type)
            }
            "odh" => {
                self.then(":", Self::name_expr)?;
                self.then(",", Self::name_expr)?;
                self.then("->", Self::kdf_table)
            }
            "counter" => self.then("@", Self::locality),
            "table" => {
                self.then(":", Self::ty)?;
                self.then("@", Self::locality)
            }
            "type" => self.after("=", Self::ty),
            "struct" => self.list(BRACES, Self::field),
            "enum" => {
                self.in_enum = true;
                let parsed = self.within(BRACES, Self::variants);
                self.in_enum = false;
                parsed
            }
            "func" if self.eat("arity") => self.nat(),
            "func" => {
                self.indices(Self::binder)?;
                self.parameters()?;
                self.then("=", Self::atomic)
            }
            "predicate" => {
                self.parameters()?;
                self.then("=", Self::prop)
            }
            _ if self.eat("@") => self.locality(),
            _ => {
                self.node(Kind::Signature, Self::signature)?;
                self.after("=", |p| p.body(start))
            }
        }
    }

    /// An error in a body leaves the def's signature usable.
    fn body(&mut self, def_start: usize) -> Parsed {
        let mark = self.mark();
        if self.expr().is_err() {
            self.recover(mark, def_start);
        }
        Ok(())
    }

    fn parameters(&mut self) -> Parsed {
        self.node(Kind::Binders, |p| p.list(PARENS, Self::binder))
    }

    fn value_binders(&mut self) -> Parsed {
        self.node(Kind::Binders, |p| p.within(SQUARE, |p| p.separated(",", Self::binder)))
    }

    fn corruption_rule(&mut self, labels: fn(&mut Self) -> Parsed) -> Parsed {
        self.flat_indices(Self::binder)?;
        let quantified = self.at("[")
            && self.trial("value binders", |p| {
                p.value_binders()?;
                labels(p)
            })?;
        if quantified { Ok(()) } else { labels(self) }
    }

    fn field(&mut self) -> Parsed {
        self.node(Kind::Field, |p| {
            p.binder()?;
            p.then(":", Self::ty)
        })
    }

    fn variants(&mut self) -> Parsed {
        loop {
            self.node(Kind::Variant, |p| {
                p.then("|", Self::ident)?;
                if p.at("|") || p.at("}") { Ok(()) } else { p.ty() }
            })?;
            if !self.at("|") {
                return Ok(());
            }
        }
    }

    fn signature(&mut self) -> Parsed {
        self.list(PARENS, Self::field)?;
        self.then("@", Self::locality)?;
        while self.eat("requires") {
            self.prop()?;
        }
        self.then(":", Self::ty)
    }

    fn module_declaration(&mut self) -> Parsed {
        self.eat("type");
        self.ident()?;
        if self.at("(") {
            self.within(PARENS, |p| p.separated(",", Self::module_param))?;
        }
        self.after(":", Self::module)?;
        self.then("=", Self::module)
    }

    fn module_param(&mut self) -> Parsed {
        self.node(Kind::ModuleParam, |p| {
            p.ident()?;
            p.then(":", Self::module)
        })
    }

    fn module(&mut self) -> Parsed {
        match self.at_any(&["(", "{", "functor"]) {
            Some("(") => self.node(Kind::Module, |p| p.within(PARENS, Self::module)),
            Some("{") => self.node(Kind::Module, |p| p.within(BRACES, Self::module_body)),
            Some(_) => self.node(Kind::Module, |p| {
                p.then("functor", |p| p.within(PARENS, Self::module_param))?;
                p.then("=>", Self::module)
            }),
            None if self.at_identifier() => self.node(Kind::ModulePath, |p| {
                p.path()?;
                if p.at("(") { p.within(PARENS, |p| p.separated(",", Self::path)) } else { Ok(()) }
            }),
            None => self.fail(Expected::Other("a module")),
        }
    }

    fn module_body(&mut self) -> Parsed {
        let outer = std::mem::replace(&mut self.in_module, true);
        self.declarations();
        self.in_module = outer;
        if self.halted { Err(Failed) } else { Ok(()) }
    }
}
