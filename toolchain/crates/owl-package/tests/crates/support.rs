//! Compiles programs in this process, and builds the crates with one copy of the runtime between
//! them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use owl_check::Options;
use owl_diagnostics::{Diagnostic, Verdict, render};
use owl_package::Crate;
use owl_validate::{Files, Plan, Verus};
use serde_json::Value;

pub static SCRATCH: LazyLock<PathBuf> = LazyLock::new(|| {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join("target/tmp/crates")
});

pub fn in_package(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn conformance(path: &str) -> PathBuf {
    in_package("../../../../shared/conformance").join(path)
}

pub fn sample(name: &str) -> PathBuf {
    conformance(&format!("programs/success/{name}.owl"))
}

pub fn fixture(path: &str) -> PathBuf {
    in_package("tests/programs").join(path)
}

/// A refusal is its first diagnostic, as `code line: message`.
pub fn try_compile(target: &Path) -> Result<Crate, String> {
    owl_resolve::on_large_stack(|| {
        let project = owl_resolve::load(&owl_resolve::Disk, target, None);
        let refusal = |problems: &[Diagnostic]| {
            format!(
                "{} {}: {}",
                problems[0].code,
                project.sources.place(problems[0].span).line,
                problems[0].message
            )
        };
        let cache = Some(SCRATCH.join("proofs"));
        let options =
            Options { record_secrecy: true, allow_holes: true, cache, ..Options::default() };
        let outcome = owl_report::check(&project, &options, &|_| ());
        if outcome.diagnostics.iter().any(owl_resolve::is_refusal) {
            return Err(refusal(&outcome.diagnostics));
        }
        let shown: Vec<_> = outcome
            .diagnostics
            .iter()
            .map(|problem| render::human(problem, &project.sources, false))
            .collect();
        assert_eq!(
            outcome.verdict(),
            Verdict::Accepted,
            "{}: {}",
            target.display(),
            shown.join("\n")
        );
        owl_package::compile(&project, &outcome).map_err(|problems| refusal(&problems))
    })
}

pub fn compile(target: &Path) -> Crate {
    try_compile(target).unwrap_or_else(|refusal| panic!("{}: {refusal}", target.display()))
}

/// Compiles a program that is given as text.
pub fn try_compile_text(program: &str, manifest: &str) -> Result<Crate, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("text.owl"), program).unwrap();
    fs::write(folder.path().join("Owl.toml"), manifest).unwrap();
    try_compile(folder.path())
}

