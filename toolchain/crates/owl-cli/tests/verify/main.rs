//! `owl verify` on what `owl compile` writes. Tests that need Verus or the conformance programs are
//! ignored without them.

mod checkouts;
mod command;
mod edits;
mod formats;

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use owl_validate::{Files, Verus};
use serde_json::Value;
use tempfile::TempDir;

const CONFORMANCE: &[&str] = &[
    "echo_server",
    "running_example",
    "encrypted_key",
    "mac",
    "toy_examples/dhke",
    "toy_examples/denning-sacco",
];

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

fn example(name: &str) -> PathBuf {
    repository().join("examples").join(name)
}

fn owl() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_owl"));
    command.env("OWL_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
    command
}

struct Crate(TempDir);

impl Crate {
    fn compiled(program: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let output = owl()
            .args(["compile", "--allow-holes"])
            .arg(program)
            .arg("--out")
            .arg(folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Self(folder)
    }

    fn of(files: &Files) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.write(folder.path()).unwrap();
        Self(folder)
    }

    fn files(&self) -> Files {
        Files::read(self.0.path()).unwrap()
    }

    fn command(&self, flags: &str) -> Command {
        let mut command = owl();
        command
            .arg("verify")
            .arg(self.0.path())
            .args(["--format", "json"])
            .args(flags.split_whitespace());
        command
    }

    fn verify(&self, flags: &str) -> (i32, Value) {
        run(&mut self.command(flags))
    }
}

/// The exit status and the report.
fn run(command: &mut Command) -> (i32, Value) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap_or_default())
}

fn trial(name: impl Into<String>, can_run: bool, test: impl FnOnce() + Send + 'static) -> Trial {
    let test = || {
        test();
        Ok(())
    };
    Trial::test(name, test).with_ignored_flag(!can_run)
}

fn main() {
    let has_verus = Verus::find(None).is_some();
    let shared = repository().join("../shared/conformance/programs/success");
    let programs = CONFORMANCE.iter().map(|name| (*name, shared.join(format!("{name}.owl"))));
    let mut trials = Vec::new();
    for (name, program) in programs.chain([("encrypted-channel", example("encrypted-channel"))]) {
        for verifier in ["builtin", "verus"] {
            let (can_run, program) =
                (program.exists() && (has_verus || verifier != "verus"), program.clone());
            trials.push(trial(format!("{verifier}: {name}"), can_run, move || {
                edits::everyday(&program, verifier)
            }));
        }
    }
    for verifier in ["builtin", "verus"] {
        let (name, can_run) =
            (format!("{verifier}: constants in formats"), has_verus || verifier != "verus");
        trials.push(trial(name, can_run, move || command::constants_in_formats(verifier)));
    }
    trials.extend(formats::trials());
    trials.push(trial("500 seeded edits", true, edits::seeded));
    trials.extend(
        command::TESTS.iter().chain(checkouts::TESTS).map(|(name, test)| trial(*name, true, *test)),
    );
    trials.push(trial("verus: both verifiers run by default", has_verus, command::both_run));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
