//! Whoever can write to the proof cache can forge a proof, so a cache that others could have filled
//! is not used.

use std::env;
use std::path::{Path, PathBuf};

use owl_diagnostics::{Code, Diagnostic, Span};

/// A warning, if the cache must not be used for the project in `project_folder`.
pub fn objection(cache: &Path, project_folder: &Path) -> Option<Diagnostic> {
    // A file may be checked in the home folder, or above it. What lies there did not come with that
    // file.
    let holds_home =
        env::home_dir().is_some_and(|home| resolved(&home).starts_with(project_folder));
    let reason = if resolved(cache).starts_with(project_folder) && !holds_home {
        "lies inside the project, and may have come with it"
    } else if is_open_to_all(cache) {
        "can be written by every user"
    } else {
        return None;
    };
    let message = format!("the proof cache `{}` {reason}, so it is not used", cache.display());
    let help =
        "set `OWL_CACHE_DIR` to a folder of your own outside the project, or pass `--no-cache`";
    Some(Diagnostic::warning(Code::UntrustedCache, Span::default(), message).with_help(help))
}

/// The path without links, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_default();
    let resolve =
        |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_default()
}

#[cfg(unix)]
fn is_open_to_all(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    folder.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o002 != 0)
}

#[cfg(not(unix))]
fn is_open_to_all(_: &Path) -> bool {
    false
}
