//! Nonces and keys, across parties, processes, crashes and a failing disk.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use owl_needs::needs;
use owl_validate::Plan;

use crate::support::{
    Unpacked, compile, conformance, fixture, succeeded, try_compile_text, verify, verus,
};

static BEACON: LazyLock<Unpacked> = LazyLock::new(|| {
    let unpacked = Unpacked::sharing("beacon", &compile(&fixture("beacon")));
    unpacked.copy(&fixture("beacon/common.rs"), "tests/common/mod.rs");
    unpacked.copy(&fixture("beacon/parties.rs"), "tests/parties.rs");
    unpacked.copy(&fixture("beacon/sender.rs"), "examples/sender.rs");
    unpacked
});

static SENDER: LazyLock<PathBuf> = LazyLock::new(|| BEACON.example("sender", ""));

fn sender(mode: &str, home: &Path) -> Command {
    let mut command = Command::new(&*SENDER);
    command.arg(mode).env_remove("OWL_LEDGER").env("HOME", home);
    command
}

fn ledger_in(home: &Path) -> PathBuf {
    home.join(".local/state/owl/ledger")
}

/// Every message has the same text, so two are equal if their keys and nonces were.
#[derive(Default)]
struct Ciphertexts(BTreeSet<String>);

impl Ciphertexts {
    fn add(&mut self, line: &str) {
        assert!(self.0.insert(line.into()), "a key had one nonce twice");
    }

    fn run(&mut self, command: &mut Command) {
        succeeded("the sender", command.output().unwrap()).lines().for_each(|line| self.add(line));
    }
}

#[track_caller]
fn sends_nothing(command: &mut Command, reason: &str) {
    let output = command.output().unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{complaint}");
    assert!(complaint.contains(reason) && complaint.contains("OWL_LEDGER"), "{complaint}");
}

#[test]
fn parties_of_one_process_keep_keys_and_nonces_apart() {
    verify(&compile(&fixture("beacon")), &Plan::Builtin);
    BEACON.cargo("test --locked --test parties --test protocol");
}

#[needs(verus)]
#[test]
fn verus_accepts_counts_and_their_spellings() {
    verify(&compile(&fixture("beacon")), &Plan::Verus(verus()));
}

#[test]
fn no_nonce_repeats_while_two_processes_at_a_time_are_killed() {
    let (home, mut seen, mut random) =
        (tempfile::tempdir().unwrap(), Ciphertexts::default(), fastrand::Rng::with_seed(11));
    for _ in 0..30 {
        let senders = [(); 2]
            .map(|()| sender("forever", home.path()).stdout(Stdio::piped()).spawn().unwrap());
        for mut sender in senders {
            let mut lines =
                BufReader::new(sender.stdout.take().unwrap()).lines().map(Result::unwrap);
            lines.by_ref().take(random.usize(..12)).for_each(|line| seen.add(&line));
            std::thread::sleep(Duration::from_micros(random.u64(..3000)));
            sender.kill().unwrap();
            assert_eq!(sender.wait().unwrap().code(), None, "it stopped by itself");
            lines.for_each(|line| seen.add(&line));
        }
    }
    seen.run(&mut sender("loaded", home.path()));
    assert!(seen.0.len() > 200);
    // The lock, a draft, and for each of three keys its record and its sequence.
    assert!(fs::read_dir(ledger_in(home.path())).unwrap().count() <= 8);
}

#[test]
fn a_forked_child_takes_new_counts_or_stops() {
    let (home, mut seen) = (tempfile::tempdir().unwrap(), Ciphertexts::default());
    seen.run(&mut sender("fork-loaded", home.path()));
    assert_eq!(seen.0.len(), 9);
    let output = sender("fork-generated", home.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("inherited through `fork`"));
    assert_eq!(succeeded("the parent", output).lines().count(), 6);
}

#[test]
fn a_forked_child_does_not_draw_what_its_parent_will() {
    let (home, mut seen) = (tempfile::tempdir().unwrap(), Ciphertexts::default());
    seen.run(&mut sender("fork-drawing", home.path()));
    assert_eq!(seen.0.len(), 2);
    seen.run(&mut sender("fork-seeded", home.path()));
    assert_eq!(seen.0.len(), 3);
}

