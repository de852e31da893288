//! What a program declares, as the search and the replay both need it.

mod corruption;
mod formats;
mod labels;

use std::cell::OnceCell;

pub use corruption::Corruption;
pub use formats::Format;
use owl_layout::Size;
use owl_resolve::ir::{
    Decl, DeclKind, Def, Expr, ExprKind, Field, Goal, Indices, Keyword, LengthConstant, MemberId,
    NameBody, NameType, NameTypeKind, Operation, PlainOperation, Program, Variant, descendants,
};

use crate::plan::{Index, Name};

/// The length of what an uninterpreted `func` gives in a replay.
pub const UNINTERPRETED_LENGTH: u64 = 32;
/// The length of the cipher's nonce. A shorter one gets zeros in front.
pub const AEAD_NONCE_LENGTH: u64 = 12;
/// The length of the cipher's tag.
pub const AEAD_TAG_LENGTH: u64 = 16;
/// What `pkenc` adds to a message: a group element and a tag.
pub const PKE_OVERHEAD: u64 = 32 + AEAD_TAG_LENGTH;

/// A program's declarations, ready to be looked up.
pub struct Model<'p> {
    /// The program.
    pub program: &'p Program,
    /// The declarations that exist when it runs, in order. Of a member that is declared more than
    /// once, only the last.
    pub decls: Vec<&'p Decl>,
    /// How often the attacker may start each def.
    pub sessions: u32,
    /// `cipherlen(n) - n`. Both `aenc` and `st_aead_enc` add this much.
    pub cipher_overhead: u64,
    by_member: Vec<Option<&'p Decl>>,
    formats: Vec<OnceCell<Format>>,
    sizes: Vec<OnceCell<Size>>,
    numbers: Vec<OnceCell<Option<u64>>>,
    rules: Vec<corruption::Rule>,
}

/// The corruption rules and keys of a program have too many instances to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyInstances;

impl<'p> Model<'p> {
    /// The model for attacks of up to this many sessions.
    pub fn new(program: &'p Program, sessions: u32) -> Result<Self, TooManyInstances> {
        let mut decls = program.concrete_decls();
        let mut by_member = vec![None; program.members.len()];
        for &decl in &decls {
            if let Some(id) = decl.member() {
                by_member[id.0 as usize] = Some(decl);
            }
        }
        let is_last = |decl: &Decl, id: MemberId| {
            by_member[id.0 as usize].is_some_and(|last| std::ptr::eq(last, decl))
        };
        decls.retain(|decl| decl.member().is_none_or(|id| is_last(decl, id)));
        let mut model = Self {
            program,
            decls,
            sessions,
            cipher_overhead: AEAD_TAG_LENGTH,
            formats: vec![OnceCell::new(); by_member.len()],
            sizes: vec![OnceCell::new(); by_member.len()],
            numbers: vec![OnceCell::new(); by_member.len()],
            by_member,
            rules: Vec::new(),
        };
        if model.defs().filter_map(|def| def.body.as_ref()).any(uses_random_nonces) {
            model.cipher_overhead += AEAD_NONCE_LENGTH;
        }
        model.rules = corruption::rules(&model)?;
        Ok(model)
    }

    /// The indices at which the search starts defs are those below this.
    pub fn indices_in_use(&self) -> Index {
        self.sessions.max(2)
    }

    /// Quantifiers and corruption rules range over the indices below this. One is never in use, so
    /// that no claim fails merely because the indices ran out.
    pub fn index_count(&self) -> Index {
        self.indices_in_use().saturating_add(1)
    }

    /// Every choice of `count` indices below [`Self::index_count`].
    pub fn tuples(&self, count: usize) -> impl Iterator<Item = Vec<Index>> + use<> {
        let limit = self.index_count();
        std::iter::successors(Some(vec![0; count]), move |last| {
            let mut next = last.clone();
            let place = next.iter().rposition(|&index| index + 1 < limit)?;
            next[place] += 1;
            next[place + 1..].fill(0);
            Some(next)
        })
    }

