//! Localities, names and name types.

use owl_diagnostics::count;
use owl_syntax::{Kind as Syntax, Node};

use super::Resolver;
use super::locals::VarSort;
use super::scope::Namespace;
use crate::ir::{
    Atomic, AtomicKind, Indices, KdfCase, KdfTable, Kind, LengthConstant, Locality, MemberId, NameExpr, NameKind,
    NameType, NameTypeKind, Pattern, Slice, Strictness, Var,
};

/// For a count or a position: more than any program can use, and little enough to compute with.
pub(super) const LARGEST_COUNT: u64 = 65_535;

impl Resolver<'_> {
    pub(super) fn locality(&mut self, node: &Node) -> Locality {
        let id = self.member(Namespace::Locality, node.part(0));
        let indices = self.indices(node).sessions;
        self.check_index_total(node.part(0), id, indices.len());
        Locality { span: self.span(node), id, indices }
    }

    pub(super) fn name_expr(&mut self, node: &Node) -> NameExpr {
        let kind = if node.lead() == "KDF" {
            self.ghostly(|r| NameKind::Derived {
                slice: r.slice(node.part(0)),
                ty: Box::new(r.name_type(node.part(1))),
                inputs: Box::new(r.triple(node.part(2))),
            })
        } else {
            let (id, indices, args) = self.reference(Namespace::Name, node);
            NameKind::Declared { id, indices, args }
        };
        NameExpr { span: self.span(node), kind }
    }

    /// A path with indices and arguments, which must be as many as its member takes.
    pub(super) fn reference(&mut self, namespace: Namespace, node: &Node) -> (MemberId, Indices, Vec<Atomic>) {
        let path = node.part(0);
        let id = self.member(namespace, path);
        let (indices, args) = (self.indices(node), self.atomics(node.child(Syntax::Args)));
        self.check_indices(path, id, &indices);
        self.check_arguments(path, id, args.len());
        (id, indices, args)
    }

    pub(super) fn slice(&mut self, node: &Node) -> Slice {
        let kind = |entry: &Node| match entry.lead() {
            "kdfkey" => Kind::KdfKey,
            "enckey" => Kind::EncKey,
            "mackey" => Kind::MacKey,
            _ => Kind::Nonce(self.nonce_length(entry)),
        };
        let kinds: Vec<_> = node.all(Syntax::NameType).map(kind).collect();
        let pick = self.number(node.last_part(), LARGEST_COUNT) as usize;
        if pick >= kinds.len() {
            let message = format!("this picks output {pick} of a row that has {}", count(kinds.len(), "output"));
            self.error_with_help("kdf-pick", node.last_part(), message, "outputs are counted from 0");
        }
        Slice { kinds, pick }
    }

    fn nonce_length(&mut self, node: &Node) -> LengthConstant {
        node.child(Syntax::Ident)
            .map_or(LengthConstant::Nonce, |ident| self.length_constant(self.text(ident), self.span(ident)))
    }

    pub(super) fn name_type(&mut self, node: &Node) -> NameType {
        let kind = match node.lead() {
            "(" => return self.name_type(node.part(0)),
            "DH" => NameTypeKind::Dh,
            "nonce" => NameTypeKind::Nonce(self.nonce_length(node)),
            "enckey" => NameTypeKind::EncKey(self.ty(node.part(0))),
            "mackey" => NameTypeKind::MacKey(self.ty(node.part(0))),
            "pkekey" => NameTypeKind::PkeKey(self.ty(node.part(0))),
            "sigkey" => NameTypeKind::SigKey(self.ty(node.part(0))),
            "kdf" => NameTypeKind::Kdf(self.kdf_table(node.part(0))),
            "dualkdf" => NameTypeKind::DualKdf(self.kdf_table(node.part(0))),
            "st_aead" => self.aead(node),
            _ => {
                let (id, indices, args) = self.reference(Namespace::NameType, node);
                if let Some(counter) =
                    self.facts(id).and_then(|facts| facts.counter).filter(|_| self.locals.declares_keys)
                {
                    self.check_own_counter(node.part(0), counter);
                }
                NameTypeKind::Named { id, indices, args }
            }
        };
        NameType { span: self.span(node), kind }
    }

    /// The binders among the children of `node`, with hidden ones for those left out.
    fn bind_padded<const N: usize>(&mut self, node: &Node) -> [Var; N] {
        let written = self.bind_list(VarSort::Value, Some(node));
        std::array::from_fn(|position| written.get(position).copied().unwrap_or_else(|| self.hidden(self.span(node))))
    }

    fn aead(&mut self, node: &Node) -> NameTypeKind {
        let payload = self.ty(node.part(0));
        let [condition, path] = [".", "nonce"].map(|token| node.after(token).expect("the node is complete"));
        let ([aad, key], condition) = self.scoped(|r| (r.bind_padded(node), Box::new(r.prop(condition))));
        let counter = self.member(Namespace::Counter, path);
        self.check_own_counter(path, counter);
        NameTypeKind::Aead { payload, aad, key, condition, counter, pattern: self.pattern(node) }
    }

    fn check_own_counter(&mut self, node: &Node, counter: MemberId) {
        let Some(member) = self.members.get(counter.0 as usize) else { return };
        self.locals.counter = Some(counter);
        if member.body != self.current() {
            let message =
                format!("an `st_aead` key needs a counter of its own module, and `{}` is not one", member.path);
            self.mismatch("foreign-counter", node, counter, message);
        }
    }

    /// The pattern among the children of `owner`; without one, the counter itself is the nonce.
    pub(super) fn pattern(&mut self, owner: &Node) -> Pattern {
        let Some(node) = owner.child(Syntax::Pattern) else {
            let span = self.span(owner);
            let counter = self.hidden(span);
            return Pattern { counter, nonce: Box::new(self.atomic_of(span, AtomicKind::Var(counter))) };
        };
        self.scoped(|r| Pattern {
            counter: r.bind(VarSort::Value, node.part(0)),
            nonce: Box::new(r.atomic(node.part(1))),
        })
    }

    pub(super) fn kdf_table(&mut self, node: &Node) -> KdfTable {
        self.scoped(|r| {
            let binders: [Var; 3] = r.bind_padded(node);
            let cases = node.all(Syntax::KdfCase).map(|case| r.scoped(|r| r.kdf_case(case, binders[2])));
            KdfTable { binders, cases: cases.collect() }
        })
    }

    fn kdf_case(&mut self, node: &Node, key: Var) -> KdfCase {
        let indices = self.bind_indices(node).sessions;
        let written = node.part(usize::from(node.child(Syntax::Indices).is_some()));
        let uses = self.locals.uses[key.0 as usize];
        let condition = self.prop(written);
        if self.locals.uses[key.0 as usize] != uses {
            let message =
                format!("this condition mentions `{}`, the key itself", self.locals.vars[key.0 as usize].name);
            self.error_with_help(
                "kdf-condition",
                written,
                message,
                "a case is chosen by the other input and the info alone",
            );
        }
        let entry = |entry: &Node| {
            let strictness = match entry.lead() {
                "strict" => Strictness::Strict,
                "public" => Strictness::Public,
                _ => Strictness::Unmarked,
            };
            (strictness, self.name_type(entry.part(0)))
        };
        KdfCase { indices, condition, row: node.all(Syntax::RowEntry).map(entry).collect() }
    }
}
