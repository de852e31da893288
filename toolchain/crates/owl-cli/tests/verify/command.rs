//! Reports, exit statuses, and what is made of a Verus that misbehaves.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use owl_validate::VERUS_RELEASE;
use serde_json::{Value, json};

use crate::{Crate, owl, run};

pub const TESTS: &[(&str, fn())] = &[
    ("the report names its verifier and each function", report),
    ("a failure points at the Rust line and the Owl line", both_lines),
    ("a crate is held to the project that it is said to come from", against_a_project),
    ("what is not a crate is refused", not_a_crate),
    ("a link in place of a source file is rejected", link),
    ("a missing Verus leaves a demand for it undecided", missing_verus),
    ("Verus is believed only on its status and its word together", false_success),
    ("a Verus of another version gives no verdict", other_version),
    ("a disagreement is a rejection", disagreement),
    ("the fields of a struct do not multiply paths", wide_struct),
    ("a fault in a nested format breaks the laws around it", nested_fault),
    ("joins in a row do not multiply paths", many_joins),
];

const SENSOR: &str = "\
locality sensor
name reading : nonce @ sensor
name uplink : enckey Name(reading) @ sensor
corr [uplink] ==> [reading]

def report() @ sensor : Unit =
    let value = get(reading) in
    let sealed = aenc(get(uplink), value) in
    output sealed
";

fn compiled(program: &str) -> Crate {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.owl"), program).unwrap();
    Crate::compiled(&folder.path().join("main.owl"))
}

/// With the line of the edit.
fn sending_twice() -> (Crate, usize) {
    let sensor = compiled(SENSOR);
    let path = sensor.0.path().join("src/code.rs");
    let code = fs::read_to_string(&path).unwrap();
    let (line, send) = (1..).zip(code.lines()).find(|(_, line)| line.contains("io.send(")).unwrap();
    fs::write(
        path,
        code.replace(send, &format!("io.send(&rt::empty(), &rt::anywhere())?; {send}")),
    )
    .unwrap();
    (sensor, line)
}

fn verdicts(report: &Value) -> Value {
    report["verifiers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["name"], it["verdict"]]))
        .collect()
}

fn against_a_project() {
    let (sensor, folder) = (compiled(SENSOR), tempfile::tempdir().unwrap());
    let against = |program: &str| {
        fs::write(folder.path().join("main.owl"), program).unwrap();
        sensor.verify(&format!("--with builtin --against {}", folder.path().display()))
    };
    let (status, report) = against(SENSOR);
    assert_eq!((status, &report["specification_is_compiled"]), (0, &json!(true)));
    let (status, report) =
        against(&SENSOR.replace("output sealed", "output sealed; output sealed"));
    assert_eq!((status, &report["diagnostics"][0]["file"]), (1, &json!("src/spec.rs")));
    assert_eq!(against(&SENSOR.replace("output sealed", "output value")).0, 1);
    assert_eq!(
        against(&SENSOR.replace("output sealed", "assume corr(reading); output sealed")).0,
        3
    );
}

fn report() {
    let (status, report) = compiled(SENSOR).verify("--with builtin");
    assert_eq!(
        (status, &report["verdict"], &report["disagreement"]),
        (0, &json!("accepted"), &json!(false))
    );
    assert_eq!(verdicts(&report), json!([["builtin", "accepted"]]));
    assert_eq!(
        report["verifiers"][0]["functions"],
        json!([{"name": "report", "verdict": "accepted"}])
    );
}

fn both_lines() {
    let (sensor, line) = sending_twice();
    let (status, report) = sensor.verify("--with builtin");
    let (diagnostic, steps) = (&report["diagnostics"][0], &report["diagnostics"][0]["steps"]);
    assert_eq!(
        (status, &diagnostic["file"], &diagnostic["line"]),
        (1, &json!("src/code.rs"), &json!(line))
    );
    assert_eq!(
        json!([steps[0]["file"], steps[1]["file"], steps[1]["line"]]),
        json!(["src/spec.rs", "main.owl", 9])
    );
}

fn not_a_crate() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().to_owned(), folder.path().join("absent")] {
        assert_eq!(run(owl().arg("verify").arg(path)).0, 2);
    }
    fs::write(folder.path().join("Cargo.toml"), "").unwrap();
    assert_eq!(run(owl().arg("verify").arg(folder.path())).0, 1);
}

