//! Renaming files and folders: each `include` still finds its file, and each project still has its
//! entry.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use owl_diagnostics::Span;
use owl_resolve::manifest::MANIFEST;
use owl_resolve::{Files, Memory, Project, include_candidates, read, relative, visible};
use serde_json::Value;
use toml_writer::ToTomlValue;

use super::draft::Draft;
use crate::protocol::{FileRename, path_of};
use crate::workspace::Workspace;

struct Moves<'a> {
    workspace: &'a Workspace,
    /// From the old path of a file or folder to its new one.
    paths: Vec<(PathBuf, PathBuf)>,
}

/// The edit to make before the files move.
pub fn before_moves(workspace: &Workspace, renames: &[FileRename]) -> Value {
    let paths =
        renames.iter().map(|rename| (path_of(&rename.old_uri), path_of(&rename.new_uri))).collect();
    let moves = Moves { workspace, paths };
    let projects =
        Vec::from_iter(moves.paths.iter().flat_map(|(old, _)| workspace.projects_near(old)));
    let mut draft = Draft::default();
    for (project, entry) in
        projects.iter().filter_map(|project| Some((project, project.entry.as_deref()?)))
    {
        moves.follow_in_includes(project, entry, &mut draft);
        moves.follow_in_entry(project, entry, &mut draft);
    }
    draft.finish(workspace)
}

fn rebased(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.iter().chain(path.strip_prefix(from).ok()?).collect())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Moves<'_> {
    fn after(&self, path: &Path) -> PathBuf {
        self.paths
            .iter()
            .find_map(|(old, new)| rebased(path, old, new))
            .unwrap_or_else(|| path.into())
    }

    fn will_exist(&self, path: &Path) -> bool {
        let origins =
            self.paths.iter().filter_map(|(old, new)| rebased(path, new, old)).chain([path.into()]);
        origins.into_iter().any(|origin| {
            self.after(&origin) == path && self.workspace.texts.identify(&origin).is_ok()
        })
    }

    fn follow_in_includes<'a>(&self, project: &'a Project, entry: &Path, draft: &mut Draft<'a>) {
        let entry = self.after(entry);
        for (span, target) in &project.symbols.includes {
            let (includer, target) =
                (self.after(&project.sources.file(span.file).path), self.after(target));
            let finds_it = |spelling: &String| {
                let candidates =
                    include_candidates(folder_of(&entry), folder_of(&includer), spelling);
                candidates.iter().find(|candidate| self.will_exist(candidate)) == Some(&target)
            };
            let written = project.sources.text(*span).trim_matches('"').to_owned();
            if !finds_it(&written) {
                let spellings = [&includer, &entry].map(|file| relative(&target, folder_of(file)));
                let shortest = spellings.into_iter().filter(finds_it).min_by_key(String::len);
                shortest
                    .inspect(|spelling| draft.replace(project, *span, format!("\"{spelling}\"")));
            }
        }
    }

    fn follow_in_entry<'a>(&self, project: &'a Project, entry: &Path, draft: &mut Draft<'a>) {
        let manifest =
            project.sources.files().last().filter(|(_, file)| file.path.ends_with(MANIFEST));
        let folder = manifest.map_or(&*project.folder, |(_, file)| folder_of(&file.path));
        let starts_there =
            read(&self.workspace.texts, folder, Some(folder)).entry.as_deref() == Some(entry);
        if !starts_there || self.entry_after(project, folder, draft) == Some(self.after(entry)) {
            return;
        }
        let name = relative(&self.after(entry), &self.after(folder));
        let line = format!("entry = {}\n", name.to_toml_value());
        match (manifest, &project.manifest.entry) {
            (Some((_, file)), _) if self.after(&file.path) != self.after(folder).join(MANIFEST) => {
            }
            (_, Some(old)) => {
                draft.set(project, old.span(), &old.get_ref().to_string_lossy(), &name)
            }
            (Some((file, source)), None) => {
                let start = source.line_range(0).start as u32;
                draft.replace(project, Span { file, start, end: start }, line);
            }
            (None, None) => draft.create(folder.join(MANIFEST), line),
        }
    }

    /// The file that the folder will start from, if nothing more is edited.
    fn entry_after(&self, project: &Project, folder: &Path, draft: &Draft) -> Option<PathBuf> {
        let others = visible(&self.workspace.texts, folder)
            .ok()?
            .into_iter()
            .map(|path| (path, String::new()));
        let own = project.sources.files().map(|(_, file)| (file.path.clone(), draft.text(file)));
        let files =
            BTreeMap::from_iter(others.chain(own).map(|(path, text)| (self.after(&path), text)));
        let folder = self.after(folder);
        read(&Memory(&files), &folder, Some(&folder)).entry
    }
}
