//! Types, names and name types.

use super::primitives::Place;
use super::{ANGLES, BARS, BRACES, PARENS, SQUARE};
use crate::ast::{NameExprTag, NameTypeTag, RowKindTag, StrictnessTag, TypeTag};
use crate::parser::{Expected, Failed, Parsed, Parser};
use crate::{DECLARATION_WORDS, Kind, lexical};

/// A name type may be called `goal`, so that word starts a declaration only before `name :` or
/// `name<`.
fn starts_declaration(text: &str) -> bool {
    fn after_word(text: &str) -> &str {
        &text[lexical::skip_layout(text, lexical::word(text).len())..]
    }
    match lexical::word(text) {
        "goal" => {
            let name = after_word(text);
            lexical::is_identifier(lexical::word(name)) && after_word(name).starts_with([':', '<'])
        }
        word => DECLARATION_WORDS.contains(&word),
    }
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed {
        use TypeTag::{Named, PublicKey, Refined, SharedSecret};
        // No valid type is followed by a colon, so a refinement needs no trial.
        if self.at_identifier()
            && !self.at("Bool")
            && self.beyond(self.word().len()).starts_with(':')
        {
            return self.type_form(Refined);
        }
        let tag =
            self.peek().unwrap_or(if self.at_primitive(Place::Type) { PublicKey } else { Named });
        // A program may call its own type by one of these words.
        if matches!(tag, PublicKey | SharedSecret) {
            return if self.trial("key type", |p| p.type_form(tag))? {
                Ok(())
            } else {
                self.type_form(Named)
            };
        }
        self.type_form(tag)
    }

    /// In `parse a as vk(x)`, the parentheses hold the fields of a struct called `vk`.
    pub(super) fn parsed_type(&mut self) -> Parsed {
        if self.at_primitive(Place::Type) { self.type_form(TypeTag::Named) } else { self.ty() }
    }

    fn type_form(&mut self, tag: TypeTag) -> Parsed {
        use TypeTag::*;
        self.form(tag, |p| match tag {
            Group => p.within(PARENS, Self::ty),
            Unit | Ghost => Ok(()),
            Bool => p.within(ANGLES, Self::label),
            Data | Sized => p.data_type(),
            Const => p.within(PARENS, Self::hex),
            Option => p.ty(),
            Lemma => p.within(BRACES, Self::prop),
            Name | SecName | PubName => p.within(PARENS, Self::name_expr),
            PublicKey => p.primitive(Place::Type, |p| p.within(PARENS, Self::name_expr)),
            SharedSecret => p.tuple(&[Self::name_expr, Self::name_expr]),
            If => {
                p.prop()?;
                p.then("then", Self::ty)?;
                p.then("else", Self::ty)
            }
            IfSecret => {
                p.within(PARENS, Self::name_expr)?;
                p.then("?", Self::ty)
            }
            Exists => {
                p.binder()?;
                p.then(".", Self::ty)
            }
            Refined => {
                p.binder()?;
                p.then(":", Self::ty)?;
                p.within(BRACES, Self::prop)
            }
            Named if !p.at_identifier() => p.fail(Expected::Other("a type")),
            Named => {
                p.path()?;
                p.params()
            }
        })
    }

    fn data_type(&mut self) -> Parsed {
        let mut has_length_label = false;
        self.within(ANGLES, |p| {
            p.label()?;
            has_length_label = p.at(",");
            p.after(",", |p| p.within(BARS, Self::label))
        })?;
        let length = |p: &mut Self| {
            p.within(BARS, Self::atomic)?;
            // In `| A Data<adv> | B | C`, the bars separate variants.
            if p.in_enum && p.at_identifier() { Err(Failed) } else { Ok(()) }
        };
        if !has_length_label && self.at("|") && self.trial("length", length)? {
            self.becomes(TypeTag::Sized);
        }
        Ok(())
    }

    pub(super) fn name_expr(&mut self) -> Parsed {
        // A program may call its own name by this word. The resolver settles what is left open.
        let secret = |p: &mut Self| {
            p.name_form(NameExprTag::Secret)?;
            if p.at("[") { Err(Failed) } else { Ok(()) }
        };
        if self.at_primitive(Place::Name) && self.trial("secret", secret)? {
            return Ok(());
        }
        self.name_form(self.peek().unwrap_or(NameExprTag::Declared))
    }

    fn name_form(&mut self, tag: NameExprTag) -> Parsed {
        use NameExprTag::*;
        self.form(tag, |p| match tag {
            Secret => p.primitive(Place::Name, |p| {
                p.within(ANGLES, |p| {
                    p.name_expr()?;
                    p.then(",", Self::ident)
                })
            }),
            Derived => {
                p.within(ANGLES, |p| {
                    p.slice()?;
                    p.then(";", Self::name_type)
                })?;
                p.triple()
            }
            Declared => {
                p.indexed_path()?;
                let args = |p: &mut Self| p.within(SQUARE, |p| p.separated(",", Self::atomic));
                if p.at("[") { p.node(Kind::Args, args) } else { Ok(()) }
            }
        })
    }

    pub(super) fn slice(&mut self) -> Parsed {
        self.node(Kind::Slice, |p| {
            p.separated("||", Self::row_kind)?;
            p.then(";", Self::nat)
        })
    }

    fn row_kind(&mut self) -> Parsed {
        use RowKindTag::*;
        let Some(tag) = self.peek() else {
            return self.node(Nonce, |p| {
                p.fail(Expected::Other("`kdfkey`, `enckey`, `mackey` or `nonce`"))
            });
        };
        self.form(tag, |p| match tag {
            KdfKey | EncKey | MacKey => Ok(()),
            Nonce => p.nonce_length(),
        })
    }

    fn nonce_length(&mut self) -> Parsed {
        if self.at("|") {
            self.trial("nonce length", |p| p.within(BARS, Self::ident))?;
        }
        Ok(())
    }

    pub(super) fn name_type(&mut self) -> Parsed {
        use NameTypeTag::{Key, KeyOfSecrets, Named};
        if !self.at_key_of_secrets() {
            let other = if self.at_primitive(Place::NameType) { Key } else { Named };
            return self.name_type_form(self.peek().unwrap_or(other));
        }
        // A program may call its own name type by this word. The resolver settles the rest.
        let after = self.beyond(self.word().len());
        let next = lexical::word(after);
        if after.starts_with('(') && self.trial("key", |p| p.name_type_form(KeyOfSecrets))? {
            Ok(())
        } else if next.is_empty() || starts_declaration(after) {
            self.name_type_form(Named)
        } else {
            self.name_type_form(KeyOfSecrets)
        }
    }

    fn name_type_form(&mut self, tag: NameTypeTag) -> Parsed {
        use NameTypeTag::*;
        self.form(tag, |p| match tag {
            KeyOfSecrets => p.primitive(Place::NameType, Self::name_type),
            Group => p.within(PARENS, Self::name_type),
            Dh => Ok(()),
            Nonce => p.nonce_length(),
            Key => p.primitive(Place::NameType, Self::ty),
            Kdf | DualKdf => p.kdf_table(),
            Aead => {
                p.ty()?;
                p.then("aad", Self::binder)?;
                p.optional_binder()?;
                p.then(".", Self::prop)?;
                p.then("nonce", Self::path)?;
                if p.at("pattern") { p.pattern() } else { Ok(()) }
            }
            Named if !p.at_identifier() => {
                p.fail(Expected::Other("a name type, such as `nonce`, `DH` or `enckey T`"))
            }
            Named => {
                p.indexed_path()?;
                if p.at("(") { p.arguments() } else { Ok(()) }
            }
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
            p.flat_indices(Self::BOUND)?;
            p.prop()?;
            p.expect("->")?;
            if p.at(",") || p.at("}") {
                return Ok(());
            }
            p.separated("||", |p| {
                p.node(Kind::RowEntry, |p| {
                    p.eat_any_word::<StrictnessTag>();
                    p.name_type()
                })
            })
        })
    }
}