fn link() {
    let sensor = compiled(SENSOR);
    let [code, moved] = ["src/code.rs", "tests/code.rs"].map(|path| sensor.0.path().join(path));
    fs::rename(&code, &moved).unwrap();
    symlink(moved, code).unwrap();
    let (status, report) = sensor.verify("--with builtin");
    assert_eq!((status, &report["diagnostics"][0]["code"]), (1, &json!("crate-form")));
}

fn missing_verus() {
    let sensor = compiled(SENSOR);
    let without = |flags| {
        run(sensor
            .command(flags)
            .env_remove("OWL_VERUS")
            .env("PATH", "")
            .env("XDG_DATA_HOME", sensor.0.path()))
    };
    for (flags, expected) in [("", 0), ("--require-verus", 3), ("--with verus", 3)] {
        let (status, report) = without(flags);
        assert_eq!(
            (status, verdicts(&report)),
            (expected, json!([["builtin", "accepted"]])),
            "{flags}"
        );
    }
    assert_eq!(run(sensor.command("").env("OWL_VERUS", sensor.0.path().join("absent"))).0, 3);
}

/// The real Verus cannot be made to misbehave, so a script answers for it once the runtime is
/// exported.
fn stand_in(folder: &Path, version: &str, success: bool, status: u8) -> PathBuf {
    let word = |success| json!({"verus": {"version": version}, "verification-results": {"success": success, "errors": 0, "is-verifying-entire-crate": true}});
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *--no-cheating*) echo '{}'; exit {status};; esac\necho '{}'\n",
        word(success),
        word(true)
    );
    let program = folder.join("verus");
    fs::create_dir_all(folder).unwrap();
    fs::write(&program, script).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    program
}

fn with_stand_in(subject: &Crate, success: bool, status: u8) -> (i32, Value) {
    let folder = tempfile::tempdir().unwrap();
    let program = stand_in(folder.path(), VERUS_RELEASE, success, status);
    run(subject.command("").env("OWL_VERUS", program).env("OWL_CACHE_DIR", folder.path()))
}

fn false_success() {
    let sensor = compiled(SENSOR);
    for (success, status, expected) in [(true, 0, 0), (true, 1, 3), (false, 0, 3)] {
        let (status, report) = with_stand_in(&sensor, success, status);
        assert_eq!(status, expected, "{report:#}");
    }
}

fn other_version() {
    let (sensor, folder) = (compiled(SENSOR), tempfile::tempdir().unwrap());
    let (data, nowhere) = (folder.path(), Path::new("/nowhere"));
    let (installed, on_path) = (data.join("owlery/verus"), data.join("bin"));
    let verify = |flags, named: &Path, path: &Path, data: &Path| {
        let variables = [
            ("OWL_VERUS", named),
            ("PATH", path),
            ("XDG_DATA_HOME", data),
            ("OWL_CACHE_DIR", folder.path()),
        ];
        run(sensor.command(flags).envs(variables))
    };
    for version in ["0.2026.07.05.1234567", &format!("{VERUS_RELEASE}.dirty")] {
        let [named, _] = [&on_path, &installed].map(|folder| stand_in(folder, version, true, 0));
        let unnamed = Path::new("");
        for (named, path, data) in
            [(&*named, nowhere, nowhere), (unnamed, &on_path, nowhere), (unnamed, nowhere, data)]
        {
            for (flags, expected) in
                [("", json!([["builtin", "accepted"]])), ("--with verus", json!([]))]
            {
                let (status, report) = verify(flags, named, path, data);
                assert_eq!((status, verdicts(&report)), (3, expected));
                let message = report["diagnostics"][0]["message"].as_str().unwrap();
                assert!(
                    message.contains(version) && message.contains(&format!("only {VERUS_RELEASE}")),
                    "{message}"
                );
            }
        }
    }
    stand_in(&installed, VERUS_RELEASE, true, 0);
    assert_eq!(
        verify("--require-verus", Path::new(""), &on_path, data).0,
        0,
        "installing the release mends it"
    );
}

