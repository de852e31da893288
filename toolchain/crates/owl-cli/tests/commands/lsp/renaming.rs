//! A rename leaves nothing behind: not in `Owl.toml`, and not in an `include`.

use serde_json::{Value, json};

use super::client::Client;
use crate::{Folder, SAFE};

const PROGRAM: &str = "\
locality shop
name till : DH @ shop
struct receipt { total : Data<adv> |4|, note : Data<adv> }
enum order { | Buy Data<adv> | Browse }
table ledger : Data<adv> @ shop
func barcode arity 1
module Counter = {
    def sell(wish : order, key : dhpk(till)) @ shop : receipt =
        write(ledger, barcode(key), key);
        receipt(0x00000001, key)
}
def file(paper : receipt, text : Data<adv>) @ shop : Unit = output text
";

const MANIFEST: &str = r#"# The comment stays.
[host]
barcode = "0x01"

[tables]
ledger = [["0x01", "dhpk(till)"]]

[[scenario]]
name = "a sale"
steps = [
    "slip = Counter.sell(Buy(\"SELL\"), dhpk(till))",
    'Counter.sell(Browse, _)',
    'file(receipt(slip.total, "TOTAL"), slip.note)',
]
"#;

fn renamed(client: &mut Client, marked: &str, new_name: &str) -> Result<(), String> {
    let mut params = client.place("main.owl", marked);
    params["newName"] = new_name.into();
    client.request("textDocument/rename", params).map(|edit| client.apply(&edit["changes"]))
}

#[test]
fn the_manifest_follows_each_kind_of_member() {
    for old in [
        "sell", "Counter", "till", "receipt", "total", "Buy", "Browse", "ledger", "barcode",
        "file", "shop",
    ] {
        // A string of bytes, or a step's variable, that is spelt like the member is no mention of
        // it.
        let bytes = |manifest: &str| manifest.replace("SELL", "sell").replace("TOTAL", "total");
        let mut client =
            Client::in_memory(&[("Owl.toml", &bytes(MANIFEST)), ("main.owl", PROGRAM)]);
        renamed(&mut client, &format!("¦{old}"), "fresh").unwrap();
        assert_eq!(client.texts["Owl.toml"], bytes(&MANIFEST.replace(old, "fresh")), "{old}");
        assert_eq!(client.checked()["diagnostics"], json!([]), "{old}");
    }
}

#[test]
fn a_new_name_gets_the_quotes_that_it_needs() {
    let mut client = Client::in_memory(&[("Owl.toml", MANIFEST), ("main.owl", PROGRAM)]);
    for old in ["ledger", "file"] {
        renamed(&mut client, &format!("¦{old}"), &format!("{old}'")).unwrap();
    }
    assert!(client.texts["Owl.toml"].contains("\"ledger'\" = "));
    assert_eq!(client.checked()["diagnostics"], json!([]));
}

