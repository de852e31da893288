"""The proxy's configuration, the Kubernetes manifests and the CI files."""

import shutil
import ssl
import subprocess

import httpx
import pytest

from support import ci
from support.backends import Backend
from support.client import Client
from support.deployment import CHECKOUT, OWLERY
from support.gate import until_held
from support.language_server import initialize, language_server
from support.programs import LEAKY, SEALED


def passes(program, *arguments, **options):
    program = shutil.which(program, path=OWLERY.parent) or program
    result = subprocess.run([program, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_kubernetes_manifests_fit_the_schemas():
    manifests = [path for path in (CHECKOUT / "deploy/kubernetes").glob("*.yaml") if path.stem != "kustomization"]
    passes("kubernetes-validate", "--strict", "--kubernetes-version", "1.33", *manifests)


@pytest.mark.parametrize(
    ("schema", "path"),
    [("github-actions", ci.ACTION), ("gitlab-ci", ci.GITLAB), ("compose-spec", CHECKOUT / "docker-compose.yml")],
    ids=["action", "gitlab", "compose"],
)
def test_a_file_fits_its_schema(schema, path):
    passes("check-jsonschema", "--builtin-schema", f"vendor.{schema}", path)


def test_the_workflow_and_the_actions_scripts_are_clean(need):
    need("actionlint")
    passes("actionlint", CHECKOUT / "integrations/github-workflow.yml")
    for step in ci.action_steps():
        passes("shellcheck", "--shell=bash", "-", input=step["run"])


@pytest.mark.parametrize("system", ["github", "gitlab"])
@pytest.mark.parametrize(("source", "status"), [(SEALED, 0), (LEAKY, 1)], ids=["accepted", "rejected"])
def test_a_pipeline_gates_on_the_verdict(local_server, tmp_path, system, source, status):
    """With the client that is already installed: tests/installation runs the steps that install it."""
    (tmp_path / "protocol").mkdir()
    (tmp_path / "protocol/main.owl").write_text(source)
    (tmp_path / "owlery").symlink_to(OWLERY.parents[1])
    url, token = local_server.url, local_server.new_owner().token
    if system == "github":
        found = ci.run_action_step(ci.action_steps()[-1], tmp_path, server=url, token=token, path="protocol")
    else:
        found = ci.run_gitlab_job(["script"], tmp_path, OWLERY.parent, OWLERY_SERVER=url, OWLERY_TOKEN=token)
    assert found == status
    assert ("<failure" in (tmp_path / "owlery-out/junit.xml").read_text()) == (status == 1)
    assert (tmp_path / "owlery-out/crate.tar.gz").exists() == (status == 0)


class Nginx(Backend):
    """On deploy/nginx.conf, with only what its first line says to change."""

    def __init__(self, upstream_port):
        super().__init__()
        self.url = f"https://127.0.0.1:{self.port}"
        subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
        output = ["-nodes", "-keyout", "key.pem", "-out", "certificate.pem"]
        passes("openssl", "req", "-x509", "-newkey", "ed25519", *subject, *output, cwd=self.folder)
        self.trust = ssl.create_default_context(cafile=self.folder / "certificate.pem")
        site = (CHECKOUT / "deploy/nginx.conf").read_text().replace("/etc/owlery", str(self.folder))
        site = site.replace(":8000", f":{upstream_port}").replace("listen 443", f"listen 127.0.0.1:{self.port}")
        folders = " ".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        whole = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders}\n{site} }}"
        (self.folder / "nginx.conf").write_text(whole)

    def command(self):
        return ["nginx", "-p", self.folder, "-e", "stderr", "-c", "nginx.conf"]

    def answers(self):
        return httpx.get(f"{self.url}/healthz", verify=self.trust).is_success


def test_the_tls_proxy_passes_streams_and_websockets(deploy, gate, need, request):
    need("nginx", "openssl")
    server = deploy(None, gate.variables, access="token", build_slots=0).start()
    proxy = Nginx(server.port)
    request.addfinalizer(proxy.remove)
    with Client(proxy.start().url, server.new_owner().token, verify=proxy.trust) as client:
        gate.close("check")
        events = client.events(client.submit(SEALED))
        until_held(events)  # A proxy that buffers would hold these back until the job ends.
        gate.open()
        assert list(events)[-1]["status"] == "succeeded"
        with language_server(client, ssl=proxy.trust, origin=proxy.url) as socket:
            initialize(socket)
        assert "Secure" in client.post("/session", json={"token": client.token}).headers["set-cookie"]
        assert client.post("/projects/p/badge").json()["url"].startswith(proxy.url)
        assert client.get(f"{proxy.url}/metrics").status_code == 404
