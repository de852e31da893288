//! Keys that protect secrets of their own, as a KEM's key protects its shared secrets.
//!
//! Such a key is sugar for two base names:
//!
//! ```text
//! name sk<j> : kemkey nt @ a        name KEMName<sk<j>, i> : nt
//!                                   name sk<j> : key for (exists i. Name(KEMName<sk<j>, i>)) @ a
//! ```
//!
//! So no later stage has a rule of its own for a secret. Like any base name it is random, differs
//! from every other name, and gives away what it protects. No locality holds it, so no code can
//! `get` it. And like any payload it falls with its key, and counts in the search for key cycles.

use owl_diagnostics::Code;
use owl_syntax::Node;
use owl_syntax::ast::{self, NameExprForm, NameTypeForm};

use super::locals::VarSort;
use super::member::{Facts, Form, counts};
use super::outline::Outline;
use super::scope::{Namespace, Target};
use super::{NO_MEMBER, Resolver};
use crate::ir::{
    Atomic, AtomicKind, DeclKind, Indices, KeyKind, Keyword, MemberId, NameBody, NameExpr,
    NameKind, NameType, NameTypeKind, Type, TypeKind,
};

impl Resolver<'_> {
    /// Declares the secrets of the key `ident`. Gives the key's name type, and their member.
    pub(super) fn declare_secrets(
        &mut self,
        node: ast::Decl,
        ident: ast::Ident,
        of_key: &Indices,
        kind: KeyKind,
        secret: NameType,
    ) -> (NameType, MemberId) {
        let (span, mut indices) = (secret.span, of_key.clone());
        let is_free = |word: &String| self.locals.vars.iter().all(|var| var.name != *word);
        let spelling = (0..).map(|primes| format!("i{}", "'".repeat(primes))).find(is_free);
        let number = self.hidden(span);
        self.locals.vars[number.0 as usize].name = spelling.expect("only so many are taken");
        indices.sessions.push(number);

        let id =
            self.new_member(&ident, Facts::new(Form::BaseName, counts(&indices), 0), "".into());
        let (word, member) =
            (kind.description().secrets.unwrap_or_default(), &mut self.members[id.0 as usize]);
        // No identifier is spelled so. A module type finds the member by it.
        let entry = format!("{word}<{}>", member.name);
        (member.name, member.path) = (entry.clone(), format!("{word}<{}>", member.path));
        if self.body(self.current()).get(Namespace::Name, &entry).is_none() {
            self.enter(Namespace::Name, &entry, &ident, Target::Member(id));
        }
        let body = NameBody::Base { ty: secret, localities: Vec::new() };
        let declaration = DeclKind::Name { id, indices: indices.clone(), body };
        let facts = &mut self.facts[id.0 as usize];
        (facts.outline, facts.height) = (Outline::of(&declaration), node.height as usize);
        let vars = self.locals.vars.clone();
        self.emit(&node, declaration);
        self.locals.vars = vars;

        let name = NameExpr { span, kind: NameKind::Declared { id, indices, args: Vec::new() } };
        let one = Type { span, kind: Box::new(TypeKind::Name(name)) };
        let any = Type { span, kind: Box::new(TypeKind::Exists(number, one)) };
        (NameType { span, kind: NameTypeKind::Key(kind, any) }, id)
    }

    /// The name type of a key's secrets.
    pub(super) fn secret_type(&mut self, node: ast::NameType) -> NameType {
        let ty = self.name_type(node);
        self.keyword_of(&ty).into_iter().for_each(|keyword| self.require_uniform(&node, keyword));
        ty
    }

    /// A secret, like a KDF's output, is only as good as random bytes.
    pub(super) fn require_uniform(&mut self, node: &Node, keyword: Keyword) {
        if keyword.description().row_kind.is_none() {
            let message = format!(
                "this name is made of uniformly random bytes, so it cannot be a `{}` name",
                keyword.spelling()
            );
            self.error(Code::WrongKeyKind, node, message);
        }
    }

    /// `None` if it names a name type that is unknown.
    pub(super) fn keyword_of(&self, ty: &NameType) -> Option<Keyword> {
        Some(match ty.kind {
            NameTypeKind::Dh => Keyword::Dh,
            NameTypeKind::Nonce(_) => Keyword::Nonce,
            NameTypeKind::Key(kind, _) => Keyword::Key(kind),
            NameTypeKind::Aead { .. } => Keyword::Aead,
            NameTypeKind::Kdf(_) => Keyword::Kdf,
            NameTypeKind::DualKdf(_) => Keyword::DualKdf,
            NameTypeKind::Named { id, .. } => self.facts(id)?.keyword?,
        })
    }

    /// The kind of key, if `ty` names a `nametype` for a key of secrets. In the resolved program,
    /// such a `nametype` stands for the name type of the secrets.
    pub(super) fn key_of_secrets(&self, ty: &NameType) -> Option<KeyKind> {
        let Keyword::Key(kind) = self.keyword_of(ty)? else { return None };
        kind.description().secrets.map(|_| kind)
    }

    /// `word<key, index>`
    pub(super) fn secret_name(
        &mut self,
        word: ast::KeyWord,
        key: ast::NameExpr,
        index: ast::Ident,
    ) -> NameKind {
        if let Some(own) = self.own_name(word, key, index) {
            return own;
        }
        let errors = self.errors;
        let name = self.ghostly(|r| r.name_expr(key));
        let number = self.variable(VarSort::Index, index);
        let found = if errors == self.errors { self.secrets_of(word.row, &name) } else { None };
        if found.is_none() && errors == self.errors {
            let message = format!(
                "`{}` needs a name that is declared as `{}`, and `{}` is not one here",
                self.text(&word),
                word.row.description().name.spelling,
                self.text(&key)
            );
            self.error(Code::WrongKeyKind, &key, message);
        }
        let (id, mut indices) = found.unwrap_or((NO_MEMBER, Indices::default()));
        indices.sessions.push(number);
        NameKind::Declared { id, indices, args: Vec::new() }
    }

    /// The member for the secrets of `key`, and the key's indices, once abbreviations are expanded.
    fn secrets_of(&self, kind: KeyKind, key: &NameExpr) -> Option<(MemberId, Indices)> {
        let NameKind::Declared { id, indices, .. } = &key.kind else { return None };
        let (mut facts, mut sessions) = (self.facts(*id)?, Vec::from_iter(indices.all()));
        while let Some((target, taken)) = &facts.abbreviates {
            sessions = taken.iter().map(|&at| sessions.get(at).copied()).collect::<Option<_>>()?;
            facts = self.facts(*target)?;
        }
        let (_, secrets) = facts.secrets.filter(|&(own, _)| own == kind)?;
        let parties = sessions.split_off(facts.indices.0.min(sessions.len()));
        Some((secrets, Indices { sessions, parties }))
    }
}

