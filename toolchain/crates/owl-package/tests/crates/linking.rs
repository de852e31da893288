//! Generated crates as Cargo meets them: named, linked side by side, and unpacked over each other.

use std::fs;
use std::time::{Duration, SystemTime};

use owl_package::Crate;
use owl_validate::Plan;

use crate::support::{SCRATCH, Unpacked, compile, fixture, verify};

const HASHER: &str =
    "locality hasher\ndef digest(text : Data<adv>) @ hasher : Data<adv> = crh(text)";
const OTHER_SETTINGS: &str = "provider = 'fast'\nsuite = { hash = 'sha512' }";

fn compile_at(entry: &str, program: &str, manifest: &str) -> Crate {
    let root = tempfile::tempdir().unwrap();
    let entry = root.path().join(entry);
    fs::create_dir_all(entry.parent().unwrap()).unwrap();
    fs::write(&entry, program).unwrap();
    fs::write(entry.with_file_name("Owl.toml"), manifest).unwrap();
    compile(&entry)
}

/// As `tar` unpacks a job's archive: every file has one fixed time, and nothing is deleted.
fn unpack(place: &str, package: &Crate) -> Unpacked {
    let unpacked = Unpacked { folder: SCRATCH.join(place), name: package.name.clone() };
    for (path, text) in &package.files {
        unpacked.add(path, text);
        let file = fs::File::options().write(true).open(unpacked.folder.join(path)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)).unwrap();
    }
    unpacked
}

/// It has no lock file.
fn application(place: &str, crates: [&Crate; 2], workspace: &str) -> Unpacked {
    let application = Unpacked { folder: SCRATCH.join(place), name: place.into() };
    let mut manifest =
        format!("[package]\nname = '{place}'\nedition = '2024'\n{workspace}\n[dependencies]\n");
    for (alias, package) in ["first", "second"].into_iter().zip(crates) {
        verify(package, &Plan::Builtin);
        unpack(&format!("{place}/{alias}"), package);
        manifest += &format!("{alias} = {{ path = '{alias}', package = '{}' }}\n", package.name);
    }
    application.add("Cargo.toml", &manifest);
    application.copy(&fixture("two-crates/main.rs"), "src/main.rs");
    let _ = fs::remove_file(application.folder.join("Cargo.lock"));
    application
}

#[test]
fn a_crate_takes_the_first_name_that_says_something() {
    let name = |entry, manifest| compile_at(entry, "locality alice\nlocality Bob", manifest).name;
    assert_eq!(name("chat/login.owl", "name = 'own'"), "own");
    assert_eq!(name("chat/login.owl", ""), "login-protocol");
    assert_eq!(name("chat/main.owl", ""), "chat-protocol");
    assert_eq!(name("2 \"Mail\" [lib]/main.owl", ""), "owl-2-mail-lib-protocol");
    assert_eq!(name("project/main.owl", ""), "alice-bob-protocol");
    assert_eq!(name("src/protocol.owl", ""), "alice-bob-protocol");
}

#[test]
fn two_crates_are_members_of_one_workspace_each_with_its_suite_and_provider() {
    let crates = [("one/main.owl", ""), ("two/main.owl", OTHER_SETTINGS)];
    let [first, second] = crates.map(|(entry, manifest)| compile_at(entry, HASHER, manifest));
    let application =
        application("members", [&first, &second], "[workspace]\nmembers = ['first', 'second']");
    assert_eq!(application.cargo("run"), "libcrux 32\nfast 64\n");

    let providers = |lock: &str| -> Vec<String> {
        let is_provider = |entry: &&str| {
            ["aws-lc", "blake2s", "libcrux"].iter().any(|name| entry.starts_with(name))
        };
        let entries = lock.split("\nname = \"").filter(is_provider);
        entries.map(|entry| entry.lines().take(2).collect()).collect()
    };
    let resolved = providers(&fs::read_to_string(application.folder.join("Cargo.lock")).unwrap());
    assert!(
        resolved.len() > 10 && resolved == providers(&first.files["Cargo.lock"]),
        "{resolved:?}"
    );
}

#[test]
fn two_crates_from_folders_of_one_name_link() {
    let [first, second] =
        ["", OTHER_SETTINGS].map(|manifest| compile_at("same/main.owl", HASHER, manifest));
    assert_eq!(first.name, second.name);
    assert_eq!(
        application("namesakes", [&first, &second], "").cargo("run"),
        "libcrux 32\nfast 64\n"
    );
}

#[test]
fn a_crate_unpacked_over_another_leaves_no_old_code_in_the_build() {
    for message in ["0xaaaa", "0xbbbbbb", "0xaaaa"] {
        let program = format!("locality sender\ndef greet() @ sender : Unit = output {message}");
        let package = compile_at("greeting/main.owl", &program, "");
        let unpacked = unpack("overwritten", &package);
        let trace = unpacked.run(&["trace"]);
        assert!(trace.contains(&format!("\"{}\"", &message[2..])), "{trace}");
        // Cargo would rewrite a lock file that is out of its order.
        unpacked.cargo("tree");
        assert_eq!(
            fs::read_to_string(unpacked.folder.join("Cargo.lock")).unwrap(),
            package.files["Cargo.lock"]
        );
    }
}