    /// The last declaration of a member. One of a module type or an unapplied functor has none.
    pub fn decl(&self, id: MemberId) -> Option<&'p Decl> {
        *self.by_member.get(id.0 as usize)?
    }

    /// What that declares.
    pub fn kind(&self, id: MemberId) -> Option<&'p DeclKind> {
        self.decl(id).map(|decl| &decl.kind)
    }

    /// All defs, with or without a body.
    pub fn defs(&self) -> impl Iterator<Item = &'p Def> + '_ {
        self.decls.iter().filter_map(|decl| self.def(decl.member()?))
    }

    /// All goals.
    pub fn goals(&self) -> impl Iterator<Item = &'p Goal> + '_ {
        self.decls.iter().filter_map(|decl| match &decl.kind {
            DeclKind::Goal(goal) => Some(&**goal),
            _ => None,
        })
    }

    /// Whether a crate lets each instance of the def succeed only once, if a `once` goal names it.
    /// It does if the def has sessions, and keeps no record of its own in a counter or a table.
    pub fn is_single_use(&self, id: MemberId) -> bool {
        let Some(Def { indices, body: Some(body), .. }) = self.def(id) else { return false };
        let has = |wanted: &dyn Fn(&ExprKind) -> bool| descendants(body).any(|it| wanted(&it.kind));
        let is_record = |kind: &ExprKind| match kind {
            ExprKind::GetCounter(read) => !has(&|other| {
                matches!(other, ExprKind::Operation(Operation::AeadEnc { counter, .. }, _)
                    if counter.id == read.id)
            }),
            ExprKind::Lookup { table: read, .. } => {
                has(&|other| matches!(other, ExprKind::Write { table, .. } if table == read))
            }
            _ => false,
        };
        !indices.sessions.is_empty() && !has(&is_record)
    }

    /// The def that this member is.
    pub fn def(&self, id: MemberId) -> Option<&'p Def> {
        if let DeclKind::Def(def) = self.kind(id)? { Some(def) } else { None }
    }

    /// The fields of the struct that this member is.
    pub fn fields(&self, id: MemberId) -> Option<&'p [Field]> {
        if let DeclKind::Struct { fields, .. } = self.kind(id)? { Some(fields) } else { None }
    }

    /// The variants of the enum that this member is, in the order of declaration.
    pub fn variants(&self, id: MemberId) -> Option<&'p [Variant]> {
        if let DeclKind::Enum { variants, .. } = self.kind(id)? { Some(variants) } else { None }
    }

    /// The value of a length constant under the program's suite.
    pub fn size(&self, constant: LengthConstant) -> u64 {
        self.program.suite.size(constant)
    }

    /// The name type of a base name.
    pub fn name_type(&self, id: MemberId) -> Option<&'p NameType> {
        match self.kind(id)? {
            DeclKind::Name { body: NameBody::Base { ty, .. }, .. } => Some(ty),
            _ => None,
        }
    }

    /// The index variables of a name's declaration.
    pub fn name_indices(&self, id: MemberId) -> Option<&'p Indices> {
        if let DeclKind::Name { indices, .. } = self.kind(id)? { Some(indices) } else { None }
    }

    /// Whether this is a member of a declared family, within [`Self::index_count`].
    pub fn is_name(&self, name: &Name) -> bool {
        self.families().any(|family| family == (name.id, name.indices.len()))
            && name.indices.iter().all(|&index| index < self.index_count())
    }

    /// The keyword of a name type, and the length of its names.
    pub fn keyword(&self, ty: &NameType) -> Option<(Keyword, LengthConstant)> {
        let keyword = match &ty.kind {
            NameTypeKind::Nonce(length) => return Some((Keyword::Nonce, *length)),
            NameTypeKind::Dh => Keyword::Dh,
            NameTypeKind::Key(kind, _) => Keyword::Key(*kind),
            NameTypeKind::Aead { .. } => Keyword::Aead,
            NameTypeKind::Kdf(_) => Keyword::Kdf,
            NameTypeKind::DualKdf(_) => Keyword::DualKdf,
            NameTypeKind::Named { id, .. } => match self.kind(*id)? {
                DeclKind::NameType { body, .. } => return self.keyword(body),
                _ => return None,
            },
        };
        Some((keyword, keyword.description().length))
    }

    /// The keyword of a base name, and its length in bytes. A name that stays abstract is a nonce.
    pub fn name_kind(&self, id: MemberId) -> (Keyword, u64) {
        let known = self.name_type(id).and_then(|ty| self.keyword(ty));
        let (keyword, length) = known.unwrap_or((Keyword::Nonce, LengthConstant::Nonce));
        (keyword, self.size(length))
    }

    /// The base and abstract names, each with its number of indices.
    pub fn families(&self) -> impl Iterator<Item = (MemberId, usize)> + '_ {
        self.decls.iter().filter_map(|decl| match &decl.kind {
            DeclKind::Name { id, indices, body: NameBody::Base { .. } | NameBody::Abstract } => {
                Some((*id, indices.all().count()))
            }
            _ => None,
        })
    }

    /// Every member of every family of names.
    pub fn names(&self) -> impl Iterator<Item = Name> + '_ {
        self.families()
            .flat_map(|(id, count)| self.tuples(count).map(move |indices| Name { id, indices }))
    }
}

fn uses_random_nonces(body: &Expr) -> bool {
    use PlainOperation::{ADec, AEnc};
    descendants(body)
        .any(|expr| matches!(*expr.kind, ExprKind::Operation(Operation::Plain(AEnc | ADec), _)))
}
