"""The main job: from Owl source to a verified, benchmarked crate, through the API."""

import json

import pytest

from owlery_core import toolchain
from support.client import Client, artifact_names
from support.crates import cargo_test, unpacked
from support.programs import SEALED

PROGRAMS = (
    *("echo_server.owl", "running_example.owl", "encrypted_key.owl", "mac.owl"),
    *("toy_examples/dhke.owl", "toy_examples/denning-sacco.owl"),
)
LINES_OF_FAILURES = {
    "bad_locality.owl": {7},
    "corr_enc_bad.owl": {14},
    "duplicateDef.owl": {4},
    "parse_lengths_unparsable.owl": {39},
    "pcCheck1.owl": {11},
    "wrong_name.owl": {5, 6},
}


@pytest.fixture(scope="module")
def api(local_server):
    with Client(local_server.url) as client:
        yield client


def passes_every_stage(client, source, **fields):
    job = client.run(source, "bench", **fields)
    assert [stage["status"] for stage in job["stages"]] == ["succeeded"] * 5, job
    assert {"crate.tar.gz", "bench.json", "trace.json", "attestation.json"} <= artifact_names(job)
    expected = ["builtin", "verus"] if toolchain.verus() else ["builtin"]
    assert [(item["name"], item["verdict"]) for item in job["verifiers"]] == [(name, "accepted") for name in expected]
    return job


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_conformance_program_passes_every_stage(api, conformance, name):
    # mac.owl has a `requires corr(d)`, which no crate can hold its caller to.
    passes_every_stage(api, (conformance / "success" / name).read_text(), allow_holes=name == "mac.owl")


def test_in_the_honest_run_of_dhke_bob_decrypts_what_alice_sent(api, conformance):
    job = api.run((conformance / "success/toy_examples/dhke.owl").read_text(), "bench")
    trace = json.loads(api.artifact(job["id"], "trace.json"))
    assert trace["completed"]
    [bob] = [party for party in trace["parties"] if party["name"] == "bob"]
    decrypted = [check["name"] for check in bob["steps"][0]["checks"] if check["kind"] == "decryption"]
    assert decrypted == ["d"], "the plaintext is alice's nonce"
    last = trace["messages"][-1]
    assert (last["from"], last["to"], last["received"]["def"]) == ("alice", "bob", "bob_main")
    timed = json.loads(api.artifact(job["id"], "bench.json"))["defs"]
    assert {item["def"] for item in timed if item["median_ns"] > 0} == {"alice_main", "bob_main"}


def test_on_either_deployment_the_same_sources_give_the_same_crate(client, api):
    crates = [each.artifact(passes_every_stage(each, SEALED)["id"], "crate.tar.gz") for each in (client, api)]
    assert crates[0] == crates[1]


def rejected_lines(client, source):
    job = client.run(source, "bench")
    assert job["status"] == "rejected"
    assert artifact_names(job) - {"attack.json"} == {"check.json"}
    return {item["line"] for item in job["diagnostics"] if item["severity"] == "error"}


def test_every_failure_program_is_rejected_on_the_right_line(api, conformance):
    sources = {path.name: path.read_text() for path in (conformance / "failure").glob("*.owl")}
    # It is secure, and only lacks a corr_case, which the checker infers.
    assert api.run(sources.pop("inconclusive.owl"), "check")["status"] == "succeeded"
    found = {name: rejected_lines(api, source) for name, source in sources.items()}
    assert found.keys() == LINES_OF_FAILURES.keys()
    for name, lines in found.items():
        assert lines, name
        assert lines <= LINES_OF_FAILURES[name], name


@pytest.mark.parametrize("leaked", ["send_key", "m"], ids=["key", "plaintext"])
def test_an_echo_server_that_leaks_is_rejected_on_that_line(api, conformance, leaked):
    source = (conformance / "success/echo_server.owl").read_text()
    line = source[: source.index("output msg")].count("\n") + 1
    assert rejected_lines(api, source.replace("output msg", f"output {leaked}")) == {line}


def test_a_downloaded_crate_passes_cargo_test_with_no_warnings(api, tmp_path):
    result = cargo_test(unpacked(api, api.run(SEALED, "bench"), tmp_path))
    assert result.returncode == 0, result.stderr + result.stdout
    assert "warning" not in result.stderr
    assert " ... ok" in result.stdout


@pytest.mark.skipif(not toolchain.verus(), reason="Verus is not installed")
def test_a_job_that_requires_verus_gets_its_verdict(api):
    job = api.run(SEALED, "verify", require_verus=True)
    assert (job["status"], job["verifiers"][-1]["name"]) == ("succeeded", "verus")


@pytest.mark.skipif(bool(toolchain.verus()), reason="Verus is installed")
def test_verus_is_never_assumed(api):
    job = api.run(SEALED, "verify", require_verus=True)
    assert job["status"] == "undecided"
    assert "Verus" in job["error"]


def test_the_ide_and_its_examples_are_served(api):
    page = api.get(f"{api.url}/")
    assert "<script" in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    examples = {example["id"]: example for example in api.get("/examples").json()}
    for name, status in (("encrypted-channel", "succeeded"), ("flawed/hashed-receipt", "rejected")):
        assert api.run(examples[name]["files"], entry=examples[name]["entry"])["status"] == status
