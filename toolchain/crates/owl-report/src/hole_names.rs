//! The name by which `Owl.toml` allows a hole: `KIND:DECLARATION:DIGEST`.
//!
//! What a hole assumes depends on the code around it, and on what the words in that code mean. So
//! the digest covers the tokens of its declaration and of every declaration that this one uses,
//! directly or not, with the member that each word stands for. It covers the suite, every `odh` and
//! every corruption rule, which a proof reads without naming them. Of another def it covers only
//! the signature, unless the hole is that a recursion ends. It covers no layout, comment, file name
//! or order of declarations. A hole in a functor has one name for all applications, and the digest
//! covers each of them.

use std::collections::{BTreeMap, BTreeSet};

use owl_check::Assumption;
use owl_diagnostics::Span;
use owl_resolve::Project;
use owl_resolve::ir::{Decl, DeclKind, Item, MemberId, Program, Signature};
use sha2::{Digest, Sha256};

const DIGEST_BYTES: usize = 8;

pub struct Namer<'p> {
    project: &'p Project,
    program: &'p Program,
    /// Those of functors and module types too.
    declarations: Vec<&'p Decl>,
    by_member: BTreeMap<MemberId, Vec<&'p Decl>>,
    /// Of every file, in order.
    tokens: Vec<Span>,
}

impl<'p> Namer<'p> {
    pub fn new(project: &'p Project) -> Self {
        let program = project.program.as_ref().expect("only a program has holes");
        let mut declarations = Vec::new();
        gather(&program.items, &mut declarations);
        let mut by_member = BTreeMap::<_, Vec<_>>::new();
        for &decl in &declarations {
            decl.member().into_iter().for_each(|id| by_member.entry(id).or_default().push(decl));
        }
        let files = project.sources.files().zip(&project.trees);
        let tokens = files
            .flat_map(|((file, _), tree)| tree.leaves().map(move |leaf| leaf.span(file)))
            .collect();
        Self { project, program, declarations, by_member, tokens }
    }

    /// A hole that lies in no declaration has no name.
    pub fn name(&self, assumption: &Assumption) -> Option<String> {
        let (kind, hole) = (assumption.kind, assumption.span);
        let owners: Vec<_> =
            self.declarations.iter().copied().filter(|decl| contains(decl.span, hole)).collect();
        let first = owners.iter().min_by_key(|decl| self.path(decl))?;
        let before = self.spelling(Span { end: hole.start, ..first.span });
        let from = self.spelling(Span { start: hole.start, ..first.span });

        let mut digest = Sha256::new();
        let mut used = self.used_by(&owners, kind == "recursion");
        used.extend(owners.iter().map(|decl| self.meaning(decl, &decl.mentions())));
        used.insert(serde_json::json!(self.program.suite).to_string());
        // What a crate cannot check of a signature depends on the other defs too, and only the
        // message lists it.
        used.extend((kind == "unchecked-entry").then(|| assumption.message.clone()));
        for part in [kind, &before, &from].into_iter().chain(used.iter().map(String::as_str)) {
            digest.update((part.len() as u64).to_le_bytes());
            digest.update(part);
        }
        let digest: String =
            digest.finalize()[..DIGEST_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
        Some(match self.path(first) {
            "" => format!("{kind}:{digest}"),
            path => format!("{kind}:{path}:{digest}"),
        })
    }

    /// The meaning and the tokens of each declaration that `owners` declare or use.
    fn used_by(&self, owners: &[&Decl], with_bodies: bool) -> BTreeSet<String> {
        use DeclKind::{Corr, CorrGroup, Odh};
        let ambient = self
            .declarations
            .iter()
            .filter(|decl| matches!(decl.kind, Odh { .. } | Corr { .. } | CorrGroup { .. }));
        let mut waiting: Vec<_> =
            owners.iter().chain(ambient.clone()).flat_map(|decl| decl.mentions()).collect();
        let mut used: BTreeSet<_> = ambient
            .map(|decl| self.meaning(decl, &decl.mentions()) + &self.spelling(decl.span))
            .collect();
        let mut seen = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            if !seen.insert(id) {
                continue;
            }
            for decl in self.by_member.get(&id).into_iter().flatten() {
                let (mentions, end) = match &decl.kind {
                    DeclKind::Def(def) if !with_bodies => {
                        let end = body_of(decl).map_or(decl.span.end, |body| body.start);
                        (def.signature.iter().flat_map(Signature::mentions).collect(), end)
                    }
                    _ => (decl.mentions(), decl.span.end),
                };
                used.insert(
                    self.meaning(decl, &mentions) + &self.spelling(Span { end, ..decl.span }),
                );
                waiting.extend(mentions);
            }
        }
        used
    }

    /// The declaration's path, and then that of each member that it mentions, in order.
    fn meaning(&self, decl: &Decl, mentions: &[MemberId]) -> String {
        let paths = mentions.iter().map(|&id| self.program.member(id).path.as_str());
        std::iter::once(self.path(decl)).chain(paths).flat_map(|path| [path, "\n"]).collect()
    }

    fn path(&self, decl: &Decl) -> &'p str {
        decl.member().map_or("", |id| &self.program.member(id).path)
    }

    /// The tokens within `span`, one to a line.
    fn spelling(&self, span: Span) -> String {
        let first = self
            .tokens
            .partition_point(|token| (token.file, token.start) < (span.file, span.start));
        let within = self.tokens[first..].iter().take_while(|&&token| contains(span, token));
        within.flat_map(|&token| [self.project.sources.text(token), "\n"]).collect()
    }
}

fn gather<'p>(items: &'p [Item], found: &mut Vec<&'p Decl>) {
    for item in items {
        match item {
            Item::Decl(decl) => found.push(decl),
            Item::Module { items, .. } | Item::Hypothetical { items, .. } => gather(items, found),
        }
    }
}

fn body_of(decl: &Decl) -> Option<Span> {
    let DeclKind::Def(def) = &decl.kind else { return None };
    def.body.as_ref().map(|body| body.span)
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}
