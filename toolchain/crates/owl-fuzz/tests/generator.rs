//! The generator by itself, with no solver.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use owl_fuzz::{Feature, generate};
use owl_resolve::Memory;

#[test]
fn a_seed_names_one_program_and_most_seeds_differ() {
    let programs = Vec::from_iter((0..1000).map(generate));
    assert!(programs.iter().zip(0..).all(|(program, seed)| *program == generate(seed)));
    let sources = BTreeSet::from_iter(programs.iter().map(|program| &program.source));
    assert!(sources.len() > 980, "only {} programs differ", sources.len());
}

#[test]
fn every_feature_occurs_and_most_programs_have_a_slip() {
    let programs = Vec::from_iter((0..1000).map(generate));
    for (feature, text) in Feature::ALL {
        let count = programs.iter().filter(|program| program.features.contains(feature)).count();
        assert!(count >= 10, "{text} occurs in only {count} programs");
    }
    assert!(programs.iter().filter(|program| !program.slips.is_empty()).count() > 600);
}

#[test]
fn a_program_parses_and_resolves_whatever_its_slips() {
    owl_resolve::on_large_stack(|| {
        // In the later seeds a key arrives under an unmarked derived key, which is rare.
        for seed in (0..500).chain([10862, 26042, u64::MAX]) {
            let (path, source) = (PathBuf::from("/program.owl"), generate(seed).source);
            let files = BTreeMap::from([(path.clone(), source.clone())]);
            let project = owl_resolve::load(&Memory(&files), &path, None);
            assert!(!project.has_errors(), "seed {seed}: {:?}\n{source}", project.diagnostics);
        }
    });
}
