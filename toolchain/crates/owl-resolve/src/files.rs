//! Where source text comes from.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

pub(crate) const PROJECT_FILES: usize = 200;
pub(crate) const PROJECT_BYTES: usize = 4 << 20;
const NOT_A_FILE: &str = "it is not a regular file";

/// A file system, as far as loading a project needs one.
pub trait Files: Sync {
    /// The one absolute path under which an existing file or folder is known.
    fn identify(&self, path: &Path) -> io::Result<PathBuf>;

    /// May stop reading once the file is larger than a whole project may be.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What a folder holds, or `None` if `path` is not a folder.
    fn list(&self, path: &Path) -> Option<Vec<PathBuf>>;
}

/// The machine's own files.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a pipe or a device could block for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other(NOT_A_FILE));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(PROJECT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, path: &Path) -> Option<Vec<PathBuf>> {
        Some(path.read_dir().ok()?.flatten().map(|entry| entry.path()).collect())
    }
}

/// Files in memory, by absolute path. A folder exists if it holds one.
#[derive(Clone, Copy, Debug)]
pub struct Memory<'a>(pub &'a BTreeMap<PathBuf, String>);

impl Memory<'_> {
    fn at_or_below(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        self.0
            .range(path.to_owned()..)
            .map(|(file, _)| file)
            .take_while(move |file| file.starts_with(path))
    }
}

impl Files for Memory<'_> {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        let plain = without_dots(path);
        let exists = plain.has_root() && self.at_or_below(&plain).next().is_some();
        if exists { Ok(plain) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.identify(path)?;
        self.0
            .get(path)
            .map(|text| text.clone().into_bytes())
            .ok_or_else(|| io::Error::other(NOT_A_FILE))
    }

    fn list(&self, path: &Path) -> Option<Vec<PathBuf>> {
        let child = |file: &PathBuf| Some(path.join(file.strip_prefix(path).ok()?.iter().next()?));
        let mut children: Vec<_> = self.at_or_below(path).filter_map(child).collect();
        children.dedup();
        (!children.is_empty()).then_some(children)
    }
}

/// Documents in memory, by absolute path, in front of the disk.
#[derive(Clone, Debug, Default)]
pub struct Overlay(pub BTreeMap<PathBuf, String>);

impl Files for Overlay {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        Memory(&self.0).identify(path).or_else(|_| Disk.identify(path))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Memory(&self.0).read(path).or_else(|_| Disk.read(path))
    }

    fn list(&self, path: &Path) -> Option<Vec<PathBuf>> {
        let listings = [Memory(&self.0).list(path), Disk.list(path)];
        let exists = listings.iter().any(Option::is_some);
        exists.then(|| {
            BTreeSet::from_iter(listings.into_iter().flatten().flatten()).into_iter().collect()
        })
    }
}

/// Removes `.` and `..` from an absolute path, without asking the file system.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            _ => plain.push(component),
        }
    }
    plain
}

/// How `path` is named from `folder`.
pub fn relative(path: &Path, folder: &Path) -> String {
    let found = folder
        .ancestors()
        .enumerate()
        .find_map(|(up, base)| Some((up, path.strip_prefix(base).ok()?)));
    found.map_or_else(
        || path.display().to_string(),
        |(up, rest)| format!("{}{}", "../".repeat(up), rest.display()),
    )
}

/// Why a file cannot be had, without the operating system's number.
pub(crate) fn cause(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        io::ErrorKind::Other => error.to_string(),
        kind => kind.to_string(),
    }
}

/// One source file's text, or why it cannot be had.
pub fn read_text(files: &dyn Files, path: &Path) -> Result<String, String> {
    let bytes = files.read(path).map_err(|error| cause(&error))?;
    if bytes.len() > PROJECT_BYTES {
        return Err(format!(
            "it is past the limit of {} MiB of source in a project",
            PROJECT_BYTES >> 20
        ));
    }
    decode(bytes).map_err(|(_, cause)| format!("it is not UTF-8: {cause}"))
}

/// The text, or the longest start of it that is valid with what is wrong after that.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, (String, String)> {
    let wide = match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, ..] | [_, 0, 0, 0, ..] => Some("UTF-32"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..] => Some("UTF-16"),
        _ => None,
    };
    if let Some(encoding) = wide {
        return Err((String::new(), format!("it looks like {encoding}")));
    }
    String::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let cause = format!(
            "the byte 0x{:02X} is not valid here; it may be Latin-1 or Windows-1252",
            rest[0]
        );
        (String::from_utf8_lossy(valid).into_owned(), cause)
    })
}
