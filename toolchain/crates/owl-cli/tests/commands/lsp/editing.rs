//! The features that need only the parser and the resolver.

use serde_json::{Value, json};

use super::client::Client;
use super::each;
use crate::{Folder, SAFE};

pub const LIBRARY: &str = "\
locality hub
struct envelope { stamp : Data<adv> |4|, letter : Data<adv> }
enum mood { | Calm | Cross Unit }
module type Holder = { name key : nonce @ hub }
module Vault : Holder = { name key : nonce @ hub }
module Reader(X : Holder) = { def read() @ hub : Name(X.key) = get(X.key) }
module App = Reader(Vault)
def post(item : envelope, urgent : Bool<adv>) @ hub : Unit
";

const MAIN: &str = "\
include \"lib.owl\"
def post(item : envelope, urgent : Bool<adv>) @ hub : Unit = /* 🦉 */ output letter(item)
def feel(state : mood, text : Data<adv>) @ hub : Unit =
    let copy = text in
    let own = get(Vault.key) in
    case state { | Calm => output copy ++ text | Cross why => () }
";

fn project() -> Client {
    Client::in_memory(&[("lib.owl", LIBRARY), ("main.owl", MAIN)])
}

fn places(client: &Client, locations: &Value) -> Vec<String> {
    let place = |found: &Value| {
        format!("{}:{}", found["uri"].as_str().unwrap(), found["range"]["start"]["line"])
    };
    locations
        .as_array()
        .unwrap()
        .iter()
        .map(|found| place(found).replace(&client.uri(""), ""))
        .collect()
}

fn rename(client: &mut Client, file: &str, marked: &str, new_name: &str) -> Result<Value, String> {
    let mut params = client.place(file, marked);
    params["newName"] = new_name.into();
    client.request("textDocument/rename", params)
}

#[test]
fn definitions_and_references_cross_files() {
    let mut client = project();
    for (method, marked, expected) in [
        ("definition", "output let¦ter", &["lib.owl:1"][..]),
        ("definition", "| Ca¦lm", &["lib.owl:2"]),
        ("definition", "output co¦py", &["main.owl:3"]),
        ("definition", "\"li¦b.owl", &["lib.owl:0"]),
        ("references", "def po¦st", &["lib.owl:7", "main.owl:1"]),
        ("references", "item : en¦velope", &["lib.owl:1", "lib.owl:7", "main.owl:1"]),
    ] {
        let found = client.ask(method, marked);
        assert_eq!(places(&client, &found), expected, "{marked}");
    }
}

#[test]
fn rename_reaches_module_types_forward_declarations_and_arms() {
    for (marked, old) in [
        ("Vault.k¦ey", "key"),
        ("def p¦ost", "post"),
        ("| C¦ross", "Cross"),
        ("l¦etter(", "letter"),
    ] {
        let mut client = project();
        let edit = rename(&mut client, "main.owl", marked, "fresh").unwrap();
        client.apply(&edit["changes"]);
        assert_eq!(client.texts["lib.owl"], LIBRARY.replace(old, "fresh"));
        assert_eq!(client.texts["main.owl"], MAIN.replace(old, "fresh"));
    }
}

#[test]
fn rename_refuses_to_change_a_meaning() {
    let mut client = project();
    for (marked, new_name, words) in [
        ("let c¦opy", "text", "clash"),
        ("l¦etter(", "stamp", "clash"),
        ("l¦etter(", "crh", "clash"),
        ("let c¦opy", "name", "reserved"),
        ("let c¦opy", "a b", "not an identifier"),
        ("o¦utput", "send", "nothing here"),
    ] {
        assert!(
            rename(&mut client, "main.owl", marked, new_name).unwrap_err().contains(words),
            "{new_name}"
        );
    }
    client.edit("main.owl", &MAIN.replace("text in", "text"));
    assert!(
        rename(&mut client, "main.owl", "def p¦ost", "send")
            .unwrap_err()
            .contains("syntax error at main.owl:4")
    );
}

#[test]
fn rename_finds_the_closed_files_that_include_this_one() {
    let folder = Folder::new();
    for (name, text) in [("lib", LIBRARY), ("one", MAIN), ("two", MAIN)] {
        folder.write(&format!("project/{name}.owl"), text);
    }
    let mut client = Client::start(folder, "project");
    client.edit("lib.owl", LIBRARY);
    let edit = rename(&mut client, "lib.owl", "enum m¦ood", "temper").unwrap();
    let files: Vec<_> = edit["changes"].as_object().unwrap().keys().cloned().collect();
    assert_eq!(files, ["lib.owl", "one.owl", "two.owl"].map(|name| client.uri(name)));
}

