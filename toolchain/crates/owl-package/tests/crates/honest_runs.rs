//! Honest runs and benchmarks.

use std::fs;

use serde_json::Value;

use crate::support::{Unpacked, compile, conformance, fixture, sample};

fn unpacked(name: &str) -> Unpacked {
    Unpacked::sharing(&format!("success/{name}"), &compile(&sample(name)))
}

/// A conformance program under a manifest of our own.
fn with_manifest(folder: &str, manifest: &str) -> Unpacked {
    let project = tempfile::tempdir().unwrap();
    for file in fs::read_dir(conformance("programs").join(folder)).unwrap().map(|file| file.unwrap()) {
        fs::copy(file.path(), project.path().join(file.file_name())).unwrap();
    }
    fs::copy(fixture(&format!("manifests/{manifest}.toml")), project.path().join("Owl.toml")).unwrap();
    Unpacked::sharing(&format!("manifests/{manifest}"), &compile(project.path()))
}

fn steps(trace: &Value) -> impl Iterator<Item = &Value> {
    trace["parties"].as_array().unwrap().iter().flat_map(|party| party["steps"].as_array().unwrap())
}

/// Each step that did not complete, and why.
fn stops(trace: &Value) -> Vec<String> {
    let stopped = steps(trace).filter(|step| step["outcome"] != "completed");
    stopped.map(|step| format!("{}: {}", step["def"].as_str().unwrap(), step["detail"].as_str().unwrap())).collect()
}

#[test]
fn in_dhke_bob_decrypts_what_alice_sent() {
    let trace = unpacked("toy_examples/dhke").report("trace");
    assert_eq!(trace["completed"], true);
    let decryption = &steps(&trace).find(|step| step["def"] == "bob_main").unwrap()["checks"][1];
    assert_eq!((&decryption["kind"], &decryption["message"]), (&"decryption".into(), &trace["names"]["d"]));
    let first = &trace["messages"][0];
    assert_eq!((&first["from"], &first["to"], &first["format"]), (&"alice".into(), &"bob".into(), &"alice_msg".into()));
    assert_eq!(first["fields"][1], serde_json::json!({"name": "_a2", "offset": 32, "length": 64}));
}

#[test]
fn a_def_that_blocks_is_reported_and_not_timed() {
    let bench = unpacked("echo_server").report("bench");
    assert_eq!((&bench["completed"], &bench["defs"]), (&false.into(), &Value::Array(Vec::new())));
    assert_eq!(bench["not_timed"][0]["reason"], "no message came for the `input` at echo_server.owl:18");
}

#[test]
fn a_benchmark_times_each_step_and_varies_the_payload() {
    let bench = Unpacked::sharing("channel-bench", &compile(&fixture("channel"))).report("bench");
    let put = &bench["defs"][2];
    assert_eq!((&put["def"], &put["bytes_sent"]), (&"put".into(), &(9 + 32 + 16).into()));
    assert!((0.0..=1.0).contains(&put["primitive_share"].as_f64().unwrap()));
    let sizes: Vec<_> = bench["throughput"].as_array().unwrap().iter().map(|row| &row["payload_bytes"]).collect();
    assert_eq!(sizes, [64, 64, 1420, 1420, 16384, 16384]);
}

/// Where a model cannot complete as it is written: the first def that stops, and how.
const STOPS: [(&str, &str); 0] = [];

#[test]
fn each_toy_example_completes_or_says_where_it_cannot() {
    let mut found = Vec::new();
    for file in fs::read_dir(sample("toy_examples").with_extension("")).unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let trace = unpacked(&format!("toy_examples/{name}")).report("trace");
        found.push((name, stops(&trace).join("; ")));
    }
    found.sort();
    assert_eq!(found.len(), 14);
    found.retain(|(_, stops)| !stops.is_empty());
    assert_eq!(found, STOPS.map(|(name, stops)| (name.into(), stops.into())));
}

#[test]
fn kerberos_completes_with_a_scenario_that_picks_one_mode() {
    assert_eq!(stops(&with_manifest("success/toy_examples", "kerberos").report("trace")), [""; 0]);
}

#[test]
#[ignore = "takes minutes"]
fn the_case_studies_complete_with_messages_of_the_standard_sizes() {
    for (folder, manifest, sizes) in [("wip/wg", "wireguard", &[148, 92, 64, 64][..]), ("wip/hpke", "hpke", &[80])] {
        let trace = with_manifest(folder, manifest).report("trace");
        assert_eq!(stops(&trace), [""; 0]);
        assert_eq!(
            Vec::from_iter(trace["messages"].as_array().unwrap().iter().map(|sent| &sent["length"])),
            Vec::from_iter(sizes)
        );
    }
}
