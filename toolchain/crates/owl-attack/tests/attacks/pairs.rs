//! The rejected programs of the conformance pairs. `pairs.tsv` lists each that gets no attack.

use std::collections::BTreeMap;

use owl_attack::Options;
use owl_json::AttackVerdict;
use owl_needs::needs;

use crate::{conformance, file_name, listing, search};

/// A program with a symbolic attack that is not found.
const MISSED: &str = "missed";
const ILL_FORMED: &str = "ill-formed";
const NO_SYMBOLIC_ATTACK: &str = "no-symbolic-attack";

#[needs(shared)]
#[test]
fn nine_in_ten_get_an_attack_and_the_rest_are_listed() {
    let rows = include_str!("pairs.tsv").lines().filter(|line| !line.starts_with('#'));
    let mut listed =
        BTreeMap::from_iter(rows.map(|row| match Vec::from_iter(row.split('\t'))[..] {
            [name, class @ (MISSED | ILL_FORMED | NO_SYMBOLIC_ATTACK), _reason] => (name, class),
            _ => panic!("a row has a name, a class and a reason: {row}"),
        }));
    let (mut found, mut missed, mut surprises) = (0, 0, Vec::new());
    for path in listing(&conformance().join("pairs")) {
        let name = file_name(&path);
        let Some(name) = name.strip_suffix(".reject.owl") else { continue };
        let options = Options { most_attacks: 1, ..Options::default() };
        match (search(&path, BTreeMap::new(), &options).verdict, listed.remove(name)) {
            (AttackVerdict::Found, None) => found += 1,
            (AttackVerdict::None | AttackVerdict::Undecided, Some(MISSED)) => missed += 1,
            (AttackVerdict::None, Some(NO_SYMBOLIC_ATTACK)) => {}
            (AttackVerdict::IllFormed, Some(ILL_FORMED)) => {}
            (verdict, class) => surprises.push(format!("{name}: {verdict:?}, listed as {class:?}")),
        }
    }
    assert!(surprises.is_empty() && listed.is_empty(), "{surprises:#?}\nNo such pairs: {listed:?}");
    println!("{found} found, {missed} missed");
    assert!(found * 10 >= (found + missed) * 9, "{found} found, {missed} missed");
}