/// Asks at the end of a def that is still being typed.
fn while_typing(client: &mut Client, method: &str, typed: &str) -> Value {
    let start = "def draft(given : Data<adv>) @ hub : Unit =\n    let early = { let inner = given \
                 in inner } in\n    ";
    client.edit("main.owl", &format!("{MAIN}{start}{typed}"));
    client.ask(method, &format!("{start}{typed}¦"))
}

#[test]
fn completion_offers_what_fits_the_place() {
    let mut client = project();
    for (typed, offered, withheld) in [
        ("output ", "early given stamp envelope Calm crh aenc", "inner copy key hub"),
        ("let late = crh(ea", "early", "late"),
        ("let x = get(Vault.", "key", "early Vault"),
        ("let x = get(", "Vault", "early key"),
        ("let x : ", "envelope mood Data Option", "early stamp"),
        ("call ", "post feel App", "read crh"),
        ("call App.r", "read", "post"),
        ("output given to endpoint(", "hub", "given"),
        ("case given { | ", "Calm Cross Some", "given"),
        ("cor", "corr_case", "hub"),
        ("output |no", "nonce crh", "given"),
        ("()\nstr", "struct def", "given"),
        ("// ear", "", "early"),
    ] {
        let items = while_typing(&mut client, "completion", typed);
        let labels = each(&items, "label");
        assert!(
            offered.split_whitespace().all(|word| labels.contains(&word)),
            "{typed}: {labels:?}"
        );
        assert!(
            !withheld.split_whitespace().any(|word| labels.contains(&word)),
            "{typed}: {labels:?}"
        );
    }
    assert!(
        each(&while_typing(&mut client, "completion", "ae"), "detail")
            .contains(&"aenc(key, message)")
    );
}

#[test]
fn signature_help_follows_the_argument() {
    let mut client = project();
    for (typed, parameter) in [
        ("aenc(", "key"),
        ("aenc(crh(given), ", "message"),
        ("kdf<0, 1;; nonce; 0>(given, given, ", "info"),
        ("call post(envelope(given, given), ", "urgent : Bool<adv>"),
        ("call post(envelope(given, ", "letter : Data<adv>"),
    ] {
        let help = while_typing(&mut client, "signatureHelp", typed);
        let (signature, active) =
            (&help["signatures"][0], help["activeParameter"].as_u64().unwrap() as usize);
        let [start, end]: [usize; 2] =
            serde_json::from_value(signature["parameters"][active]["label"].clone()).unwrap();
        assert_eq!(&signature["label"].as_str().unwrap()[start..end], parameter);
    }
}

#[test]
fn the_outline_nests_members() {
    let mut client = project();
    let outline =
        client.request("textDocument/documentSymbol", client.place("lib.owl", "¦")).unwrap();
    assert_eq!(
        each(&outline, "name"),
        ["hub", "envelope", "mood", "Holder", "Vault", "Reader", "App", "post"]
    );
    let children = [1, 2, 5].map(|position| each(&outline[position]["children"], "name").join(" "));
    assert_eq!(children, ["stamp letter", "Calm Cross", "read"]);
}

/// Enter takes the best offer unless the word is one itself. So a word that may end a line must be
/// offered, or nothing.
#[test]
fn completion_offers_the_word_that_ends_a_line() {
    let text = format!(
        "{}{SAFE}def blank() @ sensor : Data<adv> = 0x\n",
        super::RECEIVER.replace("uplink", "link")
    );
    let mut client = Client::in_memory(&[]);
    for typed in text.match_indices('\n').map(|(end, _)| &text[..end]) {
        let word = &typed[typed.trim_end_matches(char::is_alphanumeric).len()..];
        client.edit("main.owl", typed);
        let offered = client.ask("completion", &format!("{typed}¦"));
        let labels = each(&offered, "label");
        assert!(word.is_empty() || labels.is_empty() || labels.contains(&word), "{typed}");
    }
}

#[test]
fn formatting_is_one_edit() {
    let mut client = Client::in_memory(&[("main.owl", &SAFE.replace("    ", " "))]);
    let edits = client.ask("formatting", "¦");
    client.apply(&json!({client.uri("main.owl"): edits}));
    assert_eq!(client.texts["main.owl"], SAFE);
    assert_eq!(client.ask("formatting", "¦"), json!([]));
    client.edit("main.owl", "locality a\nname k nonce");
    let refusal =
        client.request("textDocument/formatting", client.place("main.owl", "¦")).unwrap_err();
    assert!(refusal.ends_with("Mend the syntax error at main.owl:2:8 first."), "{refusal}");
}
