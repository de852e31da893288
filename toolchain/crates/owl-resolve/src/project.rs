//! Loading a project: its entry file, what that includes, and the program that they make.

use std::collections::BTreeMap;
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
    /// The defs that lost their bodies in that way.
    pub broken_defs: Vec<MemberId>,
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

    fn unreadable(path: &Path, message: String) -> Self {
        let mut project = Self::default();
        project.sources.add(SourceFile::new(path.display().to_string(), path.into(), String::new()));
        project.diagnostics.push(Diagnostic::error(UNREADABLE, Span::default(), message));
        project
    }
}

/// Loads the project at `target`, a file or a folder. `root` names the project's folder and confines includes to it.
///
/// Whatever goes wrong is a diagnostic. Call it, and drop the result, inside [`crate::on_large_stack`].
pub fn load(files: &dyn Files, target: &Path, root: Option<&Path>) -> Project {
    let (folder, entry) = match locate(files, target, root) {
        Ok(found) => found,
        Err(message) => return Project::unreadable(target, message),
    };
    let mut loader = Loader::new(files, &folder, &entry, root.is_some());
    if let Err(error) = loader.load_entry(&entry) {
        return Project::unreadable(target, format!("cannot read `{}`: {}", target.display(), cause(&error)));
    }
    let (mut project, expansion) = loader.finish();
    if !project.is_refused() {
        elaborate::run(&mut project, &expansion);
    }
    project.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    project
}

/// The project's folder and its entry file.
fn locate(files: &dyn Files, target: &Path, root: Option<&Path>) -> Result<(PathBuf, PathBuf), String> {
    let identify = |path: &Path| {
        files.identify(path).map_err(|error| format!("cannot read `{}`: {}", path.display(), cause(&error)))
    };
    let path = identify(target)?;
    let (home, entry) = match files.list(&path) {
        Some(listing) => {
            let entry = entry_of(files, &path, &listing)?;
            let missing = |error| format!("cannot read the entry file `{}`: {}", entry.display(), cause(&error));
            let found = files.identify(&path.join(&entry)).map_err(missing)?;
            (path, found)
        }
        None => (path.parent().unwrap_or(&path).to_path_buf(), path),
    };
    let folder = root.map_or(Ok(home), identify)?;
    if root.is_some() && !entry.starts_with(&folder) {
        return Err(format!("`{}` lies outside the project's folder", target.display()));
    }
    Ok((folder, entry))
}

/// The other keys of `Owl.toml` are the compiler's.
#[derive(Deserialize)]
struct Manifest {
    entry: Option<PathBuf>,
}

fn entry_of(files: &dyn Files, folder: &Path, listing: &[PathBuf]) -> Result<PathBuf, String> {
    let manifest = folder.join(MANIFEST);
    if listing.contains(&manifest) {
        let bytes = files.read(&manifest).map_err(|error| format!("cannot read {MANIFEST}: {}", cause(&error)))?;
        let text = String::from_utf8(bytes).map_err(|_| format!("{MANIFEST} is not UTF-8"))?;
        let parsed: Manifest = toml::from_str(&text).map_err(|error| {
            let line =
                error.span().map_or(0, |span| text.as_bytes()[..span.start].split(|&byte| byte == b'\n').count());
            format!("{MANIFEST}, line {line}: {}", error.message())
        })?;
        if let Some(entry) = parsed.entry {
            let is_inside = entry.is_relative() && without_dots(&folder.join(&entry)).starts_with(folder);
            return if is_inside { Ok(entry) } else { Err(format!("the entry in {MANIFEST} lies outside its folder")) };
        }
    }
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
