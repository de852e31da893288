use serde_json::json;

use super::checking::endless;
use super::client::Client;

const LEAK: &str = "locality card
name pin : nonce @ card
def present() @ card : Unit = output get(pin)
";

#[test]
fn a_search_is_of_the_text_in_the_editor() {
    let mut client = Client::in_memory(&[("main.owl", LEAK)]);
    let report = client.request("owl/attack", json!({})).unwrap();
    assert_eq!((&report["verdict"], &report["sessions"]), (&json!("found"), &json!(2)));
    assert_eq!(report["attacks"][0]["place"]["file"], "main.owl");

    client.edit("main.owl", &LEAK.replace("get(pin)", "0x00"));
    let report = client.request("owl/attack", json!({"sessions": 1})).unwrap();
    assert_eq!((&report["verdict"], &report["sessions"]), (&json!("none"), &json!(1)));

    client.edit("main.owl", "def");
    assert_eq!(client.request("owl/attack", json!({})).unwrap()["verdict"], "ill-formed");
    assert!(client.request("owl/attack", json!({"sessions": 0})).is_err());
}

#[test]
fn a_search_waits_for_the_check_and_an_edit_cancels_it() {
    let mut client = Client::in_memory(&[("main.owl", &endless())]);
    client.begin("owl/attack", json!({}));
    client.edit("main.owl", LEAK);
    assert!(client.response().unwrap_err().starts_with("-32801"));
    assert_eq!(client.request("owl/attack", json!({})).unwrap()["verdict"], "found");
}
