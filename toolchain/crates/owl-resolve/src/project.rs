//! Loading a project: its entry file, what that includes, and the program that they make.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use owl_diagnostics::{Diagnostic, FileId, Severity, SourceFile, SourceMap, Span};
use owl_syntax::{Node, limits};

use crate::files::{Files, cause};
use crate::includes::{ENCODING, Loader, UNREADABLE};
use crate::ir::{MemberId, Program};
use crate::manifest::{BAD_MANIFEST, MANIFEST, Manifest, ManifestFile};
use crate::{Symbols, elaborate};

#[derive(Debug, Default)]
pub struct Project {
    /// Where `Owl.toml` is, if there is one. File names are relative to it.
    pub folder: PathBuf,
    /// The entry file comes first, and `Owl.toml` last.
    pub sources: SourceMap,
    /// The defaults, if there is no `Owl.toml` or it has an error.
    pub manifest: Manifest,
    /// By file; a file that could not be read has none, nor has any after it.
    pub trees: Vec<Node>,
    pub diagnostics: Vec<Diagnostic>,
    /// Present if every error lies in the body of a def. Such a def is left with its signature alone.
    pub program: Option<Program>,
    /// The defs that lost their bodies in that way, each with its whole declaration.
    pub broken_defs: Vec<(MemberId, Span)>,
    /// For each def with a body, the span of each of its nodes.
    pub node_spans: BTreeMap<MemberId, Vec<Span>>,
    pub symbols: Symbols,
}

impl Project {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity != Severity::Warning)
    }

    /// Whether the input is unreadable or past a limit, rather than a wrong program.
    pub fn is_refused(&self) -> bool {
        let refusals = [limits::CODE, ENCODING, UNREADABLE, BAD_MANIFEST];
        self.diagnostics.iter().any(|diagnostic| refusals.contains(&diagnostic.code))
    }

    pub fn tree(&self, file: FileId) -> Option<&Node> {
        self.trees.get(file.0 as usize)
    }

    fn unreadable(path: &Path, message: String) -> Self {
        let mut project = Self::default();
        project.sources.add(SourceFile::new(path.display().to_string(), path.into(), String::new()));
        project.diagnostics.push(Diagnostic::error(UNREADABLE, Span::default(), message));
        project
    }

    fn add_manifest(&mut self, files: &dyn Files, manifest: ManifestFile, entry: &Path) {
        match manifest.join(files, &mut self.sources, entry) {
            Ok(manifest) => self.manifest = manifest,
            Err(error) => self.diagnostics.push(*error),
        }
    }
}

/// Loads the project at `target`, a file or a folder. `root` names the project's folder and confines includes to it.
///
/// Whatever goes wrong is a diagnostic. Call it, and drop the result, inside [`crate::on_large_stack`].
pub fn load(files: &dyn Files, target: &Path, root: Option<&Path>) -> Project {
    try_load(files, target, root).unwrap_or_else(|message| Project::unreadable(target, message))
}

fn try_load(files: &dyn Files, target: &Path, root: Option<&Path>) -> Result<Project, String> {
    let cannot_read = |path: &Path, error| format!("cannot read `{}`: {}", path.display(), cause(&error));
    let identify = |path: &Path| files.identify(path).map_err(|error| cannot_read(path, error));
    let path = identify(target)?;
    let listing = files.list(&path);
    let home = if listing.is_some() { &path } else { path.parent().unwrap_or(&path) };
    let folder = root.map_or(Ok(home.into()), identify)?;
    let own_manifest = listing.as_ref().and_then(|_| ManifestFile::read(files, home));
    let entry = match (&listing, own_manifest.as_ref().map_or(Ok(None), |manifest| manifest.entry(files))) {
        (None, _) => path.clone(),
        (Some(_), Ok(Some(declared))) => declared,
        (Some(listing), Ok(None)) => identify(&path.join(usual_entry(listing)?))?,
        // The entry is never guessed, so the manifest's error is all that there is to report.
        (Some(_), Err(_)) => {
            let mut project = Project { folder, ..Project::default() };
            own_manifest.into_iter().for_each(|manifest| project.add_manifest(files, manifest, &path));
            return Ok(project);
        }
    };
    if root.is_some() && !entry.starts_with(&folder) {
        return Err(format!("`{}` lies outside the project's folder", target.display()));
    }
    let mut loader = Loader::new(files, &folder, &entry, root.is_some());
    loader.load_entry(&entry).map_err(|error| cannot_read(target, error))?;
    let (mut project, expansion) = loader.finish();
    if !project.is_refused() {
        elaborate::run(&mut project, &expansion);
    }
    let is_whole = project.program.is_some() && project.broken_defs.is_empty();
    assert!(is_whole || project.has_errors(), "whatever is kept from the checker has an error");
    if let Some(manifest) = own_manifest.or_else(|| ManifestFile::read(files, &folder)) {
        project.add_manifest(files, manifest, &entry);
    }
    if let Some(program) = &mut project.program {
        program.suite = project.manifest.suite();
    }
    project.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    Ok(project)
}

/// Whether the folder's `Owl.toml` settles what loading it gives: it names an entry file, or it is broken.
pub fn declares_entry(files: &dyn Files, folder: &Path) -> bool {
    ManifestFile::read(files, folder).is_some_and(|manifest| !matches!(manifest.entry(files), Ok(None)))
}

fn usual_entry(listing: &[PathBuf]) -> Result<PathBuf, String> {
    let programs = listing.iter().filter(|path| path.extension().is_some_and(|extension| extension == "owl"));
    let names: Vec<_> = programs.filter_map(|path| path.file_name()).collect();
    match names[..] {
        [] => Err("the folder holds no .owl file".into()),
        [only] => Ok(only.into()),
        _ if names.contains(&"main.owl".as_ref()) => Ok("main.owl".into()),
        _ => Err(format!(
            "the folder holds {} .owl files and no main.owl: name one, or put `entry = \"FILE\"` in {MANIFEST}",
            names.len()
        )),
    }
}
