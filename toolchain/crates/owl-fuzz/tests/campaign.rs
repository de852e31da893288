//! The quick run. `make test-fuzz` is the long one.

use std::ops::{ControlFlow, Range};

use owl_fuzz::{Campaign, Settings, Tally};

fn tally(seeds: Range<u64>, settings: Settings) -> Tally {
    let (mut tally, mut findings) = (Tally::default(), String::new());
    Campaign { seeds, threads: 1, settings }.run(|trial| {
        tally.add(&trial);
        findings.extend(trial.is_finding().then(|| trial.to_string()));
        ControlFlow::Continue(())
    });
    assert!(findings.is_empty(), "{findings}");
    tally
}

#[test]
fn a_fair_share_is_accepted_and_none_of_those_has_an_attack() {
    let tally = tally(0..120, Settings::default());
    assert!(tally.accepted * 3 >= tally.generated, "{tally}");
    assert!(tally.of_accepted.complete * 100 >= tally.accepted * 85, "{tally}");
}

/// Else the test above would pass with a search that sees nothing in these programs.
#[test]
fn many_rejected_programs_have_an_attack() {
    let tally = tally(120..160, Settings { attacks_rejected: true, ..Settings::default() });
    assert!(tally.rejected >= 10 && tally.of_rejected.attacked * 3 >= tally.rejected, "{tally}");
}
