//! A crate in memory. It is read once, so every verifier sees the text that the gate saw.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

/// `runtime/` and `harness/` as this toolchain ships them.
pub const SHIPPED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// The root of a crate's library.
pub const LIBRARY: &str = "src/lib.rs";
/// The specification, which an auditor reads.
pub const SPEC: &str = "src/spec.rs";
/// The laws of the formats, with their proofs.
pub const PROOFS: &str = "src/proofs.rs";
/// The implementation.
pub const CODE: &str = "src/code.rs";

const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 64 << 20;

/// Cargo builds no library from anything in these.
const UNREAD_FOLDERS: &[&str] =
    &["target", ".git", ".hg", ".jj", ".svn", "examples", "tests", "benches"];

/// Files that macOS, Windows and Git leave in any folder, as they do `._*`. Cargo looks for none of
/// these names, and no module can have one, since the gate refuses `#[path]` and `include!`.
const LITTER: &[&str] =
    &[".DS_Store", "Thumbs.db", "desktop.ini", ".gitattributes", ".gitignore", ".gitkeep"];

fn is_unread(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_litter =
        name.starts_with("._") || LITTER.iter().any(|litter| name.eq_ignore_ascii_case(litter));
    (entry.depth() == 1 && UNREAD_FOLDERS.contains(&&*name))
        || (is_litter && !entry.file_type().is_dir())
}

/// As rustc reads a file: each CRLF is a line feed, in raw strings and byte strings too. Like
/// rustc, this makes one pass, and the gate refuses any carriage return that is left.
fn text_of(bytes: Vec<u8>) -> Option<String> {
    Some(String::from_utf8(bytes).ok()?.replace("\r\n", "\n"))
}

/// By path from the crate's root. A link, a device or a file that is not UTF-8 has no text.
#[derive(Clone, Debug, Default)]
pub struct Files(pub BTreeMap<String, Option<String>>);

impl Files {
    /// Reads the crate in this folder, less what Cargo builds no library from.
    pub fn read(root: &Path) -> io::Result<Self> {
        if !root.join("Cargo.toml").exists() {
            return Err(io::Error::other("it is not a folder with a Cargo.toml"));
        }
        let (mut files, mut size) = (BTreeMap::new(), 0);
        for entry in
            WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| !is_unread(entry))
        {
            let entry = entry?;
            if entry.file_type().is_dir() {
                continue;
            }
            size += entry.metadata()?.len();
            if size > MOST_BYTES || files.len() == MOST_FILES {
                return Err(io::Error::other(format!(
                    "it has over {MOST_FILES} files or {} MiB",
                    MOST_BYTES >> 20
                )));
            }
            let bytes = entry.file_type().is_file().then(|| fs::read(entry.path())).transpose()?;
            let name = entry.path().strip_prefix(root).map_err(io::Error::other)?.to_string_lossy();
            files.insert(name.into_owned(), bytes.and_then(text_of));
        }
        Ok(Self(files))
    }

    /// `None` if the file is missing or has no text.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.0.get(path)?.as_deref()
    }

    /// Writes the files that have text.
    pub fn write(&self, root: &Path) -> io::Result<()> {
        write_all(
            root,
            self.0.iter().filter_map(|(path, text)| Some((path.as_str(), text.as_deref()?))),
        )
    }
}

pub(crate) fn write_all<'a>(
    root: &Path,
    files: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> io::Result<()> {
    for (path, text) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, text)?;
    }
    Ok(())
}