fn disagreement() {
    let (status, report) = with_stand_in(&sending_twice().0, true, 0);
    assert_eq!((status, &report["disagreement"]), (1, &json!(true)));
    assert_eq!(verdicts(&report), json!([["builtin", "rejected"], ["verus", "accepted"]]));
}

/// There are 2^60 ways through this def.
fn many_joins() {
    let round = "input x in let _ = if eq(x, 0x01) then output x else output 0x02 in\n";
    let program = format!("locality relay\ndef run() @ relay : Unit =\n{} ()\n", round.repeat(60));
    let (status, report) = compiled(&program).verify("--with builtin");
    assert_eq!(status, 0, "{report:#}");
}

fn with_many_fields() -> Crate {
    let fields =
        (0..8).map(|n| format!("a{n} : mode, b{n} : Bool<adv>, c{n} : Option (Data<adv> |{n}|), "));
    compiled(&format!(
        "locality relay enum mode {{ | Off | Level Data<adv> |2| | Auto }} enum last {{ | End | More Data<adv> }}
        struct panel {{ {} z : last }}
        def run() @ relay : Unit = input x in parse x as panel({} z) in output z otherwise ()",
        fields.collect::<String>(),
        "_, ".repeat(24),
    ))
}

/// Its encodings have 2 × 12^8 shapes.
fn wide_struct() {
    let (status, report) = with_many_fields().verify("--with builtin");
    assert_eq!(status, 0, "{report:#}");
}

/// Specification and code both give two cases one tag, so they agree with each other.
fn nested_fault() {
    let mut files = compiled(
        "locality relay enum mode { | Auto | Level Data<adv> |2| | Off } struct panel { a : mode, b : mode }
        def run() @ relay : Unit = input x in parse x as panel(_, _) in () otherwise ()",
    )
    .files();
    for path in [owl_validate::SPEC, owl_validate::CODE] {
        files
            .0
            .insert(path.into(), files.text(path).map(|text| text.replacen("[0x03", "[0x01", 1)));
    }
    let (status, report) = Crate::of(&files).verify("--with builtin");
    let places: Vec<_> =
        report["diagnostics"].as_array().unwrap().iter().map(|it| &it["file"]).collect();
    assert_eq!((status, places), (1, vec![&json!("src/proofs.rs"); 2]), "{report:#}");
}

pub fn both_run() {
    let (status, report) = compiled(SENSOR).verify("--require-verus");
    assert_eq!(
        (status, verdicts(&report)),
        (0, json!([["builtin", "accepted"], ["verus", "accepted"]]))
    );
    let (sensor, line) = sending_twice();
    let (status, report) = sensor.verify("");
    assert_eq!(
        (status, verdicts(&report)),
        (1, json!([["builtin", "rejected"], ["verus", "rejected"]]))
    );
    assert_eq!(
        json!([report["diagnostics"][1]["line"], report["diagnostics"][1]["steps"][0]["line"]]),
        json!([line, 9])
    );
}

/// Constants that are neighbours, follow a tag, end a struct, or are all that it has. And `main` is
/// special to Verus.
pub fn constants_in_formats(verifier: &str) {
    let (status, report) = compiled(
        "locality relay
        enum greeting { | Hello Const(0x6869) | Quiet | Named Data<adv> |2| }
        struct fixed { a : Const(0x01), b : Const(0x0203) }
        struct framed {
            c : Const(0x0405), d : Const(0x06), inner : fixed, e : greeting, f : Option (Data<adv> |1|),
            g : Bool<adv>, h : Data<adv> |3|, i : Const(0x08), j : Const(0x090a)
        }
        def main() @ relay : Unit =
            input x in parse x as framed(_, _, inner, e, _, _, _, _, _) in { output inner; output e } otherwise ()",
    )
    .verify(&format!("--with {verifier}"));
    assert_eq!(status, 0, "{report:#}");
}
