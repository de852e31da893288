//! Each flawed example has the attack that its README tells, and its repair has none.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use owl_attack::{Options, human};
use owl_json::{AttackKind, AttackVerdict};

use crate::{file_name, listing, repository, search};

/// For each example, what the story of an attack on its goal says, in this order.
const STORIES: &[(&str, &[&str])] = &[
    (
        "denning-sacco-without-identities",
        &[
            "starts `issue_to_molly(",
            "starts `pay_alice(",
            "passes `aenc(bob_key, ticket(\"molly\"",
            "has `payslip`",
        ],
    ),
    (
        "hashed-receipt",
        &["passes `aenc(link, passcode)`", "sends `crh(passcode)`", "test guesses at `passcode`"],
    ),
    (
        "needham-schroeder",
        &[
            "`bob` sends `pkenc(enc_pk(alice_key), challenge(for_eve, bob_nonce))`",
            "to `alice`",
            "`alice` sends `pkenc(enc_pk(own_",
            "has `bob_nonce`",
        ],
    ),
    (
        "reflection",
        &[
            "sends `challenge`",
            "starts `alice_answers(challenge)`",
            "passes `mac(shared, ",
            "`ping_bob` returns",
        ],
    ),
    ("reused-kdf-label", &["`sensor` sends `report(kdf(master, 0x, \"session\")", "has `reading`"]),
    (
        "unauthenticated-diffie-hellman",
        &[
            "The attacker sends `dhpk(own_1)` to `alice`",
            "dh_combine(dhpk(x), own_1)",
            "has `letter`",
        ],
    ),
];

fn examples() -> Vec<PathBuf> {
    listing(&repository().join("examples/flawed"))
}

#[test]
fn each_has_its_known_attack() {
    assert_eq!(
        Vec::from_iter(examples().iter().map(|folder| file_name(folder))),
        Vec::from_iter(STORIES.iter().map(|(name, _)| *name))
    );
    for (folder, (name, phrases)) in examples().iter().zip(STORIES) {
        let report = search(folder, BTreeMap::new(), &Options::default());
        let is_told = report.attacks.iter().any(|attack| {
            let story = String::from_iter(attack.steps.iter().map(|step| &*step.text));
            let rest = phrases.iter().try_fold(&*story, |rest, it| Some(rest.split_once(it)?.1));
            rest.is_some() && attack.stolen.is_empty() && attack.kind == AttackKind::Goal
        });
        assert!(is_told, "{name}:\n{}", human::report(&report));
    }
}

/// Applies the README's `diff`, whose lines leave out the indentation.
fn repaired(program: &str, readme: &str) -> String {
    let diff = readme.split_once("```diff\n").unwrap().1.split_once("```").unwrap().0;
    let (mut lines, mut at) = (Vec::from_iter(program.lines()), 0);
    for line in diff.lines().filter(|line| *line != "@@") {
        let (sign, text) = line.split_at(1);
        if sign != "+" {
            at += lines[at..].iter().position(|own| own.trim() == text.trim()).expect(line);
            lines.remove(at);
        }
        if sign != "-" {
            lines.insert(at, text);
            at += 1;
        }
    }
    lines.join("\n")
}

#[test]
fn each_repair_has_none() {
    for folder in examples() {
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        let edit = (folder.join("main.owl"), repaired(&read("main.owl"), &read("README.md")));
        let report = search(&folder, [edit].into(), &Options::default());
        assert_eq!(report.verdict, AttackVerdict::None, "{folder:?}:\n{}", human::report(&report));
    }
}

#[test]
fn the_manual_shows_the_real_report() {
    let folder = "examples/flawed/needham-schroeder";
    let report = search(&repository().join(folder), BTreeMap::new(), &Options::default());
    let session = format!("$ owl attack {folder}\n{}\n```", human::report(&report));
    let manual = fs::read_to_string(repository().join("docs/attacks.md")).unwrap();
    assert!(manual.contains(&session), "docs/attacks.md should have:\n{session}");
}
