//! The proof cache: one file for each finished proof, named by a SHA-256 of what was proved and of
//! the tools.

use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::Pool;

/// A SHA-256.
pub type Key = [u8; 32];

/// Feeds anything that is `Hash` into SHA-256.
#[derive(Clone, Default)]
pub struct Fingerprint(Sha256);

impl Fingerprint {
    /// The key of one value.
    pub fn of(whole: &impl Hash) -> Key {
        let mut fingerprint = Self::default();
        fingerprint.add(whole);
        fingerprint.key()
    }

    /// Feeds in one more part.
    pub fn add(&mut self, part: &impl Hash) {
        part.hash(self);
    }

    /// For a part whose `Hash` is too weak to rest a proof on.
    pub fn add_serialized(&mut self, part: &impl Serialize) {
        self.add(&serde_json::to_vec(part).expect("it has no map with compound keys"));
    }

    /// The key of all the parts so far.
    pub fn key(&self) -> Key {
        self.0.clone().finalize().into()
    }
}

impl Hasher for Fingerprint {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        u64::from_le_bytes(*self.key().first_chunk().expect("a key has 32 bytes"))
    }
}

/// A folder of entries. It sees only those that the same tools wrote.
pub struct Cache {
    folder: PathBuf,
    /// This build of the checker, and the solver's version.
    tools: Fingerprint,
}

impl Cache {
    /// `None` if the tools cannot be identified: then nothing may be remembered.
    pub fn open(folder: &Path, pool: &Pool) -> Option<Self> {
        let executable = fs::metadata(env::current_exe().ok()?).ok()?;
        let mut tools = Fingerprint::default();
        tools.add(&(
            env!("CARGO_PKG_VERSION"),
            executable.len(),
            executable.modified().ok()?,
            pool.version()?,
        ));
        Some(Self { folder: folder.to_owned(), tools })
    }

    /// `None` if there is no such entry, or it cannot be read.
    pub fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(key)).ok()?).ok()
    }

    /// Stores an entry, whole or not at all. A cache that cannot be written costs only time, so
    /// failures are dropped.
    pub fn put(&self, key: &Key, value: &impl Serialize) {
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let file = tempfile::NamedTempFile::new_in(&self.folder)?;
            fs::write(&file, serde_json::to_vec(value)?)?;
            file.persist(self.path(key))?;
            Ok(())
        };
        let _ = write();
    }

    fn path(&self, key: &Key) -> PathBuf {
        let mut whole = self.tools.clone();
        whole.add(key);
        self.folder.join(format!("{:x}.json", whole.0.finalize()))
    }
}
