"""A full or read-only disk is named as the cause, and the service goes on by itself once it is mended."""

import os
import secrets
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psycopg
import pytest

from owlery_core.errors import StoreFault
from owlery_core.settings import Settings
from owlery_core.store.artifacts import ArtifactStore
from support.backends import Postgres
from support.client import Client, detail
from support.deployment import OWLERY, clean_environment
from support.disks import Disks
from support.gate import HELD, until_held
from support.programs import SEALED, distinct
from support.waiting import PATIENCE, eventually

FOLDERS = {"the database": "", "the artifact store": "artifacts", "the scratch folder": "scratch"}
FAULTS = {"full": (Disks.fill, Disks.empty), "read-only": (Disks.protect, Disks.unprotect)}


@pytest.fixture(scope="module")
def disks():
    disks = Disks()
    yield disks
    disks.remove()


@pytest.fixture(scope="module")
def server(disks, deploy_for_module, _gate):
    server = deploy_for_module(None, _gate.variables, silence_seconds=3, build_slots=0)
    for folder in FOLDERS.values():
        disks.mount(server.data / folder, mib=16)
    server.api = server.start_api(workers=True, prefix=disks.enter)
    return server


@pytest.fixture
def client(server):
    with Client(server.url) as client:
        yield client


def readiness(client):
    return client.get(f"{client.url}/readyz")


def large_project():
    return {"name": "P", "files": {"main.owl": f"// {secrets.token_hex(2**20)}"}, "revision": 0}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("what", FOLDERS)
def test_requests_get_the_cause_until_the_disk_is_mended(server, client, disks, what, fault):
    earlier, (strike, mend) = client.run(distinct()), FAULTS[fault]
    strike(disks, server.data / FOLDERS[what])
    try:
        for refused in (readiness(client), client.post_job(distinct())):
            assert f"disk that holds {what} is {fault}" in detail(refused, 503)
            assert refused.headers["retry-after"]
        assert client.job(earlier["id"]) == earlier
        assert client.artifact(earlier["id"], "check.json")
    finally:
        mend(disks, server.data / FOLDERS[what])
    assert readiness(client).status_code == 200
    assert client.run(distinct())["status"] == "succeeded"
    assert "Traceback" not in server.api.log


@pytest.mark.parametrize("fault", FAULTS)
def test_a_running_job_that_cannot_store_its_artifact_says_why(server, client, disks, gate, fault):
    source, (strike, mend) = distinct(), FAULTS[fault]
    gate.close("check")
    job_id = client.submit(source)
    until_held(client.events(job_id))
    strike(disks, server.data / "artifacts")
    try:
        gate.open()
        job = client.outcome(job_id)
    finally:
        mend(disks, server.data / "artifacts")
    assert job["status"] == "failed"
    assert f"disk that holds the artifact store is {fault}" in job["error"]
    assert client.run(source)["status"] == "succeeded"


def test_jobs_and_workers_outlast_a_database_that_takes_no_write(server, client, disks, gate):
    gate.close("check")
    running, waiting = client.submit(distinct()), client.submit(distinct())
    until_held(client.events(running))
    # SQLite would go on writing in the room that its logs already have.
    for name in ("owlery.db", "queue.db"):
        disks.run("sqlite3", "-cmd", ".timeout 30000", server.data / name, "PRAGMA wal_checkpoint(TRUNCATE)")
    disks.fill(server.data)
    try:
        assert "database is full" in detail(client.put("/projects/p", json=large_project()), 503)
        gate.open()
        eventually(lambda: not server.sandboxed() and "is full. (database or disk is full) Trying" in server.api.log)
    finally:
        disks.empty(server.data)
    assert [client.outcome(job_id)["status"] for job_id in (running, waiting)] == ["succeeded"] * 2
    assert client.put("/projects/p", json=large_project()).is_success
    assert "Traceback" not in server.api.log
    assert "A worker exited" not in server.api.log


