"""docker-compose.yml for real. `tests/compose/run` provides the engine and the images."""

import json
import subprocess

import pytest

from support.client import Client, detail
from support.deployment import CHECKOUT, owlery
from support.language_server import initialize, language_server
from support.programs import SEALED
from support.waiting import eventually

URL = "http://127.0.0.1:8000"


def compose(*arguments):
    return subprocess.check_output(["docker-compose", *arguments], cwd=CHECKOUT, text=True)


def up():
    compose("up", "--detach", "--no-build", "--wait", "--scale", "worker=2")


@pytest.fixture(scope="module")
def client():
    try:
        up()
        with Client(URL, compose("exec", "-T", "api", "owlery", "token", "create", "alice").strip()) as client:
            yield client
    finally:
        print(compose("logs", "--tail", "30"))
        compose("down", "--volumes")


def test_a_public_address_needs_a_token(client):
    with Client(URL) as stranger:
        assert detail(stranger.post_job(SEALED), 401)


def test_the_main_job_gives_an_attested_crate(client, tmp_path):
    example = CHECKOUT / "examples/encrypted-channel"
    result = owlery("run", example, "--server", URL, "--out", tmp_path, variables={"OWLERY_TOKEN": client.token})
    assert result.returncode == 0, result.stdout + result.stderr
    print(result.stdout)
    keys = client.get("/attestation-keys").text
    assert keys.count("BEGIN PUBLIC KEY") == 1, "both workers sign with one key"
    (tmp_path / "server.pem").write_text(keys)
    assert owlery("attest", "verify", "crate.tar.gz", "--key", "server.pem", cwd=tmp_path).returncode == 0


def test_the_ide_and_its_language_server_answer(client):
    assert "<script" in client.get(f"{URL}/").text
    with language_server(client) as socket:
        initialize(socket)


def test_no_container_is_root_or_privileged_or_has_the_engines_socket(client):
    containers = json.loads(subprocess.check_output(["docker", "inspect", *compose("ps", "--all", "--quiet").split()]))
    assert len(containers) == 7
    for container in containers:
        host = container["HostConfig"]
        assert (container["Config"]["User"], host["Privileged"], host["CapDrop"]) == ("10001", False, ["ALL"])
        assert {mount["Type"] for mount in container["Mounts"]} == {"volume"}


def test_the_sandbox_is_in_force_inside_a_worker(client):
    script = "cat /secrets/variables /signing/key.pem | wc -c; echo > /dev/tcp/redis/6379 && echo connected; true"
    program = f"""
from pathlib import Path
from owlery_core.settings import Settings
from owlery_core.sandbox import Limits, Sandbox
print(Sandbox(Path("/tmp"), Limits.for_stages(Settings())).run(["bash", "-c", {script!r}]).stdout.decode())
"""
    size, connected = compose("exec", "-T", "worker", "bash", "-c", script).split()
    assert (int(size) > 0, connected) == (True, "connected")
    assert compose("exec", "-T", "worker", "/opt/owlery/bin/python", "-c", program).split() == ["0"]


def test_the_volumes_outlast_the_containers(client):
    job = client.run(SEALED)
    report, keys = client.artifact(job["id"], "check.json"), client.get("/attestation-keys").text
    compose("down")
    up()
    assert eventually(lambda: client.get(f"/jobs/{job['id']}/artifacts/check.json").content == report)
    assert client.get("/attestation-keys").text == keys
