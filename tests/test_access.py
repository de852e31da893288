"""Tokens, owners and their limits."""

import json

import httpx
import pytest
from sqlalchemy import select
from websockets.exceptions import InvalidStatus

from owlery_core.store import attempts, owners
from owlery_core.store.tables import tokens
from support.client import Client, detail
from support.language_server import ask, close_code, initialize, language_server
from support.programs import SEALED, distinct
from support.waiting import eventually

PROJECT = {"name": "Mine", "files": {"main.owl": SEALED}, "revision": 0}
PUBLIC = {
    *("/healthz", "/readyz", "/metrics", "/api/v1/session", "/api/v1/examples", "/api/v1/explanations/{code}"),
    *("/api/v1/attestation-keys", "/api/v1/shares/{id}", "/api/v1/badges/{key}.svg"),
}


def routes(url):
    """From the OpenAPI document, so that a new route is tested as soon as it exists."""
    paths = httpx.get(f"{url}/openapi.json").json()["paths"]
    return [(method, path) for path, methods in paths.items() for method in methods if path not in PUBLIC]


@pytest.mark.parametrize("token", [None, "owlery_0000_wrong"])
def test_every_private_route_needs_a_token(server, token):
    with Client(server.url, token) as stranger:
        for method, path in routes(server.url):
            response = stranger.request(method, server.url + path.format(id="a", name="b"), json={})
            assert "token" in detail(response, 401), path
            assert response.headers["www-authenticate"] == "Bearer"
        with language_server(stranger) as socket:
            assert close_code(socket) == 4401


def test_no_route_shows_or_changes_what_is_another_owners(server, client):
    job = client.run(SEALED, project="mine")
    project = client.put("/projects/mine", json=PROJECT).json()
    badge = client.post("/projects/mine/badge").json()
    with server.new_owner() as other:
        for method, path in routes(server.url):
            if path.startswith("/api/v1/jobs/{id}"):
                url = server.url + path.format(id=job["id"], name="check.json")
                assert "no job" in detail(other.request(method, url), 404), path
                assert client.request(method, url).status_code == 200, path
        assert other.get("/jobs").json()["items"] == other.get("/jobs?project=mine").json()["items"] == []
        assert other.get("/projects").json() == []
        assert detail(other.get("/projects/mine"), 404)
        assert other.post("/projects/mine/badge").json() != badge
        other.put("/projects/mine", json={**PROJECT, "name": "Theirs"}).raise_for_status()
        other.delete("/projects/mine").raise_for_status()
        assert other.post_job(SEALED).status_code == 202, "the cache would tell what another owner has submitted"
    assert (client.get("/projects/mine").json(), client.job(job["id"])) == (project, job)


