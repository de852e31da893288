"""A job whose artifact is gone is not given out again, and asking for that artifact ends at once."""

import pytest

from owlery.remote import RemoteService
from owlery_core.errors import Unavailable
from owlery_core.schemas import Artifact
from support.client import detail
from support.programs import SEALED


def stored_check(server, job):
    return f"{job['id']}/{job['artifacts'][0]['sha256']}"


@pytest.mark.parametrize("left", [None, b"{"], ids=["deleted", "cut short"])
def test_a_resubmission_runs_again(server, client, left):
    broken = client.run(SEALED, "compile", project="p")
    assert client.submit(SEALED, "compile") == broken["id"]
    path = stored_check(server, broken)
    server.object_store.put(path, left) if left else server.object_store.delete(path)
    options = {"project": "p", "headers": {"Idempotency-Key": "one"}}
    response = client.post_job(SEALED, "compile", **options)
    again = client.outcome(response.json()["id"])
    assert (response.status_code, again["status"]) == (202, "succeeded")
    assert client.artifact(again["id"], "check.json")
    assert client.submit(SEALED, "compile", **options) == client.submit(SEALED, "compile") == again["id"]


def test_damage_that_only_the_hash_shows_is_found_by_the_download(server, client):
    broken = client.run(SEALED)
    server.object_store.put(stored_check(server, broken), client.artifact(broken["id"], "check.json")[::-1])
    assert "damaged" in detail(client.get(f"/jobs/{broken['id']}/artifacts/check.json"), 410)
    assert client.artifact(client.run(SEALED)["id"], "check.json")


def test_the_client_does_not_ask_twice_for_a_lost_artifact(server, client, capsys):
    broken = client.run(SEALED)
    server.object_store.delete(stored_check(server, broken))
    response = client.get(f"/jobs/{broken['id']}/artifacts/check.json")
    assert "check.json is lost" in detail(response, 410)
    assert "retry-after" not in response.headers
    with pytest.raises(Unavailable, match="Submit the project again"):
        RemoteService(server.url, client.token).artifact(broken["id"], Artifact(**broken["artifacts"][0]))
    assert "Trying again" not in capsys.readouterr().err
