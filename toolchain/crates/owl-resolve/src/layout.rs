//! Which file a project starts from, and which `Owl.toml` governs it.
//!
//! The command line, the language server and the service all ask here, so that one project has one
//! verdict.

use std::path::{Path, PathBuf};

use crate::files::{Files, cause};
use crate::manifest::{MANIFEST, ManifestFile};

/// By this file a folder is known to be a generated crate.
pub const LINE_MAP: &str = "owl-map.json";
/// Where a crate keeps its copies of the sources. They are no part of a project around it.
pub const CRATE_SOURCES: &str = "owl";
const USUAL_ENTRY: &str = "main.owl";
const MOST_SEARCHED: usize = 100_000;
const MOST_NAMED: usize = 4;

pub(crate) struct Start {
    /// `None` if the manifest would have to tell, and is broken.
    pub entry: Option<PathBuf>,
    pub manifest: Option<ManifestFile>,
    /// The `.owl` files that a folder's entry must include to deserve the title, since nothing
    /// names it.
    pub rivals: Vec<PathBuf>,
}

/// Nothing above `root` is looked at.
pub(crate) fn start(
    files: &dyn Files,
    target: &Path,
    root: Option<&Path>,
) -> Result<Start, String> {
    let Some(listing) = files.list(target) else {
        return Ok(Start {
            entry: Some(target.into()),
            manifest: manifest_over(files, target, root),
            rivals: vec![],
        });
    };
    let manifest = ManifestFile::find(files, target);
    if let Some(declared) = manifest.as_ref().and_then(|manifest| manifest.entry(files).transpose())
    {
        return Ok(Start { entry: declared.ok(), manifest, rivals: vec![] });
    }
    let own: Vec<_> =
        listing.into_iter().filter(|path| is_program(path) && files.list(path).is_none()).collect();
    let (entry, rivals) = match own.iter().find(|path| path.ends_with(USUAL_ENTRY)) {
        Some(main) => (main.clone(), Vec::new()),
        None => {
            let mut programs = visible(files, target)?;
            programs.retain(|path| is_program(path));
            match (&own[..], sole_subfolder(target, &programs)) {
                ([only], _) => (only.clone(), programs),
                ([], Some(inner)) => return descend(files, &inner, root, manifest),
                _ => return Err(no_entry(target, &programs)),
            }
        }
    };
    Ok(Start {
        manifest: manifest.or_else(|| manifest_over(files, &entry, root)),
        entry: Some(entry),
        rivals,
    })
}

/// Two manifests that name no entry may differ in all else, and neither may be passed over in
/// silence.
fn descend(
    files: &dyn Files,
    inner: &Path,
    root: Option<&Path>,
    outer: Option<ManifestFile>,
) -> Result<Start, String> {
    let found = start(files, inner, root)?;
    match (outer, &found.manifest) {
        (Some(outer), Some(own)) if outer.folder() != own.folder() => {
            let inner = own.folder().strip_prefix(outer.folder()).unwrap_or(own.folder()).display();
            Err(format!(
                "the project has one {MANIFEST} at its top and another in `{inner}`: remove one, \
                 or {}",
                advice()
            ))
        }
        _ => Ok(found),
    }
}

/// The outermost one that names the file as its entry, or else the nearest.
fn manifest_over(files: &dyn Files, entry: &Path, root: Option<&Path>) -> Option<ManifestFile> {
    let folders = entry
        .ancestors()
        .skip(1)
        .take_while(|folder| root.is_none_or(|root| folder.starts_with(root)));
    let mut found: Vec<_> =
        folders.filter_map(|folder| ManifestFile::find(files, folder)).collect();
    let names_it = |manifest: &ManifestFile| {
        manifest.entry(files).is_ok_and(|own| own.as_deref() == Some(entry))
    };
    let chosen = found.iter().rposition(names_it).unwrap_or(0);
    (!found.is_empty()).then(|| found.swap_remove(chosen))
}

/// Whether an editor should take the folder for a project's.
pub fn is_project(files: &dyn Files, folder: &Path) -> bool {
    [MANIFEST, USUAL_ENTRY].iter().any(|name| files.identify(&folder.join(name)).is_ok())
}

/// The files in a folder and below it, less hidden ones, crates' copies, and what lies behind a
/// linked folder.
pub fn visible(files: &dyn Files, folder: &Path) -> Result<Vec<PathBuf>, String> {
    let (mut found, mut waiting) = (Vec::new(), files.list(folder).unwrap_or_default());
    while let Some(path) = waiting.pop() {
        if found.len() + waiting.len() > MOST_SEARCHED {
            return Err(format!(
                "the folder holds over {MOST_SEARCHED} files and no {USUAL_ENTRY}: {}",
                advice()
            ));
        }
        match files.list(&path) {
            _ if is_hidden(&path) => {}
            None => found.push(path),
            Some(_) if path.parent() != Some(folder) && is_crates_copy(files, &path) => {}
            Some(inside) if files.identify(&path).is_ok_and(|real| real == path) => {
                waiting.extend(inside)
            }
            Some(_) => {}
        }
    }
    found.sort();
    Ok(found)
}

/// The absolute path of a file or folder. A file keeps its own name and place, even if it is a
/// link.
pub(crate) fn absolute(files: &dyn Files, path: &Path) -> Result<PathBuf, String> {
    let identify = |part: &Path| files.identify(part).map_err(|error| cannot_read(path, &error));
    let real = identify(path)?;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if files.list(&real).is_none() => {
            Ok(identify(&folder.join("."))?.join(name))
        }
        _ => Ok(real),
    }
}

pub(crate) fn cannot_read(path: &Path, error: &std::io::Error) -> String {
    format!("cannot read `{}`: {}", path.display(), cause(error))
}

pub(crate) fn no_entry(folder: &Path, programs: &[PathBuf]) -> String {
    let name =
        |path: &PathBuf| format!("`{}`", path.strip_prefix(folder).unwrap_or(path).display());
    let mut names: Vec<_> = programs.iter().take(MOST_NAMED).map(name).collect();
    names.extend((programs.len() > MOST_NAMED).then(|| "…".into()));
    match programs {
        [] => "the project has no .owl file".into(),
        _ => format!(
            "the project has several .owl files ({}) and no {USUAL_ENTRY}: {}",
            names.join(", "),
            advice()
        ),
    }
}

fn advice() -> String {
    format!("name the entry file, or put `entry = \"FILE\"` in {MANIFEST}")
}

/// As when a project is packed with a folder around it.
fn sole_subfolder(folder: &Path, programs: &[PathBuf]) -> Option<PathBuf> {
    let inner = folder.join(programs.first()?.strip_prefix(folder).ok()?.iter().next()?);
    programs.iter().all(|path| path.starts_with(&inner)).then_some(inner)
}

fn is_crates_copy(files: &dyn Files, folder: &Path) -> bool {
    folder.ends_with(CRATE_SOURCES) && files.identify(&folder.with_file_name(LINE_MAP)).is_ok()
}

/// Such as the `._main.owl` that macOS leaves, or an editor's `.#main.owl`.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_program(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "owl") && !is_hidden(path)
}
