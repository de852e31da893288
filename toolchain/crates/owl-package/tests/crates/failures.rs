//! Operations that can fail: refused if they always would, or if a secret decides.

use owl_validate::Plan;

use crate::refusals::refuses;
use crate::support::{try_compile_text, verify};

const DECLARATIONS: &str = "locality a name pin : nonce @ a name share : DH @ a counter sent @ a \
                            func strip arity 1 struct tagged { kind : Const(0x01), id : Data<adv> \
                            |4|, rest : Data<adv> } struct spare { extra : Option (Data<adv> |4|) \
                            } struct two { left : Data<adv> |3|, right : Bool<adv> } enum slot { \
                            | Held Data<[pin]> |32| | Maybe Option (Data<[pin]> |32|) | Mark \
                            Const(0x01) | Vacant } enum loose { | Either (if sec(pin) then \
                            Name(pin) else Data<[pin]>) | Neither } func hold(x) = Held(x)";

/// `open` is public, `sized` is a secret of public length, and `hidden` has a secret length.
fn program(body: &str) -> String {
    let params =
        "open : Data<adv>, sized : Data<[pin] /\\ adv, |adv|>, hidden : Data<[pin]>, id : Ghost";
    format!("{DECLARATIONS}\ndef f({params}) @ a : Data<top> =\n{body}")
}

#[track_caller]
fn compiles(body: &str, manifest: &str) -> String {
    let package = try_compile_text(&program(body), manifest).unwrap();
    verify(&package, &Plan::Builtin);
    package.files["src/code.rs"].split_once("pub fn f(").unwrap().1.into()
}

#[test]
fn what_would_fail_on_every_run_is_an_error() {
    let id = "the field `id` must have 4 bytes, and this has";
    for (body, expected) in [
        ("tagged(0x01, length(open), open)", format!("{id} 8 bytes")),
        ("tagged(0x01, crh(open), open)", format!("{id} 32 bytes")),
        (
            "let long = 0x0102030405 ++ open in tagged(0x01, long, open)",
            format!("{id} at least 5 bytes"),
        ),
        ("tagged(0x01, xor(0x0102, open), open)", format!("{id} 0 to 2 bytes")),
        ("let c = aenc(open, open) in tagged(0x01, c, open)", format!("{id} at least 28 bytes")),
        ("tagged(0x01, Some(true), open)", format!("{id} 1 to 2 bytes")),
        ("spare(Some(0x01))", "the field `extra` must have 4 bytes, and this has 1 byte".into()),
        ("tagged(crh(open), 0x01020304, open)", "the field `kind` must have 1 byte".into()),
        ("hold(0x01)", "the payload of `Held` must have 32 bytes".into()),
        ("dhpk(0x01)", "the key must have 32 bytes, and this has 1 byte".into()),
        ("vk(length(open))", "the key must have 32 bytes".into()),
        ("dh_combine(0x09, get(share))", "the group element must have 32 bytes".into()),
        ("let c = aenc(0x01, open) in c", "the key must have 32 bytes".into()),
        ("let c = st_aead_enc<sent>(0x01, open, open) in c", "the key must have 32 bytes".into()),
        ("let c = pkenc(0x01, open) in c", "the key must have 32 bytes".into()),
        ("let s = sign(0x01, open) in s", "the key must have 32 bytes".into()),
        ("4294967296 * 4294967296", "this integer never fits in 64 bits".into()),
    ] {
        refuses(&program(body), "", &format!("always-fails 3: {expected}"));
    }
}

#[test]
fn a_length_from_a_macro_with_parameters_is_fixed() {
    let source = "locality a
        func twice(n) = n + n
        struct pair { head : if False then Data<adv> |twice(1)| else Data<adv>, rest : Data<adv> }
        def send() @ a : Unit = output pair(0x01, 0x0203)";
    refuses(source, "", "always-fails 4: the field `head` must have 2 bytes");
}

#[test]
fn the_suite_decides_what_fits() {
    let row = ["kdfkey"; 256].join(" || ");
    for (body, failing, working) in [
        ("let c = aenc(crh(open), open) in c", "suite = { aead = 'aes-128-gcm' }", ""),
        ("let t = mac(crh(open) ++ 0x01, open) in t", "suite = 'wireguard'", ""),
        (&format!("let k = kdf<;;{row};0>(0x, 0x, open) in k"), "", "suite = { kdf = 'sha512' }"),
    ] {
        refuses(&program(body), failing, "always-fails 3:");
        compiles(body, working);
    }
}

#[test]
fn what_could_fail_on_a_secret_length_is_an_error() {
    for body in [
        "Held(hidden)",
        "Held(strip(get(pin)))",
        "hold(sized ++ hidden)",
        "Held(xor(hidden, get(pin)))",
        "Maybe(Some(hidden))",
        "let either : Data<[pin] /\\ adv> = if eq(open, 0x) then get(pin) else hidden in \
         Held(either)",
        "dhpk(hidden)",
        "enc_pk(hidden)",
        "vk(hidden)",
        "dh_combine(open, hidden)",
        "length(hidden) * 1000",
        "let n = length(hidden) + 1 in n * length(open)",
    ] {
        refuses(&program(body), "", "fails-on-a-secret 3:");
    }
    refuses(
        &program("let t = mac(hidden, open) in t"),
        "suite = 'wireguard'",
        "fails-on-a-secret 3:",
    );
}

#[test]
fn a_secret_length_stays_secret_as_a_number() {
    assert!(compiles("eq(length(hidden), 32)", "").contains("rt::secret_equal("));
    assert!(compiles("eq(length(sized), 32)", "").contains("rt::same_int("));
    assert!(!compiles("Mark(eq(length(hidden), 32))", "").contains("io.require("));
    assert!(!compiles("Either(hidden)", "").contains("io.require("));
    let element = "length(hidden) ++ length(hidden) ++ length(hidden) ++ length(hidden)";
    refuses(&program(&format!("dh_combine({element}, get(share))")), "", "unproved-release 3:");
}

#[test]
fn what_fails_only_on_a_public_length_compiles() {
    for body in [
        "tagged(0x01, open, open) ++ tagged(0x01, two(open, true), open) ++ spare(None<type \
         Data<adv> |4|>())",
        "Held(sized) ++ hold(sized ++ open) ++ Held(crh(hidden)) ++ Maybe(Some(xor(sized, \
         get(pin))))",
        "dhpk(sized) ++ dh_combine(open, crh(hidden)) ++ (length(sized) * 1000) ++ \
         (length(hidden) + length(hidden))",
        "let t = mac(hidden, open) in t ++ Some(length(open)) ++ Some(length(hidden))",
        "if true then open else false_elim in tagged(0x01, 0x, open)",
    ] {
        compiles(body, "");
    }
}

#[test]
fn what_is_computed_from_a_ghost_is_not_computed() {
    for ghost in [
        "crh(Held(id))",
        "dhpk(id)",
        "strip(id)",
        "tagged(0x01, id, open)",
        "let named : Ghost = hidden in dhpk(named)",
        "let first = crh(id) in vk(first ++ open)",
    ] {
        let code = compiles(&format!("let unused = {ghost} in output open; open"), "");
        assert_eq!(code.matches('?').count(), 1, "only the output can fail in {code}");
    }
}
