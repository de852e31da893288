"""Each way to install gives a working Owlery, in a fresh environment outside the checkout."""

import subprocess
import sys

import pytest

from support import ci
from support.client import Client
from support.deployment import CHECKOUT, OWLERY
from support.programs import LEAKY


def fresh_environment(folder):
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    return folder / "venv/bin"


def wheel(folder):
    subprocess.run([OWLERY.with_name("hatchling"), "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True)
    [built] = folder.glob("*.whl")
    return built


@pytest.mark.parametrize("source", [wheel, lambda _: f"git+{CHECKOUT.as_uri()}"], ids=["wheel", "git"])
def test_an_installation_runs_the_main_job(source, tmp_path, deploy):
    programs = fresh_environment(tmp_path)
    subprocess.run([programs / "pip", "install", "--quiet", source(tmp_path)], cwd=tmp_path, check=True)
    (tmp_path / "leaky.owl").write_text(LEAKY)
    assert subprocess.run([programs / "owl", "check", "--no-cache", "leaky.owl"], cwd=tmp_path, env={}).returncode == 1

    server = deploy(None, {"OWL_Z3": ""}, program=programs / "owlery").start()
    assert str(CHECKOUT) not in server.command("doctor").stdout
    with Client(server.url) as client:
        assert "<script" in client.get(f"{server.url}/").text
        [example] = [item for item in client.get("/examples").json() if item["id"] == "encrypted-channel"]
        job = client.run(example["files"], "bench")
        assert job["status"] == "succeeded", job
        assert client.artifact(job["id"], "crate.tar.gz")


@pytest.mark.parametrize("system", ["github", "gitlab"])
def test_a_pipeline_installs_its_client_and_runs(system, local_server, tmp_path):
    (tmp_path / "protocol").mkdir()
    (tmp_path / "protocol/main.owl").write_text(LEAKY)
    url, token = local_server.url, local_server.new_owner().token
    if system == "github":
        inputs = {"server": url, "token": token, "path": "protocol"}
        assert [ci.run_action_step(step, tmp_path, **inputs) for step in ci.action_steps()] == [0, 1]
    else:
        variables = {"OWLERY_SERVER": url, "OWLERY_TOKEN": token, "OWLERY_REPOSITORY": CHECKOUT.as_uri()}
        assert ci.run_gitlab_job(["before_script", "script"], tmp_path, fresh_environment(tmp_path), **variables) == 1
    assert "<failure" in (tmp_path / "owlery-out/junit.xml").read_text()
    if system == "github":
        assert "## Wrong" in (tmp_path / "owlery-out/owlery.sarif").read_text(), "the client carries the codes' pages"
