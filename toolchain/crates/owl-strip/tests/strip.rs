//! What is stripped, and that the checker gives the same verdicts without it. `make test-hints`
//! runs the whole measure.

use std::fs;
use std::path::{Path, PathBuf};

use owl_check::Options;
use owl_diagnostics::Verdict;
use owl_needs::needs;
use owl_resolve::{Disk, load, on_large_stack};
use tempfile::TempDir;

/// A copy of the program without its hints, and its entry there. `None` if it has no hint.
fn stripped(entry: &Path) -> Option<(TempDir, PathBuf)> {
    let (folder, mut had_hints) = (tempfile::tempdir().unwrap(), false);
    for (path, text) in on_large_stack(|| owl_strip::strip(&load(&Disk, entry, None), &[])) {
        had_hints |= text != fs::read_to_string(&path).unwrap();
        fs::write(folder.path().join(path.file_name().unwrap()), text).unwrap();
    }
    let copy = folder.path().join(entry.file_name().unwrap());
    had_hints.then_some((folder, copy))
}

fn verdict(entry: &Path) -> Verdict {
    on_large_stack(|| {
        let project = load(&Disk, entry, None);
        match project.program.as_ref().filter(|_| !project.has_errors()) {
            Some(program) => owl_check::check(program, &Options::default(), &|_| {}).verdict(),
            None => Verdict::Rejected,
        }
    })
}

fn conformance(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/conformance").join(path)
}

const DECLARATIONS: &str = "\
locality a
name pin<i> : nonce @ a
name root : kdf { x y. True -> strict nonce } @ a
struct box<i> { inside : Name(pin<i>) }
";

const HINTED: &str = "\
def f<i>(x : Data<adv>) @ a : exists j. box<idx j> =
    corr_case root in
    // The comment stays.
    pcase x == 0x01 when sec(root) in openTyOf x in false_elim in
    let n = kdf<0;; nonce; 0>(get(root), 0x, x) in
    corr_case nameOf(n) in
    crh_lemma(crh(x), crh(0x));
    forall j : idx { is_constant_lemma(0x01); is_constant_lemma(0x02) };
    forall j : idx { assert True; is_constant_lemma(0x01) };
    pack<i>(box<idx i>(get(pin<i>)))
def g<i, j>() @ a : Name(pin<j>) = corr_case #[assume false] root in get(pin<j>)
";

const BARE: &str = "\
def f<i>(x : Data<adv>) @ a : exists j. box<idx j> =
    // The comment stays.
    let n = kdf<nonce; 0>(get(root), 0x, x) in
    forall j : idx { assert True; () };
    pack(box(get(pin)))
def g<i, j>() @ a : Name(pin<j>) = corr_case #[assume false] root in get(pin<j>)
";

#[test]
fn hints_go_and_holes_and_needed_indices_stay() {
    let folder = tempfile::tempdir().unwrap();
    let entry = folder.path().join("main.owl");
    fs::write(&entry, format!("{DECLARATIONS}{HINTED}")).unwrap();
    let (_folder, copy) = stripped(&entry).unwrap();
    assert_eq!(fs::read_to_string(&copy).unwrap(), format!("{DECLARATIONS}{BARE}"));
    assert_eq!([verdict(&entry), verdict(&copy)], [Verdict::Accepted; 2]);
    assert!(stripped(&copy).is_none());
}

#[needs(shared)]
#[test]
fn the_large_public_programs_prove_without_hints() {
    let programs = ["wip/hpke/full", "wip/wg/full", "success/nsl", "success/ssh"];
    for program in programs {
        let (_folder, copy) = stripped(&conformance(&format!("programs/{program}.owl"))).unwrap();
        assert_eq!(verdict(&copy), Verdict::Accepted, "{program}");
    }
}

/// The hint is what is wrong with these, so they are right without it.
const WRONG_HINTS: &[&str] = &[];

#[needs(shared)]
#[test]
fn insecure_programs_stay_rejected_without_hints() {
    let (mut count, mut others) = (0, Vec::new());
    for file in conformance("pairs").read_dir().unwrap() {
        let path = file.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap().strip_suffix(".reject.owl");
        let Some((name, (_folder, copy))) = name.and_then(|it| Some((it, stripped(&path)?))) else {
            continue;
        };
        count += 1;
        others.extend((verdict(&copy) != Verdict::Rejected).then(|| name.to_owned()));
    }
    others.sort();
    assert!(count > 20, "only {count} had hints");
    assert_eq!(others, WRONG_HINTS);
}
