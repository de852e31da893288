"""What a job gives when it is asked for again."""

import pytest

from support.client import Client
from support.deployment import owlery
from support.programs import SEALED, distinct


def test_a_fresh_request_runs_again_and_later_repeats_get_its_job(client):
    source = distinct()
    first = client.run(source)
    again = client.post_job(source, fresh=True)
    assert (again.status_code, again.json()["id"] == first["id"]) == (202, False)
    assert client.outcome(again.json()["id"])["status"] == "succeeded"
    assert client.submit(source) == again.json()["id"]


@pytest.mark.parametrize(("access", "jobs"), [("auto", 1), ("anonymous", 2)])
def test_fresh_requests_in_flight_share_a_job_as_any_others_do(deploy, access, jobs):
    server = deploy(access=access)
    server.start_api()
    with Client(server.url) as api:
        assert len({api.submit(SEALED, fresh=True) for _ in range(2)}) == jobs


def test_the_command_says_when_it_replays_a_job(local_server, tmp_path):
    (tmp_path / "main.owl").write_text(distinct())
    command = ("run", "main.owl", "--server", local_server.url, "--through", "check")
    results = [owlery(*command, *flags, cwd=tmp_path) for flags in ((), (), ("--fresh",))]
    assert [result.returncode for result in results] == [0, 0, 0]
    assert ["replays that job" in result.stdout for result in results] == [False, True, False]
