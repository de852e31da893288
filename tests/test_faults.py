"""Whatever breaks, a job ends exactly once, its events stay whole, and nothing is left behind."""

import hashlib
import signal
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from owlery_core.schemas import STAGES
from support.client import FINAL, artifact_names, detail
from support.deployment import is_alive
from support.gate import until_held
from support.programs import SEALED, distinct
from support.waiting import eventually

QUICK_TO_NOTICE = {"silence_seconds": 3}


@pytest.fixture(scope="module")
def server(parts, deploy_for_module, _gate):
    """Its API and its workers are apart, so that either can be struck alone."""
    server = deploy_for_module(parts, _gate.variables, **QUICK_TO_NOTICE)
    server.api, server.pool = server.start_api(), server.start_workers()
    return server


@pytest.fixture(scope="module")
def scaled_out(backends, deploy_for_module, _gate):
    """A job outlasts a short absence of the database only if it is shorter than the silence allowed."""
    return deploy_for_module(backends, _gate.variables, silence_seconds=8, build_slots=0).start()


def hold(client, gate, stage):
    """A new job that has stopped in `stage`, and its events so far."""
    gate.close(stage)
    job_id = client.submit(distinct(), stage)
    return job_id, until_held(client.events(job_id))


def worker_at_the_gate(server):
    return server.sandboxed()[0].parent()


def assert_ends_cleanly(server, client, job_id, seen, status, attempts=1):
    """`seen` is what the client had read before the fault."""
    events = [*seen, *client.events(job_id, after=seen[-1]["id"] if seen else 0)]
    assert events == list(client.events(job_id))
    assert [event["id"] for event in events] == list(range(1, len(events) + 1))
    assert [event for event in events if event["type"] == "status" and event["status"] in FINAL] == events[-1:]
    job = client.job(job_id)
    assert (job["status"], events[-1]["status"], job["attempt"]) == (status, status, attempts), job["error"]
    assert not {"pending", "running"} & {stage["status"] for stage in job["stages"]}
    for artifact in job["artifacts"]:
        assert hashlib.sha256(client.artifact(job_id, artifact["name"])).hexdigest() == artifact["sha256"]
    eventually(lambda: not server.sandboxed() and not server.scratch_folders(), seconds=30)
    return job


@pytest.mark.parametrize("stage", STAGES)
def test_a_worker_is_killed(server, client, gate, stage):
    job_id, seen = hold(client, gate, stage)
    sandboxed = server.sandboxed()
    worker_at_the_gate(server).kill()
    eventually(lambda: not any(map(is_alive, sandboxed)), seconds=10)
    gate.open()
    assert_ends_cleanly(server, client, job_id, seen, "succeeded", attempts=2)


@pytest.mark.parametrize("stage", STAGES)
def test_a_job_is_cancelled(server, client, gate, stage):
    job_id, seen = hold(client, gate, stage)
    sandboxed = server.sandboxed()
    client.post(f"/jobs/{job_id}/cancel").raise_for_status()
    job = assert_ends_cleanly(server, client, job_id, seen, "cancelled")
    assert not any(map(is_alive, sandboxed))
    assert job["stages"][STAGES.index(stage)]["status"] == "cancelled"
    assert ("trace.json" in artifact_names(job)) == (stage == "bench")
    for name in ("crate.tar.gz", "attestation.json"):
        assert name not in artifact_names(job)
        assert client.get(f"/jobs/{job_id}/artifacts/{name}").status_code == 404


def test_a_build_does_not_delay_a_check(client, gate):
    build, _ = hold(client, gate, "compile")
    assert client.run(distinct())["status"] == "succeeded"
    assert client.job(build)["status"] == "running"
    gate.open()
    client.outcome(build)


def test_a_job_that_keeps_killing_its_worker_fails_after_three_attempts(server, client, gate):
    job_id, seen = hold(client, gate, "check")
    for attempt in (1, 2, 3):
        worker_at_the_gate(server).kill()
        if attempt < 3:
            seen += until_held(client.events(job_id, after=seen[-1]["id"]))
    assert "3 times" in assert_ends_cleanly(server, client, job_id, seen, "failed", attempts=3)["error"]


def freeze(server, worker):
    """Between two transactions, since SQLite cannot take a lock away from a frozen writer."""
    worker.suspend()
    eventually(lambda: worker.status() == psutil.STATUS_STOPPED)
    if not server.backends:
        try:
            with closing(sqlite3.connect(server.data / "owlery.db", timeout=1)) as database:
                database.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            worker.resume()
            return False
    return True


def test_a_frozen_worker_returns_to_find_its_job_taken(server, client, gate):
    job_id, seen = hold(client, gate, "check")
    frozen = worker_at_the_gate(server)
    eventually(lambda: freeze(server, frozen))
    try:
        spare = server.start_workers()
        seen += until_held(client.events(job_id, after=seen[-1]["id"]))
        gate.open()
        outcome = client.outcome(job_id)
    finally:
        frozen.resume()
    eventually(lambda: f"job {job_id}: attempt 1 is no longer this worker's" in server.pool.log)
    spare.stop()
    assert assert_ends_cleanly(server, client, job_id, seen, "succeeded", attempts=2) == outcome