#[test]
fn a_rename_that_the_manifest_cannot_follow_is_refused() {
    let twin =
        PROGRAM.replace("table", "module Other = { struct bill { total : Data<adv> } }\ntable");
    for (manifest, program, words) in [
        (&*format!("{MANIFEST}[oops"), PROGRAM, "Mend the error at Owl.toml:15"),
        (MANIFEST, &format!("{PROGRAM}type lost = absent"), "Mend the error at main.owl:13"),
        (MANIFEST, &twin, "may mean another `total`"),
    ] {
        let mut client = Client::in_memory(&[("Owl.toml", manifest), ("main.owl", program)]);
        let refusal = renamed(&mut client, "¦total", "sum").unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn an_allowed_hole_stays_allowed_and_no_other_becomes_so() {
    let program = "locality a\nname pin : nonce @ a\ndef show() @ a : Unit = assume corr(pin); \
                   output get(pin)\ndef skip() @ a : Unit = assume sec(pin)\n";
    let mut client = Client::in_memory(&[("main.owl", program)]);
    let holes = |client: &mut Client| {
        let assumptions = client.checked()["assumptions"].as_array().unwrap().clone();
        Vec::from_iter(assumptions.into_iter().filter(|assumption| assumption["kind"] == "assume"))
    };
    let first = holes(&mut client)[0]["name"].clone();
    client.edit("Owl.toml", &format!("holes = [{first}]"));
    for (marked, new_name) in [("¦show", "present"), ("¦pin", "code")] {
        renamed(&mut client, marked, new_name).unwrap();
        let holes = holes(&mut client);
        assert_eq!([&holes[0]["allowed"], &holes[1]["allowed"]], [true, false]);
        assert_eq!(client.texts["Owl.toml"], format!("holes = [{}]", holes[0]["name"]));
    }
}

fn before_move(client: &mut Client, old: &str, new: &str) -> Value {
    let files = json!([{"oldUri": client.uri(old), "newUri": client.uri(new)}]);
    client.request("workspace/willRenameFiles", json!({"files": files})).unwrap()
}

#[test]
fn includes_and_the_entry_follow_a_file_or_a_folder() {
    let files = [
        ("Owl.toml", "entry = 'start.owl'"),
        ("start.owl", "include \"lib/keys.owl\" include \"./sensor.owl\""),
        ("lib/keys.owl", "include \"near.owl\" include \"sensor.owl\""),
        ("lib/near.owl", ""),
        ("sensor.owl", SAFE),
        ("spare.owl", ""),
    ];
    for (old, new, edited) in [
        (
            "sensor.owl",
            "lib/s.owl",
            &[("start.owl", "./sensor", "lib/s"), ("lib/keys.owl", "sensor", "s")][..],
        ),
        (
            "lib/keys.owl",
            "keys.owl",
            &[("start.owl", "lib/", ""), ("lib/keys.owl", "near", "lib/near")],
        ),
        ("lib", "shelf", &[("start.owl", "lib/", "shelf/")]),
        ("start.owl", "go.owl", &[("Owl.toml", "start", "go")]),
        // It would hide the file that the `include` means.
        ("spare.owl", "near.owl", &[("lib/keys.owl", "near", "lib/near")]),
        ("spare.owl", "other.owl", &[]),
    ] {
        let mut client = Client::in_memory(&files);
        let edit = before_move(&mut client, old, new);
        client.apply(&edit["changes"]);
        for (name, text) in files {
            let change = edited.iter().find(|(file, ..)| *file == name);
            assert_eq!(
                client.texts[name],
                change.map_or(text.into(), |(_, from, to)| text.replace(from, to)),
                "{new}"
            );
        }
    }
}

#[test]
fn an_entry_that_loses_its_usual_name_is_named_in_the_manifest() {
    let mut client = Client::in_memory(&[("main.owl", SAFE)]);
    assert_eq!(before_move(&mut client, "main.owl", "go.owl"), json!({"changes": {}}));
    client.edit("spare.owl", "");
    let edit = before_move(&mut client, "main.owl", "go.owl");
    assert_eq!(
        edit["documentChanges"][0],
        json!({"kind": "create", "uri": client.uri("Owl.toml")})
    );
    assert_eq!(edit["documentChanges"][1]["edits"][0]["newText"], "entry = \"go.owl\"\n");
    client.edit("Owl.toml", "[suite]\n");
    let edit = before_move(&mut client, "main.owl", "go.owl");
    client.apply(&edit["changes"]);
    assert_eq!(client.texts["Owl.toml"], "entry = \"go.owl\"\n[suite]\n");
}

#[test]
fn closed_files_on_disk_follow_too() {
    let folder = Folder::new();
    folder.write("project/main.owl", "include \"lib/sensor.owl\"");
    folder.write("project/lib/sensor.owl", SAFE);
    let mut client = Client::start(folder, "project");
    let edit = before_move(&mut client, "lib/sensor.owl", "lib/probe.owl");
    assert_eq!(edit["changes"][client.uri("main.owl")][0]["newText"], "\"lib/probe.owl\"");
}