/// Leaves a file that is right already, so that Cargo does not build it again.
fn write(path: &Path, text: &str) {
    if !fs::read_to_string(path).is_ok_and(|old| old == text) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

/// A crate on disk.
pub struct Unpacked {
    pub folder: PathBuf,
    pub name: String,
}

impl Unpacked {
    /// As a workspace, so that `--workspace` takes in the runtime and the harness.
    pub fn whole(place: &str, package: &Crate) -> Self {
        let unpacked = Self { folder: SCRATCH.join(place), name: package.name.clone() };
        for (path, text) in &package.files {
            unpacked.add(
                path,
                &if path == "Cargo.toml" { format!("{text}\n[workspace]\n") } else { text.clone() },
            );
        }
        unpacked
    }

    /// With the runtime and the harness of a common folder, which Cargo then builds once.
    pub fn sharing(place: &str, package: &Crate) -> Self {
        static COMMON: LazyLock<(Unpacked, Crate)> = LazyLock::new(|| {
            let common = Unpacked { folder: SCRATCH.join("common"), name: String::new() };
            let package = compile(&fixture("channel"));
            package
                .files
                .iter()
                .filter(|(path, _)| is_common(path))
                .for_each(|(path, text)| common.add(path, text));
            common.add("Cargo.toml", "[workspace]\n");
            (common, package)
        });
        let (common, lender) = &*COMMON;
        let is_own = |(path, _): &(&String, _)| !is_common(path) && !path.starts_with("Cargo.");
        let unpacked = Self { folder: SCRATCH.join(place), name: package.name.clone() };
        package.files.iter().filter(is_own).for_each(|(path, text)| unpacked.add(path, text));
        // With a version for each place, crates of one name do not push each other out of the build
        // folder.
        let identity = format!(
            "name = \"{}\"\nversion = \"0.1.0+{}\"",
            package.name,
            place.replace(['/', '_'], "-")
        );
        let identity_in =
            |package: &Crate| Vec::from_iter(package.files["Cargo.toml"].lines())[1..3].join("\n");
        let manifest = package.files["Cargo.toml"]
            .replace(&identity_in(package), &identity)
            .replace(
                &format!("package = \"{}-", package.name),
                &format!("package = \"{}-", lender.name),
            )
            .replace("path = \"", &format!("path = \"{}/", common.folder.display()));
        unpacked.add("Cargo.toml", &manifest);
        unpacked.add(
            "Cargo.lock",
            &lender.files["Cargo.lock"].replace(&identity_in(lender), &identity),
        );
        unpacked
    }

    pub fn add(&self, path: &str, text: &str) {
        write(&self.folder.join(path), text);
    }

    pub fn copy(&self, from: &Path, path: &str) {
        self.add(path, &fs::read_to_string(from).unwrap());
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command
            .args(arguments.split(' '))
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", SCRATCH.join("target"));
        command
    }

    /// Cargo's standard output. It must succeed, and warn of nothing.
    pub fn cargo(&self, arguments: &str) -> String {
        succeeded(&self.name, self.command(arguments).output().unwrap())
    }

    /// Builds an example, and moves it out of the way of other crates' examples of that name.
    pub fn example(&self, name: &str, flags: &str) -> PathBuf {
        static BUILDING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = BUILDING.lock();
        let messages = self.cargo(
            format!(
                "build --locked --message-format json-render-diagnostics --example {name} {flags}"
            )
            .trim(),
        );
        let built = messages.lines().find_map(|line| {
            Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.to_owned())
        });
        let kept = self.folder.join(name);
        let _ = fs::remove_file(&kept);
        fs::hard_link(built.unwrap(), &kept).unwrap();
        kept
    }

    /// What the `run` example prints.
    pub fn run(&self, arguments: &[&str]) -> String {
        succeeded(
            &self.name,
            Command::new(self.example("run", "")).args(arguments).output().unwrap(),
        )
    }

    pub fn report(&self, command: &str) -> Value {
        serde_json::from_str(&self.run(&[command])).unwrap()
    }
}

fn is_common(path: &str) -> bool {
    owl_package::OWN_FOLDERS.iter().any(|folder| Path::new(path).starts_with(folder))
}

pub fn succeeded(what: &str, output: Output) -> String {
    let [printed, complaints] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(
        output.status.success() && !complaints.contains("warning"),
        "{what}:\n{printed}\n{complaints}"
    );
    printed
}

/// Panics unless every verifier of the plan accepts the crate.
pub fn verify(package: &Crate, plan: &Plan) {
    let folder = tempfile::tempdir().unwrap();
    package.files.iter().for_each(|(path, text)| write(&folder.path().join(path), text));
    let files = Files::read(folder.path()).unwrap();
    let report = owl_validate::verify(&files, plan);
    let shown: Vec<_> = report
        .diagnostics
        .iter()
        .map(|problem| render::human(problem, &report.sources, false))
        .collect();
    assert_eq!(report.verdict(), Verdict::Accepted, "{}: {}", package.name, shown.join("\n"));
    report.opinions.iter().for_each(|opinion| {
        println!("{}: {}, {:.0} ms", package.name, opinion.verifier.title(), opinion.milliseconds)
    });
}

pub fn verus() -> Verus {
    Verus::find(Some(SCRATCH.join("verus")))
        .expect("a test that uses Verus is marked `#[needs(verus)]`")
}
