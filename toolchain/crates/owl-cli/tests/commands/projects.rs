//! Which files `owl` reads, and what it finds wrong with `Owl.toml`. The service's tests hold the
//! other tools to this.

use crate::{Folder, SAFE, leaky};

const DESK: &str = "\
locality desk
name key : nonce @ desk
struct form { urgent : Bool<adv>, text : Data<adv> }
table seen : Bool<adv> @ desk
def clock() @ desk : Data<adv>
def open() @ desk : form = form(true, 0x00)
def stamp(given : form) @ desk : Unit = let now = call clock() in let old = lookup(seen, now) in output now
";

fn scenario(steps: &str) -> String {
    format!("[[scenario]]\nname = 'day'\nsteps = [{steps}]\n")
}

#[test]
fn checking_finds_in_the_manifest_what_compiling_would() {
    let folder = Folder::with(DESK);
    let mistakes = [
        (scenario("'stomp(_)'"), "did you mean `stamp`?"),
        (scenario("'stamp()'"), "takes 1 argument"),
        (scenario("'stamp(0x00)'"), "a `Form` is needed"),
        (scenario("'stamp(form(true, get(lock)))'"), "no name `lock`"),
        (scenario("'first = open()', 'stamp(form(first.urgant, payload))'"), "no `urgant`"),
        (scenario("'stamp('"), "a value is missing"),
        ("[host]\nclocks = '0x00'".into(), "no host function `clocks`"),
        ("[host]\nclock = '0x0'".into(), "not whole bytes"),
        ("[tables]\nseen = [['0x00', 'maybe']]".into(), "not a `Bool`"),
        ("name =\u{a0}'desk'".into(), "U+00A0"),
        ("name = “desk”".into(), "U+201C"),
        ("name = 'std'".into(), "has the name `std`"),
    ];
    for (manifest, words) in mistakes {
        folder.write("Owl.toml", manifest);
        folder.owl("check . --allow-holes").ends(2, words);
    }
    folder.write("Owl.toml", scenario("'first = open()', 'stamp(form(first.urgent, payload))'"));
    folder.owl("check . --allow-holes").ends(0, "Accepted");
}

#[test]
fn another_file_is_not_held_to_the_scenarios() {
    let folder = Folder::with(DESK);
    folder.write("Owl.toml", scenario("'open()'"));
    folder.write("parts/other.owl", SAFE);
    folder.owl("check parts/other.owl").ends(0, "Accepted");
}

#[test]
fn a_file_obeys_the_manifest_that_names_it_and_else_the_nearest() {
    let folder = Folder::new();
    folder.write("src/p.owl", leaky());
    folder.write("src/Owl.toml", "");
    folder.write("Owl.toml", "");
    assert_eq!(
        folder.owl("check src/p.owl --format json").json()["diagnostics"][0]["file"],
        "p.owl"
    );
    folder.write("Owl.toml", "entry = 'src/p.owl'");
    assert_eq!(
        folder.owl("check src/p.owl --format json").json()["diagnostics"][0]["file"],
        "src/p.owl"
    );
}

#[test]
fn nothing_above_the_root_is_read() {
    let folder = Folder::new();
    folder.write("Owl.toml", "broken");
    folder.write("inner/main.owl", SAFE);
    folder.owl("check inner").ends(2, "bad-manifest");
    folder.owl("check inner --root inner").ends(0, "Accepted");
}
