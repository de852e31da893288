"""The search for an attack that follows a rejection, and the goals that a job lists."""

import json
import signal
from xml.etree import ElementTree

import pytest

from support.client import Client, artifact_names, detail
from support.deployment import owlery
from support.gate import until_held
from support.programs import LEAK_LINE, LEAKY, NEEDS_HELP, SEALED, WITH_HOLE, distinct
from support.waiting import eventually

GOAL = "goal note_is_secret : secret note unless corr(k)\n"


@pytest.fixture(scope="module")
def api(local_server):
    with Client(local_server.url) as client:
        yield client


@pytest.fixture(scope="module")
def gated(deploy_for_module, _gate):
    return deploy_for_module(variables=_gate.variables, build_slots=0).start()


@pytest.fixture
def held(gated, gate):
    """A client, and its job, whose search has begun and goes no further until the gate opens."""
    gate.close("search")
    with Client(gated.url) as client:
        source = distinct(LEAKY)
        job_id = client.submit(source)
        until_held(client.events(job_id))
        yield client, job_id, source


def test_a_rejection_is_followed_by_its_attack(client):
    job = client.run(LEAKY, "bench")
    assert (job["status"], job["error"]) == ("rejected", None)
    assert [(stage["name"], stage["status"]) for stage in job["stages"]] == [
        ("check", "rejected"),
        *((name, "skipped") for name in ("compile", "verify", "build", "bench")),
    ]
    assert (job["search"]["status"], job["search"]["summary"]) == ("found", "attack found")
    steps = json.loads(client.artifact(job["id"], "attack.json"))["attacks"][0]["steps"]
    assert [step["place"]["line"] for step in steps if step["kind"] == "send"] == [LEAK_LINE]
    searches = [event["search"] for event in client.events(job["id"]) if event.get("search")]
    assert [search["status"] for search in searches] == ["running", "found"]
    assert searches[-1] == job["search"]
    repeat = client.post_job(LEAKY, "bench")
    assert (repeat.status_code, repeat.json()) == (200, job)


def test_another_owner_neither_sees_an_attack_nor_shares_its_job(server, client):
    job = client.run(LEAKY)
    with server.new_owner() as other:
        assert other.get(f"/jobs/{job['id']}/artifacts/attack.json").status_code == 404
        own = other.run(LEAKY)
        assert own["id"] != job["id"]
        assert other.artifact(own["id"], "attack.json") == client.artifact(job["id"], "attack.json")


def test_a_secure_program_that_is_rejected_may_need_help_within_the_bound_that_was_asked_for(api):
    source = distinct(NEEDS_HELP)
    assert api.run(source)["search"]["summary"] == "no attack within 2 sessions: the proof may need help"
    job = api.run(source, sessions=1)
    assert (job["status"], job["search"]["summary"]) == (
        "rejected",
        "no attack within 1 session: the proof may need help",
    )
    assert json.loads(api.artifact(job["id"], "attack.json"))["sessions"] == job["sessions"] == 1
    for sessions in (0, 5, "2"):
        assert "sessions" in detail(api.post_job(source, sessions=sessions), 422)


@pytest.mark.parametrize("source", ["def", LEAKY.replace("get(k)", "get(absent)")], ids=["syntax", "scope"])
def test_a_program_that_cannot_be_read_is_not_searched(api, source):
    job = api.run(source)
    assert (job["status"], job["search"]["status"], artifact_names(job)) == ("rejected", "skipped", {"check.json"})
    assert api.post_job(source).status_code == 200


def test_only_a_rejection_of_the_protocol_is_searched(api):
    scenario = '[[scenario]]\nname = "none"\nsteps = ["absent()"]\n'
    jobs = [api.run(source) for source in (SEALED, WITH_HOLE, {"main.owl": SEALED, "Owl.toml": scenario})]
    assert [(job["status"], job["search"]) for job in jobs] == [
        (status, None) for status in ("succeeded", "undecided", "rejected")
    ]


def test_the_diagnostics_come_before_the_search_and_a_cancel_kills_it(gated, held):
    client, job_id, _ = held
    job = client.job(job_id)
    assert (job["status"], job["stages"][0]["status"], job["search"]["status"]) == ("running", "rejected", "running")
    assert [found["line"] for found in job["diagnostics"]] == [LEAK_LINE]
    client.post(f"/jobs/{job_id}/cancel")
    job = client.outcome(job_id)
    assert (job["status"], job["search"]["status"]) == ("cancelled", "cancelled")
    eventually(lambda: not gated.sandboxed() and not gated.scratch_folders())


def test_a_crash_of_the_search_leaves_the_verdict_and_is_not_cached(gated, gate, held):
    client, job_id, source = held
    # Any younger shell is about to become a `sleep`.
    command = next(process for process in gated.sandboxed() if process.name() == "sh")
    command.send_signal(signal.SIGABRT)
    job = client.outcome(job_id)
    assert (job["status"], job["error"], job["search"]["status"]) == ("rejected", None, "undecided")
    assert "`owl attack` exited with status 134" in job["search"]["summary"]
    gate.open()
    assert client.run(source)["search"]["status"] == "found"


def test_a_long_search_gives_way_to_a_quick_check(held):
    client, job_id, _ = held
    assert client.run(distinct())["status"] == "succeeded"
    job = client.job(job_id)
    assert (job["status"], job["search"]["status"]) == ("rejected", "undecided")
    assert "gave way to other checks" in job["search"]["summary"]


def test_a_search_has_a_time_limit(gate, tmp_path):
    (tmp_path / "main.owl").write_text(LEAKY)
    gate.close("search")
    result = owlery("run", tmp_path, variables={**gate.variables, "OWLERY_SEARCH_SECONDS": "1"})
    assert result.returncode == 1
    assert "Rejected. The search for an attack is undecided: it went past its limit of 1 s." in result.stdout


def test_the_command_prints_the_goals_and_the_attack_and_saves_it(tmp_path):
    def run(source):
        (tmp_path / "main.owl").write_text(source + GOAL)
        options = ["--through", "check", "--out", "out", "--junit", "junit.xml", "--sessions", 1]
        result = owlery("run", "main.owl", *options, cwd=tmp_path)
        [case] = ElementTree.parse(tmp_path / "junit.xml").iterfind(".//testcase[@classname='goals']")
        return result.returncode, result.stdout, [outcome.tag for outcome in case]

    status, printed, outcomes = run(LEAKY)
    assert (status, outcomes) == (1, ["failure"])
    assert "goal note_is_secret: broken" in printed and "Rejected. Attack found." in printed
    report = json.loads((tmp_path / "out/attack.json").read_text())
    assert report["sessions"] == 1
    on_the_goal, on_the_name = report["attacks"]
    assert all(printed.count(step["text"]) == 1 for step in on_the_goal["steps"])
    assert f"{on_the_name['summary']}\n       By the same steps." in printed

    status, printed, outcomes = run(SEALED)
    assert (status, outcomes) == (0, [])
    assert "main.owl:14: goal note_is_secret: proved: " in printed
    assert not (tmp_path / "out/attack.json").exists()

    status, printed, outcomes = run(WITH_HOLE)
    assert (status, outcomes) == (3, ["error"])
    assert "goal note_is_secret: not proved" in printed
