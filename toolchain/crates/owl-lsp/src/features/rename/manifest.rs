//! What a symbol's rename changes in `Owl.toml`: scenarios, stand-ins, tables, and the names of
//! allowed holes.

use std::collections::{BTreeMap, BTreeSet};

use lsp_server::ResponseError;
use owl_check::Options;
use owl_diagnostics::{Code, Severity, Span};
use owl_package::Mention;
use owl_resolve::{Project, SymbolKind};

use super::draft::Draft;
use crate::features::{mend_first, refused};

/// Two projects that differ in the spelling of one symbol alone, so their members and symbols come
/// in the same order.
pub struct Renaming<'a, 'b> {
    pub before: &'a Project,
    pub after: &'b Project,
    pub old_name: &'a str,
}

/// How `Owl.toml` spells each member of a project, in order.
fn spellings(project: &Project) -> impl Iterator<Item = (SymbolKind, &str)> {
    let definitions = &project.symbols.definitions;
    let is_part = |kind| matches!(kind, SymbolKind::Field | SymbolKind::Variant);
    let members = project.program.iter().flat_map(|program| &program.members);
    let paths =
        members.filter_map(|member| Some((definitions.get(&member.span)?.kind, &*member.path)));
    let parts = definitions.iter().map(|(&span, symbol)| (symbol.kind, project.sources.text(span)));
    paths
        .filter(move |(kind, _)| !is_part(*kind))
        .chain(parts.filter(move |(kind, _)| is_part(*kind)))
}

impl<'a> Renaming<'a, '_> {
    pub fn follow_in_manifest(
        &self,
        options: &Options,
        draft: &mut Draft<'a>,
    ) -> Result<(), ResponseError> {
        self.refuse_blind_edit()?;
        let mut new_spellings = BTreeMap::<_, Vec<_>>::new();
        for ((kind, old), (_, new)) in spellings(self.before).zip(spellings(self.after)) {
            new_spellings.entry(old).or_default().push((kind, new));
        }
        for (text, mentions) in owl_package::mentions(&self.before.manifest) {
            let (old, mut new) = (text.get_ref(), text.get_ref().clone());
            for Mention { range, kinds } in mentions.into_iter().rev() {
                let word = &old[range.clone()];
                let meant = new_spellings
                    .get(word)
                    .into_iter()
                    .flatten()
                    .filter(|(kind, _)| kinds.contains(kind));
                match Vec::from_iter(BTreeSet::from_iter(meant.map(|(_, spelling)| *spelling)))[..]
                {
                    [] => {}
                    [spelling] => new.replace_range(range, spelling),
                    _ => return Err(self.ambiguous(word, self.before.manifest.span(text.span()))),
                }
            }
            if new != *old {
                draft.set(self.before, text.span(), old, &new);
            }
        }
        self.follow_in_holes(options, draft);
        Ok(())
    }

    /// What the manifest's words mean is known only if it and the declarations can be read.
    fn refuse_blind_edit(&self) -> Result<(), ResponseError> {
        let Project { sources, diagnostics, program, .. } = self.before;
        let mut unparsed = sources.files().filter(|&(file, _)| self.before.tree(file).is_none());
        let may_name_it = unparsed.any(|(_, manifest)| manifest.text.contains(self.old_name));
        let mut errors =
            diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Warning);
        let obstacle = errors
            .find(|error| may_name_it && (program.is_none() || error.code == Code::BadManifest));
        obstacle.map_or(Ok(()), |error| Err(mend_first(self.before, error)))
    }

    fn ambiguous(&self, word: &str, span: Span) -> ResponseError {
        let place = self.before.sources.place(span);
        refused(format!(
            "`{word}` at {place} may mean another `{word}`. Take it out of that line first."
        ))
    }

    /// A hole's name digests the words around it. The hole is the same after a rename, so it stays
    /// allowed.
    fn follow_in_holes(&self, options: &Options, draft: &mut Draft<'a>) {
        let Some(listed) = self.before.manifest.holes.as_ref().filter(|listed| !listed.is_empty())
        else {
            return;
        };
        let [before, after] =
            [self.before, self.after].map(|project| owl_report::check(project, options, &|_| {}));
        if !before.holes().map(|hole| hole.kind).eq(after.holes().map(|hole| hole.kind)) {
            return;
        }
        let names = before
            .holes()
            .zip(after.holes())
            .filter_map(|(old, new)| old.name.as_ref().zip(new.name.as_ref()));
        let changed = BTreeMap::from_iter(names.filter(|(old, new)| old != new));
        for old in listed {
            changed
                .get(old.get_ref())
                .inspect(|new| draft.set(self.before, old.span(), old.get_ref(), new));
        }
    }
}
