"""A job's life through the API, on both kinds of deployment."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from owlery_core import toolchain
from support.backends import free_ports
from support.client import Client, artifact_names, detail
from support.gate import until_held
from support.programs import LEAK_LINE, LEAKY, SEALED, distinct


def test_a_check_streams_its_progress(client):
    response = client.post_job(SEALED)
    job_id = response.json()["id"]
    assert (response.status_code, response.headers["location"]) == (202, f"/api/v1/jobs/{job_id}")
    events = list(client.events(job_id))
    assert [event["id"] for event in events] == list(range(1, len(events) + 1))
    assert [event["status"] for event in events if event["type"] == "status"] == ["queued", "running", "succeeded"]
    assert {event["name"]: event["status"] for event in events if event["type"] == "def"} == {
        "tell": "proved",
        "listen": "proved",
    }
    assert [stage["status"] for stage in client.job(job_id)["stages"]] == ["succeeded", *["skipped"] * 4]
    assert json.loads(client.artifact(job_id, "check.json"))["verdict"] == "accepted"


def test_debug_statements_reach_the_log_once(client):
    job = client.run('locality a\ndef f() @ a : Unit =\n    debug "here";\n    ()\n', "compile")
    assert [line for event in client.events(job["id"]) for line in event.get("lines", [])] == ["main.owl:3: here"]


def test_a_stream_resumes_after_any_event(client):
    job_id = client.submit(LEAKY)
    events = list(client.events(job_id))
    for after in range(len(events) + 1):
        assert list(client.events(job_id, after)) == events[after:]


def test_a_leak_is_rejected_on_its_line_and_leaves_no_crate(client):
    job = client.run(LEAKY, "bench")
    assert job["status"] == "rejected"
    assert {(item["file"], item["line"]) for item in job["diagnostics"]} == {("main.owl", LEAK_LINE)}
    assert [event["diagnostic"] for event in client.events(job["id"]) if "diagnostic" in event] == job["diagnostics"]
    assert artifact_names(job) == {"check.json", "attack.json"}
    assert "rejected" in detail(client.get(f"/jobs/{job['id']}/artifacts/crate.tar.gz"), 404)


def test_a_repeat_is_answered_from_the_cache(client):
    first = client.run(SEALED)
    repeat = client.post_job(SEALED)
    assert (repeat.status_code, repeat.json()) == (200, first)
    assert client.post_job(SEALED + "\n").status_code == 202


def test_identical_jobs_in_flight_run_once(client):
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda _: client.post_job(SEALED), range(8)))
    assert sorted(response.status_code for response in responses) == [200] * 7 + [202]
    [job_id] = {response.json()["id"] for response in responses}
    assert client.outcome(job_id)["attempt"] == 1


def test_an_undecided_result_is_not_cached(deploy):
    server = deploy(build_slots=0, variables={"OWL_Z3": "/bin/false"}).start()
    with Client(server.url) as client:
        first = client.run(SEALED)
        assert first["status"] in ("undecided", "failed")
        assert first["error"]
        assert client.submit(SEALED) != first["id"]


def test_a_new_toolchain_or_signing_key_empties_the_cache(deploy, tmp_path):
    server = deploy(build_slots=0)
    server.start_api()
    other_z3 = tmp_path / "z3"
    other_z3.write_bytes(toolchain.z3().read_bytes() + b"\0")
    other_z3.chmod(0o755)
    with Client(server.url) as client:
        for change, status in [
            ({}, 202),
            ({}, 200),
            ({"OWL_Z3": str(other_z3)}, 202),
            ({"OWLERY_SIGNING_KEY_FILE": str(tmp_path / "new.pem")}, 202),
        ]:
            server.variables |= change
            workers = server.start_workers()
            response = client.post_job(SEALED)
            assert (response.status_code, client.outcome(response.json()["id"])["status"]) == (status, "succeeded")
            workers.stop()


def test_an_idempotency_key_names_one_request(client):
    key = {"Idempotency-Key": "build-17"}
    first = client.post_job(SEALED, headers=key).json()["id"]
    client.post(f"/jobs/{first}/cancel")
    assert client.post_job(SEALED, headers=key).json()["id"] == first
    assert "different request" in detail(client.post_job(LEAKY, headers=key), 422)


def test_lists_are_paged_newest_first(client):
    submitted = [client.submit(distinct(), project="odd" if number % 2 else None) for number in range(5)]

    def listed(**query):
        page = client.get("/jobs", params={"limit": 2, **query}).json()
        ids = [job["id"] for job in page["items"]]
        return ids + listed(**{**query, "cursor": page["next"]}) if page["next"] else ids

    assert listed() == submitted[::-1]
    assert listed(project="odd") == [submitted[3], submitted[1]]


def test_plain_curl_waits_for_the_verdict(client, tmp_path, need):
    need("curl")
    (tmp_path / "main.owl").write_text(LEAKY)
    script = 'tar cz . | curl -sf --data-binary @- -H "Authorization: Bearer $1" "$0/api/v1/jobs/archive?wait=100"'
    printed = subprocess.check_output(["sh", "-c", script, client.url, client.token], cwd=tmp_path)
    assert json.loads(printed)["status"] == "rejected"


def test_several_apis_and_workers_are_one_service(deploy, backends, gate):
    server = deploy(backends, gate.variables, build_slots=0).start()
    [port] = free_ports(1)
    server.start_api(port)
    server.start_workers()
    with Client(server.url) as one, Client(f"http://127.0.0.1:{port}") as other:
        gate.close("check")
        held = [one.submit(distinct()), other.submit(distinct())]
        for job_id in held:  # Both at once, so each on its own worker.
            until_held(other.events(job_id))
        gate.open()
        jobs = [*held, *(client.submit(distinct()) for client in [one, other] * 4)]
        for job_id in jobs:
            assert list(one.events(job_id)) == list(other.events(job_id))
            assert (other.job(job_id)["status"], one.job(job_id)["attempt"]) == ("succeeded", 1)
            assert one.artifact(job_id, "check.json") == other.artifact(job_id, "check.json")


def test_health_and_metrics(client):
    client.run(SEALED)
    for route in ("healthz", "readyz"):
        assert client.get(f"{client.url}/{route}").json()["status"] == "ok"
    metrics = client.get(f"{client.url}/metrics").text
    assert 'owlery_jobs{queue="check",status="queued"}' in metrics
    assert 'owlery_request_seconds_count{route="submit_job",status="202"}' in metrics
