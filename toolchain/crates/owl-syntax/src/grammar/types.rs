//! Types, names and name types.

use super::{ANGLES, BARS, BRACES, PARENS, SQUARE};
use crate::Kind;
use crate::parser::{Expected, Failed, Parsed, Parser};

const TYPE_WORDS: [&str; 13] =
    ["Unit", "Ghost", "Bool", "Data", "Const", "Option", "Lemma", "Name", "SecName", "PubName", "if", "sec", "exists"];
const NAME_TYPE_WORDS: [&str; 8] = ["DH", "enckey", "mackey", "pkekey", "sigkey", "st_aead", "kdf", "dualkdf"];

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed {
        // No valid type is followed by a colon, so a refinement needs no trial.
        if self.at_identifier() && !self.at("Bool") && self.beyond(self.word().len()).starts_with(':') {
            return self.node(Kind::Refinement, |p| {
                p.binder()?;
                p.then(":", Self::ty)?;
                p.within(BRACES, Self::prop)
            });
        }
        self.node(Kind::Type, |p| match p.eat_any(&TYPE_WORDS) {
            Some("Unit" | "Ghost") => Ok(()),
            Some("Bool") => p.within(ANGLES, Self::label),
            Some("Data") => p.data_type(),
            Some("Const") => p.within(PARENS, Self::hex),
            Some("Option") => p.ty(),
            Some("Lemma") => p.within(BRACES, Self::prop),
            Some("if") => {
                p.prop()?;
                p.then("then", Self::ty)?;
                p.then("else", Self::ty)
            }
            Some("sec") => {
                p.within(PARENS, Self::name_expr)?;
                p.then("?", Self::ty)
            }
            Some("exists") => {
                p.binder()?;
                p.then(".", Self::ty)
            }
            Some(_) => p.within(PARENS, Self::name_expr),
            None if p.at("(") => p.within(PARENS, Self::ty),
            None if !p.at_identifier() => p.fail(Expected::Other("a type")),
            None if p.trial("key type", Self::key_type)? => Ok(()),
            None => {
                p.path()?;
                p.params()
            }
        })
    }

    fn key_type(&mut self) -> Parsed {
        match self.eat_any(&["vk", "dhpk", "encpk", "shared_secret"]).ok_or(Failed)? {
            "shared_secret" => self.tuple(&[Self::name_expr, Self::name_expr]),
            _ => self.within(PARENS, Self::name_expr),
        }
    }

    fn data_type(&mut self) -> Parsed {
        let mut has_length_label = false;
        self.within(ANGLES, |p| {
            p.label()?;
            has_length_label = p.at(",");
            p.after(",", |p| p.within(BARS, Self::label))
        })?;
        if !has_length_label && self.at("|") {
            self.trial("length", |p| {
                p.within(BARS, Self::atomic)?;
                // In `| A Data<adv> | B | C`, the bars separate variants.
                if p.in_enum && p.at_identifier() { Err(Failed) } else { Ok(()) }
            })?;
        }
        Ok(())
    }

    pub(super) fn name_expr(&mut self) -> Parsed {
        self.node(Kind::NameExpr, |p| {
            if p.eat("KDF") {
                p.within(ANGLES, |p| {
                    p.slice()?;
                    p.then(";", Self::name_type)
                })?;
                return p.triple();
            }
            p.indexed_path()?;
            if p.at("[") {
                p.node(Kind::Args, |p| p.within(SQUARE, |p| p.separated(",", Self::atomic)))
            } else {
                Ok(())
            }
        })
    }

    pub(super) fn slice(&mut self) -> Parsed {
        self.node(Kind::Slice, |p| {
            p.separated("||", |p| {
                p.node(Kind::NameType, |p| match p.eat_any(&["kdfkey", "enckey", "mackey"]) {
                    Some(_) => Ok(()),
                    None if p.at("nonce") => p.nonce(),
                    None => p.fail(Expected::Other("`kdfkey`, `enckey`, `mackey` or `nonce`")),
                })
            })?;
            p.then(";", Self::nat)
        })
    }

    fn nonce(&mut self) -> Parsed {
        self.expect("nonce")?;
        if self.at("|") {
            self.trial("nonce length", |p| p.within(BARS, Self::ident))?;
        }
        Ok(())
    }

    pub(super) fn name_type(&mut self) -> Parsed {
        self.node(Kind::NameType, |p| match p.eat_any(&NAME_TYPE_WORDS) {
            Some("DH") => Ok(()),
            Some("kdf" | "dualkdf") => p.kdf_table(),
            Some("st_aead") => {
                p.ty()?;
                p.then("aad", Self::binder)?;
                p.optional_binder()?;
                p.then(".", Self::prop)?;
                p.then("nonce", Self::path)?;
                if p.at("pattern") { p.pattern() } else { Ok(()) }
            }
            Some(_) => p.ty(),
            None if p.at("nonce") => p.nonce(),
            None if p.at("(") => p.within(PARENS, Self::name_type),
            None if p.at_identifier() => {
                p.indexed_path()?;
                if p.at("(") { p.arguments() } else { Ok(()) }
            }
            None => p.fail(Expected::Other("a name type, such as `nonce`, `DH` or `enckey T`")),
        })
    }

    pub(super) fn pattern(&mut self) -> Parsed {
        self.node(Kind::Pattern, |p| {
            p.then("pattern", Self::binder)?;
            p.then(".", Self::atomic)
        })
    }

    pub(super) fn kdf_table(&mut self) -> Parsed {
        self.node(Kind::KdfTable, |p| {
            p.within(BRACES, |p| {
                p.binder()?;
                p.binder()?;
                p.optional_binder()?;
                p.then(".", |p| p.separated(",", Self::kdf_case))
            })
        })
    }

    fn kdf_case(&mut self) -> Parsed {
        self.node(Kind::KdfCase, |p| {
            p.flat_indices(Self::binder)?;
            p.prop()?;
            p.expect("->")?;
            if p.at(",") || p.at("}") {
                return Ok(());
            }
            p.separated("||", |p| {
                p.node(Kind::RowEntry, |p| {
                    p.eat_any(&["strict", "public"]);
                    p.name_type()
                })
            })
        })
    }
}