@pytest.mark.parametrize(
    ("arguments", "fault"), [(["run", "--through", "check"], "full"), (["serve", "--port", "0"], "read-only")]
)
def test_a_command_names_the_disk(disks, tmp_path, arguments, fault):
    (tmp_path / "main.owl").write_text(SEALED)
    disk = tmp_path / "disk"
    disks.mount(disk, mib=4)
    FAULTS[fault][0](disks, disk)
    if fault == "full":
        os.truncate(disks.from_outside(disk / "filler"), 4 * 2**20 - 8192)  # Or Python would choose another folder.
    result = subprocess.run(
        [*disks.enter, OWLERY, *arguments, *([tmp_path] if "run" in arguments else [])],
        env=clean_environment() | {"TMPDIR": str(disk), "OWLERY_DATA_DIR": str(disk / "data")},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert (result.returncode, f"is {fault}" in result.stderr, "Traceback" in result.stderr) == (3, True, False), result


def test_a_local_run_names_the_disk_that_fills_under_it(disks, gate, tmp_path):
    (tmp_path / "main.owl").write_text(SEALED)
    disks.mount(disk := tmp_path / "disk", mib=4)
    variables = {**gate.variables, "TMPDIR": str(disk), "OWLERY_SILENCE_SECONDS": "1"}
    command = [*disks.enter, OWLERY, "run", tmp_path, "--through", "compile", "--verbose"]
    gate.close("compile")
    with subprocess.Popen(
        command, env=clean_environment() | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        assert any(HELD in line for line in run.stdout)
        disks.fill(disk)
        gate.open()
        printed = run.stdout.read()
    assert (run.returncode, "is full" in printed, "Traceback" in printed) == (3, True, False), printed


class FullS3(BaseHTTPRequestHandler):
    def do_PUT(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(507)


def test_an_s3_that_is_full_is_not_called_unreachable(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), FullS3) as s3:
        threading.Thread(target=s3.serve_forever, daemon=True).start()
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("AWS_ENDPOINT", f"http://127.0.0.1:{s3.server_port}")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.setenv(name, "tests")
        with pytest.raises(StoreFault, match="disk that holds the artifact store is full"):
            ArtifactStore(Settings(artifacts_url="s3://owlery")).put("job", "check", "check.json", b"{}")
        s3.shutdown()


class SmallPostgres(Postgres):
    """Its tablespace is a small disk."""

    def command(self):
        script = 'mkdir -p small && mount -t tmpfs -o size=16m none small && exec unshare --map-user=1 "$@"'
        return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *super().command()]


def test_postgresql_is_full_and_then_read_only(need, deploy, request):
    need("postgres", "initdb")
    postgres = SmallPostgres()
    request.addfinalizer(postgres.remove)
    url = postgres.start().fresh_url()
    name, small = url.rpartition("/")[2], postgres.folder / "small"
    with psycopg.connect(url.replace(name, "postgres"), autocommit=True) as admin:
        admin.execute(f"CREATE TABLESPACE small LOCATION '{small}'")
        admin.execute(f"ALTER DATABASE {name} SET TABLESPACE small")
        server = deploy(database_url=url)
        server.start_api()
        with Client(server.url) as client:
            with pytest.raises(psycopg.errors.DiskFull):
                admin.execute(f"COPY (SELECT repeat('x', 20000000)) TO '{small}/filler'")
            for refused in (client.put("/projects/p", json=large_project()), readiness(client)):
                assert "database is full" in detail(refused, 503)
            admin.execute(f"COPY (SELECT) TO '{small}/filler'")
            assert readiness(client).status_code == 200

            admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
            admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name])
            for refused in (client.post_job(SEALED), readiness(client)):
                assert "database is read-only" in detail(refused, 503)
            assert client.get("/jobs").is_success
            admin.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
            eventually(lambda: client.put("/projects/p", json=large_project()).is_success, seconds=20)
            eventually(lambda: readiness(client).status_code == 200, seconds=20)
