mod attacks;
mod cache;
mod checking;
mod client;
mod editing;
mod fixes;
mod goals;
mod renaming;
mod trials;

use serde_json::Value;

const RECEIVER: &str = "\
locality base
name reading : nonce @ base
// Seals <b>readings</b>.
name uplink : enckey Name(reading) @ base
corr [uplink] ==> [reading]

def receive() @ base : Option (if sec(uplink) then Name(reading) else Data<adv>) =
    input packet in
    corr_case uplink in
    case adec(get(uplink), packet) {
        | Some plain => Some(plain)
        | None => None()
    }
";

/// One field of each item of a list.
fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}
