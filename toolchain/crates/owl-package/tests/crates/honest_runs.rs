//! Honest runs and benchmarks.

use std::fs;

use owl_needs::needs;
use serde_json::Value;

use crate::support::{Unpacked, compile, conformance, fixture, sample};

fn unpacked(name: &str) -> Unpacked {
    Unpacked::sharing(&format!("success/{name}"), &compile(&sample(name)))
}

/// A conformance program under a manifest of our own.
fn with_manifest(folder: &str, manifest: &str) -> Unpacked {
    let project = tempfile::tempdir().unwrap();
    for file in
        fs::read_dir(conformance("programs").join(folder)).unwrap().map(|file| file.unwrap())
    {
        fs::copy(file.path(), project.path().join(file.file_name())).unwrap();
    }
    fs::copy(fixture(&format!("manifests/{manifest}.toml")), project.path().join("Owl.toml"))
        .unwrap();
    Unpacked::sharing(&format!("manifests/{manifest}"), &compile(project.path()))
}

fn steps(trace: &Value) -> impl Iterator<Item = &Value> {
    trace["parties"].as_array().unwrap().iter().flat_map(|party| party["steps"].as_array().unwrap())
}

/// Each step that did not complete, and why.
fn stops(trace: &Value) -> Vec<String> {
    let stopped = steps(trace).filter(|step| step["outcome"] != "completed");
    stopped
        .map(|step| {
            format!("{}: {}", step["def"].as_str().unwrap(), step["detail"].as_str().unwrap())
        })
        .collect()
}

#[test]
fn a_party_has_the_public_keys_of_a_family() {
    let trace = Unpacked::sharing("meters", &compile(&fixture("meters"))).report("trace");
    assert_eq!(stops(&trace), Vec::<String>::new());
    let audit = steps(&trace).find(|step| step["def"] == "audit").unwrap();
    assert!(audit["checks"][0]["message"].is_string(), "{audit}");
}

#[needs(shared)]
#[test]
fn in_dhke_bob_decrypts_what_alice_sent() {
    let trace = unpacked("toy_examples/dhke").report("trace");
    assert_eq!(trace["completed"], true);
    let decryption = &steps(&trace).find(|step| step["def"] == "bob_main").unwrap()["checks"][1];
    assert_eq!(
        (&decryption["kind"], &decryption["message"]),
        (&"decryption".into(), &trace["names"]["d"])
    );
    let first = &trace["messages"][0];
    assert_eq!(
        (&first["from"], &first["to"], &first["format"]),
        (&"alice".into(), &"bob".into(), &"alice_msg".into())
    );
    assert_eq!(first["fields"][1], serde_json::json!({"name": "_a2", "offset": 32, "length": 64}));
}

#[needs(shared)]
#[test]
fn a_def_that_blocks_is_reported_and_not_timed() {
    let bench = unpacked("echo_server").report("bench");
    assert_eq!((&bench["completed"], &bench["defs"]), (&false.into(), &Value::Array(Vec::new())));
    assert_eq!(
        bench["not_timed"][0]["reason"],
        "no message came for the `input` at echo_server.owl:18"
    );
}

#[needs(shared)]
#[test]
fn a_benchmark_times_each_step_and_varies_the_payload() {
    let bench = Unpacked::sharing("channel-bench", &compile(&fixture("channel"))).report("bench");
    let put = &bench["defs"][2];
    assert_eq!((&put["def"], &put["bytes_sent"]), (&"put".into(), &(9 + 32 + 16).into()));
    assert!((0.0..=1.0).contains(&put["primitive_share"].as_f64().unwrap()));
    let sizes: Vec<_> =
        bench["throughput"].as_array().unwrap().iter().map(|row| &row["payload_bytes"]).collect();
    assert_eq!(sizes, [64, 64, 1420, 1420, 16384, 16384]);
}

/// These complete once `Owl.toml` says what their types cannot.
const WITH_MANIFESTS: [&str; 2] = ["kerberos", "mw-indexed"];

/// These cannot complete as they are written.
const STOPS: [(&str, &str); 2] = [
    // The tag sends its MAC alone, and the reader expects a nonce before it.
    ("lak-indexed", "R_main: it took the failure branch of lak-indexed.owl:72"),
    // A share is signed with an enum's tag, and checked without it.
    ("ssh", "PFA_main: the signature was wrong at ssh.owl:216"),
];

#[needs(shared)]
#[test]
fn each_toy_example_completes_or_says_where_it_cannot() {
    let files: Vec<_> = fs::read_dir(sample("toy_examples").with_extension("")).unwrap().collect();
    assert_eq!(files.len(), 14);
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        // It has no crate, since its third message never fits.
        if name == "otwayrees-indexed" {
            continue;
        }
        let unpacked = match WITH_MANIFESTS.contains(&name) {
            true => with_manifest("success/toy_examples", name),
            false => unpacked(&format!("toy_examples/{name}")),
        };
        let stops = stops(&unpacked.report("trace"));
        match STOPS.iter().find(|(stopped, _)| *stopped == name) {
            Some((_, expected)) => {
                assert!(stops.contains(&expected.to_string()), "{name}: {stops:?}")
            }
            None => assert_eq!(stops, [""; 0], "{name}"),
        }
    }
}

#[test]
#[ignore = "takes minutes"]
fn the_case_studies_complete_with_messages_of_the_standard_sizes() {
    for (folder, manifest, sizes) in
        [("wip/wg", "wireguard", &[148, 92, 64, 64][..]), ("wip/hpke", "hpke", &[80])]
    {
        let trace = with_manifest(folder, manifest).report("trace");
        assert_eq!(stops(&trace), [""; 0]);
        assert_eq!(
            Vec::from_iter(
                trace["messages"].as_array().unwrap().iter().map(|sent| &sent["length"])
            ),
            Vec::from_iter(sizes)
        );
    }
}
