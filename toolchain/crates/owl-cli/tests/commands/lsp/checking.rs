//! The features that need the checker.

use serde_json::{Value, json};

use super::client::Client;
use super::{RECEIVER, each};
use crate::{Folder, SAFE, leaky};

#[test]
fn diagnostics_come_and_go_with_edits() {
    let mut client =
        Client::in_memory(&[("main.owl", &leaky().replace("output", "/* 🦉 */ output"))]);
    let has_some = |params: &Value| params["diagnostics"] != json!([]);
    let found =
        client.wait_for("textDocument/publishDiagnostics", has_some)["diagnostics"][0].take();
    assert_eq!(
        (&found["code"], &found["range"]["start"]),
        (&json!("leak"), &json!({"line": 9, "character": 20}))
    );
    assert_eq!(client.checked()["verdict"], "rejected");
    client.edit("main.owl", "locality");
    assert_eq!(each(&client.checked()["diagnostics"], "code"), ["syntax"]);
    client.edit("main.owl", SAFE);
    client.wait_for("textDocument/publishDiagnostics", |params| !has_some(params));
    let [mut served, mut printed] =
        [client.checked(), Folder::with(SAFE).owl("check . --format json").json()];
    for report in [&mut served, &mut printed] {
        report["report"]["defs"][0]["ms"].take();
    }
    assert_eq!(served, printed);
}

#[test]
fn the_entry_follows_the_manifest() {
    let mut client = Client::in_memory(&[("b.owl", SAFE), ("a.owl", &leaky())]);
    assert_eq!(each(&client.checked()["diagnostics"], "code"), ["unreadable-input"]);
    client.edit("Owl.toml", "entry = \"b.owl\"");
    assert_eq!(client.checked()["verdict"], "accepted");
    client.edit("Owl.toml", "entry = ");
    assert_eq!(each(&client.checked()["diagnostics"], "file"), ["Owl.toml"]);
}

#[test]
fn a_scenario_is_checked_while_only_the_manifest_is_open() {
    let mut client = Client::start(Folder::with(SAFE), "");
    client.root = client.root.trim_end_matches('/').replace("file://", "file://localhost");
    client.edit("Owl.toml", "[[scenario]]\nname = 'one'\nsteps = ['reports()']");
    let published = client
        .wait_for("textDocument/publishDiagnostics", |params| params["diagnostics"] != json!([]));
    assert_eq!(
        (&published["uri"], each(&published["diagnostics"], "code")),
        (&json!(client.uri("Owl.toml")), vec!["bad-manifest"])
    );
}

#[test]
fn holes_and_the_manifest_give_the_verdict_of_the_command_line() {
    let program = SAFE.replace("output sealed", "assume corr(reading); output value");
    let mut client = Client::in_memory(&[("main.owl", &program)]);
    let report = client.checked();
    assert_eq!(
        (&report["verdict"], each(&report["diagnostics"], "code")),
        (&json!("undecided"), vec!["hole"])
    );
    let printed = Folder::with(&program).owl("check . --format json").json();
    assert_eq!(report["assumptions"], printed["assumptions"]);
    client.edit("Owl.toml", &format!("holes = [{}]", report["assumptions"][1]["name"]));
    assert_eq!(client.checked()["verdict"], "accepted");
    let hover = client.ask("hover", "def re¦port");
    assert!(hover["contents"]["value"].as_str().unwrap().contains("assuming"), "{hover}");
    client.edit("Owl.toml", "suite = \"wiregard\"");
    assert_eq!(each(&client.checked()["diagnostics"], "file"), ["Owl.toml"]);
}

#[test]
fn a_project_in_memory_cannot_include_from_the_disk() {
    let mut client = Client::in_memory(&[("main.owl", "include \"../disk.owl\"")]);
    client.folder.write("disk.owl", SAFE);
    client.edit("main.owl", "include \"../disk.owl\" ");
    assert_eq!(each(&client.checked()["diagnostics"], "code"), ["include-outside-project"]);
}

#[test]
fn a_file_on_disk_is_checked_as_part_of_its_project() {
    let (declarations, def) = SAFE.split_once("\n\n").unwrap();
    let folder = Folder::new();
    folder.write("project/main.owl", format!("{declarations}\ninclude \"lib/def.owl\""));
    folder.write("project/lib/def.owl", def);
    let mut client = Client::start(folder, "project");
    client.edit("lib/def.owl", &def.replace("output sealed", "output value"));
    let published = client
        .wait_for("textDocument/publishDiagnostics", |params| params["diagnostics"] != json!([]));
    assert_eq!(published["uri"], client.uri("lib/def.owl"));
    assert_eq!(each(&published["diagnostics"], "code"), ["leak"]);
}

/// Each split doubles the work, so its check would not end by itself.
pub fn endless() -> String {
    let names: String = (0..40).map(|k| format!("name k{k} : nonce @ here\n")).collect();
    let splits: String = (0..40).map(|k| format!("corr_case k{k} in ")).collect();
    format!("locality here\n{names}def slow() @ here : Unit = {splits} output 0x00")
}

