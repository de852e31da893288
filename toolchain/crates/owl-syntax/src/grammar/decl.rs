//! Declarations and modules.

use super::{BRACES, PARENS, SQUARE};
use crate::Kind;
use crate::ast::{DeclTag, ModuleTag};
use crate::parser::{Expected, Failed, Parsed, Parser};

impl Parser<'_> {
    /// Reads to the end of the file or of the module, recovering from errors.
    pub(crate) fn declarations(&mut self) {
        while !(self.at_end() || self.halted || self.in_module && self.at("}")) {
            let (mark, start) = (self.mark(), self.cursor.next);
            if self.declaration().is_err() {
                self.recover(mark, start);
            }
            self.failure = None;
        }
    }

    fn declaration(&mut self) -> Parsed {
        use DeclTag::*;
        let start = self.cursor.next;
        self.statements = 1;
        let Some(tag) = self.peek() else { return self.fail(Expected::Declaration) };
        self.form(tag, |p| match tag {
            Include => p.text(),
            SetOption => p.solver_option(),
            Corr => p.corruption_rule(|p| {
                p.label()?;
                p.then("==>", Self::label)
            }),
            CorrGroup => p.corruption_rule(|p| p.separated(",", Self::label)),
            Module | ModuleType => p.module_declaration(),
            Locality | LocalityAlias => {
                p.ident()?;
                if p.becomes_at("=", LocalityAlias) { p.path() } else { p.after(":", Self::nat) }
            }
            AbstractName | BaseName | NameAbbreviation => p.name_declaration(),
            NameType => {
                p.head()?;
                if p.at("(") {
                    p.parameters()?;
                }
                p.then("=", Self::name_type)
            }
            Odh => {
                p.head()?;
                p.then(":", Self::name_expr)?;
                p.then(",", Self::name_expr)?;
                p.then("->", Self::kdf_table)
            }
            Counter => {
                p.head()?;
                p.then("@", Self::locality)
            }
            Table => {
                p.ident()?;
                p.then(":", Self::ty)?;
                p.then("@", Self::locality)
            }
            Type => {
                p.ident()?;
                if !p.at("<") {
                    return p.after("=", Self::ty);
                }
                // An abstract type has no indices.
                p.flat_indices(Self::BOUND)?;
                p.then("=", Self::ty)
            }
            Struct => {
                p.flat_head()?;
                p.list(BRACES, Self::field)
            }
            Enum => {
                p.flat_head()?;
                p.in_enum = true;
                let parsed = p.within(BRACES, Self::variants);
                p.in_enum = false;
                parsed
            }
            Func | UninterpretedFunc => p.func(),
            Predicate => {
                p.flat_head()?;
                p.parameters()?;
                p.then("=", Self::prop)
            }
            Goal => {
                p.head()?;
                p.then(":", Self::goal)
            }
            Def | DefHeader => p.def(start),
        })
    }

    /// `x<i@n>`
    fn head(&mut self) -> Parsed {
        self.ident()?;
        self.indices(Self::BOUND)
    }

    /// `x<i, n>`
    fn flat_head(&mut self) -> Parsed {
        self.ident()?;
        self.flat_indices(Self::BOUND)
    }

    fn name_declaration(&mut self) -> Parsed {
        self.head()?;
        if self.becomes_at(":", DeclTag::BaseName) {
            self.name_type()?;
            return self.after("@", |p| p.separated(",", Self::locality));
        }
        if self.at("[") {
            self.value_binders()?;
        } else if !self.at("=") {
            return Ok(());
        }
        self.becomes(DeclTag::NameAbbreviation);
        self.then("=", Self::name_expr)
    }

    fn func(&mut self) -> Parsed {
        self.ident()?;
        if self.becomes_at("arity", DeclTag::UninterpretedFunc) {
            return self.nat();
        }
        self.indices(Self::BOUND)?;
        self.parameters()?;
        self.then("=", Self::atomic)
    }

    fn def(&mut self, start: usize) -> Parsed {
        self.head()?;
        if self.becomes_at("@", DeclTag::DefHeader) {
            return self.locality();
        }
        self.node(Kind::Signature, Self::signature)?;
        self.after("=", |p| p.body(start))
    }

    /// An error in a body leaves the def's signature usable.
    fn body(&mut self, def_start: usize) -> Parsed {
        let mark = self.mark();
        if self.expr().is_err() {
            self.recover(mark, def_start);
        }
        Ok(())
    }

    pub(super) fn parameters(&mut self) -> Parsed {
        self.node(Kind::Binders, |p| p.list(PARENS, Self::binder))
    }

    fn value_binders(&mut self) -> Parsed {
        self.node(Kind::Binders, |p| p.within(SQUARE, |p| p.separated(",", Self::binder)))
    }

    fn corruption_rule(&mut self, labels: fn(&mut Self) -> Parsed) -> Parsed {
        self.flat_indices(Self::BOUND)?;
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
        self.becomes_at("type", DeclTag::ModuleType);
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
        use ModuleTag::*;
        let Some(tag) = self.peek().or_else(|| self.at_identifier().then_some(Named)) else {
            return self.fail(Expected::Other("a module"));
        };
        self.form(tag, |p| match tag {
            Group => p.within(PARENS, Self::module),
            Braces => p.within(BRACES, Self::module_body),
            Functor => {
                p.within(PARENS, Self::module_param)?;
                p.then("=>", Self::module)
            }
            Named => {
                p.path()?;
                if p.at("(") { p.within(PARENS, |p| p.separated(",", Self::path)) } else { Ok(()) }
            }
        })
    }

    fn module_body(&mut self) -> Parsed {
        let outer = std::mem::replace(&mut self.in_module, true);
        self.declarations();
        self.in_module = outer;
        if self.halted { Err(Failed) } else { Ok(()) }
    }
}