def test_each_socket_has_a_language_server_of_its_own(server, client):
    document = {"uri": "file:///project/main.owl"}
    opened = {"textDocument": {**document, "languageId": "owl", "version": 1, "text": SEALED}}
    with server.new_owner() as other, language_server(client) as mine, language_server(other) as theirs:
        initialize(mine)
        initialize(theirs)
        mine.send(json.dumps({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": opened}))
        outlines = [ask(socket, "textDocument/documentSymbol", {"textDocument": document}) for socket in (mine, theirs)]
    assert "listen" in json.dumps(outlines[0])
    assert "listen" not in json.dumps(outlines[1])


def test_language_servers_are_capped_and_end_when_idle(deploy):
    capped, impatient = deploy(lsp_servers_per_owner=1), deploy(lsp_idle_seconds=0.5)
    capped.start_api()
    with capped.new_owner() as client, language_server(client) as first:
        initialize(first)
        with language_server(client) as second:
            assert close_code(second) == 4429
    impatient.start_api()
    with impatient.new_owner() as client, language_server(client) as socket:
        assert close_code(socket) == 4408
    for server in (capped, impatient):
        eventually(lambda server=server: server.sandboxed() == server.scratch_folders() == [])


def test_a_token_is_stored_hashed_and_can_be_revoked(server):
    token = server.command("token", "create", "carol", "--label", "laptop").stdout.strip()
    _, token_id, secret = token.split("_", 2)
    with server.database.read() as connection:
        assert secret not in repr(connection.execute(select(tokens)).all())
    assert f"{token_id}\tcarol\tvalid\tlaptop" in server.command("token", "list").stdout
    with Client(server.url, token) as client, language_server(client) as socket:
        assert client.get("/session").json() == {"access": "token", "owner": "carol"}
        assert server.command("token", "revoke", token_id).returncode == 0
        assert detail(client.get("/jobs"), 401)
        assert close_code(socket) == 4401


def test_signing_in_sets_a_cookie_that_scripts_cannot_read(server, client):
    with Client(server.url) as browser:
        assert detail(browser.post("/session", json={"token": "wrong"}), 401)
        cookie = browser.post("/session", json={"token": client.token}).headers["set-cookie"]
        assert "HttpOnly" in cookie
        assert "SameSite=strict" in cookie
        assert browser.get("/jobs").status_code == 200
        browser.delete("/session")
        assert browser.get("/jobs").status_code == 401


def test_on_loopback_other_origins_and_host_names_are_refused(local_server):
    with Client(local_server.url) as client:
        assert client.get("/jobs", headers={"Origin": local_server.url}).status_code == 200
        assert client.get("/jobs", headers={"Host": f"localhost:{local_server.port}"}).status_code == 200
        for origin in ("https://other.example", "http://127.0.0.1:1", "null"):
            assert "origins" in detail(client.post_job(SEALED, headers={"Origin": origin}), 403)
        for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example"):
            assert "localhost" in detail(client.get("/jobs", headers={"Host": host}), 403)
        for header in ("X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Forwarded", "Via"):
            assert "proxy" in detail(client.get("/jobs", headers={header: "127.0.0.2"}), 403)
        with pytest.raises(InvalidStatus, match="403"), language_server(client, origin="https://other.example"):
            pass


def test_anonymous_use_is_a_setting_and_shows_no_lists(deploy):
    server = deploy(access="anonymous")
    server.start_api()
    with Client(server.url) as visitor:
        assert visitor.job(visitor.submit(SEALED))["status"] == "queued"
        assert "Sign in" in detail(visitor.get("/jobs"), 401)
        assert "Sign in" in detail(visitor.get("/projects"), 401)


@pytest.fixture(scope="module")
def strict(parts, deploy_for_module):
    """It has no workers, so its jobs stay queued."""
    server = deploy_for_module(parts, owner_jobs_per_minute=6, owner_active_jobs=4, owner_storage_mib=1)
    server.start_api()
    return server


def over_quota(response):
    assert int(response.headers["retry-after"]) > 0
    return detail(response, 429)


def test_limits_on_running_jobs_and_on_rate(strict):
    with strict.new_owner() as client, strict.new_owner() as other:
        jobs = [client.submit(distinct(), "compile") for _ in range(4)]
        assert "4 queued and running" in over_quota(client.post_job(distinct()))
        for job_id in jobs:
            assert client.post(f"/jobs/{job_id}/cancel").json()["status"] == "cancelled"
        for _ in range(2):
            client.submit(distinct(), "compile")
        assert "6 jobs a minute" in over_quota(client.post_job(distinct()))
        assert other.post_job(distinct(), "compile").status_code == 202


def test_the_limit_on_storage(strict):
    large = {"name": "Large", "files": {"main.owl": " " * 600_000}}
    with strict.new_owner() as client:
        client.put("/projects/first", json={**large, "revision": 0}).raise_for_status()
        assert "storage" in over_quota(client.put("/projects/second", json={**large, "revision": 0}))
        assert "storage" in over_quota(client.post("/shares", json=large))
        assert "storage" in over_quota(client.post_job(large["files"]))
        client.delete("/projects/first")
        assert client.post("/shares", json=large).status_code == 201


def test_a_flood_does_not_starve_another_owner(strict):
    with Client(strict.url, owners.create_token(strict.database, owners.LOCAL)) as flooder, strict.new_owner() as other:
        for _ in range(30):
            flooder.submit(distinct())
        late = other.submit(distinct())
    assert late in [attempts.claim(strict.database, "check", "any").job_id for _ in range(2)]
