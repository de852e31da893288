//! Loading a project: its entry file, what that includes, and the program that they make.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use owl_diagnostics::{Code, Diagnostic, FileId, Severity, SourceFile, SourceMap, Span};
use owl_syntax::Node;

use crate::files::Files;
use crate::includes::{Expansion, Loader};
use crate::ir::{MemberId, Program};
use crate::layout::{self, Start};
use crate::manifest::{Manifest, ManifestFile};
use crate::{Symbols, elaborate};

/// The sources of a program, and all that parsing and resolving them found.
#[derive(Debug, Default)]
pub struct Project {
    /// The root if one was given, else the folder of `Owl.toml` or of the entry file. File names
    /// are relative to it.
    pub folder: PathBuf,
    /// `None` if it cannot be told, which a diagnostic explains.
    pub entry: Option<PathBuf>,
    /// The entry file comes first, and `Owl.toml` last.
    pub sources: SourceMap,
    /// The defaults, if there is no `Owl.toml` or it has an error.
    pub manifest: Manifest,
    /// By file; a file that could not be read has none, nor has any after it.
    pub trees: Vec<Node>,
    /// Those of reading, parsing and resolving, in order of place.
    pub diagnostics: Vec<Diagnostic>,
    /// Present if every error lies in the body of a def. Such a def is left with its signature
    /// alone.
    pub program: Option<Program>,
    /// The defs that lost their bodies in that way, each with its whole declaration.
    pub broken_defs: Vec<(MemberId, Span)>,
    /// For each def with a body, the span of each of its nodes.
    pub node_spans: BTreeMap<MemberId, Vec<Span>>,
    /// What each identifier refers to.
    pub symbols: Symbols,
}

impl Project {
    /// Whether any diagnostic is more than a warning.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity != Severity::Warning)
    }

    /// Whether the input is unreadable or past a limit, rather than a wrong program.
    pub fn is_refused(&self) -> bool {
        self.diagnostics.iter().any(is_refusal)
    }

    /// The syntax tree of an Owl file that could be read.
    pub fn tree(&self, file: FileId) -> Option<&Node> {
        self.trees.get(file.0 as usize)
    }

    fn unreadable(path: &Path, root: Option<&Path>, message: String) -> Self {
        let name = root.and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path);
        let name =
            if name.as_os_str().is_empty() { ".".into() } else { name.display().to_string() };
        let mut project = Self::default();
        project.sources.add(SourceFile::new(name, path.into(), String::new()));
        project.diagnostics.push(Diagnostic::error(
            Code::UnreadableInput,
            Span::default(),
            message,
        ));
        project
    }

    fn add_manifest(&mut self, files: &dyn Files, manifest: Option<ManifestFile>) {
        let Some(manifest) = manifest else { return };
        match manifest.join(files, &mut self.sources, &self.folder, self.entry.as_deref()) {
            Ok(manifest) => self.manifest = manifest,
            Err(error) => self.diagnostics.push(*error),
        }
    }
}

/// Whether it says that the input is unreadable or past a limit, rather than a wrong program.
pub fn is_refusal(diagnostic: &Diagnostic) -> bool {
    [Code::Limit, Code::Encoding, Code::UnreadableInput, Code::BadManifest]
        .contains(&diagnostic.code)
}

/// Loads the project at `target`, a file or a folder. `root` names the project's folder and
/// confines includes to it.
///
/// Whatever goes wrong is a diagnostic. Call it, and drop the result, inside
/// [`crate::on_large_stack`].
pub fn load(files: &dyn Files, target: &Path, root: Option<&Path>) -> Project {
    open(files, target, root, |project, expansion| {
        if !project.is_refused() {
            elaborate::run(project, expansion);
        }
        let is_whole = project.program.is_some() && project.broken_defs.is_empty();
        assert!(is_whole || project.has_errors(), "whatever is kept from the checker has an error");
    })
}

/// As [`load`], but it stops once the files are found and parsed, and so gives no program.
pub fn read(files: &dyn Files, target: &Path, root: Option<&Path>) -> Project {
    open(files, target, root, |_, _| {})
}

type Resolve = fn(&mut Project, &Expansion);

fn open(files: &dyn Files, target: &Path, root: Option<&Path>, resolve: Resolve) -> Project {
    try_open(files, target, root, resolve)
        .unwrap_or_else(|message| Project::unreadable(target, root, message))
}

fn try_open(
    files: &dyn Files,
    target: &Path,
    root: Option<&Path>,
    resolve: Resolve,
) -> Result<Project, String> {
    let path = layout::absolute(files, target)?;
    let root = root.map(|root| layout::absolute(files, root)).transpose()?;
    let Start { entry, manifest, rivals } = layout::start(files, &path, root.as_deref())?;
    let home = manifest
        .as_ref()
        .map(ManifestFile::folder)
        .or_else(|| entry.as_ref()?.parent())
        .unwrap_or(&path);
    let folder = root.clone().unwrap_or_else(|| home.into());
    let Some(entry) = entry else {
        // The entry is never guessed, so the manifest's error is all that there is to report.
        let mut project = Project { folder, ..Project::default() };
        project.add_manifest(files, manifest);
        return Ok(project);
    };
    if root.is_some() && files.identify(&entry).is_ok_and(|real| !real.starts_with(&folder)) {
        return Err(format!("`{}` lies outside the project's folder", target.display()));
    }
    let mut loader = Loader::new(files, &folder, &entry, root.is_some());
    loader.load_entry(&entry).map_err(|error| layout::cannot_read(&entry, &error))?;
    let (mut project, expansion) = loader.finish();
    let is_read = |rival: &PathBuf| project.sources.files().any(|(_, file)| file.path == *rival);
    if !project.is_refused() && !rivals.iter().all(is_read) {
        return Err(layout::no_entry(&path, &rivals));
    }
    resolve(&mut project, &expansion);
    project.entry = Some(entry);
    project.add_manifest(files, manifest);
    if let Some(program) = &mut project.program {
        program.suite = project.manifest.suite();
    }
    project.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    Ok(project)
}
