//! Runs Verus on a private copy of the crate's four source files, against the runtime that this
//! toolchain ships.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use owl_diagnostics::Verdict;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::fault::FaultKind;
use crate::files::{CODE, Files, LIBRARY, PROOFS, SHIPPED, SPEC, write_all};
use crate::finding::Finding;
use crate::gate::Library;
use crate::report::{Opinion, Verifier, worst};

/// The one release that the runtime's contracts and the gate were written for. Another may read the
/// same text otherwise.
pub const RELEASE: &str = "0.2026.07.12.0b42f4c";
const SOURCES: [&str; 4] = [LIBRARY, SPEC, PROOFS, CODE];
const RUNTIME_CODE: &str = "libowl_runtime.rlib";
const RUNTIME_CONTRACTS: &str = "owl_runtime.vir";

/// An installed Verus, and how to run it.
#[derive(Clone, Debug)]
pub struct Verus {
    /// The executable.
    pub program: PathBuf,
    /// Where the exported runtime is kept between runs.
    pub cache: Option<PathBuf>,
    /// How many solvers may run at once. Without it, Verus goes by the machine.
    pub threads: Option<NonZeroUsize>,
}

impl Verus {
    /// The program that `OWL_VERUS` names, else the one that `owlery toolchain install` left, else
    /// `verus` on `PATH`. In that order, installing the right release is enough where `PATH`
    /// has another.
    pub fn find(cache: Option<PathBuf>) -> Option<Self> {
        let variable =
            |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let data =
            variable("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share")));
        let path = env::var_os("PATH").unwrap_or_default();
        let folders =
            data.map(|data| data.join("owlery/verus")).into_iter().chain(env::split_paths(&path));
        let installed =
            folders.map(|folder| folder.join("verus")).find(|program| program.is_file());
        Some(Self {
            program: std::path::absolute(variable("OWL_VERUS").or(installed)?).ok()?,
            cache,
            threads: None,
        })
    }

    /// Verifies the runtime alone, unless the cache has it. The error says why there is no result.
    pub fn prepare(&self) -> Result<(), String> {
        self.with_runtime(|_, _| Ok(()))
    }

    pub(crate) fn verify(&self, files: &Files, library: &Library) -> Result<Opinion, Finding> {
        self.with_runtime(|runtime, scratch| self.try_verify(files, library, runtime, scratch))
            .map_err(Finding::undecided)
    }

    /// Gives `work` the exported runtime's folder and a scratch folder, if this is the right
    /// release.
    fn with_runtime<T>(
        &self,
        work: impl FnOnce(&Path, &Path) -> io::Result<T>,
    ) -> Result<T, String> {
        let program = self.program.display();
        let failed = |error| format!("Verus (`{program}`) did not run: {error}");
        let scratch = tempfile::tempdir().map_err(failed)?;
        let version = self.version(scratch.path()).map_err(failed)?;
        if version != RELEASE {
            return Err(format!(
                "Verus (`{program}`) is version {version:?}, and only {RELEASE} may verify a \
                 crate: run `owlery toolchain install verus`, or name that version in OWL_VERUS"
            ));
        }
        let runtime = self
            .exported_runtime(self.cache.as_deref().unwrap_or(scratch.path()))
            .map_err(failed)?;
        work(&runtime, scratch.path()).map_err(failed)
    }

    fn try_verify(
        &self,
        files: &Files,
        library: &Library,
        runtime: &Path,
        scratch: &Path,
    ) -> io::Result<Opinion> {
        write_all(scratch, SOURCES.map(|path| (path, files.text(path).unwrap_or_default())))?;
        let of_runtime =
            |file| OsString::from_iter(["owl_runtime=".as_ref(), runtime.join(file).as_os_str()]);
        let mut command = self.on_crate(scratch, LIBRARY, "protocol");
        command
            .arg("--no-cheating")
            .arg("--extern")
            .arg(of_runtime(RUNTIME_CODE))
            .arg("--import")
            .arg(of_runtime(RUNTIME_CONTRACTS));
        let run = Run::of(command.output()?)?;

        let mut opinion = Opinion::new(Verifier::Verus, RELEASE);
        opinion.findings = run.findings();
        let functions =
            library.functions.iter().map(|it| (&it.name, CODE, it.body.brace_token.span.close()));
        for (name, file, end) in
            functions.chain(library.spec.laws.iter().map(|law| (&law.name, PROOFS, law.end)))
        {
            let extent = name.span().byte_range().start..=end.byte_range().end;
            let own = opinion
                .findings
                .iter()
                .filter(|it| it.file == file && extent.contains(&it.range.end));
            // Only a run that succeeds as a whole is trusted to have proved anything.
            let verdict = Some(worst(own)).filter(|own| *own != Verdict::Accepted || run.succeeded);
            opinion.functions.push((name.to_string(), verdict.unwrap_or(Verdict::Undecided)));
        }
        Ok(opinion)
    }

    fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command
            .current_dir(folder)
            .stdin(Stdio::null())
            .env_remove("VERUS_EXTRA_ARGS")
            .arg("--output-json");
        command.env("RUST_MIN_STACK", crate::STACK_BYTES.to_string());
        command
    }

    fn on_crate(&self, folder: &Path, root: &str, name: &str) -> Command {
        let mut command = self.command(folder);
        command.args([
            root,
            "--crate-type=lib",
            "--crate-name",
            name,
            "--edition=2024",
            "--error-format=json",
        ]);
        command.args(self.threads.map(|threads| format!("--num-threads={threads}")));
        command
    }

    fn version(&self, folder: &Path) -> io::Result<String> {
        let output = self.command(folder).arg("--version").output()?;
        let printed: serde_json::Value =
            serde_json::from_slice(&output.stdout).map_err(|_| complaint(&output))?;
        printed["verus"]["version"].as_str().map(String::from).ok_or_else(|| complaint(&output))
    }

    /// The folder with the runtime's contracts. Exporting it also proves its lemmas.
    fn exported_runtime(&self, cache: &Path) -> io::Result<PathBuf> {
        let runtime: Vec<_> =
            SHIPPED.iter().copied().filter(|(path, _)| path.starts_with("runtime/")).collect();
        let key = Sha256::digest(format!("{RELEASE:?} {:?} {runtime:?}", self.program));
        let folder = std::path::absolute(cache)?.join(format!("verus-runtime-{key:.32x}"));
        if folder.join(RUNTIME_CONTRACTS).exists() {
            return Ok(folder);
        }
        fs::create_dir_all(cache)?;
        let draft = tempfile::tempdir_in(cache)?;
        write_all(draft.path(), runtime)?;
        let mut command = self.on_crate(draft.path(), "runtime/src/lib.rs", "owl_runtime");
        let run = Run::of(
            command
                .args(["--compile", "--export", RUNTIME_CONTRACTS, "-o", RUNTIME_CODE])
                .output()?,
        )?;
        if !run.succeeded {
            let reason = run.errors.first().map_or("it gave no reason", |error| &error.message);
            return Err(io::Error::other(format!("it does not accept the runtime: {reason}")));
        }
        // Another process may have got there first.
        fs::rename(draft.path(), &folder)
            .or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })?;
        Ok(folder)
    }
}

