"""Each problem has a `message` for people, and keeps its `detail` for programs."""

import re

import pytest

from support.client import Client, detail

SNAPSHOT = {"name": "Mine", "files": {"main.owl": "locality alice\n"}}
FOR_PROGRAMS = re.compile(r"[`^$\\{}\[\]_]|Bearer|pattern|Input should|JSON|Not Found|Not Allowed|\b[45]\d\d\b")


@pytest.fixture
def client(local_server):
    with local_server.new_owner() as client:
        yield client


def message(response):
    text = response.json()["message"]
    assert not FOR_PROGRAMS.search(text), text
    assert re.fullmatch(r"([A-Z][^.]+\. ?){2,}", text), f"{text!r} must say what happened, and then what to do"
    return text


@pytest.mark.parametrize("link", ["", "abc", "abc)", "a b", "-abc", "é", "a" * 65, "abc/def"])
def test_a_mistyped_share_link(client, link):
    assert "Check that you copied all of it" in message(client.get(f"/shares/{link}"))


def test_programs_still_get_the_pattern_and_the_header(client, local_server):
    assert "pattern" in detail(client.get("/shares/abc)"), 422)
    with Client(local_server.url, "revoked") as stranger:
        refused = stranger.get("/projects")
        assert "Authorization: Bearer" in detail(refused, 401)
        assert "Sign in" in message(refused)


@pytest.mark.parametrize("name", ["", "a\tb", "x" * 201])
def test_a_name_that_is_refused(client, name):
    project = {**SNAPSHOT, "name": name}
    for response in (
        client.post("/shares", json=project),
        client.post("/jobs", json=project),
        client.put("/projects/p", json={**project, "revision": 0}),
    ):
        assert "Rename the project" in message(response)


def test_a_wrong_token(client):
    assert "copied all of it" in message(client.post("/session", json={"token": "wrong"}))
    assert "token alone" in message(client.post("/session", json={"token": "x" * 201}))


def test_every_route_refuses_in_plain_words(client, local_server):
    paths = client.get(f"{local_server.url}/openapi.json").json()["paths"]
    refusals = 0
    for path, operations in paths.items():
        for method, operation in operations.items():
            body = operation.get("requestBody", {}).get("content", {})
            if not path.startswith("/api/") or (body and "application/json" not in body):
                continue
            query = {it["name"]: "?" for it in operation.get("parameters", []) if it["in"] == "query"}
            for part, params in (("absent", {}), ("mis(typed", {}), ("absent", query)):
                url = re.sub(r"\{\w+\}", part, path.removeprefix("/api/v1"))
                for content in (b"{", b"\xff\xfe{", b"[]", b'{"files": 1}') if body else (b"",):
                    headers = {"Content-Type": "application/json"}
                    response = client.request(method, url, params=params, content=content, headers=headers)
                    refusals += response.is_error and bool(message(response))
    assert refusals > 60
    assert "Reload" in message(client.get("/nothing"))
    assert "Reload" in message(client.delete("/jobs"))


def test_an_address_opened_as_a_page_shows_a_sentence(client, local_server):
    page = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
    missing = client.get(f"{local_server.url}/index.htm", headers=page)
    assert (missing.status_code, missing.text) == (404, "There is no such page. Check the address.")
    assert client.get("/jobs/gone/artifacts/crate.tar.gz", headers=page).text.endswith("run the project again.")
    assert detail(client.get("/jobs/gone", headers={"Accept": "text/html, */*"}), 404)
