"""Projects, shares, badges, and what retention leaves."""

import httpx
from sqlalchemy import update

from owlery_core.store.tables import jobs, projects, shares
from support.client import detail
from support.programs import LEAKY, SEALED, WITH_HOLE
from support.waiting import eventually

SNAPSHOT = {"name": "<b>Ünïcode</b>", "files": {"main.owl": SEALED + "\0"}, "entry": "main.owl"}


def test_a_save_made_to_an_older_revision_is_refused(client):
    first = client.put("/projects/p", json={**SNAPSHOT, "revision": 0}).json()
    assert client.put("/projects/p", json={**SNAPSHOT, "revision": 0}).json() == first, "a retry is no conflict"
    second = client.put("/projects/p", json={**SNAPSHOT, "name": "Second", "revision": 1}).json()
    assert "revision 2" in detail(client.put("/projects/p", json={**SNAPSHOT, "name": "Stale", "revision": 1}), 409)
    assert client.get("/projects/p").json() == second
    assert second["files"] == SNAPSHOT["files"]
    assert [project["name"] for project in client.get("/projects").json()] == ["Second"]


def test_anyone_with_the_link_reads_a_share(client):
    share = client.post("/shares", json=SNAPSHOT).json()
    assert httpx.get(f"{client.url}/api/v1/shares/{share['id']}").json() == share
    assert share.items() >= SNAPSHOT.items()


def test_a_badge_shows_the_last_job_and_claims_no_more_than_ran(client):
    url = client.post("/projects/p/badge").json()["url"]
    assert "no runs" in httpx.get(url).text
    for source, allow_holes, text in 2 * [
        (SEALED, False, "checked"),
        (LEAKY, False, "rejected"),
        (WITH_HOLE, False, "undecided"),
        (WITH_HOLE, True, "checked, assuming 1 hole"),
        ("", False, "undecided"),
        ("", True, "nothing to prove"),
    ]:
        client.run(source, project="p", allow_holes=allow_holes)
        assert f'"owlery: {text}"' in httpx.get(url).text


def test_retention_removes_artifacts_but_no_project_or_share(deploy, parts):
    server = deploy(parts, retention_days=1, build_slots=0).start()
    with server.new_owner() as client:
        client.put("/projects/p", json={**SNAPSHOT, "revision": 0}).raise_for_status()
        share = client.post("/shares", json=SNAPSHOT).json()
        job_id = client.run(SEALED, project="p")["id"]
        assert len(server.stored_artifacts()) == 1
        with server.database.write() as connection:
            for column in (jobs.c.finished_at, projects.c.updated_at, shares.c.created_at):
                connection.execute(update(column.table).values({column: column - 2 * 86_400}))
        kept = {path: client.get(path).raise_for_status().json() for path in ("/projects/p", f"/shares/{share['id']}")}
        server.api.stop()
        server.start_api()  # It looks for old jobs as it starts.
        eventually(lambda: client.job(job_id)["expired"])
        assert server.stored_artifacts() == []
        assert "expired" in detail(client.get(f"/jobs/{job_id}/artifacts/check.json"), 404)
        assert [event["status"] for event in client.events(job_id)] == ["succeeded"]
        assert {path: client.get(path).json() for path in kept} == kept
        assert client.submit(SEALED) != job_id