def test_the_api_is_killed_in_mid_stream(server, client, gate):
    gate.close("check")
    job_id = client.submit(distinct())
    stream = client.events(job_id)
    seen = until_held(stream)
    server.api.stop(signal.SIGKILL)
    with pytest.raises(httpx.TransportError):
        next(stream)
    gate.open()
    server.api = server.start_api()
    assert_ends_cleanly(server, client, job_id, seen, "succeeded")


def test_sigterm_lets_the_job_in_hand_end_and_takes_no_other(server, client, gate):
    job_id, seen = hold(client, gate, "check")
    waiting = client.submit(distinct())
    workers = server.pool.descendants()
    server.pool.popen.terminate()
    eventually(lambda: not all(map(is_alive, workers)))  # The idle one goes first.
    gate.open()
    assert server.pool.popen.wait(60) == 0
    assert_ends_cleanly(server, client, job_id, seen, "succeeded")
    assert client.job(waiting)["status"] == "queued"
    server.pool = server.start_workers()
    assert_ends_cleanly(server, client, waiting, [], "succeeded")


def test_ctrl_c_stops_everything_and_the_next_start_finishes_the_job(deploy, gate):
    server = deploy(None, gate.variables).start()
    with server.new_owner() as client:
        job_id, seen = hold(client, gate, "check")
        started = server.api.descendants()
        assert server.api.stop(signal.SIGINT) == 0
        assert not any(map(is_alive, started))
        assert "Traceback" not in server.api.log
        gate.open()
        assert_ends_cleanly(server.start(), client, job_id, seen, "succeeded", attempts=2)


def test_the_scratch_disk_fills(deploy, parts, gate, tmp_path):
    server = deploy(parts, gate.variables, scratch_dir=tmp_path, check_slots=0)
    server.start_api()
    on_small_disk = 'mount -t tmpfs -o size=8m none "$OWLERY_SCRATCH_DIR" && exec "$@"'
    pool = server.start_workers("unshare", "--map-root-user", "--mount", "sh", "-c", on_small_disk, "sh")
    disk = Path(f"/proc/{pool.popen.pid}/root{tmp_path}")
    with server.new_owner() as client:
        job_id, seen = hold(client, gate, "compile")
        with suppress(OSError):
            (disk / "filler").write_bytes(bytes(9 * 2**20))
        gate.open()
        status = client.outcome(job_id)["status"]
        assert status in ("failed", "undecided")
        job = assert_ends_cleanly(server, client, job_id, seen, status)
        assert "No space left" in job["error"]
        assert artifact_names(job) == {"check.json"}
        assert "No space left" in client.run(distinct(), "compile")["error"]
        assert list(disk.iterdir()) == [disk / "filler"]
        (disk / "filler").unlink()
        assert client.run(client.get(f"/jobs/{job_id}/sources").json()["files"], "compile")["status"] == "succeeded"


def test_redis_restarts_empty(scaled_out, backends, gate):
    with scaled_out.new_owner() as client:
        running, seen = hold(client, gate, "check")
        queued = client.submit(distinct())
        backends.redis.stop()
        try:
            meanwhile = client.submit(distinct())
        finally:
            backends.redis.start()
        gate.open()
        for job_id, before in ((meanwhile, []), (queued, []), (running, seen)):
            assert_ends_cleanly(scaled_out, client, job_id, before, "succeeded")
        assert client.run(distinct())["status"] == "succeeded", "an idle worker is woken again"


def test_postgresql_restarts(scaled_out, backends, gate):
    with scaled_out.new_owner() as client:
        gate.close("check")
        job_id = client.submit(distinct())
        stream = client.events(job_id)
        seen = until_held(stream)
        backends.postgres.stop()
        try:
            gate.open()
            refused = client.post_job(SEALED)
            assert "database" in detail(refused, 503)
            assert refused.headers["retry-after"]
            assert client.get(f"{client.url}/readyz").status_code == 503
            assert client.get(f"{client.url}/healthz").status_code == 200
        finally:
            backends.postgres.start()
        seen += stream  # The stream that was open carries on.
        assert_ends_cleanly(scaled_out, client, job_id, seen, "succeeded", attempts=seen[-1]["attempt"])


def test_s3_goes_away(scaled_out, backends):
    with scaled_out.new_owner() as client:
        earlier = client.run(distinct())["id"]
        backends.s3.stop()
        try:
            job_id = client.submit(SEALED)
            assert "artifact store" in detail(client.get(f"/jobs/{earlier}/artifacts/check.json"), 503)
            job = assert_ends_cleanly(scaled_out, client, job_id, [], "failed")
            assert "artifact store" in job["error"]
            assert job["artifacts"] == []
        finally:
            backends.s3.start()
        assert_ends_cleanly(scaled_out, client, earlier, [], "succeeded")
        assert client.run(SEALED)["status"] == "succeeded"
