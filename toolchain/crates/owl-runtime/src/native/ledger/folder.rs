//! A ledger that is a folder, with one file for each entry.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{Entry, Fingerprint, Ledger};
use crate::primitives::hashing::native::fingerprint;

const VARIABLE: &str = "OWL_LEDGER";
const FORMAT: &[u8] = b"owl ledger 1\n";

/// A ledger in a folder, which any number of processes may share. An entry is replaced whole, under
/// a lock, so a crash leaves the old one or the new one.
#[derive(Debug)]
pub struct Folder(PathBuf);

fn about(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |cause| io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
}

/// Makes the folder's list of files durable.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}

impl Folder {
    /// The folder must exist: a mistyped path or a missing volume must not pass for a ledger of
    /// unused keys.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        fs::canonicalize(&path).map(Self).map_err(about(path.as_ref()))
    }

    pub(super) fn by_default() -> io::Result<Self> {
        match (std::env::var_os(VARIABLE).map(PathBuf::from), std::env::home_dir()) {
            (Some(path), _) if path.is_absolute() => Self::open(path),
            (Some(_), _) => Err(io::Error::other(format!("{VARIABLE} is not an absolute path"))),
            (None, Some(home)) if home.is_absolute() && home.is_dir() => Self::in_home(&home),
            (None, _) => Err(io::Error::other("there is no home folder")),
        }
    }

    /// Makes the folder once. A mark beside it tells a ledger that was deleted from one that was
    /// never needed.
    fn in_home(home: &Path) -> io::Result<Self> {
        let path = home.join(".local/state/owl/ledger");
        let mark = path.with_extension("made");
        let make = || {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(&path)?;
            path.ancestors()
                .take_while(|folder| folder.starts_with(home))
                .try_for_each(sync_folder)?;
            File::create(&mark).map(drop)
        };
        if !mark.try_exists().map_err(about(&mark))? {
            make().map_err(about(&path))?;
        }
        Self::open(&path)
    }

    /// The checksum covers the name, so that a file in the wrong place is noticed too.
    fn contents(name: &Fingerprint, entry: &Entry) -> Vec<u8> {
        [FORMAT, entry, &fingerprint("entry", &[name, entry])].concat()
    }

    fn read(path: &Path, name: &Fingerprint) -> io::Result<Entry> {
        let contents = match fs::read(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok([0; _]),
            contents => contents?,
        };
        let entry = contents.strip_prefix(FORMAT).and_then(<[u8]>::first_chunk);
        entry.filter(|entry| contents == Self::contents(name, entry)).copied().ok_or_else(|| {
            io::Error::new(
                ErrorKind::InvalidData,
                "this entry is damaged, so its key must be replaced with a new one",
            )
        })
    }

    fn update_locked(
        &self,
        name: &Fingerprint,
        change: &mut dyn FnMut(&mut Entry),
    ) -> io::Result<()> {
        let path = self.0.join(name.map(|byte| format!("{byte:02x}")).concat());
        let old = Self::read(&path, name).map_err(about(&path))?;
        let mut new = old;
        change(&mut new);
        if new != old {
            let draft = self.0.join("draft");
            let write = || {
                let mut file = File::create(&draft)?;
                file.write_all(&Self::contents(name, &new))?;
                file.sync_all()?;
                fs::rename(&draft, &path)
            };
            write().map_err(about(&draft))?;
        }
        // Even with no change: the last writer may have been killed before it came to this.
        sync_folder(&self.0).map_err(about(&self.0))
    }
}

impl Ledger for Folder {
    fn update(&self, name: &Fingerprint, change: &mut dyn FnMut(&mut Entry)) -> io::Result<()> {
        // Opened each time, since a lock belongs to the open file, which threads and forked
        // children would share.
        let path = self.0.join("lock");
        let lock = File::options().append(true).create(true).open(&path).map_err(about(&path))?;
        lock.lock().map_err(about(&path))?;
        let result = self.update_locked(name, change);
        result.and(lock.unlock())
    }
}
