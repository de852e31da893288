//! Goals in an editor.

use super::client::Client;
use super::each;

const PROGRAM: &str = "\
locality card
name pin : nonce @ card
name link : enckey Name(pin) @ card
enum answer { | Good Data<top> | Bad }
def present(mode : Data<adv>) @ card : answer = Good(get(pin))
goal kept : secret pin unless corr(link)
goal shown : when present(asked) returns Good(value) then value == get(pin)
";

#[test]
fn a_goal_is_in_the_outline_and_its_hover_says_what_was_proved() {
    let mut client = Client::in_memory(&[("main.owl", PROGRAM)]);
    assert_eq!(each(&client.checked()["report"]["goals"], "status"), ["proved"; 2]);
    let outline = client.ask("documentSymbol", "goal ke¦pt");
    assert!(each(&outline, "name").ends_with(&["kept", "shown"]));
    let hover = client.ask("hover", "goal ke¦pt");
    let text = hover["contents"]["value"].as_str().unwrap();
    assert!(text.contains("`pin` stays secret") && text.ends_with("is proved\\."), "{text}");
}

#[test]
fn a_rename_reaches_into_goals() {
    for (marked, old) in [
        ("def pre¦sent", "present"),
        ("| Go¦od", "Good"),
        ("(val¦ue)", "value"),
        ("name li¦nk", "link"),
    ] {
        let mut client = Client::in_memory(&[("main.owl", PROGRAM)]);
        let mut params = client.place("main.owl", marked);
        params["newName"] = "fresh".into();
        let edit = client.request("textDocument/rename", params).unwrap();
        client.apply(&edit["changes"]);
        assert_eq!(client.texts["main.owl"], PROGRAM.replace(old, "fresh"));
    }
}

#[test]
fn completion_follows_the_parts_of_a_goal() {
    let mut client = Client::in_memory(&[("main.owl", PROGRAM)]);
    for (typed, offered, withheld) in [
        ("goa", "goal", "pin"),
        ("goal next : sec", "secret when", "pin"),
        ("goal next : secret p", "pin link", "present"),
        ("goal next : when pre", "present", "pin"),
        (
            "goal next : when present(given) returns Good(got) then g",
            "given got happened once",
            "mode",
        ),
        ("goal next : secret pin unless corr(l", "link", "present"),
    ] {
        client.edit("main.owl", &format!("{PROGRAM}// Typing.\n{typed}"));
        let items = client.ask("completion", &format!("// Typing.\n{typed}¦"));
        let labels = each(&items, "label");
        assert!(offered.split(' ').all(|word| labels.contains(&word)), "{typed}: {labels:?}");
        assert!(!labels.contains(&withheld), "{typed}: {labels:?}");
    }
}
