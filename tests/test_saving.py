"""A save never replaces text that its sender has not seen, and a deleted project takes its runs along."""

import pytest
from sqlalchemy import select

from owlery_core import lineage
from owlery_core.schemas import ProjectUpdate
from owlery_core.settings import Settings
from owlery_core.store import owners, projects
from owlery_core.store.database import open_database
from owlery_core.store.tables import events, job_sources
from support.client import Client, detail
from support.programs import ENDLESS, LEAKY, SEALED, distinct
from support.waiting import eventually


def save(client, text, *versions, **fields):
    body = {"name": "P", "files": {"main.owl": text}, "lineage": list(versions) or None, **fields}
    return client.put("/projects/p", json=body)


def stored(client):
    return client.get("/projects/p").raise_for_status().json()["files"]["main.owl"]


def test_lost_late_and_repeated_saves_are_no_conflict(client):
    save(client, "one", "a.1").raise_for_status()
    third = save(client, "three", "a.3").json()
    for text, version in [("two", "a.2"), ("three", "a.3"), ("one", "a.1")]:
        assert save(client, text, version).json() == third
    assert save(client, "four", "b.1", "a.3").json()["lineage"] == ["b.1", "a.3"]
    assert save(client, "three", "a.3").json()["version"] == "b.1"


def test_a_save_that_did_not_grow_from_the_stored_text_is_refused(client):
    save(client, "first", "a.2").raise_for_status()
    for rival in (["b.1", "a.1"], ["b.9"]):
        assert "changed elsewhere" in detail(save(client, "second", *rival), 409)
    assert "not deleted" in detail(client.delete("/projects/p", params={"lineage": ["c.1", "a.1"]}), 409)
    assert stored(client) == "first"
    assert save(client, "first", "b.1").json()["lineage"] == ["b.1", "a.2"], "equal texts are no conflict"


def test_saves_by_revision_and_by_lineage_see_each_other(client):
    save(client, "page", "a.1").raise_for_status()
    script = save(client, "script", revision=1).json()
    assert script["lineage"][1:] == ["a.1"]
    assert detail(save(client, "page again", "a.2"), 409)
    assert save(client, "page again", "a.2", script["version"]).json()["revision"] == 3
    assert detail(save(client, "script again", revision=2), 409)


@pytest.mark.parametrize(
    "base", [{}, {"revision": 0, "lineage": ["a.1"]}, {"lineage": []}, {"lineage": ["a"]}, {"lineage": ["a.0"]}]
)
def test_a_save_says_what_it_was_made_to(client, base):
    assert detail(client.put("/projects/p", json={"name": "P", "files": {}, **base}), 422)


def test_a_deleted_project_comes_back_only_with_new_text(client):
    save(client, "old", "a.1").raise_for_status()
    client.delete("/projects/p", params={"lineage": ["gone.1", "a.2"]}).raise_for_status()
    assert save(client, "late", "a.2").json()["deleted"]
    assert "deleted elsewhere" in detail(save(client, "stale", revision=1), 409)
    assert (client.get("/projects/p").status_code, client.get("/projects").json()) == (404, [])
    [listed] = client.get("/projects", params={"deleted": True}).json()
    assert (listed["name"], listed["version"], listed["deleted"]) == ("", "gone.1", True)
    assert client.get("/projects/p", params={"deleted": True}).json()["files"] == {}

    assert save(client, "new", "b.1", "a.1").status_code == 201
    assert detail(save(client, "rival", "c.1", "a.1"), 409)
    assert detail(client.delete("/projects/p", params={"lineage": ["gone.1", "a.2"]}), 409)
    assert stored(client) == "new"


def test_revisions_go_on_after_a_deletion(client):
    first = save(client, "first", revision=0).json()
    client.delete("/projects/p").raise_for_status()
    assert save(client, "second", revision=0).json()["revision"] > first["revision"]
    assert detail(save(client, "stale", revision=first["revision"]), 409)


def test_old_strands_and_old_deletions_are_forgotten(tmp_path, monkeypatch):
    settings = Settings(data_dir=tmp_path)
    database = open_database(settings)
    monkeypatch.setattr(projects, "_DELETIONS_KEPT", 2)
    for name in "abc":
        projects.save(database, settings, "ada", name, ProjectUpdate(name=name, files={}, revision=0))
        projects.remove(database, "ada", name, None)
    assert [project.id for project in projects.summaries(database, "ada", with_deleted=True)] == ["c", "b"]
    database.engine.dispose()
    full = [f"s{number}.1" for number in range(lineage.MAX_STRANDS)]
    assert lineage.joined(["new.1"], full) == ["new.1", *full[:-1]]


def test_a_request_for_one_owner_is_refused_with_the_cookie_of_another(server):
    with Client(server.url) as browser:
        browser.post("/session", json={"token": owners.create_token(server.database, "second")}).raise_for_status()
        browser.headers["Owlery-Owner"] = "first"
        for response in (save(browser, "private", "a.1"), browser.get("/projects"), browser.post_job(SEALED)):
            assert "no longer signed in" in detail(response, 401)
        browser.headers["Owlery-Owner"] = "second"
        assert (browser.get("/projects").json(), browser.get("/jobs").json()["items"]) == ([], [])


def test_deleting_a_project_removes_its_runs_but_not_those_of_another(server, client):
    source = distinct(LEAKY)
    alone, shared = client.run(source, project="p")["id"], client.run(SEALED, project="p")["id"]
    assert client.submit(SEALED, project="other") == shared
    client.delete("/projects/p").raise_for_status()

    assert detail(client.get(f"/jobs/{alone}/sources"), 404)
    assert (client.job(alone)["artifacts"], client.job(alone)["diagnostics"]) == ([], [])
    assert [event["type"] for event in client.events(alone)] == ["status"]
    assert not any(path.startswith(alone) for path in server.stored_artifacts())
    assert client.get("/jobs", params={"project": "p"}).json()["items"] == []
    assert client.get(f"/jobs/{shared}/sources").json()["files"] == {"main.owl": SEALED}
    assert client.artifact(shared, "check.json")
    assert client.submit(source) != alone


def test_deleting_a_project_ends_its_unfinished_runs(deploy):
    server = deploy(check_slots=1, build_slots=0, silence_seconds=4).start()
    with Client(server.url) as client:
        running, queued = client.submit(ENDLESS, project="p"), client.submit(SEALED, "build", project="p")
        eventually(lambda: client.job(running)["status"] == "running")
        client.delete("/projects/p").raise_for_status()
        for job_id in (running, queued):
            assert detail(client.get(f"/jobs/{job_id}/sources"), 404)
            assert client.outcome(job_id)["status"] == "cancelled"
        eventually(lambda: client.job(running)["expired"])
    with server.database.read() as connection:
        assert connection.scalars(select(job_sources.c.job)).all() == []
        assert sorted(connection.scalars(select(events.c.job))) == sorted([running, queued])
    assert server.stored_artifacts() == []
