//! `owl verify`.

use std::path::PathBuf;

use owl_diagnostics::{Verdict, count};
use owl_validate::{Files, Plan, Report, Verus};

use crate::checking;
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
    /// Use this verifier alone [default: the built-in validator, and Verus too where it is installed]
    #[arg(long, value_enum, value_name = "VERIFIER")]
    with: Option<With>,
    /// Use both verifiers, and accept nothing unless Verus is installed
    #[arg(long, conflicts_with = "with")]
    require_verus: bool,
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
    let plan = match (args.with, Verus::find(checking::cache_folder())) {
        (Some(With::Builtin), _) => Plan::Builtin,
        (Some(With::Verus), Some(verus)) => Plan::Verus(verus),
        (None, Some(verus)) => Plan::Both(verus),
        (None, None) if !args.require_verus => Plan::Builtin,
        (_, None) => Plan::VerusIsMissing,
    };
    let report = owl_validate::verify(&files, &plan);
    args.output.finish(
        &report.diagnostics,
        &report.sources,
        Summary { text: summary(&report), fields: report.json(), sarif_warnings: Vec::new() },
    )
}

fn summary(report: &Report) -> String {
    let lines = report.opinions.iter().map(|opinion| {
        let (title, version, verdict) = (opinion.verifier.title(), &opinion.version, opinion.verdict());
        let proved = opinion.functions.iter().filter(|(_, verdict)| *verdict == Verdict::Accepted).count();
        let all = count(opinion.functions.len(), "function");
        format!("  {title} {version}: {}, {proved} of {all} proved, {:.0} ms", verdict.word(), opinion.milliseconds)
    });
    let headline = match report.verdict() {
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
