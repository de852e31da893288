//! Where source text comes from.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

pub(crate) const PROJECT_FILES: usize = 200;
pub(crate) const PROJECT_BYTES: usize = 4 << 20;

pub trait Files: Sync {
    /// The one absolute path under which an existing file or folder is known.
    fn identify(&self, path: &Path) -> io::Result<PathBuf>;

    /// May stop reading once the file is larger than a whole project may be.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What a folder holds, or `None` if `path` is not a folder.
    fn list(&self, path: &Path) -> Option<Vec<PathBuf>>;
}

#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a pipe or a device could block for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(PROJECT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, path: &Path) -> Option<Vec<PathBuf>> {
        Some(path.read_dir().ok()?.flatten().map(|entry| entry.path()).collect())
    }
}

/// Documents in memory, by absolute path, in front of the disk.
#[derive(Clone, Debug, Default)]
pub struct Overlay(pub BTreeMap<PathBuf, String>);

impl Files for Overlay {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        let plain = without_dots(path);
        if self.0.keys().any(|document| document.starts_with(&plain)) { Ok(plain) } else { Disk.identify(path) }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).map_or_else(|| Disk.read(path), |text| Ok(text.clone().into_bytes()))
    }

    fn list(&self, path: &Path) -> Option<Vec<PathBuf>> {
        let mut found: Vec<_> = self.0.keys().filter(|document| document.parent() == Some(path)).cloned().collect();
        let on_disk = Disk.list(path);
        let exists = on_disk.is_some() || !found.is_empty();
        found.extend(on_disk.into_iter().flatten().filter(|file| !self.0.contains_key(file)));
        exists.then_some(found)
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
        return Err(format!("it is past the limit of {} MiB of source in a project", PROJECT_BYTES >> 20));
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
        let cause = format!("the byte 0x{:02X} is not valid here; it may be Latin-1 or Windows-1252", rest[0]);
        (String::from_utf8_lossy(valid).into_owned(), cause)
    })
}
