//! The open documents, and the projects that they belong to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use owl_check::{Options, Outcome};
use owl_diagnostics::{FileId, Span};
use owl_resolve::manifest::MANIFEST;
use owl_resolve::{Files, Overlay, Project, is_project};
use serde_json::{Value, json};

use crate::protocol;

/// How many files beside a document are searched for ones that include it.
const MOST_NEIGHBOURS: usize = 200;

#[derive(Clone, Default)]
pub struct Workspace {
    /// The client's root, if it is on no disk, as in a browser. It is then one project, and
    /// includes stay inside it.
    pub memory_root: Option<PathBuf>,
    pub texts: Overlay,
    /// Each open document's URI, as the client spells it, and its version.
    pub documents: BTreeMap<PathBuf, (String, i64)>,
    pub last_edited: PathBuf,
    pub client_creates_files: bool,
    /// Every check starts from these, and so shares their solvers.
    pub options: Options,
}

/// A loaded project, and what checks have found out about it.
pub struct Unit {
    pub project: Project,
    pub outcome: OnceLock<Outcome>,
    /// The outcome of a slower check, which also tells secret values from public ones.
    pub coloured: OnceLock<Outcome>,
}

/// The workspace between two edits.
#[derive(Default)]
pub struct Snapshot {
    pub workspace: Workspace,
    /// The one that matters most comes first.
    pub units: Vec<Unit>,
    pub overtaken: Arc<AtomicBool>,
}

pub fn file_in(project: &Project, path: &Path) -> Option<FileId> {
    project.sources.files().find(|(_, file)| file.path == path).map(|(id, _)| id)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}

impl Workspace {
    pub fn load(&self, target: &Path) -> Project {
        owl_resolve::load(&self.texts, target, self.memory_root.as_deref())
    }

    fn projects(&self) -> Vec<Project> {
        let mut projects = Vec::from_iter(self.memory_root.iter().map(|root| self.load(root)));
        let fixed = projects.len();
        for path in self.documents.keys() {
            let is_manifest = path.ends_with(MANIFEST) && self.memory_root.is_none();
            let is_held = projects.iter().any(|project| file_in(project, path).is_some());
            if is_held || has_extension(path, &["toml"]) && !is_manifest {
                continue;
            }
            let nearest = path.ancestors().skip(1).find(|folder| is_project(&self.texts, folder));
            let whole =
                nearest.filter(|_| self.memory_root.is_none()).map(|folder| self.load(folder));
            let project = match whole.filter(|whole| file_in(whole, path).is_some()) {
                Some(whole) => whole,
                None if is_manifest => continue,
                None => self.load(path),
            };
            // A file that another includes is checked as part of that one.
            let is_included = |other: &mut Project| {
                file_in(&project, &other.sources.file(FileId(0)).path).is_some()
            };
            projects.extract_if(fixed.., is_included).for_each(drop);
            projects.push(project);
        }
        projects[fixed..].sort_by_key(|project| file_in(project, &self.last_edited).is_none());
        projects
    }

    /// The projects of the open documents, the nearest one above `path`, and those of the files
    /// beside it.
    pub fn projects_near(&self, path: &Path) -> Vec<Project> {
        let mut beside =
            path.parent().and_then(|folder| self.texts.list(folder)).unwrap_or_default();
        beside.retain(|other| has_extension(other, &["owl", "owli"]));
        beside.sort();
        let mut projects = self.projects();
        let nearest = path.ancestors().skip(1).find(|folder| is_project(&self.texts, folder));
        let whole = nearest.filter(|_| self.memory_root.is_none()).map(|folder| self.load(folder));
        projects.extend(
            whole.filter(|whole| projects.iter().all(|project| project.entry != whole.entry)),
        );
        for other in beside.iter().take(MOST_NEIGHBOURS) {
            if projects.iter().all(|project| file_in(project, other).is_none()) {
                projects.push(self.load(other));
            }
        }
        projects
    }

    pub fn uri(&self, path: &Path) -> String {
        self.documents.get(path).map_or_else(|| protocol::uri_of(path), |(uri, _)| uri.clone())
    }

    pub fn location(&self, project: &Project, span: Span) -> Value {
        let file = project.sources.file(span.file);
        json!({"uri": self.uri(&file.path), "range": protocol::range(file, span)})
    }

    pub fn versions(&self) -> BTreeMap<String, i64> {
        self.documents.values().map(|(uri, version)| (uri.clone(), *version)).collect()
    }
}

impl Snapshot {
    pub fn of(workspace: &Workspace) -> Self {
        let unit = |project| Unit { project, outcome: OnceLock::new(), coloured: OnceLock::new() };
        Self {
            units: workspace.projects().into_iter().map(unit).collect(),
            workspace: workspace.clone(),
            ..Self::default()
        }
    }

    /// In memory, a file that the entry does not reach is no part of the program.
    pub fn units_to_check(&self) -> &[Unit] {
        let most = if self.workspace.memory_root.is_some() { 1 } else { usize::MAX };
        &self.units[..self.units.len().min(most)]
    }

    pub fn options(&self) -> Options {
        Options { cancel: self.overtaken.clone(), ..self.workspace.options.clone() }
    }

    pub fn is_overtaken(&self) -> bool {
        self.overtaken.load(Ordering::Relaxed)
    }
}