#[test]
fn serial_numbers_and_keys_that_are_handed_over_outlast_a_party() {
    let unpacked = Unpacked::sharing("office", &compile(&fixture("office")));
    unpacked.copy(&fixture("office/lives.rs"), "tests/lives.rs");
    unpacked.cargo("test --locked --test lives");
}

#[test]
fn generated_keys_need_no_ledger_until_they_are_saved() {
    let (home, mut seen) = (tempfile::tempdir().unwrap(), Ciphertexts::default());
    seen.run(&mut sender("generated", home.path()));
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    seen.run(&mut sender("save", home.path()));
    let refused = sender("save", &home.path().join("absent")).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("there is no home folder"));
}

#[test]
fn with_a_ledger_that_is_missing_unwritable_or_damaged_nothing_is_sent() {
    let (scratch, mut seen) = (tempfile::tempdir().unwrap(), Ciphertexts::default());
    let (home, absent, ledger) =
        (scratch.path(), scratch.path().join("absent"), ledger_in(scratch.path()));
    let loaded = || sender("loaded", home);
    sends_nothing(&mut sender("loaded", &absent), "there is no home folder");
    sends_nothing(loaded().env("OWL_LEDGER", &absent), "absent");
    sends_nothing(loaded().env("OWL_LEDGER", "."), "not an absolute path");
    seen.run(&mut loaded());
    seen.run(sender("loaded", &absent).env("OWL_LEDGER", &ledger));

    // A full disk, for this process alone.
    let mut cramped = Command::new("sh");
    cramped
        .args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" loaded"])
        .arg(&*SENDER)
        .env("OWL_LEDGER", &ledger);
    sends_nothing(&mut cramped, "draft");
    // Permissions would not stop a test that runs as root.
    fs::remove_file(ledger.join("draft")).unwrap();
    fs::create_dir(ledger.join("draft")).unwrap();
    sends_nothing(&mut loaded(), "draft");
    fs::remove_dir(ledger.join("draft")).unwrap();
    fs::write(ledger.join("draft"), "owl led").unwrap();
    seen.run(&mut loaded());

    let files = fs::read_dir(&ledger).unwrap().map(|entry| entry.unwrap().path());
    let entries: Vec<_> = files
        .filter(|path| !path.ends_with("lock"))
        .map(|path| (fs::read(&path).unwrap(), path))
        .collect();
    let damages: [fn(&mut Vec<u8>); 3] =
        [Vec::clear, |bytes| bytes.truncate(40), |bytes| bytes[14] ^= 8];
    for damage in damages {
        for (contents, path) in &entries {
            let mut contents = contents.clone();
            damage(&mut contents);
            fs::write(path, contents).unwrap();
        }
        sends_nothing(&mut loaded(), "damaged");
    }
    fs::remove_dir_all(&ledger).unwrap();
    sends_nothing(&mut loaded(), "owl/ledger");
}

#[needs(shared)]
#[test]
fn a_table_of_seen_counts_stops_a_replay() {
    let unpacked =
        Unpacked::sharing("replay", &compile(&conformance("crates/one-count-many-spellings.owl")));
    unpacked.copy(&fixture("replay.rs"), "tests/replay.rs");
    unpacked.cargo("test --locked --test replay");
}

#[test]
fn a_nonce_of_any_length_needs_a_pattern_that_settles_it() {
    let program = |second_pattern: &str| {
        format!(
            "locality a
            counter c @ a
            func tagged(count) = 0x01 ++ count
            name one : st_aead Data<adv> aad x. true nonce c pattern i. tagged(i) @ a
            name two : st_aead Data<adv> aad x. true nonce c pattern i. {second_pattern} @ a
            def open(key : Name(one)) @ a : Option Data<adv> =
                input count in input sealed in corr_case one in
                st_aead_dec(key, sealed, 0x, count)"
        )
    };
    let agreeing = try_compile_text(&program("i ++ 0x02"), "").unwrap();
    assert!(agreeing.files["src/spec.rs"].contains("has_length(count, 9)"));
    assert!(try_compile_text(&program("i"), "").unwrap_err().starts_with("nonce-does-not-fit 8:"));
}