/// The texts that the parser cannot tell from a use of the program's own member. If the program
/// declares the word, they are that.
impl Resolver<'_> {
    fn own_member(&mut self, namespace: Namespace, word: &Node) -> MemberId {
        let Some(Target::Member(id)) = self.lookup(None, namespace, word) else { return NO_MEMBER };
        self.check_runnable(word, id);
        id
    }

    /// `word<i, j>`, as a name with two indices.
    fn own_name(
        &mut self,
        word: ast::KeyWord,
        first: ast::NameExpr,
        second: ast::Ident,
    ) -> Option<NameKind> {
        let NameExprForm::Declared { path, indices: None, args: None } = first.form() else {
            return None;
        };
        let first = path.as_ident().filter(|_| self.is_declared(Namespace::Name, &word))?;
        let id = self.own_member(Namespace::Name, &word);
        let sessions = [first, second].map(|index| self.variable(VarSort::Index, index)).into();
        let indices = Indices { sessions, parties: Vec::new() };
        self.check_indices(&word, id, &indices);
        self.check_arguments(&word, id, 0);
        Some(NameKind::Declared { id, indices, args: Vec::new() })
    }

    /// `word(x)` or `word(f(x))`, as a name type with one argument.
    pub(super) fn own_name_type(
        &mut self,
        word: ast::KeyWord,
        rest: ast::NameType,
    ) -> Option<NameTypeKind> {
        let NameTypeForm::Group { inner } = rest.form() else { return None };
        if !self.is_declared(Namespace::NameType, &word) {
            return None;
        }
        let args = vec![self.as_atomic(inner)?];
        let id = self.own_member(Namespace::NameType, &word);
        self.check_indices(&word, id, &Indices::default());
        self.check_arguments(&word, id, args.len());
        Some(self.named_name_type(&word, id, Indices::default(), args))
    }

    fn as_atomic(&mut self, node: ast::NameType) -> Option<Atomic> {
        if let NameTypeForm::Group { inner } = node.form() {
            return self.as_atomic(inner);
        }
        let NameTypeForm::Named { path, indices: None, args } = node.form() else { return None };
        let kind = match args {
            Some(args) => self.application(path, None, args),
            None => AtomicKind::Var(self.variable(VarSort::Value, path.as_ident()?)),
        };
        Some(self.atomic_of(self.span(&node), kind))
    }
}
