//! Key encapsulation, from source to a running crate.

use owl_needs::needs;
use owl_validate::Plan;

use crate::refusals::refuses;
use crate::support::{Unpacked, compile, fixture, try_compile_text, verify, verus};

#[test]
fn the_parties_agree_and_withstand_forgeries_and_replays() {
    let package = compile(&fixture("capsules"));
    verify(&package, &Plan::Builtin);
    let unpacked = Unpacked::sharing("capsules", &package);
    unpacked.copy(&fixture("capsules/parties.rs"), "tests/parties.rs");
    unpacked.cargo("test --locked --test parties --test protocol");
}

#[test]
fn only_a_crate_that_needs_ml_kem_builds_it() {
    let needs_it = |name| compile(&fixture(name)).files["Cargo.toml"].contains(r#"= ["kem"]"#);
    assert_eq!(["capsules", "channel"].map(needs_it), [true, false]);
}

#[needs(verus)]
#[test]
fn verus_accepts_encapsulation() {
    verify(&compile(&fixture("capsules")), &Plan::Verus(verus()));
}

#[test]
fn a_shared_secret_has_the_length_that_the_kem_gives() {
    let with = |secret| {
        format!(
            "locality a\nname k : kemkey ({secret}) @ a
            def f(key : kempk(k)) @ a : Unit = kem_encaps s, c <- key in output c"
        )
    };
    let (cipher, mac) = (with("enckey Data<adv>"), with("mackey Data<adv>"));
    let needs = |size| format!("not-supported 2: the shared secrets of `k` need {size} bytes");
    refuses(&mac, "", &needs(64));
    refuses(&cipher, r#"suite = { base = "default", aead = "aes-128-gcm" }"#, &needs(16));
    assert!(try_compile_text(&cipher, "").is_ok());
    assert!(try_compile_text(&mac, r#"suite = "wireguard""#).is_ok());
}

#[test]
fn a_key_that_is_never_an_encapsulation_key_is_refused() {
    let program = "locality a\ndef f() @ a : Unit = kem_encaps s, c <- 0x01 in output c";
    refuses(program, "", "always-fails 2: the key must have 1184 bytes");
}