fn complaint(output: &Output) -> io::Error {
    let printed = String::from_utf8_lossy(&output.stderr);
    let first =
        printed.lines().find(|line| !line.trim().is_empty()).unwrap_or("it printed no report");
    let reason = serde_json::from_str(first).map_or(first.to_owned(), |it: Message| it.message);
    io::Error::other(format!("{}; {reason}", output.status))
}

/// A diagnostic in rustc's JSON.
#[derive(Deserialize)]
struct Message {
    message: String,
    level: String,
    spans: Vec<Place>,
}

#[derive(Deserialize)]
struct Place {
    file_name: String,
    byte_start: usize,
    byte_end: usize,
    is_primary: bool,
    label: Option<String>,
}

struct Run {
    succeeded: bool,
    errors: Vec<Message>,
}

impl Run {
    /// "0 errors" can come with a failure, so success takes both the exit status and the report's
    /// own word.
    fn of(output: Output) -> io::Result<Self> {
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let results = &report["verification-results"];
        let succeeded = output.status.success()
            && results["success"] == true
            && results["is-verifying-entire-crate"] == true;
        let messages = output
            .stderr
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok());
        let errors: Vec<Message> =
            messages.filter(|it: &Message| it.level == "error" && !it.spans.is_empty()).collect();
        if !succeeded && errors.is_empty() {
            return Err(complaint(&output));
        }
        Ok(Self { succeeded, errors })
    }

    /// At least one, unless the run succeeded.
    fn findings(&self) -> Vec<Finding> {
        let finding = |error: &Message| {
            let own =
                error.spans.iter().filter(|place| SOURCES.contains(&place.file_name.as_str()));
            // For a postcondition, the primary place is the contract, and the other is where the
            // function ends.
            let place = own.max_by_key(|place| {
                (place.label.as_deref() != Some("failed this postcondition"), place.is_primary)
            });
            let (file, range): (&str, Range<usize>) =
                place.map_or((LIBRARY, 0..0), |it| (&it.file_name, it.byte_start..it.byte_end));
            let kind = if error.message.contains("rlimit") {
                FaultKind::Undecided
            } else {
                FaultKind::Mismatch
            };
            Finding { kind, ..Finding::form(file, range, &error.message) }
        };
        self.errors.iter().map(finding).collect()
    }
}
