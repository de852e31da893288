"""The proxy's configuration, the Kubernetes manifests and the CI files."""

import re
import shutil
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection

import httpx
import pytest
import yaml

from support import ci
from support.backends import Backend
from support.client import Client
from support.deployment import CHECKOUT, OWLERY
from support.gate import until_held
from support.language_server import initialize, language_server
from support.programs import LEAKY, SEALED, WITH_HOLE


def passes(program, *arguments, **options):
    program = shutil.which(program, path=OWLERY.parent) or program
    result = subprocess.run([program, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_kubernetes_manifests_fit_the_schemas():
    not_built_in = ("kustomization", "gateway")
    manifests = [path for path in (CHECKOUT / "deploy/kubernetes").glob("*.yaml") if path.stem not in not_built_in]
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
@pytest.mark.parametrize(
    ("source", "status"), [(SEALED, 0), (LEAKY, 1), (WITH_HOLE, 3)], ids=["accepted", "rejected", "hole"]
)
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
    report = (tmp_path / "owlery-out/junit.xml").read_text()
    assert ("<failure" in report, "<error" in report) == (status == 1, status == 3)
    assert (tmp_path / "owlery-out/crate.tar.gz").exists() == (status == 0)


def test_the_action_can_allow_holes(local_server, tmp_path):
    (tmp_path / "main.owl").write_text(WITH_HOLE)
    (tmp_path / "owlery").symlink_to(OWLERY.parents[1])
    inputs = {"server": local_server.url, "token": local_server.new_owner().token, "through": "check"}
    assert ci.run_action_step(ci.action_steps()[-1], tmp_path, **inputs, **{"allow-holes": "true"}) == 0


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


def raw_get(connection, path):
    """With no client between that would tidy the path."""
    with closing(connection):
        connection.request("GET", path)
        return connection.getresponse().read()


SPELLINGS_OF_METRICS = (
    *("/metrics", "/metrics?a", "/metrics/", "//metrics", "/./metrics", "/%6detrics", "/%2fmetrics"),
    *("/api/../metrics", "/api/%2e%2e/metrics", "/metrics#", "/metrics%0a"),
)


@pytest.mark.parametrize("has_rule", [True, False], ids=["as shipped", "with no rule of its own"])
def test_no_spelling_of_metrics_passes_the_proxy(deploy, need, request, has_rule):
    need("nginx", "openssl")
    server = deploy(access="token")
    server.start_api()
    proxy = Nginx(server.port)
    request.addfinalizer(proxy.remove)
    if not has_rule:
        configuration = proxy.folder / "nginx.conf"
        configuration.write_text(configuration.read_text().replace("= /metrics", "= /nothing"))
    proxy.start()
    assert b"owlery_jobs" in raw_get(HTTPConnection("127.0.0.1", server.port), "/metrics")
    for path in SPELLINGS_OF_METRICS:
        assert b"owlery_jobs" not in raw_get(HTTPSConnection("127.0.0.1", proxy.port, context=proxy.trust), path), path


def test_the_gateway_routes_what_users_need_and_not_the_metrics(local_server):
    _, route, _ = yaml.safe_load_all((CHECKOUT / "deploy/kubernetes/gateway.yaml").read_text())
    [rule] = route["spec"]["rules"]
    _, service = yaml.safe_load_all((CHECKOUT / "deploy/kubernetes/api.yaml").read_text())
    [port] = service["spec"]["ports"]
    assert rule["backendRefs"] == [{"name": service["metadata"]["name"], "port": port["port"]}]
    assert (rule["timeouts"], port["appProtocol"]) == ({"request": "0s"}, "kubernetes.io/ws")

    def is_routed(path):
        return any(
            path == match["value"] or (match["type"] == "PathPrefix" and path.startswith(f"{match['value']}/"))
            for match in (item["path"] for item in rule["matches"])
        )

    routes = httpx.get(f"{local_server.url}/openapi.json").json()["paths"]
    assert {path for path in routes if not is_routed(path)} == {"/metrics", "/readyz"}
    for page in ("/", "/docs"):
        links = re.findall(r'(?:src|href)="(/[^"]+)"', httpx.get(local_server.url + page).text)
        assert links
        assert all(map(is_routed, [page, "/openapi.json", *links]))
    # A controller may pass a path on as it was written, and add no header.
    for path in filter(is_routed, SPELLINGS_OF_METRICS):
        assert b"owlery_jobs" not in raw_get(HTTPConnection("127.0.0.1", local_server.port), path), path
