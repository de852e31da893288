//! What the compiler refuses, and where it points.

use crate::support::try_compile_text;

const PLAIN: &str = "locality a\nname k : nonce @ a\nstruct s { x : Data<adv> }\ndef f(v : s) @ a \
                     : Option s = Some(v)";

#[track_caller]
pub fn refuses(program: &str, manifest: &str, expected: &str) {
    let refusal = try_compile_text(program, manifest).map(|package| package.name).unwrap_err();
    assert!(refusal.starts_with(expected), "{refusal}");
}

#[test]
fn a_program_with_no_run_time_meaning_is_refused_at_its_line() {
    refuses(
        "locality a\ntype t\ndef f(x : t) @ a : Unit = ()",
        "",
        "no-run-time-meaning 3: `t` is abstract",
    );
    let recursive = "locality a\ndef f() @ a : Unit\ndef f() @ a : Unit =\n call f()";
    refuses(recursive, "", "not-supported 4: `f` ends up calling itself");
}

#[test]
fn a_struct_whose_fields_run_together_stays_off_the_wire() {
    let with = |def| {
        format!(
            "locality a\nname k : nonce @ a\nstruct s {{ x : Data<adv>, y : Data<adv> }}\n{def}"
        )
    };
    refuses(
        &with("def f() @ a : Unit = output s(0x01, 0x02)"),
        "",
        "not-supported 4: this cannot be encoded",
    );
    refuses(
        &with("def f() @ a : Unit = let _ = s(get(k), 0x) in ()"),
        "",
        "not-supported 4: this cannot be encoded",
    );
    let parsing =
        with("def f() @ a : Unit = input m in parse m as s(x, _) in output x otherwise ()");
    refuses(&parsing, "", "not-supported 4: this cannot be decoded");
    assert!(try_compile_text(&with("def f() @ a : s = s(0x01, 0x02)"), "").is_ok());
}

#[test]
fn a_nonce_that_may_not_fit_is_refused() {
    let program = "locality a\ncounter c @ a
        name k : st_aead Data<adv> aad x. true nonce c pattern i. i ++ 0x0000000000 @ a
        def f() @ a : Data<adv> = st_aead_enc<c, pattern i. i ++ 0x0000000000>(get(k), 0x, 0x)";
    refuses(program, "", "nonce-does-not-fit 4:");
}

#[test]
fn a_def_too_long_for_the_rust_compiler_is_refused() {
    refuses(
        &format!("locality a\ndef f() @ a : Unit =\n{}()", "output 0x;\n".repeat(3000)),
        "",
        "not-supported 2: this def",
    );
}

#[test]
fn a_struct_too_wide_for_the_rust_compiler_is_refused() {
    let fields = Vec::from_iter((0..256).map(|n| format!("f{n} : Unit"))).join(", ");
    let program =
        format!("locality a\nstruct wide {{ {fields} }}\ndef f(x : wide) @ a : Unit = ()");
    refuses(&program, "", "not-supported 2: a struct of over 255 fields");
}

#[test]
fn dead_code_that_makes_no_sense_is_refused() {
    let program = "locality a\ndef f() @ a : Unit =
        if true then () else false_elim in case 0x as Unit { | A => () otherwise => () }";
    refuses(program, "", "not-supported 3: `case` needs an enum");
}

#[test]
fn a_slip_in_the_manifest_is_named_at_its_line() {
    let scenario =
        |step: &str| format!("[[scenario]]\nname = 's'\nsteps = ['r = f(_)',\n'{step}']");
    for (manifest, expected) in [
        (
            "provider = 'quick'".into(),
            "1: unknown variant `quick`, expected one of `libcrux`, `verified`, `fast`",
        ),
        ("\nsuit = 'hpke'".into(), "2: unknown field `suit`"),
        ("[suite]\naead = 'des'".into(), "2: unknown variant `des`"),
        ("name = 'a\"b'".into(), "1: a crate's name is"),
        (
            "name = 'serde'".into(),
            "1: Rust or one of the crate's dependencies has the name `serde`",
        ),
        ("[host]\nclock = '0x00'".into(), "2: the program runs no host function `clock`"),
        (scenario("g()"), "4: the program runs no def `g`"),
        (scenario("f()"), "4: `f` takes 1 argument"),
        (scenario("f(0x01)"), "4: a `S` is needed here"),
        (scenario("f(s(0x1))"), "4: `0x1` is not whole bytes"),
        (scenario("f(s(get(q)))"), "4: the program has no name `q`"),
        (scenario("f(s(r.y))"), "4: there is no `y` in `r.y`"),
        (scenario("f(r.x)"), "4: `r.x` is a `Public`, and a `S` is needed"),
        (scenario("f(r"), "4: a `,` or `)` is missing"),
        (scenario(&"f(".repeat(100_000)), "4: brackets are nested"),
    ] {
        refuses(PLAIN, &manifest, &format!("bad-manifest {expected}"));
    }
    assert!(try_compile_text(PLAIN, &scenario("f(s(r.x))")).is_ok());
}

#[test]
fn the_manifest_picks_the_algorithms_and_the_provider() {
    let program = "locality a\ndef f(x : Data<adv>) @ a : Data<adv> = crh(x)";
    let package = try_compile_text(
        program,
        "provider = 'fast'\n[suite]\nbase = 'wireguard'\nhash = 'sha512'",
    )
    .unwrap();
    assert!(package.files["src/spec.rs"].contains("hash(Hash::Sha512, x)"));
    assert!(package.files["README.md"].contains("Refuses only points of small order"));
    assert!(package.files["Cargo.toml"].contains("default = [\"fast\"]"));
    assert!(
        package.files["README.md"].contains("| `mac` | keyed BLAKE2s-128 | blake2s_simd | No |")
    );
}

#[test]
fn only_code_from_hacl_is_called_verified() {
    let unverified = |manifest: &str| {
        let package =
            try_compile_text("locality a\ndef f() @ a : Unit = output 0x01", manifest).unwrap();
        assert_ne!(package.settings.provider, "verified");
        let rows = package.settings.primitives.iter().filter(|row| !row.verified);
        let operations: Vec<_> = rows.map(|row| row.operation.replace('`', "")).collect();
        assert_eq!(package.files["README.md"].matches("| No |").count(), operations.len());
        operations.join(", ")
    };
    assert_eq!(unverified(""), "is_group_elem, pkenc");
    assert_eq!(
        unverified("provider = 'libcrux'\nsuite = 'wireguard'"),
        "kdf, is_group_elem, pkenc"
    );
    for aead in ["aes-128-gcm", "aes-256-gcm"] {
        let manifest = format!("provider = 'verified'\nsuite = {{ aead = '{aead}' }}");
        assert_eq!(unverified(&manifest), "aenc, st_aead_enc, is_group_elem, pkenc");
    }
    let everything =
        "aenc, st_aead_enc, crh, kdf, mac, sign, dhpk, dh_combine, is_group_elem, pkenc";
    assert_eq!(unverified("provider = 'fast'"), everything);
}
