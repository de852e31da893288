//! Localities, names and name types.

use owl_diagnostics::{Code, count};
use owl_syntax::Node;
use owl_syntax::ast::{self, List, NameExprForm, NameTypeForm, RowKindForm, StrictnessTag};

use super::Resolver;
use super::locals::VarSort;
use super::scope::Namespace;
use crate::ir::{
    Atomic, AtomicKind, Indices, KdfCase, KdfTable, KeyKind, Keyword, Kind, LengthConstant,
    Locality, MemberId, NameExpr, NameKind, NameType, NameTypeKind, Pattern, Slice, Strictness,
    Var,
};

/// For a count or a position: more than any program can use, and little enough to compute with.
pub(super) const LARGEST_COUNT: u64 = 65_535;

impl Resolver<'_> {
    pub(super) fn locality(&mut self, node: ast::Locality) -> Locality {
        let id = self.member(Namespace::Locality, node.path);
        let indices = self.indices_of(id, node.indices).sessions;
        self.check_index_total(&node.path, id, indices.len());
        Locality { span: self.span(&node), id, indices }
    }

    pub(super) fn name_expr(&mut self, node: ast::NameExpr) -> NameExpr {
        let kind = match node.form() {
            NameExprForm::Derived { slice, ty, inputs } => self.ghostly(|r| NameKind::Derived {
                slice: r.slice(slice),
                ty: Box::new(r.name_type(ty)),
                inputs: Box::new(r.triple(inputs)),
            }),
            NameExprForm::Secret { word, key, index } => self.secret_name(word, key, index),
            NameExprForm::Declared { path, indices, args } => {
                let (id, indices, args) = self.reference(Namespace::Name, path, indices, args);
                NameKind::Declared { id, indices, args }
            }
        };
        NameExpr { span: self.span(&node), kind }
    }

    /// A path with indices and arguments, which must be as many as its member takes.
    pub(super) fn reference(
        &mut self,
        namespace: Namespace,
        path: ast::Path,
        indices: Option<ast::Indices>,
        args: Option<ast::Args>,
    ) -> (MemberId, Indices, Vec<Atomic>) {
        let id = self.member(namespace, path);
        let (indices, args) =
            (self.indices_of(id, indices), args.map_or_else(Vec::new, |args| self.atomics(args)));
        self.check_indices(&path, id, &indices);
        self.check_arguments(&path, id, args.len());
        (id, indices, args)
    }

    pub(super) fn slice(&mut self, node: ast::Slice) -> Slice {
        let kind = |entry: ast::RowKind| match entry.form() {
            RowKindForm::KdfKey => Kind::KdfKey,
            RowKindForm::EncKey => Kind::EncKey,
            RowKindForm::MacKey => Kind::MacKey,
            RowKindForm::Nonce { length } => Kind::Nonce(self.nonce_length(length)),
        };
        let kinds: Vec<_> = node.kinds.iter().map(kind).collect();
        let pick = self.number(node.pick, LARGEST_COUNT) as usize;
        if pick >= kinds.len() {
            let message = format!(
                "this picks output {pick} of a row that has {}",
                count(kinds.len(), "output")
            );
            self.error_with_help(Code::KdfPick, &node.pick, message, "outputs are counted from 0");
        }
        Slice { kinds, pick }
    }

    fn nonce_length(&mut self, length: Option<ast::Ident>) -> LengthConstant {
        length.map_or(LengthConstant::Nonce, |ident| {
            self.length_constant(self.text(&ident), self.span(&ident))
        })
    }

    /// The name type of a derived name, or of a key's secrets.
    pub(super) fn name_type(&mut self, node: ast::NameType) -> NameType {
        let (key, ty) = self.declared_name_type(node);
        key.into_iter().for_each(|kind| self.require_uniform(&node, Keyword::Key(kind)));
        ty
    }

    /// For a key of secrets, its kind and the name type of those. For any other, its name type.
    pub(super) fn declared_name_type(
        &mut self,
        node: ast::NameType,
    ) -> (Option<KeyKind>, NameType) {
        let kind = match node.form() {
            NameTypeForm::Group { inner } => return self.declared_name_type(inner),
            NameTypeForm::KeyOfSecrets { word, secret } => match self.own_name_type(word, secret) {
                Some(own) => own,
                None => return (Some(word.row), self.secret_type(secret)),
            },
            NameTypeForm::Dh => NameTypeKind::Dh,
            NameTypeForm::Nonce { length } => NameTypeKind::Nonce(self.nonce_length(length)),
            NameTypeForm::Key { word, payload } => NameTypeKind::Key(word.row, self.ty(payload)),
            NameTypeForm::Kdf { table } => NameTypeKind::Kdf(self.kdf_table(table)),
            NameTypeForm::DualKdf { table } => NameTypeKind::DualKdf(self.kdf_table(table)),
            NameTypeForm::Aead { payload, binders, condition, counter: path, pattern } => {
                let payload = self.ty(payload);
                let ([aad, key], condition) =
                    self.scoped(|r| (r.bind_padded(binders, &node), Box::new(r.prop(condition))));
                let counter = self.member(Namespace::Counter, path);
                self.check_own_counter(&path, counter);
                NameTypeKind::Aead {
                    payload,
                    aad,
                    key,
                    condition,
                    counter,
                    pattern: self.pattern(pattern, &node),
                }
            }
            NameTypeForm::Named { path, indices, args } => {
                let (id, indices, args) = self.reference(Namespace::NameType, path, indices, args);
                self.named_name_type(&path, id, indices, args)
            }
        };
        let ty = NameType { span: self.span(&node), kind };
        (self.key_of_secrets(&ty), ty)
    }

    pub(super) fn named_name_type(
        &mut self,
        path: &Node,
        id: MemberId,
        indices: Indices,
        args: Vec<Atomic>,
    ) -> NameTypeKind {
        let counter = self.facts(id).and_then(|facts| facts.counter);
        if let Some(counter) = counter.filter(|_| self.locals.declares_keys) {
            self.check_own_counter(path, counter);
        }
        NameTypeKind::Named { id, indices, args }
    }

    /// The binders of `owner`, with hidden ones for those left out.
    fn bind_padded<const N: usize>(
        &mut self,
        binders: List<ast::Binder>,
        owner: &Node,
    ) -> [Var; N] {
        let written = self.bind_list(VarSort::Value, binders.iter());
        std::array::from_fn(|position| {
            written.get(position).copied().unwrap_or_else(|| self.hidden(self.span(owner)))
        })
    }

    fn check_own_counter(&mut self, node: &Node, counter: MemberId) {
        let Some(member) = self.members.get(counter.0 as usize) else { return };
        self.locals.counter = Some(counter);
        if member.body != self.current() {
            let message = format!(
                "an `st_aead` key needs a counter of its own module, and `{}` is not one",
                member.path
            );
            self.mismatch(Code::ForeignCounter, node, counter, message);
        }
    }

    /// The pattern of `owner`; without one, the counter itself is the nonce.
    pub(super) fn pattern(&mut self, written: Option<ast::Pattern>, owner: &Node) -> Pattern {
        let Some(ast::Pattern { counter, nonce, .. }) = written else {
            let span = self.span(owner);
            let counter = self.hidden(span);
            return Pattern {
                counter,
                nonce: Box::new(self.atomic_of(span, AtomicKind::Var(counter))),
            };
        };
        self.scoped(|r| Pattern {
            counter: r.bind(VarSort::Value, counter),
            nonce: Box::new(r.atomic(nonce)),
        })
    }

    pub(super) fn kdf_table(&mut self, node: ast::KdfTable) -> KdfTable {
        self.scoped(|r| {
            let binders @ [_, _, key] = r.bind_padded(node.binders, &node);
            let cases = node.cases.iter().map(|case| r.scoped(|r| r.kdf_case(case, key)));
            KdfTable { binders, cases: cases.collect() }
        })
    }

    fn kdf_case(&mut self, node: ast::KdfCase, key: Var) -> KdfCase {
        let indices = self.bind_indices(node.indices).sessions;
        let uses = self.locals.uses[key.0 as usize];
        let condition = self.prop(node.condition);
        if self.locals.uses[key.0 as usize] != uses {
            let message = format!(
                "this condition mentions `{}`, the key itself",
                self.locals.vars[key.0 as usize].name
            );
            let help = "a case is chosen by the other input and the info alone";
            self.error_with_help(Code::KdfCondition, &node.condition, message, help);
        }
        let entry = |entry: ast::RowEntry| {
            let strictness = match entry.strictness.map(ast::Strictness::tag) {
                Some(StrictnessTag::Strict) => Strictness::Strict,
                Some(StrictnessTag::Public) => Strictness::Public,
                None => Strictness::Unmarked,
            };
            (strictness, self.name_type(entry.ty))
        };
        KdfCase { indices, condition, row: node.row.iter().map(entry).collect() }
    }
}
