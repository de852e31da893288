use serde_json::{Value, json};

use super::RECEIVER;
use super::client::Client;

fn rehearsal(text: &str) -> Value {
    Client::in_memory(&[("main.owl", text)]).request("owl/rehearsal", json!({})).unwrap()
}

#[test]
fn a_trial_checks_more_declarations_and_changes_no_document() {
    let mut client = Client::in_memory(&[("main.owl", &format!("{RECEIVER}// no line end"))]);
    let mut verdict = |result: &str| {
        let declarations = format!("def judge() @ base : {result} = call receive()");
        client.request("owl/trial", json!({"declarations": declarations})).unwrap()["verdict"]
            .clone()
    };
    assert_eq!(verdict("Option Name(reading)"), "rejected");
    assert_eq!(verdict("Option (sec(uplink)? Name(reading))"), "accepted");
}

#[test]
fn a_rehearsal_follows_counters_tags_tables_and_replies() {
    let program = r#"
        locality base
        locality drone
        name position : nonce @ drone
        counter frames @ drone
        name air : st_aead Name(position) aad header. True nonce frames @ drone, base
        name fob : mackey Data<adv> @ drone, base
        table orders : Data<adv> @ drone
        func order() = "report"
        def ask() @ base : Option (sec(air)? Name(position)) =
            let tag = mac(get(fob), order()) in
            output tag;
            input count in input box in
            corr_case air in st_aead_dec(get(air), box, "pos", count)
        def answer() @ drone : Option Data<adv> =
            input tag, peer in
            corr_case fob in
            case mac_vrfy(get(fob), "report", tag) {
                | None => None()
                | Some text =>
                    write(orders, 0x00, text);
                    inc_counter frames;
                    let count = get_counter frames in
                    let box = st_aead_enc<frames>(get(air), get(position), "pos") in
                    output count to peer; output box to peer; lookup(orders, 0x00)
            }"#;
    let played = rehearsal(program);
    let result =
        |played: &Value, party: usize| played["parties"][party]["results"][0]["value"].clone();
    assert_eq!(result(&played, 0)["parts"][0]["name"], "position", "{played}");
    assert_eq!(result(&played, 1)["name"], "Some");
    assert_eq!(played["messages"].as_array().unwrap().len(), 3);
    let stale =
        program.replace("get_counter frames in", "get_counter frames in inc_counter frames;");
    assert_eq!(result(&rehearsal(&stale), 0)["name"], "None");
    let forged = rehearsal(&program.replace("mac(get(fob), order())", "0x00"));
    assert_eq!(forged["parties"][0]["stop"]["why"], "waits");
}

#[test]
fn a_rehearsal_gives_up_on_what_has_no_end() {
    let doubling = format!("let x = 0x00 in {} output x", "let x = x ++ x in ".repeat(80));
    for body in ["call again()", "output 0x00; call again()", &doubling] {
        let played = rehearsal(&format!(
            "locality a\ndef again() @ a : Unit\ndef again() @ a : Unit = {body}"
        ));
        assert_eq!(played["parties"][0]["stop"]["why"], "unclear", "{body}");
    }
}

#[test]
fn a_rehearsal_shares_a_secret_only_with_the_holder_of_the_key() {
    let program = "
        locality base
        locality drone
        name position : nonce @ drone
        name inbox : kemkey nonce @ base
        name spare : kemkey nonce @ base
        def listen() @ base : Ghost =
            output kem_pk(get(inbox));
            input capsule in input box in
            case kem_decaps(get(inbox), capsule) { | Some key => adec(key, box) | None => () }
        def report() @ drone : Unit =
            input public in
            kem_encaps key, capsule <- public in
            let box = aenc(key, get(position)) in
            output capsule; output box";
    let heard = |program: &str| rehearsal(program)["parties"][0]["results"][0]["value"].clone();
    assert_eq!(heard(program)["parts"][0]["name"], "position");
    assert_eq!(heard(&program.replace("kem_pk(get(inbox))", "kem_pk(get(spare))"))["name"], "None");
}
