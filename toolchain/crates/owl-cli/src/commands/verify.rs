//! `owl verify`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use owl_check::Options;
use owl_diagnostics::{Verdict, count, render};
use owl_validate::{Files, Plan, Report, Verus};

use crate::checking::{self, Input};
use crate::output::{self, Output, Summary};
use crate::status::Status;

#[derive(Clone, Copy, clap::ValueEnum)]
enum With {
    Builtin,
    Verus,
}

#[derive(clap::Args)]
pub struct Args {
    /// The folder that `owl compile` wrote
    #[arg(value_name = "CRATE")]
    folder: PathBuf,
    /// Use this verifier alone [default: the built-in validator, and Verus too where it is
    /// installed]
    #[arg(long, value_enum, value_name = "VERIFIER")]
    with: Option<With>,
    /// Use both verifiers, and accept nothing unless Verus is installed
    #[arg(long, conflicts_with = "with")]
    require_verus: bool,
    /// Also check this Owl project, and accept the crate only if its src/spec.rs is what the
    /// project compiles to
    #[arg(long, value_name = "FILE|DIR")]
    against: Option<PathBuf>,
    /// Let the proof of that project rest on every hole
    #[arg(long, requires = "against")]
    allow_holes: bool,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Status {
    let files = match Files::read(&args.folder) {
        Ok(files) => files,
        Err(error) => {
            output::note(&format!("owl: cannot read the crate {:?}: {error}", args.folder));
            return Status::Refused;
        }
    };
    let expected =
        match args.against.as_ref().map(|project| specification_of(project, &args)).transpose() {
            Ok(expected) => expected,
            Err(status) => return status,
        };
    let verus =
        Verus::find(checking::cache_folder()).map(|verus| Verus { threads: args.threads, ..verus });
    let plan = match (args.with, verus) {
        (Some(With::Builtin), _) => Plan::Builtin,
        (Some(With::Verus), Some(verus)) => Plan::Verus(verus),
        (None, Some(verus)) => Plan::Both(verus),
        (None, None) if !args.require_verus => Plan::Builtin,
        (_, None) => Plan::VerusIsMissing,
    };
    let mut report = owl_validate::verify(&files, &plan);
    let is_compiled = expected.map(|expected| report.require_specification(&files, &expected));
    let json = report.json(is_compiled);
    args.output.finish(
        &report.diagnostics,
        &report.sources,
        Summary { text: summary(&report, is_compiled), report: json, sarif_warnings: Vec::new() },
    )
}

/// What the project compiles to. If it does not compile, the reason has been printed.
fn specification_of(project: &Path, args: &Args) -> Result<String, Status> {
    let input = Input {
        target: project.into(),
        allow_holes: args.allow_holes,
        threads: args.threads,
        ..Input::default()
    };
    let checked =
        checking::check(&input, &Options { record_secrecy: true, ..input.options() }, &args.output);
    if checked.status() != Status::Accepted {
        return Err(args.output.finish_check(&checked));
    }
    let mut package =
        owl_package::compile(&checked.project, &checked.outcome).map_err(|problems| {
            let (mut summary, sources) = (Summary::of(&checked), &checked.project.sources);
            summary.text = "The project does not compile, so the crate is not verified.".into();
            summary.report.outcome = render::report(&problems, sources);
            args.output.finish(&problems, sources, summary)
        })?;
    Ok(package.files.remove("src/spec.rs").expect("every crate has a specification"))
}

/// `is_compiled` says whether the specification is that of the project given, if there is one.
fn summary(report: &Report, is_compiled: Option<bool>) -> String {
    let lines = report.opinions.iter().map(|opinion| {
        let (title, version, verdict) =
            (opinion.verifier.title(), &opinion.version, opinion.verdict());
        let proved =
            opinion.functions.iter().filter(|(_, verdict)| *verdict == Verdict::Accepted).count();
        let all = count(opinion.functions.len(), "function");
        format!(
            "  {title} {version}: {}, {proved} of {all} proved, {:.0} ms",
            verdict.word(),
            opinion.milliseconds
        )
    });
    let headline = match report.verdict() {
        _ if is_compiled == Some(false) => {
            "Rejected: src/spec.rs is not the project's specification."
        }
        Verdict::Accepted if is_compiled == Some(true) => {
            "Verified: the code does what src/spec.rs says, and that is the project's \
             specification."
        }
        Verdict::Accepted => "Verified: the code does what src/spec.rs says.",
        Verdict::Rejected if report.has_disagreement() => "Rejected: the two verifiers disagree.",
        Verdict::Rejected if report.opinions.is_empty() => {
            "Rejected: the crate does not have the form of a generated one."
        }
        Verdict::Rejected => "Rejected: the code was not shown to do what src/spec.rs says.",
        Verdict::Undecided => "Undecided: the crate is not verified.",
    };
    [headline.to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}
