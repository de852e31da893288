//! Loading a project: its entry file, what that includes, and the program that they make.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use owl_diagnostics::{Diagnostic, FileId, Severity, SourceFile, SourceMap, Span};
use owl_syntax::{Node, limits};
use serde::Deserialize;

use crate::files::{Files, cause, without_dots};
use crate::includes::{ENCODING, Loader, UNREADABLE};
use crate::ir::{MemberId, Program};
use crate::{Symbols, elaborate};

pub const MANIFEST: &str = "Owl.toml";

#[derive(Debug, Default)]
pub struct Project {
    /// Where `Owl.toml` is, if there is one. File names are relative to it.
    pub folder: PathBuf,
    /// The entry file comes first.
    pub sources: SourceMap,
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
        self.diagnostics.iter().any(|diagnostic| [limits::CODE, ENCODING, UNREADABLE].contains(&diagnostic.code))
    }

    pub fn tree(&self, file: FileId) -> Option<&Node> {
        self.trees.get(file.0 as usize)
    }

    fn unreadable(path: &Path, fault: impl Into<Fault>) -> Self {
        let (Fault { message, in_manifest }, mut project) = (fault.into(), Self::default());
        let (file, range) = in_manifest
            .map(|found| *found)
            .unwrap_or_else(|| (SourceFile::new(path.display().to_string(), path.into(), String::new()), 0..0));
        let span = Span { file: project.sources.add(file), start: range.start as u32, end: range.end as u32 };
        project.diagnostics.push(Diagnostic::error(UNREADABLE, span, message));
        project
    }
}

/// Why a project has no entry file.
struct Fault {
    message: String,
    in_manifest: Option<Box<(SourceFile, Range<usize>)>>,
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self { message, in_manifest: None }
    }
}

/// Loads the project at `target`, a file or a folder. `root` names the project's folder and confines includes to it.
///
/// Whatever goes wrong is a diagnostic. Call it, and drop the result, inside [`crate::on_large_stack`].
pub fn load(files: &dyn Files, target: &Path, root: Option<&Path>) -> Project {
    let (folder, entry) = match locate(files, target, root) {
        Ok(found) => found,
        Err(fault) => return Project::unreadable(target, fault),
    };
    let mut loader = Loader::new(files, &folder, &entry, root.is_some());
    if let Err(error) = loader.load_entry(&entry) {
        return Project::unreadable(target, format!("cannot read `{}`: {}", target.display(), cause(&error)));
    }
    let (mut project, expansion) = loader.finish();
    if !project.is_refused() {
        elaborate::run(&mut project, &expansion);
    }
    let is_whole = project.program.is_some() && project.broken_defs.is_empty();
    assert!(is_whole || project.has_errors(), "whatever is kept from the checker has an error");
    project.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    project
}

/// The project's folder and its entry file.
fn locate(files: &dyn Files, target: &Path, root: Option<&Path>) -> Result<(PathBuf, PathBuf), Fault> {
    let identify = |path: &Path| {
        files.identify(path).map_err(|error| format!("cannot read `{}`: {}", path.display(), cause(&error)))
    };
    let path = identify(target)?;
    let (home, entry) = match files.list(&path) {
        Some(listing) => {
            let declared = declared_entry(files, &path)?;
            let entry = declared.map_or_else(|| identify(&path.join(usual_entry(&listing)?)), Ok)?;
            (path, entry)
        }
        None => (path.parent().unwrap_or(&path).to_path_buf(), path),
    };
    let folder = root.map_or(Ok(home), identify)?;
    if root.is_some() && !entry.starts_with(&folder) {
        return Err(format!("`{}` lies outside the project's folder", target.display()).into());
    }
    Ok((folder, entry))
}

/// The other keys of `Owl.toml` are the compiler's.
#[derive(Deserialize)]
struct Manifest {
    entry: Option<toml::Spanned<PathBuf>>,
}

/// Whether the folder's `Owl.toml` settles what loading it gives: it names an entry file, or it is broken.
pub fn declares_entry(files: &dyn Files, folder: &Path) -> bool {
    !matches!(declared_entry(files, folder), Ok(None))
}

fn declared_entry(files: &dyn Files, folder: &Path) -> Result<Option<PathBuf>, Fault> {
    let path = folder.join(MANIFEST);
    if files.identify(&path).is_err() {
        return Ok(None);
    }
    let bytes = files.read(&path).map_err(|error| format!("cannot read {MANIFEST}: {}", cause(&error)))?;
    let text = String::from_utf8(bytes).map_err(|_| format!("{MANIFEST} is not UTF-8"))?;
    let fault = |range, message| {
        let file = SourceFile::new(MANIFEST.into(), path.clone(), text.clone());
        Fault { message, in_manifest: Some(Box::new((file, range))) }
    };
    let manifest: Manifest = toml::from_str(&text).map_err(|error| {
        fault(error.span().unwrap_or_default(), format!("{MANIFEST} is not valid: {}", error.message()))
    })?;
    let Some(entry) = manifest.entry else { return Ok(None) };
    let (range, entry) = (entry.span(), entry.into_inner());
    if entry.has_root() || !without_dots(&folder.join(&entry)).starts_with(folder) {
        return Err(fault(range, "the entry file lies outside the project's folder".into()));
    }
    let missing = |error| fault(range, format!("cannot read the entry file `{}`: {}", entry.display(), cause(&error)));
    files.identify(&folder.join(&entry)).map(Some).map_err(missing)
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