#[test]
fn an_edit_cancels_the_check_and_the_requests_that_wait_for_it() {
    let mut client = Client::in_memory(&[("main.owl", &endless())]);
    client.wait_for("owl/progress", |params| params["defs"][0]["status"] == "proving");
    assert_eq!(client.ask("documentSymbol", "¦").as_array().unwrap().len(), 42);
    client.begin("textDocument/semanticTokens/full", client.place("main.owl", "¦"));
    client.edit("main.owl", SAFE);
    assert!(client.response().unwrap_err().starts_with("-32801"));
    assert_eq!(client.checked()["verdict"], "accepted");
}

#[test]
fn hover_gives_the_type_and_secrecy_in_each_case() {
    let mut client = Client::in_memory(&[("main.owl", RECEIVER)]);
    client.checked();
    let mut hover =
        |marked| client.ask("hover", marked)["contents"]["value"].as_str().unwrap().to_owned();
    for text in [hover("Some(pl¦ain)"), hover("Some pl¦ain")] {
        assert!(text.contains("Name(reading)\n```\n**secret** when `uplink` is secret"), "{text}");
        assert!(text.contains("**public** when `uplink` is corrupt"), "{text}");
    }
    assert!(hover("input pa¦cket").contains("**public**"));
    assert!(hover("get(up¦link)").contains("enckey Name(reading) @ base\n```\nSeals \\<b\\>"));
    assert!(hover("[rea¦ding]").contains("takes it or uplink"));
    assert!(hover("ad¦ec").contains("adec(key, ciphertext)"));
    assert!(hover("def re¦ceive").ends_with("Proved\\."));
}

#[test]
fn the_context_lists_each_case() {
    let mut client = Client::in_memory(&[("main.owl", RECEIVER)]);
    let context =
        client.request("owl/context", client.place("main.owl", "=> ¦Some(plain)")).unwrap();
    assert_eq!(context["def"], "receive");
    let plain = |case: &Value| {
        assert_eq!(each(&case["variables"], "name"), ["packet", "plain"]);
        format!(
            "{} {}",
            case["variables"][1]["secrecy"].as_str().unwrap(),
            case["case"].as_str().unwrap()
        )
    };
    let mut cases: Vec<_> = context["cases"].as_array().unwrap().iter().map(plain).collect();
    cases.sort();
    assert_eq!(cases, ["public when `uplink` is corrupt", "secret when `uplink` is secret"]);
    assert_eq!(
        client.request("owl/context", client.place("main.owl", "¦locality")),
        Ok(Value::Null)
    );
}

#[test]
fn colours_tell_secret_from_public() {
    let mut client = Client::in_memory(&[("main.owl", SAFE)]);
    let data: Vec<usize> =
        serde_json::from_value(client.ask("semanticTokens/full", "¦")["data"].take()).unwrap();
    let modifiers = client.capabilities["semanticTokensProvider"]["legend"]["tokenModifiers"]
        .as_array()
        .unwrap();
    let (mut line, mut column, mut marked) = (0, 0, Vec::new());
    for token in data.chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let word = &SAFE.lines().nth(line).unwrap()[column..][..token[2]];
        let set = modifiers
            .iter()
            .enumerate()
            .filter(|(bit, name)| token[4] >> bit & 1 == 1 && *name != "declaration");
        marked.extend(
            set.filter(|_| line > 5).map(|(_, name)| format!("{word} {}", name.as_str().unwrap())),
        );
    }
    assert_eq!(
        marked,
        [
            "value secret",
            "reading secret",
            "sealed public",
            "uplink secret",
            "value secret",
            "sealed public"
        ]
    );
}

#[test]
fn odd_requests_get_answers() {
    let mut client = Client::in_memory(&[("main.owl", RECEIVER)]);
    assert!(client.request("owl/absent", json!({})).unwrap_err().starts_with("-32601"));
    assert!(
        client
            .request("textDocument/hover", json!({"position": 7}))
            .unwrap_err()
            .starts_with("-32602")
    );
    assert_eq!(
        client.request("textDocument/hover", json!({"textDocument": {"uri": "nowhere"}})),
        Ok(Value::Null)
    );
    assert_eq!(client.request("shutdown", Value::Null), Ok(Value::Null));
}

#[test]
fn no_request_fails_on_half_typed_text() {
    let mut random = fastrand::Rng::with_seed(6);
    let whole: Vec<char> =
        format!("\u{feff}{}{RECEIVER}// é🦉\r\n", super::editing::LIBRARY).chars().collect();
    let mut client = Client::in_memory(&[]);
    for _ in 0..150 {
        let (cut, resumed) = (random.usize(..whole.len()), random.usize(..60));
        let text: String = whole[..cut].iter().chain(whole.iter().skip(cut + resumed)).collect();
        client.edit("main.owl", &text);
        let line = whole[..cut].iter().filter(|&&c| c == '\n').count() + random.usize(..2);
        let position = json!({"line": line, "character": random.usize(..50)});
        let params = json!({"textDocument": {"uri": client.uri("main.owl")}, "position": position, "newName": "other"});
        for method in "definition references documentSymbol completion signatureHelp codeAction \
                       hover"
            .split(' ')
        {
            client.request(&format!("textDocument/{method}"), params.clone()).unwrap();
        }
        for method in ["formatting", "prepareRename", "rename"] {
            let answer = client.request(&format!("textDocument/{method}"), params.clone());
            assert!(
                answer.as_ref().err().is_none_or(|error| error.starts_with("-32803")),
                "{answer:?}"
            );
        }
    }
}
