//! The `owl` command, run as its users run it.

mod attack;
mod bad_input;
mod check;
mod defaults;
mod dump;
mod fmt;
mod functors;
mod goals;
mod holes;
mod lsp;
mod messages;
mod projects;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const SAFE: &str = "\
locality sensor
name reading : nonce @ sensor
// Seals readings.
name uplink : enckey Name(reading) @ sensor
corr [uplink] ==> [reading]

def report() @ sensor : Unit =
    let value = get(reading) in
    let sealed = aenc(get(uplink), value) in
    output sealed
";

fn leaky() -> String {
    SAFE.replace("output sealed", "output value")
}

/// A folder of its own to run `owl` in, and one for the proof cache.
struct Folder(TempDir, TempDir);

struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap())
    }

    fn with(main: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write("main.owl", main);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_owl"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env("OWL_CACHE_DIR", self.1.path());
        command
    }

    fn owl(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            status: output.status.code().unwrap_or_else(|| panic!("{}: {err}", output.status)),
            out,
            err,
        }
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    #[track_caller]
    fn ends(&self, status: i32, words: &str) {
        let printed = format!("{}{}", self.err, self.out);
        assert!(
            self.status == status && printed.contains(words),
            "status {}:\n{printed:.2000}",
            self.status
        );
    }
}
