"""A verdict says only what was proved: with a hole, with nothing to prove, and when a limit cuts the proof short."""

import json
from xml.etree import ElementTree

import pytest

from support.client import Client, artifact_names
from support.deployment import owlery
from support.programs import ENDLESS, LEAK_LINE, SEALED, WITH_HOLE
from support.waiting import eventually


@pytest.fixture(scope="module")
def api(local_server):
    with Client(local_server.url) as client:
        yield client


def holes(job):
    return [item for item in job["assumptions"] if item["group"] == "hole"]


def naming_its_holes(api, source):
    names = [hole["name"] for hole in holes(api.run(source))]
    return {"main.owl": source, "Owl.toml": f"holes = {json.dumps(names)}\n"}


def test_a_hole_is_undecided_and_leaves_no_crate(api):
    job = api.run(WITH_HOLE, "bench")
    assert (job["status"], job["proof"], artifact_names(job)) == ("undecided", None, {"check.json"})
    assert "hole" in job["error"]
    assert [(item["code"], item["undecided"], item["line"]) for item in job["diagnostics"]] == [
        ("hole", True, LEAK_LINE)
    ]
    assert [hole["allowed"] for hole in holes(job)] == [False]


def test_the_manifest_allows_the_holes_that_it_names_and_no_other(api):
    files = naming_its_holes(api, WITH_HOLE)
    job = api.run(files, "compile")
    assert (job["status"], job["proof"]) == ("succeeded", "assuming")
    assert f"proved, assuming the hole at main.owl:{LEAK_LINE}" in job["stages"][0]["detail"]
    job = api.run({**files, "main.owl": WITH_HOLE + "def unfinished() @ alice : Unit = admit\n"})
    assert (job["status"], [hole["allowed"] for hole in holes(job)]) == ("undecided", [True, False])


def test_a_request_that_allows_holes_does_not_answer_one_that_does_not(api):
    assert api.run(WITH_HOLE, allow_holes=True)["proof"] == "assuming"
    assert api.run(WITH_HOLE)["status"] == "undecided"
    assert api.run(SEALED, allow_holes=True)["proof"] == "complete"


@pytest.mark.parametrize("source", ["", "locality alice\nname k : nonce @ alice\n"], ids=["empty", "declarations"])
def test_a_project_with_no_def_is_never_proved(api, source):
    assert api.run(source)["status"] == "undecided"
    job = api.run(source, allow_holes=True)
    assert (job["status"], job["proof"]) == ("succeeded", "empty")
    assert "proved" not in job["stages"][0]["detail"]


@pytest.mark.parametrize(
    ("case", "status", "last_line", "level", "tag"),
    [
        ("open", 3, "Undecided. the proof has a hole", "error", "error"),
        ("named", 0, "Proved, assuming the hole at main.owl:8.", "warning", "skipped"),
        ("flag", 0, "Proved, assuming the hole at main.owl:8.", "warning", "skipped"),
    ],
)
def test_a_run_and_its_reports_show_a_hole(api, tmp_path, case, status, last_line, level, tag):
    for name, text in (naming_its_holes(api, WITH_HOLE) if case == "named" else {"main.owl": WITH_HOLE}).items():
        (tmp_path / name).write_text(text)
    options = ["--through", "check", "--sarif", "sarif", "--junit", "junit", *["--allow-holes"] * (case == "flag")]
    result = owlery("run", ".", "--server", api.url, *options, cwd=tmp_path)
    assert (result.returncode, result.stdout.splitlines()[-1].startswith(last_line)) == (status, True), result.stdout
    assert "Succeeded" not in result.stdout
    [found] = json.loads((tmp_path / "sarif").read_text())["runs"][0]["results"]
    assert (found["level"], found["locations"][0]["physicalLocation"]["region"]["startLine"]) == (level, LEAK_LINE)
    outcomes = {
        test.get("name"): [child.tag for child in test]
        for test in ElementTree.parse(tmp_path / "junit").iter("testcase")
    }
    assert [outcomes[name] for name in ("tell", "assume at main.owl:8", "listen")] == [[tag], [tag], []]


@pytest.mark.parametrize("limit", ["SECONDS", "CPU_SECONDS", "MEMORY_MIB", "PROCESSES"])
def test_a_check_past_a_limit_is_undecided(tmp_path, limit):
    (tmp_path / "main.owl").write_text(ENDLESS)
    result = owlery("run", "main.owl", "--through", "check", cwd=tmp_path, variables={f"OWLERY_STAGE_{limit}": "1"})
    assert (result.returncode, "Undecided. The check stage was stopped" in result.stdout) == (3, True), result.stdout


def test_a_check_that_the_system_kills_is_undecided(deploy):
    server = deploy(build_slots=0).start()
    with Client(server.url) as client:
        job_id = client.submit(ENDLESS)
        [owl] = eventually(lambda: [process for process in server.sandboxed() if process.name() == "owl"][:1])
        owl.kill()
        job = client.outcome(job_id)
    assert (job["status"], "the system killed it" in job["error"]) == ("undecided", True), job


def test_a_solver_that_is_killed_at_its_first_question_is_undecided(tmp_path):
    solver = tmp_path / "z3"
    solver.write_text("#!/bin/sh\nwhile read -r line; do case $line in *check-sat*) kill -KILL $$;; esac; done\n")
    solver.chmod(0o755)
    (tmp_path / "main.owl").write_text(SEALED)
    result = owlery("run", "main.owl", "--through", "check", cwd=tmp_path, variables={"OWL_Z3": str(solver)})
    assert (result.returncode, result.stdout.splitlines()[-1].startswith("Undecided.")) == (3, True), result.stdout
