//! Makes seeded edits to generated crates, and tallies what the verifiers say of those that still
//! build.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::mpsc;
use std::{fs, thread};

use clap::Parser;
use owl_diagnostics::Verdict;
use owl_validate::{Files, Plan, Verus, verify};

/// Edits generated crates, and fails unless verification refuses each harmful edit and accepts each
/// harmless one.
#[derive(Parser)]
struct Args {
    /// Folders that `owl compile` wrote
    #[arg(required = true)]
    crates: Vec<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many harmful edits to try. Harmless ones come in between
    #[arg(long, default_value_t = 500)]
    edits: usize,
    /// Also give Verus the edits up to this many harmful ones
    #[arg(long, default_value_t = 0)]
    verus: usize,
    /// Count every edit, without asking Cargo whether it builds
    #[arg(long)]
    no_build: bool,
}

#[derive(Default)]
struct Tally {
    tried: usize,
    refused_by_gate: usize,
    refused_by_validator: usize,
    sampled: usize,
    /// Those of the sample that passed the gate.
    read_by_verus: usize,
    wrong: usize,
}

#[derive(Clone, Copy)]
struct Judgement {
    verdict: Verdict,
    stopped_at_gate: bool,
}

impl Judgement {
    fn of(files: &Files, plan: &Plan) -> Self {
        let report = verify(files, plan);
        let verdict = report.verdict();
        Self {
            verdict,
            stopped_at_gate: verdict == Verdict::Rejected && report.opinions.is_empty(),
        }
    }
}

/// Checks one crate after another in one folder, so that what they depend on is compiled once.
struct Workshop<'a> {
    folder: &'a Path,
    present: Files,
}

impl Workshop<'_> {
    fn builds(&mut self, files: &Files) -> std::io::Result<bool> {
        for path in self.present.0.keys().filter(|path| !files.0.contains_key(*path)) {
            fs::remove_file(self.folder.join(path))?;
        }
        let mut changed = files.clone();
        changed.0.retain(|path, text| self.present.0.get(path) != Some(text));
        changed.write(self.folder)?;
        self.present = files.clone();
        Ok(Command::new("cargo")
            .args(["check", "--lib", "--locked"])
            .current_dir(self.folder)
            .output()?
            .status
            .success())
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (args, scratch, cache) = (Args::parse(), tempfile::tempdir()?, tempfile::tempdir()?);
    let verus = Verus::find(Some(cache.path().into())).filter(|_| args.verus > 0).map(Plan::Verus);
    if args.verus > 0 && verus.is_none() {
        return Err("Verus is not installed".into());
    }
    let crates =
        args.crates.iter().map(|folder| Files::read(folder)).collect::<Result<Vec<_>, _>>()?;
    let mut workshop = Workshop { folder: scratch.path(), present: Files::default() };
    for (folder, files) in args.crates.iter().zip(&crates) {
        if verify(files, &Plan::Builtin).verdict() != Verdict::Accepted
            || !(args.no_build || workshop.builds(files)?)
        {
            return Err(format!("{} does not verify and build as it is", folder.display()).into());
        }
    }

    // Verus reads the sample while Cargo builds the rest.
    let (sample, queue) = mpsc::channel::<Files>();
    let second_opinions = thread::spawn(move || {
        let Some(plan) = verus else { return Vec::new() };
        queue.iter().map(|files| Judgement::of(&files, &plan)).collect()
    });
    let (mut trials, mut harmful, mut broken) = (Vec::new(), 0, 0);
    for (position, edit) in owl_mutate::dealt(&crates, args.seed) {
        if harmful == args.edits {
            break;
        }
        let edited = edit.apply(&crates[position]);
        if !args.no_build && !workshop.builds(&edited)? {
            broken += 1;
            continue;
        }
        let first = Judgement::of(&edited, &Plan::Builtin);
        if harmful < args.verus {
            sample.send(edited)?;
        }
        harmful += usize::from(!edit.is_harmless);
        if !edit.is_harmless && harmful % 50 == 0 {
            eprintln!("{harmful} of {} harmful edits tried", args.edits);
        }
        trials.push((position, edit, first));
    }
    drop(sample);

    let mut second_opinions =
        second_opinions.join().map_err(|_| "the Verus driver crashed")?.into_iter();
    let mut tallies = BTreeMap::<_, Tally>::new();
    for (position, edit, first) in trials {
        let (tally, second) =
            (tallies.entry((edit.is_harmless, edit.kind)).or_default(), second_opinions.next());
        let expected = if edit.is_harmless { Verdict::Accepted } else { Verdict::Rejected };
        tally.tried += 1;
        tally.refused_by_gate += usize::from(first.stopped_at_gate);
        tally.refused_by_validator +=
            usize::from(!first.stopped_at_gate && first.verdict == Verdict::Rejected);
        tally.sampled += usize::from(second.is_some());
        tally.read_by_verus += usize::from(second.is_some_and(|second| !second.stopped_at_gate));
        if first.verdict != expected || second.is_some_and(|second| second.verdict != expected) {
            tally.wrong += 1;
            let (folder, change) =
                (args.crates[position].display(), edit.describe(&crates[position]));
            let second = second.map_or("not asked", |second| second.verdict.word());
            eprintln!("{folder}: {change}; built-in: {}; Verus: {second}", first.verdict.word());
        }
    }

    println!("{:<38}  tried   gate  validator  sample  Verus  wrong", "edit");
    for ((is_harmless, kind), it) in &tallies {
        let kind = if *is_harmless { format!("harmless: {kind}") } else { kind.to_string() };
        let Tally { tried, refused_by_gate, refused_by_validator, sampled, read_by_verus, wrong } =
            it;
        println!(
            "{kind:<38}{tried:>7}{refused_by_gate:>7}{refused_by_validator:>11}{sampled:\
             >8}{read_by_verus:>7}{wrong:>7}"
        );
    }
    let wrong: usize = tallies.values().map(|tally| tally.wrong).sum();
    println!(
        "{harmful} harmful edits, {wrong} wrong verdicts; {broken} more edits did not build, and \
         were left out"
    );
    Ok(ExitCode::from(u8::from(wrong > 0 || harmful < args.edits)))
}
