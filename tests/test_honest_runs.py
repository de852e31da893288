"""A job is green exactly when its crate passes `cargo test`."""

import json
import re

import pytest

from support.client import Client, artifact_names
from support.crates import cargo_test, unpacked
from support.deployment import CHECKOUT, owlery
from support.programs import SEALED

PAGE = (CHECKOUT / "toolchain/crates/owl-cli/explain/honest-run.md").read_text()
DEADLOCK, IN_TURN = re.findall(r"```owl\n(.*?)```", PAGE, re.DOTALL)
WRONG_KEY = SEALED.replace("def tell", "name other : enckey Name(note) @ alice\ndef tell").replace(
    "aenc(get(k)", "aenc(get(other)"
)
SERVER_ALONE = "locality server\ndef echo() @ server : Unit =\n    input request in\n    output request\n"
PASSWORD = """locality guest
locality door
def knock(word : Data<adv>) @ guest : Unit = output word to endpoint(door)
def listen() @ door : Option Unit =
    input word in
    guard eq(word, 0x2a) in
    Some(())
"""


def with_scenarios(source, **words):
    steps = "[[scenario]]\nname = '{}'\nsteps = ['knock({})', 'listen()']\n"
    return {"main.owl": source, "Owl.toml": "".join(steps.format(*item) for item in words.items())}


CASES = {
    "in turn": (IN_TURN, "succeeded", None),
    "one side": (SERVER_ALONE, "succeeded", None),
    "deadlock": (DEADLOCK, "rejected", "input reply"),
    "wrong key": (WRONG_KEY, "rejected", "adec("),
    "made-up argument": (PASSWORD, "undecided", "guard"),
    "written argument": (with_scenarios(PASSWORD, right="0x2a"), "succeeded", None),
    "second scenario": (with_scenarios(PASSWORD, right="0x2a", wrong="0x2b"), "rejected", "guard"),
}


@pytest.fixture(scope="module")
def api(local_server):
    with Client(local_server.url) as client:
        yield client


@pytest.mark.parametrize(("files", "status", "blamed"), CASES.values(), ids=CASES)
def test_a_job_and_its_crates_tests_agree(api, tmp_path, files, status, blamed):
    job = api.run(files, "bench", name="honest")
    assert (job["status"], job["stages"][3]["status"]) == (status, status), job
    assert ("attestation.json" in artifact_names(job)) == (status == "succeeded")
    result = cargo_test(unpacked(api, job, tmp_path))
    assert (result.returncode == 0) == (status == "succeeded"), result.stdout + result.stderr
    if blamed:
        [error] = job["diagnostics"]
        source = files if isinstance(files, str) else files["main.owl"]
        assert (error["code"], blamed in source.splitlines()[error["line"] - 1]) == ("honest-run", True), error
        assert error["message"] in job["error"]
        assert json.loads(api.artifact(job["id"], "trace.json"))["completed"] is False
        assert "the_honest_run_completes ... FAILED" in result.stdout


def test_a_trace_holds_every_scenario_and_calls_a_party_with_no_step_idle(api):
    files = with_scenarios(PASSWORD, right="0x2a", wrong="0x2b")
    files["Owl.toml"] += "[[scenario]]\nname = 'nobody home'\nsteps = ['knock(0x2a)']\n"
    trace = json.loads(api.artifact(api.run(files, "build", name="honest")["id"], "trace.json"))
    assert [
        (played["scenario"], {party["name"]: party["outcome"] for party in played["parties"]})
        for played in (trace, *trace["other_scenarios"])
    ] == [
        ("wrong", {"guest": "completed", "door": "failed"}),
        ("right", {"guest": "completed", "door": "completed"}),
        ("nobody home", {"guest": "completed", "door": "idle"}),
    ]


def test_a_deadlock_fails_a_run_and_its_report(api, tmp_path):
    (tmp_path / "main.owl").write_text(DEADLOCK)
    result = owlery("run", "main.owl", "--server", api.url, "--junit", "junit", cwd=tmp_path)
    assert (result.returncode, "Rejected. The protocol does not work" in result.stdout) == (1, True), result.stdout
    assert re.search(r'name="build"[^>]*><failure', (tmp_path / "junit").read_text())
